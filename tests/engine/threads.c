/* One device, used from many threads through clones of a chain. */
#include "suite/suite.h"

#include <pthread.h>

enum { WORKERS = 4, ROUNDS = 12 };

typedef struct worker {
    pthread_t thread;
    const pxf_chain *original;
    double value;
    test_image input, outputs[ROUNDS];
    pxf_status status;
    pxf_error error;
} worker;

/* cmocka's assertions belong to the main thread. */
static void *work(void *argument)
{
    worker *self = argument;
    pxf_chain *clone = NULL;
    self->status = pxf_chain_clone(self->original, NULL, &clone, &self->error);
    if (self->status == PXF_OK)
        self->status = pxf_chain_set(clone, 0, "value", self->value, &self->error);
    for (int round = 0; round < ROUNDS && self->status == PXF_OK; round++)
        self->status =
            pxf_chain_run(clone, &self->input.image, &self->outputs[round].image, &self->error);
    pxf_chain_destroy(clone);
    return NULL;
}

static void check_worker(worker *done, const char *rest)
{
    if (done->status != PXF_OK)
        test_fail("a thread failed: %s", done->error.message);
    suite_judge(test_format("gamma(%g) | %s", done->value, rest), &done->input.image,
                &done->outputs[0].image, true);
    for (int round = ROUNDS - 1; round >= 0; round--) {
        assert_same_pixels(&done->outputs[round].image, &done->outputs[0].image, "a later run");
        test_image_destroy(&done->outputs[round]);
    }
    test_image_destroy(&done->input);
}

static void clones_run_at_once(const void *data)
{
    const suite_row *row = data;
    /* A new device, so that the threads also race to load its programs. */
    pxf_device *device =
        test_device_open(&(pxf_device_options){.size = sizeof(pxf_device_options), .threads = 3});
    pxf_chain *chain = suite_chain(device, test_format("gamma(2.2) | %s", row->chain));
    worker *workers = test_keep(WORKERS * sizeof *workers);
    for (int i = 0; i < WORKERS; i++) {
        workers[i].original = chain;
        workers[i].value = 0.5 + i;
        workers[i].input = test_image_random(suite_input_shape(row->format, 200 + 9 * i, 150 - i),
                                             i % TEST_PLACEMENTS, i);
        for (int round = 0; round < ROUNDS; round++)
            workers[i].outputs[round] =
                suite_output(chain, &workers[i].input.image, PXF_U8, TEST_PACKED);
    }
    for (int i = 0; i < WORKERS; i++)
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i].thread, NULL);
    for (int i = 0; i < WORKERS; i++)
        check_worker(&workers[i], row->chain);
    double value = 0;
    assert_int_equal(pxf_chain_get(chain, 0, "value", &value, 1), 1);
    assert_near(value, 2.2, 0);
    pxf_chain_destroy(chain);
    pxf_device_close(device);
}

static const suite_row rows[] = {
    {"blur3 | gray", CORE, RGB8},
    {"lut('cube.cube') | blend($rgba) | normalize | resize(scale=0.6)", EXTRA, RGB8},
};
SUITE_TABLE(clones_run_at_once, rows)

SUITE_CASE(a_clone_moves_to_another_device, CORE)
{
    static const char text[] = "gamma(1.5) | blur3 | gray";
    pxf_device *cpu = test_device_open_named("cpu", NULL);
    pxf_chain *chain = suite_chain(cpu, "gamma | blur3 | gray"), *clone;
    assert_ok(pxf_chain_set(chain, 0, "value", 1.5, &test_error));
    assert_ok(pxf_chain_clone(chain, suite.device, &clone, &test_error));
    pxf_chain_destroy(chain);
    pxf_device_close(cpu);
    assert_ptr_equal(pxf_chain_device(clone), suite.device);
    suite_trial(clone, text, suite_input_shape(RGB8, 50, 20), PXF_U8, 0);
    pxf_chain_destroy(clone);
}
