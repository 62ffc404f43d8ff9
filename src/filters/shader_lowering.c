/* A shader in the graph: a store for each picture that it reads, one foreign pass, and a load. */
#include "filters/scale.h"
#include "filters/shader.h"

#include <float.h>

/* It lives in the graph's arena, as does all that it points at but the runner. */
typedef struct shader_pass {
    pxf_foreign foreign;
    pxf_shader_runner *runner;
    pxf_shader_schedule schedule;
    pxf_shader_launch launch;
    pxf_memory **pictures;
    int32_t input_count, receivers[PXF_MAX_FOREIGN_INPUTS]; /* the texture that gets each */
} shader_pass;

typedef struct shader_lowering {
    const pxf_lowering *l;
    pxf_step_shader *part;
    const pxf_shader *shader;
    pxf_shader_frame frame;
    pxf_picture *pictures; /* for each texture; without a width if it has none */
    shader_pass *pass;
    pxf_error *error;
} shader_lowering;

static pxf_status run_pass(const pxf_foreign *foreign, struct pxf_queue *queue,
                           const pxf_view *inputs, const pxf_view *output, const pxf_clock *clock,
                           pxf_error *error)
{
    const shader_pass *pass = (const shader_pass *)foreign;
    pxf_shader_launch launch = pass->launch;
    for (int32_t i = 0; i < pass->input_count; i++)
        pass->pictures[pass->receivers[i]] = inputs[i].memory;
    launch.result = output->memory;
    launch.clock = *clock;
    return pxf_shaders->launch(pass->runner, queue, &launch, error);
}

/* The lowering of the step, for another of its pictures. */
static pxf_lowering beside(const shader_lowering *s, pxf_picture *picture)
{
    pxf_lowering l = *s->l;
    l.picture = picture;
    return l;
}

static void flip(const shader_lowering *s, pxf_picture *picture)
{
    const pxf_lowering l = beside(s, picture);
    pxf_picture_move(&l, (pxf_remap){.step = {1, -1}, .offset = {0, picture->height - 1}},
                     picture->width, picture->height);
}

static pxf_status scale(const shader_lowering *s, pxf_picture *picture, double width, double height)
{
    const pxf_lowering l = beside(s, picture);
    return picture->width == width && picture->height == height
               ? PXF_OK
               : pxf_picture_scale(&l,
                                   (pxf_scaling){.method = PXF_RESAMPLE_LANCZOS, .antialias = true},
                                   width, height, s->error);
}

static pxf_status cover(const shader_lowering *s, pxf_picture *picture)
{
    const int32_t *size = s->frame.size;
    const double factor = fmax((double)size[0] / picture->width, (double)size[1] / picture->height);
    PXF_TRY(scale(s, picture, fmax(round(picture->width * factor), size[0]),
                  fmax(round(picture->height * factor), size[1])));
    const pxf_lowering l = beside(s, picture);
    if (picture->width != size[0] || picture->height != size[1])
        pxf_picture_move(&l,
                         (pxf_remap){.step = {1, 1},
                                     .offset = {(picture->width - size[0]) / 2,
                                                (picture->height - size[1]) / 2}},
                         size[0], size[1]);
    return PXF_OK;
}

static pxf_status find_picture(const shader_lowering *s, int32_t index)
{
    const pxf_lowering *l = s->l;
    const pxf_shader_texture *texture = &s->shader->textures[index];
    const int32_t param = s->part->texture_params[index];
    pxf_picture *picture = &s->pictures[index];
    const pxf_setting file = {.form = PXF_FORM_STRING, .text = texture->file, .choice = -1};
    if (param && l->step->values[param].given)
        PXF_TRY(pxf_step_picture(l, param, -1, picture, s->error));
    else if (index == s->shader->input)
        *picture = *l->picture;
    else if (texture->file)
        PXF_TRY(l->pictures->find(l->pictures, &file, l->picture, picture, s->error));
    else if (texture->is_required)
        return pxf_step_fail(l->step, -1, s->error,
                             "%s needs a second picture: give %s=\"FILE\" or %s=$name",
                             s->shader->label, texture->name, texture->name);
    return picture->width && texture->covers ? cover(s, picture) : PXF_OK;
}

/* With four numbers it is Shadertoy's: where it was last held, and where it was pressed. The signs
 * of those say whether it is held, and whether that is new. Any other follows the pointer. */
static void fill_mouse(const shader_lowering *s, const pxf_shader_value *value, double numbers[4])
{
    const pxf_pointer *pointer = s->l->pointer;
    const bool clicks = value->length == 4;
    const pxf_point places[] = {clicks ? pointer->held_at : pointer->at, pointer->pressed_at};
    for (int32_t i = 0; i < 4 && (!clicks || pointer->was_pressed); i++) {
        const double y = s->shader->convention->bottom_up ? 1 - places[i / 2].y : places[i / 2].y;
        const double part = i % 2 ? y : places[i / 2].x;
        numbers[i] = pxf_mouse_is_fraction(value) ? part : floor(part * s->frame.size[i % 2]);
    }
    if (!clicks || !pointer->was_pressed)
        return;
    numbers[2] = copysign(fmax(numbers[2], FLT_EPSILON), pointer->is_held ? 1 : -1);
    numbers[3] = copysign(fmax(numbers[3], FLT_EPSILON), pointer->is_new ? 1 : -1);
}

static void give_mouse(const shader_lowering *s, pxf_given_numbers *values, pxf_arena *arena)
{
    for (int32_t i = 0; s->l->pointer && i < s->shader->value_count; i++) {
        const pxf_shader_value *value = &s->shader->values[i];
        double *numbers = value->origin == PXF_FROM_MOUSE && !values[i].numbers
                              ? pxf_arena_alloc(arena, 4, sizeof *numbers)
                              : NULL;
        if (!numbers)
            continue;
        fill_mouse(s, value, numbers);
        values[i] =
            (pxf_given_numbers){numbers, value->length == 4 ? 4 : PXF_MIN(value->length, 2)};
    }
}

static pxf_status plan(shader_lowering *s, const pxf_picture *first, double usual_scale)
{
    const pxf_step *step = s->l->step;
    pxf_arena *arena = pxf_graph_arena(s->l->graph);
    const size_t textures = (size_t)s->shader->texture_count;
    int32_t(*sizes)[2] = pxf_arena_alloc(arena, textures, sizeof *sizes);
    s->pictures = pxf_arena_alloc(arena, textures, sizeof *s->pictures);
    s->pass = pxf_arena_alloc(arena, 1, sizeof *s->pass);
    pxf_given_numbers *values = pxf_shader_step_values(step, s->part, arena);
    s->frame = (pxf_shader_frame){.is_asked = pxf_step_has(step, SHADER_SIZE) ||
                                              pxf_step_has(step, SHADER_SCALE),
                                  .is_deep = s->l->input->type != PXF_U8,
                                  .values = values,
                                  .pictures = (const int32_t(*)[2])sizes,
                                  .most_bytes = s->part->most_bytes};
    if (!sizes || !s->pictures || !s->pass || !values)
        return pxf_fail_memory(s->error, s->shader->label);
    const pxf_picture *model = s->frame.is_asked ? first : s->l->picture;
    const double factor =
        pxf_step_has(step, SHADER_SCALE) ? pxf_step_number(step, SHADER_SCALE) : usual_scale;
    const double *size = pxf_step_has(step, SHADER_SIZE)
                             ? step->values[SHADER_SIZE].numbers
                             : (double[]){model->width * factor, model->height * factor};
    PXF_TRY(pxf_check_size(s->l->step, size[0], size[1], s->error));
    for (int32_t axis = 0; axis < 2; axis++)
        s->frame.size[axis] = (int32_t)pxf_whole_side(size[axis]);
    give_mouse(s, values, arena);
    for (int32_t i = 0; i < s->shader->texture_count; i++) {
        PXF_TRY(find_picture(s, i));
        sizes[i][0] = s->pictures[i].width;
        sizes[i][1] = s->pictures[i].height;
    }
    return pxf_shader_plan(s->shader, &s->frame, arena, &s->pass->schedule, s->error);
}

static pxf_image shape_of(const pxf_shader_surface *surface)
{
    return (pxf_image){
        .width = surface->size[0], .height = surface->size[1], .type = PXF_F32, .layout = PXF_RGBA};
}

static pxf_status store_pictures(const shader_lowering *s, int32_t slots[PXF_MAX_FOREIGN_INPUTS])
{
    shader_pass *pass = s->pass;
    for (int32_t i = 0; i < pass->schedule.surface_count; i++) {
        const pxf_shader_surface *surface = &pass->schedule.surfaces[i];
        const pxf_shader_texture *texture = &s->shader->textures[surface->texture];
        const pxf_image shape = shape_of(surface);
        pxf_picture picture = s->pictures[surface->texture];
        if (surface->place != PXF_SURFACE_PICTURE || surface->last_reader < 0)
            continue;
        if (pass->input_count == PXF_MAX_FOREIGN_INPUTS)
            return pxf_step_fail(s->l->step, -1, s->error, "a shader takes at most %d pictures",
                                 PXF_MAX_FOREIGN_INPUTS);
        picture.alpha &= !texture->is_opaque;
        if (s->shader->convention->bottom_up != texture->is_flipped)
            flip(s, &picture);
        pass->foreign.input_is_texture[pass->input_count] = true;
        pass->receivers[pass->input_count] = surface->texture;
        slots[pass->input_count++] = pxf_graph_store(s->l->graph, &picture, &shape);
    }
    return PXF_OK;
}

/* A shader's own host shows NaN as black, and nothing beyond 0 to 1. Floats keep their range. */
static void bound(const shader_lowering *s, pxf_picture *picture)
{
    pxf_graph *graph = s->l->graph;
    const bool clamps =
        s->shader->convention->is_display || !pxf_type_describe(s->l->input->type)->is_float;
    for (int32_t c = 0; c < pxf_picture_channels(picture); c++) {
        const pxf_value value = picture->channel[c];
        picture->channel[c] =
            clamps || c == picture->colours
                ? pxf_clamp(graph, value, 0, 1)
                : pxf_select(graph, pxf_at_most(graph, value, pxf_graph_const(graph, INFINITY)),
                             value, pxf_graph_const(graph, 0));
    }
}

static pxf_status settle_alpha(const shader_lowering *s, pxf_picture *result)
{
    const pxf_picture *input = s->l->picture;
    const int32_t choice = pxf_step_choice(s->l->step, SHADER_ALPHA);
    const pxf_alpha_rule rule =
        choice < 0 ? s->shader->convention->alpha[input->alpha] : (pxf_alpha_rule)choice;
    if (rule == PXF_ALPHA_BLACK)
        pxf_picture_premultiply(s->l->graph, result);
    result->alpha = rule == PXF_ALPHA_KEEP || (rule == PXF_ALPHA_INPUT && input->alpha);
    if (rule != PXF_ALPHA_INPUT || !input->alpha)
        return PXF_OK;
    pxf_picture alpha = {input->width, input->height, 1, false, {input->channel[input->colours]}};
    PXF_TRY(scale(s, &alpha, result->width, result->height));
    result->channel[result->colours] = pxf_clamp(s->l->graph, alpha.channel[0], 0, 1);
    return PXF_OK;
}

static pxf_status add_pass(const shader_lowering *s, int32_t index, pxf_picture *result)
{
    const pxf_lowering *l = s->l;
    shader_pass *pass = s->pass;
    const pxf_shader_schedule *schedule = &pass->schedule;
    pxf_arena *arena = pxf_graph_arena(l->graph);
    pass->runner = s->part->runner;
    pass->pictures = (pxf_memory **)pxf_arena_alloc(arena, (size_t)s->shader->texture_count,
                                                    sizeof(pxf_memory *));
    pass->foreign = (pxf_foreign){.api = PXF_API_OPENGL,
                                  .label = s->shader->label,
                                  .output_is_texture = true,
                                  .run = run_pass};
    pass->launch =
        (pxf_shader_launch){.schedule = schedule,
                            .draws = pxf_step_number(l->step, SHADER_DRAW) != 0,
                            .pictures = pass->pictures,
                            .history = l->step->resolver->history,
                            .history_name = pxf_arena_printf(arena, "%d.%d.%d %s", l->place, index,
                                                             l->band.index, s->shader->label)};
    if (arena->failed)
        return pxf_fail_memory(s->error, s->shader->label);
    for (const pxf_pass_run *run = schedule->runs; run < schedule->runs + schedule->run_count;
         run++)
        PXF_TRY(pxf_shaders->prepare(pass->runner, run->pass, run->aligned, pass->launch.draws,
                                     s->frame.values, s->error));
    int32_t slots[PXF_MAX_FOREIGN_INPUTS];
    const pxf_image shape = shape_of(&schedule->surfaces[schedule->result]);
    PXF_TRY(store_pictures(s, slots));
    *result = pxf_graph_load(
        l->graph, pxf_graph_foreign(l->graph, &pass->foreign, slots, pass->input_count, &shape));
    if (s->shader->convention->bottom_up)
        flip(s, result);
    bound(s, result);
    return settle_alpha(s, result);
}

/* Our own passes alone would only round the picture. */
static bool is_idle(const shader_lowering *s)
{
    const pxf_shader_schedule *schedule = &s->pass->schedule;
    const int32_t *size = schedule->surfaces[schedule->result].size;
    bool idle = size[0] == s->l->picture->width && size[1] == s->l->picture->height;
    for (int32_t i = 0; i < schedule->run_count; i++)
        idle &= !s->shader->passes[schedule->runs[i].pass].path;
    return idle;
}

pxf_status pxf_shader_step_lower(const pxf_lowering *l, pxf_error *error)
{
    pxf_shader_step *state = l->step->state;
    const pxf_picture first = *l->picture;
    for (int32_t i = 0; i < state->count; i++) {
        shader_lowering s = {.l = l,
                             .part = &state->shaders[i],
                             .shader = &state->shaders[i].shader,
                             .error = error};
        pxf_picture result = *l->picture;
        PXF_TRY(plan(&s, &first, s.shader->scale));
        /* A sharpener's condition may ask that nothing is scaled. */
        if (!s.frame.is_asked && is_idle(&s))
            PXF_TRY(plan(&s, &first, 1));
        if (l->scale == 0)
            pxf_shader_step_advise(l->step, s.part, &s.pass->schedule);
        if (!is_idle(&s))
            PXF_TRY(add_pass(&s, i, &result));
        *l->picture = result;
    }
    return PXF_OK;
}
