# Against the shared library, as a program of your own would be.
add_executable(example_filter filter.c)
target_link_libraries(example_filter PRIVATE pixfuse)
add_executable(example_batch batch.c)
target_link_libraries(example_batch PRIVATE pixfuse)

pixfuse_find(EXAMPLE_GL "The OpenGL example" "libegl-dev and libopengl-dev" egl opengl)
if(EXAMPLE_GL_FOUND AND PIXFUSE_HAS_OPENGL)
  add_executable(example_opengl opengl.c)
  target_link_libraries(example_opengl PRIVATE pixfuse PkgConfig::EXAMPLE_GL)
endif()
