/* The CUDA driver. It works in each device's primary context, as the frameworks do. */
#ifndef PXF_GPU_CUDA_H
#define PXF_GPU_CUDA_H

#include "gpu/cuda/api.h"
#include "gpu/cuda/nvrtc.h"
#include "gpu/native.h"

typedef struct pxf_gpu_decoder pxf_gpu_decoder;

typedef struct pxf_cuda {
    const pxf_cu *cu;
    const pxf_nvrtc *nvrtc;
    pxf_cu_device device;
    int capability; /* 90 for 9.0 */
    pxf_cu_context context;
    pxf_cu_stream adopted_stream;        /* that all queues share; NULL if each makes its own */
    _Atomic(pxf_gpu_program *) gatherer; /* copies strided pixels; compiled on first need */
    _Atomic(pxf_gpu_decoder *) spare_decoder; /* one that a queue has left, as it is slow to make */
} pxf_cuda;

static inline const pxf_cu *pxf_cu_of(const pxf_queue *queue)
{
    return ((const pxf_cuda *)queue->gpu->native)->cu;
}

/* Where the queue's next command goes. */
pxf_cu_stream pxf_cuda_stream(pxf_queue *queue);

pxf_status pxf_cuda_find_kernel(const pxf_queue *queue, const pxf_gpu_program *program,
                                const char *symbol, pxf_cu_function *kernel, pxf_error *error);

/* One end of a copy that pxf_region_is_strided calls so, or the other. All are in bytes. */
typedef struct pxf_cuda_samples {
    pxf_cu_address address;
    int64_t stride, pixel_stride, channel_stride;
} pxf_cuda_samples;

pxf_status pxf_cuda_gather(pxf_queue *queue, pxf_cuda_samples from, pxf_cuda_samples to,
                           pxf_extent extent, pxf_error *error);

/* Accepts NULL. */
void pxf_cuda_destroy_decoder(const pxf_cuda *cuda, pxf_gpu_decoder *decoder);

/* The members of pxf_cuda_driver that lie in other files. */
pxf_status pxf_cuda_create_queue(pxf_queue *queue, pxf_error *error);
void pxf_cuda_destroy_queue(pxf_queue *queue);
pxf_status pxf_cuda_finish(pxf_queue *queue, pxf_error *error);
pxf_status pxf_cuda_borrow_stream(pxf_queue *queue, void *stream, pxf_error *error);
pxf_status pxf_cuda_return_stream(pxf_queue *queue, pxf_error *error);
bool pxf_cuda_is_capturing(const pxf_gpu *gpu, void *stream);
pxf_status pxf_cuda_watch_graph(pxf_queue *queue, void (*released)(void *context), void *context,
                                pxf_error *error);
bool pxf_cuda_owns_address(const pxf_gpu *gpu, uint64_t address);
int32_t pxf_cuda_jpeg_appetite(pxf_queue *queue);
pxf_status pxf_cuda_begin_jpegs(pxf_queue *queue, pxf_error *error);
pxf_status pxf_cuda_stage_jpeg(pxf_queue *queue, pxf_gpu_jpeg *file, pxf_error *error);
pxf_status pxf_cuda_decode_jpegs(pxf_queue *queue, const pxf_gpu_jpeg *const *files, int32_t count,
                                 pxf_error *error);
void pxf_cuda_release_jpegs(pxf_queue *queue);
pxf_status pxf_cuda_create_memory(pxf_queue *queue, pxf_memory *memory, pxf_error *error);
pxf_status pxf_cuda_create_part(pxf_queue *queue, pxf_memory *memory, pxf_error *error);
void pxf_cuda_destroy_memory(pxf_queue *queue, pxf_memory *memory);
pxf_status pxf_cuda_copy(pxf_queue *queue, const pxf_copy_region *from, const pxf_copy_region *to,
                         pxf_extent extent, void **fence, pxf_error *error);
pxf_status pxf_cuda_wait(pxf_queue *queue, void *fence, pxf_error *error);
pxf_status pxf_cuda_zero(pxf_queue *queue, pxf_memory *memory, size_t size, pxf_error *error);
pxf_status pxf_cuda_compile(pxf_queue *queue, const pxf_compilation *build,
                            pxf_gpu_program *program, pxf_error *error);
bool pxf_cuda_load_program(pxf_queue *queue, const pxf_compilation *build, const char *binary,
                           size_t size, pxf_gpu_program *program);
bool pxf_cuda_save_program(pxf_queue *queue, const pxf_gpu_program *program, pxf_text *binary);
void pxf_cuda_destroy_program(pxf_gpu *gpu, pxf_gpu_program *program);
pxf_status pxf_cuda_dispatch(pxf_queue *queue, const pxf_dispatch *dispatch, pxf_error *error);

#endif
