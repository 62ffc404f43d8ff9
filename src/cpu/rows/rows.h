/* The table of row functions: all the code that touches samples. The files of this folder are
 * compiled once for each instruction set, and each level fills in its own pxf_rows.
 *
 * Counts are in samples unless they say pixels. A function works in whole blocks of vectors and has
 * no scalar tail. So it may read and write up to PXF_ROW_PADDING bytes past the end of each row,
 * and a sample's result never depends on its place in the row. A function that is called exact
 * touches nothing outside its rows. */
#ifndef PXF_CPU_ROWS_ROWS_H
#define PXF_CPU_ROWS_ROWS_H

#include "plan/moves.h"

enum {
    PXF_MAX_LANES = 16, /* floats in the widest vector */

    PXF_ROW_PADDING = 4 * PXF_MAX_LANES * sizeof(float),
    PXF_MAX_TERMS = 4, /* of a sum in point code */
    /* The roundings of a longer resampling in floats would add up to a 16-bit code. So its taps are
     * summed in chunks, and the chunks in doubles. */
    PXF_MOST_FLOAT_TAPS = 128,
    PXF_CHUNK_TAPS = 64,
    PXF_STACKED_ROWS = 4, /* that a window makes together, to share their loads */
    PXF_STACK_WIDTH = 64, /* a function that does so is exact for rows of so many samples or more */
};

/* How a row holds its samples. I16 is fixed point, with a unit that the row's maker chooses. */
typedef enum pxf_element {
    PXF_ELEMENT_U8,
    PXF_ELEMENT_U16,
    PXF_ELEMENT_I16,
    PXF_ELEMENT_F32,
    PXF_ELEMENT_COUNT,
} pxf_element;

static inline int32_t pxf_element_bytes(pxf_element element)
{
    return element == PXF_ELEMENT_U8 ? 1 : element == PXF_ELEMENT_F32 ? 4 : 2;
}

/* How floats are stored. An integer is v * scale + bias, held within 0..top and truncated; I16 then
 * loses 32768. Floats are stored as they are. */
typedef struct pxf_packing {
    pxf_element element;
    float scale, bias, top;
} pxf_packing;

/* A weighted sum of rows. When `mirrored`, the taps are odd in number and the weights symmetric. */
typedef struct pxf_real_sum {
    int32_t taps;
    bool mirrored;
    bool is_along; /* the rows are one row, each from one sample further on */
    const float *weights;
    float bias;
    pxf_packing packing;
    const void *ahead;   /* NULL, or a row to prefetch on the way, which is never read */
    int32_t ahead_bytes; /* of each of its samples */
} pxf_real_sum;

enum { PXF_MAX_GLIDE_RADIUS = 8, PXF_MAX_SQUARE_GLIDE_RADIUS = 6 };

/* A mirrored window along a row of floats. Its weights go from the outermost to the centre. */
typedef struct pxf_glide {
    int32_t radius;
    float weights[PXF_MAX_GLIDE_RADIUS + 1], bias;
} pxf_glide;

/* The same after a window of that radius down the columns. */
typedef struct pxf_square_glide {
    pxf_glide across;
    float down[PXF_MAX_SQUARE_GLIDE_RADIUS + 1];
    ptrdiff_t ahead; /* from a result to one that it prefetches, in bytes */
} pxf_square_glide;

/* Two taps of a window and their mirrors. x86 multiplies pairs of bytes by small whole numbers in
 * one instruction. So two numbers that add up to 64 at most give the ratio of the taps, and the sum
 * of the four products is then weighed in Q15. Neighbours' ratios are near 1, where such fractions
 * are scarce; so of n quads, the first has taps 0 and n. The centre counts as two taps. */
typedef struct pxf_tap_quad {
    uint32_t left, right, weight; /* each in both halves */
} pxf_tap_quad;

enum { PXF_MAX_QUAD_RADIUS = 100 };

/* A window with an even radius has one more, for its centre alone. */
static inline int32_t pxf_quad_count(int32_t taps)
{
    return (taps + 1) / 4;
}

/* A weighted sum in 16 bits that wrap. Weights are `whole`, or Q15 for samples shifted left by
 * `shift`, which for U8 is as far as they go: 6 if mirrored, else 7. Unless `scale` is 0, the sum
 * is then multiplied by that, in Q15, and `offset` is added. */
typedef struct pxf_fixed_sum {
    int32_t taps, shift;
    bool mirrored, whole;
    bool is_plain;           /* all weights are a whole 1 */
    bool narrow;             /* saturates to U8 */
    bool drops_sign;         /* before that; only for two taps of I16 */
    const uint32_t *weights; /* each in both halves, which makes it cheaper to broadcast */
    const uint32_t
        *byte_weights; /* NULL unless all are whole and small: tap k's and its mirror's in turn */
    const pxf_tap_quad *quads; /* NULL unless it is for `sum_along` */
    int16_t bias, scale, offset;
    /* For two taps of I16: unless this is 0, the first row has bytes, and these times it. */
    int16_t widening;
    /* For one tap from U8 to U8: of every four bytes, those that this has set are the first row's.
     */
    uint32_t kept;
    const void *ahead; /* NULL, or a row of U8 to prefetch on the way, which is never read */
} pxf_fixed_sum;

/* Whether bytes times one whole number, plus words times another and a bias, are above 0. All of
 * that fits a word. */
typedef struct pxf_word_test {
    int16_t byte_weight, word_weight, bias;
} pxf_word_test;

/* Rows to prefetch on the way, which are never read. */
typedef struct pxf_rows_ahead {
    const uint8_t *first;
    ptrdiff_t stride;
    int32_t count;
} pxf_rows_ahead;

/* A weighted sum of bytes in 32 bits, with an even number of taps. The result is the sum times
 * `unit`.
 */
typedef struct pxf_byte_sum {
    int32_t taps;
    const int16_t *weights;
    float unit;
    pxf_packing packing;
    pxf_rows_ahead ahead;
} pxf_byte_sum;

/* A power with one exponent for all samples. For a float of mantissa 1 + t, it is the polynomial in
 * t times a factor for each of three digits of the binary exponent, of 3, 2 and 2 bits. That holds
 * below PXF_POWER_LIMIT, and gives 0 below 2^-95. */
typedef struct pxf_power {
    float exponent;
    bool has_floor; /* the base is first raised to `floor`, as by MAX */
    float floor;
    float terms[8];                  /* the highest power first */
    float factors[3][PXF_MAX_LANES]; /* repeated to fill a vector */
} pxf_power;

enum { PXF_POWER_LIMIT = 1 << 17 };

/* Point code runs on a machine with one accumulator: a block of samples, which stays in vector
 * registers while each step hands it on to the next. It holds floats, or unsigned codes. */
enum { PXF_BLOCK_BYTES = PXF_ROW_PADDING }; /* at most */

/* A block in memory: at `offset` in one of the rows, and if that `moves`, at the present place. */
typedef struct pxf_operand_place {
    int32_t row, offset;
    size_t moves; /* all ones, or 0 */
} pxf_operand_place;

/* Its real type takes the accumulator, and so depends on the instruction set. */
typedef void (*pxf_step_function)(void);

typedef struct pxf_point_step {
    pxf_step_function run;
    pxf_operand_place place[2]; /* the operands that are not in the accumulator; or the result */
    float unit, weight, bias;
    union {
        pxf_packing packing;
        const pxf_power *power;
        struct {
            const float *entries;
            int32_t count;
        } table;
    };
} pxf_point_step;

/* On floats the machine has the operations of point code, and the size of a difference. */
enum { PXF_OP_DISTANCE = PXF_OP_COUNT, PXF_FLOAT_OP_COUNT };

/* Sums and differences saturate, and a product is rounded. True is the greatest code. */
typedef enum pxf_code_op {
    PXF_CODE_MIN,
    PXF_CODE_MAX,
    PXF_CODE_ADD,
    PXF_CODE_SUB,
    PXF_CODE_DISTANCE,
    PXF_CODE_MUL,
    PXF_CODE_LESS,
    PXF_CODE_LESS_EQUAL,
    PXF_CODE_EQUAL,
    PXF_CODE_SELECT, /* by the first operand, which is true or 0 */
    PXF_CODE_OP_COUNT,
} pxf_code_op;

/* `bytes` is the length of a row of the accumulator's samples. Returns some of the bits that are
 * set in every 8 bytes of the first two operands, which may prove pixels opaque. */
typedef uint64_t pxf_program_runner(const pxf_point_step *steps, uint8_t *const *rows,
                                    size_t bytes);

/* The machine's steps. An operation has one for each operand that the accumulator may hold. */
typedef struct pxf_machine {
    pxf_program_runner *run;
    pxf_step_function end, pause; /* the second loses the accumulator, and unwinds the stack */
    pxf_step_function load, save; /* as it is */
    pxf_step_function on_codes[2][PXF_CODE_OP_COUNT][3]; /* for U8 and U16 */
    /* In place of `run`, for a program that loads, makes this one operation, and saves. Before it
     * saves it may SELECT with that as the second operand, and a constant as the first. The last of
     * these makes that SELECT alone. */
    pxf_program_runner *run_one[2][PXF_CODE_OP_COUNT];

    /* X and Y read two floats: the first pixel's. */
    pxf_step_function on_floats[PXF_FLOAT_OP_COUNT][3];
    pxf_program_runner *run_one_on_floats[PXF_FLOAT_OP_COUNT]; /* with no SELECT; mostly NULL */
    pxf_step_function power, scale; /* the second by `weight` and `bias` */
    pxf_step_function fine_scale;   /* by the sum of `weight` and `bias`, which is not rounded */
    /* By element: loads sample * unit * weight + bias; adds sample * unit * weight; stores. */
    pxf_step_function load_term[PXF_ELEMENT_COUNT], add_term[PXF_ELEMENT_COUNT],
        pack[PXF_ELEMENT_COUNT];
    /* In place of `run`: for a term of floats that is scaled and packed; and for one or two of U16
     * with a unit of 1, whose sum is within 2^15 of 0 and is packed as U16. */
    pxf_program_runner *scale_floats, *weigh_words;
} pxf_machine;

typedef enum pxf_fold { PXF_FOLD_MIN, PXF_FOLD_MAX, PXF_FOLD_ADD, PXF_FOLD_COUNT } pxf_fold;

/* 256 results of 8 or 16 bits, in the forms that the instruction sets look up fastest. */
typedef struct pxf_lookup {
    uint8_t low[256], high[256];
    uint16_t words[256];
    /* Of `low` and of `high`: each row less the one before, but rows 0 and 8 as they are. */
    uint8_t changes[2][16][16];
    /* If `is_curve`, word 16 * s + i is first[i] for s = 0, and else term 0 + t * (term 1 + t *
     * term 2) of segment s, with t = (i - 8) / 8 in Q15. These hold low bytes, and then high ones.
     */
    bool is_curve;
    uint8_t first[2][16], terms[3][2][16];
} pxf_lookup;

/* What a table is to hold: each of 256 entries, kept within least..most, times `scale` plus
 * `offset`, modulo 65536. NaN counts as `least`. */
typedef struct pxf_lookup_values {
    const float *entries;
    float least, most;
    double scale, offset;
} pxf_lookup_values;

/* An I16 from the first three bytes of a pixel: (their weighted sum + bias) >> shift, or the sum of
 * their entries in `tables`, which for a narrow result has PXF_PIXEL_SUM_BITS of fraction. */
typedef struct pxf_pixel_sum {
    int32_t step, shift, bias[3];
    int16_t weights[3][3];
    bool makes_pixels; /* of three narrow sums by weights, and any fourth byte as it is */
    bool narrow;       /* saturates to U8 */
    const pxf_lookup *tables;
    const void *ahead; /* as many pixels to prefetch on the way, which are never read */
} pxf_pixel_sum;

enum { PXF_PIXEL_SUM_BITS = 6 };

/* Sums of the three samples of each pixel, in floats, with weights for their codes. It
 * makes one sample in any packing, or three in the element of the input. */
typedef struct pxf_pixel_mix {
    int32_t results;
    float weights[3][3], bias[3];
    bool is_sparse;   /* a sample with the weight 0 must not count, even if it is not finite */
    bool is_diagonal; /* each of three results has only its own sample */
    pxf_packing packing;
} pxf_pixel_mix;

/* A change of pxf_adjust. The numbers are the weight of the mean for contrast, the weights of R, G
 * and B for saturation, and the offsets for hue. The first two limit their results to `top`. */
typedef struct pxf_colour_change {
    pxf_adjustment kind;
    float amount, numbers[3], top;
} pxf_colour_change;

/* A conversion of pxf_hsv. The pairs are of its input and of its result. */
typedef struct pxf_hsv_row {
    pxf_hsv_way way;
    float offsets[3];            /* see pxf_hue_offset */
    bool packed[2], reversed[2]; /* pixels of three samples, and not three planes; the last first */
    pxf_element element;
    float unit;
    pxf_packing packing;
} pxf_hsv_row;

/* Divides colours by alpha. They become 0 where that is no more than `least_alpha`. */
typedef struct pxf_unweighing {
    float least_alpha;
    pxf_packing packing;
} pxf_unweighing;

/* Means along a row of sums down its columns. */
typedef struct pxf_box_window {
    int32_t side, step;
    float scale;
    pxf_packing packing;
    uint32_t *sums; /* room for the columns and a vector */
} pxf_box_window;

/* Rows that are evenly spaced. */
typedef struct pxf_row_strip {
    const uint8_t *data;
    ptrdiff_t stride;
    int32_t count;
} pxf_row_strip;

/* Pixels that may be read in any order, and with no padding. */
typedef struct pxf_surface {
    const uint8_t *data; /* the first pixel of `rect` */
    ptrdiff_t stride;
    pxf_rect rect;
} pxf_surface;

/* Result i is the sum over t < taps of weights[i * taps + t] * source[first[i] + t]. `first` either
 * never falls or never rises. */
typedef struct pxf_filter_bank {
    int32_t taps;
    const int32_t *first;
    const float *weights;
} pxf_filter_bank;

/* Pixels are rearranged in pieces of 16 bytes: byte i of a result is byte index[i] of a piece. */
enum { PXF_PIECE_BYTES = 16, PXF_NO_BYTE = 0x80 };

/* The same for each piece of a row. Where the index is PXF_NO_BYTE, the fill is taken. */
typedef struct pxf_swizzle {
    uint8_t index[PXF_PIECE_BYTES], fill[PXF_PIECE_BYTES];
    int32_t in_advance, out_advance;
    int32_t
        reordered_bytes; /* of a sample, if pixels have three on both sides and no fill; else 0 */
} pxf_swizzle;

/* One piece, and its offsets in the two rows. */
typedef struct pxf_pick {
    uint8_t index[PXF_PIECE_BYTES];
    int32_t from, to;
} pxf_pick;

/* What a row's values are multiplied by, and what is then added. */
typedef struct pxf_gain {
    float factor, offset;
} pxf_gain;

/* Two sums down the columns whose rows overlap, so that each is read once. Of the rows that are
 * listed, the first sum takes `taps[0]` from the start, and the second `taps[1]` from `lag` on. The
 * second neither ends before the first nor begins after its end. The results are floats. */
typedef struct pxf_sum_pair {
    int32_t taps[2], lag;
    const float *weights[2];
    pxf_rows_ahead ahead;
} pxf_sum_pair;

/* Resamples `lanes` rows along x at once. It writes nothing past rows of PXF_MAX_LANES or more. */
typedef struct pxf_stretch {
    pxf_filter_bank bank;
    int32_t x, width; /* the results to make */
    int32_t source_x; /* the pixel that the rows of `in` begin at */
    int32_t step;
    bool splits; /* `out` has `lanes` rows for each sample of a pixel, in place of whole pixels */
    int32_t run; /* pixels to make at a time */
    pxf_element element;
    pxf_gain gains[PXF_MAX_CHANNELS]; /* for each sample of a pixel, from its code */
    pxf_packing packing;
    /* For planes of floats: NULL, or for each the memory that the next rows will fill without gaps,
     * which is prefetched on the way. */
    const uint8_t *ahead[PXF_MAX_CHANNELS];
    float *columns; /* room for the source of one run, and for its results */
    float *results;
} pxf_stretch;

/* The same for the sums of plan/byte_resample.h, from bytes to bytes, which writes past its rows.
 * Each weight is two words: its low byte, and the rest. The second multiplies a sample less 128,
 * which a result's bias makes up for. */
typedef struct pxf_byte_stretch {
    int32_t taps;
    const int32_t *first;
    const uint32_t *weights, *biases;
    int32_t x, width, source_x, step;
    bool splits;
    int32_t run;     /* a power of two, from 4 */
    ptrdiff_t ahead; /* from each row to one that is prefetched on the way, and never read */
    void *columns;
} pxf_byte_stretch;

/* Each result is made of two neighbouring pixels of bytes in each of two rows, and each of its
 * samples goes to a plane. It writes nothing past rows of PXF_MAX_LANES or more. */
typedef struct pxf_sparse {
    const int32_t *offsets; /* of each result's first pixel, in bytes */
    const float *across[2]; /* each result's weights of the two pixels */
    float down[2];          /* the weights of the rows' codes */
    const void *ahead[2];   /* rows to prefetch on the way, which are never read */
    pxf_gain gains[PXF_MAX_CHANNELS];
    pxf_packing packing;
} pxf_sparse;

/* A stretch where results lie no further apart than their sources, so that a vector of results has
 * each of its taps in one vector of floats. For each vector of whole pixels, `table` has the
 * offset of its source, and then vectors: of each lane's place in that, and of each tap's weights.
 */
typedef struct pxf_spread {
    pxf_filter_bank bank;
    int32_t x, width, source_x, step;
    float unit;
    void *table; /* aligned to 64 */
} pxf_spread;

static inline size_t pxf_spread_bytes(int32_t taps, size_t samples)
{
    return (samples * 3 / 2 + 2 * PXF_MAX_LANES) * (taps + 2) * sizeof(float);
}

/* Makes a plane for each sample of the surface's pixels, or if it `packs`, whole pixels: of 3 or 4
 * bytes, or for the nearest, just as they are in the surface. */
typedef struct pxf_sampler {
    const pxf_warp *warp;
    pxf_surface surface;
    int32_t step;
    pxf_element element;
    float unit, fill[PXF_MAX_CHANNELS]; /* the fill of each sample */
    int32_t ahead[2]; /* from a pixel's source to that of one some rows below; 0 for no prefetch */
    int32_t size[2];  /* of the whole source */
    /* What a row of taps outside reads: zeros, or for the nearest the fill as a pixel. */
    uint8_t beyond[4 * PXF_MAX_CHANNELS * sizeof(float)];
    bool packs;
    /* For a gather, whose `sampling` the warp is. One that `snaps` takes the nearest pixel by
     * linear weights. */
    const pxf_gather *gather;
    bool snaps;
    bool has_pairs; /* its places are one row, with x and y side by side */
    /* From 1, 3 or 4 bytes to the same, with fills within 0..1. It is off by up to
     * PXF_COARSE_WARP_ERROR codes before it rounds. */
    bool is_coarse;
    pxf_packing packing;
    /* The first row sets these: the pixels that loading a row of taps touches, and a vector of each
     * plane's pixels that lie outside. */
    bool has_started;
    int32_t loaded_pixels;
    uint8_t blank[PXF_MAX_CHANNELS][PXF_MAX_CHANNELS * PXF_MAX_LANES * sizeof(float)];
} pxf_sampler;

#define PXF_COARSE_WARP_ERROR 0.05

/* Rows of the distance to the nearest zero are made in bands of at most so many, and along a row in
 * blocks of so many pixels. */
enum { PXF_DISTANCE_BAND = 32, PXF_DISTANCE_BLOCK = 16 };

/* Its rows start as bytes and end as floats, with room for whole blocks. */
typedef struct pxf_distance_band {
    uint8_t *data;
    ptrdiff_t stride;
    int32_t width, height;
    float *above, *below; /* for each column: from the row just outside to a zero on that side */
    float *row;           /* scratch for the blocks of a row, and two more */
    int32_t *nearest;     /* scratch for a number for each block, and one more */
} pxf_distance_band;

/* Down a column that has no zero. */
#define PXF_ENDLESS_COLUMN 0x1p30F

/* A block of medians. The rows of `in` begin `radius` pixels to the left and above. */
typedef struct pxf_median_block {
    int32_t radius, step, width, height;
    pxf_element element;
    void *scratch; /* PXF_MEDIAN_SCRATCH bytes for each pixel that is read, of at most 65536 */
} pxf_median_block;

enum { PXF_MEDIAN_SCRATCH = 20, PXF_COUNTED_RADIUS = 7 };

/* The bytes of one column of a window: how many are in each sixteenth of the range or below it, and
 * within each sixteenth, how many have each value or less. */
typedef struct pxf_column_counts {
    uint8_t coarse[16], fine[16][16];
} pxf_column_counts;

/* Rows to lay marks over: one plane of whole pixels, or a plane for each sample. */
typedef struct pxf_canvas {
    pxf_rect rect;
    uint8_t *planes[PXF_MAX_CHANNELS];
    ptrdiff_t stride;
    pxf_element element;
    int32_t step, samples;
    int32_t colour[PXF_MAX_CHANNELS]; /* for each sample: which of a mark's it takes, or -1 for 1 */
    int32_t alpha;                    /* a sample, or -1 */
    float top;                        /* the code of 1 */
    /* What rounding has taken from each integer, so that marks over each other round only once. The
     * rows have no gaps. For each, `rounded` has the columns where these may not be 0. */
    int8_t *residues;
    ptrdiff_t plane_residues;
    pxf_columns *rounded;
} pxf_canvas;

/* Prefetches a row that will be read soon: processors do not foresee the start of each. */
static inline void pxf_fetch_bytes(const uint8_t *bytes, ptrdiff_t count)
{
    for (ptrdiff_t i = 0; i < count + 63; i += 64) {
        __builtin_prefetch(bytes + PXF_MIN(i, count - 1), 0, 2);
        /* Compilers drop a loop that holds nothing but hints. */
        __asm__ volatile("");
    }
}

/* Between a sample type that no row is computed in and the element that stands in for it. */
typedef void pxf_recode_row(void *out, const void *in, size_t count);

typedef struct pxf_recoder {
    pxf_recode_row *decode, *encode;
} pxf_recoder;

typedef struct pxf_rows {
    int32_t lanes;        /* floats in a vector */
    bool has_fast_curves; /* looks up words much faster in a table that is a curve */
    bool reads_ahead;    /* the processor fetches a long row sooner by itself than if it is asked */
    int32_t cache_bytes; /* of a core's second cache */

    pxf_machine machine;

    /* By the element of `in`; fixed sums take U8 and I16. */
    void (*real_sum[PXF_ELEMENT_COUNT])(void *out, const void *const *in, const pxf_real_sum *sum,
                                        size_t count);
    void (*fixed_sum[PXF_ELEMENT_COUNT])(void *out, const void *const *in, const pxf_fixed_sum *sum,
                                         size_t count);
    /* A mirrored window along a row of bytes, `step` apart. NULL where it would gain nothing. */
    void (*sum_along)(void *out, const uint8_t *in, int32_t step, const pxf_fixed_sum *sum,
                      size_t count);
    /* The rows of `in` begin a radius to the left. It writes nothing past rows of PXF_MAX_LANES or
     * more, and prefetches as many rows again of `out`. */
    void (*glide)(uint8_t *out, ptrdiff_t stride, const void *const *in, int32_t rows,
                  const pxf_glide *glide, size_t count);
    /* Makes PXF_STACKED_ROWS rows, and writes nothing past them. It may read PXF_MAX_LANES floats
     * before a result's own column. NULL where there are too few registers. */
    void (*glide_square)(void *const *out, const void *const *in, const pxf_square_glide *glide,
                         size_t count);
    /* NULL where floats are as fast. */
    void (*sum_pair[PXF_ELEMENT_COUNT])(void *const out[2], const void *const *in,
                                        const pxf_sum_pair *pair, size_t count);
    void (*byte_sum)(void *out, const void *const *in, const pxf_byte_sum *sum, size_t count);

    /* Whether each row has only this pattern in `bytes` from `start` on, which are at least 64.
     * Exact. */
    bool (*is_even)(const void *const *in, int32_t rows, size_t start, size_t bytes,
                    uint32_t pattern);

    /* A mirrored sum down the columns for PXF_STACKED_ROWS rows, which share their loads. */
    void (*real_stack[PXF_ELEMENT_COUNT])(void *const *out, const void *const *in,
                                          const pxf_real_sum *sum, size_t count);
    void (*fixed_stack[PXF_ELEMENT_COUNT])(void *const *out, const void *const *in,
                                           const pxf_fixed_sum *sum, size_t count);

    /* The second is NULL where looking up planes is faster. */
    void (*weigh_pixels)(void *out, const uint8_t *in, const pxf_pixel_sum *sum, size_t pixels);
    void (*look_up_pixels)(void *out, const uint8_t *in, const pxf_pixel_sum *sum, size_t pixels);

    /* Not for I16. NULL where planes are faster. */
    void (*mix_pixels[PXF_ELEMENT_COUNT])(void *out, const uint8_t *in, const pxf_pixel_mix *mix,
                                          size_t pixels);

    /* On pixels of four samples, whose last is alpha. The first makes words, with 255 * 255 as 1;
     * the second makes floats, and the third takes them. */
    void (*premultiply_bytes)(void *out, const void *in, size_t pixels);
    void (*premultiply[PXF_ELEMENT_COUNT])(void *out, const void *in, float unit, size_t pixels);
    void (*unpremultiply)(void *out, const void *in, const pxf_unweighing *how, size_t pixels);

    /* `out` may be a row of `in`, or lie before it. */
    void (*fold[PXF_FOLD_COUNT][PXF_ELEMENT_COUNT])(void *out, const void *const *in, int32_t taps,
                                                    size_t count);
    /* The extremes of PXF_STACKED_ROWS windows of integers, down an odd number of taps from 3. */
    void (*fold_stack)(pxf_fold fold, pxf_element element, void *const *out, const void *const *in,
                       int32_t taps, size_t count);
    /* Exact. Widens the bounds to the finite codes of each sample i that has bit i % 4 of
     * `counted`. */
    void (*extent[PXF_ELEMENT_COUNT])(const void *in, size_t count, uint32_t counted, float *least,
                                      float *greatest);

    /* The nearest of so many bins from 0 to 1, as words. What is not finite gets bin 0, and the
     * number of those is returned. */
    size_t (*find_bins)(void *out, const float *in, int32_t bins, size_t count);

    /* Exact. The sum that PXF_SUMMARY_MEAN is made from. It is faster if it knows that the samples
     * are numbers within the limit. */
    int64_t (*add_parts)(const float *in, bool are_held, size_t count);

    /* Makes one or more changes to planes of floats: R, G, B and, for contrast, the mean. */
    void (*adjust)(void *const *out, const void *const *in, const pxf_colour_change *changes,
                   int32_t change_count, size_t count);
    void (*hsv)(void *const *out, const void *const *in, const pxf_hsv_row *how, size_t pixels);

    /* Exact. Whether the last sample of every pixel has all its bits set. */
    bool (*is_opaque)(const uint8_t *in, size_t bytes, int32_t pixel_bytes, int32_t sample_bytes);

    /* A byte for each pixel: 0 if it is opaque, and else 255. */
    void (*clearness)(uint8_t *out, const uint8_t *in, int32_t pixel_bytes, int32_t sample_bytes,
                      size_t pixels);
    /* For U8 and F32: how many samples from the first on are all zeros, or all something else. */
    size_t (*run_of_zeros)(const void *in, pxf_element element, bool are_zeros, size_t count);

    /* For integer elements; `leaving` may be NULL. */
    void (*slide[PXF_ELEMENT_COUNT])(uint32_t *columns, const void *entering, const void *leaving,
                                     size_t count);
    void (*box_means)(void *out, const uint32_t *columns, const pxf_box_window *box, size_t count);

    /* Adds `in` to `total`, and stores that in `out` or adds it. */
    void (*accumulate)(double *total, const float *in, float *out, bool adds, size_t count);

    /* The rows of `in` begin a radius to the left and above. These make PXF_STACKED_ROWS, and the
     * first prefetches as many. */
    void (*median3[PXF_ELEMENT_COUNT])(void *const *out, const void *const *in, int32_t step,
                                       pxf_row_strip ahead, size_t count);
    void (*median5[PXF_ELEMENT_COUNT])(void *const *out, const void *const *in, int32_t step,
                                       size_t count);
    /* For integer elements, up to PXF_COUNTED_RADIUS. */
    void (*median_counted[PXF_ELEMENT_F32])(void *out, const void *const *in, int32_t radius,
                                            int32_t step, size_t count);
    /* For bytes, with a side of up to 255. Both are exact, and `leaving` may be NULL. */
    void (*slide_counts)(pxf_column_counts *columns, const uint8_t *entering,
                         const uint8_t *leaving, size_t count);
    void (*median_of_counts)(uint8_t *out, const pxf_column_counts *columns, int32_t side,
                             int32_t step, size_t pixels);
    void (*median_block)(void *const *out, const void *const *in, const pxf_median_block *block);

    /* `in` has the window's rows for each channel in turn, at the centre's column. */
    void (*bilateral)(void *const *out, const void *const *in, const pxf_bilateral *bilateral,
                      int32_t channels, const pxf_packing *packing, size_t count);

    /* One row of pxf_lattice from three, which are read from one sample before. The first result's
     * channel is known at each sample i of the middle row for which i - `phase` is even. Not for
     * I16. */
    void (*lattice[PXF_ELEMENT_COUNT])(void *const *out, const void *const *in, int32_t phase,
                                       size_t count);

    /* Makes bytes of 255 or 0. */
    void (*test_words)(uint8_t *out, const uint8_t *bytes, const int16_t *words, pxf_word_test test,
                       size_t count);

    /* Exact. Lays these of the marks over the canvas. */
    void (*paint)(const pxf_canvas *canvas, const pxf_paint *drawing, const uint32_t *entries,
                  size_t count);

    /* Makes the filter bank for the first `count` results, and returns its greatest weight.
     * `weights` may be NULL. */
    float (*resample_weights)(float *weights, int32_t *first, const pxf_resample_axis *axis,
                              int32_t count);
    /* pxf_byte_weights, for several results at once. */
    void (*byte_weights)(const pxf_resample_axis *axis, int32_t count, int32_t *first,
                         int32_t *weights);
    void (*stretch)(void *const *out, const void *const *in, const pxf_stretch *stretch);
    /* By the samples of a pixel, less 1. */
    void (*sparse[PXF_MAX_CHANNELS])(void *const *out, const void *const in[2],
                                     const pxf_sparse *sparse, size_t count);
    void (*stretch_bytes)(void *const *out, const void *const *in, const pxf_byte_stretch *stretch);
    /* For each two rows, `pairs` has the low bytes of their weights as words, and then the rest.
     * With a `gain` the results are floats. */
    void (*sum_bytes_down)(void *out, const void *const *in, const uint32_t *pairs, int32_t taps,
                           const pxf_gain *gain, size_t count);
    /* The second makes PXF_STACKED_ROWS rows of floats. NULL where shuffles are slow. */
    void (*plan_spread)(const pxf_spread *spread);
    void (*spread[PXF_ELEMENT_COUNT])(void *const *out, const void *const *in,
                                      const pxf_spread *spread);
    void (*warp)(void *const *out, pxf_sampler *sampler, int32_t x, int32_t y, int32_t width);
    /* `places` has a row of floats for each that the gather takes, or one of pairs. */
    void (*gather)(void *const *out, pxf_sampler *sampler, const void *const *places, int32_t x,
                   int32_t y, size_t count);

    /* The first takes three rows of each channel in turn, of bytes or floats, and the second three
     * of the first's; both from a pixel to the left. Between them a sample is a gradient's size,
     * with its direction in the two lowest bits: in words if pxf_ridge_fits_words, else floats. */
    void (*gradients)(void *out, const void *const *in, int32_t channels, const pxf_ridge *ridge,
                      size_t count);
    void (*ridges)(uint8_t *out, const void *const *in, const pxf_ridge *ridge, size_t count);

    /* A bit for each byte: in `full` if it is 255, and in `partial` if it is neither that nor 0.
     * Bits past the count are 0. */
    void (*bytes_to_bits)(uint64_t *full, uint64_t *partial, const uint8_t *in, size_t count);
    /* Exact. Each bit becomes 0 or 255. */
    void (*bits_to_bytes)(uint8_t *out, const uint64_t *bits, size_t count);

    /* The first sets `above` from the band's last row, and `below` from its first, to the band's
     * own zeros. The second lets such a row see through its band to the row `beyond`. */
    void (*find_zeros)(const pxf_distance_band *band);
    void (*carry_distances)(float *distances, const float *beyond, int32_t rows, size_t count);
    void (*square_distances)(const pxf_distance_band *band);

    /* The first two stand for F32, and round to nearest even; the third for U16. */
    pxf_recoder f16, bf16, int16;

    /* Between pixels of 2 to 4 samples and planes. */
    void (*split)(void *const *out, const void *in, int32_t step, int32_t sample_bytes,
                  size_t pixels);
    void (*join)(void *out, const void *const *in, int32_t step, int32_t sample_bytes,
                 size_t pixels);
    /* Mirrors each of `count` rows. Exact. */
    void (*reverse)(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                    int32_t pixel_bytes, size_t pixels, int32_t count);

    /* Pixel x of row y is pixel y of the input's row x. Exact. */
    void (*transpose)(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                      int32_t pixel_bytes, int32_t width, int32_t height);
    void (*swizzle)(uint8_t *out, const uint8_t *in, const pxf_swizzle *swizzle, size_t bytes);
    void (*pick)(uint8_t *out, const uint8_t *in, const pxf_pick *picks, int32_t count);
    /* The mean of each square of four pixels, rounded. Not for I16. */
    void (*halve[PXF_ELEMENT_COUNT])(uint8_t *out, const void *const *in, int32_t step,
                                     size_t pixels);

    /* Fills a table: as a curve if that is off by no more than `allowed`, and else by rounding.
     * Returns the greatest error. */
    double (*tabulate)(pxf_lookup *table, const pxf_lookup_values *values, double allowed);
    void (*lookup8)(void *out, const uint8_t *in, const pxf_lookup *table, size_t count);
    void (*lookup16)(void *out, const uint8_t *in, const pxf_lookup *table, size_t count);
    void (*lookup32)(void *out, const uint8_t *in, const float *entries, size_t count);

    /* Exact. As it goes, it prefetches as many bytes at `ahead`, which it never reads. */
    void (*copy)(void *out, const void *in, const void *ahead, size_t bytes);

    /* An exact copy of `count` short rows. */
    void (*copy_rows)(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                      size_t bytes, int32_t count);

    /* An exact copy that passes the cache by, where the processor can. */
    void (*stream)(void *out, const void *in, size_t bytes);
} pxf_rows;

static inline bool pxf_ridge_fits_words(const pxf_ridge *ridge)
{
    return ridge->bytes && !ridge->squares;
}

typedef enum pxf_level {
    PXF_LEVEL_PORTABLE,
    PXF_LEVEL_AVX2,
    PXF_LEVEL_AVX512,
    PXF_LEVEL_VBMI,
} pxf_level;

/* The best that this processor runs. */
pxf_level pxf_level_detect(void);
void pxf_rows_fill(pxf_rows *rows, pxf_level level);

void pxf_rows_portable(pxf_rows *rows);
void pxf_rows_avx2(pxf_rows *rows);
void pxf_rows_avx512(pxf_rows *rows);
void pxf_rows_vbmi(pxf_rows *rows);

#endif
