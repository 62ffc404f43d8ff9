/* Tiles cover their rectangle, and keep many threads busy. */
#include "cpu/network/tiling.h"
#include "support/support.h"

enum { MAX_THREADS = 64 };

/* Gives each task to the thread that has done least, and returns the share of the time in which
 * threads make pixels that are wanted. */
static double efficiency(const pxf_tile_costs *costs, pxf_rect rect, int32_t threads)
{
    const pxf_tiling tiling = pxf_tiling_for(costs, rect, threads);
    double busy[MAX_THREADS] = {0}, longest = 0;
    int64_t covered = 0;
    for (int32_t task = 0; task < tiling.tasks; task++) {
        double *least = busy;
        for (int32_t i = 0; i < threads; i++)
            least = busy[i] < *least ? &busy[i] : least;
        pxf_rect tile;
        for (int32_t i = 0; !pxf_rect_empty(tile = pxf_tiling_tile(&tiling, task, i)); i++) {
            test_require(tile.x % 2 == 0 && tile.y % 2 == 0);
            covered += (int64_t)tile.width * tile.height;
            *least += tile.width * (tile.height + costs->halo[1] / 2);
        }
        longest = PXF_MAX(longest, *least);
    }
    assert_int_equal(covered, (int64_t)rect.width * rect.height);
    return (double)covered / threads / longest;
}

static void threads_stay_busy(void **state)
{
    (void)state;
    const double cache_bytes = (192 << 10) / 0.45;
    const pxf_tile_costs networks[] = {
        {.work = 12, .cache_share = 6 / cache_bytes},
        {.work = 50, .cache_share = 110 / cache_bytes, .halo = {12, 12}},
        {.work = 150, .cache_share = 330 / cache_bytes, .halo = {48, 48}},
        {.work = 30, .cache_share = 6 / cache_bytes, .gathers = true},
    };
    for (size_t i = 0; i < TEST_COUNT(networks); i++) {
        for (int32_t threads = 1; threads <= MAX_THREADS; threads++) {
            const double share = efficiency(&networks[i], (pxf_rect){0, 0, 3839, 2161}, threads);
            if (share < (threads <= 16 ? 0.8 : 0.6))
                test_fail("network %zu keeps %d threads %.0f%% busy", i, threads, 100 * share);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_stay_busy)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
