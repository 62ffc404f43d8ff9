pixfuse_room(cpu)
