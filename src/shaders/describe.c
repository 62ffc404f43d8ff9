#include "shaders/describe.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

void pxf_shader_blame(pxf_source_line line, pxf_error *error)
{
    if (line.number)
        pxf_error_prefix(error, "%s:%d", line.path, line.number);
    else
        pxf_error_prefix(error, "%s", line.path);
}

pxf_source_line pxf_source_line_at(const pxf_source *source, const char *at)
{
    int32_t index = 0;
    for (const char *c = source->text; c < at; c++)
        index += *c == '\n';
    return source->lines[PXF_MIN(index, source->line_count - 1)];
}

pxf_status pxf_shader_add_source(pxf_shader *shader, const char *path, const char *text,
                                 const pxf_source **source, pxf_error *error)
{
    pxf_source *made = pxf_arena_alloc(&shader->arena, 1, sizeof *made);
    pxf_source **all =
        (pxf_source **)pxf_arena_grow(&shader->arena, (void *)shader->sources,
                                      (size_t)shader->source_count, sizeof(pxf_source *));
    if (!made || !all)
        return pxf_fail_memory(error, path);
    shader->sources = all;
    *source = all[shader->source_count++] = made;
    return pxf_source_read(made, shader->resolver, path, text, text ? strlen(text) : 0,
                           shader->options.includes, error);
}

/* The list with the item at its end, and `count` raised; or the list as it was. */
static void *append(pxf_shader *shader, void *list, int32_t *count, const void *item, size_t size)
{
    shader->is_crowded |= *count == PXF_MAX_SHADER_ITEMS;
    char *grown =
        shader->is_crowded ? NULL : pxf_arena_grow(&shader->arena, list, (size_t)*count, size);
    if (!grown)
        return list;
    memcpy(grown + (size_t)(*count)++ * size, item, size);
    return grown;
}

int32_t pxf_shader_find_value(const pxf_shader *shader, const char *name)
{
    for (int32_t i = 0; i < shader->value_count; i++)
        if (strcmp(shader->values[i].name, name) == 0)
            return i;
    return -1;
}

int32_t pxf_shader_find_texture(const pxf_shader *shader, const char *name)
{
    for (int32_t i = 0; i < shader->texture_count; i++)
        if (strcmp(shader->textures[i].name, name) == 0)
            return i;
    return -1;
}

int32_t pxf_shader_add_value(pxf_shader *shader, const pxf_shader_value *value)
{
    if (pxf_shader_find_value(shader, value->name) < 0)
        shader->values = append(shader, shader->values, &shader->value_count, value, sizeof *value);
    return pxf_shader_find_value(shader, value->name);
}

int32_t pxf_shader_add_texture(pxf_shader *shader, const pxf_shader_texture *texture)
{
    if (pxf_shader_find_texture(shader, texture->name) < 0)
        shader->textures =
            append(shader, shader->textures, &shader->texture_count, texture, sizeof *texture);
    return pxf_shader_find_texture(shader, texture->name);
}

void pxf_shader_add_pass(pxf_shader *shader, const pxf_shader_pass *pass)
{
    shader->passes = append(shader, shader->passes, &shader->pass_count, pass, sizeof *pass);
}

void pxf_shader_add_copy(pxf_shader *shader, int32_t from, int32_t to)
{
    pxf_shader_pass pass = {.bindings = {{.name = "pxf_source", .texture = from}},
                            .binding_count = 1,
                            .target = to,
                            .model = -1};
    pxf_code_add(shader, &pass.code,
                 "void pxf_shade() {\n"
                 "    pxf_colour = pxf_sizes[0] == pxf_target_size\n"
                 "        ? texelFetch(pxf_source, ivec2(pxf_point()), 0)\n"
                 "        : texture(pxf_source, pxf_uv());\n"
                 "}\n");
    pxf_shader_add_pass(shader, &pass);
}

bool pxf_shader_value_type(pxf_shader_value *value, const char *type)
{
    static const struct {
        const char *scalar, *vector;
        pxf_scalar_kind kind;
    } families[] = {{"float", "vec", PXF_REAL},
                    {"int", "ivec", PXF_SIGNED},
                    {"uint", "uvec", PXF_UNSIGNED},
                    {"bool", "bvec", PXF_BOOLEAN},
                    {"", "mat", PXF_REAL}};
    for (size_t i = 0; i < PXF_COUNT(families); i++) {
        const size_t stem = strlen(families[i].vector);
        const bool is_matrix = !families[i].scalar[0];
        int32_t length = !is_matrix && strcmp(type, families[i].scalar) == 0;
        if (strncmp(type, families[i].vector, stem) == 0 && strspn(type + stem, "234") == 1) {
            const char *size = type + stem;
            if (!size[1])
                length = (size[0] - '0') * (is_matrix ? size[0] - '0' : 1);
            else if (is_matrix && size[1] == 'x' && strspn(size + 2, "234") == 1 && !size[3])
                length = (size[0] - '0') * (size[2] - '0');
        }
        if (!length)
            continue;
        value->type = type;
        value->kind = families[i].kind;
        value->length = length * PXF_MAX(value->array, 1);
        return true;
    }
    return false;
}

void pxf_shader_value_default(pxf_shader *shader, pxf_shader_value *value, const double *numbers,
                              int32_t count)
{
    double *all = pxf_arena_alloc(&shader->arena, (size_t)value->length, sizeof *all);
    for (int32_t i = 0; all && i < PXF_MIN(count, value->length); i++)
        all[i] = value->kind == PXF_BOOLEAN ? numbers[i] != 0
                 : value->kind == PXF_REAL  ? numbers[i]
                                            : trunc(numbers[i]);
    value->initial = all;
}

void pxf_shader_add_host_values(pxf_shader *shader, const pxf_host_value *table)
{
    for (; table->name; table++) {
        pxf_shader_value value = {.name = table->name, .is_hosts = true};
        pxf_shader_value_type(&value, table->type);
        const int32_t index = pxf_shader_add_value(shader, &value);
        if (index >= 0 && shader->values[index].is_conditional)
            shader->values[index] = value;
        if (index < 0 || shader->values[index].initial)
            continue;
        shader->values[index].origin = table->origin;
        pxf_shader_value_default(shader, &shader->values[index], table->initial, 4);
    }
}

pxf_shader_sampler pxf_shader_choose_sampler(const pxf_shader *shader, const char *texture,
                                             pxf_shader_sampler usual)
{
    for (int32_t i = 0; i < shader->options.sampler_count; i++) {
        if (strcmp(shader->options.samplers[i].name, texture) != 0)
            continue;
        const pxf_shader_sampler *chosen = &shader->options.samplers[i].sampler;
        if (chosen->modes.filter || chosen->mipmaps) {
            usual.modes.filter = chosen->modes.filter;
            usual.mipmaps = chosen->mipmaps;
        }
        usual.modes.address = chosen->modes.address ? chosen->modes.address : usual.modes.address;
        usual.type = chosen->type ? chosen->type : usual.type;
    }
    return usual;
}

pxf_status pxf_shader_bind(const pxf_shader *shader, pxf_shader_pass *pass,
                           pxf_shader_binding binding, pxf_error *error)
{
    if (binding.texture < 0)
        return PXF_OK;
    if (pass->binding_count == PXF_MAX_SHADER_BINDINGS)
        return pxf_fail(error, PXF_ERROR_LIMIT, "%s: a pass may read %d textures", pass->path,
                        PXF_MAX_SHADER_BINDINGS);
    binding.sampler =
        pxf_shader_choose_sampler(shader, shader->textures[binding.texture].name, binding.sampler);
    pass->bindings[pass->binding_count++] = binding;
    return PXF_OK;
}

pxf_status pxf_shader_bind_mentioned(pxf_shader *shader, pxf_shader_pass *pass,
                                     const pxf_source *source, pxf_error *error)
{
    for (int32_t i = 0; i < shader->texture_count; i++) {
        pxf_shader_binding binding = {.name = shader->textures[i].name, .texture = i};
        if (!pxf_is_identifier(binding.name) || (!pxf_code_mentions(&pass->code, binding.name) &&
                                                 !pxf_code_mentions(&pass->vertex, binding.name)))
            continue;
        binding.is_declared =
            pxf_source_declares_sampler(source, binding.name, &binding.sampler.type);
        PXF_TRY(pxf_shader_bind(shader, pass, binding, error));
    }
    return PXF_OK;
}

void pxf_code_add_excerpt(pxf_shader *shader, pxf_pass_code *code, pxf_excerpt excerpt)
{
    code->excerpts = append(shader, code->excerpts, &code->count, &excerpt, sizeof excerpt);
}

void pxf_code_add_source(pxf_shader *shader, pxf_pass_code *code, const pxf_source *source)
{
    pxf_code_add_excerpt(shader, code,
                         (pxf_excerpt){source->text, strlen(source->text), source->lines});
}

void pxf_code_add(pxf_shader *shader, pxf_pass_code *code, const char *text)
{
    pxf_code_add_excerpt(shader, code, (pxf_excerpt){text, strlen(text), NULL});
}

static bool is_word_part(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* The end of the word or the comment that starts here, or else of this character. */
static const char *skip_piece(const char *at, const char *end)
{
    if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
        const char *close = at[1] == '/' ? "\n" : "*/";
        at = memmem(at + 2, (size_t)PXF_MAX(end - at - 2, 0), close, strlen(close));
        return at ? at + strlen(close) : end;
    }
    const bool is_word = is_word_part(*at++);
    while (is_word && is_word_part(*at))
        at++;
    return at;
}

bool pxf_code_mentions(const pxf_pass_code *code, const char *name)
{
    const size_t length = strlen(name);
    for (int32_t i = 0; i < code->count; i++) {
        const char *at = code->excerpts[i].text, *end = at + code->excerpts[i].length;
        if (!memmem(at, (size_t)(end - at), name, length))
            continue;
        for (const char *next; at < end; at = next)
            if ((size_t)((next = skip_piece(at, end)) - at) == length && !memcmp(at, name, length))
                return true;
    }
    return false;
}

bool pxf_source_defines(const pxf_source *source, const char *function)
{
    for (const pxf_token *t = source->tokens; (t = pxf_token_find(t, function)); t++)
        if (pxf_token_is_word(t - 1) && !pxf_token_is(t - 1, "return") && pxf_token_is(t + 1, "("))
            return true;
    return false;
}

bool pxf_is_identifier(const char *name)
{
    const char *end = name;
    while (is_word_part(*end))
        end++;
    return end > name && !*end && !isdigit((unsigned char)*name);
}
