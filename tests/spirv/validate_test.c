// Validation in slices and of long functions, against SPIRV-Tools on the module as it is.
#include "base/vector.h"
#include "spirv/spirv_tools.h"
#include "spirv/validate.h"
#include "spirv/validate/slice.h"
#include "tests/spirv/support/modules.h"
#include "tests/support/unit.h"

#include <string.h>

enum { BLOCKS = 6, PADDING_BLOCKS = 260, KERNELS = SPIRV_SLICE_ENTRY_POINTS + 9 };

#define TYPES                                                                                      \
  "%void = OpTypeVoid\n%int = OpTypeInt 32 0\n%bool = OpTypeBool\n%yes = OpConstantTrue %bool\n"   \
  "%one = OpConstant %int 1\n%pointer = OpTypePointer CrossWorkgroup %int\n"                       \
  "%signature = OpTypeFunction %void\n"

// Returns whether the module is valid, and frees its source.
static bool assert_same_verdict(struct text *source) {
  struct error error, reference;
  struct spirv_module *module = assembled(text_string(source));
  const struct text whole = {(char *)module->words, module->word_count * sizeof *module->words};
  const bool is_valid = spirv_tools_validate(&whole, &reference) == SPIRV_TOOLS_ACCEPTED;
  if (spirv_validate(module, &error) != is_valid)
    fail_msg("%s", is_valid ? error.message : reference.message);
  spirv_module_destroy(module);
  text_free(source);
  return is_valid;
}

static bool rarely(struct random *random) {
  return !random_below(random, 24);
}

static unsigned any_block(struct random *random) {
  return (unsigned)random_below(random, BLOCKS);
}

static void write_phi(struct text *source, struct random *random, unsigned block,
                      const unsigned (*targets)[2]) {
  text_format(source, "%%p%u = OpPhi %s", block, rarely(random) ? "%bool" : "%int");
  for (unsigned from = 0; from < BLOCKS; from++)
    if ((targets[from][0] == block || targets[from][1] == block) != rarely(random))
      text_format(source, " %%v%u %%b%u", rarely(random) ? any_block(random) : from,
                  rarely(random) ? any_block(random) : from);
  text_append_string(source, "\n");
}

static void write_terminator(struct text *source, struct random *random, const unsigned *targets) {
  if (targets[0] == targets[1] && !rarely(random))
    text_format(source, "OpBranch %%b%u\n", targets[0]);
  else if (random_below(random, 2))
    text_format(source, "OpSwitch %%one %%b%u 4 %%b%u\n", targets[0], targets[1]);
  else
    text_format(source, "OpBranchConditional %s %%b%u %%b%u\n", rarely(random) ? "%one" : "%yes",
                targets[0], targets[1]);
}

// A few blocks with any edges, phis and uses, and then a chain that makes the function long.
static struct text random_long_function(struct random *random) {
  unsigned targets[BLOCKS][2];
  for (unsigned block = 0; block < BLOCKS; block++) {
    targets[block][0] = rarely(random) ? any_block(random) : block + 1;
    targets[block][1] = 1 + any_block(random);
  }
  struct text source = {0};
  text_append_string(&source,
                     "; Version: 1.6\n" PREAMBLE TYPES "%f = OpFunction %void None %signature\n");
  for (unsigned block = 0; block < BLOCKS; block++) {
    const bool has_phi = block && !random_below(random, 3), is_late = rarely(random);
    text_format(&source, "%%b%u = OpLabel\n", block);
    if (has_phi && !is_late)
      write_phi(&source, random, block, targets);
    if (block && !random_below(random, 4))
      text_format(&source, "%%v%u = OpIAdd %%int %%one %%v%u\n", block, any_block(random) % block);
    else
      text_format(&source, "%%v%u = OpIAdd %%int %%one %%one\n", block);
    if (has_phi && is_late)
      write_phi(&source, random, block, targets);
    if (block && block + 1 < BLOCKS && rarely(random))
      text_format(&source, "OpLoopMerge %%b%u %%b%u None\n", BLOCKS + block, block);
    write_terminator(&source, random, targets[block]);
  }
  for (unsigned block = BLOCKS; block < PADDING_BLOCKS; block++)
    text_format(&source, "%%b%u = OpLabel\nOpBranch %%b%u\n", block, block + 1);
  text_format(&source, "%%b%u = OpLabel\nOpReturn\nOpFunctionEnd\n", PADDING_BLOCKS);
  return source;
}

TEST(a_long_function_gets_the_verdict_of_spirv_tools) {
  enum { TRIALS = 300 };
  struct random random = {1};
  int valid = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    struct text source = random_long_function(&random);
    valid += assert_same_verdict(&source);
  }
  assert_in_range(valid, TRIALS / 10, TRIALS - TRIALS / 10);
}

// Text to put in a module of many kernels. Each kernel kN stores to its own variable gN.
struct insertion {
  const char *entry_points, *annotations, *globals, *last_body, *functions;
};

static struct text many_kernels(struct insertion extra) {
  struct text source = {0};
  text_append_string(&source, "; Version: 1.4\n" PREAMBLE);
  for (int kernel = 0; kernel < KERNELS; kernel++)
    text_format(&source, "OpEntryPoint Kernel %%k%d \"k%d\" %%g%d\n", kernel, kernel, kernel);
  text_format(&source, "%s\nOpExecutionModeId %%k1 LocalSizeId %%two %%two %%two\n",
              extra.entry_points ? extra.entry_points : "");
  for (int kernel = 0; kernel < KERNELS; kernel++)
    text_format(&source, "OpName %%sum%d \"sum\"\n", kernel);
  text_format(&source, "%s\n%s%%two = OpConstant %%int 2\n%s\n",
              extra.annotations ? extra.annotations : "", TYPES,
              extra.globals ? extra.globals : "");
  for (int kernel = 0; kernel < KERNELS; kernel++)
    text_format(&source, "%%g%d = OpVariable %%pointer CrossWorkgroup\n", kernel);
  for (int kernel = 0; kernel < KERNELS; kernel++)
    text_format(&source,
                "%%k%d = OpFunction %%void None %%signature\n%%entry%d = OpLabel\n"
                "%%sum%d = OpIAdd %%int %%one %%one\nOpStore %%g%d %%sum%d\n"
                "%s\nOpReturn\nOpFunctionEnd\n",
                kernel, kernel, kernel, kernel, kernel,
                kernel == KERNELS - 1 && extra.last_body ? extra.last_body : "");
  text_append_string(&source, extra.functions ? extra.functions : "");
  return source;
}

#define HELPER(body)                                                                               \
  "%helper = OpFunction %void None %signature\n%start = OpLabel\n" body "OpReturn\nOpFunctionEnd"  \
  "\n"

TEST(a_valid_module_of_many_kernels_is_valid_in_slices) {
  static const struct insertion CASES[] = {
      {0},
      {.last_body = "%call = OpFunctionCall %void %helper", .functions = HELPER("")},
      {.functions = HELPER("OpStore %g0 %one\n")},
      {.entry_points = "OpEntryPoint Kernel %k0 \"again\" %g0 %g9"},
      {.annotations = "OpDecorateId %g3 AlignmentId %four", .globals = "%four = OpConstant %int 4"},
      {.annotations = "OpDecorate %group Volatile\n%group = OpDecorationGroup\n"
                      "OpGroupDecorate %group %g0 %g260"},
  };
  for (size_t index = 0; index < COUNT_OF(CASES); index++) {
    struct text source = many_kernels(CASES[index]);
    assert_true(assert_same_verdict(&source));
  }
}

TEST(a_fault_is_found_whichever_slices_it_spans) {
  static const struct insertion CASES[] = {
      {.last_body = "%bad = OpFAdd %int %one %one"},
      {.last_body = "OpStore %g0 %one"},                 // not in its interface
      {.last_body = "%call = OpFunctionCall %void %k5"}, // an entry point
      {.functions = HELPER("%bad = OpFAdd %int %one %one\n")},
      {.entry_points = "OpEntryPoint Kernel %helper \"k7\"", .functions = HELPER("")},
      {.globals = "%again = OpTypeInt 32 0"},
      {.globals = "%bad = OpConstantTrue %int"},
      {.annotations = "OpName %nothing \"nothing\""},
      {.annotations = "OpDecorate %sum3 SpecId 1"},
      {.annotations = "OpDecorate %late LinkageAttributes \"late\" Import",
       .functions = "%late = OpFunction %void None %signature\nOpFunctionEnd\n"},
  };
  for (size_t index = 0; index < COUNT_OF(CASES); index++) {
    struct text source = many_kernels(CASES[index]);
    assert_false(assert_same_verdict(&source));
  }
}

TEST(an_extended_instruction_that_can_crash_spirv_tools_is_refused) {
  static const char *const CASES[][2] = {{"OpenCL.std", "vstore_half_r %set %one %one RTE"},
                                         {"OpenCL.std", "vstore_half %int %one %one"},
                                         {"OpenCL.std", "vstore_half %null %one %null"},
                                         {"GLSL.std.450", "SAbs %start"}};
  for (size_t index = 0; index < COUNT_OF(CASES); index++) {
    struct text source = {0};
    text_format(&source,
                "OpCapability Addresses\nOpCapability Linkage\nOpCapability Kernel\n"
                "%%set = OpExtInstImport \"%s\"\nOpMemoryModel Physical64 OpenCL\n%s"
                "%%null = OpConstantNull %%pointer\n"
                "%%f = OpFunction %%void None %%signature\n%%start = OpLabel\n"
                "%%result = OpExtInst %%void %%set %s\nOpReturn\nOpFunctionEnd\n",
                CASES[index][0], TYPES, CASES[index][1]);
    struct spirv_module *module = assembled(text_string(&source));
    struct error error;
    assert_false(spirv_validate(module, &error));
    spirv_module_destroy(module);
    text_free(&source);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_long_function_gets_the_verdict_of_spirv_tools),
      cmocka_unit_test(a_valid_module_of_many_kernels_is_valid_in_slices),
      cmocka_unit_test(a_fault_is_found_whichever_slices_it_spans),
      cmocka_unit_test(an_extended_instruction_that_can_crash_spirv_tools_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
