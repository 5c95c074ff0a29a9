// The buffers lie between pages that cannot be touched, so an access that got past its check would
// end the test with a signal.
#include "base/random.h"
#include "base/vector.h"
#include "frontend/frontend.h"
#include "interp/interp.h"
#include "runtime/isa.h"
#include "runtime/scheduler/device.h"
#include "spirv/module.h"
#include "tests/support/unit.h"

#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, WORDS = PAGE / 4, GUARD = 1 << 20, ITEMS = 72 };

struct outcome {
  uint64_t sums[ITEMS], finding_count;
  uint32_t written[WORDS];
};

static uint8_t *guarded_page(void) {
  uint8_t *pages = mmap(NULL, 2 * GUARD + PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert_ptr_not_equal(pages, MAP_FAILED);
  assert_int_equal(mprotect(pages + GUARD, PAGE, PROT_READ | PROT_WRITE), 0);
  return pages + GUARD;
}

static void run(struct device *device, struct kernel *kernel, struct settings settings,
                int64_t distance, struct outcome *outcome) {
  struct buffer in = {guarded_page(), PAGE, ACCESS_READ_WRITE};
  struct buffer zeros = {guarded_page(), PAGE, ACCESS_READ_WRITE};
  struct buffer out = {(uint8_t *)outcome->sums, sizeof outcome->sums, ACCESS_READ_WRITE};
  struct random random = {1};
  for (size_t index = 0; index < PAGE; index++)
    in.data[index] = zeros.data[index] = (uint8_t)random_next(&random);
  const struct argument arguments[] = {{PARAMETER_BUFFER, .buffer = &in},
                                       {PARAMETER_BUFFER, .buffer = &zeros},
                                       {PARAMETER_BUFFER, .buffer = &out},
                                       {PARAMETER_VALUE, &distance, sizeof distance}};
  struct launch launch = {.range = {1, {ITEMS, 1, 1}, {ITEMS, 1, 1}},
                          .arguments = arguments,
                          .argument_count = COUNT_OF(arguments),
                          .settings = settings,
                          .findings = findings_create()};
  struct error error;
  if (!launch_complete(&launch, kernel->signature, &error) ||
      device_run(device, kernel, &launch, &error) != LAUNCH_FINISHED)
    fail_msg("%s", error.message);
  outcome->finding_count = 0;
  for (size_t index = 0; index < findings_count(launch.findings); index++)
    outcome->finding_count += findings_get(launch.findings, index)->count;
  memcpy(outcome->written, zeros.data, PAGE);
  findings_destroy(launch.findings);
  munmap(in.data - GUARD, 2 * GUARD + PAGE);
  munmap(zeros.data - GUARD, 2 * GUARD + PAGE);
}

static void compare_tiers(struct device *device, struct kernel *kernel, int64_t distance) {
  for (unsigned width = 0; width <= 1; width++) {
    struct outcome interpreted, compiled;
    run(device, kernel, (struct settings){.batch_width = width, .interpret = true}, distance,
        &interpreted);
    run(device, kernel, (struct settings){.batch_width = width, .compile = isa_best() >= ISA_AVX2},
        distance, &compiled);
    assert_true(interpreted.finding_count > ITEMS);
    assert_memory_equal(&interpreted, &compiled, sizeof compiled);
  }
}

TEST(wild_accesses_reach_no_host_memory_on_either_tier) {
  static const int64_t EDGES[] = {0,         WORDS / 4,  WORDS,     PAGE,      INT32_MAX,
                                  INT32_MIN, UINT32_MAX, 1LL << 45, 1LL << 46, 1LL << 62};
  static const int64_t STEPS[] = {-73, -64, -40, -33, -17, -16, -15, -7, -1, 0, 1};
  struct error error;
  struct text contents = {0};
  struct source source;
  assert_true(frontend_read(TESTS_DIR "/interp/Inputs/wild.cl", &contents, &source, &error));
  struct spirv_module *module = frontend_load(&source, &(struct frontend_options){0}, &error);
  struct interp_program *program = module ? interp_program_create(module, "wild", &error) : NULL;
  struct kernel *kernel = program ? interp_kernel(program, 0, &error) : NULL;
  if (!kernel)
    fail_msg("%s", error.message);
  struct device *device = device_create();
  for (size_t edge = 0; edge < COUNT_OF(EDGES); edge++)
    for (size_t step = 0; step < COUNT_OF(STEPS); step++)
      compare_tiers(device, kernel, EDGES[edge] + STEPS[step]);
  device_destroy(device);
  interp_program_destroy(program);
  spirv_module_destroy(module);
  text_free(&contents);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(wild_accesses_reach_no_host_memory_on_either_tier)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
