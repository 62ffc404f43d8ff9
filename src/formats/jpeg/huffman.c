#include "formats/jpeg/huffman.h"

enum {
    INDEX_BITS = PXF_HUFFMAN_INDEX_BITS,
    SHORT_BITS = PXF_HUFFMAN_SHORT_BITS,
    ENTRIES = 1 << INDEX_BITS,
    COEFFICIENTS = 64,
    ENDS_BLOCK = 128,
    MOST_DC_BITS = 11,
    MOST_AC_BITS = 10,
    SIXTEEN_ZEROS = 0xf0,
    /* Two steps then fit in the 56 bits that a refill promises. */
    MOST_STEP_BITS = 28,
};

static pxf_huffman_step step_of(int32_t length, uint8_t symbol, bool is_ac)
{
    const int32_t size = is_ac ? symbol & 15 : symbol;
    if (is_ac && symbol == 0)
        return (pxf_huffman_step){(uint8_t)length, ENDS_BLOCK};
    if (size > (is_ac ? MOST_AC_BITS : MOST_DC_BITS) || (is_ac && !size && symbol != SIXTEEN_ZEROS))
        return (pxf_huffman_step){0};
    return (pxf_huffman_step){(uint8_t)(length + size), (uint8_t)((symbol >> 4) + 1)};
}

/* `firsts` has each entry's first symbol, and `lengths` the length of its code, which must lie
 * within the bits that are known. */
static void join_steps(pxf_huffman *table, const pxf_huffman_step *firsts, const uint8_t *lengths)
{
    for (uint32_t index = 0; index < ENTRIES; index++) {
        pxf_huffman_step all = firsts[index];
        while (all.bits && all.bits < INDEX_BITS && all.coefficients < COEFFICIENTS) {
            const uint32_t rest = (index << all.bits) % ENTRIES;
            const pxf_huffman_step next = firsts[rest];
            if (!next.bits || all.bits + lengths[rest] > INDEX_BITS)
                break;
            all.bits += next.bits;
            all.coefficients += next.coefficients;
        }
        assert(all.bits <= MOST_STEP_BITS);
        table->many[index] = all;
    }
}

bool pxf_huffman_read(pxf_huffman *table, bool is_ac, pxf_blob *data)
{
    if (data->size < PXF_HUFFMAN_LONGEST)
        return false;
    const pxf_blob symbols = pxf_blob_after(*data, PXF_HUFFMAN_LONGEST);
    pxf_huffman_step firsts[ENTRIES] = {{0}};
    uint8_t lengths[ENTRIES];
    uint32_t code = 0, place = 0;
    memset(table->one, 0, sizeof table->one);
    for (int32_t length = 1; length <= PXF_HUFFMAN_LONGEST; length++, code *= 2) {
        const uint32_t count = data->data[length - 1];
        /* No code may be all ones. */
        if (place + count > PXF_MIN(symbols.size, PXF_COUNT(table->steps)) ||
            code + count >= 1U << length)
            return false;
        for (uint32_t i = 0; i < count; i++, code++, place++) {
            const pxf_huffman_step step = step_of(length, symbols.data[place], is_ac);
            if (!is_ac && !step.bits)
                return false;
            table->steps[place] = step;
            const uint32_t short_run = PXF_COUNT(table->one) >> length;
            for (uint32_t index = code * short_run; index < (code + 1) * short_run; index++)
                table->one[index] = step;
            const uint32_t run = is_ac ? ENTRIES >> length : 0;
            for (uint32_t index = code * run; index < (code + 1) * run; index++) {
                firsts[index] = step;
                lengths[index] = (uint8_t)length;
            }
        }
        table->end[length] = code;
        table->end_place[length] = place;
    }
    if (is_ac)
        join_steps(table, firsts, lengths);
    *data = pxf_blob_after(symbols, place);
    return true;
}

typedef struct bit_reader {
    const uint8_t *next;
    uint64_t bits; /* from the top down */
    uint32_t count;
} bit_reader;

static inline void refill(bit_reader *reader)
{
    const uint8_t *b = reader->next;
    const uint64_t word = (uint64_t)b[0] << 56 | (uint64_t)b[1] << 48 | (uint64_t)b[2] << 40 |
                          (uint64_t)b[3] << 32 | (uint64_t)b[4] << 24 | (uint64_t)b[5] << 16 |
                          (uint64_t)b[6] << 8 | b[7];
    reader->bits |= word >> reader->count;
    reader->next += (63 - reader->count) / 8;
    reader->count |= 56;
}

static inline void skip(bit_reader *reader, pxf_huffman_step step)
{
    reader->bits <<= step.bits;
    reader->count -= step.bits;
}

static inline pxf_huffman_step first_step(const pxf_huffman *table, uint64_t bits)
{
    const pxf_huffman_step step = table->one[bits >> (64 - SHORT_BITS)];
    if (step.bits || bits >> (64 - SHORT_BITS) < table->end[SHORT_BITS])
        return step;
    for (int32_t length = SHORT_BITS + 1; length <= PXF_HUFFMAN_LONGEST; length++) {
        const uint32_t code = (uint32_t)(bits >> (64 - length));
        if (code < table->end[length])
            return table->steps[table->end_place[length] - (table->end[length] - code)];
    }
    return step;
}

/* Returns the coefficients passed: 64 or from ENDS_BLOCK up at the block's end, and between those
 * after a fault. */
static inline uint32_t pass_ac(bit_reader *reader, const pxf_huffman *table, uint32_t passed)
{
    pxf_huffman_step step = table->many[reader->bits >> (64 - INDEX_BITS)];
    /* A block that is full has no symbol for its end, so what follows is the next one's. */
    if (!step.bits || passed + step.coefficients % ENDS_BLOCK >= COEFFICIENTS) {
        step = first_step(table, reader->bits);
        if (!step.bits)
            return COEFFICIENTS + 1;
    }
    skip(reader, step);
    return passed + step.coefficients;
}

static inline bool pass_block(bit_reader *reader, const pxf_huffman *dc, const pxf_huffman *ac)
{
    refill(reader);
    const pxf_huffman_step first = first_step(dc, reader->bits);
    skip(reader, first);
    uint32_t passed = pass_ac(reader, ac, 1);
    while (passed < COEFFICIENTS) {
        refill(reader);
        passed = pass_ac(reader, ac, passed);
        if (passed < COEFFICIENTS)
            passed = pass_ac(reader, ac, passed);
    }
    return first.bits && (passed == COEFFICIENTS || passed >= ENDS_BLOCK);
}

bool pxf_huffman_holds(pxf_blob run, const pxf_huffman_unit *unit, int64_t count)
{
    bit_reader reader = {.next = run.data};
    int64_t left = 8 * (int64_t)run.size;
    for (int64_t i = 0; i < count; i++) {
        for (int32_t block = 0; block < unit->blocks; block++) {
            if (!pass_block(&reader, unit->dc[block], unit->ac[block]))
                return false;
            left = 8 * (run.data + run.size - reader.next) + reader.count;
            if (left < 0)
                return false;
        }
    }
    return left < 8;
}
