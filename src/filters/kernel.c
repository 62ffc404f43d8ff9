/* A user's compute kernel as a step: its options, and the checks of their values. */
#include "filters/kernel.h"

#include "base/nearest.h"
#include "base/scan.h"
#include "kernels/element.h"
#include "kernels/values.h"

#define LAYOUTS                                                                                    \
    PXF_CHOICES("gray8", "rgb8", "bgr8", "rgba8", "bgra8", "gray16", "rgb16", "bgr16", "rgba16",   \
                "bgra16", "grayf", "rgbf", "bgrf", "rgbaf", "bgraf")

#define AXES_PARAM(name_, help_, ...)                                                              \
    {                                                                                              \
        .info = {.name = (name_), .kind = PXF_PARAM_LIST, .help = (help_), __VA_ARGS__},           \
        .whole = true                                                                              \
    }

#define WORDS_PARAM(name_, help_)                                                                  \
    {                                                                                              \
        .info = {.name = (name_), .kind = PXF_PARAM_TEXT, .help = (help_)}, .several = true        \
    }

static const pxf_param params[] = {
    [KERNEL_FILE] =
        PXF_PARAM("file", FILE, "Source in OpenCL C, CUDA, GLSL or HLSL.", .required = true),
    [KERNEL_ENTRY] = WORDS_PARAM(
        "entry", "One of the file's kernels, or a list to run in order; else the first."),
    [KERNEL_SIZE] =
        AXES_PARAM("size", "The result's width and height; else the input's.", .length = 2,
                   .live = true, PXF_RANGE(1, PXF_MAX_SIDE), .unit = PXF_UNIT_SIDE),
    [KERNEL_LAYOUT] = PXF_PARAM(
        "layout", CHOICE, "The pixels in raw buffers; else four of a buffer's elements.", LAYOUTS),
    [KERNEL_OUT_LAYOUT] =
        PXF_PARAM("out_layout", CHOICE, "The same for the result, where that differs.", LAYOUTS),
    [KERNEL_GRID] = AXES_PARAM("grid", "Work items along 1 to 3 axes; else one for each pixel.",
                               .live = true, PXF_RANGE(1, INT32_MAX)),
    [KERNEL_GROUP] =
        AXES_PARAM("group", "Work items in a group, along 1 to 3 axes.", PXF_RANGE(1, 65536)),
    [KERNEL_DEFINE] =
        WORDS_PARAM("define", "A macro, as NAME or \"NAME=VALUE\", or a list of them."),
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
    [KERNEL_INIT] =
        WORDS_PARAM("init", "A kernel, or a list of them, to run before the first frame."),
    [KERNEL_KEEP] = WORDS_PARAM("keep", "The images and buffers that last from frame to frame."),
    [KERNEL_OVER] = PXF_PARAM("over", BOOL, "Start the result as the input, to draw on it.",
                              .default_text = "false"),
};

static pxf_status open_kernel(pxf_step *step, pxf_error *error)
{
    pxf_kernel_step *kernel = step->state = pxf_arena_alloc(&step->arena, 1, sizeof *kernel);
    const char *const *defines = pxf_step_texts(step, KERNEL_DEFINE);
    const char *const *includes = pxf_step_texts(step, KERNEL_INCLUDE);
    if (!kernel || !defines || !includes)
        return pxf_fail_memory(error, "a kernel");
    PXF_TRY(pxf_source_load(&kernel->source, step->resolver, step->values[KERNEL_FILE].text,
                            defines, includes, error));
    PXF_TRY(pxf_kernel_program_open(step, error));
    const pxf_entry *first = &kernel->entries->compiled;
    const char **names =
        (const char **)pxf_arena_alloc(&step->arena, (size_t)first->name_count + 1, sizeof *names);
    for (int32_t i = 0; names && i < first->name_count; i++)
        names[i] = pxf_arena_printf(&step->arena, "%s", first->names[i]);
    step->params[KERNEL_ENTRY].info.suggestions = names;
    return step->arena.failed ? pxf_fail_memory(error, "a kernel")
                              : pxf_kernel_declare(step, error);
}

/* On a smaller picture, a kernel that is not told its size would run past the ends of buffers. */
static bool needs_true_pixels(const pxf_step *step)
{
    const pxf_kernel_step *kernel = step->state;
    bool is_fixed = step->values[KERNEL_GRID].given, has_buffer = false, is_told = false;
    for (int32_t i = 0; i < kernel->entry_count; i++)
        is_fixed |= kernel->entries[i].grid_param != 0;
    for (int32_t i = 0; i < kernel->object_count; i++) {
        const pxf_variable *variable = pxf_kernel_variable_of(kernel, i);
        const bool is_size = variable->automatic && strcmp(variable->info.binding, "time") != 0 &&
                             strcmp(variable->info.binding, "frame") != 0;
        has_buffer |= variable->info.kind == PXF_VARIABLE_BUFFER;
        is_told |= is_size;
        is_fixed |= is_size && pxf_kernel_given(step, kernel->objects[i].param);
    }
    return is_fixed || (has_buffer && !is_told);
}

static void close_kernel(pxf_step *step)
{
    pxf_kernel_step *kernel = step->state;
    if (!kernel)
        return;
    pxf_kernel_program_close(kernel);
    pxf_source_free(&kernel->source);
}

static pxf_status check_axes(pxf_step *step, int32_t param, int32_t most, pxf_error *error)
{
    const pxf_setting *value = pxf_kernel_given(step, param);
    bool whole = !value || value->count <= most;
    for (int32_t i = 0; value && i < value->count; i++)
        whole &= value->numbers[i] == floor(value->numbers[i]);
    return whole ? PXF_OK
                 : pxf_step_fail(step, param, error, "%s must be at most %d whole numbers",
                                 step->params[param].info.name, most);
}

static pxf_status check_all_axes(pxf_step *step, pxf_error *error)
{
    const pxf_kernel_step *kernel = step->state;
    PXF_TRY(check_axes(step, KERNEL_SIZE, 2, error));
    PXF_TRY(check_axes(step, KERNEL_GRID, 3, error));
    PXF_TRY(check_axes(step, KERNEL_GROUP, 3, error));
    for (int32_t i = 0; i < kernel->entry_count; i++) {
        PXF_TRY(check_axes(step, kernel->entries[i].grid_param, 3, error));
        PXF_TRY(check_axes(step, kernel->entries[i].group_param, 3, error));
    }
    for (int32_t i = 0; i < kernel->object_count; i++)
        PXF_TRY(check_axes(step, kernel->objects[i].extent, 2, error));
    return PXF_OK;
}

static pxf_status check_role(pxf_step *step, int32_t param, int32_t *role, pxf_error *error)
{
    const pxf_kernel_step *kernel = step->state;
    const pxf_setting *value = &step->values[param];
    const bool output = param == KERNEL_OUTPUT;
    *role = value->given ? pxf_kernel_find_object(kernel, value->text) : -1;
    if (!value->given)
        return PXF_OK;
    const pxf_variable *found = *role < 0 ? NULL : pxf_kernel_variable_of(kernel, *role);
    if (!found || !pxf_variable_holds_pixels(found) || kernel->objects[*role].block ||
        !(output ? found->info.written || kernel->objects[*role].written
                 : found->info.read || kernel->objects[*role].read))
        return pxf_step_fail(step, param, error, "%s %s no image or buffer called %s",
                             pxf_kernel_label(kernel), output ? "writes" : "reads", value->text);
    const int32_t extent = kernel->objects[*role].extent;
    if (pxf_kernel_given(step, extent) && (!output || found->info.kind == PXF_VARIABLE_BUFFER))
        return pxf_step_fail(step, extent, error, "%s holds the %s, so has the size of that",
                             value->text, output ? "result" : "input");
    return PXF_OK;
}

/* A value must suit its declaration in each entry. */
static pxf_status check_numbers(pxf_step *step, const pxf_kernel_entry *entry, int32_t index,
                                pxf_error *error)
{
    const pxf_kernel_step *kernel = step->state;
    const int32_t object = entry->uses[index].object, param = kernel->objects[object].param;
    const pxf_variable *variable = &entry->compiled.variables[index];
    const pxf_argument start = pxf_kernel_start(step, object);
    if (!pxf_kernel_given(step, param) || pxf_kernel_starts_as_picture(step, object) ||
        start.volume.side ||
        (variable->info.kind != PXF_VARIABLE_VALUE &&
         variable != pxf_kernel_variable_of(kernel, object)))
        return PXF_OK;
    const pxf_status status =
        pxf_values_check(variable, start.numbers, start.count, PXF_ERROR_CHAIN, error);
    if (status != PXF_OK)
        step->blamed = param;
    return status;
}

static pxf_status check_length(pxf_step *step, int32_t index, pxf_error *error)
{
    const pxf_kernel_step *kernel = step->state;
    const pxf_kernel_object *object = &kernel->objects[index];
    const pxf_variable *buffer = pxf_kernel_variable_of(kernel, index);
    const pxf_setting *length = pxf_kernel_given(step, object->extent);
    if (!length || buffer->info.kind != PXF_VARIABLE_BUFFER || object->block)
        return PXF_OK;
    const pxf_gpu *gpu = kernel->entries->compiled.queue->gpu;
    const uint64_t most = gpu->limits.buffer_bytes / pxf_element_bytes(buffer);
    if (length->numbers[0] > (double)most)
        return pxf_step_fail(step, object->extent, error, "%s can have at most %llu elements on %s",
                             object->name, (unsigned long long)most, gpu->info.name);
    if (pxf_kernel_starts_as_picture(step, index))
        return pxf_step_fail(step, object->extent, error,
                             "%s holds a picture, so has the size of that", object->name);
    const int32_t listed = pxf_elements_in(buffer, pxf_kernel_start(step, index).count);
    if (listed > length->numbers[0])
        return pxf_step_fail(step, object->extent, error,
                             "%s is given %d elements, which is more than its length", object->name,
                             listed);
    return PXF_OK;
}

static pxf_status refuse_kept(pxf_step *step, int32_t item, const char *name, pxf_error *error)
{
    const pxf_kernel_step *kernel = step->state;
    pxf_nearest nearest = {.wanted = name, .length = strlen(name)};
    pxf_text message = {0};
    pxf_text_printf(&message, "%s has no image or buffer called %s", pxf_kernel_label(kernel),
                    name);
    for (int32_t i = 0, listed = 0; i < kernel->object_count; i++) {
        const char *known = kernel->objects[i].name;
        if (!pxf_variable_holds_pixels(pxf_kernel_variable_of(kernel, i)))
            continue;
        pxf_text_printf(&message, "%s%s", listed++ ? ", " : ": it has ", known);
        pxf_nearest_offer(&nearest, known, strlen(known));
    }
    pxf_nearest_suggest(&nearest, &message);
    step->blamed = KERNEL_KEEP;
    step->blamed_offset = step->values[KERNEL_KEEP].text ? -1 : item;
    return pxf_fail_text(error, PXF_ERROR_CHAIN, &message);
}

static pxf_status check_state(pxf_step *step, pxf_error *error)
{
    const pxf_kernel_step *kernel = step->state;
    const pxf_setting *kept = &step->values[KERNEL_KEEP], *init = &step->values[KERNEL_INIT];
    if (pxf_kernel_word_count(init) && !kernel->init_count)
        return pxf_step_fail(step, KERNEL_INIT, error, "%s has no kernel '%s'", kernel->source.path,
                             pxf_kernel_word(init, 0)->text);
    for (int32_t i = 0; i < pxf_kernel_word_count(kept); i++) {
        const char *name = pxf_kernel_word(kept, i)->text;
        const int32_t object = pxf_kernel_find_object(kernel, name);
        if (object < 0 || pxf_kernel_holder_of(kernel, object) < 0)
            return refuse_kept(step, i, name, error);
    }
    return PXF_OK;
}

static pxf_status check_kernel(pxf_step *step, pxf_error *error)
{
    pxf_kernel_step *kernel = step->state;
    PXF_TRY(check_all_axes(step, error));
    /* A group is final only now: "group" may have turned out to be one of the kernel's names. */
    PXF_TRY(pxf_kernel_program_regroup(step, error));
    for (int32_t i = 0; i < kernel->object_count; i++)
        PXF_TRY(pxf_kernel_read_file(step, i, error));
    for (int32_t i = 0; i < kernel->entry_count; i++)
        for (int32_t k = 0; k < kernel->entries[i].compiled.variable_count; k++)
            PXF_TRY(check_numbers(step, &kernel->entries[i], k, error));
    for (int32_t i = 0; i < kernel->object_count; i++)
        PXF_TRY(check_length(step, i, error));
    PXF_TRY(check_state(step, error));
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
                 "second image; where that hides an option, host.NAME reaches the option. "
                 "Several entries share what has one name; ENTRY.grid, ENTRY.group, NAME.length "
                 "and NAME.size give their sizes, and ENTRY.NAME=OTHER renames. A kernel is code, "
                 "and runs with your rights.",
             .example = "kernel(\"invert.cl\")"},
    PXF_PARAMS(params),
    .open = open_kernel,
    .close = close_kernel,
    .check = check_kernel,
    .lower = pxf_kernel_step_lower,
    .array_name = pxf_kernel_array_name,
    .read_array = pxf_kernel_read_array,
    .needs_true_pixels = needs_true_pixels,
    .rescales = true,
    .scatters = true,
    .runs_alone = true,
};
