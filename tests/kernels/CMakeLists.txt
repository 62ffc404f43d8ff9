add_library(test_kernels_common STATIC kernels.c programs_source.c)
target_link_libraries(test_kernels_common PUBLIC test_support)
target_compile_definitions(test_kernels_common PRIVATE
  EXAMPLES="${PROJECT_SOURCE_DIR}/examples/kernels")

foreach(name opencl cuda glsl hlsl logs api command mends programs_examples programs_objects programs_command)
  pixfuse_test(kernels_${name} ${name}.c)
  target_link_libraries(test_kernels_${name} PRIVATE test_kernels_common)
endforeach()
add_test(NAME kernels_cuda_stand_in COMMAND test_kernels_cuda)
set_tests_properties(kernels_cuda_stand_in PROPERTIES
  ENVIRONMENT LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/cuda-stand-in)
# These hold tests in each language. Their argument is a pattern of those to run.
foreach(name structs volumes probe programs guards)
  pixfuse_test(kernels_${name} ${name}.c)
  target_link_libraries(test_kernels_${name} PRIVATE test_kernels_common)
  add_test(NAME kernels_${name}_stand_in COMMAND test_kernels_${name} cuda_*)
  set_tests_properties(kernels_${name}_stand_in PROPERTIES
    ENVIRONMENT LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/cuda-stand-in)
endforeach()
add_dependencies(test_kernels_command pixfuse_cli)
add_dependencies(test_kernels_programs_command pixfuse_cli)
add_dependencies(test_kernels_mends pixfuse_cli)

if(PIXFUSE_HAS_OPENCL)
  pixfuse_test(kernels_retries retries.c)
  target_link_libraries(test_kernels_retries PRIVATE test_kernels_common pixfuse_drivers)
endif()

if(PIXFUSE_HAS_OPENCL AND TARGET example_opengl)
  pixfuse_test(kernels_interop interop.c)
  target_link_libraries(test_kernels_interop PRIVATE test_kernels_common pixfuse_drivers
    PkgConfig::EXAMPLE_GL)
  add_dependencies(test_kernels_interop example_opengl)
endif()
