/* GL Transitions: a function that mixes two pictures by `progress`. */
#include "shaders/conventions/conventions.h"

static const pxf_host_value HOST_VALUES[] = {
    {"progress", "float", PXF_FROM_PROGRESS, {0}}, {"ratio", "float", PXF_FROM_RATIO, {0}}, {0}};

/* Their samplers have other names, as transitions call their own variables `from` and `to`. */
static const char PICTURES[] = "vec4 getFromColor(vec2 at) { return texture(pxf_from, at); }\n"
                               "vec4 getToColor(vec2 at) { return texture(pxf_to, at); }\n";

/* The convention has each end show one picture alone, which some transitions miss by themselves. */
static const char ENTRY[] = "void pxf_shade() {\n"
                            "    if (progress <= 0.0) pxf_colour = getFromColor(pxf_uv());\n"
                            "    else if (progress >= 1.0) pxf_colour = getToColor(pxf_uv());\n"
                            "    else pxf_colour = transition(pxf_uv());\n"
                            "}\n";

static bool recognises(const pxf_source *source)
{
    const bool reads_pictures = pxf_token_find(source->tokens, "getFromColor") ||
                                pxf_token_find(source->tokens, "getToColor");
    return pxf_source_defines(source, "transition") && !pxf_source_defines(source, "main") &&
           (!pxf_token_find(source->tokens, "mainImage") ||
            (reads_pictures && !pxf_source_defines(source, "getFromColor")));
}

static pxf_status describe(pxf_shader *shader, pxf_error *error)
{
    const pxf_source *source = shader->sources[0];
    pxf_shader_pass pass = {.path = source->path, .is_lenient = true, .model = -1};
    PXF_TRY(pxf_shader_add_declared(shader, source, error));
    pxf_shader_add_host_values(shader, HOST_VALUES);
    pxf_code_add(shader, &pass.code, PICTURES);
    pxf_code_add_source(shader, &pass.code, source);
    pxf_code_add(shader, &pass.code, ENTRY);
    PXF_TRY(pxf_shader_bind_mentioned(shader, &pass, source, error));
    shader->input =
        pxf_shader_add_texture(shader, &(pxf_shader_texture){.name = "from", .covers = true});
    const int32_t to = pxf_shader_add_texture(
        shader, &(pxf_shader_texture){.name = "to", .is_required = true, .covers = true});
    PXF_TRY(pxf_shader_bind(
        shader, &pass, (pxf_shader_binding){.name = "pxf_from", .texture = shader->input}, error));
    PXF_TRY(pxf_shader_bind(shader, &pass, (pxf_shader_binding){.name = "pxf_to", .texture = to},
                            error));
    pass.target = shader->result = pxf_shader_add_texture(shader, &PXF_RESULT_TEXTURE);
    pxf_shader_add_pass(shader, &pass);
    return PXF_OK;
}

const pxf_convention pxf_transition_convention = {.name = "GL Transition",
                                                  .bottom_up = true,
                                                  .alpha = {PXF_ALPHA_DROP, PXF_ALPHA_KEEP},
                                                  .recognises = recognises,
                                                  .describe = describe};
