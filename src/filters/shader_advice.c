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
}

/* One notice for each file, about its first. */
static void mention_skips(pxf_step *step, const pxf_shader *shader,
                          const pxf_shader_schedule *schedule)
{
    for (int32_t i = 0; i < schedule->skipped_count; i++) {
        const char *path = shader->passes[schedule->skipped[i].pass].path;
        int32_t first = 0;
        while (shader->passes[schedule->skipped[first].pass].path != path)
            first++;
        if (!path || first != i)
            continue;
        pxf_text text = {0};
        explain_skip(shader, schedule, &schedule->skipped[i], &text);
        pxf_step_notify(step, SHADER_FILE, PXF_NOTICE_RESULT, "%s", pxf_text_string(&text));
        pxf_text_free(&text);
    }
}

static void mention_pictures(pxf_step *step, const pxf_step_shader *part,
                             const pxf_shader_schedule *schedule)
{
    const pxf_shader *shader = &part->shader;
    for (int32_t i = 0; i < schedule->surface_count; i++) {
        const pxf_shader_surface *surface = &schedule->surfaces[i];
        const pxf_shader_texture *texture = &shader->textures[surface->texture];
        const int32_t param = part->texture_params[surface->texture];
        const bool has_pixels = surface->place == PXF_SURFACE_PICTURE;
        if (!param || step->values[param].given || (has_pixels && !texture->stands_for))
            continue;
        pxf_step_notify(step, param, has_pixels ? PXF_NOTICE_REMARK : PXF_NOTICE_UNSET,
                        "%s: %s %s%s, and gets %s. Give it one with %s=\"FILE\" or %s=$name",
                        shader->label, texture->name,
                        texture->stands_for ? "is " : "has no picture",
                        texture->stands_for ? texture->stands_for : "",
                        has_pixels                                   ? "the input"
                        : texture->stands_for && texture->data.bytes ? "silence"
                                                                     : "zeros",
                        texture->name, texture->name);
    }
}

static void mention_values(pxf_step *step, const pxf_step_shader *part)
{
    const pxf_shader *shader = &part->shader;
    int32_t params[PXF_MAX_SHADER_ITEMS], count = 0;
    for (int32_t i = 0; i < shader->value_count; i++) {
        const pxf_shader_value *value = &shader->values[i];
        if (part->value_params[i] && value->is_declared && !value->initial &&
            !value->has_initialiser && !value->origin)
            params[count++] = part->value_params[i];
    }
    pxf_step_notify_unset(step, shader->label, params, count);
}

void pxf_shader_step_advise(pxf_step *step, pxf_step_shader *part,
                            const pxf_shader_schedule *schedule)
{
    uint64_t hash = PXF_HASH_SEED;
    for (int32_t i = 0; i < schedule->skipped_count; i++)
        hash = pxf_hash(hash, &schedule->skipped[i], sizeof *schedule->skipped);
    if (hash == part->advised)
        return;
    if (part->advised)
        pxf_step_withdraw_notices(step, SHADER_FILE);
    mention_skips(step, &part->shader, schedule);
    mention_pictures(step, part, schedule);
    if (!part->advised)
        mention_values(step, part);
    part->advised = hash;
}
