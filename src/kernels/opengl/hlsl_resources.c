/* The kinds of resource that glslang or OpenGL lack, rewritten as those that they have. */
#include "kernels/functions.h"
#include "kernels/opengl/opengl_kernel.h"

#include <string.h>

static bool is_typed_buffer(const pxf_token *t)
{
    return (pxf_token_is(t, "Buffer") || pxf_token_is(t, "RWBuffer")) &&
           (pxf_token_is(t + 1, "<") ||
            (t->global && pxf_token_is_word(t + 1) && !pxf_token_is_word(t - 1)));
}

static bool names_typed_buffer(const pxf_token *all, const pxf_token *name)
{
    for (const pxf_token *t = all; t < name; t++) {
        if (!is_typed_buffer(t))
            continue;
        const pxf_token *close = pxf_token_is(t + 1, "<") ? pxf_token_find(t, ">") : t;
        if (close && pxf_token_equal(close + 1, name))
            return true;
    }
    return false;
}

static bool has_one_argument(const pxf_token *open)
{
    const pxf_token *t = open + 1;
    while (t->length && !strchr(",)", t->text[0]))
        t = pxf_token_skip(t);
    return pxf_token_is(t, ")");
}

const char *pxf_hlsl_mend_buffers(pxf_arena *arena, const pxf_token *all)
{
    pxf_source_edit rewrite = {.copied = all[-1].text};
    for (const pxf_token *t = all; t->length; t++) {
        if (is_typed_buffer(t)) {
            pxf_rewrite_token(&rewrite, t,
                              t->text[0] == 'R' ? "RWStructuredBuffer" : "StructuredBuffer");
            pxf_text_add(&rewrite.text, pxf_token_is(t + 1, "<") ? "" : "<float4>");
        } else if ((pxf_token_is(t, "unorm") || pxf_token_is(t, "snorm")) &&
                   is_typed_buffer(t - 2)) {
            pxf_rewrite_token(&rewrite, t, "");
        } else if (pxf_token_is(t, "GetDimensions") && pxf_token_is(t + 1, "(") &&
                   has_one_argument(t + 1) && names_typed_buffer(all, t - 2)) {
            pxf_rewrite_token(&rewrite, pxf_token_skip(t + 1) - 1, ", pxf_stride)");
        }
    }
    return pxf_rewrite_finish(&rewrite, arena);
}

/* tex2D, tex2Dlod, tex3Dproj and so on. */
static bool is_old_fetch(const pxf_token *t)
{
    static const char *const endings[] = {"", "lod", "bias", "grad", "proj"};
    if (!pxf_token_starts(t, "tex1D") && !pxf_token_starts(t, "tex2D") &&
        !pxf_token_starts(t, "tex3D"))
        return false;
    const pxf_token ending = {.text = t->text + strlen("tex2D"),
                              .length = t->length - (int32_t)strlen("tex2D")};
    for (size_t i = 0; i < PXF_COUNT(endings); i++)
        if (ending.length ? pxf_token_is(&ending, endings[i]) : i == 0)
            return pxf_token_is(t + 1, "(");
    return false;
}

/* The texture that takes the place of a sampler's type; else NULL. */
static const char *texture_for(const pxf_token *all, const pxf_token *type)
{
    if (!pxf_token_starts(type, "sampler") || !pxf_token_is_word(type + 1))
        return NULL;
    if (pxf_token_starts(type, "sampler1D") || pxf_token_starts(type, "sampler2D"))
        return "Texture2D";
    if (pxf_token_starts(type, "sampler3D"))
        return "Texture3D";
    for (const pxf_token *t = all; pxf_token_is(type, "sampler") && t->length; t++)
        if (is_old_fetch(t) && pxf_token_equal(t + 2, type + 1))
            return t->text[3] == '3' ? "Texture3D" : "Texture2D";
    return NULL;
}

/* Images have one level, so bias and gradients change nothing. A 1-D texture is an image's middle
 * row. It is all one line, so that the others keep their numbers. */
static void define_fetches(pxf_text *text)
{
    static const char *const kinds[][4] = {
        {"1", "2", "float2(p, 0.5)", "x"}, {"2", "2", "p", "xy"}, {"3", "3", "p", "xyz"}};
    pxf_text_add(text, "SamplerState pxf_sampler; ");
    for (size_t i = 0; i < PXF_COUNT(kinds); i++) {
        const char *n = kinds[i][0], *texture = kinds[i][1], *point = i ? n : "";
        pxf_text_printf(text,
                        "float4 pxf_tex%sD(Texture%sD t, float%s p) "
                        "{ return t.SampleLevel(pxf_sampler, %s, 0); } ",
                        n, texture, point, kinds[i][2]);
        for (int32_t grad = 0; grad < 2; grad++)
            pxf_text_printf(text,
                            "float4 pxf_tex%sD%s(Texture%sD t, float%s p, float%s dx, float%s dy) "
                            "{ return pxf_tex%sD(t, p); } ",
                            n, grad ? "grad" : "", texture, point, point, point, n);
        static const char *const forms[][2] = {{"lod", ""}, {"bias", ""}, {"proj", " / p.w"}};
        for (size_t k = 0; k < PXF_COUNT(forms); k++)
            pxf_text_printf(text,
                            "float4 pxf_tex%sD%s(Texture%sD t, float4 p) "
                            "{ return pxf_tex%sD(t, p.%s%s); } ",
                            n, forms[k][0], texture, n, kinds[i][3], forms[k][1]);
    }
}

const char *pxf_hlsl_mend_samplers(pxf_arena *arena, const pxf_token *all)
{
    bool fetches = false;
    for (const pxf_token *t = all; t->length; t++) {
        /* A file that defines them has its own way. */
        if (is_old_fetch(t) && pxf_function_body(t))
            return all[-1].text;
        fetches |= is_old_fetch(t);
    }
    if (!fetches)
        return all[-1].text;
    pxf_source_edit rewrite = {.copied = all[-1].text};
    const pxf_token *t = all;
    while (t->directive)
        t++;
    pxf_rewrite_drop(&rewrite, t->text, t->text);
    define_fetches(&rewrite.text);
    for (; t->length; t++) {
        if (is_old_fetch(t)) {
            pxf_rewrite_drop(&rewrite, t->text, t->text);
            pxf_text_add(&rewrite.text, "pxf_");
        } else if (texture_for(all, t)) {
            pxf_rewrite_token(&rewrite, t, texture_for(all, t));
        } else if (pxf_token_is(t, "=") && pxf_token_is(t + 1, "sampler_state")) {
            pxf_rewrite_drop(&rewrite, t->text, pxf_token_end(pxf_token_skip(t + 2) - 1));
        }
    }
    return pxf_rewrite_finish(&rewrite, arena);
}
