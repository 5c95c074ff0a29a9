# The native engine: the only module that links all of LLVM, and its library of builtins.

set(library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lockstep-builtins.bc)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(lockstep_native MODULE ${sources} ../harness/functions.c ../harness/values.c)
target_link_libraries(lockstep_native PRIVATE lockstep_runtime llvm_shared)
set_target_properties(lockstep_native PROPERTIES PREFIX "" OUTPUT_NAME lockstep-native)

# FILE:PART compiles library/FILE.cl with PART defined. Small parts are quick to open.
set(parts
    work_item:1 math:1 math:2 math:3 math:4 integer:1 integer:2 integer:3 geometry:1
    relational:1 relational:2 memory:1 memory:2 memory:3 atomic:1 atomic:2 atomic:3
    atomic:4 group:1 group:2 group:3 pipe:1 image:1 spirv:1 matrix:1)
foreach(type char uchar short ushort int uint long ulong half float double)
  list(APPEND parts convert:${type})
endforeach()

foreach(entry ${parts})
  string(REPLACE ":" ";" entry ${entry})
  list(GET entry 0 file)
  list(GET entry 1 part)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/library/${file}.cl)
  add_custom_command(
    OUTPUT ${file}-${part}.bc
    COMMAND ${LLVM_BIN_DIR}/clang -target spir64 -cl-std=CL2.0 -cl-no-stdinc -fwrapv
            -O0 -Xclang -disable-O0-optnone -Werror -I${PROJECT_SOURCE_DIR}
            -DPART=${part} -emit-llvm -c ${source} -o ${file}-${part}.bc
    DEPENDS ${source} library/library.h calls.h
    VERBATIM)
  list(APPEND bitcode ${file}-${part}.bc)
endforeach()

file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_custom_command(OUTPUT ${library}
                   COMMAND ${CMAKE_COMMAND} -E cat ${bitcode} > ${library}
                   DEPENDS ${bitcode})
add_custom_target(lockstep_builtins DEPENDS ${library})
add_dependencies(lockstep_native lockstep_builtins)
