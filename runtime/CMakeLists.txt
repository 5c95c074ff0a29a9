lockstep_library(runtime EXCLUDE "^math/routines" LINKS lockstep_base PkgConfig::JANSSON)
add_subdirectory(math)

if(TARGET lockstep_spirv)
  target_link_libraries(lockstep_runtime PUBLIC lockstep_spirv)
endif()
