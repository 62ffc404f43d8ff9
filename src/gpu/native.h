/* What lies behind driver.h, for the drivers and for code that speaks a GPU API itself. */
#ifndef PXF_GPU_NATIVE_H
#define PXF_GPU_NATIVE_H

#include "base/text.h"
#include "gpu/jpeg.h"

#include <pthread.h>
#include <stdatomic.h>

typedef enum pxf_memory_kind {
    PXF_MEMORY_BUFFER,
    PXF_MEMORY_PINNED,
    PXF_MEMORY_TEXTURE,
} pxf_memory_kind;

struct pxf_memory {
    pxf_gpu *gpu;
    pxf_memory_kind kind;
    pxf_handle handle;
    size_t bytes;
    uint64_t address;
    bool adopted;
    bool shown;        /* behind an application's image, so it holds what the application expects */
    uint8_t *host;     /* pinned */
    pxf_memory *next;  /* pinned: the GPU's list; once destroyed, a queue's `captured` */
    pxf_image shape;   /* textures: their pixels as a copy reads and writes them */
    uint32_t format;   /* textures: OpenGL's internal format, or OpenCL's channel type */
    pxf_memory *whole; /* a buffer with a front: the larger one, which it owns and is the end of */
    uint64_t front_seed; /* of the guard's pattern in the front; 0 if it has none */
};

struct pxf_gpu_program {
    pxf_handle handle;
    void *entry;          /* the driver's own, for pxf_queue_dispatch */
    pthread_mutex_t lock; /* for state that the API keeps in the program */
    pxf_text interface;   /* what `reflect` wrote */
    pxf_text key;
    atomic_int holders;
    pxf_gpu_program *next;
};

typedef struct pxf_compilation {
    const char *source, *label;
    const char *vertex; /* OpenGL: makes `source` a fragment shader. May be NULL. */
    const char *options;
    /* OpenCL: others to try in turn if those fail, ending with NULL. May be NULL. */
    const char *const *retries;
    /* CUDA: C++ names of kernels, ending with NULL, which the source must spell too, for the cache.
     * The program's interface gets the symbol of each, on a line of its own. May be NULL. */
    const char *const *names;
    /* Describes a program made from source, for what an API forgets in a binary. May be NULL. */
    pxf_status (*reflect)(pxf_queue *queue, pxf_gpu_program *program, pxf_error *error);
} pxf_compilation;

/* One end of a copy: rows from `offset` in a buffer, or from (x, y) in a texture. */
typedef struct pxf_copy_region {
    pxf_memory *memory;
    size_t offset, stride;
    int32_t x, y;
    /* As in a view. Only the address space has them, and there `stride` may stand for a negative.
     */
    ptrdiff_t pixel_stride, channel_stride;
} pxf_copy_region;

typedef struct pxf_extent {
    size_t row_bytes;
    int32_t width, rows;     /* `width` is in pixels, for textures */
    pxf_pixel_format format; /* for a strided region */
} pxf_extent;

static inline pxf_extent pxf_run_of(size_t bytes)
{
    return (pxf_extent){.row_bytes = bytes, .rows = 1};
}

/* Whether it is anything but whole rows, each after the one above. */
static inline bool pxf_region_is_strided(const pxf_copy_region *region, pxf_extent extent)
{
    return region->pixel_stride || (region->memory->kind != PXF_MEMORY_TEXTURE && extent.rows > 1 &&
                                    (ptrdiff_t)region->stride < (ptrdiff_t)extent.row_bytes);
}

/* Returns whether to go on to the next device. */
typedef bool pxf_device_visitor(void *context, const pxf_device_info *device);

/* Stops at the device whose index `context` points at, and counts that down on the way. */
pxf_device_visitor pxf_skip_devices;

/* One API, as registry.c lists it. The shared code checks arguments, keeps the caches and routes
 * copies, so a driver only makes its API's calls. */
typedef struct pxf_driver {
    const char *generated_options; /* for compiling the generator's code */

    /* What one copy command can do. */
    bool copies_rows;             /* go between strides that differ */
    bool copies_strided_textures; /* go between a texture and a buffer with gaps between its rows */
    bool copies_adopted_textures; /* go between two textures, one of them an application's */

    void (*list)(pxf_device_visitor *visit, void *context);
    /* Both fill in `info`, `limits`, `largest_buffer` and `native`. `close` follows a failure too.
     * `open` leaves `native` NULL if there is no such device. */
    pxf_status (*open)(pxf_gpu *gpu, int32_t index, pxf_error *error);
    pxf_status (*adopt)(pxf_gpu *gpu, const pxf_adoption *adoption, pxf_error *error);
    void (*close)(pxf_gpu *gpu); /* with its programs */

    /* Each of these four may be NULL. */
    pxf_status (*create_queue)(pxf_queue *queue, pxf_error *error);
    void (*destroy_queue)(pxf_queue *queue);
    pxf_status (*enter)(pxf_gpu *gpu, pxf_error *error);
    void (*leave)(pxf_gpu *gpu);
    pxf_status (*finish)(pxf_queue *queue, pxf_error *error);

    /* For an API with streams and pointers; else NULL. `borrow_stream` sets `capturing`. */
    pxf_status (*borrow_stream)(pxf_queue *queue, void *stream, pxf_error *error);
    pxf_status (*return_stream)(pxf_queue *queue, pxf_error *error);
    bool (*is_capturing)(const pxf_gpu *gpu, void *stream);
    pxf_status (*watch_graph)(pxf_queue *queue, void (*released)(void *context), void *context,
                              pxf_error *error);
    bool (*owns_address)(const pxf_gpu *gpu, uint64_t address);

    /* For an API with a decoder; else NULL. The first sets the queue's `decoder`. */
    int32_t (*jpeg_appetite)(pxf_queue *queue);
    pxf_status (*begin_jpegs)(pxf_queue *queue, pxf_error *error);
    pxf_status (*stage_jpeg)(pxf_queue *queue, pxf_gpu_jpeg *file, pxf_error *error);
    pxf_status (*decode_jpegs)(pxf_queue *queue, const pxf_gpu_jpeg *const *files, int32_t count,
                               pxf_error *error);
    void (*release_jpegs)(pxf_queue *queue);

    /* Whether it has textures of the shape's samples in this format. NULL if it has all. */
    bool (*has_format)(const pxf_gpu *gpu, const pxf_image *shape, uint32_t format);
    pxf_status (*create_memory)(pxf_queue *queue, pxf_memory *memory, pxf_error *error);
    /* A cube of RGBA floats, whose side is the shape's width. NULL without 3-D textures. */
    pxf_status (*create_volume)(pxf_queue *queue, pxf_memory *memory, const float *texels,
                                pxf_error *error);
    /* NULL for an API whose applications have addresses instead of objects. */
    pxf_status (*adopt_memory)(pxf_queue *queue, pxf_memory *memory, pxf_error *error);
    /* Makes a buffer of the end of its `whole`. NULL where kernels cannot reach outside one. */
    pxf_status (*create_part)(pxf_queue *queue, pxf_memory *memory, pxf_error *error);
    void (*destroy_memory)(pxf_queue *queue, pxf_memory *memory);

    /* One end at most is pinned, and two textures have one format. Given `fence`, it starts the
     * copy at once, and sets a fence that `wait` takes exactly once. */
    pxf_status (*copy)(pxf_queue *queue, const pxf_copy_region *from, const pxf_copy_region *to,
                       pxf_extent extent, void **fence, pxf_error *error);
    pxf_status (*wait)(pxf_queue *queue, void *fence, pxf_error *error);
    /* NULL where copies lose nothing of integer textures. */
    pxf_status (*read_words)(pxf_queue *queue, pxf_memory *texture, int32_t *words, bool *is_signed,
                             pxf_error *error);
    /* The start of a buffer, or a whole texture. */
    pxf_status (*zero)(pxf_queue *queue, pxf_memory *memory, size_t size, pxf_error *error);

    /* A source that is refused is PXF_ERROR_KERNEL, with the compiler's log as the message. */
    pxf_status (*compile)(pxf_queue *queue, const pxf_compilation *build, pxf_gpu_program *program,
                          pxf_error *error);
    bool (*load)(pxf_queue *queue, const pxf_compilation *build, const char *binary, size_t size,
                 pxf_gpu_program *program);
    bool (*save)(pxf_queue *queue, const pxf_gpu_program *program, pxf_text *binary);
    void (*destroy_program)(pxf_gpu *gpu, pxf_gpu_program *program);
    /* Asked only where the limits have `kernel_limits`. */
    int32_t (*group_items)(pxf_gpu *gpu, pxf_gpu_program *program);
    pxf_status (*dispatch)(pxf_queue *queue, const pxf_dispatch *dispatch, pxf_error *error);
} pxf_driver;

extern const pxf_driver pxf_opencl_driver, pxf_opengl_driver, pxf_cuda_driver;

struct pxf_gpu {
    const pxf_driver *driver;
    void *native; /* the driver's own */
    pxf_device_info info;
    pxf_gpu_limits limits;
    uint64_t largest_buffer;
    pxf_pool *pool;
    pxf_log log;
    pxf_listener listener;
    int64_t process;
    pthread_mutex_t pinned_lock, program_lock;
    pxf_memory *pinned;
    pxf_memory address_space;
    pxf_gpu_program *programs; /* the most recently asked for first */
    uint64_t max_memory;       /* of the device's options, or 0 */
    _Atomic uint64_t compilations, launches;
    atomic_int unwaited_queues;
};

struct pxf_queue {
    pxf_gpu *gpu;
    void *native;
    int32_t depth; /* of pxf_queue_enter */
    bool unwaited; /* see pxf_gpu_has_unwaited_work */
    struct pxf_staging *staging;
    struct pxf_gpu_decoder *decoder; /* the driver's own */
    bool capturing;                  /* its commands go into a graph, and run whenever that does */
    pxf_memory *captured;            /* what was destroyed meanwhile, and so is still there */
    pxf_watch watch;
};

/* Fails while the queue is capturing. `what` completes "a graph cannot hold ...". */
pxf_status pxf_queue_refuse_capture(const pxf_queue *queue, const char *what, pxf_error *error);

/* Fails outside pxf_queue_enter. */
pxf_status pxf_queue_check(const pxf_queue *queue, pxf_error *error);

/* Fails unless `memory` is a buffer of the queue's GPU that holds these bytes. */
pxf_status pxf_buffer_check(const pxf_queue *queue, const pxf_memory *memory, size_t offset,
                            size_t size, pxf_error *error);

/* As pxf_queue_compile, for any source. */
pxf_status pxf_queue_build(pxf_queue *queue, const pxf_compilation *build,
                           pxf_gpu_program **program, pxf_error *error);
void pxf_program_free(pxf_gpu_program *program);

/* A texture in one of the API's own formats, which copies as `shape`. 0 is the shape's own. */
pxf_status pxf_memory_create_native(pxf_queue *queue, const pxf_image *shape, uint32_t format,
                                    pxf_memory **memory, pxf_error *error);

/* A buffer with `front` bytes of zeros before it, a multiple of PXF_FRONT_UNIT. It has none if the
 * device cannot allocate so much in one piece. */
enum { PXF_FRONT_UNIT = 64 << 10 }; /* more than any device's alignment */
pxf_status pxf_memory_create_with_front(pxf_queue *queue, size_t front, size_t bytes,
                                        pxf_memory **memory, pxf_error *error);

static inline size_t pxf_memory_front(const pxf_memory *memory)
{
    return memory->whole ? memory->whole->bytes - memory->bytes : 0;
}

/* A 3-D texture of side * side * side RGBA texels, which kernels can read and copies cannot reach.
 * `format` is as above. The texels are free again on return. */
pxf_status pxf_memory_create_volume(pxf_queue *queue, int32_t side, uint32_t format,
                                    const float *texels, pxf_memory **memory, pxf_error *error);

bool pxf_gpu_has_format(const pxf_gpu *gpu, const pxf_image *shape, uint32_t format);

/* Sets every sample of a texture to zero. */
pxf_status pxf_queue_clear(pxf_queue *queue, pxf_memory *texture, pxf_error *error);

/* OpenGL: waits for all the samples of a texture of integers, which a copy would clamp to its
 * shape's type, and gives each in 32 bits. */
pxf_status pxf_queue_read_words(pxf_queue *queue, pxf_memory *texture, int32_t *words,
                                bool *is_signed, pxf_error *error);

/* The pinned memory that holds all these bytes, or NULL. */
pxf_memory *pxf_memory_find_pinned(pxf_gpu *gpu, const uint8_t *first, size_t size);

/* Waits for the bytes at `offset` of a buffer, and copies them to the host. */
pxf_status pxf_queue_read(pxf_queue *queue, pxf_memory *buffer, size_t offset, void *bytes,
                          size_t size, pxf_error *error);

/* The limits' `dispatch_work` for a device of so many lanes. It allows for a slow clock, and for
 * lanes that wait most of the time. */
static inline double pxf_dispatch_work(int32_t lanes)
{
    const double instructions_per_second = 250e6;
    return lanes * instructions_per_second * PXF_LONGEST_DISPATCH;
}

static inline int32_t pxf_texel_samples(const pxf_image *shape)
{
    return pxf_image_samples(shape);
}

#endif
