/* Trial runs that find the layout behind a pointer to lone samples. */
#include "kernels/probe.h"

#include "engine/chain.h"
#include "kernels/kernels.h"

#include <string.h>

#define XY "int x = get_global_id(0), y = get_global_id(1), i = y * width + x;\n"
#define INSIDE XY "if (x >= width || y >= height) return;\n"
#define INNER XY "if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;\n"
#define FLAT "int i = get_global_id(0), n = get_global_size(0);\n"
#define EACH(n) "for (int c = 0; c < " #n "; c++) "
#define PAIR "global const T *in, global T *out"
#define ONE "global T *out"

/* Such as "rgb gray: NOTICE". */
static const char *probe_file(pxf_device *device, const char *path, const char *type, int32_t width,
                              int32_t height)
{
    pxf_chain *chain;
    pxf_source source;
    pxf_entry entry;
    assert_ok(pxf_chain_create(device, "", NULL, &chain, &test_error));
    assert_ok(pxf_source_load(&source, &chain->resolver, path,
                              (const char *[]){test_format("T=%s", type), NULL}, NULL,
                              &test_error));
    assert_ok(
        pxf_entry_open(&entry, &source, &chain->resolver, NULL, (int32_t[3]){0}, &test_error));
    const pxf_roles roles = pxf_roles_choose(&entry, NULL, (pxf_roles){-1, -1});
    pxf_argument arguments[8] = {0};
    for (int32_t i = 0; i < entry.variable_count; i++) {
        arguments[i].shape = (pxf_image){.width = width, .height = height};
        if (pxf_variable_holds_pixels(&entry.variables[i]))
            assert_ok(
                pxf_variable_texel(&entry.variables[i], NULL, &arguments[i].shape, &test_error));
    }
    const pxf_launch launch = {.arguments = arguments,
                               .input = arguments[roles.input].shape,
                               .output = arguments[roles.output].shape};
    pxf_probe found, again;
    assert_ok(pxf_probe_layouts(&entry, &launch, roles, &found, &test_error));
    assert_ok(pxf_probe_layouts(&entry, &launch, roles, &again, &test_error));
    assert_true(again.input == found.input && again.output == found.output && !again.notice);
    const char *result =
        test_format("%s %s%s%s", pxf_layout_name(found.input), pxf_layout_name(found.output),
                    found.notice ? ":" : "", found.notice ? strstr(found.notice, "): ") + 2 : "");
    pxf_entry_close(&entry);
    pxf_source_free(&source);
    pxf_chain_destroy(chain);
    return result;
}

static const char *probe(const char *pointers, const char *body, const char *type, int32_t width,
                         int32_t height)
{
    const char *path =
        kernel_file("probed.cl", test_format("kernel void k(%s, int width, int height) {\n%s\n}\n",
                                             pointers, body));
    return probe_file(kernel_device("opencl"), path, type, width, height);
}

static void assert_starts(const char *text, const char *start, const char *body)
{
    if (strncmp(text, start, strlen(start)) != 0)
        test_fail("wanted \"%s\", and got \"%s\" for\n%s", start, text, body);
}

KERNEL_TEST(other_strides_are_found)
{
    static const char *const cases[][4] = {
        {PAIR, INSIDE EACH(3) "out[3 * i + c] = 255 - in[3 * i + c];", "uchar", "rgb rgb: "},
        {PAIR, INSIDE "out[i] = in[i];", "ushort", "gray gray: "},
        {PAIR, INSIDE "out[i] = (in[3 * i] + in[3 * i + 1] + in[3 * i + 2]) / 3;", "float",
         "rgb gray: trial runs show that it needs layout=rgbf, out_layout=grayf"},
        {PAIR, INSIDE "out[i] = in[4 * i + 1] > 128 ? 255 : 0;", "uchar", "rgba gray: "},
        {PAIR, INNER "out[i] = abs(in[i - 1] + in[i + width] - 2 * in[i]);", "uchar",
         "gray gray: "},
        {PAIR, FLAT "out[n - 1 - i] = in[i];", "uchar", "gray gray: "},
        {PAIR, INSIDE "vstore4((uchar4)(vload3(i, in), 255), i, out);", "uchar", "rgb rgba: "},
        {ONE, FLAT "out[3 * i + 2] = 0;", "uchar", "rgb rgb: "},
        {ONE,
         "int i = get_global_id(1) * get_global_size(0) + get_global_id(0);\n"
         "out[i] = min(255, out[i] + 40);",
         "uchar", "gray gray: "},
        {ONE, "int i = get_global_id(1) * 64 + get_global_id(0);\n" EACH(3) "out[3 * i + c] /= 2;",
         "uchar", "rgb rgb: "},
        {"global const T *in, write_only image2d_t out",
         XY "write_imagef(out, (int2)(x, y), (float4)(in[i]));", "float", "gray rgba: "},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        assert_starts(probe(cases[i][0], cases[i][1], cases[i][2], 64, 48), cases[i][3],
                      cases[i][1]);
    assert_starts(probe(PAIR, cases[0][1], "uchar", 13, 7), "rgb rgb: ", "13x7");
    assert_starts(probe(PAIR, cases[0][1], "uchar", 1, 2), "rgb rgb: ", "1x2");
}

KERNEL_TEST(a_kernel_that_is_right_for_rgba_is_left_alone)
{
    static const char *const cases[][2] = {
        {PAIR, INSIDE EACH(3) "out[4 * i + c] = in[4 * i + c];"},
        {PAIR, INNER EACH(4) "out[4 * i + c] = in[4 * (i - width) + c];"},
        {ONE, INSIDE "if (x == y && y < 9) " EACH(4) "out[4 * i + c] = 255;"},
        {ONE, INSIDE "if (x < 0) out[i] = 0;"},
        {ONE, INSIDE "if (x > 8 && y > 8 && x < width - 8 && y < height - 8) out[4 * i] = 0;"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        assert_string_equal(probe(cases[i][0], cases[i][1], "uchar", 64, 48), "rgba rgba");
}

/* These touch the very bytes that gray or RGB would. */
KERNEL_TEST(the_top_of_an_rgba_picture_is_no_other_layout)
{
    static const char *const cases[][2] = {
        {PAIR, INSIDE "if (y < height / 4) " EACH(4) "out[4 * i + c] = in[4 * i + c];"},
        {ONE, INSIDE "if (y < height * 3 / 4) " EACH(4) "out[4 * i + c] ^= 255;"},
        {ONE, FLAT "if (i < n / 4) " EACH(4) "out[4 * i + c] ^= 255;"},
        {ONE, FLAT "if (i <= n * 3 / 4) " EACH(3) "out[4 * i + c] ^= 255;"},
        {PAIR, INSIDE EACH(4) "out[4 * i + c] = in[4 * (y / 4 * width + x) + c];"},
    };
    static const int32_t sizes[][2] = {{64, 48}, {13, 7}, {19, 17}, {21, 12}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        for (size_t k = 0; k < TEST_COUNT(sizes); k++)
            assert_starts(probe(cases[i][0], cases[i][1], "uchar", sizes[k][0], sizes[k][1]),
                          "rgba rgba", cases[i][1]);
}

KERNEL_TEST(what_no_layout_explains_gets_a_notice)
{
    assert_starts(probe(ONE, INSIDE EACH(2) "out[2 * i + c] ^= 255;", "uchar", 64, 48),
                  "rgba rgba: it writes only the first 50% of out", "a stride of 2");
    assert_starts(probe(ONE, XY EACH(3) "out[3 * (y * 4000 + x) + c] ^= 255;", "uchar", 64, 48),
                  "rgba rgba", "a width far beyond the buffer");
}

KERNEL_TEST(cuda_kernels_are_tried_too)
{
    const bool runs = kernel_use_cuda();
    const char *path = kernel_file(
        "probed.cu",
        "__global__ void k(const T *in, T *out, int width, int height) {\n"
        "  int x = blockIdx.x * blockDim.x + threadIdx.x;\n"
        "  int y = blockIdx.y * blockDim.y + threadIdx.y, i = y * width + x;\n"
        "  if (i == 0) printf(\"in a trial\\n\");\n"
        "  if (x < width && y < height) out[i] = (in[3 * i] + in[3 * i + 2]) / 2;\n}\n");
    assert_starts(probe_file(kernel_device("cuda"), path, "uchar", 64, 48),
                  runs ? "rgb gray: " : "rgba rgba", "CUDA");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_strides_are_found),
        cmocka_unit_test(a_kernel_that_is_right_for_rgba_is_left_alone),
        cmocka_unit_test(the_top_of_an_rgba_picture_is_no_other_layout),
        cmocka_unit_test(what_no_layout_explains_gets_a_notice),
        cmocka_unit_test(cuda_kernels_are_tried_too),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
