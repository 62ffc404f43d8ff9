/* A kernel in the graph: stores in the forms that it declares, a foreign pass, and a load. */
#include "filters/kernel_pass.h"
#include "filters/maths.h"
#include "kernels/element.h"

/* A pass while it is made. */
typedef struct pass_draft {
    const pxf_lowering *l;
    const pxf_kernel_step *kernel;
    pxf_kernel_pass *pass;
    const pxf_image *texels[2]; /* of the input's and the result's buffers; NULL for their own */
    pxf_image texel_room[2];
    bool probed; /* they were found, and hold only for buffers like the input's */
    pxf_picture seconds[PXF_MAX_FOREIGN_INPUTS];
    int32_t slots[PXF_MAX_FOREIGN_INPUTS];
    bool is_step_input[PXF_MAX_FOREIGN_INPUTS];
    pxf_error *error;
} pass_draft;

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
    for (int32_t i = 0; i < pxf_kernel_word_count(value); i++) {
        int32_t choice = pxf_kernel_word(value, i)->choice;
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

static bool suits_texture(const pass_draft *d, int32_t object)
{
    const pxf_kernel_dialect *dialect = d->kernel->entries->compiled.dialect;
    const pxf_variable *variable = pxf_kernel_variable_of(d->kernel, object);
    pxf_variable plain = {0};
    const pxf_image *shape = &d->pass->bindings[object].argument.shape;
    return variable->info.kind == PXF_VARIABLE_IMAGE &&
           dialect->format(variable, shape) == dialect->format(&plain, shape);
}

static pxf_status add_input(pass_draft *d, int32_t object, const pxf_picture *second)
{
    pxf_kernel_pass *pass = d->pass;
    if (pass->input_count == PXF_MAX_FOREIGN_INPUTS)
        return pxf_step_fail(d->l->step, -1, d->error, "a kernel takes at most %d images",
                             PXF_MAX_FOREIGN_INPUTS);
    int32_t input = pass->input_count++;
    pass->receivers[input] = object;
    pass->foreign.input_is_texture[input] = suits_texture(d, object);
    d->is_step_input[input] = !second;
    if (second)
        d->seconds[input] = *second;
    return PXF_OK;
}

static pxf_status shape_object(const pass_draft *d, int32_t object, const pxf_image *texel,
                               int32_t width, int32_t height)
{
    const pxf_entry *entry = &d->kernel->entries->compiled;
    const pxf_variable *variable = pxf_kernel_variable_of(d->kernel, object);
    pxf_argument *argument = &d->pass->bindings[object].argument;
    pxf_image *shape = &argument->shape;
    *shape = (pxf_image){.width = width, .height = height};
    PXF_TRY(pxf_variable_texel(variable, texel, shape, d->error));
    argument->red_for_gray =
        variable->info.kind == PXF_VARIABLE_IMAGE && shape->layout == PXF_GRAY &&
        !pxf_gpu_has_format(entry->queue->gpu, shape, entry->dialect->format(variable, shape));
    if (argument->red_for_gray)
        shape->layout = PXF_RGBA;
    return PXF_OK;
}

/* An image's own size, or else the step's. */
static pxf_picture size_of(const pass_draft *d, int32_t object)
{
    int32_t size[3];
    pxf_kernel_step_axes(d->l->step, object < 0 ? 0 : d->kernel->objects[object].extent,
                         KERNEL_SIZE, size);
    return (pxf_picture){.width = size[0] ? size[0] : d->l->picture->width,
                         .height = size[0] ? size[1] : d->l->picture->height};
}

static const pxf_image *second_texel(const pass_draft *d, int32_t object)
{
    const pxf_variable *second = pxf_kernel_variable_of(d->kernel, object);
    if (second->info.kind != PXF_VARIABLE_BUFFER || !d->texels[0])
        return NULL;
    if (!d->probed)
        return d->texels[0];
    const pxf_variable *input = pxf_kernel_variable_of(d->kernel, d->pass->roles.input);
    return pxf_variables_alike(second, input) &&
                   pxf_element_bytes(second) == pxf_element_bytes(input)
               ? d->texels[0]
               : NULL;
}

static pxf_status add_second_image(pass_draft *d, int32_t index)
{
    const pxf_lowering *l = d->l;
    const pxf_kernel_object *object = &d->kernel->objects[index];
    const pxf_picture own = size_of(d, index);
    pxf_picture picture;
    PXF_TRY(pxf_step_picture(l, object->param, -1, &picture, d->error));
    bool raw = pxf_kernel_object_is(d->kernel, index, PXF_VARIABLE_BUFFER);
    /* A kernel cannot ask a pointer for its size, so would read past a smaller image. */
    if (raw)
        PXF_TRY(pxf_step_match_size(l, object->param, -1, &picture, l->picture, d->error));
    if (index == d->pass->roles.output || pxf_kernel_given(l->step, object->extent))
        PXF_TRY(pxf_step_match_size(l, object->param, -1, &picture, &own, d->error));
    if (index != d->pass->roles.output)
        PXF_TRY(shape_object(d, index, second_texel(d, index), picture.width, picture.height));
    flip_if_asked(l, &picture);
    return add_input(d, index, &picture);
}

/* `layout` describes the output too, unless that is of another kind than the input. */
static const pxf_image *output_texel(const pass_draft *d)
{
    const pxf_roles roles = d->pass->roles;
    if (d->texels[1])
        return d->texels[1];
    const pxf_variable *in =
        pxf_kernel_variable_of(d->kernel, roles.input < 0 ? roles.output : roles.input);
    const pxf_variable *out = pxf_kernel_variable_of(d->kernel, roles.output);
    return pxf_variables_alike(in, out) ||
                   (in->info.kind == PXF_VARIABLE_IMAGE && out->info.kind == PXF_VARIABLE_BUFFER)
               ? d->texels[0]
               : NULL;
}

static bool keeps_size(const pass_draft *d)
{
    const pxf_image *output = &d->pass->launch.output;
    return output->width == d->l->picture->width && output->height == d->l->picture->height;
}

static pxf_status bind_result(const pass_draft *d)
{
    pxf_kernel_pass *pass = d->pass;
    const int32_t result = pass->roles.output;
    const pxf_picture size = size_of(d, result);
    pass->launch.output =
        (pxf_image){.width = size.width, .height = size.height, .layout = PXF_RGBA};
    if (result >= 0) {
        PXF_TRY(shape_object(d, result, output_texel(d), size.width, size.height));
        pass->launch.output = pass->bindings[result].argument.shape;
        pass->foreign.output_is_texture = suits_texture(d, result);
    }
    pass->launch.input = pass->launch.output;
    return PXF_OK;
}

static pxf_status bind_input(pass_draft *d)
{
    pxf_kernel_pass *pass = d->pass;
    const pxf_roles roles = pass->roles;
    if (roles.input < 0)
        return PXF_OK;
    /* An image that ignores `layout` leaves it to the buffer beside it. */
    bool leaves_layout = pxf_kernel_object_is(d->kernel, roles.input, PXF_VARIABLE_IMAGE) &&
                         roles.output >= 0 &&
                         pxf_kernel_object_is(d->kernel, roles.output, PXF_VARIABLE_BUFFER);
    PXF_TRY(shape_object(d, roles.input, leaves_layout ? NULL : d->texels[0], d->l->picture->width,
                         d->l->picture->height));
    pass->launch.input = pass->bindings[roles.input].argument.shape;
    if (roles.input == roles.output && !pxf_shape_equal(&pass->launch.input, &pass->launch.output))
        return pxf_step_fail(d->l->step, keeps_size(d) ? KERNEL_OUT_LAYOUT : KERNEL_SIZE, d->error,
                             "%s works in place, so cannot change the %s",
                             pxf_kernel_label(d->kernel), keeps_size(d) ? "layout" : "size");
    return add_input(d, roles.input, NULL);
}

/* The result starts as the input if it is asked to, or is read and is no state. */
static pxf_status preload_result(pass_draft *d)
{
    pxf_step *step = d->l->step;
    const int32_t result = d->pass->roles.output;
    const pxf_kernel_object *object = result < 0 ? NULL : &d->kernel->objects[result];
    const bool over = pxf_step_number(step, KERNEL_OVER) != 0;
    const char *hindrance = !object                                 ? "the kernel makes no picture"
                            : pxf_kernel_given(step, object->param) ? "it is given another start"
                            : !keeps_size(d)                        ? "it has another size"
                                                                    : NULL;
    if (hindrance && over)
        return pxf_step_fail(step, KERNEL_OVER, d->error,
                             "the result cannot start as the input: %s", hindrance);
    if (hindrance || result == d->pass->roles.input)
        return PXF_OK;
    const bool is_pointer = pxf_language_has_arguments(d->kernel->source.language) &&
                            pxf_kernel_object_is(d->kernel, result, PXF_VARIABLE_BUFFER);
    return over || (object->read_first && !object->kept && !is_pointer) ? add_input(d, result, NULL)
                                                                        : PXF_OK;
}

/* What gets no pixels is like the result, or else the input. */
static pxf_image scratch_shape(const pass_draft *d, int32_t object)
{
    const pxf_kernel_pass *pass = d->pass;
    const pxf_variable *variable = pxf_kernel_variable_of(d->kernel, object);
    const int32_t model = pass->roles.output >= 0 ? pass->roles.output : pass->roles.input;
    pxf_image shape = pass->roles.output >= 0 ? pass->launch.output : pass->launch.input;
    const pxf_picture size = size_of(d, variable->info.kind == PXF_VARIABLE_IMAGE ? object : -1);
    shape.width = size.width;
    shape.height = size.height;
    return pxf_variable_scratch(
        variable, model < 0 ? &(pxf_variable){0} : pxf_kernel_variable_of(d->kernel, model),
        &shape);
}

static pxf_status bind_object(pass_draft *d, int32_t index)
{
    const pxf_lowering *l = d->l;
    const pxf_variable *variable = pxf_kernel_variable_of(d->kernel, index);
    const pxf_setting *value = pxf_kernel_given(l->step, d->kernel->objects[index].param);
    pxf_kernel_binding *binding = &d->pass->bindings[index];
    pxf_argument *argument = &binding->argument;
    if (pxf_kernel_starts_as_picture(l->step, index))
        return add_second_image(d, index);
    if (value && index == d->pass->roles.output)
        return pxf_step_fail(l->step, -1, d->error, "%s holds the result, so takes no list",
                             variable->info.name);
    if (value)
        *argument = pxf_kernel_start(l->step, index);
    /* A value may change before the graph runs, but a file does not. */
    if (value && value->count) {
        argument->numbers = pxf_arena_copy(pxf_graph_arena(l->graph), value->numbers,
                                           (size_t)value->count, sizeof *value->numbers);
        if (!argument->numbers)
            return pxf_fail_memory(d->error, variable->info.name);
    }
    if (argument->shape.width || !pxf_variable_holds_pixels(variable))
        return PXF_OK;
    binding->length =
        pxf_kernel_own_length(l->step, index, (int64_t)l->picture->width * l->picture->height);
    if (!binding->length)
        argument->shape = scratch_shape(d, index);
    return PXF_OK;
}

static pxf_status bind_all(pass_draft *d)
{
    const size_t count = (size_t)d->kernel->object_count + 1;
    pxf_kernel_pass *pass = d->pass;
    pass->bindings = pxf_arena_alloc(pxf_graph_arena(d->l->graph), count, sizeof *pass->bindings);
    pass->input_count = 0;
    if (!pass->bindings)
        return pxf_fail_memory(d->error, "a kernel");
    PXF_TRY(bind_result(d));
    PXF_TRY(bind_input(d));
    PXF_TRY(preload_result(d));
    for (int32_t i = 0; i < d->kernel->object_count; i++)
        PXF_TRY(bind_object(d, i));
    return pxf_kernel_pass_lay_out(d->l, pass, d->error);
}

/* Binds all again if the kernel turns out to have other layouts than the usual. */
static pxf_status follow_probe(pass_draft *d)
{
    const pxf_launch *launch = &d->pass->launch;
    pxf_image input = launch->input, output = launch->output;
    PXF_TRY(pxf_kernel_pass_find_layouts(d->pass, &input.layout, &output.layout, d->error));
    if (input.layout == launch->input.layout && output.layout == launch->output.layout)
        return PXF_OK;
    d->probed = true;
    d->texel_room[0] = input;
    d->texels[0] = d->pass->roles.input < 0 ? NULL : &d->texel_room[0];
    if (!d->texels[1]) {
        d->texel_room[1] = output;
        d->texels[1] = &d->texel_room[1];
    }
    return bind_all(d);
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

/* Whether each round of `repeat` takes the last one's result. If not, they share one pass. */
static bool feeds_back(const pass_draft *d)
{
    bool feeds = false;
    for (int32_t i = 0; d->pass->roles.output >= 0 && i < d->pass->input_count; i++) {
        const int32_t index = d->pass->receivers[i];
        const pxf_kernel_object *object = &d->kernel->objects[index];
        feeds |= d->is_step_input[i] && !object->kept &&
                 (object->carried || index == d->pass->roles.output || !d->kernel->init_count);
    }
    return feeds;
}

static int32_t add_pass(pass_draft *d, const pxf_kernel_pass *pass, const pxf_picture *picture,
                        const pxf_image *output)
{
    for (int32_t i = 0; i < pass->input_count; i++)
        if (d->is_step_input[i] || !pass->continues)
            d->slots[i] = store(d->l->graph, d->is_step_input[i] ? *picture : d->seconds[i],
                                &pass->bindings[pass->receivers[i]].argument);
    return pxf_graph_foreign(d->l->graph, &pass->foreign, d->slots, pass->input_count, output);
}

static pxf_status make_picture(pass_draft *d)
{
    const pxf_lowering *l = d->l;
    const int32_t passes = feeds_back(d) ? d->pass->rounds : 1;
    if (passes > 1 && !keeps_size(d))
        return pxf_step_fail(l->step, KERNEL_REPEAT, d->error,
                             "a kernel that changes the size cannot repeat");
    d->pass->rounds /= passes;
    pxf_kernel_pass *later = pxf_arena_copy(pxf_graph_arena(l->graph), d->pass, 1, sizeof *later);
    if (!later)
        return pxf_fail_memory(d->error, "a kernel");
    later->continues = true;
    pxf_picture picture = *l->picture;
    flip_if_asked(l, &picture);
    for (int32_t i = 0; i < passes; i++)
        picture = load(l->graph, add_pass(d, i ? later : d->pass, &picture, &later->launch.output),
                       &later->bindings[later->roles.output].argument);
    flip_if_asked(l, &picture);
    PXF_TRY(settle_alpha(l, &picture, d->error));
    *l->picture = picture;
    return PXF_OK;
}

/* A pass runs only if the result needs it. So this one gives one pixel of 0, on which the picture
 * depends without changing. */
static void make_numbers(pass_draft *d)
{
    pxf_graph *graph = d->l->graph;
    pxf_picture *picture = d->l->picture, upright = *picture;
    const pxf_image pixel = {.width = 1, .height = 1, .layout = PXF_GRAY};
    flip_if_asked(d->l, &upright);
    pxf_picture zero = pxf_graph_load(graph, add_pass(d, d->pass, &upright, &pixel));
    const pxf_primitive spread = {
        .kind = PXF_STAGE_REMAP,
        .remap = {.padded = true, .extends = true, .edge = PXF_EDGE_CLAMP, .step = {1, 1}}};
    pxf_graph_apply(graph, &spread, &zero, 1, picture->width, picture->height);
    for (int32_t c = 0; c < pxf_picture_channels(picture); c++)
        picture->channel[c] =
            pxf_select(graph, zero.channel[0], zero.channel[0], picture->channel[c]);
}

pxf_status pxf_kernel_step_lower(const pxf_lowering *l, pxf_error *error)
{
    pxf_kernel_pass *pass = pxf_arena_alloc(pxf_graph_arena(l->graph), 1, sizeof *pass);
    if (!pass)
        return pxf_fail_memory(error, "a kernel");
    pass_draft d = {.l = l, .kernel = l->step->state, .pass = pass, .error = error};
    const pxf_entry *first = &d.kernel->entries->compiled;
    *pass = (pxf_kernel_pass){.foreign = {.api = first->info.device->api,
                                          .label = pxf_kernel_label(d.kernel),
                                          .takes_textures = first->dialect->textures_are_buffers,
                                          .run = pxf_kernel_pass_run},
                              .step = l->step,
                              .launch.sampling = chosen_sampling(&l->step->values[KERNEL_SAMPLER]),
                              .rounds = pxf_step_integer(l->step, KERNEL_REPEAT)};
    d.texels[0] = chosen_texel(l->step, KERNEL_LAYOUT, &d.texel_room[0]);
    d.texels[1] = chosen_texel(l->step, KERNEL_OUT_LAYOUT, &d.texel_room[1]);
    PXF_TRY(pxf_kernel_choose_roles(l, &pass->roles, error));
    pxf_kernel_advise(l->step, pass->roles);
    PXF_TRY(bind_all(&d));
    if (!d.texels[0])
        PXF_TRY(follow_probe(&d));
    if (pass->roles.output >= 0)
        return make_picture(&d);
    make_numbers(&d);
    return PXF_OK;
}
