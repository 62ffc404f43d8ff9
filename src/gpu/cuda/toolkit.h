/* Finding the libraries that come with CUDA's toolkit rather than with its driver. */
#ifndef PXF_GPU_CUDA_TOOLKIT_H
#define PXF_GPU_CUDA_TOOLKIT_H

/* Opens lib<name>.so.N, for the greatest N that a driver of this version can run: from what the
 * process has loaded and the system's folders, else from $CUDA_HOME, $CUDA_PATH or
 * /usr/local/cuda. NULL if there is none. */
void *pxf_cuda_library_open(const char *name, int driver_version);

#endif
