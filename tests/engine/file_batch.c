/* Batches of files, on disk and in memory. */
#include "suite/suite.h"

#include <stdatomic.h>
#include <string.h>

enum { FILES = 5, WIDTH = 9, HEIGHT = 6 };

typedef struct notices {
    atomic_int skips, alphas;
} notices;

static void count_notice(void *user, pxf_log_level level, const char *message)
{
    notices *counts = user;
    counts->skips += level == PXF_LOG_NOTICE && strstr(message, "is skipped");
    counts->alphas += level == PXF_LOG_NOTICE && strstr(message, "has alpha");
}

static pxf_chain *logging_chain(const char *text, notices *counts)
{
    pxf_device_options options = {
        .size = sizeof options, .threads = 3, .log = {count_notice, counts}};
    pxf_device *device;
    assert_ok(pxf_device_open(test_device_name(), &options, &device, &test_error));
    pxf_chain *chain = suite_chain(device, text);
    pxf_device_close(device);
    return chain;
}

/* File i is flat: its red or gray is 10 * (i + 1) of 255, and its alpha 0.2. PAM needs no codec. */
static const char *write_flat(int index)
{
    static const pxf_layout layouts[FILES] = {PXF_RGB, PXF_GRAY, PXF_RGBA, PXF_GRAY_ALPHA, PXF_RGB};
    const pxf_type type = index == 4 ? PXF_U16 : PXF_U8;
    const double unit = test_type_max(type) / 255, first = 10 * (index + 1) * unit;
    const bool gray = test_channels(layouts[index]) < 3;
    test_image image = test_image_create(
        TEST_SHAPE(20 + 7 * index, 30 - index, type, layouts[index]), TEST_PACKED);
    test_fill_flat(&image.image, (const double[]){first, (gray ? 51 : 100) * unit, 200 * unit, 51});
    const char *path = test_temp_path("flat%d.pam", index);
    assert_ok(pxf_image_write(path, &image.image, NULL, &test_error));
    test_image_destroy(&image);
    return path;
}

static pxf_item item_for(const char *path, bool in_memory)
{
    pxf_item item = {.path = in_memory ? NULL : path};
    if (in_memory)
        item.bytes = test_read_file(path, &item.byte_count);
    return item;
}

static pxf_image *outputs_for(size_t count, pxf_layout layout)
{
    pxf_image *outputs = test_keep(count * sizeof *outputs);
    for (size_t i = 0; i < count; i++) {
        outputs[i] = TEST_SHAPE(WIDTH, HEIGHT, PXF_U8, layout);
        outputs[i].data = test_keep((size_t)WIDTH * HEIGHT * 4);
    }
    return outputs;
}

static void assert_flat_file(const pxf_image *output, int file)
{
    const bool gray = file % 2;
    const double wanted[] = {10 * (file + 1), gray ? 10 * (file + 1) : 100,
                             gray ? 10 * (file + 1) : 200, file == 2 || file == 3 ? 51 : 255};
    for (int c = 0; c < test_channels(output->layout); c++)
        assert_int_equal(test_sample(output, WIDTH - 1, HEIGHT - 1, c), wanted[c]);
}

static void read_as(pxf_layout layout)
{
    /* More files than one round of any device holds. */
    const size_t count = layout == PXF_RGB ? 1100 : 2 * FILES;
    notices counts = {0};
    pxf_chain *chain = logging_chain("crop(1, 1, 9, 6)", &counts);
    pxf_item kinds[2 * FILES], *items = test_keep(count * sizeof *items);
    for (int i = 0; i < 2 * FILES; i++)
        kinds[i] = item_for(write_flat(i % FILES), i >= FILES);
    for (size_t i = 0; i < count; i++)
        items[i] = kinds[i % TEST_COUNT(kinds)];
    const pxf_batch batch = {
        .size = sizeof batch, .items = items, .count = count, .file_layout = layout};
    pxf_image *shapes = test_keep(count * sizeof *shapes), *outputs = outputs_for(count, layout);
    assert_ok(pxf_chain_batch_outputs(chain, &batch, shapes, &test_error));
    assert_ok(pxf_chain_run_batch(chain, &batch, outputs, &test_error));
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(shapes[i].layout, layout);
        assert_int_equal(shapes[i].type, i % FILES == 4 ? PXF_U16 : PXF_U8);
        assert_flat_file(&outputs[i], (int)(i % FILES));
    }
    assert_int_equal(counts.alphas, !test_has_alpha(layout));
    pxf_chain_destroy(chain);
}

SUITE_CASE(files_of_any_channels_come_as_rgb, CORE)
{
    read_as(PXF_RGB);
}

SUITE_CASE(files_come_in_the_layout_that_is_asked_for, EXTRA)
{
    read_as(PXF_BGRA);
}

SUITE_CASE(a_bad_file_is_named_or_skipped, CORE)
{
    notices counts = {0};
    pxf_chain *chain = logging_chain("crop(1, 1, 9, 6)", &counts);
    const char *good = write_flat(0), *missing = test_temp_path("missing.png");
    pxf_item cut_short = item_for(good, true);
    cut_short.byte_count -= 100;
    const pxf_item items[] = {item_for(missing, false),
                              item_for(good, true),
                              cut_short,
                              {.bytes = "not a picture", .byte_count = 13},
                              item_for(good, false)};
    pxf_batch batch = {.size = sizeof batch, .items = items, .count = TEST_COUNT(items)};
    pxf_image *outputs = outputs_for(batch.count, PXF_RGB);
    assert_fails(pxf_chain_run_batch(chain, &batch, outputs, &test_error), PXF_ERROR_IO,
                 "item 0: ");
    assert_contains(test_error.message, missing);
    const pxf_batch rest = {.size = sizeof rest, .items = items + 1, .count = 4, .first_index = 1};
    assert_fails(pxf_chain_run_batch(chain, &rest, outputs, &test_error), PXF_ERROR_FORMAT,
                 "item 2: ");

    bool skipped[TEST_COUNT(items)];
    batch.skipped = skipped;
    outputs = outputs_for(batch.count, PXF_RGB);
    assert_ok(pxf_chain_run_batch(chain, &batch, outputs, &test_error));
    assert_memory_equal(skipped, ((const bool[]){true, false, true, true, false}), sizeof skipped);
    assert_int_equal(counts.skips, 3);
    assert_flat_file(&outputs[1], 0);
    assert_flat_file(&outputs[4], 0);

    /* A file that can be read, but does not suit the chain, is never passed over. */
    assert_ok(pxf_chain_set(chain, 0, "x", 15, &test_error));
    assert_fails(pxf_chain_run_batch(chain, &batch, outputs, &test_error), PXF_ERROR_CHAIN,
                 "item 1: crop");
    batch.max_pixels = 100;
    assert_ok(pxf_chain_run_batch(chain, &batch, outputs, &test_error));
    assert_true(skipped[1] && skipped[4]);
    pxf_chain_destroy(chain);
}
