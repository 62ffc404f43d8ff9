cmake_minimum_required(VERSION 3.21)
project(pixfuse VERSION 0.1.0 LANGUAGES C
  DESCRIPTION "Fused image filter chains on CUDA, OpenCL, OpenGL compute and SIMD CPUs")

option(PIXFUSE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(PIXFUSE_PYTHON "Build the Python extension" OFF)
option(PIXFUSE_WERROR "Treat warnings as errors" OFF)
option(PIXFUSE_REQUIRE_ALL "Fail if an optional dependency is missing" OFF)
set(PIXFUSE_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")

include(cmake/settings.cmake)
include(cmake/targets.cmake)

foreach(room base plan cpu gpu kernels shaders filters chain engine formats video job)
  add_subdirectory(src/${room})
endforeach()
pixfuse_add_libraries()

# The command and, where GTK is found, the viewer that it starts.
add_custom_target(pixfuse_programs)

foreach(part apps/cli apps/viewer examples bench)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()

if(PIXFUSE_PYTHON)
  add_subdirectory(python)
endif()

if(NOT SKBUILD)
  include(cmake/install.cmake)
endif()

if(PIXFUSE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

feature_summary(WHAT ENABLED_FEATURES DISABLED_FEATURES)
