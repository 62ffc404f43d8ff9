add_test(NAME exported_symbols
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${CMAKE_NM} $<TARGET_FILE:pixfuse>)
