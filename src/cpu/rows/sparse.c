/* Resampling of bytes where each result has two taps along each axis, far from its neighbour's.
 * Fetching just those pixels is then less work than summing whole rows. */
#include "cpu/rows/vector.h"

/* Sample `which` of the two pixels at each offset. */
INLINE vf32 sample_of(const vi32 words[2], int32_t which)
{
    const vu32 word = (vu32)words[which / 4];
    if (!HAS_SHUFFLE || which % 4 == 0 || which % 4 == 3)
        return to_float((vi32)(word >> which % 4 * 8 & UINT8_MAX));
    const vu32 index = ((vu32)lane_numbers() % 4 * 4 + which % 4) | 0x80808000U;
    return to_float((vi32)shuffle_pieces((vu8)word, (vu8)index));
}

INLINE void sample_sparsely(int32_t step, bool makes_floats, void *const *given_out,
                            const void *const given_in[2], const pxf_sparse *given, size_t count)
{
    const pxf_sparse sparse = *given;
    const uint8_t *in[] = {given_in[0], given_in[1]};
    void *out[PXF_MAX_CHANNELS];
    EACH (c, step)
        out[c] = given_out[c];
    EXACT_BLOCKS (i, count, LANES) {
        const int32_t *offsets = sparse.offsets + i;
        vf32 total[PXF_MAX_CHANNELS] = {0};
        EACH (row, 2) {
            vi32 words[2];
            __builtin_prefetch(at(sparse.ahead[row], offsets[0]), 0, 2);
            if (step <= 2) {
                words[0] = load_words_at(in[row], offsets);
            } else {
                const vi32 early = load_pairs_at(in[row], offsets),
                           late = load_pairs_at(in[row], offsets + 2);
                EACH (odd, 2)
                    words[odd] = unzip_quads(early, late, odd);
            }
            EACH (tap, 2) {
                const vf32 weight = (vf32)load(sparse.across[tap], i * 4) * sparse.down[row];
                EACH (c, step)
                    total[c] = mad(sample_of(words, tap * step + c), weight, total[c]);
            }
        }
        EACH (c, step) {
            const vf32 value =
                mad(total[c], splat(sparse.gains[c].factor), splat(sparse.gains[c].offset));
            if (makes_floats)
                store(out[c], i * 4, (vu8)value);
            else
                store_packed(&sparse.packing, out[c], i, value);
        }
    }
}

#define DEFINE(step)                                                                               \
    static void sparse_##step(void *const *out, const void *const in[2], const pxf_sparse *sparse, \
                              size_t count)                                                        \
    {                                                                                              \
        if (sparse->packing.element == PXF_ELEMENT_F32)                                            \
            sample_sparsely(step, true, out, in, sparse, count);                                   \
        else                                                                                       \
            sample_sparsely(step, false, out, in, sparse, count);                                  \
    }
DEFINE(1)
DEFINE(2)
DEFINE(3)
DEFINE(4)

void AT_LEVEL(pxf_rows_sparse)(pxf_rows *rows)
{
    rows->sparse[0] = sparse_1;
    rows->sparse[1] = sparse_2;
    rows->sparse[2] = sparse_3;
    rows->sparse[3] = sparse_4;
}
