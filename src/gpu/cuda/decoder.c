/* Decodes JPEG files with nvJPEG, in a stream of its own, so beside the application's kernels.
 *
 * Each round takes a set of memory whose planes have been read. The host must see to that itself:
 * the engines write as soon as they are called, whatever their stream is waiting for. */
#include "gpu/cuda/cuda.h"
#include "gpu/cuda/heap.h"
#include "gpu/cuda/nvjpeg.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A call returns when the engines have taken its last files, and the next one must have read
     * all of its own before those are done. */
    FILES_FOR_ENGINES = 14,
    /* Without engines, nvJPEG leaves the Huffman codes of a small call to one of the host's cores.
     */
    FILES_FOR_KERNELS = PXF_JPEG_MOST_FILES,
    /* Some are at work while another is called. Each takes a tenth of a second to make. */
    STATES = 3,
};

static const char decoding[] = "decode JPEG files";

typedef struct round_memory {
    pxf_cuda_heap files, planes;
    pxf_cu_event read;
    uint64_t number; /* of its latest round */
} round_memory;

typedef struct decoding_call {
    void *state; /* nvJPEG's */
    pxf_cu_event decoded;
    const uint8_t *files[PXF_JPEG_MOST_FILES];
    size_t sizes[PXF_JPEG_MOST_FILES];
    pxf_nvjpeg_image images[PXF_JPEG_MOST_FILES];
} decoding_call;

struct pxf_gpu_decoder {
    pxf_nvjpeg nvjpeg;
    void *handle; /* NULL if nvJPEG cannot be used. It hangs if two threads call it at once. */
    bool has_engines;
    pxf_cu_stream stream;
    round_memory rounds[PXF_JPEG_ROUNDS_HELD], *latest;
    decoding_call calls[STATES];
    uint64_t round_count, call_count;
    pthread_mutex_t lock; /* for the heaps */
};

static void release(const pxf_cu *cu, pxf_gpu_decoder *self)
{
    if (self->stream)
        cu->StreamSynchronize(self->stream);
    for (decoding_call *call = self->calls; call < self->calls + STATES; call++) {
        if (call->state)
            self->nvjpeg.JpegStateDestroy(call->state);
        if (call->decoded)
            cu->EventDestroy(call->decoded);
    }
    for (round_memory *round = self->rounds; round < self->rounds + PXF_JPEG_ROUNDS_HELD; round++) {
        pxf_cuda_heap_free(cu, &round->files);
        pxf_cuda_heap_free(cu, &round->planes);
        if (round->read)
            cu->EventDestroy(round->read);
    }
    if (self->handle)
        self->nvjpeg.Destroy(self->handle);
    if (self->stream)
        cu->StreamDestroy(self->stream);
    memset(self, 0, sizeof *self);
}

void pxf_cuda_destroy_decoder(const pxf_cuda *cuda, pxf_gpu_decoder *decoder)
{
    pxf_cu_context context;
    if (decoder && cuda->cu->CtxPushCurrent(cuda->context) == 0) {
        release(cuda->cu, decoder);
        cuda->cu->CtxPopCurrent(&context);
    }
    free(decoder);
}

static bool create_handle(pxf_gpu_decoder *self, unsigned backend)
{
    void *handle;
    if (self->nvjpeg.CreateEx(backend, NULL, NULL, 0, &handle) != 0)
        return false;
    self->handle = handle;
    return true;
}

/* Returns who decodes from now on, for the log. */
static const char *start(const pxf_cu *cu, pxf_gpu_decoder *self)
{
    if (!pxf_nvjpeg_load(&self->nvjpeg, cu->version))
        return "the CPU, as nvJPEG (libnvjpeg.so) was not found";
    self->has_engines = create_handle(self, PXF_NVJPEG_HARDWARE);
    bool started = (self->has_engines || create_handle(self, PXF_NVJPEG_GPU_HYBRID)) &&
                   cu->StreamCreate(&self->stream, PXF_CU_STREAM_NON_BLOCKING) == 0;
    for (decoding_call *call = self->calls; call < self->calls + STATES; call++)
        started = started && self->nvjpeg.JpegStateCreate(self->handle, &call->state) == 0 &&
                  cu->EventCreate(&call->decoded, PXF_CU_EVENT_DISABLE_TIMING) == 0;
    for (round_memory *round = self->rounds; round < self->rounds + PXF_JPEG_ROUNDS_HELD; round++)
        started = started && cu->EventCreate(&round->read, PXF_CU_EVENT_DISABLE_TIMING) == 0;
    self->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (started)
        return self->has_engines ? "nvJPEG, on the GPU's engines" : "nvJPEG, with kernels";
    release(cu, self);
    return "the CPU, as nvJPEG does not start";
}

int32_t pxf_cuda_jpeg_appetite(pxf_queue *queue)
{
    pxf_cuda *cuda = queue->gpu->native;
    if (!queue->decoder)
        queue->decoder = atomic_exchange(&cuda->spare_decoder, NULL);
    if (!queue->decoder && (queue->decoder = calloc(1, sizeof *queue->decoder)))
        pxf_log_write(&queue->gpu->log, PXF_LOG_DETAIL, "baseline JPEG files are decoded by %s",
                      start(cuda->cu, queue->decoder));
    if (!queue->decoder || !queue->decoder->handle)
        return 0;
    return queue->decoder->has_engines ? FILES_FOR_ENGINES : FILES_FOR_KERNELS;
}

/* The first set that is free, so that few are ever filled; or else the one that will be soonest. */
static round_memory *choose_memory(const pxf_cu *cu, pxf_gpu_decoder *self)
{
    round_memory *oldest = self->rounds;
    for (round_memory *round = self->rounds; round < self->rounds + PXF_JPEG_ROUNDS_HELD; round++) {
        if (cu->EventQuery(round->read) == 0)
            return round;
        oldest = round->number < oldest->number ? round : oldest;
    }
    return oldest;
}

pxf_status pxf_cuda_begin_jpegs(pxf_queue *queue, pxf_error *error)
{
    const pxf_cu *cu = pxf_cu_of(queue);
    pxf_gpu_decoder *self = queue->decoder;
    round_memory *round = self->latest = choose_memory(cu, self);
    round->number = ++self->round_count;
    pxf_cuda_heap_empty(&round->files);
    pxf_cuda_heap_empty(&round->planes);
    return pxf_cu_check(cu->EventSynchronize(round->read), decoding, error);
}

/* nvJPEG may read a file after it has returned, so it gets a copy. */
pxf_status pxf_cuda_stage_jpeg(pxf_queue *queue, pxf_gpu_jpeg *file, pxf_error *error)
{
    pxf_gpu_decoder *self = queue->decoder;
    pxf_image *planes = &file->planes;
    pxf_view view;
    const size_t bytes = pxf_view_lay_out(&view, planes, pxf_image_rect(planes));
    uint8_t *pinned, *address;
    pthread_mutex_lock(&self->lock);
    pxf_status status = pxf_cuda_heap_take(queue, &self->latest->files, PXF_MEMORY_PINNED,
                                           file->size, &pinned, error);
    if (status == PXF_OK)
        status = pxf_cuda_heap_take(queue, &self->latest->planes, PXF_MEMORY_BUFFER, bytes,
                                    &address, error);
    pthread_mutex_unlock(&self->lock);
    PXF_TRY(status);
    file->bytes = memcpy(pinned, file->bytes, file->size);
    for (int32_t i = 0; i < pxf_planes_describe(planes)->count; i++) {
        *(i ? &planes->chroma[i - 1] : &planes->data) = address + view.plane[i].offset;
        *(i ? &planes->chroma_stride[i - 1] : &planes->stride) = view.plane[i].stride;
    }
    return PXF_OK;
}

static pxf_status submit(const pxf_gpu_decoder *self, decoding_call *call,
                         const pxf_gpu_jpeg *const *files, int32_t count, pxf_error *error)
{
    for (int32_t i = 0; i < count; i++) {
        const pxf_image *planes = &files[i]->planes;
        call->files[i] = files[i]->bytes;
        call->sizes[i] = files[i]->size;
        call->images[i] =
            (pxf_nvjpeg_image){{planes->data, planes->chroma[0], planes->chroma[1]},
                               {(size_t)planes->stride, (size_t)planes->chroma_stride[0],
                                (size_t)planes->chroma_stride[1]}};
    }
    const pxf_nvjpeg *nvjpeg = &self->nvjpeg;
    unsigned result = nvjpeg->DecodeBatchedInitialize(self->handle, call->state, count, 1,
                                                      PXF_NVJPEG_OUTPUT_UNCHANGED);
    if (result == 0)
        result = nvjpeg->DecodeBatched(self->handle, call->state, call->files, call->sizes,
                                       call->images, self->stream);
    if (result == PXF_NVJPEG_ALLOCATOR_FAILURE)
        return pxf_fail_memory(error, "nvJPEG");
    return result == 0 ? PXF_OK
                       : pxf_fail(error, PXF_ERROR_UNSUPPORTED, "nvJPEG gave status %u", result);
}

pxf_status pxf_cuda_decode_jpegs(pxf_queue *queue, const pxf_gpu_jpeg *const *files, int32_t count,
                                 pxf_error *error)
{
    const pxf_cu *cu = pxf_cu_of(queue);
    pxf_gpu_decoder *self = queue->decoder;
    decoding_call *call = &self->calls[self->call_count++ % STATES];
    PXF_TRY(pxf_cu_check(cu->EventSynchronize(call->decoded), decoding, error));
    /* Even a call that fails may have queued some of its work. */
    const pxf_status status = submit(self, call, files, count, error);
    PXF_TRY(pxf_cu_check(cu->EventRecord(call->decoded, self->stream), decoding, error));
    PXF_TRY(pxf_cu_check(cu->StreamWaitEvent(pxf_cuda_stream(queue), call->decoded, 0), decoding,
                         error));
    return status;
}

/* This fails only in a broken context, where the next wait for the event does too. */
void pxf_cuda_release_jpegs(pxf_queue *queue)
{
    pxf_cu_of(queue)->EventRecord(queue->decoder->latest->read, pxf_cuda_stream(queue));
}
