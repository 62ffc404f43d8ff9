/* Compiling, caching and dispatching. */
#include "base/system.h"
#include "driver/driver_test.h"

#include <stdlib.h>

enum { ITEMS = 8 * 3 * 4 * 2, ROUNDS = 20 };

/* Each adds word 0 times its index, plus word 3, to an item. */
static const char *source(void)
{
    if (rig_api() == PXF_API_CUDA)
        return "struct Words { unsigned x, y, z, w; };\n"
               "extern \"C\" __global__ void pass(unsigned *items, Words words) {\n"
               "    unsigned i = (blockIdx.y * 4 + threadIdx.y) * 24 + blockIdx.x * 8 + "
               "threadIdx.x;\n"
               "    items[i] += words.x * i + words.w;\n"
               "}\n";
    if (rig_api() == PXF_API_OPENCL)
        return "typedef struct { uint4 w[1]; } Words;\n"
               "__kernel __attribute__((reqd_work_group_size(8, 4, 1)))\n"
               "void pass(__global uint *items, Words words) {\n"
               "    uint i = get_global_id(1) * 24 + get_global_id(0);\n"
               "    items[i] += words.w[0].x * i + words.w[0].w;\n"
               "}\n";
    return "#version 430\n"
           "layout(local_size_x = 8, local_size_y = 4) in;\n"
           "layout(std430, binding = 0) buffer Items { uint items[]; };\n"
           "layout(std140, binding = 0) uniform Words { uvec4 w[1]; };\n"
           "void main() {\n"
           "    uint i = gl_GlobalInvocationID.y * 24u + gl_GlobalInvocationID.x;\n"
           "    items[i] += w[0].x * i + w[0].w;\n"
           "}\n";
}

static pxf_status add_rounds(pxf_queue *queue, pxf_memory *buffer, uint32_t factor,
                             pxf_error *error)
{
    pxf_dispatch dispatch = {
        .buffers = {buffer}, .buffer_count = 1, .word_count = 4, .group = {8, 4}, .groups = {3, 2}};
    PXF_TRY(pxf_queue_compile(queue, source(), "a test", &dispatch.program, error));
    PXF_TRY(pxf_queue_zero(queue, buffer, sizeof(uint32_t[ITEMS]), error));
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        const uint32_t words[4] = {factor, 0, 0, round};
        dispatch.words = words;
        PXF_TRY(pxf_queue_dispatch(queue, &dispatch, error));
    }
    uint32_t items[ITEMS];
    PXF_TRY(pxf_queue_read(queue, buffer, 0, items, sizeof items, error));
    for (uint32_t i = 0; i < ITEMS; i++)
        if (items[i] != ROUNDS * factor * i + ROUNDS * (ROUNDS + 1) / 2)
            return pxf_fail(error, PXF_ERROR_DEVICE, "item %u is %u", i, items[i]);
    return PXF_OK;
}

static pxf_status run_program(pxf_queue *queue, uint32_t factor, pxf_error *error)
{
    pxf_memory *buffer = NULL;
    PXF_TRY(pxf_queue_enter(queue, error));
    pxf_status status = pxf_memory_create_buffer(queue, sizeof(uint32_t[ITEMS]), &buffer, error);
    if (status == PXF_OK)
        status = add_rounds(queue, buffer, factor, error);
    pxf_memory_destroy(queue, buffer);
    pxf_queue_leave(queue);
    return status;
}

void rig_check_program(rig *test)
{
    assert_ok(run_program(test->queue, 3, &test_error));
}

void programs_run_in_order(void **state)
{
    (void)state;
    rig test;
    rig_open(&test);
    rig_check_program(&test);
    rig_close(&test);
}

static void expect_compilations(int count)
{
    rig test;
    rig_open(&test);
    rig_check_program(&test);
    rig_check_program(&test);
    assert_int_equal(pxf_gpu_compilations(test.gpu), count);
    assert_int_equal(test.compilations_logged, count);
    rig_close(&test);
}

void programs_are_compiled_once(void **state)
{
    (void)state;
    const char *folder = test_temp_folder();
    const char *before = test_format("%s", test_setting("XDG_CACHE_HOME", ""));
    setenv("XDG_CACHE_HOME", folder, 1);
    expect_compilations(1);
    expect_compilations(0);
    assert_exits(test_shell("truncate -s -9 %s/pixfuse/*", folder), 0);
    expect_compilations(1);
    expect_compilations(0);
    if (before[0])
        setenv("XDG_CACHE_HOME", before, 1);
    else
        unsetenv("XDG_CACHE_HOME");
}

typedef struct worker {
    pthread_t thread;
    pxf_gpu *gpu;
    uint32_t factor;
    pxf_status status;
    pxf_error error;
} worker;

static void *work(void *argument)
{
    worker *self = argument;
    pxf_queue *queue;
    self->status = pxf_queue_create(self->gpu, &queue, &self->error);
    for (int32_t i = 0; i < 5 && self->status == PXF_OK; i++)
        self->status = run_program(queue, self->factor, &self->error);
    pxf_queue_destroy(queue);
    return NULL;
}

void threads_share_a_gpu(void **state)
{
    (void)state;
    rig test;
    rig_open(&test);
    pxf_queue_leave(test.queue);
    worker workers[4];
    for (uint32_t i = 0; i < TEST_COUNT(workers); i++) {
        workers[i] = (worker){.gpu = test.gpu, .factor = i + 1};
        test_require(pxf_thread_start(&workers[i].thread, work, &workers[i]));
    }
    for (size_t i = 0; i < TEST_COUNT(workers); i++)
        pthread_join(workers[i].thread, NULL);
    for (size_t i = 0; i < TEST_COUNT(workers); i++)
        if (workers[i].status != PXF_OK)
            test_fail("%s", workers[i].error.message);
    assert_in_range(pxf_gpu_compilations(test.gpu), 0, 1);
    assert_ok(pxf_queue_enter(test.queue, &test_error));
    rig_close(&test);
}

void bad_programs_are_refused(void **state)
{
    (void)state;
    rig test;
    rig_open(&test);
    const uint32_t words[4] = {0};
    pxf_dispatch dispatch = {.words = words, .word_count = 4, .group = {8, 4}, .groups = {1 << 16}};
    assert_fails(pxf_queue_compile(test.queue, test_format("%s void f() { oops++; }", source()),
                                   "a test", &dispatch.program, &test_error),
                 PXF_ERROR_DEVICE, "oops");
    assert_ok(pxf_queue_compile(test.queue, source(), "a test", &dispatch.program, &test_error));
    assert_fails(pxf_queue_dispatch(test.queue, &dispatch, &test_error), PXF_ERROR_ARGUMENT,
                 "cannot run");
    rig_close(&test);
}
