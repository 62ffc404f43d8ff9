#include "kernels/kernels.h"

#include <math.h>
#include <string.h>

static pxf_device *device;
static const char *logged = "";

static void keep_message(void *user, pxf_log_level level, const char *message)
{
    (void)user;
    logged = test_format("%s%s%s\n", logged, level == PXF_LOG_NOTICE ? "notice: " : "", message);
}

const char *kernel_log(void)
{
    const char *all = logged;
    logged = "";
    return all;
}

int kernel_close_device(void **state)
{
    (void)state;
    pxf_device_close(device);
    device = NULL;
    return 0;
}

pxf_device *kernel_device(const char *name)
{
    pxf_device_options options = {.size = sizeof options, .log.write = keep_message};
    if (!device || strncmp(pxf_device_describe(device)->id, name, strlen(name)) != 0) {
        kernel_close_device(NULL);
        device = test_device_open_named(name, &options);
        print_message("on %s\n", pxf_device_describe(device)->name);
    }
    kernel_log();
    return device;
}

bool kernel_use_cuda(void)
{
    pxf_device *cuda = NULL;
    if (pxf_device_open("cuda", NULL, &cuda, &test_error) != PXF_OK)
        test_skip(test_error.message);
    pxf_device_close(cuda);
    return !strstr(pxf_device_describe(kernel_device("cuda"))->name, "Stand-in");
}

const char *kernel_file(const char *name, const char *text)
{
    return test_write_text(test_temp_path("%s", name), text);
}

const char *kernel_example(const char *name)
{
    const char *folder = test_setting("PIXFUSE_TEST_EXAMPLES", EXAMPLES);
    return kernel_file(name, test_read_file(test_format("%s/%s", folder, name), NULL));
}

pxf_status kernel_chain(const char *text, pxf_chain **chain)
{
    pxf_chain_options options = {.size = sizeof options, .directory = test_temp_path(".")};
    return pxf_chain_create(device, text, &options, chain, &test_error);
}

/* Takes the chain over. */
static pxf_status run(pxf_chain *chain, const pxf_image *input, test_image *result)
{
    test_image other = test_image_random(
        TEST_SHAPE(input->width, input->height, input->type, input->layout), TEST_PACKED, 99);
    pxf_image shape;
    *result = (test_image){0};
    assert_ok(pxf_chain_bind(chain, "other", &other.image, &test_error));
    pxf_status status = pxf_chain_output(chain, input, &shape, &test_error);
    if (status == PXF_OK) {
        *result = test_image_create(shape, TEST_ODD);
        status = pxf_chain_run(chain, input, &result->image, &test_error);
    }
    pxf_chain_destroy(chain);
    test_image_destroy(&other);
    return status;
}

static pxf_status run_text(const char *text, const pxf_image *input, test_image *result)
{
    pxf_chain *chain;
    *result = (test_image){0};
    pxf_status status = kernel_chain(text, &chain);
    return status == PXF_OK ? run(chain, input, result) : status;
}

pxf_status kernel_try(const char *text, pxf_image shape)
{
    test_image input = test_image_random(shape, TEST_PACKED, 1), result;
    pxf_status status = run_text(text, &input.image, &result);
    if (result.block)
        test_image_destroy(&result);
    test_image_destroy(&input);
    return status;
}

/* Two floats that agree may still round to neighbouring halves. */
static double tolerance(pxf_type type, double value)
{
    if (!test_is_float(type))
        return 1;
    return 1e-4 * fmax(1, fabs(value)) + (type == PXF_F32 ? 0 : test_half_spacing(type, value));
}

void kernel_check_filtered(const pxf_image *got, const char *built_in, const pxf_image *input,
                           const char *file, int line)
{
    pxf_device *cpu = test_device_open_named("cpu", NULL);
    pxf_chain *chain;
    test_image result;
    assert_ok(pxf_chain_create(cpu, built_in, NULL, &chain, &test_error));
    pxf_device_close(cpu);
    assert_ok(run(chain, input, &result));
    const pxf_image *wanted = &result.image;
    if (got->width != wanted->width || got->height != wanted->height || got->type != wanted->type ||
        got->layout != wanted->layout)
        test_fail_at(file, line, "the result is %s, and %s gives %s", test_describe(got), built_in,
                     test_describe(wanted));
    for (int32_t y = 0; y < got->height; y++)
        for (int32_t x = 0; x < got->width; x++)
            for (int c = 0; c < test_channels(got->layout); c++) {
                double sample = test_sample(got, x, y, c), right = test_sample(wanted, x, y, c);
                if (!(fabs(sample - right) <= tolerance(got->type, right)))
                    test_fail_at(file, line, "channel %d at (%d, %d) is %g, and %s gives %g", c, x,
                                 y, sample, built_in, right);
            }
    test_image_destroy(&result);
}

void kernel_check_like(const char *text, const char *built_in, pxf_image shape, const char *file,
                       int line)
{
    test_image input = test_image_random(shape, TEST_ODD, 1), result;
    if (run_text(text, &input.image, &result) != PXF_OK)
        test_fail_at(file, line, "%s failed: %s", text, test_error.message);
    kernel_check_filtered(&result.image, built_in, &input.image, file, line);
    test_image_destroy(&result);
    test_image_destroy(&input);
}
