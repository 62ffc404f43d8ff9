/* What a chain is found to do to a picture, which decides what metadata stays true. */
#include "engine/steps.h"
#include "job/jobs.h"

enum { WIDTH = 60, HEIGHT = 40 };

static pxf_change change_of(const char *text, pxf_layout layout, int32_t orientation)
{
    pxf_device *device;
    pxf_chain *chain;
    pxf_change change;
    assert_ok(pxf_device_open("cpu", NULL, &device, &test_error));
    assert_ok(pxf_chain_create(device, text, NULL, &chain, &test_error));
    pxf_image shape = {.width = WIDTH, .height = HEIGHT, .layout = layout};
    assert_ok(pxf_chain_change(chain, &shape, &change, &test_error));
    pxf_change_complete(&change, orientation);
    pxf_chain_destroy(chain);
    pxf_device_close(device);
    return change;
}

static void kinds_follow_from_the_graph(void **state)
{
    (void)state;
    enum {
        SIZE = PXF_CHANGE_SIZE,
        FRAMING = PXF_CHANGE_FRAMING,
        VALUES = PXF_CHANGE_VALUES,
    };
    static const struct {
        const char *chain;
        uint32_t kinds;
        bool copies;
    } cases[] = {
        {"", 0, true},
        {"flip | flip", 0, true},
        {"flip(vertical)", FRAMING, true},
        {"crop(0, 0, 30, 20)", SIZE | FRAMING, true},
        {"rotate(90)", SIZE | FRAMING | PXF_CHANGE_AXES, true},
        {"resize(30, 10)", SIZE, false},
        {"resize(30, 10, method=nearest)", SIZE, true},
        {"crop(2, 2, 30, 20) | resize(60, 40)", FRAMING, false},
        {"blur(2)", VALUES, false},
        {"gamma(2.2) | resize(30, 20)", SIZE | VALUES, false},
        {"invert", VALUES, false},
        {"normalize", VALUES, false},
        {"expr(\"t = r; r = b; b = t\")", VALUES, false},
        {"gray", VALUES | PXF_CHANGE_CHANNELS, false},
        {"linear", VALUES | PXF_CHANGE_COLOUR_SPACE, false},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        for (int alpha = 0; alpha < 2; alpha++) {
            pxf_change change = change_of(cases[i].chain, alpha ? PXF_RGBA : PXF_RGB, 1);
            if (change.kinds != (cases[i].kinds | PXF_CHANGE_ENCODING) || !change.mapped ||
                change.copies != cases[i].copies || change.fills)
                test_fail("'%s', alpha %d: kinds %#x, copies %d", cases[i].chain, alpha,
                          change.kinds, change.copies);
        }
}

/* A bright spot lands where the matrix says that it does. */
static void the_matrix_follows_the_pixels(void **state)
{
    (void)state;
    static const char *const chains[] = {
        "flip | crop(3, 5, 50, 30)",
        "rotate(90) | flip(vertical)",
        "rotate(270) | resize(120, 120, method=linear) | flip | crop(7, 9, 100, 100)",
        "pad(7) | rotate(30)",
    };
    enum { X = 25, Y = 17 };
    pxf_image spot = job_image(
        (pxf_image){.width = WIDTH, .height = HEIGHT, .type = PXF_F32, .layout = PXF_GRAY});
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        int dx = i % WIDTH - X, dy = i / WIDTH - Y;
        ((float *)spot.data)[i] = (float)PXF_MAX(16 - dx * dx - dy * dy, 0);
    }
    for (size_t i = 0; i < TEST_COUNT(chains); i++) {
        pxf_image made = job_expected(&spot, chains[i]);
        size_t channels = made.layout == PXF_GRAY ? 1 : 2;
        double sum = 0, centre[2] = {0};
        for (int y = 0; y < made.height; y++)
            for (int x = 0; x < made.width; x++) {
                double value = ((float *)made.data)[(size_t)(y * made.width + x) * channels];
                sum += value;
                centre[0] += value * (x + 0.5);
                centre[1] += value * (y + 0.5);
            }
        pxf_change change = change_of(chains[i], PXF_GRAY, 1);
        assert_true(change.mapped);
        for (int axis = 0; axis < 2; axis++) {
            const double *row = change.matrix.at[axis];
            assert_near(row[0] * (X + 0.5) + row[1] * (Y + 0.5) + row[2], centre[axis] / sum, 0.02);
        }
    }
}

static void turning_upright_is_no_change_to_the_picture_as_shown(void **state)
{
    (void)state;
    static const char *const turns[] = {"",
                                        "flip",
                                        "rotate(180)",
                                        "flip(vertical)",
                                        "rotate(90) | flip",
                                        "rotate(90)",
                                        "rotate(270) | flip",
                                        "rotate(270)"};
    for (int32_t i = 0; i < 8; i++) {
        pxf_change change = change_of(turns[i], PXF_RGB, i + 1);
        assert_int_equal(change.upright_kinds, PXF_CHANGE_ENCODING);
        assert_int_equal(!!(change.kinds & PXF_CHANGE_FRAMING), i > 0);
        assert_int_equal(!!(change.kinds & PXF_CHANGE_AXES), i >= 4);
    }
}

static void a_border_is_a_fill(void **state)
{
    (void)state;
    pxf_change change = change_of("pad(2)", PXF_RGB, 1);
    assert_true(change.copies && change.fills);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kinds_follow_from_the_graph),
        cmocka_unit_test(the_matrix_follows_the_pixels),
        cmocka_unit_test(turning_upright_is_no_change_to_the_picture_as_shown),
        cmocka_unit_test(a_border_is_a_fill),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
