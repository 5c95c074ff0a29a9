// The scheduler, driving an engine whose work-groups are C functions.
#include "runtime/scheduler/device.h"
#include "tests/support/unit.h"

#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GROUPS = 5000 };

struct toy {
  struct kernel kernel;
  enum task_status (*step)(struct toy *toy, uint64_t group);
  uint64_t groups_per_task, group_count;
  atomic_int runs[MOST_GROUPS];
  uint64_t order[MOST_GROUPS];
  atomic_int finished, arrived, workers, workers_made, stalls, steps;
  struct toy *partner;
  atomic_bool cancelled;
};

struct toy_worker {
  struct toy *toy;
  uint64_t next, end;
};

static struct engine_run *begin_run(struct kernel *kernel, const struct launch *launch,
                                    struct run_plan *plan, struct error *error) {
  (void)error;
  struct toy *toy = (struct toy *)kernel;
  plan->groups_per_task = toy->groups_per_task;
  toy->group_count = range_group_count(&launch->range);
  return (struct engine_run *)toy;
}

static void end_run(struct engine_run *run) {
  assert_int_equal(((struct toy *)run)->workers, 0);
}

static struct engine_worker *create_worker(struct engine_run *run, struct error *error) {
  (void)error;
  struct toy_worker *worker = calloc(1, sizeof *worker);
  worker->toy = (struct toy *)run;
  worker->toy->workers++;
  worker->toy->workers_made++;
  return (struct engine_worker *)worker;
}

static void destroy_worker(struct engine_worker *worker) {
  ((struct toy_worker *)worker)->toy->workers--;
  free(worker);
}

static void start_task(struct engine_worker *handle, uint64_t first_group, uint64_t group_count) {
  struct toy_worker *worker = (struct toy_worker *)handle;
  worker->next = first_group;
  worker->end = first_group + group_count;
}

static enum task_status resume_task(struct engine_worker *handle, struct error *error) {
  struct toy_worker *worker = (struct toy_worker *)handle;
  struct toy *toy = worker->toy;
  for (; worker->next < worker->end; worker->next++) {
    const enum task_status status = toy->step(toy, worker->next);
    if (status == TASK_FAILED)
      error_set(error, "the toy broke");
    if (status != TASK_DONE)
      return status;
    toy->runs[worker->next]++;
    toy->order[toy->finished++] = worker->next;
  }
  return TASK_DONE;
}

static void report_stall(struct engine_worker *worker) {
  ((struct toy_worker *)worker)->toy->stalls++;
}

static const struct engine toy_engine = {begin_run,  end_run,     create_worker, destroy_worker,
                                         start_task, resume_task, report_stall};

static struct toy *toy_create(enum task_status (*step)(struct toy *, uint64_t)) {
  struct toy *toy = calloc(1, sizeof *toy);
  toy->kernel.engine = &toy_engine;
  toy->step = step;
  return toy;
}

static struct launch launch_of(size_t groups, struct settings settings) {
  return (struct launch){.range = {1, {groups * 256, 1, 1}, {256, 1, 1}}, .settings = settings};
}

static enum launch_outcome run(struct toy *toy, struct launch launch) {
  struct error error;
  struct device *device = device_create();
  launch.cancelled = &toy->cancelled;
  const enum launch_outcome outcome = device_run(device, &toy->kernel, &launch, &error);
  device_destroy(device);
  if (outcome == LAUNCH_FAILED)
    assert_string_equal(error.message, "the toy broke");
  return outcome;
}

static enum task_status finish(struct toy *toy, uint64_t group) {
  (void)toy, (void)group;
  return fegetround() == FE_TONEAREST ? TASK_DONE : TASK_FAILED;
}

static enum task_status wait_for_next_group(struct toy *toy, uint64_t group) {
  return group + 1 == toy->group_count || toy->runs[group + 1] ? TASK_DONE : TASK_STALLED;
}

static enum task_status count_while_waiting_for_last(struct toy *toy, uint64_t group) {
  return group != 0 || toy->runs[toy->group_count - 1] ? TASK_DONE : TASK_WAITING;
}

static enum task_status wait_for_ever(struct toy *toy, uint64_t group) {
  (void)toy;
  return group == 3 ? TASK_STALLED : TASK_DONE;
}

static enum task_status run_until_cancelled(struct toy *toy, uint64_t group) {
  (void)group;
  if (++toy->steps == 100)
    toy->cancelled = true;
  return TASK_RUNNING;
}

static enum task_status fail_in_one_group(struct toy *toy, uint64_t group) {
  (void)toy;
  return group == 77 ? TASK_FAILED : TASK_DONE;
}

// Two launches take turns: neither may get more than one step ahead.
static enum task_status keep_pace(struct toy *toy, uint64_t group) {
  (void)group;
  if (toy->steps > toy->partner->steps)
    return TASK_STALLED;
  return ++toy->steps == 200 ? TASK_DONE : TASK_WAITING;
}

static enum task_status wait_for_host(struct toy *toy, uint64_t group) {
  (void)group;
  return toy->arrived >= 3 ? TASK_DONE : TASK_STALLED;
}

TEST(every_group_runs_once_under_any_settings) {
  for (unsigned variant = 0; variant < 24; variant++) {
    struct toy *toy = toy_create(finish);
    toy->groups_per_task = 1 + variant % 3;
    const size_t groups = 1 + variant * variant * 9;
    const struct settings settings = {.threads = 1 + variant % 4, .seed = variant / 12 * variant};
    assert_int_equal(run(toy, launch_of(groups, settings)), LAUNCH_FINISHED);
    assert_int_equal(toy->finished, groups);
    for (size_t group = 0; group < groups; group++)
      assert_int_equal(toy->runs[group], 1);
    assert_in_range(toy->workers_made, 1, settings.threads);
    free(toy);
  }
}

TEST(a_seed_gives_its_own_order_every_time_and_canonical_is_linear) {
  const struct settings settings[] = {{.seed = 1}, {.seed = 1}, {.seed = 2}, {.canonical = true}};
  struct toy *toys[4];
  for (size_t i = 0; i < 4; i++) {
    toys[i] = toy_create(finish);
    run(toys[i], launch_of(300, settings[i]));
  }
  assert_memory_equal(toys[0]->order, toys[1]->order, sizeof toys[0]->order);
  assert_memory_not_equal(toys[0]->order, toys[2]->order, sizeof toys[0]->order);
  for (size_t group = 0; group < 300; group++)
    assert_int_equal(toys[3]->order[group], group);
  for (size_t i = 0; i < 4; i++)
    free(toys[i]);
}

TEST(quick_runs_the_first_and_last_groups) {
  struct toy *toy = toy_create(finish);
  toy->groups_per_task = 4;
  run(toy, launch_of(50, (struct settings){.quick = true}));
  assert_int_equal(toy->finished, 2);
  assert_true(toy->runs[0] && toy->runs[49]);
  free(toy);
}

TEST(groups_that_wait_for_later_ones_finish) {
  for (unsigned threads = 1; threads <= 3; threads++) {
    struct toy *chain = toy_create(wait_for_next_group);
    struct toy *counter = toy_create(count_while_waiting_for_last);
    const struct settings settings = {.threads = threads};
    assert_int_equal(run(chain, launch_of(500, settings)), LAUNCH_FINISHED);
    assert_int_equal(run(counter, launch_of(MOST_GROUPS, settings)), LAUNCH_FINISHED);
    assert_int_equal(counter->finished, MOST_GROUPS);
    assert_in_range(counter->workers_made, 2, threads + 1);
    free(chain);
    free(counter);
  }
}

TEST(a_wait_for_more_groups_than_can_be_parked_is_a_deadlock) {
  struct toy *toy = toy_create(wait_for_next_group);
  assert_int_equal(run(toy, launch_of(MOST_GROUPS, (struct settings){.threads = 1})),
                   LAUNCH_STOPPED);
  assert_in_range(toy->workers_made, 1024, 1025);
  free(toy);
}

TEST(a_deadlock_is_declared_only_after_all_other_groups_have_run) {
  struct toy *toy = toy_create(wait_for_ever);
  assert_int_equal(run(toy, launch_of(1000, (struct settings){.threads = 2})), LAUNCH_STOPPED);
  assert_int_equal(toy->finished, 999);
  assert_int_equal(toy->stalls, 1);
  free(toy);
}

// It answers no in the very call in which it does what the kernel waits for.
static bool wake_at_third_asking(void *host) {
  return ++((struct toy *)host)->arrived < 3;
}

TEST(a_stalled_launch_waits_for_its_host) {
  struct toy *toy = toy_create(wait_for_host);
  struct launch launch = launch_of(2, (struct settings){0});
  launch.may_be_woken = wake_at_third_asking;
  launch.host = toy;
  assert_int_equal(run(toy, launch), LAUNCH_FINISHED);
  free(toy);
}

TEST(launches_run_together_can_wait_for_each_other) {
  struct toy *left = toy_create(keep_pace), *right = toy_create(keep_pace);
  left->partner = right;
  right->partner = left;
  struct kernel *kernels[] = {&left->kernel, &right->kernel};
  const struct launch one = launch_of(1, (struct settings){.canonical = true});
  struct device *device = device_create();
  struct error error;
  assert_int_equal(device_run_together(device, kernels, (struct launch[]){one, one}, 2, &error),
                   LAUNCH_FINISHED);
  device_destroy(device);
  free(left);
  free(right);
}

struct side {
  struct device *device;
  struct toy *toy;
  enum launch_outcome outcome;
};

static bool partner_is_on_its_way(void *host) {
  const struct side *side = host;
  return side->toy->partner->steps == 0;
}

static void *run_side(void *context) {
  struct side *side = context;
  struct launch launch = launch_of(1, (struct settings){0});
  launch.may_be_woken = partner_is_on_its_way;
  launch.host = side;
  struct error error;
  side->outcome = device_run(side->device, &side->toy->kernel, &launch, &error);
  return NULL;
}

TEST(launches_from_two_threads_can_wait_for_each_other) {
  struct device *device = device_create();
  struct side sides[] = {{device, toy_create(keep_pace)}, {device, toy_create(keep_pace)}};
  sides[0].toy->partner = sides[1].toy;
  sides[1].toy->partner = sides[0].toy;
  pthread_t thread;
  pthread_create(&thread, NULL, run_side, &sides[1]);
  run_side(&sides[0]);
  pthread_join(thread, NULL);
  for (size_t i = 0; i < 2; i++) {
    assert_int_equal(sides[i].outcome, LAUNCH_FINISHED);
    free(sides[i].toy);
  }
  device_destroy(device);
}

TEST(cancelling_and_failing_end_a_launch) {
  struct toy *endless = toy_create(run_until_cancelled), *broken = toy_create(fail_in_one_group);
  assert_int_equal(run(endless, launch_of(1000, (struct settings){0})), LAUNCH_CANCELLED);
  assert_int_equal(run(broken, launch_of(1000, (struct settings){0})), LAUNCH_FAILED);
  free(endless);
  free(broken);
}

TEST(the_hosts_rounding_mode_is_kept_from_kernels_and_restored) {
  struct toy *toy = toy_create(finish);
  (void)fesetround(FE_UPWARD);
  const enum launch_outcome outcome = run(toy, launch_of(MOST_GROUPS, (struct settings){0}));
  const int after = fegetround();
  (void)fesetround(FE_TONEAREST);
  assert_int_equal(outcome, LAUNCH_FINISHED);
  assert_int_equal(after, FE_UPWARD);
  free(toy);
}

TEST(the_default_local_size_divides_the_range_and_fills_a_batch) {
  static const struct {
    unsigned dimensions;
    size_t global[3], local[3];
  } cases[] = {{1, {4096}, {256, 1, 1}},    {1, {1000}, {250, 1, 1}},
               {1, {514}, {514, 1, 1}},     {2, {64, 100}, {64, 4, 1}},
               {3, {4, 4, 64}, {4, 4, 16}}, {1, {1009 * 1031}, {1009, 1, 1}}};
  const struct signature signature = {.name = "k", .address_bits = 64};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    struct launch launch = {.range.dimensions = cases[i].dimensions};
    memcpy(launch.range.global, cases[i].global, sizeof cases[i].global);
    struct error error;
    assert_true(launch_complete(&launch, &signature, &error));
    assert_memory_equal(launch.range.local, cases[i].local, sizeof cases[i].local);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_group_runs_once_under_any_settings),
      cmocka_unit_test(a_seed_gives_its_own_order_every_time_and_canonical_is_linear),
      cmocka_unit_test(quick_runs_the_first_and_last_groups),
      cmocka_unit_test(groups_that_wait_for_later_ones_finish),
      cmocka_unit_test(a_wait_for_more_groups_than_can_be_parked_is_a_deadlock),
      cmocka_unit_test(a_deadlock_is_declared_only_after_all_other_groups_have_run),
      cmocka_unit_test(a_stalled_launch_waits_for_its_host),
      cmocka_unit_test(launches_run_together_can_wait_for_each_other),
      cmocka_unit_test(launches_from_two_threads_can_wait_for_each_other),
      cmocka_unit_test(cancelling_and_failing_end_a_launch),
      cmocka_unit_test(the_hosts_rounding_mode_is_kept_from_kernels_and_restored),
      cmocka_unit_test(the_default_local_size_divides_the_range_and_fills_a_batch),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
