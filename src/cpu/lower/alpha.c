/* Point code that only weights colours by alpha, or undoes that, is run on whole pixels. */
#include "cpu/lower/program.h"

enum { COLOURS = 3, ALPHA = 3 };

static void make_products(const pxf_cpu_node *node, const pxf_flow *flow,
                          const pxf_pixel_span *span)
{
    const pxf_coding given = node->inputs->node->coding;
    if (node->coding.element == PXF_ELEMENT_U16)
        flow->rows->premultiply_bytes(span->out[0], span->in[0], span->pixels);
    else
        flow->rows->premultiply[given.element](span->out[0], span->in[0], (float)given.unit,
                                               span->pixels);
}

static void make_quotients(const pxf_cpu_node *node, const pxf_flow *flow,
                           const pxf_pixel_span *span)
{
    flow->rows->unpremultiply(span->out[0], span->in[0], node->params, span->pixels);
}

static const pxf_node_ops products_type = {.make_span = make_products};
static const pxf_node_ops quotients_type = {.make_span = make_quotients};

/* Returns the factor that the products of all colours share, and replaces each by its other one.
 * Returns -1 if there is none. */
static int32_t take_factor(const pxf_instruction *code, int32_t colours[COLOURS])
{
    for (int32_t c = 0; c < COLOURS; c++)
        if (code[colours[c]].op != PXF_OP_MUL)
            return -1;
    const int32_t *first = code[colours[0]].operand, *second = code[colours[1]].operand;
    const int32_t factor = first[first[1] == second[0] || first[1] == second[1]];
    for (int32_t c = 0; c < COLOURS; c++) {
        const int32_t *in = code[colours[c]].operand;
        if (in[0] != factor && in[1] != factor)
            return -1;
        colours[c] = in[in[0] == factor];
    }
    return factor;
}

static bool is_constant(const pxf_instruction *instruction, float number)
{
    return instruction->op == PXF_OP_CONST && instruction->number == number;
}

/* Whether an instruction is `least < alpha ? 1 / alpha : 0`. */
static bool is_inverse(const pxf_instruction *code, int32_t index, int32_t alpha, float *least)
{
    const int32_t *in = code[index].operand;
    if (code[index].op != PXF_OP_SELECT)
        return false;
    const pxf_instruction *test = &code[in[0]], *quotient = &code[in[1]];
    *least = code[test->operand[0]].number;
    return test->op == PXF_OP_LESS && code[test->operand[0]].op == PXF_OP_CONST &&
           test->operand[1] == alpha && quotient->op == PXF_OP_DIV &&
           is_constant(&code[quotient->operand[0]], 1) && quotient->operand[1] == alpha &&
           is_constant(&code[in[2]], 0);
}

/* The pixels that the values are read from, or NULL. */
static pxf_cpu_node *find_pixels(const pxf_build *build, const pxf_instruction *code,
                                 const int32_t *values, int32_t *samples)
{
    pxf_signals read = {.count = PXF_MAX_CHANNELS};
    for (int32_t c = 0; c < read.count; c++) {
        if (code[values[c]].op != PXF_OP_READ)
            return NULL;
        read.channel[c] = pxf_build_read(build, &code[values[c]]);
    }
    pxf_signal packed;
    return pxf_signals_packed(&read, &packed, samples) && samples[ALPHA] == ALPHA ? packed.node
                                                                                  : NULL;
}

/* NULL unless the values are such weightings of pixels, any number of times over. */
static pxf_cpu_node *add_weighing(pxf_build *build, const pxf_instruction *code,
                                  const int32_t *values, pxf_coding coding, bool is_narrow,
                                  int32_t *samples)
{
    int32_t inner[] = {values[0], values[1], values[2], values[ALPHA]};
    const int32_t factor = take_factor(code, inner);
    pxf_unweighing how = {.packing = pxf_build_packing(build, coding)};
    const bool weighs = factor == inner[ALPHA];
    if (factor < 0 || !(weighs ? coding.element == PXF_ELEMENT_F32
                               : is_inverse(code, factor, inner[ALPHA], &how.least_alpha)))
        return NULL;
    pxf_signal pixels = {.node = find_pixels(build, code, inner, samples)};
    if (!pixels.node)
        pixels.node = add_weighing(build, code, inner, pxf_coding_for(0), false, samples);
    if (!pixels.node || (!weighs && pixels.node->coding.element != PXF_ELEMENT_F32))
        return NULL;
    pxf_cpu_node *node = pxf_build_node(build, weighs ? &products_type : &quotients_type, &pixels,
                                        1, pxf_build_copy(build, &how, 1, sizeof how));
    /* The product of two bytes is exact in a word. */
    const bool is_word = weighs && is_narrow && pixels.node->coding.element == PXF_ELEMENT_U8;
    node->coding = is_word ? pxf_coding_for(UINT8_MAX * UINT8_MAX) : coding;
    node->cost = 3;
    return node;
}

bool pxf_build_weighing(pxf_build *build, const pxf_point_code *program, pxf_coding coding,
                        bool is_narrow, pxf_signals *made)
{
    int32_t samples[PXF_MAX_CHANNELS];
    pxf_cpu_node *node =
        made->count == PXF_MAX_CHANNELS
            ? add_weighing(build, program->code, program->result, coding, is_narrow, samples)
            : NULL;
    if (!node)
        return false;
    for (int32_t c = 0; c < made->count; c++)
        made->channel[c] = pxf_signal_of(node, 0, &program->code[program->result[c]].facts);
    pxf_signals_unpack(build, made, node, samples);
    return true;
}
