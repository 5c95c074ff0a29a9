// Calls: to the program's own functions, and to the file that writes each family of builtins.
#include "translator/extensions/extensions.h"
#include "translator/to_spirv/pointers.h"

#include <spirv/unified1/OpenCL.std.h>

LLVMValueRef call_argument(const struct llvm_call *call, unsigned index) {
  if (index >= call->count)
    writer_refuse(call->writer, "InvalidFunctionCall: %s needs more than %u arguments",
                  call->callee->name, call->count);
  return LLVMGetOperand(call->instruction, call->first + index);
}

spirv_id call_value(const struct llvm_call *call, unsigned index) {
  return writer_value(call->writer, call_argument(call, index));
}

uint32_t call_literal(const struct llvm_call *call, unsigned index) {
  uint64_t literal;
  if (!ir_integer(call_argument(call, index), &literal))
    writer_refuse(call->writer,
                  "InvalidFunctionCall: argument %u of %s must be an integer constant", index + 1,
                  call->callee->name);
  return (uint32_t)literal;
}

const struct mangled_type *call_mangled(const struct llvm_call *call, unsigned index) {
  static const struct mangled_type unknown;
  const struct demangled *signature = call->callee->signature;
  return index < signature->parameter_count ? &signature->parameters[index] : &unknown;
}

enum number_kind call_number_kind(const struct llvm_call *call, unsigned index) {
  return callee_number_kind(call_mangled(call, index), LLVMTypeOf(call_argument(call, index)));
}

spirv_id call_pointee(const struct llvm_call *call, unsigned index) {
  struct writer *writer = call->writer;
  const struct mangled_type *mangled = call_mangled(call, index);
  if (mangled->pointers != 1 || mangled->bits < 8) {
    const spirv_id type = writer_value_type(writer, call_argument(call, index));
    writer_storage(writer, type); // refuses anything but a pointer
    return writer_contents_type(writer, call_argument(call, index));
  }
  const spirv_id scalar = mangled->base == MANGLED_FLOAT
                              ? spirv_type_float(writer->builder, mangled->bits)
                              : spirv_type_int(writer->builder, mangled->bits);
  return mangled->components ? spirv_type_vector(writer->builder, scalar, mangled->components)
                             : scalar;
}

spirv_id call_type(const struct llvm_call *call) {
  return call->first ? writer_type(call->writer, call->result)
                     : writer_value_type(call->writer, call->instruction);
}

// SPIR 1.2 keeps a sampler as an i32, perhaps in a constant variable.
static LLVMValueRef loaded_constant(LLVMValueRef value) {
  LLVMValueRef variable = LLVMIsALoadInst(value)
                              ? LLVMIsAGlobalVariable(ir_strip_casts(LLVMGetOperand(value, 0)))
                              : NULL;
  return variable && LLVMIsGlobalConstant(variable) && LLVMGetInitializer(variable)
             ? LLVMGetInitializer(variable)
             : value;
}

spirv_id call_handle(const struct llvm_call *call, unsigned index, SpvOp kind) {
  struct writer *writer = call->writer;
  LLVMValueRef argument = loaded_constant(call_argument(call, index));
  if (LLVMIsAConstant(argument) && !handle_type_has_access(kind))
    return writer_value_as(writer, argument,
                           writer_handle_type(writer, &(struct handle_type){kind}));
  const spirv_id value = writer_value(writer, argument);
  if (writer_kind(writer, writer_type_of(writer, value)) != kind)
    writer_refuse(writer, "InvalidFunctionCall: argument %u of %s must be an %s", index + 1,
                  call->callee->name, spirv_opcode_name(kind));
  return value;
}

spirv_id call_handle_pointer(const struct llvm_call *call, unsigned index, SpvOp kind) {
  return writer_typed_pointer_to(call->writer, call_argument(call, index),
                                 writer_handle_type(call->writer, &(struct handle_type){kind}));
}

spirv_id writer_call_function(struct writer *writer, LLVMValueRef call, LLVMValueRef function) {
  const unsigned count = LLVMGetNumArgOperands(call);
  if (count != LLVMCountParams(function))
    writer_refuse(writer,
                  "UnsupportedVarArgFunction: %s has %u parameters and is given %u arguments",
                  ir_name(function), LLVMCountParams(function), count);
  const spirv_id type = writer_function(writer, function)->type;
  const size_t mark = spirv_mark(writer->builder);
  spirv_push(writer->builder, writer_use_function(writer, function));
  for (unsigned i = 0; i < count; i++)
    spirv_push(writer->builder,
               writer_value_as(writer, LLVMGetOperand(call, i), writer_word(writer, type, i + 1)));
  const spirv_id result =
      spirv_emit_pushed(writer->builder, SpvOpFunctionCall, writer_word(writer, type, 0), mark);
  extensions_write_call_aliasing(writer, call, result);
  if (ir_is_pointer(call) || ir_type_is(LLVMTypeOf(call), LLVMVoidTypeKind))
    return result;
  return writer_cast(writer, result, writer_type(writer, LLVMTypeOf(call)));
}

static spirv_id write_plain(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const struct builtin *builtin = call->callee->builtin;
  const size_t mark = spirv_mark(writer->builder);
  if (builtin->scope != BUILTIN_NO_SCOPE)
    spirv_push(writer->builder, spirv_constant_u32(writer->builder, builtin->scope));
  if (builtin->family == BUILTIN_GROUP && builtin->variant != BUILTIN_NO_OPERATION)
    spirv_push(writer->builder, builtin->variant);
  return call_write_instruction(call, builtin->code, mark);
}

static spirv_id (*const family_writers[])(const struct llvm_call *call) = {
    [BUILTIN_EXTENDED] = call_write_extended,
    [BUILTIN_VECTOR_MEMORY] = call_write_vector_memory,

    [BUILTIN_PLAIN] = write_plain,
    [BUILTIN_RELATIONAL] = write_plain,
    [BUILTIN_ANY_ALL] = call_write_any_all,
    [BUILTIN_BARRIER] = call_write_barrier,
    [BUILTIN_FENCE] = call_write_fence,
    [BUILTIN_ATOMIC_LEGACY] = call_write_legacy_atomic,
    [BUILTIN_ATOMIC] = call_write_atomic,
    [BUILTIN_GROUP] = write_plain,
    [BUILTIN_ASYNC_COPY] = call_write_async_copy,
    [BUILTIN_PIPE] = write_plain,
    [BUILTIN_ADDRESS_SPACE] = call_write_address_space,
    [BUILTIN_IMAGE_READ] = call_write_image_read,
    [BUILTIN_IMAGE_WRITE] = call_write_image_write,
    [BUILTIN_IMAGE_QUERY] = call_write_image_query,
    [BUILTIN_NDRANGE] = call_write_ndrange,
    [BUILTIN_ENQUEUE] = call_write_enqueue,
    [BUILTIN_DOT_PRODUCT] = call_write_dot_product,
};

static spirv_id write_sampler(const struct llvm_call *call) {
  uint64_t bits;
  if (!ir_integer(loaded_constant(call_argument(call, 0)), &bits))
    writer_refuse(call->writer, "a sampler's initializer must be a constant");
  return writer_sampler_constant(call->writer, bits);
}

static spirv_id write_builtin(const struct llvm_call *call) {
  switch (call->callee->kind) {
  case CALLEE_INTRINSIC: return call_write_intrinsic(call);
  case CALLEE_EXTENSION: return call->callee->extension->write(call);
  case CALLEE_CONVERSION: return call_write_conversion(call);
  case CALLEE_SAMPLER: return write_sampler(call);
  case CALLEE_INSTRUCTION: return call_write_spirv(call);
  case CALLEE_EXTENDED: return call_write_extended(call);
  case CALLEE_VARIABLE: return call_write_variable(call);
  default: return family_writers[call->callee->builtin->family](call);
  }
}

static void require_standard_types(const struct llvm_call *call) {
  for (unsigned i = 0; i <= call->count; i++) {
    LLVMTypeRef type = i < call->count ? LLVMTypeOf(call_argument(call, i)) : call->result;
    if (!target_has_type(&call->writer->target, type))
      writer_refuse(call->writer, "InvalidFunctionCall: %s cannot take or give %s",
                    call->callee->name, ir_describe_type(call->writer->arena, type));
  }
}

// LLVM's verifier has checked an intrinsic. spirv-val has no rules for the extensions' calls, and
// only a shader's for matrices. OpenCL.std's nan has no wider form that could make a bfloat.
static bool needs_validator(const struct llvm_call *call) {
  const struct callee *callee = call->callee;
  if (callee->kind == CALLEE_INTRINSIC || callee->kind == CALLEE_EXTENSION ||
      (callee->kind == CALLEE_EXTENDED && callee->code == OpenCLstd_Nan &&
       ir_is_bfloat(call->result)))
    return false;
  for (unsigned i = 0; i < call->count; i++)
    if (extensions_is_matrix(LLVMTypeOf(call_argument(call, i))))
      return false;
  return !extensions_is_matrix(call->result);
}

spirv_id writer_call(struct writer *writer, LLVMValueRef instruction) {
  LLVMValueRef function = ir_called_function(instruction);
  if (LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
    return extensions_write_assembly_call(writer, instruction);
  if (extensions_is_indirect_call(writer, instruction, function))
    return extensions_write_indirect_call(writer, instruction);
  const struct callee *callee = callee_of(writer, function);
  if (callee->kind == CALLEE_FUNCTION)
    return writer_call_function(writer, instruction, function);

  struct llvm_call call = {
      writer, instruction, callee, 0, LLVMGetNumArgOperands(instruction), LLVMTypeOf(instruction)};
  if (callee->kind != CALLEE_INTRINSIC)
    require_standard_types(&call);
  if (needs_validator(&call))
    call_sample(&call);
  if (!callee->stored_result || !call.count)
    return write_builtin(&call);
  call.first = 1;
  call.count--;
  call.result = callee->stored_result;
  const spirv_id result = write_builtin(&call);
  const spirv_id place =
      writer_writable(writer, LLVMGetOperand(instruction, 0), writer_type_of(writer, result));
  return writer_emit_2(writer, SpvOpStore, 0, place, result);
}
