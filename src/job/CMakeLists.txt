pixfuse_room(job)
