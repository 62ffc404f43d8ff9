/* What shares a resampling's kernel: a crop or a flip before it, and a pad after it. */
#include "gpu/gen/primitives/resample.h"

enum { MAX_JOINT_TAPS = 124 }; /* of a resampling of both axes in one pass */

const char *pxf_resample_refuse(const pxf_stage *stage)
{
    const pxf_resample_axis *axis = stage->primitive.resample.axis;
    if (axis[0].taps && axis[1].taps && PXF_MAX(axis[0].taps, axis[1].taps) > MAX_JOINT_TAPS)
        return "so strong a reduction is faster one axis at a time";
    return NULL;
}

/* The one stage that a program reads, if it does not ask where it is; else -1. */
static int32_t only_read(const pxf_stage *stage)
{
    int32_t read = -1;
    for (int32_t i = 0; i < stage->input.length; i++) {
        const pxf_instruction *code = &stage->input.code[i];
        if (code->op == PXF_OP_X || code->op == PXF_OP_Y ||
            (code->op == PXF_OP_READ && read >= 0 && code->index != read))
            return -1;
        read = code->op == PXF_OP_READ ? code->index : read;
    }
    return read;
}

static bool has_both_axes(const pxf_stage *stage)
{
    return stage->primitive.resample.axis[0].taps && stage->primitive.resample.axis[1].taps;
}

/* A crop or a flip just before the stage only moves its taps. */
int32_t pxf_resample_find_through(const pxf_pass *pass, const pxf_stage *stage)
{
    const int32_t read = only_read(stage);
    if (read < 0 || !has_both_axes(stage) || pxf_method_of(stage) == PXF_RESAMPLE_NEAREST)
        return -1;
    const pxf_primitive *before = &pass->stages[read].primitive;
    return before->kind == PXF_STAGE_REMAP && !before->remap.padded && !before->remap.may_transpose
               ? read
               : -1;
}

static bool reads(const pxf_stage *stage, int32_t read)
{
    for (int32_t i = 0; i < stage->input.length; i++)
        if (stage->input.code[i].op == PXF_OP_READ && stage->input.code[i].index == read)
            return true;
    return false;
}

/* A pad that is the stage's only reader just moves its results. */
int32_t pxf_resample_find_onto(const pxf_pass *pass, const pxf_stage *stage)
{
    const int32_t own = (int32_t)(stage - pass->stages);
    int32_t reader = -1, readers = 0;
    for (int32_t i = own + 1; i < pass->stage_count; i++) {
        if (reads(&pass->stages[i], own)) {
            reader = i;
            readers++;
        }
    }
    if (readers != 1 || !has_both_axes(stage) || only_read(&pass->stages[reader]) != own)
        return -1;
    const pxf_primitive *after = &pass->stages[reader].primitive;
    const pxf_remap *remap = &after->remap;
    return after->kind == PXF_STAGE_REMAP && remap->padded && !remap->extends && !remap->overlays &&
                   !remap->may_transpose
               ? reader
               : -1;
}

/* The kernel's pixels from `first` to `last` are results step * pixel + offset of the whole axis.
 */
typedef struct place_words {
    int32_t first, last, step, offset;
} place_words;

/* The index is twice the stage, plus the axis. */
static void bind_place(const pxf_gpu_binding *binding, int32_t index, void *words)
{
    const pxf_schedule *schedule = binding->schedule;
    const pxf_stage *stage = &schedule->pass->stages[index / 2];
    const int32_t axis = index % 2, onto = schedule->stages[index / 2].onto;
    const pxf_resample_axis *scaled = &stage->primitive.resample.axis[axis];
    static const pxf_remap unmoved = {.step = {1, 1}};
    const pxf_remap *pad = onto < 0 ? &unmoved : &schedule->pass->stages[onto].primitive.remap;
    const int32_t step = pad->step[axis], offset = pad->offset[axis];
    const int32_t last = (axis ? stage->height : stage->width) - 1;
    const int32_t first = step > 0 ? -offset : offset - last;
    *(place_words *)words = (place_words){first, first + last, 1, 0};
    if (scaled->taps)
        *(place_words *)words = (place_words){first, first + last, scaled->step * step,
                                              scaled->step * offset + scaled->offset};
}

PXF_SECTION(place);

pxf_name pxf_emit_result_index(pxf_generator *gen, int32_t stage, int32_t axis, pxf_name pixel)
{
    const int32_t id = 2 * stage + axis;
    if (gen->schedule.stages[stage].onto >= 0)
        pixel = LET_INT("max(%s, %s)", pixel, LIVE(place, id, first));
    return LET_UINT("UINT(%s * min(%s, %s) + %s)", LIVE(place, id, step), pixel,
                    LIVE(place, id, last), LIVE(place, id, offset));
}

pxf_name pxf_emit_if_results(pxf_generator *gen, int32_t stage, const pxf_name corner[2],
                             const pxf_name size[2], pxf_name count)
{
    for (int32_t axis = 0; gen->schedule.stages[stage].onto >= 0 && axis < 2; axis++) {
        const int32_t id = 2 * stage + axis;
        count = LET_INT("%s + %s > %s && %s <= %s ? %s : 0", corner[axis], size[axis],
                        LIVE(place, id, first), corner[axis], LIVE(place, id, last), count);
    }
    return count;
}

pxf_name pxf_emit_if_group_results(pxf_generator *gen, int32_t stage, pxf_name count)
{
    return pxf_emit_if_results(
        gen, stage, (pxf_name[]){"x0", "y0"},
        (pxf_name[]){pxf_emit_group_size(gen, 0), pxf_emit_group_size(gen, 1)}, count);
}

void pxf_emit_unless_border(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block,
                            void (*emit)(pxf_generator *, int32_t, pxf_at, pxf_block *))
{
    if (gen->schedule.stages[stage].onto < 0) {
        emit(gen, stage, at, block);
        return;
    }
    const int32_t *size = gen->phase->block;
    const int32_t channels = pxf_lanes(gen, stage), count = size[0] * size[1] * channels;
    pxf_name values[PXF_MAX_BLOCK * PXF_MAX_CHANNELS];
    pxf_fill_names(values, (size_t)count, "0.0f");
    const pxf_name sides[] = {TEXT("%d", size[0]), TEXT("%d", size[1])};
    pxf_name wanted = pxf_emit_if_results(gen, stage, at.base, sides, "1");
    const pxf_carry carry = pxf_code_carry(&gen->code, values, count);
    OPEN("if (%s != 0)", wanted);
    emit(gen, stage, at, block);
    for (int32_t i = 0; i < count; i++)
        values[i] = block->pixel[i / channels].channel[i % channels];
    pxf_code_close_carry(&gen->code, &carry);
    for (int32_t i = 0; i < count; i++)
        block->pixel[i / channels].channel[i % channels] = values[i];
}
