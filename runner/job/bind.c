// Fits a job to a program's kernels and their parameters.
#include "base/map.h"
#include "runner/executable.h"
#include "runner/job/readers.h"
#include "runner/kernel_names.h"
#include "runtime/library/image.h"

#include <string.h>

struct job_binder {
  const struct signature *signatures;
  size_t count;
  const struct job_launch *launch; // the one being bound, if messages should name its place
  struct map uses;                 // how often each object has been met, by its index
  struct text scratch;
};

static size_t find_kernel(struct job *job, struct job_binder *binder, const char *name) {
  const struct kernel_choice choice = {name, .may_be_part = !job->file,
                                       .program = job->program ? job->program : "the program",
                                       .option = job->file ? "\"kernel\"" : "--kernel"};
  struct error error;
  const struct signature *found =
      kernel_names_find(binder->signatures, binder->count, choice, &error);
  if (!found)
    arena_fail(job->arena, "%s", error.message);
  return (size_t)(found - binder->signatures);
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
  case PARAMETER_IMAGE:
    return object->image.extent_count == image_coordinate_count(parameter->shape);
  default: return true;
  }
}

static void warn_of_type(struct job *job, const struct job_object *object,
                         enum scalar_type wanted) {
  text_format(&job->warnings, "warning: %.200s holds %s, and the kernel takes its bytes as %s\n",
              object->text, scalar_name(object->element.scalar), scalar_name(wanted));
}

// NumPy's defaults are 8 bytes wide, and it does not pad vectors of three.
static void warn_of_array(struct job *job, const struct job_object *object,
                          const struct parameter *parameter) {
  const enum scalar_type given = object->element.scalar, wanted = parameter->element.scalar;
  if (scalar_size(wanted) == 1 || scalar_size(given) == 1)
    return;
  const bool same_kind = scalar_is_float(given) == scalar_is_float(wanted) || wanted == SCALAR_F16;
  if (scalar_size(given) != scalar_size(wanted) || !same_kind)
    warn_of_type(job, object, wanted);
  else if (parameter->element.count == 3 && object->rank > 1 &&
           object->shape[object->rank - 1] == 3)
    text_format(&job->warnings,
                "warning: a vector of three takes the room of four; use %sx3:%zu=%s\n",
                scalar_name(given), job_object_scalar_count(object) / 3, object->text);
}

// Unsigned numbers are how bits are given, so they go with any pointer.
static void warn_of_numbers(struct job *job, const struct job_object *object,
                            const struct parameter *parameter) {
  const enum scalar_type given = object->element.scalar, wanted = parameter->element.scalar;
  if (object->kind != PARAMETER_BUFFER || !object->text || object->is_blank)
    return;
  if (scalar_is_float(wanted) ? scalar_is_signed(given)
                              : scalar_is_float(given) && scalar_size(wanted) > 1)
    warn_of_type(job, object, wanted);
}

static _Noreturn void fail_count(struct job *job, struct job_binder *binder,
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

static void bind_arguments(struct job *job, struct job_binder *binder,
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
    uint64_t *uses = map_slot(job->arena, &binder->uses, launch->arguments.items[i]);
    const bool is_new = ++*uses == 1;
    if (is_new && object->shape)
      warn_of_array(job, object, parameter);
    else if (is_new)
      warn_of_numbers(job, object, parameter);
    if (!object->name && *parameter->name)
      object->name = arena_string(job->arena, parameter->name);
  }
}

static void bind(struct job *job, void *context) {
  struct job_binder *binder = context;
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
  struct job_binder binder = {signatures, count};
  text_clear(&job->warnings);
  const bool bound = job_guard(job, bind, &binder, error);
  text_free(&binder.scratch);
  if (!bound && binder.launch && binder.launch->place)
    error_prefix(error, "%s", binder.launch->place);
  return bound;
}
