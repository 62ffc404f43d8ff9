# Replays what each release recorded. The Python calls need the package: see .ci/steps/wheel.
find_package(Python 3.11 COMPONENTS Interpreter QUIET)
if(NOT Python_FOUND OR CMAKE_CROSSCOMPILING)
  message(STATUS "Releases are not replayed: that takes Python 3.11 and a native build")
  return()
endif()

function(pixfuse_replay name)
  add_test(NAME release_${name} COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/replay.py
    --command $<TARGET_FILE:pixfuse_cli> ${ARGN})
endfunction()

pixfuse_replay(chains chains)
# The other cases use the optional libraries.
if(NOT PIXFUSE_REQUIRE_ALL)
  return()
endif()
pixfuse_replay(kernels kernels)
pixfuse_replay(commands commands)

# A release's program is built with its own headers, as an old binary was, and with today's.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */program.c)
foreach(program ${programs})
  get_filename_component(version ${program} DIRECTORY)
  foreach(name ${version}_binary ${version}_source)
    add_executable(test_release_${name} ${program})
    target_link_libraries(test_release_${name} PRIVATE pixfuse)
    pixfuse_replay(${name} program --release ${version} --program $<TARGET_FILE:test_release_${name}>)
  endforeach()
  target_include_directories(test_release_${version}_binary BEFORE PRIVATE ${version}/include)
endforeach()
