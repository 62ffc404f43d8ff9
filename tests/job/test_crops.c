/* Jobs and batches that decode only a part of a JPEG give what the whole picture would. */
#include "job/jobs.h"

#include <malloc.h>

enum { ITEMS = 8 };

static const uint64_t SEED = 5;

static const char *const CHAINS[] = {
    "crop(33, 47, 50, 21)",
    "crop(0, 0, 1, 1)",
    "blur(3) | crop(width - 20, height - 17, 20, 17)",
    "resize(scale=0.4) | crop(11, 9, 20, 30) | flip",
    "random_crop(32, method=cubic) | flip(chance=0.5)",
    "fit(20, 90, gravity=right)",
    "rotate(20) | crop(90, 80, 16, 16)",
    "equalize | crop(5, 5, 9, 9)",
    "$far = crop(100, 100, 30, 30); crop(3, 3, 30, 30) | blend($far, difference)",
};

#define TWO_RESULTS                                                                                \
    "$soft = blur(2) | median; $corner = $soft | crop(width - 30, height - 20, 30, 20); "          \
    "$soft | crop(40, 50, 10, 10)"

static const char *turned_file(int orientation)
{
    const char *name = test_format("turned%d.jpg", orientation);
    job_random("stored.jpg", TEST_SHAPE(203, 150, PXF_U8, PXF_RGB));
    job_set_orientation("stored.jpg", name, orientation);
    return name;
}

/* A job turns the picture within its chain, which may round in another way. */
static void check_job(const char *got, const char *wanted, int orientation)
{
    const pxf_image a = job_read(got), b = job_read(wanted);
    assert_string_equal(test_describe(&a), test_describe(&b));
    for (int32_t y = 0; y < a.height; y++)
        for (int32_t x = 0; x < 3 * a.width; x++)
            assert_near(test_sample(&a, x / 3, y, x % 3), test_sample(&b, x / 3, y, x % 3),
                        orientation > 1);
}

static void a_job_gives_what_the_whole_picture_would(void **state)
{
    (void)state;
    for (int orientation = 1; orientation <= 8; orientation++) {
        const char *name = turned_file(orientation);
        const pxf_image upright = job_read(name);
        job_write("upright.ppm", &upright);
        for (size_t i = 0; i < TEST_COUNT(CHAINS); i++) {
            assert_ok(job_run(name, CHAINS[i], "got.ppm", JOB_OPTIONS(.seed = &SEED)));
            assert_ok(job_run("upright.ppm", CHAINS[i], "wanted.ppm", JOB_OPTIONS(.seed = &SEED)));
            check_job("got.ppm", "wanted.ppm", orientation);
        }
        for (int32_t k = 0; k < 2; k++) {
            const pxf_named_file corner = {"corner", test_temp_path("corner%d.ppm", k)};
            assert_ok(job_run(k ? name : "upright.ppm", TWO_RESULTS, k ? "got.ppm" : "wanted.ppm",
                              JOB_OPTIONS(.results = &corner, .result_count = 1)));
        }
        check_job("got.ppm", "wanted.ppm", orientation);
        check_job("corner1.ppm", "corner0.ppm", orientation);
    }
}

static void run_batch(pxf_chain *chain, const pxf_item *items, const char *further,
                      pxf_image outputs[2][ITEMS])
{
    pxf_batch batch = {.size = sizeof batch,
                       .items = items,
                       .count = ITEMS,
                       .seed = &SEED,
                       .decode = PXF_DECODE_CPU};
    for (int k = 1; k >= 0; k--) {
        batch.picture = k ? further : NULL;
        assert_ok(pxf_chain_batch_outputs(chain, &batch, outputs[k], &test_error));
        for (size_t i = 0; i < ITEMS; i++)
            outputs[k][i] = job_image(outputs[k][i]);
    }
    const pxf_result result = {further, outputs[1]};
    batch.results = &result;
    batch.result_count = further != NULL;
    assert_ok(pxf_chain_run_batch(chain, &batch, outputs[0], &test_error));
}

static void a_batch_gives_what_the_whole_pictures_would(void **state)
{
    (void)state;
    pxf_item files[ITEMS] = {0}, pictures[ITEMS] = {0};
    for (int i = 0; i < ITEMS; i++) {
        const char *name = turned_file(i + 1), *path = test_temp_path("%s", name);
        pictures[i].image = job_read(name);
        if (i % 2)
            files[i].path = path;
        else
            files[i].bytes = test_read_file(path, &files[i].byte_count);
    }
    for (int32_t threads = 1; threads <= 3; threads += 2) {
        pxf_device *device =
            test_device_open(&(pxf_device_options){sizeof(pxf_device_options), .threads = threads});
        for (size_t i = 0; i <= TEST_COUNT(CHAINS); i++) {
            const bool two = i == TEST_COUNT(CHAINS);
            const char *text = two ? TWO_RESULTS : CHAINS[i];
            pxf_chain *chain;
            pxf_image got[2][ITEMS], wanted[2][ITEMS];
            assert_ok(pxf_chain_create(device, text, NULL, &chain, &test_error));
            run_batch(chain, files, two ? "corner" : NULL, got);
            run_batch(chain, pictures, two ? "corner" : NULL, wanted);
            for (size_t k = 0; k < (two ? 2U : 1U) * ITEMS; k++)
                assert_same_pixels(&got[k / ITEMS][k % ITEMS], &wanted[k / ITEMS][k % ITEMS], text);
            pxf_chain_destroy(chain);
        }
        pxf_device_close(device);
    }
}

static void a_cut_below_the_crop_fails_and_spares_the_input(void **state)
{
    (void)state;
    size_t size, left;
    const char *path = test_temp_path("%s", turned_file(1));
    const char *bytes = test_read_file(path, &size);
    test_write_file(path, bytes, size - 100);
    assert_fails(job_run("turned1.jpg", CHAINS[1], "turned1.jpg", JOB_OPTIONS(.in_place = true)),
                 PXF_ERROR_FORMAT, "truncated");
    assert_memory_equal(test_read_file(path, &left), bytes, size - 100);
    assert_int_equal(left, size - 100);
}

int main(void)
{
    /* Memory that is used again must not hold the pixels of an earlier, whole decode. */
    mallopt(M_PERTURB, 0x5a);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_gives_what_the_whole_picture_would),
        cmocka_unit_test(a_batch_gives_what_the_whole_pictures_would),
        cmocka_unit_test(a_cut_below_the_crop_fails_and_spares_the_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
