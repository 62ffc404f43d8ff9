/* The schedule of a pass: how it becomes one kernel.
 *
 * A work group makes one rectangle of the result. The rectangles lie on a grid that is fixed to the
 * whole image, so cutting an image into bands never changes a pixel.
 *
 * A group works in phases, with barriers between them. Each phase but the last fills a tile in
 * shared memory: the group's rectangle, plus the halo that later windows read around it. Within a
 * phase, each work item makes blocks of pixels in registers.
 *
 * analysis.c finds what the stages cost and read, phases.c lists the phases, blocks.c sizes the
 * blocks, and group.c sizes the group. They learn about a primitive from its pxf_schedule_ops. */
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
    PXF_SHARED_BINS = 256, /* the largest histogram that a group counts in shared memory */
    /* The tiles across and down, from its corner, whose histograms a group counts there. */
    PXF_SHARED_TILES_ACROSS = 4,
    PXF_SHARED_TILES_DOWN = 2,
    PXF_MAX_BINNING = 4,
    PXF_LONG_RADIUS = 32,   /* beyond it, a separable window takes a pass for each axis */
    PXF_SIMD_WIDTH = 32,    /* items that run in step (a warp), and the banks of shared memory */
    PXF_MAX_COST = 1 << 20, /* costs stop growing here, so that they cannot overflow */
};

/* A schedule follows from a pass's structure alone, never from sizes or live values. Where no one
 * schedule serves all of those well, a pass has variants, and each image takes the first that it
 * fits. Only resamplings and warps differ between them. */
typedef enum pxf_variant {
    /* For a large image that is launched alone. Its weights come from a table, which is kept. */
    PXF_VARIANT_OVERLAPPING, /* neighbouring results mostly have the same taps */
    PXF_VARIANT_SEPARATE,    /* they do not */

    PXF_VARIANT_USUAL,      /* each group works out its own weights */
    PXF_VARIANT_LARGE_TILE, /* a strong reduction */
    PXF_VARIANT_UNTILED,    /* every tap is read from memory */
    PXF_VARIANT_WIDE,       /* likewise, and a warp's coordinates have any size: all images fit */
    PXF_VARIANT_COUNT,
} pxf_variant;

/* What a phase makes. */
typedef enum pxf_phase_kind {
    PXF_PHASE_INPUT,   /* the results of its stage's program */
    PXF_PHASE_COLUMNS, /* those, after the stage's work along y */
    PXF_PHASE_SUMS,    /* those, combined in runs along one axis */
    PXF_PHASE_MEDIANS, /* its stage's results, each item sliding a histogram down a column */
    PXF_PHASE_SOURCE,  /* the part of a warp's source that the group reads */
    PXF_PHASE_BANDED,  /* as COLUMNS, in the order that a matrix instruction wants */
    PXF_PHASE_BYTES, /* two tiles of codes: some rows of a resampling's source, and all rows scaled
                        across */
    PXF_PHASE_SINK,  /* the pass's results */
} pxf_phase_kind;

typedef struct pxf_phase {
    pxf_phase_kind kind;
    int32_t stage;
    uint32_t windows; /* a bit for each window or resampling whose results it computes */
    /* A flat phase treats all channels alike, so its x counts the samples of this layout instead of
     * pixels. NULL if it is not flat. */
    const pxf_layout_info *flat;
    int32_t block[2];
    int32_t lanes_down; /* how many neighbouring items take blocks below each other */
    double cost;        /* roughly the instructions for a block */
    pxf_rect region;    /* in pixels, from the group's corner */

    /* The tile: `planes` of `rows`, each row `pitch` vectors of `vector` floats. Channel c of a
     * pixel lies in plane c, or else at place[c] of its `step` floats. */
    int32_t planes, rows, pitch, vector, step;
    int32_t place[PXF_MAX_CHANNELS];
    bool codes;       /* a vector is one word of four 8-bit codes */
    bool read_singly; /* it is written in vectors, but read float by float */
    bool stacked;     /* a vector is one float of each of the four rows: see pxf_padded_place */
    int32_t shift[2]; /* log2 of the pixels in a run, for PXF_PHASE_SUMS */
} pxf_phase;

/* What a stage reads around each pixel. A store of subsampled chroma has a window too. */
typedef struct pxf_window {
    bool exists;
    int32_t radius[2];
    pxf_edge edge;
} pxf_window;

typedef struct pxf_stage_schedule {
    const struct pxf_schedule_ops *ops;
    pxf_window window;

    /* A remap whose moves the stage makes itself, so that its program runs in the coordinates of
     * that remap's source, and can load whole words; or -1. */
    int32_t through;
    /* A pad that it makes its results in place for, so that both share a kernel; or -1. */
    int32_t onto;
    bool placed; /* it is such a pad, and so has nothing left to move */

    /* What its program does, through all the stages that are computed pixel by pixel. */
    int32_t depth;      /* windows and resamplings in a row, up to and with this stage */
    int32_t input_cost; /* roughly the instructions for a pixel, windows aside */
    uint32_t windows;   /* a bit for each window or resampling whose results it reads */
    bool gathers;       /* it reads pixels one by one */
    bool turns;         /* and perhaps not along rows */
    bool warps;         /* it interpolates between pixels */
    bool paints;        /* it draws, so it differs beyond the edge from what it is there */
    bool subsampled;    /* it interpolates chroma */

    /* Where its window finds its neighbours. */
    bool in_registers;  /* each item loads them itself, and needs no tile */
    int32_t tile, sums; /* phases, or -1 */
} pxf_stage_schedule;

/* A pass has at most one resampling. */
typedef struct pxf_resampling_schedule {
    int32_t stage;     /* if it has a tile; else -1 */
    int32_t bundle;    /* neighbouring results that read their taps together: 1 or 4 */
    int32_t narrowest; /* the least width of a group for which this variant is worth using */
    /* The vectors of shared memory for the group's weights, or 0 if they come from a table. */
    int32_t weight_vectors;
    int32_t strips; /* the most times that a group fills its tile, each time for the next rows */
    bool has_live_height; /* of a group, as its width always is */
    bool may_bin;         /* the kernel can also take the means of squares */
} pxf_resampling_schedule;

typedef struct pxf_schedule {
    const pxf_pass *pass;
    pxf_target target;
    pxf_variant variant;
    pxf_stage_schedule stages[PXF_MAX_STAGES];
    pxf_phase phases[PXF_MAX_PHASES];
    int32_t phase_count;
    int32_t size[2], items; /* of a group */
    /* The one tile takes a group's rows in this many rounds, while the rest wait in registers. */
    int32_t rounds;
    pxf_resampling_schedule resampling;
    /* For a batch: the most registers that an item should take, or 0; and whether it had better
     * read the words of its record where it needs them than all at once. */
    int32_t registers;
    bool reads_record_late;
    /* The tables that each group copies into shared memory. */
    int32_t shared_tables, tables[PXF_MAX_SHARED_TABLES];
    int32_t table_copies; /* 1, or one for each bank */
    /* Roughly the instructions for each pixel of the result, and for each tap of a resampling. */
    double pixel_work, tap_work;
} pxf_schedule;

/* How one image uses a schedule: all of it is live. */
typedef struct pxf_fit {
    bool crowded;    /* given: the launch has other images too, so it can do with fewer groups */
    int32_t size[2]; /* of a group */
    int32_t span[2]; /* the part of the first tile that is filled, under a resampling or a warp */

    /* Under a resampling. */
    bool large;               /* alone, it would be faster with a table of weights */
    int32_t taps[2];          /* that each bundle reads */
    int32_t binning;          /* the side of the squares whose means it takes, or 0 */
    size_t weight_bytes;      /* of its table */
    int32_t weight_groups[2]; /* that fill the table */

    /* For a pass that ends in kernels over the whole image. */
    size_t counter_bytes;    /* that they work in */
    int32_t whole_groups[2]; /* of each */
    int32_t heavy_groups[2]; /* of the heavy kernel of a propagation */
    int64_t turns; /* the most that an item's loops may take, where that grows with size */
} pxf_fit;

/* What a phase does beyond its program: the facts from which its block is chosen. */
typedef struct pxf_phase_work {
    int32_t stage;     /* the last window or resampling that it computes, or -1 */
    int32_t radius[2]; /* the largest */
    int32_t taps;      /* instructions for each sample */
    int32_t channels;  /* that an item holds for each unit of x */
    int32_t widest;    /* the most bytes for a unit of x in the images that it may touch */
    int32_t stored;    /* those bytes in the image that it writes, or 0 */
    bool whole_words;  /* a unit of x is whole words in all of those images */
    bool in_registers; /* some window loads its neighbours itself */
    bool tiled;        /* some window reads a tile */
} pxf_phase_work;

/* What the schedule needs to know of a primitive. A function that is NULL gives the default. */
typedef struct pxf_schedule_ops {
    bool touches_image; /* it loads or stores the image in its `slot` */
    bool moves_pixels;  /* so its program cannot read a window, whose results lie in registers */
    bool resamples;
    bool packs_bytes; /* it touches a byte for each pixel, whatever its slot's format */

    /* Default: none. */
    pxf_window (*window)(const pxf_pass *pass, const pxf_stage *stage);
    /* Its `through` and its `onto`. Default: -1. */
    int32_t (*find_through)(const pxf_pass *pass, const pxf_stage *stage);
    int32_t (*find_onto)(const pxf_pass *pass, const pxf_stage *stage);
    /* Only for a primitive that is computed pixel by pixel inside the program that reads it: adds
     * its cost and its way of reading to that program's. Others are computed by whole blocks. */
    void (*add_to_reader)(const pxf_schedule *schedule, int32_t stage, pxf_stage_schedule *reader);
    /* The layout in whose samples a flat phase may compute its results. Default: NULL, for none. */
    const pxf_layout_info *(*flat_layout)(const pxf_schedule *schedule, int32_t stage);

    /* Whether it is cheap enough to compute again in another window's halo. Default: no. */
    bool (*is_light)(const pxf_stage *stage);
    /* About how many times it computes each pixel of its program. Default: once. */
    int32_t (*repeats)(const pxf_stage *stage);
    /* Why it should be split, as pxf_policy.refuse says, from its primitive alone. Default: NULL.
     */
    const char *(*refuse)(const pxf_stage *stage);

    /* The widest window that works in registers alone. Default: none does. */
    int32_t (*register_radius)(const pxf_schedule *schedule);
    /* Adds the phases that it needs; without `tiled`, none that holds its input. Default: an INPUT
     * tile for a window, and nothing for others. */
    void (*add_phases)(pxf_schedule *schedule, int32_t stage, bool tiled);
    /* Instructions for each sample, for the part of its window that has these radii. Default: 0. */
    int32_t (*tap_cost)(const pxf_stage *stage, int32_t radius_x, int32_t radius_y);
    /* How many times it goes through all of its window for a result. Default: once. */
    int32_t (*sweeps)(const pxf_schedule *schedule, int32_t stage);
    /* Sets the block of a phase whose `work->stage` it is. */
    void (*choose_block)(const pxf_schedule *schedule, pxf_phase *phase,
                         const pxf_phase_work *work);
    /* Whether a tile that it added holds 8-bit codes, if its input is such. Default: floats. */
    bool (*tile_holds_codes)(const pxf_stage *stage, const pxf_phase *tile);
    /* Sizes the group, if the first phase is its own; false if nothing fits. Default: the search.
     */
    bool (*size_group)(pxf_schedule *schedule);
    /* Adjusts the fit to the image that the pass is bound to; false if it needs another variant.
     * It may look at live members. Default: every image fits. */
    bool (*fit)(const pxf_schedule *schedule, int32_t stage, pxf_fit *fit);
} pxf_schedule_ops;

/* The operations of each pxf_stage_kind. */
typedef const pxf_schedule_ops *const *pxf_schedule_registry;

/* analysis.c */

/* Fills in `pass` and `stages`, less the choices. False if the pass has too many stages. */
bool pxf_schedule_analyse(pxf_schedule *schedule, const pxf_pass *pass,
                          pxf_schedule_registry registry);

/* Adds the cost of one stage's program, and its ways of reading, to a program that runs it. */
void pxf_add_program(const pxf_stage_schedule *read, pxf_stage_schedule *reader);

/* Whether a stage's program gives nothing but 8-bit codes. */
bool pxf_takes_codes(const pxf_stage *stage);

/* Whether a stage's program gives no value whose sums or differences could overflow. */
bool pxf_has_moderate_input(const pxf_stage *stage);

/* Whether a stage's program only reorders the channels of a load. */
bool pxf_takes_plain_load(const pxf_pass *pass, const pxf_stage *stage);

/* Whether a stage's program is cheap enough to compute twice rather than keep in a tile. */
bool pxf_has_cheap_input(const pxf_schedule *schedule, int32_t stage);

/* The first other stage with a window over the same values and with the same edge, or -1. */
int32_t pxf_find_same_input(const pxf_schedule *schedule, int32_t stage);

/* The layout of what a stage's program reads, if each channel goes through the same steps alone,
 * from slots of that layout; else NULL. */
const pxf_layout_info *pxf_program_flat(const pxf_schedule *schedule, int32_t stage);

/* phases.c */

/* Makes every choice. False if the variant does not fit the target. */
bool pxf_schedule_choose(pxf_schedule *schedule, const pxf_pass *pass,
                         pxf_schedule_registry registry, const pxf_target *target,
                         pxf_variant variant);

/* False if the image that the pass is bound to needs another variant. */
bool pxf_schedule_fit(const pxf_schedule *schedule, bool crowded, pxf_fit *fit);

/* Returns the new phase's index, or -1 if there is no room. */
int32_t pxf_schedule_add_phase(pxf_schedule *schedule, pxf_phase_kind kind, int32_t stage);

/* work.c */

/* Sets `pixel_work` and `tap_work`, once the phases are known. */
void pxf_schedule_estimate_work(pxf_schedule *schedule);

/* Roughly the instructions that all the items of one group run. */
double pxf_schedule_group_work(const pxf_schedule *schedule, const pxf_fit *fit);

/* blocks.c */

/* Blocks that fill a tile straight from memory get at most `tallest` rows. */
void pxf_schedule_choose_blocks(pxf_schedule *schedule, int32_t tallest);

/* The units of x in one 16-byte access, so that neighbouring items' accesses lie side by side. */
int32_t pxf_vector_width(const pxf_phase_work *work);

/* The block for a small window in registers, where its primitive knows no better. */
void pxf_choose_register_block(const pxf_schedule *schedule, pxf_phase *phase,
                               const pxf_phase_work *work, int32_t narrowest);

/* group.c */

/* Chooses the blocks and the size of a group, once the phases are known. */
bool pxf_schedule_size_group(pxf_schedule *schedule);

/* The default way to size a group that has tiles: the best by the cost model. */
bool pxf_schedule_search_size(pxf_schedule *schedule);

/* Lays the phases out for a group of this size, and returns the shared memory that it takes. */
int32_t pxf_schedule_lay_out(pxf_schedule *schedule, int32_t width, int32_t height);

/* Gives the first tile a size that does not follow from the group's, after a lay-out. Returns the
 * shared memory that the group then takes. */
int32_t pxf_schedule_resize_tile(pxf_schedule *schedule, int32_t width, int32_t height);

/* The shared memory of a kernel, its tiles aside. */
int32_t pxf_schedule_other_bytes(const pxf_schedule *schedule);

static inline pxf_phase *pxf_schedule_sink(pxf_schedule *schedule)
{
    return &schedule->phases[schedule->phase_count - 1];
}

static inline const pxf_stage *pxf_phase_stage(const pxf_schedule *schedule, const pxf_phase *phase)
{
    return &schedule->pass->stages[phase->stage];
}

static inline bool pxf_pass_reduces(const pxf_pass *pass)
{
    return pxf_pass_sink(pass)->primitive.kind == PXF_STAGE_REDUCE;
}

/* Whether its reduction, which it must have, counts some tiles' histograms in shared memory. */
static inline bool pxf_schedule_shares_tiles(const pxf_schedule *schedule)
{
    const pxf_reduce *reduce = &pxf_pass_sink(schedule->pass)->primitive.reduce;
    return reduce->tiles[0] && reduce->bins <= PXF_SHARED_BINS && !schedule->target.compact;
}

static inline void pxf_set_block(pxf_phase *phase, int32_t width, int32_t height)
{
    phase->block[0] = width;
    phase->block[1] = height;
}

/* Whether a phase's windows all work in registers. */
static inline bool pxf_works_in_registers(const pxf_phase_work *work)
{
    return work->in_registers && !work->tiled;
}

/* The units of x in a pixel. */
static inline int32_t pxf_phase_unit(const pxf_phase *phase)
{
    return phase->flat ? phase->flat->samples : 1;
}

static inline int32_t pxf_phase_blocks(const pxf_phase *phase, int32_t axis)
{
    int32_t length = axis ? phase->region.height : phase->region.width * pxf_phase_unit(phase);
    return (length >> phase->shift[axis]) / phase->block[axis];
}

/* A stacked tile has a spare vector after every eight, which fill the banks once. Items whose
 * blocks start a multiple of four apart, as they do in filling it and in halving an image, then use
 * different banks. */
enum { PXF_PADDING_SHIFT = 3 };

static inline int32_t pxf_padded_place(int32_t vector)
{
    return vector + (vector >> PXF_PADDING_SHIFT);
}

/* In the first plane. */
static inline int32_t pxf_pixel_bytes(const pxf_image *shape)
{
    return pxf_planes_describe(shape)->channel[0].step * pxf_type_bytes(shape->type);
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

#endif
