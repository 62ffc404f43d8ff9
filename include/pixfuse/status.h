/* Errors, logging, events and the version.
 *
 * A function that can fail returns a pxf_status and takes a pxf_error last, which may be NULL.
 * Option structs begin with `size`: set it to the struct's sizeof and leave what you do not need
 * at zero. A library that is older than the caller's headers refuses options that it does not know,
 * unless they are zero. A NULL pointer in place of options means the defaults. Strings and structs
 * that are passed in stay the caller's, and are not needed after the call unless it says so. Later
 * releases may add values to any enum. */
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

/* How messages are to name an option for a front end's users, such as {"max_pixels",
 * "--max-pixels"}. A list of these ends with a NULL `option`, and messages suggest no option that
 * it leaves out. In place of a list, NULL means the members of the option struct, by their own
 * names. */
typedef struct pxf_option_name {
    const char *option;   /* a member of pxf_io_options, "width" for both sides, or "chain" */
    const char *spelling; /* NULL: the same. Its value follows a space if it begins with '-' */
} pxf_option_name;

/* The members that a kind does not mention are zero. */
typedef enum pxf_event_kind {
    /* From a device, for its chains and kernels. */
    PXF_EVENT_DEVICE_CHOSEN = 0, /* runs go to `device` from now on, for `reason` */
    PXF_EVENT_GPU_FAILED = 1,    /* for `reason`, so "auto" repeats the run on the CPU */
    PXF_EVENT_COMPILED = 2,      /* the program `name`, for `device`, in `seconds` */
    PXF_EVENT_TRANSLATED = 3,    /* the kernel `name` into GLSL, for `device`, in `seconds` */
    /* The user's kernel `name` on `device`, so that a watcher can name one that crashes or hangs. A
     * software device sends the last two around every dispatch; hardware sends only the second, for
     * the first dispatch at each size. */
    PXF_EVENT_KERNEL_LOADING = 4,
    PXF_EVENT_KERNEL_RUNNING = 5,
    PXF_EVENT_KERNEL_RETURNED = 6,
    /* From a job, a write or a sink. */
    PXF_EVENT_ENCODER_CHOSEN = 7, /* FFmpeg's encoder `name` */
    PXF_EVENT_JOB_TIMED = 8,      /* the output `name` took `seconds`, and each stage its own */
} pxf_event_kind;

struct pxf_device_info;

/* It and what it points at last only for the call. Members may be added at its end. */
typedef struct pxf_event {
    pxf_event_kind kind;
    const char *message; /* the same news as a line of the log; always set */
    const char *name, *reason;
    const struct pxf_device_info *device;
    double seconds;
    double read_seconds, filter_seconds, write_seconds; /* the stages overlap */
} pxf_event;

/* Gets as data what the log gets as PXF_LOG_DETAIL, under the same rules as a pxf_log. Unless
 * `receive` returns true, the event's message then goes to the log. Pass over unknown kinds. */
typedef struct pxf_listener {
    bool (*receive)(void *user, const pxf_event *event);
    void *user;
} pxf_listener;

/* "major.minor.patch" of the library in use. */
PXF_API const char *pxf_version(void);

/* Copies as much of `text` as fits into `buffer`, with its control characters spelled as "\n" or
 * "\x1b", and returns the buffer. The names of files in the library's messages are already so. */
PXF_API const char *pxf_printable(const char *text, char *buffer, size_t size);

/* Frees a string or list that the library returned as the caller's. Accepts NULL. */
PXF_API void pxf_free(void *memory);

#endif
