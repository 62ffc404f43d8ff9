/* NVRTC, which compiles CUDA C++ with no GPU at hand. */
#ifndef PXF_GPU_CUDA_NVRTC_H
#define PXF_GPU_CUDA_NVRTC_H

#include "gpu/native.h"

typedef struct pxf_nvrtc pxf_nvrtc;

/* The same for the whole process, chosen by the first call; NULL if none is installed. */
const pxf_nvrtc *pxf_nvrtc_load(int driver_version);

/* As the driver counts: 12080 for 12.8. */
int pxf_nvrtc_version(const pxf_nvrtc *nvrtc);

/* The newest compute capability that it knows, up to a device's: 90 for 9.0. 0 if there is none. */
int pxf_nvrtc_capability(const pxf_nvrtc *nvrtc, int device_capability);

/* Appends machine code for the device; or, for one that is newer than NVRTC, PTX. Spaces divide the
 * `options`. A source that is refused is PXF_ERROR_KERNEL, with the compiler's log. */
pxf_status pxf_nvrtc_compile(const pxf_nvrtc *nvrtc, const pxf_compilation *build,
                             int device_capability, pxf_text *image, pxf_text *symbols,
                             pxf_error *error);

#endif
