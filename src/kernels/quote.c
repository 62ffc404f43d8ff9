#include "kernels/quote.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SHOWN = 120 };

typedef struct code_line {
    const char *start, *end;
    const pxf_token *first, *after; /* its tokens */
} code_line;

static bool find_line(const pxf_source *source, long index, code_line *line)
{
    const char *at = source->tokens && index >= 0 ? source->text : NULL;
    for (; at && index > 0; index--)
        at = strchr(at, '\n') ? strchr(at, '\n') + 1 : NULL;
    if (!at)
        return false;
    *line = (code_line){at, at + strcspn(at, "\n"), source->tokens, NULL};
    while (line->first->length && line->first->text < line->start)
        line->first++;
    for (line->after = line->first; line->after->length && line->after->text < line->end;)
        line->after++;
    return line->first < line->after;
}

/* Whether the compiler may have seen something else in this word's place. */
static bool is_rewritten(const pxf_source *source, const pxf_token *word)
{
    static const char *const mended[] = {"image2D",
                                         "uimage2D",
                                         "iimage2D",
                                         "image3D",
                                         "gl_FragCoord",
                                         "gl_FragColor",
                                         "gl_LocalGroupSizeARB",
                                         "texture2D",
                                         "varying"};
    for (size_t i = 0; i < PXF_COUNT(mended); i++)
        if (pxf_token_is(word, mended[i]))
            return true;
    if (pxf_token_starts(word, "IMG_"))
        return true;
    for (const pxf_token *t = source->tokens; t < word; t++)
        if (pxf_token_is_directive(t, "define") && pxf_token_equal(t + 2, word))
            return true;
    for (const char *at = source->defines; at && (at = strstr(at, "#define ")); at++)
        if (strncmp(at + strlen("#define "), word->text, (size_t)word->length) == 0 &&
            at[strlen("#define ") + (size_t)word->length] == ' ')
            return true;
    return false;
}

/* Where the column lies in the line, or NULL. Clears `sure` if it may lie elsewhere. */
static const char *locate(const pxf_source *source, const code_line *line, pxf_column column,
                          bool *sure)
{
    if (column.number < 1)
        return NULL;
    if (!column.preprocessed)
        return column.number <= line->end - line->start + 1 ? line->start + column.number - 1
                                                            : NULL;
    long counted = 0;
    const char *previous_end = line->start;
    for (const pxf_token *t = line->first; t < line->after; t++) {
        counted += (t->text > previous_end) + t->length;
        previous_end = pxf_token_end(t);
        if (counted >= column.number)
            return t->text;
        *sure = *sure && !(pxf_token_is_word(t) && is_rewritten(source, t));
    }
    *sure = false;
    return line->after[-1].text;
}

static bool is_cited(const char *message, const pxf_token *word)
{
    for (const char *at = message; (at = strpbrk(at, "`'\"")); at++) {
        const pxf_token cited = {.text = at + 1, .length = (int32_t)strcspn(at + 1, "'\"")};
        if (cited.text[cited.length] && pxf_token_equal(&cited, word))
            return true;
    }
    return false;
}

/* The cited word that is nearest to `guess`; or without that, the only one. Else NULL. */
static const char *find_cited(const code_line *line, const char *message, const char *guess)
{
    const char *best = NULL;
    for (const pxf_token *t = line->first; t < line->after; t++) {
        if (!pxf_token_is_word(t) || !is_cited(message, t))
            continue;
        if (best && !guess)
            return NULL;
        if (!best || labs(t->text - guess) < labs(best - guess))
            best = t->text;
    }
    return best;
}

static const char *place_caret(const pxf_source *source, const code_line *line, pxf_column column,
                               const char *message)
{
    bool sure = true;
    const char *guess = locate(source, line, column, &sure);
    /* A shader's host may have shifted a column in ways that the source does not show. */
    const char *cited = guess && !column.preprocessed ? NULL : find_cited(line, message, guess);
    return cited ? cited : sure ? guess : NULL;
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0U) == 0x80;
}

void pxf_source_quote(const pxf_source *source, long index, pxf_column column, const char *message,
                      pxf_text *text)
{
    code_line line;
    if (!find_line(source, index, &line))
        return;
    const char *caret = place_caret(source, &line, column, message);
    const char *first = line.start + strspn(line.start, " \t"), *from = first;
    if (caret && caret - from > MOST_SHOWN * 3 / 4 && line.end - from > MOST_SHOWN)
        from = caret - MOST_SHOWN / 2;
    const char *to = line.end - from > MOST_SHOWN ? from + MOST_SHOWN : line.end;
    while (from < to && continues_character(*from))
        from++;
    while (to > from && continues_character(*to))
        to--;
    const char *lead = from > first ? "    ..." : "    ";
    int indent = (int)strlen(lead);
    pxf_text_printf(text, "\n%s", lead);
    for (const char *at = from; at < to; at++) {
        pxf_text_append(text, (unsigned char)*at < ' ' ? " " : at, 1);
        indent += caret && at < caret && !continues_character(*at);
    }
    pxf_text_add(text, to < line.end ? "..." : "");
    if (caret)
        pxf_text_printf(text, "\n%*s^", indent, "");
}
