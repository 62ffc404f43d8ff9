# A project of its own, which uses an installed pixfuse.
cmake_minimum_required(VERSION 3.21)
project(consumer C)
find_package(pixfuse 0.1 REQUIRED)

foreach(library pixfuse static)
  add_executable(with_${library} ../../../examples/filter.c)
  target_link_libraries(with_${library} PRIVATE pixfuse::${library})
endforeach()
