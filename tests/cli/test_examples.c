/* Each chain in examples/chains, against its definition worked out here. */
#include "cli/shell.h"

#include <math.h>

#define EXAMPLE(name) "-f '@" SOURCE_FOLDER "/examples/chains/" name ".txt'"

/* The size of in.png. */
enum { WIDTH = 64, HEIGHT = 48, PIXELS = WIDTH * HEIGHT };

/* From 0 to 1. */
static double *read_channel(const char *path, int channel)
{
    pxf_image image;
    assert_ok(pxf_image_read(path, NULL, &image, NULL, &test_error));
    test_require(image.width == WIDTH && image.height == HEIGHT);
    double *samples = test_keep(PIXELS * sizeof *samples);
    for (int i = 0; i < PIXELS; i++)
        samples[i] = test_sample(&image, i % WIDTH, i / WIDTH, channel) / 255;
    pxf_image_destroy(&image);
    return samples;
}

static double within(double value, double least, double most)
{
    return fmin(fmax(value, least), most);
}

static double *gaussian(const double *samples, double sigma)
{
    const int radius = (int)ceil(3 * sigma);
    double *blurred = test_keep(PIXELS * sizeof *blurred);
    for (int axis = 0; axis < 2; axis++, samples = blurred) {
        blurred = test_keep(PIXELS * sizeof *blurred);
        for (int i = 0; i < PIXELS; i++) {
            double sum = 0, weights = 0;
            for (int k = -radius; k <= radius; k++) {
                const int x = (int)within(i % WIDTH + (axis ? 0 : k), 0, WIDTH - 1);
                const int row = i / WIDTH, y = (int)within(row + (axis ? k : 0), 0, HEIGHT - 1);
                const double weight = exp(-k * k / (2 * sigma * sigma));
                sum += weight * samples[y * WIDTH + x];
                weights += weight;
            }
            blurred[i] = sum / weights;
        }
    }
    return blurred;
}

static void check_sample(double got, double wanted)
{
    assert_near(255 * got, 255 * within(wanted, 0, 1), 1);
}

/* Gray frames 1.png and on, of a square that moves over noise. */
static void write_frames(const char *prefix, int count)
{
    for (int i = 0; i < count; i++) {
        test_image frame =
            test_image_random(TEST_SHAPE(WIDTH, HEIGHT, PXF_U8, PXF_GRAY), TEST_PACKED, 1);
        const pxf_image square = test_image_part(&frame.image, (pxf_rect){7 * i, 10, 12, 12});
        test_fill_flat(&square, (double[]){255});
        assert_ok(pxf_image_write(test_format("%s%d.png", prefix, i + 1), &frame.image, NULL,
                                  &test_error));
        test_image_destroy(&frame);
    }
}

static void bloom_adds_blurred_highlights(void **state)
{
    (void)state;
    succeeds("run in.png " EXAMPLE("bloom") " --set amount=0.6 -o out.png --save glow=glow.png");
    for (int c = 0; c < 3; c++) {
        const double *in = read_channel("in.png", c), *out = read_channel("out.png", c);
        double *bright = read_channel("in.png", c);
        const double *saved = read_channel("glow.png", c);
        for (int i = 0; i < PIXELS; i++)
            bright[i] = in[i] > 204.5 / 255;
        const double *glow = gaussian(bright, 12);
        for (int i = 0; i < PIXELS; i++) {
            check_sample(saved[i], glow[i]);
            check_sample(out[i], in[i] + 0.6 * glow[i]);
        }
    }
}

static void dog_is_the_difference_of_two_gaussians(void **state)
{
    (void)state;
    write_frames("", 1);
    succeeds("run 1.png " EXAMPLE("dog") " --set sigma=2 -o out.png");
    const double *in = read_channel("1.png", 0), *out = read_channel("out.png", 0);
    const double *narrow = gaussian(in, 2), *wide = gaussian(in, 3.2);
    for (int i = 0; i < PIXELS; i++)
        check_sample(out[i], 0.5 + 6 * (narrow[i] - wide[i]));
}

static void motion_paints_what_has_changed(void **state)
{
    (void)state;
    write_frames("", 3);
    succeeds("run %%d.png " EXAMPLE("motion") " -o out%%d.png --save moved=mask%%d.png");
    const double *last = NULL;
    for (int frame = 1; frame <= 3; frame++) {
        const double *in = read_channel(test_format("%d.png", frame), 0), *now = gaussian(in, 1.5);
        const double *mask = read_channel(test_format("mask%d.png", frame), 0);
        const double *red = read_channel(test_format("out%d.png", frame), 0);
        const double *green = read_channel(test_format("out%d.png", frame), 1);
        for (int i = 0; i < PIXELS; i++) {
            const double moved = last ? within((fabs(now[i] - last[i]) - 0.02) / 0.06, 0, 1) : 0;
            check_sample(mask[i], moved);
            check_sample(red[i], in[i] + (1 - in[i]) * moved);
            check_sample(green[i], in[i] * (1 - moved));
        }
        last = now;
    }
}

static void trail_fades_what_was_bright(void **state)
{
    (void)state;
    write_frames("", 7);
    succeeds("run %%d.png " EXAMPLE("trail") " --set decay=0.95 -o out%%d.png");
    double *trail = test_keep(PIXELS * sizeof *trail);
    for (int frame = 1; frame <= 7; frame++) {
        const double *in = read_channel(test_format("%d.png", frame), 0);
        const double *out = read_channel(test_format("out%d.png", frame), 0);
        for (int i = 0; i < PIXELS; i++)
            check_sample(out[i], trail[i] = fmax(in[i], 0.95 * trail[i]));
    }
}

static double to_light(double v)
{
    return v <= 0.04045 ? v / 12.92 : pow((v + 0.055) / 1.055, 2.4);
}

static double from_light(double v)
{
    return v <= 0.0031308 ? v * 12.92 : 1.055 * pow(v, 1 / 2.4) - 0.055;
}

static void crossfade_mixes_light_over_time(void **state)
{
    (void)state;
    write_frames("next", 7);
    succeeds("run in.png --fps 4 --input next=next%%d.png " EXAMPLE(
        "crossfade") " --set start=0.25 -o out%%d.png");
    const double *in = read_channel("in.png", 1);
    for (int frame = 1; frame <= 7; frame++) {
        const double *next = read_channel(test_format("next%d.png", frame), 0);
        const double *out = read_channel(test_format("out%d.png", frame), 1);
        const double share = within((frame - 1) / 4.0 - 0.25, 0, 1);
        for (int i = 0; i < PIXELS; i++)
            check_sample(out[i],
                         from_light((1 - share) * to_light(in[i]) + share * to_light(next[i])));
    }
    assert_false(test_file_exists("out8.png"));
}

/* Neither scaling nor sharpening bends a ramp, away from its ends. */
static void web_writes_three_sizes(void **state)
{
    (void)state;
    test_image ramp = test_image_create(TEST_SHAPE(2000, 200, PXF_U16, PXF_GRAY), TEST_PACKED);
    for (int i = 0; i < 2000 * 200; i++)
        test_set_sample(&ramp.image, i % 2000, i / 2000, 0, round((i % 2000 + 0.5) / 2000 * 65535));
    assert_ok(pxf_image_write("ramp.png", &ramp.image, NULL, &test_error));
    test_image_destroy(&ramp);
    succeeds("run ramp.png " EXAMPLE(
        "web") " --strip -o 'web/{name}-1600.png' "
               "--save 'medium=web/{name}-800.png' --save 'small=web/{name}-400.png'");
    for (int width = 400; width <= 1600; width *= 2) {
        pxf_image made;
        assert_ok(
            pxf_image_read(test_format("web/ramp-%d.png", width), NULL, &made, NULL, &test_error));
        assert_int_equal(made.width, width);
        assert_int_equal(made.height, width / 10);
        for (int x = 10; x < width - 10; x++)
            check_sample(test_sample(&made, x, 9, 0) / 65535, (x + 0.5) / width);
        pxf_image_destroy(&made);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(bloom_adds_blurred_highlights),
        SHELL_TEST(dog_is_the_difference_of_two_gaussians),
        SHELL_TEST(motion_paints_what_has_changed),
        SHELL_TEST(trail_fades_what_was_bright),
        SHELL_TEST(crossfade_mixes_light_over_time),
        SHELL_TEST(web_writes_three_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
