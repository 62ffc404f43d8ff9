#include "support/command.h"

#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int run_redirected(char *line, const char *out, const char *err)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, 0, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, 1, out, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&files, 2, err, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child;
    int failure =
        posix_spawnp(&child, "sh", &files, NULL, (char *[]){"sh", "-c", line, NULL}, environ);
    posix_spawn_file_actions_destroy(&files);
    if (failure)
        test_fail("cannot start sh: %s", strerror(failure));
    int status;
    while (waitpid(child, &status, 0) < 0)
        test_require(errno == EINTR);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

test_result test_shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = test_vformat(format, arguments);
    va_end(arguments);
    setenv("PIXFUSE", test_beside_program("pixfuse"), 0);
    const char *out = test_temp_path(".stdout"), *err = test_temp_path(".stderr");
    test_result result = {.command = line, .status = run_redirected(line, out, err)};
    result.out = test_read_file(out, &result.out_bytes);
    result.err = test_read_file(err, NULL);
    /* A sanitizer's exit status could pass for an expected failure. */
    if (strstr(result.err, "Sanitizer:") || strstr(result.err, ": runtime error: "))
        test_fail("%s\n%s", line, result.err);
    return result;
}

test_result test_pixfuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *rest = test_vformat(format, arguments);
    va_end(arguments);
    return test_shell("\"$PIXFUSE\" %s", rest);
}

test_result test_check_exit(test_result result, int status, const char *file, int line)
{
    if (result.status != status)
        test_fail_at(file, line, "%s\nexited with %d, not %d:\n%.2000s%s", result.command,
                     result.status, status, result.out, result.err);
    return result;
}

void test_need_program(const char *name)
{
    if (test_shell("command -v '%s'", name).status != 0)
        test_missing(test_format("the program %s", name));
}
