// One kernel under every instruction set, batch width and thread count. addresses.cl compares the
// same kernel with the native engine, so this need only show that the settings agree.
#include "base/random.h"
#include "frontend/frontend.h"
#include "interp/interp.h"
#include "runtime/isa.h"
#include "runtime/scheduler/device.h"
#include "spirv/module.h"
#include "tests/support/unit.h"

#include <stdlib.h>

enum { GROUP_SIZE = 300, ITEMS = 3 * GROUP_SIZE - 40, WORDS_EACH = 64 };

struct output {
  uint64_t words[ITEMS * WORDS_EACH];
};

static void run(struct device *device, struct kernel *kernel, struct settings settings,
                struct output *output) {
  uint64_t input[ITEMS];
  struct random random = {1};
  for (size_t index = 0; index < ITEMS; index++)
    input[index] = random_next(&random);
  *output = (struct output){0};
  struct buffer in = {(uint8_t *)input, sizeof input, ACCESS_READ};
  struct buffer out = {(uint8_t *)output, sizeof *output, ACCESS_READ_WRITE};
  const struct argument arguments[] = {{PARAMETER_BUFFER, .buffer = &in},
                                       {PARAMETER_BUFFER, .buffer = &out},
                                       {PARAMETER_LOCAL, .size = GROUP_SIZE * sizeof(uint32_t)}};
  struct launch launch = {.range = {1, {ITEMS, 1, 1}, {GROUP_SIZE, 1, 1}},
                          .arguments = arguments,
                          .argument_count = 3,
                          .settings = settings,
                          .findings = findings_create()};
  struct error error;
  if (!launch_complete(&launch, kernel->signature, &error) ||
      device_run(device, kernel, &launch, &error) != LAUNCH_FINISHED)
    fail_msg("%s", error.message);
  assert_int_equal(findings_count(launch.findings), 0);
  findings_destroy(launch.findings);
}

TEST(every_instruction_set_width_and_thread_count_gives_the_same_bits) {
  static const char *const NAMES[ISA_COUNT] = {"baseline", "avx2", "avx512"};
  static struct output first, other;
  struct error error;
  struct text contents = {0};
  struct source source;
  assert_true(
      frontend_read(TESTS_DIR "/interp/Inputs/every_handler.cl", &contents, &source, &error));
  struct spirv_module *module =
      frontend_load(&source, &(struct frontend_options){.without_cache = true}, &error);
  if (!module)
    fail_msg("%s", error.message);
  struct device *device = device_create();

  for (enum isa isa = ISA_BASELINE; isa <= isa_best(); isa++) {
    print_message("handlers: %s\n", NAMES[isa]);
    setenv("LOCKSTEP_ISA", NAMES[isa], 1);
    struct interp_program *program = interp_program_create(module, module->name, &error);
    struct kernel *kernel = program ? interp_kernel(program, 0, &error) : NULL;
    if (!kernel)
      fail_msg("%s", error.message);
    if (isa == ISA_BASELINE)
      run(device, kernel, (struct settings){.canonical = true}, &first);
    for (unsigned width = 1; width <= 256; width++) {
      run(device, kernel, (struct settings){.batch_width = width, .threads = 1 + width % 4},
          &other);
      assert_memory_equal(&first, &other, sizeof first);
    }
    interp_program_destroy(program);
  }
  device_destroy(device);
  spirv_module_destroy(module);
  text_free(&contents);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_instruction_set_width_and_thread_count_gives_the_same_bits)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
