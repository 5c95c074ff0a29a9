// Replaces loads from builtin variables by calls, such as get_global_id(0).
#include "translator/to_llvm/calls.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

struct builtin_variable_use {
  const char *function;
  LLVMTypeRef type;
  LLVMTypeRef part;       // what one call gives: a component, or all of it
  const char *index_type; // mangled, or NULL if a call gives all of it
};

// Where a pointer points within the variable.
struct position {
  int64_t bytes;
  LLVMValueRef component; // further on by that many, or NULL
};

static LLVMValueRef get_part(struct reader *reader, const struct builtin_variable_use *variable,
                             LLVMValueRef index) {
  struct builtin_call call = {
      .name = variable->function, .result = variable->part, .traits = CALL_PURE};
  if (variable->index_type)
    call_add(reader, &call, index, variable->index_type);
  return call_emit(reader, &call);
}

static LLVMValueRef get_whole(struct reader *reader, const struct builtin_variable_use *variable) {
  if (!variable->index_type)
    return get_part(reader, variable, NULL);
  LLVMValueRef whole = LLVMGetPoison(variable->type);
  for (unsigned i = 0; i < type_lanes(variable->type); i++)
    whole = reader_insert(reader, whole, get_part(reader, variable, reader_i32(reader, i)), i);
  return whole;
}

static LLVMValueRef load_at(struct reader *reader, const struct builtin_variable_use *variable,
                            struct position position, LLVMTypeRef type) {
  LLVMBuilderRef builder = reader->builder;
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(reader->output);
  LLVMTypeRef scalar = type_scalar(variable->type);
  const int64_t stride = reader_size_of(reader, scalar);
  if (type == scalar && type != variable->type && position.bytes % stride == 0) {
    LLVMValueRef index = reader_i32(reader, position.bytes / stride);
    if (position.component) {
      LLVMValueRef more = reader_resize(reader, position.component, reader->i32);
      index = position.bytes ? LLVMBuildAdd(builder, more, index, "") : more;
    }
    return variable->index_type
               ? get_part(reader, variable, index)
               : LLVMBuildExtractElement(builder, get_whole(reader, variable), index, "");
  }
  if (position.component || position.bytes < 0 ||
      position.bytes + LLVMStoreSizeOfType(layout, type) > reader_size_of(reader, variable->type))
    reader_fail(reader, "a load does not lie within the builtin variable");
  LLVMValueRef whole = get_whole(reader, variable);
  if (position.bytes == 0 && type_scalar_bits(type) &&
      LLVMSizeOfTypeInBits(layout, type) == LLVMSizeOfTypeInBits(layout, variable->type))
    return LLVMBuildBitCast(builder, whole, type, "");
  LLVMValueRef offset = reader_i32(reader, position.bytes);
  LLVMValueRef address = reader_byte_pointer(reader, reader_spill(reader, whole), SPACE_PRIVATE);
  address = LLVMBuildGEP2(builder, reader->i8, address, &offset, 1, "");
  address = LLVMBuildBitCast(builder, address, LLVMPointerType(type, SPACE_PRIVATE), "");
  LLVMValueRef load = LLVMBuildLoad2(builder, type, address, "");
  LLVMSetAlignment(load, 1);
  return load;
}

static void replace_load(struct reader *reader, const struct builtin_variable_use *variable,
                         struct position position, LLVMValueRef load) {
  LLVMPositionBuilderBefore(reader->builder, load);
  LLVMSetCurrentDebugLocation2(reader->builder, LLVMInstructionGetDebugLoc(load));
  LLVMValueRef value = load_at(reader, variable, position, LLVMTypeOf(load));
  size_t length = 0;
  const char *name = LLVMGetValueName2(load, &length);
  text_clear(&reader->text);
  text_append(&reader->text, name, length);
  LLVMReplaceAllUsesWith(load, value);
  LLVMInstructionEraseFromParent(load);
  LLVMSetValueName2(value, text_string(&reader->text), reader->text.size);
}

// False if the address is not one that a call can stand for.
static bool advance(struct reader *reader, const struct builtin_variable_use *variable,
                    LLVMValueRef address, struct position *position) {
  LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
  for (int i = 1; i < LLVMGetNumOperands(address); i++) {
    if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind)
      return false;
    if (i > 1)
      type = type_member(type, 0);
    LLVMValueRef index = LLVMGetOperand(address, i);
    if (LLVMIsAConstantInt(index) && type_scalar_bits(LLVMTypeOf(index)) <= 64)
      position->bytes =
          (int64_t)((uint64_t)position->bytes +
                    (uint64_t)LLVMConstIntGetSExtValue(index) * reader_size_of(reader, type));
    else if (!position->component && type == type_scalar(variable->type))
      position->component = index;
    else
      return false;
  }
  return true;
}

static LLVMOpcode opcode_of(LLVMValueRef user) {
  if (LLVMIsAInstruction(user))
    return LLVMGetInstructionOpcode(user);
  return LLVMIsAConstantExpr(user) ? LLVMGetConstOpcode(user) : 0;
}

// Gives whether anything still needs the pointer.
static bool replace_uses(struct reader *reader, const struct builtin_variable_use *variable,
                         LLVMValueRef pointer, struct position position, unsigned depth) {
  bool is_needed = depth > SPIRV_NESTING_LIMIT;
  for (LLVMUseRef use = is_needed ? NULL : LLVMGetFirstUse(pointer), next; use; use = next) {
    next = LLVMGetNextUse(use);
    LLVMValueRef user = LLVMGetUser(use);
    const LLVMOpcode opcode = opcode_of(user);
    struct position moved = position;
    if (opcode == LLVMLoad) {
      replace_load(reader, variable, position, user);
    } else if ((opcode != LLVMBitCast && opcode != LLVMAddrSpaceCast &&
                (opcode != LLVMGetElementPtr || !advance(reader, variable, user, &moved))) ||
               replace_uses(reader, variable, user, moved, depth + 1)) {
      is_needed = true;
    } else if (LLVMIsAInstruction(user)) {
      LLVMInstructionEraseFromParent(user);
    }
  }
  return is_needed;
}

// False if the module has taken the function's name.
static bool name_function(struct reader *reader, struct builtin_variable_use *variable,
                          SpvBuiltIn builtin, bool as_opencl) {
  const struct builtin *row = as_opencl ? builtin_of_variable(builtin) : NULL;
  const bool is_mask = builtin >= SpvBuiltInSubgroupEqMask && builtin <= SpvBuiltInSubgroupLtMask;
  variable->function =
      row ? row->name
          : arena_format(reader->arena, "__spirv_BuiltIn%s%s",
                         spirv_enumerant_name(SPIRV_KIND_BUILT_IN, builtin), is_mask ? "KHR" : "");
  struct builtin_call call = {.name = variable->function};
  if (type_lanes(variable->type) && !is_mask) {
    variable->index_type = row ? "j" : "i";
    call_add(reader, &call, NULL, variable->index_type);
  }
  return !call_name_is_taken(reader, &call);
}

static void replace_variable(struct reader *reader, LLVMValueRef global, SpvBuiltIn builtin) {
  struct builtin_variable_use variable = {.type = LLVMGlobalGetValueType(global)};
  if (!type_is(variable.type, SORT_INTEGER))
    reader_fail(reader, "a builtin variable must be an integer or a vector of them");
  const bool as_opencl = reader_writes_opencl(reader);
  if (!name_function(reader, &variable, builtin, as_opencl) &&
      !name_function(reader, &variable, builtin, !as_opencl))
    return;
  variable.part = variable.index_type ? type_scalar(variable.type) : variable.type;
  // A variable whose address escapes stays, as the external that SPV-IR knows.
  if (replace_uses(reader, &variable, global, (struct position){0}, 0))
    return;
  LLVMReplaceAllUsesWith(global, LLVMGetPoison(LLVMTypeOf(global)));
  LLVMDeleteGlobal(global);
  reader->values[reader->at.result] = NULL;
}

void reader_replace_builtin_variables(struct reader *reader) {
  if (!reader_writes_opencl(reader) && reader->options->builtin_format == BUILTIN_FORMAT_GLOBAL)
    return;
  SPIRV_FOR_EACH (instruction, reader->module, reader->module->globals) {
    const struct spirv_decoration *builtin =
        spirv_decoration(reader->module, instruction.result, SpvDecorationBuiltIn);
    reader->at = instruction;
    if (opcode_is_variable(instruction.opcode) && builtin && reader->values[instruction.result])
      replace_variable(reader, reader->values[instruction.result], builtin->operands[0]);
  }
  LLVMSetCurrentDebugLocation2(reader->builder, NULL);
  LLVMPositionBuilderAtEnd(reader->builder, reader->scratch);
}
