pixfuse_room(plan)
