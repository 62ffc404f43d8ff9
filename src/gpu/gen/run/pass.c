/* Compiles the kernels of a pass, and runs them. */
#include "gpu/backend.h"

#include "gpu/gen/primitives/primitives.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_GROUPS = 65535,
    LOOP_TURNS_TO_SPARE = 5535, /* for the loops around that over a resampling's taps */
};

typedef struct kernel {
    pxf_gpu_program *program;
    pxf_bindings bindings;
    int32_t items, size[2];
} kernel;

struct pxf_gpu_pass {
    pxf_queue *queue;
    const pxf_pass *pass;
    kernel main, summary;
    pxf_memory *data, *counters;
};

static pxf_status generate_main(pxf_generator *gen, const pxf_pass *pass, const pxf_target *target,
                                pxf_text *source, pxf_error *error)
{
    return pxf_generate_pass(gen, pass, pxf_gpu_primitives, target, source, error);
}

void pxf_gpu_source(const pxf_gpu *gpu, const pxf_pass *pass, pxf_text *source)
{
    pxf_generator *gen = malloc(sizeof *gen);
    if (!gen) {
        source->failed = true;
        return;
    }
    pxf_target target = pxf_target_of(gpu);
    for (int32_t i = 0; i <= pxf_pass_reduces(pass); i++) {
        pxf_error error;
        if ((i ? pxf_generate_summary : generate_main)(gen, pass, &target, source, &error) !=
            PXF_OK)
            pxf_text_printf(source, "// %s\n", error.message);
        pxf_generator_free(gen);
    }
    free(gen);
}

static pxf_status upload_data(pxf_gpu_pass *prepared, const pxf_text *data, pxf_error *error)
{
    pxf_queue *queue = prepared->queue;
    if (data->length > pxf_gpu_get_limits(pxf_queue_gpu(queue))->buffer_bytes - PXF_VIEW_PADDING)
        return pxf_fail(error, PXF_ERROR_LIMIT, "the tables of \"%s\" are too large for the device",
                        prepared->pass->steps);
    /* The spare bytes also stand in for an input of which nothing is needed. */
    PXF_TRY(
        pxf_memory_create_buffer(queue, data->length + PXF_VIEW_PADDING, &prepared->data, error));
    return data->length ? pxf_queue_write(queue, prepared->data, 0, data->data, data->length, error)
                        : PXF_OK;
}

static pxf_status build_kernel(pxf_gpu_pass *prepared, pxf_generator *gen, kernel *built,
                               pxf_error *error)
{
    pxf_target target = pxf_target_of(pxf_queue_gpu(prepared->queue));
    bool is_main = built == &prepared->main;
    pxf_text source = {0};
    pxf_status status = (is_main ? generate_main : pxf_generate_summary)(gen, prepared->pass,
                                                                         &target, &source, error);
    const pxf_schedule *schedule = &gen->schedule;
    *built = (kernel){
        NULL,
        gen->bindings,
        schedule->items,
        {schedule->live_width ? schedule->live_width : schedule->size[0], schedule->size[1]}};
    if (status == PXF_OK)
        status = pxf_queue_compile(prepared->queue, pxf_text_string(&source), prepared->pass->steps,
                                   &built->program, error);
    if (status == PXF_OK && is_main)
        status = upload_data(prepared, &gen->data, error);
    pxf_generator_free(gen);
    pxf_text_free(&source);
    return status;
}

static pxf_status check_loops(const pxf_gpu *gpu, const pxf_pass *pass, pxf_error *error)
{
    int32_t turns = pxf_gpu_get_limits(gpu)->loop_turns, most = turns - LOOP_TURNS_TO_SPARE;
    for (int32_t i = 0; turns && i < pass->stage_count; i++) {
        const pxf_primitive *primitive = &pass->stages[i].primitive;
        if (primitive->kind != PXF_STAGE_RESAMPLE)
            continue;
        int32_t taps = PXF_MAX(primitive->resample.axis[0].taps, primitive->resample.axis[1].taps);
        if (taps > most)
            return pxf_fail(
                error, PXF_ERROR_LIMIT,
                "%s takes %d pixels along one axis for each that it makes, and software "
                "OpenGL allows %d: use another device",
                pass->stages[i].step, taps, most);
    }
    return PXF_OK;
}

static size_t counter_bytes(const pxf_pass *pass)
{
    return (size_t)pxf_reduce_counters(pxf_pass_sink(pass)->primitive.reduce) * sizeof(uint32_t);
}

static pxf_status build(pxf_gpu_pass *prepared, pxf_generator *gen, pxf_error *error)
{
    PXF_TRY(check_loops(pxf_queue_gpu(prepared->queue), prepared->pass, error));
    PXF_TRY(build_kernel(prepared, gen, &prepared->main, error));
    if (!pxf_pass_reduces(prepared->pass))
        return PXF_OK;
    PXF_TRY(build_kernel(prepared, gen, &prepared->summary, error));
    return pxf_memory_create_buffer(prepared->queue, counter_bytes(prepared->pass),
                                    &prepared->counters, error);
}

pxf_status pxf_gpu_prepare(pxf_queue *queue, const pxf_pass *pass, pxf_gpu_pass **prepared,
                           pxf_error *error)
{
    pxf_gpu_pass *made = calloc(1, sizeof *made);
    pxf_generator *gen = malloc(sizeof *gen);
    pxf_status status;
    if (made && gen) {
        made->queue = queue;
        made->pass = pass;
        status = build(made, gen, error);
    } else {
        status = pxf_fail_memory(error, "a pass");
    }
    free(gen);
    if (status != PXF_OK) {
        pxf_gpu_release(made);
        made = NULL;
    }
    *prepared = made;
    return status;
}

void pxf_gpu_release(pxf_gpu_pass *prepared)
{
    if (!prepared)
        return;
    if (prepared->data)
        pxf_memory_destroy(prepared->queue, prepared->data);
    if (prepared->counters)
        pxf_memory_destroy(prepared->queue, prepared->counters);
    free(prepared);
}

static bool holds_pixels(const pxf_view *view)
{
    return view->memory && !pxf_rect_empty(view->valid);
}

static uint32_t view_field(const pxf_view *view, const pxf_word *word)
{
    if (!holds_pixels(view))
        return 0;
    switch (word->field) {
    case PXF_FIELD_LEFT:
        return (uint32_t)view->valid.x;
    case PXF_FIELD_TOP:
        return (uint32_t)view->valid.y;
    case PXF_FIELD_RIGHT:
        return (uint32_t)(view->valid.x + view->valid.width - 1);
    case PXF_FIELD_BOTTOM:
        return (uint32_t)(view->valid.y + view->valid.height - 1);
    case PXF_FIELD_STRIDE:
        return (uint32_t)view->plane[word->plane].stride;
    default: {
        size_t rows = (size_t)pxf_plane_rows(&view->shape, word->plane, view->origin_y);
        return (uint32_t)(view->plane[word->plane].offset -
                          rows * (size_t)view->plane[word->plane].stride -
                          pxf_plane_row_bytes(&view->shape, word->plane, view->origin_x));
    }
    }
}

/* What one dispatch is about. */
typedef struct launch {
    const kernel *kernel;
    const pxf_view *slots;
    const pxf_clock *clock;
    pxf_memory *output, *data;
    int32_t grid[2], groups[2];
} launch;

static pxf_memory *buffer_at(const launch *run, int32_t buffer)
{
    if (buffer <= PXF_BUFFER_DATA)
        return buffer == PXF_BUFFER_DATA ? run->data : run->output;
    const pxf_view *view = &run->slots[run->kernel->bindings.slots[buffer]];
    return holds_pixels(view) ? view->memory : run->data;
}

static uint32_t word_value(const launch *run, const pxf_word *word)
{
    switch (word->field) {
    case PXF_FIELD_FIXED:
        return word->fixed;
    case PXF_FIELD_GRID_X:
    case PXF_FIELD_GRID_Y:
        return (uint32_t)run->grid[word->field == PXF_FIELD_GRID_Y];
    case PXF_FIELD_LOW:
    case PXF_FIELD_HIGH:
        return (uint32_t)(pxf_memory_address(buffer_at(run, word->buffer)) >>
                          32 * (word->field == PXF_FIELD_HIGH));
    case PXF_FIELD_TIME:
    case PXF_FIELD_FRAME: {
        float value =
            word->field == PXF_FIELD_TIME ? (float)run->clock->time : (float)run->clock->frame;
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        return bits;
    }
    default:
        return view_field(&run->slots[run->kernel->bindings.slots[word->buffer]], word);
    }
}

static pxf_status dispatch(pxf_queue *queue, const launch *run, pxf_error *error)
{
    const pxf_bindings *bindings = &run->kernel->bindings;
    uint32_t words[PXF_MAX_WORDS] = {0};
    for (int32_t i = 0; i < bindings->word_count; i++)
        words[i] = word_value(run, &bindings->words[i]);
    pxf_dispatch command = {.program = run->kernel->program,

                            .buffer_count = bindings->buffer_count,
                            .words = words,
                            .word_count = (int32_t)pxf_round_up((size_t)bindings->word_count, 4),
                            .group = {run->kernel->items, 1},
                            .groups = {run->groups[0], run->groups[1]}};
    for (int32_t i = 0; i < bindings->buffer_count; i++)
        command.buffers[i] = buffer_at(run, i);
    return pxf_queue_dispatch(queue, &command, error);
}

static pxf_status cover(pxf_queue *queue, launch *run, pxf_rect rect, pxf_error *error)
{
    const int32_t *size = run->kernel->size;
    int32_t end[2] = {(rect.x + rect.width - 1) / size[0] + 1,
                      (rect.y + rect.height - 1) / size[1] + 1};
    for (int32_t y = rect.y / size[1]; y < end[1]; y += MAX_GROUPS) {
        for (int32_t x = rect.x / size[0]; x < end[0]; x += MAX_GROUPS) {
            run->grid[0] = x * size[0];
            run->grid[1] = y * size[1];
            run->groups[0] = PXF_MIN(end[0] - x, MAX_GROUPS);
            run->groups[1] = PXF_MIN(end[1] - y, MAX_GROUPS);
            PXF_TRY(dispatch(queue, run, error));
        }
    }
    return PXF_OK;
}

pxf_status pxf_gpu_run(pxf_gpu_pass *prepared, const pxf_view *slots, pxf_rect rect,
                       const pxf_clock *clock, pxf_error *error)
{
    if (pxf_rect_empty(rect))
        return PXF_OK;
    pxf_queue *queue = prepared->queue;
    const pxf_stage *sink = pxf_pass_sink(prepared->pass);
    pxf_memory *output = slots[sink->slot].memory;
    launch run = {&prepared->main, slots, clock, output, prepared->data, {0, 0}, {1, 1}};
    if (!pxf_pass_reduces(prepared->pass))
        return cover(queue, &run, rect, error);
    run.output = prepared->counters;
    PXF_TRY(pxf_queue_zero(queue, run.output, counter_bytes(prepared->pass), error));
    PXF_TRY(cover(queue, &run, (pxf_rect){0, 0, sink->input_width, sink->input_height}, error));
    run = (launch){&prepared->summary, slots, clock, output, prepared->counters, {0, 0}, {1, 1}};
    return dispatch(queue, &run, error);
}
