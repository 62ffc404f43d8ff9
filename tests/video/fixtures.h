/* What the video tests share. Each runs in an empty folder of its own, and names files plainly. */
#ifndef TEST_VIDEO_FIXTURES_H
#define TEST_VIDEO_FIXTURES_H

#include "support/support.h"

#define VIDEO_TEST(name) cmocka_unit_test_setup(name, enter_new_folder)
int enter_new_folder(void **state);

/* Every device that a chain can run on, ended by NULL. Missing ones skip or fail the test. */
extern const char *const every_device[];
void need_device(const char *name);

/* `pixfuse run`, and the same where it must succeed. */
#define run(...) test_pixfuse("run " __VA_ARGS__)
#define run_ok(...) assert_exits(run(__VA_ARGS__), 0)
#define shell_ok(...) assert_exits(test_shell(__VA_ARGS__), 0)

/* Runs ffmpeg, which must succeed without complaint, and returns its output. */
test_result ffmpeg(const char *format, ...) TEST_PRINTF(1, 2);

/* One second of moving colours at 64x48 and 10 frames/s, and of a tone: inputs for ffmpeg. */
#define MOVIE "-f lavfi -i testsrc2=s=64x48:r=10:d=1 "
#define TONE(hertz) "-f lavfi -i sine=" #hertz ":d=1 "

/* ffprobe's values for these entries of these streams, joined by spaces. */
const char *probe(const char *path, const char *streams, const char *entries);

/* Decodes the whole file, which must give no complaint. */
int count_frames(const char *path);

/* Checksums of the decoded frames as stored, and of these streams' packets. */
const char *frame_sums(const char *path);
const char *packet_sums(const char *path, const char *streams);

/* Every sample of frame n is first[channel] + n in luma. `tags` follow the size in the header. */
void write_y4m(const char *path, int width, int height, const char *tags, int frames,
               const int first[3]);

/* A sample of a file's first frame, in logical order, as our own reader gives it. */
double sample_at(const char *path, int32_t x, int32_t y, int channel);

#endif
