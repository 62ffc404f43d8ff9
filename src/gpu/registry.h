/* The GPU APIs. Code above the drivers reads these descriptions, and never names an API. */
#ifndef PXF_GPU_REGISTRY_H
#define PXF_GPU_REGISTRY_H

#include <pixfuse/device.h>

/* Every pxf_api from PXF_FIRST_GPU_API up drives GPUs. */
enum { PXF_FIRST_GPU_API = PXF_API_CPU + 1, PXF_API_COUNT = PXF_API_CUDA + 1 };

/* The order in which "auto" tries them. */
#define PXF_PREFERRED_APIS PXF_API_CUDA, PXF_API_OPENCL, PXF_API_OPENGL

typedef struct pxf_api_info {
    const char *id;                  /* in device names: "opencl" */
    const char *name;                /* in messages: "OpenCL" */
    bool concurrent_queues;          /* one queue's transfers overlap another's kernels */
    const char *headers, *packages;  /* what to install to build it, and to run it */
    const struct pxf_driver *driver; /* NULL if this build lacks it */
} pxf_api_info;

/* Indexed by pxf_api. "auto" and "cpu" have only an id. */
extern const pxf_api_info pxf_apis[PXF_API_COUNT];

static inline bool pxf_api_is_gpu(pxf_api api)
{
    return (int32_t)api >= PXF_FIRST_GPU_API && (int32_t)api < PXF_API_COUNT;
}

#endif
