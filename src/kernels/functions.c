#include "kernels/functions.h"

typedef struct defined_function {
    const pxf_token *name, *end;
    enum { UNSEEN, CALLED, VISITED } state;
} defined_function;

const pxf_token *pxf_function_body(const pxf_token *name)
{
    if (!name->global || name->depth || !pxf_token_is_word(name) || !pxf_token_is(name + 1, "("))
        return NULL;
    const pxf_token *body = pxf_token_skip(name + 1);
    return pxf_token_is(body, "{") ? body : NULL;
}

static void mark(defined_function *all, size_t count, const pxf_token *word)
{
    for (size_t i = 0; i < count; i++)
        if (all[i].state == UNSEEN && pxf_token_equal(all[i].name, word))
            all[i].state = CALLED;
}

static void follow_calls(defined_function *all, size_t count)
{
    for (size_t i = 0; i < count;) {
        if (all[i].state != CALLED) {
            i++;
            continue;
        }
        all[i].state = VISITED;
        for (const pxf_token *t = all[i].name; t < all[i].end; t++)
            if (pxf_token_is_word(t))
                mark(all, count, t);
        i = 0;
    }
}

const pxf_token *pxf_functions_reached(pxf_arena *arena, const pxf_token *all, const char *root)
{
    defined_function *found = NULL;
    size_t count = 0;
    for (const pxf_token *t = all; t->length; t++) {
        const pxf_token *body = pxf_function_body(t);
        if (!body)
            continue;
        found = pxf_arena_grow(arena, found, count, sizeof *found);
        if (!found)
            return all;
        found[count++] =
            (defined_function){t, pxf_token_skip(body), pxf_token_is(t, root) ? CALLED : UNSEEN};
    }
    for (const pxf_token *t = all; t->length; t++)
        if (t->directive && pxf_token_is_word(t))
            mark(found, count, t);
    follow_calls(found, count);
    pxf_source_edit rewrite = {.copied = all[-1].text};
    for (size_t i = 0; i < count; i++) {
        if (found[i].state != UNSEEN)
            continue;
        pxf_rewrite_drop(&rewrite, found[i].name->text, pxf_token_end(found[i].end - 1));
        pxf_text_add(&rewrite.text, ";");
    }
    const pxf_token *kept = pxf_scan(arena, pxf_rewrite_finish(&rewrite, arena));
    return kept ? kept : all;
}
