/* Finds the kernels in a .cu file, and makes the rest of it fit for NVRTC. */
#include "kernels/cuda/cuda_kernel.h"

#include <ctype.h>
#include <string.h>

const char pxf_cuda_prelude[] =
    "typedef signed char int8_t; typedef unsigned char uint8_t;\n"
    "typedef short int16_t; typedef unsigned short uint16_t;\n"
    "typedef int int32_t; typedef unsigned uint32_t;\n"
    "typedef long int64_t; typedef unsigned long uint64_t;\n"
    "typedef unsigned char uchar; typedef unsigned short ushort; typedef unsigned uint;\n"
    "namespace std {}\n"
    "#define M_PI 3.14159265358979323846\n"
    "#define INT_MAX 2147483647\n"
    "#define FLT_MAX 3.402823466e+38F\n"
    "#define FLT_EPSILON 1.192092896e-07F\n";

/* Whether this is the #error for a header that only host code needs, or that the prelude covers. */
static bool misses_common_header(const pxf_token *t)
{
    static const char headers[] =
        " cuda.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h device_functions.h "
        "vector_types.h vector_functions.h assert.h float.h limits.h math.h stddef.h stdint.h "
        "stdio.h stdlib.h string.h time.h cassert cfloat climits cmath cstddef cstdint cstdio "
        "cstdlib cstring algorithm chrono fstream iostream string vector helper_cuda.h "
        "helper_functions.h helper_timer.h sys/time.h unistd.h ctime sstream ";
    if (!pxf_token_is_directive(t, "error") || !pxf_token_starts(t + 2, PXF_MISSING_INCLUDE))
        return false;
    const char *name = t[2].text + strlen(PXF_MISSING_INCLUDE);
    const size_t length = strcspn(name, ":\n");
    for (const char *at = headers; at[1]; at = strchr(at + 1, ' '))
        if (strncmp(at + 1, name, length) == 0 && at[1 + length] == ' ')
            return true;
    return false;
}

/* Whether a function is main, launches a kernel or calls CUDA's runtime. */
static bool is_host_function(const pxf_token *first, const pxf_token *end)
{
    bool host = false;
    for (const pxf_token *t = first; t < end; t++) {
        if (pxf_token_is(t, "__global__") || pxf_token_is(t, "__device__"))
            return false;
        const bool called = pxf_token_is(t + 1, "(");
        host |= strncmp(t->text, "<<<", 3) == 0 || (called && pxf_token_is(t, "main")) ||
                (pxf_token_starts(t, "cuda") && isupper((unsigned char)t->text[4]));
    }
    return host;
}

const char *pxf_cuda_device_code(pxf_arena *arena, const pxf_token *tokens)
{
    pxf_source_edit rewrite = {.copied = tokens[-1].text};
    const pxf_token *start = tokens; /* of the present declaration */
    for (const pxf_token *t = tokens; t->length; t++) {
        if (misses_common_header(t))
            pxf_rewrite_drop_line(&rewrite, t);
        if (!t->directive && pxf_token_is(t, "{") && pxf_token_is(t - 1, ")")) {
            const pxf_token *end = pxf_token_skip(t);
            if (is_host_function(start, end))
                pxf_rewrite_drop(&rewrite, start->text, pxf_token_end(end - 1));
            t = end - 1;
        }
        if (t->directive || strchr(";{}", t->text[0]))
            start = t + 1;
    }
    return pxf_rewrite_finish(&rewrite, arena);
}

pxf_cuda_definition pxf_cuda_next_kernel(const pxf_token *from)
{
    for (const pxf_token *mark = from; (mark = pxf_token_find(mark, "__global__")); mark++) {
        /* Attributes have parentheses too, but the last before the body hold the parameters. */
        const pxf_token *t = mark, *name = NULL;
        for (; t->length && !t->directive && !strchr(";{", t->text[0]); t = pxf_token_skip(t))
            name = pxf_token_is(t, "(") && pxf_token_is_word(t - 1) ? t - 1 : name;
        if (!name || !pxf_token_is(t, "{"))
            continue;
        bool is_template = false;
        for (t = mark; t->length && !t->directive && !strchr(";{}", t->text[0]); t--)
            is_template |= pxf_token_is(t, "template");
        return (pxf_cuda_definition){name, is_template};
    }
    return (pxf_cuda_definition){0};
}

const char *pxf_cuda_full_name(pxf_arena *arena, const pxf_token *all, const pxf_token *name)
{
    const char *full = pxf_arena_printf(arena, "%.*s", name->length, name->text);
    int32_t depth = name->depth;
    for (const pxf_token *t = name; depth > 0 && t > all; t--) {
        if (t->depth >= depth)
            continue;
        depth = t->depth;
        if (pxf_token_is(t - 2, "namespace"))
            full = pxf_arena_printf(arena, "%.*s::%s", t[-1].length, t[-1].text, full);
    }
    return full;
}
