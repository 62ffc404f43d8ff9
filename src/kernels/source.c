#include "kernels/source.h"

#include "base/system.h"

#include <string.h>
#include <strings.h>

enum { MAX_SOURCE_BYTES = 4 << 20, MAX_INCLUDE_DEPTH = 40, MAX_INCLUDES = 4096 };

typedef struct loading {
    pxf_source *source;
    pxf_resolver *resolver;
    const char *const *includes;
    pxf_text text;
    /* Files are told apart by their content, since one file has many paths. */
    uint64_t open_files[MAX_INCLUDE_DEPTH];
    int32_t depth, files;
    pxf_error *error;
} loading;

/* Drops a byte order mark, narrows UTF-16 and makes every line end in '\n'. NULL for binary data.
 */
static char *plain_text(pxf_arena *arena, const unsigned char *bytes, size_t size)
{
    bool little = size >= 2 && bytes[0] == 0xff && bytes[1] == 0xfe;
    bool big = size >= 2 && bytes[0] == 0xfe && bytes[1] == 0xff;
    size_t step = little || big ? 2 : 1, length = 0;
    size_t at = step == 2 ? 2 : size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    char *text = pxf_arena_alloc(arena, size + 2, 1);
    for (unsigned previous = 0; text && at + step <= size; at += step) {
        unsigned code = step == 1 ? bytes[at] : bytes[at + big] | bytes[at + little] << 8U;
        if (code == 0)
            return NULL;
        /* Code that was copied from a web page has no-break spaces, and DOS ends with Ctrl-Z. */
        bool utf8_space = step == 1 && code == 0xc2 && at + 1 < size && bytes[at + 1] == 0xa0;
        at += utf8_space;
        if (utf8_space || code == 0x1a || (step == 2 && code > 0x7f))
            code = ' ';
        if (code != '\n' || previous != '\r')
            text[length++] = (char)(code == '\r' ? '\n' : code);
        previous = code;
    }
    if (text && (length == 0 || text[length - 1] != '\n'))
        text[length] = '\n';
    return text;
}

/* Appends text that starts on line `*number`, and counts its lines if they are the file's own. */
static void emit(loading *load, const char *text, size_t length, pxf_source_line *line, bool own)
{
    pxf_source *source = load->source;
    pxf_text_append(&load->text, text, length);
    for (size_t i = 0; i < length && !source->arena.failed; i++) {
        if (text[i] != '\n')
            continue;
        source->lines = pxf_arena_grow(&source->arena, source->lines, (size_t)source->line_count,
                                       sizeof *source->lines);
        if (source->lines)
            source->lines[source->line_count++] = *line;
        line->number += own;
    }
}

static void emit_made(loading *load, const char *text, pxf_source_line *line)
{
    emit(load, text, strlen(text), line, false);
}

static const char *folder_of(pxf_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return pxf_arena_printf(arena, "%.*s", slash ? (int)(slash - path + 1) : 0, path);
}

static pxf_status add_file(loading *load, const char *path, const char *bytes, size_t size);

static pxf_status try_folder(loading *load, const char *folder, const char *name, bool *found)
{
    pxf_text joined = {0};
    pxf_path_join(&joined, folder, name);
    const char *path = pxf_arena_take(&load->source->arena, &joined), *bytes;
    size_t size;
    if (*found || !path || load->resolver->read_file(load->resolver, path, &bytes, &size, NULL))
        return PXF_OK;
    *found = true;
    return add_file(load, path, bytes, size);
}

/* What follows `parts` slashes, or NULL. */
static const char *path_tail(const char *name, int32_t parts)
{
    for (; name && parts > 0; parts--)
        name = strchr(name, '/') ? strchr(name, '/') + 1 : NULL;
    return name;
}

/* Unity's paths start at the project, or name a package whose folder may lie anywhere above. */
static pxf_status search(loading *load, const char *includer, const char *name, bool *found)
{
    pxf_arena *arena = &load->source->arena;
    bool package = strncmp(name, "Packages/", strlen("Packages/")) == 0;
    bool unity = package || strncmp(name, "Assets/", strlen("Assets/")) == 0;
    for (int32_t parts = 0; parts <= (package ? 2 : 0) && path_tail(name, parts); parts++) {
        const char *tail = path_tail(name, parts), *folder = folder_of(arena, load->source->path);
        PXF_TRY(try_folder(load, folder_of(arena, includer), tail, found));
        PXF_TRY(try_folder(load, folder, tail, found));
        for (const char *const *given = load->includes; given && *given; given++)
            PXF_TRY(try_folder(load, *given, tail, found));
        for (int32_t up = 0; unity && up < 8; up++) {
            folder = pxf_arena_printf(arena, "%s../", folder);
            PXF_TRY(try_folder(load, folder, tail, found));
        }
    }
    return PXF_OK;
}

static pxf_status include(loading *load, const pxf_token *operand, pxf_source_line *line)
{
    pxf_arena *arena = &load->source->arena;
    char *name = pxf_arena_string(arena, operand->text + 1, strcspn(operand->text + 1, "\">\n"));
    if (!name)
        return pxf_fail_memory(load->error, line->path);
    for (char *slash = strchr(name, '\\'); slash; slash = strchr(slash, '\\'))
        *slash = '/';
    bool found = false;
    emit_made(load, "\n", line);
    PXF_TRY(search(load, line->path, name, &found));
    /* Unity takes "/folder/file" to start beside the including file. */
    if (!found && name[0] == '/')
        PXF_TRY(search(load, line->path, name + strspn(name, "/"), &found));
    /* The #include may lie in a disabled #if, so a missing file becomes an #error in its place. */
    if (!found)
        emit_made(
            load,
            pxf_arena_printf(
                arena, "#error " PXF_MISSING_INCLUDE "%s: name its folder with include=\"\n", name),
            line);
    return PXF_OK;
}

static pxf_status add_text(loading *load, const char *path, const char *text, uint64_t identity)
{
    pxf_arena *arena = &load->source->arena;
    const pxf_token *t = pxf_scan(arena, text);
    pxf_source_line line = {path, 1};
    bool once = false;
    for (; t && t->length; t++) {
        bool includes = pxf_token_is_directive(t, "include") && strchr("\"<", t[2].text[0]) &&
                        !t[2].starts_line;
        bool guards = !once && pxf_token_is_directive(t, "pragma") && pxf_token_is(t + 2, "once");
        if (!includes && !guards && !pxf_token_is_directive(t, "line"))
            continue;
        emit(load, text, (size_t)(t->text - text), &line, true);
        text = pxf_token_end(pxf_token_next_line(t) - 1);
        if (includes)
            PXF_TRY(include(load, t + 2, &line));
        if (guards)
            emit_made(load,
                      pxf_arena_printf(arena, "#ifndef PXF_ONCE_%jx\n#define PXF_ONCE_%jx\n",
                                       (uintmax_t)identity, (uintmax_t)identity),
                      &line);
        once |= guards;
    }
    emit(load, text, strlen(text), &line, true);
    if (once)
        emit_made(load, "#endif\n", &line);
    return PXF_OK;
}

static pxf_status add_file(loading *load, const char *path, const char *bytes, size_t size)
{
    pxf_arena *arena = &load->source->arena;
    if (load->depth == MAX_INCLUDE_DEPTH || ++load->files > MAX_INCLUDES ||
        size + load->text.length > MAX_SOURCE_BYTES)
        return pxf_fail(load->error, PXF_ERROR_LIMIT,
                        "%s: a kernel may have %d MB of source, in %d files nested %d deep", path,
                        MAX_SOURCE_BYTES >> 20, MAX_INCLUDES, MAX_INCLUDE_DEPTH);
    uint64_t identity = pxf_hash(PXF_HASH_SEED, bytes, size);
    for (int32_t i = 0; i < load->depth; i++)
        if (load->open_files[i] == identity)
            return PXF_OK;
    const char *text = plain_text(arena, (const unsigned char *)bytes, size);
    if (!text)
        return arena->failed
                   ? pxf_fail_memory(load->error, path)
                   : pxf_fail(load->error, PXF_ERROR_KERNEL, "%s: this is not source text", path);
    load->open_files[load->depth++] = identity;
    pxf_status status = add_text(load, path, text, identity);
    load->depth--;
    return status;
}

static bool language_of_content(const pxf_token *t, pxf_language *language)
{
    for (; t->length; t++) {
        if (pxf_token_is(t, "__kernel") ||
            (pxf_token_is(t, "kernel") && !pxf_token_is(t - 1, "pragma") &&
             (pxf_token_is(t + 1, "void") || pxf_token_is(t - 1, "void") ||
              pxf_token_is(t + 1, "__attribute__"))))
            *language = PXF_OPENCL_C;
        else if (pxf_token_is_directive(t, "version") ||
                 (pxf_token_starts(t, "local_size_") && pxf_token_is(t - 2, "layout")))
            *language = PXF_GLSL;
        else if (pxf_token_is(t, "numthreads") && pxf_token_is(t - 1, "["))
            *language = PXF_HLSL;
        else
            continue;
        return true;
    }
    return false;
}

static bool language_of_name(const char *path, pxf_language *language)
{
    static const struct {
        const char *extension;
        pxf_language language;
    } known[] = {{".cl", PXF_OPENCL_C}, {".ocl", PXF_OPENCL_C}, {".comp", PXF_GLSL},
                 {".glsl", PXF_GLSL},   {".cs", PXF_GLSL},      {".compute", PXF_HLSL},
                 {".hlsl", PXF_HLSL},   {".cu", PXF_CUDA}};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < PXF_COUNT(known); i++)
        if (strcasecmp(extension, known[i].extension) == 0) {
            *language = known[i].language;
            return true;
        }
    return false;
}

static pxf_status find_language(pxf_source *source, pxf_error *error)
{
    const pxf_token *tokens = source->tokens;
    if (!tokens->length)
        return pxf_fail(error, PXF_ERROR_KERNEL, "%s: there is no code in the file", source->path);
    const bool named = language_of_name(source->path, &source->language);
    /* Macros let one file serve CUDA and another language, so the name counts first here. */
    if (pxf_token_find(tokens, "__global__") &&
        (named ? source->language == PXF_CUDA : !pxf_token_find(tokens, "__kernel"))) {
        source->language = PXF_CUDA;
        return PXF_OK;
    }
    if (language_of_content(tokens, &source->language) || named)
        return PXF_OK;
    return pxf_fail(
        error, PXF_ERROR_KERNEL,
        "%s: this is not a kernel in OpenCL C (.cl), CUDA (.cu), GLSL (.comp) or HLSL (.compute)",
        source->path);
}

void pxf_define(pxf_text *text, const char *macro, size_t length)
{
    const char *equals = memchr(macro, '=', length);
    int name = (int)(equals ? (size_t)(equals - macro) : length);
    pxf_text_printf(text, "#define %.*s %.*s\n", name, macro, equals ? (int)length - name - 1 : 1,
                    equals ? equals + 1 : "1");
}

pxf_status pxf_source_read(pxf_source *source, pxf_resolver *resolver, const char *path,
                           const char *bytes, size_t size, const char *const *includes,
                           pxf_error *error)
{
    *source = (pxf_source){.language = PXF_GLSL, .defines = ""};
    source->path = pxf_arena_printf(&source->arena, "%s", path);
    if (!bytes)
        PXF_TRY(resolver->read_file(resolver, path, &bytes, &size, error));
    loading load = {.source = source, .resolver = resolver, .includes = includes, .error = error};
    pxf_status status = add_file(&load, source->path, bytes, size);
    source->text = pxf_arena_take(&source->arena, &load.text);
    PXF_TRY(status);
    source->tokens = pxf_scan(&source->arena, source->text);
    return source->arena.failed || !source->tokens ? pxf_fail_memory(error, path) : PXF_OK;
}

pxf_status pxf_source_load(pxf_source *source, pxf_resolver *resolver, const char *path,
                           const char *const *defines, const char *const *includes,
                           pxf_error *error)
{
    PXF_TRY(pxf_source_read(source, resolver, path, NULL, 0, includes, error));
    pxf_text macros = {0};
    for (; defines && *defines; defines++)
        pxf_define(&macros, *defines, strlen(*defines));
    source->defines = pxf_arena_take(&source->arena, &macros);
    return source->defines ? find_language(source, error) : pxf_fail_memory(error, path);
}

void pxf_source_free(pxf_source *source)
{
    pxf_arena_free(&source->arena);
}

static const struct {
    const char *name;
    pxf_api api;
} LANGUAGES[] = {
    [PXF_OPENCL_C] = {"OpenCL C", PXF_API_OPENCL},
    [PXF_GLSL] = {"GLSL", PXF_API_OPENGL},
    [PXF_HLSL] = {"HLSL", PXF_API_OPENGL},
    [PXF_CUDA] = {"CUDA C++", PXF_API_CUDA},
};

const char *pxf_language_name(pxf_language language)
{
    return LANGUAGES[language].name;
}

pxf_api pxf_language_api(pxf_language language)
{
    return LANGUAGES[language].api;
}
