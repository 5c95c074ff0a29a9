// A region as a C function: a loop over vectors of lanes, and in it a label for each block.
//
// Lanes split and meet as in the interpreter. Those bound for a later block wait in that block's
// mask, and the lanes that are furthest behind run. Which blocks can have lanes waiting is known
// here, so where none can, a jump is a plain goto.
#include "interp/compiler/writer.h"
#include "interp/machine/task.h"

enum { CHEAP_BLOCK_OPS = 12 };

struct region_flow {
  struct c_writer *writer;
  const struct code_region *region;
  const struct step *steps;
  bool *starts_block, *has_waiting; // by op, from the region's first up to its end
  uint32_t *latch_of;               // likewise: the back edge that leads there, or 0
  bool may_be_empty;                // the block that is being written runs even for no lanes
};

#define AT_OP(flow, table, op) ((flow)->table[(op) - (flow)->region->first])

static size_t exit_number(const struct code_region *region, uint32_t op) {
  size_t number = 0;
  while (region->exits[number] != op)
    number++;
  return number;
}

// A loop's last op is a block of the region. Any other op at the end is an exit.
static bool is_inside(const struct region_flow *flow, uint32_t op) {
  return op < flow->region->end + flow->region->is_loop;
}

static uint32_t next_waiting(const struct region_flow *flow, uint32_t op) {
  do
    op++;
  while (is_inside(flow, op) && !AT_OP(flow, has_waiting, op));
  return op;
}

static void go_to_waiting(const struct region_flow *flow, uint32_t op) {
  const uint32_t next = next_waiting(flow, op);
  if (is_inside(flow, next))
    WRITE(flow->writer, "goto resume_%u;\n", next);
  else
    WRITE(flow->writer, "goto done;\n");
}

static void send_ahead(const struct region_flow *flow, uint32_t target, const char *lanes) {
  if (is_inside(flow, target)) {
    AT_OP(flow, has_waiting, target) = true;
    WRITE(flow->writer, "waiting_%u |= %s;\n", target, lanes);
  } else {
    WRITE(flow->writer, "exit_%zu |= %s;\n", exit_number(flow->region, target), lanes);
  }
}

static void jump(const struct region_flow *flow, uint32_t op, uint32_t target) {
  if (is_inside(flow, target) && target < next_waiting(flow, op) && !flow->may_be_empty) {
    WRITE(flow->writer, "goto run_%u;\n", target);
    return;
  }
  send_ahead(flow, target, "mask");
  go_to_waiting(flow, op);
}

static void branch(const struct region_flow *flow, uint32_t op) {
  struct c_writer *writer = flow->writer;
  const struct step *step = &flow->steps[op];
  const struct operand truth = {
      .size = 4, .is_uniform = step->operands[0].is_uniform && step->operands[1].is_uniform};
  const char *condition = rows_apply(writer, op, truth);
  uint32_t targets[2];
  regions_successors(writer->code, op, targets);
  if (variable_is_vector(writer, truth)) {
    WRITE(writer, "chosen = mask_of_x%u(%s);\n", flow->region->width, condition);
    send_ahead(flow, targets[0], "mask & chosen");
    send_ahead(flow, targets[1], "mask & ~chosen");
    go_to_waiting(flow, op);
    return;
  }
  // The nearer side comes first, so that it does not see the other as lanes that wait.
  const bool is_negated = targets[1] < targets[0];
  WRITE(writer, "if (%s%s) {\n", is_negated ? "!" : "", condition);
  jump(flow, op, targets[is_negated]);
  WRITE(writer, "}\n");
  jump(flow, op, targets[!is_negated]);
}

static void enter_loop(const struct region_flow *flow, uint32_t op) {
  const struct op *enter = &flow->writer->code->prologue[op];
  WRITE(flow->writer, "set_loop_record(registers + %u, 0, %u);\n", enter->a, enter->b);
}

// Only a lone work-item has inner loops here. Their counts go to their records when it leaves.
static void go_round_inner_loop(const struct region_flow *flow, uint32_t op) {
  struct c_writer *writer = flow->writer;
  const struct op *ops = writer->code->prologue;
  const uint32_t first_check = watch_first_check(ops[op].loop);
  if (first_check == UINT32_MAX)
    WRITE(writer, "if (LIKELY(fuel)) {\n");
  else // the interpreter takes over where it starts to watch the loop
    WRITE(writer, "if (LIKELY(fuel && count_%u + 1 < %u)) {\n", ops[op].a, first_check);
  WRITE(writer, "fuel--, count_%u++;\ngoto again_%u;\n}\n", ops[op].a, op + ops[op].b);
  for (uint32_t latch = op; latch < flow->region->end; latch++)
    if (flow->steps[latch].kind == STEP_LOOP_AGAIN && latch + ops[latch].b <= op)
      WRITE(writer, "set_loop_record(registers + %u, count_%u, %u);\n", ops[latch].a, ops[latch].a,
            watch_first_check(ops[latch].loop));
  variables_store(writer, op, true);
  WRITE(writer, "frame->iterations = count, frame->fuel -= fuel;\nreturn 1U << %zu;\n",
        exit_number(flow->region, op));
}

static void go_round(const struct region_flow *flow) {
  const bool has_fuel = flow->region->has_inner_loops;
  WRITE(flow->writer, "if (LIKELY(count < allowed%s)) {\ncount++%s;\ngoto again_%u;\n}\n",
        has_fuel ? " && fuel" : "", has_fuel ? ", fuel--" : "", flow->region->first);
  WRITE(flow->writer, "exit_0 |= mask;\ngoto done;\n");
}

// A phi where lanes do not meet has moves without a mask on all sides, since only one side runs.
// That is no longer so if a block runs for no lanes.
static void move(const struct region_flow *flow, const struct step *step) {
  struct c_writer *writer = flow->writer;
  const struct operand to = step->result.operand;
  const bool is_vector = variable_is_vector(writer, to);
  const char *value = variable_read_as(writer, step->operands[0], is_vector);
  if (is_vector && (step->operation == IR_KEEP || flow->may_be_empty))
    value = arena_format(writer->arena, "keep_%ux%u(mask, %s, %s)", to.size * 8,
                         writer->region->width, value, variable_read(writer, to));
  variable_write(writer, step->result, value);
}

// The first op after `op` at which the interpreter may take over.
static uint32_t next_way_out(const struct region_flow *flow, uint32_t op) {
  while (op < flow->region->end && flow->steps[op].kind != STEP_LOOP_AGAIN)
    op++;
  return op;
}

static void call(struct c_writer *writer, uint32_t op) {
  const struct call *arguments = &writer->code->prologue[op].call->arguments;
  for (size_t index = 0; index < arguments->operand_count; index++)
    variable_hand_over(writer, arguments->operands[index]);
  WRITE(writer, "if (!LIKELY(frame->call(frame, registers, %u))) return 0;\n", op);
  variable_write(writer, writer->code->steps[op].result, variable_place(writer, arguments->result));
}

// Returns whether the lanes go on to the next op.
static bool write_op(const struct region_flow *flow, uint32_t op) {
  struct c_writer *writer = flow->writer;
  const struct step *step = &flow->steps[op];
  const struct op *lane_op = &writer->code->prologue[op];
  switch ((enum step_kind)step->kind) {
  case STEP_OTHER:
  case STEP_ARITHMETIC:
    if (step->operation == IR_CALL)
      call(writer, op);
    else if (step_is_atomic(step))
      atomics_write(writer, op);
    else
      variable_write(writer, step->result, rows_apply(writer, op, step->result.operand));
    return true;
  case STEP_MOVE: move(flow, step); return true;
  case STEP_INPUT:
    variable_write(writer, step->result,
                   arena_format(writer->arena, "frame->inputs[%u]", lane_op->a));
    return true;
  case STEP_SHAPE: // compiled code needs none, and a handler that does measures it anew
    if (step->result.live.until >= flow->steps[next_way_out(flow, op)].position)
      WRITE(writer, "AT(u32, registers + %u + SHAPE_PATTERN) = PATTERN_IRREGULAR;\n",
            lane_op->result);
    return true;
  case STEP_READ:
  case STEP_WRITE: accesses_write(writer, op); return true;
  case STEP_LOOP_ENTER:
    if (flow->region->is_loop)
      WRITE(writer, "count_%u = 0;\n", lane_op->a);
    else
      enter_loop(flow, op);
    return true;
  case STEP_JUMP: jump(flow, op, op + lane_op->b); return false;
  case STEP_BRANCH: branch(flow, op); return false;
  case STEP_LOOP_AGAIN: go_round_inner_loop(flow, op); return false;
  default: arena_fail(writer->arena, "op %u cannot be compiled", op);
  }
}

// Whether running the block for no lanes costs less than a test that is hard to predict.
static bool is_cheap(const struct region_flow *flow, uint32_t first) {
  for (uint32_t op = first; op < flow->region->end && op - first < CHEAP_BLOCK_OPS; op++) {
    const struct step *step = &flow->steps[op];
    const enum ir_op operation = step->operation;
    if (step->kind == STEP_JUMP || (op > first && AT_OP(flow, starts_block, op)))
      return true;
    if (step->kind == STEP_BRANCH)
      return !step->operands[0].is_uniform || !step->operands[1].is_uniform;
    if ((step->kind != STEP_MOVE && step->kind != STEP_ARITHMETIC) ||
        step->result.operand.is_uniform || operation == IR_UDIV || operation == IR_SDIV ||
        operation == IR_FDIV || operation == IR_SQRT)
      return false;
  }
  return false;
}

static void begin_block(struct region_flow *flow, uint32_t op) {
  struct c_writer *writer = flow->writer;
  flow->may_be_empty = false;
  if (AT_OP(flow, has_waiting, op)) {
    WRITE(writer, "resume_%u:\nmask = waiting_%u, waiting_%u = 0;\n", op, op, op);
    flow->may_be_empty = flow->region->width > 1 && is_cheap(flow, op);
  }
  if (AT_OP(flow, has_waiting, op) && !flow->may_be_empty) {
    WRITE(writer, "if (!mask)\n");
    go_to_waiting(flow, op);
  }
  WRITE(writer, "run_%u:;\n", op);
  if (AT_OP(flow, latch_of, op)) {
    iterations_write(writer, AT_OP(flow, latch_of, op));
    WRITE(writer, "again_%u:;\n", op);
  }
}

static void find_blocks(const struct region_flow *flow) {
  const struct code_region *region = flow->region;
  AT_OP(flow, starts_block, region->first) = AT_OP(flow, starts_block, region->end) = true;
  AT_OP(flow, latch_of, region->first) = region->is_loop ? region->end : 0;
  for (uint32_t op = region->first; op < region->end; op++) {
    uint32_t successors[2];
    for (size_t left = regions_successors(flow->writer->code, op, successors); left--;) {
      AT_OP(flow, starts_block, op + 1) = true;
      if (successors[left] <= region->end)
        AT_OP(flow, starts_block, successors[left]) = true;
      if (flow->steps[op].kind == STEP_LOOP_AGAIN)
        AT_OP(flow, latch_of, successors[left]) = op;
    }
  }
}

static void write_blocks(struct region_flow *flow) {
  const struct code_region *region = flow->region;
  for (uint32_t op = region->first; op < region->end; op++) {
    if (AT_OP(flow, starts_block, op))
      begin_block(flow, op);
    if (write_op(flow, op) && AT_OP(flow, starts_block, op + 1))
      jump(flow, op, op + 1);
  }
  if (region->is_loop) {
    begin_block(flow, region->end);
    go_round(flow);
  }
}

static const char *mask_type(const struct region_flow *flow) {
  return variable_type(flow->writer, flow->region->width > 1 ? flow->region->width / 8 : 4, false);
}

static void write_ending(const struct region_flow *flow) {
  struct c_writer *writer = flow->writer;
  const struct code_region *region = flow->region;
  const bool is_lone = writer->target->key.is_lone;
  WRITE(writer, "done:;\n");
  if (region->is_loop) {
    variables_store(writer, region->end, false);
    WRITE(writer, "most = count > most ? count : most;\n");
  }
  for (uint32_t exit = 0; exit < region->exit_count; exit++) {
    WRITE(writer, "taken |= (u32)(exit_%u != 0) << %u;\n", exit, exit);
    if (region->exit_count > 1 && region->width > 1)
      WRITE(writer, "AT(%s, (u8 *)frame->exits[%u] + first / 8) = exit_%u;\n", mask_type(flow),
            exit, exit);
    else if (region->exit_count > 1 && !is_lone)
      WRITE(writer, "set_bit(frame->exits[%u], first, exit_%u);\n", exit, exit);
  }
  WRITE(writer, "}\n");
  variables_finish(writer);
  if (region->is_loop)
    WRITE(writer, "frame->iterations = most, frame->fuel = %s;\n",
          region->has_inner_loops ? "frame->fuel - fuel" : "most");
  WRITE(writer, "return taken;\n}\n");
}

static void write_loop_head(const struct region_flow *flow, struct text *head) {
  const struct code_region *region = flow->region;
  const char *type = mask_type(flow);
  text_append_string(head, "u32 taken = 0;\nconst u64 allowed = frame->iterations;\nu64 most = 0, "
                           "fuel = frame->fuel;\n");
  if (flow->writer->target->key.is_lone)
    text_format(head, "{\nconst u64 first = 0;\n%s mask = 1;\n", type);
  else if (region->width == 1)
    text_append_string(head, "FOR_EACH_VECTOR (1) {\nif (!(active[first / 32] >> first % 32 & 1)) "
                             "continue;\nu32 mask = 1;\n");
  else
    text_format(head,
                "FOR_EACH_VECTOR (%u) {\n%s mask = AT(%s, (u8 *)active + first / 8);\nif (!mask) "
                "continue;\n",
                region->width, type, type);
  text_format(head, "u64 count = 0;\n%s chosen", type);
  for (uint32_t exit = 0; exit < region->exit_count; exit++)
    text_format(head, ", exit_%u = 0", exit);
  for (uint32_t op = region->first; op <= region->end; op++)
    if (AT_OP(flow, has_waiting, op))
      text_format(head, ", waiting_%u = 0", op);
  text_append_string(head, ";\n");
  for (uint32_t op = region->first; op < region->end; op++)
    if (flow->steps[op].kind == STEP_LOOP_AGAIN)
      text_format(head, "u64 count_%u = 0;\n", flow->writer->code->prologue[op].a);
}

void control_write_region(struct c_writer *writer, size_t number, struct text *source) {
  const struct code_region *region = writer->region;
  const size_t size = region->end - region->first + 1;
  struct region_flow flow = {writer,
                             region,
                             writer->code->steps,
                             ARENA_ARRAY(writer->arena, bool, size),
                             ARENA_ARRAY(writer->arena, bool, size),
                             ARENA_ARRAY(writer->arena, uint32_t, size)};
  variables_begin(writer);
  find_blocks(&flow);
  write_blocks(&flow);
  write_ending(&flow);

  text_format(source, "u32 region_%zu(struct frame *restrict frame, u8 *restrict registers) {\n",
              number);
  variables_declare_uniform(writer, source);
  text_append_string(source, text_string(writer->setup));
  write_loop_head(&flow, source);
  variables_declare_per_vector(writer, source);
  text_append_string(source, text_string(writer->body));
}
