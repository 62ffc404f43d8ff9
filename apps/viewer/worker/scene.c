#include "worker/scene.h"

#include <string.h>

static pxf_status measure(view_scene *scene, pxf_error *error)
{
    view_build *build = scene->build;
    const pxf_preview_info *info;
    const pxf_status status = pxf_chain_preview(build->chain, &scene->source->image,
                                                &scene->options, &scene->preview, &info, error);
    GHashTableIter each;
    g_hash_table_iter_init(&each, build->steps);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        view_built_step *step = value;
        const pxf_step_sizes *sizes = pxf_chain_step_sizes(build->chain, step->index);
        if (sizes && sizes->input_width)
            step->sizes = *sizes;
    }
    scene->info = status == PXF_OK ? *info : (pxf_preview_info){0};
    return status;
}

static bool has_picture(const pxf_chain *chain, const char *name)
{
    const pxf_picture_info *picture;
    for (int32_t i = 0; (picture = pxf_chain_picture(chain, i)); i++)
        if (g_strcmp0(picture->name, name) == 0)
            return true;
    const pxf_read_info *read;
    for (int32_t i = 0; (read = pxf_chain_read(chain, i)); i++)
        if (strcmp(read->name, name) == 0)
            return name[0] == '$';
    return strcmp(name, "$input") == 0;
}

pxf_status view_scene_survey(view_scene *scene, pxf_error *error)
{
    const view_request *request = scene->request;
    const view_source *source = scene->source;
    view_build *build = scene->build;
    /* As in `pixfuse run`, each frame of a video has its own draws. */
    scene->options = (pxf_run_options){.size = sizeof scene->options,
                                       .time = source->moment.time,
                                       .frame = source->moment.frame,
                                       .time_passes = true,
                                       .seed = &request->subject.seed,
                                       .index = source->video ? (uint64_t)source->moment.frame : 0};
    scene->preview = (pxf_preview){.size = sizeof scene->preview};
    pxf_chain_set_input_colours(build->chain, source->colours);
    pxf_status status = measure(scene, error);
    build->width = scene->info.width;
    build->height = scene->info.height;
    const view_built_step *cropping = g_hash_table_lookup(build->steps, &request->before_step);
    if (cropping && cropping->index >= 0)
        scene->preview.before_step = cropping->index + 1;
    else if (request->picture && has_picture(build->chain, request->picture))
        scene->options.picture = request->picture;
    if (scene->preview.before_step || scene->options.picture)
        status = measure(scene, error);
    scene->preview.pointer = request->has_pointer ? &request->pointer : NULL;
    scene->extent = (view_extent){scene->info.width, scene->info.height,
                                  scene->info.is_turned ? 1 / source->aspect : source->aspect};
    return status;
}

/* A first step that makes the picture is part of "before". */
static int32_t first_filtering_step(const view_scene *scene)
{
    const pxf_chain *chain = scene->build->chain;
    const pxf_filter_info *first = pxf_chain_filter(chain, 0);
    /* In a graph, a source may be only a branch beside the input. */
    return first && strcmp(first->group, "source") == 0 &&
           !(scene->request->subject.input && pxf_chain_picture(chain, 1));
}

pxf_status view_scene_begin(const view_scene *scene, int32_t side, pxf_preview preview,
                            pxf_error *error)
{
    if (side == VIEW_BEFORE) {
        preview.geometry_from = first_filtering_step(scene) + 1;
        preview.overview = NULL;
    }
    return pxf_chain_preview(scene->build->chain, &scene->source->image, &scene->options, &preview,
                             NULL, error);
}

static void add_text(GString *key, char *text)
{
    g_string_append_printf(key, "%s\n", text ? text : "");
    pxf_free(text);
}

char *view_scene_key(const view_scene *scene, int32_t side)
{
    const view_request *request = scene->request;
    const pxf_chain *chain = scene->build->chain;
    const pxf_pointer *pointer = &request->pointer;
    const bool timed = side == VIEW_AFTER || pxf_chain_uses(chain) & PXF_USES_CLOCK;
    GString *key = g_string_new(scene->options.picture);
    g_string_append_printf(key, " %d %d %" G_GINT64_FORMAT " %a\n", scene->preview.before_step,
                           scene->build->serial, scene->source->changes,
                           timed ? scene->options.time : 0);
    if (side == VIEW_AFTER && request->has_pointer)
        g_string_append_printf(key, "%a %a %a %a %a %a %d %d\n", pointer->at.x, pointer->at.y,
                               pointer->held_at.x, pointer->held_at.y, pointer->pressed_at.x,
                               pointer->pressed_at.y, pointer->is_held, pointer->is_new);
    const pxf_param_info *variable;
    for (int32_t i = 0; (variable = pxf_chain_param(chain, PXF_VARIABLES, i)); i++)
        add_text(key, pxf_chain_get_text(chain, PXF_VARIABLES, variable->name));
    const pxf_step_sizes *sizes;
    for (int32_t i = 0; (sizes = pxf_chain_step_sizes(chain, i)); i++) {
        const bool shows = side == VIEW_AFTER || i < first_filtering_step(scene) ||
                           strcmp(pxf_chain_filter(chain, i)->group, "geometry") == 0;
        g_string_append_printf(key, "%dx%d ", sizes->width, sizes->height);
        if (sizes->width && shows)
            add_text(key, pxf_chain_text(chain, i));
    }
    return g_string_free(key, FALSE);
}
