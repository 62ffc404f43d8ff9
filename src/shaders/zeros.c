/* Has variables start as zeros. WebGL promises that and OpenGL does not, so shaders that were
 * written in a browser count on it. */
#include "shaders/describe.h"
#include "shaders/glsl.h"

#include <string.h>

enum { MOST_OWN_TYPES = 256 };

typedef struct zeroing {
    pxf_arena *arena;
    pxf_source_edit edit;
    /* Structs, and macros that stand for a type. */
    struct {
        const pxf_token *name;
        const char *zero;
    } types[MOST_OWN_TYPES];
    int32_t type_count, arrays;
} zeroing;

/* An expression for a type's zero; NULL if the token is no type that has one. */
static const char *zero_of(const zeroing *z, const pxf_token *type)
{
    char name[8] = "";
    if (!pxf_token_is_word(type))
        return NULL;
    for (int32_t i = z->type_count; i-- > 0;)
        if (pxf_token_equal(z->types[i].name, type))
            return z->types[i].zero;
    memcpy(name, type->text, (size_t)type->length < sizeof name ? (size_t)type->length : 0);
    return pxf_shader_value_type(&(pxf_shader_value){0}, name)
               ? pxf_arena_printf(z->arena, "%s(0)", name)
               : NULL;
}

static void add_type(zeroing *z, const pxf_token *name, const char *zero)
{
    if (!zero || z->type_count == MOST_OWN_TYPES)
        return;
    z->types[z->type_count].name = name;
    z->types[z->type_count++].zero = zero;
}

/* A struct with an array or a directive in it gets no zero. */
static void read_struct(zeroing *z, const pxf_token *name)
{
    pxf_text zero = {0};
    const pxf_token *t = name + 2;
    bool known = true;
    pxf_text_printf(&zero, "%.*s(", name->length, name->text);
    for (const char *comma = ""; known && !pxf_token_is(t, "}"); t++) {
        const char *member = zero_of(z, t += pxf_token_is_precision(t));
        do {
            known = member && pxf_token_is_word(t + 1);
            pxf_text_printf(&zero, "%s%s", comma, member ? member : "");
            comma = ", ";
            t += 2 * known;
        } while (known && pxf_token_is(t, ","));
        known &= pxf_token_is(t, ";") && zero.length < 4096;
    }
    pxf_text_add(&zero, ")");
    const char *text = pxf_arena_take(z->arena, &zero);
    add_type(z, name, known ? text : NULL);
}

static void insert(zeroing *z, const pxf_token *before, const char *text)
{
    pxf_rewrite_drop(&z->edit, before->text, before->text);
    pxf_text_add(&z->edit.text, text);
}

/* Outside a function a loop needs one around it, which an initialiser then calls. */
static void add_array_loop(zeroing *z, const pxf_token *name, const char *zero, pxf_text *loops)
{
    const char *loop = pxf_arena_printf(
        z->arena,
        " for (int pxf_i = 0; pxf_i < %1$.*2$s.length(); pxf_i++) %1$.*2$s[pxf_i] = %3$s;",
        name->text, name->length, zero);
    if (name->global)
        pxf_text_printf(loops,
                        " bool pxf_clear%1$d() {%2$s return true; }"
                        " bool pxf_cleared%1$d = pxf_clear%1$d();",
                        z->arrays++, loop);
    else
        pxf_text_add(loops, loop);
}

static bool ends_declarator(const pxf_token *t, const pxf_token *type)
{
    return !t->length || strchr(",;)}", t->text[0]) ||
           (t->starts_line && (type->directive || t->directive));
}

/* Returns the last token that it has read. */
static const pxf_token *read_declaration(zeroing *z, const pxf_token *type, const char *zero,
                                         bool is_statement)
{
    const bool are_arrays = pxf_token_is(type + 1, "[");
    const pxf_token *t = are_arrays ? pxf_token_skip(type + 1) - 1 : type;
    pxf_text loops = {0};
    do {
        const pxf_token *name = t + 1;
        if (!pxf_token_is_word(name) || pxf_token_is(name + 1, "("))
            break;
        const bool is_array = pxf_token_is(name + 1, "[");
        t = is_array ? pxf_token_skip(name + 1) : name + 1;
        const bool is_bare = pxf_token_is(t, ",") || pxf_token_is(t, ";");
        if (is_bare && !is_array && !are_arrays)
            insert(z, t, pxf_arena_printf(z->arena, " = %s", zero));
        else if (is_bare && is_array != are_arrays && is_statement && !type->directive)
            add_array_loop(z, name, zero, &loops);
        while (!ends_declarator(t, type))
            t = pxf_token_skip(t);
    } while (pxf_token_is(t, ","));
    if (loops.length && pxf_token_is(t, ";")) {
        pxf_rewrite_token(&z->edit, t, ";");
        pxf_text_add(&z->edit.text, pxf_text_string(&loops));
    }
    pxf_text_free(&loops);
    return t > type ? t - 1 : type;
}

/* In a macro, a declaration outside braces may be one of members or parameters. */
static bool starts_statement(const pxf_token *before, const pxf_token *t, int32_t macro_braces)
{
    return t->directive ? macro_braces > 0 && strchr(";{}", before->text[0])
                        : !before->length || strchr(";{}):", before->text[0]);
}

static const pxf_token *read_word(zeroing *z, const pxf_token *t, const pxf_token *before,
                                  int32_t macro_braces)
{
    const bool opens_members =
        pxf_token_is(t + 2, "{") && (pxf_token_is(t, "struct") || pxf_token_is(t, "uniform"));
    if (opens_members && pxf_token_is(t, "struct"))
        read_struct(z, t + 1);
    if (opens_members || (pxf_token_is(t, "struct") && pxf_token_is(t + 1, "{")))
        return pxf_token_skip(t + 1 + opens_members) - 1;
    if (pxf_token_is_directive(t - 1, "define") && t[3].starts_line && !t[2].starts_line)
        add_type(z, t + 1, zero_of(z, t + 2));
    /* What a function does not write then stays as the caller has it. */
    if (pxf_token_is(t, "out") && !t->global && !pxf_token_is(before, "varying") &&
        !pxf_token_is(before, "in"))
        insert(z, t, "in");
    const bool in_loop = pxf_token_is(t - 1, "(") && pxf_token_is(t - 2, "for");
    const pxf_token *type = t + pxf_token_is_precision(t);
    const char *zero =
        in_loop || starts_statement(before, t, macro_braces) ? zero_of(z, type) : NULL;
    return zero ? read_declaration(z, type, zero, !in_loop && !pxf_token_is(before, ")")) : t;
}

const char *pxf_glsl_start_at_zero(pxf_arena *arena, const char *text)
{
    const pxf_token *t = pxf_scan(arena, text);
    zeroing *z = pxf_arena_alloc(arena, 1, sizeof *z);
    if (!t || !z)
        return NULL;
    z->arena = arena;
    z->edit.copied = text;
    const pxf_token *last_code = t - 1;
    for (int32_t macro_braces = 0; t->length; t++) {
        macro_braces = t->starts_line ? 0 : macro_braces + (*t->text == '{') - (*t->text == '}');
        if (pxf_token_is_word(t))
            t = read_word(z, t, t->directive ? t - 1 : last_code, macro_braces);
        last_code = t->directive ? last_code : t;
    }
    return pxf_rewrite_finish(&z->edit, arena);
}
