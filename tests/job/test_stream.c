/* Bands, threads and memory limits never change a pixel; what cannot fit is refused. */
#include "job/jobs.h"

static void bands_give_the_pixels_of_one_piece(void **state)
{
    (void)state;
    static const char *const chains[] = {
        "",
        "gamma(2.2) | blur3 | gray",
        "blur(3, edge=mirror) | median(1)",
        "resize(scale=0.13)",
        "fit(90, 60)",
        "fit(90, 60, contain, method=linear, antialias=false)",
        "resize(short=70, match=pillow)",
        "resize(height=1000, width=60, method=cubic)",
        "resize(scale=0.02, method=nearest)",
        "crop(10, 300, 100, 200) | sharpen",
        "pad(3, 250, 5, 250, red) | blur3",
        "flip | box(9)",
        "testcard | blur3",
        "$glow = threshold(0.8) | blur(3); blend($glow, add, opacity=0.8)",
        "$a = blur(1); $b = blur(3); $a | blend($b, difference)",
        "$low = resize(201, 350) | resize(403, 701, method=linear); blend($low, divide)",
        "$a = blur3; $b = $a | flip; $a | blend($b, opacity=0.5)",
    };
    pxf_image input = job_random("in.ppm", TEST_SHAPE(403, 701, PXF_U8, PXF_RGB));
    for (size_t i = 0; i < TEST_COUNT(chains); i++) {
        pxf_image wanted = job_expected(&input, chains[i]);
        for (int32_t variant = 0; variant < 4; variant++) {
            assert_ok(job_run("in.ppm", chains[i], "out.pnm",
                              JOB_OPTIONS(.threads = variant & 1 ? 3 : 1,
                                          .max_memory = variant & 2 ? 150000 : 0)));
            pxf_image got = job_read("out.pnm");
            assert_same_pixels(&got, &wanted, chains[i]);
        }
    }
}

static void whole_image_steps_run_or_are_refused_by_name(void **state)
{
    (void)state;
    static const char *const steps[][2] = {
        {"flip(vertical)", "flip"},
        {"rotate(90)", "rotate"},
        {"rotate(150)", "rotate"},
        {"equalize", "equalize"},
        {"blur3(edge=wrap)", "blur3"},
        {"normalize", "normalize"},
        {"canny(0.5, 2) | channels(rgb)", "canny"},
        {"clahe", "clahe"},
        {"undistort([400, 400, 200, 350], [0.1, 0, 0, 0])", "undistort"},
    };
    pxf_image input = job_random("in.ppm", TEST_SHAPE(403, 701, PXF_U8, PXF_RGB));
    for (size_t i = 0; i < TEST_COUNT(steps); i++) {
        const char *chain = test_format("gamma(1.5) | %s", steps[i][0]);
        pxf_image wanted = job_expected(&input, chain);
        assert_ok(job_run("in.ppm", chain, "out.ppm", JOB_OPTIONS(.threads = 2)));
        pxf_image got = job_read("out.ppm");
        assert_same_pixels(&got, &wanted, chain);
        assert_fails(job_run("in.ppm", chain, "no.ppm", JOB_OPTIONS(.max_memory = 150000)),
                     PXF_ERROR_LIMIT, steps[i][1]);
        assert_contains(test_error.message, "(max_memory)");
        assert_false(test_file_exists(test_temp_path("no.ppm")));
    }
    job_write("in.jpg", &input);
    job_set_orientation("in.jpg", "turned.jpg", 6);
    assert_fails(job_run("turned.jpg", "", "no.ppm", JOB_OPTIONS(.max_memory = 500000)),
                 PXF_ERROR_LIMIT, "orientation 6");
}

static void damage_is_found_beyond_the_rows_that_are_needed(void **state)
{
    (void)state;
    static const char *const names[] = {"in.jpg", "in.png", "in.ppm"};
    static const char *const chains[] = {"", "crop(0, 0, 8, 8)", "fill(red)", "thumbnail(20)"};
    for (size_t i = 0; i < TEST_COUNT(names); i++) {
        job_random(names[i], TEST_SHAPE(500, 600, PXF_U8, PXF_RGB));
        size_t size;
        const char *bytes = test_read_file(test_temp_path("%s", names[i]), &size);
        test_write_file(test_temp_path("half"), bytes, size / 2);
        for (size_t c = 0; c < TEST_COUNT(chains); c++) {
            assert_fails(job_run("half", chains[c], "no.png", JOB_OPTIONS(.threads = 2)),
                         PXF_ERROR_FORMAT, "half");
            assert_false(test_file_exists(test_temp_path("no.png")));
        }
    }
}

typedef struct watch {
    pxf_progress latest;
    int calls, stop_at;
    bool fell;
} watch;

static bool watch_progress(void *user, const pxf_progress *progress)
{
    watch *w = user;
    w->fell |= progress->done < w->latest.done;
    w->latest = *progress;
    return ++w->calls != w->stop_at;
}

static void progress_rises_to_the_total_and_can_cancel(void **state)
{
    (void)state;
    job_random("in.ppm", TEST_SHAPE(500, 900, PXF_U8, PXF_RGB));
    watch w = {0};
    const pxf_io_options *options =
        JOB_OPTIONS(.progress = watch_progress, .user = &w, .threads = 2);
    assert_ok(job_run("in.ppm", "blur3", "out.ppm", options));
    assert_false(w.fell);
    assert_true(w.calls > 2);
    assert_int_equal(w.latest.total, 900);
    assert_int_equal(w.latest.done, 900);
    test_write_text(test_temp_path("old.ppm"), "old");
    for (int stop_at = w.calls; stop_at > 0; stop_at--) {
        w = (watch){.stop_at = stop_at};
        assert_fails(job_run("in.ppm", "blur3", "old.ppm", options), PXF_ERROR_CANCELLED,
                     "old.ppm");
        assert_string_equal(test_read_file(test_temp_path("old.ppm"), NULL), "old");
    }
}

static void the_parts_of_a_job_share_one_limit(void **state)
{
    (void)state;
    enum { IMAGE = 400 * 500 * 3 };
    job_random("in.ppm", TEST_SHAPE(400, 500, PXF_U8, PXF_RGB));
    /* The input and the result fit, but not beside the floats between the passes. */
    assert_ok(job_run("in.ppm", "equalize", "out.ppm", JOB_OPTIONS(.max_memory = 5 * IMAGE)));
    assert_fails(
        job_run("in.ppm", "blur(2) | equalize", "no.ppm", JOB_OPTIONS(.max_memory = 5 * IMAGE)),
        PXF_ERROR_LIMIT, "equalize");
    assert_ok(
        job_run("in.ppm", "blur(2) | equalize", "out.ppm", JOB_OPTIONS(.max_memory = 7 * IMAGE)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bands_give_the_pixels_of_one_piece),
        cmocka_unit_test(whole_image_steps_run_or_are_refused_by_name),
        cmocka_unit_test(damage_is_found_beyond_the_rows_that_are_needed),
        cmocka_unit_test(progress_rises_to_the_total_and_can_cancel),
        cmocka_unit_test(the_parts_of_a_job_share_one_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
