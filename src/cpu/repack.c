#include "cpu/repack.h"

#include "base/system.h"

#include <stdlib.h>
#include <string.h>

static bool is_gathered(const pxf_pass *pass, int32_t slot)
{
    for (int32_t s = 0; s < pass->stage_count; s++)
        if (pass->stages[s].primitive.kind == PXF_STAGE_GATHER && pass->stages[s].slot == slot)
            return true;
    return false;
}

static bool must_repack(const pxf_network *network, const pxf_pass *pass, const pxf_view *slots,
                        int32_t slot)
{
    if (slots[slot].pixel_stride && is_gathered(pass, slot))
        return true;
    for (int32_t i = 0; slots[slot].pixel_stride && i < network->node_count; i++) {
        const pxf_cpu_node *node = network->nodes[i];
        for (int32_t k = 0; node->window == PXF_WHOLE_TILE && k < node->input_count; k++)
            if (node->inputs[k].node->slot == slot)
                return true;
    }
    return false;
}

bool pxf_needs_repacking(const pxf_network *network, const pxf_pass *pass, const pxf_view *slots)
{
    for (int32_t i = 0; i < pass->input_count; i++)
        if (must_repack(network, pass, slots, pass->input_slots[i]))
            return true;
    return false;
}

/* Lays out a copy of the part of a slot that the pass reads, and returns its size. */
static size_t lay_out_copy(pxf_view *copy, const pxf_pass *pass, const pxf_rect *made,
                           const pxf_view *slots, int32_t slot)
{
    pxf_rect needed = is_gathered(pass, slot) ? slots[slot].valid : (pxf_rect){0};
    for (int32_t s = 0; s < pass->stage_count; s++)
        if (pass->stages[s].primitive.kind == PXF_STAGE_LOAD && pass->stages[s].slot == slot)
            needed = pxf_rect_union(needed, made[s]);
    return pxf_view_lay_out(copy, &slots[slot].shape,
                            pxf_rect_intersect(needed, slots[slot].valid));
}

pxf_view *pxf_repack(const pxf_network *network, const pxf_pass *pass, const pxf_view *slots,
                     pxf_rect rect)
{
    pxf_rect *made = malloc((size_t)pass->stage_count * sizeof *made);
    if (!made)
        return NULL;
    pxf_pass_needs(pass, rect, made);
    const int32_t output = pxf_pass_sink(pass)->slot;
    int32_t last = output;
    size_t pixel_bytes = 0;
    for (int32_t i = 0; i < pass->input_count; i++) {
        const int32_t slot = pass->input_slots[i];
        last = PXF_MAX(last, slot);
        if (must_repack(network, pass, slots, slot))
            pixel_bytes += lay_out_copy(&(pxf_view){0}, pass, made, slots, slot);
    }
    size_t used = pxf_round_up(((size_t)last + 1) * sizeof *slots, 64);
    pxf_view *views = pxf_pixels_alloc(used + pixel_bytes);
    if (views)
        memcpy(views, slots, ((size_t)last + 1) * sizeof *slots);
    for (int32_t i = 0; views && i < pass->input_count; i++) {
        const int32_t slot = pass->input_slots[i];
        if (!must_repack(network, pass, slots, slot))
            continue;
        const size_t bytes = lay_out_copy(&views[slot], pass, made, slots, slot);
        pxf_view_attach(&views[slot], (uint8_t *)views + used);
        used += bytes;
        if (!pxf_rect_empty(views[slot].valid))
            pxf_view_copy(&slots[slot], &views[slot], views[slot].valid);
    }
    free(made);
    return views;
}
