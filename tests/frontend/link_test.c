#include "frontend/frontend.h"
#include "spirv/origin.h"
#include "tests/support/unit.h"

#include <string.h>

static const struct frontend_options uncached = {.without_cache = true};

static struct source opencl(const char *name, const char *text) {
  return (struct source){FORMAT_OPENCL_C, name, text, strlen(text)};
}

TEST(embedded_headers_are_found_by_name) {
  const struct source headers[] = {opencl("a/outer.h", "#include \"inner.h\""),
                                   opencl("inner.h", "#warning reached\n#define N 1")};
  const struct source source = opencl("main.cl", "#include \"a/outer.h\"\nconstant int n = N;");
  struct text bitcode = {0}, log = {0};
  struct error error;
  const struct frontend_options options = {.headers = headers, .header_count = 2, .log = &log};
  assert_true(frontend_compile(&source, &options, &bitcode, &error));
  assert_non_null(strstr(text_string(&log), "inner.h:1:2: warning: reached"));
  assert_false(frontend_compile(&source, &uncached, &bitcode, &error));
  assert_non_null(strstr(error.message, "main.cl:1:10"));
  text_free(&bitcode);
  text_free(&log);
}

static void assert_links_completely(const struct source *sources, size_t count) {
  struct text bitcode = {0};
  struct error error;
  assert_true(frontend_link(sources, count, &uncached, &bitcode, &error));
  const struct source linked = {FORMAT_LLVM_BITCODE, "linked", bitcode.data, bitcode.size};
  struct spirv_module *module = frontend_load(&linked, &uncached, &error);
  assert_non_null(module);
  for (size_t i = 0; i < module->function_count; i++)
    assert_true(module->functions[i].block_count > 0);
  spirv_module_destroy(module);
  text_free(&bitcode);
}

static const char caller[] = "int f(void); kernel void k(global int *p) { *p = f(); }";

TEST(linking_gives_a_declaration_its_body) {
  const struct source sources[] = {opencl("a.cl", caller),
                                   opencl("b.cl", "int f(void) { return 1; }")};
  assert_links_completely(sources, 2);
}

TEST(linking_keeps_a_link_once_function_for_a_later_caller) {
  static const char text[] = "OpCapability Addresses\n"
                             "OpCapability Linkage\n"
                             "OpCapability Kernel\n"
                             "OpExtension \"SPV_KHR_linkonce_odr\"\n"
                             "OpMemoryModel Physical64 OpenCL\n"
                             "OpDecorate %f LinkageAttributes \"f\" LinkOnceODR\n"
                             "%int = OpTypeInt 32 0\n"
                             "%one = OpConstant %int 1\n"
                             "%type = OpTypeFunction %int\n"
                             "%f = OpFunction %int None %type\n"
                             "%entry = OpLabel\n"
                             "OpReturnValue %one\n"
                             "OpFunctionEnd\n";
  const struct source once = {FORMAT_SPIRV_ASSEMBLY, "once.spvasm", text, strlen(text)};
  const struct source sources[] = {once, once, opencl("a.cl", caller)};
  assert_links_completely(sources, 3);
}

// Compiles each text with its options, and links the parts.
static enum spirv_origin origin_of_link(const char *const texts[2], const char *const options[2]) {
  struct text parts[2] = {0}, bitcode = {0};
  struct source sources[2];
  struct error error;
  for (size_t i = 0; i < 2; i++) {
    sources[i] = opencl("part.cl", texts[i]);
    const struct frontend_options part = {
        .build_options = options[i], .is_linked_later = true, .without_cache = true};
    if (!options[i]) {
      sources[i].format = FORMAT_LLVM_TEXT;
      continue;
    }
    assert_true(frontend_compile(&sources[i], &part, &parts[i], &error));
    sources[i] = (struct source){FORMAT_LLVM_BITCODE, "part", parts[i].data, parts[i].size};
  }
  assert_true(frontend_link(sources, 2, &uncached, &bitcode, &error));
  const struct source linked = {FORMAT_LLVM_BITCODE, "linked", bitcode.data, bitcode.size};
  struct spirv_module *module = frontend_load(&linked, &uncached, &error);
  assert_non_null(module);
  for (size_t i = 0; i < module->function_count; i++)
    assert_true(module->functions[i].block_count > 0);
  const enum spirv_origin origin = spirv_origin_of(module);
  spirv_module_destroy(module);
  text_free(&bitcode);
  text_free(&parts[0]);
  text_free(&parts[1]);
  return origin;
}

#define SHARED_HEADER "inline int one(void) { return 1; }\n"

TEST(a_link_has_the_origin_that_its_parts_share) {
  const char *const texts[] = {SHARED_HEADER
                               "int f(void); kernel void k(global int *p) { *p = f() + one(); }",
                               SHARED_HEADER "int f(void) { return one(); }"};
  assert_int_equal(origin_of_link(texts, (const char *[]){"", ""}), SPIRV_ORIGIN_UNOPTIMIZED);
  assert_int_equal(origin_of_link(texts, (const char *[]){"-O2", "-O1"}), SPIRV_ORIGIN_OPTIMIZED);
  assert_int_equal(origin_of_link(texts, (const char *[]){"", "-O2"}), SPIRV_ORIGIN_FOREIGN);
  const char *const with_llvm[] = {caller, "define spir_func i32 @f() { ret i32 1 }"};
  assert_int_equal(origin_of_link(with_llvm, (const char *[]){"", NULL}), SPIRV_ORIGIN_FOREIGN);
}

TEST(linking_refuses_two_definitions) {
  const struct source sources[] = {opencl("a.cl", "int twice(void) { return 1; }"),
                                   opencl("b.cl", "int twice(void) { return 2; }")};
  struct text bitcode = {0};
  struct error error;
  assert_false(frontend_link(sources, 2, &uncached, &bitcode, &error));
  assert_non_null(strstr(error.message, "twice"));
}

TEST(options_are_those_of_their_stage) {
  struct error error;
  assert_true(frontend_check_options("-D A -DB=1 -I 'a b' -Werror -cl-std=CL2.0", false, &error));
  assert_true(frontend_check_options("-create-library -cl-finite-math-only", true, &error));
  assert_false(frontend_check_options("-create-library", false, &error));
  assert_false(frontend_check_options("-D A", true, &error));
  assert_false(frontend_check_options("-D", false, &error));
  assert_false(frontend_check_options("-D 'A", false, &error));
  assert_false(frontend_check_options("-cl-std=CL4.0", false, &error));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(embedded_headers_are_found_by_name),
      cmocka_unit_test(linking_gives_a_declaration_its_body),
      cmocka_unit_test(linking_keeps_a_link_once_function_for_a_later_caller),
      cmocka_unit_test(a_link_has_the_origin_that_its_parts_share),
      cmocka_unit_test(linking_refuses_two_definitions),
      cmocka_unit_test(options_are_those_of_their_stage),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
