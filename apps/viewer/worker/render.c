#include "worker/render.h"

#include <math.h>
#include <stdio.h>

/* Enough for a histogram. */
static const double OVERVIEW_PIXELS = 1 << 17;

/* One try at a scene. */
typedef struct rendering {
    view_renderer *renderer;
    const view_scene *scene;
    view_viewport port;
    pxf_preview preview;
    pxf_image input, overview;
    bool wanted[VIEW_SIDES];
    pxf_colours *colours[VIEW_SIDES];
    double milliseconds; /* of its passes */
    int64_t start;
    double patience; /* see view_haste_patience */
    view_result *result;
    view_wire *wire;
    pxf_error *error;
} rendering;

void view_renderer_clear(view_renderer *renderer)
{
    for (int32_t side = 0; side < VIEW_SIDES; side++) {
        g_free(renderer->sent[side].key);
        pxf_free(renderer->sent[side].colours);
    }
    view_reductions_clear(&renderer->reductions);
    view_memory_forget(&renderer->memory);
}

static int32_t channels_of(pxf_layout layout)
{
    return layout == PXF_GRAY                         ? 1
           : layout == PXF_GRAY_ALPHA                 ? 2
           : layout == PXF_RGBA || layout == PXF_BGRA ? 4
                                                      : 3;
}

static void note_passes(rendering *r, int32_t side)
{
    pxf_chain *chain = r->scene->build->chain;
    view_result *result = r->result;
    int32_t count = 0;
    while (pxf_chain_pass(chain, count))
        r->milliseconds += pxf_chain_pass(chain, count++)->milliseconds;
    if (side != VIEW_AFTER)
        return;
    result->pass_count = count;
    result->passes = view_wire_own(r->wire, g_new(view_pass, count + 1));
    for (int32_t i = 0; i < count; i++) {
        const pxf_pass_info *pass = pxf_chain_pass(chain, i);
        result->passes[i] = (view_pass){view_wire_own(r->wire, g_strdup(pass->steps)),
                                        pass->device->id, pass->milliseconds};
    }
    result->compilations = pxf_device_compilations(pxf_chain_device(chain));
}

static pxf_status recall(const rendering *r)
{
    pxf_chain *chain = r->scene->build->chain;
    if (pxf_chain_uses(chain) & PXF_USES_PREVIOUS)
        return view_memory_recall(&r->renderer->memory, chain, &r->scene->source->moment, r->error);
    view_memory_forget(&r->renderer->memory);
    return PXF_OK;
}

/* Makes the options those of a tile, and the shape that of what is on the screen. */
static void keep_to_screen(const rendering *r, pxf_run_options *options, pxf_image *shape)
{
    const pxf_rect part = view_haste_part(&r->port, shape->width, shape->height);
    r->result->part = (view_part){part.x, part.y, shape->width, shape->height};
    options->full_width = r->input.width;
    options->full_height = r->input.height;
    options->output_x = part.x;
    options->output_y = part.y;
    shape->width = part.width;
    shape->height = part.height;
}

static double milliseconds_taken(const rendering *r)
{
    return (double)(g_get_monotonic_time() - r->start) / 1e3;
}

static bool gives_way(void *data)
{
    const rendering *r = data;
    return r->renderer->cancelled(r->renderer->user) && milliseconds_taken(r) >= r->patience;
}

static pxf_status make_side(rendering *r, int32_t side)
{
    const view_scene *scene = r->scene;
    pxf_chain *chain = scene->build->chain;
    pxf_error *error = r->error;
    pxf_run_options options = scene->options;
    pxf_image output;
    if (isfinite(r->patience)) {
        options.cancelled = gives_way;
        options.user = r;
    }
    if (view_scene_begin(scene, side, r->preview, error) || (side == VIEW_AFTER && recall(r)) ||
        pxf_chain_preview_colours(chain, scene->source->colours, &r->colours[side], error) ||
        pxf_chain_output_with(chain, &r->input, &options, &output, error))
        return error->status;
    if (r->result->is_draft)
        keep_to_screen(r, &options, &output);
    const pxf_type type = side == VIEW_BEFORE ? r->input.type : output.type;
    const view_shape shape = {output.width, output.height,
                              type == PXF_U10 ? PXF_U16 : (int32_t)type, channels_of(output.layout),
                              type == PXF_F32 && pxf_colours_are_linear(r->colours[side])};
    const int32_t slot = view_slot_of(side, r->result->is_draft, ~scene->request->shown_slots);
    const view_picture picture =
        view_slot_grow(&r->renderer->slots[slot], shape, !options.cancelled);
    if (!picture.pixels) {
        snprintf(error->message, sizeof error->message,
                 "there is not enough memory to show a picture of %dx%d", shape.width,
                 shape.height);
        return error->status = PXF_ERROR_MEMORY;
    }
    output = view_picture_image(&picture);
    if (pxf_chain_run_with(chain, &r->input, &output, &options, error) != PXF_OK)
        return error->status;
    r->result->shapes[side] = shape;
    if (side == VIEW_AFTER)
        view_picture_histogram(&picture, r->result->histogram);
    note_passes(r, side);
    return PXF_OK;
}

/* Colours that cannot be converted are shown as they are. */
static void send_look(rendering *r, int32_t side)
{
    view_sent *sent = &r->renderer->sent[side];
    view_result *result = r->result;
    const bool curved = result->shapes[side].linear;
    if (pxf_colours_equal(sent->colours, r->colours[side]) && sent->curved == curved)
        return;
    pxf_error error;
    if (view_look_create(r->colours[side], curved, &result->looks[side], &error) != PXF_OK)
        result->notice = view_wire_own(
            r->wire, g_strconcat("The samples are shown as sRGB: ", error.message, NULL));
    view_wire_own(r->wire, result->looks[side]);
    result->has_new_look[side] = true;
    pxf_free(sent->colours);
    sent->colours = g_steal_pointer(&r->colours[side]);
    sent->curved = curved;
}

static pxf_status make_sides(rendering *r)
{
    pxf_status status = PXF_OK;
    for (int32_t side = 0; side < VIEW_SIDES && status == PXF_OK; side++)
        status = r->wanted[side] ? make_side(r, side) : PXF_OK;
    for (int32_t side = 0; side < VIEW_SIDES; side++) {
        if (status != PXF_OK)
            r->result->shapes[side] = (view_shape){0};
        else if (r->wanted[side])
            send_look(r, side);
        g_clear_pointer(&r->colours[side], pxf_free);
    }
    return status;
}

static pxf_status make_drafts(rendering *r, double scale)
{
    const view_scene *scene = r->scene;
    view_reductions *reductions = &r->renderer->reductions;
    const pxf_image *input = &scene->source->image;
    double coarse = sqrt(OVERVIEW_PIXELS / ((double)input->width * input->height));
    const pxf_rect part = view_haste_part(&r->port, scene->extent.width, scene->extent.height);
    r->preview.scale = scale * scene->info.magnification;
    if (scene->info.uses_overview && input->data && coarse < MIN(r->preview.scale, 1) / 2 &&
        (part.width < scene->extent.width || part.height < scene->extent.height)) {
        if (view_reductions_get(reductions, scene->source, &coarse, &r->overview, r->error))
            return r->error->status;
        r->preview.overview = &r->overview;
    }
    if (view_reductions_get(reductions, scene->source, &r->preview.scale, &r->input, r->error))
        return r->error->status;
    r->result->is_draft = true;
    return make_sides(r);
}

/* It may be none at all, if the screen shows every pixel. */
static double choose_scale(const rendering *r)
{
    const view_scene *scene = r->scene;
    const double scale = scene->info.can_draft
                             ? view_haste_scale(&scene->build->haste, scene->request, &r->port,
                                                &scene->source->image)
                             : 0;
    const pxf_rect part = view_haste_part(&r->port, scene->extent.width, scene->extent.height);
    const bool is_whole = scale == 1 && scene->info.magnification >= 1 &&
                          part.width == scene->extent.width && part.height == scene->extent.height;
    if (is_whole)
        view_haste_note_draft(&scene->build->haste, scene->build->haste.exact_milliseconds);
    return is_whole ? 0 : scale;
}

/* Whatever stops a draft, the exact picture either gets past it or says what it is. */
static pxf_status make(rendering *r)
{
    view_haste *haste = &r->scene->build->haste;
    const double scale = choose_scale(r);
    rendering draft = *r;
    if (scale > 0 && make_drafts(&draft, scale) == PXF_OK) {
        view_haste_note_draft(haste, draft.milliseconds);
        return PXF_OK;
    }
    if (scale > 0)
        g_debug("no draft: %s", r->error->message);
    r->result->is_draft = false;
    r->start = g_get_monotonic_time();
    if (r->scene->info.can_draft)
        r->patience = view_haste_patience(haste, r->scene->request);
    const pxf_status status = make_sides(r);
    const bool was_slow = status == PXF_ERROR_CANCELLED && !r->scene->request->refines;
    if ((status == PXF_OK && r->wanted[VIEW_AFTER]) || was_slow)
        view_haste_note_exact(haste, milliseconds_taken(r));
    /* What is too large for the device can still be tuned and played as drafts. */
    if (status == PXF_ERROR_LIMIT)
        view_haste_note_exact(haste, INFINITY);
    return status;
}

pxf_status view_render(view_renderer *renderer, const view_scene *scene, view_result *result,
                       view_wire *wire, pxf_error *error)
{
    rendering r = {.renderer = renderer,
                   .scene = scene,
                   .port = scene->request->port,
                   .preview = scene->preview,
                   .input = scene->source->image,
                   .patience = INFINITY,
                   .result = result,
                   .wire = wire,
                   .error = error};
    r.port.picture = result->extent = scene->extent;
    char *keys[VIEW_SIDES] = {view_scene_key(scene, VIEW_AFTER),
                              scene->request->comparing ? view_scene_key(scene, VIEW_BEFORE)
                                                        : NULL};
    for (int32_t side = 0; side < VIEW_SIDES; side++)
        r.wanted[side] = keys[side] && g_strcmp0(keys[side], renderer->sent[side].key) != 0;
    /* The same frame of a chain that remembers may follow a reset. */
    r.wanted[VIEW_AFTER] |= (pxf_chain_uses(scene->build->chain) & PXF_USES_PREVIOUS) != 0;
    const pxf_status status = r.wanted[VIEW_AFTER] || r.wanted[VIEW_BEFORE] ? make(&r) : PXF_OK;
    pxf_chain_preview(scene->build->chain, NULL, NULL, NULL, NULL, NULL);
    for (int32_t side = 0; side < VIEW_SIDES; side++) {
        if (status == PXF_OK && r.wanted[side]) {
            g_free(renderer->sent[side].key);
            renderer->sent[side].key = result->is_draft ? NULL : g_steal_pointer(&keys[side]);
        }
        g_free(keys[side]);
    }
    result->is_shown = status == PXF_OK;
    return status;
}
