/* A user's compute kernel as a step: its options, and a parameter for each name that it declares.
 */
#include "filters/kernel.h"

#include "kernels/values.h"

#include <string.h>

#define LAYOUTS                                                                                    \
    PXF_CHOICES("gray8", "rgb8", "bgr8", "rgba8", "bgra8", "gray16", "rgb16", "bgr16", "rgba16",   \
                "bgra16", "grayf", "rgbf", "bgrf", "rgbaf", "bgraf")

#define AXES_PARAM(name_, help_, ...)                                                              \
    {                                                                                              \
        .info = {.name = (name_), .kind = PXF_PARAM_LIST, .help = (help_), __VA_ARGS__},           \
        .whole = true                                                                              \
    }

static const pxf_param params[] = {
    [KERNEL_FILE] =
        PXF_PARAM("file", FILE, "Source in OpenCL C, CUDA, GLSL or HLSL.", .required = true),
    [KERNEL_ENTRY] = PXF_PARAM("entry", TEXT, "One of the file's kernels; the first if not given."),
    [KERNEL_SIZE] = AXES_PARAM("size", "The result's width and height; else the input's.",
                               .length = 2, .live = true, PXF_RANGE(1, PXF_MAX_SIDE)),
    [KERNEL_LAYOUT] = PXF_PARAM(
        "layout", CHOICE, "The pixels in raw buffers; else four of a buffer's elements.", LAYOUTS),
    [KERNEL_OUT_LAYOUT] =
        PXF_PARAM("out_layout", CHOICE, "The same for the result, where that differs.", LAYOUTS),
    [KERNEL_GRID] = AXES_PARAM("grid", "Work items along 1 to 3 axes; else one for each pixel.",
                               .live = true, PXF_RANGE(1, INT32_MAX)),
    [KERNEL_GROUP] =
        AXES_PARAM("group", "Work items in a group, along 1 to 3 axes.", PXF_RANGE(1, 65536)),
    [KERNEL_DEFINE] = {.info = {.name = "define",
                                .kind = PXF_PARAM_TEXT,
                                .help = "A macro, as NAME or \"NAME=VALUE\", or a list of them."},
                       .several = true},
    [KERNEL_INCLUDE] = {.info = {.name = "include",
                                 .kind = PXF_PARAM_FILE,
                                 .help = "A folder to search for includes, or a list of them."},
                        .several = true},
    [KERNEL_FLIP_Y] = PXF_PARAM("flip_y", BOOL, "Make row 0 the bottom one, as Unity does.",
                                .default_text = "false"),
    [KERNEL_ALPHA] =
        PXF_PARAM("alpha", CHOICE,
                  "The result's alpha: the kernel's, none, or the input's. If not given, "
                  "the kernel's where the input has any.",
                  PXF_CHOICES("keep", "drop", "input")),
    [KERNEL_SAMPLER] = {.info = {.name = "sampler",
                                 .kind = PXF_PARAM_CHOICE,
                                 .help = "A mode for all samplers, or a list of them.",
                                 PXF_CHOICES("nearest", "linear", "clamp", "repeat", "mirror",
                                             "border", "normalized")},
                        .several = true},
    [KERNEL_REPEAT] =
        PXF_PARAM("repeat", INTEGER, "How often it runs, each time on its last result.",
                  .default_text = "1", .live = true, PXF_RANGE(1, 1000), PXF_SLIDER(1, 32)),
    [KERNEL_INPUT] = PXF_PARAM(
        "input", TEXT, "The image or buffer that gets the input, where its use does not show it."),
    [KERNEL_OUTPUT] = PXF_PARAM("output", TEXT, "The one that holds the result."),
};

static const char *const *texts_of(pxf_step *step, int32_t param)
{
    const pxf_setting *value = &step->values[param];
    const char **texts =
        pxf_arena_alloc(&step->arena, (size_t)value->item_count + 2, sizeof *texts);
    for (int32_t i = 0; texts && value->given && i < (value->text ? 1 : value->item_count); i++)
        texts[i] = value->text ? value->text : value->items[i].text;
    return texts;
}

void pxf_kernel_step_axes(const pxf_step *step, int32_t param, int32_t axes[3])
{
    const pxf_setting *value = &step->values[param];
    for (int32_t axis = 0; axis < 3; axis++)
        axes[axis] = !value->given ? 0 : axis < value->count ? (int32_t)value->numbers[axis] : 1;
}

static pxf_status open_entry(pxf_step *step, pxf_error *error)
{
    pxf_kernel_step *kernel = step->state;
    const pxf_setting *name = &step->values[KERNEL_ENTRY];
    pxf_kernel_step_axes(step, KERNEL_GROUP, kernel->group);
    pxf_status status = pxf_entry_open(&kernel->entry, &kernel->source, step->resolver,
                                       name->given ? name->text : NULL, kernel->group, error);
    if (status == PXF_ERROR_CHAIN)
        step->blamed = KERNEL_ENTRY;
    return status;
}

static pxf_param describe_value(pxf_arena *arena, const pxf_variable *variable)
{
    const pxf_numbers *type = &variable->numbers;
    bool single = variable->info.length == 1;
    pxf_param_info info = {.kind = !single                     ? PXF_PARAM_LIST
                                   : type->kind == PXF_REAL    ? PXF_PARAM_NUMBER
                                   : type->kind == PXF_BOOLEAN ? PXF_PARAM_BOOL
                                                               : PXF_PARAM_INTEGER,
                           .help =
                               pxf_arena_printf(arena, "The kernel's %s%s%s.", variable->info.type,
                                                variable->automatic ? "; if not given, the " : "",
                                                variable->automatic ? variable->info.binding : ""),
                           .live = true,
                           .length = single || type->length > 1 ? 0 : variable->info.length,
                           .slider_min = variable->info.slider_min,
                           .slider_max = variable->info.slider_max};
    if (!variable->automatic && (single || variable->initial))
        info.default_text = variable->info.binding;
    if (info.slider_min == info.slider_max) {
        double initial = variable->initial ? variable->initial[0] : 0;
        info.slider_min = type->kind == PXF_UNSIGNED ? 0 : fmin(2 * initial, 0);
        info.slider_max = fmax(2 * initial, type->kind == PXF_REAL ? 1 : 16);
    }
    return (pxf_param){.info = info, .whole = type->kind != PXF_REAL};
}

/* Under the name by which the chain sets it, since a member of a block has several. */
static pxf_status declare_variable(pxf_step *step, int32_t index, pxf_error *error)
{
    pxf_kernel_step *kernel = step->state;
    const pxf_variable *variable = &kernel->entry.variables[index];
    bool buffer = variable->info.kind == PXF_VARIABLE_BUFFER;
    pxf_param param = {
        .info = {.kind = PXF_PARAM_IMAGE,
                 .help = buffer ? "A second image, or a list of numbers, for the kernel's buffer."
                                : "A second image for the kernel."},
        .anything = buffer};
    if (variable->info.kind == PXF_VARIABLE_VALUE)
        param = describe_value(&step->arena, variable);
    else if (!pxf_variable_holds_pixels(variable))
        return PXF_OK;
    param.info.name = variable->info.name;
    if (pxf_variable_holds_pixels(variable) ? strcmp(variable->info.binding, "zeros") != 0
                                            : variable->automatic != NULL)
        param.info.automatic = variable->info.binding;
    for (int32_t i = 0; i < step->other_key_count; i++)
        if (pxf_entry_find(&kernel->entry, step->other_keys[i]) == index)
            param.info.name = step->other_keys[i];
    kernel->params[index] = step->param_count;
    return pxf_step_declare(step, &param, error);
}

/* Compilers drop what is not used, and setting that is no mistake. */
static pxf_status declare_unused(pxf_step *step, const char *key, pxf_error *error)
{
    const pxf_entry *entry = &((pxf_kernel_step *)step->state)->entry;
    if (pxf_entry_find(entry, key) >= 0 || !pxf_entry_declares(entry, key))
        return PXF_OK;
    pxf_log_write(&entry->log, PXF_LOG_NOTICE, "%s declares %s, but does not use it", entry->label,
                  key);
    pxf_param param = {.info = {.name = key,
                                .kind = PXF_PARAM_TEXT,
                                .live = true,
                                .help = "The kernel does not use this."},
                       .anything = true};
    return pxf_step_declare(step, &param, error);
}

static pxf_status open_kernel(pxf_step *step, pxf_error *error)
{
    pxf_kernel_step *kernel = step->state = pxf_arena_alloc(&step->arena, 1, sizeof *kernel);
    const char *const *defines = texts_of(step, KERNEL_DEFINE);
    const char *const *includes = texts_of(step, KERNEL_INCLUDE);
    if (!kernel || !defines || !includes)
        return pxf_fail_memory(error, "a kernel");
    PXF_TRY(pxf_source_load(&kernel->source, step->resolver, step->values[KERNEL_FILE].text,
                            defines, includes, error));
    PXF_TRY(open_entry(step, error));
    int32_t count = kernel->entry.variable_count;
    kernel->params = pxf_arena_alloc(&step->arena, (size_t)count + 1, sizeof *kernel->params);
    if (!kernel->params)
        return pxf_fail_memory(error, "a kernel");
    for (int32_t i = 0; i < count; i++)
        PXF_TRY(declare_variable(step, i, error));
    for (int32_t i = 0; i < step->other_key_count; i++)
        PXF_TRY(declare_unused(step, step->other_keys[i], error));
    return PXF_OK;
}

static void close_kernel(pxf_step *step)
{
    pxf_kernel_step *kernel = step->state;
    if (!kernel)
        return;
    pxf_entry_close(&kernel->entry);
    pxf_source_free(&kernel->source);
}

const pxf_setting *pxf_kernel_step_given(const pxf_step *step, int32_t variable)
{
    int32_t param = ((const pxf_kernel_step *)step->state)->params[variable];
    return param && step->values[param].given ? &step->values[param] : NULL;
}

static pxf_status check_axes(pxf_step *step, int32_t param, int32_t most, pxf_error *error)
{
    const pxf_setting *value = &step->values[param];
    bool whole = !value->given || value->count <= most;
    for (int32_t i = 0; value->given && i < value->count; i++)
        whole &= value->numbers[i] == floor(value->numbers[i]);
    return whole ? PXF_OK
                 : pxf_step_fail(step, param, error, "%s must be at most %d whole numbers",
                                 step->params[param].info.name, most);
}

static pxf_status check_role(pxf_step *step, int32_t param, int32_t *role, pxf_error *error)
{
    const pxf_entry *entry = &((pxf_kernel_step *)step->state)->entry;
    const pxf_setting *value = &step->values[param];
    *role = value->given ? pxf_entry_find(entry, value->text) : -1;
    const pxf_variable *found = *role < 0 ? NULL : &entry->variables[*role];
    bool output = param == KERNEL_OUTPUT;
    if (!value->given || (found && pxf_variable_holds_pixels(found) &&
                          (output ? found->info.written : found->info.read)))
        return PXF_OK;
    return pxf_step_fail(step, param, error, "%s %s no image or buffer called %s", entry->label,
                         output ? "writes" : "reads", value->text);
}

static pxf_status check_variable(pxf_step *step, int32_t index, pxf_error *error)
{
    const pxf_kernel_step *kernel = step->state;
    const pxf_variable *variable = &kernel->entry.variables[index];
    const pxf_setting *value = pxf_kernel_step_given(step, index);
    if (!value || pxf_kernel_setting_is_image(variable, value))
        return PXF_OK;
    pxf_status status =
        pxf_values_check(variable, value->numbers, value->count, PXF_ERROR_CHAIN, error);
    if (status != PXF_OK)
        step->blamed = kernel->params[index];
    return status;
}

static pxf_status check_kernel(pxf_step *step, pxf_error *error)
{
    pxf_kernel_step *kernel = step->state;
    PXF_TRY(check_axes(step, KERNEL_SIZE, 2, error));
    PXF_TRY(check_axes(step, KERNEL_GRID, 3, error));
    PXF_TRY(check_axes(step, KERNEL_GROUP, 3, error));
    int32_t group[3], variable_count = kernel->entry.variable_count;
    pxf_kernel_step_axes(step, KERNEL_GROUP, group);
    /* The "group" that the kernel was opened with has turned out to be one of its own names. */
    if (memcmp(group, kernel->group, sizeof group) != 0) {
        pxf_entry_close(&kernel->entry);
        PXF_TRY(open_entry(step, error));
        if (kernel->entry.variable_count != variable_count)
            return pxf_step_fail(step, -1, error, "give host.group beside the kernel's own group");
    }
    for (int32_t i = 0; i < variable_count; i++)
        PXF_TRY(check_variable(step, i, error));
    PXF_TRY(check_role(step, KERNEL_INPUT, &kernel->fixed.input, error));
    return check_role(step, KERNEL_OUTPUT, &kernel->fixed.output, error);
}

const pxf_filter pxf_filter_kernel = {
    .info = {.name = "kernel",
             .group = "custom",
             .summary = "Runs your own OpenCL C, CUDA, GLSL or HLSL compute kernel",
             .help =
                 "The image that the kernel reads gets the input, and the one that it writes is "
                 "the result. Any name that it declares sets that value or, given a file, binds a "
                 "second image; where that hides an option, host.NAME reaches the option. A kernel "
                 "is code, and runs with your rights.",
             .example = "kernel(\"invert.cl\")"},
    PXF_PARAMS(params),
    .open = open_kernel,
    .close = close_kernel,
    .check = check_kernel,
    .lower = pxf_kernel_step_lower,
    .scatters = true,
    .runs_alone = true,
};
