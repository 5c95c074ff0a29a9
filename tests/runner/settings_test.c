// The table of settings, and the rows that it makes for the manual.
#include "base/file.h"
#include "runner/settings.h"
#include "tests/support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void format_flag(struct text *row, const struct setting *setting) {
  text_format(row, "`--%s%s", setting->name, setting->value_name ? " " : "");
  for (const char *letter = setting->value_name; letter && *letter; letter++)
    text_format(row, "%s%c", *letter == '|' ? "\\" : "", *letter);
  text_append_string(row, "` ");
}

static void format_row(struct text *row, const struct setting *setting) {
  text_append_string(row, "| ");
  if (setting->name)
    format_flag(row, setting);
  text_append_string(row, "| ");
  if (setting->variable)
    text_format(row, "`%s%s` ", setting->variable, setting->type == SETTING_FLAG ? "=1" : "");
  text_format(row, "| %s%s%s| %s |\n", setting->users & FOR_RUN ? "run " : "",
              setting->users & FOR_EXEC ? "exec " : "",
              setting->users & FOR_LIBRARY ? "library " : "", setting->help);
}

TEST(the_manual_has_exactly_the_rows_of_the_table) {
  struct text expected = {0}, page = {0};
  struct error error;
  text_append_string(&expected, "|---|---|---|---|\n");
  for (size_t i = 0; i < setting_count; i++)
    if (setting_table[i].help)
      format_row(&expected, &setting_table[i]);
  text_append_string(&expected, "\n");
  assert_true(file_read(TESTS_DIR "/../docs/settings.md", 1 << 20, &page, &error));
  if (!strstr(text_string(&page), text_string(&expected))) {
    fputs(text_string(&expected), stderr);
    fail_msg("docs/settings.md should have the rows above");
  }
  text_free(&expected);
  text_free(&page);
}

static void apply(struct arena *arena, struct run_options *options, const char *name,
                  const char *value) {
  struct error error;
  if (!setting_apply(arena, setting_find(name), name, value, options, &error))
    fail_msg("%s", error.message);
}

TEST(settings_reach_the_driver_through_the_environment) {
  struct arena *arena = arena_create();
  struct run_options given = {0}, imported;
  struct error error;
  apply(arena, &given, "data-races", NULL);
  apply(arena, &given, "check", "uninit");
  apply(arena, &given, "num-threads", "3");
  apply(arena, &given, "seed", "18446744073709551615");
  apply(arena, &given, "quick", NULL);
  apply(arena, &given, "ignore-kernel", "scan_*");
  apply(arena, &given, "ignore-kernel", "sort");
  assert_int_equal(clearenv(), 0);
  assert_int_equal(setenv("LOCKSTEP_SUB_GROUP_SIZE", "0", true), 0); // the default
  assert_true(run_options_export(&given, &error));
  assert_true(run_options_import(&imported, &error));
  assert_int_equal(imported.settings.checks, CHECK_RACES | CHECK_UNINITIALIZED);
  assert_int_equal(imported.settings.threads, 3);
  assert_true(imported.settings.seed == UINT64_MAX);
  assert_true(imported.settings.quick);
  assert_false(imported.settings.weak);
  assert_string_equal(imported.ignored_kernels, "scan_*,sort");
  arena_destroy(arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_manual_has_exactly_the_rows_of_the_table),
      cmocka_unit_test(settings_reach_the_driver_through_the_environment),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
