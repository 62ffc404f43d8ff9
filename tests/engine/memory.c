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
    {"lut('wide.cube') | blend($rgba) | expr('r = g * k', k=0.5) | resize(scale=0.7)", EXTRA, RGB8},
    {"box(9) | median(4) | equalize | rotate(10) | convolve([[1, 2, 1]])", EXTRA, RGBA16},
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
