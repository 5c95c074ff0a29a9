#include "base/process.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <string.h>

static struct process_result run_script(const char *script, struct process_request request) {
  const char *const arguments[] = {"sh", "-c", script, NULL};
  request.arguments = arguments;
  struct process_result result;
  struct error error;
  assert_true(process_run(&request, &result, &error));
  return result;
}

TEST(streams_larger_than_a_pipe_pass_both_ways) {
  enum { SIZE = 1 << 20 };
  char *input = calloc(SIZE, 1);
  struct process_result result =
      run_script("cat; cat /dev/stdin >&2; exit 3",
                 (struct process_request){.input = input, .input_size = SIZE});
  assert_int_equal(result.ending, PROCESS_EXITED);
  assert_int_equal(result.code, 3);
  assert_int_equal(result.output.size, SIZE);
  assert_int_equal(result.errors.size, SIZE);
  process_result_free(&result);
  free(input);
}

TEST(each_bad_ending_is_told_apart) {
  const struct {
    const char *script;
    struct process_request request;
    enum process_ending ending;
  } cases[] = {
      {"kill -TERM $$", {0}, PROCESS_SIGNALLED},
      {"sleep 100", {.timeout_seconds = 0.1}, PROCESS_TIMED_OUT},
      {"exec >&- 2>&-; sleep 100", {.timeout_seconds = 0.1}, PROCESS_TIMED_OUT},
      {"yes", {.output_limit = 1000}, PROCESS_FLOODED},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    struct process_result result = run_script(cases[i].script, cases[i].request);
    assert_int_equal(result.ending, cases[i].ending);
    process_result_free(&result);
  }
}

TEST(a_missing_program_is_an_error) {
  const char *const arguments[] = {"./no such program", NULL};
  struct process_result result;
  struct error error;
  assert_false(process_run(&(struct process_request){arguments}, &result, &error));
  assert_non_null(strstr(error.message, "no such program: No such file"));
  process_result_free(&result);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(streams_larger_than_a_pipe_pass_both_ways),
      cmocka_unit_test(each_bad_ending_is_told_apart),
      cmocka_unit_test(a_missing_program_is_an_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
