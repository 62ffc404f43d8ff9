/* Each test of the command starts in a folder of its own, which holds in.png (64x48 RGB). */
#ifndef TEST_SHELL_H
#define TEST_SHELL_H

#include "support/support.h"

int shell_set_up(void **state);
#define SHELL_TEST(test) cmocka_unit_test_setup(test, shell_set_up)

#define succeeds(...) assert_exits(test_pixfuse(__VA_ARGS__), 0)
#define shell_succeeds(...) assert_exits(test_shell(__VA_ARGS__), 0)

/* The command exits with `status`, says `words`, and makes no file. */
#define refuses(status, words, ...)                                                                \
    do {                                                                                           \
        int files_before = test_count_files(".");                                                  \
        assert_contains(assert_exits(test_pixfuse(__VA_ARGS__), status).err, words);               \
        assert_int_equal(test_count_files("."), files_before);                                     \
    } while (0)

/* Copies in.png. */
void shell_add_image(const char *path);

/* The samples of a file's first pixel, as "255 0 0". */
const char *shell_first_pixel(const char *path);

/* The command prints JSON, `j`, for which this Python expression is true. */
void shell_check_json(const char *arguments, const char *condition);

#endif
