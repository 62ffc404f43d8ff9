/* Masks, boxes and points through a chain's geometry. */
#include "suite/suite.h"

#include <math.h>
#include <string.h>

enum { ITEMS = 3, WIDTH = 23, HEIGHT = 17 };

static const uint64_t SEED = 11;

static const suite_row geometries[] = {
    {"crop(floor(random(0, 5)), 2, 15, 12) | blur(1) | flip(chance=0.5) | pad(3, 1, 2, 4, red)",
     CORE, EVERY},
    {"gamma(2) | resize(31, 22) | rotate(90, chance=0.5) | gray", CORE, EVERY},
    {"random_crop([22, 16], [0.9, 1], match=pillow) | pad(2, 3) | standardize(clip)", CORE, EVERY},
    {"rotate(random(-40, 40), white) | sharpen", CORE, EVERY},
    {"$a = invert | warp([[1.3, 0.2, -4], [-0.1, 1.2, 3], [0.002, 0.004, 1]], 30, 26); $a | "
     "blend($a) | flip",
     EXTRA, EVERY},
};

static pxf_chain *mask_chain(const char *text, const double *fill)
{
    pxf_chain *chain = suite_chain(NULL, text);
    assert_ok(pxf_chain_keep_geometry(chain, fill, &test_error));
    return chain;
}

static pxf_batch batch_of(const pxf_item *items, size_t count)
{
    return (pxf_batch){.size = sizeof(pxf_batch), .items = items, .count = count, .seed = &SEED};
}

/* Each pixel holds its column, its row and two more numbers. The last is 0 for some, as an alpha
 * that would take their labels. */
static test_image numbered_mask(int32_t width, pxf_type type)
{
    test_image mask = test_image_create(TEST_SHAPE(width, HEIGHT, type, PXF_RGBA), TEST_PACKED);
    for (int32_t y = 0; y < HEIGHT; y++)
        for (int32_t x = 0; x < width; x++)
            for (int c = 0; c < 4; c++)
                test_set_sample(&mask.image, x, y, c, (const int[]){x, y, 3 * x + y, x % 3}[c]);
    return mask;
}

static void check_mask(const pxf_image *mask, const pxf_geometry *geometry, const double fill[4])
{
    const double(*m)[3] = geometry->matrix;
    int found = 0;
    assert_int_equal(mask->width, geometry->width);
    assert_int_equal(mask->height, geometry->height);
    for (int32_t i = 0; i < mask->width * mask->height; i++) {
        const int32_t x = i % mask->width, y = i / mask->width;
        const double u = test_sample(mask, x, y, 0), v = test_sample(mask, x, y, 1);
        const bool filled = u == fill[0];
        assert_int_equal(test_sample(mask, x, y, 2), filled ? fill[2] : 3 * u + v);
        assert_int_equal(test_sample(mask, x, y, 3), filled ? fill[3] : fmod(u, 3));
        const double depth = m[2][0] * (u + 0.5) + m[2][1] * (v + 0.5) + m[2][2];
        for (int axis = 0; axis < 2 && !filled; axis++)
            assert_near((m[axis][0] * (u + 0.5) + m[axis][1] * (v + 0.5) + m[axis][2]) / depth,
                        (axis ? y : x) + 0.5, 0.8);
        found += !filled;
    }
    assert_true(found > 100);
}

static void masks_go_where_the_matrix_says(const void *data)
{
    const char *text = ((const suite_row *)data)->chain;
    const double fill[4] = {200, 201, 202, 0};
    pxf_chain *chain = suite_chain(NULL, text), *for_masks = mask_chain(text, fill);
    for (pxf_type type = PXF_U8; type <= PXF_U16; type++) {
        test_image masks[ITEMS], results[ITEMS];
        pxf_item items[ITEMS] = {0};
        pxf_image outputs[ITEMS];
        pxf_geometry found[ITEMS] = {0};
        for (int i = 0; i < ITEMS; i++)
            items[i].image = (masks[i] = numbered_mask(WIDTH + i, type)).image;
        const pxf_batch batch = batch_of(items, ITEMS);
        assert_ok(pxf_chain_locate(chain, &batch, found, &test_error));
        assert_ok(pxf_chain_batch_outputs(for_masks, &batch, outputs, &test_error));
        for (int i = 0; i < ITEMS; i++)
            outputs[i] = (results[i] = test_image_create(outputs[i], TEST_PACKED)).image;
        assert_ok(pxf_chain_run_batch(for_masks, &batch, outputs, &test_error));
        for (int i = 0; i < ITEMS; i++) {
            assert_int_equal(found[i].source_width, WIDTH + i);
            check_mask(&outputs[i], &found[i], fill);
            test_image_destroy(&masks[i]);
            test_image_destroy(&results[i]);
        }
    }
    pxf_chain_destroy(chain);
    pxf_chain_destroy(for_masks);
}
SUITE_TABLE(masks_go_where_the_matrix_says, geometries)

static pxf_status locate(const char *text, pxf_geometry *geometry)
{
    pxf_chain *chain = suite_chain(NULL, text);
    const pxf_item item = {.image = TEST_SHAPE(100, 60, PXF_U8, PXF_RGB)};
    const pxf_batch batch = batch_of(&item, 1);
    const pxf_status status = pxf_chain_locate(chain, &batch, geometry, &test_error);
    pxf_chain_destroy(chain);
    return status;
}

SUITE_CASE(boxes_and_points_are_cut_by_every_frame, CORE)
{
    pxf_box boxes[] = {{0, 0, 100, 60}, {12, 22, 20, 30}, {2, 22, 9, 30}};
    pxf_point points[] = {{10.5, 20.5}, {9.5, 20.5}};
    const pxf_box wanted[] = {{40, 40, 100, 70}, {80, 44, 96, 60}, {102, 44, 102, 44}};
    bool boxes_kept[3], points_kept[2];
    pxf_geometry geometry = {.boxes = boxes,
                             .boxes_kept = boxes_kept,
                             .box_count = 3,
                             .points = points,
                             .points_kept = points_kept,
                             .point_count = 2};
    assert_ok(
        locate("crop(10, 20, 30, 15) | pad(20, 20, 20, 20) | blur(3) | resize(scale=2) | flip",
               &geometry));
    assert_memory_equal(boxes, wanted, sizeof wanted);
    assert_true(boxes_kept[0] && boxes_kept[1] && !boxes_kept[2]);
    assert_true(points[0].x == 99 && points[0].y == 41 && points[1].x == 101);
    assert_true(points_kept[0] && !points_kept[1]);
    assert_true(geometry.width == 140 && geometry.height == 110);
}

SUITE_CASE(a_box_is_bounded_once_however_often_it_turns, CORE)
{
    pxf_box box = {40, 25, 60, 35};
    pxf_geometry geometry = {.boxes = &box, .box_count = 1};
    assert_ok(locate("rotate(30) | rotate(-30)", &geometry));
    assert_near(box.x1 - box.x0, 20, 1e-9);
    assert_near(box.y1 - box.y0, 10, 1e-9);
}

/* A pixel of the mask names the source pixel whose centre, as a point, goes there. */
SUITE_CASE(masks_boxes_and_points_follow_a_lens, CORE)
{
    static const char text[] = "flip | undistort([70, 70, 50, 30], [0.3, 0, 0.01, 0]) | pad(3, 2)";
    const pxf_image shape = TEST_SHAPE(100, 60, PXF_U8, PXF_GRAY_ALPHA);
    test_image mask = test_image_create(shape, TEST_PACKED);
    for (int32_t i = 0; i < 2 * shape.width * shape.height; i++) {
        const int32_t x = i / 2 % shape.width, y = i / 2 / shape.width;
        test_set_sample(&mask.image, x, y, i % 2, i % 2 ? y : x);
    }
    pxf_chain *for_masks = mask_chain(text, (const double[4]){255, 255});
    test_image moved = suite_result(for_masks, &mask.image, PXF_U8);
    pxf_box box = {5, 4, 90, 50}, wanted = {INFINITY, INFINITY, 0, 0};
    pxf_point *points = test_keep(sizeof *points * moved.image.width * moved.image.height);
    const int32_t width = moved.image.width, count = width * moved.image.height;
    for (int32_t i = 0; i < count; i++)
        points[i] = (pxf_point){test_sample(&moved.image, i % width, i / width, 0) + 0.5,
                                test_sample(&moved.image, i % width, i / width, 1) + 0.5};
    bool *is_inside = test_keep(count), *kept = test_keep(count);
    for (int32_t i = 0; i < count; i++)
        is_inside[i] = points[i].x > box.x0 && points[i].x < box.x1 && points[i].y > box.y0 &&
                       points[i].y < box.y1;
    pxf_geometry geometry = {
        .boxes = &box, .box_count = 1, .points = points, .points_kept = kept, .point_count = count};
    assert_ok(locate(text, &geometry));
    for (int32_t i = 0; i < count; i++) {
        const int32_t x = i % width, y = i / width;
        if (!is_inside[i])
            continue;
        assert_true(kept[i] && hypot(points[i].x - x - 0.5, points[i].y - y - 0.5) < 0.75);
        wanted = (pxf_box){fmin(wanted.x0, x), fmin(wanted.y0, y), fmax(wanted.x1, x + 1),
                           fmax(wanted.y1, y + 1)};
    }
    assert_true(fabs(box.x0 - wanted.x0) < 0.6 && fabs(box.y0 - wanted.y0) < 0.6);
    assert_true(fabs(box.x1 - wanted.x1) < 0.6 && fabs(box.y1 - wanted.y1) < 0.6);
    assert_true(isnan(geometry.matrix[0][0]));
    test_image_destroy(&mask);
    test_image_destroy(&moved);
    pxf_chain_destroy(for_masks);
}

/* This lens reaches no farther than 15.4 pixels from its centre. */
SUITE_CASE(a_point_beyond_the_fold_of_a_lens_is_lost, CORE)
{
    pxf_point points[] = {{50.5 + 15, 30.5}, {50.5 + 16, 30.5}};
    bool kept[2];
    pxf_geometry geometry = {.points = points, .points_kept = kept, .point_count = 2};
    assert_ok(locate("undistort([40, 40, 50, 30], [-1, 0, 0, 0])", &geometry));
    assert_true(kept[0] && !kept[1]);
    assert_near(points[0].x, 50.5 + 20, 1e-6);
}

SUITE_CASE(what_cannot_be_followed_is_refused, CORE)
{
    pxf_box backwards = {5, 5, 1, 9};
    assert_fails(locate("remap($rgba, scale=9)", &(pxf_geometry){0}), PXF_ERROR_CHAIN,
                 "cannot follow");
    assert_int_equal(locate("stack($input)", &(pxf_geometry){0}), PXF_ERROR_CHAIN);
    assert_non_null(strstr(test_error.message, "cannot follow"));
    assert_int_equal(locate("$rgba | flip", &(pxf_geometry){0}), PXF_ERROR_CHAIN);
    assert_non_null(strstr(test_error.message, "made from $rgba"));
    assert_int_equal(locate("flip", &(pxf_geometry){.boxes = &backwards, .box_count = 1}),
                     PXF_ERROR_ARGUMENT);
    assert_int_equal(locate("flip", &(pxf_geometry){.point_count = 1}), PXF_ERROR_ARGUMENT);
    assert_int_equal(locate("flip", NULL), PXF_ERROR_ARGUMENT);
    assert_int_equal(pxf_chain_keep_geometry(NULL, NULL, NULL), PXF_ERROR_ARGUMENT);

    pxf_chain *chain = mask_chain("pad(1)", (const double[4]){256});
    pxf_image shape = TEST_SHAPE(4, 4, PXF_U8, PXF_GRAY);
    assert_int_equal(pxf_chain_output(chain, &shape, &shape, &test_error), PXF_ERROR_ARGUMENT);
    assert_non_null(strstr(test_error.message, "cannot hold"));
    pxf_chain_destroy(chain);
}

SUITE_CASE(a_clone_stays_a_chain_for_masks, CORE)
{
    pxf_chain *chain = mask_chain("invert | pad(1, 0, 0, 0, white)", (const double[4]){-7}), *clone;
    assert_ok(pxf_chain_clone(chain, NULL, &clone, &test_error));
    int16_t label = 300, made[2];
    pxf_image mask = TEST_SHAPE(1, 1, PXF_I16, PXF_GRAY), result = mask;
    mask.data = &label;
    result.data = made;
    result.width = 2;
    assert_ok(pxf_chain_run(clone, &mask, &result, &test_error));
    assert_true(made[0] == -7 && made[1] == 300);
    pxf_chain_destroy(chain);
    pxf_chain_destroy(clone);
}
