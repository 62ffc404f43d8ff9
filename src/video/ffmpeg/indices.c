#include "video/ffmpeg/indices.h"

#include "formats/bytes.h"
#include "formats/modules/palette.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

struct pxf_av_indexer {
    pxf_census census;
    pxf_palette_search search;
    pxf_palette palette;
};

static uint32_t colour_at(const pxf_image *image, int32_t x, int32_t y)
{
    return pxf_get_be((const uint8_t *)image->data + y * image->stride + 3 * (ptrdiff_t)x, 3);
}

int pxf_av_index(pxf_av_indexer **indexer, const pxf_image *image, AVFrame *frame)
{
    assert(image->layout == PXF_RGB && image->type == PXF_U8 && frame->format == AV_PIX_FMT_PAL8);
    if (!*indexer && !(*indexer = calloc(1, sizeof **indexer)))
        return AVERROR(ENOMEM);
    pxf_av_indexer *self = *indexer;
    pxf_census_clear(&self->census);
    for (int32_t y = 0; y < image->height; y++)
        for (int32_t x = 0; x < image->width; x++)
            pxf_census_add(&self->census, colour_at(image, x, y), 1);
    pxf_palette_choose(&self->census, PXF_PALETTE_MOST, &self->search, &self->palette);
    pxf_palette_search_start(&self->search, &self->palette);
    for (int32_t y = 0; y < image->height; y++) {
        uint8_t *row = frame->data[0] + (ptrdiff_t)y * frame->linesize[0];
        for (int32_t x = 0; x < image->width; x++)
            row[x] = pxf_palette_nearest(&self->search, colour_at(image, x, y));
    }
    uint32_t opaque[AVPALETTE_COUNT];
    for (int32_t i = 0; i < AVPALETTE_COUNT; i++)
        opaque[i] = UINT32_C(0xff000000) | (i < self->palette.count ? self->palette.colours[i] : 0);
    memcpy(frame->data[1], opaque, sizeof opaque);
    return 0;
}
