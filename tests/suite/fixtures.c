#include "suite/suite.h"

#include <stdio.h>
#include <string.h>

/* The placements within each of these give a GPU the same program. */
typedef enum arrangement { PACKED, PLANAR, STRIDED } arrangement;

static const struct {
    pxf_type input, output;
    pxf_layout layout;
    arrangement from, to;
} formats[FORMATS] = {
    [RGB8] = {PXF_U8, PXF_U8, PXF_RGB, PACKED, PACKED},
    [BGRA8] = {PXF_U8, PXF_U8, PXF_BGRA, PACKED, PACKED},
    [GRAY8] = {PXF_U8, PXF_U8, PXF_GRAY, PACKED, PACKED},
    [RGBA16] = {PXF_U16, PXF_U16, PXF_RGBA, PACKED, PACKED},
    [RGB_FLOAT] = {PXF_F32, PXF_F32, PXF_RGB, PACKED, PACKED},
    [BGRA_FLOAT] = {PXF_F32, PXF_F32, PXF_BGRA, PACKED, PACKED},
    [GRAY_ALPHA_FLOAT_TO_8] = {PXF_F32, PXF_U8, PXF_GRAY_ALPHA, PACKED, PACKED},
    [RGBX8_TO_16] = {PXF_U8, PXF_U16, PXF_RGBX, PACKED, PACKED},
    [GRAY16_TO_FLOAT] = {PXF_U16, PXF_F32, PXF_GRAY, PACKED, PACKED},
    [BGR8_TO_FLOAT] = {PXF_U8, PXF_F32, PXF_BGR, PACKED, PACKED},
    [BGRX16_TO_8] = {PXF_U16, PXF_U8, PXF_BGRX, PACKED, PACKED},
    [RGB8_TO_F16_PLANES] = {PXF_U8, PXF_F16, PXF_RGB, PACKED, PLANAR},
    [F16_PLANES_TO_STRIDED_I16] = {PXF_F16, PXF_I16, PXF_BGRA, PLANAR, STRIDED},
    [STRIDED_I16_TO_BF16] = {PXF_I16, PXF_BF16, PXF_RGB, STRIDED, PACKED},
};

pxf_image suite_input_shape(suite_format format, int32_t width, int32_t height)
{
    return TEST_SHAPE(width, height, formats[format].input, formats[format].layout);
}

pxf_type suite_output_type(suite_format format)
{
    return formats[format].output;
}

static test_placement pick(arrangement kind, int number)
{
    static const test_placement planar[] = {TEST_PLANAR, TEST_PLANAR_ODD, TEST_FORTRAN};
    static const test_placement strided[] = {TEST_CHANNELS_REVERSED, TEST_EVERY_OTHER,
                                             TEST_MIRRORED,          TEST_TRANSPOSED,
                                             TEST_SOME_BANDS,        TEST_SCATTERED};
    return kind == PLANAR    ? planar[(size_t)number % TEST_COUNT(planar)]
           : kind == STRIDED ? strided[(size_t)number % TEST_COUNT(strided)]
                             : (test_placement)(number % TEST_PLACEMENTS);
}

suite_places suite_places_for(suite_format format, int variant)
{
    return (suite_places){pick(formats[format].from, variant / 2),
                          pick(formats[format].to, variant / 2 + variant / 8)};
}

uint64_t suite_seed(const char *text, int number)
{
    test_random random = {suite.seed};
    for (; *text; text++)
        random.state = test_random_bits(&random) + (unsigned char)*text;
    return test_random_bits(&random) + (uint64_t)number;
}

static void paint_patch(const pxf_image *image, test_random *random, int first, int last,
                        double sample)
{
    int32_t width = (image->width + 1) / 4, height = (image->height + 1) / 4;
    int32_t left = test_random_int(random, 0, image->width - width);
    int32_t top = test_random_int(random, 0, image->height - height);
    for (int32_t y = top; y < top + height; y++)
        for (int32_t x = left; x < left + width; x++)
            for (int c = first; c <= last; c++)
                test_set_sample(image, x, y, c,
                                isnan(sample) ? test_random_real(random, -0.5, 2) : sample);
}

void suite_fill_patchy(const pxf_image *image, uint64_t seed)
{
    test_fill_random(image, seed);
    if (test_is_yuv(image->layout))
        return;
    test_random random = {~seed};
    int last_colour = test_channels(image->layout) < 3 ? 0 : 2;
    double top = test_type_max(image->type);
    if (test_is_float(image->type))
        paint_patch(image, &random, 0, last_colour, NAN);
    for (int full = 0; full <= 1; full++) {
        paint_patch(image, &random, 0, last_colour, full * top);
        if (test_has_alpha(image->layout))
            paint_patch(image, &random, last_colour + 1, last_colour + 1, full * top);
    }
}

static const pxf_image *bound_image(const char *name)
{
    static struct {
        const char *name;
        int32_t width, height;
        pxf_type type;
        pxf_layout layout;
        test_image made;
    } images[] = {
        {"rgba", 40, 30, PXF_U8, PXF_BGRA, {.bytes = 0}},
        {"rgb", 150, 70, PXF_U16, PXF_RGB, {.bytes = 0}},
        {"gray", 23, 17, PXF_F32, PXF_GRAY, {.bytes = 0}},
        {"gray_alpha", 9, 50, PXF_U8, PXF_GRAY_ALPHA, {.bytes = 0}},
    };
    size_t i = 0;
    while (strcmp(name, images[i].name) != 0)
        test_require(++i < TEST_COUNT(images));
    if (!images[i].made.block) {
        images[i].made = test_image_create(
            TEST_SHAPE(images[i].width, images[i].height, images[i].type, images[i].layout),
            (test_placement)i);
        suite_fill_patchy(&images[i].made.image, i);
    }
    return &images[i].made.image;
}

/* The identity with a random bump on each entry, so that any other interpolation shows. */
static void write_table(const char *path, int dimensions, int size, bool channels_alike,
                        const char *domain)
{
    FILE *file = fopen(path, "w");
    test_require(file);
    fprintf(file, "TITLE \"test\"\nLUT_%dD_SIZE %d\n%s", dimensions, size, domain);
    test_random random = {size};
    for (int i = 0; i < (dimensions == 1 ? size : size * size * size); i++) {
        int indices[3] = {i % size, i / size % size, i / size / size};
        double bump = 0;
        for (int c = 0; c < 3; c++) {
            if (c == 0 || !channels_alike)
                bump = test_random_real(&random, -0.6, 0.6);
            fprintf(file, "%.6f%c", ((dimensions == 1 ? i : indices[c]) + bump) / (size - 1),
                    c < 2 ? ' ' : '\n');
        }
    }
    test_require(fclose(file) == 0);
}

const ref_context *suite_context(void)
{
    static ref_context context = {.bound = bound_image};
    if (context.directory)
        return &context;
    const char *folder = context.directory = test_temp_folder();
    write_table(test_format("%s/cube.cube", folder), 3, 9, false, "");
    write_table(test_format("%s/wide.cube", folder), 3, 2, false,
                "DOMAIN_MIN -0.25 0 0.1\nDOMAIN_MAX 1.5 2 0.9\n");
    write_table(test_format("%s/curves.cube", folder), 1, 33, false,
                "DOMAIN_MIN 0 -0.5 0\nDOMAIN_MAX 1 1 2\n");
    write_table(test_format("%s/curve.cube", folder), 1, 1024, true, "");
    return &context;
}
