/* Finding the libraries that come with CUDA's toolkit rather than with its driver. */
#ifndef PXF_GPU_CUDA_TOOLKIT_H
#define PXF_GPU_CUDA_TOOLKIT_H

enum { PXF_CUDA_OLDEST_MAJOR = 12 };

/* Opens a library by its file name: one that the process has loaded or the system knows, else from
 * the pip packages beside ours, $CUDA_HOME, $CUDA_PATH or /usr/local/cuda. NULL if there is none.
 */
void *pxf_cuda_file_open(const char *file);

/* The same for lib<name>.so.N, with the greatest N that a driver of this version can run. */
void *pxf_cuda_library_open(const char *name, int driver_version);

#endif
