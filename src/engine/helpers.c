/* The clones of a chain with which threads take items of a batch. They last from batch to
 * batch, so that their programs and scratch memory do. */
#include "engine/chain.h"

#include <stdlib.h>

struct pxf_helpers {
    pxf_device *device; /* the chain's GPU, or else the CPU with one thread */
    int32_t count;
    struct {
        pxf_chain *chain;
        uint64_t revision; /* of the steps that it has copied */
    } at[];
};

static pxf_status open_device(pxf_device *own, pxf_device **device, pxf_error *error)
{
    if (pxf_device_named_gpu(own)) {
        *device = pxf_device_retain(own);
        return PXF_OK;
    }
    pxf_device_options options = own->options;
    options.size = sizeof options;
    options.threads = 1;
    PXF_TRY(pxf_device_create(&options, device, error));
    /* The chain's own device has said where the batch runs, and why. */
    (*device)->announced = &(*device)->cpu_info;
    return PXF_OK;
}

pxf_status pxf_chain_start_helpers(pxf_chain *chain, pxf_error *error)
{
    if (chain->helpers)
        return PXF_OK;
    const int32_t count = chain->device->options.threads;
    struct pxf_helpers *helpers = calloc(1, sizeof *helpers + (size_t)count * sizeof *helpers->at);
    if (!helpers)
        return pxf_fail_memory(error, "a batch");
    helpers->count = count;
    const pxf_status status = open_device(chain->device, &helpers->device, error);
    if (status == PXF_OK)
        chain->helpers = helpers;
    else
        free(helpers);
    return status;
}

pxf_status pxf_chain_helper(const pxf_chain *chain, int32_t index, pxf_chain **helper,
                            pxf_error *error)
{
    struct pxf_helpers *helpers = chain->helpers;
    pxf_chain **clone = &helpers->at[index].chain;
    if (!*clone)
        PXF_TRY(pxf_chain_clone(chain, helpers->device, clone, error));
    else if (helpers->at[index].revision != chain->revision)
        PXF_TRY(pxf_chain_copy_steps(*clone, chain, error));
    helpers->at[index].revision = chain->revision;
    *helper = *clone;
    return pxf_chain_copy_bindings(*clone, chain, error);
}

void pxf_chain_stop_helpers(pxf_chain *chain)
{
    struct pxf_helpers *helpers = chain->helpers;
    if (!helpers)
        return;
    for (int32_t i = 0; i < helpers->count; i++)
        pxf_chain_destroy(helpers->at[i].chain);
    pxf_device_close(helpers->device);
    free(helpers);
}
