/* Reads pixels from buffers, in whole words. Every address is held within the buffer's view. */
#include "gpu/gen/emit/emit.h"

/* One plane of a slot, as rows of cells: pixels, or samples if flat, or chroma of one site. */
typedef struct plane {
    int32_t buffer, index;
    pxf_type type;
    int32_t cell_bytes;
    int32_t sample;   /* of a cell, that is read */
    int32_t shift[2]; /* from pixels to cells */
    int32_t unit;     /* cells in a pixel */
} plane;

/* The byte at which a row's cell 0 would be. */
static pxf_name row_start(pxf_generator *gen, const plane *from, pxf_name y)
{
    pxf_name limit[2];
    for (int32_t i = 0; i < 2; i++) {
        limit[i] = pxf_emit_field(gen, i ? PXF_FIELD_BOTTOM : PXF_FIELD_TOP, from->buffer, 0);
        limit[i] = from->shift[1] ? LET_INT("%s >> 1", limit[i]) : limit[i];
    }
    return LET_UINT("UINT(min(max(%s, %s), %s)) * %s", y, limit[0], limit[1],
                    pxf_emit_field(gen, PXF_FIELD_STRIDE, from->buffer, from->index));
}

/* The byte of a run of `run` cells, a power of two, that starts at cell (x, y). */
static pxf_name run_start(pxf_generator *gen, const plane *from, pxf_name x, pxf_name y,
                          int32_t run)
{
    pxf_name left = pxf_emit_field(gen, PXF_FIELD_LEFT, from->buffer, 0);
    pxf_name right = pxf_emit_field(gen, PXF_FIELD_RIGHT, from->buffer, 0);
    if (from->unit > 1) {
        left = LET_INT("%s * %d", left, from->unit);
        right = LET_INT("%s * %d + %d", right, from->unit, from->unit - 1);
    } else if (from->shift[0]) {
        left = LET_INT("%s >> 1", left);
        right = LET_INT("%s >> 1", right);
    }
    pxf_name held = LET_INT("min(max(%s, %s), %s)", x, left, right);
    if (run > 1)
        held = LET_INT("%s & %d", held, -run);
    pxf_name column = LET_UINT("UINT(%s) * %du + %s", held, from->cell_bytes,
                               pxf_emit_field(gen, PXF_FIELD_BASE, from->buffer, from->index));
    return LET_UINT("%s + %s", row_start(gen, from, y), column);
}

static pxf_name code_key(pxf_generator *gen, pxf_name value, int32_t grid)
{
    return TEXT("code of %s in %d", value, grid);
}

bool pxf_recall_code(pxf_generator *gen, pxf_name value, int32_t grid, pxf_name *code)
{
    return pxf_code_recall(&gen->code, code_key(gen, value, grid), code, sizeof *code);
}

pxf_name pxf_emit_code(pxf_generator *gen, pxf_name value, int32_t grid)
{
    pxf_name code;
    if (pxf_recall_code(gen, value, grid, &code))
        return code;
    pxf_name biased = LET_REAL("fma(%s, %d.0f, 8388608.0f)", value, grid);
    return LET_UINT("BITS(%s) & %du", biased, grid);
}

static pxf_name byte_key(pxf_generator *gen, pxf_name value)
{
    return TEXT("byte of %s", value);
}

bool pxf_recall_byte(pxf_generator *gen, pxf_name value, pxf_byte *place)
{
    return pxf_code_recall(&gen->code, byte_key(gen, value), place, sizeof *place);
}

pxf_byte pxf_emit_byte(pxf_generator *gen, pxf_name value)
{
    pxf_byte place;
    if (pxf_recall_byte(gen, value, &place))
        return place;
    return (pxf_byte){LET_UINT("BITS(%s)", LET_REAL("fma(%s, 255.0f, 8388608.0f)", value)), 0};
}

static pxf_name float_sample(pxf_generator *gen, pxf_type type, pxf_name word, int32_t byte)
{
    gen->f16 |= type == PXF_F16;
    if (type == PXF_F16)
        return LET_REAL("F16_REAL(%s, %d)", word, byte / 2);
    if (type == PXF_BF16)
        word = LET_UINT(byte ? "%s & 0xffff0000u" : "%s << 16", word);
    return LET_REAL("REAL(%s)", word);
}

pxf_name pxf_emit_sample(pxf_generator *gen, pxf_type type, pxf_name word, int32_t byte)
{
    if (pxf_type_is_float(type))
        return float_sample(gen, type, word, byte);
    if (pxf_type_describe(type)->is_signed)
        word = LET_UINT("%s ^ 0x80008000u", word);
    int32_t grid = pxf_type_max(type);
    float scale = 1.0F / (float)grid;
    pxf_name code = type == PXF_U8 ? LET_UINT("BYTE(%s, %d)", word, byte)
                                   : LET_UINT(byte ? "%s >> 16" : "%s & 65535u", word);
    float bias = byte % 2 && !gen->schedule.target.ptx ? 0x1p15F : 0x1p23F;
    pxf_name value =
        gen->schedule.target.converts_by_fma
            ? LET_REAL("fma(%s_REAL(%s, %d), %s, %s)", type == PXF_U8 ? "BYTE" : "HALF", word,
                       byte / pxf_type_bytes(type), NUMBER(scale), NUMBER(-bias * scale))
            : LET_REAL("FLOAT(INT(%s)) * %s", code, NUMBER(scale));
    pxf_byte place = {word, byte};
    if (type == PXF_U8)
        pxf_code_remember(&gen->code, byte_key(gen, value), &place, sizeof place);
    if (type != PXF_U10)
        pxf_code_remember(&gen->code, code_key(gen, value, grid), &code, sizeof code);
    return value;
}

/* Word `index` from the aligned byte `whole`; or 0 if it lies past the image, where it may fault.
 */
static pxf_name guarded_word(pxf_generator *gen, const plane *from, pxf_name whole, int32_t index)
{
    if (index == 0)
        return pxf_emit_word(gen, from->buffer, whole, 0, 1);
    pxf_name room =
        LET_INT("INT(%s - %s)", pxf_emit_field(gen, PXF_FIELD_LAST_BYTE, from->buffer, 0), whole);
    return LET_UINT("%s >= %d ? IN1(%s, %s, %d) : 0u", room, 4 * index,
                    pxf_emit_pointer(gen, from->buffer), whole, index);
}

/* Word `index` of those from `start`, which may be any sample's place in memory with no padding. */
static pxf_name loose_word(pxf_generator *gen, const plane *from, pxf_name start, int32_t index)
{
    if (pxf_type_bytes(from->type) == 4)
        return guarded_word(gen, from, start, index);
    pxf_name whole = LET_UINT("%s & ~3u", start), low = guarded_word(gen, from, whole, index);
    pxf_name high = guarded_word(gen, from, whole, index + 1);
    return LET_UINT("FUNNEL(%s, %s, %s)", low, high, LET_UINT("%s << 3", start));
}

/* A sample of a cell that may start anywhere in a word. */
static pxf_name gather(pxf_generator *gen, const plane *from, pxf_name x, pxf_name y, int32_t byte)
{
    pxf_name start = run_start(gen, from, x, y, 1), word;
    int32_t index = byte / 4;
    /* Even in aligned rows, the word after a cell of three bytes may lie past the image. */
    const bool loose =
        gen->access & PXF_ACCESS_LOOSE_INPUTS || (gen->access && from->cell_bytes == 3);
    if (loose && from->cell_bytes > pxf_type_bytes(from->type)) {
        word = loose_word(gen, from, start, index);
    } else if (from->cell_bytes % 4 == 0) {
        word = pxf_emit_word(gen, from->buffer, start, index, pxf_vector_words(from->cell_bytes));
    } else {
        pxf_name whole = LET_UINT("%s & ~3u", start), bits = LET_UINT("%s << 3", start);
        word = pxf_emit_word(gen, from->buffer, whole, index, 1);
        if (from->cell_bytes > 2 && index == 0)
            word = LET_UINT("FUNNEL(%s, %s, %s)", word,
                            pxf_emit_word(gen, from->buffer, whole, 1, 1), bits);
        else
            word = LET_UINT("%s >> (%s & 24u)", word, bits);
    }
    return pxf_emit_sample(gen, from->type, word, byte % 4);
}

static pxf_name read_sample(pxf_generator *gen, const plane *from, pxf_at at)
{
    int32_t byte = from->sample * pxf_type_bytes(from->type), run = at.align;
    pxf_name y = pxf_emit_coordinate(gen, at, 1);
    /* Of the runs on either side, only a little is wanted. */
    bool beside = at.offset[0] < 0 || at.offset[0] >= run;
    while (beside && run > 1 && run / 2 * from->cell_bytes % 4 == 0)
        run /= 2;
    if (run * from->cell_bytes % 4)
        return gather(gen, from, pxf_emit_coordinate(gen, at, 0), y, byte);
    int32_t first = pxf_floor_divide(at.offset[0], run) * run;
    byte += (at.offset[0] - first) * from->cell_bytes;
    at.offset[0] = first;
    pxf_name start = run_start(gen, from, pxf_emit_coordinate(gen, at, 0), y, run);
    pxf_name word = gen->access & PXF_ACCESS_LOOSE_INPUTS
                        ? loose_word(gen, from, start, byte / 4)
                        : pxf_emit_word(gen, from->buffer, start, byte / 4,
                                        pxf_vector_words(run * from->cell_bytes));
    return pxf_emit_sample(gen, from->type, word, byte % 4);
}

static const pxf_slot *slot_of(const pxf_generator *gen, int32_t stage)
{
    return &gen->schedule.pass->slots[pxf_stage_at(gen, stage)->slot];
}

static plane plane_of(pxf_generator *gen, int32_t stage, int32_t channel)
{
    const pxf_image *shape = &slot_of(gen, stage)->shape;
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    const pxf_channel_place place = gen->phase->flat ? (pxf_channel_place){.step = 1}
                                                     : pxf_planes_describe(shape)->channel[channel];
    return (plane){.buffer = pxf_emit_buffer(gen, pxf_stage_at(gen, stage)->slot),
                   .index = (uint8_t)place.plane,
                   .type = shape->type,
                   .cell_bytes = place.step * pxf_type_bytes(shape->type),
                   .sample = place.offset,
                   .shift = {channel > 0 && layout->shift_x, channel > 0 && layout->shift_y},
                   .unit = pxf_phase_unit(gen->phase)};
}

pxf_between pxf_emit_chroma_between(pxf_generator *gen, int32_t stage, pxf_at at, int32_t axis)
{
    const pxf_slot *slot = slot_of(gen, stage);
    const bool paired = slot->paired[axis];
    int32_t site = paired ? 0 : (int32_t)(2 * pxf_chroma_position(&slot->shape, axis));
    if (axis == 0 && at.align > 1) {
        int32_t quarters = 2 * at.offset[0] - site, cell = pxf_floor_divide(quarters, 4);
        pxf_name half = LET_INT("%s >> 1", at.base[0]);
        quarters -= 4 * cell;
        return (pxf_between){{LET_INT("%s + %d", half, cell), LET_INT("%s + %d", half, cell + 1)},
                             quarters && !paired ? NUMBER(0.25F * (float)quarters) : NULL};
    }
    if (paired)
        return (pxf_between){{LET_INT("%s >> 1", pxf_emit_coordinate(gen, at, axis))}, NULL};
    pxf_name quarters = LET_INT("2 * %s - %d", pxf_emit_coordinate(gen, at, axis), site);
    pxf_name cell = LET_INT("%s >> 2", quarters);
    return (pxf_between){{cell, LET_INT("%s + 1", cell)},
                         LET_REAL("FLOAT(%s & 3) * 0.25f", quarters)};
}

pxf_name pxf_emit_blend(pxf_generator *gen, const pxf_name values[2], pxf_name weight)
{
    if (!weight)
        return values[0];
    return LET_REAL("fma(%s, %s, %s)", LET_REAL("%s - %s", values[1], values[0]), weight,
                    values[0]);
}

pxf_name pxf_emit_chroma_cell(pxf_generator *gen, int32_t stage, pxf_name x, pxf_name y,
                              int32_t channel)
{
    const plane from = plane_of(gen, stage, channel);
    return gather(gen, &from, x, y, from.sample * pxf_type_bytes(from.type));
}

static pxf_name read_chroma(pxf_generator *gen, int32_t stage, pxf_at at, int32_t channel)
{
    pxf_between x = pxf_emit_chroma_between(gen, stage, at, 0);
    pxf_between y = {{pxf_emit_coordinate(gen, at, 1)}, NULL};
    if (plane_of(gen, stage, channel).shift[1])
        y = pxf_emit_chroma_between(gen, stage, at, 1);
    pxf_name columns[2] = {0}, rows[2] = {0};
    for (int32_t i = 0; i < (x.weight ? 2 : 1); i++) {
        for (int32_t j = 0; j < (y.weight ? 2 : 1); j++)
            rows[j] = pxf_emit_chroma_cell(gen, stage, x.cell[i], y.cell[j], channel);
        columns[i] = pxf_emit_blend(gen, rows, y.weight);
    }
    return pxf_emit_blend(gen, columns, x.weight);
}

pxf_pixel pxf_emit_load(pxf_generator *gen, int32_t stage, pxf_at at)
{
    if (gen->phase->flat) {
        const plane from = plane_of(gen, stage, 0);
        pxf_name sample = read_sample(gen, &from, at);
        return (pxf_pixel){{sample, sample, sample, sample}};
    }
    pxf_pixel pixel = {{"0.0f", "0.0f", "0.0f", "0.0f"}};
    for (int32_t c = 0; c < pxf_layout_describe(slot_of(gen, stage)->shape.layout)->channels; c++) {
        if (!(pxf_stage_at(gen, stage)->used >> c & 1))
            continue;
        const plane from = plane_of(gen, stage, c);
        pixel.channel[c] =
            from.shift[0] ? read_chroma(gen, stage, at, c) : read_sample(gen, &from, at);
    }
    return pixel;
}
