// Which variables can be named from where, and their values.
#include "debugger/values/value.h"

#include <stdio.h>
#include <string.h>

enum { LOCAL_ARGUMENT = 7, GLOBAL_STORAGE = 7 };

static const struct source_type *declared_type(const struct debug_view *view,
                                               struct spirv_debug variable) {
  return source_type_of(&view->symbols->types, spirv_debug_id(variable, SYMBOL_TYPE));
}

// Clang describes a pipe as its packet, and an image or a sampler as a pointer.
static const struct source_type *type_of(const struct debug_view *view,
                                         const struct probe_variable *variable) {
  enum { RESULT = 1 };
  struct source_types *types = &view->symbols->types;
  const struct spirv_debug entity = spirv_debug_find(types->module, variable->id);
  const SpvOp storage = spirv_opcode_of(types->module, variable->storage);
  if (!entity.id || storage == SpvOpTypeImage || storage == SpvOpTypeSampler)
    return source_type_of(types, variable->storage);
  if (entity.number == SPIRV_DEBUG(DebugFunction)) {
    const struct source_type *result =
        source_type_of(types, spirv_debug_id(spirv_debug_operand(entity, SYMBOL_TYPE), RESULT));
    return result->size ? result : source_type_of(types, variable->storage);
  }
  return storage == SpvOpTypePipe
             ? source_sequence(types, SOURCE_PIPE, declared_type(view, entity), 0)
             : declared_type(view, entity);
}

struct value scope_value_of(const struct debug_view *view, const struct probe_variable *variable) {
  const struct probe_location location = probe_locate(view->probed, view->item, variable);
  const struct source_type *type = type_of(view, variable);
  if (location.pointer && variable->is_indirect) {
    const struct value pointer =
        value_in_memory(source_pointer_to(&view->symbols->types, type), location.pointer);
    return value_referent(view, value_element(view, &pointer, 0));
  }
  if (location.pointer) {
    struct value value = value_in_memory(type, location.pointer);
    value.is_fixed = variable->memory != NULL;
    return value_referent(view, value);
  }
  struct value value = value_of_bytes(type, location.bytes, location.size);
  for (size_t index = 0; index < location.size; index++)
    if (!location.is_known[index])
      value.known[index / 64] &= ~((uint64_t)1 << index % 64);
  return value_referent(view, value);
}

// What has no debug information goes by its OpName, or by its id. With lines the user reads the
// source, so a variable loses what clang has added to its name, as in "count.addr.i".
static const char *spirv_name_of(const struct debug_view *view, spirv_id id) {
  struct symbols *symbols = view->symbols;
  const char *name = spirv_name(symbols->module, id);
  const bool is_local =
      spirv_definition(symbols->module, id).offset >= symbols->module->globals.end;
  uint64_t *kept = map_slot(symbols->arena, &symbols->id_names, id);
  if (*kept)
    return (const char *)(uintptr_t)*kept;
  if (!name || !*name)
    name = arena_format(symbols->arena, "%%%u", id);
  else if (symbols->lines.count && is_local && *name != '.')
    name = arena_copy(symbols->arena, name, strcspn(name, "."));
  *kept = (uintptr_t)name;
  return name;
}

// A walk over variables. With a name, it makes the value of no other.
struct scope_walk {
  const struct debug_view *view;
  const char *name;
  scope_visitor *visit;
  void *context;
  bool skips_new; // the variables that the current line declares
};

static bool is_wanted(const struct scope_walk *walk, const char *name) {
  return walk->name ? strcmp(walk->name, name) == 0 : *name != 0;
}

static bool is_wanted_id(const struct scope_walk *walk, spirv_id id) {
  char number[16];
  snprintf(number, sizeof number, "%%%u", id);
  return is_wanted(walk, spirv_name_of(walk->view, id)) || is_wanted(walk, number);
}

static bool visit_global(const struct scope_walk *walk, spirv_id id) {
  const struct debug_view *view = walk->view;
  const struct spirv_module *module = view->symbols->module;
  const struct spirv_debug entity = spirv_debug_find(module, id);
  const char *name = entity.id ? spirv_debug_string(entity, SYMBOL_NAME) : spirv_name_of(view, id);
  if (entity.id ? !is_wanted(walk, name) : !is_wanted_id(walk, id))
    return false;
  const spirv_id storage = entity.id ? spirv_debug_id(entity, GLOBAL_STORAGE) : id;
  const struct source_type *type =
      entity.id ? declared_type(view, entity)
                : source_pointee(&view->symbols->types,
                                 source_type_of(&view->symbols->types, spirv_type_of(module, id)));
  const uint64_t pointer = view->probed ? probe_locate_global(view->probed, storage) : 0;
  const struct spirv_instruction constant = spirv_definition(module, storage);
  struct source_variable variable = {name, .value = value_of_bytes(type, NULL, 0)};
  if (pointer)
    variable.value = value_in_memory(type, pointer);
  else if (constant.opcode == SpvOpConstant)
    variable.value =
        value_of_bytes(type, constant.operands, constant.operand_count * sizeof(uint32_t));
  else if (!walk->name || !view->probed)
    return false;
  return walk->visit(walk->context, &variable);
}

// A variable is not there before its declaration. On the line that is about to give it its first
// value, it does not yet hide another of the same name.
static bool is_declared(const struct scope_walk *walk, const struct probe_variable *variable,
                        struct spirv_debug entity) {
  const struct probe_site *site = walk->view->site;
  const uint32_t line = spirv_debug_number(entity, SYMBOL_LINE);
  const char *file = spirv_debug_string(spirv_debug_operand(entity, SYMBOL_SOURCE), 0);
  if (line < site->line.line || strcmp(file, site->line.file) != 0)
    return true;
  return line == site->line.line && (!walk->skips_new || variable->block != site->block);
}

// DPC++ writes a literal, where the specification asks for a constant.
static uint64_t argument_number(struct spirv_debug variable) {
  uint64_t number = spirv_debug_id(variable, LOCAL_ARGUMENT);
  if (spirv_set_is_non_semantic(variable.set))
    spirv_integer_constant(variable.module, (spirv_id)number, &number);
  return number;
}

static bool visit_scope(const struct scope_walk *walk, spirv_id scope) {
  const struct debug_view *view = walk->view;
  const struct spirv_module *module = view->symbols->module;
  VECTOR_FOR_EACH (local, &view->site->frame->variables) {
    const struct spirv_debug entity = spirv_debug_find(module, (*local)->id);
    const char *name = spirv_debug_string(entity, SYMBOL_NAME);
    if (entity.number != SPIRV_DEBUG(DebugLocalVariable) || !is_wanted(walk, name) ||
        spirv_debug_parent(entity).id != scope)
      continue;
    const bool is_parameter = argument_number(entity) != 0;
    if ((is_parameter || is_declared(walk, *local, entity)) &&
        walk->visit(walk->context,
                    &(struct source_variable){name, is_parameter, scope_value_of(view, *local)}))
      return true;
  }
  VECTOR_FOR_EACH (global, &view->symbols->globals)
    if (spirv_debug_parent(spirv_debug_find(module, *global)).id == scope &&
        visit_global(walk, *global))
      return true;
  return false;
}

// A parameter is hidden by the variable that it is copied to, which has its present value.
static bool is_hidden(const struct debug_view *view, size_t index) {
  const struct probe_frame *frame = view->site->frame;
  const char *name = spirv_name_of(view, frame->variables.items[index]->id);
  while (view->symbols->lines.count && ++index < frame->variables.count)
    if (strcmp(name, spirv_name_of(view, frame->variables.items[index]->id)) == 0)
      return true;
  return false;
}

static bool is_spirv_parameter(const struct spirv_module *module, spirv_id id) {
  const char *name = spirv_name(module, id);
  return spirv_opcode_of(module, id) == SpvOpFunctionParameter || (name && strstr(name, ".addr"));
}

static bool visit_spirv_values(const struct scope_walk *walk) {
  const struct debug_view *view = walk->view;
  const struct spirv_module *module = view->symbols->module;
  VECTOR_FOR_EACH (local, &view->site->frame->variables) {
    const spirv_id id = (*local)->id;
    if (spirv_debug_find(module, id).id || !is_wanted_id(walk, id) ||
        is_hidden(view, (size_t)(local - view->site->frame->variables.items)))
      continue;
    const struct source_variable variable = {
        spirv_name_of(view, id), is_spirv_parameter(module, id), scope_value_of(view, *local)};
    const bool is_computed = variable.value.form != VALUE_BYTES || variable.value.known[0];
    if (is_computed && walk->visit(walk->context, &variable))
      return true;
  }
  return false;
}

static bool visit_locals(const struct scope_walk *walk) {
  const struct probe_site *site = walk->view->site;
  if (!site)
    return false;
  if (!walk->view->symbols->locals.count)
    return visit_spirv_values(walk);
  struct spirv_debug scope = spirv_debug_find(walk->view->symbols->module,
                                              site->scope ? site->scope : site->frame->function);
  for (unsigned step = 0; scope.id && step < SPIRV_DEBUG_CHAIN_LIMIT; step++) {
    if (visit_scope(walk, scope.id))
      return true;
    if (scope.number == SPIRV_DEBUG(DebugFunction))
      break;
    scope = spirv_debug_parent(scope);
  }
  return false;
}

static bool visit_globals(const struct scope_walk *walk) {
  const struct symbols *symbols = walk->view->symbols;
  VECTOR_FOR_EACH (global, &symbols->globals) {
    const struct spirv_debug parent =
        spirv_debug_parent(spirv_debug_find(symbols->module, *global));
    // From a function that the kernel calls, the kernel's local memory can be named too.
    if ((walk->name || !spirv_debug_function_around(parent).id) && visit_global(walk, *global))
      return true;
  }
  return false;
}

// A compiler may have dropped or split parameters, so the numbers count only if they all fit.
const char *scope_parameter_name(const struct debug_view *view, const struct signature *signature,
                                 size_t position) {
  const char *name = signature->parameters[position].name;
  if (*name)
    return name;
  size_t count = 0;
  VECTOR_FOR_EACH (id, &view->symbols->locals) {
    const struct spirv_debug variable = spirv_debug_find(view->symbols->module, *id);
    const uint64_t number = argument_number(variable);
    if (!number ||
        strcmp(spirv_debug_string(spirv_debug_parent(variable), SYMBOL_NAME), signature->name) != 0)
      continue;
    count = number > count ? number : count;
    if (number == position + 1)
      name = spirv_debug_string(variable, SYMBOL_NAME);
  }
  return count == signature->parameter_count ? name : "";
}

// A buffer is an array here, since its length is known.
static struct value argument_value(const struct debug_view *view, const struct job_launch *launch,
                                   size_t position) {
  struct source_types *types = &view->symbols->types;
  const size_t index = launch->arguments.items[position];
  const struct job_object *object = &view->job->objects.items[index];
  const struct source_type *type = symbols_parameter_type(
      view->symbols, launch->kernel,
      scope_parameter_name(view, &view->signatures[launch->kernel_index], position));
  if (type && object->kind == PARAMETER_BUFFER && type->kind == SOURCE_POINTER)
    type = source_pointee(types, type);
  if (!type || !type->size || object->kind == PARAMETER_IMAGE)
    type = symbols_element_type(view->symbols, job_object_element(object));
  if (object->kind == PARAMETER_PIPE && view->probed)
    return value_integer(source_sequence(types, SOURCE_PIPE, type, 0), position + 1);
  if (object->kind != PARAMETER_VALUE || type->size < object->size)
    type = source_sequence(types, SOURCE_ARRAY, type, object->size / type->size);
  return value_in_memory(type, view_job_pointer(index));
}

static bool visit_launch(const struct scope_walk *walk, const struct job_launch *launch,
                         struct map *seen) {
  const struct debug_view *view = walk->view;
  const struct signature *signature = &view->signatures[launch->kernel_index];
  const bool is_running =
      view->probed && strcmp(probe_signature(view->probed)->name, signature->name) == 0;
  for (size_t position = 0; position < launch->arguments.count; position++) {
    const struct job_object *object = &view->job->objects.items[launch->arguments.items[position]];
    const char *name = object->name ? object->name : "";
    if (walk->name && !is_wanted(walk, name))
      name = scope_parameter_name(view, signature, position);
    if (!object->data || !is_wanted(walk, name) ||
        (object->kind == PARAMETER_PIPE && view->probed && !is_running))
      continue;
    if (!walk->name && (*map_slot(view->symbols->arena, seen, (uintptr_t)object))++)
      continue;
    if (walk->visit(walk->context,
                    &(struct source_variable){name, true, argument_value(view, launch, position)}))
      return true;
  }
  return false;
}

// Where launches disagree about a name, the latest that has started wins.
static bool visit_arguments(const struct scope_walk *walk) {
  const struct job *job = walk->view->job;
  const size_t count = job->launches.count;
  const uint64_t number = walk->view->probed ? probe_launch(walk->view->probed)->number : 0;
  const size_t latest = number && number <= count ? number - 1 : count - 1;
  struct map seen = {0};
  for (size_t back = 0; back < count; back++)
    if (visit_launch(walk, &job->launches.items[(latest + count - back) % count], &seen))
      return true;
  return false;
}

static bool take_value(void *value, const struct source_variable *variable) {
  *(struct value *)value = variable->value;
  return true;
}

// The object of a method, or the closure of a lambda.
static bool find_self(const struct debug_view *view, struct value *object) {
  struct value self;
  if (!visit_locals(&(struct scope_walk){view, "this", take_value, &self}) ||
      self.type->kind != SOURCE_POINTER)
    return false;
  *object = value_is_known(&self)
                ? value_element(view, &self, 0)
                : value_of_bytes(source_pointee(&view->symbols->types, self.type), NULL, 0);
  return true;
}

// What a lambda has captured counts among its variables. So do a function object's members.
bool scope_visit(const struct debug_view *view, scope_visitor *visit, void *context) {
  struct value self;
  if (visit_locals(&(struct scope_walk){view, NULL, visit, context}))
    return true;
  if (!view->site || !symbols_names_function("operator()", view->site->frame->name) ||
      !find_self(view, &self) || self.type->kind != SOURCE_RECORD)
    return false;
  for (const struct source_member *member = self.type->members;
       member < self.type->members + self.type->count; member++)
    if (*member->name && visit(context, &(struct source_variable){
                                            member->name, false,
                                            value_referent(view, value_member_at(&self, member))}))
      return true;
  return false;
}

bool scope_visit_globals(const struct debug_view *view, scope_visitor *visit, void *context) {
  return visit_globals(&(struct scope_walk){view, NULL, visit, context});
}

bool scope_visit_arguments(const struct debug_view *view, scope_visitor *visit, void *context) {
  return visit_arguments(&(struct scope_walk){view, NULL, visit, context});
}

bool scope_visit_frames(const struct debug_view *view, scope_visitor *visit, void *context) {
  struct debug_view frame = *view;
  for (; frame.site; frame.site = frame.site->frame->call)
    if (!place_file_is_library(frame.site->line.file) && scope_visit(&frame, visit, context))
      return true;
  return scope_visit_globals(view, visit, context);
}

struct holder_search {
  uint64_t pointer;
  struct source_variable *holder;
};

// The outermost wins, since an inner one may only refer to it.
static bool note_holder(void *context, const struct source_variable *variable) {
  const struct holder_search *search = context;
  const struct value *value = &variable->value;
  if (value->form == VALUE_MEMORY && search->pointer - value->bits < value->type->size)
    *search->holder = *variable;
  return false;
}

bool scope_find_holder(const struct debug_view *view, uint64_t pointer,
                       struct source_variable *holder) {
  holder->name = NULL;
  if (!view_object_at(view, pointer).is_buffer)
    scope_visit_frames(view, note_holder, &(struct holder_search){pointer, holder});
  return holder->name != NULL;
}

static bool find_in_self(const struct debug_view *view, const char *name, struct value *value) {
  struct value self;
  if (!find_self(view, &self) || !value_find_member(&self, name, value))
    return false;
  *value = value_referent(view, *value);
  return true;
}

struct value scope_find(const struct debug_view *view, const char *name) {
  struct value value;
  const struct scope_walk walk = {view, name, take_value, &value};
  if (visit_locals(&(struct scope_walk){view, name, take_value, &value, .skips_new = true}) ||
      visit_locals(&walk) || find_in_self(view, name, &value) || visit_globals(&walk) ||
      visit_arguments(&walk))
    return value;
  uint64_t bits;
  const struct source_type *enumeration = symbols_find_enumerator(view->symbols, name, &bits);
  if (enumeration)
    return value_integer(enumeration, bits);
  if (!view->site)
    view_fail(view, "there is no argument '%s', and no work-item is running", name);
  view_fail(view, "there is no variable '%s' here", name);
}

bool scope_find_result(const struct debug_view *view, struct value *result) {
  const struct probe_frame *frame = view->site->frame;
  VECTOR_FOR_EACH (local, &frame->variables) {
    if ((*local)->id == frame->function) {
      *result = scope_value_of(view, *local);
      return true;
    }
  }
  return false;
}
