#include "oracle/diff/leg.h"

#include "interp/interp.h"

#include <string.h>

struct listing {
  struct arena *arena;
  struct leg *leg;
};

static void list_variables(void *context) {
  struct arena *arena = ((struct listing *)context)->arena;
  struct leg *leg = ((struct listing *)context)->leg;
  SPIRV_FOR_EACH (instruction, leg->module, leg->module->globals) {
    size_t size = 0;
    uint8_t *bytes = interp_variable(leg->interp_program, instruction.result, &size);
    if (!bytes)
      continue;
    VECTOR_PUSH(arena, &leg->variables,
                (struct leg_variable){bytes, arena_copy(arena, bytes, size), size});
    const char *name = spirv_linkage(leg->module, instruction.result, NULL);
    if (name)
      *bytes_map_slot(arena, &leg->export_numbers, name, strlen(name)) = leg->variables.count;
  }
}

static bool load_interpreted(struct arena *arena, struct leg *leg, struct error *error) {
  leg->interp_program = interp_program_create(leg->module, leg->source.name, error);
  if (leg->interp_program &&
      !arena_guard(arena, list_variables, &(struct listing){arena, leg}, error)) {
    interp_program_destroy(leg->interp_program);
    leg->interp_program = NULL;
  }
  return leg->interp_program != NULL;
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
  return leg->native_program || leg->interp_program;
}

const struct signature *leg_signature(const struct leg *leg, const char *name, bool is_lone) {
  const uint64_t number = bytes_map_get(&leg->signature_numbers, name, strlen(name));
  if (number)
    return &leg->signatures[number - 1];
  return is_lone && leg->signature_count == 1 ? leg->signatures : NULL;
}

struct kernel *leg_kernel(struct leg *leg, const struct signature *signature, struct error *error) {
  return leg->is_native ? leg->native->kernel(leg->native_program, signature, error)
                        : interp_kernel(leg->interp_program, signature - leg->signatures, error);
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
}

const uint8_t *leg_export_bytes(const struct leg *leg, struct native_export wanted) {
  if (leg->is_native)
    return leg->native->export_bytes(leg->native_program, wanted);
  const uint64_t number = bytes_map_get(&leg->export_numbers, wanted.name, strlen(wanted.name));
  const struct leg_variable *variable = number ? &leg->variables.items[number - 1] : NULL;
  return variable && variable->size == wanted.size ? variable->bytes : NULL;
}
