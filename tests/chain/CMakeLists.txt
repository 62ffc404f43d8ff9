foreach(name syntax editing statements arithmetic expr compose colour cube geometry shapes)
  pixfuse_test(chain_${name} test_${name}.c chains.c)
endforeach()
if(TARGET pixfuse_module_text)
  pixfuse_test(chain_text test_text.c chains.c)
endif()

set(docs ${PROJECT_SOURCE_DIR}/docs)
add_executable(filters_manual ${docs}/filters/generate.c)
target_link_libraries(filters_manual PRIVATE pixfuse_static)
add_custom_target(docs-filters
  COMMAND filters_manual pictures ${docs}/filters
  COMMAND filters_manual text ${docs}/filters.md)
pixfuse_test(chain_manual test_manual.c)
target_compile_definitions(test_chain_manual PRIVATE DOCS="${docs}")
add_dependencies(test_chain_manual filters_manual)
