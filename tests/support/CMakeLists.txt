file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(test_support STATIC ${sources})
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_support PUBLIC pixfuse_static pixfuse_internal PkgConfig::CMOCKA)
# Its loops over samples would otherwise be most of a sanitized run.
set_source_files_properties(halves.c images.c random.c PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")
