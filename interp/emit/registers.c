// Linear scan. Live ranges follow the order of the code and not the graph, which is what lanes
// need: those that wait for a later block must find their values untouched by the blocks between.
#include "interp/emit/registers.h"

enum {
  FOREVER = UINT32_MAX,
  MIN_LANES = 64,
  // A batch gets narrower until its innermost loops fit the first cache, and all of it the second.
  LOOP_BUDGET = 32 * 1024,
  KERNEL_BUDGET = 192 * 1024,
  REGISTER_LIMIT = 1 << 30,
};

struct live_range {
  uint32_t start, end;
  uint32_t last_read;      // of a loop's phi, which is written again at its end
  struct ir_value *leader; // whose register it shares, or NULL
  uint32_t number;
  struct ir_value *next_starting, *next_ending;
};

struct register_allocation {
  struct ir_function *function;
  struct live_range *ranges;
  uint32_t *positions; // by value id
  uint32_t position_count;
  VECTOR(uint32_t) free[CLASS_COUNT];
  uint32_t counts[CLASS_COUNT];
};

enum register_class registers_class(const struct ir_value *value) {
  if (value->op == IR_SHAPE)
    return CLASS_SHAPE;
  return !value->is_varying ? CLASS_UNIFORM : value->type == IR_64 ? CLASS_ROW_64 : CLASS_ROW_32;
}

// An op reads at an even position and writes at the next, so it may reuse an operand's register.
static uint32_t write_position(const struct register_allocation *allocation,
                               const struct ir_value *value) {
  const bool works_in_place = ir_is_arithmetic(value->op);
  return allocation->positions[value->id] + works_in_place;
}

static uint32_t end_of(const struct register_allocation *allocation, const struct ir_block *block) {
  return allocation->positions[block->last->id];
}

// What is written in a loop for use after it must survive the iterations that other lanes still
// run.
static void cover_loops_left(const struct register_allocation *allocation, struct live_range *range,
                             const struct ir_block *from, const struct ir_block *to,
                             bool is_masked) {
  for (const struct ir_loop *loop = from->loop; loop && !loop_contains(loop, to);
       loop = loop->parent) {
    const uint32_t start = allocation->positions[loop->header->first->id];
    if ((is_masked || loop->is_divergent) && start < range->start)
      range->start = start;
  }
}

static void note_use(const struct register_allocation *allocation, const struct ir_value *value,
                     const struct ir_block *block, uint32_t position) {
  if (!value->block)
    return;
  struct live_range *range = &allocation->ranges[value->id];
  for (const struct ir_loop *loop = block->loop; loop && !loop_contains(loop, value->block);
       loop = loop->parent)
    position = end_of(allocation, loop->last) + 1;
  if (value->block->order == 0 && block->order != 0)
    position = FOREVER;
  if (position > range->last_read)
    range->last_read = position;
  cover_loops_left(allocation, range, value->block, block, false);
}

static void note_phi(const struct register_allocation *allocation, const struct ir_value *phi) {
  struct live_range *range = &allocation->ranges[phi->id];
  for (size_t index = 0; index < phi->operand_count; index++) {
    const struct ir_block *from = phi->block->predecessors.items[index];
    const uint32_t position = end_of(allocation, from);
    note_use(allocation, ir_operand(phi, index), from, position);
    if (position + 1 < range->start)
      range->start = position + 1;
    if (position + 1 > range->end)
      range->end = position + 1;
    cover_loops_left(allocation, range, from, phi->block, phi->block->is_join);
  }
}

static void find_ranges(struct register_allocation *allocation) {
  struct ir_function *function = allocation->function;
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      allocation->positions[value->id] = allocation->position_count;
      allocation->position_count += 2;
      const uint32_t written = ir_continues_read(value)
                                   ? allocation->ranges[value->previous->id].start
                                   : write_position(allocation, value);
      allocation->ranges[value->id] = (struct live_range){written, written};
    }
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      if (value->op == IR_PHI)
        note_phi(allocation, value);
      else
        for (size_t index = 0; index < value->operand_count; index++)
          note_use(allocation, ir_operand(value, index), block, allocation->positions[value->id]);
    }
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      struct live_range *range = &allocation->ranges[value->id];
      if (range->last_read > range->end)
        range->end = range->last_read;
    }
}

// A loop's next value can go straight into its phi's register once the phi has been read.
static void share_loop_registers(const struct register_allocation *allocation,
                                 const struct ir_loop *loop) {
  const size_t back = cfg_predecessor_index(loop->header, loop->last);
  for (struct ir_value *phi = loop->header->first; phi->op == IR_PHI; phi = phi->next) {
    const struct ir_value *next = ir_operand(phi, back);
    struct live_range *own = &allocation->ranges[phi->id], *other = &allocation->ranges[next->id];
    if (!loop_contains(loop, next->block) || (next->op == IR_PHI && next->block == loop->header))
      continue;
    if (other->leader || registers_class(next) != registers_class(phi) ||
        own->last_read >= other->start || other->end > end_of(allocation, loop->last) + 1)
      continue;
    other->leader = phi;
  }
}

static void take_register(struct register_allocation *allocation, const struct ir_value *value) {
  const enum register_class class = registers_class(value);
  struct live_range *range = &allocation->ranges[value->id];
  if (allocation->free[class].count)
    range->number = allocation->free[class].items[--allocation->free[class].count];
  else
    range->number = allocation->counts[class]++;
}

static void scan(struct register_allocation *allocation) {
  struct ir_function *function = allocation->function;
  struct arena *scratch = function->scratch;
  struct ir_value **starting = ARENA_ARRAY(scratch, struct ir_value *, allocation->position_count);
  struct ir_value **ending = ARENA_ARRAY(scratch, struct ir_value *, allocation->position_count);
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      struct live_range *range = &allocation->ranges[value->id];
      if (value->type == IR_VOID || range->leader)
        continue;
      range->next_starting = starting[range->start];
      starting[range->start] = value;
      if (range->end != FOREVER) {
        range->next_ending = ending[range->end];
        ending[range->end] = value;
      }
    }
  const struct live_range *ranges = allocation->ranges;
  for (uint32_t position = 0; position < allocation->position_count; position++) {
    for (struct ir_value *value = starting[position]; value;
         value = ranges[value->id].next_starting)
      take_register(allocation, value);
    for (struct ir_value *value = ending[position]; value; value = ranges[value->id].next_ending)
      VECTOR_PUSH(scratch, &allocation->free[registers_class(value)], ranges[value->id].number);
  }
}

static const struct live_range *shared_range(const struct register_allocation *allocation,
                                             const struct ir_value *value) {
  const struct live_range *range = &allocation->ranges[value->id];
  while (range->leader)
    range = &allocation->ranges[range->leader->id];
  return range;
}

static const uint64_t BYTES_PER_LANE[CLASS_COUNT] = {0, 4, 8, 4};

// The rows that a loop computes with. An index is not among them, since its shape stands for it.
static uint64_t loop_bytes_per_lane(const struct register_allocation *allocation,
                                    const struct ir_loop *loop) {
  struct ir_function *function = allocation->function;
  struct map seen = {0};
  uint64_t bytes = 0;
  for (size_t order = loop->header->order; order <= loop->last->order; order++)
    IR_FOR_EACH_VALUE (user, function->blocks.items[order])
      for (size_t index = 0; ir_is_arithmetic(user->op) && index <= user->operand_count; index++) {
        const struct ir_value *value = index ? ir_operand(user, index - 1) : user;
        const enum register_class class = registers_class(value);
        const uint64_t key =
            (uint64_t)shared_range(allocation, value)->number * CLASS_COUNT + class;
        bytes += (*map_slot(function->scratch, &seen, key))++ ? 0 : BYTES_PER_LANE[class];
      }
  return bytes;
}

static uint32_t choose_lanes(const struct register_allocation *allocation,
                             const struct variant *variant, const struct code *code) {
  uint64_t in_all = code->private_bytes, in_loops = 0;
  for (size_t class = 0; class < CLASS_COUNT; class++)
    in_all += BYTES_PER_LANE[class] * allocation->counts[class];
  const struct ir_function *function = allocation->function;
  for (size_t index = 0; index < function->loops.count; index++) {
    const struct ir_loop *loop = function->loops.items[index];
    const bool is_innermost =
        index + 1 == function->loops.count || function->loops.items[index + 1]->parent != loop;
    const uint64_t bytes = is_innermost ? loop_bytes_per_lane(allocation, loop) : 0;
    in_loops = bytes > in_loops ? bytes : in_loops;
  }
  uint32_t lanes = variant->max_lanes;
  while (lanes > MIN_LANES && (lanes * in_all > KERNEL_BUDGET || lanes * in_loops > LOOP_BUDGET))
    lanes /= 2;
  return lanes;
}

static void pool_constants(struct ir_function *function, uint32_t *offsets, struct code *code) {
  VECTOR(uint64_t) constants = {0};
  VECTOR_PUSH(function->arena, &constants, 0); // an offset of 0 then means "not pooled yet"
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (user, block)
      for (size_t index = 0; index < user->operand_count; index++) {
        const struct ir_value *value = ir_operand(user, index);
        if (value->block || offsets[value->id])
          continue;
        offsets[value->id] = (uint32_t)(constants.count * sizeof(uint64_t));
        VECTOR_PUSH(function->arena, &constants,
                    value->op == IR_OBJECT ? pointer_to_object(value->variable->object)
                                           : value->constant);
      }
  code->constants = constants.items;
  code->constant_count = constants.count;
}

// No move is made from a value that is in its phi's register already, so the value lives on as the
// phi. Returns whether any span grew.
static bool extend_into_phis(const struct ir_function *function,
                             const struct registers *registers) {
  bool grew = false;
  for (size_t order = function->blocks.count; order-- > 0;)
    for (const struct ir_value *phi = function->blocks.items[order]->first; phi->op == IR_PHI;
         phi = phi->next)
      for (size_t index = 0; index < phi->operand_count; index++) {
        const uint32_t id = ir_operand(phi, index)->id, until = registers->lives[phi->id].until;
        if (registers->offsets[id] != registers->offsets[phi->id] ||
            registers->lives[id].until >= until)
          continue;
        registers->lives[id].until = until;
        grew = true;
      }
  return grew;
}

static struct registers place_registers(const struct register_allocation *allocation,
                                        struct code *code) {
  struct ir_function *function = allocation->function;
  struct registers registers = {IR_VALUE_TABLE(function, uint32_t), allocation->positions,
                                IR_VALUE_TABLE(function, struct live_span)};
  pool_constants(function, registers.offsets, code);
  registers.loop_records = (uint32_t)(code->constant_count * sizeof(uint64_t));

  // A gap after each row keeps rows from falling on the same cache sets.
  const uint64_t row = 4ULL * code->lanes + REGISTER_ALIGNMENT;
  const uint64_t strides[CLASS_COUNT] = {sizeof(uint64_t), row, row + 4ULL * code->lanes, row};
  uint64_t bases[CLASS_COUNT];
  uint64_t end = registers.loop_records + function->loops.count * sizeof(struct loop_record);
  for (size_t class = 0; class < CLASS_COUNT; class++) {
    bases[class] = (end + REGISTER_ALIGNMENT - 1) / REGISTER_ALIGNMENT * REGISTER_ALIGNMENT;
    end = bases[class] + strides[class] * allocation->counts[class];
    registers.spare[class] = (uint32_t)end;
    end += class == CLASS_SHAPE ? 0 : strides[class];
  }
  if (end > REGISTER_LIMIT)
    arena_fail(function->arena, "it needs more than the limit of %d MiB of registers",
               REGISTER_LIMIT >> 20);
  code->register_bytes = (uint32_t)end;

  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      const struct live_range *range = shared_range(allocation, value);
      const enum register_class class = registers_class(value);
      registers.offsets[value->id] = (uint32_t)(bases[class] + strides[class] * range->number);
      registers.lives[value->id] = (struct live_span){range->start, range->end};
    }
  while (extend_into_phis(function, &registers))
    continue;
  return registers;
}

struct registers registers_allocate(struct ir_function *function, const struct variant *variant,
                                    struct code *code) {
  struct register_allocation allocation = {function, IR_VALUE_TABLE(function, struct live_range),
                                           IR_VALUE_TABLE(function, uint32_t)};
  find_ranges(&allocation);
  VECTOR_FOR_EACH (loop, &function->loops)
    share_loop_registers(&allocation, *loop);
  scan(&allocation);
  code->lanes = choose_lanes(&allocation, variant, code);
  return place_registers(&allocation, code);
}
