/* Kernels in OpenCL C. */
#include "kernels/kernels.h"

#include <string.h>

#define AT "int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
#define NEAREST "__constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;\n"

KERNEL_TEST(the_gaussian_example)
{
    kernel_device("opencl");
    kernel_example("blur.cl");
    assert_like("kernel('blur.cl')", "blur3", RGB8);
    assert_like("kernel('blur.cl')", "blur3", TEST_SHAPE(1, 1, PXF_U16, PXF_BGR));
    assert_like("kernel('blur.cl', repeat=3)", "blur3 | blur3 | blur3", RGBF);
    assert_like("kernel('blur.cl', sampler=border)", "blur3(edge=zero)", RGBF);
    assert_like("kernel('blur.cl')", "blur3 | channels(rgb)", TEST_SHAPE(9, 8, PXF_U8, PXF_GRAY));
    assert_null(strstr(kernel_log(), "notice"));
}

KERNEL_TEST(a_hard_coded_width_is_right_or_an_error)
{
    kernel_device("opencl");
    kernel_example("gray.cl");
    const char *step = "kernel('gray.cl', layout=bgr8)";
    assert_like(step, "gray(average) | channels(rgb)", TEST_SHAPE(1920, 1080, PXF_U8, PXF_RGB));
    assert_fails(kernel_try(step, TEST_SHAPE(64, 64, PXF_U8, PXF_RGB)), PXF_ERROR_KERNEL,
                 "gray.cl (gray): it wrote past the end of pixels, which holds 64x64");
    assert_fails(kernel_try(step, TEST_SHAPE(1280, 720, PXF_U8, PXF_RGB)), PXF_ERROR_KERNEL,
                 "past the end");
    assert_fails(kernel_try("kernel('gray.cl', layout=bgr8, size=[4, 4])", RGB8), PXF_ERROR_CHAIN,
                 "in place");
}

KERNEL_TEST(pointers_bind_by_order)
{
    kernel_device("opencl");
    kernel_file(
        "pointers.txt",
        "typedef struct { uchar r, g, b; } Pixel;\n"
        "typedef float real;\n"
        "__kernel void z_first(__global uchar4 *in, __global uchar4 *out) {\n"
        "    out[get_global_id(0)] = in[get_global_id(0)].zyxw;\n"
        "}\n"
        "__kernel void weigh(__global real *out, __global const Pixel *in,\n"
        "                    __constant float *weights, const unsigned int imgWidth) {\n"
        "    int i = get_global_id(1) * imgWidth + get_global_id(0);\n"
        "    out[i] = (in[i].r * weights[0] + in[i].g * weights[1] + in[i].b * weights[2]) / 255;\n"
        "}\n"
        "__kernel void add(__global float4 *a, __global float4 *b, __global float4 *sum) {\n"
        "    sum[get_global_id(0)] = a[get_global_id(0)] + b[get_global_id(0)];\n"
        "}\n"
        "typedef enum { PLAIN, SWAPPED } Mode;\n"
        "kernel void backwards(global uchar4 *to, global uchar4 *from, Mode mode) {\n"
        "    int i = get_global_id(0);\n"
        "    to[i] = mode == SWAPPED ? from[i].zyxw : from[i];\n"
        "}\n");
    assert_like("kernel('pointers.txt', entry=backwards, mode=1)", "channels(bgra)", RGBA8);
    assert_like("kernel('pointers.txt')", "channels(bgra)", RGBA8);
    assert_like(
        "kernel('pointers.txt', entry=weigh, out_layout=grayf, weights=[0.299, 0.587, 0.114])",
        "gray", RGB8);
    assert_like("kernel('pointers.txt', entry=add, b=$other)", "blend($other, add)", RGBF);
    assert_fails(kernel_try("kernel('pointers.txt', entry=sub)", RGB8), PXF_ERROR_CHAIN,
                 "it has z_first, weigh, add");
}

KERNEL_TEST(a_kernel_takes_pictures_and_arithmetic)
{
    kernel_device("opencl");
    kernel_file("mix.cl",
                "kernel void mixed(global const float4 *a, global const float4 *b,\n"
                "    global float4 *out, int width, int height, float part, int times) {\n"
                "  int x = get_global_id(0), y = get_global_id(1), i = y * width + x;\n"
                "  if (x < width && y < height) out[i] = a[i] + times * part * b[i];\n"
                "}");
    assert_like(
        "k = 0.2; $soft = blur(2); invert | kernel('mix.cl', b=$soft, part=2*k, times=0.8*1)",
        "$soft = blur(2); invert | blend($soft, add, 0.4)", RGBF);
    assert_like("$twice = kernel('mix.cl', b=previous($twice), part=1, times=1); "
                "kernel('mix.cl', b=$twice, part=1, times=1) | kernel('mix.cl', chance=0)",
                "expr('v *= 3')", RGBF);
    assert_fails(kernel_try("$small = thumbnail(4); kernel('mix.cl', b=$small)", RGB8),
                 PXF_ERROR_CHAIN, "$small is 4x2, and must have the image's size, 13x7");
}

KERNEL_TEST(values_are_filled_by_whole_name)
{
    kernel_device("opencl");
    kernel_file(
        "names.cl",
        "typedef struct { char on; float2 scale; int taps[2]; } Settings;\n"
        "kernel void k(write_only image2d_t dst, unsigned int index, int u_Width, int h,\n"
        "              float4 TextureSize, int edgeWidth, int filterWidth, float blur_size,\n"
        "              float4 w, int size, Settings settings,\n"
        "              float gain // @range(0, 4) @default(0.5)\n"
        ") {\n" AT
        "    float traps = edgeWidth + filterWidth + blur_size + w.x + w.y + size + index;\n"
        "    float member = settings.on * settings.scale.y * settings.taps[1];\n"
        "    write_imagef(dst, at, (float4)(u_Width + 100 * h, TextureSize.y + TextureSize.z,\n"
        "                                   traps + gain + member, 0));\n"
        "}\n");
    assert_like("kernel('names.cl')", "expr('r = 908; g = 9.125; b = 0.5')", RGBF);
    assert_contains(
        kernel_log(),
        "not set, and so 0: edgeWidth, filterWidth, blur_size, w, size, on, scale, taps\n");
    assert_like("kernel('names.cl', size=7, host.size=[4, 2], gain=1, h=3, on=1, "
                "settings.scale=[0, 10], taps=[0, 2])",
                "crop(0, 0, 4, 2) | expr('r = 304; g = 2.25; b = 28')", RGBF);
    assert_fails(kernel_try("kernel('names.cl', gian=1)", RGBF), PXF_ERROR_CHAIN, "blur_size");
    assert_fails(kernel_try("kernel('names.cl', on=300)", RGBF), PXF_ERROR_CHAIN,
                 "from -128 to 127");
    assert_fails(kernel_try("kernel('names.cl', taps=[1, 2, 3])", RGBF), PXF_ERROR_CHAIN,
                 "at most 2");
}

KERNEL_TEST(local_memory_and_rounded_groups)
{
    kernel_device("opencl");
    kernel_file("local.cl",
                NEAREST "kernel void turn(read_only image2d_t in, write_only image2d_t out, local "
                        "uint4 *tile) {\n" AT
                        "    int item = get_local_id(1) * get_local_size(0) + get_local_id(0);\n"
                        "    tile[1023 - item] = read_imageui(in, nearest, at);\n"
                        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                        "    if (get_local_size(0) == 16 && get_local_size(1) == 16)\n"
                        "        write_imageui(out, at, (uint4)(255) - tile[1023 - item]);\n"
                        "    write_imageui(out, (int2)(get_image_width(out), at.y), (uint4)(7));\n"
                        "}\n"
                        "kernel void exact(read_only image2d_t in, write_only image2d_t out) {\n" AT
                        "    write_imagef(out, at, read_imagef(in, nearest, "
                        "(int2)(get_global_size(0) - 1 - at.x, at.y)) * 0.25);\n"
                        "}\n");
    assert_like("kernel('local.cl', alpha=input)", "invert", RGBA8);
    assert_like("kernel('local.cl', entry=exact)", "flip | exposure(-2)", RGBF);
}

KERNEL_TEST(the_cache_covers_includes)
{
    kernel_device("opencl");
    kernel_file("headers/gain.h",
                "#pragma once\n#include \"gain.h\"\nfloat gain(void) { return 2; }\n");
    kernel_file("gain.cl",
                "#include <gain.h>\n#include \"gain.h\"\n"
                "#ifdef OTHER_HOST\n#include \"absent.h\"\n#endif\n"
                "kernel void k(global float4 *p) { p[get_global_id(0)] *= gain() * MORE; }\n");
    const char *step = "kernel('gain.cl', include=[nowhere, headers], define=['MORE=4', SPARE])";
    assert_like(step, "exposure(3)", RGBF);
    kernel_file("headers/gain.h", "#pragma once\nfloat gain(void) { return 4; }\n");
    assert_like(step, "exposure(4)", RGBF);

    kernel_close_device(NULL);
    pxf_device *device = kernel_device("opencl");
    assert_like(step, "exposure(4)", RGBF);
    assert_int_equal(pxf_device_compilations(device), 0);
}

KERNEL_TEST(a_file_may_serve_cuda_too)
{
    static const char both[] =
        "#ifdef __CUDACC__\n"
        "__global__ void k(uchar4 *p) {}\n"
        "#else\n"
        "__kernel void k(__global uchar4 *p) { p[get_global_id(0)].xyz ^= (uchar3)255; }\n"
        "#endif\n";
    kernel_device("opencl");
    kernel_file("both.cl", both);
    assert_like("kernel('both.cl')", "invert", RGBA8);
    kernel_file("both.h", both);
    assert_like("kernel('both.h')", "invert", RGBA8);
    kernel_file("both.cu", "#define UNUSED __kernel\n__global__ void k(uchar4 *p) {}\n");
    assert_fails(kernel_try("kernel('both.cu')", RGBA8), PXF_ERROR_DEVICE, "cuda and auto can");
    kernel_file("only.h", "__global__ void kernel(uchar4 *p) {}\n");
    assert_fails(kernel_try("kernel('only.h')", RGBA8), PXF_ERROR_DEVICE, "cuda and auto can");
}

KERNEL_TEST(errors_name_the_file_and_line)
{
    kernel_device("opencl");
    kernel_file("broken.h", "\nfloat f(void) { return first_slip; }\n");
    kernel_file("broken.cl", "// 1\r\n#include \"broken.h\"\r\n#line 90\r\n"
                             "kernel void k(write_only image2d_t o) {\r\n"
                             "    write_imagef(o, (int2)(0), second_slip);\r\n}");
    assert_fails(kernel_try("kernel('broken.cl', define=A)", RGB8), PXF_ERROR_KERNEL,
                 "broken.h:2: error");
    assert_contains(test_error.message, "broken.cl:5: error");
    kernel_file("broken.cl", "\n#include \"absent.h\"");
    assert_fails(kernel_try("kernel('broken.cl')", RGB8), PXF_ERROR_KERNEL, "broken.cl:2: ");
    assert_contains(test_error.message, "cannot find absent.h");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gaussian_example),
        cmocka_unit_test(a_hard_coded_width_is_right_or_an_error),
        cmocka_unit_test(pointers_bind_by_order),
        cmocka_unit_test(a_kernel_takes_pictures_and_arithmetic),
        cmocka_unit_test(values_are_filled_by_whole_name),
        cmocka_unit_test(local_memory_and_rounded_groups),
        cmocka_unit_test(the_cache_covers_includes),
        cmocka_unit_test(a_file_may_serve_cuda_too),
        cmocka_unit_test(errors_name_the_file_and_line),
    };
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
