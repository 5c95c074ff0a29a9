// LLVM IR to SPIR-V, and back. What cannot be translated is refused with its name and place.
#pragma once

#include "base/text.h"
#include "translator/options.h"

#include <llvm-c/Types.h>

struct spirv_module;

// Appends the binary, in host order. The module must pass LLVM's verifier. It is rewritten on the
// way into IR that means the same, and stays the caller's.
bool translate_to_spirv(LLVMModuleRef module, const struct translator_options *options,
                        struct text *binary, struct error *error);

// Only does that rewriting, as `llvm-spirv -s` does.
bool translate_regularize(LLVMModuleRef module, const struct translator_options *options,
                          struct error *error);

// Gives a verified module, which the caller disposes of, or NULL. The context must be new, since
// this chooses between typed and opaque pointers. Specialize the module first if need be.
LLVMModuleRef translate_to_llvm(const struct spirv_module *module, LLVMContextRef context,
                                const struct translator_options *options, struct error *error);
