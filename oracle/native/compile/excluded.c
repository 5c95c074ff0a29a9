// Notes when a value is one that an attribute or metadata rules out, such as `range` or `nonnull`.
// An optimiser may rely on the promise, and a translator may drop it.
#include "oracle/native/compile/compile.h"

#include <string.h>

#define CHECK_MARK "lockstep.check"

static void report_if(struct compiler *compiler, LLVMValueRef is_excluded) {
  build_use_report(compiler, is_excluded, USE_BREAKS_PROMISE);
}

// The C API cannot read a range, so this prints a declaration that has it: "range(i32 0, 100)".
static void read_bounds(struct compiler *compiler, LLVMAttributeRef range, LLVMTypeRef type,
                        LLVMValueRef bounds[2]) {
  LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", compiler->context);
  LLVMValueRef function = LLVMAddFunction(module, "f", LLVMFunctionType(type, NULL, 0, false));
  LLVMAddAttributeAtIndex(function, LLVMAttributeReturnIndex, range);
  char *printed = LLVMPrintValueToString(function);
  const char *number = strchr(printed, '(');
  for (size_t i = 0; i < 2; i++) {
    number = strchr(number, ' ') + 1;
    bounds[i] = LLVMConstIntOfStringAndSize(type, number, strcspn(number, ",)"), 10);
  }
  LLVMDisposeMessage(printed);
  LLVMDisposeModule(module);
}

// A range includes its first bound and not its second, and may wrap round.
static LLVMValueRef build_is_outside(struct compiler *compiler, LLVMValueRef value,
                                     const LLVMValueRef bounds[2]) {
  const unsigned lanes = lane_count(LLVMTypeOf(value));
  LLVMValueRef first = build_splat(compiler, bounds[0], lanes);
  LLVMValueRef width = build_splat(compiler, LLVMConstSub(bounds[1], bounds[0]), lanes);
  LLVMValueRef distance = LLVMBuildSub(compiler->builder, value, first, "");
  return LLVMBuildICmp(compiler->builder, LLVMIntUGE, distance, width, "");
}

static void check_size(struct compiler *compiler, LLVMValueRef pointer, LLVMAttributeRef promise) {
  if (!promise)
    return;
  LLVMValueRef size = build_number(compiler, LLVMGetEnumAttributeValue(promise));
  LLVMValueRef overruns = BUILD_ENGINE_CALL(compiler, overruns, pointer, size);
  report_if(compiler, LLVMBuildIsNotNull(compiler->builder, overruns, ""));
}

static void check_attributes(struct compiler *compiler, LLVMValueRef value, LLVMValueRef owner,
                             unsigned index) {
  LLVMTypeRef type = lane_type(LLVMTypeOf(value));
  LLVMAttributeRef range = is_integer(type) ? attribute_at(owner, index, "range") : NULL;
  LLVMAttributeRef classes = is_real(type) ? attribute_at(owner, index, "nofpclass") : NULL;
  if (range) {
    LLVMValueRef bounds[2];
    read_bounds(compiler, range, type, bounds);
    report_if(compiler, build_is_outside(compiler, value, bounds));
  }
  if (classes)
    report_if(compiler, build_class_test(compiler, value, LLVMGetEnumAttributeValue(classes)));
  // A variable is never null, and a test of it would keep it out of registers.
  if (!is_pointer(type) || LLVMIsAAllocaInst(pointer_root(value)))
    return;
  if (attribute_at(owner, index, "nonnull") || attribute_at(owner, index, "dereferenceable"))
    report_if(compiler, LLVMBuildIsNull(compiler->builder, value, ""));
  check_size(compiler, value, attribute_at(owner, index, "dereferenceable"));
  check_size(compiler, value, attribute_at(owner, index, "dereferenceable_or_null"));
}

// The node lists pairs of bounds, and the value must lie within one pair.
static void check_range_metadata(struct compiler *compiler, LLVMValueRef instruction) {
  LLVMValueRef node = instruction_metadata(compiler, instruction, "range"), is_outside = NULL;
  if (!node)
    return;
  unsigned count;
  const LLVMValueRef *bounds = metadata_operands(compiler->arena, node, &count);
  for (unsigned i = 0; i < count; i += 2) {
    LLVMValueRef misses = build_is_outside(compiler, instruction, &bounds[i]);
    is_outside = i ? LLVMBuildAnd(compiler->builder, is_outside, misses, "") : misses;
  }
  report_if(compiler, is_outside);
}

static void check_call(struct compiler *compiler, LLVMValueRef call) {
  for (unsigned i = 0; i <= LLVMGetNumArgOperands(call); i++) {
    LLVMValueRef value = i ? LLVMGetOperand(call, i - 1) : call;
    check_attributes(compiler, value, call, i);
    if (called_function(call))
      check_attributes(compiler, value, called_function(call), i);
  }
}

static void mark_checks(struct compiler *compiler, LLVMValueRef first, LLVMValueRef end) {
  LLVMContextRef context = compiler->context;
  for (LLVMValueRef check = first; check != end; check = LLVMGetNextInstruction(check))
    LLVMSetMetadata(check, LLVMGetMDKindIDInContext(context, CHECK_MARK, strlen(CHECK_MARK)),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, NULL, 0)));
}

bool is_check_of_excluded_value(const struct compiler *compiler, LLVMValueRef instruction) {
  return instruction_metadata(compiler, instruction, CHECK_MARK) != NULL;
}

// A call through a pointer, or by the engine, does not know what the function says of them.
static void check_parameters(struct compiler *compiler, LLVMValueRef function) {
  LLVMValueRef body = first_instruction(function);
  build_before(compiler, body);
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    check_attributes(compiler, LLVMGetParam(function, i), function, i + 1);
  mark_checks(compiler, first_instruction(function), body);
}

void compile_note_excluded_values(struct compiler *compiler) {
  FOR_EACH_FUNCTION (function, compiler->module) {
    FOR_EACH_INSTRUCTION (instruction, function) {
      if (!LLVMIsACallInst(instruction) && !LLVMIsALoadInst(instruction))
        continue;
      LLVMValueRef next = LLVMGetNextInstruction(instruction);
      build_after(compiler, instruction);
      check_range_metadata(compiler, instruction);
      if (instruction_metadata(compiler, instruction, "nonnull"))
        report_if(compiler, LLVMBuildIsNull(compiler->builder, instruction, ""));
      if (LLVMIsACallInst(instruction))
        check_call(compiler, instruction);
      mark_checks(compiler, LLVMGetNextInstruction(instruction), next);
    }
    if (!LLVMIsDeclaration(function))
      check_parameters(compiler, function);
  }
}
