/* How a filter or a user's kernel reaches what lies outside its chain. */
#ifndef PXF_BASE_RESOLVER_H
#define PXF_BASE_RESOLVER_H

#include "base/error.h"

#include <pixfuse/device.h>

struct pxf_gpu;

/* What it returns is cached, and lives as long as the chain. Messages name the file. */
typedef struct pxf_resolver {
    /* The bytes end with a NUL that `size` does not count. A missing file is PXF_ERROR_IO. */
    pxf_status (*read_file)(struct pxf_resolver *resolver, const char *path, const char **bytes,
                            size_t *size, pxf_error *error);
    /* `name` is a path, or "$name". `source` is for pxf_graph_source. A "$name" is bound after
     * parsing, so ask for one only while lowering. */
    pxf_status (*open_image)(struct pxf_resolver *resolver, const char *name, int32_t *source,
                             pxf_image *shape, pxf_error *error);
    /* The GPU that would run a foreign pass of this API; fails if the chain's device cannot. */
    pxf_status (*open_gpu)(struct pxf_resolver *resolver, pxf_api api, struct pxf_gpu **gpu,
                           pxf_error *error);
    pxf_log log;
    pxf_listener listener;
} pxf_resolver;

#endif
