// The entry points for pipes.
#include "runtime/library/pipe.h"

#include "host/opencl/driver.h"
#include "host/opencl/memory.h"

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint pipe_packet_size,
                    cl_uint pipe_max_packets, const cl_pipe_properties *properties,
                    cl_int *errcode_ret) {
  struct api_call call = CALL(errcode_ret);
  const cl_mem_flags allowed = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
  if (!object_check(&call, &context_class, context) ||
      !REQUIRE(&call, !(flags & ~allowed), CL_INVALID_VALUE,
               "a pipe takes only CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS") ||
      !REQUIRE(&call, !properties, CL_INVALID_VALUE, "properties is not NULL") ||
      !REQUIRE(&call, pipe_packet_size && pipe_packet_size <= DRIVER_MAX_PACKET_SIZE,
               CL_INVALID_PIPE_SIZE, "pipe_packet_size is %u, and must be from 1 to %d",
               pipe_packet_size, DRIVER_MAX_PACKET_SIZE) ||
      !REQUIRE(&call, pipe_max_packets, CL_INVALID_PIPE_SIZE, "pipe_max_packets is 0"))
    return NULL;
  cl_mem memory = memory_create(&call, context, CL_MEM_OBJECT_PIPE, flags ? flags : allowed, NULL);
  if (!memory)
    return NULL;
  struct error error;
  memory->buffer.size = (size_t)pipe_packet_size * pipe_max_packets;
  memory->pipe = pipe_create(pipe_packet_size, pipe_max_packets, &error);
  if (REQUIRE(&call, memory->pipe, CL_MEM_OBJECT_ALLOCATION_FAILURE, "%s", error.message))
    return object_give(memory);
  object_release(memory);
  return NULL;
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info param_name, size_t param_value_size,
                     void *param_value, size_t *param_value_size_ret) {
  struct api_call call = QUERY(param_value_size, param_value, param_value_size_ret);
  if (!memory_check(&call, pipe, MEMORY_PIPE))
    return call.status;
  switch (param_name) {
  case CL_PIPE_PACKET_SIZE: return ANSWER(&call, cl_uint, pipe_packet_size(pipe->pipe));
  case CL_PIPE_MAX_PACKETS: return ANSWER(&call, cl_uint, pipe_capacity(pipe->pipe));
  case CL_PIPE_PROPERTIES: return call_answer_properties(&call, &pipe->properties);
  default: return call_unknown_query(&call, param_name);
  }
}
