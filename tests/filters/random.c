/* Seeded random chains of all the filters, at random sizes, types, layouts and strides. */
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
    const char *text;
    ref_image wanted = {0};
    do {
        ref_image_destroy(&wanted);
        text = suite_random_chain(&random, &input.image, test_random_int(&random, 2, 6));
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
    suite_check_tiles(chain, text, &input.image, &output.image, random.state);
    pxf_chain_destroy(chain);
    ref_image_destroy(&wanted);
    test_image_destroy(&input);
    test_image_destroy(&output);
}

SUITE_CASES(random_chains)
{
    for (int32_t i = 0; i < suite.chains; i++) {
        const char *name = test_format("%05d", i);
        suite_add(name, CORE, random_chain, name);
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
        if (strcmp(filter->name, "kernel") != 0 &&
            !strstr(drawn, test_format("| %s(", filter->name)) &&
            !strstr(drawn, test_format("| %s |", filter->name)))
            test_fail("no random chain has %s", filter->name);
}
