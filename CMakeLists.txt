cmake_minimum_required(VERSION 3.25)
project(Lockstep VERSION 0.1.0 LANGUAGES C)

set(LOCKSTEP_LLVM 22 CACHE STRING "The major version of LLVM to build against, 15 to 22")
set(LOCKSTEP_SPIRV "" CACHE PATH
    "A prefix that holds SPIRV-Headers and SPIRV-Tools, or empty for the system's")
set(LOCKSTEP_SANITIZE "" CACHE STRING "The value of -fsanitize=, or empty for none")
option(LOCKSTEP_WERROR "Treat compiler warnings as errors" OFF)
option(BUILD_TESTING "Build the tests" ON)

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# Each folder depends only on those before it.
add_subdirectory(base)
add_subdirectory(spirv)
add_subdirectory(translator)
add_subdirectory(frontend)
add_subdirectory(runtime)
add_subdirectory(interp)
add_subdirectory(report)
add_subdirectory(runner)
add_subdirectory(oracle)
add_subdirectory(debugger)
add_subdirectory(host)
add_subdirectory(tools)
add_subdirectory(packaging)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
