/* What a device holds. */
#ifndef PXF_ENGINE_DEVICE_H
#define PXF_ENGINE_DEVICE_H

#include "cpu/cpu.h"
#include "engine/spares.h"

#include <pthread.h>
#include <stdatomic.h>

struct pxf_device {
    atomic_int references;
    pxf_device_info info, cpu_info;
    pxf_device_options options;
    pxf_pool *pool;
    pxf_cpu *cpu;
    pthread_mutex_t lock;
    /* A named GPU is gpus[info.api]. "auto" opens one for each API on first need. */
    _Atomic(pxf_gpu *) gpus[PXF_API_COUNT];
    pxf_queue *transfers; /* see pxf_device_enter */
    pxf_spares spares;    /* on the named GPU */
    void *stream;         /* an adopted one, for calls that name none; or NULL */
    atomic_int runs;      /* that are under way */
    /* For "auto". */
    bool gpu_likely;                            /* by pxf_gpu_likely */
    atomic_bool searched;                       /* the drivers have been asked for a GPU */
    _Atomic(pxf_gpu *) hardware;                /* the one that they gave, or NULL */
    atomic_uint_fast64_t forgone_microseconds;  /* what a GPU would have saved so far */
    _Atomic(const pxf_device_info *) announced; /* the choice that the log last named */
};

/* A CPU device. pxf_device_attach turns it into a GPU's, and hands the GPU over. */
pxf_status pxf_device_create(const pxf_device_options *options, pxf_device **device,
                             pxf_error *error);
void pxf_device_attach(pxf_device *device, pxf_gpu *gpu);
pxf_device *pxf_device_retain(pxf_device *device);

/* The bytes that may be kept on a GPU for speed alone: `most`, or less where memory is short. */
uint64_t pxf_device_cache_limit(const pxf_device *device, const pxf_gpu *gpu, uint64_t most);

/* The GPU that a device was named for; NULL for "cpu" and "auto". */
pxf_gpu *pxf_device_named_gpu(const pxf_device *device);

/* That one, or the one that "auto" has started; else NULL. */
pxf_gpu *pxf_device_home_gpu(const pxf_device *device);

/* The GPU that runs this API's kernels: under "auto" the best there is, software if need be. */
pxf_status pxf_device_gpu(pxf_device *device, pxf_api api, pxf_gpu **gpu, pxf_error *error);

/* Takes the queue that the home GPU has for work outside chains, already entered, until _leave. */
pxf_status pxf_device_enter(pxf_device *device, pxf_queue **queue, pxf_error *error);
void pxf_device_leave(pxf_device *device);

#endif
