/* Long runs allocate and compile nothing once they are under way. The linker sends the library's
 * allocations through the counters here. */
#include "fixtures.h"

#include <malloc.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_long allocations;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
#define COUNTED(result, name, parameters, arguments)                                               \
    result __real_##name parameters;                                                               \
    result __wrap_##name parameters;                                                               \
    result __wrap_##name parameters                                                                \
    {                                                                                              \
        allocations++;                                                                             \
        return __real_##name arguments;                                                            \
    }
COUNTED(void *, malloc, (size_t size), (size))
COUNTED(void *, calloc, (size_t count, size_t size), (count, size))
COUNTED(void *, realloc, (void *old, size_t size), (old, size))
COUNTED(int, posix_memalign, (void **made, size_t alignment, size_t size), (made, alignment, size))

__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);

/* Of the whole process, FFmpeg and drivers included. */
static size_t bytes_in_use(void)
{
    if (__sanitizer_get_current_allocated_bytes)
        return __sanitizer_get_current_allocated_bytes();
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}
/* NOLINTEND(bugprone-reserved-identifier) */

typedef struct reading {
    int64_t frame;
    long allocations;
    uint64_t compilations;
    size_t bytes;
} reading;

typedef struct meter {
    const pxf_device *device;
    reading readings[2];
    pxf_progress last;
} meter;

static bool measure(void *user, const pxf_progress *progress)
{
    meter *self = user;
    self->last = *progress;
    for (size_t i = 0; i < TEST_COUNT(self->readings); i++)
        if (progress->done == self->readings[i].frame)
            self->readings[i] = (reading){progress->done, allocations,
                                          pxf_device_compilations(self->device), bytes_in_use()};
    return true;
}

#define FILTERS "expr('r = r + time') | gamma(2.2) | blur3 | gray"

static meter run_metered(const char *device_name, const char *text, const char *input,
                         const char *output, int64_t frames)
{
    pxf_device *device = test_device_open_named(device_name, NULL);
    pxf_chain *chain;
    assert_ok(pxf_chain_create(device, text, NULL, &chain, &test_error));
    meter result = {device, {{.frame = frames / 2}, {.frame = frames - 20}}, {0}};
    pxf_io_options options = {.size = sizeof options, .progress = measure, .user = &result};
    assert_ok(pxf_job_run(chain, input, output, &options, &test_error));
    pxf_chain_destroy(chain);
    pxf_device_close(device);
    assert_true(result.last.frames);
    assert_int_equal(result.last.done, frames);
    assert_true(result.readings[0].allocations > 0);
    return result;
}

static void check_steady(const char *device, const char *text, int frames)
{
    write_y4m("in.y4m", 16, 16, "", frames, (int[]){0, 100, 150});
    meter result = run_metered(device, text, "in.y4m", "out.y4m", frames);
    assert_int_equal(result.last.total, frames);
    assert_int_equal(result.readings[1].allocations, result.readings[0].allocations);
    assert_int_equal(result.readings[1].compilations, result.readings[0].compilations);
}

static void the_cpu_allocates_nothing_for_a_frame(void **state)
{
    (void)state;
    check_steady("cpu", FILTERS, 10000);
}

static void gpus_allocate_and_compile_nothing_for_a_frame(void **state)
{
    (void)state;
    test_write_text("gain.cl",
                    "kernel void k(global float4 *p, constant float *gain, float time) {\n"
                    "    p[get_global_id(0)] *= gain[0] + time;\n}\n");
    test_write_text("gain.comp", "uniform image2D p;\nuniform Clock { float time; };\n"
                                 "void main() {\n    ivec2 at = ivec2(gl_GlobalInvocationID);\n"
                                 "    imageStore(p, at, imageLoad(p, at) * time);\n}\n");
    check_steady("opencl", FILTERS " | kernel('gain.cl', gain=[0.5])", 400);
    check_steady("opengl", FILTERS " | kernel('gain.comp')", 400);
}

static void a_size_that_follows_the_clock_compiles_nothing(void **state)
{
    (void)state;
    write_y4m("in.y4m", 32, 32, "", 200, (int[]){0, 100, 150});
    const char *text = "blend(previous($input), difference) | crop(0, 0, 20 + 8 * sin(frame), 20)";
    const meter result = run_metered("opencl", text, "in.y4m", "out.y4m", 200);
    assert_int_equal(result.readings[1].compilations, result.readings[0].compilations);
}

static void memory_is_flat_with_codecs_and_audio(void **state)
{
    (void)state;
    if (!test_file_exists(test_beside_program("pixfuse-modules/pixfuse-video.so")))
        test_missing("the video module");
    ffmpeg("-f lavfi -i color=s=16x16:r=50:d=200 -f lavfi -i anullsrc=r=16000:cl=mono:d=200 "
           "-c:v mpeg2video -c:a mp2 -b:a 32k in.ts");
    meter result = run_metered("cpu", FILTERS, "in.ts", "out.ts", 10000);
    /* One packet kept for each of the 5,000 frames between would be several times this. */
    assert_true(result.readings[1].bytes < result.readings[0].bytes + 200000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        VIDEO_TEST(the_cpu_allocates_nothing_for_a_frame),
        VIDEO_TEST(memory_is_flat_with_codecs_and_audio),
        VIDEO_TEST(gpus_allocate_and_compile_nothing_for_a_frame),
        VIDEO_TEST(a_size_that_follows_the_clock_compiles_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
