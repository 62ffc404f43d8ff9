/* A stand-in for nvJPEG, which logs each call as "decodeN" for N files and decodes nothing. */
#include "cuda/stand_in.h"
#include "gpu/cuda/nvjpeg.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BAD_JPEG = 3 };

#define DECLARE(name, parameters) unsigned nvjpeg##name parameters;
PXF_NVJPEG_FUNCTIONS(DECLARE)

static unsigned refusal(const char *function)
{
    const char *failing = cuda_stand_in.failing;
    return failing && strcmp(function, failing) == 0 ? (unsigned)cuda_stand_in.failure : 0;
}

unsigned nvjpegCreateEx(unsigned backend, void *device_allocator, void *pinned_allocator,
                        unsigned flags, void **handle)
{
    (void)backend, (void)device_allocator, (void)pinned_allocator, (void)flags;
    *handle = &cuda_stand_in;
    cuda_stand_in.decoders += !refusal(__func__);
    return refusal(__func__);
}

unsigned nvjpegDestroy(void *handle)
{
    (void)handle;
    cuda_stand_in.decoders--;
    return 0;
}

/* A state holds the size of its batch. */
unsigned nvjpegJpegStateCreate(void *handle, void **state)
{
    (void)handle;
    *state = calloc(1, sizeof(int));
    cuda_stand_in.decoders += *state != NULL;
    return *state ? 0 : PXF_NVJPEG_ALLOCATOR_FAILURE;
}

unsigned nvjpegJpegStateDestroy(void *state)
{
    free(state);
    cuda_stand_in.decoders--;
    return 0;
}

unsigned nvjpegDecodeBatchedInitialize(void *handle, void *state, int count, int threads,
                                       unsigned form)
{
    (void)handle, (void)threads, (void)form;
    *(int *)state = count;
    return 0;
}

unsigned nvjpegDecodeBatched(void *handle, void *state, const uint8_t *const *files,
                             const size_t *sizes, pxf_nvjpeg_image *images, pxf_cu_stream stream)
{
    (void)handle;
    for (int i = 0; i < *(int *)state; i++)
        if (!images[i].channel[0] || memcmp(files[i] + sizes[i] - 2, "\xff\xd9", 2) != 0)
            return BAD_JPEG;
    char what[32];
    snprintf(what, sizeof what, "decode%d", *(int *)state);
    cuda_stand_in_note(what, stream);
    return refusal(__func__);
}
