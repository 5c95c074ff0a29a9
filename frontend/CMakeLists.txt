lockstep_library(frontend LINKS lockstep_spirv)
target_compile_definitions(lockstep_frontend PRIVATE LLVM_BIN_DIR="${LLVM_BIN_DIR}"
                           LLVM_MAJOR=${LOCKSTEP_LLVM})
