/* Holds the row functions of each level that this processor runs to the portable ones, and those to
 * themselves with other junk in the padding.
 *
 * Usage: test_cpu [--time] [TEXT], for the checks whose names hold the text. */
#include "trial.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LEVELS = PXF_LEVEL_VBMI + 1, MAX_CHECKS = 64 };
enum { TIMED_COUNT = 1024, TIMED_CALLS = 20, TIMINGS = 15 };

static const char *const level_names[LEVELS] = {"portable", "avx2", "avx512", "vbmi"};
static pxf_rows tables[LEVELS];

static void run_trial(trial *self, const trial_check *check, pxf_level level, int32_t variant,
                      size_t count)
{
    self->rows = &tables[level];
    self->variant = variant;
    self->count = count;
    self->random = (test_random){(uint64_t)variant << 32 | count};
    check->run(self);
}

static void agrees(void **state)
{
    static const size_t counts[] = {1, 2, 7, 17, 31, 64, 65, 127, 129, 257, 1031};
    const trial_check *check = *state;
    for (int32_t variant = 0; variant < check->variants; variant++) {
        for (size_t i = 0; i < TEST_COUNT(counts); i++) {
            trial wanted = {.calls = 1};
            run_trial(&wanted, check, PXF_LEVEL_PORTABLE, variant, counts[i]);
            for (pxf_level level = 0; level <= pxf_level_detect(); level++) {
                trial got = {.calls = 1, .side = 1};
                char what[80];
                snprintf(what, sizeof what, "%s, variant %d, length %zu", level_names[level],
                         variant, counts[i]);
                run_trial(&got, check, level, variant, counts[i]);
                trial_compare(&got, &wanted, what);
            }
        }
    }
}

static void print_times(const trial_check *check)
{
    for (int32_t variant = 0; variant < check->variants; variant++) {
        printf("%-16s %3d", check->name, variant);
        for (pxf_level level = 0; level <= pxf_level_detect(); level++) {
            double least = INFINITY;
            for (int32_t i = 0; i < TIMINGS; i++) {
                trial timed = {.calls = TIMED_CALLS};
                run_trial(&timed, check, level, variant, TIMED_COUNT);
                least = fmin(least, timed.seconds / TIMED_CALLS);
            }
            printf("  %s %8.0f ns", level_names[level], least * 1e9);
        }
        printf("\n");
    }
}

int main(int argc, char **argv)
{
    const trial_check *const lists[] = {alpha_checks,      move_checks, point_checks,
                                        resampling_checks, sum_checks,  window_checks};
    const bool times = argc > 1 && strcmp(argv[1], "--time") == 0;
    const char *text = argc > 1 + times ? argv[1 + times] : "";
    for (pxf_level level = 0; level <= pxf_level_detect(); level++)
        pxf_rows_fill(&tables[level], level);

    struct CMUnitTest tests[MAX_CHECKS];
    size_t count = 0;
    for (size_t i = 0; i < TEST_COUNT(lists); i++)
        for (const trial_check *check = lists[i]; check->name && count < MAX_CHECKS; check++)
            if (strstr(check->name, text))
                tests[count++] =
                    (struct CMUnitTest){check->name, agrees, .initial_state = (void *)check};
    if (count == 0 || count == MAX_CHECKS) {
        fprintf(stderr, "%zu checks are named like \"%s\"\n", count, text);
        return 2;
    }
    printf("Levels up to %s\n", level_names[pxf_level_detect()]);
    if (!times)
        return _cmocka_run_group_tests("rows", tests, count, NULL, NULL) != 0;
    for (size_t i = 0; i < count; i++)
        print_times(tests[i].initial_state);
    return 0;
}
