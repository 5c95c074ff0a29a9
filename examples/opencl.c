// An ordinary OpenCL program. A producer and a consumer, on two queues, share a pipe that holds
// only four packets, so each has to wait for the other.
//
//   cc opencl.c -lOpenCL && lockstep exec -- ./a.out
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static const char *source = "kernel void produce(write_only pipe int out) {\n"
                            "  for (int i = 1; i <= 100; i++)\n"
                            "    while (write_pipe(out, &i) != 0) {}\n"
                            "}\n"
                            "kernel void consume(read_only pipe int in, global int *sum) {\n"
                            "  for (int i = 1, packet; i <= 100; i++) {\n"
                            "    while (read_pipe(in, &packet) != 0) {}\n"
                            "    *sum += packet;\n"
                            "  }\n"
                            "}\n";

static void check(cl_int status, const char *step) {
  if (status != CL_SUCCESS) {
    fprintf(stderr, "cannot %s: error %d\n", step, status);
    exit(1);
  }
}

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL), "find a device");

  // A failed creation gives NULL, which makes the next call that is checked fail.
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  check(clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL), "build");

  cl_int sum = 0;
  cl_mem pipe = clCreatePipe(context, 0, sizeof(cl_int), 4, NULL, NULL);
  cl_mem total = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof sum, &sum, NULL);
  cl_kernel produce = clCreateKernel(program, "produce", NULL);
  cl_kernel consume = clCreateKernel(program, "consume", NULL);
  check(clSetKernelArg(produce, 0, sizeof pipe, &pipe), "pass the pipe");
  check(clSetKernelArg(consume, 0, sizeof pipe, &pipe), "pass the pipe");
  check(clSetKernelArg(consume, 1, sizeof total, &total), "pass the buffer");

  const size_t one = 1;
  cl_command_queue first = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_command_queue second = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  check(clEnqueueNDRangeKernel(first, consume, 1, NULL, &one, NULL, 0, NULL, NULL), "consume");
  check(clEnqueueNDRangeKernel(second, produce, 1, NULL, &one, NULL, 0, NULL, NULL), "produce");
  check(clFlush(second), "flush");
  check(clEnqueueReadBuffer(first, total, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL), "read");
  printf("the sum is %d\n", sum);

  clFinish(second);
  clReleaseCommandQueue(first);
  clReleaseCommandQueue(second);
  clReleaseKernel(produce);
  clReleaseKernel(consume);
  clReleaseMemObject(pipe);
  clReleaseMemObject(total);
  clReleaseProgram(program);
  clReleaseContext(context);
  return 0;
}
