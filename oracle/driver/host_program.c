#include "oracle/driver/host_program.h"

#include "base/file.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_PERIOD = 256, NUMBERS_IN_A_LINE = 4 };

static const char opening[] =
    "// cc THIS.c -lOpenCL -o host && ./host PROGRAM.cl (or PROGRAM.spv)\n"
    "#define CL_TARGET_OPENCL_VERSION 300\n"
    "#include <CL/cl.h>\n"
    "#include <stdio.h>\n"
    "#include <stdlib.h>\n"
    "#include <string.h>\n"
    "\n"
    "static cl_int status;\n"
    "#define MADE(call) ((call), status ? exit((printf(\"error %d: %s\\n\", status, #call), 2)) : "
    "(void)0)\n"
    "#define DONE(call) MADE(status = (call))\n"
    "\n"
    "// `size` bytes that repeat a pattern.\n"
    "void *repeat(const void *pattern, size_t pattern_size, size_t size) {\n"
    "  char *bytes = malloc(size);\n"
    "  for (size_t i = 0; i < size; i++)\n"
    "    bytes[i] = ((const char *)pattern)[i % pattern_size];\n"
    "  return bytes;\n"
    "}\n"
    "\n"
    "int main(int argc, char **argv) {\n"
    "  static char text[1 << 24];\n"
    "  FILE *file = argc == 2 ? fopen(argv[1], \"rb\") : NULL;\n"
    "  if (!file)\n"
    "    return puts(\"give the file of the kernel\"), 2;\n"
    "  size_t size = fread(text, 1, sizeof text, file);\n"
    "  const char *source = text;\n"
    "  const int is_spirv = memcmp(text, \"\\3\\2\\43\\7\", 4) == 0;\n"
    "  cl_platform_id platform;\n"
    "  cl_device_id device;\n"
    "  cl_context context;\n"
    "  cl_command_queue queue;\n"
    "  cl_program program;\n"
    "  cl_kernel kernel;\n"
    "  DONE(clGetPlatformIDs(1, &platform, NULL));\n"
    "  DONE(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));\n"
    "  MADE(context = clCreateContext(NULL, 1, &device, NULL, NULL, &status));\n"
    "  MADE(queue = clCreateCommandQueueWithProperties(context, device, NULL, &status));\n"
    "  MADE(program = is_spirv ? clCreateProgramWithIL(context, text, size, &status)\n"
    "                          : clCreateProgramWithSource(context, 1, &source, &size, "
    "&status));\n";

static const char build_failure[] =
    ", NULL, NULL)) {\n"
    "    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);\n"
    "    return printf(\"the build failed:\\n%s\\n\", text), 1;\n"
    "  }\n";

static void format_string(struct text *text, const char *string) {
  text_append_string(text, "\"");
  for (const unsigned char *next = (const unsigned char *)string; *next; next++) {
    if (*next < ' ' || *next > '~' || strchr("\"\\?", *next))
      text_format(text, "\\%03o", *next);
    else
      text_append(text, next, 1);
  }
  text_append_string(text, "\"");
}

// The unsigned type whose numbers hold the object's bits.
static enum scalar_type bits_type(const struct job_object *object) {
  const size_t size = scalar_size(job_object_scalar(object));
  return scalar_of_size(false, object->size % size ? 1 : size) - SCALAR_I8 + SCALAR_U8;
}

static size_t period_of(const struct job_object *object, size_t unit) {
  for (size_t period = unit; period < object->size && period <= LONGEST_PERIOD * unit;
       period += unit)
    if (memcmp(object->data, object->data + period, object->size - period) == 0)
      return period;
  return object->size;
}

static void format_contents(struct text *text, const struct job_object *object, size_t index) {
  const enum scalar_type type = bits_type(object);
  const size_t unit = scalar_size(type), period = period_of(object, unit);
  const char *name = scalar_opencl_name(type);
  text_format(text, "  static const cl_%s pattern%zu[] = {", name, index);
  for (size_t i = 0; i < period / unit; i++) {
    const char *gap =
        i && i % (NUMBERS_IN_A_LINE * sizeof(uint64_t) / unit) == 0 ? "\n      " : " ";
    text_format(text, "%s%s0x%" PRIx64, i ? "," : "", i ? gap : "",
                scalar_load(type, object->data + i * unit));
  }
  text_format(text, "};\n  cl_%s *data%zu = repeat(pattern%zu, sizeof pattern%zu, %zu);\n", name,
              index, index, index, object->size);
}

static void format_image(struct text *text, struct driver_object image, size_t index) {
  enum { ROW_ARRAY = 0x10F5, ROW_IN_BUFFER = 0x10F6 }; // two values of cl_mem_object_type
  const bool has_buffer = image.image_type == ROW_IN_BUFFER;
  text_format(text, "  cl_image_desc shape%zu = {0x%x, %zu, %zu, %zu, %zu};\n", index,
              image.image_type, image.region[0], image.region[1], image.region[2],
              image.region[image.image_type == ROW_ARRAY ? 1 : 2]);
  if (has_buffer)
    text_format(text,
                "  MADE(shape%zu.buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, %zu, "
                "data%zu, &status));\n",
                index, image.size, index);
  text_format(text,
              "  MADE(object%zu = clCreateImage(context, %" PRIu64
              "%s, &(cl_image_format){0x%x, 0x%x}, &shape%zu, ",
              index, image.flags, has_buffer ? "" : " | CL_MEM_COPY_HOST_PTR", image.channel_order,
              image.channel_type, index);
  if (has_buffer)
    text_append_string(text, "NULL, &status));\n");
  else
    text_format(text, "data%zu, &status));\n", index);
}

static void format_object(struct text *text, const struct host_program *program, size_t index) {
  const struct driver_object object = driver_object_of(program->job, program->kernels, index);
  const enum driver_object_kind kind = object.kind;
  if (kind == DRIVER_VALUE || kind == DRIVER_BUFFER || kind == DRIVER_IMAGE)
    format_contents(text, &program->job->objects.items[index], index);
  if (kind != DRIVER_VALUE && kind != DRIVER_LOCAL)
    text_format(text, "  %s object%zu = NULL;\n", kind == DRIVER_SAMPLER ? "cl_sampler" : "cl_mem",
                index);
  if (kind == DRIVER_BUFFER)
    text_format(text,
                "  MADE(object%zu = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, %zu, data%zu, "
                "&status));\n",
                index, object.size, index);
  else if (kind == DRIVER_IMAGE)
    format_image(text, object, index);
  else if (kind == DRIVER_SAMPLER)
    text_format(text, "  MADE(object%zu = clCreateSampler(context, %u, 0x%x, 0x%x, &status));\n",
                index, object.is_normalized, object.addressing, object.filter);
}

static void format_sizes(struct text *text, const size_t sizes[3]) {
  text_format(text, "(size_t[]){%zu, %zu, %zu}, ", sizes[0], sizes[1], sizes[2]);
}

static void format_launch(struct text *text, const struct host_program *program, size_t number) {
  const struct job_launch *launch = &program->job->launches.items[number];
  const struct signature *signature = program->kernels[number]->signature;
  const struct range range = driver_range_of(launch, signature);
  text_append_string(text, "\n  MADE(kernel = clCreateKernel(program, ");
  format_string(text, signature->name);
  text_append_string(text, ", &status));\n");
  for (size_t i = 0; i < launch->arguments.count; i++) {
    const size_t index = driver_index_of(program->job, launch->arguments.items[i]);
    const struct driver_object object = driver_object_of(program->job, program->kernels, index);
    text_format(text, "  DONE(clSetKernelArg(kernel, %zu, ", i);
    if (object.kind == DRIVER_VALUE)
      text_format(text, "%zu, data%zu));\n", object.size, index);
    else if (object.kind == DRIVER_LOCAL)
      text_format(text, "%zu, NULL));\n", object.size);
    else
      text_format(text, "sizeof object%zu, &object%zu));\n", index, index);
  }
  text_format(text, "  DONE(clEnqueueNDRangeKernel(queue, kernel, %u, ", range.dimensions);
  format_sizes(text, range.offset);
  text_append_string(text, "\n                              ");
  format_sizes(text, range.global);
  format_sizes(text, range.local);
  text_append_string(text, "0, NULL, NULL));\n  DONE(clFinish(queue));\n");
}

static void format_check(struct text *text, const struct host_program *program) {
  const size_t index = program->object;
  const struct driver_object object = driver_object_of(program->job, program->kernels, index);
  const enum scalar_type type = bits_type(&program->job->objects.items[index]);
  const size_t element = program->offset / scalar_size(type);
  if (object.kind == DRIVER_IMAGE)
    text_format(text,
                "  DONE(clEnqueueReadImage(queue, object%zu, CL_TRUE, (size_t[3]){0}, "
                "(size_t[]){%zu, %zu, %zu}, 0, 0, ",
                index, object.region[0], object.region[1], object.region[2]);
  else
    text_format(text, "  DONE(clEnqueueReadBuffer(queue, object%zu, CL_TRUE, 0, %zu, ", index,
                object.size);
  text_format(text,
              "data%zu, 0, NULL, NULL));\n"
              "  const unsigned long long expected = 0x%" PRIx64 ", got = data%zu[%zu];\n"
              "  printf(\"element %zu: expected 0x%%llx, got 0x%%llx\\n\", expected, got);\n"
              "  return got != expected;\n",
              index, scalar_load(type, program->expected->data + element * scalar_size(type)),
              index, element, element);
}

bool host_program_write(const struct host_program *program, const char *path, struct error *error) {
  const struct job *job = program->job;
  struct text text = {0};
  text_append_string(&text, opening);
  text_append_string(&text, "  if (clBuildProgram(program, 1, &device, is_spirv ? \"\" : ");
  format_string(&text, program->build_options);
  text_format(&text, "%s\n", build_failure);
  for (size_t i = 0; job && i < job->objects.count; i++)
    format_object(&text, program, i);
  for (size_t i = 0; job && i < job->launches.count; i++)
    format_launch(&text, program, i);
  if (job && program->expected && program->object < job->objects.count)
    format_check(&text, program);
  text_append_string(&text, "}\n");
  const bool is_written =
      text.failed ? error_out_of_memory(error) : file_write(path, text.data, text.size, error);
  text_free(&text);
  return is_written;
}
