/* Each level's resampling weights are those of the definition. */
#include "cpu/rows/rows.h"
#include "plan/byte_resample.h"
#include "support/support.h"

#include <stdlib.h>

static void check_axis(const pxf_rows *rows, const pxf_resample_axis *axis, int32_t count)
{
    int32_t *first = malloc(count * sizeof *first);
    float *weights = malloc((size_t)(count + 1) * axis->taps * sizeof *weights);
    test_require(first && weights);
    float *wanted = weights + (size_t)count * axis->taps, greatest = 0;
    const float heaviest = rows->resample_weights(weights, first, axis, count);
    for (int32_t i = 0; i < count; i++) {
        assert_int_equal(first[i], pxf_resample_first(axis, i));
        pxf_resample_weights(axis, i, wanted);
        for (int32_t t = 0; t < axis->taps; t++) {
            const float weight = weights[(size_t)i * axis->taps + t];
            assert_near(weight, wanted[t], 0x1p-23);
            test_require(wanted[t] != 0 || weight == 0);
            greatest = PXF_MAX(greatest, weight);
        }
    }
    assert_near(heaviest, greatest, 0);
    free(weights);
    free(first);
}

static void check_byte_axis(const pxf_rows *rows, const pxf_resample_axis *axis, int32_t count)
{
    const size_t length = (size_t)count * (1 + axis->taps);
    int32_t *got = malloc(2 * length * sizeof *got), *wanted = got + length;
    test_require(got);
    rows->byte_weights(axis, count, got, got + count);
    pxf_byte_weights(axis, count, wanted, wanted + count);
    assert_memory_equal(got, wanted, length * sizeof *got);
    free(got);
}

static void check_ratio(const pxf_rows *rows, test_random *random, int32_t from, int32_t to)
{
    for (pxf_resampling method = 0; method <= PXF_RESAMPLE_NEAREST; method++) {
        const double extent =
            test_random_chance(random, 0.7) ? from : test_random_real(random, 0.5, from);
        pxf_resample_axis axis =
            pxf_resample_axis_for(method, from, extent, to, test_random_chance(random, 0.7));
        const int32_t count = test_random_int(random, 1, PXF_MIN(to, 300));
        axis.offset = test_random_chance(random, 0.5) ? 0 : to - count;
        check_axis(rows, &axis, count);
        axis.offset += count - 1;
        axis.step = -1;
        check_axis(rows, &axis, count);
        pxf_resample_axis bytes = pxf_byte_axis_for(method, from, to);
        check_byte_axis(rows, &bytes, count);
        bytes.offset = axis.offset;
        bytes.step = -1;
        check_byte_axis(rows, &bytes, count);
    }
}

static void weights_follow_the_definition(void **state)
{
    (void)state;
    static const int32_t lengths[][2] = {
        {1, 9},           {9, 1},        {2, 3},   {30, 90},  {90, 30},
        {32768, 32767},   {30001, 9973}, {64, 64}, {5000, 7}, {PXF_MAX_SIDE, PXF_MAX_SIDE - 77},
        {3, PXF_MAX_SIDE}};
    for (pxf_level level = 0; level <= pxf_level_detect(); level++) {
        pxf_rows rows;
        pxf_rows_fill(&rows, level);
        test_random random = {1};
        for (size_t i = 0; i < TEST_COUNT(lengths); i++)
            check_ratio(&rows, &random, lengths[i][0], lengths[i][1]);
        for (int32_t i = 0; i < 100; i++) {
            const int32_t from = test_random_int(&random, 1, 500);
            check_ratio(&rows, &random, from, test_random_int(&random, 1, 300));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(weights_follow_the_definition)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
