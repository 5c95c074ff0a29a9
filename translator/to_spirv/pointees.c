// Guesses what each pointer points to, by unification over the whole module. A constraint that
// disagrees with the earlier ones is dropped, and becomes a cast. In IR without target extension
// types a pointer may also turn out to be a handle, and in SPIR 1.2 an i32 may be a sampler.
#include "translator/to_spirv/callee.h"
#include "translator/to_spirv/intrinsic_table.h"
#include "translator/to_spirv/pipe_storage.h"

#include <stdlib.h>
#include <string.h>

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

static struct guess *handle_guess(struct writer *writer, struct handle_type handle) {
  return new_guess(writer,
                   (struct guess){.kind = GUESS_HANDLE,
                                  .handle = arena_copy(writer->arena, &handle, sizeof handle)});
}

static struct guess *guess_for_type(struct writer *writer, LLVMTypeRef pointer);

// For a pointer to `type`. The pointers in an aggregate have fixed types, so they are sealed.
static struct guess *pointing_to(struct writer *writer, LLVMTypeRef type, bool is_member) {
  struct handle_type handle;
  if (writer_names_handle(type, &handle))
    return handle_guess(writer, handle);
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

static struct guess *known_guess(const struct writer *writer, uintptr_t key) {
  struct guess *guess = (void *)(uintptr_t)map_get(&writer->pointees, key);
  return guess ? root(guess) : NULL;
}

static struct guess *keep(struct writer *writer, uintptr_t key, struct guess *guess) {
  *map_slot(writer->arena, &writer->pointees, key) = (uintptr_t)guess;
  return guess;
}

// A getelementptr by bytes says nothing of what is there.
static bool counts_bytes(LLVMValueRef address) {
  return ir_integer_bits(LLVMGetGEPSourceElementType(address)) == 8 &&
         !ir_components(LLVMGetGEPSourceElementType(address));
}

static struct guess *guess_of(struct writer *writer, LLVMValueRef value) {
  if (LLVMIsNull(value) || LLVMIsUndef(value)) // shared by unrelated uses
    return guess_for_type(writer, LLVMTypeOf(value));
  struct guess *guess = known_guess(writer, (uintptr_t)value);
  if (guess)
    return guess;
  const LLVMOpcode opcode = ir_opcode(value);
  if (opcode == LLVMAlloca)
    guess = pointing_to(writer, LLVMGetAllocatedType(value), false);
  else if (writer_is_pipe_storage(value))
    guess = handle_guess(writer, (struct handle_type){SpvOpTypePipeStorage});
  else if (LLVMIsAGlobalVariable(value) ||
           (LLVMIsAFunction(value) && !strstr(ir_name(value), "_block_invoke")))
    guess = pointing_to(writer, LLVMGlobalGetValueType(value), false);
  else if (opcode == LLVMGetElementPtr && !counts_bytes(value))
    guess = pointing_to(writer, ir_indexed_type(value), LLVMGetNumOperands(value) > 2);
  else if (opcode == LLVMAddrSpaceCast && !llvm_pointee(LLVMTypeOf(value)))
    guess = guess_of(writer, LLVMGetOperand(value, 0));
  else
    guess = guess_for_type(writer, LLVMTypeOf(value));
  return keep(writer, (uintptr_t)value, guess);
}

// A function's result is kept under the odd address just after the function's own.
static struct guess *result_guess(struct writer *writer, LLVMValueRef function) {
  const uintptr_t key = (uintptr_t)function + 1;
  struct guess *guess = known_guess(writer, key);
  return guess ? guess
               : keep(writer, key,
                      guess_for_type(writer, LLVMGetReturnType(LLVMGlobalGetValueType(function))));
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

static void unify(struct guess *first, struct guess *second) {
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
    unify(first->inner, second->inner);
  } else if (first->kind == GUESS_HANDLE && second->kind == GUESS_HANDLE &&
             first->handle->opcode == second->handle->opcode) {
    if (first->handle->access_unknown)
      first->merged_into = second;
    else if (second->handle->access_unknown)
      second->merged_into = first;
  }
}

// `pointer` points to a value of that type, which is `value` if that is a pointer.
static void note_access(struct writer *writer, LLVMValueRef pointer, LLVMTypeRef type,
                        LLVMValueRef value) {
  struct guess *guess = guess_of(writer, pointer);
  const bool holds_pointer = value && ir_type_is(type, LLVMPointerTypeKind);
  if (holds_pointer && guess->kind == GUESS_POINTER)
    unify(guess->inner, guess_of(writer, value));
  else if (holds_pointer && guess->kind == GUESS_UNKNOWN)
    unify(guess, new_guess(writer, (struct guess){.kind = GUESS_POINTER,
                                                  .inner = guess_of(writer, value),
                                                  .space = LLVMGetPointerAddressSpace(type)}));
  else if (guess->kind == GUESS_UNKNOWN)
    unify(guess, pointing_to(writer, type, false));
}

static void note_same(struct writer *writer, LLVMValueRef first, LLVMValueRef second) {
  if (ir_is_pointer(first) && ir_is_pointer(second))
    unify(guess_of(writer, first), guess_of(writer, second));
}

static LLVMTypeRef number_type(struct writer *writer, bool is_float, unsigned bits,
                               unsigned components) {
  LLVMTypeRef scalar = !is_float    ? LLVMIntTypeInContext(writer->context, bits)
                       : bits == 16 ? LLVMHalfTypeInContext(writer->context)
                       : bits == 32 ? LLVMFloatTypeInContext(writer->context)
                                    : LLVMDoubleTypeInContext(writer->context);
  LLVMTypeRef type = components ? LLVMVectorType(scalar, components) : scalar;
  return target_has_type(&writer->target, type) ? type : scalar;
}

static void note_integer_sampler(struct writer *writer, LLVMValueRef value, unsigned depth);

static void note_sampler_sources(struct writer *writer, LLVMValueRef holder, unsigned index,
                                 unsigned depth) {
  IR_USES (use, holder) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAStoreInst(user) || (LLVMIsACallInst(user) && index < LLVMGetNumArgOperands(user)))
      note_integer_sampler(writer, LLVMGetOperand(user, index), depth + 1);
  }
}

// Follows an i32 back through parameters and variables.
static void note_integer_sampler(struct writer *writer, LLVMValueRef value, unsigned depth) {
  if (LLVMIsAConstant(value) || depth > SPIRV_NESTING_LIMIT ||
      known_guess(writer, (uintptr_t)value))
    return;
  struct guess *sampler = handle_guess(writer, (struct handle_type){SpvOpTypeSampler});
  keep(writer, (uintptr_t)value, sampler);
  if (LLVMIsAArgument(value)) {
    LLVMValueRef function = LLVMGetParamParent(value);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
      if (LLVMGetParam(function, i) == value)
        note_sampler_sources(writer, function, i, depth);
  } else if (LLVMIsALoadInst(value) && LLVMIsAAllocaInst(LLVMGetOperand(value, 0))) {
    LLVMValueRef variable = LLVMGetOperand(value, 0);
    keep(writer, (uintptr_t)variable,
         new_guess(writer, (struct guess){.kind = GUESS_POINTER, .inner = sampler}));
    note_sampler_sources(writer, variable, 0, depth);
  } else if (LLVMIsAPHINode(value) || LLVMIsASelectInst(value)) {
    for (int i = LLVMIsASelectInst(value) != NULL; i < LLVMGetNumOperands(value); i++)
      note_integer_sampler(writer, LLVMGetOperand(value, i), depth + 1);
  }
}

static void note_handle(struct writer *writer, LLVMValueRef value, struct handle_type handle) {
  if (ir_is_pointer(value))
    unify(guess_of(writer, value), handle_guess(writer, handle));
  else if (handle.opcode == SpvOpTypeSampler && ir_integer_bits(LLVMTypeOf(value)))
    note_integer_sampler(writer, value, 0);
}

static void note_mangled(struct writer *writer, LLVMValueRef value,
                         const struct mangled_type *mangled) {
  struct handle_type handle;
  if (mangled->base == MANGLED_NAMED) {
    if (!handle_type_parse(mangled->name, mangled->name_length, &handle))
      return;
    // SPIR 2.0 and SPIR-V friendly IR mangle a handle as a pointer to it.
    if (!mangled->pointers || handle_type_has_access(handle.opcode) ||
        (mangled->pointers == 1 && *mangled->name == '_' && handle.opcode != SpvOpTypeEvent &&
         handle.opcode != SpvOpTypeDeviceEvent))
      note_handle(writer, value, handle);
  } else if (mangled->pointers == 1 && mangled->bits >= 8 && ir_is_pointer(value)) {
    note_access(
        writer, value,
        number_type(writer, mangled->base == MANGLED_FLOAT, mangled->bits, mangled->components),
        NULL);
  }
}

// The type that "float4*" or "struct point*" points to, or NULL.
static LLVMTypeRef spelled_pointee(struct writer *writer, const char *spelling) {
  static const struct {
    const char *name;
    bool is_float;
    unsigned bits;
  } scalars[] = {{"char", false, 8}, {"short", false, 16}, {"int", false, 32},  {"long", false, 64},
                 {"half", true, 16}, {"float", true, 32},  {"double", true, 64}};
  const size_t length = strcspn(spelling, "*");
  if (!spelling[length] || spelling[length + 1])
    return NULL;
  const char *name = spelling + (ir_starts_with(spelling, "unsigned ") ? 9 : *spelling == 'u');
  for (size_t i = 0; i < COUNT_OF(scalars); i++) {
    if (!ir_starts_with(name, scalars[i].name))
      continue;
    const char *rest = name + strlen(scalars[i].name), *attribute = strstr(rest, "vector_type(");
    char *end;
    const unsigned components =
        (unsigned)strtoul(attribute ? strchr(attribute, '(') + 1 : rest, &end, 10);
    if (attribute || *end == '*')
      return number_type(writer, scalars[i].is_float, scalars[i].bits, components);
  }
  const size_t tag = ir_starts_with(spelling, "struct ") ? strlen("struct ") : 0;
  return LLVMGetTypeByName2(writer->context, arena_format(writer->arena, "struct.%.*s",
                                                          (int)(length - tag), spelling + tag));
}

static void note_kernel_metadata(struct writer *writer, LLVMValueRef function) {
  struct ir_list types = writer_kernel_list(writer, function, "kernel_arg_base_type");
  if (!types.count)
    types = writer_kernel_list(writer, function, "kernel_arg_type");
  if (!types.count)
    return;
  const struct ir_list accesses = writer_kernel_list(writer, function, "kernel_arg_access_qual");
  const struct ir_list qualifiers = writer_kernel_list(writer, function, "kernel_arg_type_qual");
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    LLVMValueRef parameter = LLVMGetParam(function, i);
    const char *spelling = ir_list_string(writer->arena, types, i);
    struct handle_type handle = {SpvOpTypePipe};
    if (strstr(ir_list_string(writer->arena, qualifiers, i), "pipe") ||
        handle_type_parse(spelling, strlen(spelling), &handle)) {
      const char *access = ir_list_string(writer->arena, accesses, i);
      handle.fields[HANDLE_ACCESS] = strcmp(access, "write_only") == 0 ? SpvAccessQualifierWriteOnly
                                     : strcmp(access, "read_write") == 0
                                         ? SpvAccessQualifierReadWrite
                                         : SpvAccessQualifierReadOnly;
      handle.access_unknown = false;
      note_handle(writer, parameter, handle);
    } else if (ir_is_pointer(parameter)) {
      LLVMTypeRef pointee = spelled_pointee(writer, spelling);
      if (pointee)
        note_access(writer, parameter, pointee, NULL);
    }
  }
}

static void note_parameters(struct writer *writer, LLVMValueRef function) {
  struct demangled signature;
  demangle(ir_name(function), &signature);
  const unsigned count = LLVMCountParams(function);
  for (unsigned i = 0; i < count; i++) {
    LLVMAttributeRef typed = llvm_attribute(function, i + 1, "byval");
    typed = typed ? typed : llvm_attribute(function, i + 1, "sret");
    if (typed)
      note_access(writer, LLVMGetParam(function, i), LLVMGetTypeAttributeValue(typed), NULL);
  }
  note_kernel_metadata(writer, function);
  for (unsigned i = 0; i < count && count == signature.parameter_count; i++)
    note_mangled(writer, LLVMGetParam(function, i), &signature.parameters[i]);
}

static void note_handle_operands(struct writer *writer, LLVMValueRef call,
                                 const struct callee *callee) {
  const SpvOp opcode = callee->code;
  const int skipped = callee->builtin && callee->builtin->scope != BUILTIN_NO_SCOPE;
  const bool writes = strstr(spirv_opcode_name(opcode), "Write") || strstr(callee->name, "_wo");
  const bool reads = strstr(spirv_opcode_name(opcode), "Read") || strstr(callee->name, "_ro");
  for (int i = -1; i < (int)LLVMGetNumArgOperands(call); i++) {
    struct handle_type handle = {callee_handle_at(opcode, i < 0 ? i : i + skipped)};
    if (handle.opcode == SpvOpTypePipe) {
      handle.fields[HANDLE_ACCESS] = writes;
      handle.access_unknown = !reads && !writes;
    }
    if (handle.opcode)
      note_handle(writer, i < 0 ? call : LLVMGetOperand(call, i), handle);
  }
}

static void note_call(struct writer *writer, LLVMValueRef call) {
  LLVMValueRef function = ir_called_function(call);
  if (!function) {
    note_access(writer, LLVMGetCalledValue(call), LLVMGetCalledFunctionType(call), NULL);
    return;
  }
  const struct callee *callee = callee_of(writer, function);
  if (ir_starts_with(callee->name, "llvm.ptr.annotation"))
    note_same(writer, call, LLVMGetOperand(call, 0));
  const unsigned count = LLVMGetNumArgOperands(call);
  if (callee->kind == CALLEE_FUNCTION) {
    for (unsigned i = 0; i < count && i < LLVMCountParams(function); i++)
      note_same(writer, LLVMGetParam(function, i), LLVMGetOperand(call, i));
    if (ir_is_pointer(call))
      unify(result_guess(writer, function), guess_of(writer, call));
    return;
  }
  for (unsigned i = 0; i < count && count == callee->signature->parameter_count; i++)
    note_mangled(writer, LLVMGetOperand(call, i), &callee->signature->parameters[i]);
  if (callee->intrinsic && callee->intrinsic->form == INTRINSIC_COPY && count > 1)
    note_same(writer, LLVMGetOperand(call, 0), LLVMGetOperand(call, 1));
  else if (callee->intrinsic && callee->intrinsic->form == INTRINSIC_PASSED && count)
    note_same(writer, call, LLVMGetOperand(call, 0));
  else if (callee->kind == CALLEE_SAMPLER)
    note_handle(writer, call, (struct handle_type){SpvOpTypeSampler});
  else if (callee->kind == CALLEE_INSTRUCTION ||
           (callee->kind == CALLEE_OPENCL && callee->builtin->family > BUILTIN_VARIABLE))
    note_handle_operands(writer, call, callee);
}

static void note_instruction(struct writer *writer, LLVMValueRef function,
                             LLVMValueRef instruction) {
  const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  const int count = LLVMGetNumOperands(instruction);
  LLVMValueRef first = count ? LLVMGetOperand(instruction, 0) : NULL;
  switch (opcode) {
  case LLVMLoad: note_access(writer, first, LLVMTypeOf(instruction), instruction); break;
  case LLVMStore:
    note_access(writer, LLVMGetOperand(instruction, 1), LLVMTypeOf(first), first);
    break;
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg: note_access(writer, first, ir_operand_type(instruction, 1), NULL); break;
  case LLVMGetElementPtr:
    if (count == 2 && ir_type_is(LLVMGetGEPSourceElementType(instruction), LLVMPointerTypeKind))
      note_same(writer, first, instruction);
    else if (!counts_bytes(instruction))
      note_access(writer, first, LLVMGetGEPSourceElementType(instruction), NULL);
    break;
  case LLVMAddrSpaceCast: guess_of(writer, instruction); break; // so that no chain is long
  case LLVMICmp: note_same(writer, first, LLVMGetOperand(instruction, 1)); break;
  case LLVMPHI:
  case LLVMSelect:
    for (int i = 0; i < count && ir_is_pointer(instruction); i++)
      note_same(writer, instruction, LLVMGetOperand(instruction, i));
    break;
  case LLVMRet:
    if (first && ir_is_pointer(first))
      unify(result_guess(writer, function), guess_of(writer, first));
    break;
  case LLVMCall: note_call(writer, instruction); break;
  default: break;
  }
}

void writer_guess_pointees(struct writer *writer) {
  IR_GLOBALS (variable, writer->module) {
    LLVMValueRef initializer = LLVMGetInitializer(variable);
    if (initializer && ir_is_pointer(initializer))
      note_access(writer, variable, LLVMTypeOf(initializer), initializer);
  }
  IR_FUNCTIONS (function, writer->module) {
    if (callee_of(writer, function)->kind == CALLEE_FUNCTION)
      note_parameters(writer, function);
  }
  IR_FUNCTIONS (function, writer->module) {
    IR_BLOCKS (block, function) {
      IR_INSTRUCTIONS (instruction, block) {
        note_instruction(writer, function, instruction);
      }
    }
  }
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
  struct guess *sampler = known_guess(writer, (uintptr_t)value);
  return sampler ? guessed_type(writer, sampler, 0, 0) : writer_type(writer, type);
}

spirv_id writer_return_type(struct writer *writer, LLVMValueRef function) {
  LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
  if (!ir_type_is(type, LLVMPointerTypeKind))
    return writer_type(writer, type);
  return guessed_type(writer, result_guess(writer, function), LLVMGetPointerAddressSpace(type), 0);
}

spirv_id writer_contents_type(struct writer *writer, LLVMValueRef variable) {
  return guessed_pointee(writer, guess_of(writer, variable), 0);
}
