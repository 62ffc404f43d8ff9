/* What AVIF and JPEG XL keep beyond the round trips that all formats make. */
#include "formats/bytes.h"
#include "formats/pictures.h"

#include <stdatomic.h>

static const pxf_writer_options LOSSLESS = {.lossless = true};

static void lossless_files_are_exact_and_known_as_such(void **state)
{
    static const pxf_layout layouts[] = {PXF_GRAY, PXF_RGB, PXF_RGBA};
    for (size_t i = 0; i < TEST_COUNT(layouts); i++) {
        pxf_image scene = make_scene(TEST_SHAPE(70, 33, PXF_U8, layouts[i]));
        ((uint8_t *)scene.data)[3] = 0; /* colour under alpha 0 counts too */
        picture exact = load(save(*state, &scene, LOSSLESS));
        picture lossy = load(save(*state, &scene, (pxf_writer_options){.quality = 95}));
        assert_same_pixels(&exact.image, &scene, "lossless");
        test_require(exact.info.lossless && !lossy.info.lossless);
    }
}

static void colour_tags_and_metadata_come_back(void **state)
{
    pxf_image scene = make_scene(TEST_SHAPE(40, 30, PXF_U16, PXF_RGB));
    pxf_metadata metadata = {.cicp = {9, PXF_H273_PQ},
                             .dpi_x = 300,
                             .dpi_y = 150,
                             .xmp = BYTES("<x:xmpmeta xmlns:x='adobe:ns:meta/'/>")};
    pxf_metadata back =
        load(save(*state, &scene, (pxf_writer_options){.metadata = &metadata})).info.metadata;
    test_require(back.cicp.primaries == 9 && back.cicp.transfer == PXF_H273_PQ);
    test_require(back.dpi_x == 300 && back.dpi_y == 150 && back.orientation == 1);
    assert_int_equal(back.xmp.size, metadata.xmp.size);
}

/* Pure green of these primaries lies far outside sRGB, and JPEG XL has no name for them. */
static void a_lossy_file_keeps_a_wide_gamut(void **state)
{
    pxf_image green = make_scene(TEST_SHAPE(32, 32, PXF_U8, PXF_RGB));
    for (size_t i = 0; i < pxf_image_bytes(&green); i++)
        ((uint8_t *)green.data)[i] = i % 3 == 1 ? 220 : 70;
    pxf_metadata wide = {
        .chromaticities = {{0.73, 0.27}, {0.12, 0.82}, {0.15, 0.02}, {0.3457, 0.3585}},
        .gamma = 1.8};
    picture back = load(save(*state, &green, (pxf_writer_options){.metadata = &wide}));
    test_require(back.info.metadata.icc.size > 0);
    test_require(largest_difference(&green, &back.image) < 4 / 255.0);
}

static void frames_keep_their_delays_and_plays(void **state)
{
    static const double seconds[] = {0.1, 0.03, 0.25};
    pxf_image strip = make_scene(TEST_SHAPE(24, 48, PXF_U8, PXF_RGBA)), frames[3];
    save(*state, &strip, LOSSLESS); /* skips the test if the module is missing */
    assert_ok(pxf_image_resolve(&strip, "strip", &strip, &test_error));
    for (int64_t plays = 0; plays < 4; plays++) {
        pxf_output *output;
        pxf_writer *writer;
        const char *path = test_temp_path("frames");
        pxf_writer_options options = {.lossless = true, .timing = &(pxf_timing){100, plays}};
        assert_ok(pxf_output_open(path, &output, &test_error));
        assert_ok(pxf_writer_open(output, pxf_format_named(*state),
                                  &TEST_SHAPE(24, 16, PXF_U8, PXF_RGBA), &options, &writer,
                                  &test_error));
        for (int32_t i = 0; i < 3; i++) {
            frames[i] = test_image_part(&strip, (pxf_rect){0, 16 * i, 24, 16});
            assert_ok(pxf_writer_add_frame(writer, &frames[i], seconds[i], &test_error));
        }
        assert_ok(pxf_writer_end_frames(writer, &test_error));
        assert_ok(pxf_output_commit(output, &test_error));
        pxf_writer_close(writer);
        pxf_output_close(output);

        pxf_input *input;
        pxf_reader *reader;
        assert_ok(pxf_input_open(path, &input, &test_error));
        assert_ok(pxf_reader_open(input, NULL, &reader, &test_error));
        const pxf_animation *animation = &pxf_reader_info(reader)->animation;
        test_require(animation->frames == 3 && animation->timing.plays == plays);
        pxf_image got = make_scene(TEST_SHAPE(24, 16, PXF_U8, PXF_RGBA));
        for (int32_t step = 0, i = 1; step < 4; step++, i = (i + 1) % 3) {
            assert_near((double)animation->delays[i] / (double)animation->timing.ticks_per_second,
                        seconds[i], 1e-9);
            pxf_reader_go_to_frame(reader, i);
            assert_ok(pxf_reader_read(reader, got.data, (ptrdiff_t)pxf_image_row_bytes(&got), 16,
                                      &test_error));
            assert_same_pixels(&got, &frames[i], "frame");
        }
        pxf_reader_close(reader);
        pxf_input_close(input);
    }
}

static bool at_once(void *asked)
{
    atomic_store((atomic_bool *)asked, true);
    return true;
}

static void an_encoder_at_work_can_be_stopped(void **state)
{
    pxf_image scene = make_scene(TEST_SHAPE(256, 256, PXF_U8, PXF_RGB));
    save(*state, &scene, LOSSLESS);
    atomic_bool asked = false;
    pxf_output *output;
    pxf_writer *writer;
    assert_ok(pxf_output_open_memory("memory", &output, &test_error));
    assert_ok(
        pxf_writer_open(output, pxf_format_named(*state), &scene, NULL, &writer, &test_error));
    pxf_writer_watch(writer, (pxf_watch){at_once, &asked});
    pxf_status status = pxf_writer_write(writer, scene.data, (ptrdiff_t)pxf_image_row_bytes(&scene),
                                         scene.height, &test_error);
    /* The encoder may win the race. */
    test_require(asked && (status == PXF_OK || status == PXF_ERROR_CANCELLED));
    assert_int_equal(pxf_output_size(output) > 0, status == PXF_OK);
    pxf_writer_close(writer);
    pxf_output_close(output);
}

static void the_memory_limit_comes_before_the_work(void **state)
{
    pxf_image scene = make_scene(TEST_SHAPE(200, 200, PXF_U8, PXF_RGB));
    pxf_blob file = save(*state, &scene, (pxf_writer_options){.quality = 20});
    picture back;
    assert_fails(
        try_load(file, (pxf_reader_options){.budget = &(pxf_budget){.limit = 200000}}, &back),
        PXF_ERROR_LIMIT, "decoded whole");
    assert_fails(try_save(test_temp_path("a.%s", (const char *)*state), &scene,
                          (pxf_writer_options){.budget = &(pxf_budget){.limit = 200000}}, 1),
                 PXF_ERROR_LIMIT, "encoded whole");
}

static void avif_is_lossless_up_to_12_bits(void **state)
{
    (void)state;
    pxf_image scene = make_scene(TEST_SHAPE(20, 20, PXF_U16, PXF_RGBA));
    assert_fails(try_save(test_temp_path("deep.avif"), &scene, LOSSLESS, 20), PXF_ERROR_ARGUMENT,
                 "12 bits at most");
    for (int32_t bits = 12; bits >= 10; bits -= 2) {
        uint16_t *samples = scene.data;
        for (size_t i = 0; i < pxf_image_bytes(&scene) / 2; i++)
            samples[i] =
                (uint16_t)pxf_rescale(samples[i] >> (16 - bits), (1U << bits) - 1, UINT16_MAX);
        picture back =
            load(save("avif", &scene, (pxf_writer_options){.lossless = true, .source_bits = bits}));
        assert_same_pixels(&back.image, &scene, "deep");
        assert_int_equal(back.info.bits, bits);
    }
}

static void jxl_keeps_linear_light_and_lists_its_boxes(void **state)
{
    (void)state;
    pxf_image scene = make_scene(TEST_SHAPE(20, 20, PXF_F32, PXF_RGB));
    ((float *)scene.data)[0] = 12.5F;
    pxf_metadata metadata = {.dpi_x = 72, .dpi_y = 72};
    pxf_blob file =
        save("jxl", &scene,
             (pxf_writer_options){.lossless = true, .source_linear = true, .metadata = &metadata});
    picture back = load(file);
    test_require(back.info.linear);
    assert_same_pixels(&back.image, &scene, "floats");
    pxf_blob boxes = BYTES("\0\0\0\x08jhgm\0\0\0\x09prVt?\0\0\0\x08jbrd");
    uint8_t *longer = memcpy(test_keep(file.size + boxes.size), file.data, file.size);
    memcpy(longer + file.size, boxes.data, boxes.size);
    assert_contains(parts_of((pxf_blob){longer, file.size + boxes.size}),
                    "a gain map; the box 'prVt'; the data that restores its JPEG; ");
}

#define BOTH(test)                                                                                 \
    {#test " (AVIF)", test, NULL, NULL, avif},                                                     \
    {                                                                                              \
#test " (JPEG XL)", test, NULL, NULL, jxl                                                  \
    }

int main(void)
{
    static char avif[] = "avif", jxl[] = "jxl";
    const struct CMUnitTest tests[] = {
        BOTH(an_encoder_at_work_can_be_stopped),
        BOTH(lossless_files_are_exact_and_known_as_such),
        BOTH(colour_tags_and_metadata_come_back),
        BOTH(a_lossy_file_keeps_a_wide_gamut),
        BOTH(frames_keep_their_delays_and_plays),
        BOTH(the_memory_limit_comes_before_the_work),
        cmocka_unit_test(avif_is_lossless_up_to_12_bits),
        cmocka_unit_test(jxl_keeps_linear_light_and_lists_its_boxes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
