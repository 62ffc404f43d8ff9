#include "engine/workspace.h"

#include "base/system.h"

#include <assert.h>
#include <stdlib.h>

/* A block of host memory, a buffer or a texture, which is either lent or spare. */
struct pxf_allocation {
    pxf_allocation *next;
    pxf_queue *queue; /* NULL on the host */
    bool texture, lent;
    pxf_image shape; /* of a texture */
    size_t bytes;
    pxf_memory *memory;
    uint8_t *host;
};

pxf_status pxf_workspace_enter(pxf_workspace *workspace, pxf_gpu *gpu, pxf_error *error)
{
    pxf_queue **queue = &workspace->queues[pxf_gpu_describe(gpu)->api];
    if (!*queue)
        PXF_TRY(pxf_queue_create(gpu, queue, error));
    return pxf_queue_enter(*queue, error);
}

pxf_queue *pxf_workspace_queue(const pxf_workspace *workspace, const pxf_gpu *gpu)
{
    return gpu ? workspace->queues[pxf_gpu_describe(gpu)->api] : NULL;
}

static void destroy_block(pxf_allocation *block)
{
    if (block->memory && pxf_queue_enter(block->queue, NULL) == PXF_OK) {
        pxf_memory_destroy(block->queue, block->memory);
        pxf_queue_leave(block->queue);
    }
    free(block->host);
    free(block);
}

static bool is_spare(const pxf_allocation *block, const pxf_allocation *wanted)
{
    return !block->lent && block->queue == wanted->queue && block->texture == wanted->texture;
}

static pxf_allocation *find_block(const pxf_workspace *workspace, const pxf_allocation *wanted)
{
    pxf_allocation *best = NULL;
    for (pxf_allocation *block = workspace->blocks; block; block = block->next) {
        bool fits = wanted->texture ? pxf_shape_equal(&block->shape, &wanted->shape)
                                    : block->bytes >= wanted->bytes;
        if (is_spare(block, wanted) && fits && (!best || block->bytes < best->bytes))
            best = block;
    }
    return best;
}

/* A new buffer replaces a spare one that was too small. Textures serve one shape each, so a few
 * spare ones stay for the other passes of the run. */
static void drop_spare(pxf_workspace *workspace, const pxf_allocation *wanted)
{
    enum { SPARE_TEXTURES = 8 };
    pxf_allocation **oldest = NULL;
    int32_t spares = 0;
    for (pxf_allocation **link = &workspace->blocks; *link; link = &(*link)->next) {
        if (is_spare(*link, wanted)) {
            oldest = link;
            spares++;
        }
    }
    if (!oldest || (wanted->texture && spares < SPARE_TEXTURES))
        return;
    pxf_allocation *block = *oldest;
    *oldest = block->next;
    destroy_block(block);
}

/* Frees spare blocks until `bytes` more keep to the limit, or none is left. */
static void keep_to_limit(pxf_workspace *workspace, uint64_t bytes)
{
    for (const pxf_allocation *block = workspace->blocks; block; block = block->next)
        bytes += block->bytes;
    for (pxf_allocation **link = &workspace->blocks; *link && bytes > workspace->max_bytes;) {
        pxf_allocation *block = *link;
        if (block->lent) {
            link = &block->next;
            continue;
        }
        bytes -= block->bytes;
        *link = block->next;
        destroy_block(block);
    }
}

static pxf_status add_block(pxf_workspace *workspace, pxf_allocation wanted, pxf_error *error)
{
    drop_spare(workspace, &wanted);
    if (workspace->max_bytes)
        keep_to_limit(workspace, wanted.bytes);
    pxf_allocation *block = malloc(sizeof *block);
    if (!block)
        return pxf_fail_memory(error, "an image between passes");
    pxf_status status = PXF_OK;
    if (wanted.texture) {
        status = pxf_memory_create_texture(wanted.queue, &wanted.shape, &wanted.memory, error);
    } else if (wanted.queue) {
        status = pxf_memory_create_buffer(wanted.queue, wanted.bytes, &wanted.memory, error);
    } else {
        wanted.host = pxf_pixels_alloc(wanted.bytes);
        if (!wanted.host)
            status = pxf_fail_memory(error, "an image between passes");
    }
    if (status != PXF_OK) {
        free(block);
        return status;
    }
    wanted.next = workspace->blocks;
    *block = wanted;
    workspace->blocks = block;
    return PXF_OK;
}

/* Lends a spare block that suits `wanted`, or else a new one of `new_bytes`. */
static pxf_status lend(pxf_workspace *workspace, pxf_allocation wanted, size_t new_bytes,
                       pxf_allocation **block, pxf_error *error)
{
    assert(new_bytes >= wanted.bytes);
    pxf_allocation *found = find_block(workspace, &wanted);
    if (!found) {
        wanted.bytes = new_bytes;
        PXF_TRY(add_block(workspace, wanted, error));
        found = workspace->blocks;
    }
    found->lent = true;
    *block = found;
    return PXF_OK;
}

pxf_status pxf_workspace_take(pxf_workspace *workspace, pxf_queue *queue, bool texture,
                              const pxf_image *shape, pxf_rect valid, pxf_view *view,
                              pxf_allocation **block, pxf_error *error)
{
    pxf_allocation wanted = {.queue = queue, .texture = texture, .shape = *shape};
    wanted.bytes = pxf_view_lay_out(view, shape, texture ? pxf_image_rect(shape) : valid);
    PXF_TRY(lend(workspace, wanted, wanted.bytes, block, error));
    view->memory = (*block)->memory;
    if ((*block)->host)
        pxf_view_attach(view, (*block)->host);
    return PXF_OK;
}

pxf_status pxf_workspace_take_buffer(pxf_workspace *workspace, pxf_queue *queue, size_t least,
                                     size_t *bytes, pxf_memory **memory, pxf_allocation **block,
                                     pxf_error *error)
{
    PXF_TRY(
        lend(workspace, (pxf_allocation){.queue = queue, .bytes = least}, *bytes, block, error));
    *bytes = (*block)->bytes;
    *memory = (*block)->memory;
    return PXF_OK;
}

void pxf_workspace_give_back(pxf_allocation *block)
{
    assert(!block || block->lent);
    if (block)
        block->lent = false;
}

pxf_status pxf_workspace_finish(pxf_workspace *workspace, pxf_error *error)
{
    for (int32_t api = 0; api < PXF_API_COUNT; api++) {
        pxf_queue *queue = workspace->queues[api];
        if (!queue)
            continue;
        PXF_TRY(pxf_queue_enter(queue, error));
        pxf_status status = pxf_queue_finish(queue, error);
        pxf_queue_leave(queue);
        PXF_TRY(status);
    }
    return PXF_OK;
}

void pxf_workspace_free(pxf_workspace *workspace)
{
    pxf_workspace_finish(workspace, NULL);
    while (workspace->blocks) {
        pxf_allocation *next = workspace->blocks->next;
        assert(!workspace->blocks->lent);
        destroy_block(workspace->blocks);
        workspace->blocks = next;
    }
    for (int32_t api = 0; api < PXF_API_COUNT; api++)
        if (workspace->queues[api])
            pxf_queue_destroy(workspace->queues[api]);
    *workspace = (pxf_workspace){0};
}
