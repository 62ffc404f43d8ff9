/* Maps a rectangle of a result back to the rectangles that it is made from. */
#include "plan/plan.h"
#include "plan/traits.h"

#include <string.h>

/* From `first` up to, not including, `end`. */
typedef struct index_span {
    int64_t first, end;
} index_span;

static index_span remap_span(const pxf_remap *remap, int32_t axis, const index_span wanted[2])
{
    index_span along = wanted[remap->transpose ? !axis : axis];
    int64_t offset = remap->offset[axis];
    return remap->step[axis] > 0 ? (index_span){along.first + offset, along.end + offset}
                                 : (index_span){offset - along.end + 1, offset - along.first + 1};
}

static index_span slot_span(const pxf_image *shape, pxf_stage_kind kind, int32_t axis,
                            index_span wanted)
{
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    if (!(axis ? layout->shift_y : layout->shift_x))
        return wanted;
    if (kind == PXF_STAGE_STORE)
        return (index_span){wanted.first - 1, wanted.end + 1};
    return (index_span){(wanted.first & ~1) - 2, (wanted.end + 3) & ~1};
}

static index_span needed_span(const pxf_pass *pass, const pxf_stage *stage, int32_t axis,
                              const index_span wanted[2], int32_t length)
{
    const pxf_primitive *primitive = &stage->primitive;
    index_span along = wanted[axis], whole = {0, length};
    pxf_edge edge;
    int32_t radius[2];
    if (pxf_primitive_window(primitive, &edge, radius)) {
        index_span reach = {along.first - radius[axis], along.end + radius[axis]};
        return edge == PXF_EDGE_WRAP && (reach.first < 0 || reach.end > length) ? whole : reach;
    }
    switch (primitive->kind) {
    case PXF_STAGE_LOAD:
    case PXF_STAGE_STORE:
        return slot_span(&pass->slots[stage->slot].shape, primitive->kind, axis, along);
    case PXF_STAGE_RESAMPLE: {
        const pxf_resample_axis *taps = &primitive->resample.axis[axis];
        return taps->taps
                   ? (index_span){taps->first[along.first], taps->first[along.end - 1] + taps->taps}
                   : along;
    }
    case PXF_STAGE_REMAP:
        return remap_span(&primitive->remap, axis, wanted);
    default:
        return whole;
    }
}

pxf_rect pxf_stage_needs(const pxf_pass *pass, const pxf_stage *stage, pxf_rect wanted)
{
    if (pxf_rect_empty(wanted))
        return (pxf_rect){0};
    const index_span spans[2] = {{wanted.x, wanted.x + wanted.width},
                                 {wanted.y, wanted.y + wanted.height}};
    const int32_t lengths[2] = {stage->input_width, stage->input_height};
    int32_t first[2], count[2];
    for (int32_t axis = 0; axis < 2; axis++) {
        index_span needed = needed_span(pass, stage, axis, spans, lengths[axis]);
        needed = (index_span){PXF_MAX(needed.first, 0), PXF_MIN(needed.end, lengths[axis])};
        if (needed.end <= needed.first)
            return (pxf_rect){0};
        first[axis] = (int32_t)needed.first;
        count[axis] = (int32_t)(needed.end - needed.first);
    }
    return (pxf_rect){first[0], first[1], count[0], count[1]};
}

void pxf_pass_needs(const pxf_pass *pass, pxf_rect wanted, pxf_rect *made)
{
    memset(made, 0, (size_t)pass->stage_count * sizeof *made);
    made[pass->stage_count - 1] = wanted;
    for (int32_t s = pass->stage_count - 1; s > 0; s--) {
        const pxf_point_code *program = &pass->stages[s].input;
        pxf_rect needed = pxf_stage_needs(pass, &pass->stages[s], made[s]);
        for (int32_t i = 0; i < program->length; i++)
            if (program->code[i].op == PXF_OP_READ)
                made[program->code[i].index] = pxf_rect_union(made[program->code[i].index], needed);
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
        }
    }
}
