#include "chain/syntax.h"

#include "base/scan.h"
#include "chain/caret.h"
#include "filters/suggest.h"

#include <assert.h>
#include <string.h>

enum { MAX_LIST_DEPTH = 4, MAX_ARGUMENTS = 1024 };

typedef struct reader {
    pxf_chain_source source;
    size_t at;
    pxf_arena *arena;
    pxf_error *error;
    bool in_values; /* where a ';' ends nothing, and may be part of a file's name */
    bool one_value; /* is all that the text has */
    int32_t calls_left;
} reader;

static const char OPERATORS[] = "+-*/%<>=!&|^?:~";

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

/* 1 if the byte at `at` is a backslash that escapes the next. */
static size_t escape_at(pxf_chain_source source, size_t at)
{
    return at + 1 < source.length && source.bytes[at] == '\\' &&
           (source.bytes[at + 1] == '\\' || is_quote(source.bytes[at + 1]));
}

static bool sees(const reader *r, const char *prefix)
{
    return pxf_scan_prefix(r->source.bytes + r->at, r->source.length - r->at, prefix);
}

static bool at_end(const reader *r)
{
    return r->at == r->source.length;
}

static size_t space_ahead(const reader *r)
{
    return pxf_scan_space(r->source.bytes + r->at, r->source.length - r->at);
}

static void skip_blanks(reader *r)
{
    while (space_ahead(r) || sees(r, "//")) {
        if (space_ahead(r))
            r->at += space_ahead(r);
        else
            while (!at_end(r) && !sees(r, "\n") && !sees(r, "\r"))
                r->at++;
    }
}

static bool accept(reader *r, const char *mark)
{
    if (!sees(r, mark))
        return false;
    r->at += strlen(mark);
    skip_blanks(r);
    return true;
}

/* Word processors put these in place of straight quotes. */
static bool sees_curly_quote(const reader *r)
{
    return sees(r, "\u201c") || sees(r, "\u201d") || sees(r, "\u2018") || sees(r, "\u2019");
}

static size_t word_length(const reader *r)
{
    reader end = *r;
    while (!at_end(&end) && (uint8_t)end.source.bytes[end.at] > ' ' && !space_ahead(&end) &&
           !strchr("|()[],=\"'", end.source.bytes[end.at]) && !sees(&end, "//") &&
           !sees_curly_quote(&end) && (r->in_values || !sees(&end, ";")))
        end.at++;
    return end.at - r->at;
}

static pxf_status fail_at(const reader *r, size_t at, const char *message)
{
    pxf_error_set(r->error, PXF_ERROR_CHAIN, "%s", message);
    pxf_caret_point(r->error, r->source, at);
    return PXF_ERROR_CHAIN;
}

static pxf_status expected(const reader *r, const char *what)
{
    pxf_text message = {0};
    pxf_text_printf(&message, "expected %s, not ", what);
    if (at_end(r))
        pxf_text_add(&message, "the end of the text");
    else if (sees_curly_quote(r))
        pxf_text_add(&message, "a curly quote; write \" or '");
    else
        pxf_text_cite(&message, r->source.bytes + r->at, word_length(r) ? word_length(r) : 1);
    pxf_error_take(r->error, PXF_ERROR_CHAIN, &message);
    pxf_caret_point(r->error, r->source, r->at);
    return PXF_ERROR_CHAIN;
}

static pxf_status read_text(reader *r, size_t length, const char **text)
{
    *text = pxf_arena_string(r->arena, r->source.bytes + r->at, length);
    r->at += length;
    skip_blanks(r);
    return *text ? PXF_OK : pxf_fail_memory(r->error, "the chain");
}

static pxf_status read_word(reader *r, const char *what, const char **word)
{
    return word_length(r) ? read_text(r, word_length(r), word) : expected(r, what);
}

static pxf_status read_string(reader *r, pxf_setting *value)
{
    const char *bytes = r->source.bytes;
    size_t end = r->at + 1;
    for (; end < r->source.length && bytes[end] != bytes[r->at]; end++) {
        if (!bytes[end])
            return fail_at(r, end, "a string cannot hold a NUL");
        end += escape_at(r->source, end);
    }
    if (end == r->source.length)
        return fail_at(r, r->at, "this string has no closing quote");
    char *text = pxf_arena_alloc(r->arena, end - r->at, 1);
    if (!text)
        return pxf_fail_memory(r->error, "the chain");
    value->form = PXF_FORM_STRING;
    value->text = text;
    for (size_t i = r->at + 1; i < end; i++) {
        i += escape_at(r->source, i);
        *text++ = bytes[i];
    }
    r->at = end + 1;
    skip_blanks(r);
    return PXF_OK;
}

static pxf_status read_value(reader *r, int32_t depth, pxf_setting *value);

static pxf_status read_items(reader *r, int32_t depth, pxf_setting *list)
{
    pxf_setting *items = NULL;
    list->form = PXF_FORM_LIST;
    if (depth == MAX_LIST_DEPTH)
        return fail_at(r, list->at, "lists are nested too deeply");
    while (!accept(r, "]")) {
        list->items = items =
            pxf_arena_grow(r->arena, items, (size_t)list->item_count, sizeof *items);
        if (!items)
            return pxf_fail_memory(r->error, "the chain");
        PXF_TRY(read_value(r, depth + 1, &items[list->item_count++]));
        if (!accept(r, ",") && !sees(r, "]"))
            return expected(r, "',' or ']'");
    }
    return PXF_OK;
}

static bool sees_number(const reader *r)
{
    const size_t length = word_length(r);
    double number;
    return length && pxf_scan_number(r->source.bytes + r->at, length, &number) == length;
}

/* Moves past a name and its '=', if those are next. */
static pxf_status read_key(reader *r, const char **key)
{
    reader after = *r;
    const size_t length = word_length(r);
    after.at += length;
    skip_blanks(&after);
    *key = NULL;
    if (!length || !sees(&after, "=") || sees(&after, "==") ||
        strchr("<>!", r->source.bytes[r->at + length - 1]) || sees_number(r))
        return PXF_OK;
    PXF_TRY(read_word(r, "a name", key));
    accept(r, "=");
    return PXF_OK;
}

static bool sees_previous(const reader *r)
{
    reader after = *r;
    return pxf_scan_equal(r->source.bytes + r->at, word_length(r), "previous") &&
           accept(&after, "previous") && sees(&after, "(");
}

static pxf_status read_previous(reader *r, int32_t depth, pxf_setting *value)
{
    pxf_setting *items = pxf_arena_alloc(r->arena, 2, sizeof *items);
    const char *key;
    if (!items)
        return pxf_fail_memory(r->error, "the chain");
    if (depth == MAX_LIST_DEPTH)
        return fail_at(r, r->at, "this is nested too deeply");
    *value = (pxf_setting){
        .form = PXF_FORM_PREVIOUS, .text = "previous", .choice = -1, .items = items, .at = r->at};
    const bool in_values = r->in_values;
    r->in_values = accept(r, "previous") && accept(r, "(");
    if (!sees(r, "$"))
        return expected(r, "a picture's $name");
    PXF_TRY(read_value(r, depth + 1, &items[value->item_count++]));
    if (accept(r, ",") && !sees(r, ")")) {
        const size_t at = r->at;
        PXF_TRY(read_key(r, &key));
        if (key && strcmp(key, "start") != 0)
            return fail_at(r, at, "previous takes a picture's $name, and start");
        PXF_TRY(read_value(r, depth + 1, &items[value->item_count++]));
        accept(r, ",");
    }
    r->in_values = in_values;
    return accept(r, ")") ? PXF_OK : expected(r, "')'");
}

/* Whether arithmetic goes on past the next word. Other arithmetic is just a word, such as 1/3,
 * since only its parameter can tell it from a file's name. */
static bool sees_formula(const reader *r)
{
    reader after = *r;
    const size_t length = word_length(r);
    after.at += length;
    skip_blanks(&after);
    if (!length || sees(r, "$") || at_end(&after))
        return sees(r, "(");
    const char last = r->source.bytes[r->at + length - 1], next = after.source.bytes[after.at];
    if (!next || strchr(",)]", next) || (next == ';' && !r->in_values))
        return false;
    return next == '(' || strchr(OPERATORS, last) ||
           (next == '=' ? sees(&after, "==") : strchr(OPERATORS, next) != NULL);
}

/* Up to the end of the value, without the blanks before that. 0 if it has no proper end. */
static size_t formula_length(const reader *r, bool may_end_text)
{
    reader end = *r;
    size_t length = 0, depth = 0;
    for (; !at_end(&end); skip_blanks(&end)) {
        const char c = end.source.bytes[end.at];
        if (!c || is_quote(c))
            return 0;
        if (c == ';' || (!depth && strchr(",)]", c)))
            return depth ? 0 : length;
        depth += (c == '(') - (c == ')');
        length = ++end.at - r->at;
    }
    return may_end_text && !depth ? length : 0;
}

static pxf_status read_value(reader *r, int32_t depth, pxf_setting *value)
{
    *value = (pxf_setting){.form = PXF_FORM_WORD, .choice = -1, .at = r->at};
    if (accept(r, "["))
        return read_items(r, depth, value);
    if (!at_end(r) && is_quote(r->source.bytes[r->at]))
        return read_string(r, value);
    if (sees_previous(r))
        return read_previous(r, depth, value);
    size_t length = sees_formula(r) ? formula_length(r, !r->in_values || r->one_value) : 0;
    if (length) {
        value->form = PXF_FORM_FORMULA;
        return read_text(r, length, &value->text);
    }
    length = word_length(r);
    double number;
    if (length && pxf_scan_number(r->source.bytes + r->at, length, &number) == length) {
        value->form = PXF_FORM_NUMBER;
        value->count = 1;
        value->numbers = pxf_arena_copy(r->arena, &number, 1, sizeof number);
        if (!value->numbers)
            return pxf_fail_memory(r->error, "the chain");
    }
    return read_word(r, "a value", &value->text);
}

static pxf_status read_argument(reader *r, bool needs_key, pxf_call_argument *argument)
{
    *argument = (pxf_call_argument){.at = r->at};
    PXF_TRY(read_key(r, &argument->key));
    PXF_TRY(read_value(r, 0, &argument->value));
    if (needs_key && !argument->key)
        return fail_at(r, argument->at, "after a name=value, every value needs its name");
    if (sees(r, "|") && pxf_setting_is_picture(&argument->value) && argument->value.text[0] == '$')
        return fail_at(r, r->at, "a value cannot have steps; name their picture in a statement");
    return PXF_OK;
}

/* FFmpeg writes a filter as name=a:b, or as name=key=value. */
static pxf_status refuse_ffmpeg_form(const reader *r, size_t at, const char *name)
{
    pxf_text message = {0};
    pxf_text_add(&message, "a filter takes its values in brackets, as in resize(640, 480)");
    if (!pxf_filter_find(name)) {
        pxf_text_add(&message, ", and none is named ");
        pxf_text_cite(&message, name, strlen(name));
        pxf_filter_suggest(name, &message);
    }
    pxf_error_take(r->error, PXF_ERROR_CHAIN, &message);
    pxf_caret_point(r->error, r->source, at);
    return PXF_ERROR_CHAIN;
}

/* Whether a variable's value, which has just been read, can only be such a filter's. */
static bool has_ffmpeg_form(const reader *r, const pxf_written *variable)
{
    const pxf_setting *value = &variable->value;
    return value->text && value->at == variable->at + strlen(variable->name) + 1 &&
           (sees(r, "=") || (strchr(value->text, ':') && !strchr(value->text, '?')));
}

static pxf_status read_call(reader *r, pxf_call *call)
{
    *call = (pxf_call){.at = r->at};
    if (sees(r, "$") || sees_previous(r))
        return fail_at(r, r->at, "a picture can only start a statement, or be a step's value");
    if (r->calls_left-- == 0)
        return fail_at(r, r->at, "a chain may have at most 1000 steps");
    PXF_TRY(read_word(r, "a filter's name", &call->name));
    assert(call->name);
    if (sees(r, "=") && r->at == call->at + strlen(call->name))
        return refuse_ffmpeg_form(r, call->at, call->name);
    r->in_values = accept(r, "(");
    for (bool keyed = false; r->in_values && !accept(r, ")");) {
        if (call->argument_count == MAX_ARGUMENTS)
            return fail_at(r, r->at, "a step may have at most 1024 values");
        call->arguments = pxf_arena_grow(r->arena, call->arguments, (size_t)call->argument_count,
                                         sizeof *call->arguments);
        if (!call->arguments)
            return pxf_fail_memory(r->error, "the chain");
        pxf_call_argument *argument = &call->arguments[call->argument_count++];
        PXF_TRY(read_argument(r, keyed, argument));
        keyed = argument->key != NULL;
        if (!accept(r, ",") && !sees(r, ")"))
            return expected(r, "',' or ')'");
    }
    r->in_values = false;
    return PXF_OK;
}

static pxf_status read_steps(reader *r, pxf_written *statement)
{
    const bool starts_from_picture =
        sees(r, "$") || sees_previous(r) || (!at_end(r) && is_quote(r->source.bytes[r->at]));
    if (starts_from_picture)
        PXF_TRY(read_value(r, 0, &statement->value));
    for (bool more = !starts_from_picture; more || accept(r, "|"); more = false) {
        statement->calls = pxf_arena_grow(r->arena, statement->calls, (size_t)statement->call_count,
                                          sizeof *statement->calls);
        if (!statement->calls)
            return pxf_fail_memory(r->error, "the chain");
        PXF_TRY(read_call(r, &statement->calls[statement->call_count++]));
    }
    return PXF_OK;
}

static pxf_status read_statement(reader *r, pxf_script *script)
{
    pxf_written statement = {.at = r->at};
    PXF_TRY(read_key(r, &statement.name));
    const bool variable = statement.name && statement.name[0] != '$';
    pxf_written **list = variable ? &script->variables : &script->pictures;
    int32_t *count = variable ? &script->variable_count : &script->picture_count;
    if (!variable && *count && !(*list)[*count - 1].name)
        return fail_at(r, (*list)[*count - 1].at,
                       "nothing can use this picture: name it with $name =, or go on with '|'");
    if (statement.name && *count == PXF_MAX_NAMES)
        return fail_at(r, statement.at,
                       variable ? "a chain may have at most 1000 variables"
                                : "a chain may name at most 1000 pictures");
    if (statement.name && strcmp(statement.name, "$") == 0)
        return fail_at(r, statement.at, "a picture's name must follow its $");
    if (statement.name && !variable && sees_number(r))
        return fail_at(r, statement.at, "a $name is a picture; to name a number, leave out the $");
    PXF_TRY(variable ? read_value(r, 0, &statement.value) : read_steps(r, &statement));
    if (variable && has_ffmpeg_form(r, &statement))
        return refuse_ffmpeg_form(r, statement.at, statement.name);
    *list = pxf_arena_grow(r->arena, *list, (size_t)*count, sizeof statement);
    if (!*list)
        return pxf_fail_memory(r->error, "the chain");
    (*list)[(*count)++] = statement;
    if (at_end(r) || accept(r, ";"))
        return PXF_OK;
    return expected(r, variable         ? "';' after a variable (a picture's name starts with $)"
                       : statement.name ? "'|' between steps, or ';' after them"
                                        : "'|' between steps");
}

static pxf_status begin(reader *r)
{
    if (r->source.length > PXF_MAX_CHAIN_BYTES)
        return pxf_fail(r->error, PXF_ERROR_CHAIN, "a chain's text may have at most %d bytes",
                        PXF_MAX_CHAIN_BYTES);
    if (pxf_scan_utf16(r->source.bytes, r->source.length))
        return pxf_fail(r->error, PXF_ERROR_CHAIN, "the chain is in UTF-16; save it as UTF-8");
    skip_blanks(r);
    return PXF_OK;
}

pxf_status pxf_syntax_read_chain(pxf_chain_source source, int32_t most, pxf_arena *arena,
                                 pxf_script *script, pxf_error *error)
{
    reader r = {.source = source, .arena = arena, .error = error, .calls_left = most};
    *script = (pxf_script){0};
    PXF_TRY(begin(&r));
    while (!at_end(&r))
        if (!accept(&r, ";"))
            PXF_TRY(read_statement(&r, script));
    return PXF_OK;
}

pxf_status pxf_syntax_read_value(pxf_chain_source source, pxf_arena *arena, pxf_setting *value,
                                 pxf_error *error)
{
    reader r = {
        .source = source, .arena = arena, .error = error, .in_values = true, .one_value = true};
    PXF_TRY(begin(&r));
    PXF_TRY(read_value(&r, 0, value));
    return at_end(&r) ? PXF_OK : expected(&r, "the end of the value");
}

static void write_string(const char *string, pxf_text *text)
{
    pxf_text_add(text, "\"");
    for (; *string; string++) {
        if (*string == '"' || *string == '\\')
            pxf_text_add(text, "\\");
        pxf_text_append(text, string, 1);
    }
    pxf_text_add(text, "\"");
}

void pxf_syntax_write_value(const pxf_setting *value, pxf_text *text)
{
    if (value->form == PXF_FORM_LIST) {
        pxf_text_add(text, "[");
        for (int32_t i = 0; i < value->item_count; i++) {
            pxf_text_add(text, i ? ", " : "");
            pxf_syntax_write_value(&value->items[i], text);
        }
        pxf_text_add(text, "]");
    } else if (value->form == PXF_FORM_PREVIOUS) {
        for (int32_t i = 0; i < value->item_count; i++) {
            pxf_text_add(text, i ? ", start=" : "previous(");
            pxf_syntax_write_value(&value->items[i], text);
        }
        pxf_text_add(text, ")");
    } else if (value->form == PXF_FORM_STRING) {
        write_string(value->text, text);
    } else if (value->form == PXF_FORM_NUMBER && !value->text[0]) {
        pxf_text_number(text, value->numbers[0]);
    } else {
        pxf_text_add(text, value->text);
    }
}

size_t pxf_syntax_locate(pxf_chain_source source, size_t at, size_t offset)
{
    if (at >= source.length || !is_quote(source.bytes[at]))
        return at + offset;
    for (at++; offset; offset--)
        at += 1 + escape_at(source, at);
    return at;
}
