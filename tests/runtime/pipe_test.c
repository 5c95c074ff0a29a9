#include "base/random.h"
#include "runtime/library/pipe.h"
#include "tests/support/unit.h"

#include <string.h>

struct bench {
  struct launch launch;
  struct pipe_user user;
  struct pipe *pipe;
};

static void set_up(struct bench *bench, size_t capacity) {
  static const struct signature signature = {.name = "k"};
  static const struct place place = {.file = "k.cl", .line = 1};
  struct error error;
  bench->launch =
      (struct launch){.range = {1, {1, 1, 1}, {1, 1, 1}}, .findings = findings_create()};
  bench->user = (struct pipe_user){&bench->launch, &signature, &place, 0};
  bench->pipe = pipe_create(sizeof(int), capacity, &error);
}

static void expect_finding(struct bench *bench, const char *words) {
  assert_int_equal(findings_count(bench->launch.findings), 1);
  assert_non_null(strstr(findings_get(bench->launch.findings, 0)->sites[0].message, words));
  findings_clear(bench->launch.findings);
}

static void tear_down(struct bench *bench) {
  pipe_end_launch(bench->pipe, &bench->launch, true);
  assert_int_equal(findings_count(bench->launch.findings), 0);
  findings_destroy(bench->launch.findings);
  pipe_destroy(bench->pipe);
}

static enum pipe_result put(struct bench *bench, uint32_t id, uint32_t index, int value) {
  return pipe_move_reserved(bench->pipe, PIPE_WRITE, id, index, &value, sizeof value, &bench->user);
}

TEST(reservations_take_effect_in_the_order_made) {
  struct bench bench;
  set_up(&bench, 5);
  const uint32_t first = pipe_reserve(bench.pipe, PIPE_WRITE, 2, &bench.user);
  const uint32_t second = pipe_reserve(bench.pipe, PIPE_WRITE, 1, &bench.user);
  assert_int_equal(pipe_fill(bench.pipe, &(int){4}, 1), 1);
  assert_int_equal(pipe_reserve(bench.pipe, PIPE_WRITE, 2, &bench.user), PIPE_NO_RESERVATION);
  put(&bench, second, 0, 3);
  pipe_commit(bench.pipe, PIPE_WRITE, second, &bench.user);
  put(&bench, first, 1, 2);
  put(&bench, first, 0, 1);
  assert_int_equal(pipe_count(bench.pipe), 0);
  pipe_commit(bench.pipe, PIPE_WRITE, first, &bench.user);
  int packets[5];
  assert_int_equal(pipe_drain(bench.pipe, packets, 5), 4);
  assert_memory_equal(packets, ((int[]){1, 2, 3, 4}), 4 * sizeof(int));
  tear_down(&bench);
}

TEST(room_comes_back_only_when_a_read_is_committed) {
  struct bench bench;
  set_up(&bench, 2);
  pipe_fill(bench.pipe, (int[]){1, 2}, 2);
  const uint32_t id = pipe_reserve(bench.pipe, PIPE_READ, 2, &bench.user);
  assert_int_equal(pipe_fill(bench.pipe, &(int){3}, 1), 0);
  pipe_commit(bench.pipe, PIPE_READ, id, &bench.user);
  assert_int_equal(pipe_fill(bench.pipe, &(int){3}, 1), 1);
  tear_down(&bench);
}

TEST(packets_keep_their_order_across_wraps_clones_and_commits_in_any_order) {
  struct bench bench;
  set_up(&bench, 101);
  struct random random = {1};
  int written = 0, read = 0;
  for (int round = 0; round < 200; round++) {
    uint32_t ids[101], count = 0;
    for (;;) {
      const uint32_t size = 1 + random_below(&random, 3);
      const uint32_t id = pipe_reserve(bench.pipe, PIPE_WRITE, size, &bench.user);
      if (!pipe_reservation_is_valid(id))
        break;
      for (uint32_t i = 0; i < size; i++)
        assert_int_equal(put(&bench, id, i, written++), PIPE_MOVED);
      ids[count++] = id;
    }
    while (count > 0) {
      const size_t pick = random_below(&random, count);
      pipe_commit(bench.pipe, PIPE_WRITE, ids[pick], &bench.user);
      ids[pick] = ids[--count];
    }
    if (round % 50 == 49) {
      struct error error;
      struct pipe *clone = pipe_clone(bench.pipe, &error);
      pipe_destroy(bench.pipe);
      bench.pipe = clone;
    }
    int packets[101];
    const size_t drained = pipe_drain(bench.pipe, packets, random_below(&random, 101));
    for (size_t i = 0; i < drained; i++)
      assert_int_equal(packets[i], read++);
  }
  assert_int_equal(pipe_count(bench.pipe), written - read);
  tear_down(&bench);
}

TEST(each_misuse_is_a_finding) {
  struct bench bench;
  set_up(&bench, 8);
  const uint32_t id = pipe_reserve(bench.pipe, PIPE_WRITE, 2, &bench.user);
  assert_int_equal(put(&bench, id, 2, 0), PIPE_MISUSED);
  expect_finding(&bench, "index 2 of a reservation of 2");
  put(&bench, PIPE_NO_RESERVATION, 0, 0);
  expect_finding(&bench, "invalid reservation");
  pipe_commit(bench.pipe, PIPE_READ, id, &bench.user);
  expect_finding(&bench, "not made at this pipe's read end");
  pipe_move(bench.pipe, PIPE_WRITE, &(short){0}, sizeof(short), &bench.user);
  expect_finding(&bench, "2-byte packet");
  pipe_commit(bench.pipe, PIPE_WRITE, id, &bench.user);
  pipe_commit(bench.pipe, PIPE_WRITE, id, &bench.user);
  expect_finding(&bench, "already committed");
  pipe_reserve(bench.pipe, PIPE_WRITE, 1, &bench.user);
  pipe_end_launch(bench.pipe, &bench.launch, true);
  expect_finding(&bench, "never committed");
  tear_down(&bench);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reservations_take_effect_in_the_order_made),
      cmocka_unit_test(room_comes_back_only_when_a_read_is_committed),
      cmocka_unit_test(packets_keep_their_order_across_wraps_clones_and_commits_in_any_order),
      cmocka_unit_test(each_misuse_is_a_finding),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
