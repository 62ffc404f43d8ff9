/* Messages and the status line, which share standard error; and memory that never fails. */
#include "cli.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char ERASE_LINE[] = "\r\033[K";

static struct {
    pthread_mutex_t lock;
    char status[256];
} terminal = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void print_message(const char *start, const char *message)
{
    pthread_mutex_lock(&terminal.lock);
    fprintf(stderr, "%spixfuse: %s%s%s\n%s", terminal.status[0] ? ERASE_LINE : "", start,
            start[0] && message[0] ? ": " : "", message, terminal.status);
    pthread_mutex_unlock(&terminal.lock);
}

void cli_say_error(const char *file, const pxf_error *error)
{
    print_message(CLI_PRINTABLE(file ? file : ""), error->message);
}

void cli_say(const char *format, ...)
{
    char message[sizeof(pxf_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    print_message(CLI_PRINTABLE(message), "");
}

void cli_status_line(const char *line)
{
    pthread_mutex_lock(&terminal.lock);
    if (line[0] || terminal.status[0])
        fprintf(stderr, "%s%s", ERASE_LINE, line);
    snprintf(terminal.status, sizeof terminal.status, "%s", line);
    pthread_mutex_unlock(&terminal.lock);
}

static void write_log(void *user, pxf_log_level level, const char *message)
{
    const cli_args *args = user;
    if (level == PXF_LOG_NOTICE ? !args->quiet : args->verbose)
        cli_say("%s", message);
}

pxf_log cli_log(const cli_args *args)
{
    return (pxf_log){.write = write_log, .user = (void *)args};
}

static _Noreturn void out_of_memory(void)
{
    cli_say("out of memory");
    _exit(CLI_FAILED);
}

void *cli_resize(void *items, size_t count, size_t size)
{
    items = reallocarray(items, count ? count : 1, size);
    if (!items)
        out_of_memory();
    return items;
}

void *cli_grow(void *items, size_t count, size_t size)
{
    return count & (count - 1) ? items : cli_resize(items, 2 * count + 2, size);
}

char *cli_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        out_of_memory();
    return text;
}

enum { LONGEST_WORD = 40 };

static size_t edit_distance(const char *a, const char *b)
{
    size_t length = strlen(b), row[LONGEST_WORD + 1];
    if (length > LONGEST_WORD)
        return SIZE_MAX;
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replace = diagonal + (*a != b[j - 1]);
            size_t gap = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = replace < gap ? replace : gap;
        }
    }
    return row[length];
}

void cli_nearest_offer(cli_nearest *nearest, const char *candidate)
{
    size_t distance = edit_distance(nearest->word, candidate);
    if (distance <= 2 && distance < strlen(candidate) &&
        (!nearest->best || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

int cli_unknown(const char *what, const cli_nearest *nearest, const char *advice)
{
    if (nearest->best)
        return cli_fail(CLI_USAGE, "unknown %s '%s': did you mean '%s'?", what, nearest->word,
                        nearest->best);
    return cli_fail(CLI_USAGE, "unknown %s '%s': %s", what, nearest->word, advice);
}
