# Registers are bytes that handlers read as whichever type an operation needs.
add_compile_options(-fno-strict-aliasing)

lockstep_library(interp EXCLUDE "^handlers/" LINKS lockstep_runtime lockstep_frontend)
set_property(SOURCE compiler/build.c PROPERTY COMPILE_DEFINITIONS LLVM_BIN_DIR="${LLVM_BIN_DIR}")

# The text that every compiled kernel starts with is kept in the library.
set(prelude ${LOCKSTEP_GENERATED}/interp/compiler/prelude.h)
set(scalars compiler/prelude/types.inc ir/operations.h compiler/frame.h compiler/prelude/scalars.inc)
list(JOIN scalars , joined)
add_custom_command(
  OUTPUT ${prelude}
  COMMAND Python3::Interpreter compiler/embed.py ${prelude} PRELUDE_SCALARS=${joined}
          PRELUDE_VECTORS=compiler/prelude/vectors.inc PRELUDE_ACCESSES=compiler/prelude/accesses.inc
  DEPENDS compiler/embed.py ${scalars} compiler/prelude/vectors.inc compiler/prelude/accesses.inc
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)
target_sources(lockstep_interp PRIVATE ${prelude})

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
