file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(test_reference STATIC ${sources})
target_link_libraries(test_reference PUBLIC test_support)
# Most of the suite's time is spent here, and it is the library that sanitizers are run for.
target_compile_options(test_reference PRIVATE -O2 -fno-sanitize=all)

pixfuse_test(reference_judge checks/judge.c)
target_link_libraries(test_reference_judge PRIVATE test_reference)
pixfuse_test_program(reference_pipe checks/pipe.c)
target_link_libraries(test_reference_pipe PRIVATE test_reference)
