/* A session's clock. */
#ifndef VIEW_PLAYER_H
#define VIEW_PLAYER_H

#include "model/state.h"

void view_session_play(view_session *session, bool on);
void view_session_seek(view_session *session, double time);
void view_session_step_frame(view_session *session, bool forward);

/* Goes back to the start, with nothing remembered and the mouse untouched. */
void view_session_reset(view_session *session);

/* Whether the input moves, or the chain may use the time or the last frame. */
bool view_session_has_time(const view_session *session);

/* Plans the next frame once one has arrived. */
void view_session_pace(view_session *session);

#endif
