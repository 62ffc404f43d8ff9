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
    long opens, allocations, uploads, downloads, device_copies, faults;
    size_t uploaded_bytes;
} stand_in_counts;

typedef struct stand_in_state {
    /* These two are read when a device is opened. */
    bool is_hardware;
    uint64_t buffer_limit; /* 0: the real one */

    stand_in_fault fault; /* every call of this kind fails */
    /* What passes between two readings of the clock, with and without a launch in between. */
    double gpu_seconds, cpu_seconds;

    stand_in_counts counts;        /* a test may reset them */
    size_t held_bytes, peak_bytes; /* in the device's buffers, which pinned memory is not */
} stand_in_state;

/* Only the API that $PIXFUSE_TEST_DEVICE names has devices. For one thread. */
extern stand_in_state stand_in;

/* A cmocka setup: a working software device, and a clock that barely moves. */
int stand_in_reset(void **state);

#endif
