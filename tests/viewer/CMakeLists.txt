if(NOT TARGET pixfuse_viewer)
  return()
endif()

foreach(name steps graphs history files export picture display ending)
  pixfuse_test(viewer_${name} test_${name}.c sessions.c)
  target_link_libraries(test_viewer_${name} PRIVATE pixfuse_viewer_core)
  add_dependencies(test_viewer_${name} pixfuse_viewer)
endforeach()

add_executable(test_drag_source drag_source.c)
target_link_libraries(test_drag_source PRIVATE pixfuse_viewer_core)

foreach(name window work canvas)
  pixfuse_test(viewer_${name} test_${name}.c desktop.c windows.c)
  add_dependencies(test_viewer_${name} pixfuse_viewer test_drag_source)
endforeach()
