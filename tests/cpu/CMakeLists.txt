pixfuse_test(cpu main.c trial.c moves.c points.c sums.c windows.c)
