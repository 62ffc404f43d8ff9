/* Opening devices, and the list of tests. */
#include "base/system.h"
#include "driver/driver_test.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *device_name(void)
{
    return test_setting("PIXFUSE_TEST_DEVICE", "opencl");
}

pxf_api rig_api(void)
{
    if (strstr(device_name(), "cuda"))
        return PXF_API_CUDA;
    return strstr(device_name(), "opengl") ? PXF_API_OPENGL : PXF_API_OPENCL;
}

static void count_compilations(void *user, pxf_log_level level, const char *message)
{
    ((rig *)user)->compilations_logged += level == PXF_LOG_DETAIL && strstr(message, "compiled");
}

void rig_open(rig *test)
{
    const char *colon = strchr(device_name(), ':');
    *test = (rig){0};
    pxf_device_options options = {.log = {count_compilations, test}};
    test->pool = pxf_pool_create(3);
    if (pxf_gpu_open(rig_api(), colon ? (int32_t)strtol(colon + 1, NULL, 10) : 0, test->pool,
                     &options, &test->gpu, &test_error) != PXF_OK) {
        pxf_pool_destroy(test->pool);
        test_missing(test_error.message);
    }
    assert_ok(pxf_queue_create(test->gpu, &test->queue, &test_error));
    assert_ok(pxf_queue_enter(test->queue, &test_error));
}

void rig_close(rig *test)
{
    pxf_queue_leave(test->queue);
    pxf_queue_destroy(test->queue);
    pxf_gpu_close(test->gpu);
    pxf_pool_destroy(test->pool);
}

static void lists_hardware_first(void **state)
{
    (void)state;
    rig test;
    rig_open(&test);
    print_message("%s: %s\n", test.gpu->info.id, test.gpu->info.name);
    pxf_device_info *devices;
    int32_t count, matches = 0;
    assert_ok(pxf_gpu_list(rig_api(), &devices, &count, &test_error));
    for (int32_t i = 0; i < count; i++) {
        matches += !strcmp(devices[i].id, test.gpu->info.id) &&
                   !strcmp(devices[i].name, test.gpu->info.name);
        assert_true(i == 0 || devices[i].software >= devices[i - 1].software);
    }
    free(devices);
    assert_int_equal(matches, 1);
    assert_in_range(pxf_gpu_get_limits(test.gpu)->buffer_bytes, 1 << 24, INT32_MAX);
    pxf_gpu *missing;
    assert_fails(pxf_gpu_open(rig_api(), count, NULL, NULL, &missing, &test_error),
                 PXF_ERROR_DEVICE, "there is no device");
    /* Listing made and dropped contexts of its own. */
    rig_check_program(&test);
    rig_close(&test);
}

static void a_child_of_fork_is_refused(void **state)
{
    (void)state;
    rig test;
    rig_open(&test);
    pid_t child = fork();
    if (child == 0) {
        pxf_gpu *gpu;
        bool refused = pxf_queue_enter(test.queue, &test_error) == PXF_ERROR_DEVICE &&
                       pxf_gpu_open(rig_api(), 0, NULL, NULL, &gpu, &test_error) != PXF_OK &&
                       strstr(test_error.message, "fork");
        pxf_queue_destroy(test.queue);
        pxf_gpu_close(test.gpu);
        _exit(!refused);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    rig_close(&test);
}

/* Starts this program again, with a setting that drivers read only once. */
static test_result rerun(const char *environment)
{
    rig test;
    rig_open(&test);
    rig_close(&test);
    return test_shell("env -u CI %s %s programs_run_in_order", environment,
                      test_beside_program("test_driver"));
}

static void a_missing_driver_names_its_package(void **state)
{
    (void)state;
    test_result result =
        rerun(test_format("-u OCL_ICD_FILENAMES OCL_ICD_VENDORS=%s/ "
                          "CUDA_VISIBLE_DEVICES= __EGL_VENDOR_LIBRARY_FILENAMES=/dev/null",
                          test_temp_folder()));
    assert_contains(test_format("%s%s", result.out, result.err),
                    rig_api() == PXF_API_OPENCL ? "pocl-opencl-icd"
                    : rig_api() == PXF_API_CUDA ? "NVIDIA's driver"
                                                : "libegl-mesa0");
}

static void works_with_no_writable_home(void **state)
{
    (void)state;
    test_result result = rerun(test_format(
        "-u POCL_CACHE_DIR -u XDG_CACHE_HOME HOME=/dev/null TMPDIR=%s", test_temp_folder()));
    assert_exits(result, 0);
    assert_contains(result.out, "OK ] programs_run_in_order");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_hardware_first),
        cmocka_unit_test(copies_keep_every_layout),
        cmocka_unit_test(copies_touch_only_their_rectangle),
        cmocka_unit_test(textures_take_every_route),
#ifdef PXF_HAS_OPENGL
        cmocka_unit_test(a_shader_copies_texels),
#endif
        cmocka_unit_test(large_copies_wrap_the_ring),
        cmocka_unit_test(an_upload_sees_an_earlier_download),
        cmocka_unit_test(bad_copies_are_refused),
        cmocka_unit_test(programs_run_in_order),
        cmocka_unit_test(programs_are_compiled_once),
        cmocka_unit_test(threads_share_a_gpu),
        cmocka_unit_test(bad_programs_are_refused),
        cmocka_unit_test(a_child_of_fork_is_refused),
        cmocka_unit_test(a_missing_driver_names_its_package),
        cmocka_unit_test(works_with_no_writable_home),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
