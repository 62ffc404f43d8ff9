/* Copies of guarded images in a CUDA device's memory, as an application would hold them. */
#ifndef TEST_MIRROR_H
#define TEST_MIRROR_H

#include "support/images.h"

typedef struct test_mirror {
    pxf_image image; /* adopted, with the strides and the alignment of the original */
    const test_image *original;
    uint64_t address; /* of an allocation that ends where the original's block does */
    int ordinal;
} test_mirror;

test_mirror test_mirror_create(pxf_device *device, const test_image *original);

/* Waits for the device, brings the pixels and their guards back to the original, and frees. */
void test_mirror_destroy(test_mirror *mirror);

#endif
