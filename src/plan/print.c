/* Passes as text. */
#include "plan/plan.h"
#include "plan/traits.h"

static void print_slot(const pxf_pass *pass, const char *verb, int32_t index, pxf_text *text)
{
    const pxf_image *shape = &pass->slots[index].shape;
    pxf_text_printf(text, "%s %dx%d %s%s %s", verb, shape->width, shape->height,
                    pxf_image_is_planar(shape) ? "planar " : "", pxf_layout_name(shape->layout),
                    pxf_type_name(shape->type));
}

static void print_primitive(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    static const char *const combines[] = {"separable sum", "mean", "minimum", "maximum"};
    static const char *const edges[] = {"clamp", "mirror", "wrap", "zero"};
    static const char *const summaries[] = {"extent", "histogram ranks", "histogram split"};
    static const char *const names[] = {
        [PXF_STAGE_CONVOLVE] = "2-D sum",    [PXF_STAGE_MEDIAN] = "median",
        [PXF_STAGE_BILATERAL] = "bilateral", [PXF_STAGE_RESAMPLE] = "resample",
        [PXF_STAGE_REMAP] = "remap",         [PXF_STAGE_WARP] = "warp",
    };
    const pxf_primitive *primitive = &stage->primitive;
    pxf_stage_kind kind = primitive->kind;
    pxf_edge edge;
    int32_t radius[2];
    if (kind == PXF_STAGE_LOAD || kind == PXF_STAGE_STORE) {
        print_slot(pass, kind == PXF_STAGE_LOAD ? "load" : "store", stage->slot, text);
        return;
    }
    if (kind == PXF_STAGE_FOREIGN) {
        pxf_text_printf(text, "kernel %s", primitive->foreign->label);
        print_slot(pass, ", writing", stage->slot, text);
        return;
    }
    if (kind == PXF_STAGE_REDUCE)
        pxf_text_add(text, summaries[primitive->reduce.summary]);
    else if (pxf_primitive_window(primitive, &edge, radius))
        pxf_text_printf(text, "%s %dx%d, edge %s",
                        kind == PXF_STAGE_SEPARABLE ? combines[primitive->separable.combine]
                                                    : names[kind],
                        2 * radius[0] + 1, 2 * radius[1] + 1, edges[edge]);
    else
        pxf_text_printf(text, "%s to %dx%d", names[kind], stage->width, stage->height);
    pxf_text_printf(text, ", %d channel%s (%s)", stage->channels, stage->channels == 1 ? "" : "s",
                    stage->step);
}

static void print_summary(const pxf_point_code *program, pxf_text *text)
{
    int32_t lookups = 0, operations = 0;
    for (int32_t i = 0; i < program->length; i++) {
        pxf_op op = program->code[i].op;
        bool lookup = op == PXF_OP_TABLE || op == PXF_OP_FETCH;
        lookups += lookup;
        operations += !lookup && pxf_op_operands(op);
    }
    if (!lookups && !operations)
        return;
    pxf_text_add(text, "point:");
    if (lookups)
        pxf_text_printf(text, " %d look-up%s%s", lookups, lookups == 1 ? "" : "s",
                        operations ? "," : "");
    if (operations)
        pxf_text_printf(text, " %d operation%s", operations, operations == 1 ? "" : "s");
    pxf_text_add(text, "\n");
}

static void print_code(const pxf_stage *stage, pxf_text *text)
{
    const pxf_point_code *program = &stage->input;
    for (int32_t i = 0; i < program->length; i++) {
        const pxf_instruction *instruction = &program->code[i];
        pxf_text_printf(text, "    v%d = %s", i, pxf_op_name(instruction->op));
        if (instruction->op == PXF_OP_READ)
            pxf_text_printf(text, " s%d.%d", instruction->index, instruction->channel);
        else if (instruction->op == PXF_OP_TABLE || instruction->op == PXF_OP_FETCH)
            pxf_text_printf(text, " t%d", instruction->index);
        else if (instruction->op <= PXF_OP_UNIFORM)
            pxf_text_printf(text, " %.9g", instruction->number);
        for (int32_t k = 0; k < pxf_op_operands(instruction->op); k++)
            pxf_text_printf(text, " v%d", instruction->operand[k]);
        pxf_text_add(text, "\n");
    }
}

void pxf_pass_print(const pxf_pass *pass, bool code, pxf_text *text)
{
    for (int32_t s = 0; s < pass->stage_count; s++) {
        const pxf_stage *stage = &pass->stages[s];
        if (code) {
            print_code(stage, text);
            pxf_text_printf(text, "s%d = ", s);
        } else {
            print_summary(&stage->input, text);
        }
        print_primitive(pass, stage, text);
        for (int32_t c = 0; code && stage->input.length && c < stage->channels; c++)
            pxf_text_printf(text, "%s v%d", c ? "" : ":", stage->input.result[c]);
        pxf_text_add(text, "\n");
    }
}
