# The helpers that each folder declares its targets with.

set(PIXFUSE_MODULE_DIR ${CMAKE_INSTALL_LIBDIR}/pixfuse-modules)

add_library(pixfuse_internal INTERFACE)
target_include_directories(pixfuse_internal INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(pixfuse_internal INTERFACE Threads::Threads m ${CMAKE_DL_LIBS})

# Records an optional feature for the summary.
function(pixfuse_feature name found package)
  if(NOT found AND PIXFUSE_REQUIRE_ALL)
    message(FATAL_ERROR "${name} needs ${package}")
  endif()
  set(enabled ${found})
  add_feature_info("${name}" enabled "needs ${package}")
endfunction()

# Sets <prefix>_FOUND, and makes the target PkgConfig::<prefix> if all the modules are there.
macro(pixfuse_find prefix feature package)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(${prefix} QUIET IMPORTED_TARGET GLOBAL ${ARGN})
  endif()
  pixfuse_feature("${feature}" "${${prefix}_FOUND}" "${package}")
endmacro()

# A part of the library, as the target pixfuse_<name>: the given sources, or all in this folder.
# Link what it needs PUBLIC.
function(pixfuse_room name)
  set(sources ${ARGN})
  if(NOT sources)
    file(GLOB sources CONFIGURE_DEPENDS *.c)
  endif()
  if(NOT sources)
    return()
  endif()
  add_library(pixfuse_${name} OBJECT ${sources})
  target_link_libraries(pixfuse_${name} PUBLIC pixfuse_internal)
  set_property(GLOBAL APPEND PROPERTY PIXFUSE_ROOMS pixfuse_${name})
endfunction()

# A module for pxf_module_open, as the target pixfuse_module_<name>, with its own copy of base.
function(pixfuse_module name)
  add_library(pixfuse_module_${name} MODULE ${ARGN})
  target_link_libraries(pixfuse_module_${name} PRIVATE pixfuse_base)
  set_target_properties(pixfuse_module_${name} PROPERTIES PREFIX "" OUTPUT_NAME pixfuse-${name}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/pixfuse-modules)
  install(TARGETS pixfuse_module_${name} LIBRARY DESTINATION ${PIXFUSE_MODULE_DIR})
  set_property(GLOBAL APPEND PROPERTY PIXFUSE_MODULES pixfuse_module_${name})
endfunction()

# `pixfuse` is the shared library; `pixfuse_static` also serves tests of internal functions.
function(pixfuse_add_libraries)
  get_property(rooms GLOBAL PROPERTY PIXFUSE_ROOMS)
  get_property(modules GLOBAL PROPERTY PIXFUSE_MODULES)
  add_library(pixfuse SHARED)
  add_library(pixfuse_static STATIC)
  foreach(library pixfuse pixfuse_static)
    target_link_libraries(${library} PRIVATE ${rooms})
    target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    if(modules)
      add_dependencies(${library} ${modules})
    endif()
  endforeach()
  set_target_properties(pixfuse PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  set_target_properties(pixfuse_static PROPERTIES OUTPUT_NAME pixfuse)
endfunction()
