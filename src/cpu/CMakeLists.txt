# Includes and calls go one way: this folder, primitives, lower, network, rows.
file(GLOB sources CONFIGURE_DEPENDS *.c primitives/*.c lower/*.c network/*.c)
pixfuse_room(cpu ${sources})

# The row functions are one source, compiled once for each instruction set.
function(pixfuse_cpu_level level sources)
  pixfuse_room(cpu_${level} ${sources})
  target_compile_definitions(pixfuse_cpu_${level} PRIVATE PXF_LEVEL=${level})
  target_compile_options(pixfuse_cpu_${level} PRIVATE -Wno-psabi ${ARGN})
  if(NOT PIXFUSE_SANITIZE)
    target_compile_options(pixfuse_cpu_${level} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
  endif()
endfunction()

file(GLOB row_sources CONFIGURE_DEPENDS rows/*.c)
list(FILTER row_sources EXCLUDE REGEX "vbmi\\.c$")
pixfuse_cpu_level(portable "${row_sources}")

include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" PIXFUSE_X86_64)
if(PIXFUSE_X86_64)
  set(avx2 -mavx2 -mfma -mf16c -mbmi -mbmi2 -mpopcnt)
  set(avx512 ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
  pixfuse_cpu_level(avx2 "${row_sources}" ${avx2})
  pixfuse_cpu_level(avx512 "${row_sources}" ${avx512})
  pixfuse_cpu_level(vbmi rows/vbmi.c ${avx512} -mavx512vbmi)
endif()
