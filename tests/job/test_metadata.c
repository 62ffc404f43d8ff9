/* EXIF, XMP and IPTC stay true of a job's result. */
#include "formats/xmp.h"
#include "job/jobs.h"

#include <string.h>

/* The prefixes are not the usual ones. */
#define PACKET(properties)                                                                         \
    "<m:xmpmeta xmlns:m='adobe:ns:meta/'>"                                                         \
    "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#'><r:Description"                  \
    " xmlns:t='http://ns.adobe.com/tiff/1.0/' xmlns:e='http://ns.adobe.com/exif/1.0/'"             \
    " xmlns:p='http://ns.google.com/photos/1.0/panorama/'"                                         \
    " xmlns:g='http://ns.google.com/photos/1.0/depthmap/'"                                         \
    " xmlns:h='http://ns.adobe.com/hdr-gain-map/1.0/' xmlns:d='http://example.com/drone/'"         \
    " xmlns:w='http://www.metadataworkinggroup.com/schemas/regions/'"                              \
    " xmlns:a='http://ns.adobe.com/xmp/sType/Area#'>" properties                                   \
    "</r:Description></r:RDF></m:xmpmeta>"

static void write_with_xmp(const char *packet)
{
    static const char name[] = "http://ns.adobe.com/xap/1.0/";
    char *segment = test_format("%s %s", name, packet);
    segment[sizeof name - 1] = '\0';
    job_random("plain.jpg", TEST_SHAPE(200, 100, PXF_U8, PXF_RGB));
    job_add_segment("plain.jpg", "in.jpg", 0xe1, segment, sizeof name + strlen(packet));
}

static bool result_holds(const char *words)
{
    size_t size;
    const char *bytes = test_read_file(test_temp_path("out.jpg"), &size);
    return memmem(bytes, size, words, strlen(words)) != NULL;
}

static void run(const char *chain)
{
    assert_ok(job_run("in.jpg", chain, "out.jpg", JOB_OPTIONS()));
}

static void xmp_alone_can_turn_the_picture(void **state)
{
    (void)state;
    write_with_xmp(PACKET("<t:Orientation> 6 </t:Orientation><t:XResolution>1/1</t:XResolution>"
                          "<t:YResolution>2/1</t:YResolution>"));
    run("");
    assert_int_equal(job_describe("out.jpg").shape.width, 100);
    assert_int_equal(job_describe("out.jpg").orientation, 1);
    assert_true(result_holds("<t:XResolution>2/1<"));
}

static void regions_move_with_the_picture(void **state)
{
    (void)state;
    write_with_xmp(
        PACKET("<w:Regions r:parseType='Resource'><w:RegionList><r:Bag>"
               "<r:li><r:Description w:Name='Left'>"
               "<w:Area a:x='0.25' a:y='0.5' a:w='0.1' a:h='0.2'/></r:Description></r:li>"
               "<r:li w:Name='Right'><w:Area a:x='0.9' a:y='0.5'/></r:li>"
               "</r:Bag></w:RegionList></w:Regions>"));
    run("crop(0, 0, 100, 100)");
    assert_true(result_holds("a:x=\"0.5\" a:y=\"0.5\" a:w=\"0.2\" a:h=\"0.2\""));
    assert_false(result_holds("Right"));
    assert_contains(job_notices, "no longer true of the result: regions");
}

static void a_panorama_follows_a_crop_but_not_a_flip(void **state)
{
    (void)state;
    write_with_xmp(PACKET("<r:Description p:FullPanoWidthPixels='200' p:FullPanoHeightPixels='100'"
                          " p:CroppedAreaImageWidthPixels='200' p:CroppedAreaLeftPixels='0'"
                          " p:CroppedAreaImageHeightPixels='100' p:CroppedAreaTopPixels='0'/>"));
    run("crop(20, 10, 100, 50) | resize(50, 25)");
    assert_true(result_holds("FullPanoWidthPixels=\"100\"") && result_holds("LeftPixels=\"10\"") &&
                result_holds("ImageHeightPixels=\"25\""));
    run("flip(horizontal)");
    assert_false(result_holds("panorama"));
    assert_contains(job_notices, "the panorama's projection");
}

static void lost_pictures_leave_the_xmp(void **state)
{
    (void)state;
    write_with_xmp(PACKET("<h:Version>1.0</h:Version><g:Data>ZGVlcA==</g:Data>"));
    run("invert");
    assert_true(result_holds("ZGVlcA=="));
    assert_false(result_holds("hdr-gain-map"));
    assert_fails(job_run("in.jpg", "flip(vertical)", "in.jpg", JOB_OPTIONS(.in_place = true)),
                 PXF_ERROR_ARGUMENT, "a depth map in XMP");
}

static void the_place_alone_goes(void **state)
{
    (void)state;
    static const char exif[] = "Exif\0\0MM\0*\0\0\0\x08"
                               "\0\2\x01\x0f\0\2\0\0\0\4Cam\0"
                               "\x88\x25\0\4\0\0\0\1\0\0\0\x26\0\0\0\0"
                               "\0\1\0\x12\0\2\0\0\0\7\0\0\0\x38\0\0\0\0"
                               "SECRET";
    write_with_xmp(PACKET("<e:GPSLatitude>SECRET</e:GPSLatitude><d:TargetLon>SECRET</d:TargetLon>"
                          "<d:City>SECRET</d:City>"
                          "<!-- SECRET --><d:Allocation>stays</d:Allocation>"));
    job_add_segment("in.jpg", "both.jpg", 0xe1, exif, sizeof exif);
    assert_ok(job_run("both.jpg", "", "out.jpg", NULL));
    assert_true(result_holds("SECRET"));
    assert_ok(job_run("both.jpg", "", "out.jpg", JOB_OPTIONS(.strip_gps = true)));
    assert_false(result_holds("SECRET"));
    assert_true(result_holds("Cam") && result_holds("stays"));
}

static void iptc_moves_into_xmp_which_can_be_split(void **state)
{
    (void)state;
    enum { LIMIT = 2000 };
    static const uint8_t records[] = "\x1c\2\x74\0\4\xa9 <a\x1c\2\x19\0\1k\x1c\2\x19\0\1l";
    pxf_arena arena = {0};
    pxf_inventory inventory = {0};
    pxf_inventory_add(&inventory, &arena,
                      (pxf_part){.kind = PXF_PART_IPTC, .data = {records, sizeof records}}, "IPTC");
    pxf_xmp xmp;
    test_require(pxf_xmp_open(&xmp, (pxf_blob){0}, (pxf_blob){0}, &arena));
    pxf_xmp_adopt(&xmp, &(pxf_revision){pxf_format_named("webp"), .inventory = &inventory});
    assert_int_equal(inventory.parts[0].fate, PXF_PART_KEPT);
    assert_true(pxf_xmp_add(&xmp, "photoshop:History", PXF_XMP_TEXT, test_format("%*d", LIMIT, 1)));
    pxf_blob extension = {0};
    char guid[33];
    pxf_blob packet = pxf_xmp_split(&xmp, LIMIT, &extension, guid);
    assert_true(packet.size <= LIMIT && memmem(packet.data, packet.size, guid, 32));
    test_require(pxf_xmp_open(&xmp, packet, extension, &arena));
    assert_int_equal(strlen(pxf_xmp_value(pxf_xmp_field(xmp.root, "photoshop:History"))), LIMIT);
    assert_string_equal(pxf_xmp_value(pxf_xmp_item(pxf_xmp_field(xmp.root, "dc:rights"), NULL)),
                        "© <a");
    const pxf_xml_node *words = pxf_xmp_field(xmp.root, "dc:subject");
    assert_string_equal(pxf_xmp_value(pxf_xmp_item(words, pxf_xmp_item(words, NULL))), "l");
    pxf_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(xmp_alone_can_turn_the_picture),
        cmocka_unit_test(regions_move_with_the_picture),
        cmocka_unit_test(a_panorama_follows_a_crop_but_not_a_flip),
        cmocka_unit_test(lost_pictures_leave_the_xmp),
        cmocka_unit_test(the_place_alone_goes),
        cmocka_unit_test(iptc_moves_into_xmp_which_can_be_split),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
