lockstep_library(oracle EXCLUDE "^(native|driver/server)/" LINKS lockstep_runner)
# Only the program links this. The driver and the library live in hosts that may have their own.
target_link_libraries(lockstep_oracle PRIVATE OpenMP::OpenMP_C)

file(GLOB server_sources CONFIGURE_DEPENDS driver/server/*.c)
add_executable(lockstep-driver-server ${server_sources})
target_link_libraries(lockstep-driver-server PRIVATE OpenCL)
set_target_properties(lockstep-driver-server PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

add_subdirectory(native)
add_dependencies(lockstep_oracle lockstep_native lockstep-driver-server)
