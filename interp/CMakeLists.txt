# Registers are bytes that handlers read as whichever type an operation needs.
add_compile_options(-fno-strict-aliasing)

lockstep_library(interp EXCLUDE "^handlers/" LINKS lockstep_runtime)

file(GLOB handlers CONFIGURE_DEPENDS handlers/*.c)
function(add_handlers isa architecture)
  add_library(lockstep_handlers_${isa} OBJECT ${handlers})
  target_compile_definitions(lockstep_handlers_${isa} PRIVATE ISA=${isa})
  target_compile_options(lockstep_handlers_${isa} PRIVATE -march=${architecture} -fno-trapping-math
                         $<IF:$<C_COMPILER_ID:GNU>,-O3,-Wno-pass-failed> -Wno-psabi)
  target_link_libraries(lockstep_handlers_${isa} PRIVATE lockstep_runtime)
  target_sources(lockstep_interp PRIVATE $<TARGET_OBJECTS:lockstep_handlers_${isa}>)
endfunction()

add_handlers(baseline x86-64)
add_handlers(avx2 x86-64-v3)
add_handlers(avx512 x86-64-v4)
