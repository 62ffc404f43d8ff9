#include "filters/expr_names.h"

#include "base/nearest.h"
#include "filters/maths.h"

#include <string.h>

enum { ALPHA = 3 };

typedef enum binding_kind { LOCAL, PICTURE, CHANNELS, SAMPLES } binding_kind;

typedef struct pxf_expr_binding {
    const char *name;
    size_t length;
    binding_kind kind;
    pxf_vector value; /* of CHANNELS and SAMPLES, only the size; the script's pixel has the rest */
    int32_t first;    /* of CHANNELS */
    uint32_t late;    /* its pxf_expr_late, also where a local has taken such a name */
    bool declared;    /* with a type, so it ends with its block */
} binding;

static pxf_status bind(pxf_expr_names *names, binding bound)
{
    binding *grown = pxf_arena_grow(&names->arena, names->bindings, names->count, sizeof *grown);
    if (!grown)
        return pxf_fail_memory(names->work->error, "a variable");
    grown[names->count++] = bound;
    names->bindings = grown;
    return PXF_OK;
}

static pxf_vector channels_of(const pxf_value *channels, int32_t size)
{
    pxf_vector vector = {.size = (uint8_t)size, .lanes = 1};
    memcpy(vector.part[0], channels, (size_t)size * sizeof *channels);
    return vector;
}

static pxf_vector samples_of(const pxf_value *channels)
{
    return (pxf_vector){
        .part = {{channels[0]}, {channels[1]}, {channels[2]}}, .size = 1, .lanes = PXF_LANES};
}

pxf_status pxf_names_open(pxf_expr_names *names, bool has_pixel)
{
    static const binding pixel[] = {
        {"r", 1, CHANNELS, .value.size = 1, .first = 0},
        {"g", 1, CHANNELS, .value.size = 1, .first = 1},
        {"b", 1, CHANNELS, .value.size = 1, .first = 2},
        {"a", 1, CHANNELS, .value.size = 1, .first = ALPHA},
        {"rgb", 3, CHANNELS, .value.size = 3, .late = PXF_EXPR_RGB},
        {"rgba", 4, CHANNELS, .value.size = 4, .late = PXF_EXPR_RGBA},
        {"v", 1, SAMPLES, .value.size = 1, .late = PXF_EXPR_V},
    };
    names->guard = pxf_vector_of(pxf_graph_const(names->work->g, 1));
    for (size_t i = 0; has_pixel && i < PXF_COUNT(pixel); i++)
        PXF_TRY(bind(names, pixel[i]));
    for (size_t i = 0; i < names->script->variable_count; i++) {
        const pxf_expr_variable *given = &names->script->variables[i];
        PXF_TRY(bind(
            names, (binding){given->name, given->length, given->is_picture ? PICTURE : LOCAL,
                             .value = given->is_picture ? channels_of(given->rgba, PXF_MAX_CHANNELS)
                                                        : pxf_vector_of(given->value)}));
    }
    return PXF_OK;
}

/* Spreads a number over the components, and forgets how the value was written. */
static pxf_vector held(const pxf_vector *value, int32_t size)
{
    pxf_vector kept = {.size = (uint8_t)size, .lanes = value->lanes, .bare = value->bare};
    for (int32_t lane = 0; lane < PXF_LANES; lane++)
        for (int32_t k = 0; k < size; k++)
            kept.part[lane][k] = pxf_vector_at(value, lane, k);
    return kept;
}

pxf_status pxf_names_declare(pxf_expr_names *names, pxf_expr_token name, int32_t size,
                             pxf_vector value)
{
    PXF_TRY(pxf_vector_fit(names->work, name, &value, size));
    return bind(names, (binding){name.bytes, name.length, LOCAL, .value = held(&value, size),
                                 .declared = true});
}

void pxf_names_leave(pxf_expr_names *names, size_t count)
{
    for (size_t i = count; i < names->count; i++)
        if (names->bindings[i].declared)
            names->bindings[i].length = 0;
}

/* Sets NULL for an unknown name. One of the chain's variables is bound when it is first met. */
static pxf_status find(pxf_expr_names *names, pxf_expr_token name, binding **found)
{
    for (size_t i = names->count; i-- > 0;) {
        *found = &names->bindings[i];
        if ((*found)->length == name.length && (*found)->name[0] == name.bytes[0] &&
            !memcmp((*found)->name, name.bytes, name.length))
            return PXF_OK;
    }
    *found = NULL;
    const pxf_step *step = names->script->step;
    const int32_t index = step ? pxf_step_find_variable(step, name.bytes, name.length) : -1;
    if (index < 0)
        return PXF_OK;
    names->work->uses_news = true;
    const pxf_value live =
        pxf_graph_uniform(names->work->g, pxf_step_number(step->variables, index));
    PXF_TRY(bind(names, (binding){name.bytes, name.length, LOCAL, .value = pxf_vector_of(live)}));
    *found = &names->bindings[names->count - 1];
    return PXF_OK;
}

static pxf_status refuse_name(pxf_expr_names *names, pxf_expr_token name)
{
    pxf_nearest nearest = {.wanted = name.bytes, .length = name.length};
    for (size_t i = 0; i < names->count; i++)
        pxf_nearest_offer(&nearest, names->bindings[i].name, names->bindings[i].length);
    const pxf_step *variables = names->script->step ? names->script->step->variables : NULL;
    for (int32_t i = 0; variables && i < variables->param_count; i++)
        pxf_nearest_offer(&nearest, variables->params[i].info.name,
                          strlen(variables->params[i].info.name));
    pxf_text message = {0};
    pxf_text_add(&message, "unknown name ");
    pxf_text_cite(&message, name.bytes, name.length);
    if (!pxf_nearest_suggest(&nearest, &message))
        pxf_text_add(&message, "; assign it first, or give it after the text as name=value");
    names->work->blamed = name.bytes;
    return pxf_fail_text(names->work->error, PXF_ERROR_CHAIN, &message);
}

/* --- Loads --- */

static pxf_status check_selection(pxf_expr_work *work, const pxf_selection *selection, int32_t size)
{
    const pxf_expr_token first = selection->first;
    if (selection->samples)
        return pxf_expr_fail(work, first, "only a picture that is named after the text has .v");
    if (selection->reach > size)
        return pxf_expr_fail(work, first, "%s has no component '%.*s'", pxf_vector_noun(size),
                             (int)first.length, first.bytes);
    return PXF_OK;
}

pxf_status pxf_selection_apply(pxf_expr_work *work, const pxf_selection *selection,
                               pxf_vector *value)
{
    if (!selection->size)
        return PXF_OK;
    pxf_vector_as_colour(value);
    PXF_TRY(check_selection(work, selection, value->size));
    const pxf_vector whole = *value;
    value->size = (uint8_t)selection->size;
    for (int32_t lane = 0; lane < whole.lanes; lane++)
        for (int32_t k = 0; k < selection->size; k++)
            value->part[lane][k] = whole.part[lane][selection->picked[k]];
    return PXF_OK;
}

/* A local number that is called rgb, and has components, was meant to be the pixel. */
static void note_selection(pxf_expr_names *names, const binding *bound,
                           const pxf_selection *selection)
{
    if (bound->kind == LOCAL && selection->size && bound->value.size == 1)
        names->script->misfits |= bound->late;
}

pxf_status pxf_names_load(pxf_expr_names *names, pxf_expr_token name,
                          const pxf_selection *selection, bool updates, pxf_vector *value)
{
    binding *bound;
    PXF_TRY(find(names, name, &bound));
    if (!bound)
        return refuse_name(names, name);
    note_selection(names, bound, selection);
    const pxf_value *pixel = names->script->pixel;
    if (bound->kind == LOCAL) {
        names->script->read |= updates ? 0 : bound->late;
        *value = bound->value;
    } else if (bound->kind == PICTURE) {
        names->work->uses_news = true;
        *value = bound->value;
        if (selection->samples || !selection->size) {
            *value = samples_of(bound->value.part[0]);
            value->bare = !selection->samples;
            return PXF_OK;
        }
    } else {
        names->touched |= bound->late;
        names->work->uses_news |= bound->late != 0;
        *value = bound->kind == SAMPLES ? samples_of(pixel)
                                        : channels_of(pixel + bound->first, bound->value.size);
    }
    return pxf_selection_apply(names->work, selection, value);
}

/* --- Stores --- */

static pxf_value guarded(const pxf_expr_names *names, int32_t lane, const pxf_vector *value,
                         int32_t component, pxf_value old)
{
    return pxf_select(names->work->g, pxf_vector_at(&names->guard, lane, 0),
                      pxf_vector_at(value, lane, component), old);
}

static pxf_status store_local(pxf_expr_names *names, pxf_expr_token name, binding *bound,
                              const pxf_selection *target, const pxf_vector *value)
{
    pxf_vector *kept = &bound->value;
    const bool was_bare = kept->bare || kept->lanes == 1;
    *kept = held(kept, kept->size);
    kept->lanes = PXF_MAX(kept->lanes, PXF_MAX(value->lanes, names->guard.lanes));
    kept->bare = value->bare && was_bare && names->guard.lanes == 1;
    if (kept->lanes > 1)
        names->script->misfits |= bound->late;
    for (int32_t lane = 0; lane < kept->lanes; lane++) {
        for (int32_t k = 0; k < target->size; k++) {
            pxf_value *part = &kept->part[lane][target->picked[k]];
            *part = guarded(names, lane, value, k, *part);
        }
    }
    return pxf_expr_spend(names->work, name, kept->lanes * target->size);
}

static bool lanes_agree(const pxf_vector *value, int32_t component)
{
    const pxf_value first = pxf_vector_at(value, 0, component);
    return pxf_vector_at(value, 1, component) == first &&
           pxf_vector_at(value, 2, component) == first;
}

/* Each colour takes its own lane. */
static pxf_status store_pixel(pxf_expr_names *names, pxf_expr_token name, const binding *bound,
                              const pxf_selection *target, const pxf_vector *value)
{
    pxf_expr_script *script = names->script;
    names->touched |= bound->late;
    for (int32_t k = 0; k < target->size; k++) {
        const int32_t c = bound->first + target->picked[k];
        if (c == ALPHA && !(lanes_agree(value, k) && lanes_agree(&names->guard, 0)))
            return pxf_expr_fail(names->work, name,
                                 "a pixel has one alpha, but this differs from colour to colour; "
                                 "use one channel, such as g or mask.g, or a gray picture");
        script->pixel[c] = guarded(names, c % PXF_LANES, value, k, script->pixel[c]);
        script->assigned |= c == ALPHA               ? PXF_EXPR_ALPHA
                            : bound->kind == SAMPLES ? PXF_EXPR_SAMPLES
                                                     : PXF_EXPR_COLOURS;
    }
    return pxf_expr_spend(names->work, name, target->size);
}

/* Whether this assignment makes a local of a late name. */
static bool takes_name(const pxf_expr_names *names, const binding *bound,
                       const pxf_selection *selection, const pxf_vector *value)
{
    return bound->kind != LOCAL && bound->late & names->script->own & ~names->touched &&
           !selection->size && value->lanes == 1 && names->guard.lanes == 1 &&
           (value->size == 1 || bound->kind == SAMPLES);
}

static pxf_status add_local(pxf_expr_names *names, pxf_expr_token name, int32_t size,
                            binding **bound)
{
    const uint32_t late = *bound ? (*bound)->late : 0;
    const pxf_vector zero = pxf_vector_of(pxf_graph_const(names->work->g, 0));
    names->script->taken |= late;
    PXF_TRY(bind(names, (binding){name.bytes, name.length, LOCAL, .value = held(&zero, size),
                                  .late = late}));
    *bound = &names->bindings[names->count - 1];
    return PXF_OK;
}

/* Spells out the components that are assigned, and fits the value to them. */
static pxf_status aim(pxf_expr_work *work, pxf_expr_token name, const binding *bound,
                      pxf_selection *target, pxf_vector *value)
{
    if (!target->size) {
        *target = (pxf_selection){.size = bound->kind == SAMPLES ? PXF_LANES : bound->value.size,
                                  .picked = {0, 1, 2, 3}};
        return pxf_vector_fit(work, name, value, target->size);
    }
    if (bound->kind == SAMPLES)
        return pxf_expr_fail(work, target->first,
                             "v is one sample; for a channel, assign r, g or b");
    PXF_TRY(check_selection(work, target, bound->value.size));
    for (int32_t k = 1; k < target->size; k++)
        if (memchr(target->picked, target->picked[k], (size_t)k))
            return pxf_expr_fail(work, target->first, "this assigns one component twice");
    return pxf_vector_fit(work, target->first, value, target->size);
}

pxf_status pxf_names_store(pxf_expr_names *names, pxf_expr_token name,
                           const pxf_selection *selection, pxf_vector value)
{
    binding *bound;
    PXF_TRY(find(names, name, &bound));
    if (!bound && selection->size)
        return refuse_name(names, name);
    if (!bound || takes_name(names, bound, selection, &value))
        PXF_TRY(add_local(names, name, value.size, &bound));
    if (bound->kind == PICTURE)
        return pxf_expr_fail(names->work, name, "%.*s is a picture, which can only be read",
                             (int)name.length, name.bytes);
    names->assignments++;
    note_selection(names, bound, selection);
    pxf_selection target = *selection;
    const pxf_status status = aim(names->work, name, bound, &target, &value);
    if (status != PXF_OK) {
        names->script->misfits |= bound->kind == LOCAL ? bound->late : 0;
        return status;
    }
    return bound->kind == LOCAL ? store_local(names, name, bound, &target, &value)
                                : store_pixel(names, name, bound, &target, &value);
}
