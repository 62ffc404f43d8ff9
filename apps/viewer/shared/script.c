/* Writes pieces as chain text. Where one text follows another, it does as pxf_chain_insert does. */
#include "shared/script.h"

#include "shared/text.h"

#include <string.h>

#define BLANK "(?:\\s|//.*)*"
#define NAME_PART "[^\\s|()\\[\\],=;\"']"

/* Group 1 is a `previous` that has no start, up to the end of its picture's name. */
static const char INPUT_PATTERN[] =
    "(previous" BLANK "\\(" BLANK "\\$" NAME_PART "+)" BLANK ",?" BLANK "\\)"
    "|(?<!" NAME_PART ")\\$input(?!" NAME_PART ")|\"\\$input\"|'\\$input'"
    "|(?:\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])*+'|//.*)(*SKIP)(*FAIL)";

typedef struct writer {
    const GArray *pieces;
    GString *text;
    bool placed;
    int32_t line, column;
    bool open, bare; /* a statement has begun; it has neither a start nor a step yet */
    char *name;      /* that statement's, or NULL */
    char *entry;     /* the picture that stands for `$input`, or NULL */
    int32_t parts;
    GString *comments;     /* in a file: what waits for the end of the line; else NULL */
    const view_piece *led; /* the latest piece whose lead has been written */
} writer;

static const view_piece *piece_at(const GArray *pieces, guint index)
{
    return &g_array_index(pieces, view_piece, index);
}

static void put(writer *self, const char *text)
{
    view_text_advance(&self->line, &self->column, text, text + strlen(text));
    g_string_append(self->text, text);
}

static bool is_at_line_start(const writer *self)
{
    const char *line = strrchr(self->text->str, '\n');
    line = line ? line + 1 : self->text->str;
    return !line[strspn(line, " \t")];
}

/* The text does not begin with an empty line. */
static void flush_comments(writer *self)
{
    put(self, self->comments->str + (!self->text->len && self->comments->str[0] == '\n'));
    g_string_truncate(self->comments, 0);
}

static void lead_to(writer *self, const view_piece *piece)
{
    const char *lead = self->led == piece ? "" : piece->lead;
    self->led = piece;
    if (!lead[0] && !self->comments->len) {
        put(self, is_at_line_start(self) ? "" : " ");
        return;
    }
    flush_comments(self);
    put(self, is_at_line_start(self) ? "" : "\n");
    put(self, lead + (lead[0] == '\n'));
}

static void add_trail(writer *self, const view_piece *piece)
{
    if (self->comments && piece->trail)
        g_string_append(self->comments, piece->trail);
}

static void move_to(writer *self, const view_piece *piece)
{
    if (self->comments) {
        lead_to(self, piece);
        return;
    }
    while (self->placed && self->line < piece->line)
        put(self, "\n");
    while (self->placed && self->line == piece->line && self->column < piece->column)
        put(self, " ");
    if (!self->placed && self->text->len)
        put(self, " ");
}

char *view_script_place(const view_piece *piece)
{
    writer self = {.text = g_string_new(""), .placed = true};
    move_to(&self, piece);
    put(&self, piece->text);
    return g_string_free(self.text, FALSE);
}

char *view_script_variables(const GArray *pieces, bool placed)
{
    writer self = {.text = g_string_new(""), .placed = placed};
    for (guint i = 0; i < pieces->len; i++) {
        if (piece_at(pieces, i)->kind != VIEW_VARIABLE)
            continue;
        move_to(&self, piece_at(pieces, i));
        put(&self, piece_at(pieces, i)->text);
        put(&self, ";");
    }
    return g_string_free(self.text, FALSE);
}

bool view_script_reads_input(const view_piece *piece)
{
    return g_regex_match_simple(INPUT_PATTERN, piece->text, G_REGEX_RAW, 0);
}

static gboolean replace_input(const GMatchInfo *match, GString *text, void *entry)
{
    g_autofree char *previous = g_match_info_fetch(match, 1);
    if (!previous || !previous[0])
        g_string_append(text, entry);
    else if (g_str_has_suffix(previous, "$input"))
        g_string_append_printf(text, "previous(%s, start=%s)", (char *)entry, (char *)entry);
    else
        g_string_append_printf(text, "%s, start=%s)", previous, (char *)entry);
    return FALSE;
}

static char *redirect(const writer *self, const char *text)
{
    if (!self->entry)
        return g_strdup(text);
    g_autoptr(GRegex) input = g_regex_new(INPUT_PATTERN, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(input, text, -1, 0, 0, replace_input, self->entry, NULL);
}

static void put_redirected(writer *self, const char *text)
{
    g_autofree char *changed = redirect(self, text);
    put(self, changed);
}

static bool is_defined(const GArray *pieces, const char *name)
{
    for (guint i = 0; i < pieces->len; i++) {
        g_autofree char *own = view_script_name(piece_at(pieces, i));
        if (strcmp(own, name) == 0)
            return true;
    }
    return false;
}

/* A statement with no name needs one if the next text starts from it. */
static char *name_part(writer *self, guint index)
{
    const GArray *pieces = self->pieces;
    while (++index < pieces->len && piece_at(pieces, index)->kind != VIEW_FIRST_HEAD)
        if (piece_at(pieces, index)->kind == VIEW_HEAD)
            return NULL;
    while (index < pieces->len) {
        g_autofree char *name = g_strdup_printf("$part%d", ++self->parts);
        if (!is_defined(pieces, name))
            return g_steal_pointer(&name);
    }
    return NULL;
}

static void end_statement(writer *self, bool last)
{
    if (self->open && self->bare)
        put(self, self->name ? " $input" : "$input");
    if (self->open && (self->name || !last))
        put(self, ";");
    self->open = false;
}

/* The piece is a head, or the first step of all. */
static void begin_statement(writer *self, guint index)
{
    const view_piece *piece = piece_at(self->pieces, index);
    const bool is_head = view_is_head(piece->kind);
    end_statement(self, false);
    g_autofree char *before = self->name;
    if (piece->kind == VIEW_FIRST_HEAD && before) {
        g_free(self->entry);
        self->entry = g_strdup(before);
    }
    g_autofree char *own = is_head ? view_script_name(piece) : NULL;
    self->name = own && own[0] ? g_steal_pointer(&own) : name_part(self, index);
    const char *start = piece->kind == VIEW_SEQUEL ? before
                        : is_head                  ? view_script_start(piece)
                                                   : "";
    start = start[0] || !self->entry ? start : self->entry;
    /* A step that is off is read as part of the statement before, unless its own shows. */
    if (piece->kind == VIEW_HEAD && !start[0] && !self->name && index + 1 < self->pieces->len &&
        piece[1].off)
        start = "$input";
    move_to(self, piece);
    if (self->name) {
        put(self, self->name);
        put(self, start[0] ? " = " : " =");
    }
    put_redirected(self, start);
    if (is_head)
        add_trail(self, piece);
    self->open = true;
    self->bare = !start[0];
}

static void add_step(writer *self, const view_piece *step)
{
    if (self->comments) {
        lead_to(self, step);
        put(self, self->bare ? "" : "| ");
    } else {
        put(self, self->bare ? "" : " |");
        if (!self->bare || self->name || self->placed)
            move_to(self, step);
    }
    put_redirected(self, step->text);
    add_trail(self, step);
    self->bare = false;
}

static void add_comment(writer *self, const view_piece *step)
{
    g_autofree char *text = redirect(self, step->text);
    g_autoptr(GString) lines = g_string_new(text);
    g_string_replace(lines, "\r", "", 0);
    g_string_replace(lines, "\n", "\n" VIEW_OFF_MARK, 0);
    g_string_append_printf(self->comments, "%s" VIEW_OFF_MARK "%s",
                           step->lead[0] ? step->lead : "\n", lines->str);
    add_trail(self, step);
}

static void add_piece(writer *self, guint index)
{
    const view_piece *piece = piece_at(self->pieces, index);
    if (piece->kind == VIEW_VARIABLE || (piece->kind == VIEW_SEQUEL && !self->name))
        return;
    if (piece->off) {
        add_comment(self, piece);
        return;
    }
    if (piece->kind != VIEW_STEP || !self->open)
        begin_statement(self, index);
    if (piece->kind == VIEW_STEP)
        add_step(self, piece);
}

static char *finish(writer *self)
{
    end_statement(self, true);
    if (self->comments)
        flush_comments(self);
    g_free(self->name);
    g_free(self->entry);
    return g_string_free(self->text, FALSE);
}

char *view_script_statements(const GArray *pieces, bool placed)
{
    writer self = {.pieces = pieces, .text = g_string_new(""), .placed = placed};
    for (guint i = 0; i < pieces->len; i++)
        add_piece(&self, i);
    return finish(&self);
}

static void add_variable(writer *self, const view_piece *variable)
{
    end_statement(self, false);
    lead_to(self, variable);
    put(self, variable->text);
    put(self, ";");
    add_trail(self, variable);
}

/* Whether a variable lies inside a statement, or after the last. It then has to go first. */
static bool is_astray(const GArray *pieces, guint index)
{
    bool follows = false;
    for (guint i = 0; i < index; i++)
        follows |= piece_at(pieces, i)->kind != VIEW_VARIABLE;
    while (index < pieces->len && piece_at(pieces, index)->kind == VIEW_VARIABLE)
        index++;
    const int32_t next = index < pieces->len ? piece_at(pieces, index)->kind : VIEW_STEP;
    return follows && next != VIEW_HEAD && next != VIEW_FIRST_HEAD;
}

char *view_script_file(const GArray *pieces)
{
    g_autoptr(GString) comments = g_string_new("");
    writer self = {.pieces = pieces, .text = g_string_new(""), .comments = comments};
    for (int32_t round = 0; round < 2; round++) {
        for (guint i = 0; i < pieces->len; i++) {
            if (piece_at(pieces, i)->kind == VIEW_VARIABLE && is_astray(pieces, i) == !round)
                add_variable(&self, piece_at(pieces, i));
            else if (round)
                add_piece(&self, i);
        }
    }
    return finish(&self);
}
