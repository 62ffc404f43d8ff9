/* Which files a session watches, and what it does when one is saved. */
#ifndef VIEW_RELOAD_H
#define VIEW_RELOAD_H

#include "model/state.h"

/* A chain file's text, for g_free; NULL, with a notice, if it cannot be read. */
char *view_session_read_chain(view_session *session, const char *file);

/* Why nothing may be saved there, or NULL. Chain files may be replaced. */
const char *view_session_guard(const view_session *session, const char *path);

void view_session_reload(view_session *session);
void view_session_file_changed(void *session, const char *path);

/* Watches the input, the chain files and what the steps name; also what `outline` lists. */
void view_session_watch(view_session *session, const view_outline *outline);

#endif
