/* A software device keeps the private memory of a whole group on one thread's stack. PoCL does not
 * tell how much that is, so it is judged from the source. */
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

static double private_bytes(pxf_entry *entry)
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

static size_t stack_bytes(void)
{
    size_t bytes = 2 << 20;
    pthread_attr_t usual;
    if (pthread_attr_init(&usual) == 0) {
        pthread_attr_getstacksize(&usual, &bytes);
        pthread_attr_destroy(&usual);
    }
    return bytes;
}

/* The compiler may copy an array several times. A kernel that works in groups may count on their
 * usual size, so is given less margin for that. */
size_t pxf_cl_items_on_stack(pxf_entry *entry, bool uses_groups)
{
    enum { HARMLESS_BYTES = 256, MARGIN = 64, NARROW_MARGIN = 6 };
    const double bytes = private_bytes(entry);
    const double room = (double)stack_bytes() / (uses_groups ? NARROW_MARGIN : MARGIN);
    if (bytes <= HARMLESS_BYTES)
        return SIZE_MAX;
    size_t items = 1;
    while ((double)(2 * items) * bytes <= room)
        items *= 2;
    return items;
}
