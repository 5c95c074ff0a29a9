// The entry points that create kernels and set their arguments.
#include "host/opencl/kernel.h"

#include "host/float_state.h"
#include "host/opencl/driver.h"

#include <stdlib.h>
#include <string.h>

static void destroy(void *object) {
  cl_kernel kernel = object;
  free(kernel->values);
  free((void *)kernel->reach.pointers);
  program_unpin(kernel->program);
}

const struct object_class kernel_class = OBJECT_CLASS("kernel", CL_INVALID_KERNEL, destroy);

// The caller has pinned the program, so pinning it again cannot fail.
static cl_kernel create(struct api_call *call, cl_program program, struct kernel *code) {
  const struct signature *signature = code->signature;
  cl_kernel kernel = object_create(
      call, &kernel_class, sizeof *kernel + signature->parameter_count * sizeof *kernel->arguments);
  if (!kernel)
    return NULL;
  program_pin(call, program);
  kernel->program = program;
  kernel->code = code;
  kernel->signature = signature;
  for (size_t i = 0; i < signature->parameter_count; i++) {
    const size_t alignment = _Alignof(max_align_t);
    kernel->arguments[i].value_offset = kernel->values_size;
    if (signature->parameters[i].kind == PARAMETER_VALUE)
      kernel->values_size += (signature->parameters[i].size + alignment - 1) & -alignment;
  }
  kernel->values = call_allocate(call, 1, kernel->values_size);
  if (kernel->values)
    return kernel;
  object_release(kernel);
  return NULL;
}

// Kernels are lowered only now, so a program pays for those that it uses. There is no log to fill.
static cl_kernel create_by_index(struct api_call *call, cl_program program, size_t index) {
  DEFAULT_FLOAT_STATE();
  struct error error;
  struct kernel *code = executable_kernel(&program->built.executable, index, &error);
  if (code)
    return create(call, program, code);
  reporter_failure(&driver_get()->reporter, error.message);
  REFUSE(call, CL_INVALID_KERNEL_DEFINITION, "the kernel cannot run");
  return NULL;
}

cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret) {
  struct api_call call = CALL(errcode_ret);
  if (!object_check(&call, &program_class, program) || !program_pin(&call, program))
    return NULL;
  cl_kernel kernel = NULL;
  size_t index = 0;
  struct error error;
  if (REQUIRE(&call, kernel_name, CL_INVALID_VALUE, "kernel_name is NULL") &&
      REQUIRE(&call,
              executable_find_kernel(&program->built.executable, kernel_name, &index, &error),
              CL_INVALID_KERNEL_NAME, "%s", error.message))
    kernel = create_by_index(&call, program, index);
  program_unpin(program);
  return object_give(kernel);
}

static bool create_all(struct api_call *call, cl_program program, size_t count,
                       cl_kernel *kernels) {
  size_t made = 0;
  while (made < count && (kernels[made] = create_by_index(call, program, made)))
    made++;
  for (size_t i = 0; i < made; i++) {
    if (made == count)
      object_give(kernels[i]);
    else
      object_release(kernels[i]);
  }
  return made == count;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint num_kernels, cl_kernel *kernels,
                                cl_uint *num_kernels_ret) {
  struct api_call call = CALL(NULL);
  if (!object_check(&call, &program_class, program) || !program_pin(&call, program))
    return call.status;
  const size_t count = program->built.executable.kernel_count;
  if (REQUIRE(&call, !kernels || num_kernels >= count, CL_INVALID_VALUE,
              "num_kernels is %u, and the program has %zu", num_kernels, count) &&
      (!kernels || create_all(&call, program, count, kernels)) && num_kernels_ret)
    *num_kernels_ret = count;
  program_unpin(program);
  return call.status;
}

cl_kernel clCloneKernel(cl_kernel source_kernel, cl_int *errcode_ret) {
  struct api_call call = CALL(errcode_ret);
  if (!object_check(&call, &kernel_class, source_kernel))
    return NULL;
  cl_kernel kernel = create(&call, source_kernel->program, source_kernel->code);
  if (!kernel)
    return NULL;
  if (!reach_copy(&call, &kernel->reach, &source_kernel->reach)) {
    object_release(kernel);
    return NULL;
  }
  memcpy(kernel->values, source_kernel->values, kernel->values_size);
  memcpy(kernel->arguments, source_kernel->arguments,
         kernel->signature->parameter_count * sizeof *kernel->arguments);
  return object_give(kernel);
}

cl_int clRetainKernel(cl_kernel kernel) {
  return object_host_retain(CALL(NULL), &kernel_class, kernel);
}

cl_int clReleaseKernel(cl_kernel kernel) {
  return object_host_release(CALL(NULL), &kernel_class, kernel);
}

size_t kernel_local_bytes(cl_kernel kernel) {
  size_t total = kernel->code->local_bytes;
  for (size_t i = 0; i < kernel->signature->parameter_count; i++)
    if (kernel->signature->parameters[i].kind == PARAMETER_LOCAL &&
        __builtin_add_overflow(total, kernel->arguments[i].size, &total))
      return SIZE_MAX;
  return total;
}

// REQUIRE, with the argument named before the reason.
#define REQUIRE_OF_ARGUMENT(condition, status, format, ...)                                        \
  ((condition) ||                                                                                  \
   (call_refuse(call, status, #status, "argument %zu (%s %s) of '%s' " format, index,              \
                parameter->type_name, parameter->name, kernel->signature->name, __VA_ARGS__),      \
    false))

bool kernel_check_memory(struct api_call *call, cl_kernel kernel, size_t index, cl_mem memory) {
  const struct parameter *parameter = &kernel->signature->parameters[index];
  const bool is_image = parameter->kind == PARAMETER_IMAGE;
  const enum memory_kind kind = is_image                            ? MEMORY_IMAGE
                                : parameter->kind == PARAMETER_PIPE ? MEMORY_PIPE
                                                                    : MEMORY_BUFFER;
  return REQUIRE_OF_ARGUMENT(object_is_live(&memory_class, memory), CL_INVALID_MEM_OBJECT, "%s",
                             memory ? "has been released, or is no memory object" : "is NULL") &&
         memory_check_in(call, kernel->program->context, memory, kind) &&
         REQUIRE_OF_ARGUMENT(!is_image || memory->image.shape == parameter->shape,
                             CL_INVALID_MEM_OBJECT, "%s", "is another type of image") &&
         REQUIRE_OF_ARGUMENT(!is_image || parameter->access & memory->buffer.access,
                             CL_INVALID_ARG_VALUE, "is an image created %s",
                             parameter->access == ACCESS_READ ? "write-only" : "read-only");
}

bool kernel_check_index(struct api_call *call, cl_kernel kernel, cl_uint index) {
  return object_check(call, &kernel_class, kernel) &&
         REQUIRE(call, index < kernel->signature->parameter_count, CL_INVALID_ARG_INDEX,
                 "arg_index is %u, and '%s' has %zu arguments", index, kernel->signature->name,
                 kernel->signature->parameter_count);
}

static bool read_argument(struct api_call *call, cl_kernel kernel, size_t index, const void *value,
                          struct kernel_argument *argument) {
  const struct parameter *parameter = &kernel->signature->parameters[index];
  const size_t size = argument->size;
  if (parameter->kind == PARAMETER_LOCAL)
    return REQUIRE_OF_ARGUMENT(!value, CL_INVALID_ARG_VALUE, "%s",
                               "is local memory, so arg_value must be NULL") &&
           REQUIRE_OF_ARGUMENT(size, CL_INVALID_ARG_SIZE, "%s", "needs a size above 0");

  const size_t expected = parameter->kind == PARAMETER_VALUE ? parameter->size : sizeof(cl_mem);
  if (!REQUIRE_OF_ARGUMENT(size == expected, CL_INVALID_ARG_SIZE, "takes %zu bytes, not %zu",
                           expected, size))
    return false;
  if (parameter->kind == PARAMETER_VALUE) {
    if (!REQUIRE_OF_ARGUMENT(value, CL_INVALID_ARG_VALUE, "%s", "needs a value, not NULL"))
      return false;
    memcpy(kernel->values + argument->value_offset, value, size);
    return true;
  }

  void *handle = NULL;
  if (value)
    memcpy((void *)&handle, value, sizeof handle);
  if (parameter->kind == PARAMETER_SAMPLER) {
    cl_sampler sampler = handle;
    if (!object_check(call, &sampler_class, sampler))
      return false;
    argument->sampler = sampler->bits;
    return context_check_same(call, kernel->program->context, sampler->context, "the sampler");
  }
  argument->memory = handle;
  return (!handle && parameter->kind == PARAMETER_BUFFER) ||
         kernel_check_memory(call, kernel, index, handle);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value) {
  struct api_call call = CALL(NULL);
  if (!kernel_check_index(&call, kernel, arg_index))
    return call.status;
  struct kernel_argument argument = {
      .is_set = true, .size = arg_size, .value_offset = kernel->arguments[arg_index].value_offset};
  if (read_argument(&call, kernel, arg_index, arg_value, &argument))
    kernel->arguments[arg_index] = argument;
  return call.status;
}

static bool is_shared(cl_context context, const void *pointer) {
  cl_mem memory = allocation_find(context, pointer, 0);
  object_release(memory);
  return memory;
}

static bool check_takes_pointer(struct api_call *call, cl_kernel kernel, cl_uint index) {
  return kernel_check_index(call, kernel, index) &&
         REQUIRE(call, kernel->signature->parameters[index].kind == PARAMETER_BUFFER,
                 CL_INVALID_ARG_VALUE, "argument %u is not a global or constant pointer", index);
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint arg_index, const void *arg_value) {
  struct api_call call = CALL(NULL);
  if (check_takes_pointer(&call, kernel, arg_index) &&
      REQUIRE(&call, !arg_value || is_shared(kernel->program->context, arg_value),
              CL_INVALID_ARG_VALUE, "arg_value does not point into an SVM allocation"))
    kernel->arguments[arg_index] =
        (struct kernel_argument){.is_set = true, .shared_pointer = arg_value};
  return call.status;
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint arg_index, const void *arg_value) {
  struct api_call call = CALL(NULL);
  if (check_takes_pointer(&call, kernel, arg_index))
    kernel->arguments[arg_index] =
        (struct kernel_argument){.is_set = true, .shared_pointer = arg_value, .may_dangle = true};
  return call.status;
}

static void set_reach(cl_kernel kernel, enum allocation_kind kind, bool reaches) {
  kernel->reach.kinds = (kernel->reach.kinds & ~(unsigned)kind) | (reaches ? kind : 0);
}

static cl_int set_indirect_access(struct api_call *call, cl_kernel kernel,
                                  enum allocation_kind kind, const cl_bool *value, size_t size) {
  if (REQUIRE(call, size == sizeof *value, CL_INVALID_VALUE, "param_value is not a cl_bool"))
    set_reach(kernel, kind, *value);
  return call->status;
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info param_name,
                           size_t param_value_size, const void *param_value) {
  struct api_call call = CALL(NULL);
  if (!object_check(&call, &kernel_class, kernel) ||
      !REQUIRE(&call, param_value || !param_value_size, CL_INVALID_VALUE, "param_value is NULL"))
    return call.status;
  switch (param_name) {
  case CL_KERNEL_EXEC_INFO_SVM_PTRS:
  case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
    if (param_value_size % sizeof(void *) != 0)
      return REFUSE(&call, CL_INVALID_VALUE, "param_value is not a list of pointers");
    if (param_name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
      set_reach(kernel, ALLOCATION_SVM, param_value_size != 0);
    else
      reach_set_pointers(&call, &kernel->reach, param_value, param_value_size / sizeof(void *));
    return call.status;
  case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    return set_indirect_access(&call, kernel, ALLOCATION_HOST, param_value, param_value_size);
  case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    return set_indirect_access(&call, kernel, ALLOCATION_DEVICE, param_value, param_value_size);
  case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
    return set_indirect_access(&call, kernel, ALLOCATION_SHARED, param_value, param_value_size);
  case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
    if (param_value_size != sizeof(cl_bool))
      return REFUSE(&call, CL_INVALID_VALUE, "param_value is not a cl_bool");
    if (*(const cl_bool *)param_value)
      return REFUSE(&call, CL_INVALID_OPERATION, "the device has no fine-grained system SVM");
    return CL_SUCCESS;
  default: return call_unknown_query(&call, param_name);
  }
}
