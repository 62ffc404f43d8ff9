pixfuse_test(quota test_quota.c)
pixfuse_test(advice test_advice.c)
pixfuse_test(budget test_budget.c)
