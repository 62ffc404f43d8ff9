/* Finds the pictures that one frame must keep in memory when it takes more than one run. */
#ifndef PXF_CHAIN_SHARING_H
#define PXF_CHAIN_SHARING_H

#include "chain/recipe.h"

typedef struct pxf_kept_picture {
    const char *name; /* valid until the recipe's values next change */
    bool remembered;  /* the next frame reads it; else several runs of this one do */
} pxf_kept_picture;

typedef struct pxf_sharing {
    const char *const *wanted; /* "$name", or NULL for the result */
    size_t wanted_count;
    bool remembers; /* there may be a next frame */
    /* Whether storing a picture costs less than making it in so many runs. NULL for never. */
    bool (*pays)(void *context, const char *name, int32_t readers);
    void *context;
    pxf_kept_picture *kept; /* the answer, in the arena; each follows those that it reads */
    int32_t kept_count;
} pxf_sharing;

pxf_status pxf_recipe_share(const pxf_recipe *recipe, pxf_sharing *sharing, pxf_arena *arena,
                            pxf_error *error);

#endif
