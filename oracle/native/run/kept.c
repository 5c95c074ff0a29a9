// A captured launch may hold pointers that an earlier launch kept, at the addresses that the
// interpreter gave its buffers. They are turned into the host's for as long as the launch runs.
#include "interp/machine/lasting.h"
#include "oracle/native/run/run.h"

#include <string.h>

static bool has_lasting_address(const struct argument *argument) {
  const struct buffer *buffer = argument->kind == PARAMETER_BUFFER ? argument->buffer : NULL;
  return buffer && buffer->address && !buffer->is_shared;
}

// The host's address for a word that points into an argument, or else 0.
static uint64_t host_address_of(const struct launch *launch, uint64_t word) {
  for (size_t i = 0; i < launch->argument_count; i++) {
    if (!has_lasting_address(&launch->arguments[i]))
      continue;
    const struct buffer *buffer = launch->arguments[i].buffer;
    const uint64_t offset = word - lasting_address_of(buffer);
    if (offset <= buffer->size)
      return (uintptr_t)buffer->data + offset;
  }
  return 0;
}

// A packed struct may hold a pointer at any offset.
static void move_in_region(struct native_run *run, const struct region *region) {
  for (uint64_t at = 0; region->space != SPACE_LOCAL && at + sizeof(uint64_t) <= region->size;
       at++) {
    struct kept_pointer kept = {region_bytes(region) + at};
    memcpy(&kept.given, kept.place, sizeof kept.given);
    if (pointer_object(kept.given) < FIRST_LASTING_BUFFER)
      continue;
    kept.moved = host_address_of(run->launch, kept.given);
    if (!kept.moved)
      continue;
    VECTOR_PUSH(run->arena, &run->kept_pointers, kept);
    memcpy(kept.place, &kept.moved, sizeof kept.moved);
  }
}

void kept_pointers_move(struct native_run *run) {
  bool may_have_any = false;
  for (size_t i = 0; i < run->launch->argument_count; i++)
    may_have_any |= has_lasting_address(&run->launch->arguments[i]);
  if (!may_have_any || run->program->address_bits != 64)
    return;
  VECTOR_FOR_EACH (region, &run->regions)
    move_in_region(run, region);
  VECTOR_FOR_EACH (variable, &run->program->variables)
    move_in_region(run, &variable->region);
}

void kept_pointers_restore(const struct native_run *run) {
  VECTOR_FOR_EACH (kept, &run->kept_pointers)
    if (memcmp(kept->place, &kept->moved, sizeof kept->moved) == 0)
      memcpy(kept->place, &kept->given, sizeof kept->given);
}
