#include "interp/run/objects.h"

#include "interp/code/code.h"
#include "interp/program.h"

#include <stdlib.h>

enum { GAP_32 = 1 << 16 };

struct object object_make(const char *name, enum memory_space space, uint8_t *data, uint64_t size) {
  const unsigned own = 1U << space | 1U << SPACE_GENERIC;
  const unsigned buffers = 1U << SPACE_GLOBAL | 1U << SPACE_CONSTANT;
  return (struct object){
      .data = data,
      .size = size,
      .readable = (uint8_t)(own & buffers ? own | buffers : own),
      .writable = (uint8_t)(space == SPACE_CONSTANT ? 0 : own),
      .space = space,
      .name = name,
  };
}

bool object_place_32(struct object *object, uint64_t *next_address) {
  object->address = *next_address + GAP_32;
  *next_address =
      (object->address + object->size + GAP_32 - 1) / OBJECT_ALIGNMENT * OBJECT_ALIGNMENT;
  return *next_address <= UINT32_MAX;
}

static uint64_t add_object(struct run *run, struct object object) {
  run->objects[run->object_count] = object;
  return pointer_to_object(run->object_count++);
}

// A buffer that is passed twice is one object, so that pointers into it compare as they should.
static uint64_t add_buffer(struct run *run, struct map *known, struct buffer *buffer,
                           const char *name) {
  uint64_t *pointer = map_slot(run->arena, known, (uintptr_t)buffer);
  if (!*pointer) {
    // An object with no data would be taken for private memory.
    uint8_t *data = buffer->data ? buffer->data : arena_allocate(run->arena, 1, 1);
    struct object object = object_make(name, SPACE_GLOBAL, data, buffer->size);
    object.buffer = buffer;
    if (!(buffer->access & ACCESS_READ) || buffer->mapped_count)
      object.readable = 0;
    if (!(buffer->access & ACCESS_WRITE) || buffer->mapped_count)
      object.writable = 0;
    *pointer = add_object(run, object);
  }
  return *pointer;
}

static uint64_t bind_argument(struct run *run, struct map *known, size_t index) {
  const struct argument *argument = &run->launch->arguments[index];
  const char *name = launch_argument_name(run->launch, run->signature, index);
  if (!name)
    name = arena_format(run->arena, "argument %zu", index);
  switch (argument->kind) {
  case PARAMETER_BUFFER:
    return argument->buffer ? add_buffer(run, known, argument->buffer, name) + argument->offset : 0;
  case PARAMETER_LOCAL:
    return add_object(run, object_make(name, SPACE_LOCAL, NULL, argument->size));
  case PARAMETER_SAMPLER: return argument->sampler;
  default: return index + 1;
  }
}

static void bind_variables(struct run *run) {
  uint32_t private_offset = 0;
  for (size_t index = 0; index < run->code->variable_count; index++) {
    const struct ir_variable *variable = run->code->variables[index];
    struct object *object = &run->objects[variable->object];
    *object = object_make(variable->name, variable->space, NULL, variable->size);
    object->variable = variable;
    if (variable->space == SPACE_PRIVATE) {
      object->private_offset = private_offset;
      private_offset += (uint32_t)variable_room(variable);
    }
  }
}

static void bind_inputs(struct run *run, const uint64_t *arguments) {
  const struct range *range = &run->launch->range;
  uint64_t *inputs = run->inputs;
  for (unsigned dimension = 0; dimension < 3; dimension++) {
    inputs[IR_INPUT_ENQUEUED_LOCAL_SIZE + dimension] = range->local[dimension];
    inputs[IR_INPUT_GLOBAL_SIZE + dimension] = range->global[dimension];
    inputs[IR_INPUT_GLOBAL_OFFSET + dimension] = range->offset[dimension];
    inputs[IR_INPUT_GROUP_COUNT + dimension] = range_groups_in(range, dimension);
  }
  inputs[IR_INPUT_DIMENSIONS] = range->dimensions;
  inputs[IR_INPUT_SUB_GROUP_SIZE] = run->sub_group_size;
  for (size_t index = 0; index < run->code->piece_count; index++) {
    const struct argument_piece *piece = &run->code->pieces[index];
    const struct argument *argument = &run->launch->arguments[piece->argument];
    uint64_t *input = &inputs[IR_INPUT_ARGUMENTS + index];
    if (!piece->size)
      *input = arguments[piece->argument];
    else if (argument->kind == PARAMETER_VALUE && piece->offset + piece->size <= argument->size)
      memcpy(input, (const uint8_t *)argument->value + piece->offset, piece->size);
  }
}

static int compare_addresses(const void *a, const void *b, void *objects) {
  const uint64_t left = ((const struct object *)objects)[*(const uint32_t *)a].address;
  const uint64_t right = ((const struct object *)objects)[*(const uint32_t *)b].address;
  return (left > right) - (left < right);
}

static void give_addresses(struct run *run) {
  uint64_t next_address = run->program->next_address;
  run->by_address = ARENA_ARRAY(run->arena, uint32_t, run->object_count);
  for (uint32_t index = 1; index < run->object_count; index++) {
    struct object *object = &run->objects[index];
    if (run->signature->address_bits == 64)
      object->address = object->buffer && object->buffer->is_shared ? (uintptr_t)object->data
                                                                    : pointer_to_object(index);
    else if (object->name && !object->address && !object_place_32(object, &next_address))
      arena_fail(run->arena, "its memory does not fit 32-bit addresses");
    if (object->name && !pointer_object(object->address))
      run->by_address[run->by_address_count++] = index;
  }
  qsort_r(run->by_address, run->by_address_count, sizeof(uint32_t), compare_addresses,
          run->objects);
}

static void bind(void *context) {
  struct run *run = context;
  const struct launch *launch = run->launch;
  const size_t most =
      run->code->object_count + launch->argument_count + launch->shared_buffer_count;
  if (most > POINTER_OBJECT_LIMIT)
    arena_fail(run->arena, "it has more than %d buffers and variables", POINTER_OBJECT_LIMIT);
  run->objects = ARENA_ARRAY(run->arena, struct object, most);
  memcpy(run->objects, run->program->objects, run->program->object_count * sizeof *run->objects);
  run->object_count = run->code->object_count;
  bind_variables(run);

  struct map known = {0};
  uint64_t *arguments = ARENA_ARRAY(run->arena, uint64_t, launch->argument_count);
  for (size_t index = 0; index < launch->argument_count; index++)
    arguments[index] = bind_argument(run, &known, index);
  for (size_t index = 0; index < launch->shared_buffer_count; index++)
    add_buffer(run, &known, launch->shared_buffers[index], "shared virtual memory");
  give_addresses(run);
  run->inputs = ARENA_ARRAY(run->arena, uint64_t, IR_INPUT_ARGUMENTS + run->code->piece_count);
  bind_inputs(run, arguments);
}

bool objects_bind(struct run *run, struct error *error) {
  return arena_guard(run->arena, bind, run, error) ||
         error_prefix(error, "kernel %s", run->signature->name);
}

bool objects_copy(struct worker *worker, struct arena *arena) {
  const struct run *run = worker->run;
  worker->objects = arena_copy(arena, run->objects, run->object_count * sizeof *run->objects);
  worker->object_count = run->object_count;
  worker->inputs = arena_copy(arena, run->inputs,
                              (IR_INPUT_ARGUMENTS + run->code->piece_count) * sizeof *run->inputs);
  for (size_t index = 0; worker->objects && index < run->object_count; index++) {
    struct object *object = &worker->objects[index];
    if (object->space != SPACE_LOCAL)
      continue;
    uint8_t *bytes = arena_allocate_aligned(arena, run->groups_per_task * object_copy_size(object),
                                            OBJECT_ALIGNMENT);
    if (!bytes)
      return false;
    *(run->variant.packing == PACKING_IN_TURN ? &object->copies : &object->data) = bytes;
  }
  return worker->objects && worker->inputs;
}

uint64_t worker_address_of(const struct worker *worker, uint64_t pointer) {
  const struct object *object = worker_object(worker, pointer);
  return object->name ? object->address + (uint64_t)pointer_offset(pointer) : pointer;
}

uint64_t worker_pointer_at(const struct worker *worker, uint64_t address) {
  const struct run *run = worker->run;
  size_t low = 0, high = pointer_object(address) ? 0 : run->by_address_count;
  const size_t count = high;
  while (low < high) { // to the first object that starts after the address
    const size_t middle = (low + high) / 2;
    if (run->objects[run->by_address[middle]].address <= address)
      low = middle + 1;
    else
      high = middle;
  }
  for (size_t position = low ? low - 1 : 0; position <= low && position < count; position++) {
    const struct object *object = &run->objects[run->by_address[position]];
    if (address + GAP_32 / 2 - object->address <= object->size + GAP_32)
      return pointer_to_object(run->by_address[position]) + (address - object->address);
  }
  return address;
}
