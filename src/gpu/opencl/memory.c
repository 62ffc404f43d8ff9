/* Memory objects, and copies between them. */
#include "gpu/opencl/opencl.h"

#include <assert.h>

static const cl_channel_type channel_types[] = {
    [PXF_U8] = CL_UNORM_INT8, [PXF_U16] = CL_UNORM_INT16, [PXF_F32] = CL_FLOAT};

uint32_t pxf_cl_channel_type(pxf_type type)
{
    assert(type < PXF_COUNT(channel_types));
    return channel_types[type];
}

static cl_image_format image_format(const pxf_image *shape, uint32_t type)
{
    static const cl_channel_order orders[] = {[1] = CL_R, [2] = CL_RG, [4] = CL_RGBA};
    return (cl_image_format){orders[pxf_texel_samples(shape)],
                             type ? type : pxf_cl_channel_type(shape->type)};
}

/* OpenCL 1.2 promises only formats of four channels, and a device may have no images at all. */
bool pxf_cl_has_format(const pxf_gpu *gpu, const pxf_image *shape, uint32_t format)
{
    enum { MOST_FORMATS = 512 };
    const pxf_cl *cl = gpu->native;
    const cl_image_format wanted = image_format(shape, format);
    cl_image_format formats[MOST_FORMATS];
    cl_uint count = 0;
    cl->GetSupportedImageFormats(cl->context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D,
                                 MOST_FORMATS, formats, &count);
    for (cl_uint i = 0; i < PXF_MIN(count, MOST_FORMATS); i++)
        if (formats[i].image_channel_order == wanted.image_channel_order &&
            formats[i].image_channel_data_type == wanted.image_channel_data_type)
            return true;
    return false;
}

static cl_int create_image(const pxf_cl *cl, pxf_memory *memory)
{
    const cl_image_format format = image_format(&memory->shape, memory->format);
    memory->format = format.image_channel_data_type;
    cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                 .image_width = (size_t)memory->shape.width,
                                 .image_height = (size_t)memory->shape.height};
    cl_int code;
    memory->handle.pointer =
        cl->CreateImage(cl->context, CL_MEM_READ_WRITE, &format, &description, NULL, &code);
    return code;
}

pxf_status pxf_cl_create_memory(pxf_queue *queue, pxf_memory *memory, pxf_error *error)
{
    const pxf_cl *cl = pxf_cl_of(queue);
    if (memory->kind == PXF_MEMORY_TEXTURE)
        return pxf_cl_check(create_image(cl, memory), "create an image", error);
    bool pinned = memory->kind == PXF_MEMORY_PINNED;
    cl_int code;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (pinned ? CL_MEM_ALLOC_HOST_PTR : 0);
    cl_mem buffer = cl->CreateBuffer(cl->context, flags, memory->bytes, NULL, &code);
    if (code == CL_SUCCESS && pinned) {
        /* It stays mapped, and copies name it by its address, which drivers know as pinned. */
        memory->host =
            cl->EnqueueMapBuffer(queue->native, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                 memory->bytes, 0, NULL, NULL, &code);
        if (code != CL_SUCCESS)
            cl->ReleaseMemObject(buffer);
    }
    memory->handle.pointer = buffer;
    return pxf_cl_check(code, pinned ? "pin host memory" : "create a buffer", error);
}

pxf_status pxf_cl_create_part(pxf_queue *queue, pxf_memory *memory, pxf_error *error)
{
    const cl_buffer_region region = {pxf_memory_front(memory), memory->bytes};
    cl_int code;
    memory->handle.pointer =
        pxf_cl_of(queue)->CreateSubBuffer(memory->whole->handle.pointer, CL_MEM_READ_WRITE,
                                          CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
    return pxf_cl_check(code, "create a sub-buffer", error);
}

pxf_status pxf_cl_create_volume(pxf_queue *queue, pxf_memory *memory, const float *texels,
                                pxf_error *error)
{
    const pxf_cl *cl = pxf_cl_of(queue);
    const cl_image_format format = image_format(&memory->shape, memory->format);
    const size_t side = (size_t)memory->shape.width;
    const cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                                       .image_width = side,
                                       .image_height = side,
                                       .image_depth = side};
    cl_int code;
    memory->handle.pointer = cl->CreateImage(cl->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                             &format, &description, (void *)texels, &code);
    return pxf_cl_check(code, "create a 3-D image", error);
}

static pxf_status describe_image(const pxf_cl *cl, pxf_memory *memory, pxf_error *error)
{
    cl_mem image = memory->handle.pointer;
    cl_image_format format = {0};
    size_t width = 0, height = 0, type = 0;
    cl->GetImageInfo(image, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
    cl->GetImageInfo(image, CL_IMAGE_WIDTH, sizeof width, &width, NULL);
    cl->GetImageInfo(image, CL_IMAGE_HEIGHT, sizeof height, &height, NULL);
    while (type < PXF_COUNT(channel_types) && channel_types[type] != format.image_channel_data_type)
        type++;
    cl_channel_order order = format.image_channel_order;
    if (type == PXF_COUNT(channel_types) ||
        (order != CL_R && order != CL_RG && order != CL_RGBA && order != CL_BGRA))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "an OpenCL image must be CL_R, CL_RG, CL_RGBA or CL_BGRA, of "
                        "CL_UNORM_INT8, CL_UNORM_INT16 or CL_FLOAT");
    memory->kind = PXF_MEMORY_TEXTURE;
    /* A format that no image of ours has, so that copies do not mix the two orders. */
    memory->format = order == CL_BGRA ? CL_BGRA : format.image_channel_data_type;
    memory->shape = (pxf_image){.width = (int32_t)width,
                                .height = (int32_t)height,
                                .type = (pxf_type)type,
                                .layout = order == CL_R      ? PXF_GRAY
                                          : order == CL_RG   ? PXF_GRAY_ALPHA
                                          : order == CL_BGRA ? PXF_BGRA
                                                             : PXF_RGBA};
    return PXF_OK;
}

pxf_status pxf_cl_adopt_memory(pxf_queue *queue, pxf_memory *memory, pxf_error *error)
{
    const pxf_cl *cl = pxf_cl_of(queue);
    cl_mem object = memory->handle.pointer;
    cl_mem_object_type type = 0;
    cl_context context = NULL;
    if (!object || cl->GetMemObjectInfo(object, CL_MEM_TYPE, sizeof type, &type, NULL) ||
        cl->GetMemObjectInfo(object, CL_MEM_SIZE, sizeof memory->bytes, &memory->bytes, NULL) ||
        cl->GetMemObjectInfo(object, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL) ||
        context != cl->context)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "that is not a memory object of the device's context");
    if (type == CL_MEM_OBJECT_IMAGE2D)
        PXF_TRY(describe_image(cl, memory, error));
    else if (type != CL_MEM_OBJECT_BUFFER)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "a memory object must be a buffer or a 2-D image");
    return pxf_cl_check(cl->RetainMemObject(object), "retain a memory object", error);
}

void pxf_cl_destroy_memory(pxf_queue *queue, pxf_memory *memory)
{
    const pxf_cl *cl = pxf_cl_of(queue);
    if (memory->host)
        cl->EnqueueUnmapMemObject(queue->native, memory->handle.pointer, memory->host, 0, NULL,
                                  NULL);
    cl->ReleaseMemObject(memory->handle.pointer);
}

static uint8_t *host_of(const pxf_copy_region *rows)
{
    return rows->memory->host ? rows->memory->host + rows->offset : NULL;
}

static cl_int copy_run(const pxf_cl *cl, cl_command_queue queue, const pxf_copy_region *from,
                       const pxf_copy_region *to, size_t bytes, cl_event *done)
{
    cl_mem source = from->memory->handle.pointer, target = to->memory->handle.pointer;
    if (host_of(from))
        return cl->EnqueueWriteBuffer(queue, target, CL_FALSE, to->offset, bytes, host_of(from), 0,
                                      NULL, done);
    if (host_of(to))
        return cl->EnqueueReadBuffer(queue, source, CL_FALSE, from->offset, bytes, host_of(to), 0,
                                     NULL, done);
    return cl->EnqueueCopyBuffer(queue, source, target, from->offset, to->offset, bytes, 0, NULL,
                                 done);
}

static cl_int copy_rect(const pxf_cl *cl, cl_command_queue queue, const pxf_copy_region *from,
                        const pxf_copy_region *to, pxf_extent extent, cl_event *done)
{
    cl_mem source = from->memory->handle.pointer, target = to->memory->handle.pointer;
    const size_t zero[3] = {0}, region[3] = {extent.row_bytes, (size_t)extent.rows, 1};
    const size_t start[3] = {from->offset % from->stride, from->offset / from->stride, 0};
    const size_t end[3] = {to->offset % to->stride, to->offset / to->stride, 0};
    if (host_of(from))
        return cl->EnqueueWriteBufferRect(queue, target, CL_FALSE, end, zero, region, to->stride, 0,
                                          from->stride, 0, host_of(from), 0, NULL, done);
    if (host_of(to))
        return cl->EnqueueReadBufferRect(queue, source, CL_FALSE, start, zero, region, from->stride,
                                         0, to->stride, 0, host_of(to), 0, NULL, done);
    return cl->EnqueueCopyBufferRect(queue, source, target, start, end, region, from->stride, 0,
                                     to->stride, 0, 0, NULL, done);
}

static bool ends_short(const pxf_copy_region *rows, int32_t count)
{
    return (rows->offset / rows->stride + (size_t)count) * rows->stride > rows->memory->bytes;
}

static cl_int copy_rows(const pxf_cl *cl, cl_command_queue queue, pxf_copy_region from,
                        pxf_copy_region to, pxf_extent extent, cl_event *done)
{
    if (extent.rows > 1 && !ends_short(&from, extent.rows) && !ends_short(&to, extent.rows))
        return copy_rect(cl, queue, &from, &to, extent, done);
    /* NVIDIA refuses a rectangle unless the buffer has a whole stride for its last row too. */
    extent.rows--;
    cl_int code = extent.rows ? copy_rect(cl, queue, &from, &to, extent, NULL) : CL_SUCCESS;
    from.offset += (size_t)extent.rows * from.stride;
    to.offset += (size_t)extent.rows * to.stride;
    return code == CL_SUCCESS ? copy_run(cl, queue, &from, &to, extent.row_bytes, done) : code;
}

static cl_int copy_image(const pxf_cl *cl, cl_command_queue queue, const pxf_copy_region *from,
                         const pxf_copy_region *to, pxf_extent extent, cl_event *done)
{
    cl_mem source = from->memory->handle.pointer, target = to->memory->handle.pointer;
    const size_t region[3] = {(size_t)extent.width, (size_t)extent.rows, 1};
    const size_t start[3] = {(size_t)from->x, (size_t)from->y, 0};
    const size_t end[3] = {(size_t)to->x, (size_t)to->y, 0};
    if (host_of(from))
        return cl->EnqueueWriteImage(queue, target, CL_FALSE, end, region, from->stride, 0,
                                     host_of(from), 0, NULL, done);
    if (host_of(to))
        return cl->EnqueueReadImage(queue, source, CL_FALSE, start, region, to->stride, 0,
                                    host_of(to), 0, NULL, done);
    if (!pxf_memory_is_texture(from->memory))
        return cl->EnqueueCopyBufferToImage(queue, source, target, from->offset, end, region, 0,
                                            NULL, done);
    if (!pxf_memory_is_texture(to->memory))
        return cl->EnqueueCopyImageToBuffer(queue, source, target, start, region, to->offset, 0,
                                            NULL, done);
    return cl->EnqueueCopyImage(queue, source, target, start, end, region, 0, NULL, done);
}

/* Only kernels see a sub-buffer: PoCL 3.1 crashes when it copies a rectangle of one. */
static pxf_copy_region in_whole(pxf_copy_region region)
{
    region.offset += pxf_memory_front(region.memory);
    if (region.memory->whole)
        region.memory = region.memory->whole;
    return region;
}

pxf_status pxf_cl_copy(pxf_queue *queue, const pxf_copy_region *from, const pxf_copy_region *to,
                       pxf_extent extent, void **fence, pxf_error *error)
{
    const pxf_cl *cl = pxf_cl_of(queue);
    cl_event event = NULL, *done = fence ? &event : NULL;
    const pxf_copy_region source = in_whole(*from), target = in_whole(*to);
    cl_int code;
    if (pxf_memory_is_texture(from->memory) || pxf_memory_is_texture(to->memory))
        code = copy_image(cl, queue->native, &source, &target, extent, done);
    else
        code = copy_rows(cl, queue->native, source, target, extent, done);
    if (fence)
        *fence = event;
    /* Drivers hold commands back until a flush, and only a copy that has started overlaps other
     * work. */
    cl->Flush(queue->native);
    return pxf_cl_check(code, "copy pixels", error);
}

pxf_status pxf_cl_zero(pxf_queue *queue, pxf_memory *memory, size_t size, pxf_error *error)
{
    const pxf_cl *cl = pxf_cl_of(queue);
    const uint32_t zeros[4] = {0};
    const size_t origin[3] = {0};
    const size_t region[3] = {(size_t)memory->shape.width, (size_t)memory->shape.height, 1};
    const pxf_copy_region start = in_whole((pxf_copy_region){.memory = memory});
    cl_mem object = start.memory->handle.pointer;
    cl_int code =
        pxf_memory_is_texture(memory)
            ? cl->EnqueueFillImage(queue->native, object, zeros, origin, region, 0, NULL, NULL)
            : cl->EnqueueFillBuffer(queue->native, object, zeros, size % 4 ? 1 : 4, start.offset,
                                    size, 0, NULL, NULL);
    return pxf_cl_check(code, "clear memory", error);
}
