set(grammar ${SPIRV_INCLUDE_DIR}/spirv/unified1)
set(tables ${LOCKSTEP_GENERATED}/spirv/enums.h ${LOCKSTEP_GENERATED}/spirv/tables.c)
add_custom_command(
  OUTPUT ${tables}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_tables.py ${grammar}
          ${CMAKE_CURRENT_SOURCE_DIR}/amendments.json ${LOCKSTEP_GENERATED}/spirv
  DEPENDS generate_tables.py amendments.json ${grammar}/spirv.core.grammar.json
  COMMENT "Generating the SPIR-V grammar tables")

lockstep_library(spirv EXCLUDE "^child/" LINKS lockstep_base m)
target_sources(lockstep_spirv PRIVATE ${tables})
add_subdirectory(child)
add_dependencies(lockstep_spirv lockstep-spirv-tools)
