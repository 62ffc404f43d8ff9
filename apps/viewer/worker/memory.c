#include "worker/memory.h"

void view_memory_forget(view_memory *memory)
{
    pxf_chain_destroy(memory->before);
    *memory = (view_memory){0};
}

/* A camera passes over frames by itself, and cannot be sought. */
static bool follows(const view_moment *moment, const view_moment *last)
{
    return moment->frame == last->frame + 1 ||
           (moment->motion == VIEW_CAMERA && moment->frame > last->frame);
}

pxf_status view_memory_recall(view_memory *memory, pxf_chain *chain, const view_moment *moment,
                              pxf_error *error)
{
    const bool next = follows(moment, &memory->shown);
    if (!memory->before || (!next && moment->frame != memory->shown.frame)) {
        view_memory_forget(memory);
        memory->shown = *moment;
        pxf_chain_reset(chain);
        return pxf_chain_create(pxf_chain_device(chain), "", NULL, &memory->before, error);
    }
    memory->shown = *moment;
    return next ? pxf_chain_copy_memory(memory->before, chain, error)
                : pxf_chain_copy_memory(chain, memory->before, error);
}
