/* All that we do with a fragment shader before a compiler sees it: its header or directives, its
 * formulas, its schedule and its text. */
#include "fuzz.h"
#include "shaders/glsl.h"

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
    const bool is_main = strcmp(path, "main.fs") == 0;
    if (!is_main && (strcmp(path, "main.vs") != 0 || given->size % 2))
        return pxf_fail(error, PXF_ERROR_IO, "no such file");
    *bytes = is_main ? given->text : "varying vec2 at;\nvoid main() { isf_vertShaderInit(); }\n";
    *size = is_main ? given->size : strlen(*bytes);
    return PXF_OK;
}

/* No pass may read memory that it, or an earlier pass, has written over. */
static void check_schedule(const pxf_shader *shader, const pxf_shader_schedule *schedule)
{
    for (int32_t r = 0; r < schedule->run_count; r++) {
        const pxf_pass_run *run = &schedule->runs[r];
        const pxf_shader_surface *target = &schedule->surfaces[run->target];
        fuzz_require(target->size[0] > 0 && target->size[1] > 0);
        for (int32_t i = 0; i < shader->passes[run->pass].binding_count; i++) {
            const pxf_shader_surface *source = &schedule->surfaces[run->sources[i]];
            fuzz_require(source->writer < r);
            for (int32_t k = source->writer + 1; source->scratch >= 0 && k <= r; k++)
                fuzz_require(schedule->surfaces[schedule->runs[k].target].scratch !=
                             source->scratch);
        }
    }
}

static void exercise(const pxf_shader *shader)
{
    enum { MOST_PASSES_WRITTEN = 8 };
    pxf_arena arena = {0};
    pxf_error error = {0};
    int32_t(*pictures)[2] =
        pxf_arena_alloc(&arena, (size_t)shader->texture_count, sizeof *pictures);
    const pxf_given_numbers *values =
        pxf_arena_alloc(&arena, (size_t)shader->value_count + 1, sizeof *values);
    fuzz_require(pictures && values);
    if (shader->input >= 0)
        pictures[shader->input][0] = pictures[shader->input][1] = 32;
    const pxf_shader_frame frame = {.size = {64, 48},
                                    .values = values,
                                    .pictures = (const int32_t(*)[2])pictures,
                                    .most_bytes = 1 << 30};
    pxf_shader_schedule schedule;
    if (fuzz_succeeded(pxf_shader_plan(shader, &frame, &arena, &schedule, &error), &error))
        check_schedule(shader, &schedule);
    for (int32_t i = 0, written = 0; i < shader->pass_count && written < MOST_PASSES_WRITTEN; i++) {
        const pxf_glsl_form form = {.is_lenient = true, .values = values};
        pxf_pass_glsl glsl;
        if (!shader->passes[i].path)
            continue;
        fuzz_succeeded(pxf_pass_write(shader, &shader->passes[i], &form, &glsl, &error), &error);
        pxf_source_free(&glsl.source);
        written++;
    }
    pxf_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);
    fuzz_require(text != NULL);
    files given = {{.read_file = read_file}, memcpy(text, data, size), size};
    pxf_shader shader;
    pxf_error error = {0};
    int32_t taken;
    if (fuzz_succeeded(pxf_shader_open(&shader, &given.resolver, (const char *[]){"main.fs", NULL},
                                       &(pxf_shader_options){0}, &taken, &error),
                       &error))
        exercise(&shader);
    pxf_shader_free(&shader);
    free(text);
    return 0;
}
