/* The primitives that filters lower to and back ends run. Axis 0 is x, and axis 1 is y.
 *
 * A member is live if it may differ between the images that share a program, and else structural.
 */
#ifndef PXF_PLAN_PRIMITIVE_H
#define PXF_PLAN_PRIMITIVE_H

#include "base/view.h"
#include "plan/adjust.h"
#include "plan/marks.h"
#include "plan/resample.h"

#include <pixfuse/device.h>

/* Point operations, on real numbers. Their operands are a, b and c. */
typedef enum pxf_op {
    PXF_OP_CONST,   /* may be written into generated code */
    PXF_OP_UNIFORM, /* one number for the whole run; never written into generated code */
    PXF_OP_X,       /* the pixel's column and row in the whole image */
    PXF_OP_Y,
    PXF_OP_TIME,
    PXF_OP_FRAME,
    PXF_OP_READ, /* a channel of an earlier stage, at this pixel */
    PXF_OP_ADD,
    PXF_OP_SUB,
    PXF_OP_MUL,
    PXF_OP_DIV, /* exact when the quotient is a small whole number, so that floor(x / 3) is right */
    PXF_OP_MAD, /* a * b + c */
    PXF_OP_MIN, /* MIN and MAX give b when a is NaN */
    PXF_OP_MAX,
    PXF_OP_ABS,
    PXF_OP_FLOOR,
    PXF_OP_SQRT,
    PXF_OP_POW, /* of a >= 0; 0 to a positive power is 0, and anything to the power 0 is 1 */
    PXF_OP_EXP2,
    PXF_OP_LOG2,
    PXF_OP_SIN,
    PXF_OP_COS,
    PXF_OP_ATAN2, /* atan2(a, b) */
    PXF_OP_LESS,  /* comparisons give 1 or 0 */
    PXF_OP_LESS_EQUAL,
    PXF_OP_EQUAL,
    PXF_OP_SELECT,  /* a != 0 ? b : c; a NaN on the other side does no harm */
    PXF_OP_BIT_AND, /* on operands truncated to int32 */
    PXF_OP_BIT_OR,
    PXF_OP_BIT_XOR,
    PXF_OP_HASH,  /* see plan/hash.h */
    PXF_OP_FETCH, /* table[a], with a truncated and held within the table; NaN reads entry 0 */
    PXF_OP_TABLE, /* table[a * 255], of 256 entries, where a is a READ whose `grid` is 255 */
    PXF_OP_COUNT,
} pxf_op;

typedef struct pxf_op_info {
    const char *name;
    int32_t operands;
} pxf_op_info;

extern const pxf_op_info pxf_op_table[PXF_OP_COUNT];

static inline const char *pxf_op_name(pxf_op op)
{
    return pxf_op_table[op].name;
}

static inline int32_t pxf_op_operands(pxf_op op)
{
    return pxf_op_table[op].operands;
}

/* The meaning of ADD to HASH. */
double pxf_op_evaluate(pxf_op op, double a, double b, double c);

typedef enum pxf_edge { PXF_EDGE_CLAMP, PXF_EDGE_MIRROR, PXF_EDGE_WRAP, PXF_EDGE_ZERO } pxf_edge;

/* The index that stands in for `index`, however far outside; -1 where the sample is zero. */
int32_t pxf_edge_index(pxf_edge edge, int32_t index, int32_t length);

typedef enum pxf_combine {
    PXF_COMBINE_WEIGHTS,
    PXF_COMBINE_MEAN, /* the cost of MEAN, MIN and MAX should hardly grow with the radius */
    PXF_COMBINE_MIN,
    PXF_COMBINE_MAX,
} pxf_combine;

/* Weights that are scale * exp2(space * i * i) up to `reach` samples from the centre, and 0 beyond.
 * They sum to 1. */
typedef struct pxf_bell {
    int32_t reach;
    float space, scale;
} pxf_bell;

/* A 1-D window along each axis, in either order. Weight i is for the sample at i - radius.
 * Radii are structural, and so are weights unless they follow a live `bell`. An axis with radius 0
 * is left as it is. */
typedef struct pxf_separable {
    pxf_combine combine;
    pxf_edge edge;
    int32_t radius[2];
    const float *weights[2];
    bool has_bell;
    pxf_bell bell;
} pxf_separable;

/* Structural weights by rows, 2 * radius[1] + 1 of 2 * radius[0] + 1 each. */
typedef struct pxf_convolve {
    pxf_edge edge;
    int32_t radius[2];
    const float *weights;
} pxf_convolve;

typedef struct pxf_median {
    pxf_edge edge;
    int32_t radius;
} pxf_median;

/* The MIN or MAX of a window whose rows i above and below the centre reach `reach[i]` to each side.
 * That falls from `radius`, which is at least 1. All is structural. */
typedef struct pxf_morph {
    pxf_combine combine;
    pxf_edge edge;
    int32_t radius;
    const int32_t *reach;
} pxf_morph;

/* Three channels that are all one mosaic. The first is known where x and y have the parities of
 * `first`, which is live; the third where neither has; the second elsewhere. Each becomes the mean
 * of its known samples among the pixel and its eight neighbours, or the pixel if it is one. */
typedef struct pxf_lattice {
    int32_t first[2];
} pxf_lattice;

/* The outermost pixels lack neighbours, and repeat the results next to them. */
enum { PXF_LATTICE_RADIUS = 2 };

static inline int32_t pxf_lattice_inside(int32_t index, int32_t length)
{
    return length < 3 ? index : PXF_MIN(PXF_MAX(index, 1), length - 2);
}

/* The mean of the square, with the weight exp2(space * (i*i + j*j) + range * d) for a neighbour
 * whose channels differ from the centre's by the squared distance d. `range` is live. */
typedef struct pxf_bilateral {
    pxf_edge edge;
    int32_t radius;
    float space, range;
} pxf_bilateral;

typedef struct pxf_resample {
    pxf_resample_axis axis[2];
} pxf_resample;

/* With (u, v) = transpose ? (y, x) : (x, y), result (x, y) is source (step[0] * u + offset[0],
 * step[1] * v + offset[1]), and each step is 1 or -1. All but `may_transpose` and `padded` is live.
 */
typedef struct pxf_remap {
    bool transpose;
    bool may_transpose; /* for some live values, if not for these */
    bool padded;        /* may reach outside the source, and gives `fill` there */
    bool extends;       /* or, in place of the fill, the pixel that `edge` names */
    bool overlays;      /* the result is to be merged with a picture, and may be mostly fill */
    pxf_edge edge;
    int32_t step[2], offset[2];
    float fill[PXF_MAX_CHANNELS];
} pxf_remap;

typedef enum pxf_warp_method { PXF_WARP_LINEAR, PXF_WARP_NEAREST, PXF_WARP_CUBIC } pxf_warp_method;

/* Samples with pixel centres at integers and `fill` for each tap outside, or for the pixel where
 * the third coordinate is not above 0. `matrix` takes (x, y, 1) of the result to the source. It and
 * `fill` are live. Float32 coordinates are too coarse for 16-bit and float results. */
typedef struct pxf_warp {
    bool projective; /* else the last row is 0 0 1 */
    /* The last channel weighs the others, as pxf_picture_filter would have it. The fill's colours
     * are then multiplied by its alpha. */
    bool weighs_alpha;
    bool extends; /* a tap outside is the pixel that `edge` names, in place of the fill */
    pxf_edge edge;
    pxf_warp_method method;
    double matrix[3][3];
    float fill[PXF_MAX_CHANNELS];
} pxf_warp;

/* Samples the whole image in the stage's `slot`, at the places that the stage's program gives: its
 * first two results are x and y. A place that is not a number gives the fill. */
typedef struct pxf_gather {
    pxf_warp sampling; /* how, as for a warp; the matrix is not used */
    bool relative;     /* the pixel's own column and row are added, with no rounding */
    /* Unless 0, the source is so many images side by side, and the third result chooses one as a
     * sample chooses its bin. The place must then lie within that image. */
    int32_t layers;
} pxf_gather;

/* A place is held within this distance of 0, which keeps it far outside any image. */
#define PXF_FARTHEST_PLACE 0x1p26F

/* Marks the crests of the gradient's size, in every channel alike: 1 where that is above `high`,
 * PXF_WEAK_CODE / 255 where it is above `low`, and 0 elsewhere. The gradient is Sobel's, unscaled
 * and with a clamped edge, of the first channel in which it is largest. Along a row or a column a
 * crest exceeds the neighbour before it, and is no less than the next. Along a diagonal it exceeds
 * both. Outside the image the size is 0. */
typedef struct pxf_ridge {
    bool bytes;      /* samples are rounded to 8 bits, and counted in codes */
    bool squares;    /* the size is gx * gx + gy * gy, and not |gx| + |gy| */
    float low, high; /* live, and not below 0 */
} pxf_ridge;

enum { PXF_WEAK_CODE = 128 };

/* A gradient counts as lying along an axis within this slope of it: tan(22.5 degrees) in Q15. */
enum { PXF_AXIS_SLOPE = 13573 };

/* The pixels within `rect` become `fill`. Both are live. */
typedef struct pxf_patch {
    pxf_rect rect;
    float fill[PXF_MAX_CHANNELS];
} pxf_patch;

/* Each makes a row of floats. A histogram counts a sample v of any channel in the bin
 * floor(clamp(v, 0, 1) * (bins - 1) + 0.5). Samples that are not finite are not counted. */
typedef enum pxf_summary {
    PXF_SUMMARY_EXTENT, /* the least and the greatest finite sample of all channels; 0, 0 if none */
    PXF_SUMMARY_RANKS,  /* for each bin, max(0, pixels up to and in it - f) / (all pixels - f), f
                           being the pixels in the first bin that has any; -1 if that has all */
    PXF_SUMMARY_SPLIT,  /* the first bin k for which "up to k" and "above k" have the greatest
                           variance between them; 0 if one bin has all */
    PXF_SUMMARY_MEAN,   /* of one channel, held within PXF_MEAN_LIMIT of 0, with NaN as 0 */
    PXF_SUMMARY_TOTALS, /* for each bin, the samples up to and in it */
    /* For each bin, the share of a tile's pixels up to and in it, once what a bin has beyond `most`
     * is spread over all: evenly, and the remainder r to every (bins / r)th from the first. It has
     * a row for each row of tiles, with the entry for column i at bin * tiles[0] + i. */
    PXF_SUMMARY_TILE_SHARES,
} pxf_summary;

/* A mean adds up whole numbers of these parts, so the order of the additions cannot change it. */
enum { PXF_MEAN_LIMIT = 255, PXF_MEAN_PARTS = 1 << 23 };

typedef struct pxf_reduce {
    pxf_summary summary;
    int32_t bins;     /* 0 but for a histogram */
    int32_t tiles[2]; /* 0, or the equal parts that each side of the input divides into */
    uint32_t most;    /* live */
} pxf_reduce;

/* Carries what some pixels hold across the whole image, however far. It takes one channel, rounded
 * to 8 bits, and makes one. */
typedef enum pxf_propagation {
    /* 1 where a path of pixels that are not 0, diagonal steps included, leads to a 1; else 0. */
    PXF_PROPAGATE_REACH,
    /* The square of the distance to the nearest 0, or at least PXF_NO_DISTANCE if there is none. */
    PXF_PROPAGATE_DISTANCE,
} pxf_propagation;

#define PXF_NO_DISTANCE 0x1p60F

/* What a run knows that its plan does not. */
typedef struct pxf_clock {
    double time;
    int64_t frame;
} pxf_clock;

enum { PXF_MAX_FOREIGN_INPUTS = 16 };
struct pxf_queue;

/* A pass that we did not generate. Its owner embeds this, and keeps it alive as long as the step.
 * `run` gets whole images on the queue's GPU, each in a buffer or a texture. */
typedef struct pxf_foreign {
    pxf_api api;
    const char *label;
    bool input_is_texture[PXF_MAX_FOREIGN_INPUTS], output_is_texture; /* what suits it best */
    bool takes_textures; /* that are there already, in place of buffers */
    pxf_status (*run)(const struct pxf_foreign *foreign, struct pxf_queue *queue,
                      const pxf_view *inputs, const pxf_view *output, const pxf_clock *clock,
                      pxf_error *error);
} pxf_foreign;

typedef enum pxf_stage_kind {
    /* The channels of a slot in logical order, as 0..1. YUV gives Y, U and V as code / largest
     * code for every pixel, chroma being spread by pxf_chroma_weight, and clamped at the edges. */
    PXF_STAGE_LOAD,
    PXF_STAGE_SEPARABLE,
    PXF_STAGE_CONVOLVE,
    PXF_STAGE_MEDIAN,
    PXF_STAGE_BILATERAL,
    PXF_STAGE_MORPH,
    PXF_STAGE_LATTICE,
    PXF_STAGE_PAINT, /* see plan/marks.h */
    PXF_STAGE_RESAMPLE,
    PXF_STAGE_BYTE_RESAMPLE, /* see plan/byte_resample.h */
    PXF_STAGE_REMAP,
    PXF_STAGE_WARP,
    PXF_STAGE_GATHER,
    PXF_STAGE_RIDGE,
    /* Where code is compiled, filters write these three as point code. */
    PXF_STAGE_ADJUST,
    PXF_STAGE_HSV,
    PXF_STAGE_PATCH,
    /* The rest end a pass, and write its slot. */
    PXF_STAGE_REDUCE,
    PXF_STAGE_PROPAGATE,
    PXF_STAGE_FOREIGN,
    /* Integers are clamped and rounded, with NaN as 0. Along a subsampled axis, chroma sample i is
     * the sum of the unrounded pixels p times half the pxf_chroma_weight of p - 2 * i, with p
     * clamped to the image. */
    PXF_STAGE_STORE,
    PXF_STAGE_COUNT,
} pxf_stage_kind;

typedef struct pxf_primitive {
    pxf_stage_kind kind;
    union {
        pxf_separable separable;
        pxf_convolve convolve;
        pxf_median median;
        pxf_bilateral bilateral;
        pxf_morph morph;
        pxf_lattice lattice;
        pxf_paint paint;
        pxf_resample resample; /* of both kinds */
        pxf_remap remap;
        pxf_warp warp;
        pxf_gather gather;
        pxf_ridge ridge;
        pxf_adjust adjust;
        pxf_hsv hsv;
        pxf_patch patch;
        pxf_reduce reduce;
        pxf_propagation propagation;
        const pxf_foreign *foreign;
    };
} pxf_primitive;

#endif
