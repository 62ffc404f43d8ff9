#include "model/display.h"

#include "shared/text.h"

#include <string.h>

/* In milliseconds: between two moves of a drag, and two other changes. A kernel takes longer to
 * stop, so waits for a longer pause. */
enum { DRAG_PAUSE = 150, PAUSE = 40, KERNEL_PAUSES = 3 };

void view_session_show(view_session *session, const char *name)
{
    if (g_strcmp0(session->shown, name) == 0)
        return;
    view_text_set(&session->shown, name);
    view_session_request(session);
    session->tell(session->user, VIEW_NEWS_STATE);
}

const view_step *view_session_cropping(const view_session *session)
{
    const view_step *step = view_steps_find(&session->steps, session->selected, NULL);
    return step && !step->off && !step->failed && view_step_kind(step) == VIEW_STEP &&
                   strcmp(step->name, "crop") == 0
               ? step
               : NULL;
}

bool view_session_is_exact(const view_session *session)
{
    return !session->blank && !session->drafts[VIEW_AFTER].picture.pixels &&
           view_session_is_answered(session) && session->shows_result;
}

static gboolean refine(void *data)
{
    view_session *session = data;
    session->refiner = 0;
    view_session_request(session);
    session->refining = true;
    return G_SOURCE_REMOVE;
}

static bool runs_kernels(const view_session *session)
{
    for (guint i = 0; i < session->steps.list->len; i++) {
        const view_step *step = view_steps_at(&session->steps, i);
        if (!step->off && g_strv_contains((const char *[]){"kernel", "shader", NULL}, step->name))
            return true;
    }
    return false;
}

void view_session_refine_soon(view_session *session)
{
    const bool has_draft = session->drafts[VIEW_AFTER].picture.pixels ||
                           (session->comparing && session->drafts[VIEW_BEFORE].picture.pixels);
    if (!has_draft || session->stale || session->flight.active || session->player.playing ||
        session->refiner)
        return;
    const guint pause = session->dragging || session->pointer.is_held ? DRAG_PAUSE : PAUSE;
    session->refiner =
        g_timeout_add(pause * (runs_kernels(session) ? KERNEL_PAUSES : 1), refine, session);
}

static bool is_sound(view_extent extent)
{
    return extent.width > 0 && extent.height > 0 && extent.aspect > 1e-3 && extent.aspect < 1e3;
}

void view_display_take(view_session *session, const view_result *result)
{
    const view_part *part = &result->part;
    if (!is_sound(result->extent) || (result->is_draft && (part->width < 1 || part->height < 1)))
        return;
    session->port.picture = result->extent;
    for (int32_t side = 0; side < VIEW_SIDES; side++) {
        const int32_t slot = view_slot_of(side, result->is_draft, ~session->shown_slots);
        const view_picture made = view_slot_read(&session->link.slots[slot], result->shapes[side]);
        if (!made.pixels)
            continue;
        session->shown_slots ^= 1U << slot / 2;
        session->drafts[side] = result->is_draft ? (view_draft){made, *part} : (view_draft){0};
        if (!result->is_draft)
            *(side == VIEW_AFTER ? &session->after : &session->before) = made;
        if (!result->has_new_look[side])
            continue;
        g_free(session->looks[side]);
        session->looks[side] =
            result->looks[side] ? g_memdup2(result->looks[side], sizeof(view_look)) : NULL;
    }
}

char *view_display_describe(const view_session *session, int32_t side, double x, double y)
{
    static const char *const letters[] = {"", "Y", "YA", "RGB", "RGBA"};
    const view_picture *picture = side == VIEW_AFTER ? &session->after : &session->before;
    const view_shape shape = picture->shape;
    const view_extent extent = session->port.picture;
    const pxf_point point = view_viewport_point(&session->port, floor(x) + 0.5, floor(y) + 0.5);
    const double column = floor(point.x), row = floor(point.y);
    if (column < 0 || column >= extent.width || row < 0 || row >= extent.height)
        return g_strdup("");
    GString *text = g_string_new("");
    g_string_printf(text, "%.0f, %.0f ", column, row);
    if (session->drafts[side].picture.pixels || !view_shape_fills(shape, extent))
        return g_string_free(text, FALSE);
    const size_t index = (size_t)row * (size_t)shape.width + (size_t)column;
    const void *pixel = picture->pixels + index * view_picture_pixel_bytes(picture);
    for (int32_t c = 0; c < shape.channels; c++) {
        g_string_append_printf(text, "  %c ", letters[shape.channels][c]);
        if (shape.type == PXF_U8)
            g_string_append_printf(text, "%3d", ((const uint8_t *)pixel)[c]);
        else if (shape.type == PXF_U16)
            g_string_append_printf(text, "%5d", ((const uint16_t *)pixel)[c]);
        else
            g_string_append_printf(text, "%#.4g", ((const float *)pixel)[c]);
    }
    return g_string_free(text, FALSE);
}
