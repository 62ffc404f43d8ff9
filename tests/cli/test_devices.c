/* Drivers are loaded when they are needed, and only then. */
#include "cli/shell.h"

#include <string.h>

static const char CHAIN[] = "-f 'gamma(2.2) | blur3 | gray'";

static void check_gpu(const char *name)
{
    if (test_pixfuse("plan --device %s --size 1x1", name).status != 0)
        test_missing(name);
    const char *run = test_format("XDG_CACHE_HOME=\"$PWD/cache\" \"$PIXFUSE\" run big.ppm %s "
                                  "--device %s -v",
                                  CHAIN, name);
    succeeds("run in.png -f 'resize(640, 480)' -o big.ppm");
    assert_contains(shell_succeeds("%s -o gpu.png", run).err, "compiled");
    assert_null(strstr(shell_succeeds("%s -o again.png", run).err, "compiled"));
    succeeds("compare gpu.png again.png");
    shell_succeeds("%s -o bands.png --max-memory 300K", run);
    succeeds("compare gpu.png bands.png");
    succeeds("run big.ppm %s --device cpu -o cpu.png", CHAIN);
    succeeds("compare gpu.png cpu.png --tolerance 2");
    shell_check_json(test_format("plan %s --device %s --source --json", CHAIN, name),
                     "len(j['passes']) == 1 and len(j['passes'][0]['source']) > 100");
    shell_check_json(test_format("bench in.png %s --device %s --repeat 1 --json", CHAIN, name),
                     test_format("j['device'].startswith('%s') and j['compute_ms'] > 0", name));
    refuses(1, name, "run in.png --device %s:99 -o no.png", name);
}

static void opencl_compiles_once_and_agrees(void **state)
{
    (void)state;
    check_gpu("opencl");
}

static void opengl_compiles_once_and_agrees(void **state)
{
    (void)state;
    check_gpu("opengl");
}

static void a_small_image_loads_no_driver_and_no_module(void **state)
{
    (void)state;
    assert_contains(shell_succeeds("LD_DEBUG=files \"$PIXFUSE\" devices").err, "libOpenCL");
    succeeds("run in.png -f 'resize(100, 100)' -o small.png");
    const char *loaded =
        shell_succeeds("LD_DEBUG=files \"$PIXFUSE\" run small.png %s -o out.png", CHAIN).err;
    static const char *const unwanted[] = {"libOpenCL", "libEGL", "libGL", "libavformat", "libgtk"};
    for (size_t i = 0; i < TEST_COUNT(unwanted); i++)
        assert_null(strstr(loaded, unwanted[i]));
}

static void it_works_with_no_driver(void **state)
{
    (void)state;
    static const char bare[] =
        "mkdir -p none; env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS=\"$PWD/none\" "
        "__EGL_VENDOR_LIBRARY_FILENAMES=\"$PWD/none/none.json\"";
    const char *listed = shell_succeeds("%s \"$PIXFUSE\" devices", bare).out;
    assert_contains(listed, "cpu");
    assert_null(strstr(listed, "open"));
    shell_succeeds("%s \"$PIXFUSE\" run in.png %s -o out.png", bare, CHAIN);
    assert_exits(test_shell("%s \"$PIXFUSE\" run in.png --device opencl -o no.png", bare), 1);
    assert_exits(test_shell("%s PIXFUSE_DEVICE=opengl \"$PIXFUSE\" run in.png -o no.png", bare), 1);
    assert_false(test_file_exists("no.png"));
    shell_check_json("devices --json", "j['devices'][0]['id'] == 'cpu' and 'cameras' in j");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(opencl_compiles_once_and_agrees),
        SHELL_TEST(opengl_compiles_once_and_agrees),
        SHELL_TEST(a_small_image_loads_no_driver_and_no_module),
        SHELL_TEST(it_works_with_no_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
