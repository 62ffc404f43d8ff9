/* What the parts of the generator ask of each other. Each call writes code, and returns names. */
#ifndef PXF_GPU_GEN_EMIT_EMIT_H
#define PXF_GPU_GEN_EMIT_EMIT_H

#include "gpu/gen/emit/generator.h"

/* These use the `gen` in scope. */
#define TEXT(...) pxf_code_format(&gen->code, __VA_ARGS__)
#define NUMBER(number) pxf_code_number(&gen->code, number)
#define LET_REAL(...) pxf_code_let(&gen->code, "real", __VA_ARGS__)
#define LET_INT(...) pxf_code_let(&gen->code, "int", __VA_ARGS__)
#define LET_UINT(...) pxf_code_let(&gen->code, "uint", __VA_ARGS__)
#define LET_BOOL(...) pxf_code_let(&gen->code, "bool", __VA_ARGS__)
#define CHOOSE(condition, a, b) LET_REAL("CHOOSE(%s, %s, %s)", condition, a, b)
#define STATEMENT(...) pxf_code_statement(&gen->code, __VA_ARGS__)
#define OPEN(...) pxf_code_open(&gen->code, __VA_ARGS__)
#define CLOSE() pxf_code_close(&gen->code)

typedef struct pxf_pixel {
    pxf_name channel[PXF_MAX_CHANNELS];
} pxf_pixel;

/* The position base + offset in the whole image. Keeping the two apart lets neighbours share
 * their addresses and words. */
typedef struct pxf_at {
    pxf_name base[2];
    int32_t offset[2];
    int32_t align; /* base[0] is a multiple of this */
} pxf_at;

/* The phase's block of pixels, by rows. */
typedef struct pxf_block {
    pxf_pixel pixel[PXF_MAX_BLOCK];
} pxf_block;

static inline pxf_at pxf_at_plus(pxf_at at, int32_t x, int32_t y)
{
    at.offset[0] += x;
    at.offset[1] += y;
    return at;
}

static inline void pxf_fill_names(pxf_name *names, size_t count, pxf_name value)
{
    for (size_t i = 0; i < count; i++)
        names[i] = value;
}

static inline int32_t pxf_floor_divide(int32_t value, int32_t divisor)
{
    return (value < 0 ? value - divisor + 1 : value) / divisor;
}

static inline const pxf_stage *pxf_stage_at(const pxf_generator *gen, int32_t stage)
{
    return &gen->schedule.pass->stages[stage];
}

/* The channels of a stage that an item works on for each unit of x. */
static inline int32_t pxf_lanes(const pxf_generator *gen, int32_t stage)
{
    return gen->phase->flat ? 1 : pxf_stage_at(gen, stage)->channels;
}

/* How a primitive is written. It has only the functions that its schedule calls for. */
typedef struct pxf_emit_ops {
    pxf_schedule_ops schedule; /* first, so that the schedule's pointer also finds the rest */

    /* Its result at any place, for a primitive that is computed pixel by pixel. */
    pxf_pixel (*pixel)(pxf_generator *gen, int32_t stage, pxf_at at);
    /* Its results for the phase's block, whose corner is `at`. */
    void (*block)(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block);

    /* A block of its COLUMNS or SUMS tile. */
    void (*tile_block)(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block);
    /* The whole of its MEDIANS phase, which does not work in blocks. */
    void (*whole_tile)(pxf_generator *gen);
    /* Only where its tile lies in the source's coordinates rather than the result's: the tile's
     * first column or row, or NULL for the group's; and any change to how many of the phase's
     * blocks are made across and down. */
    pxf_name (*tile_origin)(pxf_generator *gen, int32_t axis);
    void (*count_blocks)(pxf_generator *gen, pxf_name counts[2]);
    /* All phases, if the first is its own and they do not simply follow each other. */
    void (*phases)(pxf_generator *gen);

    /* For a primitive that ends a pass: whether anything of a block is wanted, what becomes of the
     * block, and any code before and after all phases. */
    pxf_name (*wants_block)(pxf_generator *gen, pxf_at at);
    void (*take_block)(pxf_generator *gen, pxf_at at, const pxf_block *block);
    void (*start)(pxf_generator *gen);
    void (*finish)(pxf_generator *gen);
} pxf_emit_ops;

static inline const pxf_emit_ops *pxf_emit_ops_of(const pxf_generator *gen, int32_t stage)
{
    return (const pxf_emit_ops *)gen->schedule.stages[stage].ops;
}

/* kernel.c. Each writes `gen->phase`. */
void pxf_emit_tile_phase(pxf_generator *gen);
void pxf_emit_sink_phase(pxf_generator *gen);

/* arguments.c. A name stands for one number: it is never chosen by the number's value. */
pxf_name pxf_emit_field(pxf_generator *gen, pxf_field field, int32_t buffer, int32_t plane);
pxf_name pxf_emit_live_int(pxf_generator *gen, const char *name, int32_t value);
pxf_name pxf_emit_live_real(pxf_generator *gen, const char *name, float value);
pxf_name pxf_emit_input_size(pxf_generator *gen, int32_t stage, int32_t axis);
pxf_name pxf_emit_known(const pxf_generator *gen, const char *name); /* or NULL */
int32_t pxf_emit_buffer(pxf_generator *gen, int32_t slot);
/* Puts `rows` of `count` words in the data buffer, each padded to whole vectors, and returns the
 * byte where they start. */
pxf_name pxf_emit_data(pxf_generator *gen, const char *name, const void *words, int32_t count,
                       int32_t rows);
/* Word `index` of those that start at the byte `start`, read in vectors of `width`. */
pxf_name pxf_emit_word(pxf_generator *gen, int32_t buffer, pxf_name start, int32_t index,
                       int32_t width);

/* source.c */
pxf_status pxf_emit_source(pxf_generator *gen, pxf_text *source, pxf_error *error);
void pxf_emit_shared(pxf_generator *gen, const char *type, int32_t vector, const char *name,
                     int32_t count);
pxf_name pxf_emit_vector(pxf_generator *gen, const char *maker, const pxf_name *parts,
                         int32_t count);

/* load.c */
typedef struct pxf_byte {
    pxf_name word;
    int32_t index;
} pxf_byte;

/* Where the 8-bit code of a value lies. */
pxf_byte pxf_emit_byte(pxf_generator *gen, pxf_name value);
pxf_pixel pxf_emit_load(pxf_generator *gen, int32_t stage, pxf_at at);
/* The sample at this byte of a word, as 0..1. */
pxf_name pxf_emit_sample(pxf_generator *gen, pxf_type type, pxf_name word, int32_t byte);
/* The whole number that a value of this grid stands for. */
pxf_name pxf_emit_code(pxf_generator *gen, pxf_name value, int32_t grid);
bool pxf_recall_code(pxf_generator *gen, pxf_name value, int32_t grid, pxf_name *code);

/* store.c */
void pxf_emit_store(pxf_generator *gen, pxf_at at, const pxf_block *block);

/* point.c */
pxf_name pxf_emit_coordinate(pxf_generator *gen, pxf_at at, int32_t axis);
pxf_at pxf_emit_moved(pxf_generator *gen, pxf_at at, int32_t axis, pxf_name distance);
pxf_pixel pxf_emit_program(pxf_generator *gen, int32_t stage, pxf_at at);
void pxf_emit_shared_tables(pxf_generator *gen);

/* tile.c */
/* Whether `at` lies within the input of a stage, along one axis. */
pxf_name pxf_emit_inside(pxf_generator *gen, int32_t stage, pxf_at at, int32_t axis);
pxf_name pxf_emit_tile_origin(pxf_generator *gen, const pxf_phase *tile, int32_t axis);
pxf_pixel pxf_emit_tile_read(pxf_generator *gen, const pxf_phase *tile, pxf_at at);
void pxf_emit_tile_write(pxf_generator *gen, pxf_at at, const pxf_block *block);
void pxf_emit_halo_edges(pxf_generator *gen);
/* A stage's program under its window's edge rule, for a bit of `axes` each. */
pxf_pixel pxf_emit_extended(pxf_generator *gen, int32_t stage, pxf_at at, uint32_t axes);
/* What a window sees, wherever that is kept. */
pxf_pixel pxf_emit_tap(pxf_generator *gen, int32_t stage, pxf_at at);
/* In registers: `pixel` if `at`, in or beside the block, is in the image; else `nearer`. */
pxf_pixel pxf_emit_clamped(pxf_generator *gen, int32_t stage, pxf_at at, pxf_pixel pixel,
                           pxf_pixel nearer);

/* walk.c. A tap is the one at (column, row) from the window's corner, each a sum of a loop's
 * counter, which may be NULL, and a constant. */
typedef struct pxf_tap {
    pxf_name counter[2];
    int32_t offset[2];
    pxf_pixel pixel;
} pxf_tap;

typedef struct pxf_walk {
    int32_t stage;
    int32_t run;       /* taps along a row for each turn of the inner loop */
    bool all_rows;     /* no loops at all */
    int32_t per_pixel; /* values that each pixel of the block carries */
    void (*visit)(pxf_generator *gen, const struct pxf_walk *walk, int32_t pixel,
                  const pxf_tap *tap, pxf_name *values);
    const void *context;
} pxf_walk;

void pxf_emit_walk(pxf_generator *gen, const pxf_walk *walk, pxf_at at, pxf_name *values);

#endif
