/* Devices and images over an application's own GPU objects. */
#include "engine/storage.h"
#include "gpu/native.h"

#include <pixfuse/interop.h>

static pxf_status adopt_device(const pxf_adoption *adoption, const pxf_device_options *options,
                               pxf_device **device, pxf_error *error)
{
    if (!device)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the place for the device is NULL");
    *device = NULL;
    pxf_device *made;
    pxf_gpu *gpu;
    PXF_TRY(pxf_device_create(options, &made, error));
    pxf_status status = pxf_gpu_adopt(adoption, made->pool, &made->options, &gpu, error);
    if (status != PXF_OK) {
        pxf_device_close(made);
        return status;
    }
    pxf_device_attach(made, gpu);
    *device = made;
    return PXF_OK;
}

pxf_status pxf_device_adopt_opengl(void *(*find_function)(const char *name),
                                   const pxf_device_options *options, pxf_device **device,
                                   pxf_error *error)
{
    pxf_adoption adoption = {.stream.api = PXF_API_OPENGL, .find_function = find_function};
    return adopt_device(&adoption, options, device, error);
}

pxf_status pxf_device_adopt_opencl(void *queue, const pxf_device_options *options,
                                   pxf_device **device, pxf_error *error)
{
    pxf_adoption adoption = {.stream = {PXF_API_OPENCL, {.pointer = queue}}};
    return adopt_device(&adoption, options, device, error);
}

pxf_status pxf_device_adopt_cuda(void *stream, const pxf_device_options *options,
                                 pxf_device **device, pxf_error *error)
{
    pxf_adoption adoption = {
        .stream = {PXF_API_CUDA, {.pointer = stream ? stream : PXF_CUDA_DEFAULT_STREAM}}};
    PXF_TRY(adopt_device(&adoption, options, device, error));
    (*device)->stream = adoption.stream.handle.pointer;
    return PXF_OK;
}

static pxf_status describe_buffer(const pxf_image *given, pxf_view *view, pxf_error *error)
{
    pxf_image image;
    PXF_TRY(pxf_image_resolve(given, "image", &image, error));
    PXF_TRY(pxf_image_refuse_bands(&image, "an adopted buffer", error));
    if (!pxf_image_is_dense(&image) || image.channel_stride < 0)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "an adopted buffer holds packed pixels or planes, in order and without "
                        "gaps in a row");
    PXF_TRY(pxf_image_check_writable(&image, "image", error));
    view->shape = pxf_image_shape(&image);
    size_t offset = 0, end = 0;
    for (int32_t plane = 0; plane < pxf_planes_describe(&image)->count; plane++) {
        ptrdiff_t stride = pxf_image_stride(&image, plane);
        size_t row = pxf_plane_row_bytes(&image, plane, image.width);
        size_t rows = (size_t)pxf_plane_rows(&image, plane, image.height);
        if (stride < (ptrdiff_t)row || (size_t)stride > PXF_MAX(view->memory->bytes, row))
            return pxf_fail(error, PXF_ERROR_ARGUMENT, "the stride %td does not suit the buffer",
                            stride);
        view->plane[plane].offset = offset;
        view->plane[plane].stride = stride;
        end = offset + (rows - 1) * (size_t)stride + row;
        offset += image.channel_stride ? (size_t)image.channel_stride : rows * (size_t)stride;
    }
    if (end > view->memory->bytes)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the image takes %zu bytes, and the buffer has %zu", end,
                        view->memory->bytes);
    return PXF_OK;
}

/* Adopts `object`, or given NULL makes a texture. */
static pxf_status make_view(pxf_queue *queue, const pxf_native *object, const pxf_image *given,
                            pxf_view *view, pxf_error *error)
{
    if (object) {
        PXF_TRY(pxf_memory_adopt(queue, *object, &view->shape, &view->memory, error));
        return pxf_memory_is_texture(view->memory) ? PXF_OK : describe_buffer(given, view, error);
    }
    pxf_image shape = *given;
    shape.stride = shape.chroma_stride[0] = shape.chroma_stride[1] = 0;
    PXF_TRY(pxf_image_resolve(&shape, "image", &shape, error));
    shape = view->shape = pxf_image_shape(&shape);
    PXF_TRY(pxf_memory_create_texture(queue, &shape, &view->memory, error));
    view->memory->shown = true;
    PXF_TRY(pxf_queue_clear(queue, view->memory, error));
    return pxf_queue_finish(queue, error);
}

static pxf_status check_device(const pxf_device *device, const pxf_native *object,
                               const pxf_image *image, pxf_error *error)
{
    if (!device || !image)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is NULL", device ? "image" : "device");
    if (!pxf_device_named_gpu(device) || (object && object->api != device->info.api))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "this takes a device of %s, and not %s",
                        object ? pxf_apis[object->api].name : "a GPU API", device->info.id);
    return PXF_OK;
}

static pxf_status wrap(pxf_device *device, const pxf_native *object, pxf_image *image,
                       pxf_error *error)
{
    PXF_TRY(check_device(device, object, image, error));
    pxf_queue *queue;
    pxf_view view = {0};
    PXF_TRY(pxf_device_enter(device, &queue, error));
    pxf_status status = make_view(queue, object, image, &view, error);
    view.valid = pxf_image_rect(&view.shape);
    if (status == PXF_OK)
        status = pxf_storage_wrap(device, &view, image, error);
    if (status != PXF_OK)
        pxf_memory_destroy(queue, view.memory);
    pxf_device_leave(device);
    return status;
}

pxf_status pxf_image_adopt_opengl(pxf_device *device, uint32_t texture, pxf_image *image,
                                  pxf_error *error)
{
    return wrap(device, &(pxf_native){PXF_API_OPENGL, {.name = texture}}, image, error);
}

pxf_status pxf_image_adopt_opencl(pxf_device *device, void *memory, pxf_image *image,
                                  pxf_error *error)
{
    return wrap(device, &(pxf_native){PXF_API_OPENCL, {.pointer = memory}}, image, error);
}

pxf_status pxf_images_adopt_cuda(pxf_device *device, pxf_image *images, size_t count,
                                 pxf_error *error)
{
    if (!count)
        return PXF_OK;
    PXF_TRY(check_device(device, &(pxf_native){.api = PXF_API_CUDA}, images, error));
    return pxf_storage_wrap_addresses(device, images, count, error);
}

pxf_status pxf_image_adopt_cuda(pxf_device *device, pxf_image *image, pxf_error *error)
{
    return pxf_images_adopt_cuda(device, image, 1, error);
}

pxf_status pxf_image_create_texture(pxf_device *device, pxf_image *image, pxf_error *error)
{
    return wrap(device, NULL, image, error);
}
