#include "stand_in/stand_in.h"

#include "gpu/native.h"

#include <stdio.h>
#include <stdlib.h>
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
    [PXF_API_CUDA] = {"cuda", "CUDA", true, "its headers", "a driver", NULL},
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
    if (stand_in.group_items)
        gpu->limits.group_items = stand_in.group_items;
    if (stand_in.groups)
        gpu->limits.groups = stand_in.groups;
    if (stand_in.storage_blocks)
        gpu->limits.storage_blocks = stand_in.storage_blocks;
    if (stand_in.shared_bytes)
        gpu->limits.local_bytes = (uint32_t)stand_in.shared_bytes;
    gpu->limits.dispatch_work = stand_in.dispatch_work;
    gpu->limits.kernel_limits = stand_in.kernel_items > 0;
    stand_in.gpu = gpu;
    return PXF_OK;
}

static long count_of(const char *text, const char *words)
{
    long count = 0;
    for (const char *at = text; (at = strstr(at, words)); at++)
        count++;
    return count;
}

/* Generated code declares each array on a line of its own, as in "shared float4 tile0[100];". */
static long shared_bytes_of(const char *source)
{
    const char *entry = strstr(source, "float copies[");
    const long copies = entry ? strtol(strchr(entry, '[') + 1, NULL, 10) : 0;
    long bytes = 0;
    for (const char *line = source; line; line = strchr(line + 1, '\n')) {
        char space[16], type[16];
        int used = 0;
        if (sscanf(line, " %15s %15s %*[a-z0-9][%n", space, type, &used) != 2 || !used ||
            (strcmp(space, "local") != 0 && strcmp(space, "shared") != 0))
            continue;
        const long words =
            strcmp(type, "Entry") == 0 ? copies : strtol(type + strcspn(type, "24"), NULL, 10);
        bytes += 4 * PXF_MAX(words, 1) * strtol(line + used, NULL, 10);
    }
    return bytes;
}

static bool is_within_limits(const char *source)
{
    return (!stand_in.storage_blocks || count_of(source, "std430") <= stand_in.storage_blocks) &&
           (!stand_in.shared_bytes || shared_bytes_of(source) <= stand_in.shared_bytes);
}

static pxf_status compile(pxf_queue *queue, const pxf_compilation *build, pxf_gpu_program *program,
                          pxf_error *error)
{
    stand_in.programs++;
    PXF_TRY(check(FAULT_COMPILE, error));
    if (!is_within_limits(build->source))
        return pxf_fail(error, PXF_ERROR_KERNEL, "the program goes past the stand-in's limits");
    return real->compile(queue, build, program, error);
}

static bool load(pxf_queue *queue, const pxf_compilation *build, const char *binary, size_t size,
                 pxf_gpu_program *program)
{
    const bool loaded = stand_in.fault != FAULT_COMPILE && is_within_limits(build->source) &&
                        real->load(queue, build, binary, size, program);
    stand_in.programs += loaded;
    return loaded;
}

static void destroy_program(pxf_gpu *gpu, pxf_gpu_program *program)
{
    stand_in.programs--;
    real->destroy_program(gpu, program);
}

static int32_t group_items(pxf_gpu *gpu, pxf_gpu_program *program)
{
    (void)gpu;
    (void)program;
    return stand_in.kernel_items;
}

static bool has_format(const pxf_gpu *gpu, const pxf_image *shape, uint32_t format)
{
    return !(stand_in.lacks_gray_textures && shape->layout == PXF_GRAY) &&
           (!real->has_format || real->has_format(gpu, shape, format));
}

static pxf_status create_memory(pxf_queue *queue, pxf_memory *memory, pxf_error *error)
{
    PXF_TRY(check(FAULT_ALLOCATE, error));
    PXF_TRY(real->create_memory(queue, memory, error));
    stand_in.counts.allocations++;
    if (memory->kind == PXF_MEMORY_PINNED)
        stand_in.peak_pinned_bytes = PXF_MAX(stand_in.peak_pinned_bytes, memory->bytes);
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
    if (stand_in.kernel_items && command->group[0] > stand_in.kernel_items)
        return pxf_fail(error, PXF_ERROR_DEVICE, "the group is too large for the kernel");
    stand_in.most_groups =
        PXF_MAX(stand_in.most_groups, (int64_t)command->groups[0] * command->groups[1]);
    launched = true;
    return real->dispatch(queue, command, error);
}

static pxf_status finish(pxf_queue *queue, pxf_error *error)
{
    stand_in.counts.finishes++;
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
    driver->destroy_program = destroy_program;
    driver->group_items = group_items;
    driver->has_format = has_format;
    driver->create_memory = create_memory;
    driver->destroy_memory = destroy_memory;
    driver->copy = copy;
    driver->dispatch = dispatch;
    driver->finish = finish;
    stand_in = (stand_in_state){.gpu_seconds = 1e-6, .cpu_seconds = 1e-6};
    return 0;
}
