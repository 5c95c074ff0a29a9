#include "host/opencl/device_globals.h"

#include "host/opencl/driver.h"

#include <stdlib.h>
#include <string.h>

struct device_global {
  struct device_global *next;
  char *name;
  uint8_t *data;
  size_t size, copies;
  bool has_used_copy;
};

const char *device_global_name(const struct spirv_module *module, spirv_id variable) {
  enum { ACCESS, NAME };
  const struct spirv_decoration *access =
      spirv_decoration(module, variable, SpvDecorationHostAccessINTEL);
  if (!access)
    access = spirv_decoration(module, variable, SpvDecorationDraftHostAccessINTEL);
  return access ? spirv_string_at(&access->operands[NAME]) : NULL;
}

struct device_global_search {
  spirv_id variable;
  bool is_found;
};

static void compare_operand(void *context, struct spirv_instruction instruction,
                            struct spirv_operand operand) {
  struct device_global_search *search = context;
  search->is_found |= spirv_kind_category(operand.kind) == SPIRV_CATEGORY_ID &&
                      instruction.operands[operand.index] == search->variable;
}

bool device_global_is_used(const struct spirv_module *module, spirv_id variable) {
  struct device_global_search search = {variable};
  const struct spirv_range rest = {spirv_definition(module, variable).end, module->all.end};
  SPIRV_FOR_EACH (instruction, module, rest) {
    const bool is_debug_information =
        instruction.opcode == SpvOpExtInst && instruction.offset < module->globals.end;
    if (!search.is_found && !is_debug_information)
      spirv_visit_operands(module, instruction, compare_operand, &search);
  }
  return search.is_found;
}

static void destroy(struct device_global *global) {
  free(global->name);
  free(global->data);
  free(global);
}

static struct device_global *find_or_add(struct device_global **list, const char *name,
                                         const uint8_t *initial, size_t size) {
  for (struct device_global *global = *list; global; global = global->next)
    if (global->size == size && strcmp(global->name, name) == 0)
      return global;
  struct device_global *global = malloc(sizeof *global);
  if (!global)
    return NULL;
  *global = (struct device_global){*list, strdup(name), malloc(size + 1), size};
  if (!global->name || !global->data) {
    destroy(global);
    return NULL;
  }
  memcpy(global->data, initial, size);
  *list = global;
  return global;
}

bool device_globals_attach(struct device_global **list, const struct executable *executable,
                           struct error *error) {
  SPIRV_FOR_EACH (variable, executable->module, executable->module->declarations) {
    size_t size = 0;
    const uint8_t *own = executable_variable(executable, variable.result, &size);
    const char *name = own ? device_global_name(executable->module, variable.result) : NULL;
    if (!name)
      continue;
    const bool is_used = device_global_is_used(executable->module, variable.result);
    driver_lock();
    struct device_global *global = find_or_add(list, name, own, size);
    if (global && !(is_used && global->has_used_copy)) {
      global->has_used_copy |= is_used;
      global->copies++;
      executable_move_variable(executable, variable.result, global->data);
    }
    driver_unlock();
    if (!global)
      return error_out_of_memory(error);
  }
  return true;
}

void device_globals_detach(struct device_global **list, const struct executable *executable) {
  if (!executable->program)
    return;
  driver_lock();
  SPIRV_FOR_EACH (variable, executable->module, executable->module->declarations) {
    size_t size = 0;
    const uint8_t *data = executable_variable(executable, variable.result, &size);
    struct device_global **link = list;
    while (data && *link && (*link)->data != data)
      link = &(*link)->next;
    struct device_global *global = data ? *link : NULL;
    if (global && --global->copies == 0) {
      *link = global->next;
      destroy(global);
    }
  }
  driver_unlock();
}
