/* The APIs that run users' kernels. */
#include "kernels/entry.h"

const pxf_kernel_dialect *const pxf_kernel_dialects[PXF_API_COUNT] = {
    [PXF_API_CPU] = NULL,
#ifdef PXF_HAS_OPENCL
    [PXF_API_OPENCL] = &pxf_opencl_kernels,
#endif
#ifdef PXF_HAS_OPENGL
    [PXF_API_OPENGL] = &pxf_opengl_kernels,
#endif
    [PXF_API_CUDA] = &pxf_cuda_kernels,
};
