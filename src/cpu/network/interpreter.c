#include "cpu/network/interpreter.h"

static size_t scratch_bytes(const pxf_cpu_node *node, pxf_rect rect)
{
    (void)rect;
    const pxf_bytecode *self = node->params;
    return self->registers * (self->chunk * sizeof(float) + 64);
}

static void run_step(const pxf_flow *flow, const pxf_point_step *step, void *const *rows,
                     size_t count)
{
    if (!step->table || *step->table) {
        step->run(step, rows, count);
        return;
    }
    pxf_point_step bound = *step;
    const pxf_view *view = &flow->slots[step->table_slot];
    const float *entries = (const float *)(view->plane[0].data + pxf_view_offset(view, 0, 0, 0));
    bound.table = &entries;
    bound.run(&bound, rows, count);
}

static void interpret(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const pxf_bytecode *self = node->params;
    float numbers[] = {0, (float)request->rect.y, (float)flow->clock.time,
                       (float)flow->clock.frame};
    void **rows = (void **)request->taps, **inputs = rows + ROW_INPUTS;
    pxf_flow_inputs(flow, node, request->rect.x, request->rect.y, 1, request->taps + ROW_INPUTS);
    for (int32_t i = 0; i < ROW_PLANES; i++)
        rows[i] = &numbers[i];
    for (int32_t i = 0; i < self->registers; i++)
        inputs[node->input_count + i] = request->scratch + i * (self->chunk * sizeof(float) + 64);
    int32_t *state = &flow->rings[node->index].state;
    for (size_t done = 0; done < request->count; done += self->chunk) {
        numbers[ROW_X] = (float)(request->rect.x + (int64_t)done);
        for (int32_t i = 0; i < node->planes; i++)
            rows[ROW_PLANES + i] =
                (uint8_t *)request->out[i] + done * pxf_element_bytes(node->coding.element);
        for (int32_t i = 0; done && i < node->input_count; i++)
            inputs[i] = (uint8_t *)inputs[i] +
                        self->chunk * pxf_element_bytes(node->inputs[i].node->coding.element);
        size_t count = PXF_MIN((size_t)self->chunk, request->count - done);
        for (const pxf_point_step *step = self->steps; step < self->steps + self->step_count;
             step++)
            if (!step->is_steady || *state == PXF_NO_ROW)
                run_step(flow, step, rows, count);
        *state = 0;
    }
}

const pxf_node_ops pxf_interpreter_type = {
    .make = interpret, .scratch = scratch_bytes, .is_shift_invariant = true};
const pxf_node_ops pxf_positional_interpreter_type = {.make = interpret, .scratch = scratch_bytes};
