/* What the core asks of the operating system. */
#ifndef PXF_BASE_SYSTEM_H
#define PXF_BASE_SYSTEM_H

#include "base/text.h"

#include <limits.h>
#include <pthread.h>

/* A clock that never goes back. */
double pxf_seconds(void);
int64_t pxf_process_id(void);

/* Bits that no other call, thread or process gets. */
uint64_t pxf_entropy(void);

/* The cores and the memory that this process may use, within its container's limits. */
int32_t pxf_core_count(void);
uint64_t pxf_physical_memory(void);

/* Starts a thread that takes none of the application's asynchronous signals. */
bool pxf_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* Uninitialised memory for pixels, aligned to 64 bytes, in huge pages when large. For free(). */
void *pxf_pixels_alloc(size_t bytes);

/* Whether the system shows a GPU, judged without loading any driver. */
bool pxf_gpu_likely(void);

/* Appends a file's bytes. A file longer than `limit` is an error. */
pxf_status pxf_file_read(const char *path, size_t limit, pxf_text *content, pxf_error *error);

/* Appends `path`, put after `directory` unless it is absolute or `directory` is NULL or empty. */
void pxf_path_join(pxf_text *joined, const char *directory, const char *path);

/* Appends `path`, put after the current folder unless it is absolute. */
void pxf_path_absolute(pxf_text *absolute, const char *path);

/* The folder of the shared library, or of the program that the static one is linked into. */
void pxf_own_folder(char folder[PATH_MAX]);

/* A system library by its file name, or NULL. Libraries stay loaded: drivers rarely unload well. */
void *pxf_library_open(const char *name);

/* Stores a function's address in the function pointer at `function`; false if it is missing. */
bool pxf_library_find(void *library, const char *name, void *function);

/* Loads our module "pixfuse-<name>.so", from $PIXFUSE_MODULES or the folder
 * "pixfuse-modules" beside the library, and finds its `entry`. `advice` ends the message. */
pxf_status pxf_module_open(const char *name, const char *entry, const char *advice, void *function,
                           pxf_error *error);

#endif
