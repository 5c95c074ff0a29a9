#include "report/findings.h"
#include "tests/support/unit.h"

#include <string.h>

static struct finding finding_at(uint32_t line, uint32_t column, uint64_t work_item,
                                 const char *message) {
  return (struct finding){
      .kind = FINDING_MISALIGNED,
      .kernel = "k",
      .sites = {{{"a.cl", line, column}, message, true, {work_item}, {work_item}}},
      .site_count = 1};
}

static void expect_report(const char *source, struct finding finding, const char *expected) {
  struct sources *sources = sources_create();
  struct text text = {0};
  sources_add(sources, "a.cl", source, strlen(source));
  report_finding(&text, &finding, sources, false);
  assert_string_equal(text_string(&text), expected);
  text_free(&text);
  sources_destroy(sources);
}

TEST(repeats_fold_into_the_lowest_work_item_and_places_are_sorted) {
  struct findings *findings = findings_create();
  const struct finding added[] = {finding_at(9, 1, 5, "five"), finding_at(2, 1, 7, "seven"),
                                  finding_at(9, 1, 3, "three"), finding_at(9, 1, 4, "four")};
  for (size_t i = 0; i < 4; i++)
    findings_add(findings, &added[i]);
  assert_int_equal(findings_count(findings), 2);
  assert_string_equal(findings_get(findings, 0)->sites[0].message, "seven");
  assert_string_equal(findings_get(findings, 1)->sites[0].message, "three");
  assert_int_equal(findings_get(findings, 1)->count, 3);
  findings_destroy(findings);
}

TEST(the_caret_stays_in_place_after_tabs_and_wide_characters_with_any_line_ending) {
  const char *const sources[] = {"x\n\t\xc3\xa9 = y;\n", "x\r\n\t\xc3\xa9 = y;\r\n",
                                 "\xef\xbb\xbfx\r\t\xc3\xa9 = y;"};
  for (size_t i = 0; i < 3; i++)
    expect_report(sources[i], finding_at(2, 7, 1, "what"),
                  "a.cl:2:7: error: misaligned: what\n"
                  "    2 | \t\xc3\xa9 = y;\n"
                  "      | \t    ^\n"
                  "  in kernel 'k', work-item 1 (local 1 of group 0)\n");
}

TEST(the_users_text_cannot_drive_a_terminal) {
  expect_report("\033[2J", finding_at(1, 0, 0, "of '\033[2J'"),
                "a.cl:1:0: error: misaligned: of '?[2J'\n"
                "    1 | ?[2J\n"
                "  in kernel 'k', work-item 0 (local 0 of group 0)\n");
}

TEST(lines_follow_line_directives_and_one_that_two_could_be_is_not_quoted) {
  const char text[] = "#define A\nint b;\n#line 1\nint c;\nint d;\n # 7 \"x\\\\y.cl\" 2\r\nint e;";
  struct sources *sources = sources_create();
  sources_add(sources, "a.cl", text, strlen(text));
  assert_string_equal(sources_line(sources, "a.cl", 1), "int c;");
  assert_null(sources_line(sources, "a.cl", 2));
  assert_string_equal(sources_line(sources, "x\\y.cl", 7), "int e;");
  sources_destroy(sources);
}

TEST(json_takes_a_name_that_is_not_utf8) {
  const struct finding finding = finding_at(3, 4, 5, "of '\xff'");
  json_t *object = report_finding_json(&finding);
  assert_string_equal(json_string_value(json_object_get(object, "message")), "of '?'");
  assert_int_equal(json_integer_value(json_object_get(object, "line")), 3);
  json_decref(object);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(repeats_fold_into_the_lowest_work_item_and_places_are_sorted),
      cmocka_unit_test(
          the_caret_stays_in_place_after_tabs_and_wide_characters_with_any_line_ending),
      cmocka_unit_test(the_users_text_cannot_drive_a_terminal),
      cmocka_unit_test(lines_follow_line_directives_and_one_that_two_could_be_is_not_quoted),
      cmocka_unit_test(json_takes_a_name_that_is_not_utf8),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
