// Gives a shadow to each value that could be uninitialised, and checks those that decide something.
#include "interp/check/undefined/undefined.h"

#include "interp/builtins/collectives.h"
#include "interp/builtins/image_calls.h"
#include "interp/check/roots.h"

struct pass {
  struct ir_function *function;
  struct undefined_plan *plan;
  uint32_t first_new; // values from this id on are our own
  bool *is_suspect;   // by id, as is the next
  struct shadow *shadows;
};

// NULL unless it reads or writes a texel.
static const struct image_access *texel_access(const struct ir_value *value) {
  const struct image_access *access =
      value->op == IR_CALL && value->call->run == image_call_run ? value->call->data : NULL;
  return access && !access->block_size ? access : NULL;
}

static bool is_source(const struct ir_value *value) {
  if (value->op != IR_RESULT)
    return value->op == IR_UNDEFINED || value->op == IR_LOAD || value->op == IR_ATOMIC;
  while (value->op == IR_RESULT)
    value = value->previous;
  return texel_access(value) != NULL;
}

static bool passes_values_on(const struct ir_value *value) {
  return ir_has_flag(value->op, IR_PURE) || value->op == IR_PHI ||
         (value->op == IR_MEET && value->collective->flow != IR_FLOW_NONE);
}

static void find_suspects(const struct pass *pass) {
  for (bool changed = true; changed;) {
    changed = false;
    IR_FOR_EACH_BLOCK (block, pass->function)
      IR_FOR_EACH_VALUE (value, block) {
        bool is_suspect = is_source(value);
        for (uint32_t i = 0; i < value->operand_count && passes_values_on(value); i++)
          is_suspect |= pass->is_suspect[ir_operand(value, i)->id];
        changed |= is_suspect && !pass->is_suspect[value->id];
        pass->is_suspect[value->id] = is_suspect;
      }
  }
}

static struct shadow shadow_of(const struct pass *pass, const struct ir_value *value) {
  if (value->id < pass->first_new && pass->is_suspect[value->id])
    return pass->shadows[value->id];
  return (struct shadow){ir_constant(pass->function, value->type, 0),
                         ir_constant(pass->function, IR_32, 0)};
}

static uint32_t add_source(const struct pass *pass, struct undefined_source source) {
  struct undefined_plan *plan = pass->plan;
  if (plan->sources.count == ORIGIN_SOURCE_LIMIT)
    return 0;
  VECTOR_PUSH(pass->function->arena, &plan->sources, source);
  return (uint32_t)(plan->sources.count - 1) << ORIGIN_SOURCE_SHIFT;
}

static void require(const struct pass *pass, const struct ir_value *value, const char *what) {
  const struct shadow shadow = shadow_of(pass, value);
  if (!ir_is_constant(shadow.bits, 0))
    check_emit_call(pass->function, "undefined.require", undefined_require, what, 0, IR_VOID,
                    (struct ir_value *[]){shadow.bits, shadow.origin}, 2);
}

static struct shadow_access describe(const struct pass *pass, const struct ir_value *value) {
  const struct ir_access *access = value->access;
  require(pass, ir_operand(value, 0), "decides this address");
  return (struct shadow_access){.size = access->size,
                                .count = access->count,
                                .is_copy = access->is_copy,
                                .has_one_object = pointer_has_one_root(ir_operand(value, 0)),
                                .atomic = access->atomic};
}

static void fetch(const struct pass *pass, const struct ir_value *value,
                  void (*run)(const struct call *), const struct shadow_access *access,
                  struct ir_value *const *operands, size_t count) {
  struct shadow *shadow = &pass->shadows[value->id];
  shadow->bits = check_emit_call(pass->function, "undefined.fetch", run, access, sizeof *access,
                                 value->type, operands, count);
  shadow->origin = ir_result(pass->function, IR_32, 0);
}

// All the components of a vector at once, since nothing may come between them.
static void instrument_load(const struct pass *pass, const struct ir_value *first) {
  struct ir_value *pointer = ir_operand(first, 0);
  struct shadow_access access = describe(pass, first);
  access.origin = add_source(pass, (struct undefined_source){SOURCE_LOAD, first->place});
  for (const struct ir_value *load = first; load->op == IR_LOAD && load->access == first->access;
       load = load->next) {
    access.skipped = (uint32_t)load->constant * access.size;
    fetch(pass, load, undefined_load, &access, &pointer, 1);
  }
}

static void instrument_store(const struct pass *pass, const struct ir_value *store) {
  struct shadow_access access = describe(pass, store);
  struct ir_value **operands =
      ARENA_ARRAY(pass->function->scratch, struct ir_value *, 1 + 2 * access.count);
  operands[0] = ir_operand(store, 0);
  access.enclosure = (const struct enclosure *)(uintptr_t)map_get(&pass->plan->enclosures,
                                                                  (uintptr_t)store->access);
  access.is_move = true;
  for (size_t i = 0; i < access.count; i++) {
    const struct ir_value *component = ir_operand(store, 1 + i);
    const struct shadow shadow = shadow_of(pass, component);
    operands[1 + 2 * i] = shadow.bits;
    operands[2 + 2 * i] = shadow.origin;
    access.is_move &= component->op == IR_LOAD;
  }
  check_emit_call(pass->function, "undefined.store", undefined_store, &access, sizeof access,
                  IR_VOID, operands, 1 + 2 * access.count);
}

static void instrument_atomic(const struct pass *pass, const struct ir_value *atomic) {
  struct shadow_access access = describe(pass, atomic);
  access.origin = add_source(pass, (struct undefined_source){SOURCE_LOAD, atomic->place});
  require(pass, ir_operand(atomic, IR_ATOMIC_COMPARATOR), "decides this exchange");
  const struct shadow operand = shadow_of(pass, ir_operand(atomic, IR_ATOMIC_OPERAND));
  struct ir_value *operands[] = {ir_operand(atomic, 0), operand.bits, operand.origin,
                                 ir_operand(atomic, IR_ATOMIC_OPERAND)};
  fetch(pass, atomic, undefined_atomic, &access, operands, COUNT_OF(operands));
}

static void require_operands(const struct pass *pass, const struct ir_value *value, uint32_t first,
                             uint32_t end, const char *name) {
  const char *what = arena_format(pass->function->arena, "is passed to %s", name);
  for (uint32_t i = first; i < end; i++)
    require(pass, ir_operand(value, i), what);
}

static void instrument_image_read(const struct pass *pass, const struct ir_value *read) {
  require_operands(pass, read, 0, read->operand_count, read->call->name);
  const uint32_t origin = add_source(pass, (struct undefined_source){SOURCE_PIXEL, read->place});
  const struct shadow shadow = {
      check_emit_call(pass->function, "undefined.read_image", undefined_read_image,
                      read->call->data, 0, IR_32, read->operands, read->operand_count),
      ir_constant(pass->function, IR_32, origin_with_role(origin, BYTE_DATA))};
  for (const struct ir_value *result = read->next; result->op == IR_RESULT; result = result->next)
    pass->shadows[result->id] = shadow;
}

static void instrument_image_write(const struct pass *pass, const struct ir_value *write) {
  require_operands(pass, write, 0, TEXEL, write->call->name);
  for (unsigned component = 0; TEXEL + component < write->operand_count; component++) {
    const struct shadow shadow = shadow_of(pass, ir_operand(write, TEXEL + component));
    struct ir_value *operands[] = {shadow.bits, shadow.origin, ir_operand(write, IMAGE)};
    if (!ir_is_constant(shadow.bits, 0))
      check_emit_call(pass->function, "undefined.write_image", undefined_write_image, &component,
                      sizeof component, IR_VOID, operands, COUNT_OF(operands));
  }
}

static void instrument_call(const struct pass *pass, const struct ir_value *call) {
  const struct image_access *access = texel_access(call);
  if (access && access->method == IMAGE_WRITES)
    instrument_image_write(pass, call);
  else if (access)
    instrument_image_read(pass, call);
  else if (!call->call->is_check)
    require_operands(pass, call, 0, call->operand_count, call->call->name);
}

// The same collective, on something else in place of its first operand.
static struct ir_value *pick(const struct pass *pass, const struct ir_value *meet,
                             struct ir_value *first) {
  struct ir_value *copy =
      ir_meet(pass->function, meet->collective, meet->type, meet->operands, meet->operand_count);
  copy->operands[0] = first;
  return copy;
}

static struct shadow shadow_of_pick(const struct pass *pass, const struct ir_value *meet,
                                    struct shadow given) {
  struct ir_function *function = pass->function;
  const unsigned width = ir_bits(meet->type);
  struct ir_value *bits = pick(pass, meet, given.bits);
  struct ir_value *origin = pick(pass, meet, ir_resize(function, given.origin, 32, width, false));
  return (struct shadow){bits, ir_resize(function, origin, width, 32, false)};
}

// A fold of something else with another operation, over the same work-items.
static struct ir_value *fold_alike(const struct pass *pass, const struct ir_value *meet,
                                   enum ir_op op, struct ir_value *value) {
  struct arena *arena = pass->function->arena;
  const struct fold *original = meet->collective->data;
  const struct fold fold = {op, original->operation, original->cluster_size};
  struct ir_collective *collective = arena_copy(arena, meet->collective, sizeof *collective);
  collective->data = arena_copy(arena, &fold, sizeof fold);
  return ir_meet(pass->function, collective, value->type, &value, 1);
}

// In a ballot, which is an OR, one work-item's predicate spoils only its own bit.
static struct shadow shadow_of_fold(const struct pass *pass, const struct ir_value *meet,
                                    struct shadow given) {
  struct ir_function *function = pass->function;
  const enum ir_op op = ((const struct fold *)meet->collective->data)->op;
  struct ir_value *own =
      ir_binary(function, IR_AND, given.origin, ir_with(function, IR_NE, given.bits, 0));
  struct ir_value *origin = fold_alike(pass, meet, IR_UMAX, own);
  if (op == IR_AND || op == IR_OR || op == IR_XOR)
    return (struct shadow){fold_alike(pass, meet, IR_OR, given.bits), origin};
  return undefined_taint(function, meet->type, &(struct shadow){origin, origin}, 1);
}

static void instrument_collective(const struct pass *pass, const struct ir_value *meet) {
  const enum ir_flow flow = meet->collective->flow;
  require_operands(pass, meet, flow != IR_FLOW_NONE, meet->operand_count, meet->collective->name);
  if (!pass->is_suspect[meet->id])
    return;
  const struct shadow given = shadow_of(pass, ir_operand(meet, 0));
  pass->shadows[meet->id] =
      flow == IR_FLOW_ONE ? shadow_of_pick(pass, meet, given) : shadow_of_fold(pass, meet, given);
}

static void instrument_pure(const struct pass *pass, const struct ir_value *value) {
  struct shadow operands[IR_MAP_MAX_OPERANDS];
  for (uint32_t i = 0; i < value->operand_count; i++)
    operands[i] = shadow_of(pass, ir_operand(value, i));
  pass->shadows[value->id] = undefined_propagate(pass->function, value, operands);
}

static void instrument_undefined(const struct pass *pass, const struct ir_value *value) {
  const struct ir_variable *variable = value->variable;
  struct undefined_source source = {SOURCE_COMPILER, value->place};
  if (variable)
    source = (struct undefined_source){
        SOURCE_VARIABLE, variable->place ? variable->place : value->place, variable->name};
  const enum byte_role role = map_get(&pass->plan->roles, (uintptr_t)variable);
  const uint32_t origin = origin_with_role(add_source(pass, source), role ? role : BYTE_SPARE);
  const uint64_t bits = ir_ones(value->constant ? (unsigned)value->constant : 64);
  pass->shadows[value->id] = (struct shadow){ir_constant(pass->function, value->type, bits),
                                             ir_constant(pass->function, IR_32, origin)};
}

static void instrument_value(const struct pass *pass, struct ir_value *value) {
  struct ir_function *function = pass->function;
  ir_insert_before(function, value);
  switch (value->op) {
  case IR_UNDEFINED: instrument_undefined(pass, value); break;
  case IR_LOAD:
    if (!pass->shadows[value->id].bits)
      instrument_load(pass, value);
    break;
  case IR_STORE: instrument_store(pass, value); break;
  case IR_ATOMIC: instrument_atomic(pass, value); break;
  case IR_FORGET:
    check_emit_call(function, "undefined.forget", undefined_forget, NULL, 0, IR_VOID,
                    (struct ir_value *[]){ir_object(function, value->variable)}, 1);
    break;
  case IR_CALL: instrument_call(pass, value); break;
  case IR_MEET: instrument_collective(pass, value); break;
  case IR_BRANCH: require(pass, ir_operand(value, 0), "decides this branch"); break;
  default:
    if (ir_has_flag(value->op, IR_PURE) && pass->is_suspect[value->id])
      instrument_pure(pass, value);
  }
}

static bool is_suspect_phi(const struct pass *pass, const struct ir_value *value) {
  return value->op == IR_PHI && value->id < pass->first_new && pass->is_suspect[value->id];
}

static void add_phis(const struct pass *pass) {
  IR_FOR_EACH_BLOCK (block, pass->function)
    IR_FOR_EACH_VALUE (phi, block)
      if (is_suspect_phi(pass, phi)) {
        pass->function->place = phi->place;
        pass->shadows[phi->id].bits = ir_phi(pass->function, block, phi->type);
        pass->shadows[phi->id].origin = ir_phi(pass->function, block, IR_32);
      }
}

static void fill_phis(const struct pass *pass) {
  IR_FOR_EACH_BLOCK (block, pass->function)
    IR_FOR_EACH_VALUE (phi, block)
      for (uint32_t i = 0; is_suspect_phi(pass, phi) && i < phi->operand_count; i++) {
        const struct shadow incoming = shadow_of(pass, ir_operand(phi, i));
        pass->shadows[phi->id].bits->operands[i] = incoming.bits;
        pass->shadows[phi->id].origin->operands[i] = incoming.origin;
      }
}

void undefined_instrument(struct ir_function *function) {
  const struct pass pass = {function, instrumentation_of(function)->undefined,
                            function->value_count, IR_VALUE_TABLE(function, bool),
                            IR_VALUE_TABLE(function, struct shadow)};
  add_source(&pass, (struct undefined_source){SOURCE_LOAD});
  find_suspects(&pass);
  add_phis(&pass);
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      if (value->id < pass.first_new)
        instrument_value(&pass, value);
  fill_phis(&pass);
}
