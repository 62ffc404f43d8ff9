pixfuse_find(CMOCKA "Tests" libcmocka-dev cmocka)
if(NOT CMOCKA_FOUND)
  return()
endif()

# Test programs lie beside the library, where they find its modules.
function(pixfuse_test_program name)
  add_executable(test_${name} ${ARGN})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(test_${name} PRIVATE test_support)
endfunction()

# A program that is one test. It also gets the path of the command in $PIXFUSE.
function(pixfuse_test name)
  pixfuse_test_program(${name} ${ARGN})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT PIXFUSE=${PROJECT_BINARY_DIR}/pixfuse)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
