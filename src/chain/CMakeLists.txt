pixfuse_room(chain)
