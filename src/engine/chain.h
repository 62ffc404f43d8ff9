/* What a chain holds. */
#ifndef PXF_ENGINE_CHAIN_H
#define PXF_ENGINE_CHAIN_H

#include "chain/recipe.h"
#include "engine/assets.h"
#include "engine/runner.h"

#include <pixfuse/chain.h>

enum { PXF_RUNNERS = 4 };

/* An image that a step reads besides the chain's input. */
typedef struct pxf_operand {
    char *name; /* a path, or "$name" */
    pxf_image image;
    pxf_image resident; /* a file's pixels, kept on the chain's GPU */
} pxf_operand;

struct pxf_chain {
    pxf_resolver resolver; /* first, so that its callbacks find the chain */
    pxf_device *device;
    pxf_assets *assets;
    pxf_recipe *recipe;
    pxf_operand *operands; /* operand i is source i + 1 */
    int32_t operand_count;
    pxf_runner *runners[PXF_RUNNERS]; /* the most recently used first */
    pxf_runner *latest;               /* the one that pxf_chain_pass describes */
    pxf_workspace lanes[PXF_LANES];
    pxf_image described_input, described_output;
    pxf_image spare_output;   /* for runs whose output overlaps an input */
    const pxf_budget *budget; /* during a job: images between CPU passes get what is left */
    bool has_used_gpu;        /* so its programs are compiled */
};

/* pxf_chain_create, given the means to read the images that filters name. */
pxf_status pxf_chain_open(pxf_device *device, const char *text, const pxf_chain_options *options,
                          pxf_image_loader *loader, pxf_chain **chain, pxf_error *error);

pxf_resolver pxf_chain_resolver(pxf_chain *chain);

/* Drops every plan, as any change to the steps must. */
void pxf_chain_forget_plans(pxf_chain *chain);

#endif
