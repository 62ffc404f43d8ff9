# Headers, libraries, and the files that let other projects find them from any prefix.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/pixfuse)

install(DIRECTORY include/pixfuse DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS pixfuse EXPORT pixfuse INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS pixfuse_static)
install(EXPORT pixfuse NAMESPACE pixfuse:: FILE pixfuse-targets.cmake DESTINATION ${package_dir})
install(FILES LICENSE LICENSE.turbo README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})

# What a program must link beside the static library.
set(static_libraries)
get_property(rooms GLOBAL PROPERTY PIXFUSE_ROOMS)
foreach(room ${rooms})
  get_target_property(linked ${room} LINK_LIBRARIES)
  foreach(library ${linked})
    if(library MATCHES "PkgConfig::([A-Za-z0-9_]+)")
      list(APPEND static_libraries ${${CMAKE_MATCH_1}_LIBRARIES})
    endif()
  endforeach()
endforeach()
list(APPEND static_libraries m ${CMAKE_DL_LIBS} pthread)
list(REMOVE_DUPLICATES static_libraries)
list(JOIN static_libraries " -l" static_flags)

set(pkgconfig_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH include_from_pkgconfig ${pkgconfig_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/pixfuse.pc.in pixfuse.pc @ONLY)
configure_file(cmake/pixfuse-config.cmake.in pixfuse-config.cmake @ONLY)
write_basic_package_version_file(pixfuse-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/pixfuse.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${PROJECT_BINARY_DIR}/pixfuse-config.cmake
  ${PROJECT_BINARY_DIR}/pixfuse-config-version.cmake DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The pixfuse authors" CACHE STRING "The package's maintainer")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # CPack's own list would warn of each module, which has no soname.
  file(WRITE ${PROJECT_BINARY_DIR}/debian/shlibs
    "libpixfuse ${PROJECT_VERSION_MAJOR} pixfuse (>= ${PROJECT_VERSION})\n")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/shlibs)
  # Loaded at run time, so dpkg-shlibdeps cannot see them.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1, libegl1, libopengl0, fonts-dejavu-core")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opencl-icd, libgl1-mesa-dri")
  include(CPack)
endif()
