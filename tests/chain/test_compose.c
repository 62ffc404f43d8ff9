/* `blend`, `stack` and `merge` on samples whose results are known. */
#include "chain/chains.h"

#include <math.h>

static void assert_refused(const char *text, const char *words, const char *culprit)
{
    pxf_chain *chain = chain_of(text);
    assert_fails(
        pxf_chain_output(chain, &TEST_SHAPE(4, 3, PXF_U8, PXF_RGB), &(pxf_image){0}, &test_error),
        PXF_ERROR_CHAIN, words);
    assert_caret(culprit);
    pxf_chain_destroy(chain);
}

static void modes_have_their_limits(void **state)
{
    (void)state;
    static const struct {
        const char *mode;
        float above, wanted[5];
    } cases[] = {
        {"color_dodge", 1, {0, 0, 1, 1, 1}},
        {"color-dodge", 0.5F, {0, 0, 0.5F, 1, 1}},
        {"color_dodge", 3, {0, 0, 1, 1, 1}},
        {"color_burn", 0, {0, 0, 0, 1, 1}},
        {"color_burn", -2, {0, 0, 0, 1, 1}},
        {"soft-light", 1, {-32, 0, 0.5F, 1, 2}},
        {"divide", 0, {0, 0, 1, 1, 1}},
        {"divide", -2, {0.5F, 0, -0.125F, -0.5F, -2}},
        {"subtract", 1, {-2, -1, -0.75F, 0, 3}},
        {"hue", 0.5F, {0, 0, 0.25F, 1, 1}},
        {"luminosity", 0.5F, {0.5F, 0.5F, 0.5F, 0.5F, 0.5F}},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        assert_floats(chain_apply(test_format("$top = expr('v = %g'); blend($top, %s)",
                                              cases[i].above, cases[i].mode),
                                  FLOATS(5, 1, PXF_GRAY, -1, 0, 0.25F, 1, 4)),
                      floats_of(5, 1, PXF_GRAY, cases[i].wanted));
    assert_floats(chain_apply("$top = fill(red); blend($top, color)",
                              FLOATS(3, 1, PXF_GRAY, 0.15F, 0.65F, 2)),
                  FLOATS(3, 1, PXF_RGB, 0.5F, 0, 0, 1, 0.5F, 0.5F, 1, 1, 1));
}

static void add_and_subtract_take_an_opacity_above_1(void **state)
{
    (void)state;
    assert_floats(chain_apply("k = 1.5; blend($input, add, opacity=k)", FLOATS(1, 1, PXF_GRAY, 2)),
                  FLOATS(1, 1, PXF_GRAY, 5));
    assert_floats(chain_apply("$top = flatten | expr('v = 1'); blend($top, subtract, 3)",
                              FLOATS(2, 1, PXF_GRAY_ALPHA, 4, 1, 4, 0.5F)),
                  FLOATS(2, 1, PXF_GRAY_ALPHA, 1, 1, 2, 1));
    assert_mistake("blend($input, screen, opacity=1.5)", "from 0 to 1, not 1.5; only add", "1.5");
}

static void gravity_anchors_the_offset(void **state)
{
    (void)state;
    static const struct {
        const char *place;
        int x, y;
    } cases[] = {
        {"x=1", 1, 0},
        {"gravity=center", 1, 1},
        {"gravity=center, x=1, y=-1", 2, 0},
        {"gravity=top", 1, 0},
        {"gravity=right, x=1", 2, 1},
        {"gravity=bottom_left, y=1", 0, 1},
        {"gravity=bottom-right", 3, 2},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        float wanted[12] = {0};
        wanted[cases[i].y * 4 + cases[i].x] = 1;
        assert_floats(chain_apply(test_format("$dot = crop(0, 0, 1, 1) | invert; blend($dot, %s)",
                                              cases[i].place),
                                  floats_of(4, 3, PXF_GRAY, (float[12]){0})),
                      floats_of(4, 3, PXF_GRAY, wanted));
    }
}

static void a_mask_follows_the_picture_of_its_size(void **state)
{
    (void)state;
    const pxf_image input = FLOATS(3, 1, PXF_GRAY, 0.5F, 2, -1);
    assert_floats(chain_apply("$top = expr('v = 10 / (x < 2)'); blend($top, mask=$input)", input),
                  FLOATS(3, 1, PXF_GRAY, 5.25F, 10, -1));
    assert_floats(chain_apply("$m = crop(width=2); $top = $m | expr('v = 10');"
                              "blend($top, x=1, mask=$m)",
                              input),
                  FLOATS(3, 1, PXF_GRAY, 0.5F, 6, 10));
    assert_refused("$a = crop(1); $m = crop(2); blend($a, mask=$m)",
                   "is 2x3, and must have the image's size, 4x3, or the top image's, 3x3", "$m");
    assert_refused("$m = crop(2); blend($input, mask=$m)", "must have the image's size", "$m");
}

static void stack_copies_samples(void **state)
{
    (void)state;
    const pxf_image input = FLOATS(2, 1, PXF_GRAY, INFINITY, 3);
    assert_floats(chain_apply("crop(1) | invert | stack($input)", input),
                  FLOATS(3, 1, PXF_GRAY, -2, INFINITY, 3));
    assert_floats(chain_apply("$f = flip; invert | stack($f, $input, $f, axis=vertical)", input),
                  FLOATS(2, 3, PXF_GRAY, 3, INFINITY, INFINITY, 3, 3, INFINITY));
    assert_floats(
        chain_apply("$c = crop(1) | fill([1, 0, 0, 0]); stack(pictures=[$c, $input])", input),
        FLOATS(3, 1, PXF_RGBA, 1, 0, 0, 0, INFINITY, INFINITY, INFINITY, 1, 3, 3, 3, 1));
    assert_refused("$a = crop(0, 1); stack($input, $input, $a)",
                   "is 4x2, and must have the height of the first, which is 4x3", "$a");
    assert_refused("crop(1) | stack($input, axis=vertical)", "the width of the image", "$input");
    assert_refused("$wide = pad(9000000); stack($wide, $wide)", "the limits are", "stack");
    assert_mistake("stack($a, $b, vertical)", "write axis=vertical", "vertical");
    assert_mistake("stack([])", "no pictures", "[]");
}

static void merge_takes_a_channel_of_each(void **state)
{
    (void)state;
    const pxf_image input = FLOATS(1, 1, PXF_RGBA, 1, 2, 3, 0.5F);
    const char *names = "$r = channels(r); $b = channels(b); $i = invert;";
    assert_floats(chain_apply(test_format("%s merge($b, $r, $b)", names), input),
                  FLOATS(1, 1, PXF_RGB, 3, 1, 3));
    assert_floats(chain_apply(test_format("%s merge($input, $i, $i, $i)", names), input),
                  FLOATS(1, 1, PXF_RGBA, 1, -1, -2, 0.5F));
    assert_floats(chain_apply(test_format("%s merge($b, $r)", names), input),
                  FLOATS(1, 1, PXF_GRAY_ALPHA, 3, 1));
    assert_floats(chain_apply(test_format("%s exposure(1) | merge($r)", names), input),
                  FLOATS(1, 1, PXF_RGBA, 2, 4, 6, 1));
    assert_refused("$a = crop(1); merge($input, $a, $input)", "the size of the first", "$a");
    assert_mistake("merge($a, $b, $c, $d, $e)", "too many pictures", "$e");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(modes_have_their_limits),
        cmocka_unit_test(add_and_subtract_take_an_opacity_above_1),
        cmocka_unit_test(gravity_anchors_the_offset),
        cmocka_unit_test(a_mask_follows_the_picture_of_its_size),
        cmocka_unit_test(stack_copies_samples),
        cmocka_unit_test(merge_takes_a_channel_of_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
