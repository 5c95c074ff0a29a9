lockstep_library(host LINKS lockstep_runner Threads::Threads)

# host_shared_library(TARGET FOLDER FILE_NAME) makes a library of one folder's entry points, and
# exports only what that folder's exports.map names.
function(host_shared_library target folder name)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/exports.map)
  add_library(${target} SHARED
              "$<FILTER:$<TARGET_OBJECTS:lockstep_host>,INCLUDE,lockstep_host.dir/(./)?${folder}/>")
  target_link_libraries(${target} PRIVATE lockstep_host)
  # -Bsymbolic: the driver's calls of clXxx must not reach the loader's functions of those names.
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic)
  # Its threads outlive a dlclose.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C
                                             LINK_DEPENDS ${exports})
endfunction()

host_shared_library(lockstep_shared library lockstep)
target_include_directories(lockstep_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(lockstep_shared PROPERTIES VERSION ${PROJECT_VERSION}
                                                 SOVERSION ${PROJECT_VERSION_MAJOR})

host_shared_library(lockstep_driver opencl lockstep-opencl)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/vendors/lockstep.icd
     CONTENT "$<TARGET_FILE:lockstep_driver>\n")

# `lockstep exec` finds the pytest plugin at ../share, in the build folder as in an installed tree.
foreach(file lockstep_pytest.py lockstep_pytest.dist-info/METADATA
             lockstep_pytest.dist-info/entry_points.txt)
  configure_file(pytest/${file} ${PROJECT_BINARY_DIR}/share/lockstep/pytest/${file} COPYONLY)
endforeach()
