/* Unity's conventions, and what glslang lacks of HLSL. Lines keep their numbers. */
#include "kernels/functions.h"
#include "kernels/opengl/opengl_kernel.h"

#include <string.h>
#include <strings.h>

enum { MAX_CHANGED_GLOBALS = 32 };

/* Files test the first two, and may be empty without them. */
static const char PRELUDE[] = "#define SHADER_API_D3D11 1\n#define SHADER_TARGET 50\n"
                              "#define SHADER_STAGE_COMPUTE 1\n"
                              "#define fixed float\n#define fixed2 float2\n"
                              "#define fixed3 float3\n#define fixed4 float4\n"
                              "#define fixed2x2 float2x2\n#define fixed3x3 float3x3\n"
                              "#define fixed4x4 float4x4\n";

static bool is_pragma(const pxf_token *t, const char *name)
{
    return pxf_token_is_directive(t, "pragma") && pxf_token_starts(t + 2, name) &&
           !t[3].starts_line;
}

/* The name of the function that the attribute `[numthreads(...)]` at `t` belongs to, or NULL. */
static const pxf_token *function_after(const pxf_token *t)
{
    if (!pxf_token_is(t, "numthreads") || !pxf_token_is(t - 1, "["))
        return NULL;
    for (t--; pxf_token_is(t, "[") || t->directive;)
        t = pxf_token_skip(t);
    while (pxf_token_is_word(t + 1) && pxf_token_is_word(t + 2))
        t++;
    return pxf_token_is(t + 2, "(") ? t + 1 : NULL;
}

static void read_names(pxf_entry *entry)
{
    for (const pxf_token *t = entry->source->tokens; t->length; t++)
        if (is_pragma(t, "kernel"))
            pxf_entry_add_name(entry, t[3].text, (size_t)t[3].length);
    bool listed = entry->name_count > 0;
    for (const pxf_token *t = entry->source->tokens; !listed && t->length; t++) {
        const pxf_token *name = function_after(t);
        if (name)
            pxf_entry_add_name(entry, name->text, (size_t)name->length);
    }
}

/* Defines each word, such as A or B=C, from `t` to the end of its line. */
static void define_words(pxf_text *text, const pxf_token *t)
{
    while (!t->starts_line) {
        const char *start = t->text;
        for (t++; !t->starts_line && t->text == pxf_token_end(t - 1);)
            t++;
        pxf_define(text, start, (size_t)(pxf_token_end(t - 1) - start));
    }
}

/* Of a set of keywords Unity takes the first, which "_" leaves out, unless another is asked for. */
static void define_keyword(pxf_text *text, const pxf_token *first)
{
    if (strspn(first->text, "_") == (size_t)first->length)
        return;
    pxf_text_add(text, "#if 1");
    for (const pxf_token *t = first; !t->starts_line; t++)
        pxf_text_printf(text, " && !defined(%.*s)", t->length, t->text);
    pxf_text_printf(text, "\n#define %.*s 1\n#endif\n", first->length, first->text);
}

static void write_prelude(const pxf_entry *entry, pxf_text *text)
{
    bool found = false;
    pxf_text_printf(text, "%s%s", PRELUDE, entry->source->defines);
    for (const pxf_token *t = entry->source->tokens; t->length; t++) {
        if (!found && is_pragma(t, "kernel") && pxf_token_is(t + 3, entry->info.name)) {
            define_words(text, t + 4);
            found = true;
        } else if (is_pragma(t, "multi_compile")) {
            define_keyword(text, t + 3);
        }
    }
    pxf_text_add(text, "static float pxf_one = 1; static uint pxf_stride;\n#line 1\n");
}

static bool has_length_read(const pxf_token *all, const pxf_token *name)
{
    for (const pxf_token *t = all; (t = pxf_token_find(t, "Length")); t++)
        if (pxf_token_is(t - 1, ".") && pxf_token_equal(t - 2, name))
            return true;
    return false;
}

/* The type in the global declaration `Type<...> name`, if it is a texture's or a buffer's. */
static const pxf_token *resource_type(const pxf_token *name)
{
    if (!name->global || !pxf_token_is_word(name))
        return NULL;
    const pxf_token *t = name - 1;
    if (pxf_token_is(t, ">")) {
        while (t->length && !pxf_token_is(t, "<"))
            t--;
        t--;
    }
    return pxf_token_is(t, "Texture2D") || pxf_token_is(t, "RWTexture2D") ||
                   pxf_token_is(t, "StructuredBuffer") || pxf_token_is(t, "RWStructuredBuffer")
               ? t
               : NULL;
}

static bool is_resource(const pxf_token *all, const pxf_token *name)
{
    for (const pxf_token *t = all; t < name; t++)
        if (pxf_token_equal(t, name) && resource_type(t))
            return true;
    return false;
}

/* `name.Length` becomes a call of a function, which is defined after the declaration. */
static void mend_length(pxf_source_edit *rewrite, const pxf_token *all, const pxf_token *t)
{
    const pxf_token *type = resource_type(t), *end = type ? pxf_token_find(t, ";") : NULL;
    if (end && has_length_read(all, t)) {
        bool texture = pxf_token_end(type)[-1] == 'D';
        pxf_rewrite_token(rewrite, end, "; ");
        pxf_text_printf(
            &rewrite->text,
            "uint%s pxf_length_%.*s() { uint a, b; %.*s.GetDimensions(a, b); return %s; }",
            texture ? "2" : "", t->length, t->text, t->length, t->text,
            texture ? "uint2(a, b)" : "a");
    } else if (pxf_token_is(t + 1, ".") && pxf_token_is(t + 2, "Length") && is_resource(all, t)) {
        pxf_rewrite_drop(rewrite, t->text, pxf_token_end(t + 2));
        pxf_text_printf(&rewrite->text, "pxf_length_%.*s()", t->length, t->text);
    }
}

/* glslang folds the remainder of two constants with the wrong sign, so one is made a variable. */
static void mend_remainder(pxf_source_edit *rewrite, const pxf_token *t)
{
    if (t->global)
        return;
    if (pxf_token_is(t, "fmod") && pxf_token_is(t + 1, "("))
        pxf_rewrite_token(rewrite, t + 1, "(pxf_one * ");
    else if (pxf_token_is(t, "%") && !t->directive && t[1].length > 1 &&
             memchr(t[1].text, '.', (size_t)t[1].length))
        pxf_rewrite_token(rewrite, t, "* pxf_one %");
}

/* Unity lets a thread change a global value, such as a seed, for itself. glslang does not, so the
 * code gets a static copy. */
typedef struct changed_global {
    const pxf_token *type, *name, *end;
} changed_global;

/* The type in a declaration such as `float a, name;` of a value that the host sets, or NULL. */
static const pxf_token *value_type(const pxf_token *name)
{
    if (!name->global || name->depth || !pxf_token_is_word(name) || !name[1].length ||
        !strchr(";,=", name[1].text[0]))
        return NULL;
    const pxf_token *type = pxf_token_type_of(name);
    const pxf_token *before = type - 1 - pxf_token_is(type - 1, "uniform");
    return pxf_token_is_number_type(type) && (before->directive || !pxf_token_is_word(before))
               ? type
               : NULL;
}

static bool is_use_of(const pxf_token *t, const pxf_token *name)
{
    return !t->global && pxf_token_equal(t, name) && !pxf_token_is(t - 1, ".");
}

static bool is_changed(const pxf_token *name)
{
    for (const pxf_token *t = name; t->length; t++)
        if (is_use_of(t, name) && !pxf_token_is_number_type(t - 1) && pxf_token_is_assigned(t))
            return true;
    return false;
}

static int32_t find_changed_globals(const pxf_token *t, changed_global found[MAX_CHANGED_GLOBALS])
{
    int32_t count = 0;
    for (; t->length && count < MAX_CHANGED_GLOBALS; t++)
        if (value_type(t) && is_changed(t))
            found[count++] = (changed_global){value_type(t), t, pxf_token_find(t, ";")};
    return count;
}

static void mend_changed_global(pxf_source_edit *rewrite, const changed_global *global,
                                const pxf_token *t)
{
    const pxf_token *name = global->name;
    if (t == global->end) {
        pxf_rewrite_drop(rewrite, pxf_token_end(t), pxf_token_end(t));
        pxf_text_printf(&rewrite->text, " static %.*s pxf_own%.*s = %.*s;", global->type->length,
                        global->type->text, name->length, name->text, name->length, name->text);
    } else if (t->text >= rewrite->copied && is_use_of(t, name)) {
        pxf_rewrite_token(rewrite, t, "pxf_own");
        pxf_text_append(&rewrite->text, name->text, (size_t)name->length);
    }
}

/* How often the entry is defined under its own name, and not a macro's. */
static int32_t definitions(const pxf_entry *entry)
{
    int32_t count = 0;
    for (const pxf_token *t = entry->source->tokens; t->length; t++) {
        const pxf_token *name = function_after(t);
        count += name && pxf_token_is(name, entry->info.name);
    }
    return count;
}

/* Whether the entry looks at x alone of its place in the grid. */
static bool is_flat(const pxf_entry *entry)
{
    bool named = definitions(entry) > 0;
    for (const pxf_token *t = entry->source->tokens; t->length; t++) {
        const pxf_token *function = function_after(t);
        if (!function || (named && !pxf_token_is(function, entry->info.name)))
            continue;
        const pxf_token *body = pxf_token_skip(function + 1), *end = pxf_token_skip(body);
        for (const pxf_token *semantic = function; semantic < body; semantic++) {
            bool is_place = strncasecmp(semantic->text, "SV_DispatchThreadID",
                                        strlen("SV_DispatchThreadID")) == 0 ||
                            strncasecmp(semantic->text, "SV_GroupID", strlen("SV_GroupID")) == 0;
            if (!is_place || pxf_token_end(semantic - 3)[-1] == 't')
                continue;
            for (const pxf_token *use = body; use < end; use++)
                if (pxf_token_equal(use, semantic - 2) && !pxf_token_is(use + 2, "x"))
                    return false;
        }
    }
    return true;
}

/* glslang takes every function with the entry's name for the entry, so that gets another. */
static const char *rename_entry(pxf_arena *arena, const pxf_token *all, const char **function)
{
    int32_t functions = 0;
    const pxf_token *entry = NULL;
    for (const pxf_token *t = all; t->length; t++) {
        const pxf_token *defined = function_after(t);
        entry = defined && pxf_token_is(defined, *function) ? defined : entry;
        functions += pxf_token_is(t, *function) && pxf_function_body(t);
    }
    if (!entry || functions < 2)
        return all[-1].text;
    pxf_source_edit rewrite = {.copied = all[-1].text};
    pxf_rewrite_token(&rewrite, entry, *function = "pxf_entry");
    return pxf_rewrite_finish(&rewrite, arena);
}

/* Microsoft's compiler takes `unsigned int` and `unsigned int2`. */
static const char *mend_unsigned(pxf_arena *arena, const pxf_token *all)
{
    pxf_source_edit rewrite = {.copied = all[-1].text};
    for (const pxf_token *t = all; (t = pxf_token_find(t, "unsigned")); t++) {
        const bool has_type = pxf_token_starts(t + 1, "int") &&
                              t[1].length <= (int)strlen("int4x4") &&
                              strspn(t[1].text + 3, "1234x") == (size_t)t[1].length - 3;
        pxf_rewrite_drop(&rewrite, t->text, has_type ? t[1].text : pxf_token_end(t));
        pxf_text_add(&rewrite.text, has_type ? "u" : "uint");
    }
    return pxf_rewrite_finish(&rewrite, arena);
}

const char *pxf_hlsl_mend_refused(pxf_arena *arena, const char *text, const char **function)
{
    const pxf_token *all = pxf_scan(arena, text);
    all = all ? pxf_scan(arena, rename_entry(arena, all, function)) : NULL;
    all = all ? pxf_scan(arena, mend_unsigned(arena, all)) : NULL;
    all = all ? pxf_scan(arena, pxf_hlsl_mend_samplers(arena, all)) : NULL;
    return all ? pxf_hlsl_mend_loops(arena, all) : NULL;
}

/* Whether a helper has the name of an entry that is spelt out. */
static bool name_is_shared(const pxf_entry *entry)
{
    int32_t entries = definitions(entry), functions = 0;
    for (const pxf_token *t = entry->source->tokens; t->length; t++)
        functions += t->global && pxf_token_is(t, entry->info.name) && pxf_token_is(t + 1, "(");
    return entries > 0 && functions > entries;
}

static bool is_constant(const pxf_token *all, const pxf_token *name)
{
    for (const pxf_token *t = all; t < name; t++)
        if (pxf_token_equal(t, name) &&
            (pxf_token_is_directive(t - 2, "define") || pxf_token_is(t + 1, "=")))
            return true;
    return false;
}

/* glslang crashes on a size that the host sets. */
static pxf_status check_group(pxf_entry *entry, pxf_error *error)
{
    const pxf_token *all = entry->source->tokens;
    for (const pxf_token *t = all; t->length; t++) {
        const pxf_token *function = function_after(t);
        if (!function || !pxf_token_is(function, entry->info.name))
            continue;
        for (const pxf_token *word = t + 1, *end = pxf_token_skip(word); word < end; word++) {
            const char *name = pxf_arena_printf(&entry->arena, "%.*s", word->length, word->text);
            if (pxf_token_is_word(word) && !is_constant(all, word) &&
                pxf_entry_declares(entry, name))
                return pxf_fail(error, PXF_ERROR_KERNEL,
                                "%s: numthreads needs constants, and %s is none: give group=",
                                entry->label, name);
        }
    }
    return PXF_OK;
}

pxf_status pxf_hlsl_prepare(pxf_entry *entry, const char *name, const int32_t group[3],
                            pxf_error *error)
{
    read_names(entry);
    PXF_TRY(pxf_entry_choose(entry, name, error));
    if (!group[0])
        PXF_TRY(check_group(entry, error));
    const char *text = pxf_hlsl_mend_buffers(&entry->arena, entry->source->tokens);
    const pxf_token *all = pxf_scan(&entry->arena, text);
    if (!all)
        return pxf_fail_memory(error, entry->label);
    const char *function = name_is_shared(entry) ? "pxf_entry" : entry->info.name;
    pxf_source_edit rewrite = {.copied = text};
    changed_global changed[MAX_CHANGED_GLOBALS];
    int32_t changed_count = find_changed_globals(all, changed);
    write_prelude(entry, &rewrite.text);
    for (const pxf_token *t = all; t->length; t++) {
        const pxf_token *defined = function_after(t);
        if (defined && group[0]) {
            pxf_rewrite_drop(&rewrite, t[1].text, pxf_token_skip(t + 1)->text);
            pxf_text_printf(&rewrite.text, "(%d, %d, %d)", group[0], PXF_MAX(group[1], 1),
                            PXF_MAX(group[2], 1));
        }
        if (defined && pxf_token_is(defined, entry->info.name))
            pxf_rewrite_token(&rewrite, defined, function);
        else if (is_pragma(t, "kernel") || is_pragma(t, "multi_compile"))
            pxf_rewrite_drop_line(&rewrite, t);
        else
            mend_length(&rewrite, all, t);
        mend_remainder(&rewrite, t);
        for (int32_t i = 0; i < changed_count; i++)
            mend_changed_global(&rewrite, &changed[i], t);
    }
    entry->flat = is_flat(entry);
    return pxf_translate(entry, pxf_rewrite_finish(&rewrite, &entry->arena), function, error);
}
