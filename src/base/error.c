#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No option struct comes near this, so a larger size was never set. */
enum { MOST_OPTION_BYTES = 4096 };

enum { MESSAGE_BYTES = sizeof((pxf_error){0}.message) };

const char *pxf_version(void)
{
    return PXF_VERSION;
}

void pxf_free(void *memory)
{
    free(memory);
}

/* The bytes of the control character at `at`, or 0. Those from 0x80 on count in UTF-8, and alone.
 */
static size_t control_length(const uint8_t *at, uint8_t previous)
{
    if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
        return 2;
    return at[0] < ' ' || at[0] == 0x7f || (at[0] >= 0x80 && at[0] < 0xa0 && previous < 0x80);
}

static void escape(const char *text, bool keeps_lines, char *escaped, size_t size)
{
    size_t used = 0;
    uint8_t previous = 0;
    for (const uint8_t *at = (const uint8_t *)text; *at;) {
        char piece[8] = {(char)*at};
        size_t control =
            keeps_lines && (*at == '\n' || *at == '\t') ? 0 : control_length(at, previous);
        if (control && (*at == '\n' || *at == '\r' || *at == '\t'))
            snprintf(piece, sizeof piece, "\\%c", *at == '\n' ? 'n' : *at == '\r' ? 'r' : 't');
        else if (control)
            snprintf(piece, sizeof piece, "\\x%02x", at[control - 1]);
        size_t length = strlen(piece);
        if (used + length >= size)
            break;
        memcpy(escaped + used, piece, length);
        used += length;
        previous = control ? 0 : *at;
        at += PXF_MAX(control, 1);
    }
    escaped[used] = '\0';
}

const char *pxf_printable(const char *text, char *buffer, size_t size)
{
    if (!text || !buffer || size == 0)
        return "";
    escape(text, false, buffer, size);
    return buffer;
}

/* Through a copy, since an argument may be the old message. */
static PXF_PRINTF(3, 0) void compose(char message[MESSAGE_BYTES], bool keeps_lines,
                                     const char *format, va_list arguments)
{
    char raw[MESSAGE_BYTES];
    vsnprintf(raw, sizeof raw, format, arguments);
    escape(raw, keeps_lines, message, MESSAGE_BYTES);
}

void pxf_error_write(pxf_error *error, pxf_status status, bool keeps_lines, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    compose(error->message, keeps_lines, format, arguments);
    va_end(arguments);
    error->status = status;
}

void pxf_error_prefix(pxf_error *error, const char *format, ...)
{
    if (!error)
        return;
    char prefix[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    compose(prefix, false, format, arguments);
    va_end(arguments);
    pxf_error_set_lines(error, error->status, "%s: %s", prefix, error->message);
}

void pxf_log_write(const pxf_log *log, pxf_log_level level, const char *format, ...)
{
    if (!log || !log->write)
        return;
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    compose(message, false, format, arguments);
    va_end(arguments);
    log->write(log->user, level, message);
}

void pxf_event_send(const pxf_listener *listener, const pxf_log *log, pxf_event event,
                    const char *format, ...)
{
    if (!listener->receive && !log->write)
        return;
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    compose(message, false, format, arguments);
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
