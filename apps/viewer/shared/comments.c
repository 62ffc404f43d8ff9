#include "shared/comments.h"

#include "shared/text.h"

#include <pixfuse/describe.h>
#include <string.h>

typedef struct gap_reader {
    GArray *pieces;
    guint next; /* the piece that follows the gap */
    const char *chain;
    bool finds_steps;
    GString *lead;
} gap_reader;

static const char *line_end(const char *at)
{
    return at + strcspn(at, "\r\n");
}

static const char *next_line(const char *at)
{
    at = line_end(at);
    at += *at == '\r';
    return at + (*at == '\n');
}

/* The end of the step at the start of `text`; NULL if its brackets are still open. */
static const char *step_end(const char *text)
{
    const char *at = text + view_text_word(text);
    if (*view_text_skip_blank(at) != '(')
        return at;
    for (int32_t depth = 0; *(at = view_text_skip_blank(at));) {
        depth += (*at == '(') - (*at == ')');
        at = view_text_skip(at);
        if (!depth)
            return at;
    }
    return NULL;
}

/* Adds the step that the comments from `at` hold, and returns their end; NULL if they are prose. */
static const char *read_step(gap_reader *self, const char *at, const char *end)
{
    view_piece piece = {.kind = VIEW_STEP, .off = true};
    const size_t mark = strlen(VIEW_OFF_MARK);
    g_autoptr(GString) text = g_string_new("");
    for (const char *line = at; line < end && g_str_has_prefix(line, VIEW_OFF_MARK);
         line = next_line(line), line += strspn(line, " \t")) {
        g_string_append(text, line > at ? "\n" : "");
        g_string_append_len(text, line + mark, line_end(line) - line - (gssize)mark);
        const char *rest = step_end(text->str);
        if (!rest)
            continue;
        g_autofree char *name = g_strndup(text->str, view_text_word(text->str));
        if (!pxf_filter_find(name) || *view_text_skip_blank(rest))
            return NULL;
        view_text_advance(&piece.line, &piece.column, self->chain, at + mark);
        piece.text = g_strndup(text->str, (size_t)(rest - text->str));
        piece.trail = g_strdup(rest);
        piece.lead = g_strdup(self->lead->str);
        g_string_truncate(self->lead, 0);
        g_array_insert_val(self->pieces, self->next++, piece);
        return line_end(line);
    }
    return NULL;
}

/* Leaves in `lead` what belongs to the next piece. */
static void read_gap(gap_reader *self, const char *at, const char *end)
{
    g_string_assign(self->lead, self->next ? "" : "\n");
    for (bool first = true;; first = false) {
        const size_t indent = MIN(strspn(at, " \t"), (size_t)(end - at));
        const char *mark = MIN(at + strspn(at, " \t\f\v|;"), end), *blank = mark;
        while (blank > at && strchr(" \t", blank[-1]))
            blank--;
        const char *stop = MIN(line_end(mark), end);
        if (first && self->next) {
            if (stop > mark)
                g_array_index(self->pieces, view_piece, self->next - 1).trail =
                    g_strndup(blank, (size_t)(stop - blank));
        } else {
            g_string_append_len(self->lead, at, (gssize)indent);
            const char *step = self->finds_steps ? read_step(self, mark, end) : NULL;
            if (!step)
                g_string_append_len(self->lead, mark, stop - mark);
            stop = step ? step : stop;
        }
        if (stop >= end)
            return;
        g_string_append_c(self->lead, '\n');
        at = next_line(stop);
    }
}

static GArray *split(const char *chain, bool finds_steps, GString *rest)
{
    const char *at = chain + (g_str_has_prefix(chain, "\xef\xbb\xbf") ? 3 : 0);
    gap_reader self = {view_script_split(chain), 0, at, finds_steps, rest};
    for (; self.next < self.pieces->len; self.next++) {
        read_gap(&self, at, chain + g_array_index(self.pieces, view_piece, self.next).offset);
        view_piece *piece = &g_array_index(self.pieces, view_piece, self.next);
        piece->lead = g_strdup(rest->str);
        at = chain + piece->offset + strlen(piece->text);
    }
    read_gap(&self, at, at + strlen(at));
    g_string_truncate(rest, strlen(g_strchomp(rest->str)));
    return self.pieces;
}

GArray *view_comments_split(const char *chain)
{
    g_autoptr(GString) rest = g_string_new("");
    GArray *pieces = split(chain, false, rest);
    if (pieces->len && rest->len) {
        view_piece *last = &g_array_index(pieces, view_piece, pieces->len - 1);
        view_text_set(&last->trail, g_string_prepend(rest, last->trail ? last->trail : "")->str);
    }
    return pieces;
}

GArray *view_comments_split_file(const char *chain, char **opening, char **closing)
{
    g_autoptr(GString) rest = g_string_new("");
    GArray *pieces = split(chain, true, rest);
    if (!pieces->len) {
        *opening = g_strconcat(rest->str + (rest->len > 0), rest->len ? "\n" : "", NULL);
        *closing = g_strdup("");
        return pieces;
    }
    view_piece *first = &g_array_index(pieces, view_piece, 0);
    const char *indent = strrchr(first->lead, '\n');
    *opening = g_strndup(first->lead + 1, (size_t)(indent - first->lead));
    *closing = g_strdup(rest->str);
    view_text_set(&first->lead, indent);
    return pieces;
}

char *view_comments_within(const char *text)
{
    GString *comments = g_string_new("");
    for (const char *at = text; *at;) {
        const bool comment = g_str_has_prefix(at, "//");
        const char *end = comment ? line_end(at) : view_text_skip(at);
        if (comment)
            g_string_append_len(g_string_append_c(comments, '\n'), at, end - at);
        at = end;
    }
    return g_string_free(comments, FALSE);
}
