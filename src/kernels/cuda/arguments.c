/* A kernel's arguments. Their names come from the source. Their types come from the compiler, which
 * alone can follow templates and aliases: it puts a number for each into a symbol's name. */
#include "kernels/cuda/cuda_kernel.h"

#include <stdlib.h>
#include <string.h>

/* A code's hexadecimal digits, from the lowest: a scalar's bytes, a vector's rows, the
 * pxf_scalar_kind, the pxf_passing; and then the size of the value or of what is pointed at. */
const char pxf_cuda_reflection[] =
    "template <class T> struct pxf_code {\n"
    "  static const long value = sizeof(T) << 16 | (__is_enum(T) ? 0x110 | sizeof(T) : 0); };\n"
    "template <> struct pxf_code<void> { static const long value = 0; };\n"
    "template <class T> struct pxf_code<T *> { static const long value = 0xf; };\n"
    "#define PXF_TYPE(T, kind, rows) template <> struct pxf_code<T> { \\\n"
    "  static const long value = sizeof(T) << 16 | kind << 8 | rows << 4 | sizeof(T) / rows; };\n"
    "#define PXF_TYPES(T, name, kind) PXF_TYPE(T, kind, 1) PXF_TYPE(name##1, kind, 1) \\\n"
    "  PXF_TYPE(name##2, kind, 2) PXF_TYPE(name##3, kind, 3) PXF_TYPE(name##4, kind, 4)\n"
    "PXF_TYPES(float, float, 0) PXF_TYPES(double, double, 0)\n"
    "PXF_TYPES(signed char, char, 1) PXF_TYPES(unsigned char, uchar, 2)\n"
    "PXF_TYPES(short, short, 1) PXF_TYPES(unsigned short, ushort, 2)\n"
    "PXF_TYPES(int, int, 1) PXF_TYPES(unsigned, uint, 2)\n"
    "PXF_TYPES(long, long, 1) PXF_TYPES(unsigned long, ulong, 2)\n"
    "PXF_TYPE(long long, 1, 1) PXF_TYPE(unsigned long long, 2, 1)\n"
    "PXF_TYPE(char, 1, 1) PXF_TYPE(bool, 3, 1)\n"
    "template <class T> struct pxf_passed : pxf_code<T> {};\n"
    "template <class T> struct pxf_passed<T *> {\n"
    "  static const long value = pxf_code<T>::value | 0x1000; };\n"
    "template <class T> struct pxf_passed<const T *> {\n"
    "  static const long value = pxf_code<T>::value | 0x2000; };\n"
    "template <long... codes> struct pxf_codes {};\n"
    "template <class... A> pxf_codes<pxf_passed<A>::value...> pxf_codes_of(void (*)(A...));\n"
    "template <class Codes> __global__ void pxf_show() {}\n";

enum { POINTER_TO_POINTER = 0xf };

_Static_assert(PXF_REAL == 0 && PXF_SIGNED == 1 && PXF_UNSIGNED == 2 && PXF_BOOLEAN == 3 &&
                   PXF_PASS_POINTER == 1 && PXF_PASS_CONST_POINTER == 2,
               "the codes spell these out");

static pxf_numbers numbers_of(long code)
{
    const int32_t bytes = (int32_t)(code & 0xf), rows = (int32_t)(code >> 4 & 0xf);
    if (!bytes)
        return (pxf_numbers){.array_stride = (int32_t)(code >> 16)};
    return (pxf_numbers){.kind = (pxf_scalar_kind)(code >> 8 & 0xf),
                         .bytes = bytes,
                         .rows = rows,
                         .columns = 1,
                         .length = 1,
                         .row_stride = bytes,
                         .array_stride = bytes * rows};
}

/* One parameter in the source. */
typedef struct parameter {
    const pxf_token *first, *end;
    const pxf_token *name; /* NULL if it has none */
    const pxf_token *type; /* the last word of that, or NULL */
} parameter;

static bool is_qualifier(const pxf_token *t)
{
    return pxf_token_is(t, "const") || pxf_token_is(t, "volatile") ||
           pxf_token_starts(t, "__restrict");
}

static parameter read_parameter(const pxf_token *first)
{
    parameter found = {.first = first};
    const pxf_token *t = first;
    int32_t angles = 0;
    bool has_default = false;
    for (; t->length && !pxf_token_is(t, ")") && (angles > 0 || !pxf_token_is(t, ","));
         t = pxf_token_skip(t)) {
        has_default |= pxf_token_is(t, "=");
        angles += has_default ? 0 : pxf_token_is(t, "<") - pxf_token_is(t, ">");
        if (has_default || angles > 0 || !pxf_token_is_word(t) || is_qualifier(t))
            continue;
        found.type = found.name ? found.name : found.type;
        *(found.type ? &found.name : &found.type) = t;
    }
    found.end = t;
    return found;
}

static pxf_status add_argument(pxf_entry *entry, parameter declared, long code, int32_t place,
                               pxf_error *error)
{
    pxf_arena *arena = &entry->arena;
    const pxf_token *name = declared.name, *first = declared.first;
    const int spelt = (int)(pxf_token_end((name ? name : declared.end) - 1) - first->text);
    pxf_variable variable = {.info.name =
                                 name ? pxf_arena_printf(arena, "%.*s", name->length, name->text)
                                      : pxf_arena_printf(arena, "argument%d", place),
                             .info.type = pxf_arena_printf(arena, "%.*s", spelt, first->text),
                             .numbers = numbers_of(code),
                             .place = place};
    if (declared.type && pxf_token_is(declared.type, "cudaTextureObject_t") &&
        (code >> 12 & 0xf) == PXF_PASS_VALUE && pxf_cuda_reads_only_volumes(entry->tokens)) {
        variable.info = (pxf_variable_info){variable.info.name, "3-D texture", PXF_VARIABLE_VOLUME,
                                            .read = true};
        pxf_entry_add_variable(entry, &variable);
        return PXF_OK;
    }
    /* A kernel that follows a null handle or pointer takes the whole context down with it. */
    if ((code & 0xf) == POINTER_TO_POINTER || strstr(variable.info.type, "Object_t"))
        return pxf_fail(error, PXF_ERROR_KERNEL,
                        "%s: %s is a %s, and only values, plain pointers and the textures of a "
                        "kernel that calls tex3D alone can be bound",
                        entry->label, variable.info.name, variable.info.type);
    const pxf_types types = pxf_entry_types(entry);
    pxf_struct record;
    const bool is_struct = !variable.numbers.bytes && declared.type &&
                           pxf_types_struct(&types, declared.type, &record) &&
                           record.bytes == code >> 16;
    return pxf_entry_add_argument(entry, variable, (pxf_passing)(code >> 12 & 0xf),
                                  is_struct ? &record : NULL, error);
}

pxf_status pxf_cuda_read_arguments(pxf_entry *entry, const pxf_token *name, const char *symbol,
                                   int32_t *count, pxf_error *error)
{
    const pxf_token *before = name + 1;
    /* In a mangled name, a long stands as Ll123E. */
    for (*count = 0; (symbol = strstr(symbol, "Ll")); ++*count) {
        if (pxf_token_is(before, ")") || !before->length)
            return pxf_fail(error, PXF_ERROR_KERNEL,
                            "%s: a macro or a pack hides the names of its arguments", entry->label);
        symbol += strlen("Ll");
        const parameter declared = read_parameter(before + 1);
        PXF_TRY(add_argument(entry, declared, strtol(symbol, NULL, 10), *count, error));
        before = declared.end;
    }
    return PXF_OK;
}
