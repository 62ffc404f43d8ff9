/* Running programs. */
#ifndef TEST_COMMAND_H
#define TEST_COMMAND_H

#include "support/check.h"

/* The text lasts until the program ends. */
typedef struct test_result {
    int status; /* the exit status, or 128 + the signal */
    const char *command, *out, *err;
    size_t out_bytes;
} test_result;

/* Runs a line of sh with empty standard input. "$PIXFUSE" in it is the command under test: as the
 * environment has it, else the one beside this program. */
test_result test_shell(const char *format, ...) TEST_PRINTF(1, 2);

/* The same for the command's arguments alone. */
test_result test_pixfuse(const char *format, ...) TEST_PRINTF(1, 2);

/* Gives the result back; on failure, shows the command and what it printed. */
#define assert_exits(result, status) test_check_exit(result, status, __FILE__, __LINE__)
test_result test_check_exit(test_result result, int status, const char *file, int line);

/* test_missing, unless the program is on the path. */
void test_need_program(const char *name);

#endif
