// Rules that compilers break and drivers do not mind, since no meaning depends on them. A module
// that is valid once these are mended is tolerable. Private to this folder.
//
//   - An entry point's interface lacks a variable, or names one twice.
//   - A core capability or an extension is not declared, or the version is too low.
//   - A type is declared twice.
//   - A name, a hint, a lifetime marker or a merge instruction is repeated or misplaced.
//   - A block comes before one that dominates it, or a declaration after a definition.
//   - A phi names a predecessor twice, with the same value.
//   - A list of constructors or destructors has Function storage.
//   - A constant composite holds a variable, a specialization constant or a mistyped pointer.
//   - OpAtomicCompareExchangeWeak is used after version 1.3.
//   - The stride of an async copy is not as wide as an address.
#pragma once

#include "base/text.h"
#include "spirv/validate/slice.h"

// Appends the header, and all capabilities and extensions.
void spirv_repair_header(const struct spirv_module *module, struct text *binary);

bool spirv_repair_drops(const struct spirv_module *module, struct spirv_instruction instruction);

// Appends the instruction as mended. False, with nothing appended, if no repair is for its kind.
bool spirv_repair_rewrite(const struct spirv_slice *slice, struct spirv_instruction instruction,
                          struct text *binary);
