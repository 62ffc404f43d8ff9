#include "cpu/primitives/even.h"

#include <string.h>

static uint64_t word_at(const void *row, size_t offset)
{
    uint64_t word;
    memcpy(&word, (const uint8_t *)row + offset, sizeof word);
    return word;
}

/* Whether a piece reads one value. `word` gets that, repeated. */
static bool is_even(const pxf_window_rows *window, size_t first, size_t count, uint64_t *word)
{
    const size_t size = (size_t)pxf_element_bytes(window->in_element);
    const size_t start = first * size, bytes = (count + window->reach) * size;
    *word = word_at(window->in[0], start);
    /* Its two corners settle nearly every piece of a photograph. */
    if (*word != word_at(window->in[window->in_count - 1], start + bytes - sizeof *word) ||
        *word != word_at(window->in[0], start + size))
        return false;
    pxf_even_run none = {0}, *run = window->runs ? &window->runs[first / PXF_EVEN_PIECE] : &none;
    const int32_t y = window->y, end = y + window->in_count;
    const int32_t known =
        run->word == *word && run->first <= y && y < run->end ? PXF_MIN(run->end, end) - y : 0;
    if (!window->rows->is_even(window->in + known, window->in_count - known, start, bytes,
                               (uint32_t)*word))
        return false;
    *run = (pxf_even_run){*word, y, end};
    return true;
}

static void repeat(const pxf_window_rows *window, size_t model, size_t first, size_t count)
{
    const size_t size = (size_t)pxf_element_bytes(window->out_element);
    for (int32_t i = 0; i < window->out_count; i++) {
        uint8_t *row = window->out[i];
        for (size_t done = 0; done < count; done += PXF_EVEN_PIECE)
            memcpy(row + (first + done) * size, row + model * size,
                   PXF_MIN(count - done, PXF_EVEN_PIECE) * size);
    }
}

/* The last piece has the rest of the row too. */
void pxf_window_rows_make(const pxf_window_rows *window)
{
    size_t made = 0, model = SIZE_MAX;
    uint64_t model_word = 0, word;
    for (size_t first = 0, count; first + PXF_EVEN_PIECE <= window->count; first += count) {
        count = first + 2 * (size_t)PXF_EVEN_PIECE <= window->count ? PXF_EVEN_PIECE
                                                                    : window->count - first;
        if (!is_even(window, first, count, &word))
            continue;
        if (model == SIZE_MAX || word != model_word) {
            model = first;
            model_word = word;
            continue;
        }
        if (made < first)
            window->make(window, made, first - made);
        repeat(window, model, first, count);
        made = first + count;
    }
    if (made < window->count)
        window->make(window, made, window->count - made);
}
