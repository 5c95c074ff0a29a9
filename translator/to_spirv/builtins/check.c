// A module may declare a builtin with any types, and only some of them make a valid instruction.
// SPIRV-Tools knows which, but takes several times as long over a module as translating it does. So
// it is shown one call of each form, with undefined operands, in a small module of their own.
#include "translator/to_spirv/callee.h"

#include "spirv/read.h"
#include "spirv/validate.h"

#include <string.h>

// What decides whether an argument is valid, besides its LLVM type: the value of a constant that
// may be a mask, a scope or an ordering, or the handle that a pointer stands for.
static uint64_t argument_form(struct writer *writer, LLVMValueRef argument) {
  uint64_t constant;
  if (ir_integer(argument, &constant) && ir_integer_bits(LLVMTypeOf(argument)) == 32)
    return ~constant;
  const spirv_id id = (spirv_id)map_get(&writer->locals, (uintptr_t)argument);
  const spirv_id type = id ? writer_type_of(writer, id) : 0;
  return type && handle_type_is(writer_kind(writer, type)) ? type : 0;
}

// Not so for a specialization constant, nor for a handle that was guessed to be a pointer.
static bool can_be_undefined(struct writer *writer, LLVMValueRef argument) {
  const spirv_id id = (spirv_id)map_get(&writer->locals, (uintptr_t)argument);
  if (!id)
    return true;
  const spirv_id type = writer_type_of(writer, id);
  return writer_kind(writer, id) != SpvOpSpecConstant &&
         (!handle_type_is(writer_kind(writer, type)) ||
          writer_value_type(writer, argument) == type);
}

void call_sample(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const uintptr_t identity[] = {(uintptr_t)call->callee,
                                (uintptr_t)LLVMGetCalledFunctionType(call->instruction)};
  uint64_t form = hash_bytes(0, identity, sizeof identity);
  for (unsigned i = 0; i < call->count; i++) {
    const uint64_t argument = argument_form(writer, call_argument(call, i));
    form = hash_bytes(form, &argument, sizeof argument);
  }
  if (map_get(&writer->sampled_forms, form))
    return;
  for (unsigned i = 0; i < call->count; i++)
    if (!can_be_undefined(writer, call_argument(call, i)))
      return;
  *map_slot(writer->arena, &writer->sampled_forms, form) = true;
  VECTOR_PUSH(writer->arena, &writer->samples, call->instruction);
}

struct builtin_trial {
  struct writer *writer;
  const LLVMValueRef *calls;
  size_t count;
  struct text binary;
};

static void write_call_alone(struct writer *writer, LLVMValueRef call) {
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    LLVMValueRef argument = LLVMGetOperand(call, i);
    if (!LLVMIsAConstant(argument))
      writer_remember(writer, &writer->locals, argument,
                      spirv_intern(writer->builder, SpvOpUndef, writer_value_type(writer, argument),
                                   SPIRV_NO_WORDS));
  }
  writer_call(writer, call);
}

static void write_trial(void *context) {
  struct builtin_trial *trial = context;
  struct writer *writer = trial->writer;
  writer_begin(writer);
  writer_write_header(writer);
  struct spirv_builder *builder = writer->builder;
  spirv_require_capability(builder, SpvCapabilityLinkage);
  const spirv_id nothing = spirv_type_void(builder);
  const spirv_id type = spirv_intern(builder, SpvOpTypeFunction, 0, SPIRV_WORDS(nothing));
  writer->current = ARENA_NEW(writer->arena, struct written_function);
  spirv_emit(builder, SpvOpFunction, nothing, SPIRV_WORDS(SpvFunctionControlMaskNone, type));
  spirv_emit(builder, SpvOpLabel, 0, SPIRV_NO_WORDS);
  for (size_t i = 0; i < trial->count; i++)
    write_call_alone(writer, trial->calls[i]);
  spirv_emit(builder, SpvOpReturn, 0, SPIRV_NO_WORDS);
  spirv_emit(builder, SpvOpFunctionEnd, 0, SPIRV_NO_WORDS);
  spirv_builder_finish(builder, &trial->binary);
}

// SPIRV-Tools 2023.1 has many of Intel's extensions wrong, lacks the one for printf, and forbids
// writing to a mipmap level.
static bool is_false_alarm(const struct spirv_module *module, const struct error *complaint) {
  SPIRV_FOR_EACH (instruction, module, module->globals) {
    const char *name =
        instruction.opcode == SpvOpExtension ? spirv_string_at(instruction.operands) : "";
    if (ir_starts_with(name, "SPV_INTEL_") || ir_starts_with(name, "SPV_EXT_relaxed_printf"))
      return true;
  }
  return strstr(complaint->message, "Image Operand Lod can only be used") != NULL;
}

enum verdict { VALID, INVALID, UNSURE };

static enum verdict try_calls(struct writer *writer, const LLVMValueRef *calls, size_t count,
                              struct error *complaint) {
  struct builtin_trial trial = {writer, calls, count};
  // A call that needs more of the module, such as a kernel to enqueue, cannot be written alone.
  if (!arena_guard(writer->arena, write_trial, &trial, complaint)) {
    text_free(&trial.binary);
    return UNSURE;
  }
  const char *name = callee_of(writer, ir_called_function(calls[0]))->name;
  struct spirv_module *module = spirv_adopt(name, &trial.binary, complaint);
  enum verdict verdict = INVALID;
  if (module && spirv_validate(module, complaint))
    verdict = VALID;
  else if (module && is_false_alarm(module, complaint))
    verdict = UNSURE;
  spirv_module_destroy(module);
  return verdict;
}

// The calls are halved until one is alone to blame.
static void check_calls(struct writer *writer, const LLVMValueRef *calls, size_t count) {
  struct error complaint;
  const enum verdict verdict = try_calls(writer, calls, count, &complaint);
  if (verdict != VALID && count > 1) {
    check_calls(writer, calls, count / 2);
    check_calls(writer, calls + count / 2, count - count / 2);
  } else if (verdict == INVALID) {
    writer->place = calls[0];
    writer_refuse(writer, "InvalidFunctionCall: %.*s", (int)strcspn(complaint.message, "\n"),
                  complaint.message);
  }
}

void writer_check_builtins(struct writer *writer) {
  if (writer->samples.count)
    check_calls(writer, writer->samples.items, writer->samples.count);
}
