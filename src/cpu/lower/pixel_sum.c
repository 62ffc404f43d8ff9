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

static void make_pixel_sum(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_span *span)
{
    pxf_pixel_sum sum = *(const pxf_pixel_sum *)node->params;
    const void *next = pxf_source_ahead(flow, node->inputs->node, span->x, span->y + 1);
    sum.ahead = next ? next : span->in[0];
    (sum.tables ? flow->rows->look_up_pixels : flow->rows->weigh_pixels)(span->out[0], span->in[0],
                                                                         &sum, span->pixels);
}

static const pxf_node_ops pixel_sum_type = {.make_span = make_pixel_sum};

/* If the atoms are functions of the three different colours of the same pixels, returns those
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
    return linear->count == COLOURS ? pixels : NULL;
}

/* This and fill_tables return the error, in units of the result. */
static double fill_weights(pxf_pixel_sum *sum, const part *parts, double bias, double unit)
{
    double heaviest = 0, error = 0;
    for (int32_t c = 0; c < COLOURS; c++)
        heaviest = fmax(heaviest, fabs(parts[c].weight) / UINT8_MAX / unit);
    if (heaviest > INT16_MAX || fabs(bias / unit) > INT16_MAX)
        return INFINITY;
    while (sum->shift < 15 && ldexp(heaviest, sum->shift + 1) <= INT16_MAX)
        sum->shift++;
    for (int32_t c = 0; c < COLOURS; c++) {
        double weight = ldexp(parts[c].weight / UINT8_MAX / unit, sum->shift);
        sum->weights[c] = (int16_t)lround(weight);
        error += fabs(weight - sum->weights[c]) * UINT8_MAX;
    }
    sum->bias = (int32_t)floor(ldexp(bias / unit + 0.5, sum->shift));
    return ldexp(error + 1, -sum->shift);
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
    if (!pixels || (looks_up && !build->rows->look_up_pixels) ||
        (narrow && !(fmaxf(-facts->low, facts->high) < MAX_NARROW_VALUE)))
        return false;
    pxf_pixel_sum *sum = pxf_build_alloc(build, 1, sizeof *sum);
    pxf_lookup *tables = looks_up ? pxf_build_alloc(build, COLOURS, sizeof *tables) : NULL;
    *sum = (pxf_pixel_sum){.step = pixels->node->step, .narrow = narrow, .tables = tables};
    const double allowed = build->rows->has_fast_curves ? *budget : 0;
    double error = coding.unit * (looks_up ? fill_tables(build->rows, tables, parts, linear->bias,
                                                         coding.unit, narrow, allowed)
                                           : fill_weights(sum, parts, linear->bias, coding.unit));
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

static void make_pixel_mix(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_span *span)
{
    flow->rows->mix_pixels[node->inputs->node->coding.element](span->out[0], span->in[0],
                                                               node->params, span->pixels);
}

static const pxf_node_ops pixel_mix_type = {.make_span = make_pixel_mix};

/* Sets one result's weights, if it is a sum of the three samples of the same pixels. */
static const pxf_signal *find_mix(pxf_build *build, const pxf_point_code *program, int32_t index,
                                  float weights[COLOURS], float *bias)
{
    pxf_linear linear;
    if (!pxf_linear_as_written(build, program, index, &linear) || linear.count != COLOURS)
        return NULL;
    const pxf_signal *pixels = NULL;
    for (int32_t k = 0; k < COLOURS; k++) {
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
    if (pixels->node->coding.unit != 1 &&
        fabs(linear.weight[0] + linear.weight[1] + linear.weight[2]) < 1e-6)
        return NULL;
    return pixels;
}

bool pxf_build_pixel_mix(pxf_build *build, const pxf_point_code *program, const int32_t *results,
                         pxf_coding coding, pxf_signals *made)
{
    pxf_pixel_mix mix = {.results = made->count, .packing = pxf_build_packing(build, coding)};
    const pxf_signal *pixels = NULL;
    for (int32_t c = 0; c < made->count; c++) {
        const pxf_signal *own = find_mix(build, program, results[c], mix.weights[c], &mix.bias[c]);
        if (!own || (c && own != pixels))
            return false;
        pixels = own;
    }
    const pxf_coding given = pixels->node->coding;
    if (!build->rows->mix_pixels[given.element] ||
        (made->count > 1 && !pxf_coding_equal(given, coding)))
        return false;

    pxf_cpu_node *node = pxf_build_node(build, &pixel_mix_type, pixels, 1,
                                        pxf_build_copy(build, &mix, 1, sizeof mix));
    node->step = made->count;
    node->coding = coding;
    node->cost = 10;
    *made = pxf_build_split(build, (pxf_signal){node, 0, 0, 1});
    return true;
}
