/* The part of nvJPEG that we call, declared here so that building needs no toolkit. */
#ifndef PXF_GPU_CUDA_NVJPEG_H
#define PXF_GPU_CUDA_NVJPEG_H

#include "gpu/cuda/api.h"

enum {
    PXF_NVJPEG_ALLOCATOR_FAILURE = 5,
    PXF_NVJPEG_GPU_HYBRID = 2,
    PXF_NVJPEG_HARDWARE = 3,
    PXF_NVJPEG_OUTPUT_UNCHANGED = 0,
    PXF_NVJPEG_COMPONENTS = 4,
};

typedef struct pxf_nvjpeg_image {
    void *channel[PXF_NVJPEG_COMPONENTS];
    size_t pitch[PXF_NVJPEG_COMPONENTS];
} pxf_nvjpeg_image;

/* clang-format off */
#define PXF_NVJPEG_FUNCTIONS(F)                                                                    \
    F(CreateEx, (unsigned backend, void *device_allocator, void *pinned_allocator, unsigned flags, \
                 void **handle))                                                                   \
    F(Destroy, (void *handle))                                                                     \
    F(JpegStateCreate, (void *handle, void **state))                                               \
    F(JpegStateDestroy, (void *state))                                                             \
    F(DecodeBatchedInitialize, (void *handle, void *state, int count, int threads, unsigned form)) \
    F(DecodeBatched, (void *handle, void *state, const uint8_t *const *files, const size_t *sizes, \
                      pxf_nvjpeg_image *images, pxf_cu_stream stream))
/* clang-format on */

typedef struct pxf_nvjpeg {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): they are parts of a declarator. */
#define PXF_NVJPEG_MEMBER(name, parameters) unsigned(*name) parameters;
    PXF_NVJPEG_FUNCTIONS(PXF_NVJPEG_MEMBER)
#undef PXF_NVJPEG_MEMBER
} pxf_nvjpeg;

/* False if it is not installed. */
bool pxf_nvjpeg_load(pxf_nvjpeg *nvjpeg, int driver_version);

#endif
