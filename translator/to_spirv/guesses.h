// What pointers are thought to point to, as sets that unification joins. A constraint that
// disagrees with the earlier ones is dropped, and becomes a cast. Guesses live in the writer's
// arena.
#pragma once

#include "translator/to_spirv/writer.h"

struct guess;

// A value's guess starts as what its own definition says.
struct guess *guess_of(struct writer *writer, LLVMValueRef value);
struct guess *guess_of_result(struct writer *writer, LLVMValueRef function);
struct guess *guess_handle(struct writer *writer, struct handle_type handle);
bool guess_exists(const struct writer *writer, LLVMValueRef value);

void guess_unify(struct guess *first, struct guess *second);

// `pointer` points to a value of that type, which is `value` if that is a pointer.
void guess_access(struct writer *writer, LLVMValueRef pointer, LLVMTypeRef type,
                  LLVMValueRef value);

// An i32 is a sampler, or an alloca of one holds a sampler.
void guess_integer_sampler(struct writer *writer, LLVMValueRef value);
