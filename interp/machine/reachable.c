#include "interp/machine/reachable.h"

#include "interp/machine/code.h"

#include <sys/param.h>

struct buffer_search {
  const struct run *run;
  reached_buffers found;
  struct map seen;          // buffers
  uint64_t lowest, highest; // of the addresses worth looking up
};

static void note(void *context, struct buffer *buffer, const char *name) {
  struct buffer_search *search = context;
  VECTOR_PUSH(search->run->arena, &search->found, (struct reached_buffer){buffer, name});
}

static void note_once(void *context, struct buffer *buffer, const char *name) {
  struct buffer_search *search = context;
  uint64_t *is_seen = map_slot(search->run->arena, &search->seen, (uintptr_t)buffer);
  if (!*is_seen)
    note(search, buffer, name);
  *is_seen = true;
}

// Takes each word that starts at a multiple of `step` for an address.
static void scan(struct buffer_search *search, const uint8_t *bytes, size_t size, size_t step) {
  struct shared_memory *shared = search->run->launch->shared;
  for (size_t offset = 0; offset + sizeof(uint64_t) <= size; offset += step) {
    uint64_t address;
    memcpy(&address, bytes + offset, sizeof address);
    if (address >= search->lowest && address <= search->highest &&
        !shared->visit_near(shared, address, note_once, search))
      arena_fail(search->run->arena, "out of memory");
  }
}

static void scan_value_arguments(struct buffer_search *search) {
  const struct launch *launch = search->run->launch;
  for (size_t index = 0; index < launch->argument_count; index++)
    if (launch->arguments[index].kind == PARAMETER_VALUE)
      scan(search, launch->arguments[index].value, launch->arguments[index].size, 1);
}

// As a conservative garbage collector marks.
static reached_buffers follow_pointers(const struct run *run, const reached_buffers *all) {
  struct buffer_search search = {run, .lowest = UINT64_MAX};
  VECTOR_FOR_EACH (reached, all) {
    const uint64_t start = reached->buffer->address;
    search.lowest = MIN(search.lowest, start - BUFFER_MARGIN);
    search.highest = MAX(search.highest, start + reached->buffer->size + BUFFER_MARGIN);
  }
  scan_value_arguments(&search);
  for (size_t index = 0; index < run->launch->argument_count; index++) {
    const struct argument *argument = &run->launch->arguments[index];
    if (argument->kind == PARAMETER_BUFFER && argument->buffer)
      scan(&search, argument->buffer->data, argument->buffer->size, sizeof(uint64_t));
  }
  for (size_t index = 1; index < run->program->object_count; index++) {
    const struct object *variable = &run->program->objects[index];
    scan(&search, variable->data, variable->size, sizeof(uint64_t));
  }
  for (size_t index = 0; index < search.found.count; index++) {
    const struct buffer *buffer = search.found.items[index].buffer;
    scan(&search, buffer->data, buffer->size, sizeof(uint64_t));
  }
  findings_add_notice(
      run->launch->findings, NOTICE_ASSUMED,
      "that kernel '%s' uses only allocations whose addresses are in its data as it "
      "starts, since there are too many to give it all",
      run->signature->name);
  return search.found;
}

reached_buffers reachable_find(const struct run *run, size_t room) {
  struct shared_memory *shared = run->launch->shared;
  struct buffer_search search = {run, .lowest = BUFFER_MARGIN, .highest = pointer_to_object(1)};
  if (!shared)
    return search.found;
  if (!run->code->follows_addresses) {
    scan_value_arguments(&search);
    return search.found;
  }
  if (!shared->visit_all(shared, note, &search))
    arena_fail(run->arena, "out of memory");
  return search.found.count <= room ? search.found : follow_pointers(run, &search.found);
}
