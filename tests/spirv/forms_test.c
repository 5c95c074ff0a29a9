#include "spirv/validate.h"
#include "tests/spirv/support/modules.h"
#include "tests/support/unit.h"

#include <string.h>

enum { ROUNDS = 200 };

static struct spirv_module *through(enum spirv_form form, const struct spirv_module *module) {
  struct error error;
  struct text written = {0};
  assert_true(spirv_write(module, form, &written, &error));
  struct spirv_module *copy = spirv_read(form, "copy", written.data, written.size, &error);
  if (!copy)
    fail_msg("%s\n%s", error.message, written.data);
  text_free(&written);
  return copy;
}

static void assert_same_words(const struct spirv_module *left, const struct spirv_module *right) {
  assert_int_equal(left->word_count, right->word_count);
  assert_memory_equal(left->words, right->words, left->word_count * sizeof(uint32_t));
}

TEST(binary_and_text_keep_every_word) {
  struct random random = {1};
  for (int round = 0; round < ROUNDS; round++) {
    struct spirv_module *module = random_module(&random);
    struct spirv_module *binary = through(SPIRV_FORM_BINARY, module);
    struct spirv_module *text = through(SPIRV_FORM_TEXT, module);
    assert_same_words(module, binary);
    assert_same_words(module, text);
    spirv_module_destroy(module);
    spirv_module_destroy(binary);
    spirv_module_destroy(text);
  }
}

TEST(assembly_keeps_the_version_the_instructions_and_validity) {
  struct random random = {2};
  struct error error;
  for (int round = 0; round < ROUNDS / 4; round++) {
    struct spirv_module *module = random_module(&random);
    struct spirv_module *copy = through(SPIRV_FORM_ASSEMBLY, module);
    if (!spirv_validate(module, &error) || !spirv_validate(copy, &error))
      fail_msg("%s", error.message);
    assert_int_equal(module->version, copy->version);
    assert_int_equal(module->word_count, copy->word_count);
    SPIRV_FOR_EACH (instruction, module, module->all)
      assert_int_equal(module->words[instruction.offset], copy->words[instruction.offset]);
    spirv_module_destroy(module);
    spirv_module_destroy(copy);
  }
}

TEST(the_other_byte_order_gives_the_same_module) {
  struct error error;
  struct spirv_module *module = random_module(&(struct random){3});
  struct text swapped = {0};
  for (size_t index = 0; index < module->word_count; index++)
    text_append(&swapped, &(uint32_t){__builtin_bswap32(module->words[index])}, sizeof(uint32_t));
  struct spirv_module *copy = spirv_adopt("swapped", &swapped, &error);
  assert_non_null(copy);
  assert_same_words(module, copy);
  spirv_module_destroy(module);
  spirv_module_destroy(copy);
}

static struct spirv_module *from_text(const char *source) {
  struct error error;
  assert_int_equal(spirv_form_of(source, strlen(source)), SPIRV_FORM_TEXT);
  struct spirv_module *module = spirv_read(SPIRV_FORM_TEXT, "test", source, strlen(source), &error);
  if (!module)
    fail_msg("%s", error.message);
  return module;
}

// As llvm-spirv 15 prints it.
static const char peer_text[] = "119734787 65536 393230 4 0 \n"
                                "2 Capability Linkage \n"
                                "5 ExtInstImport 1 \"OpenCL.std\" \n"
                                "3 MemoryModel 2 2 \n"
                                "4 Name 2 \"a\\\"b\\c\nd\" \n"
                                "5 Decorate 3 LinkageAttributes \"k\" Export \n"
                                "4 TypeInt 2 64 0 \n"
                                "5 Constant 2 3 4294967292 4294967295 \n";

TEST(text_is_spelled_as_llvm_spirv_spells_it) {
  struct spirv_module *module = from_text(peer_text);
  assert_string_equal(spirv_name(module, 2), "a\"b\\c\nd");
  struct text written = {0};
  assert_true(spirv_write(module, SPIRV_FORM_TEXT, &written, &(struct error){0}));
  assert_string_equal(written.data, peer_text);
  text_free(&written);
  spirv_module_destroy(module);
}

TEST(text_may_have_a_mark_crlf_comments_and_stale_counts) {
  struct spirv_module *clean = from_text(peer_text);
  struct spirv_module *edited = from_text("\xef\xbb\xbf; caf\xc3\xa9 \"\r\n\r\n"
                                          "119734787 65536 393230 2 0\r\n"
                                          "2\tCapability Linkage ; why\r\n"
                                          "1 ExtInstImport 1 \"OpenCL.std\"\r\n"
                                          "  3 MemoryModel  2 2\r\n"
                                          "4 Name 2 \"a\\\"b\\c\r\nd\"\r\n"
                                          "5 Decorate 3 41 \"k\" Export\r\n"
                                          "4 TypeInt 2 64 0\r\n"
                                          "5 Constant 2 3 -4 -1");
  assert_same_words(clean, edited);
  spirv_module_destroy(clean);
  spirv_module_destroy(edited);
}

TEST(lines_may_end_in_a_carriage_return_alone) {
  struct spirv_module *text = from_text("; old\r119734787 65536 0 1 0\r3 MemoryModel 1 2\r");
  struct spirv_module *assembly = assembled("; old\rOpMemoryModel Physical32 OpenCL\r");
  assert_int_equal(text->address_bits, 32);
  assert_int_equal(assembly->address_bits, 32);
  spirv_module_destroy(text);
  spirv_module_destroy(assembly);
}

TEST(mistakes_in_text_are_placed) {
#define HEADER "119734787 65536 0 9 0\n"
  assert_refused(SPIRV_FORM_TEXT, "OpCapability Kernel", "test:1:1: expected SPIR-V's magic");
  assert_refused(SPIRV_FORM_TEXT, HEADER "2 Capable 6", "test:2:3: expected the name of an instr");
  assert_refused(SPIRV_FORM_TEXT, HEADER "2 Capability Kernal", "a capability, not 'Kernal'");
  assert_refused(SPIRV_FORM_TEXT, HEADER "\n3 Name 1 \"a", "test:3:10: expected a quote");
  assert_refused(SPIRV_FORM_TEXT, HEADER "2 Label 4294967296", "a number of 32 bits");
  assert_refused(SPIRV_FORM_TEXT, HEADER "2 Label\xc2\xa0 1", "there is a no-break space here");
  assert_refused(SPIRV_FORM_ASSEMBLY, "\x1b[34m%1 = OpTypeVoid", "a terminal's colour code");
  assert_refused(SPIRV_FORM_ASSEMBLY, "OpCapability Kernel\n  OpNope", "test:2:3: ");
}

static void count_words(void *context, struct spirv_instruction instruction,
                        struct spirv_operand operand) {
  uint32_t *next = context;
  assert_int_equal(operand.index, *next);
  *next += operand.word_count;
  assert_true(*next <= instruction.operand_count);
}

TEST(a_damaged_module_is_refused_or_well_formed) {
  struct random random = {4};
  unsigned refused = 0, accepted = 0;
  for (int round = 0; round < 20 * ROUNDS; round++) {
    struct error error;
    struct spirv_module *module = random_module(&random);
    struct text binary = {0};
    assert_true(spirv_write(module, SPIRV_FORM_BINARY, &binary, &error));
    ((uint32_t *)binary.data)[random_below(&random, module->word_count)] ^=
        1U << random_below(&random, 20);
    spirv_module_destroy(module);
    module = spirv_adopt("damaged", &binary, &error);
    *(module ? &accepted : &refused) += 1;
    if (!module) {
      assert_memory_equal(error.message, "damaged: ", strlen("damaged: "));
      continue;
    }
    SPIRV_FOR_EACH (instruction, module, module->all) {
      uint32_t covered = 0;
      spirv_visit_operands(module, instruction, count_words, &covered);
      assert_int_equal(covered, instruction.operand_count);
    }
    spirv_module_destroy(module);
  }
  assert_true(refused > ROUNDS && accepted > ROUNDS);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(binary_and_text_keep_every_word),
      cmocka_unit_test(assembly_keeps_the_version_the_instructions_and_validity),
      cmocka_unit_test(the_other_byte_order_gives_the_same_module),
      cmocka_unit_test(text_is_spelled_as_llvm_spirv_spells_it),
      cmocka_unit_test(text_may_have_a_mark_crlf_comments_and_stale_counts),
      cmocka_unit_test(lines_may_end_in_a_carriage_return_alone),
      cmocka_unit_test(mistakes_in_text_are_placed),
      cmocka_unit_test(a_damaged_module_is_refused_or_well_formed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
