/* A limit on memory that several threads draw on. */
#include "base/budget.h"
#include "base/system.h"
#include "support/support.h"

enum { THREADS = 4, BUDGETS = 100000, LIMIT = 64 };

/* A thread that lags finds budgets empty and catches up, so they meet at the last byte of each. */
static void *empty_each(void *argument)
{
    pxf_budget *budgets = argument;
    for (int i = 0; i < BUDGETS; i++)
        while (pxf_budget_take(&budgets[i], 1, "a row", NULL) == PXF_OK)
            continue;
    return NULL;
}

static void threads_together_stay_within_the_limit(void **state)
{
    (void)state;
    static pxf_budget budgets[BUDGETS];
    for (int i = 0; i < BUDGETS; i++)
        budgets[i].limit = LIMIT;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_true(pxf_thread_start(&threads[i], empty_each, budgets));
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < BUDGETS; i++)
        assert_int_equal(budgets[i].held, LIMIT);
}

static void a_refusal_gives_the_total_and_takes_nothing(void **state)
{
    (void)state;
    pxf_budget budget = {.limit = 4 << 20};
    assert_ok(pxf_budget_take(&budget, 3 << 20, "a row", &test_error));
    assert_fails(pxf_budget_take(&budget, 2 << 20, "a band", &test_error), PXF_ERROR_LIMIT,
                 "a band brings the total to 5.0 MiB, over the memory limit of 4.0 MiB");
    assert_int_equal(pxf_budget_left(&budget), 1 << 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_together_stay_within_the_limit),
        cmocka_unit_test(a_refusal_gives_the_total_and_takes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
