pixfuse_room(video)
