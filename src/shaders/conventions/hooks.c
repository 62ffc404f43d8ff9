/* mpv's user shaders: passes that hook the stages of a video player. */
#include "shaders/conventions/conventions.h"
#include "shaders/conventions/hook_blocks.h"

#include <math.h>
#include <string.h>

enum { MOST_GROUP_SIDE = 1024 };

typedef struct hook_files {
    pxf_shader *shader;
    pxf_hook_block *blocks;
    int32_t count;
    pxf_hook_stages stages;
    bool *is_placed; /* for each block */
    int32_t hooked;  /* while a pass is made */
} hook_files;

static bool recognises(const pxf_source *source)
{
    for (const char *at = source->text; (at = pxf_hook_first_directive(at)); at = strchr(at, '\n'))
        if (strncmp(strchr(at, '!'), "!HOOK", strlen("!HOOK")) == 0)
            return true;
    return false;
}

/* Whether it hooks or binds a texture, or asks for its size. */
static bool names(const pxf_hook_block *block, const char *texture)
{
    const size_t length = strlen(texture);
    for (const pxf_directive *d = block->directives; d < block->directives + block->count; d++)
        for (const char *at = d->value; strcmp(d->name, "DESC") != 0 && (at = strstr(at, texture));
             at++)
            if ((at == d->value || at[-1] == ' ') && (!at[length] || at[length] == '.'))
                return true;
    return false;
}

static bool asks_frame(const pxf_hook_block *block)
{
    for (const pxf_directive *d = block->directives; d < block->directives + block->count; d++)
        if (strstr(d->value, "OUTPUT.") && strcmp(d->name, "DESC") != 0)
            return true;
    return false;
}

static bool hooks_plane(const pxf_hook_block *block)
{
    return pxf_hook_find(block, "HOOK", "LUMA") || pxf_hook_find(block, "HOOK", "CHROMA");
}

static void study(hook_files *f, const pxf_hook_block *block)
{
    pxf_hook_stages *stages = &f->stages;
    /* A block that serves both kinds of video needs no planes. */
    stages->planes |=
        !pxf_hook_find(block, "HOOK", "RGB") &&
        (names(block, "LUMA") || names(block, "CHROMA") || names(block, "CHROMA_SCALED"));
    stages->linear |= names(block, "LINEAR");
    stages->sigmoid |= names(block, "SIGMOID");
    if (!asks_frame(block))
        return;
    f->shader->scale = 2;
    stages->always_scales |= pxf_hook_find(block, "HOOK", "POSTKERNEL") ||
                             pxf_hook_find(block, "HOOK", "SCALED") ||
                             pxf_hook_find(block, "HOOK", "OUTPUT");
}

static bool find_label(const pxf_shader *shader, const char *name, pxf_formula_term *term)
{
    for (const pxf_shader_value *v = shader->values; v < shader->values + shader->value_count; v++)
        for (int32_t i = 0; v->labels && v->labels[i]; i++)
            if (strcmp(v->labels[i], name) == 0) {
                *term = (pxf_formula_term){.number = v->labelled[i]};
                return true;
            }
    return false;
}

static bool find_term(void *context, const char *name, pxf_formula_term *term)
{
    const hook_files *f = context;
    const char *dot = strchr(name, '.');
    if (!dot) {
        *term = (pxf_formula_term){.kind = PXF_TERM_VALUE,
                                   .index = pxf_shader_find_value(f->shader, name)};
        return term->index >= 0 || find_label(f->shader, name, term);
    }
    const char *texture = pxf_shader_printf(f->shader, "%.*s", (int)(dot - name), name);
    term->axis = !strcmp(dot, ".h") || !strcmp(dot, ".height");
    term->kind = strcmp(texture, "OUTPUT") == 0 ? PXF_TERM_FRAME_SIDE : PXF_TERM_TEXTURE_SIDE;
    term->index = strcmp(texture, "HOOKED") == 0 ? f->hooked : pxf_hook_texture(f->shader, texture);
    return term->axis || !strcmp(dot, ".w") || !strcmp(dot, ".width");
}

static pxf_status read_formula(hook_files *f, const pxf_directive *directive,
                               pxf_shader_formula *formula, pxf_error *error)
{
    const pxf_status status = directive
                                  ? pxf_formula_read_postfix(directive->value, find_term, f,
                                                             &f->shader->arena, formula, error)
                                  : PXF_OK;
    if (status != PXF_OK)
        pxf_shader_blame(directive->line, error);
    return status;
}

static pxf_status read_counts(const pxf_directive *directive, int32_t least, int32_t most,
                              int32_t largest, int32_t *counts, pxf_error *error)
{
    double numbers[4] = {1, 1, NAN, NAN};
    if (!directive)
        return PXF_OK;
    PXF_TRY(pxf_directive_numbers(directive, least, most, numbers, error));
    for (int32_t i = 0; i < most; i++) {
        const double number = i >= 2 && isnan(numbers[i]) ? numbers[i - 2] : numbers[i];
        if (number < 1 || number > largest)
            return pxf_shader_fail(directive->line, error, "%s takes numbers from 1 to %d",
                                   directive->name, largest);
        counts[i] = (int32_t)number;
    }
    return PXF_OK;
}

/* A filtered read at a texel's centre is a fetch, which a software device does four times as fast.
 * Where the offset is a constant, the compiler keeps one of the two. */
static const char *define_reads(pxf_shader *shader, int32_t index, bool aligns)
{
    const char *shift = aligns ? pxf_shader_printf(shader, "pxf_offsets[%d]", index) : "vec2(0)";
    return pxf_shader_printf(
        shader,
        "vec2 pxf_map%1$d(vec2 id) {\n"
        "    return (id + 0.5) * pxf_target_size.zw + %2$s * pxf_sizes[%1$d].zw;\n"
        "}\n"
        "vec2 pxf_off%1$d() { return %2$s; }\n"
        "vec2 pxf_pos%1$d() { return pxf_map%1$d(pxf_point() - 0.5); }\n"
        "vec4 pxf_near%1$d(vec2 by) {\n"
        "    if (%3$s && (PXF_ALIGNED >> %1$d & 1) != 0 && by == floor(by))\n"
        "        return texelFetch(pxf_texture%1$d, clamp(pxf_pixel() + ivec2(by), ivec2(0),\n"
        "                                             ivec2(pxf_target_size.xy) - 1), 0);\n"
        "    return textureLod(pxf_texture%1$d, pxf_pos%1$d() + pxf_sizes[%1$d].zw * by, 0.0);\n"
        "}\n",
        index, shift, aligns ? "false" : "true");
}

static const char *define_names(pxf_shader *shader, const char *name, int32_t index)
{
    return pxf_shader_printf(shader,
                             "#define %1$s_raw pxf_texture%2$d\n"
                             "#define %1$s_pos pxf_pos%2$d()\n"
                             "#define %1$s_map(id) pxf_map%2$d(vec2(id))\n"
                             "#define %1$s_size pxf_sizes[%2$d].xy\n"
                             "#define %1$s_pt pxf_sizes[%2$d].zw\n"
                             "#define %1$s_off pxf_off%2$d()\n"
                             "#define %1$s_mul 1.0\n"
                             "#define %1$s_rot mat2(1)\n"
                             "#define %1$s_tex(at) textureLod(pxf_texture%2$d, at, 0.0)\n"
                             "#define %1$s_texOff(by) pxf_near%2$d(vec2(by))\n"
                             "#define %1$s_gather(at, c) textureGather(pxf_texture%2$d, at, c)\n",
                             name, index);
}

static pxf_status bind(const hook_files *f, const pxf_directive *directive, const char *point,
                       bool aligns, pxf_shader_pass *pass, pxf_error *error)
{
    pxf_shader *shader = f->shader;
    const char *name = directive->value;
    PXF_TRY(pxf_directive_check_name(directive, error));
    const bool is_hooked = strcmp(name, "HOOKED") == 0;
    const int32_t texture = is_hooked ? f->hooked : pxf_hook_texture(shader, name);
    const bool is_data = texture >= 0 && shader->textures[texture].kind == PXF_TEXTURE_DATA;
    int32_t index = 0;
    while (index < pass->binding_count && pass->bindings[index].texture != texture)
        index++;
    if (index == pass->binding_count) {
        const pxf_shader_binding binding = {
            is_data ? name : pxf_shader_printf(shader, "pxf_texture%d", index), texture,
            is_data ? shader->textures[texture].sampler : (pxf_shader_sampler){0}, false};
        PXF_TRY(pxf_shader_bind(shader, pass, binding, error));
        if (!is_data)
            pxf_code_add(shader, &pass->code,
                         define_reads(shader, index, aligns && texture == f->hooked));
    }
    if (!is_data)
        pxf_code_add(shader, &pass->code, define_names(shader, name, index));
    if (is_hooked)
        pxf_code_add(shader, &pass->code, define_names(shader, point, index));
    return PXF_OK;
}

/* Has NAME_tex(NAME_pos) read as NAME_texOff(0) does. */
static pxf_excerpt with_fetches(pxf_shader *shader, pxf_excerpt body)
{
    pxf_arena scratch = {0};
    const char *text = pxf_arena_string(&scratch, body.text, body.length);
    pxf_source_edit edit = {.copied = text};
    const pxf_token *t = pxf_scan(&scratch, text);
    for (; t && t->length; t++) {
        const int stem = t->length - (int)strlen("_tex");
        if (stem < 1 || memcmp(t->text + stem, "_tex", strlen("_tex")) != 0 ||
            !pxf_token_is(t + 1, "(") || !pxf_token_is(t + 3, ")") ||
            !pxf_token_is(t + 2, pxf_arena_printf(&scratch, "%.*s_pos", stem, t->text)) ||
            pxf_token_is(t - 1, "define"))
            continue;
        pxf_rewrite_token(&edit, t, pxf_arena_printf(&scratch, "%.*sOff", t->length, t->text));
        pxf_rewrite_token(&edit, t + 2, " 0.0");
    }
    const char *edited = t ? pxf_rewrite_finish(&edit, &shader->arena) : NULL;
    pxf_arena_free(&scratch);
    return edited ? (pxf_excerpt){edited, strlen(edited), body.lines} : body;
}

static void add_code(const hook_files *f, const pxf_hook_block *block, pxf_shader_pass *pass)
{
    pxf_shader *shader = f->shader;
    pxf_excerpt body = with_fetches(shader, block->body);
    const pxf_pass_code own = {&body, 1};
    if ((pxf_code_mentions(&own, "linearize") || pxf_code_mentions(&own, "delinearize")) &&
        !pxf_source_defines(block->source, "linearize") &&
        !pxf_source_defines(block->source, "delinearize"))
        pxf_code_add(shader, &pass->code, pxf_hook_transfer_functions);
    if (pxf_code_mentions(&own, "tex_offset"))
        pxf_code_add(shader, &pass->code, "vec2 tex_offset = pxf_offsets[0];\n");
    pxf_code_add(shader, &pass->code, "#define out_image pxf_target\n");
    pxf_code_add_excerpt(shader, &pass->code, body);
    pxf_code_add(shader, &pass->code,
                 pass->group[0] ? "void pxf_shade() { hook(); }\n"
                                : "void pxf_shade() { pxf_colour = hook(); }\n");
}

static pxf_status read_target(const hook_files *f, const pxf_hook_block *block, const char *point,
                              pxf_shader_pass *pass, pxf_error *error)
{
    const pxf_directive *save = pxf_hook_find(block, "SAVE", NULL);
    const pxf_directive *offset = pxf_hook_find(block, "OFFSET", NULL);
    const bool aligns = pxf_hook_find(block, "OFFSET", "ALIGN");
    PXF_TRY(save ? pxf_directive_check_name(save, error) : PXF_OK);
    const bool is_plane = !strcmp(point, "LUMA") || !strncmp(point, "CHROMA", strlen("CHROMA"));
    const bool replaces =
        !save || !strcmp(save->value, "HOOKED") ||
        (!is_plane && (!strcmp(save->value, "MAIN") || !strcmp(save->value, "MAINPRESUB")));
    pass->target = replaces ? f->hooked : pxf_hook_texture(f->shader, save->value);
    if (pass->target >= 0 && f->shader->textures[pass->target].kind == PXF_TEXTURE_DATA)
        return pxf_shader_fail(block->directives->line, error,
                               "%s is a TEXTURE, so cannot be saved",
                               f->shader->textures[pass->target].name);
    pass->inherits_offset[0] = pass->inherits_offset[1] = !aligns && pass->target == f->hooked;
    return offset && !aligns ? pxf_directive_numbers(offset, 2, 2, pass->offset, error) : PXF_OK;
}

static pxf_status add_pass(hook_files *f, const pxf_hook_block *block, const char *point,
                           pxf_error *error)
{
    const pxf_directive *name = pxf_hook_find(block, "DESC", NULL);
    pxf_shader_pass pass = {
        .path = block->source->path,
        .name = name ? name->value
                     : pxf_shader_printf(f->shader, "line %d", block->directives->line.number),
        .fetches = true,
        .model = f->hooked,
        .format = PXF_TEXELS_HALF};
    int32_t compute[4] = {0};
    PXF_TRY(read_formula(f, pxf_hook_find(block, "WHEN", NULL), &pass.condition, error));
    PXF_TRY(read_formula(f, pxf_hook_find(block, "WIDTH", NULL), &pass.size[0], error));
    PXF_TRY(read_formula(f, pxf_hook_find(block, "HEIGHT", NULL), &pass.size[1], error));
    PXF_TRY(read_counts(pxf_hook_find(block, "COMPONENTS", NULL), 1, 1, 4, &pass.channels, error));
    PXF_TRY(
        read_counts(pxf_hook_find(block, "COMPUTE", NULL), 2, 4, MOST_GROUP_SIDE, compute, error));
    memcpy(pass.block, compute, sizeof pass.block);
    memcpy(pass.group, compute + 2, sizeof pass.group);
    PXF_TRY(read_target(f, block, point, &pass, error));
    for (const pxf_directive *d = block->directives; d < block->directives + block->count; d++)
        if (strcmp(d->name, "BIND") == 0)
            PXF_TRY(bind(f, d, point, pxf_hook_find(block, "OFFSET", "ALIGN"), &pass, error));
    add_code(f, block, &pass);
    pxf_shader_add_pass(f->shader, &pass);
    return PXF_OK;
}

static pxf_status add_hooks(void *context, const char *point, int32_t hooked, pxf_error *error)
{
    hook_files *f = context;
    f->hooked = hooked;
    for (int32_t i = 0; i < f->count && !f->shader->is_crowded && hooked >= 0; i++) {
        const pxf_hook_block *block = &f->blocks[i];
        if (!pxf_hook_find(block, "HOOK", point) ||
            (strcmp(point, "RGB") == 0 && f->stages.planes && hooks_plane(block)))
            continue;
        f->is_placed[i] = true;
        PXF_TRY(add_pass(f, block, point, error));
    }
    return PXF_OK;
}

static pxf_status read_block(hook_files *f, const pxf_hook_block *block, pxf_error *error)
{
    const pxf_source_line line = block->directives->line;
    if (pxf_hook_find(block, "BUFFER", NULL) || pxf_hook_find(block, "STORAGE", NULL))
        return pxf_shader_fail(line, error, "libplacebo's BUFFER and STORAGE blocks do not run");
    if (pxf_hook_find(block, "PARAM", NULL))
        return pxf_hook_add_param(f->shader, block, error);
    if (pxf_hook_find(block, "TEXTURE", NULL))
        return pxf_hook_add_texture(f->shader, block, error);
    PXF_TRY(pxf_hook_check_directives(
        block, " HOOK BIND SAVE DESC WIDTH HEIGHT WHEN OFFSET COMPONENTS COMPUTE ", error));
    if (!pxf_hook_find(block, "HOOK", NULL))
        return pxf_shader_fail(line, error,
                               "this block has no //!HOOK. A line that is no "
                               "directive ends a block's directives");
    study(f, block);
    return PXF_OK;
}

static pxf_status describe(pxf_shader *shader, pxf_error *error)
{
    static const pxf_host_value host_values[] = {{"frame", "int", PXF_FROM_FRAME, {0}},
                                                 {"random", "float", PXF_FROM_RANDOM, {0}},
                                                 {"target_size", "vec2", PXF_FROM_FRAME_SIZE, {0}},
                                                 {"input_size", "vec2", PXF_FROM_TEXTURE_SIZE, {0}},
                                                 {0}};
    hook_files f = {.shader = shader, .stages = {.add_hooks = add_hooks, .context = &f}};
    PXF_TRY(pxf_hook_read_blocks(shader, &f.blocks, &f.count, error));
    f.is_placed = pxf_arena_alloc(&shader->arena, (size_t)f.count + 1, sizeof *f.is_placed);
    if (!f.is_placed)
        return pxf_fail_memory(error, shader->label);
    for (int32_t i = 0; i < f.count; i++)
        PXF_TRY(read_block(&f, &f.blocks[i], error));
    pxf_shader_add_host_values(shader, host_values);
    PXF_TRY(pxf_hook_add_stages(shader, &f.stages, error));
    for (int32_t i = 0; i < shader->value_count; i++)
        shader->values[i].texture = shader->input;
    for (int32_t i = 0; i < f.count && !shader->is_crowded; i++) {
        const pxf_directive *point = pxf_hook_find(&f.blocks[i], "HOOK", NULL);
        if (point && !f.is_placed[i])
            pxf_log_write(&shader->resolver->log, PXF_LOG_NOTICE,
                          "%s:%d: this pass is skipped, as there is no stage %.80s to hook",
                          point->line.path, point->line.number, point->value);
    }
    return PXF_OK;
}

const pxf_convention pxf_hook_convention = {.name = "mpv hook",
                                            .joins_files = true,
                                            .rounds_sizes = true,
                                            .alpha = {PXF_ALPHA_INPUT, PXF_ALPHA_INPUT},
                                            .recognises = recognises,
                                            .describe = describe};
