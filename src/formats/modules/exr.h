/* What reading and writing OpenEXR share. Its files hold colour multiplied by alpha. */
#ifndef PXF_FORMATS_MODULES_EXR_H
#define PXF_FORMATS_MODULES_EXR_H

#include "formats/codec.h"

#include <openexr.h>
#include <stdatomic.h>

/* The `home` of its parts. */
#define PXF_EXR "exr"

/* The `code` of its parts. */
typedef enum pxf_exr_part {
    PXF_EXR_ATTRIBUTE, /* `key` is its name, and `data` its whole record */
    PXF_EXR_WINDOWS,
    PXF_EXR_ASPECT,
    PXF_EXR_CHANNELS, /* that are not the picture's */
    PXF_EXR_INTEGERS, /* channels of the picture that floats would round */
    PXF_EXR_GLOW,     /* light where alpha is 0 */
} pxf_exr_part;

/* Every sample of one channel, as the file stores them. */
typedef struct pxf_exr_plane {
    uint8_t *samples;
    int32_t width, height;
} pxf_exr_plane;

/* The state of a reader, from which a writer takes what the rows do not carry. */
typedef struct pxf_exr_file {
    exr_context_t context;
    pxf_input *input;
    pxf_error failure; /* the library's first since the last check */
    exr_decode_pipeline_t pipeline;

    int32_t part;
    exr_attr_box2i_t window, display;
    float aspect;
    int32_t width, height;
    int32_t tile_width; /* 0 for scan lines */
    const exr_attr_chlist_t *list;

    int32_t sources[PXF_MAX_CHANNELS]; /* the file's channel for each of ours */
    int32_t channels;
    bool luminance_chroma; /* the first three are RY, Y and BY */
    double luminances[3];  /* the shares of red, green and blue in that Y */
    pxf_exr_plane *planes; /* for each of the file's channels; without samples until loaded */

    pxf_band band;
    /* A bit for each pixel that has light but no alpha, in rows of whole bytes; NULL while none
     * has.
     */
    _Atomic(uint8_t *) glow;
} pxf_exr_file;

static inline size_t pxf_exr_sample_bytes(exr_pixel_type_t type)
{
    return type == EXR_PIXEL_HALF ? 2 : 4;
}

/* --- exr.c: the library, which decodes --- */

pxf_status pxf_exr_open(pxf_exr_file *file, pxf_input *input, pxf_error *error);
pxf_status pxf_exr_check(pxf_exr_file *file, exr_result_t result, pxf_error *error);
void pxf_exr_close(pxf_exr_file *file);

/* The samples that one channel has in one row of a chunk. `x` and `y` count pixels of the window.
 */
typedef struct pxf_exr_line {
    int32_t channel, x, y, count;
    exr_pixel_type_t type;
    const uint8_t *samples;
} pxf_exr_line;

typedef void pxf_exr_line_taker(void *user, const pxf_exr_line *line);

/* Decodes the chunks of the band that starts at row `first`. */
pxf_status pxf_exr_decode(pxf_exr_file *file, int32_t first, const pxf_budget *budget,
                          pxf_exr_line_taker *take, void *user, pxf_error *error);

/* Loads the planes of the channels for which `wanted` is true. */
pxf_status pxf_exr_load_planes(pxf_reader *reader, const bool *wanted, pxf_error *error);

/* --- exr_header.c --- */

/* Chooses the channels of the picture, and lists the others. */
void pxf_exr_choose_channels(pxf_reader *reader);
bool pxf_exr_in_picture(const pxf_exr_file *file, int32_t channel);

/* The length of a channel's layer, up to and with its last dot. */
size_t pxf_exr_layer_length(const char *name);

pxf_status pxf_exr_list_attributes(pxf_reader *reader, pxf_error *error);

/* --- exr_attributes.c --- */

/* Marks the parts with this code as kept. */
void pxf_exr_claim(const pxf_inventory *inventory, pxf_exr_part code);

/* Appends an attribute's record. */
void pxf_exr_add_attribute(pxf_text *header, const char *name, const char *type, const void *value,
                           size_t size);
void pxf_exr_add_word(pxf_text *text, uint32_t word);

/* Appends all attributes but the channels, and marks their parts. `source` may be NULL. Gives the
 * number of the top row, and whether any name is long. */
void pxf_exr_write_attributes(const pxf_writer *writer, const pxf_exr_file *source,
                              pxf_text *header, int32_t *top, bool *long_names);

/* The longest name in a file without the flag for long ones. */
enum { PXF_EXR_SHORT_NAME = 31 };

extern const pxf_decoder pxf_exr_decoder;
extern const pxf_encoder pxf_exr_encoder;

#endif
