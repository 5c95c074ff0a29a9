// Turns the calls and variables of SPIR-V friendly IR into calls of OpenCL C. The new names need
// only be near clang's: binding then finds the overload.
#include "oracle/native/compile/compile.h"
#include "oracle/native/compile/spirv_names.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

#define SPIRV_PREFIX "__spirv_"

enum { SPIRV_SUB_GROUP = 3, SPIRV_CLUSTERED_REDUCE = 3 };

struct rewrite {
  struct compiler *compiler;
  struct mangled given; // without its prefix
  const char *suffix;   // what follows the instruction's name, such as _Rint4_sat
  struct spirv_name row;
  LLVMTypeRef result;
  LLVMValueRef operands[MAX_CALL_OPERANDS];
  unsigned count;

  LLVMValueRef arguments[MAX_CALL_OPERANDS];
  unsigned argument_count;
  const char *parameters;
};

static const char *join(struct rewrite *self, const char *first, const char *second) {
  return arena_format(self->compiler->arena, "%s%s", first, second);
}

static const char *lanes_of(struct rewrite *self, LLVMTypeRef type) {
  return lane_count(type) ? arena_format(self->compiler->arena, "%u", lane_count(type)) : "";
}

static uint64_t constant_operand(const struct rewrite *self, unsigned index) {
  LLVMValueRef operand = index < self->count ? LLVMIsAConstantInt(self->operands[index]) : NULL;
  return operand ? LLVMConstIntGetZExtValue(operand) : UINT64_MAX;
}

// The result, or what is stored.
static LLVMTypeRef data_type(const struct rewrite *self) {
  LLVMTypeRef type = self->result;
  for (unsigned i = 0; LLVMGetTypeKind(self->result) == LLVMVoidTypeKind && i < self->count; i++)
    if (lane_count(LLVMTypeOf(self->operands[i])) || is_real(LLVMTypeOf(self->operands[i])))
      type = LLVMTypeOf(self->operands[i]);
  return type;
}

static const char *pick(const char *const *choices, size_t count, uint64_t index) {
  return index < count ? choices[index] : "?";
}

static const char *expand_field(struct rewrite *self, char field) {
  static const char *const roundings[] = {"_rte", "_rtz", "_rtp", "_rtn"};
  static const char *const scans[] = {"reduce", "scan_inclusive", "scan_exclusive"};
  const char *scan = pick(scans, COUNT_OF(scans), constant_operand(self, 1));
  const char *mode = strstr(self->suffix, "_sat");
  LLVMTypeRef type = data_type(self);
  switch (field) {
  case 'n': return lanes_of(self, type);
  case 't':
  case 'u': return join(self, number_spelling(type, field == 'u')->opencl, lanes_of(self, type));
  case 'm': return mode || (mode = strstr(self->suffix, "_rt")) ? mode : "";
  case 'r': return pick(roundings, COUNT_OF(roundings), constant_operand(self, self->count - 1));
  case 'g': return constant_operand(self, 0) == SPIRV_SUB_GROUP ? "sub_group" : "work_group";
  case 'c':
    return is_integer(lane_type(type))                    ? "i"
           : *number_spelling(type, false)->opencl == 'h' ? "h"
                                                          : "f";
  case 'o': return scan;
  default:
    return constant_operand(self, 1) == SPIRV_CLUSTERED_REDUCE
               ? "sub_group_clustered_reduce"
               : join(self, "sub_group_non_uniform_", scan);
  }
}

static const char *builtin_name(struct rewrite *self) {
  const char *name = "";
  for (const char *at = self->row.builtin; *at;) {
    const size_t length = strcspn(at, "%");
    name = arena_format(self->compiler->arena, "%s%.*s%s", name, (int)length, at,
                        at[length] ? expand_field(self, at[length + 1]) : "");
    at += length + (at[length] ? 2 : 0);
  }
  return name;
}

static void add_argument(struct rewrite *self, LLVMValueRef value, const char *spelling) {
  LLVMTypeRef type = LLVMTypeOf(value);
  const char *code = number_spelling(type, self->row.is_unsigned)->mangled;
  if (!spelling)
    spelling = lane_count(type)
                   ? arena_format(self->compiler->arena, "Dv%u_%s", lane_count(type), code)
                   : code;
  self->parameters = join(self, self->parameters, spelling);
  if (self->argument_count < MAX_CALL_OPERANDS)
    self->arguments[self->argument_count++] = value;
}

static LLVMValueRef build_truth(struct compiler *compiler, LLVMValueRef value) {
  return LLVMBuildICmp(compiler->builder, LLVMIntNE, value, LLVMConstNull(LLVMTypeOf(value)), "");
}

static void add_operand(struct rewrite *self, char letter, unsigned index) {
  struct compiler *compiler = self->compiler;
  LLVMValueRef value = self->operands[index];
  const char *spelling = NULL;
  if (letter == 'b') {
    LLVMTypeRef type = with_lanes(compiler->i32, lane_count(LLVMTypeOf(value)));
    value = LLVMBuildSExt(compiler->builder, build_truth(compiler, value), type, "");
  } else if (letter == 'p') {
    const struct mangled pointer = mangled_parameter(self->given, index);
    spelling = arena_copy(compiler->arena, pointer.name, pointer.length);
  } else if (letter) {
    const char *name = letter == 's'   ? "__lockstep_scope"
                       : letter == 'o' ? "__lockstep_order"
                                       : "__lockstep_memory";
    value = build_cast(compiler, value, compiler->i32);
    value = build_call(compiler, name, compiler->i32, &value, 1);
    spelling = "S_";
  }
  add_argument(self, value, spelling);
}

static void add_arguments(struct rewrite *self) {
  unsigned next = 0;
  for (const char *at = self->row.operands; *at; at++) {
    if (*at == 'k')
      add_argument(self, LLVMConstInt(self->result, 1, false), NULL);
    for (; *at == '*' && next < self->count; next++)
      add_operand(self, 0, next);
    if (isdigit((unsigned char)*at) && (unsigned)(*at - '0') < self->count) {
      next = *at - '0' + 1;
      add_operand(self, at > self->row.operands && at[-1] != ' ' ? at[-1] : 0, next - 1);
    }
  }
}

// A value of the result's type, or a call that gives none.
static LLVMValueRef build_builtin(struct rewrite *self) {
  struct compiler *compiler = self->compiler;
  const char *name = builtin_name(self);
  LLVMTypeRef result = self->result;
  self->parameters = "";
  add_arguments(self);
  if (self->row.gives_truth) {
    LLVMTypeRef lane = compiler->i32;
    if (lane_count(result) && is_real(lane_type(LLVMTypeOf(self->operands[0]))))
      lane = LLVMIntTypeInContext(compiler->context,
                                  number_spelling(LLVMTypeOf(self->operands[0]), false)->bits);
    result = with_lanes(lane, lane_count(result));
  }
  // The result's type goes in too, so that two calls that differ only in that stay apart.
  const char *symbol = has_prefix(name, "__") && !has_prefix(name, "__lockstep_")
                           ? name
                           : arena_format(compiler->arena, "_Z%zu%s%s.%s", strlen(name), name,
                                          *self->parameters ? self->parameters : "v",
                                          number_spelling(result, false)->opencl);
  LLVMValueRef value = build_call(compiler, symbol, result, self->arguments, self->argument_count);
  if (!self->row.gives_truth)
    return value;
  // As in OpenCL C, true has every bit set in a vector.
  return LLVMBuildIntCast2(compiler->builder, build_truth(compiler, value), self->result,
                           lane_count(self->result) != 0, "");
}

// Splits off _Rint4 and the like, and the KHR of what has become core.
static bool split_name(struct rewrite *self, const char *symbol) {
  struct arena *arena = self->compiler->arena;
  self->given = mangled_split(symbol);
  if (!has_prefix(self->given.name, SPIRV_PREFIX))
    return false;
  char *name = arena_copy(arena, self->given.name + strlen(SPIRV_PREFIX),
                          self->given.length - strlen(SPIRV_PREFIX));
  const char *suffix = strstr(name, "_R");
  size_t length = suffix ? (size_t)(suffix - name) : strlen(name);
  self->suffix = arena_string(arena, name + length);
  length -= length > 3 && strncmp(name + length - 3, "KHR", 3) == 0 ? 3 : 0;
  name[length] = '\0';
  self->given.name = name;
  self->given.length = length;
  return true;
}

static bool find_row(struct rewrite *self) {
  const struct spirv_name *row = spirv_name_find(self->given);
  const char *name = self->given.name;
  if (row) {
    self->row = *row;
    if (self->count == 4 && mangled_is(self->given, "GroupNonUniformRotate"))
      self->row.builtin = "sub_group_clustered_rotate";
    return true;
  }
  if (!has_prefix(name, "ocl_") || strchr(name, '%') || mangled_is(self->given, "ocl_printf"))
    return false;
  name += strlen("ocl_");
  const bool is_unsigned = has_prefix(name, "u_");
  self->row = (struct spirv_name){.builtin = name + (is_unsigned || has_prefix(name, "s_") ? 2 : 0),
                                  .operands = "*",
                                  .is_unsigned = is_unsigned};
  return true;
}

static void rewrite_call(struct compiler *compiler, LLVMValueRef call) {
  LLVMValueRef callee = called_function(call);
  struct rewrite self = {compiler, .result = LLVMTypeOf(call)};
  if (!callee || !LLVMIsDeclaration(callee) || !split_name(&self, value_name(callee)))
    return;
  const bool fits = LLVMGetNumArgOperands(call) <= MAX_CALL_OPERANDS;
  for (; fits && self.count < LLVMGetNumArgOperands(call); self.count++)
    self.operands[self.count] = LLVMGetOperand(call, self.count);
  build_before(compiler, call);
  LLVMSetCurrentDebugLocation2(compiler->builder, LLVMInstructionGetDebugLoc(call));
  LLVMValueRef value = fits && find_row(&self) ? build_builtin(&self)
                                               : build_spirv_arithmetic(compiler, self.given, call);
  LLVMSetCurrentDebugLocation2(compiler->builder, NULL);
  if (value)
    replace_instruction(compiler, call, value);
}

// A private copy of a built-in variable, or NULL if it is none.
static LLVMValueRef build_variable(struct compiler *compiler, LLVMValueRef global) {
  LLVMTypeRef type = LLVMGlobalGetValueType(global);
  struct rewrite self = {compiler};
  if (!LLVMIsDeclaration(global) || !split_name(&self, value_name(global)) ||
      !has_prefix(self.given.name, "BuiltIn") || !find_row(&self))
    return NULL;
  const unsigned dimensions = *self.row.operands ? lane_count(type) : 0;
  self.result = dimensions ? lane_type(type) : type;
  LLVMValueRef value = dimensions ? LLVMConstNull(type) : build_builtin(&self);
  for (unsigned d = 0; d < dimensions; d++) {
    self.operands[0] = LLVMConstInt(compiler->i32, d, false);
    self.count = 1;
    self.argument_count = 0;
    value = LLVMBuildInsertElement(compiler->builder, value, build_builtin(&self), self.operands[0],
                                   "");
  }
  LLVMValueRef copy = LLVMBuildAlloca(compiler->builder, type, "");
  LLVMBuildStore(compiler->builder, value, copy);
  return build_cast(compiler, copy, LLVMTypeOf(global));
}

// The same address within a private copy, or NULL if it is in no built-in variable.
static LLVMValueRef build_address(struct compiler *compiler, LLVMValueRef constant) {
  if (LLVMIsAGlobalVariable(constant))
    return build_variable(compiler, constant);
  const bool is_address = LLVMIsAConstantExpr(constant) && is_pointer(LLVMTypeOf(constant));
  LLVMValueRef base = is_address ? build_address(compiler, LLVMGetOperand(constant, 0)) : NULL;
  if (!base || LLVMGetConstOpcode(constant) != LLVMGetElementPtr)
    return base ? build_cast(compiler, base, LLVMTypeOf(constant)) : NULL;
  const unsigned count = LLVMGetNumOperands(constant) - 1;
  LLVMValueRef *indexes = ARENA_ARRAY(compiler->arena, LLVMValueRef, count + 1);
  for (unsigned i = 0; i < count; i++)
    indexes[i] = LLVMGetOperand(constant, i + 1);
  return LLVMBuildGEP2(compiler->builder, LLVMGetGEPSourceElementType(constant), base, indexes,
                       count, "");
}

static void rewrite_addresses(struct compiler *compiler, LLVMValueRef function,
                              LLVMValueRef instruction) {
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
    LLVMValueRef operand = LLVMGetOperand(instruction, i);
    if (!LLVMIsAGlobalVariable(operand) && !LLVMIsAConstantExpr(operand))
      continue;
    build_before(compiler, first_instruction(function));
    LLVMValueRef address = build_address(compiler, operand);
    if (address)
      LLVMSetOperand(instruction, i, address);
  }
}

void compile_rewrite_spirv_calls(struct compiler *compiler) {
  FOR_EACH_FUNCTION (function, compiler->module) {
    FOR_EACH_INSTRUCTION (instruction, function) {
      rewrite_addresses(compiler, function, instruction);
      rewrite_call(compiler, instruction);
    }
  }
}
