# Against the shared library, as a program of your own would be.
add_executable(example_filter filter.c)
target_link_libraries(example_filter PRIVATE pixfuse)
