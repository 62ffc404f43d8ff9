/* Where the images of one call are: on which GPU, if any, and in which stream. */
#ifndef PXF_PYTHON_SITE_H
#define PXF_PYTHON_SITE_H

#include "view.h"

/* Starts as zeros. */
typedef struct core_site {
    core_device *gpu;
    bool has_resident;   /* some are DeviceImages, so the call takes its turn on the GPU */
    core_stream *stream; /* that the call runs in: that of its first CUDA tensor, or NULL */
    /* A list of the CudaArrays that running there does not make safe, or NULL: they are ready in
     * another stream, or their memory must be held until the work is done. */
    PyObject *strays;
} core_site;

bool core_site_note_view(core_site *site, const core_view *view);

/* `home` is where new results go, as core_new_result takes it. */
bool core_site_note_home(core_site *site, PyObject *home);

/* Whether the library should return at once, given the caller's `wait`. A stream orders all that
 * follows, but only for tensors. */
static inline bool core_site_returns_early(const core_site *site, bool wait)
{
    return site->stream ? !site->has_resident : !wait;
}

static inline void *core_site_stream(const core_site *site)
{
    return site->stream ? site->stream->handle : NULL;
}

/* Just before and after the library queues the call's work. */
bool core_site_before(const core_site *site);
bool core_site_after(const core_site *site);

void core_site_free(core_site *site);

#endif
