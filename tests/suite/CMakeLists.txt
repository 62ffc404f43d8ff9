# One program holds the cases of ../filters and ../engine. See `test_suite --help`.
file(GLOB cases CONFIGURE_DEPENDS ../filters/*.c ../engine/*.c)
pixfuse_test_program(suite main.c fixtures.c trial.c chains.c patterns.c allocator.c ${cases})
target_link_libraries(test_suite PRIVATE test_reference)
foreach(function malloc calloc realloc posix_memalign aligned_alloc strdup strndup free)
  target_link_options(test_suite PRIVATE LINKER:--wrap=${function})
endforeach()

pixfuse_test_program(probe probe.c)
add_dependencies(test_suite test_probe pixfuse_cli)

# Shards let CTest keep every core busy.
function(pixfuse_suite name shards)
  foreach(shard RANGE 1 ${shards})
    add_test(NAME suite_${name}_${shard} COMMAND test_suite --shard ${shard}/${shards})
    math(EXPR cost "${shards} * 10")
    set_tests_properties(suite_${name}_${shard} PROPERTIES SKIP_RETURN_CODE 77 LABELS "suite;${name}"
      COST ${cost} ENVIRONMENT "${ARGN}")
  endforeach()
endfunction()

foreach(level portable avx2 avx512)
  pixfuse_suite(${level} 1 PIXFUSE_TEST_DEVICE=cpu PIXFUSE_CPU=${level})
endforeach()
pixfuse_suite(opencl 4 PIXFUSE_TEST_DEVICE=opencl)
pixfuse_suite(opengl 2 PIXFUSE_TEST_DEVICE=opengl)
if(PIXFUSE_SANITIZE MATCHES thread)
  add_test(NAME suite_threads COMMAND test_suite --core threads/ pieces/ batch/)
  set_tests_properties(suite_threads PROPERTIES ENVIRONMENT PIXFUSE_TEST_DEVICE=cpu COST 10)
  # Only on a GPU do several threads bind a batch. The driver's own threads cannot be followed.
  add_test(NAME suite_threads_opengl COMMAND test_suite batch/many_images)
  set_tests_properties(suite_threads_opengl PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "PIXFUSE_TEST_DEVICE=opengl;TSAN_OPTIONS=ignore_noninstrumented_modules=1:atexit_sleep_ms=0")
endif()

add_test(NAME example_filter COMMAND example_filter)
set_tests_properties(example_filter PROPERTIES PASS_REGULAR_EXPRESSION "^145 91 128 70\n$")

file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/dark.pgm "P2 2 1 255 51 51\n")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/red.ppm "P3 1 1 255 255 0 102\n")
add_test(NAME example_batch COMMAND example_batch dark.pgm red.ppm)
set_tests_properties(example_batch PROPERTIES
  PASS_REGULAR_EXPRESSION "^0.20 0.20 0.20\n1.00 0.00 0.40\n$")
