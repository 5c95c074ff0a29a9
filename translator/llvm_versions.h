// Everything that differs between LLVM 15 and 22. No other file tests LLVM's version.
// Where an older C API lacks a getter, the answer is read from the printed instruction.
#pragma once

#include "base/text.h"

#include <llvm-c/Core.h>
#include <stdint.h>

unsigned llvm_major_version(void);

// Reads bitcode or text, and disposes of the buffer. On failure the caller disposes of the message.
bool llvm_parse(LLVMContextRef context, LLVMMemoryBufferRef buffer, LLVMModuleRef *module,
                char **message);

// Pointers. Only LLVM 15 and 16 have typed ones.
bool llvm_has_typed_pointers(void);
void llvm_use_typed_pointers(LLVMContextRef context, bool typed); // before any type is made
LLVMTypeRef llvm_pointee(LLVMTypeRef pointer);                    // NULL if it is opaque

// Target extension types, which the C API can make from LLVM 16 and read from 19.
enum { LLVM_TARGET_INTEGER_LIMIT = 8 };

struct llvm_target_type {
  char name[64];
  LLVMTypeRef type; // the first type parameter, or NULL
  unsigned integers[LLVM_TARGET_INTEGER_LIMIT];
  unsigned integer_count;
};

LLVMTypeRef llvm_make_target_type(LLVMContextRef context, // NULL in LLVM 15
                                  const struct llvm_target_type *parts);
bool llvm_read_target_type(LLVMTypeRef type, struct llvm_target_type *parts);

// An opcode that every release has, and that means the same for SPIR: ptrtoaddr is ptrtoint.
LLVMOpcode llvm_common_opcode(LLVMOpcode opcode);

uint64_t llvm_array_length(LLVMTypeRef array);

// Flags on instructions. The fast-math bits are those of the C API.
enum llvm_flag {
  LLVM_FLAG_REASSOCIATE = 1 << 0,
  LLVM_FLAG_NO_NANS = 1 << 1,
  LLVM_FLAG_NO_INFINITIES = 1 << 2,
  LLVM_FLAG_NO_SIGNED_ZEROS = 1 << 3,
  LLVM_FLAG_RECIPROCAL = 1 << 4,
  LLVM_FLAG_CONTRACT = 1 << 5,
  LLVM_FLAG_APPROXIMATE = 1 << 6,
  LLVM_FLAGS_FAST = (1 << 7) - 1,
  LLVM_FLAG_NO_SIGNED_WRAP = 1 << 7,
  LLVM_FLAG_NO_UNSIGNED_WRAP = 1 << 8,
};

unsigned llvm_fast_math_flags(LLVMValueRef instruction); // 0 for one that cannot have them
unsigned llvm_wrap_flags(LLVMValueRef instruction);      // of add, sub, mul and shl

// Whether an atomic instruction has that syncscope. "" is the whole system.
bool llvm_has_sync_scope(LLVMValueRef instruction, const char *scope);
LLVMAtomicOrdering llvm_ordering(LLVMValueRef instruction); // of a load, store, atomicrmw or fence

// The keyword of an atomicrmw's operation, such as "uinc_wrap".
const char *llvm_atomic_operation(LLVMValueRef instruction);

// The value of case `index` of a switch, from 1. Its block is successor `index`.
LLVMValueRef llvm_switch_case(LLVMValueRef instruction, unsigned index);

// What a function may do to memory, from whichever attributes say so.
enum llvm_memory { LLVM_MEMORY_ANY, LLVM_MEMORY_READ, LLVM_MEMORY_NONE };

enum llvm_memory llvm_function_memory(LLVMValueRef function);
bool llvm_parameter_is_not_captured(LLVMValueRef function, unsigned index); // from 0

// An enum attribute by its name, or NULL. `index` is an LLVMAttributeIndex.
LLVMAttributeRef llvm_attribute(LLVMValueRef function, unsigned index, const char *name);

// Writing.

LLVMAttributeRef llvm_memory_attribute(LLVMContextRef context, enum llvm_memory memory); // not ANY
LLVMAttributeRef llvm_not_captured(LLVMContextRef context);

// Before LLVM 18 the C API cannot set fast-math flags, nor both wrap flags; they are left out.
void llvm_add_fast_math_flags(LLVMValueRef instruction, unsigned flags);
LLVMValueRef llvm_build_wrapping(LLVMBuilderRef builder, LLVMOpcode opcode, LLVMValueRef left,
                                 LLVMValueRef right, unsigned flags);

// Whether llvm.var.annotation and llvm.ptr.annotation are overloaded on the type of their strings.
bool llvm_annotations_take_any_string(void);

// Debug information.

// What #dbg_declare or #dbg_value says, or the call of llvm.dbg.* that older versions have.
struct llvm_debug_record {
  bool is_address;
  LLVMMetadataRef variable, expression, location;
  LLVMValueRef value; // of a call, or NULL
  void *record;
};

// Turns records into calls in the versions that have both forms.
void llvm_use_debug_intrinsics(LLVMModuleRef module);

// Steps through the records before an instruction, starting from all zeros. LLVM 21 has records
// but no way to read them, so there it finds none.
bool llvm_next_debug_record(LLVMValueRef instruction, struct llvm_debug_record *record);

// One of the values that the record's expression reads, or NULL.
LLVMValueRef llvm_debug_record_value(const struct llvm_debug_record *record, unsigned index);

const char *llvm_nearest_language(const char *keyword); // that this LLVM has: "DW_LANG_C99"
bool llvm_wants_source_in_every_file(void);             // if any file has it
bool llvm_tags_static_members_as_variables(void);       // as DWARF 5 does
bool llvm_keeps_imports_in_functions(void); // those that are local, not in the compilation unit
