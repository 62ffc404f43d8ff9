pixfuse_test(cpu main.c trial.c alpha.c moves.c points.c resampling.c sums.c windows.c)
pixfuse_test(cpu_tiling tiling.c)
pixfuse_test(cpu_weights weights.c)
