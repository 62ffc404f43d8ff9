/* Questions about files' names. */
#ifndef VIEW_PATHS_H
#define VIEW_PATHS_H

#include <stdbool.h>

/* Whether both exist and are one file. Either may be NULL. */
bool view_path_is_same(const char *a, const char *b);

/* In any case of letters. `extensions` is a pattern without the dot, such as "pfm|tiff?". */
bool view_path_has_extension(const char *path, const char *extensions);

/* A relative name of `path` from `folder`, with slashes, for g_free; NULL if there is none. */
char *view_path_from(const char *folder, const char *path);

#endif
