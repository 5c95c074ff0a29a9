# tests/FOLDER/NAME_test.c is a cmocka program linked with lockstep_FOLDER, the front end and
# tests/FOLDER/support/. Every other test is a lit test; see lit.cfg.py.

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)

# Beside bin/, so that tests find Lockstep's own files as the programs do.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)

file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*_test.c)
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET source STEM stem)
  file(GLOB support CONFIGURE_DEPENDS ${folder}/support/*.c)
  set(test ${folder}_${stem})
  add_executable(${test} ${source} ${support})
  target_link_libraries(${test} PRIVATE lockstep_${folder} lockstep_frontend PkgConfig::CMOCKA PkgConfig::MPFR)
  target_compile_definitions(${test} PRIVATE TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  add_test(NAME ${test} COMMAND ${test})
  set_tests_properties(${test} PROPERTIES TIMEOUT 600)
endforeach()

foreach(function malloc calloc realloc reallocarray pthread_create)
  target_link_options(host_scarcity_test PRIVATE LINKER:--wrap=${function})
endforeach()

add_subdirectory(fuzz)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
