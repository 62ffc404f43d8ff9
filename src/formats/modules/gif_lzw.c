#include "formats/modules/gif_lzw.h"

#include "formats/codec.h"

#include <assert.h>

static pxf_status fail_damaged(pxf_error *error)
{
    return pxf_fail_format(error, "damaged GIF: a frame's pixels are incomplete or wrongly coded");
}

/* The code that empties the table comes after those of single indices, and then the last code. */
static int32_t clear_code(const pxf_gif_lzw *lzw)
{
    return 1 << lzw->code_size;
}

static void clear(pxf_gif_lzw *lzw)
{
    lzw->width = lzw->code_size + 1;
    lzw->next = clear_code(lzw) + 2;
    lzw->previous = -1;
}

pxf_status pxf_gif_lzw_start(pxf_gif_lzw *lzw, pxf_input *input, pxf_error *error)
{
    uint8_t code_size;
    PXF_TRY(pxf_input_read(input, &code_size, 1, error));
    if (code_size >= PXF_LZW_WIDEST)
        return fail_damaged(error);
    lzw->input = input;
    lzw->code_size = code_size;
    lzw->bits = 0;
    lzw->block_size = lzw->block_used = lzw->bit_count = lzw->pending_count = 0;
    clear(lzw);
    return PXF_OK;
}

static pxf_status read_block(pxf_gif_lzw *lzw, pxf_error *error)
{
    uint8_t size;
    PXF_TRY(pxf_input_read(lzw->input, &size, 1, error));
    lzw->block_size = size;
    lzw->block_used = 0;
    return size ? pxf_input_read(lzw->input, lzw->block, size, error) : fail_damaged(error);
}

static pxf_status read_code(pxf_gif_lzw *lzw, int32_t *code, pxf_error *error)
{
    for (; lzw->bit_count < lzw->width; lzw->bit_count += 8) {
        if (lzw->block_used == lzw->block_size)
            PXF_TRY(read_block(lzw, error));
        lzw->bits |= (uint32_t)lzw->block[lzw->block_used++] << lzw->bit_count;
    }
    *code = (int32_t)(lzw->bits & ((1U << lzw->width) - 1));
    lzw->bits >>= lzw->width;
    lzw->bit_count -= lzw->width;
    return PXF_OK;
}

/* Makes a code's string the pending one. Returns whether the code stands for any. */
static bool expand(pxf_gif_lzw *lzw, int32_t code)
{
    int32_t singles = clear_code(lzw), count = 0, link = code;
    if (code == singles + 1 || code > lzw->next || (code == lzw->next && lzw->previous < 0))
        return false;
    /* The code that is about to be defined is the previous string and its own first index. */
    if (code == lzw->next) {
        lzw->pending[count++] = lzw->first;
        link = lzw->previous;
    }
    for (; link >= singles; link = lzw->prefixes[link]) {
        assert(lzw->prefixes[link] < link);
        lzw->pending[count++] = lzw->suffixes[link];
    }
    lzw->pending[count++] = lzw->first = (uint8_t)link;
    lzw->pending_count = count;
    /* A full table stays as it is until it is cleared. */
    if (lzw->previous >= 0 && lzw->next < PXF_LZW_CODES) {
        lzw->prefixes[lzw->next] = (uint16_t)lzw->previous;
        lzw->suffixes[lzw->next++] = lzw->first;
    }
    lzw->width += lzw->next >= 1 << lzw->width && lzw->width < PXF_LZW_WIDEST;
    lzw->previous = code;
    return link <= UINT8_MAX;
}

pxf_status pxf_gif_lzw_read(pxf_gif_lzw *lzw, uint8_t *indices, int32_t count, pxf_error *error)
{
    for (int32_t done = 0; done < count;) {
        int32_t code = 0, left = lzw->pending_count;
        while (left > 0 && done < count)
            indices[done++] = lzw->pending[--left];
        lzw->pending_count = left;
        if (done == count)
            break;
        PXF_TRY(read_code(lzw, &code, error));
        if (code == clear_code(lzw))
            clear(lzw);
        else if (!expand(lzw, code))
            return fail_damaged(error);
    }
    return PXF_OK;
}
