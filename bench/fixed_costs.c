// The host program of fixed_costs.py. It uses the first OpenCL platform.
//
//   fixed_costs first     builds a kernel from source, runs it and checks its result
//   fixed_costs launch    prints the median nanoseconds from enqueuing an empty kernel to clFinish
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ITEMS = 1024, LAUNCHES = 5001 };

static const char *source = "kernel void empty(global int *out) {}\n"
                            "kernel void square(global int *out) {\n"
                            "  int i = get_global_id(0);\n"
                            "  out[i] = i * i;\n"
                            "}\n";

static void check(cl_int status) {
  if (status != CL_SUCCESS) {
    fprintf(stderr, "fixed_costs: OpenCL error %d\n", status);
    exit(1);
  }
}

static long nanoseconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static int compare_times(const void *left, const void *right) {
  return (*(const long *)left > *(const long *)right) -
         (*(const long *)left < *(const long *)right);
}

static int time_launches(cl_command_queue queue, cl_kernel kernel) {
  static long times[LAUNCHES];
  const size_t one = 1;
  for (int i = 0; i < LAUNCHES; i++) {
    const long start = nanoseconds();
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
    check(clFinish(queue));
    times[i] = nanoseconds() - start;
  }
  qsort(times, LAUNCHES, sizeof *times, compare_times);
  printf("%ld\n", times[LAUNCHES / 2]);
  return 0;
}

static int get_result(cl_command_queue queue, cl_kernel kernel, cl_mem buffer) {
  cl_int squares[ITEMS];
  const size_t size = ITEMS;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL));
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof squares, squares, 0, NULL, NULL));
  for (int i = 0; i < ITEMS; i++)
    if (squares[i] != i * i)
      return 1;
  return 0;
}

int main(int argc, char **argv) {
  const int launches = argc > 1 && strcmp(argv[1], "launch") == 0;
  cl_platform_id platform;
  cl_device_id device;
  check(clGetPlatformIDs(1, &platform, NULL));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  cl_kernel kernel = clCreateKernel(program, launches ? "empty" : "square", NULL);
  cl_mem buffer = clCreateBuffer(context, 0, ITEMS * sizeof(cl_int), NULL, NULL);
  check(clSetKernelArg(kernel, 0, sizeof buffer, (void *)&buffer));
  return launches ? time_launches(queue, kernel) : get_result(queue, kernel, buffer);
}
