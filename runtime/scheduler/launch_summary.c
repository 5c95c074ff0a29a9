#include "runtime/scheduler/launch_summary.h"

#include "runtime/library/image.h"
#include "runtime/library/pipe.h"

#include <string.h>

static void write_value(struct text *text, const struct argument *argument,
                        struct element_type type) {
  if (type.scalar == SCALAR_NONE || element_size(type) != argument->size) {
    text_format(text, "struct of %zu bytes", argument->size);
    return;
  }
  text_append_string(text, type.count > 1 ? "(" : "");
  for (size_t i = 0; i < type.count; i++) {
    text_append_string(text, i ? "," : "");
    scalar_format(text, type.scalar, (const char *)argument->value + i * scalar_size(type.scalar));
  }
  text_append_string(text, type.count > 1 ? ")" : "");
}

// In elements where it can be, since that is what an index is compared with.
static void write_extent(struct text *text, size_t bytes, const struct parameter *parameter) {
  const struct element_type type = parameter->element;
  if (type.scalar == SCALAR_NONE || bytes % element_size(type) != 0) {
    text_format(text, "%zu bytes", bytes);
    return;
  }
  text_append_string(text, scalar_opencl_name(type.scalar));
  if (type.count > 1)
    text_format(text, "%u", type.count);
  text_format(text, "[%zu]", bytes / element_size(type));
}

static void write_buffer(struct text *text, const struct argument *argument,
                         const struct parameter *parameter) {
  if (!argument->buffer) {
    text_format(text, argument->offset ? "%#zx" : "null", argument->offset);
    return;
  }
  write_extent(text, argument->buffer->size, parameter);
  if (argument->offset)
    text_format(text, " + %zu bytes", argument->offset);
}

static void write_image(struct text *text, const struct image *image) {
  text_format(text, "image %zu", image->width);
  if (image->shape >= IMAGE_2D)
    text_format(text, "x%zu", image->height);
  if (image->shape == IMAGE_3D)
    text_format(text, "x%zu", image->depth);
  if (image->shape == IMAGE_1D_ARRAY || image->shape == IMAGE_2D_ARRAY)
    text_format(text, " in %zu layers", image->layers);
}

static void write_argument(struct text *text, const struct argument *argument,
                           const struct parameter *parameter) {
  switch (argument->kind) {
  case PARAMETER_VALUE: write_value(text, argument, parameter->element); break;
  case PARAMETER_BUFFER: write_buffer(text, argument, parameter); break;
  case PARAMETER_LOCAL:
    text_append_string(text, "local ");
    write_extent(text, argument->size, parameter);
    break;
  case PARAMETER_PIPE:
    text_format(text, "pipe of %zu packets", pipe_capacity(argument->pipe));
    break;
  case PARAMETER_IMAGE: write_image(text, argument->image); break;
  case PARAMETER_SAMPLER: text_format(text, "sampler %#x", argument->sampler); break;
  }
}

void launch_summarize(const struct launch *launch, const struct signature *signature) {
  if (!findings_lack_launch(launch->findings))
    return;
  struct text arguments = {0};
  for (size_t i = 0; i < launch->argument_count; i++) {
    const struct parameter *parameter = &signature->parameters[i];
    text_append_string(&arguments, i ? ", " : "");
    if (parameter->name && *parameter->name)
      text_format(&arguments, "%s = ", parameter->name);
    write_argument(&arguments, &launch->arguments[i], parameter);
  }
  struct finding_launch summary = {.number = launch->number,
                                   .dimensions = launch->range.dimensions,
                                   .arguments = text_string(&arguments),
                                   .replay = launch->replay};
  memcpy(summary.global, launch->range.global, sizeof summary.global);
  memcpy(summary.local, launch->range.local, sizeof summary.local);
  memcpy(summary.offset, launch->range.offset, sizeof summary.offset);
  findings_set_launch(launch->findings, signature->name, &summary);
  text_free(&arguments);
}
