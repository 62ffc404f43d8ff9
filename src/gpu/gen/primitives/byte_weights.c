/* The weights of a resampling in bytes, which the host works out, and the sums that use them.
 *
 * A bank holds a whole axis, so all crops and flips of the result share it. It has a row for each
 * quad of taps, with a vector for each result. Its words are the low, middle and high digits of the
 * four weights, as signed bytes, and the result's first tap. So three dot products add four taps.
 */
#include "gpu/gen/primitives/byte_resample.h"

#include "plan/byte_resample.h"

#include <stdlib.h>

enum { DIGITS = 3, DIGIT_BIAS = 0x8080 };

/* The source is read from its other end, where a flip before the stage has turned it round. */
typedef struct bank_words {
    uint32_t is_mirrored, from, to;
} bank_words;

/* An axis that has been split off is left as it is. */
static pxf_resample_axis axis_at(const pxf_schedule *schedule, int32_t index)
{
    const pxf_stage *stage = &schedule->pass->stages[index / 2];
    const pxf_resample_axis *axis = &stage->primitive.resample.axis[index % 2];
    const int32_t length = index % 2 ? stage->height : stage->width;
    return axis->taps ? *axis : (pxf_resample_axis){.taps = 1, .from = length, .to = length};
}

static const pxf_remap *remap_before(const pxf_schedule *schedule, int32_t stage)
{
    const int32_t through = schedule->stages[stage].through;
    return through < 0 ? NULL : &schedule->pass->stages[through].primitive.remap;
}

/* The index is twice the stage, plus the axis. */
static void bind_bank(const pxf_gpu_binding *binding, int32_t index, void *words)
{
    const pxf_resample_axis axis = axis_at(binding->schedule, index);
    const pxf_remap *remap = remap_before(binding->schedule, index / 2);
    *(bank_words *)words =
        (bank_words){remap && remap->step[index % 2] < 0, (uint32_t)axis.from, (uint32_t)axis.to};
}

PXF_SECTION(bank);

static void append_quad(const pxf_resample_axis *axis, bool is_mirrored, int32_t quad,
                        int32_t first, const int32_t *weights, pxf_text *bank)
{
    uint32_t words[PXF_QUAD] = {
        [DIGITS] = (uint32_t)(is_mirrored ? axis->from - axis->taps - first : first)};
    for (int32_t i = 0, tap = quad * PXF_QUAD; i < PXF_QUAD && tap < axis->taps; i++, tap++) {
        const int32_t weight = weights[is_mirrored ? axis->taps - 1 - tap : tap];
        const uint32_t digits = (uint32_t)(weight + DIGIT_BIAS) ^ DIGIT_BIAS;
        for (int32_t digit = 0; digit < DIGITS; digit++)
            words[digit] |= (digits >> 8 * digit & UINT8_MAX) << 8 * i;
    }
    pxf_text_append(bank, (const char *)words, sizeof words);
}

static void write_bank(const pxf_stage *stage, const uint32_t key[PXF_BANK_KEY_WORDS],
                       pxf_text *bank)
{
    const bank_words wanted = {key[0], key[1], key[2]};
    const pxf_resample_axis axis =
        pxf_byte_axis_for(pxf_method_of(stage), (int32_t)wanted.from, (int32_t)wanted.to);
    const size_t taps = (size_t)axis.taps, results = wanted.to;
    int32_t *first = malloc(results * (1 + taps) * sizeof *first);
    bank->failed |= !first;
    if (!first)
        return;
    int32_t *weights = first + results;
    pxf_byte_weights(&axis, axis.to, first, weights);
    for (int32_t quad = 0; quad < pxf_quads(axis.taps); quad++)
        for (size_t i = 0; i < results; i++)
            append_quad(&axis, wanted.is_mirrored, quad, first[i], weights + i * taps, bank);
    free(first);
}

typedef struct taps_words {
    int32_t count, quads;
    uint32_t row_bytes;
    int32_t source_offset;
} taps_words;

static void bind_taps(const pxf_gpu_binding *binding, int32_t index, void *words)
{
    const pxf_resample_axis axis = axis_at(binding->schedule, index);
    const pxf_remap *remap = remap_before(binding->schedule, index / 2);
    int32_t offset = 0;
    if (remap)
        offset = remap->offset[index % 2] - (remap->step[index % 2] < 0 ? axis.from - 1 : 0);
    *(taps_words *)words =
        (taps_words){axis.taps, pxf_quads(axis.taps),
                     (uint32_t)axis.to * (uint32_t)sizeof(uint32_t[PXF_QUAD]), offset};
}

PXF_SECTION(taps);

static pxf_name bank_word(pxf_generator *gen, pxf_name place, int32_t index, int32_t width)
{
    return pxf_emit_word(gen, pxf_emit_buffer(gen, PXF_BANK_SLOT), place, index, width);
}

pxf_byte_taps pxf_emit_byte_taps(pxf_generator *gen, int32_t stage, int32_t axis, pxf_name pixel)
{
    const int32_t id = 2 * stage + axis;
    pxf_name bank =
        pxf_emit_bank(gen, &bank_section, id, (pxf_bank_use){.stage = stage, .write = write_bank});
    pxf_name place =
        LET_UINT("%s + %s * 16u", bank, pxf_emit_result_index(gen, stage, axis, pixel));
    return (pxf_byte_taps){.id = id,
                           .place = place,
                           .first = LET_INT("INT(%s) + %s", bank_word(gen, place, DIGITS, 1),
                                            LIVE(taps, id, source_offset)),
                           .count = LIVE(taps, id, count),
                           .quads = LIVE(taps, id, quads)};
}

static pxf_name digits_of(pxf_generator *gen, const pxf_byte_taps *taps, pxf_name quad,
                          int32_t digit)
{
    pxf_name place =
        LET_UINT("%s + UINT(%s) * %s", taps->place, quad, LIVE(taps, taps->id, row_bytes));
    return bank_word(gen, place, digit, PXF_QUAD);
}

/* Of the tap that is number `within` of its quad. */
static pxf_name weight_of(pxf_generator *gen, const pxf_byte_taps *taps, pxf_name quad,
                          pxf_name within)
{
    pxf_name weight = "0";
    for (int32_t digit = DIGITS - 1; digit >= 0; digit--)
        weight = LET_INT("%s * 256 + (INT(%s << (24 - 8 * %s)) >> 24)", weight,
                         digits_of(gen, taps, quad, digit), within);
    return weight;
}

pxf_name pxf_emit_byte_weight(pxf_generator *gen, const pxf_byte_taps *taps, pxf_name tap)
{
    return weight_of(gen, taps, LET_INT("%s >> 2", tap), LET_INT("%s & 3", tap));
}

pxf_name pxf_emit_byte_sum(pxf_generator *gen)
{
    return pxf_code_variable(&gen->code, "int", TEXT("%d", PXF_BYTE_HALF));
}

void pxf_emit_add_quad(pxf_generator *gen, pxf_name sum, const pxf_byte_taps *taps, pxf_name quad,
                       pxf_name codes)
{
    /* The dot product is older than the instructions for pairs. */
    if (!gen->schedule.target.ptx || !gen->schedule.target.pairs) {
        for (int32_t i = 0; i < PXF_QUAD; i++)
            STATEMENT("%s += INT(BYTE(%s, %d)) * %s;", sum, codes, i,
                      weight_of(gen, taps, quad, TEXT("%d", i)));
        return;
    }
    /* A sum for each digit would spare the shifts, but takes too many registers. */
    pxf_name high = LET_INT("DOT_BYTES(%s, %s, 0)", codes, digits_of(gen, taps, quad, 2));
    high = LET_INT("DOT_BYTES(%s, %s, %s * 256)", codes, digits_of(gen, taps, quad, 1), high);
    STATEMENT("%s = DOT_BYTES(%s, %s, INT((UINT(%s) << 8) + UINT(%s)));", sum, codes,
              digits_of(gen, taps, quad, 0), high, sum);
}

pxf_name pxf_emit_byte_result(pxf_generator *gen, pxf_name sum)
{
    return LET_UINT("UINT(max(min(%s >> %d, 255), 0))", sum, PXF_BYTE_WEIGHT_BITS);
}
