pixfuse_test(preview test_preview.c)
