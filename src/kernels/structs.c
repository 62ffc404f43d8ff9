/* Where the members of a struct lie. */
#include "kernels/types.h"

#include <string.h>

enum { MAX_DEPTH = 8, MAX_MEMBERS = 1024, MAX_STRUCT_BYTES = 1 << 24 };

typedef struct struct_reader {
    const pxf_types *types;
    pxf_struct *found;
    int32_t depth;
    int32_t most_alignment; /* of a member, where the struct is packed */
} struct_reader;

/* The type in a member's declaration: numbers, or else a struct. */
typedef struct member_type {
    pxf_numbers numbers;
    pxf_struct nested;
    int32_t alignment; /* that an attribute asks for, or 0 */
} member_type;

static bool read_struct(const pxf_types *types, const pxf_token *name, int32_t depth,
                        pxf_struct *found);

static int32_t round_up(int32_t bytes, int32_t alignment)
{
    return (int32_t)pxf_round_up((size_t)bytes, (size_t)PXF_MAX(alignment, 1));
}

/* The whole number in the brackets that open here, or 0. */
static int32_t number_in(const pxf_types *types, const pxf_token *open)
{
    double number = 0;
    if (pxf_token_is(open, "(") && pxf_token_is(open + 2, ")"))
        number = pxf_number_parse(open[1].text, NULL);
    else if (!pxf_token_is(open, "[") || !pxf_scan_constant(types->all, open + 1, &number, 1))
        return 0;
    return number >= 1 && number <= MAX_STRUCT_BYTES ? (int32_t)number : 0;
}

/* Notes what the attributes from here on ask for. NULL if one is not understood. */
static const pxf_token *read_attributes(const pxf_types *types, const pxf_token *t,
                                        int32_t *alignment, bool *packed)
{
    for (const pxf_token *end = pxf_token_skip_attributes(t); t < end; t++) {
        *packed |= pxf_token_is(t, "packed");
        if (!pxf_token_is(t, "aligned") && !pxf_token_is(t, "__align__") &&
            !pxf_token_is(t, "alignas"))
            continue;
        const int32_t asked = pxf_token_is(t + 1, "(") ? number_in(types, t + 1) : 0;
        if (!asked)
            return NULL;
        *alignment = PXF_MAX(*alignment, asked);
    }
    return t;
}

/* Multiplies `length` by each `[n]` from here on. NULL if one is not understood. */
static const pxf_token *read_lengths(const pxf_types *types, const pxf_token *t, int64_t *length)
{
    for (; pxf_token_is(t, "["); t = pxf_token_skip(t)) {
        *length *= number_in(types, t);
        if (*length < 1 || *length > MAX_STRUCT_BYTES)
            return NULL;
    }
    return t;
}

static bool append(const struct_reader *in, const char *name, pxf_numbers numbers, int32_t offset)
{
    pxf_struct *found = in->found;
    pxf_member *all =
        found->count == MAX_MEMBERS
            ? NULL
            : pxf_arena_grow(in->types->arena, found->members, (size_t)found->count, sizeof *all);
    if (!all)
        return false;
    numbers.offset += offset;
    found->members = all;
    all[found->count++] = (pxf_member){name, numbers};
    return true;
}

static bool append_nested(const struct_reader *in, const char *name, const pxf_struct *nested,
                          int32_t offset)
{
    for (const pxf_member *inner = nested->members; inner < nested->members + nested->count;
         inner++)
        if (!append(in, pxf_arena_printf(in->types->arena, "%s.%s", name, inner->name),
                    inner->numbers, offset))
            return false;
    return true;
}

static bool add_member(const struct_reader *in, const pxf_token *word, const member_type *type,
                       int64_t length, bool array)
{
    pxf_arena *arena = in->types->arena;
    pxf_struct *found = in->found;
    pxf_numbers numbers = type->numbers;
    int32_t alignment =
        numbers.bytes ? pxf_types_alignment(in->types, &numbers) : type->nested.alignment;
    if (array && in->types->packing == PXF_PACK_STD140)
        alignment = PXF_MAX(alignment, 16);
    const int32_t stride =
        round_up(numbers.bytes ? numbers.array_stride : type->nested.bytes, alignment);
    /* In GLSL a scalar may follow in the gap after a lone vec3. */
    const bool tight = in->types->packing >= PXF_PACK_STD430 && !array && numbers.columns == 1;
    alignment = PXF_MAX(PXF_MIN(alignment, in->most_alignment), type->alignment);
    const int32_t offset = round_up(found->bytes, alignment);
    const int64_t end = offset + (tight ? (int64_t)numbers.rows * numbers.bytes : length * stride);
    if (end > MAX_STRUCT_BYTES)
        return false;
    found->bytes = (int32_t)end;
    found->alignment = PXF_MAX(found->alignment, alignment);
    const char *name = pxf_arena_printf(arena, "%.*s", word->length, word->text);
    numbers.length = (int32_t)length;
    numbers.array_stride = stride;
    if (numbers.bytes)
        return append(in, name, numbers, offset);
    for (int32_t i = 0; i < length; i++)
        if (!append_nested(in, array ? pxf_arena_printf(arena, "%s.%d", name, i) : name,
                           &type->nested, offset + i * stride))
            return false;
    return true;
}

/* Reads `a, b[2];` and returns what follows, or NULL. `type_length` is that of GLSL's `float[2]`.
 */
static const pxf_token *read_names(const struct_reader *in, const pxf_token *t,
                                   const member_type *shared, int64_t type_length)
{
    for (;; t++) {
        const pxf_token *name = t;
        member_type type = *shared;
        int64_t length = PXF_MAX(type_length, 1);
        bool packed = false;
        t = pxf_token_is_word(name) ? read_lengths(in->types, name + 1, &length) : NULL;
        const bool array = type_length || t != name + 1;
        t = t ? read_attributes(in->types, t, &type.alignment, &packed) : NULL;
        if (!t || packed || !add_member(in, name, &type, length, array))
            return NULL;
        /* C++ allows a default. */
        if (pxf_token_is(t, "=") || pxf_token_is(t, "{"))
            while (t->length && !strchr(",;", t->text[0]))
                t = pxf_token_skip(t);
        if (!pxf_token_is(t, ","))
            return pxf_token_is(t, ";") ? t + 1 : NULL;
    }
}

/* What follows a declaration of C++ that takes no room, such as a method; else `first`. */
static const pxf_token *skip_roomless(const pxf_token *first)
{
    if (pxf_token_is(first, ";"))
        return first + 1;
    if (pxf_token_is(first + 1, ":") && pxf_token_is_word(first))
        return first + 2;
    bool roomless = pxf_token_is(first, "static") || pxf_token_is(first, "typedef") ||
                    pxf_token_is(first, "using");
    bool has_default = false;
    const pxf_token *t = pxf_token_skip_attributes(first);
    for (; t->length && !strchr(";{}", t->text[0]);
         t = pxf_token_skip_attributes(pxf_token_skip(t))) {
        has_default |= pxf_token_is(t, "=");
        roomless |= pxf_token_is(t, "operator") || (pxf_token_is(t, "(") && !has_default);
    }
    return roomless && t->length ? pxf_token_skip(t) : first;
}

/* Reads one declaration and returns what follows, or NULL. */
static const pxf_token *read_declaration(const struct_reader *in, const pxf_token *t)
{
    if (in->types->packing == PXF_PACK_CUDA && skip_roomless(t) != t)
        return skip_roomless(t);
    member_type type = {0};
    bool packed = false;
    t = read_attributes(in->types, t, &type.alignment, &packed);
    if (!t || packed)
        return NULL;
    while (pxf_token_is_word(t + 1) && pxf_token_is_word(t + 2) &&
           pxf_token_skip_attributes(t + 2) == t + 2)
        t++;
    type.numbers = pxf_types_numbers(in->types, t);
    if (!type.numbers.bytes && !read_struct(in->types, t, in->depth + 1, &type.nested))
        return NULL;
    int64_t length = 1;
    const pxf_token *names = read_lengths(in->types, t + 1, &length);
    return names ? read_names(in, names, &type, names == t + 1 ? 0 : length) : NULL;
}

/* What the latest `#pragma pack` before here allows. */
static int32_t pragma_alignment(const pxf_token *t)
{
    while (t->length && !(pxf_token_is_directive(t, "pragma") && pxf_token_is(t + 2, "pack")))
        t--;
    const double asked = t->length ? pxf_number_parse(pxf_token_next_line(t)[-2].text, NULL) : 0;
    return asked >= 1 && asked <= MAX_STRUCT_BYTES ? (int32_t)asked : MAX_STRUCT_BYTES;
}

/* Attributes stand after the keyword, or after the body. */
static bool read_own_attributes(struct_reader *in, const pxf_token *open)
{
    const pxf_token *keyword = open;
    while (keyword->length && !pxf_token_is(keyword, "struct"))
        keyword--;
    int32_t *alignment = &in->found->alignment;
    bool packed = false;
    const bool understood = read_attributes(in->types, keyword + 1, alignment, &packed) &&
                            read_attributes(in->types, pxf_token_skip(open), alignment, &packed);
    in->most_alignment = packed ? 1 : pragma_alignment(keyword);
    return understood;
}

static bool read_struct(const pxf_types *types, const pxf_token *name, int32_t depth,
                        pxf_struct *found)
{
    *found = (pxf_struct){.name = name, .alignment = types->packing == PXF_PACK_STD140 ? 16 : 1};
    struct_reader in = {types, found, depth, 0};
    const pxf_token *open = depth < MAX_DEPTH ? pxf_types_body(types, "struct", name) : NULL;
    if (!open || !read_own_attributes(&in, open))
        return false;
    const pxf_token *t = open + 1;
    while (t && !pxf_token_is(t, "}"))
        t = t->length && !t->directive ? read_declaration(&in, t) : NULL;
    found->bytes = round_up(found->bytes, found->alignment);
    return t && found->count > 0;
}

bool pxf_types_struct(const pxf_types *types, const pxf_token *name, pxf_struct *found)
{
    return read_struct(types, name, 0, found);
}
