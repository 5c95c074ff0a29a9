#include "tests/spirv/support/modules.h"
#include "tests/support/unit.h"

#include <string.h>

static bool has_extension(const struct spirv_module *module, const char *name) {
  SPIRV_FOR_EACH (instruction, module, module->globals)
    if (instruction.opcode == SpvOpExtension &&
        strcmp(spirv_string_at(instruction.operands), name) == 0)
      return true;
  return false;
}

static const struct spirv_target anything = {SPIRV_VERSION_LATEST};

static bool allows_none(const void *context, const char *name) {
  (void)context;
  (void)name;
  return false;
}

static void build_types(struct spirv_builder *builder, void *context) {
  (void)context;
  const spirv_id byte = spirv_type_int(builder, 8);
  assert_int_equal(spirv_type_int(builder, 8), byte);
  assert_int_equal(spirv_constant(builder, byte, 0x1ff), spirv_constant(builder, byte, 0xff));
  assert_int_not_equal(spirv_constant(builder, byte, 1), spirv_constant_u32(builder, 1));
  spirv_type_pointer(builder, SpvStorageClassGeneric, spirv_type_vector(builder, byte, 16));
}

TEST(types_are_interned_and_bring_their_capabilities) {
  struct spirv_module *module = built(&anything, build_types, NULL, &(struct error){0});
  assert_int_equal(module->version, SPIRV_VERSION(1, 0));
  assert_true(spirv_has_capability(module, SpvCapabilityInt8));
  assert_true(spirv_has_capability(module, SpvCapabilityVector16));
  assert_true(spirv_has_capability(module, SpvCapabilityGenericPointer));
  assert_false(spirv_has_capability(module, SpvCapabilityInt64));
  spirv_module_destroy(module);
}

static void build_no_wrap(struct spirv_builder *builder, void *context) {
  (void)context;
  spirv_decorate(builder, spirv_constant_u32(builder, 1), SPIRV_WORDS(SpvDecorationNoSignedWrap));
}

// NoSignedWrap is in SPIR-V 1.4, and before that in SPV_KHR_no_integer_wrap_decoration.
TEST(a_feature_takes_the_version_then_the_extension_then_fails) {
  static const char extension[] = "SPV_KHR_no_integer_wrap_decoration";
  struct error error;
  struct spirv_module *module = built(&anything, build_no_wrap, NULL, &error);
  assert_int_equal(module->version, SPIRV_VERSION(1, 4));
  assert_false(has_extension(module, extension));
  spirv_module_destroy(module);

  module = built(&(struct spirv_target){SPIRV_VERSION(1, 3)}, build_no_wrap, NULL, &error);
  assert_int_equal(module->version, SPIRV_VERSION(1, 0));
  assert_true(has_extension(module, extension));
  spirv_module_destroy(module);

  assert_null(
      built(&(struct spirv_target){SPIRV_VERSION(1, 3), allows_none}, build_no_wrap, NULL, &error));
  assert_non_null(strstr(error.message, extension));
}

static void build_long_struct(struct spirv_builder *builder, void *context) {
  const spirv_id member = spirv_type_int(builder, 32);
  const size_t mark = spirv_mark(builder);
  for (int index = 0; index < 70000; index++)
    spirv_push(builder, member);
  *(spirv_id *)context = spirv_intern_pushed(builder, SpvOpTypeStruct, 0, mark);
  assert_int_equal(spirv_built_definition(builder, *(spirv_id *)context).operand_count, 70000);
}

TEST(a_struct_too_long_for_one_instruction_is_continued) {
  spirv_id type;
  struct spirv_module *module = built(&anything, build_long_struct, &type, &(struct error){0});
  assert_true(spirv_has_capability(module, SpvCapabilityLongConstantCompositeINTEL));
  assert_int_equal(spirv_layout_of(module, type).size, 280000);
  spirv_module_destroy(module);
}

static void build_dangling(struct spirv_builder *builder, void *context) {
  (void)context;
  spirv_type_vector(builder, spirv_new_id(builder), 2);
}

TEST(an_id_that_is_never_defined_is_not_written) {
  struct error error;
  assert_null(built(&anything, build_dangling, NULL, &error));
  assert_non_null(strstr(error.message, "never defined"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(types_are_interned_and_bring_their_capabilities),
      cmocka_unit_test(a_feature_takes_the_version_then_the_extension_then_fails),
      cmocka_unit_test(a_struct_too_long_for_one_instruction_is_continued),
      cmocka_unit_test(an_id_that_is_never_defined_is_not_written),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
