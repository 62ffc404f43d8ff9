#include "stand_in/stand_in.h"

#include "gpu/native.h"

#include <string.h>

stand_in_state stand_in;

static const pxf_driver *real;
static pxf_driver opencl_stand_in, opengl_stand_in;
static atomic_bool launched;

/* Being linked first, this takes the place of the library's own table. */
const pxf_api_info pxf_apis[PXF_API_COUNT] = {
    [PXF_API_AUTO] = {.id = "auto"},
    [PXF_API_CPU] = {.id = "cpu"},
    [PXF_API_OPENCL] = {"opencl", "OpenCL", true, "its headers", "a driver", &opencl_stand_in},
    [PXF_API_OPENGL] = {"opengl", "OpenGL", false, "its headers", "a driver", &opengl_stand_in},
};

/* The linker routes the library's calls to these two. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
double __wrap_pxf_seconds(void);
bool __wrap_pxf_gpu_likely(void);

double __wrap_pxf_seconds(void)
{
    static _Atomic uint64_t nanoseconds;
    double step = atomic_exchange(&launched, false) ? stand_in.gpu_seconds : stand_in.cpu_seconds;
    return (double)atomic_fetch_add(&nanoseconds, (uint64_t)(step * 1e9)) * 1e-9 + step;
}

bool __wrap_pxf_gpu_likely(void)
{
    return true;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static pxf_status check(stand_in_fault kind, pxf_error *error)
{
    if (stand_in.fault != kind)
        return PXF_OK;
    stand_in.counts.faults++;
    return pxf_fail(error, kind == FAULT_ALLOCATE ? PXF_ERROR_MEMORY : PXF_ERROR_DEVICE,
                    "the stand-in was told to fail");
}

static pxf_status open_device(pxf_gpu *gpu, int32_t index, pxf_error *error)
{
    stand_in.counts.opens++;
    PXF_TRY(check(FAULT_OPEN, error));
    PXF_TRY(real->open(gpu, index, error));
    gpu->info.software = !stand_in.is_hardware;
    if (stand_in.buffer_limit)
        gpu->limits.buffer_bytes = stand_in.buffer_limit;
    return PXF_OK;
}

static pxf_status compile(pxf_queue *queue, const pxf_compilation *build, pxf_gpu_program *program,
                          pxf_error *error)
{
    PXF_TRY(check(FAULT_COMPILE, error));
    return real->compile(queue, build, program, error);
}

static bool load(pxf_queue *queue, const pxf_compilation *build, const char *binary, size_t size,
                 pxf_gpu_program *program)
{
    return stand_in.fault != FAULT_COMPILE && real->load(queue, build, binary, size, program);
}

static pxf_status create_memory(pxf_queue *queue, pxf_memory *memory, pxf_error *error)
{
    PXF_TRY(check(FAULT_ALLOCATE, error));
    PXF_TRY(real->create_memory(queue, memory, error));
    stand_in.counts.allocations++;
    stand_in.held_bytes += memory->kind == PXF_MEMORY_BUFFER ? memory->bytes : 0;
    stand_in.peak_bytes = PXF_MAX(stand_in.peak_bytes, stand_in.held_bytes);
    return PXF_OK;
}

static void destroy_memory(pxf_queue *queue, pxf_memory *memory)
{
    stand_in.held_bytes -= memory->kind == PXF_MEMORY_BUFFER ? memory->bytes : 0;
    real->destroy_memory(queue, memory);
}

static pxf_status copy(pxf_queue *queue, const pxf_copy_region *from, const pxf_copy_region *to,
                       pxf_extent extent, void **fence, pxf_error *error)
{
    PXF_TRY(check(FAULT_COPY, error));
    if (from->memory->host) {
        stand_in.counts.uploads++;
        stand_in.counts.uploaded_bytes += extent.row_bytes * (size_t)extent.rows;
    } else if (to->memory->host) {
        stand_in.counts.downloads++;
    } else {
        stand_in.counts.device_copies++;
    }
    return real->copy(queue, from, to, extent, fence, error);
}

static pxf_status dispatch(pxf_queue *queue, const pxf_dispatch *command, pxf_error *error)
{
    PXF_TRY(check(FAULT_DISPATCH, error));
    launched = true;
    return real->dispatch(queue, command, error);
}

static pxf_status finish(pxf_queue *queue, pxf_error *error)
{
    PXF_TRY(real->finish(queue, error));
    return check(FAULT_FINISH, error);
}

static void list_nothing(pxf_device_visitor *visit, void *context)
{
    (void)visit;
    (void)context;
}

static pxf_status open_nothing(pxf_gpu *gpu, int32_t index, pxf_error *error)
{
    (void)gpu;
    (void)index;
    (void)error;
    return PXF_OK;
}

int stand_in_reset(void **state)
{
    (void)state;
    bool opengl = strstr(test_device_name(), "opengl") != NULL;
    real = opengl ? &pxf_opengl_driver : &pxf_opencl_driver;
    opencl_stand_in = opengl_stand_in = (pxf_driver){.list = list_nothing, .open = open_nothing};
    pxf_driver *driver = opengl ? &opengl_stand_in : &opencl_stand_in;
    *driver = *real;
    driver->open = open_device;
    driver->compile = compile;
    driver->load = load;
    driver->create_memory = create_memory;
    driver->destroy_memory = destroy_memory;
    driver->copy = copy;
    driver->dispatch = dispatch;
    driver->finish = finish;
    stand_in = (stand_in_state){.gpu_seconds = 1e-6, .cpu_seconds = 1e-6};
    return 0;
}
