/* Reading .cube files, and what their tables mean. */
#include "chain/chains.h"
#include "filters/cube.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Red is 1 at white alone; green and blue are each other's input. */
#define LATTICE "0 0 0\n0 0 0\n0 0 1\n0 0 1\n0 1 0\n0 1 0\n0 1 1\n1 1 1\n"

static const char *lut_of(const char *content)
{
    return test_format("lut('%s')", test_write_text(test_temp_path("table.cube"), content));
}

static void spellings_give_one_table(void **state)
{
    (void)state;
    static const char *const files[] = {
        "LUT_1D_SIZE 2\n0 0.5 1\n1 0.25 -1\n",
        "\xef\xbb\xbfLUT_1D_SIZE 2\r\n0 0.5 1\r\n1 0.25 -1",
        "LUT_1D_SIZE 2\r0 0.5 1\r1 0.25 -1\r\r",
        "# caf\xe9\n\nTITLE \"a # 1 2 3\"\n  LUT_1D_SIZE\t2 # two\n+0\t.5  1.\n# on\n1e0 25E-2 "
        "-1#\n",
        "DOMAIN_MAX 1 1 1\nLUT_IN_VIDEO_RANGE\nLUT_1D_SIZE 2\nDOMAIN_MIN 0 0 0\n0 0.5 1\n1 0.25 "
        "-1\n",
    };
    for (size_t i = 0; i < TEST_COUNT(files); i++)
        assert_floats(chain_apply(lut_of(files[i]), FLOATS(1, 1, PXF_RGBA, 0.5F, 1, 0.25F, 0.5F)),
                      FLOATS(1, 1, PXF_RGBA, 0.5F, 0.25F, 0.5F, 0.5F));
}

static void domains_scale_and_limit(void **state)
{
    (void)state;
    const char *lut =
        lut_of("LUT_1D_SIZE 3\nDOMAIN_MIN -1 0 0\nDOMAIN_MAX 1 4 1\n1 1 1\n2 2 2\n4 4 4\n");
    assert_floats(chain_apply(lut, FLOATS(2, 1, PXF_RGB, 0.5F, 1, 1, -9, INFINITY, NAN)),
                  FLOATS(2, 1, PXF_RGB, 3, 1.5F, 4, 1, 4, 1));
    assert_floats(chain_apply(lut, FLOATS(1, 1, PXF_GRAY, 0)), FLOATS(1, 1, PXF_GRAY, 1.299F));
}

/* Tetrahedra make red the least of the three; trilinear weights would make it their product. */
static void lattices_are_tetrahedral(void **state)
{
    (void)state;
    static const float points[][3] = {
        {.2F, .5F, .9F}, {.2F, .9F, .5F}, {.5F, .2F, .9F}, {.5F, .9F, .2F}, {.9F, .2F, .5F},
        {.9F, .5F, .2F}, {.5F, .5F, .5F}, {.5F, .5F, 1},   {1, .5F, .5F},   {1, 1, 1}};
    const char *lut = lut_of("LUT_3D_SIZE 2\n" LATTICE);
    for (size_t i = 0; i < TEST_COUNT(points); i++) {
        const float *p = points[i];
        assert_floats(chain_apply(lut, floats_of(1, 1, PXF_RGB, p)),
                      FLOATS(1, 1, PXF_RGB, fminf(p[0], fminf(p[1], p[2])), p[2], p[1]));
    }
}

static void curves_come_before_a_lattice(void **state)
{
    (void)state;
    const char *lut =
        lut_of("LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 10\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 2\n"
               "2 0 0\n0 1 2\n" LATTICE);
    assert_floats(chain_apply(lut, FLOATS(1, 1, PXF_GRAY, 8)),
                  FLOATS(1, 1, PXF_RGB, 0.2F, 0.8F, 0.4F));
}

static void damage_names_the_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "table.cube:1: there is no LUT_1D_SIZE"},
        {"# a\n0 0 0\n", "table.cube:2: LUT_1D_SIZE or LUT_3D_SIZE must come before"},
        {"LUT_3D_SIZE 257\n", ":1: the size must be a whole number from 2 to 256"},
        {"LUT_1D_SIZE 1\n", "from 2 to 65536"},
        {"LUT_1D_SIZE 2.5\n", "whole number"},
        {"LUT_1D_SIZE 2\nLUT_1D_SIZE 3\n", ":2: the size is given twice"},
        {"LUT_3D_SIZE 256\r\n0 0 0\r\n", ":2: the file ends after 1 of its 16777216 rows"},
        {"LUT_1D_SIZE 2\n" LATTICE, ":4: there are more than the 2 rows"},
        {"LUT_1D_SIZE 2\n0 0\n", ":2: expected a number, not the end of the line"},
        {"LUT_1D_SIZE 2\n0 0 0 0\n", ":2: expected the end of the line, not '0'"},
        {"LUT_1D_SIZE 2\n0 0 0\nnan 1 1\n", ":3: expected a number, not 'nan'"},
        {"LUT_1D_SIZE 2\n0 0 1e99\n", ":2: expected a number within"},
        {"LUT_1D_SIZE 2\n0,5 0 0\n", "a decimal point"},
        {"LUT_1D_SIZE 2\nDOMAIN_MIN 0 1 0\n0 0 0\n1 1 1\n", "minimum must be below its maximum"},
        {"LUT_1D_SIZE 2\nDOMAIN_MX 2 2 2\n", ":2: expected a .cube keyword"},
        {"\xff\xfeL", "UTF-16"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        assert_fails(chain_try(lut_of(cases[i][0])), PXF_ERROR_FORMAT, cases[i][1]);
}

static void every_cut_is_refused(void **state)
{
    (void)state;
    static const char whole[] = "TITLE \"t\"\r\nLUT_3D_SIZE 2\n" LATTICE;
    for (size_t length = 1; length < sizeof whole; length++) {
        char *bytes = malloc(length);
        test_require(bytes);
        memcpy(bytes, whole, length);
        pxf_arena arena = {0};
        pxf_cube cube;
        pxf_status status = pxf_cube_parse(bytes, length, "cut", &arena, &cube, NULL);
        pxf_arena_free(&arena);
        free(bytes);
        assert_int_equal(status, length < strlen(whole) - 1 ? PXF_ERROR_FORMAT : PXF_OK);
    }
}

static void public_samples_read(void **state)
{
    (void)state;
    const char *curves = test_format("lut('%s')", test_sample_path("lut/iridas_1d.cube"));
    assert_floats(chain_apply(curves, FLOATS(1, 1, PXF_RGB, 0, 1.125F, 1)),
                  FLOATS(1, 1, PXF_RGB, 0.4F, -0.95F, 3.2F));
    const char *lattice = test_format("lut('%s')", test_sample_path("lut/Colour_Correct.cube"));
    assert_floats(chain_apply(lattice, FLOATS(1, 1, PXF_RGB, 1, 0, 0)),
                  FLOATS(1, 1, PXF_RGB, 1.196841F, -0.053117F, -0.053117F));
    const char *domain = test_format("lut('%s')", test_sample_path("lut/eotf_sRGB_3D.cube"));
    assert_floats(chain_apply(domain, FLOATS(1, 1, PXF_RGB, -0.1F + 1.6F * 3 / 7, -0.15F, -1)),
                  FLOATS(1, 1, PXF_RGB, 0.3021264F, -0.0116099F, -0.0154799F));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_give_one_table), cmocka_unit_test(domains_scale_and_limit),
        cmocka_unit_test(lattices_are_tetrahedral), cmocka_unit_test(curves_come_before_a_lattice),
        cmocka_unit_test(damage_names_the_line),    cmocka_unit_test(every_cut_is_refused),
        cmocka_unit_test(public_samples_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
