/* Medians of any radius and element. A block's samples are ranked once. The window is then a set of
 * ranks, one bit for each, which changes by one edge as it snakes through the block. */
#include "cpu/rows/vector.h"

typedef struct rank_set {
    uint64_t *bits;
    int32_t word, before; /* where the last median was, and the members in earlier words */
} rank_set;

/* Keys are unsigned, and in the order of the samples. */
static uint32_t key_of(pxf_element element, const void *row, size_t index)
{
    if (element == PXF_ELEMENT_U8)
        return *at(row, index);
    if (element != PXF_ELEMENT_F32)
        return ((const uint16_t *)row)[index] ^ (element == PXF_ELEMENT_I16 ? 0x8000U : 0);
    uint32_t bits;
    memcpy(&bits, at(row, index * 4), sizeof bits);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

static void store_key(pxf_element element, void *row, size_t index, uint32_t key)
{
    uint32_t bits = key >> 31 ? key & 0x7fffffffU : ~key;
    if (element == PXF_ELEMENT_U8)
        ((uint8_t *)row)[index] = (uint8_t)key;
    else if (element != PXF_ELEMENT_F32)
        ((uint16_t *)row)[index] = (uint16_t)(key ^ (element == PXF_ELEMENT_I16 ? 0x8000U : 0));
    else
        memcpy((float *)row + index, &bits, sizeof bits);
}

/* By the keys in the upper halves. Returns whichever array holds the result. */
static uint64_t *radix_sort(uint64_t *items, uint64_t *spare, int32_t count, int32_t key_bytes)
{
    for (int32_t shift = 32; shift < 32 + 8 * key_bytes; shift += 8) {
        uint32_t place[256] = {0};
        for (int32_t i = 0; i < count; i++)
            place[(uint8_t)(items[i] >> shift)]++;
        for (uint32_t digit = 0, total = 0; digit < 256; digit++) {
            total += place[digit];
            place[digit] = total - place[digit];
        }
        for (int32_t i = 0; i < count; i++)
            spare[place[(uint8_t)(items[i] >> shift)]++] = items[i];
        uint64_t *sorted = spare;
        spare = items;
        items = sorted;
    }
    return items;
}

INLINE void exchange(rank_set *set, const uint16_t *leaving, const uint16_t *entering,
                     int32_t count, ptrdiff_t stride)
{
    int32_t limit = set->word * 64, before = set->before;
    for (int32_t i = 0; i < count; i++) {
        int32_t gone = leaving[i * stride], come = entering[i * stride];
        set->bits[gone >> 6] ^= (uint64_t)1 << (gone & 63);
        set->bits[come >> 6] ^= (uint64_t)1 << (come & 63);
        before += (come < limit) - (gone < limit);
    }
    set->before = before;
}

/* The member that has `lower` members below it. */
INLINE int32_t find(rank_set *set, int32_t lower)
{
    while (set->before > lower)
        set->before -= __builtin_popcountll(set->bits[--set->word]);
    while (set->before + __builtin_popcountll(set->bits[set->word]) <= lower)
        set->before += __builtin_popcountll(set->bits[set->word++]);
    uint64_t bits = set->bits[set->word];
#ifdef __BMI2__
    bits = _pdep_u64((uint64_t)1 << (lower - set->before), bits);
#else
    for (int32_t skip = lower - set->before; skip > 0; skip--)
        bits &= bits - 1;
#endif
    return set->word * 64 + __builtin_ctzll(bits);
}

static void median_channel(void *const *out, const void *const *in, const pxf_median_block *block,
                           int32_t channel)
{
    const int32_t side = 2 * block->radius + 1, columns = block->width + side - 1;
    const int32_t count = columns * (block->height + side - 1), words = (count + 63) / 64;
    uint64_t *items = block->scratch;
    rank_set set = {.bits = items + 2 * count};
    uint16_t *ranks = (uint16_t *)(set.bits + words);
    for (int32_t y = 0, i = 0; i < count; y++)
        for (int32_t x = 0; x < columns; x++, i++)
            items[i] = (uint64_t)key_of(block->element, in[y], x * block->step + channel) << 32 | i;
    const uint64_t *sorted =
        radix_sort(items, items + count, count, pxf_element_bytes(block->element));
    for (int32_t rank = 0; rank < count; rank++)
        ranks[(uint32_t)sorted[rank]] = (uint16_t)rank;

    memset(set.bits, 0, words * sizeof *set.bits);
    for (int32_t y = 0; y < side; y++)
        for (const uint16_t *rank = ranks + y * columns, *end = rank + side; rank < end; rank++)
            set.bits[*rank >> 6] |= (uint64_t)1 << (*rank & 63);
    for (int32_t y = 0, x = 0; y < block->height; y++) {
        const uint16_t *top = ranks + y * columns;
        if (y)
            exchange(&set, top - columns + x, top + (side - 1) * columns + x, side, 1);
        for (int32_t way = y & 1 ? -1 : 1;; x += way) {
            store_key(block->element, out[y], x * block->step + channel,
                      (uint32_t)(sorted[find(&set, side * side / 2)] >> 32));
            if (x + way < 0 || x + way == block->width)
                break;
            exchange(&set, top + x + (way > 0 ? 0 : side - 1), top + x + (way > 0 ? side : -1),
                     side, columns);
        }
    }
}

static void median_block(void *const *out, const void *const *in, const pxf_median_block *block)
{
    for (int32_t channel = 0; channel < block->step; channel++)
        median_channel(out, in, block, channel);
}

void AT_LEVEL(pxf_rows_median_block)(pxf_rows *rows)
{
    rows->median_block = median_block;
}
