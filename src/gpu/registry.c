#include "gpu/registry.h"

#include "gpu/native.h"

const pxf_api_info pxf_apis[PXF_API_COUNT] = {
    [PXF_API_AUTO] = {.id = "auto"},
    [PXF_API_CPU] = {.id = "cpu"},
    [PXF_API_OPENCL] =
        {
            .id = "opencl",
            .name = "OpenCL",
            .concurrent_queues = true,
            .headers = "opencl-c-headers",
            .packages = "ocl-icd-libopencl1 and your GPU's OpenCL driver, or pocl-opencl-icd to "
                        "run on the CPU",
#ifdef PXF_HAS_OPENCL
            .driver = &pxf_opencl_driver,
#endif
        },
    [PXF_API_OPENGL] =
        {
            .id = "opengl",
            .name = "OpenGL",
            .headers = "libegl-dev and libgl-dev",
            .packages = "libegl1 and your GPU's OpenGL 4.3 driver, or libegl-mesa0 and "
                        "libgl1-mesa-dri to run on the CPU",
#ifdef PXF_HAS_OPENGL
            .driver = &pxf_opengl_driver,
#endif
        },
    [PXF_API_CUDA] =
        {
            .id = "cuda",
            .name = "CUDA",
            .concurrent_queues = true,
            .packages = "NVIDIA's driver, and NVRTC from the CUDA toolkit or from pip install "
                        "'pixfuse[cuda]'",
            .driver = &pxf_cuda_driver,
        },
};
