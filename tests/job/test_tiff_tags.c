/* What a TIFF holds beside its first picture, and what a chain makes of it. */
#include "job/tiffs.h"

#include <string.h>

enum { SUBFILE = 254, DESCRIPTION = 270, RESOLUTION_X = 282, RESOLUTION_Y = 283, UNIT = 296 };
enum { SCALE = 33550, TIES = 33922, MATRIX = 34264, KEYS = 34735, GDAL = 42112, RPC = 50844 };

static const tiff_page BLACK = {.width = 40, .height = 20};

static void write_tags(const tiff_tag *tags, const tiff_page *second)
{
    tiff_write("a.tif", (tiff_page){40, 20, .tags = tags}, second);
}

static void run(const char *chain)
{
    assert_ok(job_run("a.tif", chain, "b.tif", JOB_OPTIONS(.threads = 1)));
}

static void run_first_page(const char *chain)
{
    assert_ok(job_run("a.tif", chain, "b.tif", JOB_OPTIONS(.page = 1)));
}

static pxf_status run_in_place(const char *name, bool discard)
{
    return job_run(name, "invert", name,
                   JOB_OPTIONS(.in_place = true, .discard = discard, .format = "tiff"));
}

#define check_doubles(tag, ...) check_all(DOUBLES(tag, __VA_ARGS__))
static void check_all(tiff_tag wanted)
{
    const double *got = tiff_values("b.tif", wanted.tag);
    test_require(got != NULL);
    for (size_t i = 0; i < wanted.count; i++)
        assert_near(got[i], ((const double *)wanted.values)[i], 1e-6);
}

static void check_raw(const char *name, const char *words)
{
    size_t before, after;
    const char *bytes = test_read_file(test_temp_path("%s", name), &before);
    assert_fails(run_in_place(name, true), PXF_ERROR_FORMAT, words);
    assert_memory_equal(test_read_file(test_temp_path("%s", name), &after), bytes, before);
}

static void camera_raw_files_are_refused_whatever_their_name(void **state)
{
    (void)state;
    write_tags(TAGS(VALUES(50706, PXF_IFD_BYTE, uint8_t, 1, 4, 0, 0)), NULL);
    check_raw("a.tif", "DNG camera raw");
    write_tags(NULL, &(tiff_page){80, 40, TAGS(SHORTS(PHOTOMETRIC, 32803)), .below = true});
    check_raw("a.tif", "camera raw");
    write_tags(NULL, &(tiff_page){80, 40, .tags = TAGS(SHORTS(259, 34713))});
    check_raw("a.tif", "camera raw");
    tiff_write("scan.NEF", BLACK, NULL);
    check_raw("scan.NEF", "Nikon camera raw");
    assert_fails(job_run("scan.NEF", "", "scan.NEF", JOB_OPTIONS(.in_place = true)),
                 PXF_ERROR_ARGUMENT, "Nikon camera raw");
    test_write_file(test_temp_path("a.tif"),
                    "\0\0\0\x18"
                    "ftypcrx \0\0\0\1crx isom",
                    24);
    check_raw("a.tif", "Canon camera raw");
    test_write_text(test_temp_path("a.tif"), "FUJIFILMCCD-RAW 0201FF383501");
    check_raw("a.tif", "Fujifilm camera raw");

    write_tags(TAGS(TEXT(271, "NIKON CORPORATION"), TEXT(272, "NIKON D850")), NULL);
    assert_ok(run_in_place("a.tif", false));
}

static void write_grid(uint16_t raster_type)
{
    write_tags(TAGS(DOUBLES(SCALE, 30, 20, 0), DOUBLES(TIES, 2, 0, 0, 5060, 4000, 0),
                    SHORTS(KEYS, 1, 1, 0, 1, 1025, 0, 1, raster_type)),
               NULL);
}

static void georeferencing_follows_the_pixels(void **state)
{
    (void)state;
    write_grid(1);
    run("blur(1)");
    check_doubles(TIES, 2, 0, 0, 5060, 4000, 0);
    run("crop(4, 2, 20, 10) | resize(scale=0.5)");
    assert_string_equal(job_notices, "");
    check_doubles(SCALE, 60, 40, 0);
    check_doubles(TIES, 0, 0, 0, 5120, 3960, 0);
    assert_non_null(tiff_values("b.tif", KEYS));
    run("rotate(90)");
    check_doubles(MATRIX, 0, 30, 0, 5000, 20, 0, 0, 3600);
    assert_null(tiff_values("b.tif", SCALE));
    run("warp([[1, 0, 0], [0, 1, 0], [0, 0.01, 1]], 9, 9)");
    assert_contains(job_notices, "no longer true of the result: the georeferencing");
    assert_null(tiff_values("b.tif", KEYS));
    assert_ok(job_run("a.tif", "", "b.tif", JOB_OPTIONS(.strip_gps = true)));
    assert_null(tiff_values("b.tif", TIES));
    assert_ok(job_run("a.tif", "", "b.pgm", JOB_OPTIONS(.threads = 1)));
    assert_contains(job_notices, "the georeferencing");

    write_grid(2);
    run("resize(scale=0.5)");
    check_doubles(TIES, 0, 0, 0, 5015, 3990, 0);
}

static void control_points_and_sensor_models_follow_too(void **state)
{
    (void)state;
    const double rpc[92] = {
        [2] = 9, [3] = 19, [7] = 10, [8] = 20, [12] = 3, [32] = 1, [52] = 5, [72] = 2};
    write_tags(
        TAGS(DOUBLES(TIES, 0, 0, 0, 7, 50, 0, 40, 5, 0, 8, 49, 0), {RPC, PXF_IFD_DOUBLE, 92, rpc}),
        NULL);
    run("rotate(90)");
    check_doubles(TIES, 20, 0, 0, 7, 50, 0, 15, 40, 0, 8, 49, 0);
    check_doubles(
        RPC, [2] = 19, [3] = 10, [7] = 20, [8] = 10, [12] = 5, [32] = 2, [52] = -3, [72] = 1);
}

static void gdal_tags_last_as_long_as_they_are_true(void **state)
{
    (void)state;
    write_tags(TAGS(TEXT(PXF_TAG_GDAL_NODATA, "255"),
                    TEXT(GDAL, "<GDALMetadata><Item name='UNIT'>m</Item>"
                               "<Item name='STATISTICS_MEAN'>4</Item></GDALMetadata>")),
               NULL);
    run("crop(0, 0, 9, 9)");
    assert_string_equal(tiff_values("b.tif", PXF_TAG_GDAL_NODATA), "255");
    assert_contains(tiff_values("b.tif", GDAL), ">m</Item>");
    assert_null(strstr(tiff_values("b.tif", GDAL), "STATISTICS"));
    run("invert");
    assert_contains(job_notices, "the nodata value");
    assert_null(tiff_values("b.tif", PXF_TAG_GDAL_NODATA));
}

static void imagej_keeps_its_calibration_and_true_counts(void **state)
{
    (void)state;
    const tiff_tag *tags =
        TAGS(TEXT(DESCRIPTION, "ImageJ=1.54\nimages=2\nslices=2\nunit=um\nmax=9"),
             FRACTION(RESOLUTION_X, 8), FRACTION(RESOLUTION_Y, 6), SHORTS(UNIT, 1));
    write_tags(tags, &BLACK);
    run("resize(scale=0.5) | rotate(90)");
    assert_string_equal(tiff_values("b.tif", DESCRIPTION),
                        "ImageJ=1.54\nunit=um\nimages=2\nslices=2\nmax=9\n");
    run_first_page("resize(scale=0.5) | rotate(90)");
    assert_string_equal(tiff_values("b.tif", DESCRIPTION), "ImageJ=1.54\nunit=um\nmax=9\n");
    assert_near(tiff_value("b.tif", RESOLUTION_X), 3, 0);
    assert_near(tiff_value("b.tif", RESOLUTION_Y), 4, 0);
    run_first_page("invert");
    assert_string_equal(tiff_values("b.tif", DESCRIPTION), "ImageJ=1.54\nunit=um\n");
    write_tags(tags, NULL);
    assert_fails(run_in_place("a.tif", false), PXF_ERROR_ARGUMENT, "other images of the stack");
}

static void ome_and_json_tell_the_new_shape(void **state)
{
    (void)state;
    write_tags(
        TAGS(TEXT(DESCRIPTION, "<OME xmlns='http://www.openmicroscopy.org/Schemas/OME/2016-06'>"
                               "<Image><Pixels SizeX='40' SizeY='20' SizeZ='2' SizeC='1' SizeT='1' "
                               "PhysicalSizeX='3' PhysicalSizeY='3'><TiffData "
                               "PlaneCount='2'/></Pixels></Image></OME>")),
        &BLACK);
    run("resize(20, 5)");
    assert_contains(tiff_values("b.tif", DESCRIPTION), "SizeX=\"20\" SizeY=\"5\" SizeZ=\"2\"");
    run_first_page("resize(20, 5)");
    assert_contains(tiff_values("b.tif", DESCRIPTION), "SizeX=\"20\" SizeY=\"5\" SizeZ=\"1\"");
    assert_contains(tiff_values("b.tif", DESCRIPTION), "X=\"6\" PhysicalSizeY=\"12\"");
    assert_contains(tiff_values("b.tif", DESCRIPTION), "<TiffData/>");
    run("pad(1, 1, 1, 1, red)");
    assert_contains(job_notices, "OME-XML");
    assert_null(tiff_values("b.tif", DESCRIPTION));

    write_tags(TAGS(TEXT(DESCRIPTION, "{\"shape\": [1, 20, 40], \"by\": \"me\"}")), NULL);
    run("rotate(90)");
    assert_string_equal(tiff_values("b.tif", DESCRIPTION),
                        "{\"shape\": [1, 40, 20], \"by\": \"me\"}");
    write_tags(TAGS(TEXT(DESCRIPTION, "{\"shape\": [2, 1, 20, 40]}")), &BLACK);
    run("rotate(90)");
    assert_string_equal(tiff_values("b.tif", DESCRIPTION), "{\"shape\": [2, 1, 40, 20]}");
    write_tags(TAGS(TEXT(DESCRIPTION, "A shape in the mist")), NULL);
    run("rotate(90)");
    assert_string_equal(tiff_values("b.tif", DESCRIPTION), "A shape in the mist");
}

static void every_page_is_filtered_and_kept(void **state)
{
    (void)state;
    const uint16_t samples[] = {1, 2, 65000};
    write_tags(TAGS(TEXT(65000, "one")),
               &(tiff_page){3, 1, TAGS(SHORTS(BITS, 16), TEXT(65000, "two"), TEXT(65001, "too")),
                            samples, .size = sizeof samples});
    assert_ok(run_in_place("a.tif", false));
    assert_string_equal(strstr(job_notices, "result: "),
                        "result: the TIFF tag 65000, the TIFF tag 65001\n");
    assert_int_equal(job_describe("a.tif").pages, 2);
    assert_int_equal(*(const uint8_t *)job_read("a.tif").data, 255);
    assert_ok(job_run("a.tif", "", "b.npy", JOB_OPTIONS(.page = 2)));
    const uint16_t inverted[] = {65534, 65533, 535};
    assert_int_equal(npy_samples("b.npy").size, sizeof inverted);
    assert_memory_equal(npy_samples("b.npy").data, inverted, sizeof inverted);
    assert_fails(job_run("a.tif", "crop(0, 0, 9, 9)", "a.tif", JOB_OPTIONS(.in_place = true)),
                 PXF_ERROR_CHAIN, "page 2 of 2");
    assert_int_equal(job_describe("a.tif").shape.width, 40);
}

static void only_smaller_copies_may_go_in_place(void **state)
{
    (void)state;
    write_tags(NULL, &(tiff_page){20, 10, .tags = TAGS(LONGS(SUBFILE, 1))});
    assert_ok(run_in_place("a.tif", false));
    assert_contains(job_notices, "smaller copies");
    write_tags(NULL, &(tiff_page){40, 20, .tags = TAGS(LONGS(SUBFILE, 4))});
    assert_fails(run_in_place("a.tif", false), PXF_ERROR_ARGUMENT, "mask");
    write_tags(TAGS(LONGS(SUBFILE, 1)), &(tiff_page){80, 40, .below = true});
    assert_fails(run_in_place("a.tif", false), PXF_ERROR_ARGUMENT, "SubIFDs");
    write_tags(TAGS(TEXT(37724, "Adobe Photoshop Document Data Block")), NULL);
    assert_fails(run_in_place("a.tif", false), PXF_ERROR_ARGUMENT, "layers");
    write_tags(TAGS(LONGS(65001, 8)), NULL);
    assert_fails(run_in_place("a.tif", false), PXF_ERROR_ARGUMENT, "tag 65001");
}

static void iptc_and_unknown_text_are_kept(void **state)
{
    (void)state;
    static const char iptc[] = "\x1c\2\x74\0\3Ann";
    write_tags(TAGS({33723, PXF_IFD_UNDEFINED, 8, iptc}, TEXT(65000, "scanner 7")), NULL);
    run("");
    assert_string_equal(job_notices, "");
    assert_string_equal(tiff_values("b.tif", 65000), "scanner 7");
    run("flip(vertical)");
    assert_memory_equal(tiff_values("b.tif", 33723), iptc, 8);
    assert_contains(job_notices, "tag 65000");
}

static void a_makers_note_stays_at_its_position(void **state)
{
    (void)state;
    enum { PREFIX = 6, NOTE = 100 };
    const char exif[PREFIX + NOTE + 8] = "Exif\0\0II*\0\x08\0\0\0"
                                         "\1\0\x69\x87\4\0\1\0\0\0\x1a\0\0\0\0\0\0\0"
                                         "\1\0\x7c\x92\7\0\x08\0\0\0\x64\0\0\0\0\0\0\0";
    char *segment = memcpy(test_keep(sizeof exif), exif, sizeof exif);
    memcpy(segment + PREFIX + NOTE, "by lens", 8);
    job_random("plain.jpg", TEST_SHAPE(8, 8, PXF_U8, PXF_RGB));
    job_add_segment("plain.jpg", "a.jpg", 0xe1, segment, sizeof exif);
    assert_ok(job_run("a.jpg", "", "a.tif", NULL));
    run("flip(vertical)");
    assert_string_equal(test_read_file(test_temp_path("b.tif"), &(size_t){0}) + NOTE, "by lens");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(camera_raw_files_are_refused_whatever_their_name),
        cmocka_unit_test(georeferencing_follows_the_pixels),
        cmocka_unit_test(control_points_and_sensor_models_follow_too),
        cmocka_unit_test(gdal_tags_last_as_long_as_they_are_true),
        cmocka_unit_test(imagej_keeps_its_calibration_and_true_counts),
        cmocka_unit_test(ome_and_json_tell_the_new_shape),
        cmocka_unit_test(every_page_is_filtered_and_kept),
        cmocka_unit_test(only_smaller_copies_may_go_in_place),
        cmocka_unit_test(iptc_and_unknown_text_are_kept),
        cmocka_unit_test(a_makers_note_stays_at_its_position),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
