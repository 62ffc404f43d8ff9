#include "job/common.h"

#include "engine/call.h"
#include "engine/frame.h"

static bool always(void *context, const char *name, int32_t readers)
{
    (void)context, (void)name, (void)readers;
    return true;
}

/* Second images are converted for each chain, and a common picture can have them in one way. */
static bool have_same_light(const pxf_job *job)
{
    for (int32_t i = 1; i < job->target_count; i++)
        if (pxf_chain_changes_transfer(job->targets[i].chain) !=
            pxf_chain_changes_transfer(job->targets->chain))
            return pxf_chain_named_bytes(job->chain) == 0;
    return true;
}

/* With arrays, the first result's own chain must run their kernels. */
pxf_status pxf_common_open(pxf_common *common, const pxf_job *job, pxf_error *error)
{
    if (job->target_count == 1 || job->array_count || !have_same_light(job))
        return PXF_OK;
    const size_t count = (size_t)job->target_count;
    const char **names = pxf_arena_alloc(&common->arena, count, sizeof *names);
    for (size_t i = 0; names && i < count; i++)
        if (job->targets[i].picture)
            names[i] = pxf_picture_name(job->targets[i].picture, &common->arena);
    if (common->arena.failed)
        return pxf_fail_memory(error, "the results");
    common->sharing = (pxf_sharing){.wanted = names, .wanted_count = count, .pays = always};
    PXF_TRY(pxf_recipe_share(job->chain->recipe, &common->sharing, &common->arena, error));
    return common->sharing.kept_count ? pxf_chain_clone(job->chain, NULL, &common->chain, error)
                                      : PXF_OK;
}

int64_t pxf_common_pixels(pxf_common *common, const pxf_image *input)
{
    int64_t most = 0;
    for (int32_t i = 0; i < common->sharing.kept_count; i++) {
        const pxf_run_options options = {.size = sizeof options,
                                         .picture = common->sharing.kept[i].name};
        pxf_image shape;
        if (pxf_chain_output_with(common->chain, input, &options, &shape, NULL) == PXF_OK)
            most = PXF_MAX(most, (int64_t)shape.width * shape.height);
    }
    return most;
}

pxf_status pxf_common_make(pxf_common *common, const pxf_image *input,
                           const pxf_run_options *options, pxf_error *error)
{
    pxf_chain_unshare(common->chain);
    return pxf_chain_share(common->chain, input, options, common->sharing.wanted,
                           common->sharing.wanted_count, error);
}

pxf_status pxf_common_serve(const pxf_common *common, pxf_chain *chain, pxf_error *error)
{
    pxf_chain_unshare(chain);
    return pxf_chain_copy_bindings(chain, common->chain, error);
}

void pxf_common_close(pxf_common *common)
{
    pxf_chain_destroy(common->chain);
    pxf_arena_free(&common->arena);
    *common = (pxf_common){0};
}
