/* What the stages of a pass cost and read, whatever the device. */
#include "gpu/gen/schedule/schedule.h"

#include <assert.h>

/* Comparing programs gives up after this many steps, as a graph may have many paths. */
enum { MAX_COMPARISONS = 4096 };

/* Instructions for each channel of a program that is cheaper to repeat than to keep in a tile. */
enum { CHEAP_INPUT = 16 };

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

/* Roughly the machine instructions that an operation compiles to. */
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
    case PXF_OP_HASH:
        return 20;
    case PXF_OP_ATAN2:
        return 40;
    default:
        return 1;
    }
}

bool pxf_takes_plain_load(const pxf_pass *pass, const pxf_stage *stage)
{
    return stage->input.plain >= 0 &&
           pass->stages[stage->input.plain].primitive.kind == PXF_STAGE_LOAD;
}

bool pxf_has_cheap_input(const pxf_schedule *schedule, int32_t stage)
{
    int32_t channels = schedule->pass->stages[stage].channels;
    return schedule->stages[stage].input_cost <= CHEAP_INPUT * PXF_MAX(channels, 2);
}

void pxf_add_program(const pxf_stage_schedule *read, pxf_stage_schedule *reader)
{
    reader->input_cost += read->input_cost;
    reader->gathers |= read->gathers;
    reader->turns |= read->turns;
    reader->warps |= read->warps;
    reader->paints |= read->paints;
    reader->subsampled |= read->subsampled;
}

static void add_read(const pxf_schedule *schedule, int32_t stage, pxf_stage_schedule *reader)
{
    const pxf_stage_schedule *read = &schedule->stages[stage];
    reader->depth = PXF_MAX(reader->depth, read->depth);
    reader->windows |= read->placed ? read->windows : 0;
    if (stage == reader->through || read->placed)
        pxf_add_program(read, reader);
    else if (read->ops->add_to_reader)
        read->ops->add_to_reader(schedule, stage, reader);
    else
        reader->windows |= 1U << stage;
    reader->input_cost = PXF_MIN(reader->input_cost, PXF_MAX_COST);
}

static void analyse_stage(pxf_schedule *schedule, int32_t index, const pxf_schedule_ops *ops)
{
    const pxf_stage *stage = &schedule->pass->stages[index];
    pxf_stage_schedule *found = &schedule->stages[index];
    *found = (pxf_stage_schedule){.ops = ops, .through = -1, .onto = -1, .tile = -1, .sums = -1};
    if (ops->window)
        found->window = ops->window(schedule->pass, stage);
    if (ops->find_through)
        found->through = ops->find_through(schedule->pass, stage);
    if (ops->find_onto)
        found->onto = ops->find_onto(schedule->pass, stage);
    for (int32_t earlier = 0; earlier < index; earlier++)
        found->placed |= schedule->stages[earlier].onto == index;
    uint32_t read = 0;
    for (int32_t i = 0; i < stage->input.length; i++) {
        const pxf_instruction *instruction = &stage->input.code[i];
        found->input_cost += instruction_cost(instruction->op);
        if (instruction->op == PXF_OP_READ)
            read |= 1U << instruction->index;
    }
    assert(read >> index == 0 && "a stage reads only earlier ones");
    for (int32_t earlier = 0; earlier < index; earlier++)
        if (read >> earlier & 1)
            add_read(schedule, earlier, found);
    found->depth += found->window.exists || ops->resamples;
}

bool pxf_schedule_analyse(pxf_schedule *schedule, const pxf_pass *pass,
                          pxf_schedule_registry registry)
{
    *schedule = (pxf_schedule){.pass = pass, .rounds = 1, .resampling = {.stage = -1, .bundle = 1}};
    if (pass->stage_count > PXF_MAX_STAGES)
        return false;
    for (int32_t i = 0; i < pass->stage_count; i++)
        analyse_stage(schedule, i, registry[pass->stages[i].primitive.kind]);
    return true;
}

typedef struct comparison {
    const pxf_instruction *code[2];
    int32_t channel[2]; /* that each side must read; -1 if they must read the same */
    int32_t steps;
} comparison;

/* Whether two instructions, one of each side, compute the same expression. */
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

static bool programs_equal(const pxf_stage *a, const pxf_stage *b)
{
    comparison sides = {{a->input.code, b->input.code}, {-1, -1}, 0};
    bool equal = a->channels == b->channels;
    for (int32_t c = 0; equal && c < a->channels; c++)
        equal = alike(&sides, a->input.result[c], b->input.result[c]);
    return equal;
}

int32_t pxf_find_same_input(const pxf_schedule *schedule, int32_t stage)
{
    const pxf_pass *pass = schedule->pass;
    for (int32_t i = 0; i < pass->stage_count; i++) {
        pxf_window window = schedule->stages[i].window;
        if (i != stage && window.exists && window.edge == schedule->stages[stage].window.edge &&
            programs_equal(&pass->stages[i], &pass->stages[stage]))
            return i;
    }
    return -1;
}

static const pxf_layout_info *results_flat(const pxf_schedule *schedule, int32_t reader,
                                           int32_t stage)
{
    if (stage == schedule->stages[reader].through)
        return pxf_program_flat(schedule, stage);
    const pxf_schedule_ops *ops = schedule->stages[stage].ops;
    return ops->flat_layout ? ops->flat_layout(schedule, stage) : NULL;
}

const pxf_layout_info *pxf_program_flat(const pxf_schedule *schedule, int32_t index)
{
    const pxf_stage *stage = &schedule->pass->stages[index];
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
        const pxf_layout_info *layout = results_flat(schedule, index, program->code[i].index);
        if (!layout || layout->channels != stage->channels || (common && common != layout))
            return NULL;
        common = layout;
    }
    return common;
}
