// Gives a shadow to each value that could be uninitialised, and checks those that decide something.
#include "interp/instruments/undefined/undefined.h"

#include "base/random.h"
#include "interp/builtins/collectives.h"
#include "interp/builtins/image_calls.h"
#include "interp/instruments/roots.h"

struct undefined_pass {
  struct ir_function *function;
  struct undefined_plan *plan;
  uint32_t first_new; // values from this id on are our own
  bool *is_suspect;   // by id, as is the next
  struct shadow *shadows;
  struct map *poison_indexes; // by place and poison
};

// NULL unless it reads or writes a texel.
static const struct image_access *texel_access(const struct ir_value *value) {
  const struct image_access *access =
      value->op == IR_CALL && value->call->run == image_call_run ? value->call->data : NULL;
  return access && !access->block_size ? access : NULL;
}

static bool is_source(const struct ir_value *value) {
  if (value->op == IR_MEET)
    return value->collective->flow == IR_FLOW_ONE;
  if (value->op == IR_POISON)
    return value->poison->value != NULL;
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

static void find_suspects(const struct undefined_pass *pass) {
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

static struct shadow shadow_of(const struct undefined_pass *pass, const struct ir_value *value) {
  if (value->id < pass->first_new && pass->is_suspect[value->id])
    return pass->shadows[value->id];
  return (struct shadow){ir_constant(pass->function, value->type, 0),
                         ir_constant(pass->function, IR_32, 0)};
}

static uint32_t add_source(const struct undefined_pass *pass, struct undefined_source source) {
  struct undefined_plan *plan = pass->plan;
  if (plan->sources.count == ORIGIN_SOURCE_LIMIT)
    return 0;
  VECTOR_PUSH(pass->function->arena, &plan->sources, source);
  return (uint32_t)(plan->sources.count - 1) << ORIGIN_SOURCE_SHIFT;
}

static void require(const struct undefined_pass *pass, const struct ir_value *value,
                    const char *what) {
  const struct shadow shadow = shadow_of(pass, value);
  if (!ir_is_constant(shadow.bits, 0))
    instrument_add_call(pass->function, "undefined.require", undefined_require, what, 0, IR_VOID,
                        (struct ir_value *[]){shadow.bits, shadow.origin}, 2);
}

static struct shadow_access describe(const struct undefined_pass *pass,
                                     const struct ir_value *value) {
  const struct ir_access *access = value->access;
  require(pass, ir_operand(value, 0), "decides this address");
  return (struct shadow_access){.size = access->size,
                                .count = access->count,
                                .is_copy = access->is_copy,
                                .has_one_object = pointer_has_one_root(ir_operand(value, 0)),
                                .atomic = access->atomic};
}

static void fetch(const struct undefined_pass *pass, const struct ir_value *value,
                  void (*run)(const struct call *), const struct shadow_access *access,
                  struct ir_value *const *operands, size_t count) {
  struct shadow *shadow = &pass->shadows[value->id];
  shadow->bits = instrument_add_call(pass->function, "undefined.fetch", run, access, sizeof *access,
                                     value->type, operands, count);
  shadow->origin = ir_result(pass->function, IR_32, 0);
}

// All the components of a vector at once, since nothing may come between them.
static void instrument_load(const struct undefined_pass *pass, const struct ir_value *first) {
  struct ir_value *pointer = ir_operand(first, 0);
  struct shadow_access access = describe(pass, first);
  access.origin = add_source(pass, (struct undefined_source){SOURCE_LOAD, first->place});
  for (const struct ir_value *load = first; load->op == IR_LOAD && load->access == first->access;
       load = load->next) {
    access.skipped = (uint32_t)load->constant * access.size;
    fetch(pass, load, undefined_load, &access, &pointer, 1);
  }
}

static void instrument_store(const struct undefined_pass *pass, const struct ir_value *store) {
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
  instrument_add_call(pass->function, "undefined.store", undefined_store, &access, sizeof access,
                      IR_VOID, operands, 1 + 2 * access.count);
}

static void instrument_atomic(const struct undefined_pass *pass, const struct ir_value *atomic) {
  struct shadow_access access = describe(pass, atomic);
  access.origin = add_source(pass, (struct undefined_source){SOURCE_LOAD, atomic->place});
  require(pass, ir_operand(atomic, IR_ATOMIC_COMPARATOR), "decides this exchange");
  const struct shadow operand = shadow_of(pass, ir_operand(atomic, IR_ATOMIC_OPERAND));
  struct ir_value *operands[] = {ir_operand(atomic, 0), operand.bits, operand.origin,
                                 ir_operand(atomic, IR_ATOMIC_OPERAND)};
  fetch(pass, atomic, undefined_atomic, &access, operands, COUNT_OF(operands));
}

static void require_operands(const struct undefined_pass *pass, const struct ir_value *value,
                             uint32_t first, uint32_t end, const char *name) {
  const char *what = arena_format(pass->function->arena, "is passed to %s", name);
  for (uint32_t i = first; i < end; i++)
    require(pass, ir_operand(value, i), what);
}

static void instrument_image_read(const struct undefined_pass *pass, const struct ir_value *read) {
  require_operands(pass, read, 0, read->operand_count, read->call->name);
  const uint32_t origin = add_source(pass, (struct undefined_source){SOURCE_PIXEL, read->place});
  const struct shadow shadow = {
      instrument_add_call(pass->function, "undefined.read_image", undefined_read_image,
                          read->call->data, 0, IR_32, read->operands, read->operand_count),
      ir_constant(pass->function, IR_32, origin_with_role(origin, BYTE_DATA))};
  for (const struct ir_value *result = read->next; result->op == IR_RESULT; result = result->next)
    pass->shadows[result->id] = shadow;
}

static void instrument_image_write(const struct undefined_pass *pass,
                                   const struct ir_value *write) {
  require_operands(pass, write, 0, TEXEL, write->call->name);
  for (unsigned component = 0; TEXEL + component < write->operand_count; component++) {
    const struct shadow shadow = shadow_of(pass, ir_operand(write, TEXEL + component));
    struct ir_value *operands[] = {shadow.bits, shadow.origin, ir_operand(write, IMAGE)};
    if (!ir_is_constant(shadow.bits, 0))
      instrument_add_call(pass->function, "undefined.write_image", undefined_write_image,
                          &component, sizeof component, IR_VOID, operands, COUNT_OF(operands));
  }
}

static void instrument_call(const struct undefined_pass *pass, const struct ir_value *call) {
  const struct image_access *access = texel_access(call);
  if (access && access->method == IMAGE_WRITES)
    instrument_image_write(pass, call);
  else if (access)
    instrument_image_read(pass, call);
  else if (!call->call->is_check)
    require_operands(pass, call, 0, call->operand_count, call->call->name);
}

// The same collective, on something else in place of its first operand.
static struct ir_value *pick(const struct undefined_pass *pass, const struct ir_value *meet,
                             struct ir_value *first) {
  struct ir_value *copy =
      ir_meet(pass->function, meet->collective, meet->type, meet->operands, meet->operand_count);
  copy->operands[0] = first;
  return copy;
}

// A work-item that is not there gives zeros, so it is the initialised bits that are passed.
static struct shadow shadow_of_pick(const struct undefined_pass *pass, const struct ir_value *meet,
                                    struct shadow given) {
  struct ir_function *function = pass->function;
  const unsigned width = ir_bits(meet->type);
  struct ir_value *initialized =
      pick(pass, meet, ir_with(function, IR_XOR, given.bits, ir_ones(width)));
  struct ir_value *is_there =
      ir_with(function, IR_NE, pick(pass, meet, ir_constant(function, meet->type, 1)), 0);
  const uint32_t absent = origin_with_role(
      add_source(pass, (struct undefined_source){SOURCE_ABSENT_ITEM, meet->place}), BYTE_SPARE);
  struct ir_value *origin = pick(pass, meet, ir_resize(function, given.origin, 32, width, false));
  return (struct shadow){ir_with(function, IR_XOR, initialized, ir_ones(width)),
                         ir_ternary(function, IR_SELECT, is_there,
                                    ir_resize(function, origin, width, 32, false),
                                    ir_constant(function, IR_32, absent))};
}

// A fold of something else with another operation, over the same work-items.
static struct ir_value *fold_alike(const struct undefined_pass *pass, const struct ir_value *meet,
                                   enum ir_op op, struct ir_value *value) {
  struct arena *arena = pass->function->arena;
  const struct fold *original = meet->collective->data;
  const struct fold fold = {op, original->operation, original->cluster_size};
  struct ir_collective *collective = arena_copy(arena, meet->collective, sizeof *collective);
  collective->data = arena_copy(arena, &fold, sizeof fold);
  return ir_meet(pass->function, collective, value->type, &value, 1);
}

// In a ballot, which is an OR, one work-item's predicate spoils only its own bit.
static struct shadow shadow_of_fold(const struct undefined_pass *pass, const struct ir_value *meet,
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

static void instrument_collective(const struct undefined_pass *pass, const struct ir_value *meet) {
  const enum ir_flow flow = meet->collective->flow;
  require_operands(pass, meet, flow != IR_FLOW_NONE, meet->operand_count, meet->collective->name);
  if (!pass->is_suspect[meet->id])
    return;
  const struct shadow given = shadow_of(pass, ir_operand(meet, 0));
  pass->shadows[meet->id] =
      flow == IR_FLOW_ONE ? shadow_of_pick(pass, meet, given) : shadow_of_fold(pass, meet, given);
}

static void instrument_pure(const struct undefined_pass *pass, const struct ir_value *value) {
  struct shadow operands[IR_MAP_MAX_OPERANDS];
  for (uint32_t i = 0; i < value->operand_count; i++)
    operands[i] = shadow_of(pass, ir_operand(value, i));
  pass->shadows[value->id] = undefined_propagate(pass->function, value, operands);
}

static void instrument_undefined(const struct undefined_pass *pass, const struct ir_value *value) {
  const struct ir_variable *variable = value->variable;
  struct undefined_source source = {SOURCE_COMPILER, value->place};
  if (variable)
    source = (struct undefined_source){
        SOURCE_VARIABLE, variable->place ? variable->place : value->place, variable->name};
  const unsigned width = value->constant % IR_UNDEFINED_OFFSET_UNIT;
  if (variable && width) {
    source.layout = (const struct type_layout *)(uintptr_t)map_get(&pass->plan->variable_layouts,
                                                                   (uintptr_t)variable->identity);
    source.offset = value->constant / IR_UNDEFINED_OFFSET_UNIT;
  }
  const enum byte_role role = map_get(&pass->plan->roles, (uintptr_t)variable);
  const uint32_t origin = origin_with_role(add_source(pass, source), role ? role : BYTE_SPARE);
  const uint64_t bits = ir_ones(width ? width : 64);
  pass->shadows[value->id] = (struct shadow){ir_constant(pass->function, value->type, bits),
                                             ir_constant(pass->function, IR_32, origin)};
}

static uint32_t poison_source(enum poison_kind kind) {
  return (uint32_t)(FIRST_POISON_SOURCE + kind) << ORIGIN_SOURCE_SHIFT;
}

static uint32_t poison_origin(const struct undefined_pass *pass, const struct ir_value *value) {
  struct undefined_plan *plan = pass->plan;
  const struct poison *poison = value->poison;
  uint64_t *index = map_slot(pass->function->scratch, pass->poison_indexes,
                             random_mix((uintptr_t)value->place) ^ (uintptr_t)poison);
  if (!*index && plan->poisons.count < ORIGIN_OBJECT_LIMIT) {
    *index = plan->poisons.count;
    VECTOR_PUSH(pass->function->arena, &plan->poisons,
                (struct undefined_source){SOURCE_POISON, value->place, .poison = poison});
  }
  return origin_with_role(poison_source(poison->kind) | (uint32_t)(*index ? *index : poison->kind),
                          BYTE_DATA);
}

// A value that is undefined already keeps its origin, and so the first fault is the one named.
static struct shadow shadow_of_poison(const struct undefined_pass *pass,
                                      const struct ir_value *value) {
  struct ir_function *function = pass->function;
  const struct shadow given = shadow_of(pass, ir_operand(value, 0));
  struct ir_value *condition = ir_operand(value, 1);
  struct ir_value *none = ir_constant(function, value->type, 0);
  if (!value->poison->value) {
    struct ir_value *source =
        ir_with(function, IR_AND, given.origin, (ORIGIN_SOURCE_LIMIT - 1) << ORIGIN_SOURCE_SHIFT);
    struct ir_value *ends =
        ir_binary(function, IR_AND, condition,
                  ir_with(function, IR_EQ, source, poison_source(value->poison->kind)));
    return (struct shadow){ir_ternary(function, IR_SELECT, ends, none, given.bits), given.origin};
  }
  struct ir_value *was_sound = ir_with(function, IR_EQ, given.bits, 0);
  struct ir_value *all = ir_constant(function, value->type, ir_ones((unsigned)value->constant));
  struct ir_value *bits = ir_ternary(function, IR_SELECT, condition, all, none);
  struct ir_value *origin = ir_constant(function, IR_32, poison_origin(pass, value));
  return (struct shadow){ir_ternary(function, IR_SELECT, was_sound, bits, given.bits),
                         ir_ternary(function, IR_SELECT, was_sound, origin, given.origin)};
}

static void instrument_value(const struct undefined_pass *pass, struct ir_value *value) {
  struct ir_function *function = pass->function;
  ir_insert_before(function, value);
  switch (value->op) {
  case IR_UNDEFINED: instrument_undefined(pass, value); break;
  case IR_POISON: pass->shadows[value->id] = shadow_of_poison(pass, value); break;
  case IR_LOAD:
    if (!pass->shadows[value->id].bits)
      instrument_load(pass, value);
    break;
  case IR_STORE: instrument_store(pass, value); break;
  case IR_ATOMIC: instrument_atomic(pass, value); break;
  case IR_FORGET:
    instrument_add_call(function, "undefined.forget", undefined_forget, NULL, 0, IR_VOID,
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

static bool is_suspect_phi(const struct undefined_pass *pass, const struct ir_value *value) {
  return value->op == IR_PHI && value->id < pass->first_new && pass->is_suspect[value->id];
}

static void add_phis(const struct undefined_pass *pass) {
  IR_FOR_EACH_BLOCK (block, pass->function)
    IR_FOR_EACH_VALUE (phi, block)
      if (is_suspect_phi(pass, phi)) {
        pass->function->place = phi->place;
        pass->shadows[phi->id].bits = ir_phi(pass->function, block, phi->type);
        pass->shadows[phi->id].origin = ir_phi(pass->function, block, IR_32);
      }
}

static void fill_phis(const struct undefined_pass *pass) {
  IR_FOR_EACH_BLOCK (block, pass->function)
    IR_FOR_EACH_VALUE (phi, block)
      for (uint32_t i = 0; is_suspect_phi(pass, phi) && i < phi->operand_count; i++) {
        const struct shadow incoming = shadow_of(pass, ir_operand(phi, i));
        pass->shadows[phi->id].bits->operands[i] = incoming.bits;
        pass->shadows[phi->id].origin->operands[i] = incoming.origin;
      }
}

static void add_first_sources(const struct undefined_pass *pass) {
  static const struct poison any[POISON_KIND_COUNT] = {
      {"an undefined result", "the kernel has too many operations to say which made it"},
      {"a NaN or an infinity", "the kernel has too many operations to say which made it",
       .kind = POISON_NON_FINITE},
  };
  add_source(pass, (struct undefined_source){SOURCE_LOAD});
  for (size_t kind = 0; kind < POISON_KIND_COUNT; kind++) {
    const struct undefined_source source = {SOURCE_POISON, .poison = &any[kind]};
    add_source(pass, source);
    VECTOR_PUSH(pass->function->arena, &pass->plan->poisons, source);
  }
}

static void remove_poison(struct ir_function *function) {
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      if (value->op == IR_POISON)
        ir_replace(value, ir_operand(value, 0));
}

void undefined_add_checks(struct ir_function *function, const struct variant *variant) {
  (void)variant;
  const struct undefined_pass pass = {function,
                                      function->instrumentation->undefined,
                                      function->value_count,
                                      IR_VALUE_TABLE(function, bool),
                                      IR_VALUE_TABLE(function, struct shadow),
                                      &(struct map){0}};
  add_first_sources(&pass);
  find_suspects(&pass);
  add_phis(&pass);
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      if (value->id < pass.first_new)
        instrument_value(&pass, value);
  fill_phis(&pass);
  remove_poison(function);
}
