/* All that can be done to what the window shows, with no widget in sight. */
#ifndef VIEW_SESSION_H
#define VIEW_SESSION_H

#include "model/display.h"
#include "model/exchange.h"
#include "model/history.h"
#include "model/player.h"
#include "model/reload.h"

/* `program` is the viewer's own path, and must outlive the session. */
bool view_session_init(view_session *session, const char *program, const view_subject *subject);
void view_session_clear(view_session *session);

/* --- Changes, each of which can be undone --- */

/* All changes between these are one. */
void view_session_begin_drag(view_session *session);
void view_session_end_drag(view_session *session);

/* Appends steps, or those of "@FILE". False, with a notice, if that cannot be read. */
bool view_session_append(view_session *session, const char *chain);

/* Appends one step, selects it and shows the result. */
void view_session_add(view_session *session, const char *step);

/* The same as appending, for each -f. As in `pixfuse run`, one that ends with ";" only defines, and
 * the next goes on from the picture before it. */
bool view_session_append_all(view_session *session, const char *const *chains);

/* With no input, puts a test card first unless the chain makes a picture of its own. */
void view_session_add_stand_in(view_session *session);

/* Shows an image, video or camera; a kernel or a table is appended as a step, and a chain file
 * replaces the steps. */
void view_session_open(view_session *session, const char *path);
void view_session_open_chain(view_session *session, const char *path);

void view_session_retype(view_session *session, const char *chain);
void view_session_set(view_session *session, int32_t id, const char *name, const char *value);

/* Gives one step another text, in place of all its values. */
void view_session_rewrite(view_session *session, int32_t id, const char *text);

/* As view_steps_override. */
bool view_session_override(view_session *session, const char *key, const char *value);

void view_session_switch(view_session *session, int32_t id, bool on);
void view_session_move(view_session *session, int32_t id, int32_t by);
void view_session_remove(view_session *session, int32_t id);

/* --- Ways of looking --- */

void view_session_select(view_session *session, int32_t id);
void view_session_use_device(view_session *session, const char *device);
void view_session_compare(view_session *session, bool on);

#endif
