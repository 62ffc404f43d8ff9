#include "kernels/types.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ALIASES = 8 };

typedef struct type_word {
    const char *name;
    pxf_scalar_kind kind;
    int32_t bytes;
} type_word;

static const type_word C_WORDS[] = {{"char", PXF_SIGNED, 1},       {"uchar", PXF_UNSIGNED, 1},
                                    {"short", PXF_SIGNED, 2},      {"ushort", PXF_UNSIGNED, 2},
                                    {"int", PXF_SIGNED, 4},        {"uint", PXF_UNSIGNED, 4},
                                    {"long", PXF_SIGNED, 8},       {"ulong", PXF_UNSIGNED, 8},
                                    {"float", PXF_REAL, 4},        {"double", PXF_REAL, 8},
                                    {"unsigned", PXF_UNSIGNED, 4}, {"uint8_t", PXF_UNSIGNED, 1},
                                    {"uint16_t", PXF_UNSIGNED, 2}, {"uint32_t", PXF_UNSIGNED, 4},
                                    {"uint64_t", PXF_UNSIGNED, 8}, {"int8_t", PXF_SIGNED, 1},
                                    {"int16_t", PXF_SIGNED, 2},    {"int32_t", PXF_SIGNED, 4},
                                    {"int64_t", PXF_SIGNED, 8},    {"size_t", PXF_UNSIGNED, 8},
                                    {"bool", PXF_BOOLEAN, 1},      {0}};

static const type_word GLSL_WORDS[] = {{"float", PXF_REAL, 4},
                                       {"vec", PXF_REAL, 4},
                                       {"mat", PXF_REAL, 4},
                                       {"double", PXF_REAL, 8},
                                       {"dvec", PXF_REAL, 8},
                                       {"dmat", PXF_REAL, 8},
                                       {"int", PXF_SIGNED, 4},
                                       {"ivec", PXF_SIGNED, 4},
                                       {"uint", PXF_UNSIGNED, 4},
                                       {"uvec", PXF_UNSIGNED, 4},
                                       {"bool", PXF_BOOLEAN, 4},
                                       {"bvec", PXF_BOOLEAN, 4},
                                       {0}};

static pxf_numbers vector_of(const pxf_types *types, const type_word *word, int32_t rows)
{
    /* CUDA alone does not pad a vector of three to four. */
    const int32_t padded = rows == 3 && types->packing != PXF_PACK_CUDA ? 4 : rows;
    return (pxf_numbers){.kind = word->kind,
                         .bytes = word->bytes,
                         .rows = rows,
                         .columns = 1,
                         .length = 1,
                         .row_stride = word->bytes,
                         .array_stride = word->bytes * padded};
}

/* `digits` are "3" or "3x2", with the columns first. */
static pxf_numbers matrix_of(const pxf_types *types, const type_word *word, const char *digits,
                             size_t count)
{
    if (count != 1 && (count != 3 || digits[1] != 'x'))
        return (pxf_numbers){0};
    const int32_t columns = digits[0] - '0', rows = digits[count - 1] - '0';
    if (columns < 2 || columns > 4 || rows < 2 || rows > 4)
        return (pxf_numbers){0};
    pxf_numbers type = vector_of(types, word, types->row_major ? columns : rows);
    const int32_t line = PXF_MAX(type.array_stride, types->packing == PXF_PACK_STD140 ? 16 : 0);
    type.rows = rows;
    type.columns = columns;
    type.row_stride = types->row_major ? line : type.bytes;
    type.column_stride = types->row_major ? type.bytes : line;
    type.array_stride = line * (types->row_major ? rows : columns);
    return type;
}

static pxf_numbers spelt_with(const pxf_types *types, const type_word *word, const pxf_token *name)
{
    const char *digits = name->text + strlen(word->name);
    const size_t count = (size_t)(pxf_token_end(name) - digits);
    if (strstr(word->name, "mat"))
        return matrix_of(types, word, digits, count);
    if (count > 2 || strspn(digits, "0123456789") < count)
        return (pxf_numbers){0};
    const int32_t rows = count ? (int32_t)strtol(digits, NULL, 10) : 1;
    const bool exists = rows == 3 || (rows > 0 && rows <= 16 && (rows & (rows - 1)) == 0);
    return exists ? vector_of(types, word, rows) : (pxf_numbers){0};
}

static pxf_numbers built_in(const pxf_types *types, const pxf_token *name)
{
    pxf_numbers type = {0};
    name -= pxf_token_is(name, "int") &&
            (pxf_token_is(name - 1, "short") || pxf_token_is(name - 1, "long"));
    for (const type_word *word = types->packing >= PXF_PACK_STD430 ? GLSL_WORDS : C_WORDS;
         word->name && !type.bytes; word++)
        if (pxf_token_starts(name, word->name))
            type = spelt_with(types, word, name);
    if (type.bytes && pxf_token_is(name - 1, "unsigned"))
        type.kind = PXF_UNSIGNED;
    return type;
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
        if (pxf_token_is(t - 1, "using") && pxf_token_is(t + 1, "=") && pxf_token_is(t + 3, ";"))
            return t + 2;
    }
    return NULL;
}

const pxf_token *pxf_token_skip_attributes(const pxf_token *token)
{
    while (pxf_token_is(token + 1, "(") &&
           (pxf_token_starts(token, "__attribute") || pxf_token_is(token, "__align__") ||
            pxf_token_is(token, "alignas")))
        token = pxf_token_skip(token + 1);
    return token;
}

const pxf_token *pxf_types_body(const pxf_types *types, const char *keyword, const pxf_token *name)
{
    const pxf_token *alias = alias_of(types->all, name);
    for (const pxf_token *t = types->all; (t = pxf_token_find(t, keyword)); t++) {
        const pxf_token *tag = pxf_token_skip_attributes(t + 1);
        const pxf_token *open = tag + pxf_token_is_word(tag);
        if (pxf_token_is(open, "{") &&
            (pxf_token_equal(tag, name) || (alias && pxf_token_equal(tag, alias)) ||
             pxf_token_equal(pxf_token_skip_attributes(pxf_token_skip(open)), name)))
            return open;
    }
    return NULL;
}

pxf_numbers pxf_types_numbers(const pxf_types *types, const pxf_token *name)
{
    static const pxf_token plain_int[] = {{.text = ""}, {.text = "int", .length = 3}};
    pxf_numbers type = {0};
    for (int32_t i = 0; name && i < MAX_ALIASES && !(type = built_in(types, name)).bytes; i++)
        name = pxf_types_body(types, "enum", name) ? &plain_int[1] : alias_of(types->all, name);
    return type;
}

int32_t pxf_types_alignment(const pxf_types *types, const pxf_numbers *type)
{
    if (type->columns > 1)
        return PXF_MAX(type->row_stride, type->column_stride);
    if (types->packing == PXF_PACK_CUDA)
        return type->rows == 3 ? type->bytes : PXF_MIN(type->array_stride, 16);
    return type->array_stride;
}
