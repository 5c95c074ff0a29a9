# routines.c is built for each precision and instruction set; see routines.h.
set(march_baseline x86-64)
set(march_avx2 x86-64-v3)
set(march_avx512 x86-64-v4)

foreach(bits 32 64)
  foreach(isa baseline avx2 avx512)
    set(routines math_routines_${bits}_${isa})
    add_library(${routines} OBJECT routines.c)
    target_compile_options(${routines} PRIVATE -march=${march_${isa}})
    target_compile_definitions(${routines} PRIVATE REAL_BITS=${bits} ROUTINES=${routines})
    target_link_libraries(${routines} PRIVATE PkgConfig::SLEEF)
    target_sources(lockstep_runtime PRIVATE $<TARGET_OBJECTS:${routines}>)
  endforeach()
endforeach()

target_link_libraries(lockstep_runtime PUBLIC PkgConfig::SLEEF m)
