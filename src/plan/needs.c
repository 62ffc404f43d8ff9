/* Maps a rectangle of a result back to the rectangles that it is made from. */
#include "plan/operations.h"

#include <string.h>

pxf_rect pxf_stage_needs(const pxf_pass *pass, const pxf_stage *stage, pxf_rect wanted)
{
    if (pxf_rect_empty(wanted))
        return (pxf_rect){0};
    const pxf_interval along[2] = {{wanted.x, wanted.x + wanted.width},
                                   {wanted.y, wanted.y + wanted.height}};
    pxf_interval needed[2] = {{0, stage->input_width}, {0, stage->input_height}};
    const pxf_primitive_ops *ops = pxf_primitive_ops_of(&stage->primitive);
    if (ops->needs)
        ops->needs(pass, stage, along, needed);
    const int64_t x = PXF_MAX(needed[0].first, 0), y = PXF_MAX(needed[1].first, 0);
    const int64_t width = PXF_MIN(needed[0].end, stage->input_width) - x;
    const int64_t height = PXF_MIN(needed[1].end, stage->input_height) - y;
    if (width <= 0 || height <= 0)
        return (pxf_rect){0};
    return (pxf_rect){(int32_t)x, (int32_t)y, (int32_t)width, (int32_t)height};
}

void pxf_pass_needs(const pxf_pass *pass, pxf_rect wanted, pxf_rect *made)
{
    memset(made, 0, (size_t)pass->stage_count * sizeof *made);
    made[pass->stage_count - 1] = wanted;
    for (int32_t s = pass->stage_count - 1; s > 0; s--) {
        const pxf_point_code *program = &pass->stages[s].input;
        pxf_rect needed = pxf_stage_needs(pass, &pass->stages[s], made[s]);
        /* The channels of one stage are read one after another. */
        for (int32_t i = 0, last = -1; i < program->length; i++) {
            const pxf_instruction *read = &program->code[i];
            if (read->op == PXF_OP_READ && read->index != last) {
                last = read->index;
                made[last] =
                    pxf_rect_empty(made[last]) ? needed : pxf_rect_union(made[last], needed);
            }
        }
    }
}

void pxf_plan_needs(const pxf_plan *plan, pxf_rect wanted, pxf_rect *needed, pxf_rect *scratch)
{
    memset(needed, 0, (size_t)plan->slot_count * sizeof *needed);
    needed[plan->output_slot] = wanted;
    for (int32_t p = plan->pass_count - 1; p >= 0; p--) {
        const pxf_pass *pass = &plan->passes[p];
        const pxf_stage *sink = pxf_pass_sink(pass);
        if (pxf_rect_empty(needed[sink->slot]))
            continue;
        if (sink->primitive.kind != PXF_STAGE_STORE)
            needed[sink->slot] = pxf_image_rect(&plan->slots[sink->slot].shape);
        for (int32_t i = 0; sink->primitive.kind == PXF_STAGE_FOREIGN && i < pass->input_count; i++)
            needed[pass->input_slots[i]] = pxf_image_rect(&plan->slots[pass->input_slots[i]].shape);
        for (int32_t i = 0; i < pass->table_count; i++)
            if (pass->tables[i].slot >= 0)
                needed[pass->tables[i].slot] = (pxf_rect){0, 0, pass->tables[i].count, 1};
        pxf_pass_needs(pass, needed[sink->slot], scratch);
        for (int32_t s = 0; s < pass->stage_count; s++) {
            const pxf_stage *stage = &pass->stages[s];
            if (stage->primitive.kind == PXF_STAGE_LOAD)
                needed[stage->slot] =
                    pxf_rect_union(needed[stage->slot], pxf_stage_needs(pass, stage, scratch[s]));
            if (stage->primitive.kind == PXF_STAGE_GATHER && !pxf_rect_empty(scratch[s]))
                needed[stage->slot] = pxf_image_rect(&plan->slots[stage->slot].shape);
        }
    }
}
