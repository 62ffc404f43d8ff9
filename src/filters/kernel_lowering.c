/* A kernel in the graph: stores in the forms that it declares, a foreign pass, and a load. */
#include "filters/kernel.h"
#include "filters/maths.h"
#include "kernels/values.h"

#include <string.h>

/* It lives in the graph's arena, as does all that it points at but the entry. */
typedef struct kernel_pass {
    pxf_foreign foreign;
    pxf_entry *entry;
    pxf_launch launch;
    pxf_argument *arguments;
    int32_t output;
    /* For each of the pass's inputs: the variable that gets it, and whether it is the step's. */
    int32_t input_count, receivers[PXF_MAX_FOREIGN_INPUTS];
    bool is_step_input[PXF_MAX_FOREIGN_INPUTS];
    int32_t slots[PXF_MAX_FOREIGN_INPUTS];
} kernel_pass;

static pxf_status run_pass(const pxf_foreign *foreign, struct pxf_queue *queue,
                           const pxf_view *inputs, const pxf_view *output, const pxf_clock *clock,
                           pxf_error *error)
{
    const kernel_pass *pass = (const kernel_pass *)foreign;
    pxf_launch launch = pass->launch;
    launch.clock = *clock;
    for (int32_t i = 0; i < pass->input_count; i++)
        pass->arguments[pass->receivers[i]].from = &inputs[i];
    pass->arguments[pass->output].to = output;
    return pxf_entry_launch(pass->entry, queue, &launch, error);
}

/* By the order of the choices. NULL if the option is not given. */
static const pxf_image *chosen_texel(const pxf_step *step, int32_t param, pxf_image *texel)
{
    static const pxf_layout layouts[] = {PXF_GRAY, PXF_RGB, PXF_BGR, PXF_RGBA, PXF_BGRA};
    if (!step->values[param].given)
        return NULL;
    size_t choice = (size_t)pxf_step_choice(step, param);
    *texel = (pxf_image){.type = (pxf_type)(choice / PXF_COUNT(layouts)),
                         .layout = layouts[choice % PXF_COUNT(layouts)]};
    return texel;
}

static pxf_sampling chosen_sampling(const pxf_setting *value)
{
    enum { FILTERS = 2, ADDRESSES = 4 };
    pxf_sampling modes = {0};
    for (int32_t i = 0; value->given && i < (value->text ? 1 : value->item_count); i++) {
        int32_t choice = value->text ? value->choice : value->items[i].choice;
        if (choice < FILTERS)
            modes.filter = PXF_FILTER_NEAREST + choice;
        else if (choice < FILTERS + ADDRESSES)
            modes.address = PXF_ADDRESS_CLAMP + choice - FILTERS;
        else
            modes.normalized = true;
    }
    return modes;
}

static void flip_if_asked(const pxf_lowering *l, pxf_picture *picture)
{
    pxf_primitive flip = {.kind = PXF_STAGE_REMAP,
                          .remap = {.step = {1, -1}, .offset = {0, picture->height - 1}}};
    if (pxf_step_number(l->step, KERNEL_FLIP_Y) != 0)
        pxf_graph_apply(l->graph, &flip, picture, pxf_picture_channels(picture), picture->width,
                        picture->height);
}

/* An image of one channel reads as red, and one of two as red and green. */
static int32_t store(pxf_graph *graph, pxf_picture picture, const pxf_argument *argument)
{
    const pxf_image *shape = &argument->shape;
    if (argument->red_for_gray) {
        const pxf_value red = pxf_picture_luma(graph, &picture), zero = pxf_graph_const(graph, 0);
        picture = (pxf_picture){picture.width, picture.height, 3, false, {red, zero, zero}};
    }
    if (shape->layout == PXF_GRAY_ALPHA) {
        picture.channel[1] = picture.channel[picture.colours == 3];
        picture.colours = 1;
        picture.alpha = true;
    }
    return pxf_graph_store(graph, &picture, shape);
}

static pxf_picture load(pxf_graph *graph, int32_t slot, const pxf_argument *argument)
{
    pxf_picture picture = pxf_graph_load(graph, slot);
    if (argument->red_for_gray)
        return (pxf_picture){picture.width, picture.height, 1, false, {picture.channel[0]}};
    if (picture.colours == 1 && picture.alpha) {
        picture.channel[2] = pxf_graph_const(graph, 0);
        picture.colours = 3;
        picture.alpha = false;
    }
    return picture;
}

static bool suits_texture(const kernel_pass *pass, int32_t index)
{
    const pxf_variable *variable = &pass->entry->variables[index];
    pxf_variable plain = {0};
    const pxf_image *shape = &pass->arguments[index].shape;
    return variable->info.kind == PXF_VARIABLE_IMAGE &&
           pass->entry->dialect->format(variable, shape) ==
               pass->entry->dialect->format(&plain, shape);
}

static pxf_status add_input(const pxf_lowering *l, kernel_pass *pass, int32_t index,
                            const pxf_picture *second, pxf_error *error)
{
    if (pass->input_count == PXF_MAX_FOREIGN_INPUTS)
        return pxf_step_fail(l->step, -1, error, "a kernel takes at most %d images",
                             PXF_MAX_FOREIGN_INPUTS);
    int32_t input = pass->input_count++;
    pass->receivers[input] = index;
    pass->is_step_input[input] = !second;
    pass->foreign.input_is_texture[input] = suits_texture(pass, index);
    if (second)
        pass->slots[input] = store(l->graph, *second, &pass->arguments[index]);
    return PXF_OK;
}

static pxf_status shape_variable(const pxf_lowering *l, kernel_pass *pass, int32_t index,
                                 int32_t layout_param, int32_t width, int32_t height,
                                 pxf_error *error)
{
    const pxf_entry *entry = pass->entry;
    const pxf_variable *variable = &entry->variables[index];
    pxf_argument *argument = &pass->arguments[index];
    pxf_image texel, *shape = &argument->shape;
    *shape = (pxf_image){.width = width, .height = height};
    PXF_TRY(pxf_variable_texel(
        variable, layout_param < 0 ? NULL : chosen_texel(l->step, layout_param, &texel), shape,
        error));
    argument->red_for_gray =
        variable->info.kind == PXF_VARIABLE_IMAGE && shape->layout == PXF_GRAY &&
        !pxf_gpu_has_format(entry->queue->gpu, shape, entry->dialect->format(variable, shape));
    if (argument->red_for_gray)
        shape->layout = PXF_RGBA;
    return PXF_OK;
}

static pxf_status add_second_image(const pxf_lowering *l, kernel_pass *pass, int32_t index,
                                   pxf_error *error)
{
    const int32_t param = ((const pxf_kernel_step *)l->step->state)->params[index];
    pxf_picture picture;
    PXF_TRY(pxf_step_picture(l, param, -1, &picture, error));
    const pxf_picture output = {.width = pass->launch.output.width,
                                .height = pass->launch.output.height};
    bool raw = pass->entry->variables[index].info.kind == PXF_VARIABLE_BUFFER;
    /* A kernel cannot ask a pointer for its size, so would read past a smaller image. */
    if (raw)
        PXF_TRY(pxf_step_match_size(l, param, -1, &picture, l->picture, error));
    if (index == pass->output)
        PXF_TRY(pxf_step_match_size(l, param, -1, &picture, &output, error));
    else
        PXF_TRY(shape_variable(l, pass, index, raw ? KERNEL_LAYOUT : -1, picture.width,
                               picture.height, error));
    flip_if_asked(l, &picture);
    return add_input(l, pass, index, &picture, error);
}

/* `layout` describes the output too, unless that is of another kind than the input. */
static int32_t output_layout_param(const pxf_step *step, const pxf_entry *entry, pxf_roles roles)
{
    if (step->values[KERNEL_OUT_LAYOUT].given)
        return KERNEL_OUT_LAYOUT;
    const pxf_variable *in = &entry->variables[roles.input < 0 ? roles.output : roles.input];
    const pxf_variable *out = &entry->variables[roles.output];
    return pxf_variables_alike(in, out) ||
                   (in->info.kind == PXF_VARIABLE_IMAGE && out->info.kind == PXF_VARIABLE_BUFFER)
               ? KERNEL_LAYOUT
               : -1;
}

static pxf_status bind_ends(const pxf_lowering *l, kernel_pass *pass, pxf_roles roles,
                            pxf_error *error)
{
    const pxf_step *step = l->step;
    const pxf_picture *picture = l->picture;
    const pxf_entry *entry = pass->entry;
    int32_t size[3];
    pxf_kernel_step_axes(step, KERNEL_SIZE, size);
    PXF_TRY(shape_variable(l, pass, roles.output, output_layout_param(step, entry, roles),
                           size[0] ? size[0] : picture->width, size[0] ? size[1] : picture->height,
                           error));
    pxf_image output = pass->launch.output = pass->launch.input =
        pass->arguments[roles.output].shape;
    pass->foreign.output_is_texture = suits_texture(pass, roles.output);
    pass->foreign.takes_textures = entry->dialect->textures_are_buffers;
    bool same_size = output.width == picture->width && output.height == picture->height;
    if (!same_size && pxf_step_integer(step, KERNEL_REPEAT) > 1)
        return pxf_step_fail(l->step, KERNEL_REPEAT, error,
                             "a kernel that changes the size cannot repeat");
    if (roles.input < 0)
        return PXF_OK;
    /* An image that ignores `layout` leaves it to the buffer beside it. */
    bool leaves_layout = entry->variables[roles.input].info.kind == PXF_VARIABLE_IMAGE &&
                         entry->variables[roles.output].info.kind == PXF_VARIABLE_BUFFER;
    PXF_TRY(shape_variable(l, pass, roles.input, leaves_layout ? -1 : KERNEL_LAYOUT, picture->width,
                           picture->height, error));
    pass->launch.input = pass->arguments[roles.input].shape;
    if (roles.input == roles.output && !pxf_shape_equal(&pass->launch.input, &output))
        return pxf_step_fail(l->step, same_size ? KERNEL_OUT_LAYOUT : KERNEL_SIZE, error,
                             "%s works in place, so cannot change the %s", entry->label,
                             same_size ? "layout" : "size");
    PXF_TRY(add_input(l, pass, roles.input, NULL, error));
    bool preloads = roles.input != roles.output && same_size &&
                    !pxf_kernel_step_given(step, roles.output) &&
                    pxf_variable_reads_itself(entry, roles.output);
    return preloads ? add_input(l, pass, roles.output, NULL, error) : PXF_OK;
}

static pxf_status bind_variable(const pxf_lowering *l, kernel_pass *pass, int32_t index,
                                pxf_error *error)
{
    const pxf_variable *variable = &pass->entry->variables[index];
    const pxf_setting *value = pxf_kernel_step_given(l->step, index);
    pxf_argument *argument = &pass->arguments[index];
    if (value && pxf_kernel_setting_is_image(variable, value))
        return add_second_image(l, pass, index, error);
    if (value && index == pass->output)
        return pxf_step_fail(l->step, -1, error, "%s holds the result, so takes no list",
                             variable->info.name);
    if (value) {
        argument->numbers = pxf_arena_copy(pxf_graph_arena(l->graph), value->numbers,
                                           (size_t)value->count, sizeof *value->numbers);
        argument->count = value->count;
        return argument->numbers ? PXF_OK : pxf_fail_memory(error, variable->info.name);
    }
    if (!argument->shape.width)
        argument->shape = pxf_variable_scratch(variable, &pass->entry->variables[pass->output],
                                               &pass->launch.output);
    return PXF_OK;
}

static void advise(pxf_step *step, pxf_roles roles)
{
    pxf_kernel_step *kernel = step->state;
    const pxf_entry *entry = &kernel->entry;
    if (step->has_advised)
        return;
    step->has_advised = true;
    pxf_text unset = {0};
    for (int32_t i = 0; i < entry->variable_count; i++) {
        const pxf_variable *variable = &entry->variables[i];
        if (kernel->params[i] && !pxf_kernel_step_given(step, i) && !variable->initial &&
            !variable->automatic && !variable->info.written && i != roles.input)
            pxf_text_printf(&unset, "%s%s", unset.length ? ", " : "", variable->info.name);
    }
    if (unset.length)
        pxf_log_write(&entry->log, PXF_LOG_NOTICE, "%s: not set, and so 0: %s", entry->label,
                      pxf_text_string(&unset));
    pxf_text_free(&unset);
    const int32_t *group = entry->info.group;
    if (group[0] * group[1] * group[2] == 1)
        pxf_log_write(&entry->log, PXF_LOG_NOTICE,
                      "%s has groups of 1x1, which leave most of a GPU idle. If it checks its "
                      "bounds or writes only images, try group=[16, 16]",
                      entry->label);
}

static pxf_status choose_roles(const pxf_lowering *l, pxf_roles *roles, pxf_error *error)
{
    const pxf_kernel_step *kernel = l->step->state;
    const pxf_entry *entry = &kernel->entry;
    bool *given = pxf_arena_alloc(pxf_graph_arena(l->graph), (size_t)entry->variable_count + 1,
                                  sizeof *given);
    if (!given)
        return pxf_fail_memory(error, entry->label);
    for (int32_t i = 0; i < entry->variable_count; i++)
        given[i] = pxf_kernel_step_given(l->step, i) != NULL;
    *roles = pxf_roles_choose(entry, given, kernel->fixed);
    if (roles->output < 0)
        return pxf_fail(error, PXF_ERROR_KERNEL, "%s writes no image or buffer", entry->label);
    if (roles->input >= 0 && given[roles->input])
        return pxf_step_fail(l->step, KERNEL_INPUT, error, "%s cannot be both the input and given",
                             entry->variables[roles->input].info.name);
    advise(l->step, *roles);
    return PXF_OK;
}

static pxf_status settle_alpha(const pxf_lowering *l, pxf_picture *result, pxf_error *error)
{
    enum { KEEP, DROP, INPUT };
    const pxf_picture *input = l->picture;
    bool same_size = result->width == input->width && result->height == input->height;
    int32_t choice = pxf_step_choice(l->step, KERNEL_ALPHA);
    if (choice < 0)
        choice = !input->alpha ? DROP : !result->alpha && same_size ? INPUT : KEEP;
    if (choice == INPUT && input->alpha && !same_size)
        return pxf_step_fail(l->step, KERNEL_ALPHA, error,
                             "the input's alpha does not fit a result of another size");
    if (choice != KEEP)
        result->alpha = choice == INPUT && input->alpha;
    if (choice == INPUT && input->alpha)
        result->channel[result->colours] = input->channel[input->colours];
    return PXF_OK;
}

static kernel_pass *create_pass(const pxf_lowering *l, int32_t output)
{
    pxf_kernel_step *kernel = l->step->state;
    pxf_arena *arena = pxf_graph_arena(l->graph);
    kernel_pass *pass = pxf_arena_alloc(arena, 1, sizeof *pass);
    pxf_argument *arguments =
        pxf_arena_alloc(arena, (size_t)kernel->entry.variable_count, sizeof *arguments);
    if (!pass || !arguments)
        return NULL;
    *pass = (kernel_pass){.foreign = {.api = kernel->entry.info.device->api,
                                      .label = kernel->entry.label,
                                      .run = run_pass},
                          .entry = &kernel->entry,
                          .launch = {.arguments = arguments,
                                     .sampling = chosen_sampling(&l->step->values[KERNEL_SAMPLER])},
                          .arguments = arguments,
                          .output = output};
    pxf_kernel_step_axes(l->step, KERNEL_GRID, pass->launch.grid);
    pxf_kernel_step_axes(l->step, KERNEL_GROUP, pass->launch.group);
    return pass;
}

pxf_status pxf_kernel_step_lower(const pxf_lowering *l, pxf_error *error)
{
    pxf_roles roles;
    PXF_TRY(choose_roles(l, &roles, error));
    kernel_pass *pass = create_pass(l, roles.output);
    if (!pass)
        return pxf_fail_memory(error, "a kernel");
    PXF_TRY(bind_ends(l, pass, roles, error));
    for (int32_t i = 0; i < pass->entry->variable_count; i++)
        PXF_TRY(bind_variable(l, pass, i, error));
    pxf_picture picture = *l->picture;
    flip_if_asked(l, &picture);
    for (int32_t round = 0; round < pxf_step_integer(l->step, KERNEL_REPEAT); round++) {
        for (int32_t i = 0; i < pass->input_count; i++)
            if (pass->is_step_input[i])
                pass->slots[i] = store(l->graph, picture, &pass->arguments[pass->receivers[i]]);
        picture = load(l->graph,
                       pxf_graph_foreign(l->graph, &pass->foreign, pass->slots, pass->input_count,
                                         &pass->launch.output),
                       &pass->arguments[pass->output]);
    }
    flip_if_asked(l, &picture);
    PXF_TRY(settle_alpha(l, &picture, error));
    *l->picture = picture;
    return PXF_OK;
}
