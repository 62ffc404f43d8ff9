#include "engine/item.h"

#include "engine/call.h"

#include <stdlib.h>

typedef struct pxf_lent_operand {
    int32_t index;
    pxf_image before;
} pxf_lent_operand;

static pxf_status lend_operand(pxf_item_cursor *cursor, const pxf_batch_input *input,
                               pxf_error *error)
{
    if (!input->name || (input->count && !input->images))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "an input of the batch has no %s",
                        input->name ? "images" : "name");
    if (input->count != 1 && input->count != cursor->batch->count)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the input \"%s\" has %zu images for %zu items: give one, or one for each",
                        input->name, input->count, cursor->batch->count);
    int32_t index;
    PXF_TRY(pxf_chain_named_operand(cursor->chain, input->name, &index, error));
    for (size_t i = 0; i < cursor->lent_count; i++)
        if (cursor->lent[i].index == index)
            return pxf_fail(error, PXF_ERROR_ARGUMENT, "the input \"%s\" is given twice",
                            input->name);
    cursor->lent[cursor->lent_count++] =
        (pxf_lent_operand){index, cursor->chain->operands[index].bound};
    return PXF_OK;
}

pxf_status pxf_item_cursor_begin(pxf_item_cursor *cursor, pxf_chain *chain, const pxf_batch *batch,
                                 pxf_error *error)
{
    *cursor = (pxf_item_cursor){.chain = chain, .batch = batch};
    PXF_TRY(pxf_overrides_begin(&chain->overrides, chain->recipe, batch->values, batch->value_count,
                                batch->count, error));
    PXF_TRY(pxf_chain_want_named(chain, batch->picture, error));
    if (!batch->input_count)
        return PXF_OK;
    if (!batch->inputs)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the batch's inputs are NULL");
    cursor->lent = calloc(batch->input_count, sizeof *cursor->lent);
    if (!cursor->lent)
        return pxf_fail_memory(error, "the batch's inputs");
    for (size_t i = 0; i < batch->input_count; i++)
        PXF_TRY(lend_operand(cursor, &batch->inputs[i], error));
    return PXF_OK;
}

static void set_item_path(pxf_chain *chain, const char *path)
{
    pxf_moment *moment = pxf_recipe_moment(chain->recipe);
    chain->edit += pxf_recipe_uses(chain->recipe) & PXF_USES_PATH && path != moment->path;
    moment->path = path;
}

pxf_status pxf_item_cursor_move(pxf_item_cursor *cursor, size_t item, pxf_error *error)
{
    const pxf_batch *batch = cursor->batch;
    if (cursor->started && cursor->item == item)
        return PXF_OK;
    bool new_values = false;
    for (size_t i = 0; i < batch->value_count; i++)
        new_values |= !cursor->started || batch->values[i].count > 1;
    if (new_values)
        PXF_TRY(pxf_chain_apply_values(cursor->chain, item, error));
    pxf_chain_set_moment(cursor->chain, batch->seed, batch->first_index + item,
                         (pxf_clock){batch->time, batch->frame});
    set_item_path(cursor->chain, batch->items[item].path);
    for (size_t i = 0; i < cursor->lent_count; i++) {
        const pxf_batch_input *input = &batch->inputs[i];
        if (!cursor->started || input->count > 1)
            PXF_TRY(pxf_chain_bind_operand(cursor->chain, cursor->lent[i].index,
                                           &input->images[input->count > 1 ? item : 0], error));
    }
    cursor->started = true;
    cursor->item = item;
    return PXF_OK;
}

void pxf_item_cursor_end(pxf_item_cursor *cursor)
{
    set_item_path(cursor->chain, NULL);
    pxf_chain_end_call(cursor->chain);
    for (size_t i = 0; i < cursor->lent_count; i++)
        pxf_chain_set_operand(cursor->chain, cursor->lent[i].index, &cursor->lent[i].before);
    free(cursor->lent);
}
