// Accesses to a private variable whose scope has ended, which only a pointer can make.
//
// Marks go where such a variable starts and ends, and before each access through a pointer. They
// outlast the variable's promotion to registers, and by then most pointers are known to be into
// one variable. A slot then says whether it has ended, and nearly always folds to a constant.
//
// An optimiser may load from a dead variable and drop the value, so its code is not checked.
#include "interp/instruments/usage/usage.h"

#include "interp/instruments/optimization.h"
#include "interp/instruments/roots.h"
#include "interp/passes/passes.h"

struct boundary {
  struct ir_variable *variable;
  bool ends;
};

// usage_check_scopes takes the marks out again, so neither is ever run.
static void run_boundary(const struct call *call) {
  (void)call;
}

static const struct ir_call read_mark = {"usage.read",     run_boundary,     "read of",
                                         .observes = true, .is_check = true, .is_mark = true};
static const struct ir_call write_mark = {"usage.write",    run_boundary,     "write to",
                                          .observes = true, .is_check = true, .is_mark = true};

static bool is_access_mark(const struct ir_value *value) {
  return value->op == IR_CALL && (value->call == &read_mark || value->call == &write_mark);
}

static const struct boundary *boundary_of(const struct ir_value *value) {
  const bool is_mark = value->op == IR_CALL && value->call->run == run_boundary;
  return is_mark && !is_access_mark(value) ? value->call->data : NULL;
}

static void add_boundary(struct ir_function *function, struct boundary boundary) {
  instrument_add_call(function, "usage.scope", run_boundary, &boundary, sizeof boundary, IR_VOID,
                      NULL, 0);
}

void usage_note_end_of_scope(struct lowering *lowering) {
  if (lowering->instruction.opcode != SpvOpLifetimeStop || !optimization_is_absent(lowering))
    return;
  const struct ir_value *pointer = lower_scalar(lowering, 0);
  const uint32_t size = lowering->instruction.operands[1];
  if (pointer->op == IR_OBJECT && pointer->variable->space == SPACE_PRIVATE &&
      (!size || size >= pointer->variable->size))
    add_boundary(lowering->function, (struct boundary){pointer->variable, true});
}

static bool is_access(const struct ir_value *value) {
  return value->op == IR_LOAD || value->op == IR_STORE || value->op == IR_ATOMIC;
}

// The private variables whose address is used other than to access them.
static struct map find_escapes(struct ir_function *function) {
  struct map escapes = {0};
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      if (value->op == IR_CALL && value->call->is_check)
        continue;
      for (uint32_t i = is_access(value) || value->op == IR_OFFSET; i < value->operand_count; i++) {
        const struct ir_variable *variable = ir_pointer_variable(ir_operand(value, i));
        if (variable && variable->space == SPACE_PRIVATE)
          *map_slot(function->scratch, &escapes, (uintptr_t)variable) = true;
      }
    }
  return escapes;
}

// The components of a load must stay together, so only the first gets a mark.
static bool needs_mark(const struct ir_value *value) {
  if (!is_access(value) || (value->op == IR_LOAD && value->constant > 0))
    return false;
  const enum memory_space space = value->access->space;
  return (space == SPACE_PRIVATE || space == SPACE_GENERIC) &&
         !ir_pointer_variable(ir_operand(value, 0));
}

void usage_mark_scopes(struct ir_function *function) {
  const bool is_optimized = function->instrumentation->optimization->is_optimized;
  const struct map escapes = is_optimized ? (struct map){0} : find_escapes(function);
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      const struct boundary *boundary = boundary_of(value);
      ir_insert_before(function, value);
      if (boundary && !map_get(&escapes, (uintptr_t)boundary->variable))
        ir_remove(value);
      else if (value->op == IR_FORGET && map_get(&escapes, (uintptr_t)value->variable))
        add_boundary(function, (struct boundary){value->variable, value->constant == IR_LIFE_ENDS});
      else if (escapes.count && needs_mark(value))
        ir_call(function, value->op == IR_LOAD ? &read_mark : &write_mark, IR_VOID, value->operands,
                1);
    }
}

struct dangling {
  const char *access, *variable;
};

static void judge_access(const struct call *call) {
  const struct dangling *dangling = call->data;
  if (row_is_clear(call->batch, call->operands[0]))
    return;
  LANES_FOR_EACH (lane, &call->batch->active)
    if (operand_get(call->batch, call->operands[0], lane))
      batch_report(call->batch, lane, call->place, FINDING_INVALID_ACCESS, dangling->variable,
                   "%s '%s', whose scope has ended", dangling->access, dangling->variable);
}

struct scope_pass {
  struct ir_function *function;
  struct map slots;                       // by variable: one more than its slot
  VECTOR(struct ir_variable *) in_memory; // those that any pointer of unknown origin may point to
};

static struct ir_value *has_ended(const struct scope_pass *pass,
                                  const struct ir_variable *variable) {
  const uint64_t slot = map_get(&pass->slots, (uintptr_t)variable);
  return slot ? ir_get(pass->function, (uint32_t)slot - 1) : ir_constant(pass->function, IR_32, 0);
}

static void add_check(const struct scope_pass *pass, const struct ir_value *mark, const char *name,
                      struct ir_value *is_dangling) {
  const struct dangling dangling = {mark->call->data, name};
  if (!ir_is_constant(is_dangling, 0))
    instrument_add_call(pass->function, "usage.dangling", judge_access, &dangling, sizeof dangling,
                        IR_VOID, &is_dangling, 1);
}

static bool may_point_into(struct ir_value *pointer, const struct ir_variable *variable) {
  struct pointer_roots roots;
  if (!pointer_find_roots(pointer, &roots))
    return true;
  for (size_t i = 0; i < roots.count; i++)
    if (roots.items[i].variable == variable)
      return true;
  return false;
}

// The copies that inlining makes of a variable share an object, which is alive while any copy is.
static struct ir_value *all_copies_have_ended(const struct scope_pass *pass, size_t index) {
  struct ir_value *all = NULL;
  for (size_t i = 0; i < pass->in_memory.count; i++) {
    const struct ir_variable *copy = pass->in_memory.items[i];
    if (copy->identity != pass->in_memory.items[index]->identity)
      continue;
    struct ir_value *ended = has_ended(pass, copy);
    all = all ? ir_binary(pass->function, IR_AND, all, ended) : ended;
  }
  return all;
}

static void check_access(const struct scope_pass *pass, const struct ir_value *mark) {
  struct ir_function *function = pass->function;
  struct ir_value *pointer = ir_operand(mark, 0);
  const struct ir_variable *known = ir_pointer_variable(pointer);
  if (known) {
    add_check(pass, mark, known->name, has_ended(pass, known));
    return;
  }
  struct map judged = {0};
  for (size_t i = 0; i < pass->in_memory.count; i++) {
    struct ir_variable *variable = pass->in_memory.items[i];
    if (map_get(&judged, (uintptr_t)variable->identity) || !may_point_into(pointer, variable))
      continue;
    *map_slot(function->scratch, &judged, (uintptr_t)variable->identity) = true;
    struct ir_value *offset = ir_binary(function, IR_SUB, pointer, ir_object(function, variable));
    add_check(pass, mark, variable->name,
              ir_binary(function, IR_AND, ir_with(function, IR_ULT, offset, variable->size),
                        all_copies_have_ended(pass, i)));
  }
}

// A variable counts as ended until it starts.
static void give_slots(struct scope_pass *pass) {
  struct ir_function *function = pass->function;
  struct ir_value *start = function->blocks.items[0]->first;
  const struct map escapes = find_escapes(function);
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      const struct boundary *boundary = boundary_of(value);
      if (!boundary || map_get(&pass->slots, (uintptr_t)boundary->variable))
        continue;
      const uint32_t slot = ir_slot(function, IR_32, NULL);
      *map_slot(function->scratch, &pass->slots, (uintptr_t)boundary->variable) = slot + 1;
      ir_insert_before(function, start);
      ir_set(function, slot, ir_constant(function, IR_32, UINT32_MAX));
      if (map_get(&escapes, (uintptr_t)boundary->variable))
        VECTOR_PUSH(function->scratch, &pass->in_memory, boundary->variable);
    }
}

// Few of the checks are left once the slots are in SSA form.
static void drop_settled(struct ir_function *function) {
  cfg_find_dominators(function);
  ssa_build(function);
  optimize(function);
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      if (value->op == IR_CALL && value->call->run == judge_access &&
          ir_is_constant(ir_operand(value, 0), 0))
        ir_remove(value);
}

void usage_check_scopes(struct ir_function *function) {
  struct scope_pass pass = {function};
  give_slots(&pass);
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      const struct boundary *boundary = boundary_of(value);
      if (!boundary && !is_access_mark(value))
        continue;
      ir_insert_before(function, value);
      if (boundary)
        ir_set(function, (uint32_t)map_get(&pass.slots, (uintptr_t)boundary->variable) - 1,
               ir_constant(function, IR_32, boundary->ends ? UINT32_MAX : 0));
      else
        check_access(&pass, value);
      ir_remove(value);
    }
  if (pass.slots.count)
    drop_settled(function);
}
