/* Errors, logging and the version.
 *
 * A function that can fail returns a pxf_status and takes a pxf_error last, which may be NULL.
 * Option structs begin with `size`: set it to the struct's sizeof and leave what you do not need
 * at zero. A NULL pointer in place of options means the defaults. Strings and structs that are
 * passed in stay the caller's, and are not needed after the call unless it says so. Later releases
 * may add values to any enum. */
#ifndef PIXFUSE_STATUS_H
#define PIXFUSE_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define PXF_LINKAGE extern "C"
#else
#define PXF_LINKAGE extern
#endif

#ifdef __GNUC__
#define PXF_API PXF_LINKAGE __attribute__((visibility("default")))
#else
#define PXF_API PXF_LINKAGE
#endif

typedef enum pxf_status {
    PXF_OK = 0,
    PXF_ERROR_ARGUMENT = 1,    /* a call or an option is wrong */
    PXF_ERROR_CHAIN = 2,       /* the chain is wrong, in itself or for this image */
    PXF_ERROR_IO = 3,          /* a file cannot be opened, read or written */
    PXF_ERROR_FORMAT = 4,      /* a file's content is damaged or not understood */
    PXF_ERROR_DEVICE = 5,      /* a device is missing or failed */
    PXF_ERROR_KERNEL = 6,      /* a user's kernel does not compile or misbehaved */
    PXF_ERROR_MEMORY = 7,      /* an allocation failed */
    PXF_ERROR_LIMIT = 8,       /* a stated limit would be exceeded */
    PXF_ERROR_UNSUPPORTED = 9, /* this build lacks a library or module */
    PXF_ERROR_CANCELLED = 10,  /* the caller asked to stop */
} pxf_status;

/* Written on failure only. The message is UTF-8, names the cause and may span lines. */
typedef struct pxf_error {
    pxf_status status;
    char message[4092];
} pxf_error;

typedef enum pxf_log_level {
    PXF_LOG_NOTICE = 0, /* something that the user should know */
    PXF_LOG_DETAIL = 1, /* device choice, compilations, timings */
} pxf_log_level;

/* `write` may be NULL, and may be called from several threads at once. It must not call the
 * library, and `message` lasts only for the call. `user` must outlive what the log is given to. */
typedef struct pxf_log {
    void (*write)(void *user, pxf_log_level level, const char *message);
    void *user;
} pxf_log;

/* "major.minor.patch" of the library in use. */
PXF_API const char *pxf_version(void);

/* Frees a string or list that the library returned as the caller's. Accepts NULL. */
PXF_API void pxf_free(void *memory);

#endif
