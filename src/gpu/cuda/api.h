/* The part of CUDA's driver API that we call, declared here so that building needs no toolkit. */
#ifndef PXF_GPU_CUDA_API_H
#define PXF_GPU_CUDA_API_H

#include "base/error.h"

typedef int pxf_cu_result;
typedef int pxf_cu_device;
typedef uint64_t pxf_cu_address;
typedef void *pxf_cu_context, *pxf_cu_stream, *pxf_cu_event, *pxf_cu_module, *pxf_cu_function;
typedef void *pxf_cu_graph, *pxf_cu_object;

enum {
    PXF_CU_OUT_OF_MEMORY = 2,
    PXF_CU_NOT_INITIALIZED = 3,
    PXF_CU_NO_DEVICE = 100,
    PXF_CU_STREAM_NON_BLOCKING = 1,
    PXF_CU_EVENT_DISABLE_TIMING = 2,
    PXF_CU_HOST_PORTABLE = 1,
    PXF_CU_MEMORY_UNIFIED = 4,
    PXF_CU_POINTER_DEVICE = 9,
    PXF_CU_CAPTURE_RELAXED = 2,
    PXF_CU_OBJECT_NO_DESTRUCTOR_SYNC = 1,
    PXF_CU_OBJECT_MOVE = 1,
    PXF_CU_FUNCTION_THREADS_PER_BLOCK = 0,
};

typedef enum pxf_cu_attribute {
    PXF_CU_THREADS_PER_BLOCK = 1,
    PXF_CU_GRID_HEIGHT = 6,
    PXF_CU_SHARED_BYTES_PER_BLOCK = 8,
    PXF_CU_MULTIPROCESSORS = 16,
    PXF_CU_KERNELS_TIME_OUT = 17,
    PXF_CU_CAPABILITY_MAJOR = 75,
    PXF_CU_CAPABILITY_MINOR = 76,
} pxf_cu_attribute;

/* One end of CUDA_MEMCPY2D. */
typedef struct pxf_cu_rows {
    size_t x_bytes, y;
    int memory_type;
    const void *host;
    pxf_cu_address address;
    void *array;
    size_t pitch;
} pxf_cu_rows;

typedef struct pxf_cu_copy {
    pxf_cu_rows from, to;
    size_t row_bytes, rows;
} pxf_cu_copy;

/* Each has its name, the version in the symbol's name, and its parameters. */
/* clang-format off */
#define PXF_CU_FUNCTIONS(F)                                                                        \
    F(Init, , (unsigned flags))                                                                    \
    F(DriverGetVersion, , (int *version))                                                          \
    F(GetErrorString, , (pxf_cu_result result, const char **text))                                 \
    F(DeviceGetCount, , (int *count))                                                              \
    F(DeviceGet, , (pxf_cu_device *device, int ordinal))                                           \
    F(DeviceGetName, , (char *name, int size, pxf_cu_device device))                               \
    F(DeviceGetAttribute, , (int *value, pxf_cu_attribute attribute, pxf_cu_device device))        \
    F(DeviceTotalMem, _v2, (size_t *bytes, pxf_cu_device device))                                  \
    F(DevicePrimaryCtxRetain, , (pxf_cu_context *context, pxf_cu_device device))                   \
    F(DevicePrimaryCtxRelease, _v2, (pxf_cu_device device))                                        \
    F(CtxPushCurrent, _v2, (pxf_cu_context context))                                               \
    F(CtxPopCurrent, _v2, (pxf_cu_context *context))                                               \
    F(CtxGetDevice, , (pxf_cu_device *device))                                                     \
    F(CtxSynchronize, , (void))                                                                    \
    F(StreamCreate, , (pxf_cu_stream *stream, unsigned flags))                                     \
    F(StreamDestroy, _v2, (pxf_cu_stream stream))                                                  \
    F(StreamGetCtx, , (pxf_cu_stream stream, pxf_cu_context *context))                             \
    F(StreamSynchronize, , (pxf_cu_stream stream))                                                 \
    F(StreamWaitEvent, , (pxf_cu_stream stream, pxf_cu_event event, unsigned flags))               \
    F(StreamIsCapturing, , (pxf_cu_stream stream, unsigned *status))                               \
    F(StreamGetCaptureInfo, _v2, (pxf_cu_stream stream, unsigned *status, uint64_t *id,            \
                                  pxf_cu_graph *graph, const void **nodes, size_t *node_count))    \
    F(ThreadExchangeStreamCaptureMode, , (unsigned *mode))                                         \
    F(UserObjectCreate, , (pxf_cu_object *object, void *context, void (*destroy)(void *),          \
                           unsigned references, unsigned flags))                                   \
    F(GraphRetainUserObject, , (pxf_cu_graph graph, pxf_cu_object object, unsigned references,     \
                                unsigned flags))                                                   \
    F(EventCreate, , (pxf_cu_event *event, unsigned flags))                                        \
    F(EventRecord, , (pxf_cu_event event, pxf_cu_stream stream))                                   \
    F(EventQuery, , (pxf_cu_event event))                                                          \
    F(EventSynchronize, , (pxf_cu_event event))                                                    \
    F(EventDestroy, _v2, (pxf_cu_event event))                                                     \
    F(MemAlloc, _v2, (pxf_cu_address *address, size_t bytes))                                      \
    F(MemFree, _v2, (pxf_cu_address address))                                                      \
    F(MemHostAlloc, , (void **host, size_t bytes, unsigned flags))                                 \
    F(MemFreeHost, , (void *host))                                                                 \
    F(PointerGetAttribute, , (void *value, unsigned attribute, pxf_cu_address address))            \
    F(MemcpyAsync, , (pxf_cu_address to, pxf_cu_address from, size_t bytes, pxf_cu_stream stream)) \
    F(Memcpy2DAsync, _v2, (const pxf_cu_copy *copy, pxf_cu_stream stream))                         \
    F(MemsetD8Async, , (pxf_cu_address to, unsigned char byte, size_t bytes, pxf_cu_stream stream))\
    F(ModuleLoadData, , (pxf_cu_module *module, const void *image))                                \
    F(ModuleUnload, , (pxf_cu_module module))                                                      \
    F(ModuleGetFunction, , (pxf_cu_function *function, pxf_cu_module module, const char *name))    \
    F(FuncGetAttribute, , (int *value, unsigned attribute, pxf_cu_function function))              \
    F(LaunchKernel, , (pxf_cu_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z,\
                       unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,\
                       pxf_cu_stream stream, void **parameters, void **extra))
/* clang-format on */

typedef struct pxf_cu {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): they are parts of a declarator. */
#define PXF_CU_MEMBER(name, version, parameters) pxf_cu_result(*name) parameters;
    PXF_CU_FUNCTIONS(PXF_CU_MEMBER)
#undef PXF_CU_MEMBER
    int version; /* the newest CUDA that the driver runs: 12080 for 12.8 */
} pxf_cu;

/* The initialised driver, the same for the whole process; NULL if there is none, or no GPU. */
const pxf_cu *pxf_cu_load(void);

/* Fails if there is a driver that does not start, for another reason than having no GPU. */
pxf_status pxf_cu_check_start(pxf_error *error);

/* `doing` completes "CUDA failed to ...". */
pxf_status pxf_cu_check(pxf_cu_result result, const char *doing, pxf_error *error);

#endif
