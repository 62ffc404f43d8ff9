/* Opens a shader's files, and has their convention describe them. */
#include "shaders/describe.h"

#include <string.h>
#include <strings.h>

/* Kernels that were ported from shaders keep their functions' names. */
static bool is_foreign_kernel(const pxf_token *t)
{
    for (; t->length; t++)
        if (pxf_token_is(t, "__kernel") || pxf_token_is(t, "__global__") ||
            (pxf_token_is(t, "kernel") && pxf_token_is(t + 1, "void")) ||
            (pxf_token_is(t, "numthreads") && pxf_token_is(t - 1, "[")))
            return true;
    return false;
}

static const pxf_convention *convention_of(const pxf_source *source)
{
    if (is_foreign_kernel(source->tokens))
        return NULL;
    const pxf_convention *const *convention = pxf_conventions;
    while (*convention && !(*convention)->recognises(source))
        convention++;
    return *convention;
}

static pxf_status read_no_file(pxf_resolver *resolver, const char *path, const char **bytes,
                               size_t *size, pxf_error *error)
{
    (void)resolver;
    *bytes = NULL;
    *size = 0;
    return pxf_fail(error, PXF_ERROR_IO, "%s is not needed", path);
}

bool pxf_is_shader(const char *path, const char *head, size_t length)
{
    static const char *const extensions[] = {".fs", ".frag", ".fsh", ".isf", ".hook"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < PXF_COUNT(extensions); i++)
        if (strcasecmp(dot, extensions[i]) == 0)
            return true;
    pxf_resolver alone = {.read_file = read_no_file};
    pxf_source source;
    const bool known = pxf_source_read(&source, &alone, path, head, length, NULL, NULL) == PXF_OK &&
                       convention_of(&source);
    pxf_source_free(&source);
    return known;
}

static pxf_status refuse_source(const pxf_source *source, pxf_error *error)
{
    const pxf_source_line file = {source->path, 0};
    if (!source->tokens->length)
        return pxf_shader_fail(file, error, "there is no code in the file");
    if (is_foreign_kernel(source->tokens) ||
        pxf_token_find(source->tokens, "gl_GlobalInvocationID"))
        return pxf_shader_fail(file, error, "this is a compute kernel: run it with kernel()");
    return pxf_shader_fail(file, error,
                           "this is no fragment shader: it has no mainImage, transition or main "
                           "function that gives a colour, no ISF header, no //!HOOK and no "
                           "Shadertoy renderpass");
}

static pxf_status read_files(pxf_shader *shader, const char *const *paths, pxf_error *error)
{
    const pxf_source *source;
    PXF_TRY(pxf_shader_add_source(shader, *paths, NULL, &source, error));
    shader->label = source->path;
    shader->convention = convention_of(source);
    if (!shader->convention)
        return refuse_source(source, error);
    while (shader->convention->joins_files && *++paths) {
        PXF_TRY(pxf_shader_add_source(shader, *paths, NULL, &source, error));
        if (convention_of(source) != shader->convention) {
            pxf_source_free(shader->sources[--shader->source_count]);
            break;
        }
        shader->label = pxf_shader_printf(shader, "%s, %s", shader->label, source->path);
    }
    return PXF_OK;
}

static void follow_flips(pxf_shader *shader)
{
    for (int32_t i = 0; i < shader->options.sampler_count; i++) {
        const pxf_sampler_choice *choice = &shader->options.samplers[i];
        const int32_t texture = pxf_shader_find_texture(shader, choice->name);
        if (texture >= 0)
            shader->textures[texture].is_flipped ^= choice->flips;
    }
}

pxf_status pxf_shader_open(pxf_shader *shader, pxf_resolver *resolver, const char *const *paths,
                           const pxf_shader_options *options, int32_t *taken, pxf_error *error)
{
    *shader = (pxf_shader){
        .resolver = resolver, .options = *options, .input = -1, .result = -1, .scale = 1};
    PXF_TRY(read_files(shader, paths, error));
    *taken = shader->source_count;
    const pxf_status status = shader->convention->describe(shader, error);
    if (shader->arena.failed)
        return pxf_fail_memory(error, *paths);
    if (shader->is_crowded)
        return pxf_fail(error, PXF_ERROR_LIMIT,
                        "%s: a shader may have %d passes, and as many textures and values",
                        shader->label, PXF_MAX_SHADER_ITEMS);
    follow_flips(shader);
    return status;
}

void pxf_shader_free(pxf_shader *shader)
{
    for (int32_t i = 0; i < shader->source_count; i++)
        pxf_source_free(shader->sources[i]);
    pxf_arena_free(&shader->arena);
    *shader = (pxf_shader){0};
}

bool pxf_shader_remembers(const pxf_shader *shader)
{
    for (int32_t i = 0; i < shader->texture_count; i++)
        if (shader->textures[i].kind == PXF_TEXTURE_KEPT)
            return true;
    return false;
}
