/* How a file of measurements, such as a TIFF or a NumPy array, stores its samples: numbers of any
 * width and sign, and any number to a pixel. Converts them to our three types and back.
 *
 * A word is one stored sample in the machine's byte order, in the fewest of 1, 2, 4 or 8 bytes. */
#ifndef PXF_FORMATS_CODING_H
#define PXF_FORMATS_CODING_H

#include "base/image.h"

typedef enum pxf_number_kind {
    PXF_NUMBER_UNSIGNED,
    PXF_NUMBER_SIGNED,
    PXF_NUMBER_REAL
} pxf_number_kind;

/* What the rows of a reader or writer hold. */
typedef enum pxf_row_form {
    PXF_ROWS_PICTURE, /* the colours and alpha */
    PXF_ROWS_BANDS,   /* those and all further samples, as PXF_BANDS */
    PXF_ROWS_WORDS,   /* the words, cut into u8 or u16 channels: to be moved, but not computed on */
} pxf_row_form;

/* Zeroed means that there is nothing to know beyond the rows. */
typedef struct pxf_file_coding {
    pxf_row_form form;
    pxf_number_kind kind;
    int32_t bits;
    int32_t samples; /* of a pixel: the colours, perhaps alpha, and then further bands */
    int32_t colours; /* 1, 3, or 4 inks */
    bool alpha, premultiplied;
    bool inverted;     /* the one colour is white at 0 */
    bool converted;    /* the reader makes RGB of other colours, which no writer can restore */
    bool planar;       /* each sample has a plane of its own in the file */
    bool channel_axis; /* an array has one even for a single sample */
    /* If not NULL, the one colour is an index into these: all reds, all greens, then all blues. */
    const uint16_t *palette;
    const uint16_t *band_kinds; /* NULL, or TIFF's ExtraSamples of the further bands */
} pxf_file_coding;

#define PXF_BILEVEL ((pxf_file_coding){.bits = 1, .samples = 1, .colours = 1})

/* The coding that stores rows of this shape as they are. */
pxf_file_coding pxf_coding_of_shape(const pxf_image *shape);

int32_t pxf_coding_word_bytes(const pxf_file_coding *coding);

/* The samples after the colours and alpha. */
int32_t pxf_coding_further_bands(const pxf_file_coding *coding);

/* The stored samples that rows of its form are made of. */
int32_t pxf_coding_samples_given(const pxf_file_coding *coding);

/* Whether f32 rounds some of its numbers. */
bool pxf_coding_exceeds_float(const pxf_file_coding *coding);

/* Whether the words are the samples of the rows. */
bool pxf_coding_is_plain(const pxf_file_coding *coding);

/* The shape of rows in the given form, with the size of `like`. Inks count as RGB. */
pxf_image pxf_coding_shape(const pxf_file_coding *coding, pxf_row_form form, const pxf_image *like);

/* Some words of each of a row's pixels: `count` of them, from the pixel's sample `first` on. */
typedef struct pxf_word_run {
    size_t pixels;
    int32_t first, count;
    size_t step; /* bytes from a pixel's words to the next one's */
} pxf_word_run;

/* Puts words in their places in a row, where inks stay inks and alpha stays premultiplied. Samples
 * that the coding's form has no place for are passed over. */
void pxf_coding_decode(const pxf_file_coding *coding, pxf_word_run run, const uint8_t *words,
                       uint8_t *row);

/* The reverse, for a row that has all the samples. Values are rounded, and clamped to integers. */
void pxf_coding_encode(const pxf_file_coding *coding, pxf_word_run run, const uint8_t *row,
                       uint8_t *words);

/* The word that is nearest to a number as the file counts it, such as -9999. */
void pxf_coding_put_number(const pxf_file_coding *coding, double number, uint8_t *word);

/* Between words and fields of the coding's bits, as in a TIFF: whole bytes are in the machine's
 * order, and other fields are packed with the highest bit first. */
void pxf_coding_unpack_bits(const pxf_file_coding *coding, const uint8_t *packed, size_t count,
                            uint8_t *words);
void pxf_coding_pack_bits(const pxf_file_coding *coding, const uint8_t *words, size_t count,
                          uint8_t *packed);

#endif
