/* Audio, subtitles, chapters and titles. */
#include "fixtures.h"

#include <stdlib.h>

#define ALL_INPUTS "-map 0 -map 1 -map 2 "

static void two_audio_tracks_are_copied(void **state)
{
    (void)state;
    ffmpeg(MOVIE TONE(440) TONE(880) ALL_INPUTS "-metadata:s:a:1 language=fra in.mp4");
    const char *entries = "packet=pts,duration:stream=index,duration:stream_tags=language";
    assert_string_equal(run_ok("in.mp4 -f invert -o out.mp4").err, "");
    assert_string_not_equal(packet_sums("in.mp4", "a:0"), packet_sums("in.mp4", "a:1"));
    for (int i = 0; i < 2; i++) {
        const char *track = test_format("a:%d", i);
        assert_string_equal(packet_sums("out.mp4", track), packet_sums("in.mp4", track));
        assert_string_equal(probe("out.mp4", track, entries), probe("in.mp4", track, entries));
    }
    assert_contains(run_ok("in.mp4 -o one.flv").err, "flv output: track 2 (audio, aac)");
    assert_string_equal(packet_sums("one.flv", "a"), packet_sums("in.mp4", "a:0"));
}

static void make_subtitled(void)
{
    test_write_text("words.srt", "1\n00:00:00,200 --> 00:00:00,500\nHello\n\n"
                                 "2\n00:00:00,700 --> 00:00:00,900\nAgain\n");
    test_write_text("tags.txt", ";FFMETADATA1\ntitle=Film\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\n"
                                "END=5\ntitle=Opening\n");
    ffmpeg(MOVIE TONE(440) "-i words.srt -i tags.txt " ALL_INPUTS "-map_metadata 3 -c:a wavpack "
                           "-c:s srt -attach tags.txt -metadata:s:t mimetype=text/plain in.mkv");
}

static void matroska_keeps_everything(void **state)
{
    (void)state;
    make_subtitled();
    const char *entries = "stream=codec_type:format_tags=title:chapter_tags=title";
    assert_string_equal(run_ok("in.mkv -o out.mkv").err, "");
    assert_string_equal(probe("out.mkv", "", entries),
                        "video audio subtitle attachment Opening Film");
    assert_string_equal(packet_sums("out.mkv", "s"), packet_sums("in.mkv", "s"));
    run_ok("in.mkv --strip -o bare.mkv");
    assert_string_equal(probe("bare.mkv", "", entries), "video audio subtitle attachment");
}

static void check_converted(const char *output, const char *audio, const char *text)
{
    const char *notices = run_ok("in.mkv -o %s", output).err;
    assert_contains(notices, test_format("(audio, wavpack) is converted to %s", audio));
    assert_contains(notices, test_format("(subtitle, subrip) is converted to %s", text));
    assert_contains(notices, "track 3 (attachment");
    assert_contains(ffmpeg("-i %s -map 0:s -f srt -", output).out, "Again");
    test_result sound = ffmpeg("-i %s -map 0:a -ar 8000 -f s8 -", output);
    int rises = 0;
    for (size_t i = 1; i < sound.out_bytes && i < 7900; i++)
        rises += (int8_t)sound.out[i - 1] < 4 && (int8_t)sound.out[i] >= 4;
    assert_near((double)sound.out_bytes, 8000, 200);
    assert_near(rises, 435, 3);
}

static void what_cannot_be_copied_is_converted_or_named(void **state)
{
    (void)state;
    make_subtitled();
    check_converted("out.mp4", "aac", "mov_text");
    check_converted("out.webm", "opus", "webvtt");
    assert_contains(probe("out.mp4", "s", "packet=pts_time"), "0.200000 0.500000 0.700000");
    assert_contains(run_ok("in.mkv -o out.avi").err, "avi output: track 2 (subtitle");
    assert_contains(run_ok("in.mkv -o out.y4m").err, "(audio, wavpack), track 2 (subtitle");
}

static void audio_ends_with_the_frames_that_were_asked_for(void **state)
{
    (void)state;
    ffmpeg(MOVIE "-f lavfi -i sine=d=3 in.mp4");
    run_ok("in.mp4 --frames 4 -o part.mp4");
    assert_near(strtod(probe("part.mp4", "a", "stream=duration"), NULL), 0.41, 0.015);
    run_ok("in.mp4 -o all.mp4");
    assert_string_equal(packet_sums("all.mp4", "a"), packet_sums("in.mp4", "a"));
}

static void real_clips_keep_their_times_and_sound(void **state)
{
    (void)state;
    static const char *const clips[] = {"video/flower.mp4", "video/friday.mp4"};
    const char *entries =
        "frame=pts_time:stream=nb_frames,avg_frame_rate,color_space,color_transfer";
    for (size_t i = 0; i < TEST_COUNT(clips); i++) {
        const char *clip = test_sample_path(clips[i]);
        run_ok("'%s' -f 'resize(width=160) | gamma(1.4)' -o out.mp4", clip);
        assert_string_equal(probe("out.mp4", "v", entries), probe(clip, "v", entries));
        assert_string_equal(packet_sums("out.mp4", "a"), packet_sums(clip, "a"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        VIDEO_TEST(two_audio_tracks_are_copied),
        VIDEO_TEST(matroska_keeps_everything),
        VIDEO_TEST(what_cannot_be_copied_is_converted_or_named),
        VIDEO_TEST(audio_ends_with_the_frames_that_were_asked_for),
        VIDEO_TEST(real_clips_keep_their_times_and_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
