#include "gpu/cuda/toolkit.h"

#include "base/error.h"
#include "base/system.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { OLDEST_MAJOR = 12 };

static void *open_major(const char *name, int major)
{
    const char *roots[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda"};
    char path[PATH_MAX];
    snprintf(path, sizeof path, "lib%s.so.%d", name, major);
    void *library = pxf_library_open(path);
    for (size_t i = 0; !library && i < PXF_COUNT(roots); i++)
        if (roots[i] && roots[i][0]) {
            snprintf(path, sizeof path, "%s/lib64/lib%s.so.%d", roots[i], name, major);
            library = pxf_library_open(path);
        }
    return library;
}

void *pxf_cuda_library_open(const char *name, int driver_version)
{
    void *library = NULL;
    for (int major = driver_version / 1000; !library && major >= OLDEST_MAJOR; major--)
        library = open_major(name, major);
    return library;
}
