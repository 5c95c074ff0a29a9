// cc THIS.c -lOpenCL -o host && ./host PROGRAM.cl (or PROGRAM.spv)
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_int status;
#define MADE(call) ((call), status ? exit((printf("error %d: %s\n", status, #call), 2)) : (void)0)
#define DONE(call) MADE(status = (call))

// `size` bytes that repeat a pattern.
void *repeat(const void *pattern, size_t pattern_size, size_t size) {
  char *bytes = malloc(size);
  for (size_t i = 0; i < size; i++)
    bytes[i] = ((const char *)pattern)[i % pattern_size];
  return bytes;
}

int main(int argc, char **argv) {
  static char text[1 << 24];
  FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (!file)
    return puts("give the file of the kernel"), 2;
  size_t size = fread(text, 1, sizeof text, file);
  const char *source = text;
  const int is_spirv = memcmp(text, "\3\2\43\7", 4) == 0;
  cl_platform_id platform;
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  cl_program program;
  cl_kernel kernel;
  DONE(clGetPlatformIDs(1, &platform, NULL));
  DONE(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  MADE(context = clCreateContext(NULL, 1, &device, NULL, NULL, &status));
  MADE(queue = clCreateCommandQueueWithProperties(context, device, NULL, &status));
  MADE(program = is_spirv ? clCreateProgramWithIL(context, text, size, &status)
                          : clCreateProgramWithSource(context, 1, &source, &size, &status));
  if (clBuildProgram(program, 1, &device, is_spirv ? "" : "", NULL, NULL)) {
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
    return printf("the build failed:\n%s\n", text), 1;
  }

  static const cl_ushort pattern0[] = {0x7};
  cl_ushort *data0 = repeat(pattern0, sizeof pattern0, 2);
  cl_mem object0 = NULL;
  MADE(object0 = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 2, data0, &status));

  MADE(kernel = clCreateKernel(program, "k", &status));
  DONE(clSetKernelArg(kernel, 0, sizeof object0, &object0));
  DONE(clEnqueueNDRangeKernel(queue, kernel, 1, (size_t[]){0, 0, 0}, 
                              (size_t[]){1, 1, 1}, (size_t[]){1, 1, 1}, 0, NULL, NULL));
  DONE(clFinish(queue));
  DONE(clEnqueueReadBuffer(queue, object0, CL_TRUE, 0, 2, data0, 0, NULL, NULL));
  const unsigned long long expected = 0xffff, got = data0[0];
  printf("element 0: expected 0x%llx, got 0x%llx\n", expected, got);
  return got != expected;
}
