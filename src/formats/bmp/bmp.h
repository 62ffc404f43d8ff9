/* Windows and OS/2 bitmaps: what the header says, for the readers of each compression. */
#ifndef PXF_FORMATS_BMP_H
#define PXF_FORMATS_BMP_H

#include "formats/codec.h"

enum { PXF_BMP_FILE_HEADER = 14, PXF_BMP_INFO_HEADER = 40, PXF_BMP_V5_HEADER = 124 };

/* Offsets in the information header. */
enum {
    PXF_BMP_WIDTH = 4,
    PXF_BMP_HEIGHT = 8,
    PXF_BMP_PLANES = 12,
    PXF_BMP_BITS = 14,
    PXF_BMP_COMPRESSION = 16,
    PXF_BMP_DATA_SIZE = 20,
    PXF_BMP_DENSITY = 24,
    PXF_BMP_COLOURS = 32,
    PXF_BMP_MASKS = 40,
    PXF_BMP_SPACE = 56,
    PXF_BMP_ENDPOINTS = 60,
    PXF_BMP_GAMMAS = 96,
    PXF_BMP_INTENT = 108,
    PXF_BMP_PROFILE = 112,
};

enum { PXF_BMP_PLAIN, PXF_BMP_RLE8, PXF_BMP_RLE4, PXF_BMP_FIELDS, PXF_BMP_JPEG, PXF_BMP_PNG };

typedef struct pxf_bmp {
    int64_t data; /* where the pixels start */
    int bits;
    bool top_down;
    uint32_t colours;
    uint8_t palette[256][4];  /* blue, green, red, alpha */
    uint32_t masks[4];        /* in the same order */
    uint8_t *band;            /* rows as they are stored */
    struct pxf_bmp_row *runs; /* where each row of a run-length image starts */
    int64_t profile_end;
    uint32_t ever_set, ever_clear; /* of a pixel's bits outside the masks */
    bool has_spare_bits;
} pxf_bmp;

/* `info` is the information header, in its newest layout. */
pxf_status pxf_bmp_read_metadata(pxf_reader *reader, const uint8_t *info, pxf_error *error);

static inline uint64_t pxf_bmp_row_bytes(int32_t width, int bits)
{
    return ((uint64_t)width * (uint64_t)bits + 31) / 32 * 4;
}

/* Checks all runs and notes where rows start. The shape gets alpha if pixels are left out. */
pxf_status pxf_bmp_index_runs(pxf_reader *reader, pxf_error *error);

/* Row `stored`, counted in the file's order. */
pxf_status pxf_bmp_read_runs(pxf_reader *reader, int32_t stored, uint8_t *row, pxf_error *error);

#endif
