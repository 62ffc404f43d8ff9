#include "shaders/glsl.h"

#include "shaders/describe.h"

#include <string.h>

/* All of this comes before the user's code, whose macros may have any name. */
static const char SHARED[] = "uniform vec4 pxf_target_size, pxf_sizes[%1$d];\n"
                             "uniform vec2 pxf_offsets[%1$d];\n"
                             "#define PXF_ALIGNED %2$u\n"
                             "vec4 pxf_read(sampler2D s, vec2 at) { return texture(s, at); }\n"
                             "vec4 pxf_read(samplerCube s, vec3 at) { return texture(s, at); }\n"
                             "vec4 pxf_read(sampler2D s, vec2 at, float bias) {\n"
                             "    return texture(s, at%3$s);\n"
                             "}\n";

static const char PIXEL[] =
    "uniform ivec4 pxf_channels;\n"
    "vec4 pxf_colour = vec4(0);\n"
    "vec2 pxf_point() { return vec2(pxf_pixel()) + 0.5; }\n"
    "vec4 pxf_kept() { return mix(vec4(0, 0, 0, 1), pxf_colour, bvec4(pxf_channels)); }\n"
    "void pxf_shade();\n";

static const char PLAIN_PLACE[] = "vec2 pxf_uv() { return pxf_point() / pxf_target_size.xy; }\n";

/* A dispatch may be one of several that share the grid. */
static const char COMPUTE_HEAD[] =
    "layout(local_size_x = %d, local_size_y = %d) in;\n"
    "writeonly uniform image2D pxf_target;\n"
    "uniform uvec3 pxf_first_group, pxf_all_groups;\n"
    "uvec3 pxf_group() { return gl_WorkGroupID + pxf_first_group; }\n"
    "uvec3 pxf_item() { return gl_GlobalInvocationID + pxf_first_group * gl_WorkGroupSize; }\n"
    "ivec2 pxf_pixel() { return ivec2(pxf_item()); }\n"
    "vec4 pxf_coordinates() { return vec4(vec2(pxf_pixel()) + 0.5, 0.5, 1); }\n";

static const char COMPUTE_MAIN[] = "void main() {\n"
                                   "    if (any(greaterThan(pxf_point(), pxf_target_size.xy)))\n"
                                   "        return;\n"
                                   "    pxf_shade();\n"
                                   "    imageStore(pxf_target, pxf_pixel(), pxf_kept());\n"
                                   "}\n";

static const char FRAGMENT_HEAD[] = "out vec4 pxf_drawn;\n"
                                    "ivec2 pxf_pixel() { return ivec2(gl_FragCoord); }\n"
                                    "vec4 pxf_coordinates() { return gl_FragCoord; }\n";

static const char VERTEX_MAIN[] = "out vec2 pxf_corner;\n"
                                  "void pxf_place();\n"
                                  "void main() {\n"
                                  "    pxf_corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);\n"
                                  "    gl_Position = vec4(2.0 * pxf_corner - 1.0, 0, 1);\n"
                                  "    pxf_place();\n"
                                  "}\n";

typedef struct pass_writer {
    const pxf_shader *shader;
    const pxf_shader_pass *pass;
    pxf_glsl_form form;
    pxf_pass_glsl *glsl;
    pxf_arena *arena;
    pxf_text whole; /* becomes the source's text */
} pass_writer;

static void add_excerpt(pass_writer *w, pxf_text *text, pxf_excerpt part)
{
    pxf_source *source = &w->glsl->source;
    pxf_text_append(text, part.text, part.length);
    for (const char *c = part.text; c < part.text + part.length && !w->arena->failed; c++) {
        if (*c != '\n')
            continue;
        const int32_t count = source->line_count;
        source->lines =
            pxf_arena_grow(w->arena, source->lines, (size_t)count, sizeof *source->lines);
        if (source->lines)
            source->lines[source->line_count++] = part.lines ? *part.lines++
                                                  : count    ? source->lines[count - 1]
                                                             : (pxf_source_line){source->path, 1};
    }
}

static void add_text(pass_writer *w, pxf_text *text, const char *own)
{
    add_excerpt(w, text, (pxf_excerpt){own, strlen(own), NULL});
}

static const char *declaration(const pass_writer *w, int32_t index)
{
    const pxf_shader_value *value = &w->shader->values[index];
    const double number = pxf_shader_number(w->shader, w->form.values, index, 0);
    if (value->form == PXF_AS_MACRO)
        return pxf_arena_printf(w->arena, "#define %s %.0f\n", value->name, number);
    if (value->form == PXF_AS_CONSTANT)
        return pxf_arena_printf(w->arena, "const %s %s = %s(%.9e);\n", value->type, value->name,
                                value->type, number);
    return pxf_arena_printf(w->arena, "uniform %s %s;\n", value->type, value->name);
}

/* Only what the code names is declared, so that another file's names do not get in its way. */
static void declare(pass_writer *w, const pxf_pass_code *code, pxf_text *text)
{
    static const char *const samplers[] = {"sampler2D", "sampler1D", "sampler3D", "samplerCube"};
    const pxf_shader *shader = w->shader;
    const bool is_vertex = code == &w->pass->vertex;
    for (const char *const *macro = shader->options.defines; macro && *macro; macro++) {
        pxf_text line = {0};
        pxf_define(&line, *macro, strlen(*macro));
        add_text(w, text, pxf_text_string(&line));
        pxf_text_free(&line);
    }
    for (int32_t i = 0; w->pass->path && i < shader->value_count; i++) {
        const pxf_shader_value *value = &shader->values[i];
        if ((is_vertex || !value->is_declared) && pxf_code_mentions(code, value->name))
            add_text(w, text, declaration(w, i));
        for (int32_t k = 0; value->declares_labels && value->labels[k]; k++)
            if (pxf_code_mentions(code, value->labels[k]))
                add_text(w, text,
                         pxf_arena_printf(w->arena, "#define %s %d\n", value->labels[k], k));
    }
    for (int32_t i = 0; i < w->pass->binding_count; i++) {
        const pxf_shader_binding *binding = &w->pass->bindings[i];
        if (is_vertex || !binding->is_declared)
            add_text(w, text,
                     pxf_arena_printf(w->arena, "uniform %s %s;\n", samplers[binding->sampler.type],
                                      binding->name));
    }
}

/* The stage's declarations and code, with no comments. Its lines follow those written before. */
static const char *assemble(pass_writer *w, const pxf_pass_code *code)
{
    pxf_text text = {0};
    declare(w, code, &text);
    for (int32_t i = 0; i < code->count; i++)
        add_excerpt(w, &text, code->excerpts[i]);
    pxf_text_add(&w->whole, pxf_text_string(&text));
    const char *bare = pxf_glsl_without_comments(w->arena, pxf_text_string(&text));
    w->arena->failed |= text.failed;
    pxf_text_free(&text);
    return bare;
}

/* With mipmaps, `texture` takes derivatives to choose among them. */
static void find_needs(const pass_writer *w, const pxf_token *t)
{
    const pxf_shader_pass *pass = w->pass;
    bool mipmaps = false;
    for (int32_t i = 0; i < pass->binding_count; i++)
        mipmaps |= pass->bindings[i].sampler.mipmaps;
    w->glsl->needs_draw = pass->vertex.count > 0;
    for (; t && t->length; t++) {
        w->glsl->discards |= pxf_token_is(t, "discard");
        w->glsl->needs_draw |=
            pxf_token_is(t, "discard") || pxf_token_starts(t, "dFd") ||
            pxf_token_starts(t, "fwidth") ||
            (mipmaps && (pxf_token_is(t, "texture") || pxf_token_is(t, "texture2D")));
    }
    w->glsl->needs_draw &= !pass->group[0];
}

static void add_pixel_head(const pass_writer *w, pxf_text *text)
{
    const pxf_shader_pass *pass = w->pass;
    if (w->form.draws)
        pxf_text_add(text, FRAGMENT_HEAD);
    else
        pxf_text_printf(text, COMPUTE_HEAD,
                        pass->group[0] ? pass->group[0] : PXF_SHADER_GROUP_WIDTH,
                        pass->group[0] ? pass->group[1] : PXF_SHADER_GROUP_HEIGHT);
    pxf_text_add(text, PIXEL);
    pxf_text_add(text, pass->vertex.count
                           ? "in vec2 pxf_corner;\nvec2 pxf_uv() { return pxf_corner; }\n"
                           : PLAIN_PLACE);
    pxf_text_add(text, w->form.draws    ? "void main() { pxf_shade(); pxf_drawn = pxf_kept(); }\n"
                       : pass->group[0] ? "void main() { pxf_shade(); }\n"
                                        : COMPUTE_MAIN);
}

static const char *finish_stage(const pass_writer *w, const char *body, int32_t first_line,
                                bool is_vertex)
{
    pxf_text text = {0};
    pxf_text_add(&text, "#version 430\n");
    body = pxf_glsl_modernise(w->arena, body, &text);
    if (body && w->form.is_lenient)
        body = pxf_glsl_allow_negative_bases(w->arena, body);
    if (body && w->form.is_lenient)
        body = pxf_glsl_start_at_zero(w->arena, body);
    pxf_text_printf(&text, SHARED, PXF_MAX(w->pass->binding_count, 1), w->form.aligned,
                    w->form.draws && !is_vertex ? ", bias" : "");
    pxf_text_add(&text, pxf_glsl_powers);
    if (is_vertex)
        pxf_text_add(&text, VERTEX_MAIN);
    else
        add_pixel_head(w, &text);
    pxf_text_printf(&text, "#line %d\n%s", first_line, body ? body : "");
    return pxf_arena_take(w->arena, &text);
}

pxf_status pxf_pass_write(const pxf_shader *shader, const pxf_shader_pass *pass,
                          const pxf_glsl_form *form, pxf_pass_glsl *glsl, pxf_error *error)
{
    *glsl = (pxf_pass_glsl){
        .source = {.path = pass->path ? pass->path : shader->label, .language = PXF_GLSL}};
    pass_writer w = {shader, pass, *form, glsl, &glsl->source.arena, {0}};
    const char *body = assemble(&w, &pass->code);
    find_needs(&w, pxf_scan(w.arena, body));
    w.form.draws = (form->draws || glsl->needs_draw) && !pass->group[0];
    glsl->text = finish_stage(&w, body, 1, false);
    const int32_t lines = glsl->source.line_count;
    if (w.form.draws)
        glsl->vertex = finish_stage(
            &w, pass->vertex.count ? assemble(&w, &pass->vertex) : "void pxf_place() {}\n",
            lines + 1, true);
    glsl->source.text = pxf_arena_take(w.arena, &w.whole);
    glsl->source.tokens = pxf_scan(w.arena, glsl->source.text);
    return w.arena->failed ? pxf_fail_memory(error, glsl->source.path) : PXF_OK;
}
