/* Records: the numbers that differ between the images that share a kernel.
 *
 * A kernel reads them as the words of a struct. Each word comes from a section: a C struct that one
 * function works out from the image. Writing a kernel collects the words that it uses in a layout,
 * and binding an image calls the functions of the layout's sections, and picks those words out. */
#ifndef PXF_GPU_GEN_EMIT_RECORD_H
#define PXF_GPU_GEN_EMIT_RECORD_H

#include "gpu/gen/schedule/schedule.h"

/* The first buffer is written. The second is the data buffer: the layout's constants and tables,
 * and then whatever a launch needs. The rest are slots, or PXF_BANK_SLOT. */
enum { PXF_BUFFER_OUTPUT, PXF_BUFFER_DATA, PXF_FIRST_INPUT };

/* The arguments that come before the record. */
typedef struct pxf_launch_words {
    uint32_t slices, weights; /* where these start in the data buffer */
    uint32_t iteration, spare;
    uint32_t addresses[PXF_MAX_BUFFERS][2]; /* low word first; only where the target has pointers */
} pxf_launch_words;

/* A batch's groups are launched in rows of equal length, called slices. An image takes as many
 * slices as it needs, so a small one among large ones wastes less than one. */
typedef struct pxf_slice {
    uint32_t record;
    uint32_t first, count; /* the slice starts at this one of the image's groups, of so many */
    uint32_t across;       /* groups in a row of the image */
} pxf_slice;

enum { PXF_MAX_RECORD_WORDS = PXF_MAX_WORDS - sizeof(pxf_launch_words) / sizeof(uint32_t) };

/* One image. The schedule's pass is bound to it. */
typedef struct pxf_gpu_binding {
    const pxf_schedule *schedule;
    const pxf_fit *fit;
    const pxf_view *slots;
    const pxf_clock *clock;
    pxf_rect rect;              /* what the groups are to cover */
    int32_t corner[2];          /* of the first group */
    const uint32_t *tables;     /* where the image's copy of each of the layout's tables starts */
    uint32_t counters, weights; /* where its own start, in bytes from those of the launch */
} pxf_gpu_binding;

typedef struct pxf_section {
    const char *name;
    size_t bytes;
    /* `index` tells apart sections of one kind: it is a stage, a slot or a table. */
    void (*bind)(const pxf_gpu_binding *binding, int32_t index, void *words);
} pxf_section;

/* Defines the section of the struct `name##_words`, which `bind_##name` fills in. */
#define PXF_SECTION(name)                                                                          \
    static const pxf_section name##_section = {#name, sizeof(name##_words), bind_##name}

/* Appends a stage's live data, which may have any length. */
typedef void pxf_stage_writer(const pxf_stage *stage, pxf_text *data);

/* A table of the pass, its uniforms, or a stage's data, in the data buffer. */
typedef struct pxf_data_table {
    int32_t index; /* in the pass's tables, or -1 for the uniforms; with `write`, a stage */
    uint32_t home; /* the place that is kept for it; with `write`, none */
    pxf_stage_writer *write;
} pxf_data_table;

/* A bank is a table that the host works out from three words. Banks are kept in a buffer of their
 * own, for any image that has the same words. A launch replaces a record's first by the byte where
 * the bank starts. */
enum { PXF_BANK_KEY_WORDS = 3, PXF_MAX_BANKS = 2, PXF_BANK_SLOT = -1 };

typedef struct pxf_bank_use {
    int32_t word; /* of a record, where the key starts */
    int32_t stage;
    /* Appends whole vectors. It may look at the stage's structural members. */
    void (*write)(const pxf_stage *stage, const uint32_t key[PXF_BANK_KEY_WORDS], pxf_text *bank);
} pxf_bank_use;

typedef struct pxf_record_layout {
    struct {
        const pxf_section *section;
        int32_t index;
        int32_t start; /* in the words of all sections */
    } sections[PXF_MAX_RECORD_WORDS];
    int32_t section_count, section_words;

    uint16_t sources[PXF_MAX_RECORD_WORDS]; /* of each word, in the words of all sections */
    int32_t word_count;
    pxf_text members; /* their declarations */

    int32_t slots[PXF_MAX_BUFFERS], buffer_count;

    pxf_data_table tables[PXF_MAX_RECORD_WORDS];
    int32_t table_count;
    pxf_bank_use banks[PXF_MAX_BANKS]; /* all of one kind */
    int32_t bank_count;
    pxf_text data; /* the constants, and zeros at the tables' homes */

    bool overflowed; /* the words or buffers ran out */
} pxf_record_layout;

/* A record is padded to whole vectors. */
static inline size_t pxf_record_bytes(const pxf_record_layout *layout)
{
    return pxf_round_up((size_t)PXF_MAX(layout->word_count, 1), 4) * sizeof(uint32_t);
}

static inline size_t pxf_launch_bytes(const pxf_target *target)
{
    return target->pointers ? sizeof(pxf_launch_words) : offsetof(pxf_launch_words, addresses);
}

/* Which word of a record says where its copy of one of the layout's tables starts. */
int32_t pxf_record_table_word(const pxf_record_layout *layout, int32_t table);

/* Fills in pxf_record_bytes. `scratch` has room for `section_words`. */
void pxf_record_bind(const pxf_record_layout *layout, const pxf_gpu_binding *binding,
                     uint32_t *scratch, uint32_t *record);

#endif
