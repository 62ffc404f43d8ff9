/* Copies between images, wherever each of them lives. */
#include "engine/storage.h"

static pxf_device *gpu_device_of(const pxf_image *image)
{
    return pxf_image_on_gpu(image) ? image->storage->slab->device : NULL;
}

static pxf_status check_pair(const pxf_image *source, const pxf_image *target, pxf_error *error)
{
    if (!pxf_image_has_pixels(source) || !pxf_image_has_pixels(target))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "an image to copy has no pixels");
    PXF_TRY(pxf_image_check_target(target, "target", error));
    if (source->bands && target->bands && source->bands != target->bands)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "cannot copy %d bands to %d", source->bands,
                        target->bands);
    const pxf_image one = pxf_shape_arranged(source, false),
                    other = pxf_shape_arranged(target, false);
    if (!pxf_shape_equal(&one, &other))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "cannot copy %dx%d %s %s to %dx%d %s %s: an empty chain converts",
                        source->width, source->height, pxf_layout_name(source->layout),
                        pxf_type_name(source->type), target->width, target->height,
                        pxf_layout_name(target->layout), pxf_type_name(target->type));
    return PXF_OK;
}

/* A GPU copies only within itself, and cannot turn planes into packed pixels or back. */
static bool is_direct(const pxf_image *source, const pxf_image *target)
{
    if (pxf_images_overlap(source, target))
        return false;
    if (!pxf_image_on_gpu(source) || !pxf_image_on_gpu(target))
        return true;
    return gpu_device_of(source) == gpu_device_of(target) &&
           (source->bands || pxf_image_is_planar(source) == pxf_image_is_planar(target));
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

/* `queue` is NULL if both are on the host. */
static pxf_status copy_pixels(pxf_queue *queue, const pxf_image *source, const pxf_image *target,
                              pxf_error *error)
{
    for (int32_t band = 0; queue && band < source->bands; band++) {
        pxf_image from = pxf_image_band(source, band), to = pxf_image_band(target, band);
        PXF_TRY(copy_pixels(queue, &from, &to, error));
    }
    if (queue && source->bands)
        return PXF_OK;
    /* Host memory can be viewed as planar or as packed, and a GPU's only as it is. */
    const pxf_image shape = pxf_image_shape(pxf_image_on_gpu(source) ? source : target);
    pxf_view reading = pxf_image_view(source, &shape, 0, 0);
    pxf_view writing = pxf_image_view(target, &shape, 0, 0);
    if (queue)
        return pxf_queue_copy(queue, &reading, &writing, writing.valid, error);
    pxf_view_copy(&reading, &writing, writing.valid);
    return PXF_OK;
}

pxf_status pxf_image_copy(const pxf_image *from, const pxf_image *to, pxf_error *error)
{
    pxf_image source, target;
    PXF_TRY(pxf_image_check(from, "source", NULL, &source, error));
    PXF_TRY(pxf_image_check(to, "target", NULL, &target, error));
    PXF_TRY(check_pair(&source, &target, error));
    if (!is_direct(&source, &target))
        return copy_through_host(&source, &target, error);
    pxf_device *device = gpu_device_of(pxf_image_on_gpu(&target) ? &target : &source);
    if (!device)
        return copy_pixels(NULL, &source, &target, error);
    pxf_queue *queue;
    PXF_TRY(pxf_device_enter(device, &queue, error));
    pxf_status status =
        pxf_queue_conclude(queue, copy_pixels(queue, &source, &target, error), true, error);
    pxf_device_leave(device);
    return status;
}
