/* GLSL has only main, so any function without parameters may stand in for that. */
#include "kernels/functions.h"
#include "kernels/opengl/opengl_kernel.h"

#include <string.h>

static bool could_be_entry(const pxf_token *name)
{
    const pxf_token *body = pxf_function_body(name);
    return body && pxf_token_is(name - 1, "void") &&
           body == name + 3 + pxf_token_is(name + 2, "void");
}

static bool is_called(const pxf_token *all, const pxf_token *name)
{
    for (const pxf_token *t = all; t->length; t++)
        if (!t->global && pxf_token_equal(t, name))
            return true;
    return false;
}

static bool asks_its_place(const pxf_token *name)
{
    for (const pxf_token *t = name, *end = pxf_token_skip(pxf_function_body(name)); t < end; t++)
        if (pxf_token_starts(t, "gl_"))
            return true;
    return false;
}

/* Beside main, a function that does not ask for its place is most likely left over, so is listed
 * only when it is asked for. */
void pxf_glsl_read_names(pxf_entry *entry, const char *asked)
{
    const pxf_token *all = entry->source->tokens;
    const bool has_main = pxf_token_find(all, "main") != NULL;
    if (has_main)
        pxf_entry_add_name(entry, "main", strlen("main"));
    for (const pxf_token *t = all; t->length; t++)
        if (could_be_entry(t) && ((asked && pxf_token_is(t, asked)) ||
                                  (!is_called(all, t) && (!has_main || asks_its_place(t)))))
            pxf_entry_add_name(entry, t->text, (size_t)t->length);
    /* A macro of the user's may make it, and else the compiler says what is missing. */
    if (!entry->name_count)
        pxf_entry_add_name(entry, "main", strlen("main"));
}

bool pxf_glsl_is_main(const pxf_entry *entry)
{
    return strcmp(entry->info.name, "main") == 0;
}

const pxf_token *pxf_glsl_own_tokens(pxf_entry *entry, const pxf_token *all, const char *root)
{
    return entry->source->language == PXF_GLSL && entry->name_count > 1
               ? pxf_functions_reached(&entry->arena, all, root)
               : all;
}
