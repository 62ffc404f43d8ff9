#include "formats/jpeg/coefficients.h"

enum { INDEX_BITS = PXF_PAIR_INDEX_BITS, ENTRIES = 1 << INDEX_BITS };

/* Two steps and the index of a third then fit in a refill. */
enum { MOST_VALUE_BITS = 10 };

/* The place in a block of each coefficient, along the diagonals. */
static const uint8_t zigzag[PXF_BLOCK_COEFFICIENTS] = {
    0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,  12, 19, 26, 33, 40, 48,
    41, 34, 27, 20, 13, 6,  7,  14, 21, 28, 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23,
    30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};

/* Makes the entries for an index of `width` bits. Those for one of n fewer bits start at the entry
 * 1 << n of `narrower`, and have one code each; given NULL, so do these. */
static void make_entries(const pxf_huffman *codes, uint32_t width, const pxf_pair_table *narrower,
                         pxf_huffman_step *restrict steps, pxf_coefficient_pair *restrict pairs)
{
    const pxf_huffman_step *const last = steps + (1 << width);
    for (uint32_t i = 0; i < codes->end_place[width]; i++) {
        const pxf_huffman_code code = codes->list[i];
        const uint32_t size = code.symbol & 15, left = width - code.length;
        const uint32_t known = PXF_MIN(size, left), count = 1U << (left - known);
        const uint8_t run = pxf_huffman_ends_block(code) ? 0 : code.symbol >> 4;
        /* A value's first bit is its sign. With that known, the rest is only to be added. */
        const pxf_huffman_step step =
            size > MOST_VALUE_BITS || (size && !known) ? PXF_NO_STEP : pxf_step_of(code);
        const bool joins = narrower && size && step.bits && count > 1;
        for (uint32_t top = 0; top < 1U << known; top++, steps += count, pairs += count) {
            const int16_t value = (int16_t)pxf_huffman_value(top << (size - known), size);
            const pxf_coefficient_pair alone = {
                {run, run}, {value, value}, (uint16_t)((1 << (size - known)) - 1)};
            for (uint32_t k = 0; k < count; k++) {
                steps[k] = step;
                pairs[k] = alone;
            }
            /* A block's end writes a zero to the next coefficient, which is one already. */
            for (uint32_t k = 0; joins && k < count; k++) {
                const pxf_huffman_step next = narrower->steps[count + k];
                if (!next.bits)
                    continue;
                steps[k] = (pxf_huffman_step){step.bits + next.bits,
                                              step.coefficients + next.coefficients};
                pairs[k] = narrower->pairs[count + k];
                pairs[k].offset[0] = run;
                pairs[k].offset[1] += step.coefficients;
                pairs[k].value[0] = value;
            }
        }
    }
    while (steps < last)
        *steps++ = PXF_NO_STEP;
}

void pxf_pairs_prepare(pxf_pair_table *table, const pxf_huffman *codes)
{
    pxf_pair_table narrower;
    /* A code that has another after it takes two bits or more, with its value. */
    for (uint32_t width = 1; width <= INDEX_BITS - 2; width++)
        make_entries(codes, width, NULL, narrower.steps + (1 << width),
                     narrower.pairs + (1 << width));
    make_entries(codes, INDEX_BITS, &narrower, table->steps, table->pairs);
    table->codes = codes;
}

static inline void take_pair(pxf_bit_reader *reader, pxf_huffman_step step,
                             const pxf_coefficient_pair *restrict pair, size_t passed,
                             int16_t *restrict block)
{
    const uint32_t rest = (uint32_t)(reader->bits >> (64 - step.bits)) & pair->rest_mask;
    pxf_bits_skip(reader, step.bits);
    block[zigzag[passed + pair->offset[0]]] = pair->value[0];
    block[zigzag[passed + pair->offset[1]]] = (int16_t)(pair->value[1] + (int32_t)rest);
}

bool pxf_decode_block(pxf_bit_reader *reader, const pxf_huffman *dc, const pxf_pair_table *ac,
                      int16_t *block, int32_t *difference)
{
    pxf_bit_reader in = *reader;
    pxf_huffman_code code = pxf_huffman_take(dc, &in, difference);
    uint32_t passed = 1;
    while (code.length && passed < PXF_BLOCK_COEFFICIENTS) {
        size_t index = in.bits >> (64 - INDEX_BITS);
        pxf_huffman_step step = ac->steps[index];
        pxf_bits_refill(&in);
        while (pxf_step_goes_on(step, passed)) {
            take_pair(&in, step, &ac->pairs[index], passed, block);
            passed += step.coefficients;
            index = in.bits >> (64 - INDEX_BITS);
            step = ac->steps[index];
            if (!pxf_step_goes_on(step, passed))
                break;
            take_pair(&in, step, &ac->pairs[index], passed, block);
            passed += step.coefficients;
            index = in.bits >> (64 - INDEX_BITS);
            step = ac->steps[index];
            pxf_bits_refill(&in);
        }
        if (pxf_step_ends(step, passed)) {
            take_pair(&in, step, &ac->pairs[index], passed, block);
            break;
        }
        int32_t value;
        code = pxf_huffman_take(ac->codes, &in, &value);
        if (pxf_huffman_ends_block(code))
            break;
        passed += (code.symbol >> 4) + 1U;
        /* libjpeg gives a value beyond the block to its last coefficient. */
        if (value)
            block[zigzag[PXF_MIN(passed, PXF_BLOCK_COEFFICIENTS) - 1]] = (int16_t)value;
    }
    *reader = in;
    return code.length;
}
