/* What a batch costs on a GPU: in launches, in transfers and in memory. */
#include "stand_in/stand_in.h"

#include <string.h>

enum { COUNT = 40 };

static const uint64_t SEED = 3;

typedef enum whereabouts {
    ON_HOST,
    IN_ONE_BUFFER,
    IN_OWN_BUFFERS,
    IN_TEXTURES,
    IN_PLACE
} whereabouts;

typedef struct rig {
    pxf_device *device;
    pxf_chain *chain;
    size_t count;
    test_image *inputs, *wanted; /* on the host; `wanted` comes from single runs */
    uint64_t single_launches;    /* of the first item alone */
    pxf_batch batch;             /* without items */
} rig;

static void rig_open(rig *test, const char *text, uint64_t max_memory, size_t count)
{
    pxf_device_options options = {.size = sizeof options, .threads = 2, .max_memory = max_memory};
    *test = (rig){.device = test_device_open(&options),
                  .count = count,
                  .inputs = test_keep(count * sizeof(test_image)),
                  .wanted = test_keep(count * sizeof(test_image)),
                  .batch = {.size = sizeof(pxf_batch), .count = count, .seed = &SEED}};
    assert_ok(pxf_chain_create(test->device, text, NULL, &test->chain, &test_error));
}

/* Gives an item a new input, and runs it alone. */
static void set_input(rig *test, size_t i, pxf_image shape)
{
    if (test->inputs[i].block) {
        test_image_destroy(&test->inputs[i]);
        test_image_destroy(&test->wanted[i]);
    }
    test->inputs[i] = test_image_random(shape, i % TEST_PLACEMENTS, i);
    const pxf_run_options options = {.size = sizeof options, .seed = &SEED, .index = i};
    assert_ok(
        pxf_chain_output_with(test->chain, &test->inputs[i].image, &options, &shape, &test_error));
    test->wanted[i] = test_image_create(shape, TEST_PACKED);
    uint64_t before = pxf_device_launches(test->device);
    assert_ok(pxf_chain_run_with(test->chain, &test->inputs[i].image, &test->wanted[i].image,
                                 &options, &test_error));
    if (i == 0)
        test->single_launches = pxf_device_launches(test->device) - before;
}

static void set_ragged_inputs(rig *test, pxf_layout layout)
{
    test_random random = {1};
    for (size_t i = 0; i < test->count; i++) {
        int32_t width = test_random_int(&random, 30, 90), height = test_random_int(&random, 30, 90);
        set_input(test, i, TEST_SHAPE(width, height, PXF_U8, layout));
    }
}

static void rig_close(rig *test)
{
    for (size_t i = 0; i < test->count; i++) {
        test_image_destroy(&test->inputs[i]);
        test_image_destroy(&test->wanted[i]);
    }
    pxf_chain_destroy(test->chain);
    pxf_device_close(test->device);
    assert_int_equal(stand_in.held_bytes, 0);
}

static pxf_image shape_of(const pxf_image *image)
{
    pxf_image shape = TEST_SHAPE(image->width, image->height, image->type, image->layout);
    shape.matrix = image->matrix;
    shape.bands = image->bands;
    return shape;
}

/* Images of the models' shapes, perhaps with their pixels. */
static pxf_image *create_like(const rig *test, const test_image *models, whereabouts place,
                              bool filled)
{
    pxf_image *images = test_keep(test->count * sizeof *images);
    for (size_t i = 0; i < test->count; i++) {
        images[i] = shape_of(&models[i].image);
        if (place == IN_TEXTURES)
            assert_ok(pxf_image_create_texture(test->device, &images[i], &test_error));
        else if (place != IN_ONE_BUFFER)
            assert_ok(pxf_image_create(place == ON_HOST ? NULL : test->device, PXF_ON_DEVICE,
                                       &images[i], &test_error));
    }
    if (place == IN_ONE_BUFFER)
        assert_ok(pxf_images_create(test->device, PXF_ON_DEVICE, images, test->count, &test_error));
    for (size_t i = 0; filled && i < test->count; i++)
        assert_ok(pxf_image_copy(&models[i].image, &images[i], &test_error));
    return images;
}

typedef struct cost {
    uint64_t launches;
    stand_in_counts counts;
    size_t peak_bytes;
} cost;

/* Runs the batch and checks its pixels. */
static cost run_batch(const rig *test, whereabouts from, whereabouts to)
{
    pxf_image *inputs = create_like(test, test->inputs, from, true);
    pxf_image *outputs = to == IN_PLACE ? inputs : create_like(test, test->wanted, to, false);
    pxf_item *items = test_keep(test->count * sizeof *items);
    for (size_t i = 0; i < test->count; i++)
        items[i].image = from == ON_HOST && outputs != inputs ? test->inputs[i].image : inputs[i];
    pxf_batch batch = test->batch;
    batch.items = items;
    stand_in.counts = (stand_in_counts){0};
    stand_in.peak_bytes = stand_in.held_bytes;
    uint64_t before = pxf_device_launches(test->device);
    assert_ok(pxf_chain_run_batch(test->chain, &batch, outputs, &test_error));
    cost spent = {pxf_device_launches(test->device) - before, stand_in.counts, stand_in.peak_bytes};
    for (size_t i = 0; i < test->count; i++) {
        test_image got = test_image_create(shape_of(&outputs[i]), TEST_PACKED);
        assert_ok(pxf_image_copy(&outputs[i], &got.image, &test_error));
        assert_same_pixels(&got.image, &test->wanted[i].image,
                           test_format("item %zu from place %d to place %d", i, from, to));
        test_image_destroy(&got);
        pxf_image_destroy(&inputs[i]);
        pxf_image_destroy(&outputs[i]);
    }
    return spent;
}

/* A launch may send its records and tables, and a batch its pixels in a transfer or two. */
static void check_few_transfers(cost spent)
{
    assert_in_range(spent.counts.uploads, 0, 2 + 2 * spent.launches);
    assert_in_range(spent.counts.downloads, 0, 2);
}

static void check_each_place(const char *text)
{
    rig test;
    rig_open(&test, text, 0, COUNT);
    set_ragged_inputs(&test, PXF_RGB);
    for (whereabouts from = ON_HOST; from <= IN_OWN_BUFFERS; from++) {
        for (whereabouts to = ON_HOST; to <= IN_OWN_BUFFERS; to++) {
            cost spent = run_batch(&test, from, to);
            assert_int_equal(spent.launches, test.single_launches);
            check_few_transfers(spent);
            assert_int_equal(spent.counts.device_copies,
                             COUNT * ((from == IN_OWN_BUFFERS) + (to == IN_OWN_BUFFERS)));
        }
    }
    assert_int_equal(run_batch(&test, ON_HOST, ON_HOST).counts.allocations, 0);
    rig_close(&test);
}

static void one_pass_is_one_launch(void **state)
{
    (void)state;
    check_each_place("crop(3, 5, 25, 24) | resize(16, 16, method=linear) | flip");
}

/* So strong a reduction without antialiasing takes its weights from a table. */
static void frames_keep_their_weights_and_records(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, "fit(12, 12, contain, method=linear, antialias=false)", 0, 6);
    for (int32_t width = 90; width <= 91; width++) {
        for (size_t i = 0; i < test.count; i++)
            set_input(&test, i, TEST_SHAPE(width, 60, PXF_U8, PXF_RGB));
        const cost first = run_batch(&test, IN_ONE_BUFFER, IN_ONE_BUFFER);
        const cost again = run_batch(&test, IN_ONE_BUFFER, IN_ONE_BUFFER);
        assert_int_equal(first.counts.uploads, 1);
        assert_int_equal(again.counts.uploads, 0);
        assert_int_equal(again.launches, first.launches - 1);
    }
    set_input(&test, 2, TEST_SHAPE(70, 99, PXF_U8, PXF_RGB));
    set_input(&test, 3, TEST_SHAPE(70, 99, PXF_U8, PXF_RGB));
    for (int turn = 0; turn < 2; turn++)
        assert_int_equal(run_batch(&test, IN_ONE_BUFFER, IN_ONE_BUFFER).launches, 2);
    rig_close(&test);
}

static void all_angles_share_a_launch_on_a_fixed_canvas(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, "rotate(45 * floor(random(-1, 3)), expand=false)", 0, COUNT);
    set_ragged_inputs(&test, PXF_RGB);
    assert_int_equal(run_batch(&test, IN_ONE_BUFFER, IN_ONE_BUFFER).launches, 1);
    rig_close(&test);
}

static void several_passes_are_a_launch_each(void **state)
{
    (void)state;
    check_each_place("blur3 | normalize");
}

/* Enough items for several threads to bind: with their own tables, sums and images between passes.
 */
static void threads_bind_for_the_same_launches(void **state)
{
    (void)state;
    static const char *const chains[] = {
        "random_crop(16) | flip(chance=0.5) | jitter(0.4, 0.4, 0.4, 0.1) | standardize(imagenet)",
        "gamma(random(0.5, 2)) | blur3", "gamma(2.2) | blur3 | equalize"};
    for (size_t k = 0; k < TEST_COUNT(chains); k++) {
        rig test;
        rig_open(&test, chains[k], 0, 4 * COUNT);
        set_ragged_inputs(&test, PXF_RGB);
        for (int turn = 0; turn < 2; turn++) {
            const cost spent = run_batch(&test, IN_ONE_BUFFER, IN_ONE_BUFFER);
            assert_int_equal(spent.launches, test.single_launches);
            assert_in_range(spent.launches, 1, 4);
        }
        for (size_t i = 1; k == 1 && i < test.count; i += 2)
            set_input(&test, i, TEST_SHAPE(41, 20 + (int32_t)i, PXF_U8, PXF_GRAY));
        assert_int_equal(run_batch(&test, IN_ONE_BUFFER, IN_ONE_BUFFER).launches,
                         test.single_launches * (k == 1 ? 2 : 1));
        rig_close(&test);
    }
}

/* The first item is far too small to tell the room that the others need between their passes. */
static void threads_leave_what_a_round_has_no_room_for(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, "median | equalize", 4 << 20, 2 * COUNT);
    for (size_t i = 0; i < test.count; i++)
        set_input(&test, i, TEST_SHAPE(i ? 120 : 4, i ? 100 : 4, PXF_U8, PXF_RGB));
    assert_true(run_batch(&test, IN_ONE_BUFFER, IN_ONE_BUFFER).launches > test.single_launches);
    rig_close(&test);
}

static void items_may_be_their_own_outputs(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, "blur3", 0, COUNT);
    set_ragged_inputs(&test, PXF_RGB);
    for (whereabouts place = ON_HOST; place <= IN_OWN_BUFFERS; place++)
        assert_int_equal(run_batch(&test, place, IN_PLACE).launches, 1);
    rig_close(&test);
}

static void each_kind_of_item_has_its_launch(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, "blur3", 0, COUNT);
    set_ragged_inputs(&test, PXF_RGB);
    for (size_t i = 1; i < COUNT; i += 3)
        set_input(&test, i, TEST_SHAPE(41, 20 + (int32_t)i, PXF_U8, PXF_GRAY));
    cost spent = run_batch(&test, ON_HOST, ON_HOST);
    assert_int_equal(spent.launches, 2);
    check_few_transfers(spent);
    rig_close(&test);
}

/* Large enough to be packed in bands, and the last too large for one transfer. */
static void large_subsampled_items_keep_their_chroma(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, "invert", 0, 3);
    set_input(&test, 0, TEST_SHAPE(901, 715, PXF_U8, PXF_YUV420P));
    set_input(&test, 1, TEST_SHAPE(33, 7, PXF_U8, PXF_YUV420P));
    set_input(&test, 2, TEST_SHAPE(2900, 2001, PXF_U8, PXF_YUV420P));
    run_batch(&test, ON_HOST, ON_HOST);
    rig_close(&test);
}

static void only_what_is_needed_crosses(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, "crop(64, 100, 32, 32)", 0, 8);
    for (size_t i = 0; i < test.count; i++)
        set_input(&test, i, TEST_SHAPE(300, 200, PXF_U8, PXF_RGB));
    assert_in_range(run_batch(&test, ON_HOST, ON_HOST).counts.uploaded_bytes, 8 * 32 * 32 * 3,
                    8 * 32 * 32 * 3 * 2);
    rig_close(&test);
}

static void a_common_second_image_crosses_once(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, "blend($layer, multiply)", 0, COUNT);
    test_image layer = test_image_random(TEST_SHAPE(96, 90, PXF_F32, PXF_RGB), TEST_ODD, 7);
    assert_ok(pxf_chain_bind(test.chain, "layer", &layer.image, &test_error));
    set_ragged_inputs(&test, PXF_RGB);
    cost spent = run_batch(&test, IN_ONE_BUFFER, IN_ONE_BUFFER);
    assert_int_equal(spent.launches, test.single_launches);
    size_t bytes = pxf_image_bytes(&layer.image);
    assert_in_range(spent.counts.uploaded_bytes, bytes, bytes * 3 / 2);
    rig_close(&test);
    test_image_destroy(&layer);
}

static void textures_are_copied_together(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, "blur3", 0, 5);
    set_ragged_inputs(&test, PXF_RGBA);
    assert_int_equal(run_batch(&test, IN_TEXTURES, IN_TEXTURES).launches, test.single_launches);
    assert_int_equal(run_batch(&test, IN_TEXTURES, IN_PLACE).launches, test.single_launches);
    rig_close(&test);
}

static void items_with_a_users_kernel_run_alone(void **state)
{
    (void)state;
    static const char opencl[] = "kernel void k(read_only image2d_t a, write_only image2d_t b) {\n"
                                 "int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
                                 "write_imagef(b, at, read_imagef(a, at).zyxw);\n}\n";
    static const char glsl[] = "#version 430\nlayout(local_size_x = 8, local_size_y = 8) in;\n"
                               "layout(rgba8) readonly uniform image2D a;\n"
                               "layout(rgba8) writeonly uniform image2D b;\n"
                               "void main() { ivec2 at = ivec2(gl_GlobalInvocationID.xy);\n"
                               "imageStore(b, at, imageLoad(a, at).zyxw); }\n";
    const char *source = strstr(test_device_name(), "opengl") ? glsl : opencl;
    const char *path = test_temp_path(source == glsl ? "swap.comp" : "swap.cl");
    rig test;
    rig_open(&test, test_format("kernel('%s')", test_write_file(path, source, strlen(source))), 0,
             3);
    set_ragged_inputs(&test, PXF_RGBA);
    assert_int_equal(run_batch(&test, ON_HOST, IN_ONE_BUFFER).launches, 3 * test.single_launches);
    run_batch(&test, IN_ONE_BUFFER, IN_PLACE);
    rig_close(&test);
}

static void the_bands_of_an_image_share_a_launch(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, "blur3", 0, 2);
    pxf_image shape = TEST_SHAPE(40, 30, PXF_U8, PXF_BANDS);
    shape.bands = 50;
    for (size_t i = 0; i < test.count; i++)
        set_input(&test, i, shape);
    assert_int_equal(test.single_launches, 1);
    for (whereabouts place = ON_HOST; place <= IN_ONE_BUFFER; place++)
        assert_int_equal(run_batch(&test, place, place).launches, 1);
    rig_close(&test);
}

static void a_long_batch_keeps_to_the_memory_limit(void **state)
{
    (void)state;
    enum { LIMIT = 1 << 20, RECORD_BYTES = 32 << 10, ITEMS = 300 };
    rig test;
    rig_open(&test, "blur3", LIMIT, ITEMS);
    set_ragged_inputs(&test, PXF_RGB);
    cost spent = run_batch(&test, ON_HOST, ON_HOST);
    assert_in_range(spent.peak_bytes, 1, LIMIT);
    assert_in_range(spent.launches, 5, ITEMS / 10); /* the inputs are 4 MiB */

    /* An item that no round has room for runs alone, in bands. */
    set_input(&test, ITEMS / 2, TEST_SHAPE(700, 600, PXF_U8, PXF_RGB));
    assert_in_range(run_batch(&test, ON_HOST, ON_HOST).peak_bytes, 1, LIMIT + RECORD_BYTES);
    assert_in_range(run_batch(&test, ON_HOST, IN_PLACE).peak_bytes, 1, LIMIT + RECORD_BYTES);
    rig_close(&test);
}

static void a_batch_keeps_to_the_buffer_limit(void **state)
{
    (void)state;
    stand_in.buffer_limit = 256 << 10;
    rig test;
    rig_open(&test, "blur3", 0, COUNT);
    set_ragged_inputs(&test, PXF_RGB);
    for (whereabouts place = ON_HOST; place <= IN_OWN_BUFFERS; place++)
        assert_in_range(run_batch(&test, place, place).launches, 2, 4); /* for 0.55 MiB */
    rig_close(&test);
}

static void a_chain_works_again_after_a_fault(void **state)
{
    (void)state;
    rig test;
    rig_open(&test, "blur3 | normalize", 0, 3);
    set_ragged_inputs(&test, PXF_RGB);
    pxf_item items[3];
    for (size_t i = 0; i < 3; i++)
        items[i] = (pxf_item){.image = test.inputs[i].image};
    pxf_batch batch = test.batch;
    batch.items = items;
    for (stand_in_fault fault = FAULT_ALLOCATE; fault < FAULTS; fault++) {
        pxf_image *outputs = create_like(&test, test.wanted, ON_HOST, false);
        stand_in.fault = fault;
        assert_fails(pxf_chain_run_batch(test.chain, &batch, outputs, &test_error),
                     fault == FAULT_ALLOCATE ? PXF_ERROR_MEMORY : PXF_ERROR_DEVICE, "told to fail");
        stand_in.fault = NO_FAULT;
        for (size_t i = 0; i < 3; i++)
            pxf_image_destroy(&outputs[i]);
        assert_int_equal(run_batch(&test, ON_HOST, ON_HOST).launches, test.single_launches);
    }
    rig_close(&test);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(one_pass_is_one_launch, stand_in_reset),
        cmocka_unit_test_setup(frames_keep_their_weights_and_records, stand_in_reset),
        cmocka_unit_test_setup(all_angles_share_a_launch_on_a_fixed_canvas, stand_in_reset),
        cmocka_unit_test_setup(several_passes_are_a_launch_each, stand_in_reset),
        cmocka_unit_test_setup(threads_bind_for_the_same_launches, stand_in_reset),
        cmocka_unit_test_setup(threads_leave_what_a_round_has_no_room_for, stand_in_reset),
        cmocka_unit_test_setup(items_may_be_their_own_outputs, stand_in_reset),
        cmocka_unit_test_setup(each_kind_of_item_has_its_launch, stand_in_reset),
        cmocka_unit_test_setup(large_subsampled_items_keep_their_chroma, stand_in_reset),
        cmocka_unit_test_setup(only_what_is_needed_crosses, stand_in_reset),
        cmocka_unit_test_setup(a_common_second_image_crosses_once, stand_in_reset),
        cmocka_unit_test_setup(textures_are_copied_together, stand_in_reset),
        cmocka_unit_test_setup(items_with_a_users_kernel_run_alone, stand_in_reset),
        cmocka_unit_test_setup(the_bands_of_an_image_share_a_launch, stand_in_reset),
        cmocka_unit_test_setup(a_long_batch_keeps_to_the_memory_limit, stand_in_reset),
        cmocka_unit_test_setup(a_batch_keeps_to_the_buffer_limit, stand_in_reset),
        cmocka_unit_test_setup(a_chain_works_again_after_a_fault, stand_in_reset),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
