/* The loader, devices and queues. */
#include "base/cache.h"
#include "base/system.h"
#include "gpu/opencl/opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PLATFORMS = 16,
    MAX_DEVICES = 64,
    MAX_DIMENSIONS = 16,
    AMD_VENDOR = 0x1002,
    NVIDIA_VENDOR = 0x10de,
    COMPUTE_CAPABILITY_MAJOR_NV = 0x4000,
    KERNEL_EXEC_TIMEOUT_NV = 0x4005,
};

/* PoCL offers no device at all unless it can write a cache of its own. */
static void give_pocl_a_folder(void)
{
    if (getenv("POCL_CACHE_DIR") || pxf_cache_writable())
        return;
    pxf_text path = {0};
    if (pxf_cache_spare_folder(&path))
        setenv("POCL_CACHE_DIR", path.data, 0);
    pxf_text_free(&path);
}

bool pxf_cl_load(pxf_cl *cl)
{
    void *library = pxf_library_open("libOpenCL.so.1");
    bool found = library != NULL;
#define FIND(name) found = found && pxf_library_find(library, "cl" #name, &cl->name);
    PXF_CL_FUNCTIONS(FIND)
#undef FIND
    return found;
}

static const char *explain(cl_int code)
{
    switch (code) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
        return "the device is out of memory";
    case CL_OUT_OF_HOST_MEMORY:
        return "out of memory";
    case CL_OUT_OF_RESOURCES:
        return "the device ran out of resources, or a kernel made a stray access";
    case CL_DEVICE_NOT_AVAILABLE:
        return "the device is not available";
    case CL_IMAGE_FORMAT_NOT_SUPPORTED:
    case CL_INVALID_IMAGE_FORMAT_DESCRIPTOR:
        return "the device lacks this image format";
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
        return "the group size does not suit the kernel, the grid or the device";
    case CL_INVALID_MEM_OBJECT:
        return "that is not a memory object";
    case CL_INVALID_COMMAND_QUEUE:
        return "the command queue is not valid";
    default:
        return "the driver refused";
    }
}

pxf_status pxf_cl_check(cl_int code, const char *doing, pxf_error *error)
{
    if (code == CL_SUCCESS)
        return PXF_OK;
    bool memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    return pxf_fail(error, memory ? PXF_ERROR_MEMORY : PXF_ERROR_DEVICE,
                    "OpenCL failed to %s: %s (error %d)", doing, explain(code), code);
}

/* Of a property that is 4 or 8 bytes long; 0 if the device does not say. */
static uint64_t device_number(const pxf_cl *cl, cl_device_id device, cl_device_info property)
{
    union {
        uint64_t wide;
        uint32_t narrow;
    } value = {0};
    size_t size = 0;
    cl->GetDeviceInfo(device, property, sizeof value, &value, &size);
    return size == sizeof value.narrow ? value.narrow : value.wide;
}

static void device_string(const pxf_cl *cl, cl_device_id device, cl_device_info property,
                          char *string, int size)
{
    char whole[1024] = "";
    cl->GetDeviceInfo(device, property, sizeof whole - 1, whole, NULL);
    snprintf(string, (size_t)size, "%.*s", size - 1, whole);
}

static pxf_device_info describe(const pxf_cl *cl, cl_device_id device)
{
    pxf_device_info info = {
        .api = PXF_API_OPENCL,
        .software = device_number(cl, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU,
        .units = (int32_t)device_number(cl, device, CL_DEVICE_MAX_COMPUTE_UNITS),
        .memory_bytes = device_number(cl, device, CL_DEVICE_GLOBAL_MEM_SIZE)};
    char version[100], driver[56];
    device_string(cl, device, CL_DEVICE_NAME, info.name, sizeof info.name);
    device_string(cl, device, CL_DEVICE_VERSION, version, sizeof version);
    device_string(cl, device, CL_DRIVER_VERSION, driver, sizeof driver);
    snprintf(info.driver, sizeof info.driver, "%s, %s", version, driver);
    return info;
}

static bool is_usable(const pxf_cl *cl, cl_device_id device, const pxf_device_info *info)
{
    return device_number(cl, device, CL_DEVICE_AVAILABLE) &&
           device_number(cl, device, CL_DEVICE_COMPILER_AVAILABLE) &&
           strncmp(info->driver, "OpenCL 1.2", strlen("OpenCL 1.2")) >= 0;
}

/* Hardware first. Leaves `cl->device` at the device where the visitor stopped, or NULL. */
static void visit_devices(pxf_cl *cl, pxf_device_visitor *visit, void *context)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    give_pocl_a_folder();
    if (!pxf_cl_load(cl) || cl->GetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count))
        return;
    for (int32_t software = 0; software < 2; software++)
        for (cl_uint p = 0; p < PXF_MIN(platform_count, MAX_PLATFORMS); p++) {
            cl_device_id devices[MAX_DEVICES];
            cl_uint count = 0;
            if (cl->GetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count))
                continue;
            for (cl_uint d = 0; d < PXF_MIN(count, MAX_DEVICES); d++) {
                pxf_device_info info = describe(cl, devices[d]);
                if (info.software == software && is_usable(cl, devices[d], &info) &&
                    !visit(context, &info)) {
                    cl->device = devices[d];
                    return;
                }
            }
        }
}

static void list(pxf_device_visitor *visit, void *context)
{
    pxf_cl cl = {0};
    visit_devices(&cl, visit, context);
}

/* Our groups are one row of items. */
static int32_t group_items(const pxf_cl *cl)
{
    const uint64_t items = device_number(cl, cl->device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    size_t sides[MAX_DIMENSIONS] = {items};
    cl->GetDeviceInfo(cl->device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL);
    return (int32_t)PXF_MIN(items, sides[0]);
}

/* Only NVIDIA says whether a device drives a display. */
static double dispatch_work(const pxf_gpu *gpu, const pxf_cl *cl)
{
    if (gpu->info.software ||
        (gpu->limits.nvidia && !device_number(cl, cl->device, KERNEL_EXEC_TIMEOUT_NV)))
        return 0;
    /* The others call much smaller things a compute unit: Intel's has 8 lanes. */
    const uint64_t vendor = device_number(cl, cl->device, CL_DEVICE_VENDOR_ID);
    const int32_t lanes = vendor == NVIDIA_VENDOR ? 128 : vendor == AMD_VENDOR ? 64 : 8;
    return pxf_dispatch_work(lanes * PXF_MAX(gpu->info.units, 1));
}

static pxf_status attach(pxf_gpu *gpu, const pxf_cl *found, pxf_error *error)
{
    pxf_cl *cl = malloc(sizeof *cl);
    if (!cl)
        return pxf_fail_memory(error, "an OpenCL device");
    *cl = *found;
    gpu->native = cl;
    gpu->info = describe(cl, cl->device);
    cl->tracks_writes = strstr(gpu->info.driver, "Oclgrind") != NULL;
    gpu->largest_buffer = device_number(cl, cl->device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    gpu->limits = (pxf_gpu_limits){
        .dialect = PXF_DIALECT_OPENCL_C,
        .buffer_bytes = gpu->largest_buffer,
        .local_bytes = (uint32_t)device_number(cl, cl->device, CL_DEVICE_LOCAL_MEM_SIZE),
        .group_items = group_items(cl),
        .groups = INT32_MAX,
        .texture_side =
            (int32_t)PXF_MIN(device_number(cl, cl->device, CL_DEVICE_IMAGE2D_MAX_WIDTH),
                             device_number(cl, cl->device, CL_DEVICE_IMAGE2D_MAX_HEIGHT)),
        /* After such a barrier PoCL 3.1 makes wrong pixels wherever a group's items diverge. */
        .unconditional_barriers = strstr(gpu->info.driver, "PoCL") != NULL,
        /* Other drivers for the same hardware do not take PTX. */
        .nvidia = device_number(cl, cl->device, CL_DEVICE_VENDOR_ID) == NVIDIA_VENDOR &&
                  strstr(gpu->info.driver, " CUDA") && !strstr(gpu->info.driver, "PoCL")};
    gpu->limits.half_pairs =
        gpu->limits.nvidia && device_number(cl, cl->device, COMPUTE_CAPABILITY_MAJOR_NV) >= 8;
    /* NVIDIA fits a kernel to the group that it declares, whatever it then reports. */
    gpu->limits.kernel_limits = !gpu->limits.nvidia;
    gpu->limits.dispatch_work = dispatch_work(gpu, cl);
    return PXF_OK;
}

static pxf_status open_device(pxf_gpu *gpu, int32_t index, pxf_error *error)
{
    pxf_cl found = {0};
    visit_devices(&found, pxf_skip_devices, &index);
    if (!found.device)
        return PXF_OK;
    PXF_TRY(attach(gpu, &found, error));
    pxf_cl *cl = gpu->native;
    cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM,
        (cl_context_properties)device_number(cl, cl->device, CL_DEVICE_PLATFORM), 0};
    cl_int code;
    cl->context = cl->CreateContext(properties, 1, &cl->device, NULL, NULL, &code);
    return pxf_cl_check(code, "create a context", error);
}

static pxf_status adopt(pxf_gpu *gpu, const pxf_adoption *adoption, pxf_error *error)
{
    pxf_cl cl = {.adopted = adoption->stream.handle.pointer};
    if (!cl.adopted)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the command queue is NULL");
    if (!pxf_cl_load(&cl))
        return pxf_fail(error, PXF_ERROR_DEVICE,
                        "libOpenCL.so.1 does not load: install ocl-icd-libopencl1");
    cl_command_queue_properties properties = 0;
    cl_int code = cl.GetCommandQueueInfo(cl.adopted, CL_QUEUE_PROPERTIES, sizeof properties,
                                         &properties, NULL);
    if (code == CL_SUCCESS)
        code = cl.GetCommandQueueInfo(cl.adopted, CL_QUEUE_DEVICE, sizeof(cl_device_id), &cl.device,
                                      NULL);
    if (code == CL_SUCCESS)
        code = cl.GetCommandQueueInfo(cl.adopted, CL_QUEUE_CONTEXT, sizeof(cl_context), &cl.context,
                                      NULL);
    PXF_TRY(pxf_cl_check(code, "describe the command queue", error));
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the command queue must run in order");
    PXF_TRY(attach(gpu, &cl, error));
    cl.RetainContext(cl.context);
    cl.RetainCommandQueue(cl.adopted);
    return PXF_OK;
}

static void close_device(pxf_gpu *gpu)
{
    pxf_cl *cl = gpu->native;
    for (pxf_gpu_program *program = gpu->programs; program; program = program->next)
        pxf_cl_destroy_program(gpu, program);
    if (cl->adopted)
        cl->ReleaseCommandQueue(cl->adopted);
    if (cl->context)
        cl->ReleaseContext(cl->context);
    free(cl);
}

static pxf_status create_queue(pxf_queue *queue, pxf_error *error)
{
    const pxf_cl *cl = pxf_cl_of(queue);
    cl_int code = CL_SUCCESS;
    queue->native =
        cl->adopted ? cl->adopted : cl->CreateCommandQueue(cl->context, cl->device, 0, &code);
    return pxf_cl_check(code, "create a command queue", error);
}

static void destroy_queue(pxf_queue *queue)
{
    const pxf_cl *cl = pxf_cl_of(queue);
    if (cl->adopted)
        return;
    cl->Finish(queue->native);
    cl->ReleaseCommandQueue(queue->native);
}

static pxf_status finish(pxf_queue *queue, pxf_error *error)
{
    return pxf_cl_check(pxf_cl_of(queue)->Finish(queue->native), "finish its commands", error);
}

static pxf_status wait_for(pxf_queue *queue, void *fence, pxf_error *error)
{
    const pxf_cl *cl = pxf_cl_of(queue);
    cl_event event = fence;
    cl_int code = cl->WaitForEvents(1, &event);
    cl->ReleaseEvent(event);
    return pxf_cl_check(code, "finish its commands", error);
}

const pxf_driver pxf_opencl_driver = {
    .generated_options = "-w",
    .copies_rows = true,
    .copies_adopted_textures = true,
    .list = list,
    .open = open_device,
    .adopt = adopt,
    .close = close_device,
    .create_queue = create_queue,
    .destroy_queue = destroy_queue,
    .finish = finish,
    .has_format = pxf_cl_has_format,
    .create_memory = pxf_cl_create_memory,
    .create_volume = pxf_cl_create_volume,
    .adopt_memory = pxf_cl_adopt_memory,
    .create_part = pxf_cl_create_part,
    .destroy_memory = pxf_cl_destroy_memory,
    .copy = pxf_cl_copy,
    .wait = wait_for,
    .zero = pxf_cl_zero,
    .compile = pxf_cl_compile,
    .load = pxf_cl_load_program,
    .save = pxf_cl_save_program,
    .destroy_program = pxf_cl_destroy_program,
    .group_items = pxf_cl_group_items,
    .dispatch = pxf_cl_dispatch,
};
