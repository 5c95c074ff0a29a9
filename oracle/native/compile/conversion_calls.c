// The calls that convert to and from formats that LLVM has no type for: 8-bit floats, packed 4-bit
// integers, bfloat16 held in an integer, and TF32.
#include "oracle/native/compile/small_floats.h"

#include <string.h>

// Calls one of SPIR-V's conversions, where LLVM's instruction cannot say `suffix`.
static LLVMValueRef build_conversion_call(struct compiler *compiler, LLVMValueRef value,
                                          const char *instruction, LLVMTypeRef lane,
                                          const char *suffix) {
  const char *name = arena_format(compiler->arena, "__spirv_%s_R%s%s", instruction,
                                  number_spelling(lane, false)->opencl, suffix);
  const char *symbol = arena_format(compiler->arena, "_Z%zu%s%s", strlen(name), name,
                                    number_spelling(LLVMTypeOf(value), false)->mangled);
  LLVMValueRef result = LLVMConstNull(shaped_like(value, lane));
  for (unsigned i = 0; i < scalar_count(value); i++) {
    LLVMValueRef operand = build_lane(compiler, value, i);
    result = build_set_lane(compiler, result, i, build_call(compiler, symbol, lane, &operand, 1));
  }
  return result;
}

// What __builtin_spirv_ConvertE4M3ToFP16EXT and the like call a format.
static const struct spelled_format {
  const char *name;
  enum { SMALL, REAL, NIBBLES, SIGNED, UNSIGNED } kind;
  enum small_float small;
} spelled_formats[] = {
    {"E4M3", SMALL, SMALL_E4M3},
    {"E5M2", SMALL, SMALL_E5M2},
    {"BF16", SMALL, SMALL_BFLOAT16},
    {"FP16", REAL},
    {"FP32", REAL},
    {"FP64", REAL},
    {"Int4", NIBBLES},
    {"SInt", SIGNED},
    {"UInt", UNSIGNED},
};

static const struct spelled_format *skip_format(const char **name) {
  for (size_t i = 0; i < COUNT_OF(spelled_formats); i++)
    if (text_skip(name, spelled_formats[i].name))
      return &spelled_formats[i];
  return NULL;
}

// 0 unless it is made of integers.
static unsigned integer_bits(LLVMTypeRef type) {
  const unsigned lanes = lane_count(type) ? lane_count(type) : 1;
  return is_integer(lane_type(type)) ? lanes * LLVMGetIntTypeWidth(lane_type(type)) : 0;
}

// Integers may hold several narrow values each, the first in the lowest bits.
static LLVMValueRef unpack(struct compiler *compiler, LLVMValueRef value, unsigned bits) {
  const unsigned total = integer_bits(LLVMTypeOf(value));
  if (!total || total % bits)
    return NULL;
  if (LLVMGetIntTypeWidth(lane_type(LLVMTypeOf(value))) == bits)
    return value;
  return LLVMBuildBitCast(compiler->builder, value,
                          with_lanes(integer_type(compiler, bits), total > bits ? total / bits : 0),
                          "");
}

static LLVMValueRef build_source(struct compiler *compiler, LLVMValueRef value,
                                 const struct spelled_format *from) {
  if (from->kind == NIBBLES)
    return unpack(compiler, value, 4);
  if (from->kind != SMALL)
    return value;
  if (from->small == SMALL_BFLOAT16) {
    value = holds_bfloats(value) ? value : unpack(compiler, value, 16);
    return value ? build_widened_bfloats(compiler, value) : NULL;
  }
  value = unpack(compiler, value, 8);
  return value ? build_widened_bytes(compiler, value, from->small) : NULL;
}

static LLVMValueRef build_integers(struct compiler *compiler, LLVMValueRef value, LLVMTypeRef lane,
                                   bool is_signed, const char *suffix) {
  if (!is_integer(lane) || !is_real(lane_type(LLVMTypeOf(value))))
    return NULL;
  if (*suffix)
    return build_conversion_call(compiler, value, is_signed ? "ConvertFToS" : "ConvertFToU", lane,
                                 suffix);
  return LLVMBuildCast(compiler->builder, is_signed ? LLVMFPToSI : LLVMFPToUI, value,
                       shaped_like(value, lane), "");
}

LLVMValueRef expand_named_conversion(struct compiler *compiler, LLVMValueRef call,
                                     const char *name) {
  const bool saturates = text_skip(&name, "Clamp");
  const struct spelled_format *from = text_skip(&name, "Convert") ? skip_format(&name) : NULL;
  const struct spelled_format *to = from && text_skip(&name, "To") ? skip_format(&name) : NULL;
  if (!to || !(text_skip(&name, "EXT") || text_skip(&name, "INTEL")))
    return NULL;
  LLVMValueRef value = build_source(compiler, LLVMGetOperand(call, 0), from);
  if (!value)
    return NULL;
  LLVMTypeRef type = LLVMTypeOf(call), lane = lane_type(type);
  const bool is_signed = from->kind != UNSIGNED;
  if (to->kind == SMALL)
    value = build_rounding(compiler, value, is_signed,
                           (struct small_rounding){to->small, rounding_named(name), saturates});
  else if (to->kind == REAL)
    value = is_real(lane) ? build_float_cast(compiler, value, lane, is_signed) : NULL;
  else
    value = build_integers(compiler, value, to->kind == NIBBLES ? integer_type(compiler, 4) : lane,
                           to->kind != UNSIGNED, name);
  if (!value || LLVMTypeOf(value) == type)
    return value;
  const unsigned wanted = integer_bits(
      is_bfloat(lane) ? with_lanes(integer_type(compiler, 16), lane_count(type)) : type);
  return wanted && wanted == integer_bits(LLVMTypeOf(value))
             ? LLVMBuildBitCast(compiler->builder, value, type, "")
             : NULL;
}

// SPV_INTEL_bfloat16_conversion, its OpenCL C functions, and SPV_INTEL_tensor_float32_conversion.
LLVMValueRef expand_intel_conversion(struct compiler *compiler, LLVMValueRef call,
                                     const char *name) {
  LLVMValueRef value = LLVMGetOperand(call, 0);
  LLVMTypeRef floats = shaped_like(value, LLVMFloatTypeInContext(compiler->context));
  LLVMTypeRef shorts = shaped_like(value, integer_type(compiler, 16));
  LLVMTypeRef from = LLVMTypeOf(value), to = LLVMTypeOf(call);
  if (from == floats && to == shorts &&
      (has_prefix(name, "__spirv_ConvertFToBF16INTEL") ||
       has_prefix(name, "intel_convert_bfloat16")))
    return build_rounding(compiler, value, true, (struct small_rounding){SMALL_BFLOAT16});
  if (from == shorts && to == floats &&
      (has_prefix(name, "__spirv_ConvertBF16ToFINTEL") ||
       has_prefix(name, "intel_convert_as_bfloat16")))
    return build_widened_bfloats(compiler, value);
  if (from == floats && to == floats && has_prefix(name, "__spirv_RoundFToTF32INTEL"))
    return build_lane_bitcast(
        compiler, build_rounding(compiler, value, true, (struct small_rounding){SMALL_TF32}),
        lane_type(floats));
  return NULL;
}
