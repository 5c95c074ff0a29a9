file(GLOB sources CONFIGURE_DEPENDS lockstep/*.c)
add_executable(lockstep ${sources})
target_link_libraries(lockstep PRIVATE lockstep_debugger lockstep_host lockstep_oracle lockstep_runner)

configure_file(lockstep-llc ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/lockstep-llc COPYONLY)
add_subdirectory(lockstep-spirv)
