/* A stand-in GPU: the real drivers behind a registry of the test's own, which counts their
 * commands, makes them fail on request, and passes a software device off as hardware. The library's
 * clock is a stand-in too, so that no test depends on how long anything takes. */
#ifndef STAND_IN_H
#define STAND_IN_H

#include "support/support.h"

typedef enum stand_in_fault {
    NO_FAULT,
    FAULT_OPEN,
    FAULT_COMPILE,
    FAULT_ALLOCATE,
    FAULT_COPY,
    FAULT_DISPATCH,
    FAULT_FINISH,
    FAULTS,
} stand_in_fault;

typedef struct stand_in_counts {
    long opens, allocations, uploads, downloads, device_copies, finishes, faults;
    size_t uploaded_bytes;
} stand_in_counts;

typedef struct stand_in_state {
    /* These are read when a device is opened. A limit of 0 is the real one. A program or a dispatch
     * that goes past a limit fails. */
    bool is_hardware;
    uint64_t buffer_limit;
    int32_t group_items, groups, storage_blocks, shared_bytes;
    double dispatch_work;
    int32_t kernel_items; /* what each compiled kernel allows */
    bool lacks_gray_textures;

    stand_in_fault fault; /* every call of this kind fails */
    /* What passes between two readings of the clock, with and without a launch in between. */
    double gpu_seconds, cpu_seconds;

    stand_in_counts counts;        /* a test may reset them */
    int64_t most_groups;           /* in one dispatch */
    long programs;                 /* that the driver holds */
    struct pxf_gpu *gpu;           /* the latest that was opened */
    size_t peak_pinned_bytes;      /* in one piece */
    size_t held_bytes, peak_bytes; /* in the device's buffers, which pinned memory is not */
} stand_in_state;

/* Only the API that $PIXFUSE_TEST_DEVICE names has devices. For one thread. */
extern stand_in_state stand_in;

/* A cmocka setup: a working software device, and a clock that barely moves. */
int stand_in_reset(void **state);

#endif
