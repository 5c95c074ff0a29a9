#include "base/file.h"
#include "tests/support/unit.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

struct place {
  char folder[32], path[40];
};

static struct place make_old_file(void) {
  struct place place = {"/tmp/lockstep-test-XXXXXX"};
  struct error error;
  assert_non_null(mkdtemp(place.folder));
  snprintf(place.path, sizeof place.path, "%s/file", place.folder);
  assert_true(file_write(place.path, "old", 3, &error));
  return place;
}

// Removes the folder, which fails if anything else is in it.
static void assert_alone_with(const struct place *place, const char *expected) {
  struct text contents = {0};
  struct error error;
  assert_true(file_read(place->path, 100, &contents, &error));
  assert_string_equal(contents.data, expected);
  text_free(&contents);
  assert_int_equal(unlink(place->path), 0);
  assert_int_equal(rmdir(place->folder), 0);
}

// The signal waits, as one does that comes while the file is written.
static bool write_under_signal(const struct place *place, int number, void (*handler)(int)) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  signal(number, handler);
  sigprocmask(SIG_BLOCK, &only, NULL);
  raise(number);
  struct error error;
  const bool written = file_write(place->path, "new", 3, &error);
  signal(number, SIG_IGN);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  signal(number, SIG_DFL);
  return written;
}

TEST(ctrl_c_leaves_the_old_file) {
  const struct place place = make_old_file();
  assert_false(write_under_signal(&place, SIGINT, SIG_DFL));
  assert_alone_with(&place, "old");
}

TEST(a_signal_that_is_ignored_changes_nothing) {
  const struct place place = make_old_file();
  assert_true(write_under_signal(&place, SIGHUP, SIG_IGN));
  assert_alone_with(&place, "new");
}

TEST(a_limit_on_size_leaves_the_old_file_and_the_process) {
  const struct place place = make_old_file();
  struct rlimit before;
  struct error error;
  getrlimit(RLIMIT_FSIZE, &before);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max});
  const bool written = file_write(place.path, "longer", 6, &error);
  setrlimit(RLIMIT_FSIZE, &before);
  assert_false(written);
  assert_alone_with(&place, "old");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(ctrl_c_leaves_the_old_file),
      cmocka_unit_test(a_signal_that_is_ignored_changes_nothing),
      cmocka_unit_test(a_limit_on_size_leaves_the_old_file_and_the_process),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
