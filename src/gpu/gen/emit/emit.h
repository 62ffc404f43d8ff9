/* What primitives write their code with. Each call writes code into the generator, and returns the
 * names of its results. An expression that was written before is shared, and one that nothing uses
 * is dropped, so callers ask for whatever they might need. */
#ifndef PXF_GPU_GEN_EMIT_EMIT_H
#define PXF_GPU_GEN_EMIT_EMIT_H

#include "gpu/gen/emit/code.h"
#include "gpu/gen/emit/generator.h"

/* The state of writing one kernel. */
typedef struct pxf_generator {
    pxf_code code;
    pxf_schedule schedule;
    pxf_addressing access;
    pxf_record_layout *layout;
    pxf_text shared;                   /* the declarations of shared memory */
    uint32_t vectors[PXF_MAX_BUFFERS]; /* the OR of the widths that each is read or written in */
    /* The constants that are in the data buffer already. */
    struct {
        pxf_name name, start;
    } constants[2 * PXF_MAX_STAGES];
    int32_t constant_count;

    bool wide_reals; /* pairs of floats are used */
    bool f16, bf16;  /* so are the conversions of those */
    bool matrices;   /* so is the product of matrices */
    bool pairs;      /* so are pairs of codes in one word */

    int32_t iterations; /* of a helper that is launched several times */

    const pxf_phase *phase;    /* that is being written */
    int32_t binning;           /* the side of the squares in the branch being written, or 0 */
    pxf_name top;              /* the first row of the group, or of its current round or strip */
    struct pxf_block *windows; /* for each stage that the phase computes, its current block */
} pxf_generator;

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

/* Names a member of a section's struct, or an element of a member that is an array. */
#define PXF_WORD_TYPE(value) _Generic((value), float : "float", int32_t : "int", uint32_t : "uint")
#define LIVE(name, index, member)                                                                  \
    pxf_emit_live(gen, &name##_section, index, offsetof(name##_words, member),                     \
                  PXF_WORD_TYPE((name##_words){0}.member), #member)
#define LIVE_AT(name, index, member, element)                                                      \
    pxf_emit_live(gen, &name##_section, index,                                                     \
                  offsetof(name##_words, member) + sizeof(uint32_t) * (size_t)(element),           \
                  PXF_WORD_TYPE((name##_words){0}.member[0]), TEXT(#member "%d", element))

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

    /* The bodies of kernels of its own. Each sets the schedule's `items`; false if it needs none.
     */
    bool (*helpers[PXF_KERNEL_ROLES])(pxf_generator *gen, int32_t stage);
} pxf_emit_ops;

static inline const pxf_emit_ops *pxf_emit_ops_of(const pxf_generator *gen, int32_t stage)
{
    return (const pxf_emit_ops *)gen->schedule.stages[stage].ops;
}

/* kernel.c: the body of the main kernel, and the code of `gen->phase`. */
void pxf_emit_main(pxf_generator *gen);
void pxf_emit_tile_phase(pxf_generator *gen);
void pxf_emit_sink_phase(pxf_generator *gen);

/* record.c */
pxf_name pxf_emit_live(pxf_generator *gen, const pxf_section *section, int32_t index, size_t offset,
                       const char *type, const char *member);
int32_t pxf_emit_buffer(pxf_generator *gen, int32_t slot);
/* Puts `rows` of `count` structural words in the data buffer, once for each name, and each row
 * padded to whole vectors. Returns the byte where they start. */
pxf_name pxf_emit_constants(pxf_generator *gen, const char *name, const void *words, int32_t count,
                            int32_t rows);
/* The byte of the data buffer where a table of the pass starts, or for -1 its uniforms. */
pxf_name pxf_emit_table(pxf_generator *gen, int32_t table);
/* The same for what `write` makes of a stage, for each image. It starts at a whole vector. */
pxf_name pxf_emit_stage_data(pxf_generator *gen, int32_t stage, pxf_stage_writer *write);
/* The byte of PXF_BANK_SLOT's buffer where the bank starts whose key is this section. */
pxf_name pxf_emit_bank(pxf_generator *gen, const pxf_section *key, int32_t index, pxf_bank_use use);
/* What the IN macros take for a buffer. */
pxf_name pxf_emit_pointer(pxf_generator *gen, int32_t buffer);
/* Word `index` of those that start at the byte `start`, read in vectors of `width`. */
pxf_name pxf_emit_word(pxf_generator *gen, int32_t buffer, pxf_name start, int32_t index,
                       int32_t width);

/* sections.c: the words that any kernel may use. */
typedef enum pxf_field {
    PXF_FIELD_LEFT, /* the first and last pixels that a buffer holds */
    PXF_FIELD_TOP,
    PXF_FIELD_RIGHT,
    PXF_FIELD_BOTTOM,
    PXF_FIELD_BASE, /* where pixel (0, 0) of a plane would be, in bytes, modulo 2^32 */
    PXF_FIELD_STRIDE,
    PXF_FIELD_ROW_END,   /* the bytes of a plane's row, from pixel 0 to the last that is held */
    PXF_FIELD_LAST_BYTE, /* that may be read */
} pxf_field;

pxf_name pxf_emit_field(pxf_generator *gen, pxf_field field, int32_t buffer, int32_t plane);
/* With PXF_ACCESS_ADDRESSED, what to add to the buffer's pointer: the other bytes count from there.
 */
pxf_name pxf_emit_origin(pxf_generator *gen, int32_t buffer);
pxf_name pxf_emit_input_size(pxf_generator *gen, int32_t stage, int32_t axis);
pxf_name pxf_emit_clock(pxf_generator *gen, pxf_op op); /* PXF_OP_TIME or PXF_OP_FRAME */
pxf_name pxf_emit_uniform(pxf_generator *gen, int32_t index);
pxf_name pxf_emit_grid_corner(pxf_generator *gen, int32_t axis);
pxf_name pxf_emit_group_size(pxf_generator *gen, int32_t axis);
pxf_name pxf_emit_covered_row(pxf_generator *gen, bool last); /* the first or last that is wanted */

/* source.c */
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
bool pxf_recall_byte(pxf_generator *gen, pxf_name value, pxf_byte *place);
pxf_pixel pxf_emit_load(pxf_generator *gen, int32_t stage, pxf_at at);
/* The chroma cells on either side of a pixel, and the weight of the second: NULL for none. */
typedef struct pxf_between {
    pxf_name cell[2], weight;
} pxf_between;

pxf_between pxf_emit_chroma_between(pxf_generator *gen, int32_t stage, pxf_at at, int32_t axis);
pxf_name pxf_emit_chroma_cell(pxf_generator *gen, int32_t stage, pxf_name x, pxf_name y,
                              int32_t channel);
pxf_name pxf_emit_blend(pxf_generator *gen, const pxf_name values[2], pxf_name weight);
/* The sample at this byte of a word, as 0..1. */
pxf_name pxf_emit_sample(pxf_generator *gen, pxf_type type, pxf_name word, int32_t byte);
/* The whole number that a value of this grid stands for. */
pxf_name pxf_emit_code(pxf_generator *gen, pxf_name value, int32_t grid);
bool pxf_recall_code(pxf_generator *gen, pxf_name value, int32_t grid, pxf_name *code);

/* store.c */
/* A word whose low bits are the code, of at most `max`, that a value would be stored as. */
pxf_name pxf_emit_rounded(pxf_generator *gen, pxf_name value, int32_t max);
/* A word of the bytes that four values would be stored as. */
pxf_name pxf_emit_packed_bytes(pxf_generator *gen, const pxf_name values[4]);
void pxf_emit_store(pxf_generator *gen, pxf_at at, const pxf_block *block);

/* point.c */
pxf_name pxf_emit_coordinate(pxf_generator *gen, pxf_at at, int32_t axis);
pxf_at pxf_emit_moved(pxf_generator *gen, pxf_at at, int32_t axis, pxf_name distance);
pxf_pixel pxf_emit_program(pxf_generator *gen, int32_t stage, pxf_at at);
/* The same for a program that reads nothing but `pixel` of the stage `read`. */
pxf_pixel pxf_emit_program_of(pxf_generator *gen, int32_t stage, int32_t read, pxf_pixel pixel);
void pxf_emit_shared_tables(pxf_generator *gen);

/* tile.c */
/* Whether `at` lies within the input of a stage, along one axis. */
pxf_name pxf_emit_inside(pxf_generator *gen, int32_t stage, pxf_at at, int32_t axis);
/* The index that stands in for one that may be outside. */
pxf_name pxf_emit_edge_index(pxf_generator *gen, pxf_edge edge, pxf_name index, pxf_name length);
pxf_name pxf_emit_tile_origin(pxf_generator *gen, const pxf_phase *tile, int32_t axis);
pxf_pixel pxf_emit_tile_read(pxf_generator *gen, const pxf_phase *tile, pxf_at at);
void pxf_emit_tile_write(pxf_generator *gen, pxf_at at, const pxf_block *block);
void pxf_emit_halo_edges(pxf_generator *gen);
/* A stage's program, with its window's edge rule applied along each axis whose bit is in `axes`. */
pxf_pixel pxf_emit_extended(pxf_generator *gen, int32_t stage, pxf_at at, uint32_t axes);
/* One pixel under a stage's window: from its tile if it has one, else computed here. */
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
