/* Batches of JPEG files over the stand-ins: who decodes what, and in which order of streams. */
#include "gpu/jpeg.h"
#include "cuda/stand_in.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 32, MOST_ITEMS = 200 };

typedef struct rig {
    pxf_device *device;
    pxf_chain *chain;
    pxf_image outputs[MOST_ITEMS];
} rig;

static void rig_open(rig *test)
{
    test->device = test_device_open_named("cuda", NULL);
    assert_ok(pxf_chain_create(test->device, "invert", NULL, &test->chain, &test_error));
    for (int i = 0; i < MOST_ITEMS; i++)
        test->outputs[i] = TEST_SHAPE(SIDE, SIDE, PXF_U8, PXF_RGB);
    assert_ok(
        pxf_images_create(test->device, PXF_ON_DEVICE, test->outputs, MOST_ITEMS, &test_error));
}

static void rig_close(rig *test)
{
    pxf_chain_destroy(test->chain);
    for (int i = 0; i < MOST_ITEMS; i++)
        pxf_image_destroy(&test->outputs[i]);
    pxf_device_close(test->device);
    cuda_stand_in.failing = NULL;
    cuda_stand_in.busy = NULL;
    const cuda_stand_in_state *left = &cuda_stand_in;
    assert_false(left->allocations || left->events || left->streams || left->decoders);
}

static pxf_item file_with(const char *name, pxf_layout layout, pxf_io_options options)
{
    test_image image = test_image_random(TEST_SHAPE(SIDE, SIDE, PXF_U8, layout), TEST_PACKED, 1);
    options.size = sizeof options;
    const char *path = test_temp_path("%s", name);
    assert_ok(pxf_image_write(path, &image.image, &options, &test_error));
    test_image_destroy(&image);
    pxf_item item = {0};
    item.bytes = test_read_file(path, &item.byte_count);
    return item;
}

static pxf_item file_of(const char *name, bool progressive)
{
    return file_with(name, PXF_RGB, (pxf_io_options){.progressive = progressive});
}

static pxf_status run(const rig *test, pxf_batch batch)
{
    batch.size = sizeof batch;
    batch.no_wait = true;
    batch.stream = (void *)(uintptr_t)'a'; /* NOLINT(performance-no-int-to-ptr) */
    cuda_stand_in.log[0] = '\0';
    return pxf_chain_run_batch(test->chain, &batch, test->outputs, &test_error);
}

static void planes_are_read_after_their_decoding_and_nothing_waits_for_the_caller(void **state)
{
    (void)state;
    rig test;
    rig_open(&test);
    const pxf_item items[] = {file_of("a.jpg", false),
                              file_of("b.jpg", true),
                              file_of("c.png", false),
                              {.path = test_temp_path("a.jpg")}};
    const pxf_batch batch = {.items = items, .count = TEST_COUNT(items)};
    assert_ok(run(&test, batch));
    assert_contains(cuda_stand_in.log, "decode2(own) record(own) after(own) resume(a) ");
    assert_true(strstr(cuda_stand_in.log, "launch(a)") > strstr(cuda_stand_in.log, "decode2"));
    assert_null(strstr(cuda_stand_in.log, "sync(a)"));

    assert_ok(run(&test, (pxf_batch){.items = items, .count = 4, .decode = PXF_DECODE_CPU}));
    assert_null(strstr(cuda_stand_in.log, "decode"));
    assert_fails(run(&test, (pxf_batch){.items = items, .count = 4, .decode = 7}),
                 PXF_ERROR_ARGUMENT, "decode");
    rig_close(&test);
}

/* The engines would write over planes that a waiting stream has yet to read. */
static void the_host_waits_only_when_all_planes_are_still_to_be_read(void **state)
{
    (void)state;
    rig test;
    rig_open(&test);
    const pxf_item item = file_of("a.jpg", false);
    const pxf_batch batch = {.items = &item, .count = 1};
    assert_ok(run(&test, batch));
    const long allocations = cuda_stand_in.allocations;
    assert_ok(run(&test, batch));
    assert_int_equal(cuda_stand_in.allocations, allocations);

    cuda_stand_in.busy = (void *)(uintptr_t)'a'; /* NOLINT(performance-no-int-to-ptr) */
    for (int held = 1; held < PXF_JPEG_ROUNDS_HELD; held++) {
        assert_ok(run(&test, batch));
        assert_null(strstr(cuda_stand_in.log, "sync_event(a) sync_event(own) decode"));
    }
    assert_ok(run(&test, batch));
    assert_contains(cuda_stand_in.log, "sync_event(a) sync_event(own) decode1(own) ");
    rig_close(&test);
}

static void several_calls_keep_every_item_and_the_first_failure(void **state)
{
    (void)state;
    rig test;
    rig_open(&test);
    pxf_item items[MOST_ITEMS] = {file_of("a.jpg", false)};
    for (int i = 1; i < MOST_ITEMS; i++)
        items[i] = items[0];
    const pxf_batch batch = {.items = items, .count = MOST_ITEMS};
    assert_ok(run(&test, batch));
    long decoded = 0, calls = 0;
    for (char *at = cuda_stand_in.log; (at = strstr(at, "decode")); calls++)
        decoded += strtol(at + strlen("decode"), &at, 10);
    assert_true(decoded == MOST_ITEMS && calls > 1);

    items[MOST_ITEMS - 1].byte_count /= 2;
    assert_fails(run(&test, batch), PXF_ERROR_FORMAT, "item 199: ");
    pxf_image_destroy(&test.outputs[MOST_ITEMS - 2]);
    assert_fails(run(&test, batch), PXF_ERROR_ARGUMENT, "item 198: ");
    rig_close(&test);
}

/* Puts an EXIF segment with only an orientation after the file's first marker. */
static pxf_item turned(pxf_item item, char orientation)
{
    char head[] = "\xff\xd8\xff\xe1\0\x22"
                  "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0\0";
    const size_t size = sizeof head - 1;
    *(char *)memchr(head, '?', size) = orientation;
    const char *path = test_temp_path("turned.jpg");
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fwrite(head, 1, size, file);
    fwrite((const char *)item.bytes + 2, 1, item.byte_count - 2, file);
    assert_int_equal(fclose(file), 0);
    item.bytes = test_read_file(path, &item.byte_count);
    return item;
}

/* A program that makes way for another would wait for the stream. */
static void a_chain_keeps_the_programs_of_every_kind_of_file(void **state)
{
    (void)state;
    rig test;
    rig_open(&test);
    const pxf_item kinds[] = {file_with("a.jpg", PXF_RGB, (pxf_io_options){.subsampling = 444}),
                              file_with("a.jpg", PXF_RGB, (pxf_io_options){.subsampling = 422}),
                              file_with("a.jpg", PXF_RGB, (pxf_io_options){.subsampling = 420}),
                              file_with("a.jpg", PXF_GRAY, (pxf_io_options){0}),
                              file_of("a.jpg", true)};
    pxf_item items[2 * TEST_COUNT(kinds)];
    for (size_t i = 0; i < TEST_COUNT(items); i++)
        items[i] = turned(kinds[i / 2], i % 2 ? 6 : 1);
    const pxf_batch batch = {.items = items, .count = TEST_COUNT(items)};
    assert_ok(run(&test, batch));
    assert_ok(run(&test, batch));
    assert_contains(cuda_stand_in.log, "decode8(");
    assert_null(strstr(cuda_stand_in.log, "sync(a)"));
    rig_close(&test);
}

static void a_damaged_file_never_reaches_the_gpu(void **state)
{
    (void)state;
    rig test;
    rig_open(&test);
    const pxf_item items[] = {file_of("a.jpg", false), file_of("a.jpg", false)};
    memset((char *)items[1].bytes + items[1].byte_count - 300, 0, 200);
    pxf_batch batch = {.items = items, .count = 2};
    assert_fails(run(&test, batch), PXF_ERROR_FORMAT, "item 1: ");
    bool skipped[2];
    batch.skipped = skipped;
    assert_ok(run(&test, batch));
    assert_true(!skipped[0] && skipped[1]);
    assert_contains(cuda_stand_in.log, "decode1(");
    assert_fails(run(&test, (pxf_batch){.items = items, .count = 1, .max_pixels = SIDE}),
                 PXF_ERROR_LIMIT, "item 0: ");
    rig_close(&test);
}

static void the_cpu_takes_what_nvjpeg_refuses(void **state)
{
    (void)state;
    static const char *const functions[] = {"nvjpegCreateEx", "nvjpegDecodeBatched"};
    const pxf_item item = file_of("a.jpg", false);
    for (size_t i = 0; i < TEST_COUNT(functions); i++) {
        rig test;
        rig_open(&test);
        cuda_stand_in.failing = functions[i];
        cuda_stand_in.failure = 4;
        assert_ok(run(&test, (pxf_batch){.items = &item, .count = 1}));
        assert_contains(cuda_stand_in.log, "copy(a) ");
        assert_contains(cuda_stand_in.log, "launch(a) ");
        rig_close(&test);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planes_are_read_after_their_decoding_and_nothing_waits_for_the_caller),
        cmocka_unit_test(the_host_waits_only_when_all_planes_are_still_to_be_read),
        cmocka_unit_test(several_calls_keep_every_item_and_the_first_failure),
        cmocka_unit_test(a_chain_keeps_the_programs_of_every_kind_of_file),
        cmocka_unit_test(a_damaged_file_never_reaches_the_gpu),
        cmocka_unit_test(the_cpu_takes_what_nvjpeg_refuses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
