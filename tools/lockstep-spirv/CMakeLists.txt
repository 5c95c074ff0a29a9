add_executable(lockstep-spirv main.c command_line.c llvm_files.c report.c specializations.c variants.c)
target_link_libraries(lockstep-spirv PRIVATE lockstep_translator)

# Start-up time is most of a small translation, and LLVM's tables would need relocating.
if(NOT LOCKSTEP_SANITIZE)
  target_link_options(lockstep-spirv PRIVATE -no-pie)
endif()
