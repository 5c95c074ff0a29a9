#include "host/opencl/global_variable.h"

#include "host/opencl/device_globals.h"
#include "host/opencl/program.h"
#include "host/opencl/transfer.h"

#include <string.h>

enum { COMMAND_READ_GLOBAL_VARIABLE = 0x418E, COMMAND_WRITE_GLOBAL_VARIABLE = 0x418F };

struct variable_work {
  struct work work; // holds the host's side, if that is SVM or USM
  const char *call;
  cl_program program; // pinned
  struct box to, from;
  struct extent extent;
  bool may_race;
};

static cl_int run_transfer(struct work *work) {
  const struct variable_work *self = (struct variable_work *)work;
  struct footprint *footprint = self->may_race ? work->footprint : NULL;
  transfer_note_access(footprint, self->call, self->from, self->extent, false);
  transfer_note_access(footprint, self->call, self->to, self->extent, true);
  box_copy(self->to, self->from, self->extent);
  return CL_COMPLETE;
}

static void dispose_transfer(struct work *work) {
  program_unpin(((struct variable_work *)work)->program);
}

// By its HostAccessINTEL name or, if it has none, its linkage name. 0 if there is no such variable.
static spirv_id find_variable(const struct executable *executable, const char *name) {
  SPIRV_FOR_EACH (variable, executable->module, executable->module->declarations) {
    size_t size = 0;
    if (!executable_variable(executable, variable.result, &size))
      continue;
    const char *own_name = device_global_name(executable->module, variable.result);
    if (!own_name)
      own_name = spirv_linkage(executable->module, variable.result, NULL);
    if (own_name && strcmp(own_name, name) == 0)
      return variable.result;
  }
  return 0;
}

// Without device_image_scope a device global holds a USM pointer. DPC++ writes that to each
// program's copy as it first launches from it, while other programs' kernels may be reading theirs.
static bool is_idle_pointer(const struct spirv_module *module, spirv_id variable) {
  enum { STORAGE_CLASS, POINTEE, FIRST_MEMBER = 0 };
  spirv_id type = spirv_definition(module, spirv_type_of(module, variable)).operands[POINTEE];
  while (spirv_opcode_of(module, type) == SpvOpTypeStruct)
    type = spirv_operand_or(spirv_definition(module, type), FIRST_MEMBER, 0);
  return spirv_opcode_of(module, type) == SpvOpTypePointer &&
         !device_global_is_used(module, variable);
}

static cl_int enqueue(struct api_call call, struct submission submission, cl_program program,
                      const char *name, size_t size, size_t offset, const void *pointer) {
  if (!submission_check(&call, &submission) || !object_check(&call, &program_class, program) ||
      !context_check_same(&call, submission.queue->context, program->context, "the program") ||
      !REQUIRE(&call, name, CL_INVALID_VALUE, "name is NULL") || !program_pin(&call, program))
    return call.status;
  const struct executable *executable = &program->built.executable;
  const spirv_id id = find_variable(executable, name);
  size_t limit = 0;
  uint8_t *data = executable_variable(executable, id, &limit);
  struct box host = {0};
  if (REQUIRE(&call, id, CL_INVALID_ARG_VALUE, "the program has no global variable '%s'", name) &&
      REQUIRE(&call, offset <= limit && size <= limit - offset, CL_INVALID_VALUE,
              "%zu bytes at offset %zu do not fit in '%s', of %zu", size, offset, name, limit) &&
      box_at(&call, program->context, pointer, size, &host)) {
    const struct box variable = {.data = data + offset};
    const bool writes = submission.type == COMMAND_WRITE_GLOBAL_VARIABLE;
    struct variable_work work = {.work = {.run = run_transfer,
                                          .dispose = dispose_transfer,
                                          .held = {host.memory},
                                          .may_use_host_memory = true,
                                          .use_of = host.memory ? transfer_use_of : NULL},
                                 .call = call.name,
                                 .program = program,
                                 .to = writes ? variable : host,
                                 .from = writes ? host : variable,
                                 .extent = extent_of_bytes(size),
                                 .may_race = !is_idle_pointer(executable->module, id)};
    scheduler_submit(&call, &submission, &work.work, sizeof work);
  } else {
    program_unpin(program);
  }
  object_release(host.memory);
  return call.status;
}

cl_int clEnqueueReadGlobalVariableINTEL(cl_command_queue command_queue, cl_program program,
                                        const char *name, cl_bool blocking_read, size_t size,
                                        size_t offset, void *ptr, cl_uint num_events_in_wait_list,
                                        const cl_event *event_wait_list, cl_event *event) {
  return enqueue(CALL(NULL), SUBMISSION(COMMAND_READ_GLOBAL_VARIABLE, blocking_read), program, name,
                 size, offset, ptr);
}

cl_int clEnqueueWriteGlobalVariableINTEL(cl_command_queue command_queue, cl_program program,
                                         const char *name, cl_bool blocking_write, size_t size,
                                         size_t offset, const void *ptr,
                                         cl_uint num_events_in_wait_list,
                                         const cl_event *event_wait_list, cl_event *event) {
  return enqueue(CALL(NULL), SUBMISSION(COMMAND_WRITE_GLOBAL_VARIABLE, blocking_write), program,
                 name, size, offset, ptr);
}
