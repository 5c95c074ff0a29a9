// Conversions of SPV_EXT_float8 and SPV_INTEL_int4. LLVM has no 8-bit floats, so they travel as
// bytes and the call names both formats: __builtin_spirv_ConvertFP16ToE4M3EXT. A vector of 4-bit
// integers may be packed in any type of its size.
#include "translator/extensions/extensions.h"

#include <string.h>

#define PREFIX "__builtin_spirv_"

enum { IEEE = -1 };

static const struct format {
  const char *name;
  enum number_kind kind;
  unsigned bits; // 0 for any
  int encoding;
} formats[] = {
    {"E4M3", NUMBER_FLOAT, 8, SpvFPEncodingFloat8E4M3EXT},
    {"E5M2", NUMBER_FLOAT, 8, SpvFPEncodingFloat8E5M2EXT},
    {"BF16", NUMBER_FLOAT, 16, SpvFPEncodingBFloat16KHR},
    {"FP16", NUMBER_FLOAT, 16, IEEE},
    {"FP32", NUMBER_FLOAT, 32, IEEE},
    {"FP64", NUMBER_FLOAT, 64, IEEE},
    {"Int4", NUMBER_SIGNED, 4, IEEE},
    {"SInt", NUMBER_SIGNED, 0, IEEE},
    {"UInt", NUMBER_UNSIGNED, 0, IEEE},
};

static const struct conversion {
  SpvOp opcode;
  enum number_kind from, to;
} conversions[] = {
    {SpvOpFConvert, NUMBER_FLOAT, NUMBER_FLOAT},
    {SpvOpConvertSToF, NUMBER_SIGNED, NUMBER_FLOAT},
    {SpvOpConvertUToF, NUMBER_UNSIGNED, NUMBER_FLOAT},
    {SpvOpConvertFToS, NUMBER_FLOAT, NUMBER_SIGNED},
    {SpvOpConvertFToU, NUMBER_FLOAT, NUMBER_UNSIGNED},
};

static bool is_float8(const struct format *format) {
  return format->bits == 8;
}

static bool is_int4(const struct format *format) {
  return format->bits == 4;
}

// To LLVM IR.

// NULL if the type's components are not numbers of that kind.
static const struct format *format_of(struct reader *reader, spirv_id type, enum number_kind kind) {
  struct spirv_instruction scalar =
      spirv_definition(reader->module, spirv_scalar_type(reader->module, type));
  if (scalar.opcode == SpvOpTypeCooperativeMatrixKHR)
    scalar = spirv_definition(reader->module, scalar.operands[0]);
  if (scalar.opcode != (kind == NUMBER_FLOAT ? SpvOpTypeFloat : SpvOpTypeInt))
    return NULL;
  const int encoding =
      kind == NUMBER_FLOAT && scalar.operand_count > 1 ? (int)scalar.operands[1] : IEEE;
  for (const struct format *row = formats; row < formats + COUNT_OF(formats); row++)
    if (row->kind == kind && (!row->bits || row->bits == scalar.operands[0]) &&
        row->encoding == encoding)
      return row;
  return NULL;
}

// LLVM's own casts serve for the rest.
static bool needs_call(struct reader *reader, const struct format *from, const struct format *to) {
  if (is_float8(from) || is_float8(to))
    return true;
  return ((is_int4(from) && to->bits == 16) || (is_int4(to) && from->bits == 16)) &&
         spirv_has_capability(reader->module, SpvCapabilityInt4TypeINTEL);
}

static LLVMValueRef read_conversion(struct reader *reader) {
  const struct conversion *row = conversions;
  while (row < conversions + COUNT_OF(conversions) && row->opcode != reader->at.opcode)
    row++;
  if (row == conversions + COUNT_OF(conversions))
    return NULL;
  const struct format *from = format_of(reader, reader_operand_type(reader, 0), row->from);
  const struct format *to = format_of(reader, reader->at.type, row->to);
  if (!from || !to || !needs_call(reader, from, to))
    return NULL;
  const bool clamps = spirv_decoration(reader->module, reader->at.result,
                                       SpvDecorationSaturatedToLargestFloat8NormalConversionEXT);
  struct builtin_call call = {
      .name = arena_format(reader->arena, PREFIX "%sConvert%sTo%s%s%s", clamps ? "Clamp" : "",
                           from->name, to->name,
                           clamps || is_int4(from) || is_int4(to) ? "INTEL" : "EXT",
                           extension_conversion_modifiers(reader)),
      .result = reader_result_type(reader)};
  call_add_operand(reader, &call, 0, from->kind == NUMBER_UNSIGNED ? MANGLE_UNSIGNED : 0);
  return call_emit(reader, &call);
}

// To SPIR-V.

struct small_number_request {
  const struct format *from, *to;
  bool clamps;
  struct callee modifiers;
};

static const struct format *skip_format(const char **cursor) {
  for (const struct format *row = formats; row < formats + COUNT_OF(formats); row++)
    if (text_skip(cursor, row->name))
      return row;
  return NULL;
}

static bool parse_name(const char *cursor, struct small_number_request *request) {
  text_skip(&cursor, PREFIX);
  request->clamps = text_skip(&cursor, "Clamp");
  text_skip(&cursor, "Convert");
  request->from = skip_format(&cursor);
  request->to = text_skip(&cursor, "To") ? skip_format(&cursor) : NULL;
  return request->from && request->to && request->from != request->to &&
         (!request->clamps || is_float8(request->to)) &&
         (text_skip(&cursor, "EXT") || text_skip(&cursor, "INTEL")) &&
         callee_read_modifiers(cursor, &request->modifiers);
}

static void need_extensions(const struct llvm_call *call,
                            const struct small_number_request *request) {
  struct writer *writer = call->writer;
  if (!extension_is_allowed(writer, "SPV_EXT_float8") &&
      !extension_is_allowed(writer, "SPV_INTEL_int4"))
    writer_refuse(
        writer,
        "RequiresExtension: Feature requires the following SPIR-V extension:\n"
        "One of the following extensions: SPV_EXT_float8, SPV_INTEL_int4 should be enabled "
        "to process conversion builtins\n%s",
        ir_declaration(writer->arena, ir_called_function(call->instruction)));
  if (is_float8(request->from) || is_float8(request->to))
    spirv_require_capability(writer->builder, SpvCapabilityFloat8EXT);
  if ((is_int4(request->from) || is_int4(request->to)) && !writer->target.any_integer_width)
    spirv_require_capability(writer->builder, SpvCapabilityInt4TypeINTEL);
}

// What `carrier`, the type in LLVM IR, stands for. `shape` has the right number of components.
static spirv_id meant_type(struct writer *writer, const struct format *format, spirv_id carrier,
                           spirv_id shape) {
  struct spirv_builder *builder = writer->builder;
  if (!format->bits)
    return carrier;
  spirv_id scalar;
  if (is_int4(format))
    scalar = spirv_type_int(builder, 4);
  else if (format->encoding == IEEE)
    scalar = spirv_type_float(builder, format->bits);
  else
    scalar = spirv_intern(builder, SpvOpTypeFloat, 0,
                          SPIRV_WORDS(format->bits, (uint32_t)format->encoding));
  const struct spirv_instruction matrix = spirv_built_definition(builder, carrier);
  if (matrix.opcode != SpvOpTypeCooperativeMatrixKHR)
    return writer_with_scalar(writer, shape, scalar);
  const size_t mark = spirv_mark(builder);
  spirv_push(builder, scalar);
  spirv_push_words(builder, matrix.operands + 1, matrix.operand_count - 1);
  return spirv_intern_pushed(builder, matrix.opcode, 0, mark);
}

static spirv_id reinterpret(struct writer *writer, spirv_id value, spirv_id type) {
  if (writer_kind(writer, type) == SpvOpTypeCooperativeMatrixKHR &&
      writer_type_of(writer, value) != type)
    return writer_emit_1(writer, SpvOpBitcast, type, value);
  return writer_cast(writer, value, type);
}

static spirv_id write_conversion(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  struct small_number_request request = {0};
  const struct conversion *conversion = NULL;
  if (parse_name(call->callee->name, &request))
    for (size_t i = 0; i < COUNT_OF(conversions); i++)
      if (conversions[i].from == request.from->kind && conversions[i].to == request.to->kind)
        conversion = &conversions[i];
  if (!conversion)
    writer_refuse(writer, "InvalidFunctionCall: %s names no conversion that is supported",
                  call->callee->name);
  need_extensions(call, &request);

  const spirv_id given = call_value(call, 0), source = writer_type_of(writer, given),
                 type = call_type(call);
  const spirv_id shape = is_int4(request.from) ? type : source;
  const spirv_id value =
      reinterpret(writer, given, meant_type(writer, request.from, source, shape));
  const spirv_id result =
      writer_emit_1(writer, conversion->opcode, meant_type(writer, request.to, type, shape), value);
  if (request.clamps)
    spirv_decorate(writer->builder, result,
                   SPIRV_WORDS(SpvDecorationSaturatedToLargestFloat8NormalConversionEXT));
  call_decorate_conversion(&(struct llvm_call){.writer = writer, .callee = &request.modifiers},
                           result);
  return reinterpret(writer, result, type);
}

const struct extension extension_small_numbers = {
    .read_by_type = read_conversion,
    .call_rules = (const struct call_rule[]){{PREFIX "Convert", write_conversion},
                                             {PREFIX "ClampConvert", write_conversion},
                                             {0}},
};
