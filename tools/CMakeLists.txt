file(GLOB sources CONFIGURE_DEPENDS lockstep/*.c)
add_executable(lockstep ${sources})
target_link_libraries(lockstep PRIVATE lockstep_oracle lockstep_interp lockstep_frontend)
