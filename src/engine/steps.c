#include "engine/steps.h"

#include "base/system.h"
#include "chain/link.h"
#include "engine/chain.h"

#include <assert.h>

pxf_status pxf_chain_open_converter(int32_t threads, pxf_chain **chain, pxf_error *error)
{
    pxf_device_options options = {.size = sizeof options, .threads = threads};
    pxf_device *device;
    PXF_TRY(pxf_device_create(&options, &device, error));
    pxf_status status = pxf_chain_open(device, "", NULL, NULL, chain, error);
    pxf_device_close(device);
    return status;
}

pxf_status pxf_chain_add(pxf_chain *chain, int32_t step, const pxf_step_spec *spec,
                         pxf_error *error)
{
    pxf_chain_revise(chain);
    return pxf_recipe_add(chain->recipe, step, spec, error);
}

pxf_status pxf_chain_append(pxf_chain *chain, const pxf_step_spec *spec, pxf_error *error)
{
    return pxf_chain_add(chain, PXF_AT_END, spec, error);
}

pxf_status pxf_chain_add_turn(pxf_chain *chain, int32_t step, int32_t degrees, bool mirrored,
                              pxf_error *error)
{
    assert(degrees >= 0 && degrees < 360 && degrees % 90 == 0);
    pxf_step_spec rotate = {&pxf_filter_rotate, {PXF_NUMBER_SPEC(degrees)}};
    pxf_step_spec flip = {&pxf_filter_flip, {{.word = degrees == 180 ? "vertical" : "horizontal"}}};
    /* A half turn and a mirror are one flip, upside down. */
    if (degrees && !(degrees == 180 && mirrored)) {
        PXF_TRY(pxf_chain_add(chain, step, &rotate, error));
        step += step != PXF_AT_END;
    }
    return mirrored ? pxf_chain_add(chain, step, &flip, error) : PXF_OK;
}

void pxf_chain_dedicate(pxf_chain *chain, const uint64_t *seed, uint64_t index, bool still)
{
    chain->draws = (pxf_draws){.seed = seed ? *seed : pxf_entropy(), .fixed = true, .index = index};
    chain->is_still = still;
}

void pxf_chain_skip_colour(pxf_chain *chain)
{
    pxf_chain_revise(chain);
    pxf_recipe_skip_colour(chain->recipe);
}

bool pxf_chain_is_for_masks(const pxf_chain *chain)
{
    return pxf_recipe_keeps_geometry(chain->recipe);
}

bool pxf_chain_is_empty(const pxf_chain *chain)
{
    return pxf_chain_length(chain) == 0 && !pxf_chain_read(chain, 0);
}

/* Goes from the result back to the input, past the branches that join on the way. */
static const pxf_step *step_back(const pxf_chain *chain, int32_t *index)
{
    *index = pxf_recipe_step_before(chain->recipe, *index);
    return pxf_recipe_step(chain->recipe, *index);
}

bool pxf_chain_is_centred(const pxf_chain *chain)
{
    return pxf_recipe_unbounded(chain->recipe, NULL) != NULL;
}

bool pxf_chain_changes_transfer(const pxf_chain *chain)
{
    const pxf_step *step;
    for (int32_t i = PXF_AT_END; (step = step_back(chain, &i));)
        if (step->filter->unbounded.adjective)
            return true;
    return pxf_chain_recoding(chain).transfer[0] != 0;
}

pxf_recoding pxf_chain_recoding(const pxf_chain *chain)
{
    pxf_recoding total = {0};
    const pxf_step *step;
    for (int32_t i = PXF_AT_END; (step = step_back(chain, &i));)
        if (step->filter->recoding)
            total = pxf_recoding_join(step->filter->recoding(step), total);
    return total;
}

bool pxf_chain_ignores_orientation(const pxf_chain *chain)
{
    const pxf_step *step;
    for (int32_t i = PXF_AT_END; (step = step_back(chain, &i));)
        if (!step->filter->ignores_orientation)
            return false;
    return !(pxf_recipe_uses(chain->recipe) & PXF_USES_SIZE) && !pxf_chain_read(chain, 0);
}

double pxf_chain_degrees_turned(const pxf_chain *chain)
{
    double total = 0;
    const pxf_step *step;
    for (int32_t i = PXF_AT_END; (step = step_back(chain, &i));)
        if (step->filter->degrees_turned)
            total += step->filter->degrees_turned(step);
    return total;
}

bool pxf_chain_flattens_first(const pxf_chain *chain)
{
    const pxf_step *first = pxf_recipe_step(chain->recipe, 0);
    return first && first->filter->removes_alpha &&
           !pxf_link_has_chance(*pxf_recipe_link(chain->recipe, 0)) &&
           !pxf_chain_picture(chain, 1) && !pxf_chain_read(chain, 0) &&
           !pxf_recipe_keeps_geometry(chain->recipe);
}

bool pxf_chain_shrinks_first(const pxf_chain *chain, pxf_image *shape)
{
    const pxf_step *first = pxf_recipe_step(chain->recipe, 0);
    if (!first || !first->filter->shrunk_size || !pxf_recipe_is_straight(chain->recipe) ||
        pxf_link_uses(*pxf_recipe_link(chain->recipe, 0)) & PXF_USES_IMAGE)
        return false;
    first->filter->shrunk_size(first, &shape->width, &shape->height);
    return true;
}

static bool reads_own_picture(const pxf_chain *chain, int32_t step)
{
    const pxf_read_info *read;
    for (int32_t i = 0; (read = pxf_chain_read(chain, i)); i++)
        if (read->step == step && read->name[0] == '$' && !read->unknown)
            return true;
    return false;
}

/* Whether all that the result has of the input goes through this step. */
static bool carries_all(const pxf_chain *chain, int32_t step)
{
    bool on_the_way = false;
    for (int32_t i = PXF_AT_END; step_back(chain, &i);) {
        if (reads_own_picture(chain, i))
            return false;
        on_the_way |= i == step;
    }
    return on_the_way && !(pxf_recipe_uses(chain->recipe) & PXF_USES_PREVIOUS);
}

bool pxf_chain_has_halves(const pxf_chain *chain, int32_t step)
{
    return pxf_recipe_step(chain->recipe, step)->filter->has_halves &&
           !pxf_link_has_chance(*pxf_recipe_link(chain->recipe, step)) && carries_all(chain, step);
}

pxf_status pxf_chain_first_half(const pxf_chain *chain, int32_t step, const pxf_image *input,
                                pxf_chain **clone, pxf_image *across, pxf_resample_axis *down,
                                pxf_error *error)
{
    PXF_TRY(pxf_chain_clone(chain, NULL, clone, error));
    pxf_recipe_set_half((*clone)->recipe, step, PXF_FIRST_HALF);
    PXF_TRY(pxf_chain_output(*clone, input, across, error));
    *down = pxf_recipe_step((*clone)->recipe, step)->down;
    return PXF_OK;
}

pxf_status pxf_chain_second_half(const pxf_chain *chain, int32_t step, const pxf_image *sums,
                                 pxf_chain **clone, pxf_error *error)
{
    PXF_TRY(pxf_chain_clone(chain, NULL, clone, error));
    pxf_recipe_set_half((*clone)->recipe, step, PXF_SECOND_HALF);
    return pxf_chain_bind(*clone, PXF_SUMMED_ROWS, sums, error);
}

uint64_t pxf_chain_named_bytes(const pxf_chain *chain)
{
    uint64_t bytes = pxf_assets_held_bytes(chain->assets);
    for (int32_t i = 0; i < chain->operand_count; i++)
        if (chain->operands[i].name[0] == '$' && chain->operands[i].bound.data)
            bytes += pxf_image_bytes(&chain->operands[i].bound);
    return bytes;
}
