// Writes the source of each program that CLBlast assembles into the current folder, as N.cl.
// The function below takes the place of OpenCL's own, so nothing is compiled.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

int CLBlastFillCache(cl_device_id device);

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void(CL_CALLBACK *pfn_notify)(cl_program, void *),
                      void *user_data) {
  (void)num_devices, (void)device_list, (void)options, (void)pfn_notify, (void)user_data;
  static unsigned count;
  static char source[1 << 22];
  char name[32];
  snprintf(name, sizeof name, "%03u.cl", count++);
  FILE *file = fopen(name, "w");
  if (!file || clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof source, source, NULL) ||
      fputs(source, file) < 0 || fclose(file))
    exit(EXIT_FAILURE);
  return CL_SUCCESS;
}

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  return clGetPlatformIDs(1, &platform, NULL) ||
         clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) || CLBlastFillCache(device);
}
