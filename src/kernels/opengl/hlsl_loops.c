/* In Unity's compiler the variable of a `for` lives on after the loop. Such a variable is declared
 * before its loop instead, under a name of its own, since the block may declare that name again. */
#include "kernels/opengl/opengl_kernel.h"

#include <string.h>

enum { MAX_NESTING = 200 };

static const pxf_token *skip_attributes(const pxf_token *t)
{
    while (pxf_token_is(t, "["))
        t = pxf_token_skip(t);
    return t;
}

/* The token after the statement that starts here. */
static const pxf_token *skip_statement(const pxf_token *first, int32_t nesting)
{
    const pxf_token *t = skip_attributes(first);
    if (pxf_token_is(t, "{"))
        return pxf_token_skip(t);
    if (nesting < MAX_NESTING && pxf_token_is(t, "do"))
        t = skip_statement(t + 1, nesting + 1);
    else if (nesting < MAX_NESTING && (pxf_token_is(t, "if") || pxf_token_is(t, "for") ||
                                       pxf_token_is(t, "while") || pxf_token_is(t, "switch"))) {
        const pxf_token *end = skip_statement(pxf_token_skip(t + 1), nesting + 1);
        return pxf_token_is(t, "if") && pxf_token_is(end, "else")
                   ? skip_statement(end + 1, nesting + 1)
                   : end;
    }
    while (t->length && !strchr(";}", t->text[0]))
        t = pxf_token_skip(t);
    return t + pxf_token_is(t, ";");
}

static bool is_use_of(const pxf_token *t, const pxf_token *name)
{
    return pxf_token_equal(t, name) && !pxf_token_is(t - 1, ".");
}

static bool is_declared_here(const pxf_token *name)
{
    return pxf_token_is_word(name - 1) && !pxf_token_is(name - 1, "return") &&
           !pxf_token_is(name - 1, "else") && !pxf_token_is(name - 1, "do");
}

/* Where a loop's variable ends: with its block, or where the block declares the name again. */
static const pxf_token *end_of_life(const pxf_token *name, const pxf_token *after_loop)
{
    const pxf_token *t = after_loop;
    while (t->length && t->depth >= name->depth &&
           !(t->depth == name->depth && is_use_of(t, name) && is_declared_here(t)))
        t++;
    return t;
}

/* If the variable is used after its loop, marks its uses with `number`. */
static bool mark_uses(const pxf_token *all, const pxf_token *name, const pxf_token *after_loop,
                      int32_t number, int32_t *marks)
{
    const pxf_token *end = end_of_life(name, after_loop), *use = after_loop;
    while (use < end && !is_use_of(use, name))
        use++;
    for (const pxf_token *t = name; use < end && t < end; t++)
        if (is_use_of(t, name))
            marks[t - all] = number;
    return use < end;
}

/* The first of the attributes before a loop, such as [unroll]; else the loop itself. */
static const pxf_token *start_of(const pxf_token *loop)
{
    const pxf_token *t = loop;
    while (pxf_token_is(t - 1, "]"))
        for (t--; t[-1].length && !pxf_token_is(t, "[");)
            t--;
    return t;
}

/* The ';' after the loop's declaration, if that must move; else NULL. */
static const pxf_token *mark_loop(const pxf_token *all, const pxf_token *loop, int32_t *marks)
{
    const pxf_token *t = loop + 2, *before = start_of(loop) - 1;
    if (!pxf_token_is_word(t) || !pxf_token_is_word(t + 1) || !before->length ||
        !strchr(";{}", before->text[0]))
        return NULL;
    while (pxf_token_is_word(t + 1))
        t++;
    const pxf_token *after_loop = skip_statement(loop, 0), *first = t, *end = t;
    while (end->length && !strchr(";)", end->text[0]))
        end = pxf_token_skip(end);
    bool outlives = false;
    for (t = first; t < end; t = pxf_token_skip(t))
        if (t == first || pxf_token_is(t - 1, ","))
            outlives |= mark_uses(all, t, after_loop, (int32_t)(loop - all) + 1, marks);
    /* The others move with it, so need names of their own too. */
    for (t = first; outlives && t < end; t = pxf_token_skip(t))
        if (t == first || pxf_token_is(t - 1, ","))
            for (const pxf_token *use = t; use < after_loop; use++)
                marks[use - all] = is_use_of(use, t) ? (int32_t)(loop - all) + 1 : marks[use - all];
    return outlives && pxf_token_is(end, ";") ? end : NULL;
}

const char *pxf_hlsl_mend_loops(pxf_arena *arena, const pxf_token *all)
{
    const pxf_token *last = all, *declaration_end = NULL;
    while (last->length)
        last++;
    int32_t *marks = pxf_arena_alloc(arena, (size_t)(last - all) + 1, sizeof *marks);
    if (!marks)
        return NULL;
    pxf_source_edit rewrite = {.copied = all[-1].text};
    for (const pxf_token *t = all; t->length; t++) {
        const pxf_token *loop = pxf_token_is(t - 1, "]") ? t : skip_attributes(t);
        const bool starts_loop =
            pxf_token_is(loop, "for") && pxf_token_is(loop + 1, "(") && !pxf_token_is(t - 1, "]");
        const pxf_token *moved = starts_loop ? mark_loop(all, loop, marks) : NULL;
        if (moved) {
            declaration_end = moved;
            pxf_rewrite_drop(&rewrite, t->text, pxf_token_end(loop + 1));
            t = loop + 1;
        } else if (t == declaration_end) {
            pxf_rewrite_token(&rewrite, t, "; for (;");
        } else if (marks[t - all]) {
            pxf_rewrite_drop(&rewrite, pxf_token_end(t), pxf_token_end(t));
            pxf_text_printf(&rewrite.text, "_pxf%d", marks[t - all]);
        }
    }
    return pxf_rewrite_finish(&rewrite, arena);
}
