/* The container of AVIF and HEIC, in files that are put together here around one coded picture. */
#include "formats/boxes.h"
#include "formats/pictures.h"

enum { WIDTH = 96, HEIGHT = 64 };

typedef struct coded {
    const char *brand, *type;
    pxf_blob configuration, data;
} coded;

typedef struct item {
    const char *type; /* NULL for the coded picture */
    pxf_blob data;
    pxf_blob properties[3]; /* beyond a coded picture's own */
    const char *reference;  /* its type */
    uint32_t to[2];         /* items count from 1 */
} item;

static pxf_blob join(const pxf_blob *pieces, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += pieces[i].size;
    uint8_t *bytes = test_keep(size + 1), *next = bytes;
    for (size_t i = 0; i < count; next += pieces[i++].size)
        if (pieces[i].size > 0)
            memcpy(next, pieces[i].data, pieces[i].size);
    return (pxf_blob){bytes, size};
}

#define JOIN(...) join((pxf_blob[]){__VA_ARGS__}, TEST_COUNT(((pxf_blob[]){__VA_ARGS__})))
#define BOX(type, ...) box(type, JOIN(__VA_ARGS__))

static pxf_blob number(int size, uint64_t value)
{
    uint8_t *bytes = test_keep((size_t)size);
    pxf_put_number(bytes, size, true, value);
    return (pxf_blob){bytes, (size_t)size};
}

static pxf_blob code(const char *type)
{
    return (pxf_blob){(const uint8_t *)type, 4};
}

static pxf_blob box(const char *type, pxf_blob body)
{
    return JOIN(number(4, 8 + body.size), code(type), body);
}

static pxf_blob size_of(uint32_t width, uint32_t height)
{
    return BOX("ispe", number(4, 0), number(4, width), number(4, height));
}

static pxf_blob find_box(pxf_blob file, const char *type)
{
    const uint8_t *found = memmem(file.data, file.size, type, 4);
    test_require(found != NULL);
    return (pxf_blob){found - 4, pxf_get_be(found - 4, 4)};
}

static coded take_coded(const char *brand, const char *type, const char *configuration,
                        pxf_blob file)
{
    pxf_blob data = find_box(file, "mdat");
    return (coded){brand, type, find_box(file, configuration), {data.data + 8, data.size - 8}};
}

static coded make_coded(void **state)
{
    pxf_image scene = make_scene(TEST_SHAPE(WIDTH, HEIGHT, PXF_U8, PXF_RGB));
    if (!*state)
        return take_coded("avif", "av01", "av1C", save("avif", &scene, (pxf_writer_options){0}));
    test_need_program("ffmpeg");
    const char *path = test_temp_path("hevc.mp4");
    if (!test_file_exists(path))
        assert_exits(test_shell("ffmpeg -v error -f lavfi -i testsrc=%dx%d -frames:v 1 -pix_fmt "
                                "yuv420p -c:v libx265 -x265-params log-level=none:info=0 '%s'",
                                WIDTH, HEIGHT, path),
                     0);
    return take_coded("heic", "hvc1", "hvcC", file_bytes(path));
}

/* The first item is the primary one. */
static pxf_blob assemble(coded source, const item *items, uint32_t count)
{
    pxf_blob head = BOX("ftyp", code(source.brand), number(4, 0), code("mif1"), code(source.brand));
    pxf_blob data = {0}, names = {0}, places = {0}, properties = {0}, links = {0}, references = {0};
    for (uint32_t id = 1, property_count = 0; id <= count; id++) {
        const item *next = &items[id - 1];
        pxf_blob bytes = next->type ? next->data : source.data, indices = {0};
        names = JOIN(names, BOX("infe", number(4, 2 << 24), number(2, id), number(2, 0),
                                code(next->type ? next->type : source.type), number(1, 0)));
        places = JOIN(places, number(2, id), number(2, 0), number(2, 1),
                      number(4, head.size + 8 + data.size), number(4, bytes.size));
        data = JOIN(data, bytes);
        pxf_blob own[] = {next->type ? (pxf_blob){0} : source.configuration,
                          next->type ? (pxf_blob){0} : size_of(WIDTH, HEIGHT), next->properties[0],
                          next->properties[1], next->properties[2]};
        for (size_t i = 0; i < TEST_COUNT(own); i++)
            if (own[i].size > 0) {
                bool essential =
                    pxf_fourcc_in(pxf_fields_fourcc(&(pxf_box_fields){own[i].data + 4, 4, false}),
                                  "clap irot imir");
                properties = JOIN(properties, own[i]);
                indices = JOIN(indices, number(1, ++property_count | (essential ? 0x80 : 0)));
            }
        links = JOIN(links, number(2, id), number(1, indices.size), indices);
        if (next->reference)
            references =
                JOIN(references, BOX(next->reference, number(2, id), number(2, next->to[1] ? 2 : 1),
                                     number(2, next->to[0]),
                                     next->to[1] ? number(2, next->to[1]) : (pxf_blob){0}));
    }
    pxf_blob zero = number(4, 0);
    return JOIN(
        head, box("mdat", data),
        BOX("meta", zero, BOX("hdlr", zero, zero, code("pict"), zero, zero, zero, number(1, 0)),
            BOX("pitm", zero, number(2, 1)),
            BOX("iloc", zero, number(2, 0x4400), number(2, count), places),
            BOX("iinf", zero, number(2, count), names), BOX("iref", zero, references),
            BOX("iprp", box("ipco", properties), BOX("ipma", zero, number(4, count), links))));
}

#define ASSEMBLE(source, ...)                                                                      \
    assemble(source, (item[]){__VA_ARGS__}, TEST_COUNT(((item[]){__VA_ARGS__})))

static const item PLAIN = {0};

static void turns_become_an_orientation_that_exif_does_not_change(void **state)
{
    /* By quarter turns to the left: not mirrored, top with bottom, left with right. */
    static const int32_t expected[4][3] = {{1, 4, 2}, {8, 5, 7}, {3, 2, 4}, {6, 7, 5}};
    coded source = make_coded(state);
    picture plain = load(ASSEMBLE(source, PLAIN));
    item exif = {"Exif", BYTES("\0\0\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0"),
                 .reference = "cdsc", .to = {1}};
    for (uint32_t angle = 0; angle < 4; angle++)
        for (uint32_t mirror = 0; mirror < 3; mirror++) {
            item turned = {
                .properties = {BOX("irot", number(1, angle)),
                               mirror ? BOX("imir", number(1, mirror - 1)) : (pxf_blob){0}}};
            picture got = load(ASSEMBLE(source, turned, exif));
            assert_int_equal(got.info.metadata.orientation, expected[angle][mirror]);
            assert_int_equal(got.info.metadata.exif.size, exif.data.size - 4);
            assert_same_pixels(&got.image, &plain.image, "stored rows");
        }
}

static void a_clean_aperture_crops(void **state)
{
    coded source = make_coded(state);
    pxf_blob one = number(4, 1);
    item cropped = {.properties = {BOX("clap", number(4, 30), one, number(4, 20), one, number(4, 7),
                                       one, number(4, (uint32_t)-12), one)}};
    pxf_blob file = ASSEMBLE(source, cropped);
    picture plain = load(ASSEMBLE(source, PLAIN)), got = load(file);
    pxf_image part = test_image_part(&plain.image, (pxf_rect){40, 10, 30, 20});
    assert_same_pixels(&got.image, &part, "aperture");
    assert_contains(parts_of(file), "pixels outside its crop");
}

static item grid_of(uint32_t left, uint32_t right)
{
    return (item){"grid",
                  JOIN(number(4, 1), number(2, 2 * WIDTH - 6), number(2, HEIGHT)),
                  {size_of(2 * WIDTH - 6, HEIGHT)},
                  "dimg",
                  {left, right}};
}

static void a_grid_is_one_picture(void **state)
{
    coded source = make_coded(state);
    pxf_blob file = ASSEMBLE(source, grid_of(2, 3), PLAIN, PLAIN);
    picture tile = load(ASSEMBLE(source, PLAIN)), got = load(file);
    assert_int_equal(got.image.width, 2 * WIDTH - 6);
    pxf_image right = test_image_part(&got.image, (pxf_rect){WIDTH + 2, 0, 80, HEIGHT});
    pxf_image wanted = test_image_part(&tile.image, (pxf_rect){2, 0, 80, HEIGHT});
    assert_same_pixels(&right, &wanted, "second tile");
    assert_string_equal(parts_of(file), "");
    assert_fails(try_load(ASSEMBLE(source, grid_of(2, 1), PLAIN), (pxf_reader_options){0}, &got),
                 PXF_ERROR_FORMAT, "made of itself");
}

static void all_else_is_listed(void **state)
{
    coded source = make_coded(state);
    item depth = {.properties = {BOX("auxC", number(4, 0), BYTES("urn:mpeg:hevc:2015:auxid:2\0"))},
                  .reference = "auxl",
                  .to = {1}};
    item gain = depth, thumbnail = {.reference = "thmb", .to = {1}};
    gain.properties[0] =
        BOX("auxC", number(4, 0), BYTES("urn:com:apple:photo:2020:aux:hdrgainmap\0"));
    item first = {
        .properties = {BOX("clli", number(4, 1000 << 16 | 200)), BOX("prVt", number(1, 0))}};
    item second = {.properties = {BOX("irot", number(1, 2))}};
    pxf_blob file = JOIN(ASSEMBLE(source, first, depth, gain, thumbnail, second,
                                  (item){"xyzw", BYTES("?"), .reference = "cdsc", .to = {1}}),
                         BOX("mpvd", number(4, 0)), BYTES("junk"));
    assert_string_equal(
        parts_of(file),
        "a motion clip; data after the picture; a depth map; a gain map; a thumbnail; "
        "the item 'xyzw'; its light levels; the property 'prVt'; "
        "the other pages or frames; ");
    picture got;
    assert_ok(try_load(file, (pxf_reader_options){.page = 1}, &got));
    test_require(got.info.pages == 2 && got.info.metadata.orientation == 3);
}

static void cuts_and_limits_are_errors(void **state)
{
    pxf_blob file = ASSEMBLE(make_coded(state), PLAIN);
    picture got = load(file);
    for (size_t size = 12; size < file.size; size += 7)
        assert_fails(try_load((pxf_blob){file.data, size}, (pxf_reader_options){0}, &got),
                     PXF_ERROR_FORMAT, "truncated");
    assert_fails(try_load(file, (pxf_reader_options){.max_pixels = WIDTH * HEIGHT - 1}, &got),
                 PXF_ERROR_LIMIT, "96x64");
    pxf_budget budget = {.limit = file.size + WIDTH * HEIGHT * UINT64_C(3)};
    assert_fails(try_load(file, (pxf_reader_options){.budget = &budget}, &got), PXF_ERROR_LIMIT,
                 "decoded whole");
}

static void brands_tell_pictures_from_video(void **state)
{
    (void)state;
    static const struct {
        const char *brands, *next;
        pxf_file_kind kind;
    } cases[] = {{"heix....mif1", "meta", PXF_FILE_IMAGE}, {"mif1....avif", "meta", PXF_FILE_IMAGE},
                 {"avis....msf1", "moov", PXF_FILE_IMAGE}, {"msf1....heic", "meta", PXF_FILE_IMAGE},
                 {"MA1B....avif", "meta", PXF_FILE_IMAGE}, {"hevc....msf1", "moov", PXF_FILE_VIDEO},
                 {"isom....av01", "moov", PXF_FILE_VIDEO}, {"mp42....mif1", "moov", PXF_FILE_VIDEO},
                 {"qt  ....qt  ", "meta", PXF_FILE_VIDEO}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        pxf_blob file = JOIN(box("ftyp", (pxf_blob){(const uint8_t *)cases[i].brands, 12}),
                             BOX(cases[i].next, number(4, 0)));
        const char *name = cases[i].kind == PXF_FILE_IMAGE ? "picture.mp4" : "video.heic";
        pxf_file_kind kind;
        assert_ok(pxf_file_classify(
            test_write_file(test_temp_path("%s", name), file.data, file.size), &kind, &test_error));
        if (kind != cases[i].kind)
            test_fail("%s is of the kind %d", cases[i].brands, kind);
    }
}

static void heic_is_described_but_not_written(void **state)
{
    pxf_blob file = ASSEMBLE(make_coded(state), PLAIN, PLAIN);
    load(file);
    const char *path = test_write_file(test_temp_path("misnamed.png"), file.data, file.size);
    pxf_file_summary summary;
    pxf_file_part *parts;
    int32_t count;
    assert_ok(pxf_file_survey(path, NULL, &summary, &parts, &count, &test_error));
    assert_int_equal(count, 1);
    pxf_free(parts);
    assert_fails(pxf_job_check("a.HEIC", NULL, NULL, &test_error), PXF_ERROR_ARGUMENT,
                 "heic is read but cannot be written");
}

#define BOTH(test)                                                                                 \
    {#test " (AVIF)", test, NULL, NULL, NULL},                                                     \
    {                                                                                              \
#test " (HEIC)", test, NULL, NULL, &heic                                                   \
    }

int main(void)
{
    static int heic;
    const struct CMUnitTest tests[] = {
        BOTH(turns_become_an_orientation_that_exif_does_not_change),
        BOTH(a_clean_aperture_crops),
        BOTH(a_grid_is_one_picture),
        BOTH(all_else_is_listed),
        BOTH(cuts_and_limits_are_errors),
        cmocka_unit_test(brands_tell_pictures_from_video),
        cmocka_unit_test_prestate(heic_is_described_but_not_written, &heic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
