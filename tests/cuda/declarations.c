/* Holds our own declarations of the driver API against the toolkit's. It passes by compiling. */
#include "gpu/cuda/nvjpeg.h"

/* This declares every version of a function under the name of its symbol. */
#define __CUDA_API_VERSION_INTERNAL /* NOLINT(bugprone-reserved-identifier) */
#include <cuda.h>

/* The compiler objects unless the parameters agree in number, and in size or in being pointers. */
#pragma GCC diagnostic error "-Wcast-function-type"
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the parameters are part of a type. */
#define CAST(name, version, parameters) .name = (pxf_cu_result(*) parameters)cu##name##version,
const pxf_cu toolkits_functions = {PXF_CU_FUNCTIONS(CAST)};

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #ours)
SAME(PXF_CU_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY);
SAME(PXF_CU_NOT_INITIALIZED, CUDA_ERROR_NOT_INITIALIZED);
SAME(PXF_CU_NO_DEVICE, CUDA_ERROR_NO_DEVICE);
SAME(PXF_CU_STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING);
SAME(PXF_CU_EVENT_DISABLE_TIMING, CU_EVENT_DISABLE_TIMING);
SAME(PXF_CU_HOST_PORTABLE, CU_MEMHOSTALLOC_PORTABLE);
SAME(PXF_CU_MEMORY_UNIFIED, CU_MEMORYTYPE_UNIFIED);
SAME(PXF_CU_POINTER_DEVICE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
SAME(PXF_CU_CAPTURE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED);
SAME(PXF_CU_OBJECT_NO_DESTRUCTOR_SYNC, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
SAME(PXF_CU_OBJECT_MOVE, CU_GRAPH_USER_OBJECT_MOVE);
SAME(PXF_CU_FUNCTION_THREADS_PER_BLOCK, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);

SAME(PXF_CU_THREADS_PER_BLOCK, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
SAME(PXF_CU_GRID_HEIGHT, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y);
SAME(PXF_CU_SHARED_BYTES_PER_BLOCK, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
SAME(PXF_CU_MULTIPROCESSORS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
SAME(PXF_CU_KERNELS_TIME_OUT, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT);
SAME(PXF_CU_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME(PXF_CU_CAPABILITY_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);

#define SAME_PLACE(ours, theirs) SAME(offsetof(pxf_cu_copy, ours), offsetof(CUDA_MEMCPY2D, theirs))
SAME(sizeof(pxf_cu_copy), sizeof(CUDA_MEMCPY2D));
SAME_PLACE(from.memory_type, srcMemoryType);
SAME_PLACE(from.address, srcDevice);
SAME_PLACE(from.pitch, srcPitch);
SAME_PLACE(to.memory_type, dstMemoryType);
SAME_PLACE(to.address, dstDevice);
SAME_PLACE(to.pitch, dstPitch);
SAME_PLACE(row_bytes, WidthInBytes);
SAME_PLACE(rows, Height);

#if __has_include(<nvjpeg.h>)
#include <nvjpeg.h>

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the parameters are part of a type. */
#define CAST_NVJPEG(name, parameters) .name = (unsigned(*) parameters)nvjpeg##name,
const pxf_nvjpeg toolkits_nvjpeg = {PXF_NVJPEG_FUNCTIONS(CAST_NVJPEG)};

SAME(PXF_NVJPEG_ALLOCATOR_FAILURE, NVJPEG_STATUS_ALLOCATOR_FAILURE);
SAME(PXF_NVJPEG_GPU_HYBRID, NVJPEG_BACKEND_GPU_HYBRID);
SAME(PXF_NVJPEG_HARDWARE, NVJPEG_BACKEND_HARDWARE);
SAME(PXF_NVJPEG_OUTPUT_UNCHANGED, NVJPEG_OUTPUT_UNCHANGED);
SAME(sizeof(pxf_nvjpeg_image), sizeof(nvjpegImage_t));
SAME(offsetof(pxf_nvjpeg_image, pitch), offsetof(nvjpegImage_t, pitch));
#endif
