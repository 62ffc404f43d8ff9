/* Sums of the colours of pixels, as for gray, with no planes in between. */
#include "cpu/lower/program.h"
#include "cpu/network/source.h"

#include <math.h>

enum { COLOURS = 3 };

/* 16 bits hold just over twice 255 codes with PXF_PIXEL_SUM_BITS of fraction. */
static const float MAX_NARROW_VALUE = 1.99F;

/* A function of one colour: the entries times the weight, or without them the colour times it. */
typedef struct part {
    const float *entries;
    double weight;
} part;

static void make_pixel_sum(const pxf_cpu_node *node, const pxf_flow *flow,
                           const pxf_pixel_span *span)
{
    pxf_pixel_sum sum = *(const pxf_pixel_sum *)node->params;
    const void *next = pxf_source_ahead(flow, node->inputs->node, span->x, span->y + 1);
    sum.ahead = next ? next : span->in[0];
    (sum.tables ? flow->rows->look_up_pixels : flow->rows->weigh_pixels)(span->out[0], span->in[0],
                                                                         &sum, span->pixels);
}

static const pxf_node_ops pixel_sum_type = {.make_span = make_pixel_sum};

/* If the atoms are functions of different colours of the same pixels, returns those
 * pixels; else NULL. */
static const pxf_signal *find_parts(const pxf_build *build, const pxf_point_code *program,
                                    const pxf_linear *linear, part parts[COLOURS])
{
    const pxf_signal *pixels = NULL;
    for (int32_t k = 0; k < linear->count; k++) {
        const pxf_instruction *atom = &program->code[linear->atom[k]];
        bool is_table = atom->op == PXF_OP_TABLE;
        pxf_signal colour =
            pxf_build_read(build, is_table ? &program->code[atom->operand[0]] : atom);
        const pxf_signal *packed = pxf_signal_packed(&colour);
        if (!packed || (k && packed != pixels) || colour.plane >= COLOURS ||
            parts[colour.plane].weight != 0 || packed->node->coding.element != PXF_ELEMENT_U8)
            return NULL;
        pixels = packed;
        parts[colour.plane] =
            (part){is_table ? build->pass->tables[atom->index].entries : NULL, linear->weight[k]};
    }
    return pixels;
}

/* This and fill_tables return the error, in units of the result. */
static double fill_weights(pxf_pixel_sum *sum, int32_t results, part parts[][COLOURS],
                           const double *biases, double unit)
{
    double heaviest = 0, worst = 0;
    for (int32_t i = 0; i < results * COLOURS; i++) {
        heaviest = fmax(heaviest, fabs(parts[i / COLOURS][i % COLOURS].weight) / UINT8_MAX / unit);
        if (!(heaviest <= INT16_MAX && fabs(biases[i / COLOURS] / unit) <= INT16_MAX) ||
            isnan(parts[i / COLOURS][i % COLOURS].weight))
            return INFINITY;
    }
    while (sum->shift < 15 && heaviest * (2 << sum->shift) <= INT16_MAX)
        sum->shift++;
    const double one = 1 << sum->shift;
    for (int32_t r = 0; r < results; r++) {
        double error = 1;
        for (int32_t c = 0; c < COLOURS; c++) {
            const double weight = parts[r][c].weight / UINT8_MAX / unit * one;
            sum->weights[r][c] = (int16_t)lround(weight);
            error += fabs(weight - sum->weights[r][c]) * UINT8_MAX;
        }
        sum->bias[r] = (int32_t)floor((biases[r] / unit + 0.5) * one);
        worst = fmax(worst, error);
    }
    return worst / one;
}

/* The tables become curves if that adds no more than `allowed`. */
static double fill_tables(const pxf_rows *rows, pxf_lookup *tables, const part *parts, double bias,
                          double unit, bool narrow, double allowed)
{
    const double fine = narrow ? 1 << PXF_PIXEL_SUM_BITS : 1;
    float codes[256];
    for (int32_t i = 0; i < 256; i++)
        codes[i] = (float)i;
    double error = 0.5;
    for (int32_t c = 0; c < COLOURS; c++) {
        const float *entries = parts[c].entries;
        /* A shift will drop the fraction, whose mean is a little under a half. */
        const pxf_lookup_values values = {.entries = entries ? entries : codes,
                                          .least = -INFINITY,
                                          .most = INFINITY,
                                          .scale = parts[c].weight / unit * fine /
                                                   (entries ? 1 : UINT8_MAX),
                                          .offset = c ? 0 : bias / unit * fine + (fine - 1) / 2};
        error += rows->tabulate(&tables[c], &values,
                                allowed / unit * fine - error - (COLOURS - 1 - c) / 2.0);
    }
    return error / fine;
}

bool pxf_build_pixel_sum(pxf_build *build, const pxf_point_code *program, int32_t index,
                         const pxf_linear *linear, pxf_coding coding, double *budget,
                         pxf_signal *result)
{
    part parts[COLOURS] = {0};
    const pxf_signal *pixels = find_parts(build, program, linear, parts);
    const pxf_facts *facts = &program->code[index].facts;
    const bool narrow = coding.element == PXF_ELEMENT_U8;
    const bool looks_up = parts[0].entries || parts[1].entries || parts[2].entries;
    if (!pixels || linear->count != COLOURS || (looks_up && !build->rows->look_up_pixels) ||
        (narrow && !(fmaxf(-facts->low, facts->high) < MAX_NARROW_VALUE)))
        return false;
    pxf_pixel_sum *sum = pxf_build_alloc(build, 1, sizeof *sum);
    pxf_lookup *tables = looks_up ? pxf_build_alloc(build, COLOURS, sizeof *tables) : NULL;
    *sum = (pxf_pixel_sum){.step = pixels->node->step, .narrow = narrow, .tables = tables};
    const double allowed = build->rows->has_fast_curves ? *budget : 0;
    double error =
        coding.unit * (looks_up ? fill_tables(build->rows, tables, parts, linear->bias, coding.unit,
                                              narrow, allowed)
                                : fill_weights(sum, 1, &parts, &linear->bias, coding.unit));
    if (error > *budget)
        return false;
    *budget -= error;
    pxf_cpu_node *node = pxf_build_node(build, &pixel_sum_type, pixels, 1, sum);
    pixels->node->is_fetched = true;
    node->step = 1;
    node->coding = coding;
    node->cost = looks_up ? 8 : 3;
    error += coding.unit / 2;
    *result = narrow ? (pxf_signal){node, 0, 0, 1}
                     : (pxf_signal){node, 0, facts->low - error, facts->high + error};
    return true;
}

/* Where a store puts a colour among the samples of a pixel. */
static int32_t place_of(const pxf_build *build, const pxf_stage *store, int32_t colour)
{
    return pxf_planes_describe(&build->pass->slots[store->slot].shape)->channel[colour].offset;
}

/* Replaces the colours by those of a node that makes them in the store's order. */
static void take_colours(pxf_build *build, const pxf_stage *store, pxf_cpu_node *node,
                         pxf_signals *made)
{
    int32_t samples[PXF_MAX_CHANNELS];
    for (int32_t c = 0; c < made->count; c++)
        samples[c] = place_of(build, store, c);
    pxf_signals_unpack(build, made, node, samples);
    pxf_signals_bound(made, 0, 1);
}

/* From bytes to bytes, in integers. */
static bool add_pixel_sums(pxf_build *build, const pxf_stage *store, double *budget,
                           pxf_signals *made)
{
    const pxf_point_code *program = &store->input;
    part parts[COLOURS][COLOURS] = {0};
    double biases[COLOURS];
    const pxf_signal *pixels = NULL;
    for (int32_t c = 0; c < COLOURS; c++) {
        pxf_linear linear;
        if (!pxf_linear_of(program, program->result[c], NULL, &linear))
            return false;
        for (int32_t k = 0; k < linear.count; k++)
            if (program->code[linear.atom[k]].op != PXF_OP_READ)
                return false;
        const pxf_signal *own =
            find_parts(build, program, &linear, parts[place_of(build, store, c)]);
        if (!own || (c && own != pixels))
            return false;
        pixels = own;
        biases[place_of(build, store, c)] = linear.bias;
    }
    if (made->count > COLOURS) {
        const pxf_instruction *last = &program->code[program->result[COLOURS]];
        const pxf_signal alpha = last->op == PXF_OP_READ ? pxf_build_read(build, last) : *pixels;
        if (pxf_signal_packed(&alpha) != pixels || alpha.plane != COLOURS)
            return false;
    }
    pxf_pixel_sum *sum = pxf_build_alloc(build, 1, sizeof *sum);
    *sum = (pxf_pixel_sum){.step = pixels->node->step, .narrow = true, .makes_pixels = true};
    const double unit = pixels->node->coding.unit,
                 error = unit * fill_weights(sum, COLOURS, parts, biases, unit);
    if (error > *budget)
        return false;
    *budget -= error;
    pxf_cpu_node *node = pxf_build_node(build, &pixel_sum_type, pixels, 1, sum);
    node->cost = 3;
    take_colours(build, store, node, made);
    return true;
}

static void make_pixel_mix(const pxf_cpu_node *node, const pxf_flow *flow,
                           const pxf_pixel_span *span)
{
    flow->rows->mix_pixels[node->inputs->node->coding.element](span->out[0], span->in[0],
                                                               node->params, span->pixels);
}

static const pxf_node_ops pixel_mix_type = {.make_span = make_pixel_mix};

/* Sets one result's weights, if it is a sum of `least` or more of the three samples of some pixels.
 */
static const pxf_signal *find_mix(pxf_build *build, const pxf_point_code *program, int32_t index,
                                  int32_t least, float weights[COLOURS], float *bias)
{
    pxf_linear linear;
    if (!pxf_linear_as_written(build, program, index, &linear) || linear.count < least ||
        linear.count > COLOURS)
        return NULL;
    const pxf_signal *pixels = NULL;
    for (int32_t k = 0; k < linear.count; k++) {
        const pxf_instruction *atom = &program->code[linear.atom[k]];
        const pxf_signal colour =
            atom->op == PXF_OP_READ ? pxf_build_read(build, atom) : (pxf_signal){0};
        const pxf_signal *packed = colour.node ? pxf_signal_packed(&colour) : NULL;
        if (!packed || (k && packed != pixels) || packed->node->step != COLOURS)
            return NULL;
        pixels = packed;
        weights[colour.plane] += (float)(linear.weight[k] * packed->node->coding.unit);
    }
    *bias = (float)linear.bias;
    /* A difference of equal samples must be 0, which weights that include a unit could miss. */
    if (pixels->node->coding.unit != 1 && linear.bias == 0 &&
        fabs(linear.weight[0] + linear.weight[1] + linear.weight[2]) < 1e-6)
        return NULL;
    return pixels;
}

/* NULL unless the results are sums of the three samples of the same pixels. */
static pxf_cpu_node *add_pixel_mix(pxf_build *build, const pxf_point_code *program,
                                   const int32_t *results, int32_t count, pxf_coding coding)
{
    pxf_pixel_mix mix = {
        .results = count, .is_diagonal = count > 1, .packing = pxf_build_packing(build, coding)};
    const pxf_signal *pixels = NULL;
    for (int32_t c = 0; c < count; c++) {
        const pxf_signal *own = find_mix(build, program, results[c], count > 1 ? 1 : COLOURS,
                                         mix.weights[c], &mix.bias[c]);
        if (!own || (c && own != pixels))
            return NULL;
        pixels = own;
        for (int32_t k = 0; k < COLOURS; k++) {
            mix.is_sparse |= mix.weights[c][k] == 0;
            mix.is_diagonal &= k == c || mix.weights[c][k] == 0;
        }
    }
    const pxf_coding given = pixels->node->coding;
    if (!build->rows->mix_pixels[given.element] || (count > 1 && !pxf_coding_equal(given, coding)))
        return NULL;
    pxf_cpu_node *node = pxf_build_node(build, &pixel_mix_type, pixels, 1,
                                        pxf_build_copy(build, &mix, 1, sizeof mix));
    node->step = count;
    node->coding = coding;
    node->cost = 10;
    return node;
}

pxf_cpu_node *pxf_build_pixel_mix(pxf_build *build, const pxf_point_code *program, int32_t index,
                                  pxf_coding coding)
{
    return add_pixel_mix(build, program, &index, 1, coding);
}

bool pxf_build_colour_matrix(pxf_build *build, const pxf_stage *store, pxf_coding coding,
                             double *budget, pxf_signals *made)
{
    const pxf_image *shape = &build->pass->slots[store->slot].shape;
    if (made->count < COLOURS || pxf_planes_describe(shape)->count > 1 ||
        pxf_layout_describe(shape->layout)->yuv)
        return false;
    int32_t results[COLOURS];
    for (int32_t c = 0; c < COLOURS; c++) {
        if (place_of(build, store, c) >= COLOURS)
            return false;
        results[place_of(build, store, c)] = store->input.result[c];
    }
    if (coding.element == PXF_ELEMENT_U8 && add_pixel_sums(build, store, budget, made))
        return true;
    pxf_cpu_node *node = made->count == COLOURS
                             ? add_pixel_mix(build, &store->input, results, COLOURS, coding)
                             : NULL;
    if (node)
        take_colours(build, store, node, made);
    return node != NULL;
}
