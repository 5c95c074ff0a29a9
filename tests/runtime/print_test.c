#include "runtime/bits.h"
#include "runtime/library/print.h"
#include "tests/support/unit.h"

static struct print_argument integer(int32_t value) {
  return (struct print_argument){4, 1, false, {(uint32_t)value}};
}

static void assert_taken(struct print_buffer *buffer, const char *expected) {
  struct text text = {0};
  assert_true(print_buffer_take(buffer, &text));
  assert_string_equal(text_string(&text), expected);
  text_free(&text);
}

// `expected` is NULL for a call that must fail.
static void assert_prints(const char *format, struct print_argument argument,
                          const char *expected) {
  struct print_buffer *buffer = print_buffer_create();
  assert_int_equal(print_buffer_add(buffer, 0, format, &argument, 1),
                   expected ? PRINT_DONE : PRINT_MALFORMED);
  assert_taken(buffer, expected ? expected : "");
  print_buffer_destroy(buffer);
}

TEST(scalars_print_as_in_c) {
  assert_prints("%+05d%%", integer(-42), "-0042%");
  assert_prints("%#hhx", integer(0x1fa), "0xfa");
  assert_prints("%u", integer(-1), "4294967295");
  assert_prints("[%-3c]", integer('x'), "[x  ]");
  assert_prints("%ld", (struct print_argument){8, 1, false, {-(UINT64_C(1) << 40)}},
                "-1099511627776");
  assert_prints("%.2e", (struct print_argument){8, 1, true, {bits_of_double(1234.5)}}, "1.23e+03");
  assert_prints("%5.2s", (struct print_argument){8, 1, false, {1}, "text"}, "   te");
}

TEST(a_vector_prints_with_commas) {
  assert_prints("%2.2v2hlf",
                (struct print_argument){4, 2, true, {bits_of_float(1), bits_of_float(2)}},
                "1.00,2.00");
  assert_prints("%v3hhd", (struct print_argument){1, 3, false, {0xff, 1, 0x80}}, "-1,1,-128");
  assert_prints("%v2hg", (struct print_argument){2, 2, true, {0x3c00, 0xc100}}, "1,-2.5");
}

TEST(a_call_that_does_not_fit_its_format_fails_and_prints_nothing) {
  const char *const formats[] = {"a %f", "%v4d", "%d %d", "%s", "%n", "%", "%99999999999d"};
  for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
    assert_prints(formats[i], integer(1), NULL);
}

TEST(output_is_ordered_by_work_item_and_then_by_call) {
  struct print_buffer *buffer = print_buffer_create();
  print_buffer_add(buffer, 7, "c", NULL, 0);
  print_buffer_add(buffer, 2, "a", NULL, 0);
  print_buffer_add(buffer, 7, "d", NULL, 0);
  print_buffer_add(buffer, 2, "b", NULL, 0);
  assert_taken(buffer, "abcd");
  assert_taken(buffer, "");
  print_buffer_destroy(buffer);
}

TEST(a_full_buffer_fails_calls_and_says_that_text_was_lost) {
  struct print_buffer *buffer = print_buffer_create();
  const struct print_argument one = integer(1);
  size_t calls = 0;
  while (print_buffer_add(buffer, 0, "%65536d", &one, 1) == PRINT_DONE)
    calls++;
  assert_int_equal(calls, PRINT_BUFFER_LIMIT / 65536 - 1);
  struct text text = {0};
  assert_false(print_buffer_take(buffer, &text));
  assert_int_equal(text.size, calls * 65536);
  text_free(&text);
  print_buffer_destroy(buffer);
}

TEST(only_the_arguments_of_percent_s_are_strings) {
  assert_false(print_takes_string("%p 100%% %-4s", 0));
  assert_true(print_takes_string("%p 100%% %-4s", 1));
  assert_false(print_takes_string("%p 100%% %-4s", 2));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(scalars_print_as_in_c),
      cmocka_unit_test(a_vector_prints_with_commas),
      cmocka_unit_test(a_call_that_does_not_fit_its_format_fails_and_prints_nothing),
      cmocka_unit_test(output_is_ordered_by_work_item_and_then_by_call),
      cmocka_unit_test(a_full_buffer_fails_calls_and_says_that_text_was_lost),
      cmocka_unit_test(only_the_arguments_of_percent_s_are_strings),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
