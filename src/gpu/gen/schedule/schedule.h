/* How a pass becomes one kernel.
 *
 * A work group makes one rectangle of the result, on a grid that is fixed to the whole image: so
 * bands never change a pixel. It works in phases with barriers between them. Each phase but the
 * last fills a tile of shared memory, and in each an item makes blocks of pixels in registers. */
#ifndef PXF_GPU_GEN_SCHEDULE_SCHEDULE_H
#define PXF_GPU_GEN_SCHEDULE_SCHEDULE_H

#include "gpu/gen/dialect/dialect.h"
#include "plan/plan.h"

enum {
    PXF_MAX_STAGES = 24,
    PXF_MAX_PHASES = 8,
    PXF_MAX_BLOCK = 128,     /* pixels, or samples if flat */
    PXF_MAX_BLOCK_SIDE = 32, /* likewise */
    PXF_MAX_SHARED_TABLES = 4,
    PXF_SHARED_BINS = 256,
    PXF_MAX_BINNING = 4,
    PXF_LONG_RADIUS = 32, /* beyond it, a separable window takes a pass for each axis */
};

typedef enum pxf_phase_kind {
    PXF_PHASE_INPUT,   /* the results of its stage's program */
    PXF_PHASE_COLUMNS, /* those, after the stage's work along y */
    PXF_PHASE_SUMS,    /* those, combined in runs along one axis */
    PXF_PHASE_MEDIANS, /* its stage's results, each item sliding a histogram down a column */
    PXF_PHASE_SOURCE,  /* the part of a warp's source that the group reads */
    PXF_PHASE_SINK,
} pxf_phase_kind;

typedef struct pxf_phase {
    pxf_phase_kind kind;
    int32_t stage;
    uint32_t windows; /* a bit for each window or resampling whose results it computes */
    /* If not NULL, channels are alike and x counts the samples of this layout, not pixels. */
    const pxf_layout_info *flat;
    int32_t block[2];
    int32_t lanes_down; /* neighbouring items that take blocks below each other */
    double cost;        /* roughly the instructions for a block */
    pxf_rect region;    /* in pixels, from the group's corner */

    /* The tile: `planes` of `rows`, each row `pitch` vectors of `vector` floats. Channel c of a
     * pixel lies in plane c, or else at place[c] of its `step` floats. */
    int32_t planes, rows, pitch, vector, step;
    int32_t place[PXF_MAX_CHANNELS];
    bool codes;       /* a vector is one word of four 8-bit codes */
    int32_t shift[2]; /* log2 of the pixels in a run */
} pxf_phase;

typedef struct pxf_stage_schedule {
    int32_t depth;      /* windows and resamplings in a row, up to and with this stage */
    int32_t input_cost; /* roughly the instructions for a pixel of its program, windows aside */
    uint32_t windows;   /* those whose results its program reads */
    bool gathers;       /* its program reads pixels one by one */
    bool warps;         /* ... or even between pixels */
    bool subsampled;    /* its program interpolates chroma */
    bool turns;         /* and not along rows */
    bool in_registers;  /* a window that reads its neighbours' words itself, and needs no tile */
    int32_t tile, sums; /* phases, or -1 */
} pxf_stage_schedule;

typedef struct pxf_schedule {
    const pxf_pass *pass;
    pxf_target target;
    pxf_stage_schedule stages[PXF_MAX_STAGES];
    pxf_phase phases[PXF_MAX_PHASES];
    int32_t phase_count;
    int32_t size[2], items; /* of a group */
    int32_t
        rounds; /* in which the one tile takes the rows of a group, the rest waiting in registers */
    int32_t resampling; /* the stage that has a tile, or -1 */
    int32_t live_width; /* under a resampling, the part of size[0] whose source fits the tile */
    int32_t live_span;  /* and the part of the tile that this takes */
    int32_t
        live_rows; /* under a warp, these and `live_span` are the part of the tile that is read */
    int32_t bundle[2]; /* neighbouring results of a resampling that read their taps together */
    bool overlaps;     /* along x they mostly have the same taps */
    bool may_bin;      /* the kernel can also take the means of squares */
    int32_t binning;   /* live: their side if it does, else 0 */
    int32_t shared_tables;
    int32_t tables[PXF_MAX_SHARED_TABLES];
    int32_t table_copies; /* 32 gives each bank its own */
} pxf_schedule;

/* Fills in `pass` and `stages`, less the choices. False if the pass has too many stages. */
bool pxf_schedule_analyse(pxf_schedule *schedule, const pxf_pass *pass);

/* False if the pass does not fit the target, as all that the policy accepts do. */
bool pxf_schedule_choose(pxf_schedule *schedule, const pxf_pass *pass, const pxf_target *target);

/* Chooses the blocks and the size of a group, once the phases are known. */
bool pxf_schedule_size_group(pxf_schedule *schedule);

/* Once a resampling has its shape. */
void pxf_schedule_choose_binning(pxf_schedule *schedule);

/* Blocks that fill a tile straight from memory get at most `tallest` rows. */
void pxf_schedule_choose_blocks(pxf_schedule *schedule, int32_t tallest);

static inline pxf_phase *pxf_schedule_sink(pxf_schedule *schedule)
{
    return &schedule->phases[schedule->phase_count - 1];
}

/* What a stage reads around each pixel. A store of subsampled chroma has a window too. */
typedef struct pxf_window {
    bool exists;
    int32_t radius[2];
    pxf_edge edge;
} pxf_window;

pxf_window pxf_stage_window(const pxf_pass *pass, const pxf_stage *stage);

/* Whether a stage's program gives nothing but 8-bit codes. */
bool pxf_takes_codes(const pxf_stage *stage);

/* Whether a stage's program gives no value whose sums or differences could overflow. */
bool pxf_has_moderate_input(const pxf_stage *stage);

/* Whether neighbouring results of a weighted sum along an axis had better share products. */
bool pxf_weighs_in_pairs(const pxf_stage *stage, int32_t axis);

/* Whether such a sum down the columns may also take 8-bit codes without converting them. */
bool pxf_sums_denormal_codes(const pxf_schedule *schedule, int32_t stage);

/* The taps that `bundle` neighbouring results of a resampling have between them. */
int32_t pxf_bundle_taps(const pxf_resample_axis *axis, int32_t length, int32_t bundle);

/* Whether 32 bits each side of the point hold every coordinate of a warp, closely enough. */
bool pxf_warp_is_fixed(const pxf_stage *stage);

/* How far before and after the source of a group's corner the sources of its pixels lie. */
void pxf_warp_reach(const pxf_stage *stage, const int32_t size[2], int32_t axis, int32_t reach[2]);

/* Whether two stages' programs give the same values. */
bool pxf_programs_equal(const pxf_stage *a, const pxf_stage *b);

/* The layout of what a stage's program reads, if each channel goes through the same steps alone,
 * from slots of that layout; else NULL. */
const pxf_layout_info *pxf_program_flat(const pxf_pass *pass, const pxf_stage *stage);

static inline int32_t pxf_phase_unit(const pxf_phase *phase)
{
    return phase->flat ? phase->flat->channel[0].step : 1;
}

static inline int32_t pxf_phase_blocks(const pxf_phase *phase, int32_t axis)
{
    int32_t length = axis ? phase->region.height : phase->region.width * pxf_phase_unit(phase);
    return (length >> phase->shift[axis]) / phase->block[axis];
}

static inline int32_t pxf_pixel_bytes(const pxf_image *shape)
{
    return pxf_layout_describe(shape->layout)->channel[0].step * pxf_type_bytes(shape->type);
}

/* The widest vector of words that a run of whole words divides into. */
static inline int32_t pxf_vector_words(int32_t bytes)
{
    return bytes % 16 == 0 ? 4 : bytes % 8 == 0 ? 2 : 1;
}

/* Whether tiles, rather than registers, limit the items that a compute unit holds. */
static inline bool pxf_shared_is_scarce(const pxf_schedule *schedule)
{
    return schedule->target.unit_shared_bytes <= 64 * 1024;
}

/* The widest median that a sorting network finds. */
static inline int32_t pxf_network_radius(const pxf_schedule *schedule)
{
    return schedule->target.compact ? 2 : 4;
}

/* Words for one item's 256 counters, when it slides a histogram. */
static inline int32_t pxf_histogram_words(int32_t radius)
{
    return radius <= 7 ? 64 : 128;
}

#endif
