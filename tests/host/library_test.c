// liblockstep, through its public header alone.
#include "lockstep/lockstep.h"
#include "tests/support/unit.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

static struct lockstep_source source_of(const char *text) {
  return (struct lockstep_source){LOCKSTEP_OPENCL_C, "test.cl", text, strlen(text)};
}

static struct lockstep_program *load(const char *text) {
  struct lockstep_error error;
  const struct lockstep_source source = source_of(text);
  struct lockstep_program *program = lockstep_load(&source, NULL, &error);
  if (!program)
    fail_msg("%s", error.message);
  return program;
}

static struct lockstep_result *run(struct lockstep_program *program, size_t size, unsigned checks,
                                   const struct lockstep_argument *arguments, size_t count) {
  struct lockstep_error error;
  const struct lockstep_launch launch = {
      .global = {size}, .arguments = arguments, .argument_count = count};
  struct lockstep_result *result =
      lockstep_run(program, &launch, 1, &(struct lockstep_settings){.checks = checks}, &error);
  if (!result)
    fail_msg("%s", error.message);
  return result;
}

static const char scale[] = "kernel void scale(global float *data, float factor) {\n"
                            "  data[get_global_id(0)] *= factor;\n"
                            "}\n";

TEST(a_kernel_works_on_the_callers_memory) {
  struct lockstep_program *program = load(scale);
  size_t count = 0;
  const struct lockstep_kernel *kernel = lockstep_kernels(program, &count);
  assert_int_equal(count, 1);
  assert_string_equal(kernel->name, "scale");
  assert_int_equal(kernel->parameter_count, 2);
  assert_int_equal(kernel->parameters[0].kind, LOCKSTEP_BUFFER);
  assert_string_equal(kernel->parameters[0].type, "float*");
  assert_string_equal(kernel->parameters[1].name, "factor");

  float data[] = {1, 2, 3}, factor = 2;
  const struct lockstep_argument arguments[] = {lockstep_buffer(data, sizeof data),
                                                lockstep_value(&factor, sizeof factor)};
  struct lockstep_result *result = run(program, 3, LOCKSTEP_CHECK_ALL, arguments, 2);
  assert_true(result->finished);
  assert_string_equal(result->report, "");
  assert_memory_equal(data, ((float[]){2, 4, 6}), sizeof data);
  lockstep_result_free(result);
  lockstep_program_free(program);
}

TEST(an_overrun_is_a_finding_that_outlives_the_program_and_harms_nothing) {
  struct lockstep_program *program = load(scale);
  float data[] = {1, 2, 3}, factor = 2;
  const struct lockstep_argument arguments[] = {lockstep_buffer(data, 2 * sizeof *data),
                                                lockstep_value(&factor, sizeof factor)};
  struct lockstep_result *result = run(program, 3, 0, arguments, 2);
  lockstep_program_free(program);
  assert_true(data[2] == 3);
  assert_true(result->finding_count > 0);
  const struct lockstep_finding *finding = result->findings;
  assert_string_equal(finding->kind, "out-of-bounds");
  assert_string_equal(finding->object, "data");
  assert_string_equal(finding->site.file, "test.cl");
  assert_int_equal(finding->site.line, 2);
  assert_int_equal(finding->site.global_id[0], 2);
  assert_non_null(strstr(result->report, "data[get_global_id(0)] *= factor;"));
  lockstep_result_free(result);
}

TEST(a_buffer_is_undefined_only_when_the_caller_says_so) {
  struct lockstep_program *program = load("kernel void k(global int *a) { if (a[0]) a[1] = 1; }");
  int data[2] = {0};
  struct lockstep_argument argument = lockstep_buffer(data, sizeof data);
  for (size_t is_undefined = 0; is_undefined <= 1; is_undefined++) {
    argument.flags = is_undefined ? LOCKSTEP_UNINITIALIZED : 0;
    struct lockstep_result *result = run(program, 1, LOCKSTEP_CHECK_UNINITIALIZED, &argument, 1);
    assert_int_equal(result->finding_count, is_undefined);
    lockstep_result_free(result);
  }
  lockstep_program_free(program);
}

TEST(one_buffer_passed_twice_can_race_with_itself) {
  struct lockstep_program *program =
      load("kernel void k(global int *a, global int *b) { a[get_global_id(0)] = b[0] + 1; }");
  int data[2] = {0};
  const struct lockstep_argument buffer = lockstep_buffer(data, sizeof data);
  struct lockstep_result *result =
      run(program, 2, LOCKSTEP_CHECK_RACES, (struct lockstep_argument[]){buffer, buffer}, 2);
  assert_true(result->finding_count > 0);
  assert_string_equal(result->findings->kind, "data-race");
  assert_int_equal(result->findings->note_count, 1);
  lockstep_result_free(result);
  lockstep_program_free(program);
}

TEST(launches_of_one_run_wait_for_each_other_through_a_pipe) {
  struct lockstep_program *program =
      load("kernel void give(write_only pipe int p) {"
           "  for (int i = 1; i <= 5; i++) while (write_pipe(p, &i)) {} }"
           "kernel void take(read_only pipe int p) {"
           "  for (int i = 0, v; i < 5; i++) { while (read_pipe(p, &v)) {} printf(\"%d\", v); } }");
  struct lockstep_pipe *pipe = lockstep_pipe_create(sizeof(int), 1, NULL);
  int packet = 9;
  assert_int_equal(lockstep_pipe_write(pipe, &packet, 1), 1);
  const struct lockstep_argument argument = lockstep_pipe_argument(pipe);
  const struct lockstep_launch launches[] = {
      {"take", {1}, .arguments = &argument, .argument_count = 1},
      {"give", {1}, .arguments = &argument, .argument_count = 1},
  };
  struct lockstep_result *result = lockstep_run(program, launches, 2, NULL, NULL);
  assert_string_equal(result->printed, "91234");
  assert_int_equal(lockstep_pipe_read(pipe, &packet, 1), 1);
  assert_int_equal(packet, 5);
  lockstep_result_free(result);
  lockstep_pipe_free(pipe);
  lockstep_program_free(program);
}

TEST(an_image_takes_its_shape_from_the_parameter) {
  struct lockstep_program *program =
      load("kernel void k(write_only image2d_t image) { write_imageui(image, (int2)(1, 2), 7); }");
  uint8_t pixels[3][2] = {0};
  const struct lockstep_image image = {0x10B0, 0x10DA, 2, 3}; // CL_R, CL_UNSIGNED_INT8
  const struct lockstep_argument argument = {LOCKSTEP_IMAGE, pixels, sizeof pixels, 0, &image};
  lockstep_result_free(run(program, 1, 0, &argument, 1));
  assert_memory_equal(pixels, "\0\0\0\0\0\7", sizeof pixels);
  lockstep_program_free(program);
}

TEST(a_kernel_still_runs_after_each_translation) {
  static const enum lockstep_format path[] = {LOCKSTEP_SPIRV_ASSEMBLY, LOCKSTEP_LLVM_BITCODE,
                                              LOCKSTEP_SPIRV_TEXT, LOCKSTEP_SPIRV_BINARY};
  struct lockstep_source source = source_of(scale);
  void *bytes = NULL;
  float data = 1, factor = 2;
  const struct lockstep_argument arguments[] = {lockstep_buffer(&data, sizeof data),
                                                lockstep_value(&factor, sizeof factor)};
  for (size_t i = 0; i < sizeof path / sizeof *path; i++) {
    struct lockstep_error error = {""};
    size_t size = 0;
    void *next = lockstep_translate(&source, path[i], NULL, &size, &error);
    assert_string_equal(error.message, "");
    free(bytes);
    bytes = next;
    source = (struct lockstep_source){path[i], "step", bytes, size};
    struct lockstep_program *program = lockstep_load(&source, NULL, NULL);
    lockstep_result_free(run(program, 1, 0, arguments, 2));
    lockstep_program_free(program);
  }
  assert_true(data == 16);
  free(bytes);
}

TEST(failures_come_back_with_their_place_and_cause) {
  struct lockstep_error error;
  const struct lockstep_source broken = source_of("kernel void k(void) {\n  oops;\n}");
  assert_null(lockstep_load(&broken, NULL, &error));
  assert_non_null(strstr(error.message, "test.cl:2:3"));
  assert_null(lockstep_load_file("no/such/file.cl", NULL, &error));
  assert_non_null(strstr(error.message, "no/such/file.cl"));

  struct lockstep_program *program = load(scale);
  assert_null(lockstep_run(program, &(struct lockstep_launch){"other", {1}}, 1, NULL, &error));
  assert_string_equal(error.message, "there is no kernel 'other'; the program has scale");
  assert_null(lockstep_run(program, &(struct lockstep_launch){"scale", {1}}, 1, NULL, &error));
  assert_non_null(strstr(error.message, "takes 2 arguments"));
  lockstep_program_free(program);
}

TEST(buffers_that_overlap_are_one_memory_to_the_checks) {
  struct lockstep_program *program =
      load("kernel void k(global int *whole, global int *half_of_it) {"
           "  if (get_global_id(0)) half_of_it[0] = 1; else whole[2] = 2;"
           "  if (get_global_size(0) == 1 && half_of_it[0] != 2) whole[0] = 3;"
           "}");
  int data[4] = {0};
  struct lockstep_argument arguments[] = {lockstep_buffer(data, sizeof data),
                                          lockstep_buffer(data + 2, sizeof data / 2)};
  arguments[1].flags = LOCKSTEP_UNINITIALIZED;
  struct lockstep_result *alone = run(program, 1, LOCKSTEP_CHECK_ALL, arguments, 2);
  assert_string_equal(alone->report, "");
  struct lockstep_result *racing = run(program, 2, LOCKSTEP_CHECK_ALL, arguments, 2);
  assert_int_equal(racing->finding_count, 1);
  assert_string_equal(racing->findings[0].kind, "data-race");
  lockstep_result_free(alone);
  lockstep_result_free(racing);
  lockstep_program_free(program);
}

TEST(a_kept_pointer_finds_its_buffer_in_the_next_run) {
  const struct lockstep_source source =
      source_of("global int *kept;"
                "kernel void k(global int *a, global int *b) { if (kept) *kept = 7; kept = a; }");
  for (int has_32_bits = 0; has_32_bits < 2; has_32_bits++) {
    struct lockstep_program *program =
        lockstep_load(&source, &(struct lockstep_build){.address_32 = has_32_bits}, NULL);
    assert_non_null(program);
    int cells[2] = {0};
    for (size_t turn = 0; turn < 2; turn++) {
      const struct lockstep_argument arguments[] = {lockstep_buffer(&cells[turn], sizeof(int)),
                                                    lockstep_buffer(&cells[!turn], sizeof(int))};
      lockstep_result_free(run(program, 1, 0, arguments, 2));
    }
    assert_memory_equal(cells, ((int[]){7, 0}), sizeof cells);
    lockstep_program_free(program);
  }
}

TEST(the_callers_floating_point_state_is_neither_used_nor_changed) {
  float third = 0;
  const struct lockstep_argument argument = lockstep_buffer(&third, sizeof third);
  fesetround(FE_DOWNWARD);
  feclearexcept(FE_ALL_EXCEPT);
  struct lockstep_program *program =
      load("kernel void k(global float *out) { float one = 1, three = 3; *out = one / three; }");
  lockstep_result_free(run(program, 1, 0, &argument, 1));
  const int raised = fetestexcept(FE_ALL_EXCEPT), mode = fegetround();
  fesetround(FE_TONEAREST);
  assert_true(third == 0x1.555556p-2F);
  assert_int_equal(raised, 0);
  assert_int_equal(mode, FE_DOWNWARD);
  lockstep_program_free(program);
}

TEST(the_caller_may_say_how_a_foreign_module_was_compiled) {
  // Each work-item writes its own element, and loads its neighbour's without using it.
  static const char text[] = "target triple = \"spir64-unknown-unknown\"\n"
                             "declare spir_func i64 @_Z13get_global_idj(i32)\n"
                             "define spir_kernel void @k(i32 addrspace(1)* %data) {\n"
                             "  %id = call spir_func i64 @_Z13get_global_idj(i32 0)\n"
                             "  %own = getelementptr i32, i32 addrspace(1)* %data, i64 %id\n"
                             "  store i32 1, i32 addrspace(1)* %own\n"
                             "  %other = xor i64 %id, 1\n"
                             "  %next = getelementptr i32, i32 addrspace(1)* %data, i64 %other\n"
                             "  %unused = load i32, i32 addrspace(1)* %next\n"
                             "  ret void\n"
                             "}\n";
  struct lockstep_error error;
  const struct lockstep_source source = {LOCKSTEP_LLVM_TEXT, "test.ll", text, strlen(text)};
  struct lockstep_program *program = lockstep_load(&source, NULL, &error);
  if (!program)
    fail_msg("%s", error.message);
  int data[2] = {0};
  const struct lockstep_argument argument = lockstep_buffer(data, sizeof data);
  const unsigned told[] = {0, LOCKSTEP_CHECK_AS_OPTIMIZED, LOCKSTEP_CHECK_AS_UNOPTIMIZED};
  for (size_t i = 0; i < sizeof told / sizeof *told; i++) {
    struct lockstep_result *result = run(program, 2, LOCKSTEP_CHECK_RACES | told[i], &argument, 1);
    assert_int_equal(result->finding_count > 0, told[i] == LOCKSTEP_CHECK_AS_UNOPTIMIZED);
    assert_int_equal(strstr(result->notices, "assumed") != NULL, told[i] == 0);
    lockstep_result_free(result);
  }
  lockstep_program_free(program);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_kernel_works_on_the_callers_memory),
      cmocka_unit_test(an_overrun_is_a_finding_that_outlives_the_program_and_harms_nothing),
      cmocka_unit_test(a_buffer_is_undefined_only_when_the_caller_says_so),
      cmocka_unit_test(one_buffer_passed_twice_can_race_with_itself),
      cmocka_unit_test(buffers_that_overlap_are_one_memory_to_the_checks),
      cmocka_unit_test(a_kept_pointer_finds_its_buffer_in_the_next_run),
      cmocka_unit_test(the_callers_floating_point_state_is_neither_used_nor_changed),
      cmocka_unit_test(launches_of_one_run_wait_for_each_other_through_a_pipe),
      cmocka_unit_test(an_image_takes_its_shape_from_the_parameter),
      cmocka_unit_test(a_kernel_still_runs_after_each_translation),
      cmocka_unit_test(the_caller_may_say_how_a_foreign_module_was_compiled),
      cmocka_unit_test(failures_come_back_with_their_place_and_cause),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
