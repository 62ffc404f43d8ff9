/* Which plans may write their result over their input. network/store.c does the writing. */
#include "cpu/cpu.h"

#include "plan/traits.h"

static bool reads_input(const pxf_pass *pass, const pxf_stage *stage)
{
    if (stage->primitive.kind == PXF_STAGE_GATHER && pass->slots[stage->slot].source == 0)
        return true;
    for (int32_t i = 0; i < stage->input.length; i++) {
        const pxf_instruction *instruction = &stage->input.code[i];
        if (instruction->op != PXF_OP_READ)
            continue;
        const pxf_stage *read = &pass->stages[instruction->index];
        if (read->primitive.kind == PXF_STAGE_LOAD && pass->slots[read->slot].source == 0)
            return true;
    }
    return false;
}

bool pxf_cpu_runs_in_place(const pxf_plan *plan)
{
    /* Subsampled chroma is read and written across neighbouring pixels. */
    if (pxf_layout_describe(plan->slots[plan->output_slot].shape.layout)->yuv)
        return false;
    /* With an image between passes, a run may be cut into bands that each read the input anew. */
    const pxf_pass *last = pxf_plan_only_image_pass(plan);
    if (!last)
        return false;
    bool is_read = false, only_paints = true;
    for (const pxf_stage *stage = last->stages; stage != pxf_pass_sink(last); stage++) {
        is_read |= reads_input(last, stage);
        only_paints &= stage->primitive.kind == PXF_STAGE_LOAD ||
                       pxf_primitive_traits(&stage->primitive).paints;
    }
    return !is_read || only_paints;
}
