/* Option structs of other releases, and how messages name options. */
#include "job/jobs.h"

#include <string.h>

static const char *tiny_y4m(void)
{
    return test_write_text(test_temp_path("in.y4m"), "YUV4MPEG2 W2 H2 Cmono\nFRAME\nabcd");
}

static pxf_status open_device(const void *options)
{
    pxf_device *device;
    pxf_status status = pxf_device_open("cpu", options, &device, &test_error);
    pxf_device_close(device);
    return status;
}

static pxf_status create_chain(const void *options)
{
    pxf_chain *chain = NULL;
    pxf_status status = pxf_chain_create(NULL, "invert", options, &chain, &test_error);
    pxf_chain_destroy(chain);
    return status;
}

static pxf_status run_chain(const void *options)
{
    pxf_image image = job_image(TEST_SHAPE(2, 2, PXF_U8, PXF_RGB));
    pxf_chain *chain;
    assert_ok(pxf_chain_create(NULL, "invert", NULL, &chain, &test_error));
    pxf_status status = pxf_chain_run_with(chain, &image, &image, options, &test_error);
    pxf_chain_destroy(chain);
    return status;
}

static pxf_status run_empty_batch(const void *batch)
{
    pxf_chain *chain;
    assert_ok(pxf_chain_create(NULL, "invert", NULL, &chain, &test_error));
    pxf_status status = pxf_chain_run_batch(chain, batch, NULL, &test_error);
    pxf_chain_destroy(chain);
    return status;
}

static pxf_status open_kernel_file(const void *options)
{
    const char *path = test_write_text(test_temp_path("k.cl"), "kernel void k() {}");
    pxf_kernel_file *file = NULL;
    pxf_status status = pxf_kernel_file_open(NULL, path, options, &file, &test_error);
    pxf_kernel_file_close(file);
    return status;
}

static pxf_status check_job(const void *options)
{
    return pxf_job_check("out.png", options, NULL, &test_error);
}

static pxf_status open_video(const void *options)
{
    pxf_video *video;
    pxf_status status = pxf_video_open(tiny_y4m(), options, &video, &test_error);
    pxf_video_close(video);
    return status;
}

static pxf_status open_sink(const void *options)
{
    pxf_video_sink *sink;
    pxf_status status = pxf_video_sink_open(
        test_temp_path("out.y4m"), &TEST_SHAPE(2, 2, PXF_U8, PXF_RGB), options, &sink, &test_error);
    pxf_video_sink_close(sink);
    return status;
}

/* `released` is where the last member of the struct's first release ends, before any padding. */
#define END_OF(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))
static const struct {
    pxf_status (*call)(const void *options);
    size_t size, released;
} STRUCTS[] = {
    {open_device, sizeof(pxf_device_options), END_OF(pxf_device_options, log)},
    {create_chain, sizeof(pxf_chain_options), END_OF(pxf_chain_options, root)},
    {run_chain, sizeof(pxf_run_options), END_OF(pxf_run_options, time_passes)},
    {run_empty_batch, sizeof(pxf_batch), END_OF(pxf_batch, no_wait)},
    {open_kernel_file, sizeof(pxf_kernel_options), END_OF(pxf_kernel_options, includes)},
    {check_job, sizeof(pxf_io_options), END_OF(pxf_io_options, encoder_options)},
    {open_video, sizeof(pxf_video_options), END_OF(pxf_video_options, log)},
    {open_sink, sizeof(pxf_video_sink_options), END_OF(pxf_video_sink_options, log)},
};

enum { ROOM = 512 };

static uint8_t *zeroed_options(size_t size)
{
    return memcpy(test_keep(ROOM), &size, sizeof size);
}

static void options_of_a_later_release_pass_only_if_zero(void **state)
{
    (void)state;
    for (size_t i = 0; i < TEST_COUNT(STRUCTS); i++) {
        size_t known = STRUCTS[i].size;
        uint8_t *options = zeroed_options(known + 16);
        options[known + 16] = 1;
        assert_ok(STRUCTS[i].call(options));
        for (size_t at = known; at < known + 16; at += 15) {
            options[at] = 1;
            assert_fails(STRUCTS[i].call(options), PXF_ERROR_ARGUMENT, "needs a newer library");
            assert_contains(test_error.message, test_format("byte %zu", at));
            options[at] = 0;
        }
        assert_fails(STRUCTS[i].call(zeroed_options(0)), PXF_ERROR_ARGUMENT, "size member");
        assert_fails(STRUCTS[i].call(zeroed_options(SIZE_MAX)), PXF_ERROR_ARGUMENT, "size member");
    }
}

static void junk_in_and_after_a_released_structs_padding_is_ignored(void **state)
{
    (void)state;
    for (size_t i = 0; i < TEST_COUNT(STRUCTS); i++) {
        size_t end = STRUCTS[i].released, word = sizeof(size_t);
        uint8_t *options = zeroed_options((end + word - 1) / word * word);
        memset(options + end, 0xa5, ROOM - end);
        assert_ok(STRUCTS[i].call(options));
    }
}

static const pxf_option_name FLAGS[] = {{"max_pixels", "--limit"},
                                        {"max_memory", "--memory"},
                                        {"in_place", "--overwrite"},
                                        {"frames", "--count"},
                                        {NULL, NULL}};
static const pxf_option_name NONE[] = {{NULL, NULL}};

/* Runs a job that fails, for a C program, a command and a front end with no options. */
static void check_endings(const char *input, const char *output, pxf_io_options options,
                          const char *const endings[3])
{
    const pxf_option_name *const lists[] = {NULL, FLAGS, NONE};
    options.size = sizeof options;
    for (size_t i = 0; i < TEST_COUNT(lists); i++) {
        options.option_names = lists[i];
        assert_int_not_equal(job_run(input, "", output, &options), PXF_OK);
        size_t length = strlen(test_error.message), wanted = strlen(endings[i]);
        test_require(length >= wanted);
        assert_string_equal(test_error.message + length - wanted, endings[i]);
    }
}

static void messages_use_the_callers_names_and_no_others(void **state)
{
    (void)state;
    job_random("{page}.png", TEST_SHAPE(64, 64, PXF_U8, PXF_RGB));
    tiny_y4m();
    check_endings("{page}.png", "{page}.png", (pxf_io_options){0},
                  (const char *[]){"; give in_place to allow that",
                                   "; give --overwrite to allow that",
                                   "{page}.png would be replaced by its own output"});
    check_endings("{page}.png", "out.png", (pxf_io_options){.max_memory = 10},
                  (const char *[]){"MiB (max_memory)", "MiB (--memory)", "MiB"});
    check_endings(
        "in.y4m", "out.y4m", (pxf_io_options){.max_pixels = 3},
        (const char *[]){"3 pixels (see max_pixels)", "3 pixels (see --limit)", "3 pixels"});
    check_endings(NULL, "out.y4m", (pxf_io_options){.width = 2, .height = 2},
                  (const char *[]){"length: give frames", "length: give --count", "length"});
}

static void a_file_that_a_chain_names_gets_its_notice_without_advice(void **state)
{
    (void)state;
    const char *path = test_write_text(test_temp_path("pages.pgm"), "P5 1 1 255 aP5 1 1 255 b");
    pxf_device_options options = {.size = sizeof options, .log = {job_note, NULL}};
    pxf_device *device = test_device_open_named("cpu", &options);
    pxf_chain *chain;
    job_notices = "";
    assert_ok(
        pxf_chain_create(device, test_format("blend('%s')", path), NULL, &chain, &test_error));
    assert_contains(job_notices, "reading the first of 2 pages or frames\n");
    pxf_chain_destroy(chain);
    pxf_device_close(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_of_a_later_release_pass_only_if_zero),
        cmocka_unit_test(junk_in_and_after_a_released_structs_padding_is_ignored),
        cmocka_unit_test(messages_use_the_callers_names_and_no_others),
        cmocka_unit_test(a_file_that_a_chain_names_gets_its_notice_without_advice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
