# The installed tree and the Debian package. The programs find their parts at ../lib, so the
# folders are fixed and the tree can move.

install(TARGETS lockstep lockstep-spirv DESTINATION bin)
install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/lockstep-llc DESTINATION bin)
install(TARGETS lockstep_driver lockstep_native lockstep-driver-server DESTINATION lib)
install(FILES ${PROJECT_BINARY_DIR}/lib/lockstep-builtins.bc DESTINATION lib)
install(DIRECTORY ../host/pytest DESTINATION share/lockstep PATTERN __pycache__ EXCLUDE)

# The manual keeps the checkout's layout, so that its links and commands hold.
install(FILES ../README.md ../CHANGELOG.md ../CONTRIBUTING.md DESTINATION share/doc/lockstep)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/lockstep USE_SOURCE_PERMISSIONS)

# The library, for pkg-config and for find_package(Lockstep).
include(CMakePackageConfigHelpers)
set_target_properties(lockstep_shared PROPERTIES EXPORT_NAME lockstep)
install(TARGETS lockstep_shared EXPORT lockstep DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/lockstep DESTINATION include)
install(EXPORT lockstep NAMESPACE Lockstep:: FILE LockstepConfig.cmake
        DESTINATION lib/cmake/Lockstep)
write_basic_package_version_file(LockstepConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/LockstepConfigVersion.cmake
        DESTINATION lib/cmake/Lockstep)
configure_file(lockstep.pc.in lockstep.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lockstep.pc DESTINATION lib/pkgconfig)

# The .icd names the driver without a folder. Under /usr it belongs in /etc.
file(GENERATE OUTPUT lockstep.icd CONTENT "$<TARGET_FILE_NAME:lockstep_driver>\n")
install(CODE "set(icd \"${CMAKE_CURRENT_BINARY_DIR}/lockstep.icd\")")
install(CODE [[
  string(REGEX REPLACE "/usr/?$" "" root "${CMAKE_INSTALL_PREFIX}")
  file(INSTALL "${icd}" DESTINATION "${root}/etc/OpenCL/vendors")
]])

# Manual pages and completion both come from --help, so neither can fall behind.
add_custom_command(
  OUTPUT man1/lockstep.1.gz
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/manual_pages.py
          ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} man1 ${PROJECT_VERSION}
  DEPENDS manual_pages.py lockstep lockstep-spirv ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/lockstep-llc
  VERBATIM)
add_custom_target(manual_pages ALL DEPENDS man1/lockstep.1.gz)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/man1 DESTINATION share/man)
foreach(program lockstep lockstep-spirv lockstep-llc)
  install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME ${program})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME lockstep)
set(CPACK_PACKAGE_CONTACT "The Lockstep project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "CPU reference interpreter and translator for SPIR-V kernels")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs OpenCL kernels on the CPU with exact semantics, finds races and other faults in\n\
them, translates between LLVM IR and SPIR-V, and checks translations by running them.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What is run or loaded, and so does not show among the linked libraries.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-${LOCKSTEP_LLVM}, llvm-${LOCKSTEP_LLVM}, ocl-icd-libopencl1 | libopencl1, libedit2")
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, clinfo, python3-pyopencl")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/conffiles)
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)
