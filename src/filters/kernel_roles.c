/* Which of a program's objects gets the step's input, and which holds its result. */
#include "filters/kernel.h"
#include "kernels/element.h"

typedef struct role_choice {
    const pxf_step *step;
    const pxf_kernel_step *kernel;
    int64_t pixels;
    pxf_roles roles;
} role_choice;

int64_t pxf_kernel_own_length(const pxf_step *step, int32_t object, int64_t pixels)
{
    const pxf_kernel_step *kernel = step->state;
    const pxf_variable *variable = pxf_kernel_variable_of(kernel, object);
    const pxf_setting *length = pxf_kernel_given(step, kernel->objects[object].extent);
    if (variable->info.kind != PXF_VARIABLE_BUFFER)
        return 0;
    if (kernel->objects[object].block)
        return 1;
    if (length)
        return (int64_t)length->numbers[0];
    const int64_t declared = (int64_t)(variable->least_bytes / pxf_element_bytes(variable));
    if (pxf_kernel_starts_as_picture(step, object))
        return 0;
    if (pxf_kernel_given(step, kernel->objects[object].param))
        return PXF_MAX(pxf_elements_in(variable, pxf_kernel_start(step, object).count), declared);
    /* An array of one element is an old way to leave its length open. */
    return declared > 1 && declared < pixels && variable->info.written ? declared : 0;
}

static bool is_given(const role_choice *c, int32_t object)
{
    return pxf_kernel_given(c->step, c->kernel->objects[object].param) != NULL;
}

static bool can_hold_picture(const role_choice *c, int32_t object)
{
    const pxf_variable *variable = pxf_kernel_variable_of(c->kernel, object);
    if (variable->info.kind != PXF_VARIABLE_BUFFER)
        return variable->info.kind == PXF_VARIABLE_IMAGE;
    return !pxf_kernel_own_length(c->step, object, c->pixels) && !variable->table &&
           (pxf_element_is_pixel(variable) || c->step->values[KERNEL_LAYOUT].given ||
            c->step->values[KERNEL_OUT_LAYOUT].given);
}

/* An image comes before a buffer, and then a later call before an earlier. Within a call, it is
 * the one that looks least like state. */
static int32_t score_result(const role_choice *c, int32_t call, const pxf_kernel_use *use)
{
    const pxf_kernel_object *object = &c->kernel->objects[use->object];
    if (!use->written || !can_hold_picture(c, use->object))
        return 0;
    const int32_t kind = pxf_kernel_object_is(c->kernel, use->object, PXF_VARIABLE_IMAGE);
    return (kind * PXF_MAX_KERNEL_CALLS + call) * 32 + !is_given(c, use->object) * 16 +
           !object->asked_to_keep * 8 + !object->read * 4 + !use->read * 2 + 1;
}

/* A buffer that is written holds pixels only if it is like the result's. */
static bool may_start_as_input(const role_choice *c, int32_t object)
{
    const pxf_variable *variable = pxf_kernel_variable_of(c->kernel, object);
    if (variable->info.kind == PXF_VARIABLE_IMAGE || !c->kernel->objects[object].written)
        return true;
    const pxf_variable *result =
        c->roles.output < 0 ? NULL : pxf_kernel_variable_of(c->kernel, c->roles.output);
    return result && pxf_variables_alike(variable, result) &&
           pxf_element_bytes(variable) == pxf_element_bytes(result);
}

/* State gets the input only where nothing else would. */
static int32_t score_input(const role_choice *c, int32_t call, const pxf_kernel_use *use)
{
    const pxf_kernel_object *object = &c->kernel->objects[use->object];
    if (!use->read || !object->read_first || is_given(c, use->object) ||
        pxf_kernel_given(c->step, object->extent) || !can_hold_picture(c, use->object) ||
        !may_start_as_input(c, use->object))
        return 0;
    const int32_t kind = pxf_kernel_object_is(c->kernel, use->object, PXF_VARIABLE_IMAGE);
    return ((kind * 2 + !object->kept + 1) * PXF_MAX_KERNEL_CALLS - call) * 2 + !use->written;
}

static int32_t best(const role_choice *c,
                    int32_t (*score)(const role_choice *, int32_t, const pxf_kernel_use *))
{
    int32_t chosen = -1, highest = 0;
    for (int32_t call = 0; call < c->kernel->call_count; call++) {
        const pxf_kernel_entry *entry = &c->kernel->entries[c->kernel->calls[call]];
        for (int32_t i = 0; i < entry->compiled.variable_count; i++) {
            const int32_t points = score(c, call, &entry->uses[i]);
            if (points > highest) {
                highest = points;
                chosen = entry->uses[i].object;
            }
        }
    }
    return chosen;
}

/* Whether it is one call with no state and no sizes of its own. Its first objects are its
 * variables. */
static bool is_plain(const role_choice *c)
{
    bool plain = c->kernel->call_count == 1 && !c->kernel->renames;
    for (int32_t i = 0; i < c->kernel->object_count; i++)
        plain &=
            !c->kernel->objects[i].kept && !pxf_kernel_given(c->step, c->kernel->objects[i].extent);
    return plain;
}

static pxf_status choose(role_choice *c, pxf_arena *arena, pxf_error *error)
{
    const pxf_kernel_step *kernel = c->kernel;
    if (is_plain(c)) {
        bool *given = pxf_arena_alloc(arena, (size_t)kernel->object_count + 1, sizeof *given);
        if (!given)
            return pxf_fail_memory(error, "a kernel");
        for (int32_t i = 0; i < kernel->object_count; i++)
            given[i] = is_given(c, i) || pxf_kernel_own_length(c->step, i, c->pixels);
        c->roles = pxf_roles_choose(&kernel->entries->compiled, given, kernel->fixed);
        if (c->roles.output >= 0 && !pxf_kernel_own_length(c->step, c->roles.output, c->pixels))
            return PXF_OK;
    }
    c->roles = kernel->fixed;
    if (c->roles.output < 0)
        c->roles.output = best(c, score_result);
    if (c->roles.input < 0)
        c->roles.input = best(c, score_input);
    return PXF_OK;
}

pxf_status pxf_kernel_choose_roles(const pxf_lowering *l, pxf_roles *roles, pxf_error *error)
{
    const pxf_kernel_step *kernel = l->step->state;
    role_choice c = {l->step, kernel, (int64_t)l->picture->width * l->picture->height, {-1, -1}};
    PXF_TRY(choose(&c, pxf_graph_arena(l->graph), error));
    *roles = c.roles;
    bool writes = roles->output >= 0;
    for (int32_t i = 0; i < kernel->object_count; i++)
        writes |= kernel->objects[i].written;
    if (!writes)
        return pxf_fail(error, PXF_ERROR_KERNEL, "%s writes no image or buffer",
                        pxf_kernel_label(kernel));
    if (roles->input >= 0 && is_given(&c, roles->input))
        return pxf_step_fail(l->step, KERNEL_INPUT, error, "%s cannot be both the input and given",
                             kernel->objects[roles->input].name);
    return PXF_OK;
}
