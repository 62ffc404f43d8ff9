pixfuse_test(quota test_quota.c)
