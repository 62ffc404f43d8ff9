/* Finds passes that treat all channels alike, and so need never take pixels apart. */
#include "plan/nodes.h"

enum { NO_CHANNEL = -1, MIXED = -2 };

typedef struct channel_code {
    uint64_t signature; /* equal for the same code on another channel */
    int32_t channel;
} channel_code;

static channel_code describe(const pxf_instruction *instruction, const channel_code *earlier)
{
    const int32_t kind[2] = {instruction->op, instruction->index};
    channel_code code = {pxf_hash(PXF_HASH_SEED, kind, sizeof kind), NO_CHANNEL};
    if (instruction->op == PXF_OP_CONST)
        code.signature = pxf_hash(code.signature, &instruction->number, sizeof instruction->number);
    if (instruction->op == PXF_OP_READ)
        code.channel = instruction->channel;
    if (instruction->op == PXF_OP_X)
        code.channel = MIXED;
    for (int32_t k = 0; k < pxf_op_operands(instruction->op); k++) {
        const channel_code *part = &earlier[instruction->operand[k]];
        code.signature = pxf_hash(code.signature, &part->signature, sizeof part->signature);
        if (part->channel != NO_CHANNEL && part->channel != code.channel)
            code.channel = code.channel == NO_CHANNEL ? part->channel : MIXED;
    }
    return code;
}

static bool program_is_flat(const pxf_point_code *program, int32_t channels, pxf_arena *scratch)
{
    channel_code *codes = pxf_arena_alloc(scratch, program->length, sizeof *codes);
    if (!codes)
        return false;
    for (int32_t i = 0; i < program->length; i++)
        codes[i] = describe(&program->code[i], codes);
    for (int32_t c = 0; c < channels; c++) {
        const channel_code *result = &codes[program->result[c]];
        if (result->channel != c || result->signature != codes[program->result[0]].signature)
            return false;
    }
    return true;
}

static bool fills_alike(const pxf_stage *stage)
{
    const float *fill = pxf_primitive_fill(&stage->primitive);
    for (int32_t c = 1; fill && c < stage->channels; c++)
        if (fill[c] != fill[0])
            return false;
    return true;
}

/* Whether two slots have their samples in the same order, and all in one plane. */
static bool packed_alike(const pxf_image *a, const pxf_image *b)
{
    return a->layout == b->layout && !pxf_image_is_planar(a) && !pxf_image_is_planar(b);
}

static bool takes_whole_pixels(const pxf_stage *stage, pxf_arena *scratch)
{
    return stage->channels == PXF_MAX_CHANNELS && stage->input.plain >= 0 && program_is_flat(&stage->input, stage->channels, scratch);
}

/* Whether the first `channels` of the output's layout are all treated alike, and each on its own.
 */
static bool treats_alike(const pxf_pass *pass, int32_t channels, pxf_arena *scratch)
{
    const pxf_stage *sink = pxf_pass_sink(pass);
    const pxf_image *output = &pass->slots[sink->slot].shape;
    if (sink->primitive.kind != PXF_STAGE_STORE || pxf_layout_describe(output->layout)->yuv ||
        pxf_image_is_planar(output))
        return false;
    for (const pxf_stage *stage = pass->stages; stage <= sink; stage++) {
        if (stage->primitive.kind == PXF_STAGE_LOAD) {
            if (!packed_alike(&pass->slots[stage->slot].shape, output))
                return false;
        } else if ((stage != sink && stage->channels != channels && !takes_whole_pixels(stage, scratch)) ||
                   pxf_primitive_traits(&stage->primitive).couples || !fills_alike(stage) ||
                   !program_is_flat(&stage->input, channels, scratch)) {
            return false;
        }
    }
    return true;
}

static const pxf_layout_info *output_layout(const pxf_pass *pass)
{
    return pxf_layout_describe(pass->slots[pxf_pass_sink(pass)->slot].shape.layout);
}

bool pxf_pass_is_flat(const pxf_pass *pass, pxf_arena *scratch)
{
    const pxf_layout_info *layout = output_layout(pass);
    return layout->samples == layout->channels && treats_alike(pass, layout->channels, scratch);
}

bool pxf_pass_is_flat_but_alpha(const pxf_pass *pass, pxf_arena *scratch)
{
    const pxf_layout_info *layout = output_layout(pass);
    if (layout->samples != PXF_MAX_CHANNELS || !treats_alike(pass, layout->colours, scratch))
        return false;
    const pxf_point_code *program = &pxf_pass_sink(pass)->input;
    const pxf_instruction *alpha =
        &program->code[program->result[layout->alpha ? layout->colours : 0]];
    return !layout->alpha || (alpha->op == PXF_OP_CONST && alpha->number == 1) ||
           (alpha->op == PXF_OP_READ && alpha->channel == layout->colours);
}
