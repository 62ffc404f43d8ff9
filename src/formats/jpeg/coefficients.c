#include "formats/jpeg/coefficients.h"

enum { INDEX_BITS = PXF_PAIR_INDEX_BITS, ENTRIES = 1 << INDEX_BITS, MOST_VALUE_BITS = 7 };

/* With the index of one more, they fit in a refill. */
enum { STEPS_IN_A_REFILL = 56 / INDEX_BITS - 1 };

/* The place in a block of each coefficient, along the diagonals. */
static const uint8_t zigzag[PXF_BLOCK_COEFFICIENTS] = {
    0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,  12, 19, 26, 33, 40, 48,
    41, 34, 27, 20, 13, 6,  7,  14, 21, 28, 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23,
    30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};

/* A code with one of its values, and the first index that starts so. */
typedef struct single {
    uint32_t index;
    pxf_code_step step;
    pxf_coefficient_pair pair;
} single;

static void fill(pxf_pair_table *table, single entry)
{
    const uint32_t count = ENTRIES >> entry.step.bits;
    for (uint32_t i = 0; i < count; i++)
        table->steps[entry.index + i] = entry.step;
    for (uint32_t i = 0; i < count; i++)
        table->pairs[entry.index + i] = entry.pair;
}

/* Those that fit in the index, the shortest first. */
static size_t list_singles(const pxf_codes *codes, single *list)
{
    size_t count = 0;
    for (uint32_t bits = 1; bits <= INDEX_BITS; bits++) {
        for (uint32_t i = 0; i < codes->end_place[bits]; i++) {
            const pxf_code code = codes->list[i];
            const uint32_t size = code.symbol & 15;
            if (code.length + size != bits || size > MOST_VALUE_BITS)
                continue;
            const uint32_t start = codes->end[code.length] - (codes->end_place[code.length] - i);
            const bool ends = pxf_code_ends_block(code);
            const uint8_t run = ends ? 0 : code.symbol >> 4;
            for (uint32_t low = 0; low < 1U << size; low++) {
                const int8_t value = (int8_t)pxf_code_value(low, size);
                list[count++] = (single){(start << size | low) << (INDEX_BITS - bits),
                                         {(uint8_t)bits, ends ? PXF_STEP_ENDS_BLOCK : run + 1},
                                         {{run, run}, {value, value}}};
            }
        }
    }
    return count;
}

void pxf_pairs_prepare(pxf_pair_table *table, const pxf_codes *codes)
{
    single list[ENTRIES];
    const single *end = list + list_singles(codes, list);
    table->codes = codes;
    for (size_t i = 0; i < ENTRIES; i++)
        table->steps[i] = PXF_NO_STEP;
    for (const single *first = list; first < end; first++) {
        fill(table, *first);
        const pxf_code_step step = first->step;
        if (step.coefficients == PXF_STEP_ENDS_BLOCK)
            continue;
        /* The end of a block counts as a zero for the next coefficient, which is one already. */
        for (const single *next = list; next < end && step.bits + next->step.bits <= INDEX_BITS;
             next++)
            fill(table, (single){first->index + (next->index >> step.bits),
                                 {step.bits + next->step.bits,
                                  step.coefficients + next->step.coefficients},
                                 {{first->pair.offset[0], step.coefficients + next->pair.offset[0]},
                                  {first->pair.value[0], next->pair.value[0]}}});
    }
}

static inline void put_pair(int16_t *restrict block, size_t passed,
                            const pxf_coefficient_pair *restrict pair)
{
    /* NOLINTBEGIN(bugprone-signed-char-misuse,cert-str34-c): they are numbers. */
    block[zigzag[passed + pair->offset[0]]] = pair->value[0];
    block[zigzag[passed + pair->offset[1]]] = pair->value[1];
    /* NOLINTEND(bugprone-signed-char-misuse,cert-str34-c) */
}

bool pxf_decode_block(pxf_bit_reader *reader, const pxf_codes *dc, const pxf_pair_table *ac,
                      int16_t *block, int32_t *difference)
{
    pxf_bit_reader in = *reader;
    pxf_code code = pxf_codes_take(dc, &in, difference);
    uint32_t passed = 1;
    while (code.length && passed < PXF_BLOCK_COEFFICIENTS) {
        size_t index = in.bits >> (64 - INDEX_BITS);
        pxf_code_step step = ac->steps[index];
        do {
            pxf_bits_refill(&in);
#pragma GCC unroll 4
            for (int32_t i = 0; i < STEPS_IN_A_REFILL; i++) {
                if (!pxf_step_goes_on(step, passed))
                    break;
                pxf_bits_skip(&in, step.bits);
                put_pair(block, passed, &ac->pairs[index]);
                passed += step.coefficients;
                index = in.bits >> (64 - INDEX_BITS);
                step = ac->steps[index];
            }
        } while (pxf_step_goes_on(step, passed));
        if (pxf_step_ends(step, passed)) {
            pxf_bits_skip(&in, step.bits);
            put_pair(block, passed, &ac->pairs[index]);
            break;
        }
        int32_t value;
        code = pxf_codes_take(ac->codes, &in, &value);
        if (pxf_code_ends_block(code))
            break;
        passed += (code.symbol >> 4) + 1U;
        /* libjpeg gives a value beyond the block to its last coefficient. */
        if (value)
            block[zigzag[PXF_MIN(passed, PXF_BLOCK_COEFFICIENTS) - 1]] = (int16_t)value;
    }
    *reader = in;
    return code.length;
}
