/* An OpenEXR file's channels, frame and attributes on their way through a job. */
#include "job/jobs.h"

#include <string.h>

#define CHANNEL(name, type) name "\0" type "\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0"
#define DATA_WINDOW(left, right)                                                                   \
    "dataWindow\0box2i\0\x10\0\0\0" left "\0\0\0\0\0\0\0" right "\0\0\0\0\0\0\0"
#define ATTRIBUTE "shot\0odd\0\3\0\0\0abc"

/* Two pixels, at 1 and 2 in a frame of 8: a light of 1 without alpha, and an opaque gray of 0.5. */
static const char HEADER[] =
    "v/1\1\2\0\0\0"
    "channels\0chlist\0\x64\0\0\0" CHANNEL("L.A", "\1") CHANNEL("L.B", "\1") CHANNEL("L.G", "\1")
        CHANNEL("L.R", "\1") CHANNEL(
            "id", "\0") "\0"
                        "compression\0compression\0\1\0\0\0\0" DATA_WINDOW(
                            "\1",
                            "\2") "displayWindow\0box2i\0\x10\0\0\0\0\0\0\0\0\0\0\0\7\0\0\0\0\0\0\0"
                                  "lineOrder\0lineOrder\0\1\0\0\0\0"
                                  "pixelAspectRatio\0float\0\4\0\0\0\0\0\x80\x3f"
                                  "screenWindowCenter\0v2f\0\x08\0\0\0\0\0\0\0\0\0\0\0"
                                  "screenWindowWidth\0float\0\4\0\0\0\0\0\x80\x3f" ATTRIBUTE;
static const char CHUNK[] = "\0\0\0\0\x18\0\0\0"
                            "\0\0\0\x3c\0\x3c\0\x38\0\x3c\0\x38\0\x3c\0\x38"
                            "\xf1\xf2\xf3\xf4wxyz";

static void write_layers(void)
{
    char file[sizeof HEADER + 8 + sizeof CHUNK - 1] = {0};
    const size_t position = sizeof HEADER + 8;
    memcpy(file, HEADER, sizeof HEADER);
    file[sizeof HEADER] = (char)(position & 0xff);
    file[sizeof HEADER + 1] = (char)(position >> 8);
    memcpy(file + position, CHUNK, sizeof CHUNK - 1);
    test_write_file(test_temp_path("in.exr"), file, sizeof file);
}

static bool holds(const char *wanted, size_t count)
{
    size_t size;
    const char *bytes = test_read_file(test_temp_path("out.exr"), &size);
    return memmem(bytes, size, wanted, count) != NULL;
}

#define HOLDS(literal) holds(literal, sizeof(literal) - 1)

static void everything_follows_a_flip(void **state)
{
    (void)state;
    write_layers();
    assert_ok(job_run("in.exr", "flip(horizontal)", "out.exr", JOB_OPTIONS()));
    assert_string_equal(job_notices, "");
    assert_true(HOLDS(CHANNEL("L.R", "\1") CHANNEL("id", "\0")));
    assert_true(HOLDS(DATA_WINDOW("\5", "\6")) && HOLDS(ATTRIBUTE));
    /* So few bytes do not shrink, and are stored as they are. */
    assert_true(HOLDS("\0\x38\0\x3cwxyz\xf1\xf2\xf3\xf4"));
}

static void only_the_sources_light_shines_without_alpha(void **state)
{
    (void)state;
    write_layers();
    assert_ok(job_run("in.exr", "exposure(1)", "out.exr", JOB_OPTIONS(.depth = PXF_DEPTH_FLOAT)));
    assert_true(HOLDS(CHANNEL("L.R", "\2")));
    pxf_image image = job_read("out.exr");
    assert_near(test_sample(&image, 0, 0, 0), 2, 1e-5);
    job_write("hidden.tif", &image);
    assert_ok(job_run("hidden.tif", "", "out.exr", NULL));
    image = job_read("out.exr");
    assert_near(test_sample(&image, 0, 0, 0), 0, 0);
}

static void what_another_format_lacks_is_named(void **state)
{
    (void)state;
    static const char *const lost[] = {"the channel 'id'", "the data and display windows",
                                       "the attribute 'shot'", "the light where alpha is 0"};
    write_layers();
    assert_ok(job_run("in.exr", "", "out.pfm", JOB_OPTIONS()));
    for (size_t i = 0; i < TEST_COUNT(lost); i++)
        assert_contains(job_notices, lost[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everything_follows_a_flip),
        cmocka_unit_test(only_the_sources_light_shines_without_alpha),
        cmocka_unit_test(what_another_format_lacks_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
