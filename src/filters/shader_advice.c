/* Notices for a shader that would otherwise seem to do nothing, or the wrong thing. */
#include "filters/shader.h"

#include <string.h>

static void explain_skip(const pxf_shader *shader, const pxf_shader_schedule *schedule,
                         const pxf_skipped_pass *skip, pxf_text *text)
{
    const pxf_shader_pass *pass = &shader->passes[skip->pass];
    const int32_t *frame = schedule->frame.size, *input = schedule->frame.pictures[shader->input];
    int32_t skipped = 0, all = 0;
    for (int32_t i = 0; i < shader->pass_count; i++)
        all += shader->passes[i].path == pass->path;
    for (int32_t i = 0; i < schedule->skipped_count; i++)
        skipped += shader->passes[schedule->skipped[i].pass].path == pass->path;
    if (skipped == all)
        pxf_text_printf(text, "%s does nothing: %.80s", pass->path, pass->name);
    else
        pxf_text_printf(text, "%s skips %d of its %d passes: %.80s", pass->path, skipped, all,
                        pass->name);
    if (skip->missing >= 0)
        pxf_text_printf(text, " reads %s, which no pass has saved",
                        shader->textures[skip->missing].name);
    else
        pxf_text_printf(text, " runs only WHEN %.200s", pass->condition.text);
    if (skip->missing < 0 && strstr(pass->condition.text, "OUTPUT"))
        pxf_text_printf(text, ", and here %dx%d is to become %dx%d (see scale= and size=)",
                        input[0], input[1], frame[0], frame[1]);
    if (skip->missing < 0 && strstr(pass->condition.text, "CHROMA"))
        pxf_text_add(text, ", and chroma has the picture's full size by now");
    pxf_text_add(text, "\n");
}

/* One notice for each file, about its first. */
static void list_skips(const pxf_shader *shader, const pxf_shader_schedule *schedule,
                       pxf_text *text)
{
    for (int32_t i = 0; i < schedule->skipped_count; i++) {
        const char *path = shader->passes[schedule->skipped[i].pass].path;
        int32_t first = 0;
        while (shader->passes[schedule->skipped[first].pass].path != path)
            first++;
        if (path && first == i)
            explain_skip(shader, schedule, &schedule->skipped[i], text);
    }
}

static void list_pictures(const pxf_step *step, const pxf_step_shader *part,
                          const pxf_shader_schedule *schedule, pxf_text *text)
{
    const pxf_shader *shader = &part->shader;
    for (int32_t i = 0; i < schedule->surface_count; i++) {
        const pxf_shader_surface *surface = &schedule->surfaces[i];
        const pxf_shader_texture *texture = &shader->textures[surface->texture];
        const int32_t param = part->texture_params[surface->texture];
        const bool has_pixels = surface->place == PXF_SURFACE_PICTURE;
        if (!param || step->values[param].given || (has_pixels && !texture->stands_for))
            continue;
        if (texture->stands_for)
            pxf_text_printf(text, "%s: %s is %s, and gets %s", shader->label, texture->name,
                            texture->stands_for,
                            has_pixels            ? "the input"
                            : texture->data.bytes ? "silence"
                                                  : "zeros");
        else
            pxf_text_printf(text, "%s: %s has no picture, and gets zeros", shader->label,
                            texture->name);
        pxf_text_printf(text, ". Give it one with %s=\"FILE\" or %s=$name\n", texture->name,
                        texture->name);
    }
}

static void list_values(const pxf_shader *shader, const pxf_given_numbers *given, pxf_text *text)
{
    int32_t count = 0;
    for (int32_t i = 0; i < shader->value_count; i++) {
        const pxf_shader_value *value = &shader->values[i];
        if (given[i].numbers || !value->is_declared || value->initial || value->has_initialiser ||
            value->origin)
            continue;
        if (!count++)
            pxf_text_printf(text, "%s: not set, and so 0", shader->label);
        pxf_text_printf(text, "%s %s", count > 1 ? "," : ":", value->name);
    }
    pxf_text_add(text, count ? "\n" : "");
}

void pxf_shader_step_advise(const pxf_step *step, pxf_step_shader *part,
                            const pxf_shader_schedule *schedule)
{
    uint64_t hash = PXF_HASH_SEED;
    for (int32_t i = 0; i < schedule->skipped_count; i++)
        hash = pxf_hash(hash, &schedule->skipped[i], sizeof *schedule->skipped);
    if (hash == part->advised)
        return;
    part->advised = hash;
    pxf_text text = {0};
    list_skips(&part->shader, schedule, &text);
    list_pictures(step, part, schedule, &text);
    list_values(&part->shader, schedule->frame.values, &text);
    for (const char *line = pxf_text_string(&text); strchr(line, '\n');
         line = strchr(line, '\n') + 1)
        pxf_log_write(&step->resolver->log, PXF_LOG_NOTICE, "%.*s", (int)strcspn(line, "\n"), line);
    pxf_text_free(&text);
}
