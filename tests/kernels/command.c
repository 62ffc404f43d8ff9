/* Kernels from the command line. */
#include "kernels/kernels.h"

#include <string.h>

static test_result run_in(const char *folder, const char *environment, const char *arguments)
{
    return test_shell("cd %s && %s \"$PIXFUSE\" %s", folder, environment, arguments);
}

KERNEL_TEST(a_bmp_goes_through_a_kernel)
{
    kernel_device("opencl");
    kernel_example("blur.cl");
    const char *folder = test_temp_path(".");
    assert_exits(run_in(folder, "", "run --size 33x21 -f testcard -o in.bmp"), 0);
    assert_exits(run_in(folder, "", "run in.bmp -f 'blur3 | gamma(2.2)' -o wanted.bmp"), 0);
    assert_exits(run_in(folder, "", "run in.bmp -f 'kernel(\"blur.cl\") | gamma(2.2)' -o out.bmp"),
                 0);
    assert_exits(run_in(folder, "", "compare out.bmp wanted.bmp --tolerance 1"), 0);
}

KERNEL_TEST(info_shows_entries_groups_and_bindings)
{
    kernel_device("opengl");
    const char *path = kernel_example("gamma.comp");
    const char *text = assert_exits(test_pixfuse("info %s", path), 0).out;
    assert_contains(text, "main, in groups of 1x1x1");
    assert_contains(text, "source    image rgba32f  input");
    assert_contains(text, "exponent  float          0.4545 (0.1 to 4)");
    assert_contains(assert_exits(test_pixfuse("info --json %s", path), 0).out,
                    "\"binding\": \"output\"");
}

KERNEL_TEST(a_second_process_translates_and_compiles_nothing)
{
    kernel_device("opengl");
    kernel_example("fill.compute");
    const char *folder = test_temp_path("."),
               *cache = test_format("XDG_CACHE_HOME=%s", test_temp_folder());
    const char *command = "run -v --size 256x256 -f 'kernel(\"fill.compute\")' -o red.png";
    test_result result = run_in(folder, test_format("%s PIXFUSE_MODULES=/nowhere", cache), command);
    assert_contains(assert_exits(result, 1).err, "install libshaderc-dev");
    result = assert_exits(run_in(folder, cache, command), 0);
    assert_contains(result.err, "translated fill.compute");
    assert_contains(result.err, "compiled fill.compute");
    result = assert_exits(run_in(folder, cache, command), 0);
    assert_false(strstr(result.err, "translated") || strstr(result.err, "compiled"));
}

KERNEL_TEST(a_video_gets_each_notice_once)
{
    kernel_device("opengl");
    kernel_example("gamma.comp");
    test_result result =
        run_in(test_temp_path("."), "",
               "run --size 8x8 --frames 20 -f 'kernel(\"gamma.comp\")' -o out.y4m");
    const char *notice = strstr(assert_exits(result, 0).err, "groups of 1x1");
    assert_true(notice && !strstr(notice + 1, "groups of 1x1"));
}

/* Runs a kernel that must fail and leave nothing behind, and returns the message. */
static const char *failure_of(const char *name, const char *text, const char *options)
{
    const char *folder = test_temp_folder();
    test_result result = run_in(folder, "ASAN_OPTIONS=\"$ASAN_OPTIONS:handle_segv=0\"",
                                test_format("run --size 8x8 -f 'kernel(\"%s\")' -o out.png %s",
                                            kernel_file(name, text), options));
    assert_int_equal(test_count_files(folder), 0);
    return assert_exits(result, 1).err;
}

KERNEL_TEST(a_compile_error_leaves_no_output)
{
    kernel_device("opengl");
    assert_contains(failure_of("slip.comp", "#version 430\n\nvoid main() { slip; }\n", ""),
                    "slip.comp:3: ");
}

/* Such kernels could hang real hardware. */
static const char *software_device(void)
{
    pxf_device_info *devices;
    int32_t count;
    const char *option = NULL;
    assert_ok(pxf_device_list(&devices, &count, &test_error));
    for (int32_t i = 0; i < count; i++)
        if (devices[i].api == PXF_API_OPENCL && devices[i].software)
            option = test_format("--device %s", devices[i].id);
    pxf_free(devices);
    if (!option)
        test_missing("a software OpenCL device");
    return option;
}

KERNEL_TEST(software_a_crash_names_the_kernel)
{
    const char *message = failure_of(
        "wild.cl", "kernel void wild(global uchar *p) { p[1L << 46] = 1; }", software_device());
    assert_contains(message, "crashed");
    assert_contains(message, "wild.cl (wild)");
}

KERNEL_TEST(software_the_timeout_ends_an_endless_kernel)
{
    const char *text = "kernel void spin(volatile global uchar *p) { while (p[0] == 0) p[1]++; }";
    const char *message = "";
    /* The time may run out before the kernel has started. */
    for (int seconds = 1; seconds <= 64 && !strstr(message, "spin.cl (spin)"); seconds *= 2) {
        message =
            failure_of("spin.cl", text, test_format("%s --timeout %d", software_device(), seconds));
        assert_contains(message, "timed out");
    }
    assert_contains(message, "while running the kernel");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bmp_goes_through_a_kernel),
        cmocka_unit_test(info_shows_entries_groups_and_bindings),
        cmocka_unit_test(a_second_process_translates_and_compiles_nothing),
        cmocka_unit_test(a_video_gets_each_notice_once),
        cmocka_unit_test(a_compile_error_leaves_no_output),
        cmocka_unit_test(software_a_crash_names_the_kernel),
        cmocka_unit_test(software_the_timeout_ends_an_endless_kernel),
    };
    /* The argument is a pattern of tests to leave out. */
    if (argc > 1)
        cmocka_set_skip_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
