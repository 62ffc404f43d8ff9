#include "engine/needs.h"

#include "engine/call.h"
#include "engine/plans.h"

typedef struct needs_question {
    pxf_feed *feed;
    pxf_item_cursor *cursor;
    size_t item;
} needs_question;

static pxf_status add_needs(const needs_question *asked, const pxf_image *input,
                            const pxf_image *given, pxf_rect *needed)
{
    pxf_image output;
    pxf_runner *runner;
    PXF_TRY(pxf_image_resolve(given, "output", &output, NULL));
    PXF_TRY(pxf_chain_runner_for(asked->cursor->chain, input,
                                 pxf_feed_layout(asked->feed, asked->item), &output, &runner,
                                 NULL));
    *needed = pxf_rect_union(*needed, pxf_runner_needs(runner, pxf_image_rect(&output)));
    return PXF_OK;
}

static pxf_status find_needs(const needs_question *asked, const pxf_image *input, pxf_rect *needed)
{
    const pxf_batch *batch = asked->feed->batch;
    pxf_chain *chain = asked->cursor->chain;
    PXF_TRY(add_needs(asked, input, &asked->feed->outputs[asked->item], needed));
    const char *wanted = chain->wanted;
    pxf_status status = PXF_OK;
    pxf_arena_reset(&chain->frame_arena);
    for (size_t i = 0; status == PXF_OK && i < batch->result_count; i++) {
        const pxf_result *result = batch->results ? &batch->results[i] : NULL;
        const char *name = result && result->name && result->images
                               ? pxf_picture_name(result->name, &chain->frame_arena)
                               : NULL;
        pxf_chain_want(chain, name);
        status = name ? add_needs(asked, input, &result->images[asked->item], needed)
                      : PXF_ERROR_ARGUMENT;
    }
    pxf_chain_want(chain, wanted);
    return status;
}

/* A failure of the steps is left for the run to find again, after any that the file has. */
static pxf_rect answer(void *context, const pxf_image *shape)
{
    const needs_question *asked = context;
    pxf_error error;
    if (pxf_item_cursor_move(asked->cursor, asked->item, &error) != PXF_OK) {
        pxf_feed_fail(asked->feed, asked->item, &error);
        return (pxf_rect){0};
    }
    pxf_image input;
    pxf_rect needed = {0};
    return pxf_image_resolve(shape, "input", &input, NULL) == PXF_OK &&
                   find_needs(asked, &input, &needed) == PXF_OK
               ? needed
               : pxf_image_rect(shape);
}

bool pxf_feed_load_needed(pxf_feed *feed, pxf_item_cursor *cursor, size_t item, pxf_image *image)
{
    needs_question asked = {feed, cursor, item};
    return pxf_feed_load_part(feed, item, (pxf_needs_query){answer, &asked}, image) &&
           item < feed->end;
}

bool pxf_chain_may_need_part(const pxf_chain *chain)
{
    const pxf_step *step;
    for (int32_t i = 0; (step = pxf_recipe_step(chain->recipe, i)); i++)
        if (step->filter && step->filter->runs_alone)
            return false;
    return pxf_chain_length(chain) > 0 && !pxf_chain_remembers(chain);
}
