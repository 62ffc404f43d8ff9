pixfuse_room(streams files.c input.c output.c)
