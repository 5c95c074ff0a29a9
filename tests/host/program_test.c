// Programs and kernels, against sections 5.8 to 5.10 of the API specification.
#include "lockstep/lockstep.h"
#include "tests/host/support/session.h"

#include <fenv.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static const char answer[] = "kernel void k(global int *out) { *out = ANSWER; }";

static cl_int build(cl_program program, const char *options) {
  return clBuildProgram(program, 0, NULL, options, NULL, NULL);
}

static void assert_log_has(struct session *session, cl_program program, const char *words) {
  char log[8192];
  assert_ok(
      clGetProgramBuildInfo(program, session->device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
  if (!strstr(log, words))
    fail_msg("no '%s' in: %s", words, log);
}

SESSION_TEST(a_failed_build_leaves_a_log_and_can_be_tried_again) {
  cl_program program = session_source(session, answer);
  assert_refused(clCreateKernel(program, "k", &status), CL_INVALID_PROGRAM_EXECUTABLE);
  assert_int_equal(build(program, "-no-such-option"), CL_INVALID_BUILD_OPTIONS);
  assert_int_equal(build(program, NULL), CL_BUILD_PROGRAM_FAILURE);
  assert_log_has(session, program, ":1:41: error: use of undeclared identifier 'ANSWER'");
  assert_ok(build(program, "-D ANSWER=42"));
  assert_refused(clCreateKernel(program, "other", &status), CL_INVALID_KERNEL_NAME);
  cl_kernel kernel = clCreateKernel(program, "k", NULL);
  assert_int_equal(build(program, "-D ANSWER=43"), CL_INVALID_OPERATION);
  assert_int_equal(session_result(session, kernel), 42);
  assert_ok(build(program, "-D ANSWER=__OPENCL_C_VERSION__"));
  assert_int_equal(session_result(session, session_take_kernel(program)), 120);
}

static cl_program from_binary(struct session *session, const unsigned char *bytes, size_t size,
                              cl_int *status) {
  return clCreateProgramWithBinary(session->context, 1, &session->device, &size, &bytes, NULL,
                                   status);
}

SESSION_TEST(a_stored_binary_runs_and_a_damaged_one_is_refused) {
  cl_program program = session_source(session, answer);
  assert_ok(build(program, "-DANSWER=7"));
  size_t size = 0;
  assert_ok(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  unsigned char *bytes = malloc(size);
  assert_ok(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, (void *)&bytes, NULL));
  clReleaseProgram(program);
  assert_memory_equal(bytes, "LOCKSTEP\1\0\0\0", 12);

  for (size_t i = 0; i < size; i++) {
    bytes[i] ^= 4;
    assert_refused(from_binary(session, bytes, size, &status), CL_INVALID_BINARY);
    bytes[i] ^= 4;
    assert_refused(from_binary(session, bytes, i, &status),
                   i ? CL_INVALID_BINARY : CL_INVALID_VALUE);
  }
  program = from_binary(session, bytes, size, NULL);
  free(bytes);
  assert_ok(build(program, NULL));
  assert_int_equal(session_result(session, session_take_kernel(program)), 7);
}

static cl_program link_programs(struct session *session, const char *options, cl_uint count,
                                const cl_program *inputs, cl_int *status) {
  return clLinkProgram(session->context, 0, NULL, options, count, inputs, NULL, NULL, status);
}

SESSION_TEST(objects_link_through_headers_and_libraries) {
  cl_program header = session_source(session, "void put(global int *where);");
  cl_program caller = session_source(session, "#include \"lib/put.h\"\n"
                                              "kernel void k(global int *out) { put(out); }");
  cl_program callee = session_source(session, "void put(global int *where) { *where = 5; }");
  const char *name = "lib/put.h";
  assert_refused(link_programs(session, NULL, 1, &caller, &status), CL_INVALID_OPERATION);
  assert_ok(clCompileProgram(caller, 0, NULL, NULL, 1, &header, &name, NULL, NULL));
  assert_ok(clCompileProgram(callee, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
  assert_refused(link_programs(session, "-DX", 1, &caller, &status), CL_INVALID_LINKER_OPTIONS);

  cl_int status = CL_SUCCESS;
  cl_program incomplete = link_programs(session, NULL, 1, &caller, &status);
  assert_int_equal(status, CL_LINK_PROGRAM_FAILURE);
  assert_log_has(session, incomplete, "'put'");

  cl_program library = link_programs(session, "-create-library", 1, &callee, NULL);
  cl_program whole = link_programs(session, NULL, 2, (cl_program[]){caller, library}, &status);
  assert_ok(status);
  assert_int_equal(session_result(session, session_take_kernel(whole)), 5);
  for (cl_program *next = (cl_program[]){header, caller, callee, incomplete, library, NULL}; *next;)
    assert_ok(clReleaseProgram(*next++));
}

SESSION_TEST(a_specialization_constant_changes_the_next_build) {
  static const char assembly[] = "OpCapability Addresses\n"
                                 "OpCapability Kernel\n"
                                 "OpMemoryModel Physical64 OpenCL\n"
                                 "OpEntryPoint Kernel %k \"k\"\n"
                                 "OpDecorate %value SpecId 3\n"
                                 "%void = OpTypeVoid\n"
                                 "%int = OpTypeInt 32 0\n"
                                 "%pointer = OpTypePointer CrossWorkgroup %int\n"
                                 "%type = OpTypeFunction %void %pointer\n"
                                 "%value = OpSpecConstant %int 11\n"
                                 "%k = OpFunction %void None %type\n"
                                 "%out = OpFunctionParameter %pointer\n"
                                 "%entry = OpLabel\n"
                                 "OpStore %out %value\n"
                                 "OpReturn\n"
                                 "OpFunctionEnd\n";
  const struct lockstep_source source = {LOCKSTEP_SPIRV_ASSEMBLY, "k", assembly, strlen(assembly)};
  size_t size = 0;
  void *il = lockstep_translate(&source, LOCKSTEP_SPIRV_BINARY, NULL, &size, NULL);
  assert_refused(clCreateProgramWithIL(session->context, il, size - 4, &status), CL_INVALID_VALUE);
  cl_program program = clCreateProgramWithIL(session->context, il, size, NULL);
  free(il);
  assert_ok(build(program, NULL));
  assert_int_equal(session_result(session, clCreateKernel(program, "k", NULL)), 11);
  const cl_int value = 12;
  assert_int_equal(clSetProgramSpecializationConstant(program, 4, 4, &value), CL_INVALID_SPEC_ID);
  assert_int_equal(clSetProgramSpecializationConstant(program, 3, 2, &value), CL_INVALID_VALUE);
  assert_ok(clSetProgramSpecializationConstant(program, 3, 4, &value));
  assert_ok(build(program, NULL));
  assert_int_equal(session_result(session, session_take_kernel(program)), 12);
}

SESSION_TEST(bad_arguments_get_the_codes_of_the_specification) {
  cl_kernel kernel =
      session_kernel(session, "kernel void k(global int *a, local int *b, int c) {}");
  cl_mem buffer = session_buffer(session, 4, NULL);
  const cl_long number = 0x1234;
  assert_int_equal(clSetKernelArg(kernel, 3, 4, &number), CL_INVALID_ARG_INDEX);
  assert_int_equal(clSetKernelArg(kernel, 0, 8, &number), CL_INVALID_MEM_OBJECT);
  assert_int_equal(clSetKernelArg(kernel, 0, 4, (void *)&buffer), CL_INVALID_ARG_SIZE);
  assert_int_equal(clSetKernelArg(kernel, 1, 8, &number), CL_INVALID_ARG_VALUE);
  assert_int_equal(clSetKernelArg(kernel, 1, 0, NULL), CL_INVALID_ARG_SIZE);
  assert_int_equal(clSetKernelArg(kernel, 2, 8, &number), CL_INVALID_ARG_SIZE);
  assert_int_equal(clSetKernelArg(kernel, 2, 4, NULL), CL_INVALID_ARG_VALUE);
  session_pass(kernel, 0, buffer);
  assert_ok(clSetKernelArg(kernel, 1, (size_t)1 << 40, NULL));
  assert_int_equal(session_launch(session->queue, kernel, 1, NULL), CL_INVALID_KERNEL_ARGS);
  assert_ok(clSetKernelArg(kernel, 2, 4, &number));
  assert_int_equal(session_launch(session->queue, kernel, 1, NULL), CL_OUT_OF_RESOURCES);
  assert_ok(clSetKernelArg(kernel, 1, 4, NULL));
  clReleaseMemObject(buffer);
  assert_int_equal(session_launch(session->queue, kernel, 1, NULL), CL_INVALID_MEM_OBJECT);
  clReleaseKernel(kernel);
}

static cl_int launch(struct session *session, cl_kernel kernel, cl_uint dimensions, size_t global,
                     size_t local) {
  return clEnqueueNDRangeKernel(session->queue, kernel, dimensions, NULL,
                                (size_t[]){global, global}, (size_t[]){local, local}, 0, NULL,
                                NULL);
}

SESSION_TEST(groups_may_be_uneven_only_from_opencl_c_2_0) {
  static const char empty[] = "kernel void k(void) {}";
  cl_program program = session_source(session, empty);
  assert_ok(build(program, NULL));
  cl_kernel old = session_take_kernel(program), new = session_kernel(session, empty);
  assert_int_equal(launch(session, old, 1, 10, 4), CL_INVALID_WORK_GROUP_SIZE);
  assert_ok(launch(session, new, 1, 10, 4));
  assert_ok(launch(session, old, 1, 0, 4));
  assert_int_equal(launch(session, new, 0, 8, 4), CL_INVALID_WORK_DIMENSION);
  assert_int_equal(launch(session, new, 1, 4096, 4096), CL_INVALID_WORK_ITEM_SIZE);
  assert_int_equal(launch(session, new, 2, 64, 64), CL_INVALID_WORK_GROUP_SIZE);
  clReleaseKernel(old);
  clReleaseKernel(new);
}

SESSION_TEST(a_launch_keeps_the_arguments_that_it_was_enqueued_with) {
  cl_kernel kernel =
      session_kernel(session, "kernel void k(global int *n, int digit) { *n = *n * 10 + digit; }");
  cl_int number = 0;
  cl_mem buffer = session_buffer(session, sizeof number, &number);
  cl_event gate = clCreateUserEvent(session->context, NULL);
  assert_ok(clEnqueueBarrierWithWaitList(session->queue, 1, &gate, NULL));
  session_pass(kernel, 0, buffer);
  for (cl_int digit = 1; digit <= 3; digit++) {
    assert_ok(clSetKernelArg(kernel, 1, sizeof digit, &digit));
    assert_ok(clEnqueueTask(session->queue, kernel, 0, NULL, NULL));
  }
  clReleaseKernel(kernel);
  clSetUserEventStatus(gate, CL_COMPLETE);
  session_read(session, buffer, &number, sizeof number);
  assert_int_equal(number, 123);
  clReleaseEvent(gate);
  clReleaseMemObject(buffer);
}

SESSION_TEST(the_hosts_rounding_mode_neither_reaches_a_kernel_nor_is_changed_by_it) {
  cl_kernel kernel = session_kernel(
      session, "kernel void k(global int *n) { *n = as_int((float)*n - 0x1p-30f); }");
  fesetround(FE_DOWNWARD);
  const cl_int bits = session_result(session, kernel);
  const int mode = fegetround();
  fesetround(FE_TONEAREST);
  assert_int_equal((cl_uint)bits, 0xbf800000); // -1
  assert_int_equal(mode, FE_DOWNWARD);
}

static void CL_CALLBACK note_rounding_of_build(cl_program program, void *mode) {
  (void)program;
  *(int *)mode = fegetround();
}

static void CL_CALLBACK note_rounding(void *arguments) {
  **(atomic_int **)arguments = fegetround();
}

SESSION_TEST(constants_fold_in_the_default_state_and_the_hosts_functions_see_their_own) {
  cl_program program = session_source(session, "kernel void k(global int *n) {"
                                               "  float one = 1, three = 3, zero = 0;"
                                               "  *n = as_int(one / three) + isinf(one / zero);"
                                               "}");
  int mode_in_listener = FE_TONEAREST;
  atomic_int mode_in_native_kernel = -1, *address = &mode_in_native_kernel;
  fesetround(FE_DOWNWARD);
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_DIVBYZERO);
  assert_ok(clBuildProgram(program, 0, NULL, NULL, note_rounding_of_build, &mode_in_listener));
  const cl_int bits = session_result(session, session_take_kernel(program));
  assert_ok(clEnqueueNativeKernel(session->queue, note_rounding, (void *)&address, sizeof address,
                                  0, NULL, NULL, 0, NULL, NULL));
  while (mode_in_native_kernel == -1) // so that one of the driver's threads runs it
    sched_yield();
  const int raised = fetestexcept(FE_ALL_EXCEPT), traps = fegetexcept();
  fesetenv(FE_DFL_ENV);
  assert_int_equal(bits, 0x3eaaaaab + 1);
  assert_int_equal(raised, 0);
  assert_int_equal(traps, FE_DIVBYZERO);
  assert_int_equal(mode_in_listener, FE_DOWNWARD);
  assert_int_equal(mode_in_native_kernel, FE_DOWNWARD);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_SESSION(a_failed_build_leaves_a_log_and_can_be_tried_again),
      IN_SESSION(a_stored_binary_runs_and_a_damaged_one_is_refused),
      IN_SESSION(objects_link_through_headers_and_libraries),
      IN_SESSION(a_specialization_constant_changes_the_next_build),
      IN_SESSION(bad_arguments_get_the_codes_of_the_specification),
      IN_SESSION(groups_may_be_uneven_only_from_opencl_c_2_0),
      IN_SESSION(a_launch_keeps_the_arguments_that_it_was_enqueued_with),
      IN_SESSION(constants_fold_in_the_default_state_and_the_hosts_functions_see_their_own),
      IN_SESSION(the_hosts_rounding_mode_neither_reaches_a_kernel_nor_is_changed_by_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
