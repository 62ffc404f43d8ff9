/* The little of the chain's syntax that the window needs while a chain does not load. */
#ifndef VIEW_TEXT_H
#define VIEW_TEXT_H

#include <glib.h>
#include <stdint.h>

typedef struct view_piece {
    char *text;           /* one step, less the space and comments around it */
    int32_t line, column; /* from 0 */
} view_piece;

/* Cuts a chain at its bars, into view_piece. */
GArray *view_text_split(const char *chain);

/* Each result is for g_free. */
char *view_text_name(const char *step);
char *view_text_first_value(const char *step); /* NULL if it has none */
char *view_text_quote(const char *plain);
char *view_text_unquote(const char *value); /* a string or a word at the start of `value` */

/* The text as it is shown: in valid UTF-8, with file names in `directory` written without it. */
char *view_text_shorten(const char *chain, const char *directory);

/* Replaces an owned string with a copy of `value`, which may be NULL. */
void view_text_set(const char **field, const char *value);

#endif
