// Buffers and images that overlap in memory become views of one object, so that they overlap in the
// job too. Any other is copied by itself, whatever it was a part of.
#include "runner/job/from_launch.h"

#include "base/map.h"
#include "runner/job/names.h"
#include "runner/job/reached.h"
#include "runner/job/readers.h"
#include "runtime/library/image.h"
#include "runtime/library/pipe.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// An object whose bytes are still to be copied.
struct captured_source {
  size_t object;
  const struct buffer *buffer;
  const struct image *image; // or NULL
};

struct converter {
  struct job *job;
  struct kernel *kernel;
  const struct launch *launch;
  size_t bytes_left;
  bool is_too_large;
  struct map known;       // from buffers, images and pipes, to objects plus one
  struct bytes_map names; // that are taken
  VECTOR(struct captured_source) sources;
};

static struct job_object *object_at(const struct converter *self, size_t index) {
  return &self->job->objects.items[index];
}

static const char *unique_name(struct converter *self, const char *wanted) {
  struct arena *arena = self->job->arena;
  const char *name = arena_string(arena, wanted);
  for (;;) {
    const uint64_t uses = (*bytes_map_slot(arena, &self->names, name, strlen(name)))++;
    if (!uses)
      return name;
    name = arena_format(arena, "%s_%zu", name, (size_t)uses + 1);
  }
}

static uint8_t *allocate(struct converter *self, size_t size) {
  self->is_too_large = size > self->bytes_left;
  if (self->is_too_large)
    arena_fail(self->job->arena, "its data passes the limit on size");
  self->bytes_left -= size;
  return job_allocate_data(self->job, size);
}

// The parameter's type if it suits the size, and else bytes. The padding of a vector of three is
// taken for a fourth number, so that it is kept.
static struct element_type element_for(const struct parameter *parameter, size_t size) {
  struct element_type element = parameter->element;
  if (element.count == 3)
    element.count = 4;
  if (element.scalar && size % element_size(element) != 0)
    element.count = 1;
  const bool suits = element.scalar && size % element_size(element) == 0;
  return suits ? element : (struct element_type){SCALAR_NONE, 1};
}

static size_t add_source(struct converter *self, struct job_object object,
                         const struct buffer *buffer, const struct image *image) {
  struct arena *arena = self->job->arena;
  object.size = buffer->size;
  object.access = buffer->access;
  object.is_shared = buffer->is_shared && !image;
  if (object.is_shared || (self->kernel->may_keep_addresses && !image))
    object.address = buffer->address;
  if (buffer->mapped_count)
    object.mapped =
        arena_copy(arena, buffer->mapped, buffer->mapped_count * sizeof *buffer->mapped);
  object.mapped_count = buffer->mapped_count;
  const size_t index = job_push_object(self->job, object);
  VECTOR_PUSH(arena, &self->sources, (struct captured_source){index, buffer, image});
  *map_slot(arena, &self->known, image ? (uintptr_t)image : (uintptr_t)buffer) = index + 1;
  return index;
}

static size_t add_buffer(struct converter *self, const struct buffer *buffer, const char *name,
                         struct element_type element) {
  return add_source(self, (struct job_object){PARAMETER_BUFFER, name, .element = element}, buffer,
                    NULL);
}

static size_t add_pointer(struct converter *self, const struct argument *argument,
                          const struct parameter *parameter, const char *name) {
  const struct buffer *buffer = argument->buffer;
  struct job_object object = {PARAMETER_BUFFER, name, .element = {SCALAR_NONE, 1}};
  if (!buffer) {
    object.is_null = true;
    object.address = argument->offset;
    return job_push_object(self->job, object);
  }
  object.parent = map_get(&self->known, (uintptr_t)buffer);
  const struct element_type whole = element_for(parameter, buffer->size);
  if (!object.parent && !argument->offset)
    return add_buffer(self, buffer, name, whole);
  if (!object.parent)
    object.parent = add_buffer(self, buffer, unique_name(self, "allocation"), whole) + 1;
  object.is_pointer = true;
  object.origin = argument->offset;
  object.size = buffer->size - MIN(argument->offset, buffer->size);
  object.element = element_for(parameter, object.size);
  return job_push_object(self->job, object);
}

static size_t add_image(struct converter *self, const struct image *image, const char *name) {
  const uint64_t known = map_get(&self->known, (uintptr_t)image);
  if (known)
    return known - 1;
  struct job_object object = {PARAMETER_IMAGE, name,
                              .element = job_pixel_element(image->format.order, image->format.type),
                              .image = {image->format.order,
                                        image->format.type,
                                        {image->width, image->height, image->depth},
                                        image_coordinate_count(image->shape)}};
  if (image->shape == IMAGE_1D_ARRAY || image->shape == IMAGE_2D_ARRAY)
    object.image.extent[object.image.extent_count - 1] = image->layers;
  return add_source(self, object, image->buffer, image);
}

static size_t add_pipe(struct converter *self, struct pipe *pipe, const struct parameter *parameter,
                       const char *name) {
  const uint64_t known = map_get(&self->known, (uintptr_t)pipe);
  if (known)
    return known - 1;
  const size_t packet_size = pipe_packet_size(pipe);
  struct job_object object = {PARAMETER_PIPE, name, .element = element_for(parameter, packet_size),
                              .capacity = pipe_capacity(pipe)};
  if (!object.element.scalar || element_size(object.element) != packet_size)
    object.element = (struct element_type){SCALAR_U8, (uint32_t)packet_size};
  if (element_size(object.element) != packet_size || packet_size > UINT16_MAX)
    arena_fail(self->job->arena, "a launch file has no pipes with packets of %zu bytes",
               packet_size);
  object.data = allocate(self, object.capacity * packet_size);
  object.size = pipe_peek(pipe, object.data, object.capacity) * packet_size;
  const size_t index = job_push_object(self->job, object);
  *map_slot(self->job->arena, &self->known, (uintptr_t)pipe) = index + 1;
  return index;
}

static size_t add_argument(struct converter *self, const struct argument *argument,
                           const struct parameter *parameter, const char *name) {
  struct job_object object = {argument->kind, name, .element = {SCALAR_NONE, 1}};
  switch (argument->kind) {
  case PARAMETER_BUFFER: return add_pointer(self, argument, parameter, name);
  case PARAMETER_IMAGE: return add_image(self, argument->image, name);
  case PARAMETER_PIPE: return add_pipe(self, argument->pipe, parameter, name);
  case PARAMETER_SAMPLER: object.sampler = argument->sampler; break;
  case PARAMETER_LOCAL: object.size = argument->size; break;
  case PARAMETER_VALUE:
    if (parameter->element.scalar && element_size(parameter->element) == argument->size)
      object.element = parameter->element;
    object.size = argument->size;
    object.data = memcpy(allocate(self, object.size), argument->value, object.size);
    break;
  }
  return job_push_object(self->job, object);
}

static void add_arguments(struct converter *self) {
  struct job *job = self->job;
  const struct signature *signature = self->kernel->signature;
  const size_t count = self->launch->argument_count;
  const char **names = ARENA_ARRAY(job->arena, const char *, count);
  for (size_t i = 0; i < count; i++) {
    const char *name = signature->parameters[i].name;
    names[i] = unique_name(self, *name ? name : arena_format(job->arena, "argument%zu", i));
  }
  job_push_launch(job, (struct job_launch){.kernel = arena_string(job->arena, signature->name),
                                           .range = self->launch->range});
  for (size_t i = 0; i < count; i++)
    VECTOR_PUSH(
        job->arena, &job->launches.items[0].arguments,
        add_argument(self, &self->launch->arguments[i], &signature->parameters[i], names[i]));
}

static bool is_taken(const struct converter *self, const struct buffer *shared) {
  const struct launch *launch = self->launch;
  for (size_t i = 0; i < launch->argument_count; i++) { // perhaps as a copy that lists its mappings
    const struct buffer *buffer = launch->arguments[i].buffer;
    if (buffer && buffer->data == shared->data && buffer->size == shared->size)
      return true;
  }
  return false;
}

// Shared buffers are named after their addresses, which stay the same when others come and go.
static void add_reached(struct converter *self) {
  struct arena *arena = self->job->arena;
  const struct element_type bytes = {SCALAR_NONE, 1};
  const struct reached reached = reached_find(arena, self->kernel, self->launch);
  VECTOR_FOR_EACH (buffer, &reached.buffers) {
    const char *name = arena_format(arena, "shared_%zx", (size_t)(*buffer)->address);
    if (!is_taken(self, *buffer))
      add_buffer(self, *buffer, unique_name(self, name), bytes);
  }
  VECTOR_FOR_EACH (listed, &reached.variables) {
    const struct program_variable *variable = &listed->variable;
    if (!listed->is_needed)
      continue;
    uint8_t *data = memcpy(allocate(self, variable->size), variable->data, variable->size);
    job_push_object(self->job,
                    (struct job_object){PARAMETER_BUFFER, unique_name(self, variable->name),
                                        .element = bytes, .data = data, .size = variable->size,
                                        .variable = variable->name, .address = variable->address});
  }
}

// Copies a source's data and marks to `offset` in the object.
static void copy_run(struct converter *self, struct job_object *object, size_t offset,
                     const struct buffer *buffer, size_t start, size_t size) {
  memcpy(object->data + offset, buffer->data + start, size);
  const uint8_t *marks = buffer->undefined ? buffer->undefined + start : NULL;
  if (!marks || (marks[0] == BUFFER_BYTE_WRITTEN && memcmp(marks, marks + 1, size - 1) == 0))
    return;
  if (!object->unwritten)
    object->unwritten = allocate(self, object->size);
  memcpy(object->unwritten + offset, marks, size);
}

static size_t row_size(const struct image *image) {
  return image->width * image_format_size(image->format);
}

static size_t packed_size(const struct image *image) {
  return row_size(image) * image->height * image->depth * image->layers;
}

static size_t pixel_span(const struct image *image) {
  return (image->depth * image->layers - 1) * image->slice_pitch +
         (image->height - 1) * image->row_pitch + row_size(image);
}

// Without the gaps between its rows.
static void copy_image(struct converter *self, struct job_object *object,
                       const struct image *image) {
  const size_t size = row_size(image);
  object->size = packed_size(image);
  object->data = allocate(self, object->size);
  for (size_t row = 0; row < object->size / size; row++)
    copy_run(self, object, row * size, image->buffer,
             row / image->height * image->slice_pitch + row % image->height * image->row_pitch,
             size);
}

static void make_view(struct converter *self, const struct captured_source *source, size_t parent,
                      size_t origin) {
  struct job_object *object = object_at(self, source->object);
  const struct image *image = source->image;
  object->parent = parent + 1;
  object->origin = origin;
  if (!image)
    return;
  object->size = pixel_span(image);
  if (object->size != packed_size(image)) {
    object->image.row_pitch =
        image->shape == IMAGE_1D_ARRAY ? image->slice_pitch : image->row_pitch;
    object->image.slice_pitch = image->slice_pitch;
  }
}

// The sources overlap, and span `size` bytes from the start of the first.
static void copy_together(struct converter *self, const struct captured_source *sources,
                          size_t count, size_t size) {
  const bool first_holds_all = !sources->image && sources->buffer->size == size;
  const size_t whole =
      first_holds_all
          ? sources->object
          : job_push_object(self->job,
                            (struct job_object){PARAMETER_BUFFER, unique_name(self, "storage"),
                                                .element = {SCALAR_NONE, 1}, .size = size,
                                                .access = ACCESS_READ_WRITE});
  object_at(self, whole)->data = allocate(self, size);
  for (const struct captured_source *source = sources; source < sources + count; source++) {
    const size_t origin = source->buffer->data - sources->buffer->data;
    copy_run(self, object_at(self, whole), origin, source->buffer, 0, source->buffer->size);
    if (source->object != whole)
      make_view(self, source, whole, origin);
  }
}

// Of those that start together, the one that can hold the others comes first.
static int compare_sources(const void *left_source, const void *right_source) {
  const struct captured_source *left = left_source, *right = right_source;
  if (left->buffer->data != right->buffer->data)
    return (uintptr_t)left->buffer->data < (uintptr_t)right->buffer->data ? -1 : 1;
  if (left->buffer->size != right->buffer->size)
    return left->buffer->size > right->buffer->size ? -1 : 1;
  if (!left->image != !right->image)
    return left->image ? 1 : -1;
  return left->object < right->object ? -1 : 1;
}

static void copy_sources(struct converter *self) {
  const struct captured_source *sources = self->sources.items;
  const size_t count = self->sources.count;
  if (count)
    qsort(self->sources.items, count, sizeof *sources, compare_sources);
  for (size_t first = 0, next = 0; first < count; first = next) {
    const uintptr_t start = (uintptr_t)sources[first].buffer->data;
    uintptr_t end = start + sources[first].buffer->size;
    for (next = first + 1; next < count && (uintptr_t)sources[next].buffer->data < end; next++)
      end = MAX(end, (uintptr_t)sources[next].buffer->data + sources[next].buffer->size);
    if (next == first + 1 && sources[first].image)
      copy_image(self, object_at(self, sources[first].object), sources[first].image);
    else
      copy_together(self, &sources[first], next - first, end - start);
  }
}

static void convert(struct job *job, void *context) {
  struct converter *self = context;
  self->job = job;
  job->sub_group_size = self->launch->settings.sub_group_size;
  add_arguments(self);
  add_reached(self);
  copy_sources(self);
  job_link_views(job);
}

struct job *job_from_launch(struct kernel *kernel, const struct launch *launch, size_t byte_limit,
                            bool *is_too_large, struct error *error) {
  struct converter self = {NULL, kernel, launch, byte_limit};
  struct job *job = job_make(convert, &self, error);
  if (is_too_large)
    *is_too_large = self.is_too_large;
  return job;
}
