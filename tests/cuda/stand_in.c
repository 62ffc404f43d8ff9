#include "cuda/stand_in.h"

#include "gpu/cuda/api.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): handles and addresses are integers here. */

enum { DEVICES = 2, INVALID_VALUE = 1, INVALID_CONTEXT = 201, NOT_WHILE_CAPTURING = 900 };
enum { NOT_INITIALIZED = 3, NOT_READY = 600 };
enum { OWN_STREAM = 1000, MOST_DEPTH = 16 };

#define DECLARE(name, version, parameters) pxf_cu_result cu##name##version parameters;
PXF_CU_FUNCTIONS(DECLARE)
pxf_cu_result cuGetExportTable(const void **table, const void *id);

cuda_stand_in_state cuda_stand_in;

typedef struct allocation {
    struct allocation *next;
    uint8_t *memory;
    size_t bytes;
    int device;
} allocation;

typedef struct user_object {
    struct user_object *next;
    void (*destroy)(void *context);
    void *context;
} user_object;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static allocation *allocations;
static user_object *objects;
static pid_t started_by;
static _Thread_local struct {
    uintptr_t contexts[MOST_DEPTH]; /* a context is its device plus one */
    int depth;
    unsigned capture_mode;
} thread;

static pxf_cu_result refusal(const char *function)
{
    const char *failing = cuda_stand_in.failing;
    if (failing && strncmp(function + 2, failing, strlen(failing)) == 0)
        return cuda_stand_in.failure;
    return thread.depth ? 0 : INVALID_CONTEXT;
}

/* For a function that needs a context. */
#define BEGIN                                                                                      \
    if (refusal(__func__))                                                                         \
    return refusal(__func__)

static pxf_cu_result count(long *counter, long change)
{
    __atomic_fetch_add(counter, change, __ATOMIC_RELAXED);
    return 0;
}

pxf_cu_result cuda_stand_in_note(const char *what, pxf_cu_stream stream)
{
    const char letter[] = {(char)(uintptr_t)stream, 0};
    char *log = cuda_stand_in.log;
    pthread_mutex_lock(&lock);
    const size_t length = strlen(log);
    snprintf(log + length, sizeof cuda_stand_in.log - length, "%s(%s) ", what,
             (uintptr_t)stream == OWN_STREAM ? "own" : letter);
    pthread_mutex_unlock(&lock);
    return 0;
}

static int current_device(void)
{
    return (int)thread.contexts[thread.depth - 1] - 1;
}

/* --- Devices and contexts --- */

/* A child of fork can neither use its parent's driver nor start it again. */
pxf_cu_result cuInit(unsigned flags)
{
    const char *result = getenv("CUDA_STAND_IN_START");
    if (result)
        return (pxf_cu_result)strtol(result, NULL, 10);
    if (!started_by)
        started_by = getpid();
    return flags ? INVALID_VALUE : started_by == getpid() ? 0 : NOT_INITIALIZED;
}

/* NVRTC asks any driver that is loaded for this. */
pxf_cu_result cuGetExportTable(const void **table, const void *id)
{
    (void)table, (void)id;
    return INVALID_VALUE;
}

pxf_cu_result cuDriverGetVersion(int *version)
{
    const char *other = getenv("CUDA_STAND_IN_VERSION");
    *version = other ? (int)strtol(other, NULL, 10) : 13000;
    return 0;
}

pxf_cu_result cuGetErrorString(pxf_cu_result result, const char **text)
{
    *text = result == PXF_CU_OUT_OF_MEMORY ? "out of memory" : "the stand-in refused";
    return 0;
}

pxf_cu_result cuDeviceGetCount(int *devices)
{
    *devices = DEVICES;
    return started_by == getpid() ? 0 : NOT_INITIALIZED;
}

pxf_cu_result cuDeviceGet(pxf_cu_device *device, int ordinal)
{
    *device = ordinal;
    return 0;
}

pxf_cu_result cuDeviceGetName(char *name, int size, pxf_cu_device device)
{
    snprintf(name, (size_t)size, "Stand-in %d", device);
    return 0;
}

/* The second device is older than the instructions for pairs of halves. */
pxf_cu_result cuDeviceGetAttribute(int *value, pxf_cu_attribute attribute, pxf_cu_device device)
{
    const int values[] = {
        [PXF_CU_THREADS_PER_BLOCK] = 1024,          [PXF_CU_GRID_HEIGHT] = 65535,
        [PXF_CU_SHARED_BYTES_PER_BLOCK] = 48 << 10, [PXF_CU_MULTIPROCESSORS] = 132,
        [PXF_CU_CAPABILITY_MAJOR] = device ? 7 : 9, [PXF_CU_CAPABILITY_MINOR] = device ? 5 : 0};
    *value = values[attribute];
    return 0;
}

pxf_cu_result cuDeviceTotalMem_v2(size_t *bytes, pxf_cu_device device)
{
    (void)device;
    *bytes = (size_t)8 << 30;
    return 0;
}

pxf_cu_result cuDevicePrimaryCtxRetain(pxf_cu_context *context, pxf_cu_device device)
{
    *context = (void *)((uintptr_t)device + 1);
    return count(&cuda_stand_in.contexts, 1);
}

pxf_cu_result cuDevicePrimaryCtxRelease_v2(pxf_cu_device device)
{
    (void)device;
    return count(&cuda_stand_in.contexts, -1);
}

pxf_cu_result cuCtxPushCurrent_v2(pxf_cu_context context)
{
    if (!context || thread.depth == MOST_DEPTH)
        return INVALID_CONTEXT;
    thread.contexts[thread.depth++] = (uintptr_t)context;
    return 0;
}

pxf_cu_result cuCtxPopCurrent_v2(pxf_cu_context *context)
{
    BEGIN;
    *context = (void *)thread.contexts[--thread.depth];
    return 0;
}

pxf_cu_result cuCtxGetDevice(pxf_cu_device *device)
{
    BEGIN;
    *device = current_device();
    return 0;
}

pxf_cu_result cuCtxSynchronize(void)
{
    BEGIN;
    return cuda_stand_in.captured ? NOT_WHILE_CAPTURING : 0;
}

/* --- Streams and events --- */

pxf_cu_result cuStreamCreate(pxf_cu_stream *stream, unsigned flags)
{
    BEGIN;
    *stream = (void *)OWN_STREAM;
    return flags == PXF_CU_STREAM_NON_BLOCKING ? count(&cuda_stand_in.streams, 1) : INVALID_VALUE;
}

pxf_cu_result cuStreamDestroy_v2(pxf_cu_stream stream)
{
    return stream == (void *)OWN_STREAM ? count(&cuda_stand_in.streams, -1) : INVALID_VALUE;
}

/* The stream 'z' is on the second device. */
pxf_cu_result cuStreamGetCtx(pxf_cu_stream stream, pxf_cu_context *context)
{
    *context = stream == (void *)'z' ? (void *)2 : (void *)1;
    return 0;
}

pxf_cu_result cuStreamSynchronize(pxf_cu_stream stream)
{
    BEGIN;
    cuda_stand_in_note("sync", stream);
    return stream == cuda_stand_in.captured ? NOT_WHILE_CAPTURING : 0;
}

/* An event holds the stream that it was last recorded in. */
pxf_cu_result cuEventCreate(pxf_cu_event *event, unsigned flags)
{
    BEGIN;
    (void)flags;
    *event = calloc(1, sizeof(pxf_cu_stream));
    return *event ? count(&cuda_stand_in.events, 1) : PXF_CU_OUT_OF_MEMORY;
}

pxf_cu_result cuEventRecord(pxf_cu_event event, pxf_cu_stream stream)
{
    BEGIN;
    *(pxf_cu_stream *)event = stream;
    return cuda_stand_in_note("record", stream);
}

pxf_cu_result cuStreamWaitEvent(pxf_cu_stream stream, pxf_cu_event event, unsigned flags)
{
    BEGIN;
    (void)flags;
    cuda_stand_in_note("after", *(pxf_cu_stream *)event);
    return cuda_stand_in_note("resume", stream);
}

pxf_cu_result cuEventQuery(pxf_cu_event event)
{
    BEGIN;
    pxf_cu_stream stream = *(pxf_cu_stream *)event;
    return stream && stream == cuda_stand_in.busy ? NOT_READY : 0;
}

pxf_cu_result cuEventSynchronize(pxf_cu_event event)
{
    BEGIN;
    return cuda_stand_in_note("sync_event", *(pxf_cu_stream *)event);
}

pxf_cu_result cuEventDestroy_v2(pxf_cu_event event)
{
    free(event);
    return count(&cuda_stand_in.events, -1);
}

/* --- Graphs --- */

pxf_cu_result cuStreamIsCapturing(pxf_cu_stream stream, unsigned *status)
{
    BEGIN;
    *status = stream == cuda_stand_in.captured;
    return 0;
}

pxf_cu_result cuStreamGetCaptureInfo_v2(pxf_cu_stream stream, unsigned *status, uint64_t *id,
                                        pxf_cu_graph *graph, const void **nodes, size_t *node_count)
{
    (void)id, (void)nodes, (void)node_count;
    *graph = &objects;
    return cuStreamIsCapturing(stream, status);
}

pxf_cu_result cuThreadExchangeStreamCaptureMode(unsigned *mode)
{
    const unsigned before = thread.capture_mode;
    thread.capture_mode = *mode;
    *mode = before;
    return 0;
}

pxf_cu_result cuUserObjectCreate(pxf_cu_object *object, void *context, void (*destroy)(void *),
                                 unsigned references, unsigned flags)
{
    BEGIN;
    (void)references, (void)flags;
    user_object *made = *object = malloc(sizeof *made);
    if (made)
        *made = (user_object){NULL, destroy, context};
    return made ? 0 : PXF_CU_OUT_OF_MEMORY;
}

pxf_cu_result cuGraphRetainUserObject(pxf_cu_graph graph, pxf_cu_object object, unsigned references,
                                      unsigned flags)
{
    (void)graph, (void)references, (void)flags;
    ((user_object *)object)->next = objects;
    objects = object;
    return 0;
}

void cuda_stand_in_destroy_graphs(void)
{
    for (user_object *next; objects; objects = next) {
        next = objects->next;
        objects->destroy(objects->context);
        free(objects);
    }
}

/* --- Memory --- */

static pxf_cu_result allocate(void **memory, size_t bytes)
{
    if (cuda_stand_in.captured && thread.capture_mode != PXF_CU_CAPTURE_RELAXED)
        return NOT_WHILE_CAPTURING;
    allocation *made = malloc(sizeof *made);
    if (!made || posix_memalign(memory, 256, bytes) != 0) {
        free(made);
        return PXF_CU_OUT_OF_MEMORY;
    }
    pthread_mutex_lock(&lock);
    *made = (allocation){allocations, memset(*memory, 0, bytes), bytes, current_device()};
    allocations = made;
    cuda_stand_in.bytes += bytes;
    pthread_mutex_unlock(&lock);
    return count(&cuda_stand_in.allocations, 1);
}

pxf_cu_result cuMemAlloc_v2(pxf_cu_address *address, size_t bytes)
{
    BEGIN;
    void *memory = NULL;
    const pxf_cu_result result = allocate(&memory, bytes);
    *address = (uintptr_t)memory;
    return result;
}

pxf_cu_result cuMemHostAlloc(void **host, size_t bytes, unsigned flags)
{
    BEGIN;
    (void)flags;
    return allocate(host, bytes);
}

pxf_cu_result cuMemFreeHost(void *host)
{
    BEGIN;
    pthread_mutex_lock(&lock);
    allocation **link = &allocations;
    while (*link && (*link)->memory != host)
        link = &(*link)->next;
    allocation *found = *link;
    if (!found)
        abort();
    *link = found->next;
    cuda_stand_in.bytes -= found->bytes;
    pthread_mutex_unlock(&lock);
    free(found->memory);
    free(found);
    return count(&cuda_stand_in.allocations, -1);
}

pxf_cu_result cuMemFree_v2(pxf_cu_address address)
{
    return cuMemFreeHost((void *)(uintptr_t)address);
}

pxf_cu_result cuPointerGetAttribute(void *value, unsigned attribute, pxf_cu_address address)
{
    pthread_mutex_lock(&lock);
    const allocation *found = allocations;
    while (found && address - (uintptr_t)found->memory >= found->bytes)
        found = found->next;
    if (found && attribute == PXF_CU_POINTER_DEVICE)
        *(int *)value = found->device;
    pthread_mutex_unlock(&lock);
    return found ? 0 : INVALID_VALUE;
}

pxf_cu_result cuMemcpyAsync(pxf_cu_address to, pxf_cu_address from, size_t bytes,
                            pxf_cu_stream stream)
{
    BEGIN;
    memcpy((void *)(uintptr_t)to, (void *)(uintptr_t)from, bytes);
    return cuda_stand_in_note("copy", stream);
}

pxf_cu_result cuMemcpy2DAsync_v2(const pxf_cu_copy *copy, pxf_cu_stream stream)
{
    BEGIN;
    for (size_t row = 0; row < copy->rows; row++)
        memcpy((void *)(uintptr_t)(copy->to.address + row * copy->to.pitch),
               (void *)(uintptr_t)(copy->from.address + row * copy->from.pitch), copy->row_bytes);
    return cuda_stand_in_note("copy", stream);
}

pxf_cu_result cuMemsetD8Async(pxf_cu_address to, unsigned char byte, size_t bytes,
                              pxf_cu_stream stream)
{
    BEGIN;
    memset((void *)(uintptr_t)to, byte, bytes);
    return cuda_stand_in_note("zero", stream);
}

/* --- Programs --- */

pxf_cu_result cuModuleLoadData(pxf_cu_module *module, const void *image)
{
    BEGIN;
    *module = &cuda_stand_in;
    return memcmp(image, "\177ELF", 4) == 0 ? count(&cuda_stand_in.modules, 1) : INVALID_VALUE;
}

pxf_cu_result cuModuleUnload(pxf_cu_module module)
{
    BEGIN;
    (void)module;
    return count(&cuda_stand_in.modules, -1);
}

pxf_cu_result cuModuleGetFunction(pxf_cu_function *function, pxf_cu_module module, const char *name)
{
    (void)name;
    *function = module;
    return 0;
}

pxf_cu_result cuFuncGetAttribute(int *value, unsigned attribute, pxf_cu_function function)
{
    *value = 1024;
    return function && attribute == PXF_CU_FUNCTION_THREADS_PER_BLOCK ? 0 : INVALID_VALUE;
}

pxf_cu_result cuLaunchKernel(pxf_cu_function function, unsigned grid_x, unsigned grid_y,
                             unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                             unsigned shared_bytes, pxf_cu_stream stream, void **parameters,
                             void **extra)
{
    BEGIN;
    if (!function || !grid_x || !grid_y || !grid_z || block_x * block_y * block_z > 1024 ||
        shared_bytes > 48 << 10 || !parameters || extra)
        return INVALID_VALUE;
    return cuda_stand_in_note("launch", stream);
}

/* NOLINTEND(performance-no-int-to-ptr) */
