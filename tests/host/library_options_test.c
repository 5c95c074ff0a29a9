// liblockstep's options: settings by name, profiles, traces and cancelling.
#include "lockstep/lockstep.h"
#include "tests/support/unit.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

static const char mark[] = "kernel void mark(global int *data) {\n"
                           "  data[get_global_id(0)] = 1000 + get_global_id(0);\n"
                           "}\n";

// Runs work-groups of one work-item on `data`, and frees the program before the result is read.
static struct lockstep_result *run(const char *text, size_t work_items, void *data, size_t size,
                                   const struct lockstep_options *options) {
  struct lockstep_error error;
  const struct lockstep_source source = {LOCKSTEP_OPENCL_C, "test.cl", text, strlen(text)};
  struct lockstep_program *program = lockstep_load(&source, NULL, &error);
  if (!program)
    fail_msg("%s", error.message);
  const struct lockstep_argument argument = lockstep_buffer(data, size);
  const struct lockstep_launch launch = {
      .global = {work_items}, .local = {1}, .arguments = &argument, .argument_count = 1};
  struct lockstep_result *result = lockstep_run_with(program, &launch, 1, options, &error);
  if (!result)
    fail_msg("%s", error.message);
  lockstep_program_free(program);
  return result;
}

TEST(quick_runs_the_first_and_last_groups) {
  struct lockstep_options *options = lockstep_options_create(NULL);
  assert_true(lockstep_options_set(options, "quick", NULL, NULL));
  int data[4] = {0};
  struct lockstep_result *result = run(mark, 4, data, sizeof data, options);
  assert_memory_equal(data, ((int[]){1000, 0, 0, 1003}), sizeof data);
  assert_string_equal(lockstep_result_output(result, LOCKSTEP_PROFILE_TABLE), "");
  assert_false(lockstep_result_was_cancelled(result));
  lockstep_result_free(result);
  lockstep_options_free(options);
}

TEST(a_profile_and_a_trace_come_with_the_result) {
  struct lockstep_options *options = lockstep_options_create(NULL);
  assert_true(lockstep_options_set(options, "profile", NULL, NULL));
  assert_true(lockstep_options_set(options, "inst-counts", NULL, NULL));
  lockstep_options_trace(options, (size_t[3]){2});
  int data[4] = {0};
  struct lockstep_result *result = run(mark, 4, data, sizeof data, options);
  assert_non_null(strstr(lockstep_result_output(result, LOCKSTEP_PROFILE_TABLE), "= 1000 +"));
  assert_non_null(strstr(lockstep_result_output(result, LOCKSTEP_PROFILE_HTML), "<html"));
  assert_non_null(strstr(lockstep_result_output(result, LOCKSTEP_PROFILE_JSON),
                         "\"bytes_written\": {\"global\": 16,"));
  assert_non_null(strstr(lockstep_result_output(result, LOCKSTEP_INSTRUCTION_COUNTS),
                         "4 - store global (16 bytes)"));
  const char *trace = lockstep_result_output(result, LOCKSTEP_TRACE);
  assert_non_null(strstr(trace, "1002"));
  assert_null(strstr(trace, "1003"));
  lockstep_result_free(result);
  lockstep_options_free(options);
}

TEST(a_refused_setting_is_explained_and_changes_nothing) {
  static const char *const refusals[][3] = {
      {"fast", NULL, "no setting 'fast'"},       {"log", "a.txt", "not of the library"},
      {"seed", NULL, "seed needs a value"},      {"data-races", "0", "takes no value"},
      {"sub-group-size", "65", "takes 1 to 64"}, {"check", "races,speed", "'speed' is not"},
  };
  struct lockstep_options *options = lockstep_options_create(NULL);
  for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
    struct lockstep_error error;
    assert_false(lockstep_options_set(options, refusals[i][0], refusals[i][1], &error));
    assert_non_null(strstr(error.message, refusals[i][2]));
  }
  static const char racy[] = "kernel void k(global int *data) { *data = get_global_id(0); }";
  for (size_t checks_races = 0; checks_races <= 1; checks_races++) {
    int data = 0;
    assert_true(lockstep_options_set(options, "threads", "1", NULL));
    assert_true(!checks_races || lockstep_options_set(options, "check", "races", NULL));
    struct lockstep_result *result = run(racy, 2, &data, sizeof data, options);
    assert_int_equal(result->finding_count, checks_races);
    lockstep_result_free(result);
  }
  lockstep_options_free(options);
}

struct canceller {
  struct lockstep_options *options;
  atomic_int iterations;
};

static void *cancel_once_started(void *context) {
  struct canceller *canceller = context;
  while (!atomic_load(&canceller->iterations))
    sched_yield();
  lockstep_cancel(canceller->options);
  return NULL;
}

TEST(another_thread_can_cancel_an_endless_run) {
  struct canceller canceller = {lockstep_options_create(NULL)};
  assert_true(lockstep_options_set(canceller.options, "max-steps", "1000000000000", NULL));
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, cancel_once_started, &canceller), 0);
  struct lockstep_result *result =
      run("kernel void k(global int *n) { while (atomic_inc(n) != -1);  }", 1,
          &canceller.iterations, sizeof canceller.iterations, canceller.options);
  assert_int_equal(pthread_join(thread, NULL), 0);
  assert_true(lockstep_result_was_cancelled(result));
  assert_false(result->finished);
  assert_int_equal(result->finding_count, 0);
  lockstep_result_free(result);
  lockstep_options_free(canceller.options);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(quick_runs_the_first_and_last_groups),
      cmocka_unit_test(a_profile_and_a_trace_come_with_the_result),
      cmocka_unit_test(a_refused_setting_is_explained_and_changes_nothing),
      cmocka_unit_test(another_thread_can_cancel_an_endless_run),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
