#include "runner/variables.h"

#include "base/map.h"
#include "base/vector.h"

#include <string.h>

struct bound_variable {
  const struct run_object *object;
  uint8_t *data; // NULL until it is found
  uint64_t address;
};

struct bound_variables {
  struct arena *arena;
  const struct run_request *request;
  VECTOR(struct bound_variable) list;
  struct bytes_map numbers; // from names, to positions in the list plus one
};

static void find(void *context, const struct program_variable *variable) {
  struct bound_variables *self = context;
  const uint64_t number = bytes_map_get(&self->numbers, variable->name, strlen(variable->name));
  if (!number)
    return;
  struct bound_variable *bound = &self->list.items[number - 1];
  if (variable->size != bound->object->size)
    arena_fail(self->arena, "the variable '%s' has %zu bytes, not %zu", variable->name,
               variable->size, bound->object->size);
  bound->data = variable->data;
  bound->address = variable->address;
}

struct bound_variables *variables_bind(struct arena *arena, const struct run_request *request) {
  struct bound_variables self = {arena, request};
  for (size_t i = 0; request->launch_count && i < request->object_count; i++) {
    const char *name = request->objects[i].variable;
    if (!name)
      continue;
    VECTOR_PUSH(arena, &self.list, (struct bound_variable){&request->objects[i]});
    uint64_t *number = bytes_map_slot(arena, &self.numbers, name, strlen(name));
    if (*number)
      arena_fail(arena, "two objects stand for the variable '%s'", name);
    *number = self.list.count;
  }
  if (!self.list.count)
    return NULL;
  struct kernel *kernel = request->launches[0].kernel;
  kernel->engine->visit_variables(kernel, find, &self);
  VECTOR_FOR_EACH (bound, &self.list)
    if (!bound->data)
      arena_fail(arena, "the program has no variable '%s'", bound->object->variable);
  return arena_copy(arena, &self, sizeof self);
}

static uint64_t moved(const struct bound_variables *self, uint64_t word, bool goes_back) {
  VECTOR_FOR_EACH (bound, &self->list) {
    const uint64_t from = goes_back ? bound->address : bound->object->address;
    const uint64_t to = goes_back ? bound->object->address : bound->address;
    if (from && to && word - from <= bound->object->size)
      return word - from + to;
  }
  return word;
}

static void move_pointers(const struct bound_variables *self, bool goes_back) {
  bool has_addresses = false;
  VECTOR_FOR_EACH (bound, &self->list)
    has_addresses |= bound->object->address != 0;
  for (size_t i = 0; has_addresses && i < self->request->object_count; i++) {
    const struct run_object *object = &self->request->objects[i];
    if (!object->data || object->parent || object->kind == PARAMETER_PIPE)
      continue;
    uint8_t *bytes = object->data;
    for (size_t at = 0; at + sizeof(uint64_t) <= object->size; at += sizeof(uint64_t)) {
      uint64_t word;
      memcpy(&word, bytes + at, sizeof word);
      word = moved(self, word, goes_back);
      memcpy(bytes + at, &word, sizeof word);
    }
  }
}

void variables_load(const struct bound_variables *variables) {
  move_pointers(variables, false);
  VECTOR_FOR_EACH (bound, &variables->list)
    memcpy(bound->data, bound->object->data, bound->object->size);
}

void variables_save(const struct bound_variables *variables) {
  VECTOR_FOR_EACH (bound, &variables->list)
    memcpy(bound->object->data, bound->data, bound->object->size);
  move_pointers(variables, true);
}
