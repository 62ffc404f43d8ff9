/* Finds passes that treat all channels alike, and so need never take pixels apart. */
#include "plan/nodes.h"

enum { NO_SAMPLE = -1, MIXED = -2 };

/* For each channel of a stage, the sample of the loaded pixels that it comes from. */
typedef int32_t sample_order[PXF_MAX_CHANNELS];

typedef struct channel_code {
    uint64_t signature; /* equal for the same code on another channel */
    int32_t sample;
} channel_code;

static channel_code describe(const pxf_instruction *instruction, const channel_code *earlier,
                             sample_order *orders)
{
    const int32_t kind[2] = {instruction->op, instruction->index};
    channel_code code = {pxf_hash(PXF_HASH_SEED, kind, sizeof kind), NO_SAMPLE};
    if (instruction->op == PXF_OP_CONST)
        code.signature = pxf_hash(code.signature, &instruction->number, sizeof instruction->number);
    if (instruction->op == PXF_OP_READ)
        code.sample = orders[instruction->index][instruction->channel];
    if (instruction->op == PXF_OP_X)
        code.sample = MIXED;
    for (int32_t k = 0; k < pxf_op_operands(instruction->op); k++) {
        const channel_code *part = &earlier[instruction->operand[k]];
        code.signature = pxf_hash(code.signature, &part->signature, sizeof part->signature);
        if (part->sample != NO_SAMPLE && part->sample != code.sample)
            code.sample = code.sample == NO_SAMPLE ? part->sample : MIXED;
    }
    return code;
}

/* Whether the first `channels` results are the same code, each on its own one of as many samples.
 * Only the colours may change places. */
static bool program_is_flat(const pxf_point_code *program, int32_t channels, sample_order *orders,
                            int32_t *order, pxf_arena *scratch)
{
    channel_code *codes = pxf_arena_alloc(scratch, program->length, sizeof *codes);
    if (!codes)
        return false;
    for (int32_t i = 0; i < program->length; i++)
        codes[i] = describe(&program->code[i], codes, orders);
    uint32_t taken = 0;
    for (int32_t c = 0; c < channels; c++) {
        const channel_code *result = &codes[program->result[c]];
        if (result->sample < 0 || result->signature != codes[program->result[0]].signature)
            return false;
        taken |= 1U << (order[c] = result->sample);
    }
    return taken + 1 == 1U << channels && (channels % 2 || order[channels - 1] == channels - 1);
}

static bool fills_alike(const pxf_stage *stage)
{
    const float *fill = pxf_primitive_fill(&stage->primitive);
    for (int32_t c = 1; fill && c < stage->channels; c++)
        if (fill[c] != fill[0])
            return false;
    return true;
}

/* An earlier pass may have stored channels of which different things are known, and a flat pass
 * takes the first one's facts for all. */
static bool has_one_set_of_facts(const pxf_stage *load, int32_t channels)
{
    for (const pxf_facts *facts = load->facts + 1; facts < load->facts + channels; facts++)
        if (facts->grid != load->facts->grid || facts->low != load->facts->low ||
            facts->high != load->facts->high)
            return false;
    return true;
}

/* NULL unless a slot has all its samples in one plane. */
static const pxf_layout_info *packed_layout(const pxf_pass *pass, const pxf_stage *stage)
{
    const pxf_image *shape = &pass->slots[stage->slot].shape;
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    return layout->yuv || pxf_image_is_planar(shape) ? NULL : layout;
}

/* Whether the first `channels` of the output are all treated alike, and each on its own. If so,
 * sets the pass's `flat_order`. */
static bool treats_alike(pxf_pass *pass, const pxf_layout_info *output, int32_t channels,
                         pxf_arena *scratch)
{
    sample_order *orders = pxf_arena_alloc(scratch, pass->stage_count, sizeof *orders);
    const int32_t last = pass->stage_count - 1;
    for (int32_t s = 0; orders && s <= last; s++) {
        const pxf_stage *stage = &pass->stages[s];
        if (stage->primitive.kind == PXF_STAGE_LOAD) {
            const pxf_layout_info *layout = packed_layout(pass, stage);
            if (!layout || layout->samples != output->samples || layout->alpha != output->alpha ||
                !has_one_set_of_facts(stage, layout->channels))
                return false;
            for (int32_t c = 0; c < layout->channels; c++)
                orders[s][c] = pxf_layout_place(layout, c);
            continue;
        }
        /* Alpha may go through a stage with the colours, if no code comes before that. */
        const int32_t alike = s < last && stage->input.plain >= 0 ? stage->channels : channels;
        const pxf_traits traits = pxf_primitive_traits(&stage->primitive);
        if ((s < last && stage->channels != alike) || alike < channels ||
            (traits.couples && !traits.paints) || !fills_alike(stage) ||
            !program_is_flat(&stage->input, alike, orders, orders[s], scratch))
            return false;
        memcpy(((pxf_stage *)stage)->flat_samples, orders[s], sizeof *orders);
    }
    for (int32_t c = 0; orders && c < output->samples; c++)
        pass->flat_order[pxf_layout_place(output, c)] = c < channels ? orders[last][c] : c;
    return orders != NULL;
}

static bool passes_alpha_on(const pxf_point_code *program, const pxf_layout_info *layout)
{
    const pxf_instruction *alpha =
        &program->code[program->result[layout->alpha ? layout->colours : 0]];
    return !layout->alpha || (alpha->op == PXF_OP_CONST && alpha->number == 1) ||
           (alpha->op == PXF_OP_READ && alpha->channel == layout->colours);
}

void pxf_pass_find_flatness(pxf_pass *pass, pxf_arena *scratch)
{
    const pxf_stage *sink = pxf_pass_sink(pass);
    const pxf_layout_info *layout =
        sink->primitive.kind == PXF_STAGE_STORE ? packed_layout(pass, sink) : NULL;
    if (!layout)
        return;
    pass->flat = layout->samples == layout->channels &&
                 treats_alike(pass, layout, layout->channels, scratch);
    pass->flat_but_alpha = !pass->flat && layout->samples == PXF_MAX_CHANNELS &&
                           passes_alpha_on(&sink->input, layout) &&
                           treats_alike(pass, layout, layout->colours, scratch);
}
