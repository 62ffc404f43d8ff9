/* What a chain holds. */
#ifndef PXF_ENGINE_CHAIN_H
#define PXF_ENGINE_CHAIN_H

#include "chain/override.h"
#include "engine/assets.h"
#include "engine/launch.h"
#include "gpu/history.h"

/* Enough programs for the formats of a mixed batch, on two devices. JPEG files that a GPU decodes
 * need more: each sampling has its own, upright and turned. So do several results, and the ways
 * in which draws can fall. */
enum { PXF_USUAL_RUNNERS = 8, PXF_RUNNERS = 32 };

/* An image that a step reads besides the chain's input. */
typedef struct pxf_operand {
    char *name; /* a path, or "$name" */
    pxf_keeping keeping;
    pxf_image owned;          /* the memory for a picture that the chain keeps */
    pxf_image bound;          /* what was given; zeroed while a name stands for nothing */
    pxf_image image;          /* what a run reads: the same, or one of its bands */
    pxf_image resident;       /* a file's pixels, kept on the chain's GPU */
    pxf_rendition *rendition; /* of a file; what is bound may since have taken its place */
    const void *reduced_from; /* the pixels that a draft's copy was made of */
    uint64_t reduced_at;      /* the chain's `edit` when that was last asked for */
} pxf_operand;

/* The latest lowering. `edit` is the chain's at that time, or 0 once the graph has been used. */
typedef struct pxf_lowered {
    uint64_t edit;
    pxf_input_form input;
    const pxf_gpu *gpu;
    pxf_graph *graph;
    pxf_picture picture;
} pxf_lowered;

/* The latest shape of a result. */
typedef struct pxf_described {
    uint64_t edit;
    pxf_input_form input;
    pxf_image output;
} pxf_described;

/* How calls that give no seed draw. */
typedef struct pxf_draws {
    uint64_t seed;
    int64_t process; /* that picked the seed for its next run, or 0 */
    bool fixed;      /* by a job, for good */
    uint64_t index;  /* what a job adds to each call's */
} pxf_draws;

struct pxf_chain {
    pxf_resolver resolver; /* first, so that its callbacks find the chain */
    pxf_device *device;
    pxf_assets *assets;
    pxf_recipe *recipe;
    pxf_overrides overrides;
    pxf_operand *operands; /* operand i is source i + 1 */
    int32_t operand_count;
    /* `edit` counts every change that a binding rests on, from 1, and `revision` only the lasting
     * changes to the steps. Programs outlive both: each is found again by its structure. */
    uint64_t edit, revision;
    const char *wanted; /* the "$name" that lowerings end with, or NULL for the result */
    pxf_arena wanted_name, frame_arena;
    pxf_draws draws;
    pxf_band_place band;          /* that is being run */
    pxf_image remembered_input;   /* the shape of the last frame */
    uint64_t remembered_revision; /* that made it */
    uint64_t remembered_values;   /* the hash of that call's own */
    bool sees_memory;             /* the input that is being lowered has that size */
    bool is_still;                /* no frame follows, so nothing is remembered */
    pxf_history history;
    pxf_lowered lowered;
    pxf_described described;
    pxf_runner *runners[PXF_RUNNERS]; /* the most recently used first */
    bool keeps_many;                  /* more than the usual number of them */
    uint64_t runners_made;
    pxf_runner *latest; /* the one that pxf_chain_pass describes */
    pxf_workspace lanes[PXF_LANES];
    pxf_launcher *launcher; /* these two are made by the first batch that needs them */
    struct pxf_helpers *helpers;
    pxf_image spare_output;         /* for runs whose output overlaps an input */
    const pxf_budget *budget;       /* during a job: images between CPU passes get what is left */
    const pxf_colour_goal *colours; /* during a job: see pxf_chain_set_colours */
    pxf_colour_goal input_colours;  /* for pxf_chain_set_input_colours */
    bool has_used_gpu;              /* so its programs are compiled */
};

/* pxf_chain_create, given the means to read the images that filters name. */
pxf_status pxf_chain_open(pxf_device *device, const char *text, const pxf_chain_options *options,
                          const pxf_image_loader *loader, pxf_chain **chain, pxf_error *error);

/* Before any lasting change to the steps. */
void pxf_chain_revise(pxf_chain *chain);
void pxf_chain_end_preview(pxf_chain *chain);

static inline bool pxf_chain_remembers(const pxf_chain *chain)
{
    return pxf_recipe_uses(chain->recipe) & PXF_USES_PREVIOUS && !chain->is_still;
}

/* Replaces a clone's steps by those that the original has now. */
pxf_status pxf_chain_copy_steps(pxf_chain *clone, const pxf_chain *original, pxf_error *error);

/* pxf_overrides_apply and pxf_overrides_end, for the chain's `overrides`. */
pxf_status pxf_chain_apply_values(pxf_chain *chain, size_t item, pxf_error *error);
void pxf_chain_restore_values(pxf_chain *chain);

/* --- operands.c --- */

pxf_resolver pxf_chain_resolver(pxf_chain *chain);

/* Finds or adds the operand for a name, given with or without its "$". */
pxf_status pxf_chain_named_operand(pxf_chain *chain, const char *name, int32_t *index,
                                   pxf_error *error);
pxf_status pxf_chain_kept_operand(pxf_chain *chain, const char *name, pxf_keeping keeping,
                                  int32_t *index, pxf_error *error);

/* Binds a caller's image; `_set` one that has been checked, or a zeroed one to unbind the name. */
pxf_status pxf_chain_bind_operand(pxf_chain *chain, int32_t index, const pxf_image *image,
                                  pxf_error *error);
void pxf_chain_set_operand(pxf_chain *chain, int32_t index, const pxf_image *image);

/* Binds a name to an image from a file, as pxf_assets_adopt takes it. */
pxf_status pxf_chain_bind_read(pxf_chain *chain, const char *name, const char *path,
                               pxf_image *image, pxf_colour_space *space, pxf_error *error);

/* Has the images from files converted to the colours of the input. `colours` must outlive its use,
 * also in the clones made meanwhile. With NULL they keep their stored values. */
void pxf_chain_set_colours(pxf_chain *chain, const pxf_colour_goal *colours);

pxf_status pxf_chain_copy_bindings(pxf_chain *clone, const pxf_chain *original, pxf_error *error);

/* --- helpers.c --- */

pxf_status pxf_chain_start_helpers(pxf_chain *chain, pxf_error *error);

/* The clone for one of the device's threads, with the chain's steps and images.
 * Threads may ask for their own at the same time, while nothing changes the chain. */
pxf_status pxf_chain_helper(const pxf_chain *chain, int32_t index, pxf_chain **helper,
                            pxf_error *error);
void pxf_chain_stop_helpers(pxf_chain *chain);

#endif
