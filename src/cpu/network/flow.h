/* A flow: one thread's state while it runs a network over one tile.
 *
 * Laying a tile out works back from the outlets to find what each node must make, and gives each
 * node a ring of rows. Starting it empties the rings. Rows are then made when they are first asked
 * for, and evict the oldest in their ring. A layout depends on the network and the tile alone, so
 * it serves again when the same tile is run again. */
#ifndef PXF_CPU_NETWORK_FLOW_H
#define PXF_CPU_NETWORK_FLOW_H

#include "base/watch.h"
#include "cpu/network/node.h"

#include <assert.h>

/* One node's rows. Row y has the place (y - top) % size, and no batch wraps around the end. */
typedef struct pxf_ring {
    pxf_rect rect;       /* what the tile needs of the node */
    int32_t left, right; /* pixels that it needs beyond the image */
    int32_t top, size;
    int32_t state;   /* for the node's own use; PXF_NO_ROW at the start of a tile */
    ptrdiff_t pixel; /* bytes in a pixel */
    ptrdiff_t row_stride, plane_stride; /* bytes from one place, or plane, to the next */
    uint8_t *data;
    int32_t *held; /* the row in each place, or PXF_NO_ROW */
    pxf_row_request request;
    pxf_row_strip *strips; /* room for one from each input */
    uint64_t common_bits;  /* for its spans */

    /* For a source: its memory, and the rows that are read there without a copy. */
    pxf_surface surface;
    const uint8_t *direct; /* column rect.x of row direct_first */
    int32_t direct_first, direct_end;
    bool fetches;       /* reading some of them prefetches the next */
    bool needs_padding; /* a reader goes past the end of a row */
} pxf_ring;

enum { PXF_NO_ROW = INT32_MIN };

static inline uint8_t *pxf_ring_row(const pxf_ring *ring, int32_t place, int32_t plane)
{
    return ring->data + place * ring->row_stride + plane * ring->plane_stride;
}

/* Between two questions to a run's watch. */
enum { PXF_WATCHED_ROWS = 16 };

struct pxf_flow {
    const pxf_rows *rows;
    const pxf_network *network;
    pxf_ring *rings; /* one for each node */
    pxf_rect tile;   /* that the rings are laid out for; empty if there is none */

    const uint8_t *zeros; /* the row beyond the image under PXF_EDGE_ZERO */

    /* These change with each run. */
    const pxf_view *slots;
    int32_t overwritten_slot; /* the input that has the output's memory; else -1 */
    pxf_watch watch;
};

/* Returns the bytes that the tile takes. It becomes the flow's tile if `memory` has as many. */
size_t pxf_flow_lay_out(pxf_flow *flow, pxf_rect tile, uint8_t *memory, size_t capacity);

/* Readies the flow's tile to be run over the flow's slots. */
void pxf_flow_start(pxf_flow *flow);

/* From pixel (x, y) of a signal down: at least one row, and at most `most`. They stay valid until
 * this node or a later one makes more rows. */
pxf_row_strip pxf_flow_strip(pxf_flow *flow, const pxf_signal *signal, int32_t x, int32_t y,
                             int32_t most);

/* Sets rows[k] to pixel (x, y + k) of one input, under the node's edge rule. */
void pxf_flow_window(pxf_flow *flow, const pxf_cpu_node *node, int32_t input, int32_t x, int32_t y,
                     int32_t count, const void **rows);

const void *pxf_flow_input(pxf_flow *flow, const pxf_cpu_node *node, int32_t input, int32_t x,
                           int32_t y);

/* The same for all inputs: input i gets the rows from rows[i * count] on. */
void pxf_flow_inputs(pxf_flow *flow, const pxf_cpu_node *node, int32_t x, int32_t y, int32_t count,
                     const void **rows);

/* Lists in the request's taps all that lies within the node's radius of its rows. Returns the
 * number of rows that each input has there. */
static inline int32_t pxf_flow_around(pxf_flow *flow, const pxf_cpu_node *node,
                                      const pxf_row_request *request)
{
    const int32_t held = request->rect.height + 2 * node->radius[1];
    pxf_flow_inputs(flow, node, request->rect.x - node->radius[0],
                    request->rect.y - node->radius[1], held, request->taps);
    return held;
}

/* All that the tile needs of each input, for a node whose window is PXF_WHOLE_TILE. */
void pxf_flow_surfaces(pxf_flow *flow, const pxf_cpu_node *node, pxf_surface *surfaces);

/* Has a node make the rows that its ring's request names, wherever that says. They are at most a
 * batch, unless the node makes spans or has any height. */
void pxf_flow_make(pxf_flow *flow, const pxf_cpu_node *node);

/* For a node that would only copy `rect` of its inputs into its request, from pixel (x, y) of that
 * on: has the node before it write there in its place. False if that one cannot. */
bool pxf_flow_write_through(pxf_flow *flow, const pxf_cpu_node *node, pxf_rect rect, int32_t x,
                            int32_t y);

/* Copies `rect` of each input to the rows of its plane, unless it lies there already. */
void pxf_flow_copy_inputs(pxf_flow *flow, const pxf_cpu_node *node, pxf_rect rect,
                          uint8_t *const *planes, ptrdiff_t stride);

#endif
