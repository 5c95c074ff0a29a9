# What Lockstep takes from the system. scripts/build installs all of it.

find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET sleef)
find_path(LIBEDIT_INCLUDE_DIR editline/readline.h REQUIRED)

# The headers and the tools must be of one release.
if(LOCKSTEP_SPIRV)
  set(spirv_headers_search PATHS ${LOCKSTEP_SPIRV}/include NO_DEFAULT_PATH)
  set(spirv_tools_search PATHS ${LOCKSTEP_SPIRV}/lib NO_DEFAULT_PATH)
endif()
find_path(SPIRV_INCLUDE_DIR spirv/unified1/spirv.core.grammar.json ${spirv_headers_search}
          NO_CACHE REQUIRED)
find_library(SPIRV_TOOLS_LIBRARY SPIRV-Tools ${spirv_tools_search} NO_CACHE REQUIRED)
include_directories(SYSTEM ${SPIRV_INCLUDE_DIR})

find_program(LLVM_CONFIG NAMES llvm-config-${LOCKSTEP_LLVM} REQUIRED)

function(llvm_config variable)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE output
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(output UNIX_COMMAND "${output}")
  set(${variable} ${output} PARENT_SCOPE)
endfunction()

llvm_config(LLVM_BIN_DIR --bindir)
llvm_config(LLVM_INCLUDE_DIR --includedir)
llvm_config(LLVM_SHARED_LIBRARY --link-shared --libfiles)
llvm_config(LLVM_IR_ARCHIVES --link-static --libfiles core irreader bitreader bitwriter analysis target)

add_library(llvm_headers INTERFACE)
target_include_directories(llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIR})

# All of LLVM, for the native engine.
add_library(llvm_shared INTERFACE)
target_link_libraries(llvm_shared INTERFACE llvm_headers ${LLVM_SHARED_LIBRARY})

# The IR libraries alone, linked statically: loading libLLVM.so takes longer than most translations.
add_library(llvm_static INTERFACE)
target_link_libraries(llvm_static INTERFACE llvm_headers ${LLVM_IR_ARCHIVES} stdc++ z zstd tinfo m)
