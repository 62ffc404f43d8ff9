/* Seeded random chains and graphs of all the filters, at random sizes, types, layouts and strides.
 */
#include "suite/suite.h"

#include <string.h>

static const pxf_type types[] = {PXF_U8,  PXF_U8,  PXF_U8,  PXF_U8,  PXF_U8,   PXF_U8, PXF_U16,
                                 PXF_U16, PXF_F32, PXF_F32, PXF_F16, PXF_BF16, PXF_I16};

static test_placement random_placement(test_random *random)
{
    if (test_random_chance(random, 0.7))
        return test_random_int(random, 0, TEST_PLACEMENTS - 1);
    return test_random_int(random, TEST_PLACEMENTS, TEST_ARRANGEMENTS - 1);
}

static pxf_image random_shape(test_random *random)
{
    bool tiny = test_random_chance(random, 0.15), wide = test_random_chance(random, 0.25);
    int32_t width = test_random_int(random, 1, tiny ? 9 : wide ? 330 : 80);
    int32_t height = test_random_int(random, 1, tiny ? 9 : wide ? 20 : 70);
    pxf_type type = test_random_pick(random, types);
    return TEST_SHAPE(width, height, type, test_random_int(random, PXF_RGB, PXF_GRAY_ALPHA));
}

/* The result's own shape, or one with another type or with room to spare. */
static pxf_image random_output(test_random *random, pxf_image shape, const ref_image *result)
{
    if (test_random_chance(random, 0.4))
        shape.type = test_random_pick(random, types);
    pxf_layout layout = test_random_int(random, PXF_RGB, PXF_GRAY_ALPHA);
    bool has_room = (test_channels(layout) >= 3 || result->colours == 1) &&
                    (test_has_alpha(layout) || !result->alpha);
    if (has_room && test_random_chance(random, 0.5))
        shape.layout = layout;
    return shape;
}

/* Most images with alpha are opaque, or nearly, and the CPU has a way of its own for those. */
static void make_opaque(test_random *random, const pxf_image *image)
{
    const int32_t spared = test_random_int(random, -image->height, image->height - 1);
    for (int32_t y = 0; y < image->height; y++)
        for (int32_t x = y == spared; x < image->width; x++)
            test_set_sample(image, x, y, test_channels(image->layout) - 1,
                            test_type_max(image->type));
}

/* A chain whose result hangs on rounding nearly everywhere would prove nothing. */
static bool is_decided(const ref_image *result)
{
    size_t count = (size_t)result->width * result->height * ref_channels(result), excused = 0;
    for (size_t i = 0; i < count; i++)
        excused += result->samples[i].slack > 1.0 / 255;
    return excused <= count / 4;
}

static void random_chain(const void *name)
{
    test_random random = {suite_seed(name, 0)};
    pxf_image shape = random_shape(&random);
    test_image input = test_image_create(shape, random_placement(&random));
    bool uniform = test_random_chance(&random, 0.6);
    (uniform ? test_fill_random : suite_fill_patchy)(&input.image, random.state);
    if (test_has_alpha(shape.layout) && test_random_chance(&random, 0.3))
        make_opaque(&random, &input.image);
    const bool straight = test_random_chance(&random, 0.35);
    const bool remembers = test_random_chance(&random, 0.4);
    const char *text;
    ref_image wanted = {0};
    do {
        ref_image_destroy(&wanted);
        text = straight ? suite_random_chain(&random, &input.image, test_random_int(&random, 2, 6))
                        : suite_random_graph(&random, &input.image, test_random_int(&random, 1, 4),
                                             remembers);
        wanted = ref_run(text, &input.image, suite_context());
    } while (!is_decided(&wanted));

    pxf_chain *chain = suite_chain(NULL, text);
    assert_ok(pxf_chain_output(chain, &input.image, &shape, &test_error));
    shape = random_output(&random, shape, &wanted);
    test_image output = test_image_create(shape, random_placement(&random));
    /* A crash would leave no other trace of the chain. */
    print_message("%s\n", suite_describe(text, &input.image, &output.image));
    suite_run(chain, &input.image, &output.image);
    suite_judge_against(&wanted, text, &input.image, &output.image, uniform);
    /* A frame stores what it is to remember, so it may round otherwise than a tile. */
    if (!(pxf_chain_uses(chain) & PXF_USES_PREVIOUS))
        suite_check_tiles(chain, text, &input.image, &output.image, random.state);
    pxf_chain_destroy(chain);
    ref_image_destroy(&wanted);
    test_image_destroy(&input);
    test_image_destroy(&output);
}

/* Each branch loads a frame's chroma for itself. The result is RGB, which pairs none of it. */
static void frame_graph(const void *name)
{
    test_random random = {suite_seed(name, 0)};
    pxf_image shape = random_shape(&random);
    shape.type = PXF_U8;
    shape.layout = test_random_int(&random, PXF_YUV420P, PXF_YUYV);
    test_image input = test_image_random(shape, TEST_ODD, random.state);
    const char *text;
    ref_image wanted = {0};
    do {
        ref_image_destroy(&wanted);
        text = suite_random_graph(&random, &input.image, test_random_int(&random, 1, 3), true);
        wanted = ref_run(text, &input.image, suite_context());
    } while (!is_decided(&wanted));
    test_image output = test_image_create(
        TEST_SHAPE(wanted.width, wanted.height, test_random_pick(&random, types), PXF_RGBA),
        TEST_ODD);
    print_message("%s\n", suite_describe(text, &input.image, &output.image));
    pxf_chain *chain = suite_chain(NULL, text);
    suite_run(chain, &input.image, &output.image);
    suite_judge_against(&wanted, text, &input.image, &output.image, false);
    pxf_chain_destroy(chain);
    ref_image_destroy(&wanted);
    test_image_destroy(&input);
    test_image_destroy(&output);
}

/* An image that the CPU cuts into columns as well as bands is too large for the reference. */
static void wide_graph(const void *name)
{
    test_random random = {suite_seed(name, 0)};
    pxf_image shape = random_shape(&random);
    shape.width = test_random_int(&random, 1200, 3000);
    shape.height = test_random_int(&random, 20, 60);
    test_image input = test_image_random(shape, TEST_ODD, random.state);
    if (test_has_alpha(shape.layout))
        make_opaque(&random, &input.image);
    const char *text =
        suite_random_graph(&random, &input.image, test_random_int(&random, 1, 4), false);
    print_message("%s\n", text);
    pxf_chain *chain = suite_chain(NULL, text);
    test_image output = suite_result(chain, &input.image, shape.type);
    suite_check_tiles(chain, text, &input.image, &output.image, random.state);
    if (output.image.width == shape.width && output.image.height == shape.height &&
        output.image.layout == shape.layout) {
        suite_run(chain, &input.image, &input.image);
        assert_same_pixels(&input.image, &output.image, test_format("%s in place", text));
    }
    pxf_chain_destroy(chain);
    test_image_destroy(&input);
    test_image_destroy(&output);
}

SUITE_CASES(random_chains)
{
    for (int32_t i = 0; i < suite.chains; i++) {
        const bool wide = suite.on_cpu && i % 16 == 0, frame = i % 16 == 8;
        const char *name = test_format("%s%05d", wide ? "wide " : frame ? "frame " : "", i);
        suite_add(name, CORE, wide ? wide_graph : frame ? frame_graph : random_chain, name);
    }
}

/* A new filter must join the reference and the random chains. */
SUITE_CASE(every_filter_is_drawn, CORE)
{
    test_random random = {1};
    const char *drawn = "";
    for (int i = 0; i < 250; i++)
        drawn = test_format("%s | %s", drawn,
                            suite_random_chain(&random, &TEST_SHAPE(70, 40, PXF_U8, PXF_RGB), 4));
    const pxf_filter_info *filter;
    for (int32_t i = 0; (filter = pxf_filter_at(i)); i++)
        if (strcmp(filter->name, "kernel") != 0 && strcmp(filter->name, "shader") != 0 &&
            (strcmp(filter->name, "text") != 0 || suite_has_text()) &&
            !strstr(drawn, test_format("| %s(", filter->name)) &&
            !strstr(drawn, test_format("| %s |", filter->name)))
            test_fail("no random chain has %s", filter->name);
}
