/* The pointer as a shader's mouse. Places are in the shown picture. */
#ifndef VIEW_POINTER_H
#define VIEW_POINTER_H

#include "model/state.h"

/* Whether a step has a mouse that no value sets. */
bool view_session_has_mouse(const view_session *session);

/* Whether the pointer has moved such a mouse, which no command can repeat. */
bool view_session_follows_pointer(const view_session *session);

void view_pointer_move(view_session *session, pxf_point at);
void view_pointer_press(view_session *session, pxf_point at);
void view_pointer_release(view_session *session);

/* As the next frame is to have it. A click is held for at least that one. */
pxf_pointer view_pointer_take(view_session *session);

#endif
