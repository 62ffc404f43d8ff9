/* Writes and reads a resampling's weights, in shared memory or in a table. A place is a byte in
 * either. Both get them from the same code, so an image has the same pixels in every variant. */
#include "gpu/gen/primitives/resample.h"

typedef struct weights_words {
    int32_t taps;        /* of a bundle */
    int32_t quads, last; /* that are written; the last result */
    uint32_t start, row; /* in bytes */
    /* Tap t is read at source_step * t + source_offset, through any remap before the stage. */
    int32_t source_step, source_offset;
} weights_words;

static bool in_shared(const pxf_schedule *schedule)
{
    return schedule->resampling.weight_vectors > 0;
}

/* The index is twice the stage, plus the axis. */
static void bind_weights(const pxf_gpu_binding *binding, int32_t index, void *words)
{
    const pxf_schedule *schedule = binding->schedule;
    const pxf_fit *fit = binding->fit;
    const int32_t axis = index % 2, through = schedule->stages[index / 2].through;
    const int32_t length = pxf_result_length(schedule, index / 2, axis);
    const int32_t quads = pxf_quads(in_shared(schedule) ? fit->size[axis] : length);
    size_t start = 0;
    if (axis == 1)
        start = in_shared(schedule)
                    ? (size_t)(fit->size[0] * (fit->taps[0] + 1)) * sizeof(float)
                    : pxf_table_axis_bytes(pxf_result_length(schedule, index / 2, 0), fit->taps[0]);
    /* Binning has no weights, so whatever the kernel reads of them must lie at their very start. */
    const pxf_remap *remap = through < 0 ? NULL : &schedule->pass->stages[through].primitive.remap;
    *(weights_words *)words =
        (weights_words){.taps = fit->taps[axis],
                        .quads = fit->binning ? 0 : quads,
                        .last = fit->binning ? 0 : length - 1,
                        .start = (uint32_t)start + (in_shared(schedule) ? 0 : binding->weights),
                        .row = (uint32_t)quads * PXF_QUAD * (uint32_t)sizeof(float),
                        .source_step = remap ? remap->step[axis] : 1,
                        .source_offset = remap ? remap->offset[axis] : 0};
}

PXF_SECTION(weights);

pxf_name pxf_emit_bundle_taps(pxf_generator *gen, int32_t stage, int32_t axis)
{
    return LIVE(weights, 2 * stage + axis, taps);
}

pxf_name pxf_emit_weights_of(pxf_generator *gen, int32_t stage, int32_t axis, pxf_name result,
                             int32_t width)
{
    const int32_t id = 2 * stage + axis;
    if (in_shared(&gen->schedule))
        return LET_UINT("%s + UINT(%s - %s) * 4u", LIVE(weights, id, start), result,
                        axis ? "y0" : "x0");
    /* A group may reach past the end of the table. */
    return LET_UINT("args.weights + %s + UINT(min(%s, %s) & %d) * 4u", LIVE(weights, id, start),
                    result, LIVE(weights, id, last), -width);
}

pxf_name pxf_emit_weights_at(pxf_generator *gen, int32_t stage, int32_t axis, pxf_name place,
                             pxf_name from, int32_t tap)
{
    pxf_name row =
        LET_UINT("UINT(%s + %d) * %s", from, tap + 1, LIVE(weights, 2 * stage + axis, row));
    return LET_UINT("%s + %s", place, row);
}

pxf_name pxf_emit_weight(pxf_generator *gen, pxf_name place, int32_t index, int32_t width)
{
    if (!in_shared(&gen->schedule))
        return LET_REAL("REAL(%s)", pxf_emit_word(gen, PXF_BUFFER_DATA, place, index, width));
    if (width == 1)
        return LET_REAL("PART(weights, INT(%s >> 2) + %d)", place, index);
    return TEXT("%s.%c", pxf_code_let(&gen->code, "float4", "weights[%s >> 4]", place),
                "xyzw"[index]);
}

/* Shared memory holds floats, whose bits GLSL may not keep if they are denormal, so a first tap is
 * converted there. A table holds words, which saves a conversion for each result. */
pxf_name pxf_emit_first_tap(pxf_generator *gen, pxf_name place, int32_t index, int32_t width)
{
    return LET_INT("INT(%s)", in_shared(&gen->schedule)
                                  ? pxf_emit_weight(gen, place, index, width)
                                  : pxf_emit_word(gen, PXF_BUFFER_DATA, place, index, width));
}

static void write_words(pxf_generator *gen, pxf_name place, const pxf_name words[PXF_QUAD])
{
    STATEMENT("OUT4(%s, 0) = %s;", place, pxf_emit_vector(gen, "UINT", words, PXF_QUAD));
}

static void write_quad(pxf_generator *gen, pxf_name place, const pxf_name values[PXF_QUAD])
{
    if (in_shared(&gen->schedule)) {
        STATEMENT("weights[%s >> 4] = %s;", place, pxf_emit_vector(gen, "FLOAT", values, PXF_QUAD));
        return;
    }
    pxf_name words[PXF_QUAD];
    for (int32_t i = 0; i < PXF_QUAD; i++)
        words[i] = LET_UINT("BITS(%s)", values[i]);
    write_words(gen, place, words);
}

/* Reads back what this item wrote, which in a table is through the buffer that it writes. */
static pxf_name read_back(pxf_generator *gen, pxf_name place, int32_t index)
{
    if (in_shared(&gen->schedule))
        return pxf_emit_weight(gen, place, index, PXF_QUAD);
    return LET_REAL("REAL(%s.%c)", pxf_code_let(&gen->code, "uint4", "OUT4(%s, 0)", place),
                    "xyzw"[index]);
}

typedef struct quad_taps {
    int32_t stage, axis;
    int32_t per_turn; /* taps for each turn of a loop */
    pxf_name place;
    pxf_tap_origin origins[PXF_QUAD];
    pxf_name first[PXF_QUAD]; /* the source pixel of each result's first row of weights */
    pxf_name step;            /* and the change from row to row */
} quad_taps;

/* Writes the first row. Taps are always read in rising order, so under a remap that mirrors, the
 * rows of weights start from the window's other end. */
static void write_first_taps(pxf_generator *gen, quad_taps *quad, pxf_name result)
{
    const int32_t id = 2 * quad->stage + quad->axis;
    const bool through = gen->schedule.stages[quad->stage].through >= 0;
    for (int32_t i = 0; i < PXF_QUAD; i++)
        quad->origins[i] =
            pxf_emit_tap_origin(gen, quad->stage, quad->axis, LET_INT("%s + %d", result, i));
    pxf_name common =
        LET_INT("min(%s, %s)", quad->origins[0].first, quad->origins[PXF_QUAD - 1].first);
    pxf_name values[PXF_QUAD];
    quad->step = through ? LIVE(weights, id, source_step) : "1";
    for (int32_t i = 0; i < PXF_QUAD; i++) {
        pxf_name first = gen->schedule.resampling.bundle > 1 ? common : quad->origins[i].first,
                 read = first;
        if (through) {
            first = LET_INT("%s < 0 ? %s + %s - 1 : %s", quad->step, first, LIVE(weights, id, taps),
                            first);
            read = LET_INT("%s * %s + %s", quad->step, first, LIVE(weights, id, source_offset));
        }
        quad->first[i] = first;
        values[i] = TEXT("%s(%s)", in_shared(&gen->schedule) ? "FLOAT" : "UINT", read);
    }
    (in_shared(&gen->schedule) ? write_quad : write_words)(gen, quad->place, values);
}

static void write_raw_weights(pxf_generator *gen, const quad_taps *quad, pxf_name totals[PXF_QUAD])
{
    pxf_name sums[2 * PXF_QUAD], weights[PXF_QUAD];
    pxf_fill_names(sums, PXF_COUNT(sums), "0.0f");
    pxf_carry carry = pxf_code_carry(&gen->code, sums, PXF_COUNT(sums));
    pxf_name from = pxf_code_loop(
        &gen->code, "0", pxf_emit_bundle_taps(gen, quad->stage, quad->axis), quad->per_turn);
    for (int32_t tap = 0; tap < quad->per_turn; tap++) {
        for (int32_t i = 0; i < PXF_QUAD; i++) {
            pxf_name source = LET_INT("%s + %s * (%s + %d)", quad->first[i], quad->step, from, tap);
            weights[i] =
                pxf_emit_raw_weight(gen, quad->stage, quad->axis, &quad->origins[i], source);
            pxf_emit_compensated_add(gen, &sums[i], &sums[PXF_QUAD + i], weights[i]);
        }
        write_quad(gen, pxf_emit_weights_at(gen, quad->stage, quad->axis, quad->place, from, tap),
                   weights);
    }
    pxf_code_close_carry(&gen->code, &carry);
    for (int32_t i = 0; i < PXF_QUAD; i++)
        totals[i] = LET_REAL("%s + %s", sums[i], sums[PXF_QUAD + i]);
}

/* A reciprocal may be a little off, and a lone tap must copy its pixel exactly. */
static void normalise(pxf_generator *gen, const quad_taps *quad, const pxf_name totals[PXF_QUAD])
{
    pxf_name shares[PXF_QUAD], weights[PXF_QUAD];
    for (int32_t i = 0; i < PXF_QUAD; i++)
        shares[i] = LET_REAL("QUOTIENT(1.0f, %s)", totals[i]);
    pxf_name from = pxf_code_loop(
        &gen->code, "0", pxf_emit_bundle_taps(gen, quad->stage, quad->axis), quad->per_turn);
    for (int32_t tap = 0; tap < quad->per_turn; tap++) {
        pxf_name place = pxf_emit_weights_at(gen, quad->stage, quad->axis, quad->place, from, tap);
        for (int32_t i = 0; i < PXF_QUAD; i++) {
            pxf_name raw = read_back(gen, place, i);
            weights[i] = CHOOSE(LET_BOOL("%s == %s", raw, totals[i]), "1.0f",
                                LET_REAL("%s * %s", raw, shares[i]));
        }
        write_quad(gen, place, weights);
    }
    CLOSE();
}

static void write_weights(pxf_generator *gen, int32_t stage, int32_t axis, pxf_name result)
{
    /* Without a tile a window may be so long that both loops must stay within llvmpipe's limit. */
    quad_taps quad = {.stage = stage,
                      .axis = axis,
                      .per_turn = gen->schedule.resampling.stage < 0 ? 2 : 1,
                      .place = pxf_emit_weights_of(gen, stage, axis, result, PXF_QUAD)};
    pxf_name totals[PXF_QUAD];
    write_first_taps(gen, &quad, result);
    write_raw_weights(gen, &quad, totals);
    normalise(gen, &quad, totals);
}

bool pxf_emit_weights_kernel(pxf_generator *gen, int32_t stage)
{
    if (in_shared(&gen->schedule) ||
        pxf_method_of(pxf_stage_at(gen, stage)) == PXF_RESAMPLE_NEAREST)
        return false;
    const int32_t items = gen->schedule.items =
        PXF_MIN(PXF_WEIGHT_QUADS, gen->schedule.target.group_items);
    gen->vectors[PXF_BUFFER_OUTPUT] = PXF_QUAD;
    STATEMENT("// each item makes the weights of %d results, along the axis group_y", PXF_QUAD);
    pxf_name item = pxf_code_loop(&gen->code, "ITEM", TEXT("%d", PXF_WEIGHT_QUADS), items);
    pxf_name quad = LET_INT("group_x * %d + %s", PXF_WEIGHT_QUADS, item);
    for (int32_t axis = 0; axis < 2; axis++) {
        if (!pxf_axis_of(&gen->schedule, stage, axis)->taps)
            continue;
        /* A group that repeated another would normalise its weights twice. */
        OPEN("if (!spare_group && group_y == %d && %s < %s)", axis, quad,
             LIVE(weights, 2 * stage + axis, quads));
        write_weights(gen, stage, axis, LET_INT("%s * %d", quad, PXF_QUAD));
        CLOSE();
    }
    CLOSE();
    return true;
}

void pxf_emit_group_weights(pxf_generator *gen, int32_t stage)
{
    const int32_t items = gen->schedule.items;
    pxf_emit_shared(gen, "float", PXF_QUAD, "weights", gen->schedule.resampling.weight_vectors);
    for (int32_t axis = 0; axis < 2; axis++) {
        if (!pxf_axis_of(&gen->schedule, stage, axis)->taps)
            continue;
        /* The rows go to the last items, which are the likeliest to have no columns. */
        pxf_name item = axis ? TEXT("%d - ITEM", items - 1) : "ITEM";
        pxf_name quads =
            pxf_emit_if_group_results(gen, stage, LIVE(weights, 2 * stage + axis, quads));
        pxf_name quad = pxf_code_loop(&gen->code, item, quads, items);
        write_weights(gen, stage, axis,
                      LET_INT("%s + %s * %d", axis ? "y0" : "x0", quad, PXF_QUAD));
        CLOSE();
    }
    STATEMENT("BARRIER;");
}
