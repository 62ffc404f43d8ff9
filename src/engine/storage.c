#include "engine/storage.h"

#include "base/system.h"

#include <stdlib.h>

pxf_status pxf_storage_wrap(pxf_device *device, const pxf_view *view, bool laid_out,
                            pxf_image *image, pxf_error *error)
{
    pxf_storage *storage = malloc(sizeof *storage);
    if (!storage)
        return pxf_fail_memory(error, "an image");
    *storage = (pxf_storage){.device = pxf_device_retain(device),
                             .memory = view->memory,
                             .view = *view,
                             .laid_out = laid_out};
    *image = view->shape;
    image->storage = storage;
    return PXF_OK;
}

static pxf_status create_on_gpu(pxf_device *device, const pxf_image *shape, pxf_image *image,
                                pxf_error *error)
{
    if (shape->layout == PXF_BANDS)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "an image of bands cannot stay on a GPU: make a gray image for each band");
    pxf_view view;
    size_t bytes = pxf_view_lay_out(&view, shape, pxf_image_rect(shape));
    uint64_t limit = pxf_gpu_get_limits(pxf_device_named_gpu(device))->buffer_bytes;
    if (bytes > limit)
        return pxf_fail(error, PXF_ERROR_LIMIT,
                        "an image of %zu bytes exceeds the %llu that %s allows", bytes,
                        (unsigned long long)limit, device->info.id);
    pxf_queue *queue;
    PXF_TRY(pxf_device_enter(device, &queue, error));
    pxf_status status = pxf_memory_create_buffer(queue, bytes, &view.memory, error);
    if (status == PXF_OK) {
        status = pxf_storage_wrap(device, &view, true, image, error);
        if (status != PXF_OK)
            pxf_memory_destroy(queue, view.memory);
    }
    pxf_device_leave(device);
    return status;
}

/* Pinned memory is scarce and only a matter of speed, so plain memory may stand in for it. */
static void try_to_pin(pxf_device *device, size_t bytes, pxf_storage *storage)
{
    pxf_queue *queue;
    if (pxf_device_enter(device, &queue, NULL) != PXF_OK)
        return;
    pxf_storage pinned = {0};
    if (pxf_memory_create_pinned(queue, bytes, &pinned.memory, &pinned.host, NULL) == PXF_OK) {
        pinned.device = pxf_device_retain(device);
        *storage = pinned;
    }
    pxf_device_leave(device);
}

pxf_status pxf_image_create(pxf_device *device, pxf_place place, pxf_image *image, pxf_error *error)
{
    if (!image)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the image is NULL");
    pxf_image shape = *image;
    shape.stride = shape.chroma_stride[0] = shape.chroma_stride[1] = 0;
    PXF_TRY(pxf_image_resolve(&shape, "image", &shape, error));
    shape = pxf_image_shape(&shape);
    if (device && pxf_device_named_gpu(device) && place == PXF_ON_DEVICE)
        return create_on_gpu(device, &shape, image, error);
    pxf_storage *storage = calloc(1, sizeof *storage);
    size_t bytes = pxf_image_bytes(&shape);
    if (storage && device && pxf_device_home_gpu(device))
        try_to_pin(device, bytes, storage);
    if (storage && !storage->host)
        storage->host = pxf_pixels_alloc(bytes);
    if (!storage || !storage->host) {
        free(storage);
        return pxf_fail(error, PXF_ERROR_MEMORY, "out of memory for a %dx%d image (%zu bytes)",
                        shape.width, shape.height, bytes);
    }
    shape.data = storage->host;
    shape.storage = storage;
    return pxf_image_resolve(&shape, "image", image, error);
}

void pxf_image_destroy(pxf_image *image)
{
    if (!image)
        return;
    pxf_storage *storage = image->storage;
    *image = (pxf_image){0};
    if (!storage)
        return;
    pxf_queue *queue;
    if (!storage->memory) {
        free(storage->host);
    } else if (pxf_device_enter(storage->device, &queue, NULL) == PXF_OK) {
        pxf_memory_destroy(queue, storage->memory);
        pxf_device_leave(storage->device);
    }
    pxf_device_close(storage->device);
    free(storage);
}

pxf_status pxf_image_check(const pxf_image *given, const char *role, const pxf_device *device,
                           pxf_image *resolved, pxf_error *error)
{
    PXF_TRY(pxf_image_resolve(given, role, resolved, error));
    if (!pxf_image_on_gpu(resolved))
        return PXF_OK;
    const pxf_image *made = &resolved->storage->view.shape;
    if (made->width != resolved->width || made->height != resolved->height ||
        made->type != resolved->type || made->layout != resolved->layout ||
        pxf_image_is_planar(made) != pxf_image_is_planar(resolved))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the %s is on a GPU, and its size, type or layout was changed", role);
    if (device && resolved->storage->device != device)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the %s is on another device: bring it over with pxf_image_copy", role);
    return PXF_OK;
}

pxf_view pxf_image_view(const pxf_image *part, const pxf_image *whole, int32_t x, int32_t y)
{
    if (!pxf_image_on_gpu(part))
        return pxf_view_of(part, whole, x, y);
    pxf_view view = part->storage->view;
    view.shape = pxf_image_shape(whole);
    view.valid.x = view.origin_x = x;
    view.valid.y = view.origin_y = y;
    return view;
}

pxf_form pxf_image_form(const pxf_image *part, const pxf_view *view)
{
    if (!pxf_image_on_gpu(part))
        return PXF_FORM_ROWS;
    if (part->storage->laid_out)
        return view->origin_x % PXF_VIEW_ALIGN == 0 ? PXF_FORM_ROWS : PXF_FORM_OTHER;
    bool whole = pxf_rect_contains(view->valid, pxf_image_rect(&view->shape));
    return whole && pxf_memory_is_texture(view->memory) ? PXF_FORM_TEXTURE : PXF_FORM_OTHER;
}

bool pxf_images_overlap(const pxf_image *a, const pxf_image *b)
{
    if (pxf_image_on_gpu(a) || pxf_image_on_gpu(b))
        return pxf_image_on_gpu(a) && pxf_image_on_gpu(b) &&
               pxf_memory_same(a->storage->memory, b->storage->memory);
    return pxf_host_images_overlap(a, b);
}

static pxf_status copy_through_host(const pxf_image *from, const pxf_image *to, pxf_error *error)
{
    pxf_image between = pxf_image_shape(from);
    PXF_TRY(pxf_image_create(NULL, PXF_ON_HOST, &between, error));
    pxf_status status = pxf_image_copy(from, &between, error);
    if (status == PXF_OK)
        status = pxf_image_copy(&between, to, error);
    pxf_image_destroy(&between);
    return status;
}

pxf_status pxf_image_copy(const pxf_image *from, const pxf_image *to, pxf_error *error)
{
    pxf_image source, target;
    PXF_TRY(pxf_image_check(from, "source", NULL, &source, error));
    PXF_TRY(pxf_image_check(to, "target", NULL, &target, error));
    if (!pxf_image_has_pixels(&source) || !pxf_image_has_pixels(&target))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "an image to copy has no pixels");
    PXF_TRY(pxf_image_check_writable(&target, "target", error));
    /* Host memory can be viewed in either arrangement, and a GPU's only in its own. */
    const bool planar = pxf_image_is_planar(pxf_image_on_gpu(&source) ? &source : &target);
    const pxf_image shape = pxf_shape_arranged(&source, planar),
                    other = pxf_shape_arranged(&target, planar);
    if (source.bands && target.bands && source.bands != target.bands)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "cannot copy %d bands to %d", source.bands,
                        target.bands);
    if (!pxf_shape_equal(&shape, &other))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "cannot copy %dx%d %s %s to %dx%d %s %s: an empty chain converts",
                        source.width, source.height, pxf_layout_name(source.layout),
                        pxf_type_name(source.type), target.width, target.height,
                        pxf_layout_name(target.layout), pxf_type_name(target.type));
    pxf_device *source_device = pxf_image_on_gpu(&source) ? source.storage->device : NULL;
    pxf_device *device = pxf_image_on_gpu(&target) ? target.storage->device : source_device;
    if ((source_device && source_device != device) ||
        (pxf_image_on_gpu(&target) && planar != pxf_image_is_planar(&target)) ||
        pxf_images_overlap(&source, &target))
        return copy_through_host(&source, &target, error);
    pxf_view reading = pxf_image_view(&source, &shape, 0, 0);
    pxf_view writing = pxf_image_view(&target, &shape, 0, 0);
    if (!device) {
        pxf_view_copy(&reading, &writing, writing.valid);
        return PXF_OK;
    }
    pxf_queue *queue;
    PXF_TRY(pxf_device_enter(device, &queue, error));
    pxf_status status = pxf_queue_copy(queue, &reading, &writing, writing.valid, error);
    pxf_status finished = pxf_queue_finish(queue, status == PXF_OK ? error : NULL);
    pxf_device_leave(device);
    return status != PXF_OK ? status : finished;
}
