/* What JPEG, PNG, WebP and the simple formats hold around their pixels, and damage to it. */
#include "formats/blob.h"
#include "formats/bytes.h"
#include "formats/deflate.h"
#include "job/jobs.h"

#define BYTES PXF_BLOB
#define JOIN(...)                                                                                  \
    join((pxf_blob[]){__VA_ARGS__}, sizeof((pxf_blob[]){__VA_ARGS__}) / sizeof(pxf_blob))
#define CLIP                                                                                       \
    "\0\0\0\x10"                                                                                   \
    "ftypisom\0\0\0\0"                                                                             \
    "\0\0\0\x08moov"
#define SCENE TEST_SHAPE(43, 29, PXF_U8, PXF_RGB)

/* Where a PNG's depth and interlacing are, where its header ends, and the size of IEND. */
enum { PNG_DEPTH = 24, PNG_INTERLACE = 28, PNG_HEADER = 33, PNG_END = 12 };

static pxf_blob join(const pxf_blob *pieces, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += pieces[i].size;
    uint8_t *all = test_keep(size + 1), *next = all;
    for (size_t i = 0; i < count; next += pieces[i++].size)
        memcpy(next, pieces[i].data, pieces[i].size);
    return (pxf_blob){all, size};
}

static pxf_blob number(int size, bool big_endian, size_t value)
{
    uint8_t *bytes = test_keep((size_t)size);
    pxf_put_number(bytes, size, big_endian, value);
    return (pxf_blob){bytes, (size_t)size};
}

static pxf_blob first(pxf_blob bytes, size_t count)
{
    return (pxf_blob){bytes.data, count};
}

static pxf_blob insert(pxf_blob file, size_t at, pxf_blob more)
{
    return JOIN(first(file, at), more, pxf_blob_after(file, at));
}

static pxf_blob bytes_of(const char *name)
{
    pxf_blob file;
    file.data = (const uint8_t *)test_read_file(test_temp_path("%s", name), &file.size);
    return file;
}

static pxf_status try_convert(pxf_blob file, const char *chain, const char *output,
                              const pxf_io_options *options)
{
    test_write_file(test_temp_path("input"), file.data, file.size);
    return job_run("input", chain, output, options);
}

#define convert(file, chain, output, ...)                                                          \
    convert_with(file, chain, output, JOB_OPTIONS(__VA_ARGS__))

static pxf_blob convert_with(pxf_blob file, const char *chain, const char *output,
                             const pxf_io_options *options)
{
    assert_ok(try_convert(file, chain, output, options));
    return bytes_of(output);
}

static pxf_blob scene(const char *name)
{
    job_random(name, SCENE);
    return bytes_of(name);
}

static bool equal(pxf_blob a, pxf_blob b)
{
    return a.size == b.size && pxf_blob_starts(a, b);
}

static pxf_blob pixels_of(pxf_blob file)
{
    return convert(file, "", "pixels.pam", .strip = true);
}

static void check_intact(pxf_blob damaged, pxf_blob whole, const char *notice)
{
    pxf_blob wanted = pixels_of(whole);
    test_require(equal(pixels_of(damaged), wanted));
    assert_contains(job_notices, notice);
}

static void check_refused(pxf_blob damaged)
{
    assert_int_equal(try_convert(damaged, "", "refused.pam", JOB_OPTIONS()), PXF_ERROR_FORMAT);
}

static pxf_blob segment(int marker, pxf_blob data)
{
    return JOIN(number(2, true, 0xff00U | (size_t)marker), number(2, true, data.size + 2), data);
}

/* `named` is the type and the data. */
static pxf_blob chunk(pxf_blob named)
{
    return JOIN(number(4, true, named.size - 4), named,
                number(4, true, pxf_crc32(0, named.data, named.size)));
}

static pxf_blob deflated(pxf_blob bytes)
{
    uint8_t *stream = test_keep(pxf_deflate_bound(bytes.size));
    uint8_t *work = test_keep(PXF_DEFLATE_WORK + 64);
    work += -(uintptr_t)work % 64;
    return (pxf_blob){stream, pxf_deflate_stream(work, bytes.data, bytes.size, stream)};
}

/* Of 3x2 pixels. `form` is the depth and the colour type. */
static pxf_blob small_png(pxf_blob form, pxf_blob chunks, pxf_blob rows)
{
    return JOIN(BYTES("\x89PNG\r\n\x1a\n"),
                chunk(JOIN(BYTES("IHDR\0\0\0\3\0\0\0\2"), form, BYTES("\0\0\0"))), chunks,
                chunk(JOIN(BYTES("IDAT"), deflated(rows))), chunk(BYTES("IEND")));
}

static void a_jpeg_may_lack_its_end_but_no_pixel(void **state)
{
    (void)state;
    for (int progressive = 0; progressive < 2; progressive++) {
        pxf_blob file = convert(scene("a.png"), "", "a.jpg", .progressive = progressive);
        pxf_blob open = first(file, file.size - 2), cut = first(file, file.size - 40);
        pxf_blob zeros = {test_keep(5000), 5000};
        check_intact(open, file, "end marker is missing");
        check_intact(JOIN(open, zeros), file, "end marker is missing");
        check_intact(JOIN(open, BYTES(CLIP)), file, "data after the picture");
        check_intact(JOIN(open, file), file, "data after the picture");
        check_intact(insert(file, 20, BYTES("stray bytes")), file, "stray bytes");
        check_refused(cut);
        check_refused(JOIN(cut, zeros));
        check_refused(JOIN(cut, BYTES(CLIP), zeros));
        size_t last_scan = file.size - 2;
        while (memcmp(file.data + last_scan, "\xff\xda", 2) != 0)
            last_scan--;
        check_refused(first(file, last_scan));
    }
}

/* Of this picture and one more, whose size and offset are left for a writer to fill in. */
static pxf_blob picture_index(size_t type)
{
    pxf_blob empty = {test_keep(12), 12};
    return segment(0xe2, JOIN(BYTES("MPF\0MM\0*\0\0\0\x08\0\2"
                                    "\xb0\1\0\4\0\0\0\1\0\0\0\2"
                                    "\xb0\2\0\7\0\0\0\x20\0\0\0\x26\0\0\0\0"
                                    "\0\3\0\0"),
                              empty, number(4, true, type), empty));
}

static void check_indexed(pxf_blob file, pxf_blob second)
{
    enum { SECOND_ENTRY = 0x26 + 16 };
    const uint8_t *index = pxf_blob_find(file, BYTES("MPF\0"));
    test_require(index != NULL);
    index += 4;
    test_require(equal((pxf_blob){index + pxf_get_be(index + SECOND_ENTRY + 8, 4),
                                  pxf_get_be(index + SECOND_ENTRY + 4, 4)},
                       second));
}

static void a_trailer_stays_while_it_is_true(void **state)
{
    (void)state;
    pxf_blob plain = scene("a.jpg"), map = convert(plain, "resize(10) | gray", "map.jpg");
    pxf_blob file = JOIN(insert(plain, 2, picture_index(0x050000)), map, BYTES(CLIP));
    pxf_blob result = convert(file, "", "b.jpg", .quality = 50);
    assert_string_equal(job_notices, "");
    check_indexed(result, map);
    test_require(equal(pxf_blob_after(result, result.size - BYTES(CLIP).size), BYTES(CLIP)));
    check_indexed(convert(file, "resize(20)", "b.jpg"), map);
    assert_contains(job_notices, "true of the result: a motion photo's clip\n");
    result = convert(file, "flip", "b.jpg");
    assert_contains(job_notices, "true of the result: a gain map, a motion photo's clip\n");
    test_require(!pxf_blob_find(result, BYTES("MPF")) && !pxf_blob_find(result, map));
    assert_null(pxf_blob_find(convert(file, "", "b.jpg", .strip_gps = true), BYTES("ftyp")));
    convert(JOIN(insert(plain, 2, picture_index(0x020002)), plain), "", "b.png");
    assert_contains(job_notices, "another view of the scene");
    convert(JOIN(plain, BYTES("\0\0\0\0\0\0")), "flip", "b.jpg");
    assert_string_equal(job_notices, "");
}

static void segments_stay_while_they_are_true(void **state)
{
    (void)state;
    pxf_blob odd = segment(0xe7, BYTES("Maker\0data"));
    pxf_blob iptc = BYTES("\x1c\2\x74\0\2me");
    pxf_blob resources = JOIN(BYTES("Photoshop 3.0\0008BIM\4\4\0\0\0\0\0\7"), iptc, BYTES("\0"));
    pxf_blob file = insert(scene("a.jpg"), 2,
                           JOIN(odd, segment(0xed, resources), segment(0xeb, BYTES("JP\0\1c2pa"))));
    pxf_blob result = convert(file, "invert", "b.jpg");
    test_require(pxf_blob_find(result, odd) && !pxf_blob_find(result, BYTES("c2pa")));
    assert_contains(job_notices, "true of the result: C2PA");
    assert_null(pxf_blob_find(convert(file, "flip", "b.jpg"), odd));
    assert_contains(job_notices, "the segment APP7 'Maker'");
    assert_non_null(pxf_blob_find(convert(convert(file, "", "b.png"), "", "c.jpg"), iptc));
}

static void text_stays_the_same_text(void **state)
{
    (void)state;
    static const char *const way[] = {"b.jpg", "b.ppm", "b.hdr", "b.pam", "b.jpg", "b.png"};
    pxf_blob latin1 = chunk(BYTES("tEXtComment\0caf\xe9\nau lait"));
    pxf_blob file = insert(scene("a.png"), PNG_HEADER, latin1);
    assert_non_null(pxf_blob_find(convert(file, "", "b.jpg"), BYTES("caf\xc3\xa9\nau lait")));
    for (size_t i = 0; i < TEST_COUNT(way); i++)
        file = convert(file, "", way[i]);
    assert_non_null(pxf_blob_find(file, latin1));

    pxf_blob wide = chunk(BYTES("iTXtTitle\0\0\0\0\0\xe6\x97\xa5"));
    pxf_blob german = chunk(BYTES("iTXtTitle\0\0\0de\0Titel\0Tag"));
    pxf_blob packed = chunk(JOIN(BYTES("zTXtAuthor\0\0"), deflated(BYTES("me"))));
    file = convert(insert(scene("a.png"), PNG_HEADER, JOIN(wide, german, packed)), "flip", "b.png");
    test_require(pxf_blob_find(file, wide) && pxf_blob_find(file, german) &&
                 pxf_blob_find(file, BYTES("tEXtAuthor\0me")));

    pxf_blob unknown = segment(0xfe, BYTES("caf\xe9"));
    file = insert(scene("a.jpg"), 2, unknown);
    assert_non_null(pxf_blob_find(convert(file, "", "b.jpg"), unknown));
    convert(file, "", "b.png");
    assert_contains(job_notices, "png output: a comment");
}

static void chunks_stay_while_they_are_true(void **state)
{
    (void)state;
    pxf_blob codes = chunk(BYTES("cICP\x09\x10\0\1")), safe = chunk(BYTES("prVtsafe"));
    pxf_blob levels = chunk(BYTES("cLLI\0\1\0\0\0\0\1\0")), plain = scene("a.png");
    pxf_blob file = insert(insert(plain, plain.size - PNG_END, safe), PNG_HEADER,
                           JOIN(codes, levels, chunk(BYTES("prVTunsafe"))));
    pxf_blob result = convert(JOIN(file, BYTES("more")), "flip", "b.png");
    test_require(pxf_blob_find(result, codes) && pxf_blob_find(result, levels));
    assert_ptr_equal(pxf_blob_find(result, safe), result.data + result.size - PNG_END - safe.size);
    assert_contains(job_notices, "png output: data after the picture\n");
    assert_contains(job_notices, "true of the result: the chunk 'prVT'\n");
    assert_null(pxf_blob_find(convert(file, "invert", "b.png"), levels));

    /* EXIF with orientation 6, as ImageMagick stores it. */
    pxf_blob exif = chunk(BYTES("tEXtRaw profile type exif\0\nexif\n      32\n457869660000"
                                "4d4d002a00000008000101120003000000010006\n000000000000\n"));
    convert(insert(plain, plain.size - PNG_END, exif), "", "b.png");
    assert_int_equal(job_read("b.png").width, SCENE.height);
}

static void the_aspect_ratio_follows_the_geometry(void **state)
{
    (void)state;
    pxf_blob wide = insert(scene("a.png"), PNG_HEADER, chunk(BYTES("pHYs\0\0\0\1\0\0\0\2\0")));
    assert_non_null(pxf_blob_find(convert(wide, "", "b.jpg"), BYTES("JFIF\0\1\1\0\0\1\0\2")));
    pxf_blob turned = convert(bytes_of("b.jpg"), "rotate(90)", "b.hdr");
    assert_non_null(pxf_blob_find(turned, BYTES("\nPIXASPECT=2\n")));
    assert_null(pxf_blob_find(convert(wide, "resize(86, 29)", "b.png"), BYTES("pHYs")));
    assert_string_equal(job_notices, "");
}

/* Gray of 8 bits and of 1 bit take different decoders. */
static void damage_around_the_pixels_of_a_png_is_a_notice(void **state)
{
    (void)state;
    const pxf_blob forms[] = {BYTES("\x08\0"), BYTES("\1\0")};
    const pxf_blob rows[] = {BYTES("\0abc\0def"), BYTES("\0\xa0\0\x40")};
    const pxf_blob wrong = BYTES("\0\0\0\3tEXta\0b0000"), none = BYTES("");
    for (size_t i = 0; i < TEST_COUNT(forms); i++) {
        pxf_blob file = small_png(forms[i], none, rows[i]);
        size_t end = file.size - PNG_END;
        check_intact(insert(file, PNG_HEADER, wrong), file, "'tEXt' fails its checksum");
        check_intact(insert(file, end, wrong), file, "'tEXt' fails its checksum");
        check_intact(first(file, end), file, "IEND");
        check_intact(JOIN(first(file, end), first(wrong, 10)), file, "ends inside a chunk");
        check_intact(small_png(forms[i], none, JOIN(rows[i], rows[i])), file, "surplus");
        check_intact(insert(file, end, chunk(BYTES("IDATmore"))), file, "surplus");
        check_refused(small_png(forms[i], none, first(rows[i], rows[i].size - 1)));
        check_refused(insert(file, PNG_HEADER, BYTES("\0\0\0\2tRNS\0\0010000")));
    }
}

static void a_palette_or_few_bits_stay_while_pixels_only_move(void **state)
{
    (void)state;
    pxf_blob colours =
        JOIN(chunk(BYTES("PLTEabcdefghi")), chunk(BYTES("tRNS\0\x80")), chunk(BYTES("bKGD\2")));
    const pxf_blob files[] = {small_png(BYTES("\2\3"), colours, BYTES("\0\x18\0\x9c")),
                              small_png(BYTES("\4\0"), BYTES(""), BYTES("\0\x18\xf0\0\x9c\x20")),
                              small_png(BYTES("\1\0"), BYTES(""), BYTES("\0\xa0\0\x60"))};
    for (size_t i = 0; i < 2 * TEST_COUNT(files); i++) {
        pxf_blob file = files[i / 2];
        pxf_blob turned = convert(file, "rotate(90)", "b.png", .progressive = i % 2);
        assert_memory_equal(turned.data + PNG_DEPTH, file.data + PNG_DEPTH, 2);
        assert_int_equal(pxf_blob_find(turned, BYTES("bKGD\2")) != NULL, i < 2);
        test_require(equal(pixels_of(turned), pixels_of(convert(file, "rotate(90)", "b.pam"))));
        assert_int_equal(convert(file, "blur(1)", "b.png").data[PNG_DEPTH], 8);
    }
}

static void labels_of_one_colour_stay_apart(void **state)
{
    (void)state;
    pxf_blob form = BYTES("\x08\3"), rows = BYTES("\0\0\1\2\0\2\2\1");
    pxf_blob black = small_png(form, chunk(BYTES("PLTE\0\0\0\0\0\0\0\0\0")), rows);
    pxf_blob colours = chunk(BYTES("PLTE\0\0\0abcdef"));
    const char *chain = "rotate(90) | pad(1, 2)";
    pxf_blob wanted = convert(small_png(form, colours, rows), chain, "b.png");
    pxf_blob got = convert(black, chain, "b.png");
    assert_non_null(pxf_blob_find(wanted, colours));
    test_require(
        equal(first(got, PNG_HEADER + 17),
              JOIN(first(wanted, PNG_HEADER), first(pxf_blob_after(black, PNG_HEADER), 17))));
    test_require(equal(pxf_blob_after(got, PNG_HEADER + colours.size),
                       pxf_blob_after(wanted, PNG_HEADER + colours.size)));
}

static void netpbm_keeps_its_scale_while_samples_only_move(void **state)
{
    (void)state;
    pxf_blob twelve = BYTES("P5\n2 1\n4095\n\0\7\x0f\xfe");
    test_require(equal(convert(twelve, "flip(horizontal) | pad(1)", "b.pgm"),
                       BYTES("P5\n3 1\n4095\n\0\0\x0f\xfe\0\7")));
    assert_string_equal(job_notices, "");
    test_require(equal(convert(BYTES("P2 2 1 9 5 8"), "", "b.pgm"), BYTES("P5\n2 1\n9\n\5\x08")));
    assert_non_null(pxf_blob_find(convert(twelve, "blur(1)", "b.pgm"), BYTES("65535")));
    assert_contains(job_notices, "the scale of samples up to 4095");
}

static void interlacing_changes_no_pixel(void **state)
{
    (void)state;
    /* The last has passes of several chunks. */
    const pxf_image shapes[] = {
        TEST_SHAPE(1, 1, PXF_U8, PXF_GRAY), TEST_SHAPE(3, 9, PXF_U16, PXF_RGBA),
        TEST_SHAPE(9, 2, PXF_U8, PXF_GRAY_ALPHA), TEST_SHAPE(701, 603, PXF_U8, PXF_RGB)};
    for (size_t i = 0; i < TEST_COUNT(shapes); i++) {
        job_random("a.png", shapes[i]);
        pxf_blob file = convert(bytes_of("a.png"), "", "b.png", .progressive = true);
        assert_int_equal(file.data[PNG_INTERLACE], 1);
        test_require(equal(pixels_of(file), pixels_of(bytes_of("a.png"))));
    }
}

static void progressive_and_baseline_jpeg_agree_at_each_subsampling(void **state)
{
    (void)state;
    enum { LUMA_FACTORS = 11 };
    static const int32_t choices[][2] = {{444, 0x11}, {422, 0x21}, {420, 0x22}};
    job_random("a.ppm", TEST_SHAPE(601, 403, PXF_U8, PXF_RGB));
    for (size_t i = 0; i < TEST_COUNT(choices); i++) {
        pxf_blob baseline = convert(bytes_of("a.ppm"), "", "b.jpg", .subsampling = choices[i][0]);
        pxf_blob file = convert(bytes_of("a.ppm"), "", "b.jpg", .subsampling = choices[i][0],
                                .progressive = true);
        const uint8_t *frame = pxf_blob_find(file, BYTES("\xff\xc2"));
        test_require(frame && frame[LUMA_FACTORS] == choices[i][1]);
        test_require(equal(pixels_of(file), pixels_of(baseline)));
    }
}

static pxf_blob with_riff_size(pxf_blob file, size_t size)
{
    return JOIN(BYTES("RIFF"), number(4, false, size), pxf_blob_after(file, 8));
}

static void webp_stays_lossless_and_keeps_its_chunks(void **state)
{
    (void)state;
    pxf_blob clear =
        BYTES("P7\nWIDTH 2\nHEIGHT 1\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n"
              "abc\0xyz\x80");
    pxf_status status = try_convert(clear, "", "a.webp", JOB_OPTIONS(.lossless = true));
    if (status == PXF_ERROR_UNSUPPORTED)
        test_missing(test_error.message);
    assert_ok(status);
    pxf_blob file = bytes_of("a.webp"), odd = BYTES("odd!\2\0\0\0abodd!\3\0\0\0abc");
    test_require(equal(pixels_of(convert(file, "", "b.webp")), clear));
    assert_non_null(pxf_blob_find(convert(file, "", "b.webp", .quality = 80), BYTES("VP8 ")));
    pxf_blob unpadded = with_riff_size(JOIN(file, odd), file.size + odd.size + 1 - 8);
    assert_non_null(pxf_blob_find(convert(unpadded, "invert", "b.webp"), odd));
    check_intact(unpadded, file, "the size that it states");
    check_intact(with_riff_size(file, 0), file, "the size that it states");
    check_intact(with_riff_size(file, 9999), file, "the size that it states");
    check_intact(JOIN(file, BYTES("more")), file, "data after the picture");
}

static void the_simple_formats_name_what_they_hold(void **state)
{
    (void)state;
    pxf_blob lines = BYTES("EXPOSURE=2\nVIEW= -vtv\npfilt -1\n");
    pxf_blob primaries = BYTES("PRIMARIES=0.68 0.32 0.265 0.69 0.15 0.06 0.3127 0.329\n");
    pxf_blob file = JOIN(BYTES("#?RADIANCE\n"), lines, primaries, BYTES("\n-Y 1 +X 2\nabcdefgh"));
    assert_non_null(pxf_blob_find(convert(file, "", "b.hdr"), JOIN(lines, primaries)));
    convert(file, "flip | exposure(1)", "b.hdr");
    assert_contains(job_notices, "result: the variable EXPOSURE, the variable VIEW\n");
    file = BYTES("Pf\n1 1\n-2.5\nabcd");
    test_require(equal(convert(file, "", "b.pfm"), file));
    convert(BYTES("P2 1 1 9 5\nP2 1 1 9 7\n"), "", "b.pgm");
    assert_contains(job_notices, "further images");
    pxf_blob zeros = {test_keep(24), 24};
    convert(JOIN(BYTES("BM\0\0\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0\2\0\0\0\1\0\0\0\1\0\x20\0"), zeros,
                 BYTES("abc\x10xyz\x20more")),
            "", "b.bmp");
    assert_contains(job_notices, "data after the picture, an unnamed fourth channel");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_jpeg_may_lack_its_end_but_no_pixel),
        cmocka_unit_test(a_trailer_stays_while_it_is_true),
        cmocka_unit_test(segments_stay_while_they_are_true),
        cmocka_unit_test(text_stays_the_same_text),
        cmocka_unit_test(chunks_stay_while_they_are_true),
        cmocka_unit_test(the_aspect_ratio_follows_the_geometry),
        cmocka_unit_test(damage_around_the_pixels_of_a_png_is_a_notice),
        cmocka_unit_test(a_palette_or_few_bits_stay_while_pixels_only_move),
        cmocka_unit_test(labels_of_one_colour_stay_apart),
        cmocka_unit_test(netpbm_keeps_its_scale_while_samples_only_move),
        cmocka_unit_test(interlacing_changes_no_pixel),
        cmocka_unit_test(progressive_and_baseline_jpeg_agree_at_each_subsampling),
        cmocka_unit_test(webp_stays_lossless_and_keeps_its_chunks),
        cmocka_unit_test(the_simple_formats_name_what_they_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
