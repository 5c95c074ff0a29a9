find_path(SPIRV_GRAMMAR_DIR spirv.core.grammar.json PATH_SUFFIXES spirv/unified1 REQUIRED)
find_library(SPIRV_TOOLS SPIRV-Tools REQUIRED)

set(tables ${LOCKSTEP_GENERATED}/spirv/kinds.h ${LOCKSTEP_GENERATED}/spirv/tables.c)
add_custom_command(
  OUTPUT ${tables}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_tables.py ${SPIRV_GRAMMAR_DIR}
          ${CMAKE_CURRENT_SOURCE_DIR}/amendments.json ${LOCKSTEP_GENERATED}/spirv
  DEPENDS generate_tables.py amendments.json ${SPIRV_GRAMMAR_DIR}/spirv.core.grammar.json
  COMMENT "Generating the SPIR-V grammar tables")

lockstep_library(spirv LINKS lockstep_base ${SPIRV_TOOLS} stdc++ m)
target_sources(lockstep_spirv PRIVATE ${tables})
