#include "runner/job/reached.h"

#include "base/map.h"
#include "runtime/scheduler/lifetime.h"

#include <string.h>
#include <sys/param.h>

struct reached_span {
  const uint8_t *bytes;
  size_t size;
};

struct reached_search {
  struct arena *arena;
  struct shared_memory *shared; // or NULL
  struct reached found;
  struct map seen; // buffers
  VECTOR(struct reached_span) unscanned;
  uint64_t lowest_shared, highest_shared, lowest_variable, highest_variable;
};

static void list_variable(void *context, const struct program_variable *variable) {
  struct reached_search *search = context;
  struct reached_variable listed = {*variable};
  listed.variable.name = arena_string(search->arena, variable->name);
  VECTOR_PUSH(search->arena, &search->found.variables, listed);
  if (!variable->address)
    return;
  search->lowest_variable = MIN(search->lowest_variable, variable->address);
  search->highest_variable = MAX(search->highest_variable, variable->address + variable->size);
}

static void need(struct reached_search *search, struct reached_variable *listed) {
  if (listed->is_needed)
    return;
  listed->is_needed = true;
  VECTOR_PUSH(search->arena, &search->unscanned,
              (struct reached_span){listed->variable.data, listed->variable.size});
}

// Before the initializers have run, the variables hold nothing that a replay will not make itself.
static void need_writable(struct reached_search *search, const struct kernel *kernel) {
  if (kernel->lifetime && kernel->lifetime->stage == LIFETIME_NEW)
    return;
  VECTOR_FOR_EACH (listed, &search->found.variables)
    if (!listed->variable.is_constant && listed->variable.size)
      need(search, listed);
}

static void widen_bounds(void *context, struct buffer *buffer, const char *name) {
  struct reached_search *search = context;
  (void)name;
  search->lowest_shared = MIN(search->lowest_shared, buffer->address - BUFFER_MARGIN);
  search->highest_shared =
      MAX(search->highest_shared, buffer->address + buffer->size + BUFFER_MARGIN);
}

static void note_buffer(void *context, struct buffer *buffer, const char *name) {
  struct reached_search *search = context;
  (void)name;
  uint64_t *is_seen = map_slot(search->arena, &search->seen, (uintptr_t)buffer);
  if (*is_seen)
    return;
  *is_seen = true;
  VECTOR_PUSH(search->arena, &search->found.buffers, buffer);
  VECTOR_PUSH(search->arena, &search->unscanned, (struct reached_span){buffer->data, buffer->size});
}

static void follow(struct reached_search *search, uint64_t address) {
  if (address >= search->lowest_shared && address <= search->highest_shared &&
      !search->shared->visit_near(search->shared, address, note_buffer, search))
    arena_fail(search->arena, "out of memory");
  if (address < search->lowest_variable || address > search->highest_variable)
    return;
  VECTOR_FOR_EACH (listed, &search->found.variables)
    if (listed->variable.size && address - listed->variable.address <= listed->variable.size)
      need(search, listed);
}

// A packed struct may hold a pointer at any offset.
static void scan(struct reached_search *search, struct reached_span span) {
  for (size_t at = 0; at + sizeof(uint64_t) <= span.size; at++) {
    uint64_t address;
    memcpy(&address, span.bytes + at, sizeof address);
    follow(search, address);
  }
}

static void add_argument(struct reached_search *search, const struct argument *argument) {
  const struct buffer *buffer = argument->kind == PARAMETER_BUFFER ? argument->buffer : NULL;
  if (argument->kind == PARAMETER_VALUE)
    VECTOR_PUSH(search->arena, &search->unscanned,
                (struct reached_span){argument->value, argument->size});
  else if (buffer)
    VECTOR_PUSH(search->arena, &search->unscanned,
                (struct reached_span){buffer->data, buffer->size});
  if (buffer && buffer->is_shared) // it may be a view of a larger allocation
    follow(search, buffer->address);
}

struct reached reached_find(struct arena *arena, struct kernel *kernel,
                            const struct launch *launch) {
  struct reached_search search = {arena, launch->shared, .lowest_shared = UINT64_MAX,
                                  .lowest_variable = UINT64_MAX};
  kernel->engine->visit_variables(kernel, list_variable, &search);
  need_writable(&search, kernel);
  if (search.shared && !search.shared->visit_all(search.shared, widen_bounds, &search))
    arena_fail(arena, "out of memory");
  if (!search.highest_shared && !search.highest_variable)
    return search.found;
  for (size_t i = 0; i < launch->argument_count; i++)
    add_argument(&search, &launch->arguments[i]);
  for (size_t i = 0; i < search.unscanned.count; i++)
    scan(&search, search.unscanned.items[i]);
  return search.found;
}
