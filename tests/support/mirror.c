#include "support/mirror.h"

#include "gpu/cuda/api.h"

#include <stdlib.h>
#include <string.h>

static const pxf_cu *enter(int ordinal)
{
    const pxf_cu *cu = pxf_cu_load();
    pxf_cu_context context;
    test_require(cu && cu->DevicePrimaryCtxRetain(&context, ordinal) == 0);
    test_require(cu->CtxPushCurrent(context) == 0);
    return cu;
}

static void leave(const pxf_cu *cu, int ordinal)
{
    pxf_cu_context context;
    test_require(cu->CtxSynchronize() == 0);
    test_require(cu->CtxPopCurrent(&context) == 0 && cu->DevicePrimaryCtxRelease(ordinal) == 0);
}

static void *mirrored(const test_mirror *mirror, const void *pointer)
{
    const uintptr_t offset = (uintptr_t)pointer - (uintptr_t)mirror->original->block;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return pointer ? (void *)(uintptr_t)(mirror->address + offset) : NULL;
}

test_mirror test_mirror_create(pxf_device *device, const test_image *original)
{
    const char *colon = strchr(pxf_device_describe(device)->id, ':');
    test_mirror made = {original->image, original, 0, colon ? (int)strtol(colon + 1, NULL, 10) : 0};
    const pxf_cu *cu = enter(made.ordinal);
    test_require(cu->MemAlloc(&made.address, original->bytes) == 0);
    test_require(cu->MemcpyAsync(made.address, (uintptr_t)original->block, original->bytes, 0) ==
                 0);
    leave(cu, made.ordinal);
    made.image.data = mirrored(&made, made.image.data);
    for (int i = 0; i < 2; i++)
        made.image.chroma[i] = mirrored(&made, made.image.chroma[i]);
    assert_ok(pxf_image_adopt_cuda(device, &made.image, &test_error));
    return made;
}

void test_mirror_destroy(test_mirror *mirror)
{
    const test_image *original = mirror->original;
    pxf_image_destroy(&mirror->image);
    const pxf_cu *cu = enter(mirror->ordinal);
    test_require(cu->CtxSynchronize() == 0);
    test_require(cu->MemcpyAsync((uintptr_t)original->block, mirror->address, original->bytes, 0) ==
                 0);
    test_require(cu->MemFree(mirror->address) == 0);
    leave(cu, mirror->ordinal);
}
