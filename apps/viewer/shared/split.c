/* Cuts a chain's text into pieces. */
#include "shared/script.h"
#include "shared/text.h"

#include <string.h>

typedef struct cutter {
    GArray *pieces;
    const char *placed; /* how far `place` has got */
    view_piece place;
    bool has_statement;
} cutter;

static void clear_piece(void *data)
{
    view_piece *piece = data;
    view_text_set(&piece->text, NULL);
    view_text_set(&piece->lead, NULL);
    view_text_set(&piece->trail, NULL);
}

GArray *view_script_pieces(void)
{
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(view_piece));
    g_array_set_clear_func(pieces, clear_piece);
    return pieces;
}

static void add_piece(cutter *self, view_piece_kind kind, const char *start, const char *end)
{
    view_text_advance(&self->place.line, &self->place.column, self->placed, start);
    self->place.offset += (int32_t)(start - self->placed);
    self->placed = start;
    self->place.kind = kind;
    self->place.text = g_strndup(start, (size_t)(end - start));
    g_array_append_val(self->pieces, self->place);
}

/* The end of the '=' that follows a name at `at`, or NULL. */
static const char *skip_naming(const char *at)
{
    const size_t length = view_text_word(at);
    const char *sign = view_text_skip_blank(at + length);
    return length && sign[0] == '=' && sign[1] != '=' ? sign + 1 : NULL;
}

static bool is_picture(const char *at)
{
    return (*at && strchr("$\"'", *at)) || (g_str_has_prefix(at, "previous") &&
                                            *view_text_skip_blank(at + strlen("previous")) == '(');
}

static bool is_cut(const char *at, bool at_bars)
{
    if (*at != '|' || !at_bars)
        return *at == ';';
    const char *next = view_text_skip_blank(at + 1);
    return !is_picture(next) && !skip_naming(next);
}

/* Where the text from `at` to the next cut ends, without the blank space before that. */
static const char *find_end(const char *at, bool at_bars)
{
    const char *end = at;
    for (int32_t depth = 0; *at && (depth > 0 || !is_cut(at, at_bars));
         at = view_text_skip_blank(end)) {
        depth += (*at == '(') - (*at == ')');
        end = view_text_skip(at);
    }
    return end;
}

/* Returns where the next statement may begin. */
static const char *cut_statement(cutter *self, const char *at)
{
    const char *named = skip_naming(at), *end = named ? named : at;
    if (named && *at != '$') {
        end = find_end(at, false);
        add_piece(self, VIEW_VARIABLE, at, end);
        return end;
    }
    if (is_picture(view_text_skip_blank(end)))
        end = find_end(view_text_skip_blank(end), true);
    if (end != at || self->has_statement)
        add_piece(self, self->has_statement ? VIEW_HEAD : VIEW_FIRST_HEAD, at, end);
    self->has_statement = true;
    /* Only a name may stand before a step without a bar; `$a = b = 1` is one mistake. */
    if (named == end && skip_naming(view_text_skip_blank(end))) {
        g_array_set_size(self->pieces, self->pieces->len - 1);
        end = find_end(view_text_skip_blank(end), true);
        add_piece(self, VIEW_HEAD, at, end);
    }
    while (*(at = view_text_skip_blank(end)) && *at != ';') {
        at = view_text_skip_blank(at + (*at == '|'));
        end = find_end(at, true);
        if (end != at)
            add_piece(self, VIEW_STEP, at, end);
    }
    return at;
}

GArray *view_script_split(const char *chain)
{
    const char *at = chain + (g_str_has_prefix(chain, "\xef\xbb\xbf") ? 3 : 0);
    cutter self = {
        .pieces = view_script_pieces(), .placed = at, .place.offset = (int32_t)(at - chain)};
    while (*(at = view_text_skip_blank(at)))
        at = *at == ';' ? at + 1 : cut_statement(&self, at);
    return self.pieces;
}

bool view_script_is_closed(const char *chain)
{
    bool closed = false;
    for (const char *at = chain; *(at = view_text_skip_blank(at)); at = view_text_skip(at))
        closed = *at == ';';
    return closed;
}

char *view_script_name(const view_piece *piece)
{
    const bool nameless = view_is_head(piece->kind) && !skip_naming(piece->text);
    return g_strndup(piece->text, nameless ? 0 : view_text_word(piece->text));
}

const char *view_script_start(const view_piece *head)
{
    const char *named = skip_naming(head->text);
    return named ? view_text_skip_blank(named) : head->text;
}
