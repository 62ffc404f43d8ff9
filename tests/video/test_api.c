/* Pulling frames from a source and pushing them to a sink. */
#include "fixtures.h"

#include <stdlib.h>

static const pxf_frame *next_frame(pxf_video *video)
{
    const pxf_frame *frame;
    assert_ok(pxf_video_read(video, &frame, &test_error));
    return frame;
}

static pxf_video *open_video(const char *path)
{
    pxf_video *video;
    assert_ok(pxf_video_open(path, NULL, &video, &test_error));
    return video;
}

static void inputs_are_told_apart(void **state)
{
    (void)state;
    ffmpeg(MOVIE "-f mp4 film.bin -frames:v 1 still.bmp");
    assert_int_equal(pxf_video_detect("film.bin"), PXF_VIDEO_FILE);
    assert_int_equal(pxf_video_detect("still.bmp"), PXF_VIDEO_NONE);
    assert_int_equal(pxf_video_detect("missing.mp4"), PXF_VIDEO_NONE);
    assert_int_equal(pxf_video_detect("."), PXF_VIDEO_NONE);
    assert_int_equal(pxf_video_detect("-"), PXF_VIDEO_PIPE);
    assert_int_equal(pxf_video_detect("rtsp://127.0.0.1/a"), PXF_VIDEO_URL);
    assert_int_equal(pxf_video_detect("dshow:Webcam"), PXF_VIDEO_CAMERA);
    pxf_video *video;
    assert_fails(pxf_video_open("missing.mp4", NULL, &video, &test_error), PXF_ERROR_IO, "missing");
    assert_null(video);
}

static void a_source_describes_itself(void **state)
{
    (void)state;
    ffmpeg(MOVIE TONE(440) "-vf setsar=4/3 -colorspace bt709 in.mp4");
    pxf_video *video = open_video("in.mp4");
    const pxf_video_info *info = pxf_video_describe(video);
    assert_string_equal(info->container, "mp4");
    assert_string_equal(info->codec, "h264");
    assert_int_equal(info->shape.width, 64);
    assert_int_equal(info->shape.layout, PXF_YUV420P);
    assert_int_equal(info->shape.matrix, PXF_MATRIX_BT709);
    assert_int_equal(info->rate.numerator, 10);
    assert_int_equal(info->aspect.numerator, 4);
    assert_int_equal(info->frames, 10);
    assert_int_equal(info->audio_tracks, 1);
    assert_near(info->duration, 1, 1e-9);
    for (int i = 0; i < 10; i++) {
        const pxf_frame *frame = next_frame(video);
        assert_int_equal(frame->index, i);
        assert_near(frame->time, i / 10.0, 1e-9);
        assert_near(frame->duration, 0.1, 1e-9);
    }
    assert_null(next_frame(video));
    assert_null(next_frame(video));
    pxf_video_close(video);
}

static void check_seeks(const char *path)
{
    static const int frames[] = {57, 3, 0, 31, 89, 30, 500};
    pxf_video *video = open_video(path);
    for (size_t i = 0; i < TEST_COUNT(frames); i++) {
        assert_ok(pxf_video_seek(video, (frames[i] + (i % 2 ? 0.6 : 0)) / 30, &test_error));
        int first = frames[i] < 90 ? frames[i] : 89;
        for (int index = first; index < first + 3; index++) {
            const pxf_frame *frame = next_frame(video);
            assert_true((frame != NULL) == (index < 90));
            if (frame &&
                (frame->index != index || test_sample(&frame->image, 0, 0, 0) != 20 + index))
                test_fail("%s: frame %d came as %lld", path, index, (long long)frame->index);
        }
    }
    pxf_video_close(video);
}

static void seeks_are_exact(void **state)
{
    (void)state;
    static const char *const paths[] = {"in.y4m", "in.mp4", "in.mkv", "in.ts"};
    write_y4m("in.y4m", 16, 16, "F30:1", 90, (int[]){20, 128, 128});
#define NEAR_EXACT " -c:v libx264 -qp 1 -g 25 -bf 2 "
    ffmpeg("-i in.y4m" NEAR_EXACT "in.mp4" NEAR_EXACT "in.mkv" NEAR_EXACT "in.ts");
    for (size_t i = 0; i < TEST_COUNT(paths); i++)
        check_seeks(paths[i]);
}

/* Of 90 frames at 30 a second, whose first sample is 20 and their index. */
static void check_span(const char *path, double start, double duration, int first, int end)
{
    pxf_video_options options = {
        .size = sizeof options, .rate = {30, 1}, .start = start, .duration = duration};
    pxf_video *video;
    assert_ok(pxf_video_open(path, &options, &video, &test_error));
    for (int index = first; index < end; index++) {
        const pxf_frame *frame = next_frame(video);
        if (!frame || frame->index != index || test_sample(&frame->image, 0, 0, 0) != 20 + index)
            test_fail("%s from %g s: frame %d is wrong or missing", path, start, index);
        assert_near(frame->time, index / 30.0, 0.001);
    }
    assert_null(next_frame(video));
    assert_null(next_frame(video));
    pxf_video_close(video);
}

static void a_start_and_a_duration_are_exact(void **state)
{
    (void)state;
    /* A bare H.264 stream cannot seek. */
    static const char *const paths[] = {"in.y4m", "in.mp4", "in.mkv", "in.ts", "in.h264", "%d.pgm"};
    write_y4m("in.y4m", 16, 16, "F30:1", 90, (int[]){20, 128, 128});
    ffmpeg("-i in.y4m" NEAR_EXACT "in.mp4" NEAR_EXACT "in.mkv" NEAR_EXACT "in.ts" NEAR_EXACT
           "in.h264");
    for (int i = 0; i < 90; i++)
        test_write_text(test_format("./%d.pgm", i), test_format("P2 1 1 255 %d\n", 20 + i));
    for (size_t i = 0; i < TEST_COUNT(paths); i++) {
        check_span(paths[i], 0, 0.1, 0, 3);
        check_span(paths[i], 31 / 30.0, 3 / 30.0, 31, 34); /* Matroska rounds both times down */
        check_span(paths[i], 32 / 30.0, 3 / 30.0, 32, 35); /* and these up */
        check_span(paths[i], 1.01, 0.1, 31, 34);
        check_span(paths[i], 1.01, 0.01, 0, 0);
        check_span(paths[i], 2.9, 0, 87, 90);
        check_span(paths[i], 2.9, 60, 87, 90);
        check_span(paths[i], 3, 0, 0, 0);
        check_span(paths[i], 1e30, 1, 0, 0);
    }
    pxf_video *video;
    pxf_video_options backwards = {.size = sizeof backwards, .start = -1};
    assert_fails(pxf_video_open("in.y4m", &backwards, &video, &test_error), PXF_ERROR_ARGUMENT,
                 "start");
}

static void a_sink_takes_any_image_at_any_time(void **state)
{
    (void)state;
    static const double times[] = {0, 0.013, 0.5}, white[] = {1, 1, 1};
    pxf_image shape = TEST_SHAPE(32, 16, PXF_U8, PXF_BGR);
    pxf_video_sink *sink;
    assert_ok(pxf_video_sink_open("out.mp4", &shape, NULL, &sink, &test_error));
    assert_int_equal(pxf_video_sink_shape(sink)->layout, PXF_YUV420P);
    test_image image = test_image_create(TEST_SHAPE(6, 3, PXF_F32, PXF_RGB), TEST_UPSIDE_DOWN);
    test_fill_flat(&image.image, white);
    for (size_t i = 0; i < TEST_COUNT(times); i++)
        assert_ok(pxf_video_sink_write(sink, &(pxf_frame){.image = image.image, .time = times[i]},
                                       &test_error));
    assert_fails(pxf_video_sink_write(sink, &(pxf_frame){.image = shape}, &test_error),
                 PXF_ERROR_ARGUMENT, "pixels");
    assert_false(test_file_exists("out.mp4"));
    assert_ok(pxf_video_sink_finish(sink, &test_error));
    assert_fails(pxf_video_sink_finish(sink, &test_error), PXF_ERROR_ARGUMENT, "finished");
    pxf_video_sink_close(sink);
    test_image_destroy(&image);
    assert_string_equal(probe("out.mp4", "v", "frame=pts_time"), "0.000000 0.013000 0.500000");
    assert_near(sample_at("out.mp4", 31, 15, 0), 235, 1);

    assert_ok(pxf_video_sink_open("empty.mp4", &shape, NULL, &sink, &test_error));
    assert_fails(pxf_video_sink_finish(sink, &test_error), PXF_ERROR_ARGUMENT, "no frame");
    pxf_video_sink_close(sink);
    assert_int_equal(test_count_files("."), 1);
}

static void a_sink_takes_planes_of_half_floats(void **state)
{
    (void)state;
    enum { SIDE = 16, PLANE = SIDE * SIDE, HALF_OF_ONE = 0x3800 };
    static const char *const outputs[] = {"out.y4m", "out.mkv", "out.png"};
    static const double middle_gray[] = {126, 126, 32768};
    uint16_t samples[3 * PLANE];
    for (size_t i = 0; i < TEST_COUNT(samples); i++)
        samples[i] = HALF_OF_ONE;
    pxf_frame frame = {.image = TEST_SHAPE(SIDE, SIDE, PXF_F16, PXF_RGB)};
    frame.image.data = samples;
    frame.image.pixel_stride = sizeof *samples;
    for (size_t i = 0; i < TEST_COUNT(outputs); i++) {
        pxf_video_sink *sink;
        assert_ok(pxf_video_sink_open(outputs[i], &frame.image, NULL, &sink, &test_error));
        assert_int_equal(pxf_video_sink_shape(sink)->pixel_stride, 0);
        assert_ok(pxf_video_sink_write(sink, &frame, &test_error));
        assert_ok(pxf_video_sink_finish(sink, &test_error));
        pxf_video_sink_close(sink);
        assert_near(sample_at(outputs[i], SIDE - 1, SIDE - 1, 0), middle_gray[i], 1);
    }
}

/* Gray goes into a Y4M file as it is, so only the sink can put the samples in order. */
static void a_sink_takes_any_type_and_strides(void **state)
{
    (void)state;
    static const pxf_type types[] = {PXF_U16, PXF_I16};
    pxf_image shape = TEST_SHAPE(34, 6, PXF_I16, PXF_GRAY);
    for (test_placement placement = TEST_PLANAR; placement < TEST_ARRANGEMENTS; placement++) {
        shape.type = types[placement % 2];
        test_image image = test_image_random(shape, placement, placement);
        pxf_video_sink *sink;
        assert_ok(pxf_video_sink_open("out.y4m", &image.image, NULL, &sink, &test_error));
        pxf_frame frame = {.image = image.image};
        assert_ok(pxf_video_sink_write(sink, &frame, &test_error));
        frame.image.layout = PXF_BANDS;
        frame.image.bands = 1;
        assert_fails(pxf_video_sink_write(sink, &frame, &test_error), PXF_ERROR_ARGUMENT, "bands");
        assert_ok(pxf_video_sink_finish(sink, &test_error));
        pxf_video_sink_close(sink);
        pxf_video *video = open_video("out.y4m");
        assert_same_pixels(&next_frame(video)->image, &image.image, test_describe(&image.image));
        pxf_video_close(video);
        test_image_destroy(&image);
    }
}

static void a_sink_carries_the_sound_of_its_source(void **state)
{
    (void)state;
    ffmpeg(MOVIE TONE(440) "in.mp4");
    pxf_video *video = open_video("in.mp4");
    pxf_video_sink_options options = {.size = sizeof options, .codec = "ffv1", .source = video};
    pxf_video_sink *sink;
    assert_ok(pxf_video_sink_open("out.mkv", &pxf_video_describe(video)->shape, &options, &sink,
                                  &test_error));
    assert_fails(pxf_video_seek(video, 0.5, &test_error), PXF_ERROR_ARGUMENT, "sink");
    for (const pxf_frame *frame; (frame = next_frame(video));)
        assert_ok(pxf_video_sink_write(sink, frame, &test_error));
    assert_ok(pxf_video_sink_finish(sink, &test_error));
    pxf_video_sink_close(sink);
    pxf_video_close(video);
    assert_string_equal(frame_sums("out.mkv"), frame_sums("in.mp4"));
    assert_string_equal(packet_sums("out.mkv", "a"), packet_sums("in.mp4", "a"));
}

static void keep_notice(void *user, pxf_log_level level, const char *message)
{
    if (level == PXF_LOG_NOTICE)
        *(const char **)user = test_format("%s", message);
}

/* Returns the sink's last notice. */
static const char *copy_span(double start, double duration)
{
    const char *notice = "";
    pxf_video_options span = {.size = sizeof span, .start = start, .duration = duration};
    pxf_video *video;
    assert_ok(pxf_video_open("in.mov", &span, &video, &test_error));
    pxf_video_sink_options options = {
        .size = sizeof options, .source = video, .log = {keep_notice, (void *)&notice}};
    pxf_video_sink *sink;
    assert_ok(pxf_video_sink_open("out.mov", &pxf_video_describe(video)->shape, &options, &sink,
                                  &test_error));
    for (const pxf_frame *frame; (frame = next_frame(video));)
        assert_ok(pxf_video_sink_write(sink, frame, &test_error));
    assert_ok(pxf_video_sink_finish(sink, &test_error));
    pxf_video_sink_close(sink);
    pxf_video_close(video);
    return notice;
}

static void sound_is_cut_to_a_span(void **state)
{
    (void)state;
    ffmpeg(MOVIE TONE(440) "-c:a pcm_s16le in.mov");
    assert_string_equal(copy_span(0, 0.5), "");
    assert_int_equal(count_frames("out.mov"), 5);
    assert_near(strtod(probe("out.mov", "a", "stream=duration"), NULL), 0.5, 0.03);
    assert_string_equal(copy_span(0.7, 0), "");
    assert_string_equal(probe("out.mov", "", "stream=duration"), "0.300000 0.300000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        VIDEO_TEST(inputs_are_told_apart),
        VIDEO_TEST(a_source_describes_itself),
        VIDEO_TEST(seeks_are_exact),
        VIDEO_TEST(a_start_and_a_duration_are_exact),
        VIDEO_TEST(a_sink_takes_any_image_at_any_time),
        VIDEO_TEST(a_sink_takes_planes_of_half_floats),
        VIDEO_TEST(a_sink_takes_any_type_and_strides),
        VIDEO_TEST(a_sink_carries_the_sound_of_its_source),
        VIDEO_TEST(sound_is_cut_to_a_span),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
