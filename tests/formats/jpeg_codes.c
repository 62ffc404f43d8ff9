/* Blocks of any bits under any Huffman table, against a decoder that takes one bit at a time. */
#include "formats/jpeg/coefficients.h"
#include "formats/jpeg/skip.h"
#include "support/support.h"

enum { TABLES = 400, BLOCKS = 200, SIDE = 8, LAST = PXF_BLOCK_COEFFICIENTS - 1 };

typedef struct plain_table {
    uint8_t counts[PXF_HUFFMAN_LONGEST], symbols[256];
} plain_table;

static uint8_t random_symbol(test_random *random, bool is_ac, bool wild)
{
    const int32_t run = test_random_int(random, 0, test_random_chance(random, 0.8) ? 1 : 15);
    const int32_t size = test_random_int(random, 1, test_random_chance(random, 0.8) ? 3 : 10);
    if (wild || !is_ac)
        return (uint8_t)test_random_int(random, 0, is_ac ? 255 : wild ? 15 : 11);
    const uint8_t symbols[] = {PXF_SYMBOL_END_OF_BLOCK, PXF_SYMBOL_SIXTEEN_ZEROS};
    return test_random_chance(random, 0.05) ? test_random_pick(random, symbols)
                                            : (uint8_t)(16 * run + size);
}

static plain_table random_table(test_random *random, bool is_ac, bool wild, pxf_huffman *codes)
{
    plain_table table;
    int32_t unused = 2, total = 0;
    for (int length = 0; length < PXF_HUFFMAN_LONGEST; length++) {
        const int32_t most = PXF_MIN(PXF_MIN(unused - 1, 255 - total), 40);
        table.counts[length] = (uint8_t)test_random_int(random, most / 3, most);
        total += table.counts[length];
        unused = 2 * (unused - table.counts[length]);
    }
    for (int i = 0; i < 256; i++)
        table.symbols[i] = random_symbol(random, is_ac, wild);
    assert_int_equal(pxf_huffman_read(codes, is_ac, table.counts, (pxf_blob){table.symbols, 256}),
                     total);
    return table;
}

typedef struct plain_reader {
    const uint8_t *bytes;
    int64_t at; /* in bits */
} plain_reader;

static int32_t next_bit(plain_reader *in)
{
    const int32_t bit = in->bytes[in->at / 8] >> (7 - in->at % 8) & 1;
    in->at++;
    return bit;
}

/* -1 for no code. */
static int32_t next_symbol(plain_reader *in, const plain_table *table, int32_t *value)
{
    for (int32_t length = 0, code = 0, place = 0; length < PXF_HUFFMAN_LONGEST; length++) {
        code = 2 * code + next_bit(in);
        if (code < table->counts[length]) {
            const int32_t symbol = table->symbols[place + code], size = symbol % 16;
            *value = 0;
            for (int32_t i = 0; i < size; i++)
                *value = 2 * *value + next_bit(in);
            if (size && *value < 1 << (size - 1))
                *value -= (1 << size) - 1;
            return symbol;
        }
        code -= table->counts[length];
        place += table->counts[length];
    }
    return -1;
}

static int32_t place_of(int32_t coefficient)
{
    int32_t x = 0, y = 0;
    for (; coefficient > 0; coefficient--) {
        int32_t *up = (x + y) % 2 ? &y : &x, *down = (x + y) % 2 ? &x : &y;
        if (*up == SIDE - 1) {
            ++*down;
        } else {
            ++*up;
            *down -= *down > 0;
        }
    }
    return SIDE * y + x;
}

static pxf_block_state plain_block(plain_reader *in, const plain_table *dc, const plain_table *ac,
                                   int16_t *block, int32_t *difference)
{
    int32_t symbol = next_symbol(in, dc, difference), value;
    bool regular = symbol <= 11;
    for (int32_t k = 1; symbol >= 0 && k <= LAST; k++) {
        if ((symbol = next_symbol(in, ac, &value)) < 0)
            break;
        if (symbol % 16 == 0 && symbol != PXF_SYMBOL_SIXTEEN_ZEROS) {
            regular &= symbol == PXF_SYMBOL_END_OF_BLOCK;
            break;
        }
        k += symbol / 16;
        regular &= symbol % 16 <= 10 && k <= LAST;
        if (value)
            block[place_of(PXF_MIN(k, LAST))] = (int16_t)value;
    }
    return symbol < 0 ? PXF_BLOCK_DAMAGED : regular ? PXF_BLOCK_SOUND : PXF_BLOCK_IRREGULAR;
}

static void steps_take_what_single_bits_do(void **state)
{
    (void)state;
    test_random random = {1};
    pxf_skip_table *skips = test_keep(sizeof *skips);
    pxf_pair_table *pairs = test_keep(sizeof *pairs);
    uint8_t *bytes = test_keep(PXF_BLOCK_MOST_BYTES);
    int seen[PXF_BLOCK_DAMAGED + 1] = {0};
    for (int t = 0; t < TABLES; t++) {
        pxf_huffman dc_codes;
        const plain_table dc = random_table(&random, false, t % 4 == 0, &dc_codes);
        const plain_table ac = random_table(&random, true, t % 4 == 0, &skips->codes);
        pxf_skip_prepare(skips);
        pxf_pairs_prepare(pairs, &skips->codes);
        for (int b = 0; b < BLOCKS; b++) {
            /* Zeros repeat the shortest code, and ones lead to the longest. */
            for (size_t i = 0; i < PXF_BLOCK_MOST_BYTES; i++) {
                const uint64_t bits = test_random_bits(&random);
                bytes[i] = (uint8_t)(b % 3 == 0   ? bits
                                     : b % 3 == 1 ? bits | bits >> 8
                                                  : bits & bits >> 8 & bits >> 16);
            }
            int16_t wanted[PXF_BLOCK_COEFFICIENTS] = {0}, got[PXF_BLOCK_COEFFICIENTS] = {0};
            int32_t differences[3];
            plain_reader plain = {bytes, 0};
            pxf_bit_reader skipping = {.next = bytes}, decoding = skipping;
            const pxf_block_state found = plain_block(&plain, &dc, &ac, wanted, differences);
            seen[found]++;
            assert_int_equal(pxf_skip_block(&skipping, &dc_codes, skips, differences + 1), found);
            assert_int_equal(pxf_decode_block(&decoding, &dc_codes, pairs, got, differences + 2),
                             found != PXF_BLOCK_DAMAGED);
            if (found == PXF_BLOCK_DAMAGED)
                continue;
            test_require(differences[1] == differences[0] && differences[2] == differences[0]);
            assert_int_equal(pxf_bits_before(&skipping, bytes), -plain.at);
            assert_int_equal(pxf_bits_before(&decoding, bytes), -plain.at);
            assert_memory_equal(got, wanted, sizeof got);
        }
    }
    test_require(seen[0] > BLOCKS && seen[1] > BLOCKS && seen[2] > BLOCKS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(steps_take_what_single_bits_do)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
