/* What we do to a user's kernel before a compiler sees it. The last byte picks the language. */
#include "fuzz.h"
#include "kernels/cuda/cuda_kernel.h"
#include "kernels/opengl/opengl_kernel.h"
#include "kernels/quote.h"

#include <string.h>

typedef struct files {
    pxf_resolver resolver;
    const char *text;
    size_t size;
} files;

static pxf_status read_file(pxf_resolver *resolver, const char *path, const char **bytes,
                            size_t *size, pxf_error *error)
{
    const files *given = (const files *)resolver;
    bool is_main = strncmp(path, "main.", 5) == 0;
    if (!is_main && !strstr(path, "common"))
        return pxf_fail(error, PXF_ERROR_IO, "no such file");
    *bytes = is_main ? given->text : "#pragma once\n#define GAIN 2\nstatic float k = GAIN;\n";
    *size = is_main ? given->size : strlen(*bytes);
    return PXF_OK;
}

static void scan(const pxf_token *all)
{
    double numbers[4];
    for (const pxf_token *token = all; token->length; token++)
        if (pxf_token_is(token, "="))
            fuzz_require(pxf_scan_constant(all, token + 1, numbers, 4) <= 4);
    pxf_scan_access(all, "picture");
}

static void read_structs(pxf_source *source, pxf_memory_rules rules)
{
    const pxf_types types = {&source->arena, source->tokens, rules, false};
    pxf_struct found;
    const pxf_token *keyword = pxf_token_find(source->tokens, "struct");
    if (!keyword || !pxf_types_struct(&types, keyword + 1, &found))
        return;
    for (const pxf_member *member = found.members; member < found.members + found.count; member++)
        fuzz_require(member->numbers.offset + member->numbers.bytes <= found.bytes);
}

static void quote(const pxf_source *source, uint8_t choice)
{
    pxf_text text = {0};
    pxf_source_quote(source, choice % 3, (pxf_column){choice / 2, choice & 1}, "`picture'", &text);
    pxf_text_free(&text);
}

static void prepare(const pxf_source *source, const int32_t group[3])
{
    pxf_gl_kernel native = {0};
    pxf_entry entry = {
        .source = source, .tokens = source->tokens, .label = source->path, .native = &native};
    pxf_error error = {0};
    if (fuzz_succeeded(source->language == PXF_HLSL
                           ? pxf_hlsl_prepare(&entry, NULL, group, &error)
                           : pxf_glsl_prepare(&entry, NULL, group, 460, &error),
                       &error))
        pxf_glsl_allow_splits(&entry);
    pxf_arena_free(&entry.arena);
}

static void find_cuda_kernels(pxf_source *source)
{
    pxf_arena *arena = &source->arena;
    const pxf_token *all = pxf_scan(arena, pxf_cuda_device_code(arena, source->tokens));
    for (const pxf_token *name = all; name && (name = pxf_cuda_next_kernel(name).name);) {
        pxf_entry entry = {.source = source, .tokens = all, .label = "a kernel"};
        int32_t count;
        pxf_cuda_full_name(arena, all, name);
        /* A pointer to floats, and a struct of 4 bytes by pointer and by value. */
        pxf_cuda_read_arguments(&entry, name, "Ll266260ELl270336ELl262144E", &count, NULL);
        pxf_arena_free(&entry.arena);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const paths[] = {"main.compute", "main.comp", "main.cl", "main.txt"};
    if (size == 0)
        return 0;
    uint8_t choice = data[--size];
    char *text = calloc(size + 1, 1);
    fuzz_require(text != NULL);
    files given = {{.read_file = read_file}, memcpy(text, data, size), size};
    pxf_source source = {0};
    pxf_error error = {0};
    if (fuzz_succeeded(
            pxf_source_load(&source, &given.resolver, paths[choice % 4], NULL, NULL, &error),
            &error)) {
        scan(source.tokens);
        read_structs(&source, (pxf_memory_rules)(choice / 8 % 4));
        quote(&source, choice);
        if (source.language == PXF_HLSL)
            pxf_hlsl_mend_refused(&source.arena, source.text, &(const char *){"Main"});
        if (source.language == PXF_CUDA)
            find_cuda_kernels(&source);
        if (!pxf_language_has_arguments(source.language))
            prepare(&source, (const int32_t[3]){choice & 4, choice & 4, 0});
    }
    pxf_source_free(&source);
    free(text);
    return 0;
}
