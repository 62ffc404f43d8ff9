#include "model/pointer.h"

bool view_session_has_mouse(const view_session *session)
{
    return view_session_fills_in(session, (const char *[]){"mouse", NULL});
}

bool view_session_follows_pointer(const view_session *session)
{
    return session->has_pointed && view_session_has_mouse(session);
}

/* While it plays, the next frame is soon enough. */
static void tell_shader(view_session *session)
{
    session->has_pointed = true;
    if (!session->player.playing && view_session_has_mouse(session))
        view_session_request(session);
}

void view_pointer_move(view_session *session, pxf_point at)
{
    pxf_pointer *pointer = &session->pointer;
    const view_extent *picture = &session->port.picture;
    const pxf_point inside = {CLAMP(at.x, 0, picture->width), CLAMP(at.y, 0, picture->height)};
    if (!pointer->is_held && (inside.x != at.x || inside.y != at.y))
        return;
    pointer->at = inside;
    if (pointer->is_held)
        pointer->held_at = inside;
    tell_shader(session);
}

void view_pointer_press(view_session *session, pxf_point at)
{
    pxf_pointer *pointer = &session->pointer;
    pointer->is_held = pointer->was_pressed = pointer->is_new = true;
    view_pointer_move(session, at);
    pointer->pressed_at = pointer->at;
}

void view_pointer_release(view_session *session)
{
    session->pointer.is_held = false;
    tell_shader(session);
}

pxf_pointer view_pointer_take(view_session *session)
{
    pxf_pointer pointer = session->pointer;
    session->pointer.is_new = false;
    if (pointer.is_new && !pointer.is_held) {
        pointer.is_held = true;
        session->stale |= !session->player.playing;
    }
    return pointer;
}
