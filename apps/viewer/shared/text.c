#include "shared/text.h"

#include <stdbool.h>
#include <string.h>

static const char WORD_ENDS[] = " \t\r\n|()[],=;\"'";

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

static bool is_escape(const char *at)
{
    return at[0] == '\\' && (at[1] == '\\' || is_quote(at[1]));
}

static const char *skip_string(const char *at)
{
    char quote = *at++;
    while (*at && *at != quote)
        at += is_escape(at) ? 2 : 1;
    return at + (*at != 0);
}

const char *view_text_skip_blank(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n\f\v");
        if (!g_str_has_prefix(at, "//"))
            return at;
        at += strcspn(at, "\r\n");
    }
}

const char *view_text_skip(const char *at)
{
    return is_quote(*at) ? skip_string(at) : at + 1;
}

size_t view_text_word(const char *at)
{
    return strcspn(at, WORD_ENDS);
}

void view_text_advance(int32_t *line, int32_t *column, const char *from, const char *to)
{
    for (; from < to; from++) {
        *line += *from == '\n';
        *column = *from == '\n' ? 0 : *column + ((*from & 0xc0) != 0x80);
    }
}

char *view_text_first_value(const char *step)
{
    const char *at = strchr(step, '(');
    if (!at)
        return NULL;
    at = view_text_skip_blank(at + 1);
    const char *after = view_text_skip_blank(at + view_text_word(at));
    at = *after == '=' ? view_text_skip_blank(after + 1) : at;
    return view_text_unquote(*at == '[' ? view_text_skip_blank(at + 1) : at);
}

char *view_text_quote(const char *plain)
{
    GString *text = g_string_new("\"");
    for (; *plain; plain++) {
        if (*plain == '"' || *plain == '\\')
            g_string_append_c(text, '\\');
        g_string_append_c(text, *plain);
    }
    return g_string_free(g_string_append_c(text, '"'), FALSE);
}

char *view_text_unquote(const char *value)
{
    if (!is_quote(*value))
        return g_strndup(value, view_text_word(value));
    GString *text = g_string_new("");
    for (const char *at = value + 1; *at && *at != *value; at++) {
        at += is_escape(at);
        g_string_append_c(text, *at);
    }
    return g_string_free(text, FALSE);
}

char *view_text_shorten(const char *chain, const char *directory)
{
    g_autofree char *prefix = view_text_quote(directory);
    size_t length = strlen(prefix);
    prefix[length - 1] = '/';
    GString *text = g_string_new("");
    for (const char *at = chain, *end; *at; at = end) {
        end = view_text_skip(at);
        /* A name that began with $ would be taken for a bound image. */
        if (g_str_has_prefix(at, prefix) && !strchr("$/\"", at[length])) {
            g_string_append_c(text, '"');
            at += length;
        }
        g_string_append_len(text, at, end - at);
    }
    g_autofree char *bytes = g_string_free(text, FALSE);
    return g_utf8_make_valid(bytes, -1);
}

void view_text_set(const char **field, const char *value)
{
    char *copy = g_strdup(value);
    g_free((char *)*field);
    *field = copy;
}
