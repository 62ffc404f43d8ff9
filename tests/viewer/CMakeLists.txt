if(NOT TARGET pixfuse_viewer)
  return()
endif()

foreach(name steps graphs files export picture display ending)
  pixfuse_test(viewer_${name} test_${name}.c sessions.c)
  target_link_libraries(test_viewer_${name} PRIVATE pixfuse_viewer_core)
  add_dependencies(test_viewer_${name} pixfuse_viewer)
endforeach()

add_executable(test_drag_source drag_source.c)
target_link_libraries(test_drag_source PRIVATE pixfuse_viewer_core)

pixfuse_test(viewer_window test_window.c desktop.c)
add_dependencies(test_viewer_window pixfuse_viewer test_drag_source)
