/* The `pixfuse run` command that gives what the window shows. */
#ifndef VIEW_EXPORT_H
#define VIEW_EXPORT_H

#include "model/state.h"

typedef struct view_encoding {
    int32_t quality; /* 0: the default */
    bool lossless;
    const char *codec; /* NULL: the usual one */
} view_encoding;

/* The `pixfuse run` line that gives this result, for g_free. */
char *view_export_command(const view_session *session);

/* A name that the result can be saved under, for g_free. */
char *view_export_name(const view_session *session);

/* The words of the command that writes `path` and prints its progress, for g_strfreev. */
GStrv view_export_words(const view_session *session, const char *path,
                        const view_encoding *encoding);

/* One word of the shell, in valid UTF-8 whatever bytes it holds. For g_free. */
char *view_export_quote(const char *word);

#endif
