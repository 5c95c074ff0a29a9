// SPV_EXT_image_raw10_raw12 adds two values that a query of an image's format may give. A module
// declares it if it looks for one of them.
#include "translator/extensions/extensions.h"

#include <string.h>

static const char EXTENSION[] = "SPV_EXT_image_raw10_raw12";

// `base` is what the query adds to SPIR-V's numbers.
static bool is_compared_with_raw(LLVMValueRef format, uint64_t base) {
  IR_USES (use, format) {
    LLVMValueRef user = LLVMGetUser(use);
    const bool is_switch = LLVMIsASwitchInst(user);
    const unsigned count = is_switch ? LLVMGetNumSuccessors(user) : LLVMIsAICmpInst(user) ? 2 : 0;
    for (unsigned i = is_switch ? 1 : 0; i < count; i++) {
      uint64_t value;
      if (ir_integer(is_switch ? llvm_switch_case(user, i) : LLVMGetOperand(user, i), &value) &&
          (value - base == SpvImageChannelDataTypeUnsignedIntRaw10EXT ||
           value - base == SpvImageChannelDataTypeUnsignedIntRaw12EXT))
        return true;
    }
  }
  return false;
}

static void write_module(struct writer *writer) {
  if (!extension_is_allowed(writer, EXTENSION))
    return;
  IR_FUNCTIONS (function, writer->module) {
    const char *name = callee_of(writer, function)->name;
    const bool is_opencl = strcmp(name, "get_image_channel_data_type") == 0;
    if (!is_opencl && strcmp(name, "__spirv_ImageQueryFormat") != 0)
      continue;
    IR_USES (use, function) {
      if (is_compared_with_raw(LLVMGetUser(use), is_opencl ? BUILTIN_CHANNEL_TYPE_BASE : 0))
        spirv_require_extension(writer->builder, EXTENSION);
    }
  }
}

const struct extension extension_image_formats = {.write_module = write_module};
