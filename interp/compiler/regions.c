#include "interp/compiler/regions.h"

#include "interp/compiler/plan.h"
#include "interp/ir/formula.h"

enum {
  REGION_OP_LIMIT = 4096,
  KERNEL_OP_LIMIT = 16384, // the time to compile grows with it; loops come first
  FEWEST_OPS = 3,          // fewer are as fast in the interpreter
  OPS_PER_ROW_OP = 4,      // an op on rows costs as much as this many on uniform values
  // Lanes that stream through memory side by side should not get far apart.
  STREAMING_ITERATIONS = 32,
};

struct region_survey {
  struct arena *arena;
  const struct region_target *target;
  const struct code *code;
  uint32_t *earliest_source; // by op: the first op that jumps forward to it, or 0
  uint32_t *latch;           // by op: the back edge that leads to it, or 0
  bool *is_in_loop_region;
  size_t ops_left;
  region_list regions;
};

size_t regions_successors(const struct code *code, uint32_t op, uint32_t successors[2]) {
  const enum step_kind kind = code->steps[op].kind;
  successors[0] = op + code->prologue[op].b;
  successors[1] = op + code->prologue[op].c;
  return kind == STEP_BRANCH ? 2 : kind == STEP_JUMP || kind == STEP_LOOP_AGAIN;
}

// Volatile accesses keep the interpreter's order among the lanes, on which old kernels rely. The
// order does not show in a read whose value is unused, such as the one left of a retry loop.
// A math function is faster on whole rows, where there are any. Of the calls, only those on pipes
// are known to leave a region's views of memory as they are.
static bool can_compile(const struct region_target *target, uint32_t op) {
  const struct code *code = target->code;
  const struct step *step = &code->steps[op];
  if (step_is_map(step) || (step->operation == IR_CALL && code->prologue[op].call->call->polls))
    return target->key.is_lone;
  if (!step_is_access(step))
    return step->kind != STEP_OTHER && step->kind != STEP_LEAVE;
  const struct memory_op *memory = code->prologue[op].memory;
  const bool is_unused = step->kind == STEP_READ && memory->count == 1 &&
                         step->result.live.from == step->result.live.until;
  return (!memory->access->is_volatile || is_unused) && memory->count <= FRAME_MAX_COMPONENTS;
}

// The handler serves all the lanes that are at one address with one exchange, which is faster.
static bool can_compile_atomic(const struct region_target *target, uint32_t op) {
  if (!step_is_atomic(&target->code->steps[op]) || target->key.is_narrow)
    return false;
  const struct memory_op *memory = target->code->prologue[op].memory;
  const bool is_arithmetic = ir_atomic_operation(memory->access->atomic) != IR_CONSTANT;
  return memory->size >= sizeof(uint32_t) && plan_access(target, op, 1).layout == LAYOUT_FLAT &&
         (memory->access->formula || (is_arithmetic && memory->index.size));
}

static bool add_exit(struct code_region *region, uint32_t op) {
  for (size_t index = 0; index < region->exit_count; index++)
    if (region->exits[index] == op)
      return true;
  if (region->exit_count == FRAME_MAX_EXITS)
    return false;
  region->exits[region->exit_count++] = op;
  return true;
}

// An inner loop is left at its back edge when the fuel runs out. False if there are too many.
static bool find_exits(const struct code *code, struct code_region *region) {
  bool fits = add_exit(region, region->end);
  for (uint32_t op = region->first; op < region->end; op++) {
    uint32_t successors[2];
    for (size_t left = regions_successors(code, op, successors); left--;)
      if (successors[left] > region->end)
        fits &= add_exit(region, successors[left]);
    if (code->steps[op].kind == STEP_LOOP_AGAIN)
      fits &= add_exit(region, op);
  }
  return fits;
}

static bool is_written_in(const struct code *code, const struct code_region *region,
                          uint32_t offset) {
  for (uint32_t op = region->first; op < region->end; op++) {
    const struct operand result = code->steps[op].result.operand;
    if (result.size && result.offset == offset)
      return true;
  }
  return false;
}

// Whether each lane works its way along memory of its own, as in the sum of a matrix's row.
static bool walks(const struct code *code, const struct code_region *loop, uint32_t op) {
  const struct memory_op *memory = code->prologue[op].memory;
  return memory->access->space != SPACE_PRIVATE &&
         !is_written_in(code, loop, memory->index.offset) &&
         (is_written_in(code, loop, memory->bias) || is_written_in(code, loop, memory->offset));
}

struct region_work {
  uint32_t arithmetic, atomics, row_accesses, doubtful, lines, scattered, walking;
  uint32_t branches; // at which lanes may split
  uint32_t widest;
  uint32_t bytes_per_lane; // of the rows that it writes
};

static struct region_work weigh(const struct region_survey *survey,
                                const struct code_region *region) {
  const struct code *code = survey->code;
  struct region_work work = {.widest = CHUNK_LANES};
  struct map rows = {0};
  for (uint32_t op = region->first; op < region->end; op++) {
    const struct step *step = &code->steps[op];
    const struct operand result = step->result.operand;
    if (step->kind != STEP_SHAPE && result.size && !result.is_uniform &&
        !(*map_slot(survey->arena, &rows, result.offset))++)
      work.bytes_per_lane += result.size;
    work.atomics += step_is_atomic(step);
    work.arithmetic += step->kind == STEP_ARITHMETIC && !result.is_uniform;
    work.branches += step->kind == STEP_BRANCH &&
                     !(step->operands[0].is_uniform && step->operands[1].is_uniform);
    if (!step_is_access(step))
      continue;
    const struct access_plan plan = plan_access(survey->target, op, RUN_LANES);
    const enum access_form form = plan.form;
    const uint32_t widest = form == FORM_SCATTERED ? CHUNK_LANES : plan_widest(survey->target, op);
    const uint32_t count = code->prologue[op].memory->count;
    work.widest = widest >= RUN_LANES && widest < work.widest ? widest : work.widest;
    work.row_accesses += step->kind == STEP_WRITE || !result.is_uniform;
    work.doubtful += plan.may_scatter;
    work.lines += form == FORM_LINE;
    work.scattered += form == FORM_SCATTERED;
    work.walking += form == FORM_SCATTERED && region->is_loop && walks(code, region, op);
    if (step->kind == STEP_READ && !result.is_uniform)
      work.bytes_per_lane += (count - 1) * result.size;
  }
  return work;
}

// The most bytes of written rows that a lane needs at once, in a loop that only computes on rows.
static uint32_t peak_bytes_per_lane(const struct region_survey *survey,
                                    const struct code_region *loop) {
  const struct code *code = survey->code;
  struct map sizes = {0}, is_live = {0}; // by register
  uint32_t bytes = 0, peak = 0;
  for (uint32_t op = loop->first; op < loop->end; op++) {
    const struct step_result *result = &code->steps[op].result;
    if (code->steps[op].kind == STEP_SHAPE || !result->operand.size || result->operand.is_uniform)
      continue;
    *map_slot(survey->arena, &sizes, result->operand.offset) = result->operand.size;
    if (result->live.until >= code->steps[loop->end].position &&
        !(*map_slot(survey->arena, &is_live, result->operand.offset))++)
      bytes += result->operand.size;
  }
  for (uint32_t op = loop->end; op-- > loop->first;) {
    const struct step *step = &code->steps[op];
    peak = bytes > peak ? bytes : peak;
    uint64_t *was_live = map_slot(survey->arena, &is_live, step->result.operand.offset);
    bytes -= *was_live ? step->result.operand.size : 0;
    *was_live = 0;
    for (size_t index = 0; !step_is_access(step) && index < COUNT_OF(step->operands); index++) {
      const uint32_t offset = step->operands[index].offset;
      if (map_get(&sizes, offset) && !(*map_slot(survey->arena, &is_live, offset))++)
        bytes += step->operands[index].size;
    }
  }
  return peak;
}

static void choose_width(const struct region_survey *survey, struct code_region *region) {
  enum { ARITHMETIC_PER_GATHER = 3, SHORT_REGION_OPS = 24 };
  const struct region_target *target = survey->target;
  const struct region_work work = weigh(survey, region);
  const bool has_512_bits = target->variant.isa == ISA_AVX512;
  const uint32_t register_room = has_512_bits ? 24 * 64 : 12 * 32;
  region->width = has_512_bits ? 16 : 8;
  const bool only_computes = region->is_loop && !work.branches && !work.row_accesses;
  const uint32_t bytes_per_lane =
      only_computes ? peak_bytes_per_lane(survey, region) : work.bytes_per_lane;
  // Each iteration waits for the last, so more lanes keep the processor busy. A short run of code
  // spends less of its time on checks.
  const bool is_short_stream = region->end - region->first <= SHORT_REGION_OPS && !work.doubtful &&
                               !work.atomics && target->key.task_width == CHUNK_LANES;
  const bool widens = region->is_loop ? !work.scattered || !work.branches : is_short_stream;
  while (widens && region->width < CHUNK_LANES &&
         2 * region->width * bytes_per_lane <= register_room)
    region->width *= 2;
  region->width = work.widest < region->width ? work.widest : region->width;
  if (target->key.is_narrow ||
      (work.walking > work.lines && work.arithmetic <= ARITHMETIC_PER_GATHER * work.scattered))
    region->width = 1;
  region->reloads_rows = only_computes && region->width * work.bytes_per_lane > register_room &&
                         region->width * bytes_per_lane <= register_room;
  region->iteration_limit = work.lines && !target->key.is_lone ? STREAMING_ITERATIONS : UINT32_MAX;
}

static bool add_region(struct region_survey *survey, struct code_region region) {
  const size_t size = region.end - region.first;
  if (size > REGION_OP_LIMIT || size > survey->ops_left || !find_exits(survey->code, &region))
    return false;
  for (uint32_t op = region.first; op < region.end; op++) {
    region.access_count += step_is_access(&survey->code->steps[op]);
    region.has_inner_loops |= survey->code->steps[op].kind == STEP_LOOP_AGAIN;
  }
  choose_width(survey, &region);
  survey->ops_left -= size;
  VECTOR_PUSH(survey->arena, &survey->regions, region);
  return true;
}

// Several lanes could not leave an inner loop together, since they run through it one vector at a
// time.
static void add_loop(struct region_survey *survey, uint32_t header, uint32_t latch) {
  if (header == latch || latch - header > REGION_OP_LIMIT)
    return;
  for (uint32_t op = header; op < latch; op++)
    if (!can_compile(survey->target, op) ||
        (survey->code->steps[op].kind == STEP_LOOP_AGAIN && !survey->target->key.is_lone))
      return;
  if (add_region(survey, (struct code_region){header, latch, true}))
    memset(survey->is_in_loop_region + header, true, latch - header);
}

static bool can_start(const struct region_survey *survey, uint32_t op) {
  return (can_compile(survey->target, op) || can_compile_atomic(survey->target, op)) &&
         !survey->is_in_loop_region[op] && survey->code->steps[op].kind != STEP_LOOP_AGAIN;
}

// The end of the longest run without back edges. It never parts the moves at the end of a block.
// Vectors take turns at a whole region, so only with one atomic do they keep the handlers' order.
static uint32_t stretch_from(const struct region_survey *survey, uint32_t first) {
  const struct step *steps = survey->code->steps;
  uint32_t end = first + 1, atomic_count = step_is_atomic(&steps[first]);
  for (; end < survey->code->op_count && can_start(survey, end); end++) {
    const uint32_t source = survey->earliest_source[end];
    const bool may_cut = steps[end].position > steps[end - 1].position + 1;
    atomic_count += step_is_atomic(&steps[end]);
    if (survey->latch[end] || atomic_count > 1 || (source && source < first) ||
        (may_cut && end - first >= REGION_OP_LIMIT / 2))
      break;
  }
  return end;
}

static bool is_worthwhile(const struct region_target *target, uint32_t first, uint32_t end) {
  const struct code *code = target->code;
  uint32_t cost = 0;
  for (uint32_t op = first; op < end; op++) {
    const struct step *step = &code->steps[op];
    const struct operand result = step->result.operand;
    if (step_is_atomic(step) || (step_is_access(step) && code->prologue[op].memory->index.size))
      return true;
    const bool is_scalar =
        step->kind == STEP_JUMP || step->kind == STEP_LOOP_ENTER ||
        (step->kind == STEP_BRANCH ? step->operands[0].is_uniform && step->operands[1].is_uniform
                                   : !step_is_access(step) && result.is_uniform);
    cost += is_scalar ? 1 : OPS_PER_ROW_OP;
  }
  return cost >= FEWEST_OPS * OPS_PER_ROW_OP;
}

static void find_edges(const struct region_survey *survey, uint32_t body) {
  for (uint32_t op = survey->code->op_count; op-- > body;) {
    uint32_t successors[2];
    for (size_t left = regions_successors(survey->code, op, successors); left--;)
      (successors[left] > op ? survey->earliest_source : survey->latch)[successors[left]] = op;
  }
}

region_list regions_find(struct arena *arena, const struct region_target *target) {
  const struct code *code = target->code;
  const uint32_t count = code->op_count, body = (uint32_t)(code->body - code->prologue);
  struct region_survey survey = {arena,
                                 target,
                                 code,
                                 ARENA_ARRAY(arena, uint32_t, count),
                                 ARENA_ARRAY(arena, uint32_t, count),
                                 ARENA_ARRAY(arena, bool, count),
                                 KERNEL_OP_LIMIT};
  find_edges(&survey, body);
  for (uint32_t op = body; op < count; op++) // inner loops end first
    if (code->steps[op].kind == STEP_LOOP_AGAIN)
      add_loop(&survey, op + code->prologue[op].b, op);
  for (uint32_t op = body; op < count;) {
    const uint32_t end = can_start(&survey, op) ? stretch_from(&survey, op) : op + 1;
    if (can_start(&survey, op) && is_worthwhile(target, op, end))
      add_region(&survey, (struct code_region){op, end});
    op = end;
  }
  return survey.regions;
}
