/* The numbers that a chain's steps leave beside its picture. */
#include "engine/call.h"
#include "engine/chain.h"

#include <pixfuse/kernel.h>
#include <stdlib.h>
#include <string.h>

const char *pxf_chain_array_name(const pxf_chain *chain, int32_t step, int32_t index)
{
    const pxf_step *found = chain ? pxf_recipe_step(chain->recipe, step) : NULL;
    return found && found->filter->array_name && index >= 0
               ? found->filter->array_name(found, index)
               : NULL;
}

static bool step_has(const pxf_chain *chain, int32_t step, const char *name)
{
    const char *known;
    for (int32_t i = 0; (known = pxf_chain_array_name(chain, step, i)); i++)
        if (strcmp(known, name) == 0)
            return true;
    return false;
}

/* Finds the first two steps that have it, and takes a step's index off the name. That index leaves
 * out what a job has put in front. */
static int32_t find_steps(const pxf_chain *chain, const char **name, int32_t steps[2])
{
    const int32_t front = pxf_recipe_picture(chain->recipe, 0)->first_step;
    const size_t digits = strspn(*name, "0123456789");
    const long only = digits && (*name)[digits] == '.' ? strtol(*name, NULL, 10) : -1;
    *name += only < 0 ? 0 : digits + 1;
    int32_t count = 0;
    for (int32_t step = front; count < 2 && step < pxf_chain_length(chain); step++)
        if ((only < 0 || only == step - front) && step_has(chain, step, *name))
            steps[count++] = step;
    return count;
}

bool pxf_chain_has_array(const pxf_chain *chain, const char *name)
{
    int32_t steps[2];
    if (!chain || !name || !find_steps(chain, &(const char *){name}, steps))
        return false;
    pxf_arena scratch = {0};
    const char *picture = pxf_picture_name(name, &scratch);
    const bool hidden = picture && pxf_recipe_has(chain->recipe, picture);
    pxf_arena_free(&scratch);
    return !hidden;
}

pxf_status pxf_chain_read_array(pxf_chain *chain, const char *name, pxf_array **array,
                                pxf_error *error)
{
    if (!chain || !name || !array)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is NULL",
                        !chain  ? "chain"
                        : !name ? "name"
                                : "place for the array");
    *array = NULL;
    const char *bare = name;
    int32_t steps[2];
    const int32_t count = find_steps(chain, &bare, steps);
    const int32_t front = pxf_recipe_picture(chain->recipe, 0)->first_step;
    if (!count)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "no kernel of the chain writes %s", name);
    if (count > 1)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "several steps write %s: give one's index, as in %d.%s or %d.%s", name,
                        steps[0] - front, name, steps[1] - front, name);
    PXF_TRY(pxf_chain_wait(chain, error));
    const pxf_step *step = pxf_recipe_step(chain->recipe, steps[0]);
    const pxf_status status = step->filter->read_array(step, bare, array, error);
    if (status != PXF_OK) {
        free(*array);
        *array = NULL;
    }
    return status;
}
