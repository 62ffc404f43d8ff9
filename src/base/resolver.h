/* How a filter or a user's kernel reaches what lies outside its chain. */
#ifndef PXF_BASE_RESOLVER_H
#define PXF_BASE_RESOLVER_H

#include "base/error.h"

#include <pixfuse/device.h>

struct pxf_gpu;
struct pxf_history;

/* The ways in which a chain may have the pixels of a "$name". */
typedef enum pxf_keeping {
    PXF_GIVEN,      /* the caller has bound them */
    PXF_SHARED,     /* made once, for the several results of this frame */
    PXF_REMEMBERED, /* from the last frame */
    PXF_REDUCED,    /* smaller, for a draft */
} pxf_keeping;

/* What it returns is cached, and lives as long as the chain. Messages name the file. */
typedef struct pxf_resolver {
    /* The bytes end with a NUL that `size` does not count. A missing file is PXF_ERROR_IO. */
    pxf_status (*read_file)(struct pxf_resolver *resolver, const char *path, const char **bytes,
                            size_t *size, pxf_error *error);
    /* `source` is for pxf_graph_source. It is -1 for a "$name" that the chain does not have in this
     * way; as one is bound after parsing, ask only while lowering. A path is PXF_GIVEN. */
    pxf_status (*open_image)(struct pxf_resolver *resolver, const char *name, pxf_keeping keeping,
                             int32_t *source, pxf_image *shape, pxf_error *error);
    /* For a source that is a file: replaces it by a copy of this size, which is kept until
     * that `copy` of it is wanted in another. Any other source stays as it is. */
    pxf_status (*reduce_image)(struct pxf_resolver *resolver, int32_t copy, int32_t width,
                               int32_t height, int32_t *source, pxf_image *shape, pxf_error *error);
    /* The GPU that would run a foreign pass of this API; fails if the chain's device cannot. */
    pxf_status (*open_gpu)(struct pxf_resolver *resolver, pxf_api api, struct pxf_gpu **gpu,
                           pxf_error *error);
    struct pxf_history *history; /* where its passes keep device memory between frames */
    uint64_t runs;               /* counts them, to tell what the latest has left in a step */
    double frame_rate;           /* of the video that it runs on; 0 if that is not known */
    pxf_log log;
    pxf_listener listener;
} pxf_resolver;

#endif
