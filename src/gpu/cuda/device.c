/* Devices and their contexts. */
#include "gpu/cuda/cuda.h"
#include "gpu/cuda/toolkit.h"

#include <stdio.h>
#include <stdlib.h>

enum { LANES_PER_MULTIPROCESSOR = 128, FIRST_CAPABILITY_WITH_PAIRS = 80 };

static int attribute(const pxf_cuda *cuda, pxf_cu_attribute name)
{
    int value = 0;
    cuda->cu->DeviceGetAttribute(&value, name, cuda->device);
    return value;
}

/* Leaves `cu` NULL without a driver, and `nvrtc` NULL without a compiler. */
static pxf_cuda find_libraries(void)
{
    const pxf_cu *cu = pxf_cu_load();
    return (pxf_cuda){.cu = cu, .nvrtc = cu ? pxf_nvrtc_load(cu->version) : NULL};
}

static void choose_device(pxf_cuda *cuda, pxf_cu_device device)
{
    cuda->device = device;
    cuda->capability =
        10 * attribute(cuda, PXF_CU_CAPABILITY_MAJOR) + attribute(cuda, PXF_CU_CAPABILITY_MINOR);
}

static bool choose_ordinal(pxf_cuda *cuda, int ordinal)
{
    int count = 0;
    pxf_cu_device device;
    if (cuda->cu->DeviceGetCount(&count) || ordinal >= count ||
        cuda->cu->DeviceGet(&device, ordinal))
        return false;
    choose_device(cuda, device);
    return true;
}

static pxf_device_info describe(const pxf_cuda *cuda)
{
    size_t bytes = 0;
    cuda->cu->DeviceTotalMem(&bytes, cuda->device);
    pxf_device_info info = {.api = PXF_API_CUDA,
                            .units = attribute(cuda, PXF_CU_MULTIPROCESSORS),
                            .memory_bytes = bytes};
    cuda->cu->DeviceGetName(info.name, sizeof info.name - 1, cuda->device);
    const int driver = cuda->cu->version, compiler = pxf_nvrtc_version(cuda->nvrtc);
    snprintf(info.driver, sizeof info.driver, "CUDA %d.%d, NVRTC %d.%d, sm_%d", driver / 1000,
             driver % 1000 / 10, compiler / 1000, compiler % 1000 / 10, cuda->capability);
    return info;
}

/* In the driver's order, so that cuda:N is the frameworks' device N. */
static void list(pxf_device_visitor *visit, void *context)
{
    pxf_cuda cuda = find_libraries();
    for (int ordinal = 0; cuda.nvrtc && choose_ordinal(&cuda, ordinal); ordinal++) {
        pxf_device_info info = describe(&cuda);
        if (!visit(context, &info))
            return;
    }
}

static pxf_status check_compiler(const pxf_cuda *cuda, pxf_error *error)
{
    const int major = cuda->cu->version / 1000;
    if (major < PXF_CUDA_OLDEST_MAJOR)
        return pxf_fail(error, PXF_ERROR_DEVICE,
                        "NVIDIA's driver runs only CUDA %d: install one for CUDA %d or later, or "
                        "use the device opencl",
                        major, PXF_CUDA_OLDEST_MAJOR);
    if (!cuda->nvrtc)
        return pxf_fail(error, PXF_ERROR_DEVICE,
                        "CUDA needs NVRTC (libnvrtc.so.%d), which was not found: install the CUDA "
                        "toolkit and set CUDA_HOME, or for Python run pip install 'pixfuse[cuda]'",
                        major);
    if (pxf_nvrtc_capability(cuda->nvrtc, cuda->capability))
        return PXF_OK;
    return pxf_fail(error, PXF_ERROR_DEVICE,
                    "NVRTC %d no longer compiles for a GPU of compute capability %d.%d: install an "
                    "older one, or use the device opencl",
                    pxf_nvrtc_version(cuda->nvrtc) / 1000, cuda->capability / 10,
                    cuda->capability % 10);
}

static pxf_status attach(pxf_gpu *gpu, const pxf_cuda *found, pxf_error *error)
{
    PXF_TRY(check_compiler(found, error));
    pxf_cuda *cuda = malloc(sizeof *cuda);
    if (!cuda)
        return pxf_fail_memory(error, "a CUDA device");
    *cuda = *found;
    gpu->native = cuda;
    gpu->info = describe(cuda);
    gpu->largest_buffer = gpu->info.memory_bytes;
    gpu->limits = (pxf_gpu_limits){
        .dialect = PXF_DIALECT_CUDA,
        .buffer_bytes = gpu->largest_buffer,
        .local_bytes = (uint32_t)attribute(cuda, PXF_CU_SHARED_BYTES_PER_BLOCK),
        .group_items = attribute(cuda, PXF_CU_THREADS_PER_BLOCK),
        .groups = attribute(cuda, PXF_CU_GRID_HEIGHT),
        .texture_side = PXF_MAX_SIDE,
        .dispatch_work = attribute(cuda, PXF_CU_KERNELS_TIME_OUT)
                             ? pxf_dispatch_work(LANES_PER_MULTIPROCESSOR * gpu->info.units)
                             : 0,
        .nvidia = true,
        .half_pairs = cuda->capability >= FIRST_CAPABILITY_WITH_PAIRS};
    return pxf_cu_check(cuda->cu->DevicePrimaryCtxRetain(&cuda->context, cuda->device),
                        "open the device", error);
}

static pxf_status open_device(pxf_gpu *gpu, int32_t index, pxf_error *error)
{
    PXF_TRY(pxf_cu_check_start(error));
    pxf_cuda found = find_libraries();
    return found.cu && choose_ordinal(&found, index) ? attach(gpu, &found, error) : PXF_OK;
}

static pxf_status adopt(pxf_gpu *gpu, const pxf_adoption *adoption, pxf_error *error)
{
    PXF_TRY(pxf_cu_check_start(error));
    pxf_cuda found = find_libraries();
    if (!found.cu)
        return pxf_fail(error, PXF_ERROR_DEVICE, "CUDA's driver, libcuda.so.1, does not start");
    found.adopted_stream = adoption->stream.handle.pointer;
    pxf_cu_context context, popped;
    pxf_cu_device device;
    PXF_TRY(pxf_cu_check(found.cu->StreamGetCtx(found.adopted_stream, &context),
                         "find the stream's context", error));
    PXF_TRY(pxf_cu_check(found.cu->CtxPushCurrent(context), "enter the stream's context", error));
    pxf_cu_result result = found.cu->CtxGetDevice(&device);
    found.cu->CtxPopCurrent(&popped);
    PXF_TRY(pxf_cu_check(result, "find the stream's device", error));
    choose_device(&found, device);
    PXF_TRY(attach(gpu, &found, error));
    if (((const pxf_cuda *)gpu->native)->context == context)
        return PXF_OK;
    return pxf_fail(error, PXF_ERROR_ARGUMENT,
                    "the stream must belong to its device's primary context");
}

static void close_device(pxf_gpu *gpu)
{
    pxf_cuda *cuda = gpu->native;
    for (pxf_gpu_program *program = gpu->programs; program; program = program->next)
        pxf_cuda_destroy_program(gpu, program);
    pxf_cuda_destroy_decoder(cuda, cuda->spare_decoder);
    if (cuda->context)
        cuda->cu->DevicePrimaryCtxRelease(cuda->device);
    free(cuda);
}

/* While any thread captures a graph, CUDA by default refuses to allocate or to wait. We do neither
 * in a captured stream, so each thread that enters asks for the mode that allows both. */
static _Thread_local struct {
    int32_t depth;
    unsigned mode; /* the application's, while `depth` is not 0 */
} capture;

static pxf_status enter(pxf_gpu *gpu, pxf_error *error)
{
    const pxf_cuda *cuda = gpu->native;
    PXF_TRY(pxf_cu_check(cuda->cu->CtxPushCurrent(cuda->context), "enter its context", error));
    if (capture.depth++ == 0) {
        capture.mode = PXF_CU_CAPTURE_RELAXED;
        cuda->cu->ThreadExchangeStreamCaptureMode(&capture.mode);
    }
    return PXF_OK;
}

static void leave(pxf_gpu *gpu)
{
    const pxf_cu *cu = ((const pxf_cuda *)gpu->native)->cu;
    pxf_cu_context context;
    if (--capture.depth == 0)
        cu->ThreadExchangeStreamCaptureMode(&capture.mode);
    cu->CtxPopCurrent(&context);
}

const pxf_driver pxf_cuda_driver = {
    /* The generator writes each fma that it wants. */
    .generated_options = "-w --fmad=false",
    .copies_rows = true,
    .copies_strided_textures = true,
    .list = list,
    .open = open_device,
    .adopt = adopt,
    .close = close_device,
    .create_queue = pxf_cuda_create_queue,
    .destroy_queue = pxf_cuda_destroy_queue,
    .enter = enter,
    .leave = leave,
    .finish = pxf_cuda_finish,
    .borrow_stream = pxf_cuda_borrow_stream,
    .return_stream = pxf_cuda_return_stream,
    .is_capturing = pxf_cuda_is_capturing,
    .watch_graph = pxf_cuda_watch_graph,
    .owns_address = pxf_cuda_owns_address,
    .jpeg_appetite = pxf_cuda_jpeg_appetite,
    .begin_jpegs = pxf_cuda_begin_jpegs,
    .stage_jpeg = pxf_cuda_stage_jpeg,
    .decode_jpegs = pxf_cuda_decode_jpegs,
    .release_jpegs = pxf_cuda_release_jpegs,
    .create_memory = pxf_cuda_create_memory,
    .create_part = pxf_cuda_create_part,
    .destroy_memory = pxf_cuda_destroy_memory,
    .copy = pxf_cuda_copy,
    .wait = pxf_cuda_wait,
    .zero = pxf_cuda_zero,
    .compile = pxf_cuda_compile,
    .load = pxf_cuda_load_program,
    .save = pxf_cuda_save_program,
    .destroy_program = pxf_cuda_destroy_program,
    .dispatch = pxf_cuda_dispatch,
};
