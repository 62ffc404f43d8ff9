/* The device that "auto" chooses, and its way back to the CPU. */
#include "stand_in/stand_in.h"

#include <math.h>
#include <stdlib.h>

/* Costly enough that at this size the estimate favours a GPU, once it has been started. */
static const char COSTLY[] = "blur(8)";
enum { WIDTH = 512, HEIGHT = 384, ITEMS = 4 };
static const uint64_t MANY_PIXELS = UINT64_C(1) << 40;

typedef struct rig {
    pxf_device *device;
    pxf_chain *chain;
    test_image input, on_cpu; /* and what the CPU makes of it */
    int failures;             /* that the listener was told of */
} rig;

static bool listen(void *user, const pxf_event *event)
{
    ((rig *)user)->failures += event->kind == PXF_EVENT_GPU_FAILED;
    return true;
}

static void rig_open(rig *test, const char *text)
{
    stand_in_reset(NULL);
    pxf_device_close(test_device_open(NULL)); /* skips the test if there is no real driver */
    stand_in.counts.opens = 0;
    stand_in.is_hardware = true;
    *test = (rig){0};
    test->input = test_image_random(TEST_SHAPE(WIDTH, HEIGHT, PXF_U8, PXF_RGB), TEST_PACKED, 1);
    test->on_cpu = test_image_create(test->input.image, TEST_PACKED);
    pxf_device_options options = {.size = sizeof options, .threads = 1, .listener = {listen, test}};
    pxf_device *cpu = test_device_open_named("cpu", &options);
    assert_ok(pxf_chain_create(cpu, text, NULL, &test->chain, &test_error));
    assert_ok(pxf_chain_run(test->chain, &test->input.image, &test->on_cpu.image, &test_error));
    pxf_chain_destroy(test->chain);
    pxf_device_close(cpu);
    test->device = test_device_open_named("auto", &options);
    assert_ok(pxf_chain_create(test->device, text, NULL, &test->chain, &test_error));
}

static void rig_close(rig *test)
{
    pxf_chain_destroy(test->chain);
    pxf_device_close(test->device);
    test_image_destroy(&test->input);
    test_image_destroy(&test->on_cpu);
    assert_int_equal(stand_in.held_bytes, 0);
}

/* The CPU must give its own very pixels, and a GPU may round the other way. */
static void check_pixels(const rig *test, const pxf_image *got, int32_t top, bool on_gpu)
{
    const uint8_t *wanted = (const uint8_t *)test->on_cpu.image.data + (size_t)top * WIDTH * 3;
    int worst = 0;
    for (size_t i = 0; i < pxf_image_bytes(got); i++)
        worst = (int)fmax(worst, abs(((const uint8_t *)got->data)[i] - wanted[i]));
    assert_in_range(worst, 0, on_gpu);
}

static bool chose_gpu(const rig *test)
{
    const pxf_pass_info *pass = pxf_chain_pass(test->chain, 0);
    test_require(pass != NULL);
    return pass->device->api != PXF_API_CPU;
}

/* Makes `rows` of the result from `top` on, checks them, and says whether the GPU made them. */
static bool tile_runs_on_gpu(const rig *test, int32_t top, int32_t rows, uint64_t pixels_to_come)
{
    test_image output = test_image_create(TEST_SHAPE(WIDTH, rows, PXF_U8, PXF_RGB), TEST_PACKED);
    pxf_run_options options = {.size = sizeof options,
                               .full_width = rows < HEIGHT ? WIDTH : 0,
                               .full_height = rows < HEIGHT ? HEIGHT : 0,
                               .output_y = top,
                               .pixels_to_come = pixels_to_come};
    uint64_t launches = pxf_device_launches(test->device);
    assert_ok(
        pxf_chain_run_with(test->chain, &test->input.image, &output.image, &options, &test_error));
    bool on_gpu = chose_gpu(test);
    if (stand_in.fault == NO_FAULT)
        assert_int_equal(pxf_device_launches(test->device) > launches, on_gpu);
    check_pixels(test, &output.image, top, on_gpu);
    test_image_destroy(&output);
    return on_gpu;
}

static bool runs_on_gpu(const rig *test, uint64_t pixels_to_come)
{
    return tile_runs_on_gpu(test, 0, HEIGHT, pixels_to_come);
}

static void small_work_loads_no_driver(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, COSTLY);
    stand_in.cpu_seconds = 2e-3;
    for (int run = 0; run < 5; run++)
        assert_false(runs_on_gpu(&test, 0));
    assert_int_equal(stand_in.counts.opens, 0);
    rig_close(&test);
}

static void a_cheap_chain_stays_however_much_is_to_come(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, "invert");
    assert_false(runs_on_gpu(&test, MANY_PIXELS));
    assert_int_equal(stand_in.counts.opens, 0);
    rig_close(&test);
}

static void pixels_to_come_pay_for_the_start(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, COSTLY);
    assert_true(runs_on_gpu(&test, MANY_PIXELS));
    assert_true(runs_on_gpu(&test, 0)); /* the start is paid for */
    assert_int_equal(stand_in.counts.opens, 1);
    rig_close(&test);
}

static void one_large_image_pays_with_a_costly_chain(void **state)
{
    (void)state;
    const pxf_image large = TEST_SHAPE(12000, 9000, PXF_U8, PXF_RGB);
    for (int costly = 0; costly < 2; costly++) {
        rig test;
        rig_open(&test, costly ? "bilateral(3)" : "blur3");
        assert_ok(pxf_chain_plan(test.chain, &large, NULL, &test_error));
        assert_int_equal(chose_gpu(&test), costly);
        rig_close(&test);
    }
}

/* Starting and compiling are put at a second, which four such runs would have saved. */
static void savings_forgone_pay_for_the_start(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, COSTLY);
    stand_in.cpu_seconds = 0.3;
    int on_cpu = 0;
    while (on_cpu < 20 && !runs_on_gpu(&test, 0))
        on_cpu++;
    assert_in_range(on_cpu, 3, 6);
    rig_close(&test);
}

static void a_software_device_is_passed_over(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, COSTLY);
    stand_in.is_hardware = false;
    assert_false(runs_on_gpu(&test, MANY_PIXELS));
    assert_int_equal(stand_in.counts.opens, 1);
    rig_close(&test);
}

static void a_gpu_that_measures_slower_is_left(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, COSTLY);
    stand_in.gpu_seconds = 1;
    stand_in.cpu_seconds = 0.01;
    assert_true(runs_on_gpu(&test, MANY_PIXELS));
    assert_true(runs_on_gpu(&test, MANY_PIXELS)); /* the first run compiled, so did not count */
    for (int run = 0; run < 3; run++)
        assert_false(runs_on_gpu(&test, MANY_PIXELS));
    assert_int_equal(test.failures, 0);
    rig_close(&test);
}

/* In each image the later tiles would choose otherwise, if they chose for themselves. */
static void tiles_follow_the_first(void **state)
{
    (void)state;
    enum { ROWS = HEIGHT / 4 };
    rig test;
    rig_open(&test, COSTLY);
    stand_in.gpu_seconds = 1;
    stand_in.cpu_seconds = 0.01;
    for (int32_t top = 0; top < HEIGHT; top += ROWS)
        assert_false(tile_runs_on_gpu(&test, top, ROWS, top ? MANY_PIXELS : 0));
    for (int32_t top = 0; top < HEIGHT; top += ROWS)
        assert_true(tile_runs_on_gpu(&test, top, ROWS, MANY_PIXELS));
    assert_false(tile_runs_on_gpu(&test, 0, ROWS, MANY_PIXELS));
    rig_close(&test);
}

static void a_run_falls_back_from_each_fault(void **state)
{
    (void)state;
    for (stand_in_fault fault = FAULT_OPEN; fault < FAULTS; fault++) {
        rig test;
        rig_open(&test, COSTLY);
        stand_in.fault = fault;
        stand_in.cpu_seconds = 0.01;
        assert_false(runs_on_gpu(&test, MANY_PIXELS));
        long faults = stand_in.counts.faults;
        assert_true(faults > 0);
        assert_int_equal(test.failures, fault != FAULT_OPEN);
        assert_false(runs_on_gpu(&test, MANY_PIXELS));
        assert_int_equal(stand_in.counts.faults, faults); /* it is not tried again */
        rig_close(&test);
    }
}

/* The GPU has worked, and fails when the output, which is the input too, may be half written. */
static void a_run_in_place_falls_back(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, COSTLY);
    assert_true(runs_on_gpu(&test, MANY_PIXELS));
    stand_in.fault = FAULT_FINISH;
    assert_ok(pxf_chain_run(test.chain, &test.input.image, &test.input.image, &test_error));
    assert_int_equal(test.failures, 1);
    check_pixels(&test, &test.input.image, 0, false);
    rig_close(&test);
}

/* Runs copies of the input, perhaps each onto itself. Returns how many launches that took. */
static uint64_t run_batch(const rig *test, uint64_t pixels_to_come, bool in_place, bool on_gpu)
{
    test_image results[ITEMS];
    pxf_item items[ITEMS];
    pxf_image outputs[ITEMS];
    for (int i = 0; i < ITEMS; i++) {
        results[i] = test_image_create(test->input.image, TEST_PACKED);
        outputs[i] = results[i].image;
        items[i] = (pxf_item){.image = in_place ? outputs[i] : test->input.image};
        if (in_place)
            assert_ok(pxf_image_copy(&test->input.image, &outputs[i], &test_error));
    }
    pxf_batch batch = {
        .size = sizeof batch, .items = items, .count = ITEMS, .pixels_to_come = pixels_to_come};
    uint64_t launches = pxf_device_launches(test->device);
    assert_ok(pxf_chain_run_batch(test->chain, &batch, outputs, &test_error));
    for (int i = 0; i < ITEMS; i++) {
        check_pixels(test, &outputs[i], 0, on_gpu);
        test_image_destroy(&results[i]);
    }
    return pxf_device_launches(test->device) - launches;
}

static void a_batch_moves_to_the_gpu_when_that_pays(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, COSTLY);
    stand_in.cpu_seconds = 0.01;
    assert_int_equal(run_batch(&test, 0, false, false), 0);
    assert_int_equal(stand_in.counts.opens, 0);
    int32_t launches = (int32_t)run_batch(&test, MANY_PIXELS, false, true);
    assert_non_null(pxf_chain_pass(test.chain, launches - 1)); /* one for each pass */
    assert_null(pxf_chain_pass(test.chain, launches));
    rig_close(&test);
}

static void a_batch_falls_back_from_each_fault(void **state)
{
    (void)state;
    for (stand_in_fault fault = FAULT_OPEN; fault < FAULTS; fault++) {
        for (int in_place = 0; in_place < 2; in_place++) {
            rig test;
            rig_open(&test, COSTLY);
            stand_in.fault = fault;
            run_batch(&test, MANY_PIXELS, in_place, false);
            if (!in_place) {
                assert_true(stand_in.counts.faults > 0);
                assert_int_equal(test.failures, fault != FAULT_OPEN);
            }
            rig_close(&test);
        }
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_work_loads_no_driver),
        cmocka_unit_test(a_cheap_chain_stays_however_much_is_to_come),
        cmocka_unit_test(pixels_to_come_pay_for_the_start),
        cmocka_unit_test(one_large_image_pays_with_a_costly_chain),
        cmocka_unit_test(savings_forgone_pay_for_the_start),
        cmocka_unit_test(a_software_device_is_passed_over),
        cmocka_unit_test(a_gpu_that_measures_slower_is_left),
        cmocka_unit_test(tiles_follow_the_first),
        cmocka_unit_test(a_run_falls_back_from_each_fault),
        cmocka_unit_test(a_run_in_place_falls_back),
        cmocka_unit_test(a_batch_moves_to_the_gpu_when_that_pays),
        cmocka_unit_test(a_batch_falls_back_from_each_fault),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
