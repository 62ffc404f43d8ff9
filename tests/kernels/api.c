/* Kernels from C: in chains that change, and step by step. */
#include "kernels/kernels.h"

KERNEL_TEST(languages_and_filters_mix)
{
    kernel_device("opencl");
    kernel_device("opengl");
    kernel_device("auto");
    kernel_example("blur.cl");
    kernel_example("gamma.comp");
    assert_like("invert | kernel('blur.cl') | kernel('gamma.comp', exponent=2) | flip | "
                "kernel('blur.cl') | gray",
                "invert | blur3 | gamma(0.5) | flip | blur3 | gray", RGB8);
    kernel_device("cpu");
    assert_fails(kernel_try("kernel('gamma.comp')", RGB8), PXF_ERROR_DEVICE, "opengl and auto can");
}

/* Each chain has a kernel at both ends, so the planner must convert around it. */
KERNEL_TEST(chains_with_kernels_take_and_give_tensors)
{
    static const struct {
        const char *device, *text, *built_in;
    } chains[] = {{"opencl", "kernel('blur.cl')", "blur3"},
                  {"opengl", "kernel('gamma.comp', exponent=2)", "gamma(0.5)"}};
    static const struct {
        pxf_type type;
        test_placement input, output;
    } ends[] = {{PXF_I16, TEST_PLANAR, TEST_PLANAR_ODD},
                {PXF_F32, TEST_MIRRORED, TEST_SCATTERED},
                {PXF_F16, TEST_PACKED, TEST_PLANAR}};
    for (size_t i = 0; i < TEST_COUNT(chains); i++) {
        pxf_chain *chain;
        kernel_device(chains[i].device);
        kernel_example("blur.cl");
        kernel_example("gamma.comp");
        assert_ok(kernel_chain(chains[i].text, &chain));
        for (size_t k = 0; k < TEST_COUNT(ends); k++) {
            test_image input =
                test_image_random(TEST_SHAPE(13, 7, ends[k].type, PXF_RGBA), ends[k].input, k);
            test_image output =
                test_image_create(TEST_SHAPE(13, 7, ends[k].type, PXF_RGBA), ends[k].output);
            for (int32_t at = 0; at < 13 * 7; at++)
                test_set_sample(&input.image, at % 13, at / 13, 3, test_type_max(ends[k].type));
            assert_ok(pxf_chain_run(chain, &input.image, &output.image, &test_error));
            assert_filtered(&output.image, chains[i].built_in, &input.image);
            test_image_destroy(&input);
            test_image_destroy(&output);
        }
        pxf_chain_destroy(chain);
    }
}

KERNEL_TEST(values_change_without_compiling)
{
    pxf_device *device = kernel_device("opengl");
    kernel_example("gamma.comp");
    pxf_chain *chain, *clone;
    test_image input = test_image_random(RGB8, TEST_PACKED, 1),
               output = test_image_create(RGB8, TEST_ODD);
    assert_ok(kernel_chain("kernel('gamma.comp')", &chain));
    assert_ok(pxf_chain_run(chain, &input.image, &output.image, &test_error));
    uint64_t compilations = pxf_device_compilations(device);
    int32_t index = 0;
    while (pxf_chain_param(chain, 0, index + 1))
        index++;
    const pxf_param_info *slider = pxf_chain_param(chain, 0, index);
    assert_string_equal(slider->name, "exponent");
    assert_true(slider->live && slider->slider_min == 0.1 && slider->slider_max == 4);
    assert_ok(pxf_chain_set(chain, 0, "exponent", 2, &test_error));
    assert_ok(pxf_chain_clone(chain, NULL, &clone, &test_error));
    pxf_chain_destroy(chain);
    assert_ok(pxf_chain_run(clone, &input.image, &output.image, &test_error));
    assert_filtered(&output.image, "gamma(0.5)", &input.image);
    assert_int_equal(pxf_device_compilations(device), compilations);
    assert_contains(pxf_chain_file(clone, 0), "gamma.comp");
    pxf_chain_destroy(clone);
    test_image_destroy(&input);
    test_image_destroy(&output);
}

KERNEL_TEST(time_and_frame_come_from_the_run)
{
    kernel_device("opengl");
    kernel_file(
        "clock.comp",
        "uniform float iTime;\nuniform int u_frame;\nwriteonly uniform image2D o;\n"
        "void main() { imageStore(o, ivec2(gl_GlobalInvocationID), vec4(iTime, u_frame, 0, 1)); }");
    pxf_chain *chain;
    test_image image = test_image_random(RGBF, TEST_PACKED, 1);
    pxf_run_options clock = {.size = sizeof clock, .time = 1.5, .frame = 36};
    assert_ok(kernel_chain("kernel('clock.comp')", &chain));
    assert_ok(pxf_chain_run_with(chain, &image.image, &image.image, &clock, &test_error));
    assert_filtered(&image.image, "expr('r = 1.5; g = 36; b = 0')", &image.image);
    pxf_chain_destroy(chain);
    test_image_destroy(&image);
}

static pxf_kernel *open_kernel(const char *device, const char *path, const char *name,
                               pxf_kernel_file **file)
{
    static const char *const defines[] = {"ONE=1", NULL};
    pxf_kernel_options options = {.size = sizeof options, .defines = defines};
    pxf_kernel *kernel;
    assert_ok(pxf_kernel_file_open(kernel_device(device), path, &options, file, &test_error));
    assert_ok(pxf_kernel_find(*file, name, &kernel, &test_error));
    return kernel;
}

KERNEL_TEST(a_kernel_is_found_set_and_dispatched)
{
    const char *path =
        kernel_file("two.compute",
                    "#pragma kernel Broken SLIP\n#pragma kernel Split\n#ifdef SLIP\nslip;\n#endif\n"
                    "Texture2D<float4> Source;\nRWTexture2D<float4> Inverse;\nRWTexture2D<float> "
                    "Red;\nfloat gain;\n"
                    "[numthreads(4, 2, 1)] void Split(uint2 id : SV_DispatchThreadID) {\n"
                    "Inverse[id] = ONE - Source[id];\nRed[id] = Source[id].r * gain;\n}\n");
    pxf_kernel_file *file;
    pxf_kernel *kernel = open_kernel("opengl", path, "Split", &file), *other;
    assert_string_equal(pxf_kernel_file_entry(file, 1), "Split");
    assert_null(pxf_kernel_file_entry(file, 2));
    assert_fails(pxf_kernel_find(file, "Join", &other, &test_error), PXF_ERROR_ARGUMENT,
                 "Broken, Split");
    assert_fails(pxf_kernel_find(file, NULL, &other, &test_error), PXF_ERROR_KERNEL,
                 "two.compute:4:");
    assert_int_equal(pxf_kernel_describe(kernel)->group[0], 4);
    assert_string_equal(pxf_kernel_variable(kernel, 0)->binding, "input");
    assert_null(pxf_kernel_variable(kernel, 4));

    test_image input = test_image_random(RGB8, TEST_UPSIDE_DOWN, 1),
               inverse = test_image_random(RGB8, TEST_ODD, 1);
    test_image red = test_image_create(TEST_SHAPE(13, 7, PXF_U8, PXF_GRAY), TEST_ODD);
    assert_fails(pxf_kernel_dispatch(kernel, 13, 7, &test_error), PXF_ERROR_ARGUMENT, "no image");
    assert_fails(pxf_kernel_set(kernel, "gian", &(double){1}, 1, &test_error), PXF_ERROR_ARGUMENT,
                 "Red, gain");
    assert_fails(pxf_kernel_set(kernel, "gain", (double[]){1, 2}, 2, &test_error),
                 PXF_ERROR_ARGUMENT, "1 number");
    assert_fails(pxf_kernel_set_image(kernel, "gain", &red.image, &test_error), PXF_ERROR_ARGUMENT,
                 "no image");
    assert_ok(pxf_kernel_set(kernel, "gain", &(double){0.5}, 1, &test_error));
    assert_ok(pxf_kernel_set_image(kernel, "Source", &input.image, &test_error));
    assert_ok(pxf_kernel_set_image(kernel, "Inverse", &inverse.image, &test_error));
    assert_ok(pxf_kernel_set_image(kernel, "Red", &red.image, &test_error));
    assert_fails(pxf_kernel_dispatch_groups(kernel, 1, 0, 1, &test_error), PXF_ERROR_ARGUMENT,
                 "cannot dispatch");
    assert_ok(pxf_kernel_dispatch_groups(kernel, 2, 1, 1, &test_error));
    assert_filtered(&inverse.image,
                    "expr('k = x < 8 && y < 2; r = abs(k - r); g = abs(k - g); b = abs(k - b)')",
                    &input.image);
    assert_ok(pxf_kernel_dispatch(kernel, 13, 7, &test_error));
    assert_filtered(&inverse.image, "invert", &input.image);
    assert_filtered(&red.image, "channels(r) | exposure(-1)", &input.image);
    pxf_kernel_file_close(file);
    test_image_destroy(&input);
    test_image_destroy(&inverse);
    test_image_destroy(&red);
}

KERNEL_TEST(a_buffer_takes_an_image_as_it_is)
{
    const char *path = kernel_file(
        "bytes.cl",
        "kernel void k(global uchar *p, int channels) {\n"
        "for (int c = 0; c < channels; c++) p[get_global_id(0) * channels + c] ^= 255;\n}\n");
    pxf_kernel_file *file;
    pxf_kernel *kernel = open_kernel("opencl", path, NULL, &file);
    test_image before = test_image_random(RGB8, TEST_PACKED, 1),
               after = test_image_create(RGB8, TEST_ODD);
    pxf_image resident = RGB8;
    assert_ok(pxf_image_create(kernel_device("opencl"), PXF_ON_DEVICE, &resident, &test_error));
    assert_ok(pxf_image_copy(&before.image, &resident, &test_error));
    assert_ok(pxf_kernel_set_image(kernel, "p", &resident, &test_error));
    assert_ok(pxf_kernel_dispatch(kernel, 13, 7, &test_error));
    assert_ok(pxf_image_copy(&resident, &after.image, &test_error));
    assert_filtered(&after.image, "invert", &before.image);
    assert_fails(pxf_kernel_dispatch_groups(kernel, 1, 1, 1, &test_error), PXF_ERROR_KERNEL,
                 "past the end");
    pxf_kernel_file_close(file);
    pxf_image_destroy(&resident);
    test_image_destroy(&before);
    test_image_destroy(&after);
}

static void check_textures(const char *device_name, const char *step, const char *built_in)
{
    pxf_device *device = kernel_device(device_name);
    const pxf_image shape = TEST_SHAPE(21, 5, PXF_F32, PXF_RGBA);
    test_image before = test_image_random(shape, TEST_PACKED, 1),
               after = test_image_create(shape, TEST_ODD);
    pxf_image input = shape, output = shape;
    pxf_chain *chain;
    assert_ok(pxf_image_create_texture(device, &input, &test_error));
    assert_ok(pxf_image_create_texture(device, &output, &test_error));
    assert_ok(pxf_image_copy(&before.image, &input, &test_error));
    assert_ok(kernel_chain(step, &chain));
    assert_ok(pxf_chain_run(chain, &input, &output, &test_error));
    assert_null(pxf_chain_pass(chain, 1));
    assert_ok(pxf_image_copy(&output, &after.image, &test_error));
    assert_filtered(&after.image, built_in, &before.image);
    pxf_chain_destroy(chain);
    pxf_image_destroy(&input);
    pxf_image_destroy(&output);
    test_image_destroy(&before);
    test_image_destroy(&after);
}

KERNEL_TEST(between_textures_a_kernel_is_the_only_pass)
{
    kernel_example("gamma.comp");
    kernel_file("swap.cl", "kernel void k(read_only image2d_t a, write_only image2d_t b) {\n"
                           "int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
                           "write_imagef(b, at, read_imagef(a, at).zyxw);\n}\n");
    check_textures("opengl", "kernel('gamma.comp', exponent=2)", "gamma(0.5)");
    check_textures("opencl", "kernel('swap.cl')", "channels(bgra)");
}

KERNEL_TEST(an_image_of_planar_halves_is_converted_both_ways)
{
    pxf_device *device = kernel_device("opencl");
    const char *path =
        kernel_file("swap.cl", "kernel void k(read_only image2d_t a, write_only image2d_t b) {\n"
                               "int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
                               "write_imagef(b, at, read_imagef(a, at).zyxw);\n}\n");
    enum { WIDTH = 5, HEIGHT = 3, PIXELS = WIDTH * HEIGHT, HALF_OF_ONE = 0x3800 };
    uint16_t before[4][PIXELS], after[4][PIXELS] = {{0}};
    for (int i = 0; i < 4 * PIXELS; i++)
        before[i / PIXELS][i % PIXELS] = (uint16_t)(HALF_OF_ONE + 7 * i);
    pxf_image input = TEST_SHAPE(WIDTH, HEIGHT, PXF_F16, PXF_RGBA);
    input.pixel_stride = sizeof(uint16_t);
    pxf_image output = input, texture = input;
    input.data = before;
    output.data = after;
    pxf_kernel_file *file;
    pxf_kernel *kernel;
    assert_ok(pxf_kernel_file_open(device, path, NULL, &file, &test_error));
    assert_ok(pxf_kernel_find(file, "k", &kernel, &test_error));
    assert_ok(pxf_kernel_set_image(kernel, "a", &input, &test_error));
    assert_ok(pxf_kernel_set_image(kernel, "b", &output, &test_error));
    assert_ok(pxf_kernel_dispatch(kernel, WIDTH, HEIGHT, &test_error));
    for (int channel = 0; channel < 4; channel++)
        assert_memory_equal(after[channel], before[channel < 3 ? 2 - channel : 3], sizeof after[0]);

    assert_fails(pxf_image_create_texture(device, &texture, &test_error), PXF_ERROR_ARGUMENT,
                 "not planar rgba f16");
    input.layout = PXF_BANDS;
    input.bands = 4;
    assert_fails(pxf_kernel_set_image(kernel, "a", &input, &test_error), PXF_ERROR_ARGUMENT,
                 "bands");
    pxf_kernel_file_close(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(languages_and_filters_mix),
        cmocka_unit_test(chains_with_kernels_take_and_give_tensors),
        cmocka_unit_test(values_change_without_compiling),
        cmocka_unit_test(time_and_frame_come_from_the_run),
        cmocka_unit_test(a_kernel_is_found_set_and_dispatched),
        cmocka_unit_test(a_buffer_takes_an_image_as_it_is),
        cmocka_unit_test(between_textures_a_kernel_is_the_only_pass),
        cmocka_unit_test(an_image_of_planar_halves_is_converted_both_ways),
    };
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
