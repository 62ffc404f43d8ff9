/* A pass on the CPU is a graph of nodes, each of which makes rows from the rows of earlier ones.
 * Rows are made on demand, for one tile at a time, and kept in a ring for as long as they are read.
 */
#ifndef PXF_CPU_NETWORK_NODE_H
#define PXF_CPU_NETWORK_NODE_H

#include "cpu/rows/rows.h"
#include "plan/plan.h"

typedef struct pxf_cpu_node pxf_cpu_node;
typedef struct pxf_flow pxf_flow;

/* A value is its sample times `unit`. */
typedef struct pxf_coding {
    pxf_element element;
    double unit;
} pxf_coding;

/* One plane of a node, and the bounds of its values. */
typedef struct pxf_signal {
    pxf_cpu_node *node;
    int32_t plane;
    double low, high;
} pxf_signal;

/* The rows that a node is asked for, and where the first goes. Only a node with a `batch` gets more
 * than one: see pxf_flow_out. */
typedef struct pxf_row_request {
    pxf_rect rect;
    size_t count; /* samples in each */
    void *out[PXF_MAX_CHANNELS];
    const void **taps; /* room for the node's `tap_count` */
    uint8_t *scratch;
} pxf_row_request;

typedef struct pxf_node_ops {
    void (*make)(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request);
    /* What `rect` takes of the inputs; NULL for the same, grown by the radius. */
    pxf_rect (*needs)(const pxf_cpu_node *node, pxf_rect rect);
    size_t (*scratch)(const pxf_cpu_node *node, pxf_rect rect); /* may be NULL */
} pxf_node_ops;

enum { PXF_WHOLE_TILE = INT32_MAX / 4 };

struct pxf_cpu_node {
    const pxf_node_ops *type;
    const void *params;
    int32_t index;

    /* What it makes: `planes` rows at a time, of `step` samples for each pixel. */
    int32_t width, height, step, planes;
    pxf_coding coding;
    int32_t batch;        /* rows made together */
    bool is_fetched;      /* of a source: a reader asks memory for its rows ahead */
    bool anchored;        /* batches begin at multiples of their size, whatever the tile */
    float cost;           /* roughly, in vector operations for each sample */
    int32_t column_bytes; /* of scratch for each sample of a row, where that outweighs the ring */

    /* What it reads. */
    pxf_signal *inputs;
    int32_t input_count;
    const int32_t
        *sequence; /* of the inputs, latest node first: making a row disturbs only earlier ones */
    int32_t radius[2];
    pxf_edge edge;
    int32_t window; /* rows of each input that it holds at once, or PXF_WHOLE_TILE */
    int32_t tap_count;

    /* A source is a plane of a slot, at a half of its size along the axes that have a shift. */
    int32_t slot, slot_plane, shift[2];

    /* What its readers ask of it. */
    int32_t margin; /* pixels beyond each side of the image */
    pxf_edge margin_edge;
    bool wraps_rows; /* has rows above and below the image */
    int32_t ring;
};

/* A plane of the slot that a pass writes. */
typedef struct pxf_outlet {
    pxf_signal signal;
    int32_t shift[2];
    bool is_private; /* its node makes single rows of one plane, which nothing else reads */
} pxf_outlet;

/* The result of lowering. A reduction's outlets are what it reads. */
typedef struct pxf_network {
    pxf_cpu_node **nodes;
    int32_t node_count;
    pxf_outlet outlets[PXF_MAX_CHANNELS];
    int32_t outlet_count;
    const pxf_reduce *reduce; /* NULL if the outlets are stored */
} pxf_network;

static inline bool pxf_node_is_source(const pxf_cpu_node *node)
{
    return node->slot >= 0;
}

static inline ptrdiff_t pxf_node_pixel_bytes(const pxf_cpu_node *node)
{
    return node->step * pxf_element_bytes(node->coding.element);
}

/* Bytes for a row of scratch. */
static inline size_t pxf_row_pitch(size_t bytes)
{
    /* An odd number of cache lines keeps the rows of a window out of each other's sets. */
    return pxf_round_up(bytes + PXF_ROW_PADDING, 64) | 64;
}

#endif
