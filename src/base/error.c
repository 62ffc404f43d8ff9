#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No option struct comes near this, so a larger size was never set. */
enum { MOST_OPTION_BYTES = 4096 };

const char *pxf_version(void)
{
    return PXF_VERSION;
}

void pxf_free(void *memory)
{
    free(memory);
}

void pxf_error_set(pxf_error *error, pxf_status status, const char *format, ...)
{
    if (!error)
        return;
    /* Through a copy, since an argument may be the old message. */
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error->status = status;
    memcpy(error->message, message, strlen(message) + 1);
}

void pxf_error_prefix(pxf_error *error, const char *format, ...)
{
    if (!error)
        return;
    char prefix[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    pxf_error_set(error, error->status, "%s: %s", prefix, error->message);
}

void pxf_log_write(const pxf_log *log, pxf_log_level level, const char *format, ...)
{
    if (!log || !log->write)
        return;
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    log->write(log->user, level, message);
}

void pxf_event_send(const pxf_listener *listener, const pxf_log *log, pxf_event event,
                    const char *format, ...)
{
    if (!listener->receive && !log->write)
        return;
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    event.message = message;
    bool taken = listener->receive && listener->receive(listener->user, &event);
    if (!taken && log->write)
        log->write(log->user, PXF_LOG_DETAIL, message);
}

pxf_status pxf_options_read(void *options, size_t size, const void *given, pxf_error *error)
{
    memset(options, 0, size);
    if (!given)
        return PXF_OK;
    size_t given_size;
    memcpy(&given_size, given, sizeof given_size);
    if (given_size < sizeof given_size || given_size > MOST_OPTION_BYTES)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "set the options' size member to their sizeof");
    for (size_t at = size; at < given_size; at++)
        if (((const uint8_t *)given)[at])
            return pxf_fail(error, PXF_ERROR_ARGUMENT,
                            "the options set a member at byte %zu, but pixfuse %s knows only their "
                            "first %zu bytes: this program needs a newer library",
                            at, PXF_VERSION, size);
    memcpy(options, given, PXF_MIN(size, given_size));
    return PXF_OK;
}
