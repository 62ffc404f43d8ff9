/* Memory for a kernel's images and buffers. A caller that makes it itself can give it to several
 * entries, and keep it from frame to frame: see pxf_argument. */
#ifndef PXF_KERNELS_RESOURCE_H
#define PXF_KERNELS_RESOURCE_H

#include "kernels/entry.h"

typedef struct pxf_resource_size {
    size_t bytes_in_use; /* of a buffer; 0 for a texture */
    size_t bytes;        /* of a buffer: with the room of its guard */
    size_t front;        /* of a buffer: the room of the guard before it */
    pxf_image shape;     /* of a texture */
    uint32_t format;     /* of a texture, in the API's terms */
} pxf_resource_size;

/* What an image or a buffer needs to hold pixels of this shape. */
pxf_resource_size pxf_resource_for_pixels(const pxf_entry *entry, const pxf_variable *variable,
                                          const pxf_image *shape);

/* What a buffer needs for `length` elements. Its guard has room for a kernel that writes one for
 * each of `work_items` instead. */
pxf_resource_size pxf_resource_for_elements(const pxf_entry *entry, const pxf_variable *variable,
                                            int64_t length, int64_t work_items);

/* Replaces `memory`, which may be NULL, unless it is of this size. What it holds is then undefined.
 * `name` is for errors. */
pxf_status pxf_resource_reserve(pxf_queue *queue, const pxf_resource_size *size, const char *name,
                                pxf_memory **memory, pxf_error *error);

/* Gives its front to memory of this size that was made elsewhere. What it holds is then undefined.
 */
pxf_status pxf_resource_add_front(pxf_queue *queue, const pxf_resource_size *size,
                                  pxf_memory *memory, pxf_error *error);

/* Sets all that a kernel may read of it to zero. */
pxf_status pxf_resource_clear(pxf_queue *queue, const pxf_resource_size *size, pxf_memory *memory,
                              pxf_error *error);

#endif
