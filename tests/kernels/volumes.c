/* 3-D textures in each language, through the C API. */
#include "kernels/kernels.h"

#include <pixfuse/kernel.h>

#include <math.h>

enum { SIDE = 5, NUMBERS = 3 * SIDE * SIDE * SIDE, PIXELS = 4 };

/* Each kernel looks up `0.8 * colour + 0.1`, which goes from the first texel's centre to the
 * last's. The table is linear, so that interpolating it is exact. */
static void fill_table(double *table, double gain)
{
    for (int i = 0; i < NUMBERS / 3; i++) {
        const int x = i % SIDE, y = i / SIDE % SIDE, z = i / SIDE / SIDE;
        *table++ = gain * z / (SIDE - 1);
        *table++ = gain * x / (SIDE - 1);
        *table++ = gain * (1 - (double)y / (SIDE - 1));
    }
}

static void check_lookups(const char *device, const char *name, const char *text, bool runs)
{
    /* Halfway between texels, which a GPU's weights of 8 bits hold, and beyond the ends. */
    float colours[PIXELS][4] = {
        {0, 0.25F, 1, 1}, {0.125F, 0.375F, 0.875F, 1}, {-3, 2, 0.5F, 1}, {1, 0.625F, 7, 1}};
    float results[PIXELS][4];
    pxf_image input = TEST_SHAPE(PIXELS, 1, PXF_F32, PXF_RGBA), output = input;
    input.data = colours;
    output.data = results;
    pxf_kernel_file *file;
    pxf_kernel *kernel;
    assert_ok(pxf_kernel_file_open(kernel_device(device), kernel_file(name, text), NULL, &file,
                                   &test_error));
    assert_ok(pxf_kernel_find(file, NULL, &kernel, &test_error));
    assert_ok(pxf_kernel_set_image(kernel, "source", &input, &test_error));
    assert_ok(pxf_kernel_set_image(kernel, "target", &output, &test_error));
    assert_fails(pxf_kernel_dispatch(kernel, PIXELS, 1, &test_error), PXF_ERROR_KERNEL,
                 "give lut=\"FILE.cube\"");
    double table[NUMBERS] = {0};
    assert_fails(pxf_kernel_set(kernel, "lut", table, NUMBERS - 3, &test_error), PXF_ERROR_ARGUMENT,
                 "3 * n * n * n");
    for (int gain = 1; gain <= 2; gain++) {
        fill_table(table, gain);
        assert_ok(pxf_kernel_set(kernel, "lut", table, NUMBERS, &test_error));
        assert_ok(pxf_kernel_dispatch(kernel, PIXELS, 1, &test_error));
        for (int i = 0; runs && i < PIXELS * 3; i++) {
            const double from = fmin(fmax(colours[i / 3][(i + 2) % 3], 0), 1);
            assert_float_equal(results[i / 3][i % 3], gain * (i % 3 == 2 ? 1 - from : from), 1e-4);
        }
    }
    pxf_kernel_file_close(file);
}

KERNEL_TEST(opencl_reads_a_3d_image)
{
    check_lookups(
        "opencl", "lut.cl",
        "kernel void k(read_only image2d_t source, read_only image3d_t lut,\n"
        "              write_only image2d_t target, sampler_t plain, sampler_t smooth) {\n"
        "  int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
        "  float4 colour = read_imagef(source, plain, at);\n"
        "  write_imagef(target, at, read_imagef(lut, smooth, colour * 0.8f + 0.1f));\n}\n",
        true);
}

KERNEL_TEST(glsl_samples_a_3d_texture)
{
    check_lookups(
        "opengl", "lut.comp",
        "#version 430\nuniform sampler3D lut;\n"
        "layout(rgba32f) uniform image2D source, target;\n"
        "void main() { ivec2 at = ivec2(gl_GlobalInvocationID.xy);\n"
        "  imageStore(target, at, texture(lut, imageLoad(source, at).rgb * 0.8 + 0.1)); }",
        true);
}

KERNEL_TEST(glsl_loads_from_a_3d_image)
{
    check_lookups(
        "opengl", "load.comp",
        "#version 430\nlayout(rgba16f) readonly uniform image3D lut;\n"
        "layout(rgba32f) uniform image2D source, target;\n"
        "void main() { ivec2 at = ivec2(gl_GlobalInvocationID.xy);\n"
        "  vec3 p = clamp(imageLoad(source, at).rgb, 0, 1) * 4;\n"
        "  imageStore(target, at,\n"
        "             (imageLoad(lut, ivec3(p)) + imageLoad(lut, ivec3(ceil(p)))) / 2); }",
        true);
    kernel_file("store.comp", "#version 430\nlayout(rgba8) uniform image3D cells;\n"
                              "void main() { imageStore(cells, ivec3(0), vec4(1)); }\n");
    assert_fails(kernel_try("kernel('store.comp')", RGB8), PXF_ERROR_KERNEL, "and not written");
}

KERNEL_TEST(hlsl_samples_a_3d_texture)
{
    check_lookups("opengl", "lut.compute",
                  "Texture3D<float4> lut; SamplerState samplerlut;\n"
                  "Texture2D<float4> source; RWTexture2D<float4> target;\n"
                  "[numthreads(8, 8, 1)] void K(uint2 id : SV_DispatchThreadID) {\n"
                  "  target[id] = lut.SampleLevel(samplerlut, source[id].rgb * 0.8 + 0.1, 0); }\n",
                  true);
}

KERNEL_TEST(cuda_fetches_with_tex3d)
{
    check_lookups("cuda", "lut.cu",
                  "__global__ void k(const float4 *source, float4 *target,\n"
                  "                  cudaTextureObject_t lut) {\n"
                  "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                  "  float4 p = source[i];\n"
                  "  target[i] = tex3D<float4>(lut, p.x * 0.8f + 0.1f, p.y * 0.8f + 0.1f,\n"
                  "                            p.z * 0.8f + 0.1f);\n}\n",
                  kernel_use_cuda());
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opencl_reads_a_3d_image),    cmocka_unit_test(glsl_samples_a_3d_texture),
        cmocka_unit_test(glsl_loads_from_a_3d_image), cmocka_unit_test(hlsl_samples_a_3d_texture),
        cmocka_unit_test(cuda_fetches_with_tex3d),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
