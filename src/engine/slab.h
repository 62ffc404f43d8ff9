/* A slab is one allocation that images share. It is freed with the last of them. */
#ifndef PXF_ENGINE_SLAB_H
#define PXF_ENGINE_SLAB_H

#include "engine/device.h"

/* The part of a slab that is behind one image. */
struct pxf_storage {
    struct pxf_slab *slab;
    /* On a GPU. An image of bands has only a shape here, and its bands' storages follow it. */
    pxf_view view;
    size_t offset, bytes;
    bool for_passes; /* on a GPU: passes can work on it where it is */
    bool read_only;  /* its samples overlap each other */
};

typedef struct pxf_slab {
    atomic_size_t references; /* one for each image */
    pxf_device *device;       /* NULL for plain host memory */
    pxf_memory *memory;       /* a buffer, a texture or pinned memory; NULL for plain host memory */
    uint8_t *host;            /* NULL on a GPU */
    size_t buffer_bytes;      /* of a buffer of our own; else 0 */
    size_t storage_count;
    pxf_storage storages[];
} pxf_slab;

/* Whether pxf_view_lay_out laid its images out. */
static inline bool pxf_slab_is_own_buffer(const pxf_slab *slab)
{
    return slab->buffer_bytes > 0;
}

/* Without memory for pixels as yet, and with one reference. The caller fills in the storages.
 * NULL when memory runs out. */
pxf_slab *pxf_slab_create(size_t storage_count);
void pxf_slab_release(pxf_slab *slab);

/* Each gives a slab its memory, and has it keep the device alive where that matters. */

/* On the device's named GPU. It may be a larger buffer, that an earlier slab left behind. */
pxf_status pxf_slab_allocate_buffer(pxf_slab *slab, pxf_device *device, size_t bytes,
                                    pxf_error *error);

/* Pinned if the device, which may be NULL, has a GPU in use. False when memory runs out. */
bool pxf_slab_allocate_host(pxf_slab *slab, pxf_device *device, size_t bytes);

/* Takes over a texture or the wrapper of an application's object, or lies in the address space. */
void pxf_slab_adopt(pxf_slab *slab, pxf_device *device, pxf_memory *memory);

#endif
