#include "base/random.h"
#include "runner/job/job.h"
#include "tests/support/unit.h"

#include <string.h>

static struct job *job_of(const char *argument) {
  struct error error;
  struct job *job = job_create(NULL, &error);
  assert_non_null(job_add_launch(job, NULL, (struct range){1, {1, 1, 1}}, &error));
  if (argument && !job_parse_argument(job, argument, &error))
    fail_msg("%s", error.message);
  return job;
}

// Prints the job's one object from its contents, and reads that back.
static void assert_command_remakes(struct job *job) {
  struct job_object *object = job->objects.items;
  struct text command = {0};
  object->text = NULL;
  job_format_command(&command, job);
  struct job *again = job_of(strrchr(command.data, ' ') + 1);
  const struct job_object *remade = again->objects.items;
  assert_int_equal(remade->kind, object->kind);
  assert_int_equal(remade->size, object->size);
  assert_int_equal(remade->capacity, object->capacity);
  assert_int_equal(remade->sampler, object->sampler);
  assert_int_equal(remade->image.type, object->image.type);
  assert_int_equal(remade->is_null, object->is_null);
  if (object->data)
    assert_memory_equal(remade->data, object->data, object->size);
  job_destroy(again);
  job_destroy(job);
  text_free(&command);
}

TEST(every_form_of_argument_prints_back) {
  static const char *const forms[] = {
      "i8=-3",
      "f32x3=1,2,3",
      "u16:9=1,2",
      "f32:4=-0,1,2,3",
      "u8:300=iota",
      "local:12",
      "pipe:f32x2:4",
      "pipe:12:4=1",
      "pipe:i32:4=0,0",
      "image:bgra:unorm8:2x3=random",
      "sampler:linear,repeat,normalized",
      "struct:i8=1/f64=2",
      "null",
  };
  for (size_t i = 0; i < COUNT_OF(forms); i++)
    assert_command_remakes(job_of(forms[i]));
}

TEST(any_bits_of_any_type_print_back) {
  struct random random = {1};
  for (enum scalar_type type = SCALAR_I8; type <= SCALAR_F64; type++) {
    struct job *job = job_of(NULL);
    struct error error;
    const struct job_object *object = job_add_argument(
        job, &(struct job_object){PARAMETER_BUFFER, .element = {type, 1}, .size = 1 << 15}, &error);
    for (size_t i = 0; i < object->size; i++)
      object->data[i] = (uint8_t)random_next(&random);
    assert_command_remakes(job);
  }
}

TEST(a_copy_has_contents_of_its_own) {
  struct error error;
  struct job *job = job_of("u8:2=5,6"), *copy = job_copy(job, &error);
  job->objects.items->data[1] = 0;
  job_destroy(job);
  assert_int_equal(copy->objects.items->data[1], 6);
  assert_int_equal((uintptr_t)copy->objects.items->data % BUFFER_ALIGNMENT, 0);
  job_destroy(copy);
}

TEST(a_word_stays_one_word_in_a_shell) {
  struct text text = {0};
  job_format_word(&text, "it's $x");
  assert_string_equal(text.data, "'it'\\''s $x'");
  text_free(&text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_form_of_argument_prints_back),
      cmocka_unit_test(any_bits_of_any_type_print_back),
      cmocka_unit_test(a_copy_has_contents_of_its_own),
      cmocka_unit_test(a_word_stays_one_word_in_a_shell),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
