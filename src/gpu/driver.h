/* One GPU, whichever API drives it. */
#ifndef PXF_GPU_DRIVER_H
#define PXF_GPU_DRIVER_H

#include "base/pool.h"
#include "base/text.h"
#include "base/view.h"
#include "base/watch.h"
#include "gpu/registry.h"

/* May be used from any thread. */
typedef struct pxf_gpu pxf_gpu;

/* An ordered stream of commands, for one thread at a time. Queues overlap where the API allows. */
typedef struct pxf_queue pxf_queue;

/* Compiled code, shared between a GPU's queues. Its cache keeps those in use, and a few more. */
typedef struct pxf_gpu_program pxf_gpu_program;

/* The language that a driver compiles generated kernels from. */
typedef enum pxf_dialect_id {
    PXF_DIALECT_OPENCL_C,
    PXF_DIALECT_GLSL,
    PXF_DIALECT_CUDA
} pxf_dialect_id;

/* In seconds. A longer dispatch freezes a desktop, and after a second or two the system resets the
 * GPU. */
#define PXF_LONGEST_DISPATCH 0.1

typedef struct pxf_gpu_limits {
    pxf_dialect_id dialect;
    int32_t
        loop_turns; /* after this many turns in all, a kernel's loops end silently; 0 if never */
    uint64_t buffer_bytes;  /* the largest that a program can address; always below 2^31 */
    uint32_t local_bytes;   /* for each work group */
    int32_t group_items;    /* in a work group */
    int32_t groups;         /* along each axis of a dispatch; at most 65535 */
    int32_t storage_blocks; /* that a GLSL program may declare */
    int32_t texture_side;
    /* About the instructions that the device runs in PXF_LONGEST_DISPATCH, at the least; 0 if it
     * drives no display, so that nothing resets it for taking long. */
    double dispatch_work;
    bool kernel_limits; /* a compiled kernel may allow fewer items than `group_items` */
    bool nvidia;        /* so C code may use inline PTX */
    bool addresses;     /* GLSL may read buffers through pointers: see pxf_memory_address */
    bool unconditional_barriers; /* a barrier that some groups skip is miscompiled */
    bool half_pairs;             /* one instruction orders two pairs of halves; PTX has dp4a too */
} pxf_gpu_limits;

/* Hardware comes first. Finds none, and does not fail, where there is no driver. For free(). */
pxf_status pxf_gpu_list(pxf_api api, pxf_device_info **devices, int32_t *count, pxf_error *error);

/* The pool, for copies into pinned memory, outlives the GPU. Of the options, which may be NULL, it
 * copies the log, the listener and the memory limit. */
pxf_status pxf_gpu_open(pxf_api api, int32_t index, pxf_pool *pool,
                        const pxf_device_options *options, pxf_gpu **gpu, pxf_error *error);

/* An object of an API. Some APIs point at their objects and some number them; the member that is
 * not in use is zero. */
typedef struct pxf_handle {
    void *pointer;
    uint32_t name;
} pxf_handle;

/* An application's own object, tagged with the API that it belongs to. */
typedef struct pxf_native {
    pxf_api api;
    pxf_handle handle;
} pxf_native;

/* What an application lends: its stream of commands. An API whose stream is the context that is
 * current on this thread needs no handle. */
typedef struct pxf_adoption {
    pxf_native stream;
    void *(*find_function)(const char *name); /* the application's loader; NULL: the driver's own */
} pxf_adoption;

/* All queues of the result put their commands into the application's own stream. */
pxf_status pxf_gpu_adopt(const pxf_adoption *adoption, pxf_pool *pool,
                         const pxf_device_options *options, pxf_gpu **gpu, pxf_error *error);

/* After its queues and memory. Closing and destroying accept NULL, need no pxf_queue_enter, and
 * leave the driver alone in a child after fork, where everything else is refused. */
void pxf_gpu_close(pxf_gpu *gpu);
const pxf_device_info *pxf_gpu_describe(const pxf_gpu *gpu);
const pxf_api_info *pxf_gpu_api(const pxf_gpu *gpu);
const pxf_gpu_limits *pxf_gpu_get_limits(const pxf_gpu *gpu);
uint64_t pxf_gpu_compilations(const pxf_gpu *gpu);
uint64_t pxf_gpu_launches(const pxf_gpu *gpu); /* of generated kernels */

pxf_status pxf_queue_create(pxf_gpu *gpu, pxf_queue **queue, pxf_error *error);
void pxf_queue_destroy(pxf_queue *queue);
pxf_gpu *pxf_queue_gpu(const pxf_queue *queue);

/* Every call below that takes a queue lies between these two, on one thread. They may nest. For
 * OpenGL they take the context, and give back the caller's as it was. */
pxf_status pxf_queue_enter(pxf_queue *queue, pxf_error *error);
void pxf_queue_leave(pxf_queue *queue);

/* What a long launch asks between its parts. */
pxf_watch *pxf_queue_get_watch(pxf_queue *queue);

/* Waits for all commands so far. */
pxf_status pxf_queue_finish(pxf_queue *queue, pxf_error *error);

/* Ends a run whose commands were queued with this `status`, and returns its first failure. It waits
 * if asked to, and after a failure, so that the caller's memory is left alone from then on. */
pxf_status pxf_queue_conclude(pxf_queue *queue, pxf_status status, bool wait, pxf_error *error);

/* Whether some queue has concluded a run without waiting, and has not finished since. */
bool pxf_gpu_has_unwaited_work(const pxf_gpu *gpu);

/* Until pxf_queue_return_stream, the queue puts its commands into an application's stream. They
 * stay in order with those that it had before, and has afterwards. Fails if the API has no streams.
 *
 * While the stream is being captured in a graph nothing can be waited for, and the queue keeps all
 * memory that its commands use until it is destroyed. Such a queue must be new. */
pxf_status pxf_queue_borrow_stream(pxf_queue *queue, void *stream, pxf_error *error);
pxf_status pxf_queue_return_stream(pxf_queue *queue, pxf_error *error);
bool pxf_queue_would_capture(pxf_queue *queue, void *stream);

/* Has `released` called once the graph that is capturing the queue, and every copy of it, is gone.
 * That is on a thread of the driver's, which may not call the driver. */
pxf_status pxf_queue_watch_graph(pxf_queue *queue, void (*released)(void *context), void *context,
                                 pxf_error *error);

/* Memory serves every queue of its GPU. A texture holds the samples of a packed layout in their
 * order in memory: 1, 2 or 4 of them, where the device has such a format. */
pxf_status pxf_memory_create_buffer(pxf_queue *queue, size_t bytes, pxf_memory **memory,
                                    pxf_error *error);
pxf_status pxf_memory_create_texture(pxf_queue *queue, const pxf_image *shape, pxf_memory **memory,
                                     pxf_error *error);

/* The size of a buffer for this shape with room for a user's kernel that strays: as if it had rows
 * of 8192 pixels, and so many more of them. */
enum { PXF_GUARDED_ROWS = 16 };
size_t pxf_guarded_bytes(const pxf_gpu *gpu, const pxf_image *shape);

/* Host memory that pxf_queue_copy knows by its address, and moves at the bus's full rate. */
pxf_status pxf_memory_create_pinned(pxf_queue *queue, size_t bytes, pxf_memory **memory,
                                    void **host, pxf_error *error);

/* Wraps an application's buffer or texture. For a texture, sets `shape` to what it holds. */
pxf_status pxf_memory_adopt(pxf_queue *queue, pxf_native object, pxf_image *shape,
                            pxf_memory **memory, pxf_error *error);
void pxf_memory_destroy(pxf_queue *queue, pxf_memory *memory);
bool pxf_memory_is_texture(const pxf_memory *memory);

/* Where an API has pointers, all of an application's memory is one buffer whose offsets are
 * addresses. It belongs to the GPU. Views in it may have any strides, and have no padding. */
pxf_memory *pxf_gpu_address_space(pxf_gpu *gpu);
bool pxf_memory_is_address_space(const pxf_memory *memory);

/* Fails unless the range begins and ends in this GPU's memory. Needs no queue. */
pxf_status pxf_gpu_check_range(const pxf_gpu *gpu, pxf_byte_range range, pxf_error *error);

/* Of a buffer, where the limits promise `addresses`. */
uint64_t pxf_memory_address(const pxf_memory *memory);

/* Also true of two wrappers of one object. */
bool pxf_memory_same(const pxf_memory *a, const pxf_memory *b);

/* Copies `rect` between views of one shape, each in a buffer, a texture or (one of them at most)
 * on the host at any address and stride. Host memory must stay until pxf_queue_finish. */
pxf_status pxf_queue_copy(pxf_queue *queue, const pxf_view *from, const pxf_view *to, pxf_rect rect,
                          pxf_error *error);

/* Between a buffer and host memory that is free again on return. */
pxf_status pxf_queue_write(pxf_queue *queue, pxf_memory *buffer, size_t offset, const void *bytes,
                           size_t size, pxf_error *error);

/* The same for the bytes of several texts in a row, as one transfer. */
pxf_status pxf_queue_write_texts(pxf_queue *queue, pxf_memory *buffer, size_t offset,
                                 const pxf_text *texts, int32_t count, pxf_error *error);
pxf_status pxf_queue_zero(pxf_queue *queue, pxf_memory *buffer, size_t size, pxf_error *error);

/* Finds generated code in the memory or disk cache, or compiles it. `label` is for the log.
 * OpenCL, CUDA: the kernel "pass" takes the buffers in order, then the words by value as one
 * struct. GLSL: buffer i is the std430 block at binding i, and the words are the uniform block at
 * 0. */
pxf_status pxf_queue_compile(pxf_queue *queue, const char *source, const char *label,
                             pxf_gpu_program **program, pxf_error *error);

/* Lets the cache drop the program, if nobody else holds it. Accepts NULL, and needs no queue. */
void pxf_program_release(pxf_gpu_program *program);

/* The most items that a group of this generated program may have. */
int32_t pxf_program_group_items(pxf_queue *queue, pxf_gpu_program *program);

enum { PXF_MAX_BUFFERS = 8, PXF_MAX_WORDS = 224 };

typedef struct pxf_dispatch {
    pxf_gpu_program *program;
    pxf_memory *buffers[PXF_MAX_BUFFERS];
    int32_t buffer_count;
    const uint32_t *words;
    int32_t word_count; /* a multiple of 4, from 4 up */
    int32_t group[2];   /* as the source declares it */
    int32_t groups[2];
    bool is_long; /* so it goes to the device by itself, and a display gets its turn afterwards */
} pxf_dispatch;

/* Later commands of the queue see what it writes. */
pxf_status pxf_queue_dispatch(pxf_queue *queue, const pxf_dispatch *dispatch, pxf_error *error);

#endif
