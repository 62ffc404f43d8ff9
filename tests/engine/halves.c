/* Every code of the 16-bit types, and every tie between two floats of 16 bits. */
#include "suite/suite.h"

#include <float.h>
#include <string.h>

enum { SIDE = 256, CODES = SIDE * SIDE };

/* RGBA keeps a GPU's loads and stores at whole words, where both halves of each are tried. */
static pxf_image shape_of(pxf_type type, int32_t rows)
{
    return TEST_SHAPE(SIDE / 4, rows, type, PXF_RGBA);
}

static test_image every_code(pxf_type type)
{
    test_image image = test_image_create(shape_of(type, SIDE), TEST_PACKED);
    for (int32_t code = 0; code < CODES; code++)
        ((uint16_t *)image.image.data)[code] = (uint16_t)code;
    return image;
}

static bool is_same(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

typedef struct type_row {
    const char *chain; /* names the case */
    suite_tier tier;
    pxf_type type;
} type_row;

static const type_row half_rows[] = {{"f16", CORE, PXF_F16}, {"bf16", CORE, PXF_BF16}};

static void every_code_is_read(const void *data)
{
    const pxf_type type = ((const type_row *)data)->type;
    test_image input = every_code(type), output = suite_result_of("", &input.image, PXF_F32);
    for (int32_t code = 0; code < CODES; code++) {
        double got = ((float *)output.image.data)[code],
               wanted = test_half_value(type, (uint16_t)code);
        if (!is_same(got, wanted))
            test_fail("%s code %#x is read as %a, not %a", pxf_type_name(type), code, got, wanted);
    }
    test_image_destroy(&input);
    test_image_destroy(&output);
}
SUITE_TABLE(every_code_is_read, half_rows)

/* For each code: its value, the tie with the next away from zero, and the floats beside that tie.
 */
enum { PROBES = 4 };

static void fill_probes(pxf_type type, float *probes)
{
    static const uint32_t wild[] = {0x7f800001, 0xff800001, 0x7fffffff, 0xffffffff, 0x7f7fffff,
                                    0xff7fffff, 0x00000001, 0x80000001, 0x47800000, 0x4f000000};
    size_t unused = 0;
    for (int32_t code = 0; code < CODES; code++, probes += PROBES) {
        const double value = test_half_value(type, (uint16_t)code);
        probes[0] = (float)value;
        if (!isfinite(value)) {
            for (int i = 1; i < PROBES; i++)
                memcpy(&probes[i], &wild[unused++ % TEST_COUNT(wild)], sizeof(float));
            continue;
        }
        probes[1] = (float)(value + copysign(test_half_spacing(type, value) / 2, value));
        probes[2] = nextafterf(probes[1], -FLT_MAX);
        probes[3] = nextafterf(probes[1], FLT_MAX);
    }
}

static void every_tie_goes_to_even(const void *data)
{
    const pxf_type type = ((const type_row *)data)->type;
    test_image input = test_image_create(shape_of(PXF_F32, SIDE * PROBES), TEST_PACKED);
    const float *probes = input.image.data;
    fill_probes(type, input.image.data);
    test_image output = suite_result_of("", &input.image, type);
    for (int32_t i = 0; i < CODES * PROBES; i++) {
        uint16_t got = ((uint16_t *)output.image.data)[i], wanted = test_half_code(type, probes[i]);
        if (!is_same(test_half_value(type, got), test_half_value(type, wanted)))
            test_fail("%a is stored as %s code %#x, not %#x", probes[i], pxf_type_name(type), got,
                      wanted);
    }
    test_image_destroy(&input);
    test_image_destroy(&output);
}
SUITE_TABLE(every_tie_goes_to_even, half_rows)

/* The other cases trust these functions, so they are held to codes that the standards give. */
SUITE_CASE(the_reference_knows_its_halves, CORE)
{
    static const struct {
        pxf_type type;
        uint16_t code;
        double value;
    } known[] = {
        {PXF_F16, 0x3c00, 1},          {PXF_F16, 0xc000, -2},        {PXF_F16, 0x7bff, 65504},
        {PXF_F16, 0x0001, 0x1p-24},    {PXF_F16, 0x0400, 0x1p-14},   {PXF_F16, 0x7c00, INFINITY},
        {PXF_BF16, 0x3f80, 1},         {PXF_BF16, 0x4049, 3.140625}, {PXF_BF16, 0x0001, 0x1p-133},
        {PXF_BF16, 0xff80, -INFINITY},
    };
    for (size_t i = 0; i < TEST_COUNT(known); i++) {
        assert_true(test_half_value(known[i].type, known[i].code) == known[i].value);
        assert_int_equal(test_half_code(known[i].type, known[i].value), known[i].code);
    }
    assert_int_equal(test_half_code(PXF_F16, 2049), 0x6800);
    assert_int_equal(test_half_code(PXF_F16, 2051), 0x6802);
    assert_int_equal(test_half_code(PXF_F16, 65519.9), 0x7bff);
    assert_int_equal(test_half_code(PXF_F16, 65520), 0x7c00);
}

SUITE_CASE(int16_spans_zero_to_one, CORE)
{
    test_image input = every_code(PXF_I16), real = suite_result_of("", &input.image, PXF_F32);
    test_image back = suite_result_of("", &real.image, PXF_I16);
    const float *values = real.image.data;
    for (int32_t code = 0; code < CODES; code++)
        assert_near(values[code], ((int16_t)code + 32768) / 65535.0, 2e-7);
    assert_true(values[0x8000] == 0 && values[0x7fff] == 1);
    assert_memory_equal(back.image.data, input.image.data, CODES * sizeof(int16_t));
    test_image_destroy(&input);
    test_image_destroy(&real);
    test_image_destroy(&back);
}
