// Loading and translating.
#include "base/vector.h"
#include "host/float_state.h"
#include "host/library/library.h"
#include "spirv/write.h"

#include <stdio.h>

static const enum source_format formats[] = {
    [LOCKSTEP_OPENCL_C] = FORMAT_OPENCL_C,
    [LOCKSTEP_LLVM_TEXT] = FORMAT_LLVM_TEXT,
    [LOCKSTEP_LLVM_BITCODE] = FORMAT_LLVM_BITCODE,
    [LOCKSTEP_SPIRV_BINARY] = FORMAT_SPIRV_BINARY,
    [LOCKSTEP_SPIRV_ASSEMBLY] = FORMAT_SPIRV_ASSEMBLY,
    [LOCKSTEP_SPIRV_TEXT] = FORMAT_SPIRV_TEXT,
};

static const enum lockstep_argument_kind kinds[] = {
    [PARAMETER_VALUE] = LOCKSTEP_VALUE, [PARAMETER_BUFFER] = LOCKSTEP_BUFFER,
    [PARAMETER_LOCAL] = LOCKSTEP_LOCAL, [PARAMETER_PIPE] = LOCKSTEP_PIPE,
    [PARAMETER_IMAGE] = LOCKSTEP_IMAGE, [PARAMETER_SAMPLER] = LOCKSTEP_SAMPLER,
};

static const struct lockstep_build default_build = {0};

const char *lockstep_version(void) {
  return LOCKSTEP_VERSION;
}

void *library_fail(struct lockstep_error *target, const struct error *error) {
  if (target)
    snprintf(target->message, sizeof target->message, "%s", error->message);
  return NULL;
}

static bool read_source(const struct lockstep_source *given, struct source *source,
                        struct error *error) {
  if (!given || !given->bytes || (size_t)given->format >= COUNT_OF(formats))
    return error_set(error, "the source has no bytes, or an unknown format");
  *source = (struct source){formats[given->format], given->name ? given->name : "program",
                            given->bytes, given->size};
  return true;
}

static struct frontend_options options_for(const struct lockstep_build *build) {
  return (struct frontend_options){.build_options = build->options,
                                   .optimize = build->optimize,
                                   .address_32 = build->address_32};
}

static void describe_kernels(void *context) {
  struct lockstep_program *program = context;
  const size_t count = program->executable.kernel_count;
  program->kernels = ARENA_ARRAY(program->arena, struct lockstep_kernel, count);
  for (size_t i = 0; i < count; i++) {
    const struct signature *signature = &program->executable.signatures[i];
    struct lockstep_parameter *parameters =
        ARENA_ARRAY(program->arena, struct lockstep_parameter, signature->parameter_count);
    for (size_t j = 0; j < signature->parameter_count; j++) {
      const struct parameter *from = &signature->parameters[j];
      parameters[j] =
          (struct lockstep_parameter){kinds[from->kind], from->name, from->type_name, from->size};
    }
    const size_t *local = signature->required_local_size;
    program->kernels[i] = (struct lockstep_kernel){
        signature->name, parameters, signature->parameter_count, {local[0], local[1], local[2]}};
  }
}

static bool fill_program(struct lockstep_program *program, const struct source *source,
                         const struct lockstep_build *build, struct error *error) {
  const size_t count = build->specialization_count;
  struct specialization *values = ARENA_TRY_ARRAY(program->arena, struct specialization, count);
  program->sources = sources_create();
  program->device = device_create();
  if (!values || !program->sources || !program->device ||
      (source->format == FORMAT_OPENCL_C &&
       !sources_add(program->sources, source->name, source->bytes, source->size)))
    return error_out_of_memory(error);
  for (size_t i = 0; i < count; i++)
    values[i] = (struct specialization){build->specializations[i].id,
                                        .bits = build->specializations[i].bits};
  // Each program starts elsewhere, so that a pointer which another one kept leads to no buffer.
  const uint64_t start = hash_bytes(0, source->bytes, source->size) % (BUFFER_ADDRESS_LIMIT / 2);
  program->next_address = buffer_address_span(build->address_32 ? 0 : start);
  struct frontend_options options = options_for(build);
  options.marks_lifetimes = true; // any run may ask for the check of uninitialised values
  return executable_load(&program->executable, source, &options, values, count, error) &&
         executable_start(&program->executable, error) &&
         arena_guard(program->arena, describe_kernels, program, error);
}

static struct lockstep_program *load(const struct source *source,
                                     const struct lockstep_build *build, struct error *error) {
  DEFAULT_FLOAT_STATE();
  struct lockstep_program *program = ARENA_CREATE_OWNER(struct lockstep_program);
  if (!program) {
    error_out_of_memory(error);
    return NULL;
  }
  pthread_mutex_init(&program->lock, NULL);
  if (fill_program(program, source, build ? build : &default_build, error))
    return program;
  lockstep_program_free(program);
  return NULL;
}

struct lockstep_program *lockstep_load(const struct lockstep_source *source,
                                       const struct lockstep_build *build,
                                       struct lockstep_error *error) {
  struct error cause;
  struct source input;
  struct lockstep_program *program =
      read_source(source, &input, &cause) ? load(&input, build, &cause) : NULL;
  return program ? program : library_fail(error, &cause);
}

struct lockstep_program *lockstep_load_file(const char *path, const struct lockstep_build *build,
                                            struct lockstep_error *error) {
  struct error cause;
  struct text contents = {0};
  struct source input;
  struct lockstep_program *program = NULL;
  if ((path || error_set(&cause, "the path is NULL")) &&
      frontend_read(path, &contents, &input, &cause))
    program = load(&input, build, &cause);
  text_free(&contents);
  return program ? program : library_fail(error, &cause);
}

uint64_t library_buffer_address(struct lockstep_program *program, const void *data, size_t size) {
  const uint64_t key[] = {(uintptr_t)data, size};
  pthread_mutex_lock(&program->lock);
  uint64_t *slot = bytes_map_try_slot(program->arena, &program->addresses, key, sizeof key);
  if (slot && !*slot) {
    *slot = program->next_address;
    program->next_address += buffer_address_span(size);
  }
  const uint64_t address = slot ? *slot : 0;
  pthread_mutex_unlock(&program->lock);
  return address;
}

void lockstep_program_free(struct lockstep_program *program) {
  if (!program)
    return;
  if (program->device)
    device_destroy(program->device);
  pthread_mutex_destroy(&program->lock);
  sources_destroy(program->sources);
  executable_free(&program->executable);
  arena_destroy(program->arena);
}

const struct lockstep_kernel *lockstep_kernels(const struct lockstep_program *program,
                                               size_t *count) {
  *count = program->executable.kernel_count;
  return program->kernels;
}

static bool translate(const struct source *source, enum lockstep_format format,
                      const struct frontend_options *options, struct text *output,
                      struct error *error) {
  DEFAULT_FLOAT_STATE();
  enum spirv_form form = SPIRV_FORM_BINARY;
  switch (format) {
  case LOCKSTEP_LLVM_BITCODE: return frontend_link(source, 1, options, output, error);
  case LOCKSTEP_SPIRV_BINARY: break;
  case LOCKSTEP_SPIRV_ASSEMBLY: form = SPIRV_FORM_ASSEMBLY; break;
  case LOCKSTEP_SPIRV_TEXT: form = SPIRV_FORM_TEXT; break;
  default: return error_set(error, "a translation ends in LLVM bitcode or in a form of SPIR-V");
  }
  struct spirv_module *module = frontend_load(source, options, error);
  const bool written = module && spirv_write(module, form, output, error);
  spirv_module_destroy(module);
  return written;
}

void *lockstep_translate(const struct lockstep_source *source, enum lockstep_format format,
                         const struct lockstep_build *build, size_t *size,
                         struct lockstep_error *error) {
  const struct frontend_options options = options_for(build ? build : &default_build);
  struct error cause;
  struct source input;
  struct text output = {0};
  if (!read_source(source, &input, &cause) ||
      !translate(&input, format, &options, &output, &cause)) {
    text_free(&output);
    return library_fail(error, &cause);
  }
  if (size)
    *size = output.size;
  return output.data;
}
