#include "base/map.h"
#include "base/random.h"
#include "base/vector.h"
#include "tests/support/unit.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

TEST(a_map_agrees_with_an_array_under_random_updates) {
  enum { KEYS = 5000 };
  static uint64_t expected[KEYS];
  struct arena *arena = arena_create();
  struct map by_number = {0};
  struct bytes_map by_bytes = {0};
  struct random random = {1};
  for (int step = 0; step < 4 * KEYS; step++) {
    const uint64_t key = random_below(&random, KEYS);
    expected[key] = random_next(&random);
    *map_try_slot(arena, &by_number, key) = expected[key];
    *bytes_map_try_slot(arena, &by_bytes, &key, 2 + key % 7) = expected[key];
  }
  for (uint64_t key = 0; key < KEYS; key++) {
    assert_int_equal(map_get(&by_number, key), expected[key]);
    assert_int_equal(bytes_map_get(&by_bytes, &key, 2 + key % 7), expected[key]);
  }
  arena_destroy(arena);
}

TEST(vectors_that_grow_in_turn_keep_their_items) {
  struct arena *arena = arena_create();
  VECTOR(size_t) vectors[3] = {0};
  for (size_t item = 0; item < 90000; item++)
    assert_true(VECTOR_TRY_PUSH(arena, &vectors[item % 3], item));
  for (size_t item = 0; item < 90000; item++)
    assert_int_equal(vectors[item % 3].items[item / 3], item);
  arena_destroy(arena);
}

static void allocate_two_mebibytes(void *arena) {
  for (int count = 0; count < 2048; count++)
    memset(arena_allocate(arena, 1, 1024), 1, 1024);
}

TEST(passing_the_limit_abandons_guarded_work_with_a_message) {
  struct arena *arena = arena_create();
  struct error error;
  arena_set_limit(arena, 1 << 20);
  assert_false(arena_guard(arena, allocate_two_mebibytes, arena, &error));
  assert_non_null(strstr(error.message, "limit of 1 MiB"));
  assert_null(arena_try_allocate(arena, SIZE_MAX / 2, 4));
  arena_destroy(arena);
}

static void try_two_mebibytes(void *arena) {
  VECTOR(char) vector = {0};
  assert_null(arena_try_allocate(arena, 2, 1 << 20));
  assert_false(VECTOR_TRY_RESERVE(arena, &vector, 2 << 20));
}

TEST(an_allocation_with_try_returns_even_under_a_guard) {
  struct arena *arena = arena_create();
  struct error error;
  arena_set_limit(arena, 1 << 20);
  assert_true(arena_guard(arena, try_two_mebibytes, arena, &error));
  arena_destroy(arena);
}

TEST(the_check_catches_a_jumping_allocation_outside_a_guard) {
  const pid_t child = fork();
  if (child == 0) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    setenv("LOCKSTEP_CHECK_GUARDS", "1", true);
    arena_allocate(arena_create(), 1, 1);
    _exit(0);
  }
  int status;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_true(WIFSIGNALED(status));
  assert_int_equal(WTERMSIG(status), SIGABRT);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_map_agrees_with_an_array_under_random_updates),
      cmocka_unit_test(vectors_that_grow_in_turn_keep_their_items),
      cmocka_unit_test(passing_the_limit_abandons_guarded_work_with_a_message),
      cmocka_unit_test(an_allocation_with_try_returns_even_under_a_guard),
      cmocka_unit_test(the_check_catches_a_jumping_allocation_outside_a_guard),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
