/* What a type's name means, as far as the source's own text tells. */
#include "kernels/c_types.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ALIASES = 8, MAX_MEMBER_LENGTH = 4096 };

static pxf_numbers built_in(const pxf_token *name)
{
    static const struct {
        const char *name;
        pxf_scalar_kind kind;
        int32_t bytes;
    } scalars[] = {
        {"char", PXF_SIGNED, 1},       {"uchar", PXF_UNSIGNED, 1},    {"short", PXF_SIGNED, 2},
        {"ushort", PXF_UNSIGNED, 2},   {"int", PXF_SIGNED, 4},        {"uint", PXF_UNSIGNED, 4},
        {"long", PXF_SIGNED, 8},       {"ulong", PXF_UNSIGNED, 8},    {"float", PXF_REAL, 4},
        {"double", PXF_REAL, 8},       {"unsigned", PXF_UNSIGNED, 4}, {"uint8_t", PXF_UNSIGNED, 1},
        {"uint16_t", PXF_UNSIGNED, 2}, {"uint32_t", PXF_UNSIGNED, 4}, {"int32_t", PXF_SIGNED, 4}};
    for (size_t i = 0; i < PXF_COUNT(scalars); i++) {
        if (!pxf_token_starts(name, scalars[i].name))
            continue;
        const char *digits = name->text + strlen(scalars[i].name);
        size_t count = (size_t)(pxf_token_end(name) - digits);
        if (count > 2 || strspn(digits, "0123456789") < count)
            continue;
        int32_t rows = count ? (int32_t)strtol(digits, NULL, 10) : 1, bytes = scalars[i].bytes;
        if (rows == 3 || (rows > 0 && rows <= 16 && (rows & (rows - 1)) == 0))
            return (pxf_numbers){.kind = pxf_token_is(name - 1, "unsigned") ? PXF_UNSIGNED
                                                                            : scalars[i].kind,
                                 .bytes = bytes,
                                 .rows = rows,
                                 .columns = 1,
                                 .length = 1,
                                 .row_stride = bytes,
                                 .array_stride = bytes * (rows == 3 ? 4 : rows)};
    }
    return (pxf_numbers){0};
}

/* The last word of what a typedef or a macro makes this name stand for, or NULL. */
static const pxf_token *alias_of(const pxf_token *all, const pxf_token *name)
{
    for (const pxf_token *t = all; t->length; t++) {
        if (!pxf_token_equal(t, name))
            continue;
        if (pxf_token_is_directive(t - 2, "define"))
            return pxf_token_next_line(t) - 1;
        if (pxf_token_is(t + 1, ";") &&
            (pxf_token_is(t - 2, "typedef") || pxf_token_is(t - 3, "typedef")))
            return t - 1;
    }
    return NULL;
}

/* The '{' of `keyword name {...}` or of `typedef keyword {...} name`, or NULL. */
static const pxf_token *body_of(const pxf_token *all, const char *keyword, const pxf_token *name)
{
    const pxf_token *tag = alias_of(all, name);
    for (const pxf_token *t = all; (t = pxf_token_find(t, keyword)); t++) {
        const pxf_token *open = t + 1 + pxf_token_is_word(t + 1);
        if (pxf_token_is(open, "{") &&
            (pxf_token_equal(t + 1, name) || (tag && pxf_token_equal(t + 1, tag)) ||
             pxf_token_equal(pxf_token_skip(open), name)))
            return open;
    }
    return NULL;
}

pxf_numbers pxf_c_type(const pxf_source *source, const pxf_token *name)
{
    const pxf_token *all = source->tokens;
    static const pxf_token plain_int[] = {{.text = ""}, {.text = "int", .length = 3}};
    pxf_numbers type = {0};
    for (int32_t i = 0; name && i < MAX_ALIASES && !(type = built_in(name)).bytes; i++)
        name = body_of(all, "enum", name) ? &plain_int[1] : alias_of(all, name);
    /* OpenCL pads a vector of three to four, and CUDA does not. */
    if (source->language == PXF_CUDA)
        type.array_stride = type.rows * type.bytes;
    return type;
}

static int32_t alignment_of(pxf_numbers type)
{
    return type.array_stride == 3 * type.bytes ? type.bytes : type.array_stride;
}

/* Reads `name` or `name[length]`, and returns what follows; NULL if it is something else. */
static const pxf_token *add_member(const pxf_token *all, const pxf_token *name, pxf_numbers type,
                                   pxf_c_struct *found)
{
    double length = 1;
    bool array = pxf_token_is(name + 1, "[");
    if (!type.bytes || !pxf_token_is_word(name) || found->count == PXF_COUNT(found->members) ||
        (array && !pxf_scan_constant(all, name + 2, &length, 1)) || length < 1 ||
        length > MAX_MEMBER_LENGTH)
        return NULL;
    type.length = (int32_t)length;
    type.offset = (int32_t)pxf_round_up((size_t)found->bytes, (size_t)alignment_of(type));
    found->bytes = type.offset + type.length * type.array_stride;
    found->names[found->count] = name;
    found->members[found->count++] = type;
    return array ? pxf_token_skip(name + 1) : name + 1;
}

bool pxf_c_find_struct(const pxf_source *source, const pxf_token *name, pxf_c_struct *found)
{
    const pxf_token *all = source->tokens, *t = body_of(all, "struct", name);
    int32_t alignment = 1;
    found->count = found->bytes = 0;
    while (t && !pxf_token_is(t + 1, "}")) {
        for (t++; pxf_token_is_word(t + 1) && pxf_token_is_word(t + 2);)
            t++;
        pxf_numbers type = pxf_c_type(source, t);
        alignment = PXF_MAX(alignment, alignment_of(type));
        do
            t = add_member(all, t + 1, type, found);
        while (t && pxf_token_is(t, ","));
        t = t && pxf_token_is(t, ";") ? t : NULL;
    }
    found->bytes = (int32_t)pxf_round_up((size_t)found->bytes, (size_t)alignment);
    return t && found->count > 0;
}
