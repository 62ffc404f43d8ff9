/* The CUDA driver over a stand-in: loading, errors, and the order of calls to streams. */
#include "cuda/stand_in.h"
#include "gpu/cuda/api.h"
#include "support/support.h"

#include <string.h>

#define STREAM(letter) ((void *)(uintptr_t)(letter)) /* NOLINT(performance-no-int-to-ptr) */

typedef struct rig {
    pxf_device *device;
    pxf_chain *chain;
    test_image pixels;
    test_mirror from, to;
} rig;

static void rig_open(rig *test, pxf_device *device, const char *text)
{
    test->device = device ? device : test_device_open_named("cuda", NULL);
    assert_ok(pxf_chain_create(test->device, text, NULL, &test->chain, &test_error));
    test->pixels = test_image_random(TEST_SHAPE(64, 8, PXF_U8, PXF_RGB), TEST_PACKED, 1);
    test->from = test_mirror_create(test->device, &test->pixels);
    test->to = test_mirror_create(test->device, &test->pixels);
    cuda_stand_in.log[0] = '\0';
}

static void rig_close(rig *test)
{
    pxf_chain_destroy(test->chain);
    test_mirror_destroy(&test->from);
    test_mirror_destroy(&test->to);
    test_image_destroy(&test->pixels);
    pxf_device_close(test->device);
    const cuda_stand_in_state *left = &cuda_stand_in;
    if (left->allocations || left->events || left->streams || left->modules || left->contexts)
        test_fail("%ld allocations, %ld events, %ld streams, %ld modules and %ld contexts are left",
                  left->allocations, left->events, left->streams, left->modules, left->contexts);
}

static pxf_status run_in(const rig *test, void *stream, bool no_wait)
{
    const pxf_run_options options = {.size = sizeof options, .no_wait = no_wait, .stream = stream};
    return pxf_chain_run_with(test->chain, &test->from.image, &test->to.image, &options,
                              &test_error);
}

static void expect_log(const char *wanted)
{
    assert_string_equal(cuda_stand_in.log, wanted);
    cuda_stand_in.log[0] = '\0';
}

static void devices_are_listed_in_the_drivers_order(void **state)
{
    (void)state;
    pxf_device *device = test_device_open_named("cuda:1", NULL);
    const pxf_device_info *info = pxf_device_describe(device);
    assert_string_equal(info->id, "cuda:1");
    assert_string_equal(info->name, "Stand-in 1");
    assert_contains(info->driver, "sm_75");
    pxf_device_close(device);
    assert_fails(pxf_device_open("cuda:2", NULL, &device, &test_error), PXF_ERROR_DEVICE,
                 "the last is cuda:1");
}

static void a_run_goes_into_the_callers_stream_and_waits_for_nothing(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, NULL, "invert");
    assert_ok(run_in(&test, STREAM('a'), true));
    assert_null(strstr(cuda_stand_in.log, "sync"));
    assert_null(strstr(cuda_stand_in.log, "own"));
    cuda_stand_in.log[0] = '\0';
    assert_ok(run_in(&test, STREAM('b'), true));
    expect_log("after(a) resume(b) launch(b) record(b) ");
    assert_ok(run_in(&test, NULL, true));
    expect_log("after(b) resume(own) launch(own) ");
    assert_ok(run_in(&test, STREAM('a'), false));
    expect_log("record(own) after(own) resume(a) launch(a) sync(a) record(a) ");
    /* The stream itself may be gone by now. */
    assert_ok(pxf_chain_wait(test.chain, &test_error));
    expect_log("sync_event(a) ");
    rig_close(&test);
}

static void a_run_in_place_waits_for_nothing(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, NULL, "blur3");
    const pxf_run_options options = {
        .size = sizeof options, .no_wait = true, .stream = STREAM('a')};
    assert_ok(
        pxf_chain_run_with(test.chain, &test.to.image, &test.to.image, &options, &test_error));
    assert_contains(cuda_stand_in.log, "launch(a) copy(a) record(a) ");
    assert_null(strstr(cuda_stand_in.log, "sync"));
    rig_close(&test);
}

static void a_run_onto_a_second_image_waits_for_nothing(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, NULL, "blend($other, add)");
    assert_ok(pxf_chain_bind(test.chain, "other", &test.to.image, &test_error));
    assert_ok(run_in(&test, STREAM('a'), true));
    assert_contains(cuda_stand_in.log, "launch(a) copy(a) record(a) ");
    assert_null(strstr(cuda_stand_in.log, "sync"));
    cuda_stand_in.captured = STREAM('g');
    assert_ok(run_in(&test, STREAM('g'), true));
    cuda_stand_in.captured = NULL;
    cuda_stand_in_destroy_graphs();
    rig_close(&test);
}

static void an_adopted_stream_takes_every_command(void **state)
{
    (void)state;
    pxf_device_close(test_device_open_named("cuda", NULL));
    pxf_device *device;
    assert_ok(pxf_device_adopt_cuda(STREAM('z'), NULL, &device, &test_error));
    assert_string_equal(pxf_device_describe(device)->name, "Stand-in 1");
    pxf_device_close(device);
    assert_ok(pxf_device_adopt_cuda(STREAM('a'), NULL, &device, &test_error));
    rig test;
    rig_open(&test, device, "normalize");
    assert_ok(run_in(&test, NULL, true));
    assert_ok(pxf_image_copy(&test.to.image, &test.pixels.image, &test_error));
    assert_contains(cuda_stand_in.log, "launch(a)");
    assert_null(strstr(cuda_stand_in.log, "own"));
    rig_close(&test);
}

static void a_graph_keeps_what_it_has_captured(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, NULL, "gamma(2) | normalize");
    assert_ok(run_in(&test, STREAM('a'), false));
    const long before = cuda_stand_in.allocations;
    cuda_stand_in.log[0] = '\0';
    cuda_stand_in.captured = STREAM('g');
    assert_ok(run_in(&test, STREAM('g'), true));
    assert_contains(cuda_stand_in.log, "copy(g)");
    assert_contains(cuda_stand_in.log, "launch(g)");
    static const char *const illegal[] = {"sync", "record", "after"};
    for (size_t i = 0; i < TEST_COUNT(illegal); i++)
        assert_null(strstr(cuda_stand_in.log, illegal[i]));
    assert_fails(run_in(&test, STREAM('g'), false), PXF_ERROR_UNSUPPORTED, "waits for the GPU");
    const pxf_run_options options = {.size = sizeof options, .stream = STREAM('g')};
    assert_fails(
        pxf_chain_run_with(test.chain, &test.pixels.image, &test.to.image, &options, &test_error),
        PXF_ERROR_UNSUPPORTED, "the host's memory");
    assert_null(strstr(cuda_stand_in.log, "sync"));
    cuda_stand_in.captured = NULL;
    assert_ok(run_in(&test, STREAM('a'), false));
    assert_true(cuda_stand_in.allocations > before);
    cuda_stand_in_destroy_graphs();
    assert_ok(run_in(&test, STREAM('a'), false));
    assert_int_equal(cuda_stand_in.allocations, before);
    rig_close(&test);
}

static void failures_are_named_and_leak_nothing(void **state)
{
    (void)state;
    static const char *const functions[] = {
        "EventCreate", "StreamCreate", "ModuleLoadData", "MemAlloc",    "MemHostAlloc",
        "MemcpyAsync", "MemsetD8",     "LaunchKernel",   "EventRecord", "StreamSynchronize"};
    for (size_t i = 0; i < TEST_COUNT(functions); i++) {
        rig test;
        rig_open(&test, NULL, "gamma(2) | normalize");
        const bool memory = strstr(functions[i], "Alloc") != NULL;
        cuda_stand_in.failing = functions[i];
        cuda_stand_in.failure = memory ? PXF_CU_OUT_OF_MEMORY : 999;
        assert_fails(run_in(&test, STREAM('a'), false),
                     memory ? PXF_ERROR_MEMORY : PXF_ERROR_DEVICE, "CUDA failed to");
        cuda_stand_in.failing = NULL;
        assert_ok(run_in(&test, STREAM('a'), false));
        rig_close(&test);
    }
}

static void what_is_not_the_devices_is_refused(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, NULL, "");
    pxf_image image = test.pixels.image;
    assert_fails(pxf_image_adopt_cuda(test.device, &image, &test_error), PXF_ERROR_ARGUMENT,
                 "not in the memory of cuda:0");
    image.data = STREAM(test.from.address);
    pxf_device *other = test_device_open_named("cuda:1", NULL);
    assert_fails(pxf_image_adopt_cuda(other, &image, &test_error), PXF_ERROR_ARGUMENT,
                 "not in the memory of cuda:1");
    pxf_device_close(other);
    /* One byte over: an end that lies further out may fall in another allocation. */
    pxf_image shifted = image;
    shifted.data = STREAM(test.from.address + test.pixels.bytes + 1 -
                          (size_t)image.height * (size_t)image.stride);
    assert_fails(pxf_image_adopt_cuda(test.device, &shifted, &test_error), PXF_ERROR_ARGUMENT,
                 "not in the memory");
    image.stride = image.pixel_stride = 3;
    assert_ok(pxf_image_adopt_cuda(test.device, &image, &test_error));
    assert_fails(pxf_chain_run(test.chain, &test.to.image, &image, &test_error), PXF_ERROR_ARGUMENT,
                 "overlap each other");
    pxf_image_destroy(&image);

    pxf_chain *chain;
    other = test_device_open_named("cpu", NULL);
    assert_ok(pxf_chain_create(other, "", NULL, &chain, &test_error));
    const pxf_run_options options = {.size = sizeof options, .stream = STREAM('a')};
    assert_fails(
        pxf_chain_run_with(chain, &test.pixels.image, &test.pixels.image, &options, &test_error),
        PXF_ERROR_ARGUMENT, "takes no stream");
    pxf_chain_destroy(chain);
    pxf_device_close(other);
    rig_close(&test);
}

static void images_are_adopted_together_or_not_at_all(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, NULL, "invert");
    pxf_image given[3] = {test.pixels.image, test.pixels.image, test.pixels.image};
    given[0].data = given[1].data = STREAM(test.from.address);
    given[0].layout = PXF_BANDS;
    given[0].bands = 2;
    assert_fails(pxf_images_adopt_cuda(test.device, given, 3, &test_error), PXF_ERROR_ARGUMENT,
                 "not in the memory of cuda:0");
    assert_true(!given[0].storage && given[1].data == STREAM(test.from.address));
    assert_ok(pxf_images_adopt_cuda(test.device, given, 2, &test_error));
    assert_int_equal(given[0].bands, 2);
    pxf_image_destroy(&given[0]);
    assert_ok(pxf_chain_run(test.chain, &given[1], &test.to.image, &test_error));
    pxf_image_destroy(&given[1]);
    rig_close(&test);
}

/* The stand-in copies for real. */
static void the_images_of_a_stack_each_have_their_place(void **state)
{
    (void)state;
    enum { COUNT = 3, BYTES = 4 * 2 * 3 };
    rig test;
    rig_open(&test, NULL, "");
    uint8_t *memory = STREAM(test.from.address), got[BYTES];
    pxf_image stack[COUNT], host = TEST_SHAPE(4, 2, PXF_U8, PXF_RGB);
    host.pixel_stride = 1;
    for (size_t i = 0; i < COUNT; i++) {
        stack[i] = host;
        stack[i].data = memory + (COUNT - 1 - i) * BYTES;
    }
    for (size_t i = 0; i < (size_t)COUNT * BYTES; i++)
        memory[i] = (uint8_t)i;
    assert_ok(pxf_images_adopt_cuda(test.device, stack, COUNT, &test_error));
    host.data = got;
    for (size_t i = 0; i < COUNT; i++) {
        assert_ok(pxf_image_copy(&stack[i], &host, &test_error));
        assert_memory_equal(got, memory + (COUNT - 1 - i) * BYTES, BYTES);
        pxf_image_destroy(&stack[i]);
    }
    rig_close(&test);
}

/* Another stream's name may have gone to a new one. */
static void only_stream_zero_is_known_to_follow_itself(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, NULL, "invert");
    void *const streams[] = {STREAM('a'), STREAM('a'), PXF_CUDA_DEFAULT_STREAM,
                             PXF_CUDA_DEFAULT_STREAM, STREAM('a')};
    for (size_t i = 0; i < TEST_COUNT(streams); i++) {
        cuda_stand_in.log[0] = '\0';
        assert_ok(run_in(&test, streams[i], true));
        assert_true(i == 0 || (strstr(cuda_stand_in.log, "resume") == NULL) == (i == 3));
    }
    rig_close(&test);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(devices_are_listed_in_the_drivers_order),
        cmocka_unit_test(a_run_goes_into_the_callers_stream_and_waits_for_nothing),
        cmocka_unit_test(a_run_in_place_waits_for_nothing),
        cmocka_unit_test(a_run_onto_a_second_image_waits_for_nothing),
        cmocka_unit_test(an_adopted_stream_takes_every_command),
        cmocka_unit_test(a_graph_keeps_what_it_has_captured),
        cmocka_unit_test(failures_are_named_and_leak_nothing),
        cmocka_unit_test(what_is_not_the_devices_is_refused),
        cmocka_unit_test(images_are_adopted_together_or_not_at_all),
        cmocka_unit_test(the_images_of_a_stack_each_have_their_place),
        cmocka_unit_test(only_stream_zero_is_known_to_follow_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
