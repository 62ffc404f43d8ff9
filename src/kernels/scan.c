#include "kernels/scan.h"

#include <string.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_';
}

/* Skips white space and comments, and notes whether a line ended on the way. */
static const char *skip_space(const char *at, bool *new_line)
{
    for (;;) {
        if (at[0] == '\\' && at[1] == '\n') {
            at += 2;
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else if (at[0] && strchr(" \t\n\f\v", at[0])) {
            *new_line |= *at++ == '\n';
        } else {
            return at;
        }
    }
}

static const char *token_end(const char *at)
{
    bool number = is_digit(at[0]) || (at[0] == '.' && is_digit(at[1]));
    const char *end = at + 1;
    if (at[0] == '"') {
        while (*end && *end != '\n' && *end != '"')
            end += end[0] == '\\' && end[1] == '"' ? 2 : 1;
        return end + (*end == '"');
    }
    while ((number || is_letter(at[0])) &&
           (is_letter(*end) || is_digit(*end) ||
            (number && (*end == '.' || ((*end == '-' || *end == '+') && (end[-1] | 0x20) == 'e')))))
        end++;
    return end;
}

/* Counts the tokens, and stores them if there is a place. */
static size_t read_tokens(const char *at, pxf_token *tokens)
{
    size_t count = 0;
    pxf_token token = {.starts_line = true};
    for (; *(at = skip_space(at, &token.starts_line)); count++) {
        if (token.starts_line)
            token.directive = *at == '#';
        token.text = at;
        at = token_end(at);
        token.length = (int32_t)(at - token.text);
        token.depth -= !token.directive && *token.text == '}' && token.depth > 0;
        if (tokens)
            tokens[count] = token;
        token.depth += !token.directive && *token.text == '{';
        token.starts_line = false;
    }
    return count;
}

/* A function's body is what follows a ')' in braces; `cbuffer Name : register(b0)` is none. */
static void mark_globals(pxf_token *t)
{
    bool in_body = false, in_cbuffer = false;
    const pxf_token *previous = t - 1;
    for (int32_t parentheses = 0; t->length; t++) {
        if (t->directive)
            continue;
        if (t->depth == 0) {
            in_cbuffer = pxf_token_is(t, "cbuffer") || (in_cbuffer && !pxf_token_is(t, "}"));
            in_body = pxf_token_is(t, "{") && pxf_token_is(previous, ")") && !in_cbuffer;
        }
        parentheses += pxf_token_is(t, "(") - (parentheses > 0 && pxf_token_is(t, ")"));
        t->global = !in_body && parentheses == 0;
        previous = t;
    }
}

pxf_token *pxf_scan(pxf_arena *arena, const char *text)
{
    size_t count = text ? read_tokens(text, NULL) : 0;
    pxf_token *tokens =
        text ? pxf_arena_alloc(arena, count + (size_t)2 * PXF_TOKEN_MARGIN, sizeof *tokens) : NULL;
    if (!tokens)
        return NULL;
    for (size_t i = 0; i < PXF_TOKEN_MARGIN; i++) {
        tokens[i] = (pxf_token){.text = text, .starts_line = true};
        tokens[PXF_TOKEN_MARGIN + count + i] =
            (pxf_token){.text = text + strlen(text), .starts_line = true};
    }
    read_tokens(text, tokens + PXF_TOKEN_MARGIN);
    mark_globals(tokens + PXF_TOKEN_MARGIN);
    return tokens + PXF_TOKEN_MARGIN;
}

bool pxf_token_starts(const pxf_token *token, const char *prefix)
{
    size_t length = strlen(prefix);
    return (size_t)token->length >= length && memcmp(token->text, prefix, length) == 0;
}

bool pxf_token_is(const pxf_token *token, const char *text)
{
    return token->text[0] == text[0] && (size_t)token->length == strlen(text) &&
           pxf_token_starts(token, text);
}

bool pxf_token_equal(const pxf_token *a, const pxf_token *b)
{
    return a->length == b->length && memcmp(a->text, b->text, (size_t)a->length) == 0;
}

bool pxf_token_is_word(const pxf_token *token)
{
    return token->length > 0 && is_letter(token->text[0]);
}

bool pxf_token_is_directive(const pxf_token *token, const char *name)
{
    return token->directive && token->starts_line && pxf_token_is(token + 1, name);
}

const pxf_token *pxf_token_find(const pxf_token *from, const char *text)
{
    for (; from->length; from++)
        if (pxf_token_is(from, text))
            return from;
    return NULL;
}

const pxf_token *pxf_token_skip(const pxf_token *token)
{
    for (int32_t open = 0; token->length;) {
        open += (strchr("([{", token->text[0]) != NULL) - (strchr(")]}", token->text[0]) != NULL);
        token++;
        if (open <= 0)
            break;
    }
    return token;
}

const pxf_token *pxf_token_next_line(const pxf_token *token)
{
    token += token->length > 0;
    while (!token->starts_line)
        token++;
    return token;
}

const pxf_token *pxf_token_type_of(const pxf_token *name)
{
    const pxf_token *type = name - 1;
    while (pxf_token_is(type, ",") && pxf_token_is_word(type - 1))
        type -= 2;
    return type;
}

void pxf_rewrite_drop(pxf_source_edit *rewrite, const char *from, const char *to)
{
    if (from > rewrite->copied)
        pxf_text_append(&rewrite->text, rewrite->copied, (size_t)(from - rewrite->copied));
    for (const char *at = PXF_MAX(from, rewrite->copied); at < to; at++)
        if (*at == '\n')
            pxf_text_add(&rewrite->text, "\n");
    rewrite->copied = PXF_MAX(to, rewrite->copied);
}

void pxf_rewrite_token(pxf_source_edit *rewrite, const pxf_token *token, const char *replacement)
{
    pxf_rewrite_drop(rewrite, token->text, pxf_token_end(token));
    pxf_text_add(&rewrite->text, replacement);
}

void pxf_rewrite_drop_line(pxf_source_edit *rewrite, const pxf_token *first)
{
    pxf_rewrite_drop(rewrite, first->text, pxf_token_end(pxf_token_next_line(first) - 1));
}

const char *pxf_rewrite_finish(pxf_source_edit *rewrite, pxf_arena *arena)
{
    pxf_text_add(&rewrite->text, rewrite->copied);
    return pxf_arena_take(arena, &rewrite->text);
}

char *pxf_arena_take(pxf_arena *arena, pxf_text *text)
{
    arena->failed |= text->failed;
    char *copy = text->failed ? NULL : pxf_arena_string(arena, pxf_text_string(text), text->length);
    pxf_text_free(text);
    return copy;
}

const char *pxf_arena_printf(pxf_arena *arena, const char *format, ...)
{
    pxf_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    pxf_text_vprintf(&text, format, arguments);
    va_end(arguments);
    const char *copy = pxf_arena_take(arena, &text);
    return copy ? copy : "";
}
