#include "plan/scalar.h"

#include "plan/nodes.h"

#include <assert.h>

typedef struct pxf_scalar_step {
    pxf_op op;
    pxf_value operand[3];
    int32_t uniform;
    double number;
} pxf_scalar_step;

bool pxf_graph_extract(const pxf_graph *graph, pxf_value result, pxf_arena *arena,
                       pxf_scalar_code *code)
{
    *code = (pxf_scalar_code){pxf_arena_alloc(arena, (size_t)result + 1, sizeof *code->steps),
                              result + 1, graph->uniform_count};
    if (!code->steps || pxf_graph_failed(graph))
        return false;
    for (pxf_value value = 0; value <= result; value++) {
        const pxf_node *node = &graph->nodes[value];
        assert(pxf_node_is_number(node));
        code->steps[value] =
            (pxf_scalar_step){node->op,
                              {node->operand[0], node->operand[1], node->operand[2]},
                              node->index,
                              node->number};
    }
    return true;
}

double pxf_scalar_run(const pxf_scalar_code *code, const double *uniforms)
{
    pxf_scalar_step *steps = code->steps;
    for (pxf_scalar_step *step = steps; step < steps + code->length; step++) {
        if (step->op == PXF_OP_UNIFORM)
            step->number = uniforms[step->uniform];
        else if (step->op != PXF_OP_CONST)
            step->number =
                pxf_op_evaluate(step->op, steps[step->operand[0]].number,
                                steps[step->operand[1]].number, steps[step->operand[2]].number);
    }
    return steps[code->length - 1].number;
}
