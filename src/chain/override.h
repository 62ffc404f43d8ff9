/* Values that stand in for a recipe's own during one call, and may differ from item to item. */
#ifndef PXF_CHAIN_OVERRIDE_H
#define PXF_CHAIN_OVERRIDE_H

#include "chain/recipe.h"

#include <pixfuse/chain.h>

/* A zeroed one is ready to begin. It keeps its memory from call to call. */
typedef struct pxf_overrides {
    pxf_recipe *recipe;
    struct pxf_override_entry *entries; /* in the order of their steps; NULL between calls */
    size_t count;
    uint32_t uses;          /* of the recipe's own values */
    bool applied;           /* so the values that all items share are in place */
    pxf_arena shared, item; /* hold those values, and the latest item's */
} pxf_overrides;

/* Finds each key's parameter, and checks that it has one value or `items` of them. `given` must
 * last until pxf_overrides_end, which follows even a failure. */
pxf_status pxf_overrides_begin(pxf_overrides *overrides, pxf_recipe *recipe,
                               const pxf_override *given, size_t count, size_t items,
                               pxf_error *error);

/* Gives the recipe one item's values. After a failure only pxf_overrides_end may follow. */
pxf_status pxf_overrides_apply(pxf_overrides *overrides, size_t item, pxf_error *error);

/* Differs between calls or items whose values differ; 0 where there are none. */
uint64_t pxf_overrides_hash(const pxf_overrides *overrides);

/* Gives the recipe its own values back. True if that closed a step which had been opened for them,
 * and to which a plan may point. */
bool pxf_overrides_end(pxf_overrides *overrides);

void pxf_overrides_free(pxf_overrides *overrides);

#endif
