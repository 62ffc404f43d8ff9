/* A batch equals its items run singly. */
#include "suite/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ITEMS = 13, MOST_VALUES = 6 };

typedef struct trial_batch {
    pxf_batch batch;
    pxf_item items[ITEMS];
    pxf_image outputs[ITEMS];
    test_image inputs[ITEMS], results[ITEMS];
    pxf_override values[MOST_VALUES];
    double numbers[MOST_VALUES][ITEMS];
} trial_batch;

/* With `mixed`, items differ in type, layout and placement as well as in size. */
static void make_items(trial_batch *trial, suite_format format, bool mixed, uint64_t seed)
{
    test_random random = {seed};
    *trial = (trial_batch){.batch = {.size = sizeof(pxf_batch),
                                     .items = trial->items,
                                     .count = ITEMS,
                                     .values = trial->values}};
    for (int i = 0; i < ITEMS; i++) {
        const suite_format own = mixed ? (suite_format)(RGB8 + i % (FORMATS - RGB8)) : format;
        const pxf_image shape =
            suite_input_shape(own, i == 3 ? 24 : test_random_int(&random, 24, 130),
                              i == 3 ? 20 : test_random_int(&random, 20, 70));
        const test_placement placement = i % (mixed ? TEST_ARRANGEMENTS : TEST_PLACEMENTS);
        trial->inputs[i] = test_image_random(shape, placement, test_random_bits(&random));
        trial->items[i].image = trial->inputs[i].image;
    }
}

static double *add_value(trial_batch *trial, const char *key)
{
    const size_t index = trial->batch.value_count++;
    trial->values[index] =
        (pxf_override){.key = key, .count = ITEMS, .numbers = trial->numbers[index]};
    return trial->numbers[index];
}

static void add_random_crops(trial_batch *trial, uint64_t seed)
{
    test_random random = {seed};
    double *x = add_value(trial, "crop.x"), *y = add_value(trial, "crop.y");
    double *width = add_value(trial, "crop.width"), *height = add_value(trial, "crop.height");
    for (int i = 0; i < ITEMS; i++) {
        const pxf_image *image = &trial->items[i].image;
        /* Some crops have one side of the result already, and one has both. */
        width[i] = i % 3 ? test_random_int(&random, 1, image->width) : 24;
        height[i] = i % 2 ? test_random_int(&random, 1, image->height) : 20;
        x[i] = test_random_int(&random, 0, image->width - (int32_t)width[i]);
        y[i] = test_random_int(&random, 0, image->height - (int32_t)height[i]);
    }
}

static void make_outputs(trial_batch *trial, pxf_chain *chain, pxf_type type,
                         test_placement placement)
{
    assert_ok(pxf_chain_batch_outputs(chain, &trial->batch, trial->outputs, &test_error));
    for (int i = 0; i < ITEMS; i++) {
        trial->outputs[i].type = type;
        trial->results[i] = test_image_create(trial->outputs[i], placement);
        trial->outputs[i] = trial->results[i].image;
    }
}

/* A new chain for each item, whose text holds the item's values, and which the reference judges. */
static void check_items(const trial_batch *trial, const char *text, test_placement placement)
{
    for (int i = 0; i < ITEMS; i++) {
        pxf_chain *single = suite_chain(NULL, text);
        for (size_t v = 0; v < trial->batch.value_count; v++) {
            const char *key = trial->values[v].key, *name = strchr(key, '.') + 1;
            int32_t step = 0;
            while (strncmp(pxf_chain_filter(single, step)->name, key, (size_t)(name - key - 1)) !=
                   0)
                step++;
            const double number = trial->numbers[v][i];
            const char *const *choices = pxf_chain_param(single, step, 0)->choices;
            const char *value =
                strcmp(name, "axis") == 0 ? choices[(int)number] : test_format("%.17g", number);
            assert_ok(pxf_chain_set_text(single, step, name, value, &test_error));
        }
        const pxf_image *input = &trial->items[i].image, *got = &trial->outputs[i];
        test_image wanted = suite_output(single, input, got->type, placement);
        suite_run(single, input, &wanted.image);
        char *spelled = pxf_chain_text(single, -1);
        const char *own = test_format("%s", spelled);
        pxf_free(spelled);
        assert_same_pixels(got, &wanted.image,
                           test_format("item %d: %s", i, suite_describe(own, input, got)));
        suite_judge(own, input, got, false);
        test_image_destroy(&wanted);
        pxf_chain_destroy(single);
    }
}

static void destroy_trial(trial_batch *trial)
{
    for (int i = 0; i < ITEMS; i++) {
        test_image_destroy(&trial->inputs[i]);
        test_image_destroy(&trial->results[i]);
    }
}

static int32_t launches_for_one_item(pxf_chain *chain)
{
    int32_t launches = 0;
    for (int32_t p = 0; p < suite_pass_count(chain); p++) {
        const char *stages = pxf_chain_pass(chain, p)->stages;
        /* A summary is counted by one kernel, and summed up by another. */
        launches += strstr(stages, "histogram") || strstr(stages, "extent") ? 2 : 1;
        launches += strstr(stages, "paths") ? 7 : strstr(stages, "distances") ? 6 : 0;
    }
    return launches;
}

static void run_and_check(trial_batch *trial, const char *text, pxf_type type,
                          test_placement placement, bool one_program)
{
    pxf_chain *chain = suite_chain(NULL, text);
    make_outputs(trial, chain, type, placement);
    const uint64_t before = pxf_device_launches(suite.device);
    assert_ok(pxf_chain_run_batch(chain, &trial->batch, trial->outputs, &test_error));
    if (one_program && !suite.on_cpu)
        assert_int_equal(pxf_device_launches(suite.device) - before, launches_for_one_item(chain));
    pxf_chain_destroy(chain);
    check_items(trial, text, placement);
    destroy_trial(trial);
}

static void random_crops_into_planes(const void *data)
{
    const suite_row *row = data;
    static const pxf_type types[] = {PXF_F16, PXF_F32, PXF_U8, PXF_BF16, PXF_I16};
    for (size_t t = 0; t < (suite.thorough ? TEST_COUNT(types) : 1); t++) {
        trial_batch trial;
        make_items(&trial, row->format, false, suite_seed(row->chain, (int)t));
        add_random_crops(&trial, suite_seed("crops", (int)t));
        double *axis = add_value(&trial, "flip.axis");
        for (int i = 0; i < ITEMS; i++)
            axis[i] = i % 3;
        run_and_check(&trial, row->chain, types[t], TEST_PLANAR, true);
    }
}

static const suite_row crops[] = {
    {"crop(0, 0, 1, 1) | resize(24, 20, method=linear) | flip", CORE, RGB8},
    {"crop(0, 0, 1, 1) | flip | resize(24, 20, method=cubic) | levels(0.4, 0.6)", EXTRA, RGB8},
    {"crop(0, 0, 1, 1) | resize(24, 20) | gamma | flip | blur3", EXTRA, GRAY8},
    {"crop(0, 0, 1, 1) | resize(24, 20, method=area) | flip", EXTRA, RGB_FLOAT},
    {"crop(0, 0, 1, 1) | resize(24, 20, method=nearest) | flip", EXTRA, RGB8},
};
SUITE_TABLE(random_crops_into_planes, crops)

/* The parameter takes `low`, `low` + `step` and so on, and starts again after five values. */
typedef struct ragged_row {
    const char *chain;
    suite_tier tier;
    suite_format format;
    const char *key;
    double low, step;
} ragged_row;

static void ragged_with_values(const void *data)
{
    const ragged_row *row = data;
    trial_batch trial;
    make_items(&trial, row->format, false, suite_seed(row->chain, 0));
    double *numbers = add_value(&trial, row->key);
    for (int i = 0; i < ITEMS; i++)
        numbers[i] = row->low + row->step * (i % 5);
    run_and_check(&trial, row->chain, suite_output_type(row->format), TEST_ODD, true);
}

static const ragged_row ragged[] = {
    {"gamma | blur3 | gray", CORE, RGB8, "gamma.value", 0.6, 0.5},
    {"contrast(1) | equalize", CORE, GRAY8, "contrast.amount", 0.5, 0.21},
    {"canny(0.5, 2)", CORE, GRAY8, "canny.high", 1.5, 0.3},
    {"threshold | distance | exposure(-3)", CORE, GRAY8, "threshold.level", 0.02, 0.1},
    {"clahe(2, 2)", CORE, GRAY8, "clahe.limit", 0, 3},
    {"remap($input, relative=true, scale=1)", CORE, RGB8, "remap.scale", -9, 4.1},
    {"rotate(0) | invert", CORE, RGB8, "rotate.degrees", 0, 90},
    {"blur(8) | sharpen | normalize", EXTRA, RGB8, "sharpen.amount", 0, 0.7},
    {"rotate(1) | median(1)", EXTRA, BGRA8, "rotate.degrees", 10, 33},
    {"resize(scale=1) | crop(2, 1, 9, 7)", EXTRA, RGBA16, "resize.scale", 0.55, 0.3},
    {"pad(1, 2) | blend($rgba, x=3, y=2) | lut('cube.cube')", EXTRA, RGB8, "pad.left", 0, 3},
    {"expr('r = k * x / width', k=1) | bilateral(1, 0.2)", EXTRA, RGB_FLOAT, "expr.k", 0.1, 0.2},
};
SUITE_TABLE(ragged_with_values, ragged)

/* There are more formats, and more radii, than a chain keeps programs. */
SUITE_CASE(items_of_every_format_and_structure_mix, EXTRA)
{
    trial_batch trial;
    make_items(&trial, EVERY, true, 7);
    run_and_check(&trial, "resize(20, 30) | gamma", PXF_U16, TEST_ODD, false);
    make_items(&trial, RGB8, false, 8);
    double *radius = add_value(&trial, "box.radius");
    for (int i = 0; i < ITEMS; i++)
        radius[i] = i % 11;
    run_and_check(&trial, "box(1)", PXF_U8, TEST_PACKED, false);
}

/* The reference has the first item's draws alone. */
static bool draws(const char *text)
{
    pxf_chain *chain = suite_chain(NULL, text);
    const uint32_t uses = pxf_chain_uses(chain);
    pxf_chain_destroy(chain);
    return uses & PXF_USES_DRAWS;
}

SUITE_CASE(random_chains_equal_their_items, EXTRA)
{
    for (int i = 0; i < (suite.on_cpu ? suite.chains / 10 : 4); i++) {
        test_random random = {suite_seed("batch", i)};
        const suite_format format = (suite_format)test_random_int(&random, RGB8, FORMATS - 1);
        /* What fits the smallest item fits all. */
        const pxf_image smallest = suite_input_shape(format, 24, 20);
        const char *text = suite_random_chain(&random, &smallest, test_random_int(&random, 1, 4));
        if ((strstr(text, "crop") && strstr(text, "|")) || draws(text))
            continue;
        trial_batch trial;
        make_items(&trial, format, false, test_random_bits(&random));
        run_and_check(&trial, text, suite_output_type(format), TEST_ODD, false);
    }
}

SUITE_CASE(second_images_go_by_item_and_for_one_call, CORE)
{
    trial_batch trial;
    make_items(&trial, GRAY8, false, 3);
    pxf_chain *chain;
    assert_ok(
        pxf_chain_create(suite.device, "blend($other, difference)", NULL, &chain, &test_error));
    test_image others[ITEMS];
    pxf_image images[ITEMS];
    for (int i = 0; i < ITEMS; i++) {
        others[i] = test_image_random(
            suite_input_shape(GRAY8, trial.items[i].image.width, trial.items[i].image.height),
            TEST_ODD, 100 + i);
        images[i] = others[i].image;
    }
    trial.batch.inputs = &(pxf_batch_input){"other", images, ITEMS};
    trial.batch.input_count = 1;
    make_outputs(&trial, chain, PXF_U8, TEST_ODD);
    assert_ok(pxf_chain_run_batch(chain, &trial.batch, trial.outputs, &test_error));
    for (int i = 0; i < ITEMS; i++) {
        for (int32_t y = 0; y < images[i].height; y++)
            for (int32_t x = 0; x < images[i].width; x++)
                assert_int_equal(test_sample(&trial.outputs[i], x, y, 0),
                                 abs((int)(test_sample(&trial.items[i].image, x, y, 0) -
                                           test_sample(&images[i], x, y, 0))));
        test_image_destroy(&others[i]);
    }
    trial.batch.input_count = 0;
    assert_fails(pxf_chain_run_batch(chain, &trial.batch, trial.outputs, &test_error),
                 PXF_ERROR_CHAIN, "no image is bound to $other");
    pxf_chain_destroy(chain);
    destroy_trial(&trial);
}

SUITE_CASE(a_later_batch_sees_changes_and_works_in_place, CORE)
{
    trial_batch trial;
    make_items(&trial, RGB8, false, 4);
    pxf_chain *chain = suite_chain(NULL, "gamma(2)");
    make_outputs(&trial, chain, PXF_U8, TEST_ODD);
    assert_ok(pxf_chain_run_batch(chain, &trial.batch, trial.outputs, &test_error));
    assert_ok(pxf_chain_set(chain, 0, "value", 0.5, &test_error));
    assert_ok(pxf_chain_insert(chain, 1, "flip(both)", NULL, &test_error));
    for (int i = 0; i < ITEMS; i++) {
        test_copy_samples(&trial.inputs[i].image, &trial.outputs[i]);
        trial.items[i].image = trial.outputs[i];
    }
    assert_ok(pxf_chain_run_batch(chain, &trial.batch, trial.outputs, &test_error));
    for (int i = 0; i < ITEMS; i++)
        trial.items[i].image = trial.inputs[i].image;
    check_items(&trial, "gamma(0.5) | flip(both)", TEST_ODD);
    pxf_chain_destroy(chain);
    destroy_trial(&trial);
}

SUITE_CASE(the_first_bad_item_is_named, CORE)
{
    trial_batch trial;
    make_items(&trial, RGB8, false, 5);
    add_random_crops(&trial, 6);
    pxf_chain *chain = suite_chain(NULL, "crop(0, 0, 1, 1)");
    make_outputs(&trial, chain, PXF_U8, TEST_ODD);
    trial.batch.first_index = 1000;
    trial.numbers[0][9] = trial.numbers[0][7] = 500;
    pxf_image shapes[ITEMS];
    assert_fails(pxf_chain_batch_outputs(chain, &trial.batch, shapes, &test_error), PXF_ERROR_CHAIN,
                 "item 1007: crop: the crop reaches outside");
    for (int repeat = 0; repeat < 20; repeat++)
        assert_fails(pxf_chain_run_batch(chain, &trial.batch, trial.outputs, &test_error),
                     PXF_ERROR_CHAIN, "item 1007: crop: the crop reaches outside");
    trial.numbers[3][4]--;
    assert_fails(pxf_chain_run_batch(chain, &trial.batch, trial.outputs, &test_error),
                 PXF_ERROR_ARGUMENT, "item 1004: the output is");
    trial.values[1].count = 2;
    assert_fails(pxf_chain_run_batch(chain, &trial.batch, trial.outputs, &test_error),
                 PXF_ERROR_ARGUMENT, "\"crop.y\": there are 2 values for 13 images");
    trial.batch = (pxf_batch){.size = sizeof(pxf_batch)};
    assert_ok(pxf_chain_run_batch(chain, &trial.batch, NULL, &test_error));
    pxf_chain_destroy(chain);
    destroy_trial(&trial);
}

enum { MANY = 150, SIDE = 12 };

static void check_resident_results(const pxf_image *results, const test_image *inputs,
                                   const double *lefts, const char *text)
{
    pxf_chain *single = suite_chain(NULL, text);
    for (int i = 0; i < MANY; i++) {
        assert_ok(pxf_chain_set(single, 0, "x", lefts ? lefts[i] : 0, &test_error));
        test_image wanted = suite_result(single, &inputs[i].image, PXF_U8);
        test_image got = test_image_create(wanted.image, TEST_PACKED);
        assert_ok(pxf_image_copy(&results[i], &got.image, &test_error));
        assert_same_pixels(&got.image, &wanted.image, test_format("item %d", i));
        test_image_destroy(&got);
        test_image_destroy(&wanted);
    }
    pxf_chain_destroy(single);
}

/* There are enough of them for several threads to bind. */
SUITE_CASE(many_images_on_the_device_share_a_launch, CORE)
{
    const char *text = "crop(0, 0) | resize(12, 12, method=linear) | flip";
    pxf_device *device;
    pxf_device_options options = {.size = sizeof options, .threads = 4};
    assert_ok(pxf_device_open(test_device_name(), &options, &device, &test_error));
    test_image *inputs = test_keep(MANY * sizeof *inputs);
    pxf_image *resident = test_keep(sizeof(pxf_image[2 * MANY])), *results = resident + MANY;
    pxf_item *items = test_keep(MANY * sizeof *items);
    double lefts[MANY];
    for (int i = 0; i < MANY; i++) {
        resident[i] = suite_input_shape(i == 100 ? GRAY8 : RGB8, 20 + i % 17, 15 + i % 11);
        inputs[i] = test_image_random(resident[i], TEST_PACKED, (uint64_t)i);
        results[i] = TEST_SHAPE(SIDE, SIDE, PXF_U8, resident[i].layout);
        lefts[i] = 3 + i % 5;
    }
    assert_ok(pxf_images_create(device, PXF_ON_DEVICE, resident, (size_t)2 * MANY, &test_error));
    for (int i = 0; i < MANY; i++) {
        assert_ok(pxf_image_copy(&inputs[i].image, &resident[i], &test_error));
        items[i].image = resident[i];
    }
    pxf_chain *chain = suite_chain(device, text);
    const pxf_override value = {.key = "crop.x", .count = MANY, .numbers = lefts};
    pxf_batch batch = {.size = sizeof batch, .items = items, .count = MANY, .values = &value};
    /* The second batch must not keep the values of the first. */
    for (int round = 0; round < 2; round++) {
        batch.value_count = round == 0;
        const uint64_t before = pxf_device_launches(device);
        assert_ok(pxf_chain_run_batch(chain, &batch, results, &test_error));
        assert_int_equal(pxf_device_launches(device) - before, suite.on_cpu ? 0 : 2);
        check_resident_results(results, inputs, batch.value_count ? lefts : NULL, text);
    }
    batch.value_count = 1;
    lefts[140] = lefts[77] = 99;
    assert_fails(pxf_chain_run_batch(chain, &batch, results, &test_error), PXF_ERROR_CHAIN,
                 "item 77: crop");
    pxf_chain_destroy(chain);
    for (int i = 0; i < MANY; i++) {
        test_image_destroy(&inputs[i]);
        pxf_image_destroy(&resident[i]);
        pxf_image_destroy(&results[i]);
    }
    pxf_device_close(device);
}

/* A LUT of one colour, whose three tables take 768 KiB. */
static const char *large_lut(int level)
{
    enum { ENTRIES = 65536 };
    const char *path = test_temp_path("large%d.cube", level);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "LUT_1D_SIZE %d\n", ENTRIES);
    for (int i = 0; i < ENTRIES; i++)
        fprintf(file, "%d %d %d\n", level, !level, level);
    assert_int_equal(fclose(file), 0);
    return test_format("\"%s\"", path);
}

SUITE_CASE(large_tables_for_each_item_end_a_round, CORE)
{
    enum { COUNT = 50 };
    const char *luts[2] = {large_lut(0), large_lut(1)}, *texts[COUNT];
    /* For 8 bits the planner would make small tables of them. */
    uint16_t pixel[3] = {10, 20, 30}, results[COUNT][3];
    pxf_item items[COUNT];
    pxf_image outputs[COUNT];
    for (int i = 0; i < COUNT; i++) {
        texts[i] = luts[i % 2];
        outputs[i] = (pxf_image){
            .data = results[i], .width = 1, .height = 1, .type = PXF_U16, .layout = PXF_RGB};
        items[i] = (pxf_item){.image = outputs[i]};
        items[i].image.data = pixel;
    }
    const pxf_override file = {.key = "lut.file", .count = COUNT, .texts = texts};
    const pxf_batch batch = {
        .size = sizeof batch, .items = items, .count = COUNT, .values = &file, .value_count = 1};
    pxf_chain *chain = suite_chain(NULL, test_format("lut(%s)", luts[0]));
    const uint64_t before = pxf_device_launches(suite.device);
    assert_ok(pxf_chain_run_batch(chain, &batch, outputs, &test_error));
    assert_int_equal(pxf_device_launches(suite.device) - before, suite.on_cpu ? 0 : 2);
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(results[i][0], i % 2 ? 65535 : 0);
        assert_int_equal(results[i][1], i % 2 ? 0 : 65535);
    }
    pxf_chain_destroy(chain);
}
