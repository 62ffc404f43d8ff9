file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(pixfuse_cli ${sources})
set_target_properties(pixfuse_cli PROPERTIES OUTPUT_NAME pixfuse)
# Static, because every shared library adds to the time that a small image takes.
target_link_libraries(pixfuse_cli PRIVATE pixfuse_static Threads::Threads m)
add_dependencies(pixfuse_programs pixfuse_cli)

install(TARGETS pixfuse_cli RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
install(FILES pixfuse.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES pixfuse.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
  RENAME pixfuse)
