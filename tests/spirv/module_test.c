#include "spirv/validate.h"
#include "tests/spirv/support/modules.h"
#include "tests/support/unit.h"

#include <string.h>

static void assert_layout(const struct spirv_module *module, spirv_id type, uint64_t size,
                          uint32_t alignment) {
  assert_int_equal(spirv_layout_of(module, type).size, size);
  assert_int_equal(spirv_layout_of(module, type).alignment, alignment);
}

// The figures are sizeof, alignof and offsetof in OpenCL C.
TEST(types_are_laid_out_as_in_opencl_c) {
  struct spirv_module *module = assembled(PREAMBLE "OpDecorate %5 CPacked\n"
                                                   "OpTypeForwardPointer %9 CrossWorkgroup\n"
                                                   "%1 = OpTypeInt 8 0\n"
                                                   "%2 = OpTypeFloat 32\n"
                                                   "%3 = OpTypeVector %2 3\n"
                                                   "%4 = OpTypeStruct %1 %3 %1\n"
                                                   "%5 = OpTypeStruct %1 %3 %1\n"
                                                   "%6 = OpConstant %1 5\n"
                                                   "%7 = OpTypeArray %4 %6\n"
                                                   "%8 = OpTypeStruct %1 %9\n"
                                                   "%9 = OpTypePointer CrossWorkgroup %8\n"
                                                   "%10 = OpTypeVoid\n");
  assert_layout(module, 3, 16, 16);
  assert_layout(module, 4, 48, 16);
  assert_int_equal(spirv_member_offset(module, 4, 2), 32);
  assert_layout(module, 5, 18, 1);
  assert_int_equal(spirv_member_offset(module, 5, 2), 17);
  assert_layout(module, 7, 240, 16);
  assert_layout(module, 8, 16, 8);
  assert_layout(module, 10, 0, 0);
  assert_layout(module, 12345, 0, 0);
  spirv_module_destroy(module);
}

TEST(a_type_too_large_to_count_has_no_size) {
  struct spirv_module *module = assembled(PREAMBLE "%1 = OpTypeInt 64 0\n"
                                                   "%2 = OpConstant %1 4294967296\n"
                                                   "%3 = OpTypeArray %1 %2\n"
                                                   "%4 = OpTypeArray %3 %2\n"
                                                   "%5 = OpTypeStruct %4\n");
  assert_layout(module, 3, (uint64_t)8 << 32, 8);
  assert_layout(module, 5, 0, 0);
  spirv_module_destroy(module);
}

TEST(groups_give_their_decorations_to_each_target) {
  struct spirv_module *module =
      assembled(PREAMBLE "OpDecorate %1 Alignment 16\n"
                         "%1 = OpDecorationGroup\n"
                         "OpGroupDecorate %1 %2\n"
                         "OpGroupMemberDecorate %1 %3 1\n"
                         "OpDecorate %2 LinkageAttributes \"four\" Import\n"
                         "%2 = OpTypeInt 32 0\n"
                         "%3 = OpTypeStruct %2 %2\n");
  assert_int_equal(spirv_decorations(module, 2).count, 2);
  assert_int_equal(spirv_decoration(module, 2, SpvDecorationAlignment)->operands[0], 16);
  assert_null(spirv_decoration(module, 3, SpvDecorationAlignment));
  assert_non_null(spirv_member_decoration(module, 3, 1, SpvDecorationAlignment));
  SpvLinkageType type;
  assert_string_equal(spirv_linkage(module, 2, &type), "four");
  assert_int_equal(type, SpvLinkageTypeImport);
  spirv_module_destroy(module);
}

TEST(array_lengths_follow_specialization) {
  struct spirv_module *module = assembled(PREAMBLE "OpDecorate %2 SpecId 7\n"
                                                   "%1 = OpTypeInt 32 0\n"
                                                   "%2 = OpSpecConstant %1 3\n"
                                                   "%3 = OpSpecConstantOp %1 IMul %2 %2\n"
                                                   "%4 = OpTypeArray %1 %3\n");
  struct error error;
  struct spirv_module *special =
      spirv_specialize(module, &(struct spirv_specialization){7, 5}, 1, &error);
  assert_layout(module, 4, 36, 4);
  assert_layout(special, 4, 100, 4);
  assert_null(spirv_specialize(module, &(struct spirv_specialization){8, 5}, 1, &error));
  assert_string_equal(error.message, "test: no specialization constant has the id 8");
  spirv_module_destroy(module);
  spirv_module_destroy(special);
}

TEST(array_lengths_may_come_from_members_of_composites) {
  struct spirv_module *module =
      assembled(PREAMBLE "%int = OpTypeInt 8 0\n"
                         "%pair = OpTypeVector %int 2\n"
                         "%record = OpTypeStruct %int %pair\n"
                         "%three = OpSpecConstant %int 3\n"
                         "%many = OpConstant %int 130\n"
                         "%zeros = OpConstantNull %record\n"
                         "%given = OpSpecConstantComposite %pair %three %many\n"
                         "%doubled = OpSpecConstantOp %pair IAdd %given %given\n"
                         "%mixed = OpSpecConstantOp %pair VectorShuffle %given %doubled 3 0\n"
                         "%filled = OpSpecConstantOp %record CompositeInsert %mixed %zeros 1\n"
                         "%member = OpSpecConstantOp %pair CompositeExtract %filled 1\n"
                         "%wrapped = OpSpecConstantOp %int CompositeExtract %filled 1 0\n"
                         "%second = OpSpecConstantOp %int CompositeExtract %member 1\n"
                         "%zero = OpSpecConstantOp %int CompositeExtract %filled 0\n"
                         "%sum = OpSpecConstantOp %int IAdd %zero %second\n"
                         "%absent = OpSpecConstantOp %int CompositeExtract %given 2\n"
                         "%1 = OpTypeArray %int %wrapped\n"
                         "%2 = OpTypeArray %int %sum\n"
                         "%3 = OpTypeArray %int %absent\n");
  assert_layout(module, 1, (130 + 130) % 256, 1);
  assert_layout(module, 2, 3, 1);
  assert_layout(module, 3, 0, 0);
  spirv_module_destroy(module);
}

#define KERNEL_START                                                                               \
  PREAMBLE "OpEntryPoint Kernel %5 \"k\"\nOpExecutionMode %5 LocalSize 1 2 3\n"                    \
           "%1 = OpString \"a.cl\"\n%2 = OpTypeVoid\n%3 = OpTypeInt 32 0\n"                        \
           "%4 = OpTypeFunction %2 %3\n"                                                           \
           "%5 = OpFunction %2 None %4\n%6 = OpFunctionParameter %3\n%7 = OpLabel\n"

TEST(functions_have_blocks_modes_and_places) {
  struct spirv_module *module = assembled(KERNEL_START "OpBranch %8\n%8 = OpLabel\nOpLine %1 3 7\n"
                                                       "%9 = OpIAdd %3 %6 %6\n"
                                                       "OpReturn\nOpFunctionEnd\n");
  const struct spirv_function *function = spirv_function(module, 5);
  assert_int_equal(function->parameters[0], 6);
  assert_int_equal(function->block_count, 2);
  assert_int_equal(spirv_at(module, function->blocks[1].terminator).opcode, SpvOpReturn);
  assert_string_equal(spirv_entry_point_of(module, 5)->name, "k");
  assert_int_equal(spirv_execution_mode(module, 5, SpvExecutionModeLocalSize)->operands[2], 3);
  struct error error;
  spirv_error(module, spirv_definition(module, 9), &error, "why");
  assert_string_equal(error.message, "test: a.cl:3:7: in function k, %9 = OpIAdd: why");
  spirv_module_destroy(module);
}

TEST(an_invalid_module_loads_but_does_not_validate) {
  struct spirv_module *module =
      assembled(KERNEL_START "%9 = OpFAdd %3 %6 %6\nOpReturn\nOpFunctionEnd\n");
  struct error error;
  assert_false(spirv_validate(module, &error));
  assert_non_null(strstr(error.message, "test: invalid SPIR-V: "));
  assert_non_null(strstr(error.message, "OpFAdd"));
  spirv_module_destroy(module);
}

TEST(extensions_that_spirv_tools_misjudges_do_not_fail_validation) {
  struct spirv_module *module = assembled(
      "OpCapability ShaderClockKHR\nOpCapability MemoryAccessAliasingINTEL\nOpCapability Int64\n"
      "OpCapability Addresses\nOpCapability Linkage\nOpCapability Kernel\n"
      "OpExtension \"SPV_KHR_shader_clock\"\nOpExtension \"SPV_INTEL_memory_access_aliasing\"\n"
      "OpMemoryModel Physical64 OpenCL\n"
      "%domain = OpAliasDomainDeclINTEL\n%scope = OpAliasScopeDeclINTEL %domain\n"
      "%list = OpAliasScopeListDeclINTEL %scope\n"
      "%void = OpTypeVoid\n%int = OpTypeInt 32 0\n%long = OpTypeInt 64 0\n%one = OpConstant %int "
      "1\n"
      "%pointer = OpTypePointer CrossWorkgroup %long\n%type = OpTypeFunction %void %pointer\n"
      "%f = OpFunction %void None %type\n%p = OpFunctionParameter %pointer\n"
      "%entry = OpLabel\nOpBranch %loop\n%loop = OpLabel\n%time = OpReadClockKHR %long %one\n"
      "OpStore %p %time Aligned|NoAliasINTELMask 8 %list\nOpBranch %loop\nOpFunctionEnd\n");
  struct error error;
  if (!spirv_validate(module, &error))
    fail_msg("%s", error.message);
  spirv_module_destroy(module);
}

TEST(a_module_out_of_form_is_refused_with_the_cause) {
  static const char *const cases[][2] = {
      {"OpCapability Kernel", "no OpMemoryModel"},
      {KERNEL_START "OpReturn\n", "cut short"},
      {KERNEL_START "OpFunctionEnd\n", "does not end in a branch"},
      {KERNEL_START "OpBranch %6\nOpFunctionEnd\n", "%6 is not a block"},
      {KERNEL_START "OpReturnValue %99\nOpFunctionEnd\n", "%99 is never defined"},
      {KERNEL_START "%9 = OpIAdd %6 %6 %6\nOpReturn\nOpFunctionEnd\n", "%6 is not a type"},
      {PREAMBLE "!0x00010011\n", "too few operands"},
      {KERNEL_START "OpReturn\nOpFunctionEnd\n%8 = OpFunction %2 None %4\n"
                    "%9 = OpFunctionParameter %3\n%10 = OpLabel\nOpBranch %7\nOpFunctionEnd\n",
       "%7 belongs to another function"},
      {PREAMBLE "%1 = OpTypeStruct %1\n", "used before it is defined"},
      {PREAMBLE "%1 = OpTypePointer Function %1\n", "used before it is defined"},
      {"OpExtension \"SPV_KHR_newest\"\n" PREAMBLE "!0x00030014 %1 !0\n",
       "too many operands (it uses SPV_KHR_newest, which this build does not know)"},
      {PREAMBLE "%16777216 = OpTypeVoid\n", "limit of 16777216"},
  };
  for (size_t index = 0; index < sizeof cases / sizeof *cases; index++)
    assert_refused(SPIRV_FORM_ASSEMBLY, cases[index][0], cases[index][1]);
}

TEST(nesting_is_refused_just_past_the_limit) {
  struct text source = {0};
  text_append_string(&source, PREAMBLE "%1 = OpTypeInt 32 0\n");
  for (int depth = 1; depth <= SPIRV_NESTING_LIMIT; depth++)
    text_format(&source, "%%%d = OpTypeStruct %%%d\n", depth + 1, depth);
  spirv_module_destroy(assembled(source.data));
  text_format(&source, "%%999 = OpTypeStruct %%%d\n", SPIRV_NESTING_LIMIT + 1);
  assert_refused(SPIRV_FORM_ASSEMBLY, source.data, "nested deeper than the limit of 255");
  text_free(&source);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(types_are_laid_out_as_in_opencl_c),
      cmocka_unit_test(a_type_too_large_to_count_has_no_size),
      cmocka_unit_test(groups_give_their_decorations_to_each_target),
      cmocka_unit_test(array_lengths_follow_specialization),
      cmocka_unit_test(array_lengths_may_come_from_members_of_composites),
      cmocka_unit_test(functions_have_blocks_modes_and_places),
      cmocka_unit_test(an_invalid_module_loads_but_does_not_validate),
      cmocka_unit_test(extensions_that_spirv_tools_misjudges_do_not_fail_validation),
      cmocka_unit_test(a_module_out_of_form_is_refused_with_the_cause),
      cmocka_unit_test(nesting_is_refused_just_past_the_limit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
