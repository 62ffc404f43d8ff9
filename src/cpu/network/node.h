/* A network: what a pass becomes on the CPU.
 *
 * Each node makes rows from the rows of earlier nodes. A source reads a plane of an image, and an
 * outlet is a node's plane that is stored. Rows are pulled: storing one asks the outlet's node for
 * it, which asks its inputs in turn. Each node keeps its latest rows in a ring that is just tall
 * enough for its readers, so nothing between the load and the store leaves the cache.
 *
 * A network does not change while it runs, and threads share it. What changes is in flow.h. */
#ifndef PXF_CPU_NETWORK_NODE_H
#define PXF_CPU_NETWORK_NODE_H

#include "cpu/rows/rows.h"
#include "plan/plan.h"

typedef struct pxf_cpu_node pxf_cpu_node;
typedef struct pxf_flow pxf_flow;

/* How a row holds real values: each is its element times `unit`. */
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
    size_t count; /* samples in each row */
    void *out[PXF_MAX_CHANNELS];
    const void **taps; /* room for `tap_count` pointers to input rows */
    uint8_t *scratch;  /* kept from row to row within a tile */
} pxf_row_request;

typedef struct pxf_node_ops {
    void (*make)(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request);
    /* The part of the inputs that `rect` is made from. NULL stands for `rect` grown by the radius.
     */
    pxf_rect (*needs)(const pxf_cpu_node *node, pxf_rect rect);
    /* The bytes of scratch for making rows as wide as `rect`. NULL stands for none. */
    size_t (*scratch)(const pxf_cpu_node *node, pxf_rect rect);
    /* It does the same at every pixel, reads only through its radius, and keeps nothing from row to
     * row. So it can make many rows as one: see joined.h. */
    bool is_shift_invariant;
    /* Optional: how a node that is not shift invariant makes all of its joined rows. */
    void (*make_joined)(const pxf_cpu_node *node, pxf_flow *flow);
    /* Its row may be the very row that it reads, if their pixels have one size. */
    bool works_in_place;
} pxf_node_ops;

/* As a window or a ring: every row that the tile needs, at once. */
enum { PXF_WHOLE_TILE = INT32_MAX / 4 };

struct pxf_cpu_node {
    const pxf_node_ops *type;
    const void *params; /* whatever its type needs */
    int32_t index;      /* in the network */

    /* What it makes: `planes` rows at a time, of `step` samples for each pixel. */
    int32_t width, height, step, planes;
    pxf_coding coding;
    int32_t batch;        /* rows made together */
    bool anchored;        /* batches begin at multiples of their size, whatever the tile */
    float cost;           /* roughly, in vector operations for each sample */
    int32_t column_bytes; /* of scratch for each sample of a row, where that outweighs the ring */

    /* What it reads. */
    pxf_signal *inputs;
    int32_t input_count;
    /* The order in which to pull the inputs: latest node first, because making a row can evict rows
     * of earlier nodes but never of later ones. */
    const int32_t *sequence;
    int32_t radius[2];
    pxf_edge edge;
    int32_t window; /* rows of each input that it holds at once, or PXF_WHOLE_TILE */
    int32_t tap_count;

    /* A source is a plane of a slot, at a half of its size along the axes that have a shift. Its
     * pixel (0, 0) is the plane's pixel `origin`, which makes a crop free. */
    int32_t slot, slot_plane, shift[2], origin[2];
    bool is_fetched; /* a reader prefetches the source's rows, so the source need not */

    /* What its readers ask of it. */
    int32_t margin; /* pixels beyond each side of the image, filled by `margin_edge` */
    pxf_edge margin_edge;
    bool wraps_rows; /* has rows above and below the image */
    int32_t ring;    /* rows to keep; 0 if nothing reads the node */
};

/* A plane of the slot that a pass writes. */
typedef struct pxf_outlet {
    pxf_signal signal;
    int32_t shift[2]; /* 1 along an axis that is subsampled */
    /* Its node makes single rows, of this plane or of one for each outlet, which nothing else
     * reads. So it needs no ring, and can write straight into the image. */
    bool is_private;
} pxf_outlet;

/* Each node comes after its inputs. */
typedef struct pxf_network {
    pxf_cpu_node **nodes;
    int32_t node_count;
    pxf_outlet outlets[PXF_MAX_CHANNELS];
    int32_t outlet_count;
    const pxf_reduce *reduce; /* what takes in the outlets' rows; NULL if they are stored */
} pxf_network;

static inline bool pxf_node_is_source(const pxf_cpu_node *node)
{
    return node->slot >= 0;
}

static inline ptrdiff_t pxf_node_pixel_bytes(const pxf_cpu_node *node)
{
    return node->step * pxf_element_bytes(node->coding.element);
}

/* A rectangle of the result, in the coordinates of an outlet. */
static inline pxf_rect pxf_outlet_rect(const pxf_outlet *outlet, pxf_rect rect)
{
    const int32_t *shift = outlet->shift;
    return (pxf_rect){rect.x >> shift[0], rect.y >> shift[1], (rect.width + shift[0]) >> shift[0],
                      (rect.height + shift[1]) >> shift[1]};
}

static inline pxf_pixel_format pxf_node_pixel_format(const pxf_cpu_node *node)
{
    return (pxf_pixel_format){node->step, pxf_element_bytes(node->coding.element)};
}

/* Bytes for a row of scratch, with its padding. */
static inline size_t pxf_row_pitch(size_t bytes)
{
    /* An odd number of cache lines spreads the rows of a window over different cache sets. */
    return pxf_round_up(bytes + PXF_ROW_PADDING, 64) | 64;
}

#endif
