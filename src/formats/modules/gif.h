/* The parts of the GIF module. giflib codes the pixels; the blocks around them are read here. */
#ifndef PXF_FORMATS_MODULES_GIF_H
#define PXF_FORMATS_MODULES_GIF_H

#include "base/text.h"
#include "formats/canvas.h"

enum { PXF_GIF_TICKS = 100, PXF_GIF_OPAQUE = -1 };

/* A pixel's width over its height is the screen's aspect byte plus the bias, in this unit. */
enum { PXF_GIF_ASPECT_BIAS = 15, PXF_GIF_ASPECT_UNIT = 64 };

/* The first byte of a block, and the second of an extension. */
enum { PXF_GIF_EXTENSION = '!', PXF_GIF_IMAGE = ',', PXF_GIF_TRAILER = ';' };
enum { PXF_GIF_CONTROL = 0xf9, PXF_GIF_COMMENT = 0xfe, PXF_GIF_APPLICATION = 0xff };

/* An application extension starts with a sub-block that names it. */
#define PXF_GIF_LOOP "\013NETSCAPE2.0"
#define PXF_GIF_XMP "\013XMP DataXMP"
enum { PXF_GIF_NAME_BYTES = 12 };

/* XMP is stored plain. The bytes after it lead a reader of sub-blocks to its end from anywhere. */
enum { PXF_GIF_XMP_RAMP = 258 };

typedef struct pxf_gif_frame {
    int64_t position; /* of its descriptor, after the first byte */
    pxf_rect place;   /* may reach beyond the screen */
    pxf_disposal disposal;
    int32_t transparent; /* an index, or PXF_GIF_OPAQUE */
    int32_t delay;
} pxf_gif_frame;

typedef struct pxf_gif_index {
    int32_t width, height; /* of the screen */
    pxf_gif_frame *frames; /* in the reader's arena */
    int32_t count;
    int64_t plays;
    pxf_error damage; /* what has cut the list of frames short, if anything has */
    bool unended;     /* the trailer is missing */
} pxf_gif_index;

/* Walks the whole input, which has a size, and gives the reader the metadata that it meets. */
pxf_status pxf_gif_index_read(pxf_reader *reader, pxf_gif_index *index, pxf_error *error);

/* Adds the extensions that go before the first frame, and marks their parts as kept. */
void pxf_gif_extensions_gather(const pxf_writer *writer, pxf_text *blocks);

/* The row that comes after `y` in a frame that is so high, or -1 after the last. The first is 0. */
static inline int32_t pxf_gif_next_row(int32_t y, int32_t height, bool interlaced)
{
    if (!interlaced)
        return y + 1 < height ? y + 1 : -1;
    /* The passes start at rows 0, 4, 2 and 1. All but the first step by twice their start. */
    int32_t start = y % 8 == 0 ? 8 : y & -y;
    y += PXF_MIN(2 * start, 8);
    while (y >= height && start > 1)
        y = start /= 2;
    return y < height ? y : -1;
}

extern const pxf_decoder pxf_gif_decoder;
extern const pxf_encoder pxf_gif_encoder;

#endif
