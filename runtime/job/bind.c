// Fits a job to a program: its kernels, their parameters and its specialization constants.
#include "runtime/job/readers.h"
#include "spirv/read.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LISTED_KERNELS = 20 };

struct binder {
  const struct signature *signatures;
  size_t count;
  const struct job_launch *launch; // the one being bound, if messages should name its place
  struct text scratch;
};

static size_t find_kernel(struct job *job, struct binder *binder, const char *name) {
  if (!name && binder->count == 1)
    return 0;
  for (size_t i = 0; name && i < binder->count; i++)
    if (strcmp(binder->signatures[i].name, name) == 0)
      return i;
  const char *program = job->program ? job->program : "the program";
  if (!binder->count)
    arena_fail(job->arena, "%s has no kernels", program);
  for (size_t i = 0; i < binder->count && i <= LISTED_KERNELS; i++)
    text_format(&binder->scratch, "%s%s", i ? ", " : "",
                i < LISTED_KERNELS ? binder->signatures[i].name : "...");
  if (name)
    arena_fail(job->arena, "%s has no kernel named '%s'; it has %s", program, name,
               text_string(&binder->scratch));
  arena_fail(job->arena, "%s has %zu kernels; choose one with %s: %s", program, binder->count,
             job->file ? "\"kernel\"" : "--kernel", text_string(&binder->scratch));
}

void job_format_example(struct text *text, const struct parameter *parameter) {
  static const char *const image_sizes[] = {[IMAGE_1D] = "16",           [IMAGE_1D_ARRAY] = "16x2",
                                            [IMAGE_1D_BUFFER] = "16",    [IMAGE_2D] = "16x8",
                                            [IMAGE_2D_ARRAY] = "16x8x2", [IMAGE_3D] = "16x8x4"};
  const struct element_type element =
      parameter->element.scalar ? parameter->element : (struct element_type){SCALAR_U8, 1};
  switch (parameter->kind) {
  case PARAMETER_LOCAL: text_append_string(text, "local:1024"); return;
  case PARAMETER_SAMPLER: text_append_string(text, "sampler:nearest,clamp"); return;
  case PARAMETER_IMAGE:
    text_format(text, "image:rgba:f32:%s", image_sizes[parameter->shape]);
    return;
  case PARAMETER_PIPE:
    text_append_string(text, "pipe:");
    if (!parameter->element.scalar && parameter->size)
      text_format(text, "%zu", parameter->size);
    else
      element_format(text, element);
    text_append_string(text, ":16");
    return;
  case PARAMETER_BUFFER:
    element_format(text, element);
    text_append_string(text, ":64");
    return;
  case PARAMETER_VALUE:
    if (!parameter->element.scalar) {
      text_format(text, "struct:TYPE=VALUE/... (%zu bytes)", parameter->size);
      return;
    }
    element_format(text, element);
    text_append_string(text, "=1");
  }
}

static unsigned extent_count_of(enum image_shape shape) {
  return shape == IMAGE_1D || shape == IMAGE_1D_BUFFER  ? 1
         : shape == IMAGE_2D || shape == IMAGE_1D_ARRAY ? 2
                                                        : 3;
}

// Signedness is not compared, since SPIR-V and LLVM have none.
static bool fits(const struct job_object *object, const struct parameter *parameter) {
  const struct element_type given = object->element, wanted = parameter->element;
  if (object->kind != parameter->kind)
    return false;
  switch (object->kind) {
  case PARAMETER_VALUE:
    return object->size == parameter->size &&
           (!given.scalar || !wanted.scalar ||
            (scalar_size(given.scalar) == scalar_size(wanted.scalar) &&
             scalar_is_float(given.scalar) == scalar_is_float(wanted.scalar)));
  case PARAMETER_PIPE: return !parameter->size || element_size(given) == parameter->size;
  case PARAMETER_IMAGE: return object->image.extent_count == extent_count_of(parameter->shape);
  default: return true;
  }
}

// NumPy's defaults are 8 bytes wide, and it does not pad vectors of three.
static void warn_of_array(struct job *job, const struct job_object *object,
                          const struct parameter *parameter) {
  const enum scalar_type given = object->element.scalar, wanted = parameter->element.scalar;
  if (!object->from_array || scalar_size(wanted) == 1 || scalar_size(given) == 1)
    return;
  const bool same_kind = scalar_is_float(given) == scalar_is_float(wanted) || wanted == SCALAR_F16;
  if (scalar_size(given) != scalar_size(wanted) || !same_kind)
    text_format(&job->warnings, "warning: %s holds %s, and the kernel takes its bytes as %s\n",
                object->text, scalar_name(given), scalar_name(wanted));
  else if (parameter->element.count == 3 && object->rank > 1 &&
           object->shape[object->rank - 1] == 3)
    text_format(&job->warnings,
                "warning: a vector of three takes the room of four; use %sx3:%zu=%s\n",
                scalar_name(given), job_object_scalar_count(object) / 3, object->text);
}

static _Noreturn void fail_count(struct job *job, struct binder *binder,
                                 const struct signature *signature, size_t given) {
  for (size_t i = 0; i < signature->parameter_count; i++) {
    text_format(&binder->scratch, "\n  %zu  ", i);
    parameter_format(&binder->scratch, &signature->parameters[i]);
    text_append_string(&binder->scratch, ", such as ");
    job_format_example(&binder->scratch, &signature->parameters[i]);
  }
  arena_fail(job->arena, "kernel %s takes %zu argument%s, and %zu %s given%s", signature->name,
             signature->parameter_count, signature->parameter_count == 1 ? "" : "s", given,
             given == 1 ? "was" : "were", text_string(&binder->scratch));
}

static void bind_arguments(struct job *job, struct binder *binder,
                           const struct job_launch *launch) {
  const struct signature *signature = &binder->signatures[launch->kernel_index];
  if (launch->arguments.count != signature->parameter_count)
    fail_count(job, binder, signature, launch->arguments.count);
  for (size_t i = 0; i < signature->parameter_count; i++) {
    const struct parameter *parameter = &signature->parameters[i];
    struct job_object *object = &job->objects.items[launch->arguments.items[i]];
    if (!fits(object, parameter)) {
      parameter_format(&binder->scratch, parameter);
      text_append_string(&binder->scratch, "', which takes an argument such as ");
      job_format_example(&binder->scratch, parameter);
      arena_fail(job->arena, "argument %zu (%.80s) does not fit kernel %s's '%s", i,
                 object->text ? object->text : arena_format(job->arena, "%zu bytes", object->size),
                 signature->name, text_string(&binder->scratch));
    }
    warn_of_array(job, object, parameter);
    if (!object->name && *parameter->name)
      object->name = arena_string(job->arena, parameter->name);
  }
}

static void bind(struct job *job, void *context) {
  struct binder *binder = context;
  VECTOR_FOR_EACH (launch, &job->launches) {
    binder->launch = launch;
    launch->kernel_index = find_kernel(job, binder, launch->kernel);
    const struct signature *signature = &binder->signatures[launch->kernel_index];
    launch->kernel = arena_string(job->arena, signature->name);
    if (job->sim) {
      binder->launch = NULL;
      job_read_sim_arguments(job, signature);
      binder->launch = launch;
    }
    bind_arguments(job, binder, launch);
  }
}

bool job_bind(struct job *job, const struct signature *signatures, size_t count,
              struct error *error) {
  struct binder binder = {signatures, count};
  text_clear(&job->warnings);
  const bool bound = job_guard(job, bind, &binder, error);
  text_free(&binder.scratch);
  if (!bound && binder.launch && binder.launch->place)
    error_prefix(error, "%s", binder.launch->place);
  return bound;
}

static bool read_constant(const struct spirv_module *module, struct job_specialization given,
                          uint64_t *bits, struct error *error) {
  const spirv_id constant = spirv_specialization_constant(module, given.id);
  if (!constant)
    return error_set(error, "%s has none with this id", module->name);
  const spirv_id type = spirv_type_of(module, constant);
  if (spirv_opcode_of(module, type) == SpvOpTypeBool) {
    *bits = strcasecmp(given.value, "true") == 0 || strcmp(given.value, "1") == 0;
    return *bits || strcasecmp(given.value, "false") == 0 || strcmp(given.value, "0") == 0 ||
           error_set(error, "'%.64s' is neither true nor false", given.value);
  }
  const uint64_t size = spirv_layout_of(module, type).size;
  enum scalar_type scalar = spirv_opcode_of(module, type) == SpvOpTypeFloat ? SCALAR_F16
                            : *given.value == '-'                           ? SCALAR_I8
                                                                            : SCALAR_U8;
  while (scalar_size(scalar) < size && scalar_size(scalar) < sizeof *bits)
    scalar++;
  return scalar_parse(scalar, given.value, bits, error);
}

struct spirv_module *job_specialize(const struct job *job, struct spirv_module *module,
                                    struct error *error) {
  const size_t count = job->specializations.count;
  if (!count || !module)
    return module;
  struct spirv_specialization *values = calloc(count, sizeof *values);
  bool valid = values || error_out_of_memory(error);
  for (size_t i = 0; valid && i < count; i++) {
    values[i].spec_id = job->specializations.items[i].id;
    valid = read_constant(module, job->specializations.items[i], &values[i].bits, error) ||
            error_prefix(error, "specialization constant %u", values[i].spec_id);
  }
  struct spirv_module *specialized = valid ? spirv_specialize(module, values, count, error) : NULL;
  free(values);
  spirv_module_destroy(module);
  return specialized;
}
