/* What a job holds under a limit on memory. */
#include "job/jobs.h"

static void check_near_whole(const char *name, const pxf_image *input, const char *chain)
{
    const pxf_image got = job_read(name), wanted = job_expected(input, chain);
    assert_int_equal(got.width, wanted.width);
    assert_int_equal(got.height, wanted.height);
    assert_int_equal(got.layout, wanted.layout);
    for (int32_t y = 0; y < got.height; y++)
        for (int32_t x = 0; x < got.width; x++)
            for (int c = 0; c < test_channels(got.layout); c++)
                assert_near(test_sample(&got, x, y, c), test_sample(&wanted, x, y, c), 1);
}

/* Each of these needs a third of the file's rows or more for one of its own. */
static void a_strong_shrink_holds_far_less_than_its_window(void **state)
{
    (void)state;
    static const char *const chains[] = {
        "resize(30, 10)",
        "resize(200, 1, method=area)",
        "thumbnail(17)",
        "fit(40, 9, contain, color=navy)",
        "linear | blur3 | resize(40, 7, method=cubic) | srgb | rotate(90)",
        "resize(scale=0.5) | resize(20, 3, method=linear, extent=[90.5, 2000]) | flip(vertical)",
        "resize(50, 40) | normalize"};
    const pxf_image shapes[] = {TEST_SHAPE(200, 6000, PXF_U8, PXF_RGB),
                                TEST_SHAPE(200, 5000, PXF_U8, PXF_RGBA),
                                TEST_SHAPE(201, 8000, PXF_U16, PXF_GRAY)};
    for (size_t s = 0; s < TEST_COUNT(shapes); s++) {
        const pxf_image input = job_random("tall.pam", shapes[s]);
        /* A stretch of so nearly flat a picture would magnify float32's rounding in 16 bits. */
        for (size_t i = 0; i < TEST_COUNT(chains) - (input.type == PXF_U16); i++) {
            assert_ok(
                job_run("tall.pam", chains[i], "small.pam", JOB_OPTIONS(.max_memory = 600 << 10)));
            check_near_whole("small.pam", &input, chains[i]);
        }
    }
}

static bool stop_at_the_end(void *user, const pxf_progress *progress)
{
    int64_t *latest = user;
    assert_true(progress->done >= *latest && progress->done <= progress->total);
    *latest = progress->done;
    return progress->done < progress->total;
}

static void a_summed_shrink_reports_progress_and_finds_damage(void **state)
{
    (void)state;
    job_random("tall.pam", TEST_SHAPE(200, 6000, PXF_U8, PXF_RGB));
    int64_t latest = 0;
    assert_fails(
        job_run("tall.pam", "resize(9, 9)", "stopped.pam",
                JOB_OPTIONS(.max_memory = 600 << 10, .progress = stop_at_the_end, .user = &latest)),
        PXF_ERROR_CANCELLED, "stopped");
    size_t size;
    const char *bytes = test_read_file(test_temp_path("tall.pam"), &size);
    test_write_file(test_temp_path("cut.pam"), bytes, size - 1);
    assert_fails(
        job_run("cut.pam", "resize(9, 9)", "stopped.pam", JOB_OPTIONS(.max_memory = 600 << 10)),
        PXF_ERROR_FORMAT, "cut.pam");
    assert_false(test_file_exists(test_temp_path("stopped.pam")));
}

static void the_images_that_a_chain_names_count(void **state)
{
    (void)state;
    job_random("small.pam", TEST_SHAPE(20, 20, PXF_U8, PXF_RGB));
    job_random("large.pam", TEST_SHAPE(1000, 1000, PXF_U8, PXF_RGB));
    const char *chain = test_format("blend(\"%s\")", test_temp_path("large.pam"));
    assert_fails(job_run("small.pam", chain, "out.pam", JOB_OPTIONS(.max_memory = 2 << 20)),
                 PXF_ERROR_LIMIT, "that the chain names");
    assert_ok(job_run("small.pam", chain, "out.pam", JOB_OPTIONS(.max_memory = 4 << 20)));
}

/* The window holds floats, four times the size of the file's rows. */
static void the_rows_inside_a_window_count(void **state)
{
    (void)state;
    const char *chain = "gamma(2) | blur(70)";
    const pxf_image input = job_random("wide.pam", TEST_SHAPE(1100, 430, PXF_U8, PXF_RGBA));
    assert_fails(job_run("wide.pam", chain, "out.pam", JOB_OPTIONS(.max_memory = 5 << 20)),
                 PXF_ERROR_LIMIT, "MiB of rows at once");
    assert_ok(job_run("wide.pam", chain, "out.pam", JOB_OPTIONS(.max_memory = 12 << 20)));
    const pxf_image got = job_read("out.pam"), wanted = job_expected(&input, chain);
    assert_same_pixels(&got, &wanted, chain);
}

static void a_tiff_under_a_tiny_limit_is_not_called_damaged(void **state)
{
    (void)state;
    job_random("whole.tif", TEST_SHAPE(300, 300, PXF_U8, PXF_RGB));
    for (uint64_t limit = 1; limit < 1 << 20; limit *= 2)
        if (job_run("whole.tif", "invert", "out.pam", JOB_OPTIONS(.max_memory = limit)) != PXF_OK)
            assert_fails(
                job_run("whole.tif", "invert", "out.pam", JOB_OPTIONS(.max_memory = limit)),
                PXF_ERROR_LIMIT, "memory limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_strong_shrink_holds_far_less_than_its_window),
        cmocka_unit_test(a_summed_shrink_reports_progress_and_finds_damage),
        cmocka_unit_test(the_images_that_a_chain_names_count),
        cmocka_unit_test(the_rows_inside_a_window_count),
        cmocka_unit_test(a_tiff_under_a_tiny_limit_is_not_called_damaged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
