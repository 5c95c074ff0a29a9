// LLVM IR in and out of memory. LLVM ends the process on some bad input, and its bitcode reader can
// crash on damaged files; llvm_files_guard turns both into an error message and exit status 2.
#pragma once

#include "base/text.h"

#include <llvm-c/Types.h>

enum { EXIT_BAD_INPUT = 2 };

// `name` is the input, for the message. It must outlive the process.
void llvm_files_guard(const char *name);

// Reads bitcode or text, and verifies it. NULL on failure.
LLVMModuleRef llvm_files_read(LLVMContextRef context, const struct text *contents,
                              struct error *error);

void llvm_files_write(LLVMModuleRef module, bool as_text, struct text *output);
