// Lockstep as a library: runs a kernel that has a race, and reads the finding.
//
//   cc embed.c $(pkg-config --cflags --libs lockstep)
#include <lockstep/lockstep.h>
#include <stdio.h>

static const char kernel[] = "kernel void reverse(global int *data, local int *tile) {\n"
                             "  size_t i = get_local_id(0);\n"
                             "  tile[i] = data[i];\n"
                             "  // barrier(CLK_LOCAL_MEM_FENCE);\n"
                             "  data[i] = tile[get_local_size(0) - 1 - i];\n"
                             "}\n";

int main(void) {
  struct lockstep_error error;
  const struct lockstep_source source = {LOCKSTEP_OPENCL_C, "reverse.cl", kernel,
                                         sizeof kernel - 1};
  struct lockstep_program *program = lockstep_load(&source, NULL, &error);

  int data[] = {1, 2, 3, 4};
  const struct lockstep_argument arguments[] = {lockstep_buffer(data, sizeof data),
                                                lockstep_local(sizeof data)};
  const struct lockstep_launch launch = {.kernel = "reverse",
                                         .global = {4},
                                         .local = {4},
                                         .arguments = arguments,
                                         .argument_count = 2};
  const struct lockstep_settings settings = {.checks = LOCKSTEP_CHECK_RACES};
  struct lockstep_result *result =
      program ? lockstep_run(program, &launch, 1, &settings, &error) : NULL;
  lockstep_program_free(program);
  if (!result) {
    fprintf(stderr, "%s\n", error.message);
    return 1;
  }

  for (size_t i = 0; i < result->finding_count; i++) {
    const struct lockstep_finding *finding = &result->findings[i];
    printf("%s on %s at line %u\n", finding->kind, finding->object, finding->site.line);
  }
  lockstep_result_free(result);
  return 0;
}
