pixfuse_find(GTK4 "The viewer" libgtk-4-dev gtk4>=4.6)
if(NOT GTK4_FOUND)
  return()
endif()

# All that needs no display, which the tests also link.
file(GLOB sources CONFIGURE_DEPENDS shared/*.c model/*.c worker/*.c)
add_library(pixfuse_viewer_core STATIC ${sources})
target_include_directories(pixfuse_viewer_core PUBLIC .)
target_link_libraries(pixfuse_viewer_core PUBLIC pixfuse_static PkgConfig::GTK4 m)
# Pinned, so that a newer GTK neither offers nor deprecates anything.
target_compile_definitions(pixfuse_viewer_core PUBLIC G_LOG_DOMAIN="pixfuse-view"
  GDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_6 GDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_6
  GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72 GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72)

# The style sheet is compiled in, so that the program can be moved alone.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ui/style.css)
file(READ ui/style.css style HEX)
string(REGEX REPLACE "(..)" "0x\\1," style ${style})
file(CONFIGURE OUTPUT style.c CONTENT "const char view_style[] = {${style} 0};\n")

file(GLOB sources CONFIGURE_DEPENDS *.c ui/*.c)
add_executable(pixfuse_viewer ${sources} ${CMAKE_CURRENT_BINARY_DIR}/style.c)
set_target_properties(pixfuse_viewer PROPERTIES OUTPUT_NAME pixfuse-view)
target_link_libraries(pixfuse_viewer PRIVATE pixfuse_viewer_core)
add_dependencies(pixfuse_viewer pixfuse_cli)
add_dependencies(pixfuse_programs pixfuse_viewer)

install(TARGETS pixfuse_viewer RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
