#include "oracle/driver/jobs.h"

#define CL_TARGET_OPENCL_VERSION 300

#include "runtime/library/image.h"

#include <CL/cl.h>
#include <string.h>

// As when a program gives one buffer for two arguments.
static bool is_whole_view(const struct job *job, const struct job_object *object) {
  return object->parent && object->kind == PARAMETER_BUFFER && !object->origin &&
         object->size == job->objects.items[object->parent - 1].size;
}

size_t driver_index_of(const struct job *job, size_t index) {
  const struct job_object *object = &job->objects.items[index];
  return is_whole_view(job, object) ? object->parent - 1 : index;
}

bool driver_can_take(const struct job *job, struct error *error) {
  VECTOR_FOR_EACH (object, &job->objects) {
    if (object->kind == PARAMETER_PIPE)
      return error_set(error, "a host can neither fill nor read a pipe");
    if (object->is_shared || (object->is_null && object->address))
      return error_set(error, "shared memory would lie at other addresses");
    if (object->variable)
      return error_set(error, "a host cannot set the program-scope variable %s", object->variable);
    if (object->parent && !is_whole_view(job, object))
      return error_set(error, "diff passes no sub-buffers, and no images made from buffers");
    if (object->image.row_pitch || object->image.slice_pitch)
      return error_set(error, "diff passes no images with gaps");
  }
  VECTOR_FOR_EACH (launch, &job->launches) {
    if (launch->with_previous)
      return error_set(error, "a driver need not run launches at the same time");
  }
  return true;
}

static void describe_image(const struct job *job, struct kernel *const *kernels, size_t index,
                           struct driver_object *image) {
  static const uint32_t types[] = {
      [IMAGE_1D] = CL_MEM_OBJECT_IMAGE1D,
      [IMAGE_1D_ARRAY] = CL_MEM_OBJECT_IMAGE1D_ARRAY,
      [IMAGE_1D_BUFFER] = CL_MEM_OBJECT_IMAGE1D_BUFFER,
      [IMAGE_2D] = CL_MEM_OBJECT_IMAGE2D,
      [IMAGE_2D_ARRAY] = CL_MEM_OBJECT_IMAGE2D_ARRAY,
      [IMAGE_3D] = CL_MEM_OBJECT_IMAGE3D,
  };
  const struct job_image *given = &job->objects.items[index].image;
  unsigned access = ACCESS_NONE;
  *image = (struct driver_object){DRIVER_IMAGE,          image->size,  CL_MEM_READ_WRITE,
                                  CL_MEM_OBJECT_IMAGE2D, given->order, given->type};
  for (unsigned d = 0; d < COUNT_OF(image->region); d++)
    image->region[d] = d < given->extent_count ? given->extent[d] : 1;
  for (size_t i = 0; i < job->launches.count; i++) {
    for (size_t k = 0; k < job->launches.items[i].arguments.count; k++) {
      const struct parameter *parameter = &kernels[i]->signature->parameters[k];
      if (job->launches.items[i].arguments.items[k] == index) {
        image->image_type = types[parameter->shape];
        access |= parameter->access;
      }
    }
  }
  if (access == ACCESS_READ || access == ACCESS_WRITE) // a device has more formats for these
    image->flags = access == ACCESS_READ ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
}

static struct driver_object describe_sampler(uint32_t sampler) {
  // The host's addressing modes are in the order of OpenCL C's.
  return (struct driver_object){
      DRIVER_SAMPLER,
      .is_normalized = sampler & SAMPLER_NORMALIZED,
      .addressing = CL_ADDRESS_NONE + (sampler & SAMPLER_ADDRESS_MASK) / SAMPLER_CLAMP_TO_EDGE,
      .filter = sampler & SAMPLER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST,
  };
}

struct driver_object driver_object_of(const struct job *job, struct kernel *const *kernels,
                                      size_t index) {
  const struct job_object *object = &job->objects.items[index];
  struct driver_object result = {DRIVER_VALUE, object->size, CL_MEM_READ_WRITE};
  if (object->kind == PARAMETER_BUFFER)
    result.kind = object->is_null || !object->size || object->parent ? DRIVER_NULL : DRIVER_BUFFER;
  else if (object->kind == PARAMETER_LOCAL)
    result.kind = DRIVER_LOCAL;
  else if (object->kind == PARAMETER_IMAGE)
    describe_image(job, kernels, index, &result);
  else if (object->kind == PARAMETER_SAMPLER)
    result = describe_sampler(object->sampler);
  return result;
}

struct range driver_range_of(const struct job_launch *launch, const struct signature *signature) {
  struct signature without_parameters = *signature;
  struct launch completed = {launch->range};
  struct error ignored; // the original has run with this range
  without_parameters.parameter_count = 0;
  launch_complete(&completed, &without_parameters, &ignored);
  return completed.range;
}

static bool is_memory(struct driver_object object) {
  return object.kind == DRIVER_BUFFER || object.kind == DRIVER_IMAGE;
}

static enum driver_status launch_kernel(struct connection *connection, enum driver_form form,
                                        const struct job *job, const struct job_launch *launch,
                                        const struct signature *signature, struct error *error) {
  const struct range range = driver_range_of(launch, signature);
  struct text bytes = {0};
  VECTOR_FOR_EACH (argument, &launch->arguments)
    text_append(&bytes, &(size_t){driver_index_of(job, *argument)}, sizeof(size_t));
  text_append_string(&bytes, signature->name);
  struct driver_request request = {DRIVER_LAUNCH, form, .argument_count = launch->arguments.count,
                                   .dimensions = range.dimensions, .size = bytes.size};
  memcpy(request.global, range.global, sizeof request.global);
  memcpy(request.local, range.local, sizeof request.local);
  memcpy(request.offset, range.offset, sizeof request.offset);
  error_out_of_memory(error);
  const enum driver_status status =
      bytes.failed ? DRIVER_UNABLE : connection_ask(connection, request, bytes.data, NULL, error);
  text_free(&bytes);
  return status;
}

static enum driver_status read_object(struct connection *connection, struct job *job, size_t index,
                                      struct error *error) {
  struct text contents = {0};
  const enum driver_status status = connection_ask(
      connection, (struct driver_request){DRIVER_READ, .index = index}, NULL, &contents, error);
  if (status == DRIVER_DONE)
    memcpy(job->objects.items[index].data, contents.data, job->objects.items[index].size);
  text_free(&contents);
  return status;
}

enum driver_status driver_run_job(struct connection *connection, enum driver_form form,
                                  struct job *job, struct kernel *const *kernels,
                                  struct error *error) {
  enum driver_status status =
      connection_ask(connection, (struct driver_request){DRIVER_CLEAR}, NULL, NULL, error);
  for (size_t i = 0; status == DRIVER_DONE && i < job->objects.count; i++) {
    struct driver_request request = {DRIVER_ADD, .object = driver_object_of(job, kernels, i)};
    if (is_memory(request.object) || request.object.kind == DRIVER_VALUE)
      request.size = request.object.size;
    status = connection_ask(connection, request, job->objects.items[i].data, NULL, error);
  }
  for (size_t i = 0; status == DRIVER_DONE && i < job->launches.count; i++)
    status =
        launch_kernel(connection, form, job, &job->launches.items[i], kernels[i]->signature, error);
  for (size_t i = 0; status == DRIVER_DONE && i < job->objects.count; i++)
    if (is_memory(driver_object_of(job, kernels, i)))
      status = read_object(connection, job, i, error);
  return status;
}
