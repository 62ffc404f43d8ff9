/* A network: what a pass becomes on the CPU.
 *
 * Each node makes rows from the rows of earlier nodes. A source reads a plane of an image, and an
 * outlet is a node's plane that is stored. Rows are pulled: storing some asks the outlet's node for
 * them, which asks its inputs in turn. A node makes a batch of rows in one call: a single long row,
 * or enough short ones to share the cost of the call. Each node keeps its latest rows in a ring
 * that is just tall enough for its readers, so nothing between the load and the store leaves the
 * cache.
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

/* The rows that a node is asked for, and where they go. */
typedef struct pxf_row_request {
    pxf_rect rect;
    size_t count;                   /* samples in each row */
    uint8_t *out[PXF_MAX_CHANNELS]; /* the first row of each plane */
    ptrdiff_t stride;
    bool in_place;     /* what follows a row is input that has yet to be read */
    bool streams;      /* a node that only moves its rows should pass the cache by */
    const void **taps; /* room for the rows of its inputs, and then for `tap_count` pointers */
    uint8_t *scratch;  /* kept from batch to batch within a tile */
} pxf_row_request;

static inline uint8_t *pxf_request_row(const pxf_row_request *request, int32_t plane, int32_t i)
{
    return request->out[plane] + i * request->stride;
}

/* Pixels that lie side by side in each input and plane: one row, or several without gaps. */
typedef struct pxf_pixel_span {
    void *out[PXF_MAX_CHANNELS];
    const void **in; /* one for each input, and then room for `tap_count` pointers */
    size_t pixels;
    int32_t x, y; /* of the first */
    uint8_t *scratch;
    uint64_t *common_bits; /* that every 8 bytes of the inputs have set, so far as is known */
} pxf_pixel_span;

typedef struct pxf_node_ops {
    /* A type has one of these. The second is for a node that reads only the pixel that it makes. */
    void (*make)(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request);
    void (*make_span)(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_pixel_span *span);
    /* Reads what it needs out of turn, before the tile's first row is asked for. May be NULL. */
    void (*begin)(const pxf_cpu_node *node, pxf_flow *flow);
    /* The part of the inputs that `rect` is made from. NULL stands for `rect` grown by the radius.
     */
    pxf_rect (*needs)(const pxf_cpu_node *node, pxf_rect rect);
    /* The bytes of scratch for making rows as wide as `rect`. NULL stands for none. */
    size_t (*scratch)(const pxf_cpu_node *node, pxf_rect rect);
    bool has_any_height;    /* it lists no rows, and so may be asked for more than a batch */
    bool reads_position;    /* so a span must be a single row */
    bool finds_common_bits; /* it clears those of a span that it cannot vouch for */
    bool works_in_place;    /* its row may be the very row that it reads, if pixels have one size */
    /* It writes several rows at once, so what spills past the end of one could spoil the next. */
    bool interleaves_rows;
    /* Given rows of at least so many pixels, it touches nothing outside them; 0 for never. */
    int32_t exact_width;
    bool reads_padding; /* even then */
} pxf_node_ops;

enum { PXF_MAX_STAGES = 48 }; /* of a pass, so that their rows stay in the cache */

/* As a window or a ring: every row that the tile needs, at once. */
enum { PXF_WHOLE_TILE = INT32_MAX / 4 };

struct pxf_cpu_node {
    const pxf_node_ops *type;
    const void *params; /* whatever its type needs */
    int32_t index;      /* in the network */

    /* What it makes: `planes` rows at a time, of `step` samples for each pixel. */
    int32_t width, height, step, planes;
    pxf_coding coding;
    int32_t batch;        /* the most rows that it makes in one call */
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
    int32_t window;    /* rows of each input that one of its own needs, or PXF_WHOLE_TILE */
    int32_t rate;      /* the further rows that it holds for each further row of a batch */
    int32_t tap_count; /* pointers that it wants room for, beyond those to its inputs' rows */

    /* A source is a plane of a slot, at a half of its size along the axes that have a shift. Its
     * pixel (0, 0) is the plane's pixel `origin`, which makes a crop free. */
    int32_t slot, slot_plane, shift[2], origin[2];
    bool is_fetched; /* a reader prefetches the source's rows, so the source need not */

    /* What its readers ask of it. */
    int32_t margin; /* pixels beyond each side of the image, filled by `margin_edge` */
    pxf_edge margin_edge;
    bool wraps_rows; /* has rows above and below the image */
    bool has_one_reader;
    int32_t ring; /* rows to keep; 0 if nothing reads the node */
};

/* A plane of the slot that a pass writes. */
typedef struct pxf_outlet {
    pxf_signal signal;
    int32_t shift[2]; /* 1 along an axis that is subsampled */
    /* Its node makes this plane, or one for each outlet, and nothing else reads them. So it can
     * write straight into the image. */
    bool is_private;
} pxf_outlet;

/* Each node comes after its inputs. */
typedef struct pxf_network {
    pxf_cpu_node **nodes;
    int32_t node_count;
    int32_t
        spare_count; /* the first so many are an opaque twin, which seldom runs beside the rest */
    pxf_outlet outlets[PXF_MAX_CHANNELS];
    int32_t outlet_count;
    const pxf_reduce *reduce; /* what takes in the outlets' rows; NULL if they are stored */
    uint32_t counted;         /* for an extent: a bit for each of every four samples that counts */
    bool is_within_limit;     /* for a mean: so every sample is known to be */
    /* What goes on from the stored rows, or NULL. */
    const struct pxf_propagator *propagator;
    /* Every node reads only the pixel that it makes. Rings then have no gaps between their rows, so
     * that a batch is one span. */
    bool is_pointwise;
} pxf_network;

static inline bool pxf_node_is_source(const pxf_cpu_node *node)
{
    return node->slot >= 0;
}

static inline ptrdiff_t pxf_node_pixel_bytes(const pxf_cpu_node *node)
{
    return node->step * pxf_element_bytes(node->coding.element);
}

/* The rows of each input that it holds while it makes a batch. */
static inline int32_t pxf_node_held_rows(const pxf_cpu_node *node)
{
    return node->window == PXF_WHOLE_TILE ? 1 : node->window + (node->batch - 1) * node->rate;
}

static inline bool pxf_node_is_exact(const pxf_cpu_node *node, int32_t width)
{
    return node->type->exact_width && width >= node->type->exact_width;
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
