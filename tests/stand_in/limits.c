/* GPUs with small limits, a watchdog or few formats make the pixels that the CPU makes. */
#include "stand_in/stand_in.h"

#include "gpu/opengl/opengl.h"

#include <string.h>

enum { WIDTH = 150, HEIGHT = 70, ITEMS = 2 };

static bool on_opengl(void)
{
    return strstr(test_device_name(), "opengl") != NULL;
}

static pxf_chain *open_chain(pxf_device *device, const char *text)
{
    pxf_chain *chain;
    assert_ok(pxf_chain_create(device, text, NULL, &chain, &test_error));
    return chain;
}

/* Runs the chain on `count` copies of the input, as a batch if there are several, with the images
 * $a to $e bound to it too. Returns the last result. */
static test_image result_of(pxf_device *device, const char *text, const pxf_image *input,
                            size_t count)
{
    pxf_chain *chain = open_chain(device, text);
    for (const char *name = text; (name = strchr(name, '$')); name++)
        assert_ok(pxf_chain_bind(chain, test_format("%.2s", name), input, &test_error));
    pxf_image shape;
    assert_ok(pxf_chain_output(chain, input, &shape, &test_error));
    test_image other = test_image_create(shape, TEST_PACKED),
               last = test_image_create(shape, TEST_PACKED);
    const pxf_item items[ITEMS] = {{.image = *input}, {.image = *input}};
    const pxf_image outputs[ITEMS] = {other.image, last.image};
    pxf_batch batch = {.size = sizeof batch, .count = ITEMS, .items = items};
    assert_ok(count == 1 ? pxf_chain_run(chain, input, &last.image, &test_error)
                         : pxf_chain_run_batch(chain, &batch, outputs, &test_error));
    test_image_destroy(&other);
    pxf_chain_destroy(chain);
    return last;
}

static void check_like_cpu(const char *text, const char *cpu_text, pxf_image shape, size_t count)
{
    pxf_device *gpu = test_device_open(NULL), *cpu = test_device_open_named("cpu", NULL);
    test_image input = test_image_random(shape, TEST_PACKED, 1);
    test_image got = result_of(gpu, text, &input.image, count);
    test_image wanted = result_of(cpu, cpu_text ? cpu_text : text, &input.image, 1);
    assert_int_equal(got.image.layout, wanted.image.layout);
    for (int32_t y = 0; y < got.image.height; y++)
        for (int32_t x = 0; x < got.image.width; x++)
            for (int c = 0; c < test_channels(got.image.layout); c++)
                assert_near(test_sample(&got.image, x, y, c), test_sample(&wanted.image, x, y, c),
                            1);
    test_image_destroy(&input);
    test_image_destroy(&got);
    test_image_destroy(&wanted);
    pxf_device_close(gpu);
    pxf_device_close(cpu);
}

/* Between them they have every way of dealing work out to items. */
static void check_each_kind_of_kernel(void)
{
    static const char *const texts[] = {"gamma(2.2) | blur3",  "blur(3)",      "median(6)",
                                        "resize(60, 41)",      "resize(4, 9)", "rotate(30)",
                                        "normalize | equalize"};
    stand_in.is_hardware = true;
    /* The schedules are the same for both APIs, and PoCL takes seconds to compile each. */
    for (size_t i = 0; i < (on_opengl() ? TEST_COUNT(texts) : 1); i++)
        check_like_cpu(texts[i], NULL, TEST_SHAPE(WIDTH, HEIGHT, PXF_U8, PXF_GRAY), 1);
}

static void a_kernel_that_allows_few_items_gets_smaller_groups(void **state)
{
    (void)state;
    stand_in.kernel_items = 16;
    check_each_kind_of_kernel();
    stand_in.kernel_items = 100;
    check_like_cpu("blur3", NULL, TEST_SHAPE(WIDTH, HEIGHT, PXF_U8, PXF_GRAY), ITEMS);
}

static void small_groups_and_little_shared_memory_are_kept_to(void **state)
{
    (void)state;
    stand_in.group_items = 16;
    stand_in.shared_bytes = 8 << 10;
    check_each_kind_of_kernel();
}

static void an_image_of_too_many_groups_takes_several_dispatches(void **state)
{
    (void)state;
    stand_in.groups = 2;
    check_like_cpu("blur3 | normalize", NULL, TEST_SHAPE(300, 200, PXF_U8, PXF_GRAY), 1);
    assert_in_range(stand_in.most_groups, 1, 4);
}

static void many_images_fit_in_eight_storage_blocks(void **state)
{
    (void)state;
    if (!on_opengl())
        return;
    stand_in.is_hardware = true;
    stand_in.storage_blocks = 8;
    const pxf_image shape = TEST_SHAPE(WIDTH, HEIGHT, PXF_U8, PXF_RGB);
    check_like_cpu(
        "blend($a, opacity=0.5) | blend($b, opacity=0.4) | blend($c, opacity=0.3) | blur(1)", NULL,
        shape, 1);
    check_like_cpu("blend($a, multiply) | blend($b, screen) | blend($c, multiply) | blend($d, "
                   "screen) | blend($e, multiply)",
                   NULL, shape, ITEMS);
}

static void costly_work_is_cut_into_short_dispatches(void **state)
{
    (void)state;
    const pxf_image shape = TEST_SHAPE(300, 200, PXF_U8, PXF_GRAY);
    static const char *const costly[] = {"bilateral(3)", "resize(8, 128)"};
    stand_in.dispatch_work = 3e6;
    pxf_device *device = test_device_open(NULL);
    test_image input = test_image_random(shape, TEST_PACKED, 1);
    test_image light = result_of(device, "invert", &input.image, 1);
    assert_int_equal(pxf_device_launches(device), 1);
    test_image_destroy(&light);
    test_image_destroy(&input);
    pxf_device_close(device);
    for (size_t i = 0; i < (on_opengl() ? TEST_COUNT(costly) : 1); i++) {
        stand_in.dispatch_work = 0;
        stand_in.most_groups = 0;
        check_like_cpu(costly[i], NULL, shape, 1);
        const int64_t whole = stand_in.most_groups;
        stand_in.dispatch_work = i ? 1e5 : 3e6;
        for (size_t count = 1; count <= ITEMS; count++) {
            stand_in.most_groups = 0;
            check_like_cpu(costly[i], NULL, shape, count);
            assert_in_range(stand_in.most_groups, 1, whole / 2);
        }
    }
}

/* A step that inverts red, green and blue, with `more` in its body. */
static const char *inverting_kernel(const char *more, const char *options)
{
    const char *source =
        on_opengl() ? "#version 430\nlayout(local_size_x = 8, local_size_y = 8) in;\n"
                      "uniform sampler2D from;\nwriteonly uniform image2D to;\nvoid main() {\n"
                      "  ivec2 at = ivec2(gl_WorkGroupID.xy * 8u + gl_LocalInvocationID.xy);\n"
                      "  imageStore(to, at, vec4(1.0 - texelFetch(from, at, 0).rgb, 1.0));\n"
                    : "kernel void invert(read_only image2d_t from, write_only image2d_t to) {\n"
                      "  int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
                      "  write_imagef(to, at, (float4)(1.0f - read_imagef(from, at).xyz, 1.0f));\n";
    const char *path = test_temp_path("invert.%s", on_opengl() ? "comp" : "cl");
    return test_format("kernel(\"%s\"%s)",
                       test_write_text(path, test_format("%s%s}\n", source, more)), options);
}

/* Returns the waits of a second run, which a kernel that is cut has one of for each part. */
static long waits_of_kernel(const char *text)
{
    pxf_device *device = test_device_open(NULL);
    pxf_chain *chain = open_chain(device, text);
    test_image input = test_image_random(TEST_SHAPE(512, 512, PXF_U8, PXF_RGB), TEST_PACKED, 1);
    test_image output = test_image_create(input.image, TEST_PACKED);
    for (int run = 0; run < 2; run++) {
        stand_in.counts.finishes = 0;
        assert_ok(pxf_chain_run(chain, &input.image, &output.image, &test_error));
    }
    test_image_destroy(&input);
    test_image_destroy(&output);
    pxf_chain_destroy(chain);
    pxf_device_close(device);
    return stand_in.counts.finishes;
}

static void a_slow_kernel_of_the_users_runs_in_parts(void **state)
{
    (void)state;
    stand_in.dispatch_work = 1e12;
    const char *text = inverting_kernel("", "");
    const long whole = waits_of_kernel(text);
    /* Each part now seems to take 50 ms. */
    stand_in.cpu_seconds = 0.05;
    assert_true(waits_of_kernel(text) > whole + 8);
    check_like_cpu(text, "invert", TEST_SHAPE(300, 301, PXF_U8, PXF_RGB), 1);
    /* In OpenCL a part would have groups of other numbers. */
    if (!on_opengl())
        assert_int_equal(waits_of_kernel(inverting_kernel("(void)get_num_groups(1);", "")), whole);
}

static void a_device_without_gray_textures_runs_gray_kernels(void **state)
{
    (void)state;
    stand_in.lacks_gray_textures = true;
    check_like_cpu(inverting_kernel("", ", layout=gray8"), "gray | invert",
                   TEST_SHAPE(WIDTH, HEIGHT, PXF_U8, PXF_RGB), 1);
    pxf_device *device = test_device_open(NULL);
    pxf_image texture = TEST_SHAPE(8, 8, PXF_U8, PXF_GRAY);
    assert_fails(pxf_image_create_texture(device, &texture, &test_error), PXF_ERROR_UNSUPPORTED,
                 "has no textures of gray u8");
    pxf_device_close(device);
}

static GLenum APIENTRY report_reset_once(void)
{
    static bool has_reported;
    const bool first = !has_reported;
    has_reported = true;
    return first ? GL_GUILTY_CONTEXT_RESET : GL_NO_ERROR;
}

static void a_reset_is_an_error_until_the_device_is_opened_again(void **state)
{
    (void)state;
    if (!on_opengl())
        return;
    pxf_device *device = test_device_open(NULL);
    pxf_gl *gl = stand_in.gpu->native;
    assert_true(gl->GetResetStatus != NULL);
    gl->GetResetStatus = report_reset_once;
    pxf_chain *chain = open_chain(device, "invert");
    test_image image = test_image_random(TEST_SHAPE(8, 8, PXF_U8, PXF_GRAY), TEST_PACKED, 1);
    for (int run = 0; run < 2; run++)
        assert_fails(pxf_chain_run(chain, &image.image, &image.image, &test_error),
                     PXF_ERROR_DEVICE, "the GPU was reset");
    test_image_destroy(&image);
    pxf_chain_destroy(chain);
    pxf_device_close(device);
    check_like_cpu("invert", NULL, TEST_SHAPE(8, 8, PXF_U8, PXF_GRAY), 1);
}

static void programs_that_no_chain_uses_are_dropped(void **state)
{
    (void)state;
    enum { CHAINS = 40 };
    pxf_device *device = test_device_open(NULL);
    pxf_chain *kept = open_chain(device, "invert");
    test_image image = test_image_random(TEST_SHAPE(8, 8, PXF_F32, PXF_GRAY), TEST_PACKED, 1);
    assert_ok(pxf_chain_run(kept, &image.image, &image.image, &test_error));
    /* Building is enough, and spares PoCL most of its compiling. */
    pxf_queue *queue;
    assert_ok(pxf_queue_create(stand_in.gpu, &queue, &test_error));
    for (int i = 0; i < CHAINS; i++) {
        if (on_opengl()) {
            test_image result = result_of(
                device, test_format("expr(\"r = g = b = r * %d\")", i + 2), &image.image, 1);
            test_image_destroy(&result);
            continue;
        }
        pxf_gpu_program *program;
        assert_ok(pxf_queue_enter(queue, &test_error));
        assert_ok(pxf_queue_compile(queue, test_format("constant int number = %d;", i), "a test",
                                    &program, &test_error));
        pxf_queue_leave(queue);
        pxf_program_release(program);
    }
    assert_in_range(stand_in.programs, 2, CHAINS - 5);
    const uint64_t compilations = pxf_device_compilations(device);
    assert_ok(pxf_chain_run(kept, &image.image, &image.image, &test_error));
    assert_int_equal(pxf_device_compilations(device), compilations);
    test_image_destroy(&image);
    pxf_queue_destroy(queue);
    pxf_chain_destroy(kept);
    pxf_device_close(device);
}

static void staging_keeps_to_the_memory_limit(void **state)
{
    (void)state;
    enum { LIMIT = 8 << 20 };
    pxf_device *device = test_device_open(
        &(pxf_device_options){.size = sizeof(pxf_device_options), .max_memory = LIMIT});
    test_image input = test_image_random(TEST_SHAPE(2000, 1500, PXF_U8, PXF_GRAY), TEST_PACKED, 1);
    test_image result = result_of(device, "invert", &input.image, 1);
    assert_in_range(stand_in.peak_pinned_bytes, 1, LIMIT / 8);
    test_image_destroy(&input);
    test_image_destroy(&result);
    pxf_device_close(device);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_kernel_that_allows_few_items_gets_smaller_groups, stand_in_reset),
        cmocka_unit_test_setup(small_groups_and_little_shared_memory_are_kept_to, stand_in_reset),
        cmocka_unit_test_setup(an_image_of_too_many_groups_takes_several_dispatches,
                               stand_in_reset),
        cmocka_unit_test_setup(many_images_fit_in_eight_storage_blocks, stand_in_reset),
        cmocka_unit_test_setup(costly_work_is_cut_into_short_dispatches, stand_in_reset),
        cmocka_unit_test_setup(a_slow_kernel_of_the_users_runs_in_parts, stand_in_reset),
        cmocka_unit_test_setup(a_device_without_gray_textures_runs_gray_kernels, stand_in_reset),
        cmocka_unit_test_setup(a_reset_is_an_error_until_the_device_is_opened_again,
                               stand_in_reset),
        cmocka_unit_test_setup(programs_that_no_chain_uses_are_dropped, stand_in_reset),
        cmocka_unit_test_setup(staging_keeps_to_the_memory_limit, stand_in_reset),
    };
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
