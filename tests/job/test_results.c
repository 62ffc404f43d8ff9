/* Further results, second inputs, draws and memory in jobs on stills. */
#include "job/jobs.h"

#include <stdatomic.h>

#define GRAPH                                                                                      \
    "$soft = blur(3) | median | sharpen; $small = $soft | resize(scale=0.25); "                    \
    "$dark = $soft | gamma(0.5) | gray; "
#define FILE_FOR(name, file)                                                                       \
    {                                                                                              \
        name, test_temp_path(file)                                                                 \
    }

static void check_close(const char *name, const pxf_image *wanted, double tolerance)
{
    const pxf_image got = job_read(name);
    assert_string_equal(test_describe(&got), test_describe(wanted));
    for (int32_t y = 0; y < got.height; y++)
        for (int32_t x = 0; x < got.width; x++)
            for (int c = 0; c < test_channels(got.layout); c++)
                assert_near(test_sample(&got, x, y, c), test_sample(wanted, x, y, c), tolerance);
}

static void check_picture(const char *name, const pxf_image *input, const char *text)
{
    const pxf_image wanted = job_expected(input, text);
    check_close(name, &wanted, 1);
}

/* With little memory they stream, and else they share $soft. */
static void each_result_is_its_picture(void **state)
{
    (void)state;
    job_random("stored.jpg", TEST_SHAPE(300, 700, PXF_U8, PXF_RGB));
    job_set_orientation("stored.jpg", "turned.jpg", 6);
    const pxf_named_file results[] = {FILE_FOR("small", "small.ppm"),
                                      FILE_FOR("$dark", "dark.pam")};
    const struct {
        const char *input;
        uint64_t memory;
    } cases[] = {
        {"stored.jpg", 0}, {"stored.jpg", 1 << 20}, {"turned.jpg", 0}, {"turned.jpg", 4 << 20}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        const pxf_image input = job_read(cases[i].input);
        assert_ok(job_run(
            cases[i].input, GRAPH "blend($soft, difference)", "out.ppm",
            JOB_OPTIONS(.results = results, .result_count = 2, .max_memory = cases[i].memory)));
        check_picture("out.ppm", &input, GRAPH "blend($soft, difference)");
        check_picture("small.ppm", &input, GRAPH "$small");
        check_picture("dark.pam", &input, GRAPH "$dark");
    }
}

/* No result takes the room that another needs, and no race between them decides it. */
static void results_that_fit_a_limit_fit_every_higher_one(void **state)
{
    (void)state;
    job_random("in.ppm", TEST_SHAPE(300, 700, PXF_U8, PXF_RGB));
    const pxf_named_file results[] = {FILE_FOR("small", "small.ppm"), FILE_FOR("dark", "dark.pam")};
    for (uint64_t memory = 640 << 10; memory < 1200 << 10; memory += 40 << 10)
        assert_ok(job_run("in.ppm", GRAPH "blend($soft, difference)", "out.ppm",
                          JOB_OPTIONS(.results = results, .result_count = 2, .max_memory = memory,
                                      .threads = 4)));
}

/* The rows under either kernel are more than the limit. */
static void strong_shrinks_of_named_pictures_stream(void **state)
{
    (void)state;
    const pxf_image input = job_random("in.ppm", TEST_SHAPE(1000, 2000, PXF_U8, PXF_RGB));
    const pxf_named_file result = FILE_FOR("tiny", "tiny.ppm");
#define SHRINKS "$base = invert | thumbnail(20); $tiny = $base | thumbnail(5); $other = blur(2); "
    assert_ok(job_run("in.ppm", SHRINKS "$base | flip", "out.ppm",
                      JOB_OPTIONS(.results = &result, .result_count = 1, .max_memory = 1 << 20)));
    check_picture("out.ppm", &input, SHRINKS "$base | flip");
    check_picture("tiny.ppm", &input, SHRINKS "$tiny");
}

static void a_result_takes_the_options_that_its_format_can(void **state)
{
    (void)state;
    job_random("in.ppm", TEST_SHAPE(20, 10, PXF_U8, PXF_RGB));
    const pxf_named_file results[] = {FILE_FOR("input", "copy.bmp"), FILE_FOR("input", "bare")};
    assert_ok(job_run("in.ppm", "", "deep.dat",
                      JOB_OPTIONS(.results = results, .result_count = 2, .depth = PXF_DEPTH_16,
                                  .format = "pam")));
    assert_int_equal(job_describe("deep.dat").shape.type, PXF_U16);
    assert_int_equal(job_describe("bare").shape.type, PXF_U16);
    assert_string_equal(job_describe("copy.bmp").format, "bmp");
    assert_contains(job_notices, "copy.bmp: written without depth");
}

static pxf_status run_with_result(const char *name, const char *file, const char *output)
{
    const pxf_named_file result = {name, test_temp_path("%s", file)};
    const pxf_named_file mask = FILE_FOR("mask", "mask.pgm");
    return job_run(
        "in.ppm", "$glow = blur(2); blend($mask)", output,
        JOB_OPTIONS(.results = &result, .result_count = 1, .inputs = &mask, .input_count = 1));
}

static void no_result_replaces_another_file_of_the_job(void **state)
{
    (void)state;
    job_random("in.ppm", TEST_SHAPE(20, 10, PXF_U8, PXF_RGB));
    job_random("mask.pgm", TEST_SHAPE(20, 10, PXF_U8, PXF_GRAY));
    const int files = test_count_files(test_temp_path("."));
    assert_fails(run_with_result("glow", "in.ppm", "a.ppm"), PXF_ERROR_ARGUMENT, "its own output");
    assert_fails(run_with_result("glow", "mask.pgm", "a.ppm"), PXF_ERROR_ARGUMENT,
                 "an input of the chain");
    assert_fails(run_with_result("glow", "./a.ppm", "a.ppm"), PXF_ERROR_ARGUMENT, "both");
    assert_fails(run_with_result("glow", "a01.ppm", "a%02d.ppm"), PXF_ERROR_ARGUMENT, "both");
    assert_fails(run_with_result("glwo", "b.ppm", "a.ppm"), PXF_ERROR_CHAIN, "$glow");
    assert_fails(run_with_result("glow", "no/b.ppm", "a.ppm"), PXF_ERROR_IO, "no/b.ppm");
    assert_fails(run_with_result(NULL, "b.ppm", "a.ppm"), PXF_ERROR_ARGUMENT, "no name");
    assert_int_equal(test_count_files(test_temp_path(".")), files);
}

static bool stop_halfway(void *user, const pxf_progress *progress)
{
    atomic_bool *inside = user;
    test_require(!atomic_exchange(inside, true));
    const bool go_on = progress->done * 2 < progress->total;
    *inside = false;
    return go_on;
}

static void a_stop_or_damage_leaves_no_result(void **state)
{
    (void)state;
    job_random("in.ppm", TEST_SHAPE(600, 3000, PXF_U8, PXF_RGB));
    size_t size;
    const char *bytes = test_read_file(test_temp_path("in.ppm"), &size);
    test_write_file(test_temp_path("cut.ppm"), bytes, size - 100);
    const int files = test_count_files(test_temp_path("."));
    const pxf_named_file result = FILE_FOR("top", "top.ppm");
    const char *chain = "$top = crop(0, 0, 9, 9); invert";
    atomic_bool inside = false;
    assert_fails(job_run("in.ppm", chain, "all.ppm",
                         JOB_OPTIONS(.results = &result, .result_count = 1,
                                     .progress = stop_halfway, .user = &inside)),
                 PXF_ERROR_CANCELLED, "nothing is written");
    assert_fails(
        job_run("cut.ppm", chain, "all.ppm", JOB_OPTIONS(.results = &result, .result_count = 1)),
        PXF_ERROR_FORMAT, "cut.ppm");
    assert_int_equal(test_count_files(test_temp_path(".")), files);
}

static pxf_chain *open_chain(const char *text)
{
    pxf_chain *chain;
    assert_ok(pxf_chain_create(NULL, text, NULL, &chain, &test_error));
    return chain;
}

static void a_file_draws_as_a_run_with_its_index_does(void **state)
{
    (void)state;
    const pxf_image input = job_random("in.ppm", TEST_SHAPE(400, 900, PXF_U8, PXF_RGB));
    const char *text =
        "$a = crop(0, random(0, 300)) | invert(chance=0.5); $a | gamma(random(1, 3))";
    const pxf_named_file result = FILE_FOR("a", "a.ppm");
    const uint64_t seed = 7;
    pxf_chain *chain = open_chain(text);
    for (uint64_t index = 0; index < 4; index++) {
        assert_ok(job_run("in.ppm", text, "out.ppm",
                          JOB_OPTIONS(.seed = &seed, .index = index, .max_memory = 1 << 20,
                                      .results = &result, .result_count = index % 2)));
        pxf_run_options options = {.size = sizeof options, .seed = &seed, .index = index};
        pxf_image wanted;
        assert_ok(pxf_chain_output_with(chain, &input, &options, &wanted, &test_error));
        wanted = job_image(wanted);
        assert_ok(pxf_chain_run_with(chain, &input, &wanted, &options, &test_error));
        check_close("out.ppm", &wanted, 1);
        if (index % 2)
            assert_int_equal(job_describe("a.ppm").shape.height, wanted.height);
    }
    pxf_chain_destroy(chain);
}

static void without_a_seed_each_job_draws_once(void **state)
{
    (void)state;
    pxf_chain *chain = open_chain("brightness(random(0, 1))");
    double drawn[3];
    for (size_t i = 0; i < TEST_COUNT(drawn); i++) {
        assert_ok(pxf_job_run(chain, NULL, test_temp_path("out.pfm"),
                              JOB_OPTIONS(.width = 300, .height = 900, .depth = PXF_DEPTH_FLOAT),
                              &test_error));
        const pxf_image made = job_read("out.pfm");
        drawn[i] = test_sample(&made, 0, 0, 0);
        assert_true(test_sample(&made, 299, 899, 0) == drawn[i]);
    }
    assert_true(drawn[0] != drawn[1] || drawn[1] != drawn[2]);
    pxf_chain_destroy(chain);
}

static void a_still_leaves_the_chain_its_memory_and_bindings(void **state)
{
    (void)state;
    const pxf_image shape = TEST_SHAPE(20, 10, PXF_U8, PXF_RGB), black = job_image(shape);
    const pxf_image input = job_random("in.ppm", shape), made = job_image(shape);
    pxf_chain *chain = open_chain("$unused = $top; previous($input)");
    assert_ok(pxf_chain_run(chain, &black, &made, &test_error));
    const pxf_named_file top = FILE_FOR("top", "in.ppm");
    assert_ok(pxf_job_run(chain, top.path, test_temp_path("out.ppm"),
                          JOB_OPTIONS(.inputs = &top, .input_count = 1), &test_error));
    check_close("out.ppm", &input, 0);
    assert_ok(pxf_chain_run(chain, &input, &made, &test_error));
    assert_same_pixels(&made, &black, "the frame before the job");
    assert_fails(pxf_chain_check_names(chain, NULL, &test_error), PXF_ERROR_CHAIN, "$top");
    pxf_chain_destroy(chain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_result_is_its_picture),
        cmocka_unit_test(results_that_fit_a_limit_fit_every_higher_one),
        cmocka_unit_test(strong_shrinks_of_named_pictures_stream),
        cmocka_unit_test(a_result_takes_the_options_that_its_format_can),
        cmocka_unit_test(no_result_replaces_another_file_of_the_job),
        cmocka_unit_test(a_stop_or_damage_leaves_no_result),
        cmocka_unit_test(a_file_draws_as_a_run_with_its_index_does),
        cmocka_unit_test(without_a_seed_each_job_draws_once),
        cmocka_unit_test(a_still_leaves_the_chain_its_memory_and_bindings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
