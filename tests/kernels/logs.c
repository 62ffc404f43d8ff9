/* Each maker's compiler has its own style of message. These need no device. */
#include "kernels/kernels.h"
#include "kernels/source.h"

#include <string.h>

KERNEL_TEST(every_style_gives_the_file_and_line)
{
    static const char *const logs[][2] = {
        {"0:2(5): error: `slip' undeclared", "a.h:7: error: `slip' undeclared"},
        {"Compute info\n------------\n0(2) : error C1503: undefined variable \"slip\"",
         "Compute info\n------------\na.h:7: error C1503: undefined variable \"slip\""},
        {"ERROR: 0:2: 'slip' : undeclared identifier",
         "a.h:7: error: 'slip' : undeclared identifier"},
        {"error: source:2:9: use of 'slip'\n1 error generated.", "a.h:7: error: use of 'slip'"},
        {"<kernel>:1:20: error: use of 'slip'\n  float error = id(2) + slip;\n     ^",
         "main.cl:1: error: use of 'slip'\n  float error = id(2) + slip;\n     ^"},
        {"ptxas error   : Entry function 'k' uses too much shared data (0x10000 bytes)",
         "ptxas error   : Entry function 'k' uses too much shared data (0x10000 bytes)"},
    };
    pxf_source_line lines[] = {{"main.cl", 1}, {"a.h", 7}, {"main.cl", 2}};
    const pxf_source source = {.path = "main.cl", .lines = lines, .line_count = TEST_COUNT(lines)};
    for (size_t i = 0; i < TEST_COUNT(logs); i++) {
        pxf_error error;
        pxf_error_set_lines(&error, PXF_ERROR_KERNEL, "%s", logs[i][0]);
        pxf_source_explain(&source, 0, &error);
        assert_string_equal(error.message,
                            test_format("main.cl does not compile as OpenCL C:\n%s", logs[i][1]));
    }
}

/* What follows the first line of the message for a log of a text of one line. */
static const char *explained(const char *line, const char *log)
{
    pxf_source source = {.path = "a",
                         .text = line,
                         .lines = &(pxf_source_line){"a", 1},
                         .line_count = 1,
                         .defines = "#define GAIN 1\n"};
    source.tokens = pxf_scan(&source.arena, line);
    pxf_error error;
    pxf_error_set_lines(&error, PXF_ERROR_KERNEL, "%s", log);
    pxf_source_explain(&source, 0, &error);
    pxf_source_free(&source);
    return test_format("%s", strchr(error.message, '\n') + 1);
}

KERNEL_TEST(the_line_is_quoted_with_a_caret)
{
    static const char *const cases[][3] = {
        {"\tx =   y + ;", "error: source:1:12: bad",
         "a:1: error: bad\n    x =   y + ;\n              ^"},
        /* Mesa counts a run of spaces as one. */
        {"\tx =   y + ;", "0:1(10): error: bad",
         "a:1: error: bad\n    x =   y + ;\n              ^"},
        /* It counts after macros too, so only a word that it cites can be found behind one. */
        {"x = GAIN + ;", "0:1(9): error: bad", "a:1: error: bad\n    x = GAIN + ;"},
        {"x = GAIN + y;", "0:1(9): error: `y'",
         "a:1: error: `y'\n    x = GAIN + y;\n               ^"},
        {"x = y;", "0(1) : error C1: \"y\"", "a:1: error C1: \"y\"\n    x = y;\n        ^"},
        {"y = y;", "0(1) : error C1: \"y\"", "a:1: error C1: \"y\"\n    y = y;"},
        {"x = y;", "s:1:5: error: bad\nx = y;\n    ^", "a:1: error: bad\nx = y;\n    ^"},
        {"x;", "0:1(1): error: one\n0:1(1): error: two",
         "a:1: error: one\n    x;\n    ^\na:1: error: two"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        assert_string_equal(explained(cases[i][0], cases[i][1]), cases[i][2]);
}

KERNEL_TEST(a_long_line_and_a_long_log_keep_the_first_error)
{
    const char *log = "s:1:5001: error: first\n";
    for (int i = 0; i < 200; i++)
        log = test_format("%ss:1:1: error: later\n", log);
    const char *text = explained(test_format("%05000d@%05000d", 0, 0), log);
    assert_contains(text, test_format("first\n    ...%060d@%059d...\n%67s^\n", 0, 0, ""));
    assert_contains(text, "later\n(and more)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_style_gives_the_file_and_line),
        cmocka_unit_test(the_line_is_quoted_with_a_caret),
        cmocka_unit_test(a_long_line_and_a_long_log_keep_the_first_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
