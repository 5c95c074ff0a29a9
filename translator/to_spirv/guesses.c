#include "translator/to_spirv/guesses.h"

#include "translator/to_spirv/pipe_storage.h"

enum guess_kind {
  GUESS_UNKNOWN,
  GUESS_TYPE,    // it points to `type`
  GUESS_POINTER, // it points to a pointer in `space`, of which `inner` is the guess
  GUESS_HANDLE,  // it is itself a handle
  GUESS_SEALED,  // it points to bytes, and that says nothing of other pointers
};

struct guess {
  struct guess *merged_into;
  union {
    LLVMTypeRef type;
    struct guess *inner;
    struct handle_type *handle;
  };
  enum guess_kind kind;
  unsigned space;
};

enum { POINTER_DEPTH_LIMIT = 16 };

static struct guess *new_guess(struct writer *writer, struct guess guess) {
  struct guess *made = ARENA_NEW(writer->arena, struct guess);
  *made = guess;
  return made;
}

static struct guess *root(struct guess *guess) {
  while (guess->merged_into) {
    if (guess->merged_into->merged_into)
      guess->merged_into = guess->merged_into->merged_into;
    guess = guess->merged_into;
  }
  return guess;
}

struct guess *guess_handle(struct writer *writer, struct handle_type handle) {
  return new_guess(writer,
                   (struct guess){.kind = GUESS_HANDLE,
                                  .handle = arena_copy(writer->arena, &handle, sizeof handle)});
}

static struct guess *guess_for_type(struct writer *writer, LLVMTypeRef pointer);

// For a pointer to `type`. The pointers in an aggregate have fixed types, so they are sealed.
static struct guess *pointing_to(struct writer *writer, LLVMTypeRef type, bool is_member) {
  struct handle_type handle;
  if (writer_names_handle(type, &handle))
    return guess_handle(writer, handle);
  if (!ir_type_is(type, LLVMPointerTypeKind))
    return new_guess(writer, (struct guess){.kind = GUESS_TYPE, .type = type});
  struct guess *inner = guess_for_type(writer, type);
  if (is_member && inner->kind == GUESS_UNKNOWN)
    inner->kind = GUESS_SEALED;
  return new_guess(writer, (struct guess){.kind = GUESS_POINTER,
                                          .inner = inner,
                                          .space = LLVMGetPointerAddressSpace(type)});
}

static struct guess *guess_for_type(struct writer *writer, LLVMTypeRef pointer) {
  LLVMTypeRef pointee = ir_type_is(pointer, LLVMPointerTypeKind) ? llvm_pointee(pointer) : NULL;
  return pointee ? pointing_to(writer, pointee, false) : new_guess(writer, (struct guess){0});
}

static struct guess *known_guess(const struct map *guesses, LLVMValueRef value) {
  struct guess *guess = (void *)(uintptr_t)map_get(guesses, (uintptr_t)value);
  return guess ? root(guess) : NULL;
}

bool guess_exists(const struct writer *writer, LLVMValueRef value) {
  return known_guess(&writer->found.guesses, value) != NULL;
}

void guess_integer_sampler(struct writer *writer, LLVMValueRef value) {
  struct guess *guess = guess_handle(writer, (struct handle_type){SpvOpTypeSampler});
  if (LLVMIsAAllocaInst(value))
    guess = new_guess(writer, (struct guess){.kind = GUESS_POINTER, .inner = guess});
  writer_remember(writer, &writer->found.guesses, value, (uintptr_t)guess);
}

struct guess *guess_of(struct writer *writer, LLVMValueRef value) {
  if (LLVMIsNull(value) || LLVMIsUndef(value)) // shared by unrelated uses
    return guess_for_type(writer, LLVMTypeOf(value));
  struct guess *guess = known_guess(&writer->found.guesses, value);
  if (guess)
    return guess;
  const LLVMOpcode opcode = ir_opcode(value);
  if (opcode == LLVMAlloca)
    guess = pointing_to(writer, LLVMGetAllocatedType(value), false);
  else if (writer_is_pipe_storage(value))
    guess = guess_handle(writer, (struct handle_type){SpvOpTypePipeStorage});
  else if (LLVMIsAGlobalVariable(value) || (LLVMIsAFunction(value) && !ir_is_block_body(value)))
    guess = pointing_to(writer, LLVMGlobalGetValueType(value), false);
  else if (opcode == LLVMGetElementPtr && !ir_counts_bytes(value))
    guess = pointing_to(writer, ir_indexed_type(value), LLVMGetNumOperands(value) > 2);
  else if (opcode == LLVMAddrSpaceCast && !llvm_pointee(LLVMTypeOf(value)))
    guess = guess_of(writer, LLVMGetOperand(value, 0));
  else
    guess = guess_for_type(writer, LLVMTypeOf(value));
  writer_remember(writer, &writer->found.guesses, value, (uintptr_t)guess);
  return guess;
}

struct guess *guess_of_result(struct writer *writer, LLVMValueRef function) {
  struct guess *guess = known_guess(&writer->found.result_guesses, function);
  if (!guess) {
    guess = guess_for_type(writer, LLVMGetReturnType(LLVMGlobalGetValueType(function)));
    writer_remember(writer, &writer->found.result_guesses, function, (uintptr_t)guess);
  }
  return guess;
}

static bool leads_to(struct guess *guess, const struct guess *sought) {
  for (unsigned depth = 0; depth < POINTER_DEPTH_LIMIT; depth++) {
    if (guess == sought)
      return true;
    if (guess->kind != GUESS_POINTER)
      return false;
    guess = root(guess->inner);
  }
  return true;
}

void guess_unify(struct guess *first, struct guess *second) {
  first = root(first);
  second = root(second);
  if (first == second || first->kind == GUESS_SEALED || second->kind == GUESS_SEALED)
    return;
  if (first->kind == GUESS_UNKNOWN || second->kind == GUESS_UNKNOWN) {
    struct guess *unknown = first->kind == GUESS_UNKNOWN ? first : second;
    struct guess *other = unknown == first ? second : first;
    if (!leads_to(other, unknown))
      unknown->merged_into = other;
  } else if (first->kind == GUESS_POINTER && second->kind == GUESS_POINTER) {
    guess_unify(first->inner, second->inner);
  } else if (first->kind == GUESS_HANDLE && second->kind == GUESS_HANDLE &&
             first->handle->opcode == second->handle->opcode) {
    if (first->handle->access_unknown)
      first->merged_into = second;
    else if (second->handle->access_unknown)
      second->merged_into = first;
  }
}

void guess_access(struct writer *writer, LLVMValueRef pointer, LLVMTypeRef type,
                  LLVMValueRef value) {
  struct guess *guess = guess_of(writer, pointer);
  const bool holds_pointer = value && ir_type_is(type, LLVMPointerTypeKind);
  if (holds_pointer && guess->kind == GUESS_POINTER)
    guess_unify(guess->inner, guess_of(writer, value));
  else if (holds_pointer && guess->kind == GUESS_UNKNOWN)
    guess_unify(guess,
                new_guess(writer, (struct guess){.kind = GUESS_POINTER,
                                                 .inner = guess_of(writer, value),
                                                 .space = LLVMGetPointerAddressSpace(type)}));
  else if (guess->kind == GUESS_UNKNOWN)
    guess_unify(guess, pointing_to(writer, type, false));
}

static spirv_id guessed_type(struct writer *writer, struct guess *guess, unsigned space,
                             unsigned depth);

static spirv_id guessed_pointee(struct writer *writer, struct guess *guess, unsigned depth) {
  if (guess->kind == GUESS_TYPE)
    return writer_type(writer, guess->type);
  if (guess->kind == GUESS_POINTER && depth < POINTER_DEPTH_LIMIT)
    return guessed_type(writer, root(guess->inner), guess->space, depth + 1);
  return spirv_type_int(writer->builder, 8);
}

static spirv_id guessed_type(struct writer *writer, struct guess *guess, unsigned space,
                             unsigned depth) {
  if (guess->kind == GUESS_HANDLE)
    return writer_handle_type(writer, guess->handle);
  return writer_pointer_type(writer, space, guessed_pointee(writer, guess, depth));
}

spirv_id writer_value_type(struct writer *writer, LLVMValueRef value) {
  LLVMTypeRef type = LLVMTypeOf(value);
  if (ir_type_is(type, LLVMPointerTypeKind))
    return guessed_type(writer, guess_of(writer, value), LLVMGetPointerAddressSpace(type), 0);
  struct guess *sampler = known_guess(&writer->found.guesses, value);
  return sampler ? guessed_type(writer, sampler, 0, 0) : writer_type(writer, type);
}

spirv_id writer_return_type(struct writer *writer, LLVMValueRef function) {
  LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
  if (!ir_type_is(type, LLVMPointerTypeKind))
    return writer_type(writer, type);
  return guessed_type(writer, guess_of_result(writer, function), LLVMGetPointerAddressSpace(type),
                      0);
}

spirv_id writer_contents_type(struct writer *writer, LLVMValueRef variable) {
  return guessed_pointee(writer, guess_of(writer, variable), 0);
}
