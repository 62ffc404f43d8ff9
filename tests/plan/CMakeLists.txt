pixfuse_test(plan test_plan.c)
