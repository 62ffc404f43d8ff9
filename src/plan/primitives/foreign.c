/* A pass that a user wrote. */
#include "plan/primitives/common.h"

static pxf_traits traits(const pxf_primitive *primitive)
{
    (void)primitive;
    return (pxf_traits){.global = true};
}

static void print(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    pxf_text_printf(text, "kernel %s", stage->primitive.foreign->label);
    pxf_print_slot(pass, stage, ", writing", text);
}

static void sign(const pxf_primitive *primitive, pxf_signature *signature)
{
    PXF_SIGN(signature, primitive->foreign->api);
}

/* It is made anew by each lowering, with the kernel's arguments, and no other pass depends on it.
 */
static uint32_t bind(pxf_primitive *primitive, const pxf_primitive *from)
{
    primitive->foreign = from->foreign;
    return PXF_CHANGED_VALUES;
}

const pxf_primitive_ops pxf_foreign_ops = {
    .traits = traits, .print = print, .sign = sign, .bind = bind};
