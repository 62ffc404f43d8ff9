/* Devices, and images that live on them. A device may be used from any number of threads. */
#ifndef PIXFUSE_DEVICE_H
#define PIXFUSE_DEVICE_H

#include <pixfuse/image.h>

typedef struct pxf_device pxf_device;

typedef enum pxf_api {
    PXF_API_AUTO = 0,
    PXF_API_CPU = 1,
    PXF_API_OPENCL = 2,
    PXF_API_OPENGL = 3,
    PXF_API_CUDA = 4,
} pxf_api;

typedef struct pxf_device_info {
    char id[32];      /* what pxf_device_open takes: "cpu", "opencl:0" */
    char name[160];   /* the hardware's own name */
    char driver[160]; /* the driver's version, or the CPU's instruction set */
    pxf_api api;
    bool software;         /* a GPU API that runs on the CPU */
    int32_t units;         /* threads or compute units; 0 if unknown */
    uint64_t memory_bytes; /* 0 if unknown */
    uint64_t reserved[4];
} pxf_device_info;

typedef struct pxf_device_options {
    size_t size;
    int32_t threads;     /* 0: one for each core that the process may use */
    uint64_t max_memory; /* bytes of working memory for one run; 0: what the device allows */
    pxf_log log;
    pxf_listener listener;
} pxf_device_options;

/* Lists the CPU and every GPU device, which loads the drivers. Free the list with pxf_free. */
PXF_API pxf_status pxf_device_list(pxf_device_info **devices, int32_t *count, pxf_error *error);

/* `name` is "auto", "cpu", "cuda[:N]", "opencl[:N]" or "opengl[:N]"; NULL means $PIXFUSE_DEVICE,
 * else "auto". "auto" chooses for each run, and loads a driver only once that is expected to pay.
 */
PXF_API pxf_status pxf_device_open(const char *name, const pxf_device_options *options,
                                   pxf_device **device, pxf_error *error);

/* Chains and images keep their device alive, so the order of closing is free. Accepts NULL. */
PXF_API void pxf_device_close(pxf_device *device);

/* Valid while the device is. */
PXF_API const pxf_device_info *pxf_device_describe(const pxf_device *device);

/* How many programs the device has compiled, not counting those found in a cache. */
PXF_API uint64_t pxf_device_compilations(const pxf_device *device);

/* How many generated kernels the device has launched. */
PXF_API uint64_t pxf_device_launches(const pxf_device *device);

typedef enum pxf_place {
    PXF_ON_HOST = 0,   /* `data` is set; pinned, to cross faster, if the device has a GPU in use */
    PXF_ON_DEVICE = 1, /* on a GPU `data` is NULL; on "cpu" and "auto" the same as PXF_ON_HOST */
} pxf_place;

/* Allocates pixels for the shape (size, type, layout) in `image` and fills in the rest of it.
 * They lie in planes if the shape's do, as with a `pixel_stride` of one sample, and else packed.
 * `device` may be NULL for plain host memory. The pixels start undefined. */
PXF_API pxf_status pxf_image_create(pxf_device *device, pxf_place place, pxf_image *image,
                                    pxf_error *error);

/* The same for `count` shapes of any sizes at once. On a GPU they share their memory, which lets a
 * batch of them run in one launch. Destroy each as usual: the memory goes with the last.
 * After a failure none has pixels. */
PXF_API pxf_status pxf_images_create(pxf_device *device, pxf_place place, pxf_image *images,
                                     size_t count, pxf_error *error);

/* Frees what the library allocated for `image`, if anything, and zeroes the descriptor. Call it
 * for one copy of a descriptor only. Accepts NULL. */
PXF_API void pxf_image_destroy(pxf_image *image);

/* Copies pixels between two images of one shape, wherever each of them lives. */
PXF_API pxf_status pxf_image_copy(const pxf_image *from, const pxf_image *to, pxf_error *error);

#endif
