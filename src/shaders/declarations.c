/* The uniforms that a shader declares itself, and their defaults. */
#include "shaders/describe.h"

#include <math.h>
#include <string.h>

/* The type's token, if this is the `uniform` of a plain declaration; else NULL. */
static const pxf_token *declared_type(const pxf_token *t)
{
    if (t->directive || t->depth || !pxf_token_is(t++, "uniform"))
        return NULL;
    t += pxf_token_is_precision(t);
    return pxf_token_is_word(t) && pxf_token_is_word(t + 1) ? t : NULL;
}

/* The ',' or ';' after a name, with its size and its initialiser. */
static const pxf_token *declarator_end(const pxf_token *t)
{
    while (t->length && !pxf_token_is(t, ",") && !pxf_token_is(t, ";"))
        t = pxf_token_skip(t);
    return t;
}

static const pxf_token *next_name(const pxf_token *name)
{
    const pxf_token *end = declarator_end(name);
    return pxf_token_is(end, ",") && pxf_token_is_word(end + 1) ? end + 1 : NULL;
}

static bool is_sampler(const pxf_token *type, pxf_sampler_type *found)
{
    static const char *const names[] = {"sampler2D", "sampler1D", "sampler3D", "samplerCube"};
    for (size_t i = 0; i < PXF_COUNT(names); i++)
        if (pxf_token_is(type, names[i])) {
            *found = (pxf_sampler_type)i;
            return true;
        }
    return false;
}

bool pxf_source_declares_sampler(const pxf_source *source, const char *name, pxf_sampler_type *type)
{
    int32_t conditions = 0;
    for (const pxf_token *t = source->tokens; t->length; t++) {
        const pxf_token *own = declared_type(t);
        conditions += pxf_token_opens_condition(t);
        for (const pxf_token *each = own ? own + 1 : NULL; each; each = next_name(each)) {
            if (pxf_token_is(each, name))
                return is_sampler(own, type) && conditions == 0;
            t = declarator_end(each) - 1;
        }
    }
    return false;
}

/* The text of a comment that follows a token on its line, or NULL. */
static const char *comment_after(pxf_shader *shader, const pxf_token *token)
{
    const char *at = pxf_token_end(token);
    at += strspn(at, " \t");
    if (at[0] != '/' || (at[1] != '/' && at[1] != '*'))
        return NULL;
    const char *end = at[1] == '*' ? strstr(at + 2, "*/") : strchr(at, '\n');
    return end ? pxf_arena_string(&shader->arena, at + 2, (size_t)(end - at - 2)) : NULL;
}

/* One number fills a vector, and the diagonal of a matrix. GLSL writes those by columns. */
static void read_default(pxf_shader *shader, const pxf_source *source, const pxf_token *from,
                         pxf_shader_value *value)
{
    double written[PXF_MAX_SHADER_NUMBERS], numbers[PXF_MAX_SHADER_NUMBERS];
    const int32_t count = pxf_scan_constant(source->tokens, from, written, value->length);
    const int32_t columns = value->type[0] == 'm' && !value->array ? value->type[3] - '0' : 1;
    const int32_t rows = value->length / columns;
    if (count != value->length && (count != 1 || value->array))
        return;
    for (int32_t i = 0; i < value->length; i++) {
        const int32_t row = i / columns, column = i % columns;
        numbers[i] = count > 1                       ? written[column * rows + row]
                     : columns == 1 || row == column ? written[0]
                                                     : 0;
    }
    pxf_shader_value_default(shader, value, numbers, value->length);
}

/* "= 0.5", as transitions have it, or a kernel's "@range(0, 4) @default(1)". */
static void read_comment(pxf_shader *shader, const pxf_source *source, const char *comment,
                         pxf_shader_value *value)
{
    const pxf_token *t = pxf_scan(&shader->arena, comment);
    if (t && pxf_token_is(t, "=") && !value->initial)
        read_default(shader, source, t + 1, value);
    for (; t && t->length; t++) {
        if (!pxf_token_is(t, "@") || !pxf_token_is(t + 2, "("))
            continue;
        const pxf_token *call = pxf_scan(
            &shader->arena,
            pxf_shader_printf(shader, "{%.*s}", (int)strcspn(t[2].text + 1, ")"), t[2].text + 1));
        double range[2];
        if (call && pxf_token_is(t + 1, "default"))
            read_default(shader, source, call, value);
        if (call && pxf_token_is(t + 1, "range") &&
            pxf_scan_constant(source->tokens, call, range, 2) == 2) {
            value->min = range[0];
            value->max = range[1];
        }
    }
}

/* `end` is that of the whole declaration, whose comment serves all its names. */
static pxf_status add_value(pxf_shader *shader, const pxf_source *source, const pxf_token *type,
                            const pxf_token *name, const pxf_token *end, bool is_conditional,
                            pxf_error *error)
{
    pxf_shader_value value = {.name = pxf_shader_printf(shader, "%.*s", name->length, name->text),
                              .is_declared = true,
                              .is_conditional = is_conditional};
    const pxf_token *after = name + 1;
    double elements = 0;
    if (pxf_token_is(after, "[")) {
        if (pxf_scan_constant(source->tokens, after + 1, &elements, 1) != 1 || !(elements >= 1))
            return PXF_OK;
        value.array = (int32_t)fmin(elements, PXF_MAX_SHADER_NUMBERS + 1);
        after = pxf_token_skip(after);
    }
    if (!pxf_shader_value_type(&value, pxf_shader_printf(shader, "%.*s", type->length, type->text)))
        return PXF_OK;
    if (value.length > PXF_MAX_SHADER_NUMBERS)
        return pxf_shader_fail(pxf_source_line_at(source, name->text), error,
                               "a uniform may have %d numbers", PXF_MAX_SHADER_NUMBERS);
    value.has_initialiser = pxf_token_is(after, "=");
    if (value.has_initialiser)
        read_default(shader, source, after + 1, &value);
    const char *own = comment_after(shader, after - 1), *shared = comment_after(shader, end);
    if (own || shared)
        read_comment(shader, source, own ? own : shared, &value);
    pxf_shader_add_value(shader, &value);
    return PXF_OK;
}

pxf_status pxf_shader_add_declared(pxf_shader *shader, const pxf_source *source, pxf_error *error)
{
    int32_t conditions = 0;
    for (const pxf_token *t = source->tokens; t->length && !shader->is_crowded; t++) {
        conditions += pxf_token_opens_condition(t);
        const pxf_token *type = declared_type(t), *end = type;
        pxf_sampler_type sampler;
        if (!type)
            continue;
        for (const pxf_token *name = type + 1; name; name = next_name(name))
            end = declarator_end(name);
        for (const pxf_token *name = type + 1; name && !shader->is_crowded; name = next_name(name))
            if (is_sampler(type, &sampler))
                pxf_shader_add_texture(
                    shader, &(pxf_shader_texture){.name = pxf_shader_printf(
                                                      shader, "%.*s", name->length, name->text)});
            else
                PXF_TRY(add_value(shader, source, type, name, end, conditions > 0, error));
        t = end - 1;
    }
    return PXF_OK;
}
