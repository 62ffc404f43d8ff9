/* What a chain's text holds between its pieces: comments, line ends, and steps that are switched
 * off. Such a step is a comment, "// off: blur(2)", so that any other reader passes over it. */
#ifndef VIEW_COMMENTS_H
#define VIEW_COMMENTS_H

#include "shared/script.h"

/* As view_script_split, with each piece's `lead` and `trail`. */
GArray *view_comments_split(const char *chain);

/* The same for a file, whose steps may be off. `opening` and `closing` get the lines before its
 * first piece and after its last, for g_free. */
GArray *view_comments_split_file(const char *chain, char **opening, char **closing);

/* Each comment inside a piece's text, after a line end. For g_free. */
char *view_comments_within(const char *text);

#endif
