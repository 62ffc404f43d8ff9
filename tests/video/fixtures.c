#include "fixtures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *const every_device[] = {"cpu", "opencl", "opengl", NULL};

int enter_new_folder(void **state)
{
    (void)state;
    return chdir(test_temp_folder());
}

void need_device(const char *name)
{
    pxf_device_close(test_device_open_named(name, NULL));
}

static test_result run_tool(const char *tool, const char *arguments)
{
    static bool found;
    if (!found) {
        test_need_program("ffmpeg");
        test_need_program("ffprobe");
        found = true;
    }
    test_result result = shell_ok("%s -v error %s", tool, arguments);
    if (result.err[0])
        test_fail("%s complained: %s", result.command, result.err);
    return result;
}

test_result ffmpeg(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = test_vformat(format, arguments);
    va_end(arguments);
    return run_tool("ffmpeg -nostdin -y", text);
}

static const char *probe_with(const char *options, const char *path, const char *streams,
                              const char *entries)
{
    test_result result =
        run_tool("ffprobe", test_format("%s -select_streams '%s' -show_entries '%s' -of "
                                        "default=nw=1:nk=1 'file:%s'",
                                        options, streams, entries, path));
    char *text = test_format("%s", result.out);
    for (char *end; (end = strchr(text, '\n'));)
        *end = end[1] ? ' ' : '\0';
    return text;
}

const char *probe(const char *path, const char *streams, const char *entries)
{
    return probe_with("", path, streams, entries);
}

int count_frames(const char *path)
{
    return (int)strtol(probe_with("-count_frames", path, "v:0", "stream=nb_read_frames"), NULL, 10);
}

const char *frame_sums(const char *path)
{
    const char *sums =
        ffmpeg("-noautorotate -i 'file:%s' -map 0:v:0 -fps_mode passthrough -f md5 -", path).out;
    assert_contains(sums, "MD5=");
    return sums;
}

const char *packet_sums(const char *path, const char *streams)
{
    const char *sums = probe_with("-show_data_hash crc32", path, streams, "packet=data_hash");
    assert_contains(sums, "CRC32:");
    return sums;
}

void write_y4m(const char *path, int width, int height, const char *tags, int frames,
               const int first[3])
{
    FILE *file = fopen(path, "wb");
    test_require(file);
    bool full_chroma = strstr(tags, "C444");
    int chroma = full_chroma ? width * height : (width + 1) / 2 * ((height + 1) / 2);
    fprintf(file, "YUV4MPEG2 W%d H%d %s\n", width, height, tags);
    for (int frame = 0; frame < frames; frame++) {
        fputs("FRAME\n", file);
        for (int plane = 0; plane < 3; plane++)
            for (int i = 0; i < (plane ? chroma : width * height); i++)
                fputc((first[plane] + (plane ? 0 : frame)) & 255, file);
    }
    assert_int_equal(fclose(file), 0);
}

double sample_at(const char *path, int32_t x, int32_t y, int channel)
{
    pxf_video *video;
    const pxf_frame *frame;
    assert_ok(pxf_video_open(path, NULL, &video, &test_error));
    assert_ok(pxf_video_read(video, &frame, &test_error));
    test_require(frame);
    double sample = test_sample(&frame->image, x, y, channel);
    pxf_video_close(video);
    return sample;
}
