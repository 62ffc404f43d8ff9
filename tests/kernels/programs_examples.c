/* The example programs, against the same work done in plain C. */
#include "kernels/programs.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 37, HEIGHT = 23, PIXELS = WIDTH * HEIGHT };

#define PICTURE TEST_SHAPE(WIDTH, HEIGHT, PXF_U8, PXF_RGB)

static pxf_chain *open_example(const char *device, const char *file, const char *options)
{
    pxf_chain *chain;
    kernel_device(device);
    kernel_example(file);
    assert_ok(kernel_chain(test_format("kernel('%s', %s)", file, options), &chain));
    return chain;
}

static int32_t code_at(const pxf_image *image, int32_t pixel, int channel)
{
    return (int32_t)test_sample(image, pixel % WIDTH, pixel / WIDTH, channel);
}

static int32_t level_at(const pxf_image *image, int32_t pixel)
{
    return (77 * code_at(image, pixel, 0) + 150 * code_at(image, pixel, 1) +
            29 * code_at(image, pixel, 2) + 128) /
           256;
}

KERNEL_TEST(equalisation)
{
    pxf_chain *chain =
        open_example("opengl", "equalise.compute",
                     "entry=[Clear, Count, Apply], Bins.length=256, Clear.grid=[256]");
    test_image input = test_image_random(PICTURE, TEST_ODD, 3);
    const pxf_image *result = program_run(chain, &input.image);
    uint32_t bins[256] = {0};
    for (int32_t i = 0; i < PIXELS; i++)
        bins[level_at(&input.image, i)]++;
    assert_memory_equal(program_array(chain, "Bins", "u4", "256"), bins, sizeof bins);
    for (int32_t level = 1; level < 256; level++)
        bins[level] += bins[level - 1];
    for (int32_t i = 0; i < PIXELS; i++) {
        const int32_t level = level_at(&input.image, i);
        const double lift = 255.0 * bins[level] / PIXELS - level;
        for (int c = 0; c < 3; c++)
            assert_near(code_at(result, i, c),
                        fmin(fmax(code_at(&input.image, i, c) + lift, 0), 255), 0.501);
    }
    assert_null(strstr(kernel_log(), "notice"));
    test_image_destroy(&input);
    pxf_chain_destroy(chain);
}

static int32_t place_of(int32_t x, int32_t y)
{
    return (y + HEIGHT) % HEIGHT * WIDTH + (x + WIDTH) % WIDTH;
}

static int32_t sum_around(const int32_t *cells, int32_t pixel)
{
    int32_t sum = 0;
    for (int32_t i = 0; i < 9; i++)
        sum += cells[place_of(pixel % WIDTH + i % 3 - 1, pixel / WIDTH + i / 3 - 1)];
    return sum;
}

KERNEL_TEST(life_is_seeded_by_the_first_frame)
{
    pxf_chain *chain = open_example("opengl", "life.comp", "init=Seed, entry=[Step, Show]");
    int32_t cells[PIXELS], next[PIXELS], alive = 0;
    for (uint64_t frame = 0; frame < 12; frame++) {
        test_image input = test_image_random(PICTURE, TEST_PACKED, frame);
        for (int32_t i = 0; !frame && i < PIXELS; i++)
            cells[i] = code_at(&input.image, i, 1) >= 128;
        const pxf_image *result = program_run(chain, &input.image);
        alive = 0;
        for (int32_t i = 0; i < PIXELS; i++) {
            const int32_t neighbours = sum_around(cells, i) - cells[i];
            next[i] = neighbours == 3 || (neighbours == 2 && cells[i]);
            alive += next[i];
            assert_int_equal(code_at(result, i, 0), 255 * next[i]);
        }
        memcpy(cells, next, sizeof cells);
        test_image_destroy(&input);
    }
    assert_in_range(alive, 50, PIXELS / 2);
    assert_null(strstr(kernel_log(), "notice"));
    pxf_chain_destroy(chain);
}

enum { AGENTS = 300, SIGHT = 9, FADE = 10 };

typedef struct agent {
    int32_t place;
    uint32_t heading;
} agent;

static uint32_t scramble(uint32_t n)
{
    for (int32_t round = 0; round < 2; round++)
        n = (n ^ n >> 16U) * 0x45d9f3bU;
    return n ^ n >> 16U;
}

static int32_t ahead_of(agent one, uint32_t turn, int32_t distance)
{
    const double angle = (one.heading + turn) * M_PI / 4;
    return place_of(one.place % WIDTH + distance * (int32_t)lround(cos(angle)),
                    one.place / WIDTH + distance * (int32_t)lround(sin(angle)));
}

static void live_one_frame(agent *agents, int32_t *trail, uint32_t frame)
{
    int32_t marked[PIXELS];
    memcpy(marked, trail, sizeof marked);
    for (uint32_t i = 0; i < AGENTS; i++) {
        agent *one = &agents[i];
        const int32_t left = trail[ahead_of(*one, 7, SIGHT)],
                      right = trail[ahead_of(*one, 1, SIGHT)];
        const int32_t front = trail[ahead_of(*one, 0, SIGHT)];
        const uint32_t whim = scramble(i + scramble(frame)) % 16;
        const bool turns = whim % 8 == 0 || front < left || front < right;
        const bool leftwards = whim % 8 == 0 ? whim == 0 : left > right;
        one->heading = (one->heading + (!turns ? 0 : leftwards ? 7 : 1)) % 8;
        one->place = ahead_of(*one, 0, 1);
        marked[one->place] += 256;
    }
    for (int32_t i = 0; i < PIXELS; i++)
        trail[i] = sum_around(marked, i) * (100 - FADE) / 900;
}

KERNEL_TEST(agents_follow_their_trails)
{
    pxf_chain *chain = open_example("opencl", "slime.cl",
                                    "init=Seed, entry=[Move, Mark, Diffuse, Show], "
                                    "keep=[Agents, Trail], Agents.length=300");
    agent agents[AGENTS];
    int32_t trail[PIXELS] = {0};
    for (uint32_t i = 0; i < AGENTS; i++)
        agents[i] = (agent){
            place_of((int32_t)(scramble(3 * i) % WIDTH), (int32_t)(scramble(3 * i + 1) % HEIGHT)),
            scramble(3 * i + 2) % 8};
    test_image result = test_image_create(PICTURE, TEST_PACKED);
    for (uint32_t frame = 0; frame < 20; frame++) {
        const pxf_run_options options = {.size = sizeof options, .frame = frame};
        assert_ok(pxf_chain_run_with(chain, &PICTURE, &result.image, &options, &test_error));
        live_one_frame(agents, trail, frame);
    }
    assert_memory_equal(program_array(chain, "Trail", "i4", "23x37"), trail, sizeof trail);
    const double *members = program_array(chain, "Agents", "f8", "300x3");
    for (const agent *one = agents; one < agents + AGENTS; one++, members += 3) {
        assert_near(members[1] * WIDTH + members[0], one->place, 0);
        assert_near(members[2], one->heading, 0);
    }
    for (int32_t i = 0; i < PIXELS; i++)
        assert_near(code_at(&result.image, i, 2), 0.3 * 255 * trail[i] / (trail[i] + 2048), 0.501);
    assert_null(strstr(kernel_log(), "notice"));
    test_image_destroy(&result);
    pxf_chain_destroy(chain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equalisation),
        cmocka_unit_test(life_is_seeded_by_the_first_frame),
        cmocka_unit_test(agents_follow_their_trails),
    };
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
