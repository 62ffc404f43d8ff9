/* Files in memory give what the same files give on disk. */
#include "job/jobs.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const char *const FORMATS[] = {"png", "jpeg", "tiff", "webp", "bmp", "exr", "hdr",
                                      "pnm", "ppm",  "pgm",  "pbm",  "pam", "pfm"};

typedef struct file {
    const char *bytes;
    size_t size;
} file;

static file load(const char *name)
{
    file loaded;
    loaded.bytes = test_read_file(test_temp_path("%s", name), &loaded.size);
    return loaded;
}

static void check_decodes_as_file(const char *name)
{
    file stored = load(name);
    pxf_file_summary wanted = job_describe(name), described, decoded;
    pxf_image read = job_read(name), image;
    assert_ok(pxf_bytes_describe(stored.bytes, stored.size, NULL, &described, &test_error));
    assert_ok(pxf_image_decode(stored.bytes, stored.size, JOB_OPTIONS(.threads = 1), &image,
                               &decoded, &test_error));
    assert_same_pixels(&image, &read, name);
    assert_int_equal(described.kind, PXF_FILE_IMAGE);
    assert_string_equal(described.format, wanted.format);
    assert_int_equal(described.shape.width, image.width);
    assert_int_equal(described.shape.layout, image.layout);
    assert_int_equal(described.orientation, wanted.orientation);
    assert_int_equal(decoded.exif_bytes, wanted.exif_bytes);
    pxf_image_destroy(&image);
}

/* The larger size takes several strips, which some writers place out of order. */
static void every_format_gives_the_bytes_and_pixels_of_its_file(void **state)
{
    (void)state;
    static const int32_t sides[] = {5, 450};
    for (size_t s = 0; s < TEST_COUNT(sides); s++) {
        pxf_image image = job_image(TEST_SHAPE(sides[s], sides[s] + 2, PXF_U8, PXF_RGBA));
        test_fill_random(&image, 1);
        for (size_t i = 0; i < TEST_COUNT(FORMATS); i++) {
            const char *name = test_format("file.%s", FORMATS[i]);
            job_write(name, &image);
            file wanted = load(name);
            void *bytes;
            size_t size;
            /* With no folder for them, a temporary file would fail. */
            setenv("TMPDIR", test_temp_path("missing"), 1);
            assert_ok(pxf_image_encode(&image, JOB_OPTIONS(.format = FORMATS[i], .threads = 1),
                                       &bytes, &size, &test_error));
            assert_int_equal(size, wanted.size);
            assert_memory_equal(bytes, wanted.bytes, size);
            pxf_free(bytes);
            check_decodes_as_file(name);
            unsetenv("TMPDIR");
        }
    }
}

static void decoding_turns_upright(void **state)
{
    (void)state;
    job_random("stored.jpg", TEST_SHAPE(37, 22, PXF_U8, PXF_RGB));
    for (int orientation = 1; orientation <= 8; orientation++) {
        job_set_orientation("stored.jpg", "turned.jpg", orientation);
        check_decodes_as_file("turned.jpg");
    }
}

static pxf_status decode(const void *bytes, size_t size, const pxf_io_options *options)
{
    pxf_image image = {0};
    pxf_status status = pxf_image_decode(bytes, size, options, &image, NULL, &test_error);
    assert_int_equal(image.data != NULL, status == PXF_OK);
    pxf_image_destroy(&image);
    return status;
}

static void damage_and_limits_are_refused_in_every_format(void **state)
{
    (void)state;
    for (size_t i = 0; i < TEST_COUNT(FORMATS); i++) {
        const char *name = test_format("small.%s", FORMATS[i]);
        job_random(name, TEST_SHAPE(120, 100, PXF_U8, PXF_RGB));
        file whole = load(name);
        /* A copy of its own, so that a sanitizer sees a read past the end. */
        void *half = malloc(whole.size / 2);
        test_require(half);
        memcpy(half, whole.bytes, whole.size / 2);
        assert_fails(decode(half, whole.size / 2, NULL), PXF_ERROR_FORMAT, "the file in memory: ");
        free(half);
        assert_fails(decode(whole.bytes, whole.size, JOB_OPTIONS(.max_pixels = 11999)),
                     PXF_ERROR_LIMIT, "120x100");
        assert_fails(decode(whole.bytes, whole.size, JOB_OPTIONS(.max_memory = 11000)),
                     PXF_ERROR_LIMIT, "memory limit");
        assert_fails(decode(whole.bytes, whole.size, JOB_OPTIONS(.page = 2)), PXF_ERROR_FORMAT,
                     "no such page");
    }
}

static void what_is_no_image_is_named(void **state)
{
    (void)state;
    static const char video[] = "YUV4MPEG2 W2 H2\n", text[] = "Dear reader";
    assert_fails(decode(NULL, 0, NULL), PXF_ERROR_FORMAT, "empty");
    assert_fails(decode(NULL, 1, NULL), PXF_ERROR_ARGUMENT, "needs bytes");
    assert_fails(decode(text, sizeof text, NULL), PXF_ERROR_FORMAT, "not an image");
    assert_fails(decode(video, sizeof video, NULL), PXF_ERROR_FORMAT, "a video");
    pxf_file_summary summary;
    assert_ok(pxf_bytes_describe(video, sizeof video, NULL, &summary, &test_error));
    assert_int_equal(summary.kind, PXF_FILE_VIDEO);
    assert_ok(pxf_bytes_describe(text, sizeof text, NULL, &summary, &test_error));
    assert_int_equal(summary.kind, PXF_FILE_UNKNOWN);
}

static void encoding_needs_a_format_and_tells_what_is_lost(void **state)
{
    (void)state;
    pxf_image image = job_image(TEST_SHAPE(4, 4, PXF_U8, PXF_RGBA));
    void *bytes;
    size_t size;
    assert_fails(pxf_image_encode(&image, NULL, &bytes, &size, &test_error), PXF_ERROR_ARGUMENT,
                 "needs a format");
    assert_fails(pxf_image_encode(&image, JOB_OPTIONS(.format = "mp4"), &bytes, &size, &test_error),
                 PXF_ERROR_ARGUMENT, "unknown format 'mp4'");
    assert_null(strstr(test_error.message, "video"));
    assert_null(bytes);
    job_notices = "";
    assert_ok(pxf_image_encode(&image, JOB_OPTIONS(.format = "jpg"), &bytes, &size, &test_error));
    assert_contains(job_notices, "flattened over white");
    pxf_free(bytes);
}

typedef struct decoding {
    file stored;
    pxf_image wanted;
    bool same;
} decoding;

static void *decode_often(void *argument)
{
    decoding *work = argument;
    pxf_io_options options = {.size = sizeof options, .threads = 1};
    work->same = true;
    for (int i = 0; i < 20 && work->same; i++) {
        pxf_image image;
        work->same = pxf_image_decode(work->stored.bytes, work->stored.size, &options, &image, NULL,
                                      NULL) == PXF_OK;
        size_t row_bytes = pxf_image_row_bytes(&work->wanted);
        for (int32_t y = 0; y < image.height && work->same; y++)
            work->same = memcmp((char *)image.data + y * image.stride,
                                (char *)work->wanted.data + (size_t)y * row_bytes, row_bytes) == 0;
        pxf_image_destroy(&image);
    }
    return NULL;
}

static void threads_decode_at_once(void **state)
{
    (void)state;
    enum { THREADS = 16 };
    decoding work[THREADS];
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        const char *name = test_format("%zu.%s", i, FORMATS[i % 6]);
        job_random(name, TEST_SHAPE(20 + (int32_t)i, 17, PXF_U8, PXF_RGB));
        work[i] = (decoding){.stored = load(name), .wanted = job_read(name)};
    }
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, decode_often, &work[i]), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < THREADS; i++)
        assert_true(work[i].same);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_gives_the_bytes_and_pixels_of_its_file),
        cmocka_unit_test(decoding_turns_upright),
        cmocka_unit_test(damage_and_limits_are_refused_in_every_format),
        cmocka_unit_test(what_is_no_image_is_named),
        cmocka_unit_test(encoding_needs_a_format_and_tells_what_is_lost),
        cmocka_unit_test(threads_decode_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
