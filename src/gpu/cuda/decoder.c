/* Decodes JPEG files with nvJPEG, in a stream of its own, so beside the application's kernels.
 *
 * Each call takes a set of memory whose planes have been read. The host must see to that itself:
 * the engines write as soon as they are called, whatever their stream is waiting for. */
#include "gpu/cuda/cuda.h"
#include "gpu/cuda/nvjpeg.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* The engines work on one call's files while the host checks those of the next. */
    FILES_FOR_ENGINES = 64,
    /* Without engines, nvJPEG leaves the Huffman codes of a small call to one of the host's cores.
     */
    FILES_FOR_KERNELS = 256,
    FILE_ALIGN = 256,
};

static const char decoding[] = "decode JPEG files";

typedef struct call_memory {
    void *state; /* nvJPEG's */
    pxf_memory files, planes;
    pxf_cu_event decoded, read;
    uint64_t number; /* of its latest call */
} call_memory;

struct pxf_gpu_decoder {
    pxf_nvjpeg nvjpeg;
    void *handle; /* NULL if nvJPEG cannot be used */
    bool has_engines;
    pxf_cu_stream stream;
    call_memory calls[PXF_JPEG_CALLS_HELD];
    uint64_t call_count;
    /* The latest call, and its arguments. */
    call_memory *latest;
    int32_t count;
    const uint8_t *files[PXF_JPEG_MOST_FILES];
    size_t sizes[PXF_JPEG_MOST_FILES];
    pxf_nvjpeg_image images[PXF_JPEG_MOST_FILES];
};

static void release(const pxf_cu *cu, pxf_gpu_decoder *self)
{
    if (self->stream)
        cu->StreamSynchronize(self->stream);
    for (call_memory *call = self->calls; call < self->calls + PXF_JPEG_CALLS_HELD; call++) {
        if (call->state)
            self->nvjpeg.JpegStateDestroy(call->state);
        if (call->files.bytes)
            cu->MemFreeHost(call->files.host);
        if (call->planes.bytes)
            cu->MemFree(call->planes.address);
        if (call->decoded)
            cu->EventDestroy(call->decoded);
        if (call->read)
            cu->EventDestroy(call->read);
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
    for (call_memory *call = self->calls; call < self->calls + PXF_JPEG_CALLS_HELD; call++)
        started = started && self->nvjpeg.JpegStateCreate(self->handle, &call->state) == 0 &&
                  cu->EventCreate(&call->decoded, PXF_CU_EVENT_DISABLE_TIMING) == 0 &&
                  cu->EventCreate(&call->read, PXF_CU_EVENT_DISABLE_TIMING) == 0;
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

/* Freeing memory waits for the whole GPU, so it grows with room to spare. */
static pxf_status reserve(pxf_queue *queue, pxf_memory *memory, pxf_memory_kind kind, size_t bytes,
                          pxf_error *error)
{
    if (bytes <= memory->bytes)
        return PXF_OK;
    if (memory->bytes)
        pxf_cuda_destroy_memory(queue, memory);
    *memory = (pxf_memory){.kind = kind, .bytes = bytes + bytes / 2};
    const pxf_status status = pxf_cuda_create_memory(queue, memory, error);
    if (status != PXF_OK)
        memory->bytes = 0;
    return status;
}

/* Sets the addresses of a file's planes, counted from `address`, and returns their bytes. */
static size_t place_planes(pxf_image *planes, uint64_t address, pxf_nvjpeg_image *image)
{
    pxf_view view;
    const size_t bytes = pxf_view_lay_out(&view, planes, pxf_image_rect(planes));
    *image = (pxf_nvjpeg_image){0};
    for (int32_t i = 0; i < pxf_planes_describe(planes)->count; i++) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the host never follows it. */
        image->channel[i] = (void *)(uintptr_t)(address + view.plane[i].offset);
        image->pitch[i] = (size_t)view.plane[i].stride;
        *(i ? &planes->chroma[i - 1] : &planes->data) = image->channel[i];
        *(i ? &planes->chroma_stride[i - 1] : &planes->stride) = view.plane[i].stride;
    }
    return bytes;
}

typedef struct pinning {
    const pxf_gpu_decoder *decoder;
    const pxf_gpu_jpeg *files;
} pinning;

static void pin_file(void *context, int32_t index, int32_t worker)
{
    (void)worker;
    const pinning *job = context;
    memcpy((void *)job->decoder->files[index], job->files[index].bytes, job->files[index].size);
}

/* Fills in the arguments. nvJPEG may read the files after it has returned, so it gets copies. */
static pxf_status lay_out(pxf_queue *queue, call_memory *call, pxf_gpu_jpeg *files, int32_t count,
                          pxf_error *error)
{
    pxf_gpu_decoder *self = queue->decoder;
    size_t file_bytes = 0, plane_bytes = 0;
    for (int32_t i = 0; i < count; i++) {
        pxf_view view;
        file_bytes += pxf_round_up(files[i].size, FILE_ALIGN);
        plane_bytes += pxf_view_lay_out(&view, &files[i].planes, pxf_image_rect(&files[i].planes));
    }
    PXF_TRY(reserve(queue, &call->files, PXF_MEMORY_PINNED, file_bytes, error));
    PXF_TRY(reserve(queue, &call->planes, PXF_MEMORY_BUFFER, plane_bytes, error));
    const uint8_t *pinned = call->files.host;
    uint64_t address = call->planes.address;
    for (int32_t i = 0; i < count; i++) {
        self->files[i] = pinned;
        self->sizes[i] = files[i].size;
        pinned += pxf_round_up(files[i].size, FILE_ALIGN);
        address += place_planes(&files[i].planes, address, &self->images[i]);
    }
    pxf_pool_run(queue->gpu->pool, count, pin_file, &(pinning){self, files});
    return PXF_OK;
}

/* The first set that is free, so that few are ever filled; or else the one that will be soonest. */
static call_memory *choose_memory(const pxf_cu *cu, pxf_gpu_decoder *self)
{
    call_memory *oldest = self->calls;
    for (call_memory *call = self->calls; call < self->calls + PXF_JPEG_CALLS_HELD; call++) {
        if (cu->EventQuery(call->read) == 0)
            return call;
        oldest = call->number < oldest->number ? call : oldest;
    }
    return oldest;
}

pxf_status pxf_cuda_stage_jpegs(pxf_queue *queue, pxf_gpu_jpeg *files, int32_t count,
                                pxf_error *error)
{
    const pxf_cu *cu = pxf_cu_of(queue);
    pxf_gpu_decoder *self = queue->decoder;
    call_memory *call = self->latest = choose_memory(cu, self);
    call->number = ++self->call_count;
    self->count = count;
    PXF_TRY(pxf_cu_check(cu->EventSynchronize(call->read), decoding, error));
    return lay_out(queue, call, files, count, error);
}

static pxf_status submit(pxf_gpu_decoder *self, const call_memory *call, pxf_error *error)
{
    const pxf_nvjpeg *nvjpeg = &self->nvjpeg;
    unsigned result = nvjpeg->DecodeBatchedInitialize(self->handle, call->state, self->count, 1,
                                                      PXF_NVJPEG_OUTPUT_UNCHANGED);
    if (result == 0)
        result = nvjpeg->DecodeBatched(self->handle, call->state, self->files, self->sizes,
                                       self->images, self->stream);
    if (result == PXF_NVJPEG_ALLOCATOR_FAILURE)
        return pxf_fail_memory(error, "nvJPEG");
    return result == 0 ? PXF_OK
                       : pxf_fail(error, PXF_ERROR_UNSUPPORTED, "nvJPEG gave status %u", result);
}

pxf_status pxf_cuda_decode_jpegs(pxf_queue *queue, pxf_error *error)
{
    const pxf_cu *cu = pxf_cu_of(queue);
    pxf_gpu_decoder *self = queue->decoder;
    const call_memory *call = self->latest;
    /* Even a call that fails may have queued some of its work. */
    const pxf_status status = submit(self, call, error);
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
