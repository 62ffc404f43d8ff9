pixfuse_room(formats)
