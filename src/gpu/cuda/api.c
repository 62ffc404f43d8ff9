#include "gpu/cuda/api.h"

#include "base/system.h"

#include <pthread.h>

static pxf_cu driver;
static pxf_cu_result start_result;

static void load_driver(void)
{
    void *library = pxf_library_open("libcuda.so.1");
    bool found = library != NULL;
#define FIND(name, version, parameters)                                                            \
    found = found && pxf_library_find(library, "cu" #name #version, &driver.name);
    PXF_CU_FUNCTIONS(FIND)
#undef FIND
    start_result = found ? driver.Init(0) : PXF_CU_NO_DEVICE;
    if (start_result == 0)
        driver.DriverGetVersion(&driver.version);
}

const pxf_cu *pxf_cu_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    return driver.version ? &driver : NULL;
}

pxf_status pxf_cu_check_start(pxf_error *error)
{
    if (pxf_cu_load() || start_result == PXF_CU_NO_DEVICE)
        return PXF_OK;
    return pxf_cu_check(start_result,
                        start_result == PXF_CU_NOT_INITIALIZED
                            ? "start, as it does after a fork of a process that has used it"
                            : "start",
                        error);
}

pxf_status pxf_cu_check(pxf_cu_result result, const char *doing, pxf_error *error)
{
    if (result == 0)
        return PXF_OK;
    const char *cause = NULL;
    driver.GetErrorString(result, &cause);
    return pxf_fail(error, result == PXF_CU_OUT_OF_MEMORY ? PXF_ERROR_MEMORY : PXF_ERROR_DEVICE,
                    "CUDA failed to %s: %s (error %d)", doing, cause ? cause : "the driver refused",
                    result);
}
