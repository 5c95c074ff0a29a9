// What LLVM needs to be told about the finished module, and SPIR-V does not say.
#include "translator/to_llvm/reader.h"
#include "translator/to_spirv/ir.h"

typedef VECTOR(LLVMValueRef) function_list;

static bool is_convergent(LLVMValueRef function) {
  return llvm_attribute(function, LLVMAttributeFunctionIndex, "convergent");
}

static void mark_call(struct reader *reader, LLVMValueRef call, function_list *marked) {
  LLVMAttributeRef convergent = reader_attribute(reader, "convergent", 0);
  LLVMValueRef caller = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
  LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, convergent);
  // Nothing calls a kernel.
  if (is_convergent(caller) || LLVMGetFunctionCallConv(caller) == LLVMSPIRKERNELCallConv)
    return;
  LLVMAddAttributeAtIndex(caller, LLVMAttributeFunctionIndex, convergent);
  VECTOR_PUSH(reader->arena, marked, caller);
}

// LLVM may copy a call into both arms of a branch unless it is convergent, and a barrier within it
// is then two barriers. Any imported function, indirect call or assembly may hide one.
void reader_infer_convergence(struct reader *reader) {
  function_list marked = {0};
  IR_FUNCTIONS (function, reader->output) {
    if (is_convergent(function))
      VECTOR_PUSH(reader->arena, &marked, function);
  }
  IR_FUNCTIONS (function, reader->output) {
    IR_BLOCKS (block, function) {
      IR_INSTRUCTIONS (call, block) {
        if (LLVMIsACallInst(call) && !LLVMIsAFunction(LLVMGetCalledValue(call)))
          mark_call(reader, call, &marked);
      }
    }
  }
  for (size_t i = 0; i < marked.count; i++) {
    IR_USES (use, marked.items[i]) {
      LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
      if (call && LLVMGetCalledValue(call) == marked.items[i])
        mark_call(reader, call, &marked);
    }
  }
}

static bool is_only_read(LLVMValueRef pointer, unsigned depth) {
  IR_USES (use, pointer) {
    LLVMValueRef user = LLVMGetUser(use);
    const LLVMOpcode opcode = ir_opcode(user);
    LLVMValueRef callee = opcode == LLVMCall ? ir_called_function(user) : NULL;
    const bool is_derived =
        opcode == LLVMGetElementPtr || opcode == LLVMBitCast || opcode == LLVMAddrSpaceCast;
    const bool is_read = is_derived ? depth < SPIRV_NESTING_LIMIT && is_only_read(user, depth + 1)
                                    : opcode == LLVMLoad || (callee && LLVMIsDeclaration(callee));
    if (!is_read)
      return false;
  }
  return true;
}

// LLVM may merge equal constants that are unnamed_addr. C allows that of string literals, which
// clang names .str, and no one can tell for a string whose address is never looked at.
void reader_infer_unnamed_addresses(struct reader *reader) {
  IR_GLOBALS (variable, reader->output) {
    LLVMTypeRef type = LLVMGlobalGetValueType(variable);
    const bool is_string = LLVMIsGlobalConstant(variable) && ir_type_is(type, LLVMArrayTypeKind) &&
                           type_member(type, 0) == reader->i8;
    if (is_string && (ir_starts_with(ir_name(variable), ".str") ||
                      (ir_is_internal(variable) && is_only_read(variable, 0))))
      LLVMSetUnnamedAddress(variable, LLVMGlobalUnnamedAddr);
  }
}
