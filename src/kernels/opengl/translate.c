/* Translates shaders through the translator module, and caches the results on disk. */
#include "base/cache.h"
#include "base/system.h"
#include "kernels/opengl/opengl_kernel.h"
#include "kernels/translator/translator.h"

#include <stdlib.h>
#include <string.h>

static const char TRANSLATE[] = "pxf_translate_1", PREPROCESS[] = "pxf_preprocess_1";

static pxf_status run_module(const pxf_entry *entry, const char *function, const char *text,
                             const char *hlsl_entry, pxf_text *glsl, pxf_error *error)
{
    pxf_translate_fn *translate;
    double start = pxf_seconds();
    pxf_status status = pxf_module_open("translator", function,
                                        "install libshaderc-dev, glslang-dev, spirv-tools and "
                                        "libspirv-cross-c-shared-dev, and build pixfuse again",
                                        &translate, error);
    if (status != PXF_OK) {
        pxf_error_prefix(error, "%s needs translating", entry->source->path);
        return status;
    }
    status = translate(text, hlsl_entry, glsl, error);
    pxf_event event = {.kind = PXF_EVENT_TRANSLATED,
                       .name = entry->label,
                       .device = entry->info.device,
                       .seconds = pxf_seconds() - start};
    if (status == PXF_ERROR_KERNEL)
        pxf_source_explain(entry->source, 0, error);
    else if (status == PXF_OK)
        pxf_event_send(&entry->listener, &entry->log, event, "translated %s in %.0f ms", event.name,
                       event.seconds * 1e3);
    return status;
}

/* Macros hide much of what needs mending, so a second attempt starts from the preprocessed text. */
static pxf_status translate_mended(pxf_entry *entry, const char *text, const char *hlsl_entry,
                                   pxf_text *glsl, pxf_error *error)
{
    pxf_text expanded = {0};
    pxf_status status = run_module(entry, PREPROCESS, text, hlsl_entry, &expanded, NULL);
    const char *plain = pxf_arena_take(&entry->arena, &expanded);
    const char *mended =
        status == PXF_OK ? pxf_hlsl_mend_refused(&entry->arena, plain, &hlsl_entry) : NULL;
    if (!mended || strcmp(mended, plain) == 0)
        return PXF_ERROR_KERNEL;
    return run_module(entry, TRANSLATE, mended, hlsl_entry, glsl, error);
}

static pxf_status run_cached(pxf_entry *entry, const char *function, const char *text,
                             const char *hlsl_entry, const char **result, pxf_error *error)
{
    if (!text || entry->arena.failed)
        return pxf_fail_memory(error, entry->label);
    pxf_text key = {0}, glsl = {0};
    pxf_text_printf(&key, "%s %s %s\n%s", function, pxf_version(), hlsl_entry ? hlsl_entry : "",
                    text);
    pxf_status status = PXF_OK;
    if (!pxf_cache_load(&key, &glsl)) {
        status = run_module(entry, function, text, hlsl_entry, &glsl, error);
        if (status == PXF_ERROR_KERNEL && hlsl_entry)
            status = translate_mended(entry, text, hlsl_entry, &glsl, error);
        if (status == PXF_OK)
            pxf_cache_store(&key, &glsl);
    }
    pxf_text_free(&key);
    *result = pxf_arena_take(&entry->arena, &glsl);
    return status;
}

pxf_status pxf_translate(pxf_entry *entry, const char *text, const char *hlsl_entry,
                         pxf_error *error)
{
    pxf_gl_kernel *native = entry->native;
    native->translated = true;
    return run_cached(entry, TRANSLATE, text, hlsl_entry, &native->glsl, error);
}

static bool macros_choose_formats(const pxf_token *t)
{
    for (int32_t conditions = 0; t->length; t++) {
        if (t->directive && t->starts_line)
            conditions += pxf_token_starts(t + 1, "if") - pxf_token_is(t + 1, "endif");
        if ((t->directive || conditions > 0) &&
            (pxf_gl_format_at(t) || pxf_token_is(t, "image2D") || pxf_token_is(t, "uimage2D") ||
             pxf_token_is(t, "iimage2D")))
            return true;
    }
    return false;
}

void pxf_glsl_expand_macros(pxf_entry *entry)
{
    pxf_gl_kernel *native = entry->native;
    if (native->translated || !macros_choose_formats(native->tokens))
        return;
    pxf_error error;
    const char *text = NULL;
    if (run_cached(entry, PREPROCESS, native->glsl, NULL, &text, &error) != PXF_OK) {
        pxf_log_write(&entry->log, PXF_LOG_NOTICE,
                      "%s: the formats that its macros choose may be misread: %s", entry->label,
                      error.message);
        return;
    }
    const pxf_token *tokens = pxf_scan(&entry->arena, text);
    native->tokens = tokens ? tokens : native->tokens;
}

static void add_original(pxf_entry *entry, const char *part, int length, pxf_text *path,
                         const char **sampler)
{
    const pxf_gl_kernel *native = entry->native;
    /* Where buffers share a type, the translator tells names apart by a suffix such as "_1". */
    const size_t stem = strlen(PXF_SAFE_NAME);
    const int safe = strncmp(part, PXF_SAFE_NAME, stem) == 0
                         ? (int)(stem + strspn(part + stem, "0123456789"))
                         : length;
    const char *note = pxf_arena_printf(&entry->arena, PXF_NAME_NOTE "%.*s ", safe, part);
    const char *found = native->translated ? strstr(native->glsl, note) : NULL;
    if (found) {
        part = found + strlen(note);
        length = (int)strcspn(part, " \n");
        if (sampler && part[length] == ' ')
            *sampler = pxf_arena_printf(&entry->arena, "%.*s",
                                        (int)strcspn(part + length + 1, "\n"), part + length + 1);
    }
    if (length > 0)
        pxf_text_printf(path, "%s%.*s", path->length ? "." : "", length, part);
}

/* "lights[1].colour[0]" becomes "lights.1.colour", which a chain can spell. */
const char *pxf_original_name(pxf_entry *entry, const char *name, const char **sampler)
{
    pxf_text path = {0};
    while (*name && strcmp(name, "[0]") != 0) {
        name += strspn(name, ".[");
        size_t length = strcspn(name, ".[]");
        add_original(entry, name, (int)length, &path, sampler);
        name += length + (name[length] == ']');
    }
    const char *original = pxf_arena_take(&entry->arena, &path);
    return original ? original : "";
}
