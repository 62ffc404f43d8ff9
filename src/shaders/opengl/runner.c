/* Runs a schedule's passes, each as a dispatch or a draw. */
#include "shaders/opengl/runner.h"

#include "kernels/values.h"
#include "shaders/glsl.h"

#include <stdlib.h>
#include <string.h>

/* The rows of a draw that are never cut apart. Derivatives pair them. */
enum { DRAWN_LAYER_ROWS = 8 };

typedef struct pass_launch {
    pxf_shader_runner *runner;
    pxf_queue *queue;
    const pxf_gl *gl;
    const pxf_shader_launch *launch;
    const pxf_pass_run *run;
    pxf_gl_pass *pass;
    pxf_memory *target;
    GLuint groups[3];
} pass_launch;

static pxf_status open_runner(const pxf_shader *shader, pxf_gpu *gpu, pxf_shader_runner **opened,
                              pxf_error *error)
{
    const size_t textures = (size_t)shader->texture_count + 1, passes = (size_t)shader->pass_count;
    pxf_shader_runner *runner = *opened = calloc(1, sizeof *runner);
    if (!runner)
        return pxf_fail_memory(error, shader->label);
    pxf_arena *arena = &runner->arena;
    runner->shader = shader;
    runner->most_surfaces = (int32_t)(textures + passes);
    runner->passes = pxf_arena_alloc(arena, passes + 1, sizeof *runner->passes);
    runner->data = pxf_arena_alloc(arena, textures, sizeof *runner->data);
    runner->copies = pxf_arena_alloc(arena, textures, sizeof *runner->copies);
    runner->scratch =
        (pxf_memory **)pxf_arena_alloc(arena, textures + passes, sizeof(pxf_memory *));
    runner->bound = (pxf_memory **)pxf_arena_alloc(arena, textures + passes, sizeof(pxf_memory *));
    return arena->failed ? pxf_fail_memory(error, shader->label)
                         : pxf_queue_create(gpu, &runner->queue, error);
}

static void close_runner(pxf_shader_runner *runner)
{
    if (runner->queue) {
        pxf_gl_textures_free(runner);
        for (int32_t i = 0; i < runner->shader->pass_count; i++)
            pxf_gl_pass_free(&runner->passes[i]);
    }
    pxf_queue_destroy(runner->queue);
    pxf_arena_free(&runner->arena);
    free(runner);
}

static pxf_status prepare(pxf_shader_runner *runner, int32_t pass, uint32_t aligned, bool draws,
                          const pxf_given_numbers *values, pxf_error *error)
{
    PXF_TRY(pxf_queue_enter(runner->queue, error));
    const pxf_status status =
        pxf_gl_pass_prepare(runner, runner->queue, pass, aligned, draws, values, error);
    pxf_queue_leave(runner->queue);
    return status;
}

/* A program may be shared, so it gets all its uniforms each time. */
static void set_values(const pass_launch *p)
{
    const pxf_shader *shader = p->runner->shader;
    double numbers[PXF_MAX_SHADER_NUMBERS];
    uint32_t words[PXF_MAX_SHADER_NUMBERS];
    for (int32_t i = 0; i < p->pass->uniform_count; i++) {
        const pxf_gl_uniform *uniform = &p->pass->uniforms[i];
        const pxf_shader_value *value = &shader->values[uniform->value];
        const int32_t count = pxf_numbers_count(&uniform->type);
        if (value->has_initialiser && !value->initial &&
            !p->launch->schedule->frame.values[uniform->value].numbers)
            continue;
        memset(numbers, 0, (size_t)count * sizeof *numbers);
        pxf_shader_value_fill(shader, p->launch, p->run, uniform->value, numbers);
        pxf_values_store(&uniform->type, numbers, count, (uint8_t *)words);
        pxf_gl_set_uniform(p->gl, uniform->location, &uniform->type, words);
    }
}

static void describe_size(const pxf_shader_surface *surface, float size[4])
{
    for (int32_t axis = 0; axis < 2; axis++) {
        size[axis] = (float)surface->size[axis];
        size[axis + 2] = 1 / size[axis];
    }
}

static pxf_status bind_sources(const pass_launch *p, pxf_error *error)
{
    const pxf_shader_schedule *schedule = p->launch->schedule;
    const pxf_shader_pass *described = &p->runner->shader->passes[p->run->pass];
    const pxf_shader_surface *target = &schedule->surfaces[p->run->target];
    const int32_t count = described->binding_count, channels = target->channels;
    const GLint *own = p->pass->own;
    float size[4], sizes[PXF_MAX_SHADER_BINDINGS][4] = {0},
                   offsets[PXF_MAX_SHADER_BINDINGS][2] = {0};
    for (int32_t i = 0; i < count; i++) {
        const pxf_shader_surface *source = &schedule->surfaces[p->run->sources[i]];
        describe_size(source, sizes[i]);
        offsets[i][0] = (float)source->offset[0];
        offsets[i][1] = (float)source->offset[1];
        if (p->pass->samplers[i] < 0)
            continue;
        PXF_TRY(pxf_gl_surface_sample(p->runner, schedule, p->run->sources[i],
                                      &described->bindings[i].sampler, (GLuint)i, error));
        p->gl->Uniform1iv(p->pass->samplers[i], 1, &i);
    }
    describe_size(target, size);
    p->gl->Uniform4fv(own[PXF_GL_TARGET_SIZE], 1, size);
    p->gl->Uniform4fv(own[PXF_GL_SIZES], PXF_MAX(count, 1), sizes[0]);
    p->gl->Uniform2fv(own[PXF_GL_OFFSETS], PXF_MAX(count, 1), offsets[0]);
    p->gl->Uniform4iv(own[PXF_GL_CHANNELS], 1,
                      (GLint[]){1, channels > 1, channels > 2, channels > 3});
    return PXF_OK;
}

static pxf_status dispatch_layers(void *context, int64_t first, int64_t count, pxf_error *error)
{
    const pass_launch *p = context;
    p->gl->Uniform3uiv(p->pass->own[PXF_GL_FIRST_GROUP], 1, (GLuint[]){0, (GLuint)first, 0});
    p->gl->DispatchCompute(p->groups[0], (GLuint)count, 1);
    p->gl->MemoryBarrier(GL_ALL_BARRIER_BITS);
    return pxf_gl_check(p->gl, "run the shader", error);
}

static pxf_status dispatch(pass_launch *p, pxf_error *error)
{
    const int32_t *own = p->runner->shader->passes[p->run->pass].block;
    const int32_t block[] = {own[0] ? own[0] : PXF_SHADER_GROUP_WIDTH,
                             own[0] ? own[1] : PXF_SHADER_GROUP_HEIGHT};
    const pxf_image *shape = &p->target->shape;
    p->groups[0] = (GLuint)((shape->width - 1) / block[0] + 1);
    p->groups[1] = (GLuint)((shape->height - 1) / block[1] + 1);
    p->groups[2] = 1;
    /* A compute shader of the user's may skip pixels. */
    if (own[0])
        PXF_TRY(pxf_queue_clear(p->queue, p->target, error));
    p->gl->Uniform3uiv(p->pass->own[PXF_GL_ALL_GROUPS], 1, p->groups);
    p->gl->Uniform1iv(p->pass->own[PXF_GL_TARGET], 1, &(GLint){0});
    p->gl->BindImageTexture(0, p->target->handle.name, 0, GL_FALSE, 0, GL_WRITE_ONLY,
                            p->target->format);
    const pxf_layers layers = {p->groups[1], (double)shape->width * block[1], dispatch_layers, p};
    return pxf_pace_run(&p->pass->pace, p->queue, &layers, error);
}

static pxf_status draw_layers(void *context, int64_t first, int64_t count, pxf_error *error)
{
    const pass_launch *p = context;
    return pxf_gl_draw(p->gl, p->target, (int32_t)first * DRAWN_LAYER_ROWS,
                       (int32_t)count * DRAWN_LAYER_ROWS, error);
}

static pxf_status draw(pass_launch *p, pxf_error *error)
{
    const pxf_image *shape = &p->target->shape;
    pxf_memory *under = p->run->under < 0 ? NULL : p->runner->bound[p->run->under];
    const bool fits =
        under && under->format == p->target->format && pxf_shape_equal(&under->shape, shape);
    if (p->pass->discards || p->runner->shader->passes[p->run->pass].vertex.count)
        PXF_TRY(fits ? pxf_queue_duplicate(p->queue, under, p->target, error)
                     : pxf_queue_clear(p->queue, p->target, error));
    const pxf_layers layers = {(shape->height - 1) / DRAWN_LAYER_ROWS + 1,
                               (double)shape->width * DRAWN_LAYER_ROWS, draw_layers, p};
    return pxf_pace_run(&p->pass->pace, p->queue, &layers, error);
}

static pxf_status run_passes(pxf_shader_runner *runner, pxf_queue *queue,
                             const pxf_shader_launch *launch, pxf_error *error)
{
    const pxf_shader_schedule *schedule = launch->schedule;
    PXF_TRY(pxf_gl_surfaces_bind(runner, queue, launch, error));
    for (const pxf_pass_run *run = schedule->runs; run < schedule->runs + schedule->run_count;
         run++) {
        pass_launch p = {runner,
                         queue,
                         pxf_gl_of(queue),
                         launch,
                         run,
                         &runner->passes[run->pass],
                         runner->bound[run->target],
                         {0}};
        PXF_TRY(pxf_gl_pass_prepare(runner, queue, run->pass, run->aligned, launch->draws,
                                    schedule->frame.values, error));
        p.gl->UseProgram(p.pass->program->handle.name);
        set_values(&p);
        PXF_TRY(bind_sources(&p, error));
        PXF_TRY((p.pass->draws ? draw : dispatch)(&p, error));
    }
    return PXF_OK;
}

static void announce(const pxf_shader_runner *runner, pxf_event_kind kind, const char *words)
{
    const pxf_shader *shader = runner->shader;
    const pxf_event event = {
        .kind = kind, .name = shader->label, .device = pxf_gpu_describe(runner->queue->gpu)};
    pxf_event_send(&shader->resolver->listener, &shader->resolver->log, event, "%s%s", words,
                   event.name);
}

/* A software device runs the shader in this process, so events say when. */
static pxf_status launch_frame(pxf_shader_runner *runner, pxf_queue *queue,
                               const pxf_shader_launch *launch, pxf_error *error)
{
    const bool software = queue->gpu->info.software;
    const int32_t *size = launch->schedule->frame.size;
    if (software)
        PXF_TRY(pxf_queue_finish(queue, error));
    if (software || memcmp(size, runner->last_size, sizeof runner->last_size) != 0)
        announce(runner, PXF_EVENT_KERNEL_RUNNING, PXF_LOG_KERNEL_RUNNING);
    memcpy(runner->last_size, size, sizeof runner->last_size);
    pxf_status status = run_passes(runner, queue, launch, error);
    if (software) {
        status = status == PXF_OK ? pxf_queue_finish(queue, error) : status;
        announce(runner, PXF_EVENT_KERNEL_RETURNED, PXF_LOG_KERNEL_RETURNED);
    }
    if (status != PXF_OK)
        pxf_error_prefix(error, "%s", runner->shader->label);
    return status;
}

const pxf_shader_backend pxf_opengl_shaders = {open_runner, close_runner, prepare, launch_frame};
