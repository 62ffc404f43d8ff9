/* The guide, the man page and the completion know every command and option that the help does. */
#include "cli/shell.h"

#include <string.h>

static void check_named(const char *word)
{
    static const char *const files[] = {"docs/cli.md", "apps/cli/pixfuse.1"};
    for (size_t i = 0; i < TEST_COUNT(files); i++)
        shell_succeeds("sed 's/\\\\f.//g; s/\\\\//g' <'%s/%s' | grep -q -e '%s\\b'", SOURCE_FOLDER,
                       files[i], word);
}

/* What bash offers for the last of these words, one on each line. */
static const char *completions(const char *words)
{
    return shell_succeeds("bash -c '. \"$0\"; COMP_WORDS=(\"$PIXFUSE\" %s); "
                          "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _pixfuse; "
                          "printf \"%%s\\n\" \"${COMPREPLY[@]}\"' '%s/apps/cli/pixfuse.bash'",
                          words, SOURCE_FOLDER)
        .out;
}

static void every_command_and_option_is_named(void **state)
{
    (void)state;
    test_need_program("bash");
    char *commands =
        test_format("%s", succeeds("--help | sed -n 's/^  \\([a-z]*\\)  .*/\\1/p'").out);
    const char *seen = "";
    int count = 0;
    for (const char *command; (command = strsep(&commands, "\n")) && *command; count++) {
        check_named(test_format("pixfuse %s", command));
        assert_contains(completions("\"\""), test_format("%s\n", command));
        const char *offered = completions(test_format("%s --", command));
        char *options = test_format(
            "%s",
            succeeds("%s --help | grep '^  -' | cut -c-28 | grep -o -e '--[a-z-]*'", command).out);
        for (const char *option; (option = strsep(&options, "\n")) && *option;) {
            const char *line = test_format("%s\n", option);
            assert_contains(offered, line);
            if (!strstr(seen, line))
                check_named(option);
            seen = test_format("%s%s", seen, line);
        }
    }
    assert_int_equal(count, 8);
    assert_contains(seen, "--skip-existing");
}

static void values_are_completed(void **state)
{
    (void)state;
    test_need_program("bash");
    assert_string_equal(completions("run --depth f"), "float\n");
    assert_string_equal(completions("run -f gamm"), "gamma\n");
    assert_string_equal(completions("filters thumb"), "thumbnail\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(every_command_and_option_is_named),
        SHELL_TEST(values_are_completed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
