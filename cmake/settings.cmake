# Compiler settings and output folders for the whole project.
include(FeatureSummary)
include(GNUInstallDirs)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
file(RELATIVE_PATH libraries_from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH $ORIGIN/${libraries_from_programs})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Only the row functions gain from -O3, and they ask for it.
string(REPLACE "-O3" "-O2" CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")

# Contraction would let one pixel round differently in two loops.
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
  -ffp-contract=off -fno-math-errno)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
if(PIXFUSE_WERROR)
  add_compile_options(-Werror)
endif()
if(PIXFUSE_SANITIZE)
  add_compile_options(-fsanitize=${PIXFUSE_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer)
  # Assertions stay on, whatever the build type.
  add_compile_options(-UNDEBUG)
  add_link_options(-fsanitize=${PIXFUSE_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig)
