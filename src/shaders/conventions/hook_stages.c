/* The stages of a video player that hooks count on: planes, linear light and the scaler. A stage
 * that no hook needs only hands its picture on. */
#include "shaders/conventions/hook_blocks.h"

#include <string.h>

const char pxf_hook_transfer_functions[] =
    "vec4 linearize(vec4 c) {\n"
    "    vec3 high = pow((max(c.rgb, 0.0) + 0.055) / 1.055, vec3(2.4));\n"
    "    return vec4(mix(c.rgb / 12.92, high, greaterThan(c.rgb, vec3(0.04045))), c.a);\n"
    "}\n"
    "vec4 delinearize(vec4 c) {\n"
    "    vec3 high = 1.055 * pow(max(c.rgb, 0.0), vec3(1.0 / 2.4)) - 0.055;\n"
    "    return vec4(mix(c.rgb * 12.92, high, greaterThan(c.rgb, vec3(0.0031308))), c.a);\n"
    "}\n";

/* BT.709 at full range, and a sigmoid with its centre at 0.75 and a slope of 6.5. */
static const char CONVERSIONS[] =
    "const vec3 WEIGHTS = vec3(0.2126, 0.7152, 0.0722);\n"
    "const vec2 SPANS = 2.0 * (1.0 - WEIGHTS.br);\n"
    "vec4 luma(vec4 c) { return vec4(dot(c.rgb, WEIGHTS)); }\n"
    "vec4 chroma(vec4 c) { return ((c.br - luma(c).xx) / SPANS + 0.5).xyxy; }\n"
    "vec4 to_rgb(vec4 c) {\n"
    "    vec2 br = c.x + (c.yz - 0.5) * SPANS;\n"
    "    return vec4(br.y, (c.x - dot(br, WEIGHTS.br)) / WEIGHTS.g, br.x, 1);\n"
    "}\n"
    "vec4 curve(vec4 c) { return 1.0 / (1.0 + exp(6.5 * (0.75 - clamp(c, 0.0, 1.0)))); }\n"
    "vec4 from_sigmoid(vec4 c) {\n"
    "    return (curve(c) - curve(vec4(0))) / (curve(vec4(1)) - curve(vec4(0)));\n"
    "}\n"
    "vec4 to_sigmoid(vec4 c) {\n"
    "    return 0.75 - log(1.0 / mix(curve(vec4(0)), curve(vec4(1)), clamp(c, 0.0, 1.0)) - 1.0)\n"
    "        / 6.5;\n"
    "}\n"
    "#define FETCH(s) texelFetch(s, ivec2(pxf_point()), 0)\n";

/* Lanczos along one AXIS. It undoes the source's offset, or makes it that of binding 1. */
static const char SCALER[] =
    "void pxf_shade() {\n"
    "    float side = pxf_sizes[0][AXIS], ratio = side / pxf_target_size[AXIS];\n"
    "    float widening = max(ratio, 1.0), total = 0.0;\n"
    "    float centre = pxf_point()[AXIS] * ratio + pxf_offsets[0][AXIS] - KEPT_OFFSET * ratio;\n"
    "    ivec2 at = ivec2(pxf_point());\n"
    "    for (float i = floor(centre - 3.0 * widening + 0.5); i + 0.5 < centre + 3.0 * widening;\n"
    "         i++) {\n"
    "        float x = max(abs(i + 0.5 - centre) / widening * 3.14159265, 0.01);\n"
    "        float weight = sin(x) * sin(x / 3.0) / (x * x);\n"
    "        at[AXIS] = int(clamp(i, 0.0, side - 1.0));\n"
    "        pxf_colour += weight * texelFetch(pxf_source, at, 0);\n"
    "        total += weight;\n"
    "    }\n"
    "    pxf_colour /= total;\n"
    "}\n";

typedef struct stage_list {
    pxf_shader *shader;
    const pxf_hook_stages *stages;
    pxf_error *error;
} stage_list;

int32_t pxf_hook_texture(pxf_shader *shader, const char *name)
{
    return pxf_shader_add_texture(
        shader, &(pxf_shader_texture){.name = strcmp(name, "MAINPRESUB") == 0 ? "MAIN" : name,
                                      .kind = PXF_TEXTURE_OPTIONAL});
}

static pxf_status hook(const stage_list *p, const char *point)
{
    return p->stages->add_hooks(p->stages->context, point, pxf_hook_texture(p->shader, point),
                                p->error);
}

/* `second` may be NULL. */
static pxf_shader_pass pass_between(const stage_list *p, const char *from, const char *second,
                                    const char *to)
{
    const int32_t source = pxf_hook_texture(p->shader, from);
    return (pxf_shader_pass){
        .bindings = {{.name = "pxf_source", .texture = source},
                     {.name = "pxf_second",
                      .texture = second ? pxf_hook_texture(p->shader, second) : source}},
        .binding_count = second ? 2 : 1,
        .target = pxf_hook_texture(p->shader, to),
        .model = source,
        .inherits_offset = {true, true}};
}

static void hand_on(const stage_list *p, const char *from, const char *to)
{
    const pxf_shader_pass pass = pass_between(p, from, NULL, to);
    pxf_shader_add_pass(p->shader, &pass);
}

/* `colour` is GLSL that reads the source's pixel as `c`. */
static void convert(const stage_list *p, pxf_shader_pass pass, int32_t channels, const char *colour)
{
    pass.channels = channels;
    pxf_code_add(p->shader, &pass.code, pxf_hook_transfer_functions);
    pxf_code_add(p->shader, &pass.code, CONVERSIONS);
    pxf_code_add(
        p->shader, &pass.code,
        pxf_shader_printf(p->shader,
                          "void pxf_shade() { vec4 c = FETCH(pxf_source); pxf_colour = %s; }\n",
                          colour));
    pxf_shader_add_pass(p->shader, &pass);
}

/* To the size and the offset of `model`, or else to the size that `side` gives. */
static void scale(const stage_list *p, const char *from, const char *model, pxf_term_kind side,
                  const char *to)
{
    for (int32_t axis = 0; axis < 2; axis++) {
        pxf_shader_pass pass = pass_between(p, axis ? to : from, model, to);
        const pxf_formula_term term = {side, pass.bindings[model != NULL].texture, axis, 0};
        pass.size[axis] = pxf_formula_of(&p->shader->arena, term);
        pass.inherits_offset[axis] = false;
        pass.resamples = true;
        pxf_code_add(p->shader, &pass.code,
                     pxf_shader_printf(p->shader, "#define AXIS %d\n#define KEPT_OFFSET %s\n", axis,
                                       model ? "pxf_offsets[1][AXIS]" : "0.0"));
        pxf_code_add(p->shader, &pass.code, SCALER);
        pxf_shader_add_pass(p->shader, &pass);
    }
}

static pxf_status add_planes(const stage_list *p)
{
    convert(p, pass_between(p, "RGB", NULL, "LUMA"), 1, "luma(c)");
    convert(p, pass_between(p, "RGB", NULL, "CHROMA"), 2, "chroma(c)");
    PXF_TRY(hook(p, "LUMA"));
    PXF_TRY(hook(p, "CHROMA"));
    scale(p, "CHROMA", "LUMA", PXF_TERM_TEXTURE_SIDE, "CHROMA_SCALED");
    PXF_TRY(hook(p, "CHROMA_SCALED"));
    convert(p, pass_between(p, "LUMA", "CHROMA_SCALED", "NATIVE"), 3,
            "vec4(c.x, texture(pxf_second, pxf_uv()).xy, 1)");
    PXF_TRY(hook(p, "NATIVE"));
    convert(p, pass_between(p, "NATIVE", NULL, "MAIN"), 3, "to_rgb(c)");
    return PXF_OK;
}

static pxf_status add_scaling(const stage_list *p)
{
    const pxf_hook_stages *stages = p->stages;
    const char *last = "MAIN";
    if (stages->linear || stages->sigmoid) {
        convert(p, pass_between(p, "MAIN", NULL, "LINEAR"), 3, "linearize(c)");
        PXF_TRY(hook(p, last = "LINEAR"));
    }
    if (stages->sigmoid) {
        convert(p, pass_between(p, "LINEAR", NULL, "SIGMOID"), 3, "to_sigmoid(c)");
        PXF_TRY(hook(p, last = "SIGMOID"));
    }
    hand_on(p, last, "PREKERNEL");
    PXF_TRY(hook(p, "PREKERNEL"));
    scale(p, "PREKERNEL", NULL, stages->always_scales ? PXF_TERM_FRAME_SIDE : PXF_TERM_ASKED_SIDE,
          "POSTKERNEL");
    PXF_TRY(hook(p, "POSTKERNEL"));
    if (stages->linear || stages->sigmoid)
        convert(p, pass_between(p, "POSTKERNEL", NULL, "SCALED"), 3,
                stages->sigmoid ? "delinearize(from_sigmoid(c))" : "delinearize(c)");
    else
        hand_on(p, "POSTKERNEL", "SCALED");
    return hook(p, "SCALED");
}

pxf_status pxf_hook_add_stages(pxf_shader *shader, const pxf_hook_stages *stages, pxf_error *error)
{
    const stage_list p = {shader, stages, error};
    shader->input = pxf_shader_add_texture(
        shader, &(pxf_shader_texture){.name = "the input", .is_opaque = true});
    hand_on(&p, "the input", "NATIVE_CROPPED");
    hand_on(&p, "the input", "RGB");
    PXF_TRY(hook(&p, "RGB"));
    if (stages->planes) {
        PXF_TRY(add_planes(&p));
    } else {
        /* Medians and thresholds choose otherwise unless the samples are rounded as mpv's are. */
        pxf_shader_pass to_halves = pass_between(&p, "RGB", NULL, "NATIVE");
        to_halves.format = PXF_TEXELS_HALF;
        convert(&p, to_halves, 3, "c");
        PXF_TRY(hook(&p, "NATIVE"));
        hand_on(&p, "NATIVE", "MAIN");
    }
    PXF_TRY(hook(&p, "MAINPRESUB"));
    PXF_TRY(hook(&p, "MAIN"));
    PXF_TRY(add_scaling(&p));
    hand_on(&p, "SCALED", "OUTPUT");
    shader->result = pxf_hook_texture(shader, "OUTPUT");
    return hook(&p, "OUTPUT");
}
