#include "gpu/cuda/nvjpeg.h"

#include "base/system.h"
#include "gpu/cuda/toolkit.h"

bool pxf_nvjpeg_load(pxf_nvjpeg *nvjpeg, int driver_version)
{
    void *library = pxf_cuda_library_open("nvjpeg", driver_version);
    bool found = library != NULL;
#define FIND(name, parameters)                                                                     \
    found = found && pxf_library_find(library, "nvjpeg" #name, &nvjpeg->name);
    PXF_NVJPEG_FUNCTIONS(FIND)
#undef FIND
    return found;
}
