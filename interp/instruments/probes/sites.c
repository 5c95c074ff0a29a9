// Puts a call at the start of each source line, and builds the tree of frames that they stand in.
#include "interp/instruments/probes/plan.h"
#include "interp/lower/tables.h"

enum { CALLEE = 0, FUNCTION_NAME = 0 };

static struct probes_plan *plan_of(const struct lowering *lowering) {
  return lowering->function->instrumentation->probes;
}

// A kernel may have its lines in the functions that it wraps.
static bool has_lines(const struct spirv_module *module, const struct spirv_function *function,
                      unsigned depth) {
  struct spirv_line line;
  SPIRV_FOR_EACH (instruction, module, function->range) {
    const struct spirv_function *callee = depth && instruction.opcode == SpvOpFunctionCall
                                              ? spirv_function(module, instruction.operands[CALLEE])
                                              : NULL;
    if (spirv_line_of(module, instruction, &line) ||
        (callee && has_lines(module, callee, depth - 1)))
      return true;
  }
  return false;
}

void sites_begin_kernel(struct lowering *lowering) {
  const struct spirv_module *module = lowering->module;
  struct probes_plan *plan = ARENA_NEW(lowering->function->arena, struct probes_plan);
  plan->has_lines = has_lines(module, lowering->frame->function, 1);
  SPIRV_FOR_EACH (instruction, module, module->declarations)
    plan->has_variables |=
        spirv_debug_decode(module, instruction).number == SPIRV_DEBUG(DebugLocalVariable);
  lowering->function->instrumentation->probes = plan;
}

static struct spirv_debug function_of_scope(const struct spirv_module *module, spirv_id scope) {
  return spirv_debug_function_around(spirv_debug_find(module, scope));
}

static bool is_wrapper(const struct spirv_module *module, const struct spirv_function *function,
                       const char *name) {
  struct spirv_position position = {0};
  SPIRV_FOR_EACH (instruction, module, function->range) {
    spirv_position_advance(module, &position, instruction);
    const char *callee = NULL;
    if (position.inlined_at)
      callee = spirv_debug_string(function_of_scope(module, position.scope), FUNCTION_NAME);
    else if (instruction.opcode == SpvOpFunctionCall)
      callee = spirv_function_name(module, instruction.operands[CALLEE]);
    if (callee && strcmp(callee, name) == 0)
      return true;
  }
  return false;
}

static struct probe_frame *add_frame(struct lowering *lowering, const char *name,
                                     const struct probe_site *call) {
  struct probe_frame *frame = ARENA_NEW(lowering->function->arena, struct probe_frame);
  *frame = (struct probe_frame){name, .call = call, .depth = call ? call->frame->depth + 1 : 0};
  return frame;
}

static struct probed_function *enter_function(struct lowering *lowering,
                                              struct probed_function *caller) {
  struct arena *arena = lowering->function->arena;
  const struct probes_plan *plan = plan_of(lowering);
  const struct spirv_function *function = lowering->frame->function;
  const char *name = spirv_function_name(lowering->module, function->id);
  struct probed_function *entered = ARENA_NEW(lowering->function->scratch, struct probed_function);
  entered->function = function;
  // A caller without lines has no sites, and its own call stands in for them.
  const struct probe_site *call = NULL;
  if (caller)
    call = caller->site ? caller->site : caller->frame->call;
  entered->frame =
      add_frame(lowering, name ? name : arena_format(arena, "%%%u", function->id), call);
  entered->is_wrapper =
      plan->has_lines && !call && name && is_wrapper(lowering->module, function, name);
  for (size_t index = 0; !plan->has_variables && index < function->parameter_count; index++)
    variables_add_value(lowering, entered->frame, function->parameters[index],
                        function->parameters[index]);
  return entered;
}

static struct probed_function *current_function(struct lowering *lowering) {
  struct probes_plan *plan = plan_of(lowering);
  const size_t depth = lowering->frame->depth;
  if (depth < plan->stack.count &&
      plan->stack.items[depth]->function == lowering->frame->function) {
    plan->stack.count = depth + 1;
    return plan->stack.items[depth];
  }
  plan->stack.count = depth;
  VECTOR_PUSH(lowering->function->scratch, &plan->stack,
              enter_function(lowering, depth ? plan->stack.items[depth - 1] : NULL));
  return plan->stack.items[depth];
}

static void name_frame(struct probe_frame *frame, struct spirv_debug function) {
  frame->function = function.id;
  if (*spirv_debug_string(function, FUNCTION_NAME))
    frame->name = spirv_debug_string(function, FUNCTION_NAME);
}

static struct probe_frame *frame_at(struct lowering *lowering, struct probed_function *current,
                                    struct spirv_position position, unsigned depth) {
  const struct spirv_module *module = lowering->module;
  const struct spirv_debug call = spirv_debug_find(module, position.inlined_at);
  struct probe_frame *frame = current->frame;
  if (call.number == SPIRV_DEBUG(DebugInlinedAt) && depth < SPIRV_DEBUG_CHAIN_LIMIT)
    frame = (struct probe_frame *)(uintptr_t)map_get(&current->inlined, call.id);
  if (!frame) {
    const struct spirv_position outer = spirv_debug_call(call);
    const struct probe_site site = {outer.line, lowering->instruction.offset, outer.scope,
                                    frame_at(lowering, current, outer, depth + 1)};
    const bool is_body = current->is_wrapper && site.frame == current->frame;
    frame = add_frame(lowering, "?",
                      is_body ? NULL : arena_copy(lowering->function->arena, &site, sizeof site));
    if (is_body)
      current->body = frame;
    *map_slot(lowering->function->scratch, &current->inlined, call.id) = (uintptr_t)frame;
  }
  if (!frame->function && position.scope)
    name_frame(frame, function_of_scope(module, position.scope));
  return frame;
}

static void advance(struct lowering *lowering, struct probed_function *current) {
  if (current->label != lowering->frame->label) {
    current->label = lowering->frame->label;
    current->next_offset = spirv_definition(lowering->module, current->label).end;
    current->position = (struct spirv_position){0};
    current->block_sites.count = 0;
  }
  const struct spirv_range passed = {current->next_offset, lowering->instruction.end};
  SPIRV_FOR_EACH (instruction, lowering->module, passed)
    spirv_position_advance(lowering->module, &current->position, instruction);
  current->next_offset = passed.end;
}

static bool is_same_line(struct spirv_line left, struct spirv_line right) {
  return left.line == right.line && strcmp(left.file, right.file) == 0;
}

static bool stays_on_line(const struct spirv_module *module, struct spirv_range range,
                          const struct spirv_position *wanted) {
  struct spirv_position position = {0};
  SPIRV_FOR_EACH (instruction, module, range) {
    spirv_position_advance(module, &position, instruction);
    if (spirv_is_executed(module, instruction) && spirv_position_has_line(&position) &&
        position.inlined_at == wanted->inlined_at && !is_same_line(position.line, wanted->line))
      return false;
  }
  return true;
}

// Whether this is the branch back of a loop that has no other line.
static bool repeats_line(const struct lowering *lowering, const struct spirv_position *position) {
  const struct spirv_instruction branch = lowering->instruction;
  const bool is_conditional = branch.opcode == SpvOpBranchConditional;
  if (!is_conditional && branch.opcode != SpvOpBranch)
    return false;
  for (size_t index = is_conditional; index < 1U + 2 * is_conditional; index++) {
    const uint32_t target = spirv_definition(lowering->module, branch.operands[index]).offset;
    if (target < branch.offset)
      return stays_on_line(lowering->module, (struct spirv_range){target, branch.end}, position);
  }
  return false;
}

static bool is_on_same_line(const struct probe_site *left, const struct probe_site *right) {
  return left->frame == right->frame && is_same_line(left->line, right->line);
}

static void add_site(struct lowering *lowering, struct probed_function *current,
                     struct probe_site site) {
  struct ir_function *function = lowering->function;
  if (site.line.line) {
    const struct probe_site *last = current->block_sites.count ? current->site : NULL;
    if (last && is_on_same_line(last, &site) && last->scope == site.scope && !current->has_called &&
        !site.repeats_line)
      return;
    // A statement that spans lines comes back to them, but not from far.
    enum { NEAR_SITES = 32 };
    const size_t count = current->block_sites.count;
    for (size_t index = count > NEAR_SITES ? count - NEAR_SITES : 0; index < count; index++)
      site.resumes_line |= is_on_same_line(current->block_sites.items[index], &site);
  }
  site.block = current->label;
  current->site = arena_copy(function->arena, &site, sizeof site);
  current->has_called = false;
  VECTOR_PUSH(function->scratch, &current->block_sites, current->site);
  instrument_add_call(function, "site", events_reach_site, current->site, 0, IR_VOID, NULL, 0);
}

static void probe_line(struct lowering *lowering, struct probed_function *current,
                       struct probe_frame *frame) {
  const struct spirv_position *position = &current->position;
  if (!spirv_position_has_line(position) || lowering->instruction.opcode == SpvOpPhi)
    return;
  struct probe_site site = {position->line, lowering->instruction.offset, position->scope, frame,
                            .repeats_line = repeats_line(lowering, position)};
  if (current->is_wrapper && frame == current->frame) {
    // What is left of the body's closing brace, once that is inlined, is the wrapper's return.
    if (!current->body || lowering->instruction.opcode != SpvOpReturn)
      return;
    site.frame = current->body;
    site.scope = current->body->function;
  }
  add_site(lowering, current, site);
}

// Without source variables, SPIR-V's own stand in. Without lines, so does each result.
static void record_result(struct lowering *lowering, struct probed_function *current) {
  const struct probes_plan *plan = plan_of(lowering);
  const struct spirv_instruction instruction = lowering->instruction;
  if (current->unrecorded)
    variables_add_value(lowering, current->frame, current->unrecorded, current->unrecorded);
  const bool is_wanted = instruction.opcode == SpvOpVariable
                             ? !plan->has_variables
                             : !plan->has_lines && spirv_is_executed(lowering->module, instruction);
  current->unrecorded = is_wanted ? instruction.result : 0;
}

void sites_before_instruction(struct lowering *lowering) {
  const struct spirv_instruction instruction = lowering->instruction;
  struct probed_function *current = current_function(lowering);
  advance(lowering, current);
  record_result(lowering, current);
  struct probe_frame *frame = frame_at(lowering, current, current->position, 0);
  // Unless there are source variables, the body has only those of the wrapper.
  if (frame == current->body && !plan_of(lowering)->has_variables)
    frame->variables = current->frame->variables;

  const struct spirv_debug record = spirv_debug_decode(lowering->module, instruction);
  if (record.number == SPIRV_DEBUG(DebugDeclare) || record.number == SPIRV_DEBUG(DebugValue)) {
    if (!current->is_wrapper || frame != current->frame)
      variables_describe(lowering, frame, record);
  }
  if (!spirv_is_executed(lowering->module, instruction))
    return;
  if (plan_of(lowering)->has_lines)
    probe_line(lowering, current, frame);
  else
    add_site(lowering, current,
             (struct probe_site){{lowering->program->file}, instruction.offset, .frame = frame});
  if (instruction.opcode == SpvOpReturnValue && frame->function && frame == current->frame)
    variables_add_value(lowering, frame, frame->function, instruction.operands[0]);
  current->has_called |= instruction.opcode == SpvOpFunctionCall ||
                         instruction.opcode == SpvOpFunctionPointerCallINTEL;
}
