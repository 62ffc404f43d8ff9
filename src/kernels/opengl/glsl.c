/* Adds to GLSL files what their usual hosts would supply, such as a version or a group size. Lines
 * keep their numbers. */
#include "kernels/opengl/opengl_kernel.h"

#include <stdlib.h>
#include <string.h>

const char *const pxf_split_uniforms[PXF_SPLIT_UNIFORMS] = {"pxf_first_item", "pxf_first_group",
                                                            "pxf_all_groups"};

static bool in_layout(const pxf_token *t)
{
    while (t->length && !strchr("();", t->text[0]))
        t--;
    return pxf_token_is(t, "(") && pxf_token_is(t - 1, "layout");
}

static bool is_vulkan(const pxf_token *t)
{
    for (; t->length; t++)
        if ((pxf_token_is(t, "set") || pxf_token_is(t, "push_constant") ||
             pxf_token_is(t, "constant_id")) &&
            in_layout(t))
            return true;
    return false;
}

/* Whether the shader looks at x alone of its place in the grid. */
static bool is_flat(const pxf_token *t)
{
    for (; t->length; t++)
        if ((pxf_token_is(t, "gl_GlobalInvocationID") || pxf_token_is(t, "gl_WorkGroupID")) &&
            !(pxf_token_is(t + 1, ".") && pxf_token_is(t + 2, "x")))
            return false;
    return true;
}

/* Where a declaration may go: after every #extension, and outside conditionals if that can be. */
static const pxf_token *first_code(const pxf_token *t)
{
    const pxf_token *outermost = NULL;
    for (int32_t open = 0; t->directive; t = pxf_token_next_line(t)) {
        if (pxf_token_starts(t + 1, "if") && open++ == 0)
            outermost = t;
        open -= pxf_token_is(t + 1, "endif");
        if (open == 0 || pxf_token_is(t + 1, "extension"))
            outermost = NULL;
    }
    return outermost ? outermost : t;
}

/* Puts a line before the first code of a text, which may have one #line before that. */
static const char *declare(pxf_arena *arena, const char *text, const char *declaration)
{
    const pxf_token *tokens = pxf_scan(arena, text);
    if (!tokens)
        return NULL;
    const pxf_token *place = first_code(tokens);
    const char *counted = text;
    long line = 1;
    for (const pxf_token *t = tokens; t < place; t++)
        if (pxf_token_is_directive(t, "line")) {
            line = strtol(t[2].text, NULL, 10) - 1;
            counted = t->text;
        }
    for (; counted < place->text; counted++)
        line += *counted == '\n';
    return pxf_arena_printf(arena, "%.*s%s\n#line %ld\n%s", (int)(place->text - text), text,
                            declaration, line, place->text);
}

static bool leaves_size_open(const pxf_token *t)
{
    return pxf_token_is(t, "local_size_variable") ||
           (pxf_token_starts(t, "local_size_") && memcmp(pxf_token_end(t) - 3, "_id", 3) == 0);
}

/* Drops `layout(local_size...) in;` if the host is to choose, and says whether one is left. */
static bool keep_size(pxf_source_edit *rewrite, const pxf_token *layout, bool replaced, bool *flat)
{
    const pxf_token *end = pxf_token_skip(layout + 1);
    if (!pxf_token_is(end, "in") || !pxf_token_is(end + 1, ";"))
        return false;
    bool open = false;
    *flat = true;
    for (const pxf_token *t = layout; t < end; t++) {
        open |= leaves_size_open(t);
        *flat &= !pxf_token_starts(t, "local_size_y") && !pxf_token_is(t, "local_size_variable");
    }
    if (open || replaced)
        pxf_rewrite_drop(rewrite, layout->text, pxf_token_end(end + 1));
    return !open && !replaced;
}

static bool is_plain_qualifier(const pxf_token *t)
{
    static const char *const words[] = {"layout",   "uniform", "readonly", "restrict", "coherent",
                                        "volatile", "highp",   "mediump",  "lowp"};
    for (size_t i = 0; i < PXF_COUNT(words); i++)
        if (pxf_token_is(t, words[i]))
            return true;
    return !pxf_token_is_word(t) || pxf_token_is(t + 1, "=") || pxf_token_is(t - 1, "=");
}

/* Some drivers take an image with neither a format nor `writeonly`. Gives one for the others. */
static const char *missing_format(const pxf_token *type)
{
    const char *format = pxf_token_is(type, "image2D") || pxf_token_is(type, "image3D") ? "rgba32f"
                         : pxf_token_is(type, "uimage2D")                               ? "rgba8ui"
                         : pxf_token_is(type, "iimage2D")                               ? "rgba32i"
                                                                                        : NULL;
    bool uniform = false;
    for (const pxf_token *t = type - 1; format && type->global && t->length; t--) {
        if (t->directive)
            continue;
        if (strchr(";}", t->text[0]))
            break;
        if (!is_plain_qualifier(t))
            return NULL;
        uniform |= pxf_token_is(t, "uniform");
    }
    return uniform ? format : NULL;
}

static bool is_host_directive(const pxf_token *t)
{
    return pxf_token_is_directive(t, "version") || pxf_token_is_directive(t, "[") ||
           (pxf_token_is_directive(t, "extension") &&
            (pxf_token_is(t + 2, "GL_ARB_compute_variable_group_size") ||
             pxf_token_is(t + 2, "GL_EXT_shader_image_load_formatted") ||
             pxf_token_is(t + 2, "GL_GOOGLE_include_directive") ||
             pxf_token_is(t + 2, "GL_ARB_shading_language_include")));
}

/* NVIDIA lets a block define a struct. It moves before the block, onto one line. */
static const pxf_token *hoist_structs(pxf_arena *arena, const pxf_token *all)
{
    pxf_source_edit rewrite = {.copied = all[-1].text};
    const pxf_token *start = all; /* of the present declaration */
    for (const pxf_token *t = all; t->length; t++) {
        start = t->depth == 0 && (t->directive || strchr(";}", t->text[0])) ? t + 1 : start;
        if (!t->global || t->depth || !pxf_token_is(t + 2, "{") ||
            (!pxf_token_is(t, "buffer") && !pxf_token_is(t, "uniform")))
            continue;
        const pxf_token *end = pxf_token_skip(t + 2);
        pxf_rewrite_drop(&rewrite, start->text, start->text);
        for (int32_t pass = 0; pass < 2; pass++)
            for (const pxf_token *own = t; own < end; own++) {
                if (!pxf_token_is(own, "struct") || !pxf_token_is(own + 2, "{"))
                    continue;
                const pxf_token *after = pxf_token_skip(own + 2);
                for (const pxf_token *part = own; pass == 0 && part < after; part++)
                    pxf_text_printf(&rewrite.text, "%.*s%s", part->length, part->text,
                                    part + 1 < after ? " " : "; ");
                if (pass == 1) {
                    pxf_rewrite_drop(&rewrite, own->text, pxf_token_end(after - 1));
                    pxf_text_printf(&rewrite.text, "%.*s ", own[1].length, own[1].text);
                }
                own = after - 1;
            }
    }
    return pxf_scan(arena, pxf_rewrite_finish(&rewrite, arena));
}

/* A file has one size for all its entries, and in groups of several rows an entry that asks for x
 * alone would do everything several times. */
static bool needs_row_groups(const pxf_entry *entry)
{
    bool sized = false, has_rows = false;
    for (const pxf_token *t = entry->tokens; t->length; t++) {
        if (pxf_token_starts(t, "gl_Local") || pxf_token_starts(t, "gl_WorkGroup"))
            return false;
        sized |= pxf_token_is(t, "local_size_x");
        has_rows |= pxf_token_is(t, "local_size_y") && !pxf_token_is(t + 2, "1");
    }
    return !pxf_glsl_is_main(entry) && entry->flat && (has_rows || !sized);
}

static const char *mend(pxf_entry *entry, const int32_t asked[3], int32_t newest)
{
    static const int32_t row[3] = {PXF_DEFAULT_GROUP * 4, 1, 1};
    const int32_t *group = !asked[0] && needs_row_groups(entry) ? row : asked;
    const pxf_source *source = entry->source;
    const pxf_token *all = hoist_structs(&entry->arena, source->tokens);
    if (!all)
        return NULL;
    pxf_source_edit rewrite = {.copied = all[-1].text};
    long version = newest;
    bool sized = false, flat = false;
    for (const pxf_token *t = all; t->length; t++) {
        if (pxf_token_is_directive(t, "version"))
            version = strtol(t[2].text, NULL, 10);
        if (is_host_directive(t))
            pxf_rewrite_drop_line(&rewrite, t);
        else if (pxf_token_is(t, "layout"))
            sized |= keep_size(&rewrite, t, group[0] != 0, &flat);
        else if (pxf_token_is(t, "gl_LocalGroupSizeARB"))
            pxf_rewrite_token(&rewrite, t, "gl_WorkGroupSize");
        else if (pxf_token_is(t, "main") && t->global && !pxf_glsl_is_main(entry))
            pxf_rewrite_token(&rewrite, t, "pxf_main");
        else if (missing_format(t))
            pxf_rewrite_token(&rewrite, t,
                              pxf_arena_printf(&entry->arena, "layout(%s) %.*s", missing_format(t),
                                               t->length, t->text));
    }
    const char *body = pxf_rewrite_finish(&rewrite, &entry->arena);
    if (!body)
        return NULL;
    if (!pxf_glsl_is_main(entry))
        body = pxf_arena_printf(&entry->arena, "%svoid main() { %s(); }\n", body, entry->info.name);
    /* Desktop GLSL also takes what is written for OpenGL ES. */
    const char *text =
        pxf_arena_printf(&entry->arena, "#version %ld\n%s#line 1\n%s",
                         PXF_MIN(PXF_MAX(version, 430), newest), source->defines, body);
    const int32_t usual[3] = {PXF_DEFAULT_GROUP, PXF_DEFAULT_GROUP, 1};
    const int32_t *size = group[0] ? group : flat ? row : usual;
    if (sized)
        return text;
    return declare(
        &entry->arena, text,
        pxf_arena_printf(&entry->arena,
                         "layout(local_size_x = %d, local_size_y = %d, local_size_z = %d) in;",
                         size[0], PXF_MAX(size[1], 1), PXF_MAX(size[2], 1)));
}

static bool is_fragment_shader(const pxf_source *source)
{
    const bool has_main = pxf_token_find(source->tokens, "main") != NULL;
    if (!has_main && strstr(source->text, "//!HOOK"))
        return true;
    bool gives_colour = false;
    for (const pxf_token *t = source->tokens; t->length; t++) {
        if (pxf_token_is(t, "imageStore") || pxf_token_is(t, "buffer"))
            return false;
        gives_colour |= pxf_token_is(t, "gl_FragColor") || pxf_token_is(t, "mainImage") ||
                        (t->global && pxf_token_is(t, "out")) ||
                        (!has_main && pxf_token_is(t, "transition"));
    }
    return gives_colour;
}

pxf_status pxf_glsl_translate(pxf_entry *entry, const int32_t group[3], pxf_error *error)
{
    return pxf_translate(entry, mend(entry, group, 460), NULL, error);
}

pxf_status pxf_glsl_prepare(pxf_entry *entry, const char *name, const int32_t group[3],
                            int32_t newest, pxf_error *error)
{
    if (is_fragment_shader(entry->source))
        return pxf_fail(error, PXF_ERROR_KERNEL, "%s is a fragment shader: run it with shader()",
                        entry->label);
    pxf_glsl_read_names(entry, name);
    PXF_TRY(pxf_entry_choose(entry, name, error));
    entry->tokens = pxf_glsl_own_tokens(entry, entry->tokens, entry->info.name);
    entry->flat = is_flat(entry->tokens);
    if (is_vulkan(entry->source->tokens))
        return pxf_glsl_translate(entry, group, error);
    ((pxf_gl_kernel *)entry->native)->glsl = mend(entry, group, newest);
    return PXF_OK;
}

void pxf_glsl_allow_splits(pxf_entry *entry)
{
    static const char *const replacements[][2] = {
        {"gl_GlobalInvocationID", "(gl_GlobalInvocationID + pxf_first_item)"},
        {"gl_WorkGroupID", "(gl_WorkGroupID + pxf_first_group)"},
        {"gl_NumWorkGroups", "pxf_all_groups"}};
    pxf_gl_kernel *native = entry->native;
    const pxf_token *t = native->tokens = pxf_scan(&entry->arena, native->glsl);
    if (!t)
        return;
    pxf_source_edit rewrite = {.copied = native->glsl};
    for (; t->length; t++)
        for (size_t i = 0; i < PXF_COUNT(replacements); i++)
            if (pxf_token_is(t, replacements[i][0]))
                pxf_rewrite_token(&rewrite, t, replacements[i][1]);
    native->glsl = declare(&entry->arena, pxf_rewrite_finish(&rewrite, &entry->arena),
                           "uniform uvec3 pxf_first_item, pxf_first_group, pxf_all_groups;");
}
