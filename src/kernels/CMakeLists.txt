pixfuse_room(kernels)
