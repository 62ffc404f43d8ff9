#include "gpu/cuda/toolkit.h"

#include "base/error.h"
#include "base/system.h"

#include <stdio.h>
#include <stdlib.h>

static void *open_in(const char *root, const char *folder, const char *file)
{
    char path[2 * PATH_MAX];
    if (!root || !root[0])
        return NULL;
    snprintf(path, sizeof path, "%s/%s/%s", root, folder, file);
    return pxf_library_open(path);
}

void *pxf_cuda_file_open(const char *file)
{
    /* In a wheel we are in site-packages/pixfuse. CUDA 13's packages share one folder. */
    static const char *const packages[] = {"../nvidia/cu13/lib", "../nvidia/cuda_nvrtc/lib",
                                           "../nvidia/nvjpeg/lib"};
    const char *const toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda"};
    char own[PATH_MAX];
    pxf_own_folder(own);
    void *library = pxf_library_open(file);
    for (size_t i = 0; !library && i < PXF_COUNT(packages); i++)
        library = open_in(own, packages[i], file);
    for (size_t i = 0; !library && i < PXF_COUNT(toolkits); i++) {
        library = open_in(toolkits[i], "lib64", file);
        library = library ? library : open_in(toolkits[i], "lib", file);
    }
    return library;
}

void *pxf_cuda_library_open(const char *name, int driver_version)
{
    void *library = NULL;
    for (int major = driver_version / 1000; !library && major >= PXF_CUDA_OLDEST_MAJOR; major--) {
        char file[NAME_MAX];
        snprintf(file, sizeof file, "lib%s.so.%d", name, major);
        library = pxf_cuda_file_open(file);
    }
    return library;
}
