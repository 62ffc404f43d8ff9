/* Taking the result out of the window: as a command, or as a file. */
#ifndef VIEW_EXPORT_H
#define VIEW_EXPORT_H

#include "model/state.h"

/* The `pixfuse run` line that gives this result, for g_free. */
char *view_export_command(const view_session *session);

/* A name that the result can be saved under, for g_free. */
char *view_export_name(const view_session *session);

/* Saves in the background, and tells the outcome in a notice. */
void view_export_save(view_session *session, const char *path);

/* One word of the shell, in valid UTF-8 whatever bytes it holds. For g_free. */
char *view_export_quote(const char *word);

#endif
