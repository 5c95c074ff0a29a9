// When memory, threads or room for files run out, the library and the driver give an error or the
// right result, and their host lives on. The linker sends Lockstep's own allocations here.
#include "lockstep/lockstep.h"
#include "tests/host/support/session.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { ITEMS = 64 };

static atomic_long requests;         // so far
static atomic_long refused_one = -1; // by its number

static bool is_granted(void) {
  return requests++ != refused_one;
}

// The linker names these, and calls them.
// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,misc-use-internal-linkage)
#define WRAP(type, name, refusal, parameters, arguments)                                           \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters;                                                                   \
  type __wrap_##name parameters {                                                                  \
    return is_granted() ? __real_##name arguments : refusal;                                       \
  }

WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *block, size_t size), (block, size))
WRAP(void *, reallocarray, NULL, (void *block, size_t count, size_t size), (block, count, size))
WRAP(int, pthread_create, EAGAIN,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*start)(void *), void *context),
     (thread, attributes, start, context))
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,misc-use-internal-linkage)

// Each trial is refused one request. It checks its own result, and says whether it got one.
static void refuse_each_request(bool (*trial)(void *), void *context) {
  assert_true(trial(context)); // fills caches
  requests = 0;
  assert_true(trial(context));
  const long total = requests;
  size_t failures = 0;
  for (long number = 0; number < total; number++) {
    requests = 0;
    refused_one = number;
    failures += !trial(context);
    refused_one = -1;
  }
  assert_int_not_equal(failures, 0);
}

static const char reversing[] = "kernel void k(global int *data) {\n"
                                "  local int tile[16];\n"
                                "  tile[get_local_id(0)] = get_global_id(0);\n"
                                "  barrier(CLK_LOCAL_MEM_FENCE);\n"
                                "  data[get_global_id(0)] = tile[15 - get_local_id(0)];\n"
                                "#ifdef FAULTS\n"
                                "  data[64] = get_global_id(0);\n"
                                "  data[65] = 1;\n"
                                "  if (get_global_id(0) == 3) printf(\"%d\\n\", tile[1]);\n"
                                "#endif\n"
                                "}\n";

static void assert_reversed(const int *data) {
  for (int i = 0; i < ITEMS; i++)
    assert_int_equal(data[i], i ^ 15);
}

static bool load_and_run(void *context) {
  (void)context;
  const struct lockstep_source source = {LOCKSTEP_OPENCL_C, "k.cl", reversing, strlen(reversing)};
  int data[ITEMS + 1] = {0};
  const struct lockstep_argument argument = lockstep_buffer(data, sizeof data);
  const struct lockstep_launch launch = {"k", {ITEMS}, {16}, {0}, &argument, 1};
  const struct lockstep_settings settings = {.checks = LOCKSTEP_CHECK_ALL, .threads = 2};
  struct lockstep_error error = {""};
  struct lockstep_program *program =
      lockstep_load(&source, &(struct lockstep_build){.options = "-DFAULTS"}, &error);
  struct lockstep_result *result =
      program ? lockstep_run(program, &launch, 1, &settings, &error) : NULL;
  const bool has_result = result;
  if (has_result) {
    assert_reversed(data);
    assert_string_equal(result->printed, result->printed_is_cut ? "" : "1\n");
    assert_non_null(strstr(result->report, "k.cl:7:12: error: data-race"));
    assert_non_null(strstr(result->report, "k.cl:8:12: error: out-of-bounds"));
  } else {
    assert_non_null(strstr(error.message, "memory"));
  }
  lockstep_result_free(result);
  lockstep_program_free(program);
  return has_result;
}

TEST(the_library_outlives_any_refused_request) {
  refuse_each_request(load_and_run, NULL);
}

// A call that is given the NULL of one that failed fails too.
static bool build_and_enqueue(void *context) {
  struct session *session = context;
  const size_t global = ITEMS, local = 16;
  int data[ITEMS] = {0};
  cl_event launched = NULL;
  cl_program program =
      clCreateProgramWithSource(session->context, 1, (const char *[]){reversing}, NULL, NULL);
  clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "k", NULL);
  cl_mem buffer = clCreateBuffer(session->context, 0, sizeof data, NULL, NULL);
  if (buffer && clSetKernelArg(kernel, 0, sizeof buffer, (void *)&buffer) == CL_SUCCESS)
    clEnqueueNDRangeKernel(session->queue, kernel, 1, NULL, &global, &local, 0, NULL, &launched);
  const bool has_result = clEnqueueReadBuffer(session->queue, buffer, CL_TRUE, 0, sizeof data, data,
                                              1, &launched, NULL) == CL_SUCCESS;
  if (has_result)
    assert_reversed(data);
  clFinish(session->queue);
  clReleaseEvent(launched);
  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  return has_result;
}

SESSION_TEST(the_driver_outlives_any_refused_request) {
  refuse_each_request(build_and_enqueue, session);
}

TEST(a_limit_on_the_size_of_files_does_not_end_the_host) {
  static const char text[] = "kernel void k(void) {} // It mentions include, so no cache has it.";
  const struct lockstep_source source = {LOCKSTEP_OPENCL_C, "k.cl", text, strlen(text)};
  struct rlimit before;
  getrlimit(RLIMIT_FSIZE, &before);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){8, before.rlim_max});
  struct lockstep_error error;
  const struct lockstep_program *program = lockstep_load(&source, NULL, &error);
  setrlimit(RLIMIT_FSIZE, &before);
  assert_null(program);
  assert_non_null(strstr(error.message, "File too large"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_library_outlives_any_refused_request),
      IN_SESSION(the_driver_outlives_any_refused_request),
      cmocka_unit_test(a_limit_on_the_size_of_files_does_not_end_the_host),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
