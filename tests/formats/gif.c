/* GIFs put together block by block, and what our encoder makes of colours and frames. */
#include "base/text.h"
#include "formats/bytes.h"
#include "formats/pictures.h"

#include <math.h>

enum { KEEP = 1, CLEAR, RESTORE, OPAQUE = -1, INTERLACED = 0x40, OWN_PALETTE = 0x81 };

/* Pixels are letters: the index of each in "rgbw", which are the global colours. A frame's own
 * palette has them in reverse. In a picture that is shown, '.' is transparent. */
static const char LETTERS[] = "rgbw";
static const uint8_t COLOURS[][3] = {{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {255, 255, 255}};

typedef struct frame {
    pxf_rect place;
    const char *pixels, *shown;
    int disposal, transparent, flags, delay;
} frame;

static void add(pxf_text *file, const void *bytes, size_t size)
{
    pxf_text_append(file, bytes, size);
}

static void add_number(pxf_text *file, int32_t number)
{
    add(file, (uint8_t[]){(uint8_t)number, (uint8_t)(number >> 8)}, 2);
}

/* With codes that start at 8 bits, the first 126 pixels can be plain bytes. */
static void add_frame(pxf_text *file, const frame *f)
{
    add(file, (uint8_t[]){'!', 0xf9, 4, (uint8_t)(f->disposal << 2 | (f->transparent >= 0))}, 4);
    add_number(file, f->delay);
    add(file, (uint8_t[]){(uint8_t)f->transparent, 0, ','}, 3);
    const int32_t box[] = {f->place.x, f->place.y, f->place.width, f->place.height};
    for (size_t i = 0; i < TEST_COUNT(box); i++)
        add_number(file, box[i]);
    add(file, &(uint8_t){(uint8_t)f->flags}, 1);
    for (int i = 3; i >= 0 && f->flags & 0x80; i--)
        add(file, COLOURS[i], 3);
    add(file, (uint8_t[]){7, (uint8_t)(strlen(f->pixels) + 2), 0x80}, 3);
    for (const char *pixel = f->pixels; *pixel; pixel++)
        add(file, &(uint8_t){(uint8_t)(strchr(LETTERS, *pixel) - LETTERS)}, 1);
    add(file, "\x81", 2);
}

static pxf_blob gif(int32_t width, int32_t height, pxf_blob extensions, const frame *frames,
                    size_t count)
{
    pxf_text file = {0};
    pxf_text_add(&file, "GIF89a");
    add_number(&file, width);
    add_number(&file, height);
    add(&file, "\x81\x03", 3);
    add(&file, COLOURS, sizeof COLOURS);
    add(&file, extensions.data, extensions.size);
    for (size_t i = 0; i < count; i++)
        add_frame(&file, &frames[i]);
    add(&file, ";", 1);
    pxf_blob kept = copy_bytes((pxf_blob){(uint8_t *)file.data, file.length});
    pxf_text_free(&file);
    return kept;
}

static const char *letters_of(const pxf_image *image)
{
    char *letters = test_keep((size_t)image->width * (size_t)image->height + 1), *next = letters;
    for (int32_t y = 0; y < image->height; y++)
        for (int32_t x = 0; x < image->width; x++, next++) {
            *next = image->layout == PXF_RGBA && test_sample(image, x, y, 3) == 0 ? '.' : '?';
            for (size_t i = 0; i < TEST_COUNT(COLOURS) && *next == '?'; i++)
                if (test_sample(image, x, y, 0) == COLOURS[i][0] &&
                    test_sample(image, x, y, 1) == COLOURS[i][1] &&
                    test_sample(image, x, y, 2) == COLOURS[i][2])
                    *next = LETTERS[i];
        }
    *next = '\0';
    return letters;
}

static pxf_image load_page(pxf_blob file, int32_t page)
{
    picture loaded;
    assert_ok(try_load(file, (pxf_reader_options){.page = page}, &loaded));
    return loaded.image;
}

static const frame story[] = {
    {{1, 0, 2, 1}, "rg", ".rg.", KEEP, OPAQUE, 0, 0},
    {{0, 0, 3, 1}, "bwb", "brb.", RESTORE, 3, 0, 1},
    {{2, 0, 4, 2}, "rgrrrrrr", ".rwb", CLEAR, OPAQUE, OWN_PALETTE, 7},
    {{9, 9, 1, 1}, "r", ".r..", KEEP, OPAQUE, 0, 65535},
    {{0, 0, 0, 0}, "", ".r..", KEEP, OPAQUE, 0, 2},
};

static void frames_are_drawn_as_browsers_do(void **state)
{
    (void)state;
    pxf_blob file = gif(4, 1, BYTES(""), story, TEST_COUNT(story));
    assert_int_equal(load(file).info.pages, TEST_COUNT(story));
    for (int32_t i = 0; i < (int32_t)TEST_COUNT(story); i++) {
        pxf_image page = load_page(file, i);
        assert_string_equal(letters_of(&page), story[i].shown);
    }
}

/* One row from these codes, each as wide as the table's size makes it. */
static pxf_blob coded_row(int32_t width, int code_size, const int32_t *codes, int32_t count)
{
    pxf_text file = {0};
    pxf_blob empty = gif(width, 1, BYTES(""), NULL, 0);
    add(&file, empty.data, empty.size - 1);
    add(&file, ",\0\0\0", 5);
    add_number(&file, width);
    add(&file, (uint8_t[]){1, 0, 0, (uint8_t)code_size}, 4);
    uint32_t bits = 0;
    for (int32_t i = 0, held = 0, wide = code_size + 1; i < count; i++) {
        bits |= (uint32_t)codes[i] << held;
        for (held += wide; held >= (i + 1 < count ? 8 : 1); held -= 8, bits >>= 8)
            add(&file, (uint8_t[]){1, (uint8_t)bits}, 2);
        wide += (1 << code_size) + 2 + i >= 1 << wide && wide < 12;
    }
    add(&file, "\0;", 2);
    pxf_blob kept = copy_bytes((pxf_blob){(uint8_t *)file.data, file.length});
    pxf_text_free(&file);
    return kept;
}

static void every_code_size_is_read(void **state)
{
    (void)state;
    for (int size = 2; size <= 11; size++) {
        int32_t first = (1 << size) + 2;
        /* The fourth code is used as it is defined. */
        const int32_t codes[] = {0, 1, first, first + 2, 3};
        pxf_image row = load_page(coded_row(8, size, codes, 5), 0);
        assert_string_equal(letters_of(&row), "rgrgrgrw");
        picture none;
        assert_int_equal(try_load(coded_row(9, size, (int32_t[]){0, 1, first - 1}, 3),
                                  (pxf_reader_options){0}, &none),
                         PXF_ERROR_FORMAT);
        assert_int_equal(try_load(coded_row(3, size, (int32_t[]){0, first + 1}, 2),
                                  (pxf_reader_options){0}, &none),
                         PXF_ERROR_FORMAT);
    }
}

static void a_full_table_need_not_be_cleared(void **state)
{
    (void)state;
    enum { COUNT = 5000, FIRST_PAIR = 6 };
    int32_t *codes = test_keep(COUNT * sizeof *codes);
    for (int32_t i = 0; i < COUNT; i++)
        codes[i] = i + 1 < COUNT ? i % 4 : FIRST_PAIR;
    pxf_image row = load_page(coded_row(COUNT + 1, 2, codes, COUNT), 0);
    assert_string_equal(letters_of(&row) + COUNT - 4, "rgbrg");
}

static void a_first_frame_is_whole_and_opaque_if_it_can_be(void **state)
{
    (void)state;
    const frame tall = {{0, 0, 1, 9}, "rrgbbwwww", NULL, KEEP, OPAQUE, INTERLACED, 0};
    picture loaded = load(gif(0, 0, BYTES(""), &tall, 1));
    assert_string_equal(letters_of(&loaded.image), "rwbwgwbwr");
    const frame unused = {{0, 0, 2, 1}, "rg", NULL, KEEP, 2, 0, 0};
    assert_int_equal(load(gif(2, 1, BYTES(""), &unused, 1)).image.layout, PXF_RGB);
    assert_int_equal(load(gif(3, 1, BYTES(""), &unused, 1)).image.layout, PXF_RGBA);
}

static void the_loop_number_counts_repeats(void **state)
{
    (void)state;
    const struct {
        pxf_blob extension;
        int64_t plays;
    } cases[] = {{BYTES(""), 1},
                 {BYTES("!\xff\013NETSCAPE2.0\3\1\0\0\0"), 0},
                 {BYTES("\0!\xff\013NETSCAPE2.0\3\1\2\1\0"), 259},
                 {BYTES("!\xff\013ANIMEXTS1.0\3\1\1\0\0"), 2}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        assert_int_equal(load(gif(4, 1, cases[i].extension, story, 2)).info.animation.timing.plays,
                         cases[i].plays);
}

static void only_a_cut_between_frames_is_forgiven(void **state)
{
    (void)state;
    pxf_blob file = gif(4, 1, BYTES(""), story, 2);
    size_t first_end = gif(4, 1, BYTES(""), story, 1).size - 1;
    for (size_t size = 0; size < file.size; size++) {
        picture loaded;
        pxf_status status = try_load((pxf_blob){file.data, size}, (pxf_reader_options){0}, &loaded);
        if (status == PXF_OK)
            assert_contains(last_notice, "end is missing");
        bool between = (size + 1 >= first_end && size <= first_end + 1) || size + 2 >= file.size;
        if (status != (between ? PXF_OK : PXF_ERROR_FORMAT))
            test_fail("status %d for %zu of %zu bytes", status, size, file.size);
    }
    picture loaded;
    const frame short_of_pixels = {{0, 0, 4, 1}, "rg", NULL, KEEP, OPAQUE, 0, 0};
    assert_fails(
        try_load(gif(4, 1, BYTES(""), &short_of_pixels, 1), (pxf_reader_options){0}, &loaded),
        PXF_ERROR_FORMAT, "incomplete");
}

static void comments_and_extensions_stay_in_a_gif(void **state)
{
    (void)state;
    static const char blocks[] = "!\xfe\4caf\xe9\0!\xff\013SOMEAPP11.0\2hi";
    pxf_blob file = gif(4, 1, (pxf_blob){(const uint8_t *)blocks, sizeof blocks}, story, 2);
    ((uint8_t *)file.data)[12] = 113; /* pixels twice as wide as high */
    const char *path = test_write_file(test_temp_path("in.gif"), file.data, file.size);
    assert_string_equal(
        assert_exits(test_pixfuse("run '%s' --in-place -o '%s'", path, path), 0).err, "");
    file = file_bytes(path);
    assert_non_null(memmem(file.data, file.size, blocks, sizeof blocks));
    assert_int_equal(file.data[12], 113);
    assert_contains(test_pixfuse("run '%s' -o '%s.png'", path, path).err, "'SOMEAPP1'");
}

static void xmp_comes_back(void **state)
{
    (void)state;
    pxf_metadata metadata = {.xmp = BYTES("<x:xmpmeta xmlns:x='adobe:ns:meta/'>kept</x:xmpmeta>")};
    pxf_image scene = make_scene(TEST_SHAPE(3, 2, PXF_U8, PXF_RGB));
    pxf_blob xmp =
        load(save("gif", &scene, (pxf_writer_options){.metadata = &metadata})).info.metadata.xmp;
    assert_int_equal(xmp.size, metadata.xmp.size);
    assert_memory_equal(xmp.data, metadata.xmp.data, xmp.size);
}

/* Pixel n has colour n % `count` of a series that `seed` picks. Every `gap`th is transparent. */
static pxf_image pattern(int32_t count, uint32_t seed, int32_t gap)
{
    pxf_image image = make_scene(TEST_SHAPE(40, 30, PXF_U8, PXF_RGBA));
    uint8_t *pixel = image.data;
    for (int32_t n = 0; n < image.width * image.height; n++, pixel += 4) {
        uint32_t colour = ((uint32_t)(n % count) + seed) * 0x9e3779U << 8 | 0xff;
        pxf_put_number(pixel, 4, true, gap && n % gap == 0 ? 0 : colour);
    }
    return image;
}

static void up_to_256_colours_are_exact(void **state)
{
    (void)state;
    const pxf_image images[] = {pattern(1, 0, 0), pattern(1, 0, 1), pattern(256, 0, 0),
                                pattern(255, 0, 7)};
    for (size_t i = 0; i < 2 * TEST_COUNT(images); i++) {
        picture back =
            load(save("gif", &images[i / 2], (pxf_writer_options){.progressive = i % 2}));
        assert_near(largest_difference(&images[i / 2], &back.image), 0, 0);
    }
}

static pxf_blob save_frames(const pxf_image *frames, size_t count)
{
    const char *path = test_temp_path("frames.gif");
    pxf_writer_options options = {.timing = &(pxf_timing){100, 0}};
    pxf_output *output;
    pxf_writer *writer;
    assert_ok(pxf_output_open(path, &output, &test_error));
    assert_ok(
        pxf_writer_open(output, pxf_format_named("gif"), frames, &options, &writer, &test_error));
    for (size_t i = 0; i < count; i++) {
        pxf_image resolved;
        assert_ok(pxf_image_resolve(&frames[i], "frame", &resolved, &test_error));
        assert_ok(pxf_writer_add_frame(writer, &resolved, 0.1, &test_error));
    }
    assert_ok(pxf_writer_end_frames(writer, &test_error));
    assert_ok(pxf_output_commit(output, &test_error));
    pxf_writer_close(writer);
    pxf_output_close(output);
    return file_bytes(path);
}

/* Any frame may follow any other: with a full palette, with holes that open or close, or equal. */
static void frames_of_few_colours_are_exact_in_any_order(void **state)
{
    (void)state;
    pxf_image patched = pattern(256, 0, 0);
    memmove((uint8_t *)patched.data + 400, patched.data, 1600);
    const pxf_image kinds[] = {pattern(256, 0, 0),
                               pattern(256, 100, 0),
                               pattern(255, 0, 7),
                               pattern(3, 0, 50),
                               pattern(1, 0, 1),
                               pattern(200, 0, 0),
                               patched,
                               make_scene(TEST_SHAPE(40, 30, PXF_U8, PXF_RGBA))};
    enum { FRAMES = 120, MANY_COLOURED = 7 };
    pxf_image frames[FRAMES];
    test_random random = {1};
    for (size_t i = 0; i < FRAMES; i++)
        frames[i] = test_random_pick(&random, kinds);
    pxf_blob file = save_frames(frames, FRAMES);
    assert_int_equal(load(file).info.pages, FRAMES);
    for (int32_t i = 0; i < FRAMES; i++) {
        pxf_image page = load_page(file, i);
        if (frames[i].data != kinds[MANY_COLOURED].data &&
            largest_difference(&frames[i], &page) > 0)
            test_fail("frame %d differs", i);
    }
}

static void what_stays_is_stored_once(void **state)
{
    (void)state;
    pxf_image frames[10];
    for (size_t i = 0; i < TEST_COUNT(frames); i++) {
        frames[i] = make_scene(TEST_SHAPE(200, 100, PXF_U8, PXF_RGB));
        memset((uint8_t *)frames[i].data + 30 * i, 0, 30);
    }
    size_t one = save("gif", frames, (pxf_writer_options){0}).size;
    assert_in_range(save_frames(frames, TEST_COUNT(frames)).size, one / 2, one + one / 8);
}

static double decibels(const pxf_image *a, const pxf_image *b)
{
    double sum = 0;
    for (int32_t y = 0; y < a->height; y++)
        for (int32_t x = 0; x < a->width; x++)
            for (int c = 0; c < 3; c++)
                sum += pow(test_sample(a, x, y, c) - test_sample(b, x, y, c), 2);
    return 10 * log10(255.0 * 255 * 3 * a->width * a->height / sum);
}

static void the_palette_is_as_good_as_ffmpegs(void **state)
{
    (void)state;
    pxf_image scene = make_scene(TEST_SHAPE(320, 240, PXF_U8, PXF_RGB));
    picture ours = load(save("gif", &scene, (pxf_writer_options){0}));
    test_need_program("ffmpeg");
    const char *source = test_temp_path("scene.ppm"), *result = test_temp_path("theirs.gif");
    assert_ok(try_save(source, &scene, (pxf_writer_options){0}, scene.height));
    assert_exits(
        test_shell(
            "ffmpeg -v error -i '%s' -vf 'split[a][b];[a]palettegen[p];[b][p]paletteuse' '%s'",
            source, result),
        0);
    picture theirs = load(file_bytes(result));
    test_require(decibels(&scene, &theirs.image) > 25);
    test_require(decibels(&scene, &ours.image) > decibels(&scene, &theirs.image));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_are_drawn_as_browsers_do),
        cmocka_unit_test(every_code_size_is_read),
        cmocka_unit_test(a_full_table_need_not_be_cleared),
        cmocka_unit_test(a_first_frame_is_whole_and_opaque_if_it_can_be),
        cmocka_unit_test(the_loop_number_counts_repeats),
        cmocka_unit_test(only_a_cut_between_frames_is_forgiven),
        cmocka_unit_test(comments_and_extensions_stay_in_a_gif),
        cmocka_unit_test(xmp_comes_back),
        cmocka_unit_test(up_to_256_colours_are_exact),
        cmocka_unit_test(frames_of_few_colours_are_exact_in_any_order),
        cmocka_unit_test(what_stays_is_stored_once),
        cmocka_unit_test(the_palette_is_as_good_as_ffmpegs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
