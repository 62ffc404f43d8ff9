add_library(test_shaders_common STATIC shaders.c)
target_link_libraries(test_shaders_common PUBLIC test_kernels_common)
target_compile_definitions(test_shaders_common PRIVATE
  EXAMPLES="${PROJECT_SOURCE_DIR}/examples/shaders")

foreach(name shadertoy isf transitions hooks dialects command)
  pixfuse_test(shaders_${name} ${name}.c)
  target_link_libraries(test_shaders_${name} PRIVATE test_shaders_common)
endforeach()
add_dependencies(test_shaders_command pixfuse_cli)
