#include "interp/machine/objects.h"

#include "interp/ir/local_variable.h"
#include "interp/machine/code.h"
#include "interp/machine/lasting.h"
#include "interp/machine/reachable.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>

enum { GAP_32 = 2 * BUFFER_MARGIN };

// The object numbers from here on stand for lasting addresses.
enum { OBJECT_LIMIT = FIRST_LASTING_BUFFER - 1 - LASTING_RANGE };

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
  *next_address = (object->address + object->size + GAP_32 - 1) / GAP_32 *
                  GAP_32; // for any Alignment decoration
  return *next_address <= UINT32_MAX;
}

uint64_t object_fresh_address_64(const struct object *object) {
  static atomic_uint_fast64_t next_address;
  const uint64_t address = atomic_fetch_add(&next_address, buffer_address_span(object->size));
  return pointer_to_object(OBJECT_LIMIT) +
         (buffer_address_span(0) + address % BUFFER_ADDRESS_LIMIT) * LASTING_SPREAD;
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

// Two arguments that point to different places in one allocation are one object.
static const char *allocation_name(struct run *run, size_t index, const char *name) {
  const struct argument *arguments = run->launch->arguments, *own = &arguments[index];
  for (size_t other = index + 1; own->buffer->is_shared && other < run->launch->argument_count;
       other++)
    if (arguments[other].buffer == own->buffer && arguments[other].offset != own->offset)
      return arena_format(run->arena, "allocation that holds %s", name);
  return name;
}

static uint64_t bind_argument(struct run *run, struct map *known, size_t index) {
  const struct argument *argument = &run->launch->arguments[index];
  const char *name = launch_argument_name(run->launch, run->signature, index);
  if (!name)
    name = arena_format(run->arena, "argument %zu", index);
  switch (argument->kind) {
  case PARAMETER_BUFFER:
    if (!argument->buffer)
      return argument->offset;
    return add_buffer(run, known, argument->buffer, allocation_name(run, index, name)) +
           argument->offset;
  case PARAMETER_LOCAL:
    return add_object(run, object_make(name, SPACE_LOCAL, NULL, argument->size));
  case PARAMETER_SAMPLER: return argument->sampler;
  default: return index + 1;
  }
}

// The bytes that a variable in constant memory stands for; see struct ir_fill.
static uint8_t *original_of(struct run *run, const struct ir_variable *variable) {
  uint64_t offset = 0;
  for (; variable->fill && variable->fill->source; variable = variable->fill->source)
    offset += variable->fill->offset;
  if (!variable->fill)
    return run->objects[variable->object].data + offset;
  const struct argument *argument = &run->launch->arguments[variable->fill->argument];
  uint8_t *bytes = arena_allocate(run->arena, 1, variable->size + 1);
  if (argument->kind == PARAMETER_VALUE && argument->size)
    memcpy(bytes, argument->value, MIN(argument->size, variable->size));
  return bytes + offset;
}

static void bind_variables(struct run *run) {
  uint32_t private_offset = 0;
  for (size_t index = 0; index < run->code->variable_count; index++) {
    const struct ir_variable *variable = run->code->variables[index];
    struct object *object = &run->objects[variable->object];
    uint8_t *data = variable->space == SPACE_CONSTANT ? original_of(run, variable) : NULL;
    *object = object_make(variable->name, variable->space, data, variable->size);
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

// Whether an address is a pointer as it stands.
static bool is_own_pointer(uint64_t address) {
  return pointer_object(address) != 0 && pointer_object(address) < OBJECT_LIMIT;
}

static bool has_lasting_address(const struct run *run, const struct object *object) {
  return object->buffer && object->buffer->address && run->program->may_keep_addresses;
}

static uint64_t address_64(const struct run *run, uint32_t index) {
  const struct object *object = &run->objects[index];
  if (object->buffer && object->buffer->is_shared)
    return object->buffer->address;
  if (index < run->program->object_count)
    return object->address;
  if (object->name && !object->buffer && run->program->may_keep_addresses)
    return object_fresh_address_64(object);
  if (!has_lasting_address(run, object))
    return pointer_to_object(index);
  return lasting_address_of(object->buffer);
}

// Places the buffers whose lasting addresses lie in the lower half, and returns where they end.
static uint64_t place_lasting_32(struct run *run) {
  const uint64_t base = run->program->next_address;
  uint64_t end = base;
  for (uint32_t index = 1; index < run->object_count; index++) {
    struct object *object = &run->objects[index];
    const struct buffer *buffer = object->buffer;
    if (buffer && buffer->is_shared && buffer->address + buffer->size <= INT32_MAX) {
      object->address = buffer->address;
      end = MAX(end, buffer->address + buffer_address_span(buffer->size));
      continue;
    }
    if (!has_lasting_address(run, object))
      continue;
    const uint64_t address = base + object->buffer->address;
    const uint64_t next = address + buffer_address_span(object->size);
    if (next <= INT32_MAX) {
      object->address = address;
      end = MAX(end, next);
    } else {
      findings_add_notice(run->launch->findings, NOTICE_ASSUMED,
                          "that no pointer into '%s' is kept from one launch to another: with "
                          "32-bit addresses only a program's first 2 GiB of buffers stay in place",
                          object->name);
    }
  }
  return end;
}

static void give_addresses(struct run *run) {
  const bool has_64_bits = run->signature->address_bits == 64;
  uint64_t next_address = has_64_bits ? 0 : place_lasting_32(run);
  run->by_address = ARENA_ARRAY(run->arena, uint32_t, run->object_count);
  for (uint32_t index = 1; index < run->object_count; index++) {
    struct object *object = &run->objects[index];
    if (has_64_bits)
      object->address = address_64(run, index);
    else if (object->name && !object->address && !object_place_32(object, &next_address))
      arena_fail(run->arena, "its memory does not fit 32-bit addresses");
    if (object->name && !is_own_pointer(object->address))
      run->by_address[run->by_address_count++] = index;
  }
  qsort_r(run->by_address, run->by_address_count, sizeof(uint32_t), compare_addresses,
          run->objects);
}

static void bind(void *context) {
  struct run *run = context;
  const struct launch *launch = run->launch;
  const size_t own = run->code->object_count + launch->argument_count;
  const reached_buffers shared = reachable_find(run, own < OBJECT_LIMIT ? OBJECT_LIMIT - own : 0);
  const size_t most = own + shared.count;
  if (most > OBJECT_LIMIT)
    arena_fail(run->arena, "it has more than %d buffers and variables", OBJECT_LIMIT);
  run->objects = ARENA_ARRAY(run->arena, struct object, most);
  memcpy(run->objects, run->program->objects, run->program->object_count * sizeof *run->objects);
  run->object_count = run->code->object_count;
  bind_variables(run);

  struct map known = {0};
  uint64_t *arguments = ARENA_ARRAY(run->arena, uint64_t, launch->argument_count);
  for (size_t index = 0; index < launch->argument_count; index++)
    arguments[index] = bind_argument(run, &known, index);
  VECTOR_FOR_EACH (reached, &shared)
    add_buffer(run, &known, reached->buffer, reached->name);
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
  worker->objects = arena_try_copy(arena, run->objects, run->object_count * sizeof *run->objects);
  worker->object_count = run->object_count;
  worker->inputs = arena_try_copy(
      arena, run->inputs, (IR_INPUT_ARGUMENTS + run->code->piece_count) * sizeof *run->inputs);
  for (size_t index = 0; worker->objects && index < run->object_count; index++) {
    struct object *object = &worker->objects[index];
    if (object->space != SPACE_LOCAL)
      continue;
    uint8_t *bytes = arena_try_allocate_aligned(
        arena, run->groups_per_task * object_copy_size(object), OBJECT_ALIGNMENT);
    if (!bytes)
      return false;
    if (run->variant.packing == PACKING_IN_TURN)
      object->copies = bytes;
    else
      object->data = bytes;
  }
  return worker->objects && worker->inputs;
}

uint64_t worker_address_of(const struct worker *worker, uint64_t pointer) {
  const struct object *object = worker_object(worker, pointer);
  return object->name ? object->address + (uint64_t)pointer_offset(pointer) : pointer;
}

uint64_t worker_pointer_at(const struct worker *worker, uint64_t address) {
  const struct run *run = worker->run;
  size_t low = 0, high = is_own_pointer(address) ? 0 : run->by_address_count;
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
    if (address + BUFFER_MARGIN - object->address <= object->size + GAP_32)
      return pointer_to_object(run->by_address[position]) + (address - object->address);
  }
  return address;
}
