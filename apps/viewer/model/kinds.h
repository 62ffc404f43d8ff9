/* What opening a file does with it. */
#ifndef VIEW_KINDS_H
#define VIEW_KINDS_H

#include <stdbool.h>

bool view_file_is_chain(const char *path);

/* The step that runs a kernel, a shader or a table, for g_free; NULL for any other file. */
char *view_file_step(const char *path);

#endif
