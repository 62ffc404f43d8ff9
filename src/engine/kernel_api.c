/* Kernels outside chains: files, their kernels, and dispatches over the caller's images. */
#include "base/scan.h"
#include "engine/chain.h"
#include "engine/storage.h"
#include "kernels/binding.h"
#include "kernels/values.h"
#include "kernels/volume.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What the caller has set for a variable. */
typedef struct setting {
    double *numbers;
    float *channels; /* of a volume */
    pxf_image image;
    pxf_image converted;  /* the image as the kernel takes it, where that differs */
    pxf_chain *to, *back; /* which convert it */
    pxf_view view;
} setting;

struct pxf_kernel {
    pxf_kernel_file *file;
    pxf_kernel *next;
    pxf_entry entry;
    setting *settings;
    pxf_argument *arguments;
};

struct pxf_kernel_file {
    pxf_chain *chain; /* empty: it reads the files and opens the GPU */
    pxf_source source;
    pxf_kernel *kernels;
    pxf_entry names;
};

static void drop_conversion(setting *set)
{
    pxf_image_destroy(&set->converted);
    pxf_chain_destroy(set->to);
    pxf_chain_destroy(set->back);
    set->to = set->back = NULL;
}

static void destroy_kernel(pxf_kernel *kernel)
{
    for (int32_t i = 0; kernel->settings && i < kernel->entry.variable_count; i++) {
        free(kernel->settings[i].numbers);
        free(kernel->settings[i].channels);
        drop_conversion(&kernel->settings[i]);
    }
    pxf_entry_close(&kernel->entry);
    free(kernel);
}

static pxf_status open_kernel(pxf_kernel *kernel, const char *name, pxf_error *error)
{
    pxf_entry *entry = &kernel->entry;
    pxf_kernel_file *file = kernel->file;
    pxf_status status = pxf_entry_open(entry, &file->source, &file->chain->resolver, name,
                                       (const int32_t[3]){0}, error);
    if (status == PXF_ERROR_CHAIN)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s", error ? error->message : "");
    PXF_TRY(status);
    size_t count = (size_t)entry->variable_count + 1;
    kernel->settings = pxf_arena_alloc(&entry->arena, count, sizeof *kernel->settings);
    kernel->arguments = pxf_arena_alloc(&entry->arena, count, sizeof *kernel->arguments);
    return entry->arena.failed ? pxf_fail_memory(error, entry->label) : PXF_OK;
}

pxf_status pxf_kernel_find(pxf_kernel_file *file, const char *name, pxf_kernel **result,
                           pxf_error *error)
{
    if (!file || !result)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is NULL",
                        file ? "place for the kernel" : "file");
    name = name ? name : pxf_kernel_file_entry(file, 0);
    for (*result = file->kernels; *result; *result = (*result)->next)
        if (name && strcmp((*result)->entry.info.name, name) == 0)
            return PXF_OK;
    pxf_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return pxf_fail_memory(error, "a kernel");
    kernel->file = file;
    pxf_status status = open_kernel(kernel, name, error);
    if (status != PXF_OK) {
        destroy_kernel(kernel);
        return status;
    }
    kernel->next = file->kernels;
    *result = file->kernels = kernel;
    return PXF_OK;
}

static pxf_status read_file(pxf_kernel_file *file, pxf_device *device, const char *path,
                            const pxf_kernel_options *options, pxf_error *error)
{
    pxf_kernel_options chosen;
    PXF_TRY(pxf_options_read(&chosen, sizeof chosen, options, error));
    PXF_TRY(pxf_chain_open(device, "", NULL, NULL, &file->chain, error));
    pxf_resolver *resolver = &file->chain->resolver;
    PXF_TRY(pxf_source_load(&file->source, resolver, path, chosen.defines, chosen.includes, error));
    /* The names are known even if the first kernel fails, which need not be the one wanted. */
    pxf_status status =
        pxf_entry_open(&file->names, &file->source, resolver, NULL, (const int32_t[3]){0}, error);
    return file->names.name_count > 1 ? PXF_OK : status;
}

pxf_status pxf_kernel_file_open(pxf_device *device, const char *path,
                                const pxf_kernel_options *options, pxf_kernel_file **result,
                                pxf_error *error)
{
    if (!path || !result)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is NULL",
                        path ? "place for the file" : "path");
    *result = NULL;
    pxf_kernel_file *file = calloc(1, sizeof *file);
    if (!file)
        return pxf_fail_memory(error, path);
    pxf_status status = read_file(file, device, path, options, error);
    if (status == PXF_OK)
        *result = file;
    else
        pxf_kernel_file_close(file);
    return status;
}

void pxf_kernel_file_close(pxf_kernel_file *file)
{
    if (!file)
        return;
    for (pxf_kernel *kernel = file->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        destroy_kernel(kernel);
    }
    pxf_entry_close(&file->names);
    pxf_source_free(&file->source);
    pxf_chain_destroy(file->chain);
    free(file);
}

const char *pxf_kernel_file_entry(const pxf_kernel_file *file, int32_t index)
{
    return file && index >= 0 && index < file->names.name_count ? file->names.names[index] : NULL;
}

const pxf_kernel_info *pxf_kernel_describe(const pxf_kernel *kernel)
{
    return kernel ? &kernel->entry.info : NULL;
}

const pxf_variable_info *pxf_kernel_variable(const pxf_kernel *kernel, int32_t index)
{
    return kernel && index >= 0 && index < kernel->entry.variable_count
               ? &kernel->entry.variables[index].info
               : NULL;
}

/* `index` is -1 for a name that is declared but not used. */
static pxf_status find_variable(const pxf_kernel *kernel, const char *name, int32_t *index,
                                pxf_error *error)
{
    if (!kernel || !name)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is NULL", kernel ? "name" : "kernel");
    const pxf_entry *entry = &kernel->entry;
    *index = pxf_entry_find(entry, name);
    if (*index >= 0 || pxf_entry_declares(entry, name))
        return PXF_OK;
    pxf_text message = {0};
    pxf_text_printf(&message, "%s declares no '%s'", entry->label, name);
    for (int32_t i = 0; i < entry->variable_count; i++)
        pxf_text_printf(&message, "%s%s", i ? ", " : ": it has ", entry->variables[i].info.name);
    return pxf_fail_text(error, PXF_ERROR_ARGUMENT, &message);
}

static void unset(pxf_kernel *kernel, int32_t index)
{
    setting *set = &kernel->settings[index];
    free(set->numbers);
    free(set->channels);
    set->numbers = NULL;
    set->channels = NULL;
    set->image = (pxf_image){0};
    kernel->arguments[index] = (pxf_argument){0};
}

static pxf_status set_volume(pxf_kernel *kernel, int32_t index, const double *numbers,
                             int32_t count, pxf_error *error)
{
    const char *name = kernel->entry.variables[index].info.name;
    const int32_t side = (int32_t)lround(cbrt(count / 3.0));
    if (!numbers || side < 1 || side > PXF_MAX_VOLUME_SIDE || 3 * side * side * side != count)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the volume %s takes 3 * n * n * n numbers, for a side n of at most %d, "
                        "and not %d",
                        name, PXF_MAX_VOLUME_SIDE, count);
    const size_t texels = (size_t)count / 3;
    float *all = malloc((size_t)count * sizeof *all);
    if (!all)
        return pxf_fail_memory(error, name);
    float *const channel[3] = {all, all + texels, all + 2 * texels};
    for (int32_t i = 0; i < count; i++)
        channel[i % 3][i / 3] = (float)numbers[i];
    unset(kernel, index);
    kernel->settings[index].channels = all;
    kernel->arguments[index].volume = pxf_volume_of(channel, side);
    return PXF_OK;
}

pxf_status pxf_kernel_set(pxf_kernel *kernel, const char *name, const double *numbers,
                          int32_t count, pxf_error *error)
{
    int32_t index;
    PXF_TRY(find_variable(kernel, name, &index, error));
    if (index < 0)
        return PXF_OK;
    if (kernel->entry.variables[index].info.kind == PXF_VARIABLE_VOLUME)
        return set_volume(kernel, index, numbers, count, error);
    PXF_TRY(pxf_values_check(&kernel->entry.variables[index], numbers, count, PXF_ERROR_ARGUMENT,
                             error));
    double *copy = malloc((size_t)count * sizeof *copy);
    if (!copy)
        return pxf_fail_memory(error, name);
    memcpy(copy, numbers, (size_t)count * sizeof *copy);
    unset(kernel, index);
    kernel->arguments[index].numbers = kernel->settings[index].numbers = copy;
    kernel->arguments[index].count = count;
    return PXF_OK;
}

/* The chain between two layouts. On the kernel's side, two channels are red and green. */
static const char *conversion(const pxf_image *from, const pxf_image *to, bool to_kernel)
{
    const pxf_layout_info *source = pxf_layout_describe(from->layout);
    const pxf_layout_info *target = pxf_layout_describe(to->layout);
    bool drops_alpha = source->alpha && !target->alpha;
    if (to_kernel && to->layout == PXF_GRAY_ALPHA && source->colours == 3)
        return "channels(rg)";
    if (!to_kernel && from->layout == PXF_GRAY_ALPHA && target->colours == 3)
        return "channels(ra0)";
    if (target->colours == 1)
        return drops_alpha ? "gray | channels(r)" : "gray";
    return drops_alpha ? "channels(rgb)" : "";
}

static pxf_status prepare_conversion(pxf_device *device, setting *set, const pxf_image *image,
                                     const pxf_image *shape, pxf_error *error)
{
    if (set->back && pxf_shape_equal(&set->converted, shape) && pxf_shape_equal(&set->image, image))
        return PXF_OK;
    setting made = {.converted = *shape};
    pxf_status status = pxf_image_create(device, PXF_ON_DEVICE, &made.converted, error);
    if (status == PXF_OK)
        status =
            pxf_chain_open(device, conversion(image, shape, true), NULL, NULL, &made.to, error);
    if (status == PXF_OK)
        status =
            pxf_chain_open(device, conversion(shape, image, false), NULL, NULL, &made.back, error);
    drop_conversion(status == PXF_OK ? set : &made);
    PXF_TRY(status);
    set->converted = made.converted;
    set->to = made.to;
    set->back = made.back;
    return PXF_OK;
}

static pxf_status bind_image(pxf_kernel *kernel, int32_t index, const pxf_image *image,
                             pxf_error *error)
{
    const pxf_variable *variable = &kernel->entry.variables[index];
    setting *set = &kernel->settings[index];
    pxf_image shape = {.width = image->width, .height = image->height};
    bool buffer = variable->info.kind == PXF_VARIABLE_BUFFER;
    if (buffer && pxf_layout_describe(image->layout)->yuv)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the buffer %s cannot take YUV",
                        variable->info.name);
    if (image->bands)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s cannot take bands: bind one as a gray image",
                        variable->info.name);
    /* A buffer holds any type of sample, and a texture only the basic ones. */
    const pxf_image own = {.type = buffer ? image->type : pxf_type_describe(image->type)->basic,
                           .layout = image->layout};
    bool as_it_is =
        buffer || (own.layout == PXF_RGBA && !(variable->integer && own.type == PXF_F32));
    PXF_TRY(pxf_variable_texel(variable, as_it_is ? &own : NULL, &shape, error));
    if (shape.type == image->type && shape.layout == image->layout && !pxf_image_is_planar(image))
        drop_conversion(set);
    else
        PXF_TRY(prepare_conversion(kernel->file->chain->device, set, image, &shape, error));
    unset(kernel, index);
    set->image = *image;
    set->view = pxf_image_view(set->to ? &set->converted : image, &shape, 0, 0);
    kernel->arguments[index] = (pxf_argument){
        .shape = shape, .from = &set->view, .to = variable->info.written ? &set->view : NULL};
    return PXF_OK;
}

pxf_status pxf_kernel_set_image(pxf_kernel *kernel, const char *name, const pxf_image *image,
                                pxf_error *error)
{
    int32_t index;
    PXF_TRY(find_variable(kernel, name, &index, error));
    if (index < 0)
        return PXF_OK;
    const pxf_variable *variable = &kernel->entry.variables[index];
    if (!pxf_variable_holds_pixels(variable))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s (%s) takes no image", name,
                        variable->info.type);
    if (!image) {
        unset(kernel, index);
        drop_conversion(&kernel->settings[index]);
        return PXF_OK;
    }
    pxf_image checked;
    PXF_TRY(pxf_image_check(image, "image to bind", kernel->file->chain->device, &checked, error));
    if (!pxf_image_has_pixels(&checked))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the image for %s has no pixels", name);
    if (variable->info.written)
        PXF_TRY(pxf_image_check_writable(&checked, "image to bind", error));
    return bind_image(kernel, index, &checked, error);
}

/* The first bound image that is written, or else that is not; -1 if there is none. */
static int32_t first_bound(const pxf_kernel *kernel, bool written)
{
    for (int32_t i = 0; i < kernel->entry.variable_count; i++)
        if (kernel->arguments[i].from && (kernel->arguments[i].to != NULL) == written)
            return i;
    return -1;
}

static pxf_status launch_and_wait(pxf_entry *entry, const pxf_launch *launch, pxf_error *error)
{
    PXF_TRY(pxf_queue_enter(entry->queue, error));
    pxf_status status = pxf_entry_launch(entry, entry->queue, launch, error);
    status = pxf_queue_conclude(entry->queue, status, true, error);
    pxf_queue_leave(entry->queue);
    return status;
}

/* `size` is the grid or the groups of the launch. */
static pxf_status dispatch(pxf_kernel *kernel, pxf_launch *launch, int32_t size[3],
                           pxf_error *error)
{
    if (!kernel)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the kernel is NULL");
    pxf_entry *entry = &kernel->entry;
    int32_t output = first_bound(kernel, true), input = first_bound(kernel, false);
    if (size[0] < 1 || size[1] < 1 || size[2] < 1)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "cannot dispatch %d by %d by %d", size[0],
                        size[1], size[2]);
    if (output < 0)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s: no image is bound to what it writes",
                        entry->label);
    launch->arguments = kernel->arguments;
    launch->output = kernel->arguments[output].shape;
    launch->input = kernel->arguments[input < 0 ? output : input].shape;
    if (size == launch->grid && entry->flat &&
        entry->variables[output].info.kind == PXF_VARIABLE_BUFFER) {
        size[0] = (int32_t)PXF_MIN((int64_t)size[0] * size[1], INT32_MAX);
        size[1] = 1;
    }
    for (int32_t i = 0; i < entry->variable_count; i++) {
        const setting *set = &kernel->settings[i];
        if (!kernel->arguments[i].from)
            kernel->arguments[i].shape = pxf_variable_scratch(
                &entry->variables[i], &entry->variables[output], &launch->output);
        else if (set->to)
            PXF_TRY(pxf_chain_run(set->to, &set->image, &set->converted, error));
    }
    PXF_TRY(launch_and_wait(entry, launch, error));
    for (int32_t i = 0; i < entry->variable_count; i++) {
        const setting *set = &kernel->settings[i];
        if (kernel->arguments[i].to && set->back)
            PXF_TRY(pxf_chain_run(set->back, &set->converted, &set->image, error));
    }
    return PXF_OK;
}

pxf_status pxf_kernel_dispatch(pxf_kernel *kernel, int32_t width, int32_t height, pxf_error *error)
{
    pxf_launch launch = {.grid = {width, height, 1}};
    return dispatch(kernel, &launch, launch.grid, error);
}

pxf_status pxf_kernel_dispatch_groups(pxf_kernel *kernel, int32_t x, int32_t y, int32_t z,
                                      pxf_error *error)
{
    pxf_launch launch = {.groups = {x, y, z}};
    return dispatch(kernel, &launch, launch.groups, error);
}
