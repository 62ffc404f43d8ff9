/* What we write, read back by us and by FFmpeg. */
#include "formats/pictures.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const pxf_writer_options DEFAULTS = {0};

static bool named(const pxf_format *format, const char *name)
{
    return strcmp(format->name, name) == 0;
}

/* At quality 100. */
static double loss_of(const pxf_format *format, const pxf_image *shape)
{
    return named(format, "jpeg")                                   ? 4.01 / 255
           : named(format, "hdr")                                  ? 1 / 512.0
           : named(format, "avif") && shape->type == PXF_U16       ? 0.51 / 4095
           : named(format, "pbm")                                  ? 127.1 / 255
           : named(format, "exr") && test_has_alpha(shape->layout) ? 1e-6
                                                                   : 0;
}

static void check_round_trip(const pxf_format *format, pxf_image shape, test_placement placement)
{
    /* GIF is exact only with few colours and no partial alpha; tests/formats/gif.c has the rest. */
    if (named(format, "gif") && (test_has_alpha(shape.layout) || shape.width * shape.height > 256))
        return;
    pxf_image scene = make_scene(shape);
    test_image placed = test_image_create(shape, placement);
    test_copy_samples(&scene, &placed.image);
    picture back = load(save(format->name, &placed.image, (pxf_writer_options){.quality = 100}));
    double difference = largest_difference(&scene, &back.image);
    if (!pxf_shape_equal(&shape, &back.info.shape) || difference > loss_of(format, &shape))
        test_fail("%s: %s came back as %s, off by %g", format->name, test_describe(&shape),
                  test_describe(&back.info.shape), difference);
    test_require(back.info.format == format || named(format, "pnm") || named(format, "apng"));
    assert_int_equal(back.info.linear, named(format, "exr") || named(format, "hdr"));
    test_image_destroy(&placed);
}

static void every_shape_comes_back(void **state)
{
    (void)state;
    static const pxf_layout layouts[] = {PXF_GRAY, PXF_GRAY_ALPHA, PXF_RGB, PXF_BGRA};
    static const int32_t sizes[][2] = {{1, 1}, {1, 9}, {2, 2}, {3, 2}, {4, 2}, {13, 7}, {141, 35}};
    const pxf_format *format;
    for (int32_t i = 0; (format = pxf_format_at(i)); i++)
        for (pxf_type type = PXF_U8; type <= PXF_F32; type++)
            for (size_t l = 0; l < TEST_COUNT(layouts) && format->types & 1 << type; l++)
                for (size_t s = 0; s < TEST_COUNT(sizes); s++)
                    check_round_trip(format,
                                     pxf_format_fit(format, &TEST_SHAPE(sizes[s][0], sizes[s][1],
                                                                        type, layouts[l])),
                                     (test_placement)((s + l) % TEST_PLACEMENTS));
}

static void threads_and_bands_change_no_byte(void **state)
{
    (void)state;
    static const char *const names[] = {"png", "jpeg", "tiff", "bmp", "exr", "hdr", "pfm", "ppm"};
    pxf_pool *pool = pxf_pool_create(3);
    for (size_t i = 0; i < TEST_COUNT(names); i++) {
        const pxf_format *format = pxf_format_named(names[i]);
        pxf_image shape = pxf_format_fit(format, &TEST_SHAPE(601, 603, PXF_U8, PXF_RGB));
        shape.height = shape.type == PXF_F32 ? 203 : shape.height;
        pxf_image scene = make_scene(shape);
        pxf_blob alone = save(names[i], &scene, (pxf_writer_options){.quality = 100});
        picture back = load(alone);
        test_require(largest_difference(&scene, &back.image) <= loss_of(format, &shape));
        for (int32_t band = 1; band < 1000; band *= 23) {
            const char *path = test_temp_path("threads%d.%s", band, names[i]);
            assert_ok(try_save(path, &back.image, (pxf_writer_options){.quality = 100}, 600));
            alone = file_bytes(path);
            assert_ok(try_save(path, &back.image,
                               (pxf_writer_options){.quality = 100, .pool = pool}, band));
            pxf_blob shared = file_bytes(path);
            if (shared.size != alone.size || memcmp(shared.data, alone.data, alone.size) != 0)
                test_fail("%s differs in bands of %d", names[i], band);
        }
    }
    pxf_pool_destroy(pool);
}

/* More strips than there are restart markers, against a part that is encoded in one piece. */
static void joined_jpeg_strips_equal_one_scan(void **state)
{
    (void)state;
    pxf_image scene = make_scene(TEST_SHAPE(11000, 165, PXF_U8, PXF_RGB));
    pxf_image part = test_image_part(&scene, (pxf_rect){0, 0, 64, scene.height});
    for (int32_t quality = 80; quality <= 90; quality += 10) {
        pxf_writer_options options = {.quality = quality};
        picture joined = load(save("jpg", &scene, options)),
                whole = load(save("jpg", &part, options));
        pxf_rect inside = {0, 0, 48, scene.height};
        pxf_image got = test_image_part(&joined.image, inside);
        pxf_image wanted = test_image_part(&whole.image, inside);
        assert_same_pixels(&got, &wanted, "joined strips");
    }
}

static void a_drawing_comes_back_and_is_small(void **state)
{
    (void)state;
    test_random random = {3};
    pxf_image glyphs = make_scene(TEST_SHAPE(600, 400, PXF_U8, PXF_RGB)), page = glyphs;
    page.data = test_keep(pxf_image_bytes(&page));
    for (size_t at = 0; at < pxf_image_bytes(&page); at += 60)
        memcpy((char *)page.data + at, (char *)glyphs.data + 60 * test_random_int(&random, 0, 3),
               60);
    pxf_blob file = save("png", &page, DEFAULTS);
    picture back = load(file);
    assert_same_pixels(&back.image, &page, "drawing");
    test_require(file.size < pxf_image_bytes(&page) / 50);
}

static void ffmpeg_sees_the_same_pixels(void **state)
{
    (void)state;
    static const struct {
        const char *extension, *pixels;
        pxf_type type;
        pxf_layout layout;
    } cases[] = {
        {"png", "rgb24", PXF_U8, PXF_RGB},          {"png", "rgba64le", PXF_U16, PXF_RGBA},
        {"tif", "rgba", PXF_U8, PXF_RGBA},          {"tif", "rgb48le", PXF_U16, PXF_RGB},
        {"bmp", "bgra", PXF_U8, PXF_BGRA},          {"bmp", "bgr24", PXF_U8, PXF_BGR},
        {"pam", "ya16le", PXF_U16, PXF_GRAY_ALPHA}, {"exr", "grayf32le", PXF_F32, PXF_GRAY},
        {"webp", "rgba", PXF_U8, PXF_RGBA},         {"jpg", "gray", PXF_U8, PXF_GRAY},
    };
    test_need_program("ffmpeg");
    const char *inputs = "", *outputs = "";
    pxf_image scenes[TEST_COUNT(cases)];
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        pxf_image shape = TEST_SHAPE(451, 40, cases[i].type, cases[i].layout);
        /* Two strips, except where that would be slow. */
        if (strcmp(cases[i].extension, "webp") != 0)
            shape.height = (int32_t)(600000 / pxf_image_row_bytes(&shape));
        scenes[i] = make_scene(shape);
        const char *path = test_temp_path("peer%zu.%s", i, cases[i].extension);
        assert_ok(try_save(path, &scenes[i], (pxf_writer_options){.quality = 100}, 64));
        inputs = test_format("%s -i '%s'", inputs, path);
        outputs = test_format("%s -map %zu -pix_fmt %s -f rawvideo '%s'", outputs, i,
                              cases[i].pixels, test_temp_path("raw%zu", i));
    }
    assert_string_equal(assert_exits(test_shell("ffmpeg -v error %s %s", inputs, outputs), 0).err,
                        "");
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        pxf_blob raw = file_bytes(test_temp_path("raw%zu", i));
        pxf_image seen = scenes[i];
        seen.data = (void *)raw.data;
        assert_int_equal(raw.size, pxf_image_bytes(&seen));
        if (largest_difference(&scenes[i], &seen) >
            loss_of(pxf_format_named(cases[i].extension), &seen))
            test_fail("FFmpeg sees other pixels in %s %s", cases[i].pixels, cases[i].extension);
    }
}

static pxf_blob small_file(const pxf_format *format)
{
    pxf_image scene = make_scene(pxf_format_fit(format, &TEST_SHAPE(17, 18, PXF_U8, PXF_RGB)));
    return save(format->name, &scene, DEFAULTS);
}

/* The bytes at a file's end that hold no pixel: an end marker, or the last row's padding. */
static size_t bytes_after_pixels(const pxf_format *format)
{
    if (named(format, "png") || named(format, "apng"))
        return 12;
    return named(format, "gif") || named(format, "jpeg") ? 2 : named(format, "bmp");
}

static void check_only_a_notice(pxf_blob damaged, const picture *whole)
{
    picture loaded = load(damaged);
    assert_same_pixels(&loaded.image, &whole->image, whole->info.format->name);
    test_require(last_notice[0] != '\0');
}

static void every_cut_into_the_pixels_is_an_error(void **state)
{
    (void)state;
    const pxf_format *format;
    for (int32_t i = 0; (format = pxf_format_at(i)); i++) {
        pxf_blob file = small_file(format);
        picture whole = load(file);
        size_t end = file.size - bytes_after_pixels(format);
        for (size_t size = 0; size < end; size += size < 400 || size + 400 > file.size ? 1 : 37) {
            picture loaded;
            if (try_load((pxf_blob){file.data, size}, (pxf_reader_options){0}, &loaded) !=
                PXF_ERROR_FORMAT)
                test_fail("%s cut to %zu of %zu bytes is no error", format->name, size, file.size);
            assert_contains(test_error.message, "fixture: ");
        }
        for (size_t size = end; size < file.size && !named(format, "gif"); size++)
            check_only_a_notice((pxf_blob){file.data, size}, &whole);
    }
}

static void every_changed_byte_of_a_png_is_noticed(void **state)
{
    (void)state;
    const pxf_format *png = pxf_format_named("png");
    pxf_blob file = small_file(png);
    picture whole = load(file), loaded;
    for (size_t at = 0; at < file.size; at++) {
        ((uint8_t *)file.data)[at] ^= 0x10;
        if (at >= file.size - bytes_after_pixels(png))
            check_only_a_notice(file, &whole);
        else if (try_load(file, (pxf_reader_options){0}, &loaded) == PXF_OK)
            test_fail("no error for byte %zu of %zu", at, file.size);
        ((uint8_t *)file.data)[at] ^= 0x10;
    }
}

static void a_jpeg_with_a_hole_is_an_error_but_padding_is_not(void **state)
{
    (void)state;
    pxf_image scene = make_scene(TEST_SHAPE(300, 200, PXF_U8, PXF_RGB));
    pxf_blob file = save("jpg", &scene, DEFAULTS);
    size_t half = file.size / 2, body = file.size - 2;
    uint8_t *bytes = memcpy(test_keep(2 * file.size), file.data, body);
    picture loaded;
    memcpy(bytes + body + 100, file.data + body, 2);
    load((pxf_blob){bytes, file.size + 100});
    memcpy(bytes + body, file.data + half, file.size - half);
    assert_fails(
        try_load((pxf_blob){bytes, body + file.size - half}, (pxf_reader_options){0}, &loaded),
        PXF_ERROR_FORMAT, "extraneous");
    memcpy(bytes + half, file.data + body, 2);
    assert_fails(try_load((pxf_blob){bytes, half + 2}, (pxf_reader_options){0}, &loaded),
                 PXF_ERROR_FORMAT, "premature end");
}

static void every_format_comes_through_a_pipe(void **state)
{
    (void)state;
    const pxf_format *format;
    for (int32_t i = 0; (format = pxf_format_at(i)); i++) {
        pxf_blob file = small_file(format);
        int ends[2];
        pxf_input *input;
        test_require(pipe(ends) == 0 && write(ends[1], file.data, file.size) == (ssize_t)file.size);
        assert_ok(pxf_input_open(test_format("/dev/fd/%d", ends[0]), &input, &test_error));
        close(ends[0]);
        close(ends[1]);
        picture piped, direct = load(file);
        assert_ok(try_load_input(input, (pxf_reader_options){0}, &piped));
        assert_same_pixels(&piped.image, &direct.image, format->name);
    }
}

static void a_jpeg_shrinks_no_further_than_asked(void **state)
{
    (void)state;
    pxf_image scene = make_scene(TEST_SHAPE(203, 100, PXF_U8, PXF_GRAY));
    pxf_blob file = save("jpg", &scene, DEFAULTS);
    pxf_input *input;
    pxf_reader *reader;
    assert_ok(pxf_input_open_memory(file.data, file.size, "fixture", &input, &test_error));
    assert_ok(pxf_reader_open(input, NULL, &reader, &test_error));
    const pxf_file_info *info = pxf_reader_info(reader);
    pxf_reader_shrink(reader, 51, 1);
    assert_int_equal(info->shrink, 2);
    pxf_reader_shrink(reader, 10, 25);
    test_require(info->shrink == 4 && info->shape.width == 51 && info->shape.height == 25);
    uint8_t small[25][51];
    assert_ok(pxf_reader_read(reader, small, 51, 25, &test_error));
    for (int32_t y = 0; y < 25; y++)
        for (int32_t x = 0; x < 50; x++) {
            double sum = 0;
            for (int i = 0; i < 16; i++)
                sum += test_sample(&scene, 4 * x + i % 4, 4 * y + i / 4, 0);
            assert_near(small[y][x], sum / 16, 2);
        }
    pxf_reader_close(reader);
    pxf_input_close(input);
}

static void what_a_format_cannot_hold_is_refused(void **state)
{
    (void)state;
    pxf_image wide = make_scene(TEST_SHAPE(65501, 1, PXF_U8, PXF_RGB));
    pxf_image deep = make_scene(TEST_SHAPE(2, 2, PXF_U16, PXF_RGB));
    pxf_image square = make_scene(TEST_SHAPE(200, 200, PXF_U8, PXF_RGB));
    const char *path = test_temp_path("refused.jpg");
    assert_fails(try_save(path, &wide, DEFAULTS, 1), PXF_ERROR_LIMIT, "limit of 65500");
    assert_fails(try_save(path, &deep, DEFAULTS, 1), PXF_ERROR_ARGUMENT, "cannot hold");
    assert_fails(try_save(path, &square, (pxf_writer_options){.quality = 101}, 1),
                 PXF_ERROR_ARGUMENT, "quality");
    assert_fails(try_save(test_temp_path("a.webp"), &square,
                          (pxf_writer_options){.budget = &(pxf_budget){.limit = 99999}}, 1),
                 PXF_ERROR_LIMIT, "memory limit");
    assert_false(test_file_exists(path));
}

static void a_missing_module_is_named(void **state)
{
    (void)state;
    pxf_input *input;
    pxf_reader *reader;
    assert_ok(pxf_input_open_memory("RIFF....WEBPVP8 ", 16, "a.webp", &input, &test_error));
    setenv("PIXFUSE_MODULES", test_temp_folder(), 1);
    pxf_status status = pxf_reader_open(input, NULL, &reader, &test_error);
    unsetenv("PIXFUSE_MODULES");
    assert_int_equal(status, PXF_ERROR_UNSUPPORTED);
    assert_contains(test_error.message, "built with libwebp-dev");
    pxf_input_close(input);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_comes_back),
        cmocka_unit_test(threads_and_bands_change_no_byte),
        cmocka_unit_test(joined_jpeg_strips_equal_one_scan),
        cmocka_unit_test(a_drawing_comes_back_and_is_small),
        cmocka_unit_test(ffmpeg_sees_the_same_pixels),
        cmocka_unit_test(every_cut_into_the_pixels_is_an_error),
        cmocka_unit_test(every_changed_byte_of_a_png_is_noticed),
        cmocka_unit_test(a_jpeg_with_a_hole_is_an_error_but_padding_is_not),
        cmocka_unit_test(every_format_comes_through_a_pipe),
        cmocka_unit_test(a_jpeg_shrinks_no_further_than_asked),
        cmocka_unit_test(what_a_format_cannot_hold_is_refused),
        cmocka_unit_test(a_missing_module_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
