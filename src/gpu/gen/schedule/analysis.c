/* What the stages of a pass cost and read, whatever the device. */
#include "gpu/gen/schedule/schedule.h"

#include <math.h>

/* Comparing programs gives up after this many steps, as a graph may have many paths. */
enum { MAX_COMPARISONS = 4096 };

/* Short sums have too few products to save, and long ones are not written out in full. */
enum { MIN_PAIRED_RADIUS = 8, MAX_DENORMAL_RADIUS = 24 };

pxf_window pxf_stage_window(const pxf_pass *pass, const pxf_stage *stage)
{
    const pxf_primitive *p = &stage->primitive;
    switch (p->kind) {
    case PXF_STAGE_SEPARABLE:
        return (pxf_window){
            true, {p->separable.radius[0], p->separable.radius[1]}, p->separable.edge};
    case PXF_STAGE_CONVOLVE:
        return (pxf_window){true, {p->convolve.radius[0], p->convolve.radius[1]}, p->convolve.edge};
    case PXF_STAGE_MEDIAN:
        return (pxf_window){true, {p->median.radius, p->median.radius}, p->median.edge};
    case PXF_STAGE_BILATERAL:
        return (pxf_window){true, {p->bilateral.radius, p->bilateral.radius}, p->bilateral.edge};
    case PXF_STAGE_STORE: {
        const pxf_layout_info *layout = pxf_layout_describe(pass->slots[stage->slot].shape.layout);
        return (pxf_window){layout->shift_x, {layout->shift_x, layout->shift_y}, PXF_EDGE_CLAMP};
    }
    default:
        return (pxf_window){0};
    }
}

bool pxf_takes_codes(const pxf_stage *stage)
{
    bool codes = true;
    for (int32_t c = 0; c < stage->channels; c++)
        codes &= stage->input.code[stage->input.result[c]].facts.grid == 255;
    return codes;
}

bool pxf_has_moderate_input(const pxf_stage *stage)
{
    bool moderate = true;
    for (int32_t c = 0; c < stage->channels; c++) {
        pxf_facts facts = stage->input.code[stage->input.result[c]].facts;
        moderate &= facts.low > -0x1p32 && facts.high < 0x1p32;
    }
    return moderate;
}

/* Pairs cost a difference for each sample, which loses no precision while neighbouring weights are
 * alike. */
bool pxf_weighs_in_pairs(const pxf_stage *stage, int32_t axis)
{
    const pxf_separable *window = &stage->primitive.separable;
    if (stage->primitive.kind != PXF_STAGE_SEPARABLE || window->combine != PXF_COMBINE_WEIGHTS)
        return false;
    const float *weights = window->weights[axis];
    bool suits = window->radius[axis] >= MIN_PAIRED_RADIUS && pxf_has_moderate_input(stage);
    for (int32_t tap = 0; suits && tap < 2 * window->radius[axis]; tap += 2)
        suits = weights[tap] < 4 * weights[tap + 1] && weights[tap + 1] < 4 * weights[tap];
    return suits;
}

/* GLSL flushes denormals to zero, and many other devices are slow with them. */
bool pxf_sums_denormal_codes(const pxf_schedule *schedule, int32_t stage)
{
    const pxf_stage *stages = schedule->pass->stages, *sum = &stages[stage];
    const pxf_separable *window = &sum->primitive.separable;
    if (!schedule->target.converts_by_fma || !schedule->target.dialect->keeps_denormals ||
        !pxf_weighs_in_pairs(sum, 1))
        return false;
    bool suits = window->radius[1] <= MAX_DENORMAL_RADIUS && window->edge != PXF_EDGE_ZERO &&
                 sum->input.plain >= 0 &&
                 stages[sum->input.plain].primitive.kind == PXF_STAGE_LOAD && pxf_takes_codes(sum);
    /* Scaled up, each weight must stay finite and each product normal. */
    for (int32_t tap = 0; suits && tap <= 2 * window->radius[1]; tap++)
        suits = window->weights[1][tap] > 0x1p-30F && window->weights[1][tap] < 0x1p30F;
    return suits;
}

int32_t pxf_bundle_taps(const pxf_resample_axis *axis, int32_t length, int32_t bundle)
{
    int32_t spread = 0;
    for (int32_t i = 0; i < length && bundle > 1; i += bundle)
        spread = PXF_MAX(spread, axis->first[PXF_MIN(i + bundle, length) - 1] - axis->first[i]);
    return axis->taps + spread;
}

bool pxf_warp_is_fixed(const pxf_stage *stage)
{
    const pxf_warp *warp = &stage->primitive.warp;
    bool suits = !warp->projective && stage->width + stage->height < 1 << 17;
    for (int32_t axis = 0; axis < 2; axis++) {
        const double *row = warp->matrix[axis];
        suits &= fabs(row[0]) * (stage->width + 64) + fabs(row[1]) * (stage->height + 64) +
                     fabs(row[2]) <
                 0x1p30;
    }
    return suits;
}

void pxf_warp_reach(const pxf_stage *stage, const int32_t size[2], int32_t axis, int32_t reach[2])
{
    const double *row = stage->primitive.warp.matrix[axis];
    double x = row[0] * (size[0] - 1), y = row[1] * (size[1] - 1), margin = 0.001;
    reach[0] = (int32_t)ceil(margin - fmin(x, 0) - fmin(y, 0));
    reach[1] = (int32_t)ceil(margin + fmax(x, 0) + fmax(y, 0)) + 1;
}

static int32_t instruction_cost(pxf_op op)
{
    switch (op) {
    case PXF_OP_CONST:
    case PXF_OP_UNIFORM:
    case PXF_OP_READ:
        return 0;
    case PXF_OP_TABLE:
    case PXF_OP_SQRT:
    case PXF_OP_EXP2:
    case PXF_OP_LOG2:
    case PXF_OP_FLOOR:
        return 4;
    case PXF_OP_DIV:
    case PXF_OP_FETCH:
        return 8;
    case PXF_OP_POW:
    case PXF_OP_SIN:
    case PXF_OP_COS:
        return 12;
    case PXF_OP_ATAN2:
        return 40;
    default:
        return 1;
    }
}

static void add_read(pxf_schedule *schedule, pxf_stage_schedule *reader, int32_t index)
{
    const pxf_stage *stage = &schedule->pass->stages[index];
    const pxf_stage_schedule *read = &schedule->stages[index];
    reader->depth = PXF_MAX(reader->depth, read->depth);
    switch (stage->primitive.kind) {
    case PXF_STAGE_LOAD: {
        bool subsampled =
            pxf_layout_describe(schedule->pass->slots[stage->slot].shape.layout)->shift_x;
        reader->input_cost += 3 * stage->channels + (subsampled ? 24 : 0);
        reader->subsampled |= subsampled;
        break;
    }
    case PXF_STAGE_REMAP:
        reader->input_cost += read->input_cost + 8;
        reader->gathers = true;
        reader->warps |= read->warps;
        reader->subsampled |= read->subsampled;
        reader->turns |= read->turns || stage->primitive.remap.transpose;
        break;
    case PXF_STAGE_WARP:
        reader->input_cost += 4 * PXF_MIN(read->input_cost, 1 << 20) + 60;
        reader->gathers = reader->warps = reader->turns = true;
        reader->subsampled |= read->subsampled;
        break;
    default:
        reader->windows |= 1U << index;
    }
    reader->input_cost = PXF_MIN(reader->input_cost, 1 << 20);
}

bool pxf_schedule_analyse(pxf_schedule *schedule, const pxf_pass *pass)
{
    *schedule = (pxf_schedule){.pass = pass, .rounds = 1, .resampling = -1, .bundle = {1, 1}};
    if (pass->stage_count > PXF_MAX_STAGES)
        return false;
    for (int32_t index = 0; index < pass->stage_count; index++) {
        const pxf_stage *stage = &pass->stages[index];
        pxf_stage_schedule *found = &schedule->stages[index];
        found->tile = found->sums = -1;
        uint32_t read = 0;
        for (int32_t i = 0; i < stage->input.length; i++) {
            const pxf_instruction *instruction = &stage->input.code[i];
            found->input_cost += instruction_cost(instruction->op);
            if (instruction->op == PXF_OP_READ)
                read |= 1U << instruction->index;
        }
        for (int32_t earlier = 0; earlier < index; earlier++)
            if (read >> earlier & 1)
                add_read(schedule, found, earlier);
        found->depth +=
            pxf_stage_window(pass, stage).exists || stage->primitive.kind == PXF_STAGE_RESAMPLE;
    }
    return true;
}

typedef struct comparison {
    const pxf_instruction *code[2];
    int32_t channel[2]; /* that each side must read; -1 if they must read the same */
    int32_t steps;
} comparison;

static bool alike(comparison *sides, int32_t first, int32_t second)
{
    const pxf_instruction *a = &sides->code[0][first], *b = &sides->code[1][second];
    if (a->op != b->op || ++sides->steps > MAX_COMPARISONS)
        return false;
    bool across_channels = sides->channel[0] >= 0;
    switch (a->op) {
    case PXF_OP_CONST:
        return a->number == b->number;
    case PXF_OP_X:
        return !across_channels;
    case PXF_OP_READ:
        return a->index == b->index &&
               (across_channels ? a->channel == sides->channel[0] && b->channel == sides->channel[1]
                                : a->channel == b->channel);
    case PXF_OP_UNIFORM:
    case PXF_OP_FETCH:
    case PXF_OP_TABLE:
        if (a->index != b->index)
            return false;
        break;
    default:
        break;
    }
    for (int32_t i = 0; i < pxf_op_operands(a->op); i++)
        if (!alike(sides, a->operand[i], b->operand[i]))
            return false;
    return true;
}

bool pxf_programs_equal(const pxf_stage *a, const pxf_stage *b)
{
    comparison sides = {{a->input.code, b->input.code}, {-1, -1}, 0};
    bool equal = a->channels == b->channels;
    for (int32_t c = 0; equal && c < a->channels; c++)
        equal = alike(&sides, a->input.result[c], b->input.result[c]);
    return equal;
}

static const pxf_layout_info *results_flat(const pxf_pass *pass, const pxf_stage *stage)
{
    const pxf_primitive *primitive = &stage->primitive;
    if (primitive->kind == PXF_STAGE_LOAD) {
        const pxf_layout_info *layout = pxf_layout_describe(pass->slots[stage->slot].shape.layout);
        return layout->yuv ? NULL : layout;
    }
    bool vertical = (primitive->kind == PXF_STAGE_SEPARABLE && !primitive->separable.radius[0]) ||
                    (primitive->kind == PXF_STAGE_RESAMPLE && !primitive->resample.axis[0].taps);
    return vertical ? pxf_program_flat(pass, stage) : NULL;
}

const pxf_layout_info *pxf_program_flat(const pxf_pass *pass, const pxf_stage *stage)
{
    const pxf_point_code *program = &stage->input;
    if (stage->channels == 1)
        return NULL;
    for (int32_t c = 1; c < stage->channels; c++) {
        comparison sides = {{program->code, program->code}, {0, c}, 0};
        if (!alike(&sides, program->result[0], program->result[c]))
            return NULL;
    }
    const pxf_layout_info *common = NULL;
    for (int32_t i = 0; i < program->length; i++) {
        if (program->code[i].op != PXF_OP_READ || program->code[i].channel != 0)
            continue;
        const pxf_layout_info *layout = results_flat(pass, &pass->stages[program->code[i].index]);
        if (!layout || layout->channels != stage->channels || (common && common != layout))
            return NULL;
        common = layout;
    }
    return common;
}
