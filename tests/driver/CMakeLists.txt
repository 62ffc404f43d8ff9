pixfuse_test_program(driver main.c copies.c programs.c)
target_link_libraries(test_driver PRIVATE test_support pixfuse_drivers)
foreach(api opencl opengl)
  add_test(NAME driver_${api} COMMAND test_driver)
  set_tests_properties(driver_${api} PROPERTIES ENVIRONMENT PIXFUSE_TEST_DEVICE=${api})
endforeach()

pixfuse_test(cache cache.c)
target_link_libraries(test_cache PRIVATE test_support)
