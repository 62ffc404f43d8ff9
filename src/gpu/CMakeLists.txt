pixfuse_room(gpu)
