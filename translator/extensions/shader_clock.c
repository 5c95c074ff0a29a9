// SPV_KHR_shader_clock, which OpenCL C has as cl_khr_kernel_clock.
#include "translator/extensions/extensions.h"

#include <string.h>

static const char *const scopes[] = {[SpvScopeDevice] = "device",
                                     [SpvScopeWorkgroup] = "work_group",
                                     [SpvScopeSubgroup] = "sub_group"};

static const char *name_of(struct arena *arena, SpvScope scope, bool is_split) {
  return arena_format(arena, "clock_read_%s%s", is_split ? "hilo_" : "", scopes[scope]);
}

static LLVMValueRef read_clock(struct reader *reader, int detail) {
  (void)detail;
  uint64_t scope = 0;
  if (!reader_writes_opencl(reader) ||
      !spirv_integer_constant(reader->module, reader->at.operands[0], &scope) ||
      scope >= COUNT_OF(scopes) || !scopes[scope])
    return reader_spirv_builtin(reader, reader_result_suffix(reader, true), NULL);
  LLVMTypeRef type = reader_result_of(reader, SORT_INTEGER);
  struct builtin_call call = {.name = name_of(reader->arena, scope, type_lanes(type)),
                              .result = type};
  return call_emit(reader, &call);
}

static spirv_id write_clock(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const bool is_split = ir_components(call->result);
  for (SpvScope scope = SpvScopeDevice; scope < COUNT_OF(scopes); scope++)
    if (strcmp(call->callee->name, name_of(writer->arena, scope, is_split)) == 0)
      return writer_emit_1(writer, SpvOpReadClockKHR, call_type(call),
                           spirv_constant_u32(writer->builder, scope));
  return extension_call_as_function(call);
}

const struct extension extension_shader_clock = {
    .rules = (const struct reader_rule[]){{SpvOpReadClockKHR, read_clock}, {0}},
    .call_rules = (const struct call_rule[]){{"clock_read_", write_clock}, {0}},
};
