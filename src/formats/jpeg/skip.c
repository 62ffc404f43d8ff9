#include "formats/jpeg/skip.h"

enum { INDEX_BITS = PXF_SKIP_INDEX_BITS, MOST_DC_BITS = 11, MOST_AC_BITS = 10 };

static bool is_regular(pxf_huffman_code code)
{
    return pxf_huffman_ends_block(code) ? code.symbol == PXF_SYMBOL_END_OF_BLOCK
                                        : (code.symbol & 15) <= MOST_AC_BITS;
}

/* Makes the steps for an index of `width` bits. Those for an index of n fewer bits start at
 * `narrower[1 << n]`. */
static void join_steps(const pxf_huffman *codes, int32_t width, const pxf_huffman_step *narrower,
                       pxf_huffman_step none, pxf_huffman_step *restrict steps)
{
    const pxf_huffman_step *const last = steps + (1 << width);
    for (uint32_t i = 0; i < codes->end_place[width]; i++) {
        const pxf_huffman_code code = codes->list[i];
        const pxf_huffman_step *const end = steps + (1 << (width - code.length));
        const pxf_huffman_step first = pxf_step_of(code);
        /* Runs of sixteen zeros in a row could count up to the mark for the block's end. */
        if (!is_regular(code) || !(code.symbol & 15) || first.bits >= width) {
            const pxf_huffman_step alone = is_regular(code) ? first : none;
            while (steps < end)
                *steps++ = alone;
            continue;
        }
        for (size_t count = (size_t)1 << (width - first.bits); steps < end; steps += count)
            for (size_t k = 0; k < count; k++)
                steps[k] =
                    (pxf_huffman_step){first.bits + narrower[count + k].bits,
                                       first.coefficients + narrower[count + k].coefficients};
    }
    while (steps < last)
        *steps++ = none;
}

void pxf_skip_prepare(pxf_skip_table *table)
{
    /* A code that has another after it takes two bits or more, with its value. */
    pxf_huffman_step narrower[1 << (INDEX_BITS - 1)] = {{0}};
    for (int32_t width = 1; width <= INDEX_BITS - 2; width++)
        join_steps(&table->codes, width, narrower, (pxf_huffman_step){0}, narrower + (1 << width));
    join_steps(&table->codes, INDEX_BITS, narrower, PXF_NO_STEP, table->steps);
}

pxf_block_state pxf_skip_block(pxf_bit_reader *reader, const pxf_huffman *dc,
                               const pxf_skip_table *ac, int32_t *difference)
{
    pxf_bit_reader in = *reader;
    pxf_huffman_code code = pxf_huffman_take(dc, &in, difference);
    bool regular = code.symbol <= MOST_DC_BITS;
    uint32_t passed = 1;
    while (code.length && passed < PXF_BLOCK_COEFFICIENTS) {
        /* A refill has bits for two steps and the index of a third, which need not wait for the
         * next one. */
        pxf_huffman_step step = ac->steps[in.bits >> (64 - INDEX_BITS)];
        pxf_bits_refill(&in);
        while (pxf_step_goes_on(step, passed)) {
            pxf_bits_skip(&in, step.bits);
            passed += step.coefficients;
            step = ac->steps[in.bits >> (64 - INDEX_BITS)];
            if (!pxf_step_goes_on(step, passed))
                break;
            pxf_bits_skip(&in, step.bits);
            passed += step.coefficients;
            step = ac->steps[in.bits >> (64 - INDEX_BITS)];
            pxf_bits_refill(&in);
        }
        if (pxf_step_ends(step, passed)) {
            pxf_bits_skip(&in, step.bits);
            break;
        }
        int32_t value;
        code = pxf_huffman_take(&ac->codes, &in, &value);
        regular &= is_regular(code);
        if (pxf_huffman_ends_block(code))
            break;
        passed += (code.symbol >> 4) + 1U;
    }
    *reader = in;
    return !code.length                                  ? PXF_BLOCK_DAMAGED
           : regular && passed <= PXF_BLOCK_COEFFICIENTS ? PXF_BLOCK_SOUND
                                                         : PXF_BLOCK_IRREGULAR;
}
