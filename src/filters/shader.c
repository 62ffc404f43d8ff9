/* Fragment shaders as a step: its options, and a parameter for each value and picture. */
#include "filters/shader.h"

#include "base/system.h"
#include "shaders/describe.h"

#include <float.h>
#include <string.h>

#define SAMPLER_SUFFIX ".sampler"

static const char *const SAMPLER_MODES[] = {"nearest", "linear", "clamp",  "repeat",
                                            "mirror",  "border", "mipmap", "flip",
                                            "volume",  "cube",   NULL};

static const pxf_param params[] = {
    [SHADER_FILE] = {.info = {.name = "file",
                              .kind = PXF_PARAM_FILE,
                              .help = "A shader, or a list of them to run in turn.",
                              .required = true},
                     .several = true},
    [SHADER_SIZE] = {.info = {.name = "size",
                              .kind = PXF_PARAM_LIST,
                              .help = "The result's width and height; else the input's, or what "
                                      "hooks make of that.",
                              .length = 2,
                              .live = true,
                              PXF_RANGE(1, PXF_MAX_TEXTURE_SIDE),
                              .unit = PXF_UNIT_SIDE},
                     .whole = true},
    [SHADER_SCALE] =
        PXF_PARAM("scale", NUMBER, "The same as a multiple of the input's size.", .live = true,
                  .above_min = true, PXF_RANGE(0, 64), PXF_SLIDER(1, 4), .unit = PXF_UNIT_FACTOR),
    [SHADER_ALPHA] = PXF_PARAM("alpha", CHOICE,
                               "The result's alpha: the shader's, none, the input's, or none after "
                               "showing it over black. If not given, as its convention has it.",
                               PXF_CHOICES("keep", "drop", "input", "black")),
    [SHADER_DEFINE] = {.info = {.name = "define",
                                .kind = PXF_PARAM_TEXT,
                                .help = "A macro, as NAME or \"NAME=VALUE\", or a list of them."},
                       .several = true},
    [SHADER_INCLUDE] = {.info = {.name = "include",
                                 .kind = PXF_PARAM_FILE,
                                 .help = "A folder to search for includes, or a list of them."},
                        .several = true},
    [SHADER_DRAW] =
        PXF_PARAM("draw", BOOL, "Draw even the passes that could run as compute shaders.",
                  .default_text = "false"),
};

/* A word that is no mode is refused later, as the parameter's value. */
static void read_mode(const char *word, pxf_sampler_choice *choice)
{
    enum { FILTERS = 2, ADDRESSES = 4 };
    pxf_shader_sampler *sampler = &choice->sampler;
    if (!word)
        return;
    for (int32_t i = 0; i < FILTERS + ADDRESSES; i++) {
        if (strcmp(word, SAMPLER_MODES[i]) != 0)
            continue;
        if (i < FILTERS)
            sampler->modes.filter = PXF_FILTER_NEAREST + i;
        else
            sampler->modes.address = PXF_ADDRESS_CLAMP + i - FILTERS;
    }
    sampler->mipmaps |= strcmp(word, "mipmap") == 0;
    choice->flips |= strcmp(word, "flip") == 0;
    sampler->type = !strcmp(word, "volume") ? PXF_SAMPLER_3D
                    : !strcmp(word, "cube") ? PXF_SAMPLER_CUBE
                                            : sampler->type;
}

/* They decide how a shader is compiled, so are read before they are declared. */
static void read_samplers(pxf_step *step, pxf_shader_options *options)
{
    pxf_sampler_choice *choices =
        pxf_arena_alloc(&step->arena, (size_t)step->other_key_count + 1, sizeof *choices);
    options->samplers = choices;
    for (int32_t i = 0; choices && i < step->other_key_count; i++) {
        const char *key = step->other_keys[i], *dot = strrchr(key, '.');
        const pxf_setting *value = &step->other_values[i];
        if (!dot || strcmp(dot, SAMPLER_SUFFIX) != 0)
            continue;
        pxf_sampler_choice *choice = &choices[options->sampler_count++];
        choice->name = pxf_arena_printf(&step->arena, "%.*s", (int)(dot - key), key);
        read_mode(value->text, choice);
        for (int32_t k = 0; k < value->item_count; k++)
            read_mode(value->items[k].text, choice);
    }
}

static bool is_written(const pxf_step *step, const char *key)
{
    for (int32_t i = 0; i < step->other_key_count; i++)
        if (strcmp(step->other_keys[i], key) == 0)
            return true;
    return false;
}

/* The shaders of a list share a name's parameter. A whole number will also serve as any number. */
static pxf_status declare(pxf_step *step, const pxf_param *param, int32_t *index, pxf_error *error)
{
    const pxf_param_info *info = &param->info;
    for (*index = step->filter->param_count; *index < step->param_count; ++*index) {
        const pxf_param_info *known = &step->params[*index].info;
        if (strcmp(known->name, info->name) != 0)
            continue;
        const bool are_numbers =
            known->kind <= PXF_PARAM_INTEGER && info->kind <= PXF_PARAM_INTEGER;
        const bool alike = (known->kind == info->kind || are_numbers) &&
                           known->length == info->length && !known->choices == !info->choices;
        if (!alike && is_written(step, info->name))
            return pxf_step_fail(step, -1, error,
                                 "%s is not the same kind of value in all the files: give each a "
                                 "step of its own",
                                 info->name);
        *index = alike ? *index : 0;
        return PXF_OK;
    }
    return pxf_step_declare(step, param, error);
}

static const char *default_text(pxf_arena *arena, const pxf_shader_value *value)
{
    pxf_text text = {0};
    const double first = value->initial ? value->initial[0] : 0;
    if (value->origin || (!value->initial && (value->length > 1 || value->has_initialiser)))
        return NULL;
    if (value->length == 1 && value->kind == PXF_BOOLEAN)
        return first != 0 ? "true" : "false";
    for (int32_t i = 0; i < value->length; i++) {
        pxf_text_add(&text, i ? ", " : value->length > 1 ? "[" : "");
        pxf_text_number(&text, fmax(-FLT_MAX, fmin(i ? value->initial[i] : first, FLT_MAX)));
    }
    pxf_text_add(&text, value->length > 1 ? "]" : "");
    return pxf_arena_take(arena, &text);
}

static void fit_slider(const pxf_shader_value *value, pxf_param_info *info)
{
    const double initial = value->initial ? value->initial[0] : 0;
    const bool is_part = value->origin == PXF_FROM_PROGRESS || value->is_colour;
    const bool ranged = value->min < value->max;
    info->slider_min = ranged && value->min > -FLT_MAX ? value->min
                       : value->kind == PXF_UNSIGNED   ? 0
                                                       : fmin(2 * initial, 0);
    info->slider_max = ranged && value->max < FLT_MAX ? value->max
                       : is_part                      ? 1
                                 : fmax(2 * initial, value->kind == PXF_REAL ? 1 : 16);
    if (value->is_bounded && ranged) {
        info->min = value->min;
        info->max = value->max;
    }
}

static pxf_param describe_value(pxf_step *step, const pxf_shader_value *value)
{
    const bool single = value->length == 1;
    const char *origin = pxf_value_origin_name(value->origin);
    const bool has_free_length = single || value->array || value->origin == PXF_FROM_MOUSE;
    pxf_param_info info = {
        .name = value->name,
        .help = value->help
                    ? value->help
                    : pxf_arena_printf(&step->arena, "The shader's %s%s%s.", value->type,
                                       origin ? "; if not given, the " : "", origin ? origin : ""),
        .kind = !single                      ? PXF_PARAM_LIST
                : value->kind == PXF_REAL    ? PXF_PARAM_NUMBER
                : value->kind == PXF_BOOLEAN ? PXF_PARAM_BOOL
                                             : PXF_PARAM_INTEGER,
        .live = value->form == PXF_AS_UNIFORM,
        .default_text = default_text(&step->arena, value),
        .choices = single ? value->labels : NULL,
        .length = has_free_length ? 0 : value->length,
        .automatic = origin,
        .is_event = value->is_event,
        .unit = value->origin == PXF_FROM_MOUSE && !pxf_mouse_is_fraction(value) ? PXF_UNIT_LENGTH
                                                                                 : PXF_UNIT_NONE,
        .label = value->label,
        .choice_numbers = single && value->labels ? value->labelled : NULL};
    fit_slider(value, &info);
    if (value->is_colour) {
        info.kind = PXF_PARAM_COLOR;
        info.length = 0;
        info.min = -FLT_MAX;
        info.max = FLT_MAX;
    }
    return (pxf_param){.info = info, .whole = value->kind != PXF_REAL};
}

static bool is_mentioned(const pxf_shader *shader, const char *name)
{
    for (const pxf_shader_pass *p = shader->passes; p < shader->passes + shader->pass_count; p++)
        if (p->path && (pxf_code_mentions(&p->code, name) || pxf_code_mentions(&p->vertex, name)))
            return true;
    return false;
}

static pxf_status declare_picture(pxf_step *step, const pxf_shader *shader, int32_t index,
                                  int32_t *param, pxf_error *error)
{
    const pxf_shader_texture *texture = &shader->textures[index];
    const char *sampler = pxf_arena_printf(&step->arena, "%s" SAMPLER_SUFFIX, texture->name);
    const pxf_param modes = {.info = {.name = sampler,
                                      .kind = PXF_PARAM_CHOICE,
                                      .help = "How the picture is sampled: a mode, or a list.",
                                      .choices = SAMPLER_MODES},
                             .several = true};
    const pxf_param picture = PXF_PARAM(texture->name, IMAGE, "A picture for the shader.",
                                        .automatic = index == shader->input ? "input" : NULL);
    int32_t unused;
    /* So that the chain knows all its files before it runs. */
    if (texture->file && !is_written(step, texture->name))
        PXF_TRY(step->resolver->open_image(step->resolver, texture->file, PXF_GIVEN, &unused,
                                           &(pxf_image){0}, error));
    if (is_written(step, sampler))
        PXF_TRY(declare(step, &modes, &unused, error));
    return texture->kind == PXF_TEXTURE_PICTURE && !strchr(texture->name, ' ')
               ? declare(step, &picture, param, error)
               : PXF_OK;
}

/* A host's value that the code never names would only crowd the list. */
static pxf_status declare_all(pxf_step *step, pxf_step_shader *part, pxf_error *error)
{
    const pxf_shader *shader = &part->shader;
    part->value_params =
        pxf_arena_alloc(&step->arena, (size_t)shader->value_count + 1, sizeof(int32_t));
    part->texture_params =
        pxf_arena_alloc(&step->arena, (size_t)shader->texture_count + 1, sizeof(int32_t));
    if (step->arena.failed)
        return pxf_fail_memory(error, shader->label);
    for (int32_t i = 0; i < shader->value_count; i++) {
        const pxf_shader_value *value = &shader->values[i];
        const pxf_param param = describe_value(step, value);
        if (!value->is_hosts || is_written(step, value->name) || is_mentioned(shader, value->name))
            PXF_TRY(declare(step, &param, &part->value_params[i], error));
    }
    for (int32_t i = 0; i < shader->texture_count; i++)
        PXF_TRY(declare_picture(step, shader, i, &part->texture_params[i], error));
    return PXF_OK;
}

static pxf_status open_runner(pxf_step *step, pxf_step_shader *part, pxf_error *error)
{
    pxf_resolver *resolver = step->resolver;
    const pxf_shader *shader = &part->shader;
    pxf_gpu *gpu;
    const pxf_status status = resolver->open_gpu(resolver, PXF_API_OPENGL, &gpu, error);
    if (status != PXF_OK) {
        pxf_error_prefix(error, "%s is GLSL", shader->label);
        return status;
    }
    const pxf_device_info *device = pxf_gpu_describe(gpu);
    const pxf_event event = {
        .kind = PXF_EVENT_KERNEL_LOADING, .name = shader->label, .device = device};
    pxf_event_send(&resolver->listener, &resolver->log, event, PXF_LOG_KERNEL_LOADING "%s",
                   event.name);
    part->most_bytes = device->memory_bytes && !device->software ? device->memory_bytes
                                                                 : pxf_physical_memory() / 2;
    return pxf_shaders->open(shader, gpu, &part->runner, error);
}

static pxf_status open_shader(pxf_step *step, pxf_error *error)
{
    pxf_shader_step *state = step->state = pxf_arena_alloc(&step->arena, 1, sizeof *state);
    const char *const *paths = pxf_step_texts(step, SHADER_FILE);
    pxf_shader_options options = {.defines = pxf_step_texts(step, SHADER_DEFINE),
                                  .includes = pxf_step_texts(step, SHADER_INCLUDE)};
    read_samplers(step, &options);
    if (step->arena.failed)
        return pxf_fail_memory(error, "a shader");
    if (!*paths || step->values[SHADER_FILE].item_count > PXF_MAX_SHADER_FILES)
        return pxf_step_fail(step, SHADER_FILE, error, "give 1 to %d files", PXF_MAX_SHADER_FILES);
    for (int32_t taken = 0; *paths; paths += taken) {
        pxf_step_shader *part = &state->shaders[state->count++];
        PXF_TRY(pxf_shader_open(&part->shader, step->resolver, paths, &options, &taken, error));
        PXF_TRY(declare_all(step, part, error));
        PXF_TRY(open_runner(step, part, error));
        step->remembers |= pxf_shader_remembers(&part->shader);
    }
    return PXF_OK;
}

static void close_shader(pxf_step *step)
{
    pxf_shader_step *state = step->state;
    for (int32_t i = 0; state && i < state->count; i++) {
        if (state->shaders[i].runner)
            pxf_shaders->close(state->shaders[i].runner);
        pxf_shader_free(&state->shaders[i].shader);
    }
}

pxf_given_numbers *pxf_shader_step_values(const pxf_step *step, const pxf_step_shader *part,
                                          pxf_arena *arena)
{
    const pxf_shader *shader = &part->shader;
    pxf_given_numbers *all = pxf_arena_alloc(arena, (size_t)shader->value_count + 1, sizeof *all);
    for (int32_t i = 0; all && i < shader->value_count; i++) {
        const pxf_setting *value = &step->values[part->value_params[i]];
        if (!part->value_params[i] || !value->given)
            continue;
        const pxf_shader_value *described = &shader->values[i];
        if (value->choice < 0)
            all[i] = (pxf_given_numbers){
                pxf_arena_copy(arena, value->numbers, (size_t)value->count, sizeof(double)),
                value->count};
        for (int32_t k = 0; value->choice >= 0 && described->labels[k]; k++)
            if (strcmp(described->labels[k], value->text) == 0)
                all[i] = (pxf_given_numbers){&described->labelled[k], 1};
    }
    return arena->failed ? NULL : all;
}

/* Passes that depend on sizes are compiled when those are known. */
static pxf_status check_part(pxf_step *step, const pxf_step_shader *part, pxf_arena *scratch,
                             pxf_error *error)
{
    const pxf_shader *shader = &part->shader;
    const pxf_given_numbers *values = pxf_shader_step_values(step, part, scratch);
    if (!values)
        return pxf_fail_memory(error, shader->label);
    for (int32_t i = 0; i < shader->value_count; i++) {
        const int32_t param = part->value_params[i];
        if (values[i].count > shader->values[i].length)
            return pxf_step_fail(step, param, error, "%s takes at most %d numbers",
                                 shader->values[i].name, shader->values[i].length);
        if (param && step->values[param].given && !values[i].numbers)
            return pxf_step_fail(step, param, error, "%s has no such %s", shader->label,
                                 shader->values[i].name);
    }
    for (int32_t i = 0; i < shader->pass_count; i++)
        if (shader->passes[i].path && !shader->passes[i].fetches)
            PXF_TRY(pxf_shaders->prepare(part->runner, i, 0,
                                         pxf_step_number(step, SHADER_DRAW) != 0, values, error));
    return PXF_OK;
}

static pxf_status check_shader(pxf_step *step, pxf_error *error)
{
    const pxf_shader_step *state = step->state;
    if (pxf_step_has(step, SHADER_SIZE) && pxf_step_has(step, SHADER_SCALE))
        return pxf_step_fail(step, SHADER_SCALE, error, "give size or scale, and not both");
    pxf_arena scratch = {0};
    pxf_status status = PXF_OK;
    for (int32_t i = 0; status == PXF_OK && i < state->count; i++)
        status = check_part(step, &state->shaders[i], &scratch, error);
    pxf_arena_free(&scratch);
    return status;
}

const pxf_filter pxf_filter_shader = {
    .info = {.name = "shader",
             .group = "custom",
             .summary = "Runs a Shadertoy, an ISF shader, a GL transition or mpv hooks",
             .help = "The convention is known from the file. Any value or picture that the shader "
                     "has is set by its name, and `NAME.sampler` says how a picture is sampled; "
                     "where that hides an option, host.NAME reaches the option. A shader is code, "
                     "and runs with your rights.",
             .example = "shader(\"ripple.glsl\")"},
    PXF_PARAMS(params),
    .open = open_shader,
    .close = close_shader,
    .check = check_shader,
    .lower = pxf_shader_step_lower,
    .rescales = true,
    .scatters = true,
    .runs_alone = true,
};
