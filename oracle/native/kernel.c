// Joins a compiled entry with its signature, and sums up what its functions do.
#include "oracle/native/program.h"

#include <string.h>

struct opening {
  struct native_program *program;
  const struct signature *signature;
  struct native_kernel *kernel;
};

static const struct entry *find_entry(const struct native_program *program, const char *name) {
  const uint64_t number = bytes_map_get(&program->entry_numbers, name, strlen(name));
  if (!number)
    arena_fail(program->arena, "%s: there is no kernel %s", program->file, name);
  return &program->entries.items[number - 1];
}

static void check_parameters(const struct native_program *program, const struct entry *entry,
                             const struct signature *signature) {
  if (entry->parameter_count != signature->parameter_count)
    arena_fail(program->arena, "%s: kernel %s has %zu parameters, and %zu in SPIR-V", program->file,
               entry->name, entry->parameter_count, signature->parameter_count);
  for (size_t i = 0; i < entry->parameter_count; i++) {
    const struct parameter *parameter = &signature->parameters[i];
    const bool fits = parameter->kind == PARAMETER_VALUE
                          ? !entry->slots[i].is_pointer
                          : entry->slots[i].is_pointer || parameter->kind == PARAMETER_SAMPLER;
    if (!fits)
      arena_fail(program->arena, "%s: parameter %zu of kernel %s has another type in SPIR-V",
                 program->file, i, entry->name);
  }
}

static void list_functions(struct arena *arena, struct native_kernel *kernel) {
  struct map listed = {0};
  VECTOR_PUSH(arena, &kernel->functions, kernel->entry->notes);
  *map_slot(arena, &listed, (uintptr_t)kernel->entry->notes) = true;
  for (size_t i = 0; i < kernel->functions.count; i++) {
    const struct function_notes *notes = kernel->functions.items[i];
    if (notes->refusal)
      arena_fail(arena, "%s", notes->refusal);
    VECTOR_FOR_EACH (callee, &notes->callees) {
      if (!(*map_slot(arena, &listed, (uintptr_t)*callee))++)
        VECTOR_PUSH(arena, &kernel->functions, *callee);
    }
  }
}

static void sum_memory(struct arena *arena, struct native_kernel *kernel) {
  struct map listed = {0};
  VECTOR_FOR_EACH (notes, &kernel->functions) {
    kernel->kernel.private_bytes += (*notes)->private_bytes;
    VECTOR_FOR_EACH (index, &(*notes)->variables) {
      if (!(*map_slot(arena, &listed, *index))++)
        VECTOR_PUSH(arena, &kernel->variables, &kernel->program->variables.items[*index]);
    }
  }
  VECTOR(struct native_export) exports = {0};
  VECTOR_FOR_EACH (variable, &kernel->variables) {
    const struct region *region = &(*variable)->region;
    if (region->space == SPACE_LOCAL)
      kernel->kernel.local_bytes += region->size;
    if ((*variable)->is_export)
      VECTOR_PUSH(arena, &exports, (struct native_export){region->name, region->size});
    else if (region->space == SPACE_GLOBAL && region->access & ACCESS_WRITE)
      kernel->facts.hidden_variable = region->name;
  }
  kernel->facts.exports = exports.items;
  kernel->facts.export_count = exports.count;
}

#define APPEND_ALL(arena, to, from)                                                                \
  VECTOR_FOR_EACH (item, from)                                                                     \
  VECTOR_PUSH(arena, to, *item)

static void sum_facts(struct arena *arena, struct native_kernel *kernel) {
  struct native_facts *facts = &kernel->facts;
  struct function_notes all = {0};
  facts->dimensions = 1;
  VECTOR_FOR_EACH (function, &kernel->functions) {
    const struct function_notes *notes = *function;
    APPEND_ALL(arena, &all.integers, &notes->integers);
    APPEND_ALL(arena, &all.reals, &notes->reals);
    APPEND_ALL(arena, &all.operations, &notes->operations);
    if (notes->dimensions > facts->dimensions)
      facts->dimensions = notes->dimensions;
    for (size_t end = 0; end < COUNT_OF(facts->packet_sizes); end++)
      if (notes->packet_sizes[end])
        facts->packet_sizes[end] = notes->packet_sizes[end];
    facts->reads_local_id |= notes->reads_local_id;
    facts->reads_global_id |= notes->reads_global_id;
    facts->has_collectives |= notes->has_collectives;
    facts->exposes_addresses |= notes->exposes_addresses;
    facts->block_count += notes->block_count;
  }
  facts->integers = all.integers.items;
  facts->integer_count = all.integers.count;
  facts->reals = all.reals.items;
  facts->real_count = all.reals.count;
  const char *name = kernel->entry->name;
  facts->outline =
      (struct outline *)(uintptr_t)bytes_map_get(&kernel->program->outlines, name, strlen(name));
  facts->operations = all.operations.items;
  facts->operation_count = all.operations.count;
  facts->buffer_locations = kernel->entry->buffer_locations;
}

static struct native_kernel *make_kernel(struct native_program *program,
                                         const struct signature *signature) {
  struct native_kernel *kernel = ARENA_NEW(program->arena, struct native_kernel);
  kernel->kernel = (struct kernel){&native_engine, signature};
  kernel->program = program;
  kernel->entry = find_entry(program, signature->name);
  check_parameters(program, kernel->entry, signature);
  list_functions(program->arena, kernel);
  sum_memory(program->arena, kernel);
  sum_facts(program->arena, kernel);
  kernel->covered = ARENA_ARRAY(program->arena, uint8_t, kernel->facts.block_count + 1);
  return kernel;
}

// NULL if the module has none.
static struct kernel *make_joined_kernel(struct native_program *program, const char *name) {
  if (!bytes_map_get(&program->entry_numbers, name, strlen(name)))
    return NULL;
  struct signature *signature = ARENA_NEW(program->arena, struct signature);
  *signature = (struct signature){.name = name, .address_bits = program->address_bits};
  return &make_kernel(program, signature)->kernel;
}

static void open_kernel(void *context) {
  struct opening *opening = context;
  struct native_program *program = opening->program;
  struct lifetime *lifetime = &program->lifetime;
  if (!lifetime->initializers)
    lifetime->initializers = make_joined_kernel(program, LIFETIME_INITIALIZERS);
  if (!lifetime->finalizers)
    lifetime->finalizers = make_joined_kernel(program, LIFETIME_FINALIZERS);
  opening->kernel = make_kernel(program, opening->signature);
  opening->kernel->kernel.lifetime = program->joined_kernel_count ? lifetime : NULL;
}

struct kernel *kernel_open(struct native_program *program, const struct signature *signature,
                           struct error *error) {
  struct opening opening = {program, signature};
  return arena_guard(program->arena, open_kernel, &opening, error) ? &opening.kernel->kernel : NULL;
}

const struct native_facts *kernel_facts(const struct kernel *kernel) {
  return &((const struct native_kernel *)kernel)->facts;
}

unsigned kernel_cover_blocks(struct kernel *kernel) {
  const struct native_kernel *native = (struct native_kernel *)kernel;
  uint8_t *covered = native->covered;
  unsigned count = 0;
  VECTOR_FOR_EACH (notes, &native->functions) {
    for (size_t i = 0; i < (*notes)->block_count; i++)
      count += *covered++ |= native->program->coverage[(*notes)->first_block + i];
  }
  return count;
}

void variable_reset(const struct variable *variable, uint8_t fill) {
  if (variable->initial)
    memcpy(region_bytes(&variable->region), variable->initial, variable->region.size);
  else
    memset(region_bytes(&variable->region), fill, variable->region.size);
}

void kernel_reset(struct kernel *kernel) {
  const struct native_kernel *native = (struct native_kernel *)kernel;
  struct native_program *program = native->program;
  VECTOR_FOR_EACH (variable, &native->variables)
    variable_reset(*variable, program->probe.choices.fill);
  // The initializers run again, and may use any variable. An export is compared even where this
  // form of the kernel does not use it.
  VECTOR_FOR_EACH (variable, &program->variables) {
    if (kernel->lifetime || variable->is_export)
      variable_reset(variable, program->probe.choices.fill);
  }
  VECTOR_FOR_EACH (notes, &native->functions)
    memset(program->coverage + (*notes)->first_block, 0, (*notes)->block_count);
  program->probe.writer = NULL;
  program->probe.undefined = NULL;
  program->probe.used_open_value = false;
  program->probe.broke_promise = false;
  program->probe.frozen_kinds = 0;
  program->probe.inexact_results = program->probe.steps = 0;
}
