/* A fragment shader with its own `main` and uniforms, as glslViewer and its like run them. */
#include "shaders/conventions/conventions.h"

#include <ctype.h>
#include <string.h>

/* By their names in lower case, without underscores or a leading "u" or "i". */
static const pxf_host_value HOST_VALUES[] = {{"resolution", NULL, PXF_FROM_TARGET_SIZE, {0}},
                                             {"time", NULL, PXF_FROM_TIME, {0}},
                                             {"delta", NULL, PXF_FROM_INTERVAL, {1.0 / 60}},
                                             {"timedelta", NULL, PXF_FROM_INTERVAL, {1.0 / 60}},
                                             {"frame", NULL, PXF_FROM_FRAME, {0}},
                                             {"mouse", NULL, PXF_FROM_MOUSE, {0}},
                                             {"date", NULL, PXF_FROM_DATE, {2000, 0, 1}}};

static bool recognises(const pxf_source *source)
{
    bool gives_colour = false;
    for (const pxf_token *t = source->tokens; t->length; t++) {
        if (pxf_token_is(t, "gl_GlobalInvocationID") || pxf_token_is(t, "gl_Position"))
            return false;
        gives_colour |= pxf_token_is(t, "gl_FragColor") || pxf_token_is(t, "gl_FragData") ||
                        (t->global && pxf_token_is(t, "out") && !pxf_token_is(t + 1, ";"));
    }
    return gives_colour && pxf_source_defines(source, "main");
}

static bool means(const char *name, const char *word)
{
    name += tolower((unsigned char)*name) != *word && (*name == 'u' || *name == 'i');
    for (; *name; name++)
        if (*name != '_' && tolower((unsigned char)*name) != *word++)
            return false;
    return !*word;
}

static void find_origin(pxf_shader *shader, pxf_shader_value *value)
{
    for (size_t i = 0; i < PXF_COUNT(HOST_VALUES); i++)
        if (means(value->name, HOST_VALUES[i].name)) {
            value->origin = HOST_VALUES[i].origin;
            pxf_shader_value_default(shader, value, HOST_VALUES[i].initial, 4);
        }
    for (int32_t i = 0; i < shader->texture_count; i++) {
        const size_t length = strlen(shader->textures[i].name);
        if (!strncmp(value->name, shader->textures[i].name, length) &&
            !strcmp(value->name + length, "Resolution")) {
            value->origin = PXF_FROM_TEXTURE_SIZE;
            value->texture = i;
        }
    }
}

static bool is_qualifier(const pxf_token *t)
{
    return pxf_token_is_precision(t) || pxf_token_is(t, "flat") || pxf_token_is(t, "smooth") ||
           pxf_token_is(t, "centroid") || pxf_token_is(t, "noperspective");
}

/* What a vertex shader for a full picture would hand on. */
static const char *varying_value(pxf_shader *shader, const pxf_token *type, const pxf_token *name)
{
    const char *spelled = pxf_shader_printf(shader, "%.*s", name->length, name->text);
    return pxf_shader_printf(shader, " = %.*s(%s)", type->length, type->text,
                             strcasestr(spelled, "col") ? "1" : "vec4(pxf_uv(), 0, 1)");
}

static bool ends_name(const pxf_token *t)
{
    return pxf_token_is(t, ";") || pxf_token_is(t, ",");
}

/* Makes plain variables of the inputs and outputs. `colour` is the first output's name. */
static pxf_excerpt without_interface(pxf_shader *shader, const pxf_source *source,
                                     const char **colour)
{
    pxf_source_edit edit = {.copied = source->text};
    for (const pxf_token *t = source->tokens; t->length; t++) {
        const pxf_token *word = pxf_token_is(t, "layout") ? pxf_token_skip(t + 1) : t;
        word += is_qualifier(word);
        const bool output = pxf_token_is(word, "out");
        const pxf_token *type = word + 1 + is_qualifier(word + 1);
        if (!t->global || !(output || pxf_token_is(word, "in") || pxf_token_is(word, "varying")) ||
            !ends_name(type + 2))
            continue;
        pxf_rewrite_drop(&edit, t->text, type->text);
        for (t = type; !output && !pxf_token_is(t, ";") && ends_name(t + 2); t += 2) {
            pxf_rewrite_drop(&edit, t[2].text, t[2].text);
            pxf_text_add(&edit.text, varying_value(shader, type, t + 1));
        }
        if (output && !**colour)
            *colour = pxf_shader_printf(shader, "pxf_colour = vec4(%.*s%s);", type[1].length,
                                        type[1].text, pxf_token_is(type, "vec3") ? ", 1" : "");
    }
    const char *text = pxf_rewrite_finish(&edit, &shader->arena);
    return (pxf_excerpt){text ? text : "", text ? strlen(text) : 0, source->lines};
}

/* glslViewer runs the file again for each buffer, with a macro that names it. */
static const char *buffer_macro(pxf_shader *shader, const char *sampler)
{
    static const char *const kinds[][2] = {{"u_buffer", "BUFFER"},
                                           {"u_doubleBuffer", "DOUBLE_BUFFER"}};
    for (size_t i = 0; i < PXF_COUNT(kinds); i++) {
        const size_t length = strlen(kinds[i][0]);
        if (!strncmp(sampler, kinds[i][0], length) && isdigit((unsigned char)sampler[length]))
            return pxf_shader_printf(shader, "#define %s_%s\n", kinds[i][1], sampler + length);
    }
    return NULL;
}

static pxf_status add_pass(pxf_shader *shader, const char *macro, int32_t target, pxf_error *error)
{
    const pxf_source *source = shader->sources[0];
    const char *colour = "";
    pxf_shader_pass pass = {
        .path = source->path, .is_lenient = true, .target = target, .model = -1};
    pxf_code_add(shader, &pass.code, macro);
    pxf_code_add_excerpt(shader, &pass.code, without_interface(shader, source, &colour));
    pxf_code_add(shader, &pass.code,
                 pxf_shader_printf(shader, "void pxf_shade() { pxf_main(); %s }\n",
                                   pxf_token_find(source->tokens, "gl_FragColor") ? "" : colour));
    PXF_TRY(pxf_shader_bind_mentioned(shader, &pass, source, error));
    pxf_shader_add_pass(shader, &pass);
    return PXF_OK;
}

static pxf_status describe(pxf_shader *shader, pxf_error *error)
{
    const pxf_source *source = shader->sources[0];
    int32_t shown = -1; /* the last frame's picture, if the shader reads that */
    PXF_TRY(pxf_shader_add_declared(shader, source, error));
    if (pxf_token_find(source->tokens, "iChannel0"))
        pxf_shader_add_texture(shader, &(pxf_shader_texture){.name = "iChannel0"});
    for (int32_t i = 0; i < shader->value_count; i++)
        if (!shader->values[i].initial && shader->values[i].length <= 4)
            find_origin(shader, &shader->values[i]);
    if (pxf_token_find(source->tokens, "mainImage"))
        pxf_shader_add_host_values(shader, pxf_shadertoy_values);
    for (int32_t i = 0; i < shader->texture_count; i++) {
        pxf_shader_texture *texture = &shader->textures[i];
        shown = means(texture->name, "backbuffer") ? i : shown;
        if (shown == i || buffer_macro(shader, texture->name))
            texture->kind = PXF_TEXTURE_KEPT;
        else if (shader->input < 0 || means(texture->name, "tex0") ||
                 means(texture->name, "channel0"))
            shader->input = i;
    }
    for (int32_t i = 0; i < shader->texture_count; i++)
        if (buffer_macro(shader, shader->textures[i].name))
            PXF_TRY(add_pass(shader, buffer_macro(shader, shader->textures[i].name), i, error));
    shader->result = pxf_shader_add_texture(shader, &PXF_RESULT_TEXTURE);
    PXF_TRY(add_pass(shader, "", shown < 0 ? shader->result : shown, error));
    if (shown >= 0)
        pxf_shader_add_copy(shader, shown, shader->result);
    return PXF_OK;
}

const pxf_convention pxf_plain_convention = {.name = "GLSL fragment shader",
                                             .bottom_up = true,
                                             .alpha = {PXF_ALPHA_DROP, PXF_ALPHA_KEEP},
                                             .recognises = recognises,
                                             .describe = describe};
