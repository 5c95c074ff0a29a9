lockstep_library(runtime EXCLUDE "^math/routines" LINKS lockstep_base lockstep_spirv PkgConfig::JANSSON)
add_subdirectory(math)
