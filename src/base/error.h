/* Reporting failures, notices and events. */
#ifndef PXF_BASE_ERROR_H
#define PXF_BASE_ERROR_H

#include <pixfuse/status.h>

#define PXF_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define PXF_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PXF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PXF_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Returns from the calling function unless the call succeeds. */
#define PXF_TRY(call)                                                                              \
    do {                                                                                           \
        pxf_status try_status = (call);                                                            \
        if (try_status != PXF_OK)                                                                  \
            return try_status;                                                                     \
    } while (0)

/* A macro, so that static analysis sees which status comes back. */
#define pxf_fail(error, status, ...) (pxf_error_set(error, status, __VA_ARGS__), (status))
#define pxf_fail_memory(error, what) pxf_fail(error, PXF_ERROR_MEMORY, "out of memory for %s", what)

/* Every message here is made printable, so a file's name may go into it as it is. */
#define pxf_error_set(error, status, ...) pxf_error_write(error, status, false, __VA_ARGS__)

/* For a compiler's log, a caret, or an earlier message that may hold those: line ends stay, so a
 * name in it must have been through pxf_printable. */
#define pxf_error_set_lines(error, status, ...) pxf_error_write(error, status, true, __VA_ARGS__)
#define pxf_fail_lines(error, status, ...)                                                         \
    (pxf_error_set_lines(error, status, __VA_ARGS__), (status))

void pxf_error_write(pxf_error *error, pxf_status status, bool keeps_lines, const char *format, ...)
    PXF_PRINTF(4, 5);

/* Puts "<text>: " before the message. */
void pxf_error_prefix(pxf_error *error, const char *format, ...) PXF_PRINTF(2, 3);

void pxf_log_write(const pxf_log *log, pxf_log_level level, const char *format, ...)
    PXF_PRINTF(3, 4);

/* Gives the event its message, and sends it to the listener and then as a detail to the log. */
void pxf_event_send(const pxf_listener *listener, const pxf_log *log, pxf_event event,
                    const char *format, ...) PXF_PRINTF(4, 5);

/* Copies a caller's options, of this release or another, over a zeroed struct of `size` bytes, and
 * refuses any that lie beyond it and are not zero. Callers need not zero padding, so a new member
 * must begin at or after the old sizeof, and new members must leave no padding among or after
 * them: an older library would take that for an option. */
pxf_status pxf_options_read(void *options, size_t size, const void *given, pxf_error *error);

#endif
