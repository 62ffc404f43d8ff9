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

static void move_to(writer *self, const view_piece *piece)
{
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

static void put_redirected(writer *self, const char *text)
{
    g_autoptr(GRegex) input = self->entry ? g_regex_new(INPUT_PATTERN, G_REGEX_RAW, 0, NULL) : NULL;
    g_autofree char *changed =
        input ? g_regex_replace_eval(input, text, -1, 0, 0, replace_input, self->entry, NULL)
              : NULL;
    put(self, changed ? changed : text);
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
    move_to(self, piece);
    if (self->name) {
        put(self, self->name);
        put(self, start[0] ? " = " : " =");
    }
    put_redirected(self, start);
    self->open = true;
    self->bare = !start[0];
}

static void add_step(writer *self, const view_piece *step)
{
    if (!self->bare)
        put(self, " |");
    if (!self->bare || self->name || self->placed)
        move_to(self, step);
    put_redirected(self, step->text);
    self->bare = false;
}

char *view_script_statements(const GArray *pieces, bool placed)
{
    writer self = {.pieces = pieces, .text = g_string_new(""), .placed = placed};
    for (guint i = 0; i < pieces->len; i++) {
        const view_piece *piece = piece_at(pieces, i);
        if (piece->kind == VIEW_VARIABLE || (piece->kind == VIEW_SEQUEL && !self.name))
            continue;
        if (piece->kind != VIEW_STEP || !self.open)
            begin_statement(&self, i);
        if (piece->kind == VIEW_STEP)
            add_step(&self, piece);
    }
    end_statement(&self, true);
    g_free(self.name);
    g_free(self.entry);
    return g_string_free(self.text, FALSE);
}
