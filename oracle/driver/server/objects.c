// The objects of one job, and the launches that use them.
#include "oracle/driver/server/server.h"

#include <stdlib.h>
#include <string.h>

static cl_int make_image(const struct server *server, struct server_object *object) {
  const struct driver_object *image = &object->description;
  const cl_image_format format = {image->channel_order, image->channel_type};
  const bool is_row_array = image->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  cl_image_desc shape = {image->image_type, image->region[0], image->region[1], image->region[2],
                         image->region[is_row_array ? 1 : 2]};
  const cl_mem_flags flags = image->flags | CL_MEM_COPY_HOST_PTR;
  cl_int code = CL_SUCCESS;
  if (image->image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    object->memory =
        clCreateImage(server->context, flags, &format, &shape, object->contents, &code);
    return code;
  }
  object->storage = clCreateBuffer(server->context, flags, image->size, object->contents, &code);
  shape.buffer = object->storage;
  if (code == CL_SUCCESS)
    object->memory = clCreateImage(server->context, image->flags, &format, &shape, NULL, &code);
  return code;
}

static void make_object(const struct server *server, struct server_object *object) {
  const struct driver_object *wanted = &object->description;
  const char *call = "";
  cl_int code = CL_SUCCESS;
  if (wanted->kind == DRIVER_BUFFER) {
    call = "clCreateBuffer";
    object->memory = clCreateBuffer(server->context, wanted->flags | CL_MEM_COPY_HOST_PTR,
                                    wanted->size, object->contents, &code);
  } else if (wanted->kind == DRIVER_IMAGE) {
    call = "clCreateImage";
    code = make_image(server, object);
  } else if (wanted->kind == DRIVER_SAMPLER) {
    call = "clCreateSampler";
    object->sampler = clCreateSampler(server->context, wanted->is_normalized, wanted->addressing,
                                      wanted->filter, &code);
  }
  if (code == CL_SUCCESS)
    reply(DRIVER_DONE, NULL, 0);
  else
    reply_failure(DRIVER_UNABLE, call, code);
}

void objects_add(struct server *server, const struct driver_request *request, const char *bytes) {
  struct server_object *objects =
      realloc(server->objects, (server->object_count + 1) * sizeof *objects);
  if (objects)
    server->objects = objects;
  void *contents = objects ? malloc(request->size + 1) : NULL;
  if (!contents) {
    reply_failure(DRIVER_UNABLE, "malloc", CL_OUT_OF_HOST_MEMORY);
    return;
  }
  struct server_object *object = &objects[server->object_count++];
  *object = (struct server_object){request->object, memcpy(contents, bytes, request->size)};
  make_object(server, object);
}

static cl_int set_argument(cl_kernel kernel, cl_uint position, const struct server_object *object) {
  const size_t size = object->description.size;
  switch (object->description.kind) {
  case DRIVER_VALUE: return clSetKernelArg(kernel, position, size, object->contents);
  case DRIVER_LOCAL: return clSetKernelArg(kernel, position, size, NULL);
  case DRIVER_SAMPLER:
    return clSetKernelArg(kernel, position, sizeof(cl_sampler), (const void *)&object->sampler);
  default: return clSetKernelArg(kernel, position, sizeof(cl_mem), (const void *)&object->memory);
  }
}

static void run_kernel(const struct server *server, cl_kernel kernel,
                       const struct driver_request *request, const size_t *arguments) {
  cl_int code = CL_SUCCESS;
  for (cl_uint i = 0; i < request->argument_count && code == CL_SUCCESS; i++)
    code = set_argument(kernel, i, &server->objects[arguments[i]]);
  if (code != CL_SUCCESS) {
    reply_failure(DRIVER_UNABLE, "clSetKernelArg", code);
    return;
  }
  cl_event event;
  code = clEnqueueNDRangeKernel(server->queue, kernel, request->dimensions, request->offset,
                                request->global, request->local, 0, NULL, &event);
  if (code != CL_SUCCESS) {
    reply_failure(DRIVER_UNABLE, "clEnqueueNDRangeKernel", code);
    return;
  }
  code = clWaitForEvents(1, &event);
  clFinish(server->queue); // which also writes what the kernel printed
  clReleaseEvent(event);
  if (code == CL_SUCCESS)
    reply(DRIVER_DONE, NULL, 0);
  else
    reply_failure(DRIVER_CRASHED, "clWaitForEvents", code);
}

void objects_launch(struct server *server, const struct driver_request *request,
                    const char *bytes) {
  const size_t *arguments = (const void *)bytes;
  const char *name = bytes + request->argument_count * sizeof *arguments;
  cl_int code;
  cl_kernel kernel = clCreateKernel(server->programs[request->form], name, &code);
  if (!kernel) {
    reply_failure(DRIVER_REFUSED, "clCreateKernel", code);
    return;
  }
  run_kernel(server, kernel, request, arguments);
  clReleaseKernel(kernel);
}

void objects_read(struct server *server, size_t index) {
  static const size_t origin[3] = {0};
  const struct server_object *object = &server->objects[index];
  const struct driver_object *wanted = &object->description;
  const bool is_image = wanted->kind == DRIVER_IMAGE;
  const cl_int code =
      is_image ? clEnqueueReadImage(server->queue, object->memory, CL_TRUE, origin, wanted->region,
                                    0, 0, object->contents, 0, NULL, NULL)
               : clEnqueueReadBuffer(server->queue, object->memory, CL_TRUE, 0, wanted->size,
                                     object->contents, 0, NULL, NULL);
  if (code == CL_SUCCESS)
    reply(DRIVER_DONE, object->contents, wanted->size);
  else
    reply_failure(DRIVER_CRASHED, is_image ? "clEnqueueReadImage" : "clEnqueueReadBuffer", code);
}

void objects_clear(struct server *server) {
  for (size_t i = 0; i < server->object_count; i++) {
    const struct server_object *object = &server->objects[i];
    if (object->memory)
      clReleaseMemObject(object->memory);
    if (object->storage)
      clReleaseMemObject(object->storage);
    if (object->sampler)
      clReleaseSampler(object->sampler);
    free(object->contents);
  }
  server->object_count = 0;
  reply(DRIVER_DONE, NULL, 0);
}
