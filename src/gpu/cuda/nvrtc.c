#include "gpu/cuda/nvrtc.h"

#include "base/system.h"
#include "gpu/cuda/toolkit.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ERROR_COMPILATION = 6, MAX_OPTIONS = 32, MAX_CAPABILITIES = 128 };

typedef int size_getter(void *program, size_t *size), bytes_getter(void *program, char *bytes);

struct pxf_nvrtc {
    int (*Version)(int *major, int *minor);
    int (*GetNumSupportedArchs)(int *count);
    int (*GetSupportedArchs)(int *capabilities);
    const char *(*GetErrorString)(int result);
    int (*CreateProgram)(void **program, const char *source, const char *name, int header_count,
                         const char *const *headers, const char *const *header_names);
    int (*CompileProgram)(void *program, int count, const char *const *options);
    int (*AddNameExpression)(void *program, const char *name);
    int (*GetLoweredName)(void *program, const char *name, const char **symbol);
    int (*DestroyProgram)(void **program);
    size_getter *GetProgramLogSize, *GetCUBINSize, *GetPTXSize;
    bytes_getter *GetProgramLog, *GetCUBIN, *GetPTX;
    int version;
};

static void find_functions(pxf_nvrtc *nvrtc, void *library)
{
#define FIND(name) pxf_library_find(library, "nvrtc" #name, &nvrtc->name)
    int major, minor;
    if (library && FIND(Version) && FIND(GetNumSupportedArchs) && FIND(GetSupportedArchs) &&
        FIND(GetErrorString) && FIND(CreateProgram) && FIND(CompileProgram) &&
        FIND(AddNameExpression) && FIND(GetLoweredName) && FIND(DestroyProgram) &&
        FIND(GetProgramLogSize) && FIND(GetProgramLog) && FIND(GetCUBINSize) && FIND(GetCUBIN) &&
        FIND(GetPTXSize) && FIND(GetPTX) && nvrtc->Version(&major, &minor) == 0) {
        nvrtc->version = 1000 * major + 10 * minor;
        /* NVRTC asks for this by name alone, which finds it in a package only if it is loaded. */
        char builtins[NAME_MAX];
        snprintf(builtins, sizeof builtins, "libnvrtc-builtins.so.%d.%d", major, minor);
        pxf_cuda_file_open(builtins);
    }
#undef FIND
}

/* A failure is not remembered, since the application may yet load a library of its own. */
const pxf_nvrtc *pxf_nvrtc_load(int driver_version)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pxf_nvrtc loaded;
    pthread_mutex_lock(&lock);
    if (!loaded.version)
        find_functions(&loaded, pxf_cuda_library_open("nvrtc", driver_version));
    const pxf_nvrtc *found = loaded.version ? &loaded : NULL;
    pthread_mutex_unlock(&lock);
    return found;
}

int pxf_nvrtc_version(const pxf_nvrtc *nvrtc)
{
    return nvrtc->version;
}

int pxf_nvrtc_capability(const pxf_nvrtc *nvrtc, int device_capability)
{
    int known[MAX_CAPABILITIES], count = 0, best = 0;
    if (nvrtc->GetNumSupportedArchs(&count) || count > MAX_CAPABILITIES ||
        nvrtc->GetSupportedArchs(known))
        return 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= device_capability)
            best = PXF_MAX(best, known[i]);
    return best;
}

static bool fetch(void *program, size_getter *get_size, bytes_getter *get, pxf_text *text)
{
    size_t size = 0;
    char *bytes = get_size(program, &size) == 0 ? calloc(size + 1, 1) : NULL;
    bool fetched = bytes && get(program, bytes) == 0;
    if (fetched)
        pxf_text_append(text, bytes, size);
    free(bytes);
    return fetched && !text->failed;
}

static pxf_status explain(const pxf_nvrtc *nvrtc, void *program, int result, pxf_error *error)
{
    pxf_text log = {0};
    if (program)
        fetch(program, nvrtc->GetProgramLogSize, nvrtc->GetProgramLog, &log);
    pxf_status status = result == ERROR_COMPILATION
                            ? pxf_fail_lines(error, PXF_ERROR_KERNEL, "%s", pxf_text_string(&log))
                            : pxf_fail_lines(error, PXF_ERROR_DEVICE, "NVRTC failed: %s\n%s",
                                             nvrtc->GetErrorString(result), pxf_text_string(&log));
    pxf_text_free(&log);
    return status;
}

static int compile(const pxf_nvrtc *nvrtc, void *program, char *options)
{
    const char *words[MAX_OPTIONS];
    int count = 0;
    char *rest;
    for (char *word = strtok_r(options, " ", &rest); word && count < MAX_OPTIONS;
         word = strtok_r(NULL, " ", &rest))
        words[count++] = word;
    return nvrtc->CompileProgram(program, count, words);
}

pxf_status pxf_nvrtc_compile(const pxf_nvrtc *nvrtc, const pxf_compilation *build,
                             int device_capability, pxf_text *image, pxf_text *symbols,
                             pxf_error *error)
{
    const int capability = pxf_nvrtc_capability(nvrtc, device_capability);
    /* Machine code runs on the later devices of its own generation. */
    const bool native = capability / 10 == device_capability / 10;
    char all[1024];
    snprintf(all, sizeof all, "-arch=%s_%d %s", native ? "sm" : "compute", capability,
             build->options ? build->options : "");
    void *program = NULL;
    int result = nvrtc->CreateProgram(&program, build->source, "source", 0, NULL, NULL);
    for (const char *const *name = build->names; result == 0 && name && *name; name++)
        result = nvrtc->AddNameExpression(program, *name);
    if (result == 0)
        result = compile(nvrtc, program, all);
    for (const char *const *name = build->names; result == 0 && name && *name; name++) {
        const char *symbol = "";
        result = nvrtc->GetLoweredName(program, *name, &symbol);
        pxf_text_printf(symbols, "%s\n", symbol);
    }
    pxf_status status = result ? explain(nvrtc, program, result, error) : PXF_OK;
    if (status == PXF_OK && !fetch(program, native ? nvrtc->GetCUBINSize : nvrtc->GetPTXSize,
                                   native ? nvrtc->GetCUBIN : nvrtc->GetPTX, image))
        status = pxf_fail_memory(error, "a compiled program");
    if (program)
        nvrtc->DestroyProgram(&program);
    return status;
}
