pixfuse_room(base)

file(RELATIVE_PATH modules_from_programs ${CMAKE_INSTALL_FULL_BINDIR}
  ${CMAKE_INSTALL_FULL_LIBDIR}/pixfuse-modules)
target_compile_definitions(pixfuse_base PRIVATE
  PXF_VERSION="${PROJECT_VERSION}"
  PXF_MODULES_FROM_PROGRAMS="${modules_from_programs}"
  PXF_MODULES_INSTALLED="${CMAKE_INSTALL_FULL_LIBDIR}/pixfuse-modules")
