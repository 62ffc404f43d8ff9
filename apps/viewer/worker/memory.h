/* What `previous` reads. The library takes each run for the next frame, but the viewer also draws
 * one frame again and again, and jumps. */
#ifndef VIEW_MEMORY_H
#define VIEW_MEMORY_H

#include "shared/protocol.h"

/* Starts as zeros. */
typedef struct view_memory {
    pxf_chain *before; /* has no steps, only what the shown frame found in memory */
    view_moment shown;
} view_memory;

/* Gives the chain the memory that a run on the frame of this moment should find. */
pxf_status view_memory_recall(view_memory *memory, pxf_chain *chain, const view_moment *moment,
                              pxf_error *error);

/* The next run is a first frame. This also frees all. */
void view_memory_forget(view_memory *memory);

#endif
