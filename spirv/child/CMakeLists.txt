# The only program that links SPIRV-Tools. It has a folder of its own, which a shared SPIRV-Tools is
# copied to: that library looks for libstdc++ beside itself, and must find the system's.
set(folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lockstep)
set(library ${SPIRV_TOOLS_LIBRARY})
if(library MATCHES "[.]so$")
  set(library ${folder}/libSPIRV-Tools.so)
  configure_file(${SPIRV_TOOLS_LIBRARY} ${library} COPYONLY)
  install(FILES ${library} DESTINATION lib/lockstep)
endif()

add_executable(lockstep-spirv-tools main.c)
target_link_libraries(lockstep-spirv-tools PRIVATE lockstep_base ${library} stdc++ m)
set_target_properties(lockstep-spirv-tools PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder}
                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
install(TARGETS lockstep-spirv-tools DESTINATION lib/lockstep)
