/* Writes blocks of pixels to the output, in whole words. */
#include "gpu/gen/emit/emit.h"

#include <assert.h>
#include <string.h>

enum { MAX_RUN = PXF_MAX_BLOCK_SIDE * PXF_MAX_CHANNELS };

static const pxf_image *output_shape(const pxf_generator *gen)
{
    return &gen->schedule.pass->slots[pxf_pass_sink(gen->schedule.pass)->slot].shape;
}

static pxf_name output_field(pxf_generator *gen, pxf_field field, int32_t plane)
{
    return pxf_emit_field(gen, field, PXF_BUFFER_OUTPUT, plane);
}

/* Adding 2^23 rounds to a whole number in the low bits. */
pxf_name pxf_emit_rounded(pxf_generator *gen, pxf_name value, int32_t max)
{
    pxf_name code;
    if (pxf_recall_code(gen, value, max, &code))
        return code;
    pxf_name held = LET_REAL("SATURATE(%s)", value);
    return LET_UINT("BITS(%s)", LET_REAL("fma(%s, %d.0f, 8388608.0f)", held, max));
}

static pxf_name pack_integers(pxf_generator *gen, const pxf_type_info *type, const pxf_name *values)
{
    pxf_name bits[4] = {0};
    for (int32_t k = 0; k < 4 / type->bytes; k++)
        bits[k] = pxf_emit_rounded(gen, values[k], type->max);
    if (type->bytes == 1)
        return LET_UINT("JOIN_BYTES(%s, %s, %s, %s)", bits[0], bits[1], bits[2], bits[3]);
    pxf_name word = LET_UINT("JOIN_HALVES(%s, %s)", bits[0], bits[1]);
    return type->is_signed ? LET_UINT("%s ^ 0x80008000u", word) : word;
}

/* Takes one permutation for each word after the first that the bytes lie in. */
static pxf_name gather_bytes(pxf_generator *gen, pxf_byte bytes[4])
{
    pxf_name made = bytes[0].word;
    for (int32_t next = 1; next < 4; next++) {
        pxf_name other = bytes[next].word, earlier = made;
        if (next < 3 && strcmp(other, made) == 0)
            continue;
        uint32_t selector = 0;
        for (int32_t i = 0; i < 4; i++)
            selector |= (uint32_t)(bytes[i].index + 4 * (strcmp(bytes[i].word, earlier) != 0))
                        << 4 * i;
        if (selector == 0x3210)
            break;
        made = LET_UINT("permute(%s, %s, %#xu)", earlier, other, selector);
        for (int32_t i = 0; i < 4; i++)
            if (strcmp(bytes[i].word, earlier) == 0 || strcmp(bytes[i].word, other) == 0)
                bytes[i] = (pxf_byte){made, i};
    }
    return made;
}

pxf_name pxf_emit_packed_bytes(pxf_generator *gen, const pxf_name values[4])
{
    pxf_byte bytes[4];
    bool are_loaded = gen->schedule.target.ptx;
    for (int32_t i = 0; i < 4; i++)
        are_loaded = are_loaded && pxf_recall_byte(gen, values[i], &bytes[i]);
    return are_loaded ? gather_bytes(gen, bytes)
                      : pack_integers(gen, pxf_type_describe(PXF_U8), values);
}

static pxf_name pack_floats(pxf_generator *gen, pxf_type type, const pxf_name *values)
{
    if (type == PXF_F32)
        return LET_UINT("BITS(%s)", values[0]);
    gen->f16 |= type == PXF_F16;
    gen->bf16 |= type == PXF_BF16;
    return LET_UINT("PACK_%s(%s, %s)", type == PXF_F16 ? "F16" : "BF16", values[0], values[1]);
}

/* Returns the number of words. A sample without a value is an X. */
static int32_t pack(pxf_generator *gen, const pxf_name *samples, int32_t count, pxf_name *words)
{
    const pxf_type type = output_shape(gen)->type;
    const int32_t each = 4 / pxf_type_bytes(type);
    assert(count % each == 0);
    for (int32_t i = 0; i < count / each; i++) {
        pxf_name values[4] = {0};
        for (int32_t k = 0; k < each; k++)
            values[k] = samples[i * each + k] ? samples[i * each + k] : "1.0f";
        words[i] = pxf_type_is_float(type) ? pack_floats(gen, type, values)
                                           : pack_integers(gen, pxf_type_describe(type), values);
    }
    return count / each;
}

/* Opens a branch for a row that the output has, and returns the byte of `column` in it. */
static pxf_name open_row(pxf_generator *gen, int32_t plane, bool halved, pxf_name column,
                         pxf_name y)
{
    pxf_name top = output_field(gen, PXF_FIELD_TOP, 0);
    pxf_name start =
        LET_UINT("UINT(%s) * %s + %s", halved ? LET_INT("%s >> 1", y) : y,
                 output_field(gen, PXF_FIELD_STRIDE, plane),
                 LET_UINT("%s + %s", output_field(gen, PXF_FIELD_BASE, plane), column));
    pxf_name rows = LET_UINT("UINT(%s - %s)", output_field(gen, PXF_FIELD_BOTTOM, 0), top);
    OPEN("if (UINT(%s - %s) <= %s)", y, top, rows);
    return start;
}

/* The bytes of one plane for `units` of x, which are `count` samples. */
typedef struct run {
    pxf_name samples[MAX_RUN];
    int32_t count, plane;
    bool halved; /* the plane has a row for every two */
} run;

static void store_vectors(pxf_generator *gen, pxf_name start, const pxf_name *words, int32_t count)
{
    int32_t width = pxf_vector_words(4 * count);
    gen->vectors[PXF_BUFFER_OUTPUT] |= (uint32_t)width;
    for (int32_t i = 0; i < count; i += width)
        STATEMENT("STORE%d(%s, %d, %s);", width, start, i / width,
                  pxf_emit_vector(gen, "UINT", words + i, width));
}

/* Writes no more than the `room` bytes that the row has from `start`, which may be any sample's. */
static void store_loosely(pxf_generator *gen, pxf_name start, pxf_name room, const pxf_name *words,
                          int32_t count)
{
    pxf_name bytes = LET_INT("min(%s, %d)", room, 4 * count);
    pxf_name whole = LET_BOOL("%s == %d && %s %% %du == 0u", bytes, 4 * count, start,
                              4 * pxf_vector_words(4 * count));
    OPEN("if (%s)", whole);
    store_vectors(gen, start, words, count);
    CLOSE();
    OPEN("if (!%s)", whole);
    const bool spills = pxf_type_bytes(output_shape(gen)->type) < 4;
    for (int32_t i = 0; i < count + spills; i++)
        STATEMENT("STORE_PART(%s, %d, %s, %s, %s);", start, i, i ? words[i - 1] : "0u",
                  i < count ? words[i] : "0u", bytes);
    CLOSE();
}

static void store_run(pxf_generator *gen, pxf_at at, const run *row)
{
    pxf_name words[MAX_RUN] = {0};
    int32_t count = pack(gen, row->samples, row->count, words);
    int32_t units = gen->phase->block[0];
    pxf_name y = pxf_emit_coordinate(gen, at, 1);
    pxf_name column = LET_UINT("UINT(%s) / %du * %du", at.base[0], units, 4 * count);
    pxf_name start = open_row(gen, row->plane, row->halved, column, y);
    if (gen->access & PXF_ACCESS_LOOSE_OUTPUT) {
        pxf_name end = output_field(gen, PXF_FIELD_ROW_END, row->plane);
        store_loosely(gen, start, LET_INT("INT(%s - %s)", end, column), words, count);
    } else {
        store_vectors(gen, start, words, count);
    }
    CLOSE();
}

/* The weight of the pixel `distance` past the first that shares a chroma sample. */
static float share(const pxf_generator *gen, int32_t axis, int32_t distance)
{
    const pxf_pass *pass = gen->schedule.pass;
    const pxf_slot *slot = &pass->slots[pxf_pass_sink(pass)->slot];
    const pxf_layout_info *layout = pxf_layout_describe(slot->shape.layout);
    const bool halved = axis ? layout->shift_y : layout->shift_x;
    return (float)pxf_chroma_weight(slot, axis, distance) / (halved ? 2.0F : 1.0F);
}

static pxf_name reduced_chroma(pxf_generator *gen, pxf_at at, int32_t channel)
{
    pxf_name sum = "0.0f";
    for (int32_t x = -1; x <= 2; x++) {
        pxf_name column = "0.0f";
        for (int32_t y = -1; y <= 2 && share(gen, 0, x) > 0; y++) {
            if (share(gen, 1, y) == 0)
                continue;
            pxf_pixel pixel = pxf_emit_tap(gen, gen->phase->stage, pxf_at_plus(at, x, y));
            column = LET_REAL("fma(%s, %s, %s)", pixel.channel[channel], NUMBER(share(gen, 1, y)),
                              column);
        }
        if (share(gen, 0, x) > 0)
            sum = LET_REAL("fma(%s, %s, %s)", column, NUMBER(share(gen, 0, x)), sum);
    }
    return sum;
}

static void store_plane_row(pxf_generator *gen, pxf_at at, const pxf_pixel *pixels, int32_t plane)
{
    const pxf_layout_info *layout = pxf_layout_describe(output_shape(gen)->layout);
    int32_t width = gen->phase->block[0];
    run row = {.count = width, .plane = plane, .halved = plane > 0 && layout->shift_y};
    if (row.halved && at.offset[1] % 2)
        return;
    for (int32_t c = 0; c < pxf_lanes(gen, gen->phase->stage); c++) {
        pxf_channel_place place = gen->phase->flat
                                      ? (pxf_channel_place){0, 0, 1}
                                      : pxf_planes_describe(output_shape(gen))->channel[c];
        if (place.plane != plane)
            continue;
        bool reduced = c > 0 && layout->shift_x;
        row.count = (width >> reduced) * place.step;
        for (int32_t x = 0; x < width >> reduced; x++)
            row.samples[place.offset + x * place.step] =
                reduced ? reduced_chroma(gen, pxf_at_plus(at, 2 * x, 0), c) : pixels[x].channel[c];
    }
    store_run(gen, at, &row);
}

void pxf_emit_store(pxf_generator *gen, pxf_at at, const pxf_block *block)
{
    const int32_t *size = gen->phase->block;
    for (int32_t y = 0; y < size[1]; y++)
        for (int32_t plane = 0; plane < pxf_planes_describe(output_shape(gen))->count; plane++)
            store_plane_row(gen, pxf_at_plus(at, 0, y), &block->pixel[y * size[0]], plane);
}
