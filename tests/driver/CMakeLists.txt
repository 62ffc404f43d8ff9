pixfuse_test_program(driver main.c copies.c programs.c)
target_link_libraries(test_driver PRIVATE test_support pixfuse_drivers)
foreach(api opencl opengl)
  add_test(NAME driver_${api} COMMAND test_driver)
  set_tests_properties(driver_${api} PROPERTIES ENVIRONMENT PIXFUSE_TEST_DEVICE=${api})
endforeach()

pixfuse_test(cache cache.c)
target_link_libraries(test_cache PRIVATE test_support)

# A software device gets the shortest code. These make it run what a GPU gets: one case for each
# way of tiling, and between the two APIs both plentiful and scarce shared memory.
function(pixfuse_hardware_shapes api)
  add_test(NAME shapes_${api} COMMAND test_suite ${ARGN})
  set_tests_properties(shapes_${api} PROPERTIES SKIP_RETURN_CODE 77 COST 40
    ENVIRONMENT "PIXFUSE_TEST_DEVICE=${api};PIXFUSE_GPU_SHAPES=hardware")
endfunction()
pixfuse_hardware_shapes(opencl "accurate gamma(2.2) | blur3" "accurate erode(7)"
  "accurate blur(8)" "whole_factors resize" batch/random_crops resampling/suite_accurate
  "in_a_batch resize(scale=0.5)")
pixfuse_hardware_shapes(opengl "accurate blur(2)" "accurate median(2)" "accurate rotate(30)"
  "accurate resize(scale=0.25" "compiles_nothing resize" "whole_factors resize"
  batch/random_crops resampling/large_alone)
