#include "shaders/schedule.h"

#include <math.h>

typedef struct scheduler {
    const pxf_shader *shader;
    const pxf_shader_frame *frame;
    pxf_shader_schedule *schedule;
    int32_t *current; /* each texture's latest surface, or -1 */
    int32_t missing;  /* a texture that the pass needs and that has none, or -1 */
    pxf_error *error;
} scheduler;

double pxf_shader_number(const pxf_shader *shader, const pxf_given_numbers *values, int32_t value,
                         int32_t index)
{
    const pxf_shader_value *described = &shader->values[value];
    if (values[value].numbers)
        return index < values[value].count ? values[value].numbers[index] : 0;
    return described->initial && index < described->length ? described->initial[index] : 0;
}

static int32_t add_surface(const scheduler *p, pxf_shader_surface surface)
{
    pxf_shader_schedule *schedule = p->schedule;
    surface.last_reader = surface.scratch = -1;
    schedule->surfaces[schedule->surface_count] = surface;
    return p->current[surface.texture] = schedule->surface_count++;
}

/* A buffer that is read before it is written has the frame's size for now. */
static int32_t surface_of(scheduler *p, int32_t index)
{
    const pxf_shader_texture *texture = &p->shader->textures[index];
    if (p->current[index] >= 0)
        return p->current[index];
    if (texture->kind == PXF_TEXTURE_OPTIONAL) {
        p->missing = index;
        return -1;
    }
    const int32_t *picture = p->frame->pictures[index];
    const int32_t *size = picture[0]            ? picture
                          : texture->data.bytes ? texture->data.size
                                                : p->frame->size;
    return add_surface(p, (pxf_shader_surface){.place = picture[0]            ? PXF_SURFACE_PICTURE
                                                        : texture->data.bytes ? PXF_SURFACE_DATA
                                                        : texture->kind == PXF_TEXTURE_KEPT
                                                            ? PXF_SURFACE_LAST_FRAME
                                                            : PXF_SURFACE_SCRATCH,
                                               .texture = index,
                                               .size = {size[0], size[1]},
                                               .channels = texture->is_opaque ? 3 : 4,
                                               .sample_bytes = 1,
                                               .writer = -1});
}

static double read_term(void *context, const pxf_formula_term *term)
{
    scheduler *p = context;
    if (term->kind == PXF_TERM_VALUE)
        return pxf_shader_number(p->shader, p->frame->values, term->index, 0);
    if (term->kind == PXF_TERM_FRAME_SIDE ||
        (term->kind == PXF_TERM_ASKED_SIDE && p->frame->is_asked))
        return p->frame->size[term->axis];
    const int32_t surface = surface_of(p, term->index);
    return surface < 0 ? 1 : p->schedule->surfaces[surface].size[term->axis];
}

static pxf_status measure(scheduler *p, const pxf_shader_pass *pass,
                          const pxf_shader_surface *model, pxf_shader_surface *target)
{
    for (int32_t axis = 0; axis < 2; axis++) {
        const double usual = model ? model->size[axis] : p->frame->size[axis];
        const double side =
            pass->size[axis].count ? pxf_formula_compute(&pass->size[axis], read_term, p) : usual;
        if (p->missing < 0 && !(side >= 0 && side <= PXF_MAX_TEXTURE_SIDE))
            return pxf_fail(p->error, PXF_ERROR_LIMIT,
                            "%s: the %s of %s would be %g, and must be from 1 to %d",
                            pass->path ? pass->path : p->shader->label, axis ? "height" : "width",
                            p->shader->textures[pass->target].name, isnan(side) ? fabs(side) : side,
                            PXF_MAX_TEXTURE_SIDE);
        /* A quotient that should be whole must not fall just short. */
        const double rounding = p->shader->convention->rounds_sizes ? 0.5 : 1e-6;
        target->size[axis] = p->missing < 0 ? (int32_t)fmax(side + rounding, 1) : 1;
        target->offset[axis] = pass->offset[axis];
        if (model && pass->inherits_offset[axis])
            target->offset[axis] += model->offset[axis] * target->size[axis] / usual;
    }
    target->channels = pass->channels ? pass->channels : model ? model->channels : 4;
    target->is_float = pass->format != PXF_TEXELS_CODE;
    target->sample_bytes = pass->format == PXF_TEXELS_FLOAT        ? 4
                           : target->is_float || p->frame->is_deep ? 2
                                                                   : 1;
    return PXF_OK;
}

static bool same_size(const pxf_shader_surface *a, const pxf_shader_surface *b)
{
    return a->size[0] == b->size[0] && a->size[1] == b->size[1];
}

static bool changes_nothing(const scheduler *p, const pxf_shader_pass *pass,
                            const pxf_pass_run *run, const pxf_shader_surface *target)
{
    const pxf_shader_surface *surfaces = p->schedule->surfaces;
    bool same = pass->resamples && same_size(target, &surfaces[run->sources[0]]);
    for (int32_t i = 0; same && i < pass->binding_count; i++)
        same = surfaces[run->sources[i]].offset[0] == 0 && surfaces[run->sources[i]].offset[1] == 0;
    return same || !pass->code.count;
}

static pxf_status plan_pass(scheduler *p, int32_t index)
{
    pxf_shader_schedule *schedule = p->schedule;
    const pxf_shader_pass *pass = &p->shader->passes[index];
    pxf_pass_run run = {.pass = index, .under = -1};
    pxf_shader_surface target = {
        .place = PXF_SURFACE_SCRATCH, .texture = pass->target, .writer = schedule->run_count};
    p->missing = -1;
    const bool holds =
        !pass->condition.count || pxf_formula_compute(&pass->condition, read_term, p) != 0;
    const int32_t model = pass->model < 0 ? -1 : surface_of(p, pass->model);
    for (int32_t i = 0; holds && i < pass->binding_count; i++)
        run.sources[i] = surface_of(p, pass->bindings[i].texture);
    if (holds)
        PXF_TRY(measure(p, pass, model < 0 ? NULL : &schedule->surfaces[model], &target));
    if (!holds || p->missing >= 0) {
        schedule->skipped[schedule->skipped_count++] = (pxf_skipped_pass){index, p->missing};
        return PXF_OK;
    }
    if (changes_nothing(p, pass, &run, &target)) {
        p->current[pass->target] = model;
        return PXF_OK;
    }
    for (int32_t i = 0; i < pass->binding_count; i++) {
        pxf_shader_surface *source = &schedule->surfaces[run.sources[i]];
        source->last_reader = schedule->run_count;
        run.aligned |= (uint32_t)(pass->fetches && same_size(source, &target)) << i;
    }
    if (p->shader->textures[pass->target].kind == PXF_TEXTURE_KEPT) {
        run.under = surface_of(p, pass->target);
        schedule->surfaces[run.under].last_reader = schedule->run_count;
    }
    run.target = add_surface(p, target);
    schedule->runs[schedule->run_count++] = run;
    return PXF_OK;
}

static bool same_memory(const pxf_shader_surface *a, const pxf_shader_surface *b)
{
    return same_size(a, b) && pxf_surface_samples(a) == pxf_surface_samples(b) &&
           a->sample_bytes == b->sample_bytes && a->is_float == b->is_float;
}

/* A buffer starts as it ends, and what it ends with may outlive the frame. */
static void settle_buffers(const scheduler *p)
{
    pxf_shader_schedule *schedule = p->schedule;
    for (pxf_shader_surface *s = schedule->surfaces;
         s < schedule->surfaces + schedule->surface_count; s++) {
        pxf_shader_surface *last = &schedule->surfaces[p->current[s->texture]];
        if (s->writer < 0 && last->writer >= 0 &&
            (s->place == PXF_SURFACE_SCRATCH || s->place == PXF_SURFACE_LAST_FRAME)) {
            s->size[0] = last->size[0];
            s->size[1] = last->size[1];
            s->sample_bytes = last->sample_bytes;
            s->is_float = last->is_float;
        }
        if (s == last && s->writer >= 0 && p->shader->textures[s->texture].kind == PXF_TEXTURE_KEPT)
            s->place = PXF_SURFACE_THIS_FRAME;
    }
    schedule->surfaces[schedule->result].place = PXF_SURFACE_RESULT;
}

/* Surfaces that no pass writes are cleared before the first. Returns the bytes of all. */
static uint64_t share_memory(pxf_shader_schedule *schedule, int32_t *holders)
{
    uint64_t bytes = 0;
    for (int32_t i = 0; i < schedule->surface_count; i++) {
        pxf_shader_surface *s = &schedule->surfaces[i];
        const uint64_t own = (uint64_t)s->size[0] * (uint64_t)s->size[1] *
                             (uint64_t)(pxf_surface_samples(s) * s->sample_bytes);
        bytes += s->place == PXF_SURFACE_THIS_FRAME ? 2 * own : 0;
        if (s->place != PXF_SURFACE_SCRATCH && s->place != PXF_SURFACE_LAST_FRAME)
            continue;
        for (s->scratch = 0; s->scratch < schedule->scratch_count; s->scratch++) {
            const pxf_shader_surface *holder = &schedule->surfaces[holders[s->scratch]];
            if (same_memory(holder, s) && PXF_MAX(holder->last_reader, holder->writer) < s->writer)
                break;
        }
        bytes += s->scratch == schedule->scratch_count ? own : 0;
        schedule->scratch_count += s->scratch == schedule->scratch_count;
        holders[s->scratch] = i;
    }
    return bytes;
}

pxf_status pxf_shader_plan(const pxf_shader *shader, const pxf_shader_frame *frame,
                           pxf_arena *arena, pxf_shader_schedule *schedule, pxf_error *error)
{
    const size_t passes = (size_t)shader->pass_count + 1, textures = (size_t)shader->texture_count;
    *schedule = (pxf_shader_schedule){
        .frame = *frame,
        .surfaces = pxf_arena_alloc(arena, passes + textures, sizeof *schedule->surfaces),
        .runs = pxf_arena_alloc(arena, passes, sizeof *schedule->runs),
        .skipped = pxf_arena_alloc(arena, passes, sizeof *schedule->skipped)};
    scheduler p = {shader, frame, schedule, pxf_arena_alloc(arena, textures + 1, sizeof(int32_t)),
                   -1,     error};
    int32_t *holders = pxf_arena_alloc(arena, passes + textures, sizeof *holders);
    if (!schedule->surfaces || !schedule->runs || !schedule->skipped || !p.current || !holders)
        return pxf_fail_memory(error, shader->label);
    for (size_t i = 0; i < textures; i++)
        p.current[i] = -1;
    for (int32_t i = 0; i < shader->pass_count; i++)
        PXF_TRY(plan_pass(&p, i));
    schedule->result = p.current[shader->result];
    if (schedule->result < 0 || schedule->surfaces[schedule->result].writer < 0)
        return pxf_fail(error, PXF_ERROR_KERNEL, "%s: no pass makes a result", shader->label);
    settle_buffers(&p);
    const uint64_t bytes = share_memory(schedule, holders);
    if (bytes > frame->most_bytes)
        return pxf_fail(error, PXF_ERROR_LIMIT,
                        "%s: its buffers would take %.0f MB at %dx%d, and may take %.0f",
                        shader->label, (double)bytes / 1e6, frame->size[0], frame->size[1],
                        (double)frame->most_bytes / 1e6);
    return PXF_OK;
}
