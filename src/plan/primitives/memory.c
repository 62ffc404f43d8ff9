/* The loads and the store of a pass. Subsampled chroma makes them reach beyond their own pixels. */
#include "plan/primitives/common.h"

static bool is_subsampled(const pxf_pass *pass, const pxf_stage *stage, int32_t axis)
{
    const pxf_layout_info *layout = pxf_layout_describe(pass->slots[stage->slot].shape.layout);
    return axis ? layout->shift_y : layout->shift_x;
}

static void load_needs(const pxf_pass *pass, const pxf_stage *stage, const pxf_interval wanted[2],
                       pxf_interval needed[2])
{
    for (int32_t axis = 0; axis < 2; axis++) {
        const pxf_interval along = wanted[axis];
        needed[axis] = is_subsampled(pass, stage, axis)
                           ? (pxf_interval){(along.first & ~1) - 2, (along.end + 3) & ~1}
                           : along;
    }
}

static void store_needs(const pxf_pass *pass, const pxf_stage *stage, const pxf_interval wanted[2],
                        pxf_interval needed[2])
{
    for (int32_t axis = 0; axis < 2; axis++) {
        const int32_t reach = is_subsampled(pass, stage, axis);
        needed[axis] = (pxf_interval){wanted[axis].first - reach, wanted[axis].end + reach};
    }
}

static void print_load(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    pxf_print_slot(pass, stage, "load", text);
}

static void print_store(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    pxf_print_slot(pass, stage, "store", text);
}

const pxf_primitive_ops pxf_load_ops = {.needs = load_needs, .print = print_load};
const pxf_primitive_ops pxf_store_ops = {.needs = store_needs, .print = print_store};
