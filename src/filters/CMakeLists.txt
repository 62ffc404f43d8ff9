pixfuse_room(filters)
