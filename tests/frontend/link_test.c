#include "frontend/frontend.h"
#include "spirv/module.h"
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
      cmocka_unit_test(linking_refuses_two_definitions),
      cmocka_unit_test(options_are_those_of_their_stage),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
