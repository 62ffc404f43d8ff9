#include "support/check.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Thread_local pxf_error test_error;

void test_fail_at(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fprintf(stderr, "%s\n", test_vformat(format, arguments));
    va_end(arguments);
    _fail(file, line);
    abort();
}

void test_skip(const char *reason)
{
    print_message("skipped: %s\n", reason);
    skip();
    abort();
}

void test_missing(const char *what)
{
    if (test_setting("CI", NULL))
        test_fail("CI must have %s", what);
    test_skip(test_format("needs %s", what));
}

void test_check_failure(pxf_status got, pxf_status wanted, const char *words, const char *file,
                        int line)
{
    if (got != wanted || test_error.status != wanted)
        test_fail_at(file, line, "status %d (%d in the error), not %d: %s", got, test_error.status,
                     wanted, test_error.message);
    if (!test_error.message[0])
        test_fail_at(file, line, "status %d came with no message", got);
    test_check_contains(test_error.message, words, file, line);
}

void test_check_contains(const char *text, const char *words, const char *file, int line)
{
    if (!text || !strstr(text, words))
        test_fail_at(file, line, "\"%s\" is not in:\n%s", words, text ? text : "NULL");
}

void test_check_near(double got, double wanted, double tolerance, const char *file, int line)
{
    if (got != wanted && !(fabs(got - wanted) <= tolerance))
        test_fail_at(file, line, "%.9g is not within %g of %.9g", got, tolerance, wanted);
}

/* The list keeps each block reachable, so that no leak checker reports it. */
typedef struct kept {
    struct kept *next;
    max_align_t bytes[];
} kept;
static _Atomic(kept *) kept_blocks;

void *test_keep(size_t bytes)
{
    kept *block = calloc(1, sizeof *block + bytes);
    if (!block)
        abort();
    block->next = atomic_exchange(&kept_blocks, block);
    return block->bytes;
}

char *test_vformat(const char *format, va_list arguments)
{
    char *made;
    int length = vasprintf(&made, format, arguments);
    if (length < 0)
        abort();
    char *text = memcpy(test_keep((size_t)length + 1), made, (size_t)length + 1);
    free(made);
    return text;
}

char *test_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = test_vformat(format, arguments);
    va_end(arguments);
    return text;
}

const char *test_setting(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}
