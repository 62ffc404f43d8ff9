/* How much private memory a work item has, judged from the source: PoCL does not tell. */
#include "kernels/opencl/opencl_kernel.h"

#include <string.h>

/* What an array is taken to have along an axis whose length is not understood. */
enum { UNKNOWN_LENGTH = 1024, UNKNOWN_BYTES = 16 };

static bool is_shared_space(const pxf_token *t)
{
    return pxf_token_is(t, "local") || pxf_token_is(t, "__local") || pxf_token_is(t, "constant") ||
           pxf_token_is(t, "__constant");
}

static double bytes_of(const pxf_types *types, const pxf_token *type)
{
    const pxf_numbers numbers = pxf_types_numbers(types, type);
    pxf_struct record;
    return numbers.bytes                            ? numbers.array_stride
           : pxf_types_struct(types, type, &record) ? record.bytes
                                                    : UNKNOWN_BYTES;
}

static double length_of(const pxf_types *types, const pxf_token *name)
{
    double all = 1;
    for (const pxf_token *t = name + 1; pxf_token_is(t, "["); t = pxf_token_skip(t)) {
        double length = 1;
        if (!pxf_token_is(t + 1, "]") && !pxf_scan_constant(types->all, t + 1, &length, 1))
            length = UNKNOWN_LENGTH;
        all *= length;
    }
    return all;
}

/* Of the variables in a statement such as `float a[9], b = 1;`. 0 for any other statement. */
static double declared_bytes(const pxf_types *types, const pxf_token *t)
{
    if (!pxf_token_is_word(t) || !pxf_token_is_word(t + 1) || pxf_token_is(t, "return") ||
        pxf_token_is(t, "else") || pxf_token_is(t, "do"))
        return 0;
    for (; pxf_token_is_word(t + 1); t++)
        if (is_shared_space(t))
            return 0;
    const pxf_token *type = t - 1;
    double elements = length_of(types, t);
    for (; t->length && !strchr(";}", t->text[0]); t = pxf_token_skip(t))
        if (pxf_token_is(t, ","))
            elements += length_of(types, t + 1);
    return elements * bytes_of(types, type);
}

double pxf_cl_private_bytes(pxf_entry *entry)
{
    pxf_arena *arena = &entry->arena;
    const pxf_token *all = pxf_scan(
        arena, pxf_arena_printf(arena, "%s%s", entry->source->defines, entry->tokens->text));
    const pxf_types types = {arena, all, PXF_PACK_OPENCL, false};
    double bytes = 0;
    for (const pxf_token *t = all; t && t->length; t++)
        if (t->depth > 0 && !t->global && !t->directive &&
            (t[-1].directive || strchr(";{}", t[-1].text[0])))
            bytes += declared_bytes(&types, t);
    return bytes;
}
