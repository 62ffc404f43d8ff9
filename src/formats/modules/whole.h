/* For codecs whose libraries take a whole file and give a whole picture, or the reverse. */
#ifndef PXF_FORMATS_MODULES_WHOLE_H
#define PXF_FORMATS_MODULES_WHOLE_H

#include "formats/codec.h"

/* Reads the rest of the input within the memory limit. `*bytes` is for free(), even on failure. */
pxf_status pxf_whole_file(pxf_reader *reader, uint8_t **bytes, size_t *size, pxf_error *error);

/* What may stop the decoding of a still picture. An animation stops between its frames. */
pxf_watch pxf_whole_watch(const pxf_reader *reader);

/* Keeps EXIF that begins with the distance to its TIFF header, as HEIF and JPEG XL store it. */
pxf_status pxf_whole_keep_exif(pxf_reader *reader, pxf_blob payload, pxf_error *error);

/* One channel of a decoded picture. Samples of more than 8 bits take two bytes, and floats four. */
typedef struct pxf_decoded_plane {
    const uint8_t *data;
    size_t stride, step; /* in bytes, from a row to the next and from a sample to the next */
    int32_t width, height, bits;
    bool limited;  /* black is 16 and white 235, in 8 bits */
    bool inverted; /* the largest sample stands for 0 */
} pxf_decoded_plane;

/* A decoded picture. A plane of another size than the first is stretched over it. */
typedef struct pxf_decoded {
    pxf_decoded_plane planes[5]; /* in the order of the reader's channels */
    int32_t count;
    int32_t left, top; /* of the reader's rows */
    bool premultiplied;
} pxf_decoded;

/* Sets `count` planes that lie interleaved, given the first. */
void pxf_decoded_interleaved(pxf_decoded *picture, pxf_decoded_plane first, int32_t count);

/* The body of a decoder's read. */
pxf_status pxf_decoded_read(const pxf_reader *reader, const pxf_decoded *picture, uint8_t *rows,
                            ptrdiff_t stride, int32_t count, pxf_error *error);

/* Copies rows of the writer's shape to their places in a packed picture. */
void pxf_whole_gather(const pxf_writer *writer, const pxf_strip *strip, uint8_t *picture);

/* For formats that hold a profile or colour codes. Beside HDR's codes a profile is a stand-in. */
static inline bool pxf_whole_writes_profile(const pxf_writer *writer)
{
    return writer->metadata.icc.size > 0 && !pxf_transfer_is_hdr(writer->metadata.cicp.transfer);
}

/* For an encoder that has written the EXIF, with the resolution in it, and the XMP. */
void pxf_whole_mark_metadata(const pxf_writer *writer);

/* For formats in which no frame can last 0 ticks: makes one tick too short to be seen. */
void pxf_whole_refine_ticks(pxf_writer *writer);

static inline int32_t pxf_threads_of(const pxf_pool *pool)
{
    return pool ? pxf_pool_threads(pool) : 1;
}

static inline uint64_t pxf_pixels_of(const pxf_image *shape)
{
    return (uint64_t)shape->width * (uint64_t)shape->height;
}

#endif
