/* The calls of graph.h that ask about a chain's pictures, or choose among them. */
#include "engine/call.h"

const pxf_picture_info *pxf_chain_picture(const pxf_chain *chain, int32_t index)
{
    return chain ? pxf_recipe_picture(chain->recipe, index) : NULL;
}

const pxf_read_info *pxf_chain_read(const pxf_chain *chain, int32_t index)
{
    return chain ? pxf_recipe_read(chain->recipe, index) : NULL;
}

pxf_status pxf_chain_check_names(pxf_chain *chain, const char *const *promised, pxf_error *error)
{
    if (!chain)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the chain is NULL");
    return pxf_recipe_check_names(chain->recipe, promised, error);
}

pxf_status pxf_chain_select(pxf_chain *chain, const char *name, pxf_error *error)
{
    if (!chain || !name)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is NULL", chain ? "name" : "chain");
    pxf_arena scratch = {0};
    const char *whole = pxf_picture_name(name, &scratch);
    pxf_chain_revise(chain);
    const pxf_status status =
        whole ? pxf_recipe_select(chain->recipe, whole, error) : pxf_fail_memory(error, name);
    pxf_arena_free(&scratch);
    return status;
}

pxf_status pxf_chain_set_path(pxf_chain *chain, const char *path, pxf_error *error)
{
    if (!chain)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the chain is NULL");
    pxf_chain_revise(chain);
    return pxf_recipe_set_path(chain->recipe, path, error);
}

uint32_t pxf_chain_uses(const pxf_chain *chain)
{
    return chain ? pxf_recipe_uses(chain->recipe) &
                       (PXF_USES_DRAWS | PXF_USES_CLOCK | PXF_USES_PREVIOUS)
                 : 0;
}
