// Pipes, images and printf: the runtime does the work, once the operands have been checked.
#include "oracle/native/run/run.h"

#include "runtime/library/image.h"
#include "runtime/library/pipe.h"

#include <string.h>

_Static_assert((int)NATIVE_PIPE_WRITE == PIPE_WRITE, "the library's numbers are the runtime's");

#define FAILURE UINT64_MAX

uint32_t call_handle(uint32_t handle) {
  return handle;
}

static const struct argument *argument_for(uint64_t handle, enum parameter_kind kind) {
  struct item *item = item_current();
  const struct launch *launch = item->worker->run->launch;
  if (handle - 1 < launch->argument_count && launch->arguments[handle - 1].kind == kind)
    return &launch->arguments[handle - 1];
  item_report(item, FINDING_INVALID_ACCESS, 0, NULL, "the operand is no %s",
              kind == PARAMETER_PIPE ? "pipe" : "image");
  item_halt(item, TASK_STOPPED);
}

static struct pipe *pipe_for(uint64_t handle) {
  return argument_for(handle, PARAMETER_PIPE)->pipe;
}

static struct pipe_user current_user(void) {
  const struct item *item = item_current();
  const struct native_run *run = item->worker->run;
  return (struct pipe_user){run->launch, run->kernel->kernel.signature, item_place(item, 0),
                            item_global_id(item)};
}

static void *checked_packet(uint64_t end, uint64_t address, uint64_t size) {
  memory_check(address, size, end == PIPE_READ ? ACCESS_WRITE : ACCESS_READ);
  return (void *)(uintptr_t)address;
}

static void note_attempt(uint64_t handle, bool succeeded) {
  if (succeeded)
    item_current()->repeated_polls = 0;
  else
    sync_poll(item_current(), handle);
}

uint64_t call_pipe_move(uint64_t handle, uint64_t end, uint64_t address, uint64_t size,
                        uint64_t blocks) {
  struct item *item = item_current();
  struct pipe *pipe = pipe_for(handle);
  void *packet = checked_packet(end, address, size);
  const struct pipe_user user = current_user();
  enum pipe_result result;
  item->worker->changed = true;
  while ((result = pipe_move(pipe, end, packet, size, &user)) == PIPE_NOT_READY && blocks)
    item_pause(item, PAUSE_BLOCKED);
  note_attempt(handle, result == PIPE_MOVED);
  return result == PIPE_MOVED ? 0 : FAILURE;
}

// `slot` has the reservation in its upper half, and the index in its lower.
uint64_t call_pipe_move_reserved(uint64_t handle, uint64_t end, uint64_t slot, uint64_t address,
                                 uint64_t size) {
  const struct pipe_user user = current_user();
  const enum pipe_result result =
      pipe_move_reserved(pipe_for(handle), end, slot >> 32, (uint32_t)slot,
                         checked_packet(end, address, size), size, &user);
  return result == PIPE_MOVED ? 0 : FAILURE;
}

// For a group, the last work-item to arrive reserves.
uint64_t call_pipe_reserve(uint64_t handle, uint64_t end, uint64_t count, uint64_t scope) {
  struct item *item = item_current();
  const struct pipe_user user = current_user();
  if (scope == NATIVE_WORK_ITEM) {
    const uint32_t reservation = pipe_reserve(pipe_for(handle), end, count, &user);
    note_attempt(handle, pipe_reservation_is_valid(reservation));
    return reservation;
  }
  uint64_t *shared =
      &item->worker->items[sync_group_of(item, scope).first].published[scope == NATIVE_SUB_GROUP];
  if (sync_arrive(item, scope))
    *shared = pipe_reserve(pipe_for(handle), end, count, &user);
  item_suspend(item);
  return *shared;
}

uint64_t call_pipe_commit(uint64_t handle, uint64_t end, uint64_t reservation, uint64_t scope) {
  struct item *item = item_current();
  const struct pipe_user user = current_user();
  if (scope == NATIVE_WORK_ITEM || sync_arrive(item, scope))
    pipe_commit(pipe_for(handle), end, reservation, &user);
  if (scope != NATIVE_WORK_ITEM)
    item_suspend(item);
  return 0;
}

uint64_t call_pipe_query(uint64_t handle, uint64_t wants_capacity) {
  struct pipe *pipe = pipe_for(handle);
  if (wants_capacity)
    return pipe_capacity(pipe);
  const size_t count = pipe_count(pipe);
  sync_poll(item_current(), handle << 32 | count);
  return count;
}

// The coordinates and texels that follow are variables of the library.

static const struct image *image_for(uint64_t handle) {
  return argument_for(handle % (1U << SAMPLED_IMAGE_SHIFT), PARAMETER_IMAGE)->image;
}

union coordinates {
  int32_t integer[3];
  float real[3];
};

static union coordinates coordinates_at(const struct image *image, uint64_t address) {
  union coordinates coordinates = {0};
  const struct region *variable = memory_find(item_current(), address);
  const size_t size = image_coordinate_count(image->shape) * sizeof(int32_t);
  memcpy(&coordinates, (void *)(uintptr_t)address, size < variable->size ? size : variable->size);
  return coordinates;
}

static uint64_t require_inside(uint64_t handle, bool is_inside) {
  struct item *item = item_current();
  const struct native_run *run = item->worker->run;
  if (is_inside)
    return 0;
  item_report(item, FINDING_OUT_OF_BOUNDS, 0,
              launch_argument_name(run->launch, run->kernel->kernel.signature,
                                   handle % (1U << SAMPLED_IMAGE_SHIFT) - 1),
              "the coordinates are outside the image");
  item_halt(item, TASK_STOPPED);
}

uint64_t call_image_read(uint64_t handle, uint64_t coordinates, uint64_t texel) {
  const struct image *image = image_for(handle);
  const union coordinates at = coordinates_at(image, coordinates);
  return require_inside(handle, image_read(image, at.integer, (union texel *)(uintptr_t)texel));
}

uint64_t call_image_sample(uint64_t handle, uint64_t sampler, uint64_t are_real,
                           uint64_t coordinates, uint64_t texel) {
  const struct image *image = image_for(handle);
  const union coordinates at = coordinates_at(image, coordinates);
  if (sampler >> SAMPLED_IMAGE_SHIFT) // it is a sampled image
    sampler >>= SAMPLED_IMAGE_SHIFT;
  union texel *result = (union texel *)(uintptr_t)texel;
  return require_inside(handle, are_real
                                    ? image_sample(image, sampler, at.real, result)
                                    : image_sample_integer(image, sampler, at.integer, result));
}

uint64_t call_image_write(uint64_t handle, uint64_t coordinates, uint64_t texel) {
  const struct image *image = image_for(handle);
  const union coordinates at = coordinates_at(image, coordinates);
  return require_inside(handle, image_write(image, at.integer, (union texel *)(uintptr_t)texel));
}

uint64_t call_image_query(uint64_t handle, uint64_t query) {
  const struct image *image = image_for(handle);
  const size_t answers[] = {[IMAGE_QUERY_WIDTH] = image->width,
                            [IMAGE_QUERY_HEIGHT] = image->height,
                            [IMAGE_QUERY_DEPTH] = image->depth,
                            [IMAGE_QUERY_LAYERS] = image->layers,
                            [IMAGE_QUERY_ORDER] = image->format.order,
                            [IMAGE_QUERY_TYPE] = image->format.type,
                            [IMAGE_QUERY_EXTENT] = image->width,
                            image->shape == IMAGE_1D_ARRAY ? image->layers : image->height,
                            image->shape == IMAGE_3D ? image->depth : image->layers};
  return answers[query];
}

// One lane of the next printf's arguments.
uint64_t call_print_argument(uint64_t form, uint64_t lane, uint64_t bits) {
  struct item *item = item_current();
  struct native_run *run = item->worker->run;
  const struct print_argument first = {.element_size = form / PRINT_FORM_SIZE,
                                       .is_float = form & PRINT_FORM_REAL,
                                       .string = form & PRINT_FORM_POINTER ? "" : NULL};
  if (lane == 0 && !VECTOR_TRY_PUSH(run->arena, &run->print_arguments, first)) {
    error_out_of_memory(&item->worker->error);
    item_halt(item, TASK_FAILED);
  }
  struct print_argument *argument = &run->print_arguments.items[run->print_arguments.count - 1];
  if (lane < COUNT_OF(argument->elements))
    argument->elements[argument->count++] = bits;
  return 0;
}

static const char *checked_string(uint64_t address) {
  const struct region *region = memory_find(item_current(), address);
  const char *string = (const char *)(uintptr_t)address;
  const size_t length = region ? strnlen(string, region->start + region->size - address) : 0;
  memory_check(address, length + 1, ACCESS_READ);
  return string;
}

uint64_t call_print(uint64_t format_address) {
  const struct item *item = item_current();
  struct native_run *run = item->worker->run;
  const char *format = checked_string(format_address);
  const size_t count = run->print_arguments.count;
  run->print_arguments.count = 0;
  for (size_t i = 0; i < count; i++) {
    struct print_argument *argument = &run->print_arguments.items[i];
    const bool is_string = argument->elements[0] && print_takes_string(format, i);
    run->program->probe.used_open_value |= argument->string && !is_string; // an address
    argument->string = is_string ? checked_string(argument->elements[0]) : NULL;
  }
  const enum print_result result = print_buffer_add(run->launch->prints, item_global_id(item),
                                                    format, run->print_arguments.items, count);
  return result == PRINT_DONE ? 0 : -1;
}
