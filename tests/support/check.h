/* cmocka, assertions on statuses and text, and memory that tests need not free. */
#ifndef TEST_CHECK_H
#define TEST_CHECK_H

#include <pixfuse/pixfuse.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TEST_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* Unlike cmocka's own, these tell static analysis that they do not return. */
#define test_fail(...) test_fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define test_require(condition) ((condition) ? (void)0 : test_fail("not true: %s", #condition))
_Noreturn void test_fail_at(const char *file, int line, const char *format, ...) TEST_PRINTF(3, 4);
_Noreturn void test_skip(const char *reason);

/* The call passes `&test_error` last: assert_ok(pxf_chain_run(chain, &in, &out, &test_error)). */
extern _Thread_local pxf_error test_error;
#define assert_ok(call)                                                                            \
    ((call) == PXF_OK ? (void)0 : test_fail("%s failed: %s", #call, test_error.message))

/* The call returns `status`, and leaves in `test_error` a message that holds `words`. */
#define assert_fails(call, status, words)                                                          \
    test_check_failure((test_error.message[0] = 0, (call)), status, words, __FILE__, __LINE__)
#define assert_contains(text, words) test_check_contains(text, words, __FILE__, __LINE__)
#define assert_near(got, wanted, tolerance)                                                        \
    test_check_near(got, wanted, tolerance, __FILE__, __LINE__)

void test_check_failure(pxf_status got, pxf_status wanted, const char *words, const char *file,
                        int line);
void test_check_contains(const char *text, const char *words, const char *file, int line);
void test_check_near(double got, double wanted, double tolerance, const char *file, int line);

/* Zeroed memory, and formatted text, that last until the program ends. */
void *test_keep(size_t bytes) __attribute__((returns_nonnull));
char *test_format(const char *format, ...) TEST_PRINTF(1, 2) __attribute__((returns_nonnull));
char *test_vformat(const char *format, va_list arguments) __attribute__((returns_nonnull));

/* An environment variable; `fallback` if it is unset or empty. */
const char *test_setting(const char *name, const char *fallback);

/* Skips the test for want of `what`, or fails it when $CI is set. */
_Noreturn void test_missing(const char *what);

#endif
