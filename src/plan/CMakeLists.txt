file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
pixfuse_room(plan ${sources})
