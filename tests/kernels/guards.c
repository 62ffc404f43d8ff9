/* Kernels that write outside their buffers, depending on the pixels. */
#include "kernels/programs.h"

#include <string.h>

/* Counts a picture of one value into 256 bins, and reads them. */
static pxf_status count(pxf_chain *chain, float value)
{
    const pxf_image shape = TEST_SHAPE(9, 5, PXF_F32, PXF_RGB);
    test_image input = test_image_create(shape, TEST_PACKED),
               output = test_image_create(shape, TEST_PACKED);
    for (int i = 0; i < 3 * shape.width * shape.height; i++)
        memcpy((char *)input.image.data + i * sizeof value, &value, sizeof value);
    pxf_status status = pxf_chain_run(chain, &input.image, &output.image, &test_error);
    test_image_destroy(&input);
    test_image_destroy(&output);
    return status;
}

static void check_strays(const char *device, const char *file, bool runs)
{
    const bool software = pxf_device_describe(kernel_device(device))->software;
    for (int kept = 0; kept < 2; kept++) {
        const char *step =
            test_format("kernel('%s', bins.length=256%s)", file, kept ? ", keep=bins" : "");
        pxf_chain *chain;
        assert_ok(kernel_chain(step, &chain));
        if (runs) {
            assert_fails(count(chain, -0.01F), PXF_ERROR_KERNEL, "before the start of bins");
            assert_fails(count(chain, -200), PXF_ERROR_KERNEL, "put clamp before");
            assert_fails(count(chain, 1.01F), PXF_ERROR_KERNEL, "past the end of bins");
        }
        for (int frame = 0; frame < 3; frame++)
            assert_ok(count(chain, 0));
        if (runs)
            assert_int_equal(*(const uint32_t *)program_array(chain, "bins", "u4", "256"),
                             kept ? 135 : 45);
        if (runs && software) {
            assert_fails(count(chain, -0.01F), PXF_ERROR_KERNEL, "before the start of bins");
            assert_fails(count(chain, 1.01F), PXF_ERROR_KERNEL, "past the end of bins");
        } else if (runs) {
            assert_ok(count(chain, -0.01F));
            pxf_array *array;
            assert_fails(pxf_chain_read_array(chain, "bins", &array, &test_error), PXF_ERROR_KERNEL,
                         "before the start of bins");
        }
        assert_ok(count(chain, 1));
        pxf_chain_destroy(chain);
    }
}

KERNEL_TEST(opencl_histograms_stay_in_their_bins)
{
    kernel_file(
        "count.cl",
        "kernel void count(global const float4 *in, global float4 *out, global uint *bins) {\n"
        "int i = get_global_id(0);\nout[i] = in[i];\n"
        "atomic_inc(bins + (int)(in[i].x * 255));\n}\n");
    check_strays("opencl", "count.cl", true);
}

KERNEL_TEST(cuda_histograms_stay_in_their_bins)
{
    const bool runs = kernel_use_cuda();
    kernel_file(
        "count.cu",
        "__global__ void count(const float4 *in, float4 *out, unsigned *bins) {\n"
        "int i = blockIdx.x * blockDim.x + threadIdx.x;\nif (i >= 45) return;\nout[i] = in[i];\n"
        "atomicAdd(bins + (int)(in[i].x * 255), 1);\n}\n");
    check_strays("cuda", "count.cu", runs);
}

KERNEL_TEST(pixels_have_a_guard_before_them)
{
    kernel_device("opencl");
    kernel_file("left.cl", "kernel void left(global const uchar4 *in, global uchar4 *out) {\n"
                           "int i = get_global_id(0);\nout[i - 1] = in[i];\n}\n");
    assert_fails(kernel_try("kernel('left.cl')", RGBA8), PXF_ERROR_KERNEL,
                 "before the start of out");
}

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opencl_histograms_stay_in_their_bins),
        cmocka_unit_test(cuda_histograms_stay_in_their_bins),
        cmocka_unit_test(pixels_have_a_guard_before_them),
    };
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
