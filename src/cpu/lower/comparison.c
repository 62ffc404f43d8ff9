/* Compares bytes with fixed point in words, as when a sample is held against its neighbours' mean.
 */
#include "cpu/lower/program.h"

#include <math.h>

/* A row plus a number. */
typedef struct side {
    pxf_signal signal;
    double offset;
} side;

static bool find_side(const pxf_build *build, const pxf_point_code *program, int32_t index,
                      side *found)
{
    pxf_linear linear;
    if (!pxf_linear_of(program, index, NULL, &linear))
        linear = (pxf_linear){.count = 1, .atom = {index}, .weight = {1}};
    if (linear.count != 1 || linear.weight[0] != 1 ||
        program->code[linear.atom[0]].op != PXF_OP_READ)
        return false;
    *found = (side){pxf_build_read(build, &program->code[linear.atom[0]]), linear.bias};
    return true;
}

static void make_test(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_pixel_span *span)
{
    flow->rows->test_words(span->out[0], span->in[0], span->in[1],
                           *(const pxf_word_test *)node->params, span->pixels * node->step);
}

static const pxf_node_ops test_type = {.make_span = make_test};

bool pxf_build_comparison(pxf_build *build, const pxf_point_code *program, int32_t index,
                          pxf_coding coding, pxf_signal *result)
{
    const pxf_instruction *less = &program->code[index];
    side sides[2];
    if (less->op != PXF_OP_LESS || coding.element != PXF_ELEMENT_U8 ||
        !find_side(build, program, less->operand[0], &sides[0]) ||
        !find_side(build, program, less->operand[1], &sides[1]))
        return false;
    const bool bytes_are_greater = sides[1].signal.node->coding.element == PXF_ELEMENT_U8;
    const pxf_signal inputs[] = {sides[bytes_are_greater].signal, sides[!bytes_are_greater].signal};
    const pxf_coding words = inputs[1].node->coding;
    if (!pxf_coding_equal(inputs[0].node->coding, coding) || words.element != PXF_ELEMENT_I16)
        return false;
    /* In the words' units the difference is whole but for its offset, which may so be rounded up.
     */
    const double parts = coding.unit / words.unit,
                 bias = ceil((sides[1].offset - sides[0].offset) / words.unit);
    const double furthest = fmax(1 - inputs[1].low, inputs[1].high) / words.unit + fabs(bias);
    if (fabs(parts - round(parts)) > 1e-7 * parts || !(furthest < INT16_MAX))
        return false;
    const int32_t sign = bytes_are_greater ? 1 : -1;
    const pxf_word_test test = {(int16_t)(sign * lround(parts)), (int16_t)-sign, (int16_t)bias};
    pxf_cpu_node *node =
        pxf_build_node(build, &test_type, inputs, 2, pxf_build_copy(build, &test, 1, sizeof test));
    node->planes = 1;
    *result = (pxf_signal){node, 0, 0, 1};
    return true;
}
