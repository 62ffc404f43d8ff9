pixfuse_room(engine)
