/* The OpenCL 1.2 driver. */
#ifndef PXF_GPU_OPENCL_H
#define PXF_GPU_OPENCL_H

#include "gpu/native.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

/* clang-format off */
#define PXF_CL_FUNCTIONS(F)                                                                        \
    F(GetPlatformIDs) F(GetDeviceIDs) F(GetDeviceInfo)                                             \
    F(CreateContext) F(RetainContext) F(ReleaseContext)                                            \
    F(CreateCommandQueue) F(RetainCommandQueue) F(ReleaseCommandQueue) F(GetCommandQueueInfo)      \
    F(Flush) F(Finish) F(WaitForEvents) F(ReleaseEvent)                                            \
    F(CreateBuffer) F(CreateImage) F(RetainMemObject) F(ReleaseMemObject) F(GetMemObjectInfo)      \
    F(CreateSubBuffer)                                                                             \
    F(GetImageInfo) F(GetSupportedImageFormats) F(CreateSampler) F(ReleaseSampler)                 \
    F(EnqueueMapBuffer) F(EnqueueUnmapMemObject) F(EnqueueFillBuffer) F(EnqueueFillImage)          \
    F(EnqueueReadBuffer) F(EnqueueWriteBuffer) F(EnqueueCopyBuffer)                                \
    F(EnqueueReadBufferRect) F(EnqueueWriteBufferRect) F(EnqueueCopyBufferRect)                    \
    F(EnqueueReadImage) F(EnqueueWriteImage) F(EnqueueCopyImage)                                   \
    F(EnqueueCopyImageToBuffer) F(EnqueueCopyBufferToImage)                                        \
    F(CreateProgramWithSource) F(CreateProgramWithBinary) F(BuildProgram) F(ReleaseProgram)        \
    F(GetProgramInfo) F(GetProgramBuildInfo)                                                       \
    F(CreateKernel) F(ReleaseKernel) F(GetKernelInfo) F(GetKernelArgInfo)                          \
    F(GetKernelWorkGroupInfo) F(SetKernelArg) F(EnqueueNDRangeKernel)
/* clang-format on */

typedef struct pxf_cl {
#define PXF_CL_MEMBER(name) __typeof__ (&cl##name)(name);
    PXF_CL_FUNCTIONS(PXF_CL_MEMBER)
#undef PXF_CL_MEMBER
    cl_device_id device;
    cl_context context;
    cl_command_queue adopted;
    bool tracks_writes; /* the device is Oclgrind, which reports reads of what nothing wrote */
} pxf_cl;

static inline const pxf_cl *pxf_cl_of(const pxf_queue *queue)
{
    return queue->gpu->native;
}

/* Fills in the functions; false if there is no loader. */
bool pxf_cl_load(pxf_cl *cl);

/* `doing` completes "OpenCL failed to ...". */
pxf_status pxf_cl_check(cl_int code, const char *doing, pxf_error *error);

/* The normalised or floating-point channel type for u8, u16 or f32 samples. */
uint32_t pxf_cl_channel_type(pxf_type type);

/* Builds a program while standard error is held back, and then passes on all but the compiler's
 * count of its errors. */
cl_int pxf_cl_build_quietly(const pxf_cl *cl, cl_program program, const char *options);

/* NVIDIA only: has the hardware drop a built program's writes outside an image, which by default
 * end in a fault. The program forgets its arguments' names. */
pxf_status pxf_cl_drop_stray_writes(pxf_queue *queue, pxf_gpu_program *program, pxf_error *error);

/* The members of pxf_opencl_driver that lie in other files. */
bool pxf_cl_has_format(const pxf_gpu *gpu, const pxf_image *shape, uint32_t format);
pxf_status pxf_cl_create_memory(pxf_queue *queue, pxf_memory *memory, pxf_error *error);
pxf_status pxf_cl_create_volume(pxf_queue *queue, pxf_memory *memory, const float *texels,
                                pxf_error *error);
pxf_status pxf_cl_adopt_memory(pxf_queue *queue, pxf_memory *memory, pxf_error *error);
pxf_status pxf_cl_create_part(pxf_queue *queue, pxf_memory *memory, pxf_error *error);
void pxf_cl_destroy_memory(pxf_queue *queue, pxf_memory *memory);
pxf_status pxf_cl_copy(pxf_queue *queue, const pxf_copy_region *from, const pxf_copy_region *to,
                       pxf_extent extent, void **fence, pxf_error *error);
pxf_status pxf_cl_zero(pxf_queue *queue, pxf_memory *memory, size_t size, pxf_error *error);
pxf_status pxf_cl_compile(pxf_queue *queue, const pxf_compilation *build, pxf_gpu_program *program,
                          pxf_error *error);
bool pxf_cl_load_program(pxf_queue *queue, const pxf_compilation *build, const char *binary,
                         size_t size, pxf_gpu_program *program);
bool pxf_cl_save_program(pxf_queue *queue, const pxf_gpu_program *program, pxf_text *binary);
void pxf_cl_destroy_program(pxf_gpu *gpu, pxf_gpu_program *program);
int32_t pxf_cl_group_items(pxf_gpu *gpu, pxf_gpu_program *program);
pxf_status pxf_cl_dispatch(pxf_queue *queue, const pxf_dispatch *dispatch, pxf_error *error);

#endif
