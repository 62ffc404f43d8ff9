# CI has no GPU. These put a stand-in in the place of NVIDIA's driver, and use the real NVRTC.
add_library(cuda_stand_in SHARED stand_in.c)
target_include_directories(cuda_stand_in PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cuda_stand_in PRIVATE pixfuse_internal)
set(folder ${PROJECT_BINARY_DIR}/cuda-stand-in)
set_target_properties(cuda_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${folder})

add_library(nvjpeg_stand_in SHARED stand_in_nvjpeg.c)
target_link_libraries(nvjpeg_stand_in PRIVATE pixfuse_internal cuda_stand_in)
set_target_properties(nvjpeg_stand_in PROPERTIES OUTPUT_NAME nvjpeg SOVERSION 13
  C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${folder})

pixfuse_test(cuda driver.c)
target_link_libraries(test_cuda PRIVATE cuda_stand_in)
if(JPEG_FOUND)
  pixfuse_test(cuda_jpeg jpeg.c)
  target_link_libraries(test_cuda_jpeg PRIVATE cuda_stand_in nvjpeg_stand_in)
  # Nothing calls it by name, and the library must find it loaded.
  target_link_options(test_cuda_jpeg PRIVATE LINKER:--no-as-needed)
endif()

# A library with none of NVRTC's functions hides the real one.
add_library(nvrtc_stand_in SHARED stand_in_nvjpeg.c)
target_link_libraries(nvrtc_stand_in PRIVATE pixfuse_internal cuda_stand_in)
set_target_properties(nvrtc_stand_in PROPERTIES OUTPUT_NAME nvrtc SOVERSION 13
  LIBRARY_OUTPUT_DIRECTORY ${folder}/no-nvrtc)
add_test(NAME cuda_without_nvrtc_named COMMAND pixfuse_cli plan -f gray --device cuda)
add_test(NAME cuda_without_nvrtc_listed COMMAND pixfuse_cli devices)
set_tests_properties(cuda_without_nvrtc_named cuda_without_nvrtc_listed PROPERTIES
  ENVIRONMENT LD_LIBRARY_PATH=${folder}:${folder}/no-nvrtc)
set_tests_properties(cuda_without_nvrtc_named PROPERTIES
  PASS_REGULAR_EXPRESSION "needs NVRTC.*pip install")
set_tests_properties(cuda_without_nvrtc_listed PROPERTIES FAIL_REGULAR_EXPRESSION "cuda:0")

function(pixfuse_cuda_refuses name setting message)
  add_test(NAME cuda_${name} COMMAND pixfuse_cli plan -f gray --device cuda)
  set_tests_properties(cuda_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${message}"
    ENVIRONMENT "LD_LIBRARY_PATH=${folder};CUDA_STAND_IN_${setting}")
endfunction()
pixfuse_cuda_refuses(without_gpu START=100 "no CUDA device was found")
pixfuse_cuda_refuses(after_fork START=3 "CUDA failed to start.*fork")
pixfuse_cuda_refuses(broken_driver START=803 "CUDA failed to start: .*error 803")
pixfuse_cuda_refuses(old_driver VERSION=11080 "only CUDA 11: install one for CUDA 12")

# NVRTC compiles the kernels of the suite's chains, for our own memory and for an application's.
function(pixfuse_cuda_compiles name)
  add_test(NAME cuda_compiles_${name} COMMAND test_suite --core --blind ${ARGN})
  set_tests_properties(cuda_compiles_${name} PROPERTIES SKIP_RETURN_CODE 77 COST 30
    ENVIRONMENT "PIXFUSE_TEST_DEVICE=cuda;LD_LIBRARY_PATH=${folder}")
endfunction()
pixfuse_cuda_compiles(filters /suite_accurate yuv/u8 yuv/u10)
pixfuse_cuda_compiles(pointers pointers/)

# It passes by compiling.
find_path(PIXFUSE_CUDA_HEADERS cuda.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(PIXFUSE_CUDA_HEADERS)
  add_library(cuda_declarations OBJECT declarations.c)
  target_include_directories(cuda_declarations SYSTEM PRIVATE ${PIXFUSE_CUDA_HEADERS})
  target_link_libraries(cuda_declarations PRIVATE pixfuse_internal)
  add_dependencies(test_cuda cuda_declarations)
endif()
