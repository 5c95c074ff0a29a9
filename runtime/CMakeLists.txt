lockstep_library(runtime LINKS lockstep_base PkgConfig::JANSSON PkgConfig::SLEEF)

if(TARGET lockstep_spirv)
  target_link_libraries(lockstep_runtime PUBLIC lockstep_spirv)
endif()
