#include "oracle/diff/leg.h"

#include "runtime/scheduler/lifetime.h"

#include <string.h>

struct leg_listing {
  struct arena *arena;
  struct leg *leg;
};

static void list_variables(void *context) {
  struct arena *arena = ((struct leg_listing *)context)->arena;
  struct leg *leg = ((struct leg_listing *)context)->leg;
  SPIRV_FOR_EACH (instruction, leg->executable.module, leg->executable.module->globals) {
    size_t size = 0;
    uint8_t *bytes = executable_variable(&leg->executable, instruction.result, &size);
    if (!bytes)
      continue;
    VECTOR_PUSH(arena, &leg->variables,
                (struct leg_variable){bytes, arena_copy(arena, bytes, size), size});
    const char *name = spirv_linkage(leg->executable.module, instruction.result, NULL);
    if (name)
      *bytes_map_slot(arena, &leg->export_numbers, name, strlen(name)) = leg->variables.count;
  }
}

static bool load_interpreted(struct arena *arena, struct leg *leg, struct error *error) {
  leg->is_started = executable_start(&leg->executable, error) &&
                    arena_guard(arena, list_variables, &(struct leg_listing){arena, leg}, error);
  return leg->is_started;
}

bool leg_load(struct arena *arena, struct leg *leg, struct native_options options,
              struct error *error) {
  if (!leg->is_native)
    return load_interpreted(arena, leg, error);
  if (leg->native_program)
    leg->native->destroy(leg->native_program);
  leg->options = options;
  leg->native = native_load(error);
  leg->native_program = leg->native ? leg->native->create(&leg->source, options, error) : NULL;
  return leg->native_program != NULL;
}

bool leg_is_loaded(const struct leg *leg) {
  return leg->native_program || leg->is_started;
}

const struct signature *leg_signature(const struct leg *leg, const char *name, bool is_lone) {
  const uint64_t number = bytes_map_get(&leg->signature_numbers, name, strlen(name));
  if (number)
    return &leg->signatures[number - 1];
  return is_lone && leg->signature_count == 1 ? leg->signatures : NULL;
}

struct kernel *leg_kernel(struct leg *leg, const struct signature *signature, struct error *error) {
  return leg->is_native ? leg->native->kernel(leg->native_program, signature, error)
                        : executable_kernel(&leg->executable, signature - leg->signatures, error);
}

const struct native_facts *leg_facts(const struct leg *leg, size_t launch) {
  return leg->native->facts(leg->kernels[launch]);
}

struct native_probe *leg_probe(const struct leg *leg) {
  return leg->native->probe(leg->native_program);
}

void leg_reset(struct leg *leg, size_t launch_count) {
  for (size_t i = 0; leg->is_native && i < launch_count; i++)
    leg->native->reset(leg->kernels[i]);
  VECTOR_FOR_EACH (variable, &leg->variables)
    memcpy(variable->bytes, variable->initial, variable->size);
  for (size_t i = 0; i < launch_count; i++)
    lifetime_restart(leg->kernels[i]->lifetime);
}

const uint8_t *leg_export_bytes(const struct leg *leg, struct native_export wanted) {
  if (leg->is_native)
    return leg->native->export_bytes(leg->native_program, wanted);
  const uint64_t number = bytes_map_get(&leg->export_numbers, wanted.name, strlen(wanted.name));
  const struct leg_variable *variable = number ? &leg->variables.items[number - 1] : NULL;
  return variable && variable->size == wanted.size ? variable->bytes : NULL;
}
