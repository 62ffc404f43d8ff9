/* A summary of the whole image, as a table. */
#include "plan/primitives/common.h"

static pxf_traits traits(const pxf_primitive *primitive)
{
    (void)primitive;
    return (pxf_traits){.global = true};
}

/* It makes few samples, so the work of counting its input is shared among them. */
static double cost(const pxf_stage *stage)
{
    enum { COUNTING_COST = 30 };
    return (double)COUNTING_COST * stage->input_width * stage->input_height /
           ((double)stage->width * stage->height * stage->channels);
}

static void print(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    (void)pass;
    static const char *const names[] = {"extent", "histogram ranks",  "histogram split",
                                        "mean",   "histogram totals", "histograms of tiles"};
    pxf_text_add(text, names[stage->primitive.reduce.summary]);
    pxf_print_channels(stage, text);
}

static void sign(const pxf_primitive *primitive, pxf_signature *signature)
{
    const pxf_reduce *reduce = &primitive->reduce;
    PXF_SIGN(signature, reduce->summary, reduce->bins, reduce->tiles[0], reduce->tiles[1]);
}

static uint32_t bind(pxf_primitive *primitive, const pxf_primitive *from)
{
    return pxf_bind_bytes(&primitive->reduce.most, &from->reduce.most, sizeof from->reduce.most,
                          PXF_CHANGED_VALUES);
}

const pxf_primitive_ops pxf_reduce_ops = {
    .traits = traits, .cost = cost, .print = print, .sign = sign, .bind = bind};
