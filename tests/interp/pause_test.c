// Pausing a launch through the engine's interface, and replaying one from a record of its choices.
#include "frontend/frontend.h"
#include "interp/interp.h"
#include "runtime/choice.h"
#include "runtime/scheduler/device.h"
#include "spirv/module.h"
#include "tests/support/unit.h"

#include <string.h>

enum { ITEMS = 12 };

struct fixture {
  struct text contents;
  struct spirv_module *module;
  struct interp_program *program;
  struct kernel *kernel;
  int32_t next, out[ITEMS];
  struct buffer buffers[2];
  struct argument arguments[2];
  struct launch launch;
};

static void set_up(struct fixture *fixture, size_t items, size_t group_size) {
  struct error error;
  struct source source;
  *fixture = (struct fixture){0};
  assert_true(
      frontend_read(TESTS_DIR "/interp/Inputs/tickets.cl", &fixture->contents, &source, &error));
  fixture->module =
      frontend_load(&source, &(struct frontend_options){.without_cache = true}, &error);
  assert_non_null(fixture->module);
  fixture->program = interp_program_create(fixture->module, "tickets.cl", &error);
  fixture->kernel = interp_kernel(fixture->program, 0, &error);
  fixture->buffers[0] =
      (struct buffer){(uint8_t *)&fixture->next, sizeof fixture->next, ACCESS_READ_WRITE};
  fixture->buffers[1] =
      (struct buffer){(uint8_t *)fixture->out, sizeof fixture->out, ACCESS_READ_WRITE};
  for (size_t i = 0; i < 2; i++)
    fixture->arguments[i] = (struct argument){PARAMETER_BUFFER, .buffer = &fixture->buffers[i]};
  fixture->launch = (struct launch){.range = {1, {items, 1, 1}, {group_size, 1, 1}},
                                    .arguments = fixture->arguments,
                                    .argument_count = 2};
  assert_true(launch_complete(&fixture->launch, fixture->kernel->signature, &error));
}

static void tear_down(struct fixture *fixture) {
  interp_program_destroy(fixture->program);
  spirv_module_destroy(fixture->module);
  text_free(&fixture->contents);
}

TEST(work_items_pause_before_each_atomic_and_go_on_as_they_are_released) {
  struct fixture fixture;
  set_up(&fixture, 3, 3);
  fixture.launch.pauses = true;
  const struct engine *engine = fixture.kernel->engine;
  struct error error;
  struct run_plan plan;
  struct engine_run *run = engine->begin_run(fixture.kernel, &fixture.launch, &plan, &error);
  struct engine_worker *worker = engine->create_worker(run, &error);
  engine->start_task(worker, 0, 1);
  for (int again = 0; again < 2; again++) {
    assert_int_equal(engine->resume_task(worker, &error), TASK_PAUSED);
    assert_int_equal(fixture.next, 0);
    assert_memory_equal(fixture.out, ((int32_t[]){-1, -1, -1}), 3 * sizeof(int32_t));
  }
  const uint32_t order[] = {2, 0, 0, 1, 2, 1};
  for (size_t step = 0; step < COUNT_OF(order); step++) {
    engine->release_work_item(worker, order[step]);
    assert_int_equal(engine->resume_task(worker, &error),
                     step + 1 < COUNT_OF(order) ? TASK_PAUSED : TASK_DONE);
    assert_int_equal(fixture.next, step + 1);
  }
  assert_memory_equal(fixture.out, ((int32_t[]){1, 3, 0}), 3 * sizeof(int32_t));
  engine->destroy_worker(worker);
  engine->end_run(run);
  tear_down(&fixture);
}

static void run_with(struct fixture *fixture, struct chooser chooser, int32_t *out) {
  struct error error;
  struct device *device = device_create();
  fixture->next = 0;
  fixture->launch.chooser = &chooser;
  assert_int_equal(device_run(device, fixture->kernel, &fixture->launch, &error), LAUNCH_FINISHED);
  fixture->launch.chooser = NULL;
  assert_false(chooser.has_diverged);
  memcpy(out, fixture->out, sizeof fixture->out);
  device_destroy(device);
}

TEST(a_record_of_a_seeded_run_replays_it) {
  struct fixture fixture;
  set_up(&fixture, ITEMS, 4);
  fixture.launch.settings.seed = 1;
  struct choice_record record = {arena_create()};
  struct chooser recording = chooser_seeded(7);
  recording.record = &record;
  int32_t recorded[ITEMS], replayed[ITEMS], other[ITEMS];
  run_with(&fixture, recording, recorded);
  run_with(&fixture, chooser_replaying(&record), replayed);
  run_with(&fixture, chooser_seeded(8), other);
  assert_memory_equal(recorded, replayed, sizeof recorded);
  assert_memory_not_equal(recorded, other, sizeof recorded);
  arena_destroy(record.arena);
  tear_down(&fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(work_items_pause_before_each_atomic_and_go_on_as_they_are_released),
      cmocka_unit_test(a_record_of_a_seeded_run_replays_it)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
