/* What images on a device cost in the driver's allocations, and in memory that is kept. */
#include "stand_in/stand_in.h"

enum { COUNT = 256 };

static void create_ragged(pxf_device *device, pxf_image *images, size_t count, uint64_t seed)
{
    test_random random = {seed};
    for (size_t i = 0; i < count; i++)
        images[i] = TEST_SHAPE(100, test_random_int(&random, 56, 94), PXF_U8, PXF_RGB);
    assert_ok(pxf_images_create(device, PXF_ON_DEVICE, images, count, &test_error));
}

static void destroy_all(pxf_image *images, size_t count)
{
    for (size_t i = 0; i < count; i++)
        pxf_image_destroy(&images[i]);
}

static void new_images_for_every_call_allocate_once(void **state)
{
    (void)state;
    pxf_device *device = test_device_open(NULL);
    pxf_image images[COUNT];
    for (uint64_t call = 0; call < 20; call++) {
        create_ragged(device, images, COUNT, call);
        destroy_all(images, COUNT);
    }
    assert_int_equal(stand_in.counts.allocations, 1);
    pxf_device_close(device);
    assert_int_equal(stand_in.held_bytes, 0);
}

static void spare_memory_keeps_to_the_limit(void **state)
{
    (void)state;
    pxf_device_options options = {.size = sizeof options, .max_memory = 4 << 20};
    pxf_device *device = test_device_open(&options);
    pxf_image images[COUNT];
    for (size_t count = 1; count <= COUNT; count += 1 + count / 3) {
        create_ragged(device, images, count, count);
        destroy_all(images, count);
        assert_in_range(stand_in.held_bytes, 1, options.max_memory);
    }
    pxf_device_close(device);
}

static void the_buffer_limit_parts_images(void **state)
{
    (void)state;
    stand_in.buffer_limit = 1 << 20;
    pxf_device *device = test_device_open(NULL);
    pxf_image images[COUNT];
    create_ragged(device, images, COUNT, 1);
    assert_in_range(stand_in.counts.allocations, 7, 8); /* for 7.1 MiB */
    assert_true(stand_in.held_bytes <= stand_in.counts.allocations * stand_in.buffer_limit);
    destroy_all(images, COUNT);

    /* The third is too large for any buffer, and the first has had one to itself by then. */
    images[0] = images[1] = TEST_SHAPE(1024, 800, PXF_U8, PXF_GRAY);
    images[2] = TEST_SHAPE(1024, 800, PXF_U8, PXF_RGB);
    assert_fails(pxf_images_create(device, PXF_ON_DEVICE, images, 3, &test_error), PXF_ERROR_LIMIT,
                 "image 2");
    assert_null(images[0].storage);
    pxf_device_close(device);
    assert_int_equal(stand_in.held_bytes, 0);
}

/* The run may still be writing to the buffer when the next image is made. */
static void a_buffer_is_not_lent_again_under_a_running_chain(void **state)
{
    (void)state;
    pxf_device *device = test_device_open(NULL);
    pxf_chain *chain;
    assert_ok(pxf_chain_create(device, "invert", NULL, &chain, &test_error));
    const pxf_image shape = TEST_SHAPE(64, 64, PXF_U8, PXF_RGB);
    pxf_run_options options = {.size = sizeof options, .no_wait = true};
    for (int waits = 0; waits < 2; waits++) {
        pxf_image pair[2] = {shape, shape};
        assert_ok(pxf_images_create(device, PXF_ON_DEVICE, pair, 2, &test_error));
        assert_ok(pxf_chain_run_with(chain, &pair[0], &pair[1], &options, &test_error));
        if (waits)
            assert_ok(pxf_chain_wait(chain, &test_error));
        destroy_all(pair, 2);
        stand_in.counts.allocations = 0;
        pair[0] = pair[1] = shape;
        assert_ok(pxf_images_create(device, PXF_ON_DEVICE, pair, 2, &test_error));
        assert_int_equal(stand_in.counts.allocations, !waits);
        destroy_all(pair, 2);
    }
    pxf_chain_destroy(chain);
    pxf_device_close(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(new_images_for_every_call_allocate_once, stand_in_reset),
        cmocka_unit_test_setup(spare_memory_keeps_to_the_limit, stand_in_reset),
        cmocka_unit_test_setup(the_buffer_limit_parts_images, stand_in_reset),
        cmocka_unit_test_setup(a_buffer_is_not_lent_again_under_a_running_chain, stand_in_reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
