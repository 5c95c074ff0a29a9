# NAME_fuzzer.c is a libFuzzer target; scripts/fuzz builds and runs them.

function(add_fuzzer name library)
  add_executable(${name}_fuzzer EXCLUDE_FROM_ALL ${name}_fuzzer.c ${ARGN})
  target_link_libraries(${name}_fuzzer PRIVATE ${library})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
endfunction()

add_fuzzer(binary lockstep_spirv)
add_fuzzer(text lockstep_spirv)
add_fuzzer(lowering lockstep_interp support/mutate_module.c)
add_fuzzer(reverse lockstep_translator support/mutate_module.c)
foreach(name arguments json npy sim)
  add_fuzzer(${name} lockstep_runner support/jobs.c)
endforeach()
