lockstep_library(oracle EXCLUDE "^native/" LINKS lockstep_interp lockstep_frontend lockstep_runtime)

add_subdirectory(native)
add_dependencies(lockstep_oracle lockstep_native)
