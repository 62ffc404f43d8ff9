/* Whichever allocation fails, the caller gets an error that says so or the right pixels, and
 * nothing leaks. */
#include "suite/allocator.h"
#include "suite/suite.h"

#include <string.h>

typedef struct attempt {
    const char *text;
    pxf_device *device; /* NULL: open one */
    const pxf_image *input, *output, *layer;
    pxf_chain_options options;
} attempt;

#define THEN(call) status = status == PXF_OK ? (call) : status

/* Nothing in here may use the tests' helpers, whose allocations would be counted too. */
static pxf_status use_the_library(const attempt *a)
{
    pxf_device *opened = NULL;
    pxf_chain *chain = NULL, *clone = NULL;
    pxf_image result =
        TEST_SHAPE(a->output->width, a->output->height, a->output->type, a->output->layout);
    pxf_device_options options = {.size = sizeof options, .threads = 2};
    pxf_status status =
        a->device ? PXF_OK : pxf_device_open(test_device_name(), &options, &opened, &test_error);
    pxf_device *device = a->device ? a->device : opened;
    THEN(pxf_chain_create(device, a->text, &a->options, &chain, &test_error));
    THEN(pxf_chain_insert(chain, 0, "gamma", NULL, &test_error));
    THEN(pxf_chain_set_text(chain, 0, "value", "1.5", &test_error));
    if (strchr(a->text, '$'))
        THEN(pxf_chain_bind(chain, "rgba", a->layer, &test_error));
    THEN(pxf_chain_clone(chain, NULL, &clone, &test_error));
    THEN(pxf_chain_plan(chain, a->input, NULL, &test_error));
    THEN(pxf_image_create(device, PXF_ON_DEVICE, &result, &test_error));
    THEN(pxf_chain_run(clone, a->input, &result, &test_error));
    THEN(pxf_image_copy(&result, a->output, &test_error));
    pxf_image_destroy(&result);
    pxf_chain_destroy(clone);
    pxf_chain_destroy(chain);
    pxf_device_close(opened);
    return status;
}

static void check_failure(const attempt *a, const pxf_image *wanted, long failing, bool for_good)
{
    test_fill_random(a->output, 1);
    test_error.message[0] = 0;
    allocator_watch(failing, for_good);
    pxf_status status = use_the_library(a);
    allocator_report report = allocator_stop();
    const char *what =
        test_format("%s, failing %s allocation %ld", a->text, for_good ? "from" : "only", failing);
    if (status == PXF_OK)
        assert_same_pixels(a->output, wanted, what);
    else if (status != PXF_ERROR_MEMORY || !strstr(test_error.message, "memory"))
        test_fail("%s: status %d: %s", what, status, test_error.message);
    /* A device that stays open may keep what it has made. */
    if (report.leaked && !a->device)
        test_fail("%s: %ld blocks leak", what, report.leaked);
}

static void survives(const void *data)
{
    const suite_row *row = data;
    const char *whole = test_format("gamma(1.5) | %s", row->chain);
    test_image input = test_image_random(suite_input_shape(row->format, 40, 30), TEST_ODD, 1);
    test_image wanted = suite_result_of(whole, &input.image, input.image.type);
    test_image output = test_image_create(wanted.image, TEST_ODD);
    attempt a = {row->chain,
                 suite.on_cpu ? NULL : suite.device,
                 &input.image,
                 &output.image,
                 suite_context()->bound("rgba"),
                 {.size = sizeof a.options, .directory = suite_context()->directory}};
    allocator_watch(0, false);
    pxf_status status = use_the_library(&a);
    long count = allocator_stop().attempts;
    assert_ok(status);
    assert_true(count > 5);
    for (long failing = 1; failing <= count + 1; failing++) {
        check_failure(&a, &wanted.image, failing, false);
        check_failure(&a, &wanted.image, failing, true);
    }
    test_image_destroy(&input);
    test_image_destroy(&wanted);
    test_image_destroy(&output);
}

static const suite_row rows[] = {
    {"blur3 | gray", CORE, RGB8},
    {"clahe(2, 2) | canny(0.5, 2) | distance | remap($rgba, scale=9)", EXTRA, RGB8},
    {"lut('wide.cube') | blend($rgba) | expr('r = g * k', k=0.5) | resize(scale=0.7)", EXTRA, RGB8},
    {"box(9) | median(4) | equalize | rotate(10) | convolve([[1, 2, 1]])", EXTRA, RGBA16},
    {"resize(scale=2) | flip | sobel(edge=wrap) | rotate(100) | blend($rgba)", EXTRA, BGRA8},
};
SUITE_TABLE(survives, rows)

SUITE_CASE(a_chain_runs_again_after_a_failed_run, CORE)
{
    static const char text[] = "gamma(2.2) | blur3 | gray";
    test_image input = test_image_random(suite_input_shape(RGB8, 40, 30), TEST_ODD, 1);
    test_image wanted = suite_result_of(text, &input.image, PXF_U8);
    long failing = 0;
    allocator_report report;
    do {
        pxf_chain *chain = suite_chain(NULL, text);
        test_image output = test_image_create(wanted.image, TEST_ODD);
        allocator_watch(++failing, true);
        pxf_status status = pxf_chain_run(chain, &input.image, &output.image, &test_error);
        report = allocator_stop();
        assert_true(status == PXF_OK || status == PXF_ERROR_MEMORY);
        suite_run(chain, &input.image, &output.image);
        assert_same_pixels(&output.image, &wanted.image,
                           test_format("after allocation %ld failed", failing));
        test_image_destroy(&output);
        pxf_chain_destroy(chain);
    } while (report.attempts >= failing);
    assert_true(failing > 1);
    test_image_destroy(&input);
    test_image_destroy(&wanted);
}

enum { BATCH_ITEMS = 5 };

static pxf_status use_a_batch(const pxf_batch *batch, const pxf_image *outputs)
{
    pxf_device *device = NULL;
    pxf_chain *chain = NULL;
    pxf_image shapes[BATCH_ITEMS];
    pxf_device_options options = {.size = sizeof options, .threads = 2};
    pxf_status status = pxf_device_open("cpu", &options, &device, &test_error);
    THEN(pxf_chain_create(device, "gamma | blend($top) | resize(9, 7) | flip", NULL, &chain,
                          &test_error));
    THEN(pxf_chain_batch_outputs(chain, batch, shapes, &test_error));
    THEN(pxf_chain_run_batch(chain, batch, outputs, &test_error));
    pxf_chain_destroy(chain);
    pxf_device_close(device);
    return status;
}

SUITE_CASE(a_batch_survives, EXTRA)
{
    if (!suite.on_cpu)
        test_skip("it opens the CPU");
    test_image inputs[BATCH_ITEMS], wanted[BATCH_ITEMS], got[BATCH_ITEMS];
    pxf_item items[BATCH_ITEMS];
    pxf_image first[BATCH_ITEMS], outputs[BATCH_ITEMS];
    for (int i = 0; i < BATCH_ITEMS; i++) {
        inputs[i] =
            test_image_random(suite_input_shape(i % 2 ? GRAY8 : RGB8, 20 + i, 12), TEST_ODD, i);
        wanted[i] = test_image_create(TEST_SHAPE(9, 7, PXF_U8, PXF_RGB), TEST_ODD);
        got[i] = test_image_create(wanted[i].image, TEST_ODD);
        items[i] = (pxf_item){.image = inputs[i].image};
        first[i] = wanted[i].image;
        outputs[i] = got[i].image;
    }
    const pxf_override value = {
        .key = "gamma.value", .count = BATCH_ITEMS, .numbers = (const double[]){1, 2, 3, 4, 5}};
    const pxf_batch_input top = {"top", suite_context()->bound("rgba"), 1};
    const pxf_batch batch = {.size = sizeof batch,
                             .items = items,
                             .count = BATCH_ITEMS,
                             .values = &value,
                             .value_count = 1,
                             .inputs = &top,
                             .input_count = 1};
    allocator_watch(0, false);
    const pxf_status untroubled = use_a_batch(&batch, first);
    const long attempts = allocator_stop().attempts;
    assert_ok(untroubled);
    for (long failing = 1; failing <= attempts; failing++) {
        for (int i = 0; i < BATCH_ITEMS; i++)
            test_fill_random(&outputs[i], 1);
        allocator_watch(failing, false);
        const pxf_status status = use_a_batch(&batch, outputs);
        assert_int_equal(allocator_stop().leaked, 0);
        if (status != PXF_OK && status != PXF_ERROR_MEMORY)
            test_fail("failing allocation %ld: %s", failing, test_error.message);
        for (int i = 0; status == PXF_OK && i < BATCH_ITEMS; i++)
            assert_same_pixels(&outputs[i], &first[i],
                               test_format("failing allocation %ld", failing));
    }
    for (int i = 0; i < BATCH_ITEMS; i++) {
        test_image_destroy(&inputs[i]);
        test_image_destroy(&wanted[i]);
        test_image_destroy(&got[i]);
    }
}
