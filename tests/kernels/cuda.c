/* Kernels in CUDA C++. Over the stand-in driver they are compiled and bound, and run nothing. */
#include "kernels/kernels.h"

#include <string.h>

#define INDEX "int i = blockIdx.x * blockDim.x + threadIdx.x;\n"

static bool runs;

static pxf_device *use_cuda(void)
{
    runs = kernel_use_cuda();
    return kernel_device("cuda");
}

#define assert_runs_like(text, built_in, shape)                                                    \
    (runs ? assert_like(text, built_in, shape) : assert_ok(kernel_try(text, shape)))

static const char program[] =
    "#include <cuda_runtime.h>\n#include <stdint.h>\n#include <iostream>\n"
    "using namespace std;\n"
    "struct Pixel { uint8_t r, g, b; };\n"
    "struct Look { float gain; float3 offset; int2 unused; };\n"
    "enum Mode { PLAIN, SWAPPED };\n"
    "using real = float;\n"
    "__global__ void swap(uchar4 *to, uchar4 *from, Mode mode);\n"
    "__global__ void swap(uchar4 *to, uchar4 *from, Mode mode) {\n" INDEX
    "    uchar4 p = from[i];\n"
    "    to[i] = mode == SWAPPED ? make_uchar4(p.z, p.y, p.x, p.w) : p;\n"
    "}\n"
    "extern \"C\" {\n"
    "__global__ void __launch_bounds__(64) weigh(real *__restrict__ out, const Pixel *in,\n"
    "                                            const float weights[], size_t imgWidth) {\n" INDEX
    "    i += (blockIdx.y * blockDim.y + threadIdx.y) * imgWidth;\n"
    "    out[i] = (in[i].r * weights[0] + in[i].g * weights[1] + in[i].b * weights[2]) / 255;\n"
    "}\n}\n"
    "namespace looks { namespace {\n"
    "static __global__ void grade(float3 *pixels, Look look, bool on = false) {\n" INDEX
    "    float3 p = pixels[i], o = look.offset;\n"
    "    float g = look.gain;\n"
    "    if (on) pixels[i] = make_float3(p.x * g + o.x, p.y * g + o.y, p.z * g + o.z);\n"
    "}\n} }\n"
    "template <class T, int N> __global__ void invert(T *samples, int) {\n" INDEX
    "    for (int c = 0; c < N; c++) samples[N * i + c] = ~samples[N * i + c];\n"
    "}\n"
    "void launch(uchar4 *a, uchar4 *b) { swap<<<1, 1>>>(a, b, PLAIN); }\n"
    "int main() { cout << \"host\" << endl; }\n";

KERNEL_TEST(the_example)
{
    use_cuda();
    kernel_example("invert.cu");
    assert_runs_like("kernel('invert.cu')", "invert", RGB8);
    assert_runs_like("blur3 | kernel('invert.cu', amount=0) | flip", "blur3 | flip", RGBF);
    assert_null(strstr(kernel_log(), "notice"));
}

KERNEL_TEST(a_whole_program_lends_its_kernels)
{
    use_cuda();
    kernel_file("program.txt", program);
    assert_runs_like("kernel('program.txt', mode=1)", "channels(bgra)", RGBA8);
    assert_runs_like("kernel('program.txt', entry=weigh, out_layout=grayf, "
                     "weights=[0.299, 0.587, 0.114])",
                     "gray", RGB8);
    assert_runs_like("kernel('program.txt', entry=grade, gain=0.5, look.offset=[0.1, 0.2, 0.3], "
                     "on=true)",
                     "expr('r = r / 2 + 0.1; g = g / 2 + 0.2; b = b / 2 + 0.3')", RGBF);
    assert_runs_like("kernel('program.txt', entry='invert<uint16_t, 3>', layout=rgb16)", "invert",
                     RGB8);
    assert_fails(kernel_try("kernel('program.txt', entry=invert)", RGB8), PXF_ERROR_KERNEL,
                 "is a template");
    assert_fails(kernel_try("kernel('program.txt', entry=launch)", RGB8), PXF_ERROR_CHAIN,
                 "it has swap, weigh, grade, invert");
}

KERNEL_TEST(arguments_are_described)
{
    static const char *const wanted[][3] = {{"out", "buffer of float", "output"},
                                            {"in", "buffer of uchar3", "input"},
                                            {"weights", "buffer of float", "zeros"},
                                            {"imgWidth", "ulong", "width"}};
    pxf_kernel_file *file;
    pxf_kernel *kernel;
    pxf_device *device = use_cuda();
    assert_ok(pxf_kernel_file_open(device, kernel_file("a.cu", program), NULL, &file, &test_error));
    assert_ok(pxf_kernel_find(file, "weigh", &kernel, &test_error));
    assert_string_equal(pxf_kernel_describe(kernel)->language, "CUDA C++");
    for (size_t i = 0; i < TEST_COUNT(wanted); i++) {
        const pxf_variable_info *variable = pxf_kernel_variable(kernel, (int32_t)i);
        test_require(variable);
        assert_string_equal(variable->name, wanted[i][0]);
        assert_string_equal(variable->type, wanted[i][1]);
        assert_string_equal(variable->binding, wanted[i][2]);
    }
    pxf_kernel_file_close(file);
}

KERNEL_TEST(shared_memory_gets_groups_of_16_by_16)
{
    use_cuda();
    kernel_file("tile.cu", "__global__ void turn(const uchar4 *in, uchar4 *out, int w, int h) {\n"
                           "    extern __shared__ uchar4 tile[];\n" INDEX
                           "    int y = blockIdx.y * 16 + threadIdx.y;\n"
                           "    int slot = 255 - threadIdx.y * 16 - threadIdx.x;\n"
                           "    if (i < w && y < h) tile[slot] = in[y * w + i];\n"
                           "    __syncthreads();\n"
                           "    if (i < w && y < h) out[y * w + i] = tile[slot];\n"
                           "}\n");
    assert_runs_like("kernel('tile.cu')", "", RGBA8);
}

/* The first run goes through guarded buffers, and the later ones use the textures themselves. */
KERNEL_TEST(textures_keep_the_pixels_that_are_skipped)
{
    pxf_device *device = use_cuda();
    kernel_file("odd.cu", "__global__ void odd(const uchar4 *in, uchar4 *out) {\n" INDEX
                          "    if (i % 2) out[i] = in[i];\n}\n");
    pxf_chain *chain;
    assert_ok(kernel_chain("kernel('odd.cu')", &chain));
    pxf_image textures[2] = {RGBA8, RGBA8};
    for (int i = 0; i < 2; i++)
        assert_ok(pxf_image_create_texture(device, &textures[i], &test_error));
    for (uint64_t turn = 0; turn < 3; turn++) {
        test_image images[3];
        for (uint64_t i = 0; i < 3; i++)
            images[i] = test_image_random(RGBA8, TEST_PACKED, 3 * turn + i);
        for (int i = 0; i < 2; i++)
            assert_ok(pxf_image_copy(&images[i].image, &textures[i], &test_error));
        assert_ok(pxf_chain_run(chain, &textures[0], &textures[1], &test_error));
        assert_ok(pxf_image_copy(&textures[1], &images[2].image, &test_error));
        const uint32_t *input = images[0].image.data;
        uint32_t *wanted = images[1].image.data;
        for (int32_t i = 1; runs && i < textures[0].width * textures[0].height; i += 2)
            wanted[i] = input[i];
        assert_same_pixels(&images[2].image, &images[1].image, "odd.cu");
        for (int i = 0; i < 3; i++)
            test_image_destroy(&images[i]);
    }
    for (int i = 0; i < 2; i++)
        pxf_image_destroy(&textures[i]);
    pxf_chain_destroy(chain);
}

KERNEL_TEST(mistakes_are_named)
{
    use_cuda();
    kernel_file("maths.cuh", "__device__ float twice(float a) {\n    return oops;\n}\n");
    kernel_file("bad.cu", "#include \"maths.cuh\"\n__global__ void k(float *a) {}\n");
    assert_fails(kernel_try("kernel('bad.cu')", RGB8), PXF_ERROR_KERNEL, "maths.cuh:2: error");
    kernel_file("lacking.cu", "#include <opencv.hpp>\n__global__ void k(float *a) {}\n");
    assert_fails(kernel_try("kernel('lacking.cu')", RGB8), PXF_ERROR_KERNEL, "find opencv.hpp");
    kernel_file("rows.cu", "__global__ void k(float **rows) {}\n"
                           "__global__ void t(float *a, cudaTextureObject_t image) {}\n");
    assert_fails(kernel_try("kernel('rows.cu')", RGB8), PXF_ERROR_KERNEL, "plain pointers");
    assert_fails(kernel_try("kernel('rows.cu', entry=t)", RGB8), PXF_ERROR_KERNEL,
                 "plain pointers");
    kernel_file("wide.cu", "__global__ void k(uchar4 *a) {\n" INDEX
                           "    a[(blockIdx.y * blockDim.y + threadIdx.y) * 640 + i].x = 1;\n}\n");
    assert_fails(kernel_try("kernel('wide.cu', group=[64, 64])", RGB8), PXF_ERROR_KERNEL,
                 "at most");
    if (runs)
        assert_fails(kernel_try("kernel('wide.cu')", RGB8), PXF_ERROR_KERNEL, "past the end of a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example),
        cmocka_unit_test(a_whole_program_lends_its_kernels),
        cmocka_unit_test(arguments_are_described),
        cmocka_unit_test(shared_memory_gets_groups_of_16_by_16),
        cmocka_unit_test(textures_keep_the_pixels_that_are_skipped),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
