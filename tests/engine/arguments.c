/* A wrong call gets an error that names the cause, writes nothing, and spoils nothing. */
#include "suite/suite.h"

#include <string.h>

typedef struct bench {
    pxf_chain *chain;
    test_image input, output, before;
} bench;

static const char text[] = "gamma(2.2) | blur3 | gray";

static bench bench_create(void)
{
    pxf_image gray = TEST_SHAPE(20, 10, PXF_U8, PXF_GRAY);
    return (bench){
        suite_chain(NULL, text), test_image_random(suite_input_shape(RGB8, 20, 10), TEST_PACKED, 1),
        test_image_random(gray, TEST_PACKED, 2), test_image_random(gray, TEST_PACKED, 2)};
}

static void bench_finish(bench *b)
{
    assert_same_pixels(&b->output.image, &b->before.image, "after failed runs");
    suite_run(b->chain, &b->input.image, &b->output.image);
    suite_judge(text, &b->input.image, &b->output.image, true);
    test_image_destroy(&b->input);
    test_image_destroy(&b->output);
    test_image_destroy(&b->before);
    pxf_chain_destroy(b->chain);
}

#define assert_refused(call, words) assert_fails(call, PXF_ERROR_ARGUMENT, words)

/* Runs with one member of the input, or of the output, set wrongly. */
#define assert_refused_with(b, side, member, value, words)                                         \
    do {                                                                                           \
        bench wrong = (b);                                                                         \
        wrong.side.image.member = (value);                                                         \
        assert_refused(                                                                            \
            pxf_chain_run(wrong.chain, &wrong.input.image, &wrong.output.image, &test_error),      \
            words);                                                                                \
    } while (0)

SUITE_CASE(wrong_images, CORE)
{
    bench b = bench_create();
    assert_refused_with(b, input, width, 0, "input");
    assert_refused_with(b, input, height, -1, "input");
    assert_refused_with(b, input, stride, 59, "stride");
    assert_refused_with(b, input, stride, -59, "stride");
    assert_refused_with(b, input, stride, PTRDIFF_MAX, "stride");
    assert_refused_with(b, input, stride, PTRDIFF_MIN, "stride");
    assert_refused_with(b, input, type, (pxf_type)99, "type");
    assert_refused_with(b, input, type, PXF_U10, "u10");
    assert_refused_with(b, input, layout, (pxf_layout)-1, "layout");
    assert_refused_with(b, input, layout, PXF_GRAY_ALPHA, "alpha");
    assert_refused_with(b, output, width, 19, "20");
    assert_refused_with(b, output, height, 9, "10");
    assert_refused_with(b, output, data, NULL, "output");
    assert_refused_with(b, output, stride, 19, "stride");
    bench_finish(&b);
}

SUITE_CASE(null_pointers, CORE)
{
    bench b = bench_create();
    const pxf_image *input = &b.input.image, *output = &b.output.image;
    pxf_chain *chain;
    pxf_rect all = {0, 0, 20, 10};
    assert_refused(pxf_device_open("cpu", NULL, NULL, &test_error), "");
    assert_refused(pxf_device_list(NULL, NULL, &test_error), "");
    assert_refused(pxf_chain_create(suite.device, NULL, NULL, &chain, &test_error), "");
    assert_refused(pxf_chain_create(suite.device, text, NULL, NULL, &test_error), "");
    assert_refused(pxf_chain_clone(NULL, NULL, &chain, &test_error), "");
    assert_refused(pxf_chain_run(NULL, input, output, &test_error), "");
    assert_refused(pxf_chain_run(b.chain, NULL, output, &test_error), "input");
    assert_refused(pxf_chain_run(b.chain, input, NULL, &test_error), "output");
    assert_refused(pxf_chain_output(b.chain, input, NULL, &test_error), "");
    assert_refused(pxf_chain_needs(b.chain, input, all, NULL, NULL, &test_error), "");
    assert_refused(pxf_chain_plan(b.chain, NULL, NULL, &test_error), "input");
    assert_refused(pxf_chain_wait(NULL, &test_error), "");
    assert_refused(pxf_chain_set(b.chain, 0, NULL, 1, &test_error), "");
    assert_refused(pxf_chain_bind(b.chain, NULL, input, &test_error), "");
    assert_refused(pxf_image_create(suite.device, PXF_ON_HOST, NULL, &test_error), "");
    assert_refused(pxf_image_copy(input, NULL, &test_error), "");
    assert_int_equal(pxf_chain_run(b.chain, NULL, output, NULL), PXF_ERROR_ARGUMENT);
    pxf_chain_destroy(NULL);
    pxf_device_close(NULL);
    pxf_image_destroy(&(pxf_image){0});
    pxf_free(NULL);
    bench_finish(&b);
}

SUITE_CASE(wrong_tiles_and_options, CORE)
{
    static const pxf_run_options wrong[] = {
        {.full_width = 40, .full_height = 40}, /* the input lacks the blur's margin */
        {.full_width = 20, .full_height = 10, .input_x = 1},
        {.full_width = 20, .full_height = 10, .output_y = -1},
        {.full_width = 20, .full_height = 10, .output_x = INT32_MAX},
        {.full_width = 20, .full_height = 10, .input_y = INT32_MAX},
        {.full_width = 19, .full_height = 10},
        {.full_width = -20, .full_height = 10},
    };
    bench b = bench_create();
    for (size_t i = 0; i < TEST_COUNT(wrong); i++) {
        pxf_run_options options = wrong[i];
        options.size = sizeof options;
        assert_refused(
            pxf_chain_run_with(b.chain, &b.input.image, &b.output.image, &options, &test_error),
            "");
    }
    assert_refused(pxf_chain_run_with(b.chain, &b.input.image, &b.output.image,
                                      &(pxf_run_options){0}, &test_error),
                   "size");
    assert_refused(pxf_chain_needs(b.chain, &b.input.image, (pxf_rect){15, 0, 6, 1}, &(pxf_rect){0},
                                   NULL, &test_error),
                   "");
    assert_refused(pxf_image_copy(&b.input.image, &b.output.image, &test_error), "");
    bench_finish(&b);
}

SUITE_CASE(wrong_steps_and_values, CORE)
{
    bench b = bench_create();
    assert_refused(pxf_chain_set(b.chain, 3, "value", 1, &test_error), "step");
    assert_refused(pxf_chain_set(b.chain, -1, "value", 1, &test_error), "step");
    assert_refused(pxf_chain_insert(b.chain, 4, "invert", NULL, &test_error), "step");
    assert_fails(pxf_chain_set(b.chain, 0, "valeu", 1, &test_error), PXF_ERROR_CHAIN, "value");
    assert_fails(pxf_chain_set(b.chain, 0, "value", 0, &test_error), PXF_ERROR_CHAIN, "above 0");
    assert_fails(pxf_chain_set(b.chain, 0, "value", NAN, &test_error), PXF_ERROR_CHAIN, "value");
    assert_fails(pxf_chain_set_text(b.chain, 2, "method", "bt70", &test_error), PXF_ERROR_CHAIN,
                 "bt709");
    assert_null(pxf_chain_filter(b.chain, 3));
    assert_null(pxf_chain_param(b.chain, 0, 1));
    assert_null(pxf_chain_get_text(b.chain, 0, "valeu"));
    bench_finish(&b);
}

SUITE_CASE(wrong_devices, CORE)
{
    pxf_device *device;
    assert_refused(pxf_device_open("quantum", NULL, &device, &test_error), "quantum");
    assert_refused(pxf_device_open("opencl:x", NULL, &device, &test_error), "opencl:x");
    assert_refused(
        pxf_device_open("cpu",
                        &(pxf_device_options){.size = sizeof(pxf_device_options), .threads = -1},
                        &device, &test_error),
        "threads");
    if (!suite.on_cpu) {
        const char *id = pxf_device_describe(suite.device)->id;
        const char *name = test_format("%.*s:99", (int)strcspn(id, ":"), id);
        assert_fails(pxf_device_open(name, NULL, &device, &test_error), PXF_ERROR_DEVICE, "99");
    }
}

SUITE_CASE(pixels_on_another_device, CORE)
{
    if (suite.on_cpu)
        test_skip("the CPU's images are in host memory");
    pxf_device *cpu = test_device_open_named("cpu", NULL);
    pxf_chain *chain = suite_chain(cpu, "invert");
    pxf_image resident = suite_input_shape(RGB8, 8, 8);
    assert_ok(pxf_image_create(suite.device, PXF_ON_DEVICE, &resident, &test_error));
    assert_refused(pxf_chain_run(chain, &resident, &resident, &test_error), "device");
    pxf_image_destroy(&resident);
    pxf_chain_destroy(chain);
    pxf_device_close(cpu);
}

SUITE_CASE(sizes_beyond_all_memory, CORE)
{
    pxf_image huge = TEST_SHAPE(PXF_MAX_SIDE, PXF_MAX_SIDE, PXF_F32, PXF_RGBA), shape;
    pxf_status status = pxf_image_create(suite.device, PXF_ON_DEVICE, &huge, &test_error);
    assert_true(status == PXF_ERROR_MEMORY || status == PXF_ERROR_LIMIT);
    assert_null(huge.storage);
    static const char *const growing[] = {"resize(scale=2)", "pad(1, 0, 0, 0)", "rotate(45)"};
    for (size_t i = 0; i < TEST_COUNT(growing); i++) {
        pxf_chain *chain = suite_chain(NULL, growing[i]);
        status = pxf_chain_output(chain, &huge, &shape, &test_error);
        assert_true(status == PXF_ERROR_CHAIN || status == PXF_ERROR_LIMIT);
        assert_contains(test_error.message, "16777216");
        pxf_chain_destroy(chain);
    }
}
