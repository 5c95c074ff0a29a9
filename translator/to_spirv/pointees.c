// Guesses what each pointer points to, from all that the module says of it and does with it. In IR
// without target extension types a pointer may also turn out to be a handle, and in SPIR 1.2 an i32
// may be a sampler.
#include "translator/to_spirv/callee.h"
#include "translator/to_spirv/guesses.h"
#include "translator/to_spirv/intrinsic_table.h"

#include <stdlib.h>
#include <string.h>

static void note_same(struct writer *writer, LLVMValueRef first, LLVMValueRef second) {
  if (ir_is_pointer(first) && ir_is_pointer(second))
    guess_unify(guess_of(writer, first), guess_of(writer, second));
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
  if (LLVMIsAConstant(value) || depth > SPIRV_NESTING_LIMIT || guess_exists(writer, value))
    return;
  guess_integer_sampler(writer, value);
  if (LLVMIsAArgument(value)) {
    LLVMValueRef function = LLVMGetParamParent(value);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
      if (LLVMGetParam(function, i) == value)
        note_sampler_sources(writer, function, i, depth);
  } else if (LLVMIsALoadInst(value) && LLVMIsAAllocaInst(LLVMGetOperand(value, 0))) {
    LLVMValueRef variable = LLVMGetOperand(value, 0);
    guess_integer_sampler(writer, variable);
    note_sampler_sources(writer, variable, 0, depth);
  } else if (LLVMIsAPHINode(value) || LLVMIsASelectInst(value)) {
    for (int i = LLVMIsASelectInst(value) != NULL; i < LLVMGetNumOperands(value); i++)
      note_integer_sampler(writer, LLVMGetOperand(value, i), depth + 1);
  }
}

static void note_handle(struct writer *writer, LLVMValueRef value, struct handle_type handle) {
  if (ir_is_pointer(value))
    guess_unify(guess_of(writer, value), guess_handle(writer, handle));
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
    guess_access(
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
  const char *name = spelling;
  if (!text_skip(&name, "unsigned "))
    text_skip(&name, "u");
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

static SpvAccessQualifier access_named(const char *name) {
  if (strcmp(name, "write_only") == 0)
    return SpvAccessQualifierWriteOnly;
  return strcmp(name, "read_write") == 0 ? SpvAccessQualifierReadWrite : SpvAccessQualifierReadOnly;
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

      handle.fields[HANDLE_ACCESS] = access_named(ir_list_string(writer->arena, accesses, i));
      handle.access_unknown = false;
      note_handle(writer, parameter, handle);
    } else if (ir_is_pointer(parameter)) {
      LLVMTypeRef pointee = spelled_pointee(writer, spelling);
      if (pointee)
        guess_access(writer, parameter, pointee, NULL);
    }
  }
}

static void note_parameters(struct writer *writer, LLVMValueRef function) {
  struct demangled signature;
  demangle(ir_name(function), &signature);
  const unsigned count = LLVMCountParams(function);
  for (unsigned i = 0; i < count; i++) {
    LLVMTypeRef passed = ir_passed_type(function, i);
    if (passed)
      guess_access(writer, LLVMGetParam(function, i), passed, NULL);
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
  for (int i = CALLEE_RESULT; i < (int)LLVMGetNumArgOperands(call); i++) {
    struct handle_type handle = {callee_handle_at(opcode, i == CALLEE_RESULT ? i : i + skipped)};
    if (handle.opcode == SpvOpTypePipe) {
      handle.fields[HANDLE_ACCESS] = writes;
      handle.access_unknown = !reads && !writes;
    }
    if (handle.opcode)
      note_handle(writer, i == CALLEE_RESULT ? call : LLVMGetOperand(call, i), handle);
  }
}

static void note_call(struct writer *writer, LLVMValueRef call) {
  LLVMValueRef function = ir_called_function(call);
  if (!function) {
    guess_access(writer, LLVMGetCalledValue(call), LLVMGetCalledFunctionType(call), NULL);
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
      guess_unify(guess_of_result(writer, function), guess_of(writer, call));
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
  case LLVMLoad: guess_access(writer, first, LLVMTypeOf(instruction), instruction); break;
  case LLVMStore:
    guess_access(writer, LLVMGetOperand(instruction, 1), LLVMTypeOf(first), first);
    break;
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg: guess_access(writer, first, ir_operand_type(instruction, 1), NULL); break;
  case LLVMGetElementPtr:
    if (count == 2 && ir_type_is(LLVMGetGEPSourceElementType(instruction), LLVMPointerTypeKind))
      note_same(writer, first, instruction);
    else if (!ir_counts_bytes(instruction))
      guess_access(writer, first, LLVMGetGEPSourceElementType(instruction), NULL);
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
      guess_unify(guess_of_result(writer, function), guess_of(writer, first));
    break;
  case LLVMCall: note_call(writer, instruction); break;
  default: break;
  }
}

void writer_guess_pointees(struct writer *writer) {
  IR_GLOBALS (variable, writer->module) {
    LLVMValueRef initializer = LLVMGetInitializer(variable);
    if (initializer && ir_is_pointer(initializer))
      guess_access(writer, variable, LLVMTypeOf(initializer), initializer);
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
