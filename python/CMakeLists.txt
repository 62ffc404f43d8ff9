find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)

file(GLOB sources CONFIGURE_DEPENDS core/*.c)
python_add_library(pixfuse_python MODULE WITH_SOABI ${sources})
set_target_properties(pixfuse_python PROPERTIES OUTPUT_NAME _core)
target_link_libraries(pixfuse_python PRIVATE pixfuse_static Python::NumPy)

if(SKBUILD)
  install(TARGETS pixfuse_python LIBRARY DESTINATION pixfuse)
  install(FILES pixfuse_launcher.py DESTINATION .)
endif()
