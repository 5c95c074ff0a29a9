// Keeps track of where source variables are. One that is declared at an OpVariable is always there.
// For any other, a call notes its value or its address each time that the compiler names one.
#include "interp/instruments/probes/plan.h"
#include "interp/lower/tables.h"

enum { VALUE_BYTES_LIMIT = 128 };

// What a DebugExpression does to the value that it is given.
struct location_rule {
  bool is_understood;
  uint64_t addend;
  bool is_address;  // the variable is where the sum points
  bool is_indirect; // or rather where the pointer there points
  bool is_fragment;
  uint64_t offset, size; // of a fragment, in bytes
};

static struct location_rule read_rule(struct spirv_debug expression, bool is_declared) {
  enum { CONSTANT_OFFSET = 1, FRAGMENT_OFFSET = 1, FRAGMENT_SIZE = 2, FIRST_ARGUMENT = 165 };
  struct location_rule rule = {.is_understood = true, .is_address = is_declared};
  uint64_t constant = 0;
  for (unsigned index = 0; index < expression.operand_count; index++) {
    const struct spirv_debug step = spirv_debug_operand(expression, index);
    const uint32_t operand = spirv_debug_number(step, CONSTANT_OFFSET);
    const bool is_loaded = rule.is_indirect || (rule.is_address && !is_declared);
    switch (spirv_debug_number(step, 0)) {
    case SPIRV_DEBUG(Constu): constant = operand; break;
    case SPIRV_DEBUG(Swap): // with a constant before and Xderef after, it names an address space
    case SPIRV_DEBUG(Xderef):
    case SPIRV_DEBUG(StackValue): break;
    case SPIRV_DEBUG(PlusUconst): constant = operand; __attribute__((fallthrough));
    case SPIRV_DEBUG(Plus):
      rule.addend += constant;
      rule.is_understood &= !is_loaded;
      break;
    case SPIRV_DEBUG(Minus):
      rule.addend -= constant;
      rule.is_understood &= !is_loaded;
      break;
    case SPIRV_DEBUG(Deref):
      rule.is_understood &= !rule.is_indirect;
      rule.is_indirect = rule.is_address;
      rule.is_address = true;
      break;
    case SPIRV_DEBUG(Fragment):
      rule.is_fragment = true;
      rule.offset = spirv_debug_number(step, FRAGMENT_OFFSET) / 8;
      rule.size = spirv_debug_number(step, FRAGMENT_SIZE) / 8;
      rule.is_understood &= (operand | spirv_debug_number(step, FRAGMENT_SIZE)) % 8 == 0;
      break;
    case FIRST_ARGUMENT: rule.is_understood &= index == 0 && operand == 0; break;
    default: rule.is_understood = false;
    }
  }
  rule.is_understood &= !(rule.is_address && rule.is_fragment);
  return rule;
}

struct note {
  const struct probe_variable *variable;
  struct location_rule rule;
  const struct type_leaf *leaves; // one for each operand
};

static void note_value(const struct call *call, uint32_t lane, uint8_t *record) {
  const struct note *note = call->data;
  const struct worker *worker = call->batch->worker;
  const size_t size = note->variable->size, start = note->rule.offset;
  uint8_t *bytes = record + 1, *is_known = bytes + size;
  if (*record != RECORD_VALUE || !note->rule.is_fragment)
    memset(is_known, false, size);
  else if (start < size)
    memset(is_known + start, false,
           note->rule.size < size - start ? note->rule.size : size - start);
  *record = RECORD_VALUE;
  for (uint32_t index = 0; index < call->operand_count; index++) {
    const struct type_leaf leaf = note->leaves[index];
    uint64_t bits = operand_get(call->batch, call->operands[index], lane) + note->rule.addend;
    if (leaf.kind == LEAF_BOOL)
      bits &= 1;
    if (leaf.kind == LEAF_POINTER && worker->run->variant.translates_pointers)
      bits = worker_address_of(worker, bits);
    if (note->rule.is_fragment && leaf.offset + leaf.size > note->rule.size)
      continue;
    memcpy(bytes + start + leaf.offset, &bits, leaf.size);
    memset(is_known + start + leaf.offset, true, leaf.size);
  }
}

static void run_note(const struct call *call) {
  const struct note *note = call->data;
  const struct batch *batch = call->batch;
  const size_t stride = batch->worker->checks->run->plan->probes->record_bytes;
  LANES_FOR_EACH (lane, &batch->active) {
    uint8_t *record = probed_group_of(batch)->records + (batch->first_item + lane) * stride +
                      note->variable->record;
    if (!note->rule.is_address || !call->operand_count) {
      note_value(call, lane, record);
      continue;
    }
    const uint64_t pointer = operand_get(batch, call->operands[0], lane) + note->rule.addend;
    *record = RECORD_POINTER;
    memcpy(record + 1, &pointer, sizeof pointer);
  }
}

static struct probe_variable *find_variable(struct lowering *lowering, struct probe_frame *frame,
                                            spirv_id id) {
  struct ir_function *function = lowering->function;
  struct probes_plan *plan = function->instrumentation->probes;
  // A result is new each time, and a function may have very many.
  if (spirv_debug_find(lowering->module, id).id)
    VECTOR_FOR_EACH (known, &frame->variables)
      if ((*known)->id == id)
        return *known;
  struct probe_variable *variable = ARENA_NEW(function->arena, struct probe_variable);
  variable->id = id;
  variable->block = lowering->frame->label;
  VECTOR_PUSH(function->arena, &frame->variables, variable);
  VECTOR_PUSH(function->arena, &plan->variables, variable);
  return variable;
}

// Debug instructions may name anything, and none of it is a reason to refuse the kernel.
static struct scalars value_if_any(struct lowering *lowering, spirv_id id) {
  const struct spirv_module *module = lowering->module;
  const struct spirv_instruction definition = spirv_definition(module, id);
  if (!spirv_layout_of(module, definition.type).alignment || definition.opcode == SpvOpFunction ||
      definition.opcode == SpvOpUndef)
    return (struct scalars){0};
  const bool is_at_hand =
      definition.offset < module->globals.end
          ? definition.opcode == SpvOpConstant || definition.opcode == SpvOpConstantTrue ||
                definition.opcode == SpvOpConstantFalse || definition.opcode == SpvOpConstantNull ||
                definition.opcode == SpvOpConstantComposite ||
                map_get(&lowering->program->variables, id)
          : definition.offset >= lowering->frame->function->range.begin &&
                definition.offset < lowering->instruction.offset;
  const bool is_lowered = definition.offset < module->globals.end
                              ? is_at_hand
                              : is_at_hand && lower_facts(lowering, id)->is_known;
  return is_lowered ? lower_value(lowering, id) : (struct scalars){0};
}

// A variable that a call is given the address of is not promoted to registers.
static void run_keep(const struct call *call) {
  (void)call;
}

bool variables_is_keep(const struct ir_value *value) {
  return value->op == IR_CALL && value->call->run == run_keep;
}

static void add_note(struct lowering *lowering, struct probe_variable *variable, spirv_id id,
                     struct location_rule rule, bool is_declared) {
  struct ir_function *function = lowering->function;
  const spirv_id type = spirv_type_of(lowering->module, id);
  const bool is_pointer = spirv_opcode_of(lowering->module, type) == SpvOpTypePointer;
  const uint64_t size = spirv_layout_of(lowering->module, type).size;
  struct scalars value = {0};
  if (rule.is_understood && (is_pointer || !rule.is_address) &&
      rule.offset + size <= VALUE_BYTES_LIMIT)
    value = value_if_any(lowering, id);
  if (value.count)
    variable->is_indirect = rule.is_indirect;
  if (value.count && !rule.is_fragment)
    variable->storage = rule.is_address ? lower_pointee(lowering, type) : type;

  if (is_declared && value.count && !rule.addend && ir_resolve(value.items[0])->op == IR_OBJECT) {
    variable->memory = ir_resolve(value.items[0])->variable;
    instrument_add_call(function, "keep", run_keep, NULL, 0, IR_VOID, value.items, 1);
    return;
  }
  struct note note = {variable, rule};
  size_t needed = sizeof(uint64_t);
  if (value.count) {
    const struct leaves leaves = lower_leaves(lowering, type);
    note.leaves = arena_copy(function->arena, leaves.items, leaves.count * sizeof *leaves.items);
    needed = rule.offset + size > needed ? rule.offset + size : needed;
  }
  variable->size = needed > variable->size ? needed : variable->size;
  instrument_add_call(function, "note", run_note, &note, sizeof note, IR_VOID, value.items,
                      value.count);
}

void variables_describe(struct lowering *lowering, struct probe_frame *frame,
                        struct spirv_debug record) {
  enum { VARIABLE, VALUE, EXPRESSION };
  const struct spirv_debug variable = spirv_debug_operand(record, VARIABLE);
  if (variable.number != SPIRV_DEBUG(DebugLocalVariable))
    return;
  const bool is_declared = record.number == SPIRV_DEBUG(DebugDeclare);
  add_note(lowering, find_variable(lowering, frame, variable.id), spirv_debug_id(record, VALUE),
           read_rule(spirv_debug_operand(record, EXPRESSION), is_declared), is_declared);
}

void variables_add_value(struct lowering *lowering, struct probe_frame *frame, spirv_id name,
                         spirv_id value) {
  const struct spirv_module *module = lowering->module;
  if (!spirv_layout_of(module, spirv_type_of(module, value)).alignment)
    return;
  const bool is_variable = name == value && spirv_opcode_of(module, value) == SpvOpVariable;
  add_note(lowering, find_variable(lowering, frame, name), value,
           (struct location_rule){.is_understood = true, .is_address = is_variable}, is_variable);
}

void variables_lay_out(struct probes_plan *plan) {
  VECTOR_FOR_EACH (variable, &plan->variables) {
    (*variable)->record = plan->record_bytes;
    plan->record_bytes += (*variable)->size ? 1 + 2 * (*variable)->size : 0;
  }
}
