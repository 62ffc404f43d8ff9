# Only headers are needed: the drivers themselves are loaded at run time.
find_path(PIXFUSE_OPENCL_HEADERS CL/cl.h)
find_path(PIXFUSE_EGL_HEADERS EGL/egl.h)
find_path(PIXFUSE_GL_HEADERS GL/glcorearb.h)
option(PIXFUSE_OPENCL "Build the OpenCL driver, if its headers are found" ON)
option(PIXFUSE_OPENGL "Build the OpenGL driver, if its headers are found" ON)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)

# Sets PIXFUSE_HAS_<API> for CMake and PXF_HAS_<API> for C, or leaves the driver's folder out.
macro(pixfuse_driver api name package)
  set(found ${PIXFUSE_${api}})
  foreach(folder ${ARGN})
    if(NOT folder)
      set(found OFF)
    endif()
  endforeach()
  pixfuse_feature(${name} ${found} "${package}")
  set(PIXFUSE_HAS_${api} ${found} CACHE INTERNAL "")
  if(found)
    target_compile_definitions(pixfuse_drivers INTERFACE PXF_HAS_${api})
    foreach(folder ${ARGN})
      target_include_directories(pixfuse_drivers SYSTEM INTERFACE ${folder})
    endforeach()
  else()
    string(TOLOWER ${api} folder)
    list(FILTER sources EXCLUDE REGEX ^${folder}/)
  endif()
endmacro()

add_library(pixfuse_drivers INTERFACE)
pixfuse_driver(OPENCL OpenCL opencl-c-headers ${PIXFUSE_OPENCL_HEADERS})
pixfuse_driver(OPENGL OpenGL "libegl-dev and libgl-dev" ${PIXFUSE_EGL_HEADERS}
  ${PIXFUSE_GL_HEADERS})

pixfuse_room(gpu ${sources})
target_link_libraries(pixfuse_gpu PUBLIC pixfuse_drivers)
