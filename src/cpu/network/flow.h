/* One thread's way through one tile: the rings of all nodes. */
#ifndef PXF_CPU_NETWORK_FLOW_H
#define PXF_CPU_NETWORK_FLOW_H

#include "cpu/network/node.h"

typedef struct pxf_ring {
    pxf_rect rect;       /* what the tile needs of the node */
    int32_t left, right; /* pixels that it needs beyond the image */
    int32_t size;
    ptrdiff_t pixel; /* its bytes */
    size_t pitch;    /* from one plane to the next */
    uint8_t *data, *scratch;
    int32_t *held; /* the row in each place */
    const void **taps;
    /* Rows of a source that are read where they lie. */
    const uint8_t *direct;
    ptrdiff_t direct_stride;
    int32_t direct_first, direct_end;
    bool fetches;  /* asks memory for the next of them */
    int32_t state; /* for the node's own use; PXF_NO_ROW at the start of a tile */
} pxf_ring;

enum { PXF_NO_ROW = INT32_MIN };

struct pxf_flow {
    const pxf_rows *rows;
    pxf_cpu_node *const *nodes;
    int32_t node_count;
    const pxf_view *slots;
    pxf_clock clock;
    pxf_ring *rings;
    const uint8_t *zeros;
};

/* Begins a tile: ask for what it is to give, then lay it out. */
void pxf_flow_reset(pxf_flow *flow);
void pxf_flow_ask(pxf_flow *flow, const pxf_cpu_node *node, pxf_rect rect);

/* Returns the bytes that the tile takes. It is ready to run if `memory` has as many. */
size_t pxf_flow_lay_out(pxf_flow *flow, uint8_t *memory, size_t capacity);

/* Pixel (x, y) of a signal. It stays valid until this node or a later one makes another row. */
const void *pxf_flow_row(pxf_flow *flow, const pxf_signal *signal, int32_t x, int32_t y);

/* Pixel (x, y) of one input, under the node's edge rule. */
const void *pxf_flow_input(pxf_flow *flow, const pxf_cpu_node *node, int32_t input, int32_t x,
                           int32_t y);

/* Sets rows[i * count + k] to pixel (x, y + k) of input i, under the node's edge rule. */
void pxf_flow_inputs(pxf_flow *flow, const pxf_cpu_node *node, int32_t x, int32_t y, int32_t count,
                     const void **rows);

/* All that the tile needs of each input, for a node whose window is PXF_WHOLE_TILE. */
void pxf_flow_surfaces(pxf_flow *flow, const pxf_cpu_node *node, pxf_surface *surfaces);

/* Where row y of a batch goes. */
void *pxf_flow_out(const pxf_flow *flow, const pxf_cpu_node *node, int32_t plane, int32_t y);

/* Makes a row of a node that has no batch and no margin, straight into `out`. */
void pxf_flow_make_into(pxf_flow *flow, const pxf_cpu_node *node, int32_t y, void *out);

#endif
