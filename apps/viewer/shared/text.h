/* The little of the chain's syntax that the window needs while a chain does not load. */
#ifndef VIEW_TEXT_H
#define VIEW_TEXT_H

#include <glib.h>
#include <stdint.h>

/* Each returns where the next token begins, or where this string or byte ends. */
const char *view_text_skip_blank(const char *at);
const char *view_text_skip(const char *at);

/* The length of the word at `at`. */
size_t view_text_word(const char *at);

/* Moves a place, which counts from 0, over some text. */
void view_text_advance(int32_t *line, int32_t *column, const char *from, const char *to);

/* Each result is for g_free. */
char *view_text_first_value(const char *step); /* NULL if it has none */
char *view_text_quote(const char *plain);
char *view_text_unquote(const char *value); /* a string or a word at the start of `value` */

/* The text as it is shown: in valid UTF-8, with file names in `directory` written without it. */
char *view_text_shorten(const char *chain, const char *directory);

/* Replaces an owned string with a copy of `value`, which may be NULL. */
void view_text_set(const char **field, const char *value);

#endif
