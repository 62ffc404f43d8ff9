/* Each maker's compiler has its own style of message. These need no device. */
#include "kernels/kernels.h"
#include "kernels/source.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_style_gives_the_file_and_line)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
