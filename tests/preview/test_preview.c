/* Drafts against the exact picture made small, and the rest of what a preview tells. */
#include "support/support.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { WIDTH = 960, HEIGHT = 640, SHRINK = 4 };

/* Waves, and a few hard edges. */
static const char SCENE[] =
    "expr('r = 0.5 + 0.4 * sin(x / 23); g = 0.5 + 0.4 * sin(y / 17 + x / 61); b = x / width') | "
    "rectangles([[100, 80, 300, 240], [560, 360, 880, 560]], \"#e0e0a0\", fill=true)";

static pxf_image input;
static const uint64_t seed = 5;
static const pxf_run_options options = {.size = sizeof options, .seed = &seed};

static pxf_chain *open_chain(const char *text)
{
    pxf_device *device = test_device_open_named("cpu", NULL);
    pxf_chain *chain;
    assert_ok(pxf_chain_create(device, text, NULL, &chain, &test_error));
    pxf_device_close(device);
    return chain;
}

static pxf_image run(pxf_chain *chain, const pxf_image *from)
{
    pxf_image made;
    assert_ok(pxf_chain_output_with(chain, from, &options, &made, &test_error));
    assert_ok(pxf_image_create(NULL, PXF_ON_HOST, &made, &test_error));
    assert_ok(pxf_chain_run_with(chain, from, &made, &options, &test_error));
    return made;
}

static pxf_image filtered(const char *text, const pxf_image *from)
{
    pxf_chain *chain = open_chain(text);
    const pxf_image made = run(chain, from);
    pxf_chain_destroy(chain);
    return made;
}

static pxf_image shrunk(const pxf_image *from, double scale)
{
    return filtered(test_format("resize(%.0f, %.0f, method=area)", ceil(from->width * scale),
                                ceil(from->height * scale)),
                    from);
}

static const pxf_preview_info *begin(pxf_chain *chain, pxf_preview preview)
{
    const pxf_preview_info *info;
    preview.size = sizeof preview;
    assert_ok(pxf_chain_preview(chain, &input, &options, &preview, &info, &test_error));
    return info;
}

/* In codes of 8 bits. */
static double mean_difference(const pxf_image *one, const pxf_image *other)
{
    const int channels = test_channels(one->layout);
    double sum = 0;
    assert_int_equal(one->width, other->width);
    assert_int_equal(one->height, other->height);
    for (int32_t y = 0; y < one->height; y++)
        for (int32_t x = 0; x < one->width; x++)
            for (int c = 0; c < channels; c++)
                sum += fabs(test_sample(one, x, y, c) - test_sample(other, x, y, c));
    return sum / one->width / one->height / channels * 255 / test_type_max(one->type);
}

static int make_input(void **state)
{
    (void)state;
    input = filtered(SCENE, &TEST_SHAPE(WIDTH, HEIGHT, PXF_U8, PXF_RGB));
    pxf_image other = filtered("flip | crop(0, 0, 400, 300)", &input);
    test_require(chdir(test_temp_folder()) == 0);
    assert_ok(pxf_image_write("other.ppm", &other, NULL, &test_error));
    pxf_image_destroy(&other);
    return 0;
}

static int free_input(void **state)
{
    (void)state;
    pxf_image_destroy(&input);
    return 0;
}

/* In each, a length that was left as it is would be far off, or fail. */
static void a_draft_resembles_the_exact_picture(void **state)
{
    (void)state;
    static const char *const chains[] = {
        "exposure(0.3) | blur(8) | sharpen(6, 2)",
        "box(12) | median(8)",
        "bilateral(8, 1)",
        "dilate(12, shape=disc) | erode(4)",
        "blur3 | convolve([[1, 1, 1, 1, 1, 1, 1, 1, 1]])",
        "blur(6) | sobel | exposure(2)",
        "noise(0.1) | expr('v = 0.5 + (v - 0.5) / 4')",
        "expr('r = 0.5 + 0.5 * sin(x / 40); g = y / height')",
        "crop(200, 120, 757, 517) | pad(40, 80, 0, 3, teal)",
        "crop(width=width / 2, height=height - 200, gravity=bottom_right)",
        "blur(8) | resize(240) | sharpen(4) | rectangles([40, 40, 120, 80], red, 8)",
        "crop(0, 0, 120, 80) | resize(scale=8) | blur(8)",
        "thumbnail(720) | fit(600, 600, contain)",
        "random_crop(600, scale=[0.5, 0.6])",
        "rotate(20) | flip | rotate(90)",
        "warp([[0.9, 0.2, 40], [-0.1, 1, 80], [0, 0.0004, 1]], 800, 600)",
        "undistort([700, 700, 480, 320], [-0.3, 0, 0, 0])",
        "$map = expr('r = 30 * sin(y / 50); g = 0'); remap($map, relative=true, edge=clamp)",
        "lines([40, 40, 900, 600], cyan, 24) | circles([480, 320, 200], red, 40)",
        "side = width / 8; blend(\"other.ppm\", x=side, y=200)",
        "$small = resize(scale=0.25) | blur(4) | resize(scale=4); blend($small, multiply)",
        "$part = \"other.ppm\" | resize(height=640); stack($part)",
        "gray | threshold(0.4) | distance | exposure(-6) | clamp",
        "blur(4) | normalize(2) | equalize | vignette",
    };
    for (size_t i = 0; i < TEST_COUNT(chains); i++) {
        pxf_chain *chain = open_chain(chains[i]);
        pxf_image exact = run(chain, &input), wanted = shrunk(&exact, 1.0 / SHRINK);
        const double scale = begin(chain, (pxf_preview){0})->magnification / SHRINK;
        begin(chain, (pxf_preview){.scale = scale});
        pxf_image small = shrunk(&input, fmin(scale, 1)), draft = run(chain, &small);
        const double difference = mean_difference(&draft, &wanted);
        if (difference > 4)
            test_fail("%s: the draft is %.1f codes off", chains[i], difference);
        assert_ok(pxf_chain_preview(chain, NULL, NULL, NULL, NULL, &test_error));
        pxf_image again = run(chain, &input);
        assert_same_pixels(&again, &exact, chains[i]);
        for (pxf_image **image = (pxf_image *[]){&exact, &wanted, &small, &draft, &again, NULL};
             *image; image++)
            pxf_image_destroy(*image);
        pxf_chain_destroy(chain);
    }
}

static void every_filter_makes_drafts_of_the_stated_size(void **state)
{
    (void)state;
    static const double scales[] = {0.0009, 0.137, 0.6};
    const pxf_filter_info *filter;
    for (int32_t i = 0; (filter = pxf_filter_at(i)); i++) {
        pxf_chain *chain;
        /* Some examples name files. */
        if (strchr(filter->example, '$') ||
            pxf_chain_create(NULL, filter->example, NULL, &chain, NULL) != PXF_OK)
            continue;
        const pxf_preview_info exact = *begin(chain, (pxf_preview){0});
        assert_int_equal(exact.can_draft, strcmp(filter->name, "demosaic") != 0);
        for (size_t k = 0; k < TEST_COUNT(scales) && exact.can_draft; k++) {
            begin(chain, (pxf_preview){.scale = scales[k]});
            pxf_image draft = run(chain, &input);
            const double scale = fmin(scales[k] / exact.magnification, 1);
            assert_int_equal(draft.width, (int)ceil(exact.width * scale));
            assert_int_equal(draft.height, (int)ceil(exact.height * scale));
            pxf_image_destroy(&draft);
        }
        pxf_chain_destroy(chain);
    }
}

static void a_tile_takes_its_statistics_from_the_overview(void **state)
{
    (void)state;
    const pxf_rect part = {600, 100, 64, 48};
    pxf_chain *chain = open_chain("contrast(0.3) | blur(3) | normalize");
    pxf_image exact = run(chain, &input), overview = shrunk(&input, 1.0 / SHRINK);
    assert_true(begin(chain, (pxf_preview){.scale = 1, .overview = &overview})->uses_overview);
    pxf_rect needed;
    assert_ok(pxf_chain_needs(chain, &input, part, &needed, NULL, &test_error));
    assert_int_equal(needed.width, part.width + 2 * 9);
    pxf_image draft = run(chain, &input);
    assert_near(mean_difference(&draft, &exact), 0, 1);
    pxf_chain_destroy(chain);
    pxf_image_destroy(&exact);
    pxf_image_destroy(&overview);
    pxf_image_destroy(&draft);
}

static void assert_previews_as(const char *text, pxf_preview preview, const char *same)
{
    pxf_chain *chain = open_chain(text);
    begin(chain, preview);
    pxf_image got = run(chain, &input), wanted = filtered(same, &input);
    assert_same_pixels(&got, &wanted, text);
    pxf_chain_destroy(chain);
    pxf_image_destroy(&got);
    pxf_image_destroy(&wanted);
}

static void a_preview_keeps_only_geometry_or_stops_before_a_step(void **state)
{
    (void)state;
    const pxf_preview before = {.geometry_from = 1};
    assert_previews_as("invert | crop(9, 7, 90, 60) | blur(2) | rotate(90) | resize(scale=2)",
                       before, "crop(9, 7, 90, 60) | rotate(90) | resize(scale=2, method=nearest)");
    assert_previews_as("$a = flip | gray; $a | blend(previous($a)) | pad(3)", before,
                       "flip | pad(3)");
    assert_previews_as("$a = invert; stack($a)", before, "stack($input)");
    assert_previews_as("$a = invert | crop(5000) | gray; flip | blend($a)",
                       (pxf_preview){.before_step = 2}, "invert");
    assert_previews_as("$a = invert; $a | gray", (pxf_preview){.before_step = 2}, "invert");
}

static void sizes_are_known_up_to_a_failure(void **state)
{
    (void)state;
    pxf_chain *chain = open_chain("resize(100) | crop(5000) | gray");
    assert_fails(pxf_chain_preview(chain, &input, NULL, &(pxf_preview){.size = sizeof(pxf_preview)},
                                   NULL, &test_error),
                 PXF_ERROR_CHAIN, "reaches outside");
    assert_int_equal(pxf_chain_step_sizes(chain, 0)->input_width, WIDTH);
    assert_int_equal(pxf_chain_step_sizes(chain, 1)->input_height, 67);
    assert_int_equal(pxf_chain_step_sizes(chain, 1)->width, 0);
    assert_null(pxf_chain_step_sizes(chain, 3));
    pxf_chain_destroy(chain);
}

static void a_notice_stays_with_its_value(void **state)
{
    (void)state;
    pxf_chain *chain = open_chain("gray | threshold(128)");
    begin(chain, (pxf_preview){0});
    assert_null(pxf_chain_notice(chain, 0, 0));
    const pxf_notice_info *notice = pxf_chain_notice(chain, 1, 0);
    test_require(notice);
    assert_string_equal(notice->param, "level");
    assert_contains(notice->message, "128/255");
    assert_ok(pxf_chain_set(chain, 1, "level", 0.5, &test_error));
    assert_null(pxf_chain_notice(chain, 1, 0));
    pxf_chain_destroy(chain);
}

static bool stop_soon(void *questions)
{
    return atomic_fetch_add((atomic_int *)questions, 1) >= 3;
}

static void a_run_can_be_cancelled_and_repeated(void **state)
{
    (void)state;
    static const char *const chains[] = {"invert", "blur(3) | equalize", "rotate(10) | clahe",
                                         "canny(0.1, 0.2)"};
    for (size_t i = 0; i < TEST_COUNT(chains); i++) {
        pxf_chain *chain = open_chain(chains[i]);
        pxf_image exact = run(chain, &input), half = run(chain, &input);
        test_fill_flat(&half, (const double[]){1, 2, 3});
        atomic_int questions = 0;
        pxf_run_options watched = {
            .size = sizeof watched, .cancelled = stop_soon, .user = (void *)&questions};
        assert_fails(pxf_chain_run_with(chain, &input, &half, &watched, &test_error),
                     PXF_ERROR_CANCELLED, "stopped");
        assert_int_equal((int)test_sample(&half, half.width - 1, half.height - 1, 0), 1);
        questions = INT32_MIN;
        assert_ok(pxf_chain_run_with(chain, &input, &half, &watched, &test_error));
        assert_same_pixels(&half, &exact, chains[i]);
        pxf_chain_destroy(chain);
        pxf_image_destroy(&exact);
        pxf_image_destroy(&half);
    }
}

static void a_kernel_is_cancelled_between_its_parts(void **state)
{
    (void)state;
    test_write_text("k.cl", "kernel void paint(write_only image2d_t out) { write_imagef(out, "
                            "(int2)(get_global_id(0), get_global_id(1)), (float4)(1.0f)); }");
    pxf_device *device = test_device_open_named("opencl", NULL);
    pxf_chain *chain;
    assert_ok(pxf_chain_create(device, "kernel(\"k.cl\")", NULL, &chain, &test_error));
    pxf_image exact = run(chain, &input), again = filtered("", &input);
    atomic_int questions = 2;
    pxf_run_options watched = {
        .size = sizeof watched, .cancelled = stop_soon, .user = (void *)&questions};
    pxf_chain *fresh;
    assert_ok(pxf_chain_clone(chain, NULL, &fresh, &test_error));
    assert_fails(pxf_chain_run_with(fresh, &input, &again, &watched, &test_error),
                 PXF_ERROR_CANCELLED, "stopped");
    questions = INT32_MIN;
    assert_ok(pxf_chain_run_with(fresh, &input, &again, &watched, &test_error));
    assert_same_pixels(&again, &exact, "in parts");
    pxf_chain_destroy(fresh);
    pxf_chain_destroy(chain);
    pxf_device_close(device);
    pxf_image_destroy(&exact);
    pxf_image_destroy(&again);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_draft_resembles_the_exact_picture),
        cmocka_unit_test(every_filter_makes_drafts_of_the_stated_size),
        cmocka_unit_test(a_tile_takes_its_statistics_from_the_overview),
        cmocka_unit_test(a_preview_keeps_only_geometry_or_stops_before_a_step),
        cmocka_unit_test(sizes_are_known_up_to_a_failure),
        cmocka_unit_test(a_notice_stays_with_its_value),
        cmocka_unit_test(a_run_can_be_cancelled_and_repeated),
        cmocka_unit_test(a_kernel_is_cancelled_between_its_parts),
    };
    return cmocka_run_group_tests(tests, make_input, free_input);
}
