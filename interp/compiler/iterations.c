// The way round a loop, and the try that takes it for several iterations; see iterations.h.
#include "interp/compiler/iterations.h"

#include "interp/machine/task.h"

enum { PATH_LIMIT = 256, MAP_COST = 20, DRAFT_LIMIT = 8, SHORT_LOOP_OPS = 8 };

// An op of an iteration that goes round again. An inner loop is its entry, the ops of its own way
// round, and its back edge.
struct path_op {
  uint32_t op, depth;
  bool is_guard;       // a branch whose other side gives the try up
  bool leaves_if_true; // of a branch
  uint32_t end;        // of a loop's entry: the position of its back edge
};

// A register that goes from one iteration to the next.
struct carried {
  struct operand operand;
  struct iteration_term term; // at the start of an iteration
};

typedef VECTOR(struct carried) carried_list;

struct vectorized_loop {
  struct vectorizing_attempt attempt;
  const struct code *code;
  uint32_t latch;
  VECTOR(struct path_op) path;
  carried_list carried;
  struct map widened; // the registers of inner loops that turned out to need a whole vector
  bool is_stale;      // the draft was made without knowing of one
};

static bool leads_out(const struct code *code, uint32_t latch, uint32_t op) {
  while (op < latch && code->steps[op].kind == STEP_MOVE)
    op++;
  return op > latch || (code->steps[op].kind == STEP_JUMP && op + code->prologue[op].b > latch);
}

static bool find_path(struct vectorized_loop *loop, uint32_t latch, uint32_t depth,
                      uint32_t *way_out);

// Gives the op that comes after the inner loop, or 0. The try does not count that loop's
// iterations, so nothing may need to look at them.
static uint32_t pass_inner_loop(struct vectorized_loop *loop, uint32_t entry, uint32_t depth) {
  const struct code *code = loop->code;
  const size_t position = loop->path.count - 1;
  uint32_t latch = entry, way_out = 0;
  while (code->steps[latch].kind != STEP_LOOP_AGAIN ||
         code->prologue[latch].a != code->prologue[entry].a)
    latch++;
  if (watch_first_check(code->prologue[latch].loop) != UINT32_MAX ||
      !find_path(loop, latch, depth + 1, &way_out))
    return 0;
  loop->path.items[position].end = (uint32_t)loop->path.count;
  VECTOR_PUSH(loop->attempt.writer->arena, &loop->path, (struct path_op){latch, depth + 1});
  return way_out;
}

// Whether the nearer side of a branch has a loop that the other skips, as where an optimiser has
// moved a loop's test to its end.
static bool guards_loop(const struct code *code, uint32_t latch, const uint32_t sides[2]) {
  const bool nearer = sides[1] < sides[0];
  uint32_t op = sides[nearer];
  while (op < sides[!nearer] && op < latch && code->steps[op].kind != STEP_LOOP_ENTER &&
         code->steps[op].kind != STEP_BRANCH)
    op++;
  return op < sides[!nearer] && code->steps[op].kind == STEP_LOOP_ENTER;
}

// False unless there is only one way round, and for an inner loop only one way out.
static bool find_path(struct vectorized_loop *loop, uint32_t latch, uint32_t depth,
                      uint32_t *way_out) {
  const struct code *code = loop->code;
  for (uint32_t op = latch + code->prologue[latch].b; op != latch;) {
    if (!op || op > latch || loop->path.count >= PATH_LIMIT)
      return false;
    uint32_t next[2];
    const size_t count = regions_successors(code, op, next);
    struct path_op at = {op, depth};
    if (count == 2 && leads_out(code, latch, next[0]) != leads_out(code, latch, next[1])) {
      if (depth && *way_out)
        return false;
      at.leaves_if_true = leads_out(code, latch, next[0]);
      *way_out = next[!at.leaves_if_true];
    } else if (count == 2) {
      if (!guards_loop(code, latch, next))
        return false;
      at.is_guard = true;
      at.leaves_if_true = next[1] < next[0];
    }
    VECTOR_PUSH(loop->attempt.writer->arena, &loop->path, at);
    if (code->steps[op].kind == STEP_LOOP_ENTER)
      op = pass_inner_loop(loop, op, depth);
    else
      op = count ? next[at.leaves_if_true] : op + 1;
  }
  return true;
}

static size_t results_of(const struct code *code, uint32_t op, const struct step_result **results) {
  const struct step *step = &code->steps[op];
  *results = step->kind == STEP_READ ? step->components : &step->result;
  return step->kind == STEP_READ ? code->prologue[op].memory->count : step->kind != STEP_SHAPE;
}

// The last op of the path before `before` that writes the register, or NULL.
static const struct path_op *last_write(const struct vectorized_loop *loop, struct operand operand,
                                        const struct path_op *before) {
  for (const struct path_op *at = before; at > loop->path.items; at--) {
    const struct step_result *results;
    for (size_t left = results_of(loop->code, at[-1].op, &results); left--;)
      if (term_key(results[left].operand) == term_key(operand))
        return at - 1;
  }
  return NULL;
}

// Whether each iteration adds a constant to the register.
static bool is_counter(const struct vectorized_loop *loop, struct operand operand, int64_t *step) {
  const struct step *steps = loop->code->steps;
  const struct path_op *write = last_write(loop, operand, loop->path.items + loop->path.count);
  if (!write->depth && steps[write->op].kind == STEP_MOVE)
    write = last_write(loop, steps[write->op].operands[0], write);
  if (!write || write->depth || steps[write->op].kind != STEP_ARITHMETIC ||
      steps[write->op].operation != IR_ADD)
    return false;
  const struct operand *addends = steps[write->op].operands;
  return term_key(addends[0]) == term_key(operand) && !last_write(loop, operand, write) &&
         term_is_constant(&loop->attempt, addends[1], step);
}

// What the path writes between two positions, and is still needed at the back edge `latch`.
static carried_list find_carried(const struct vectorized_loop *loop, size_t first, size_t end,
                                 uint32_t latch) {
  struct arena *arena = loop->attempt.writer->arena;
  carried_list carried = {0};
  struct map seen = {0};
  for (size_t position = first; position < end; position++) {
    const struct step_result *results;
    for (size_t left = results_of(loop->code, loop->path.items[position].op, &results); left--;) {
      const struct operand operand = results[left].operand;
      if (operand.size && results[left].live.until >= loop->code->steps[latch].position &&
          !(*map_slot(arena, &seen, term_key(operand)))++)
        VECTOR_PUSH(arena, &carried, (struct carried){operand});
    }
  }
  return carried;
}

static void begin_try(struct vectorized_loop *loop) {
  struct vectorizing_attempt *attempt = &loop->attempt;
  loop->carried = find_carried(loop, 0, loop->path.count, loop->latch);
  VECTOR_FOR_EACH (carried, &loop->carried) {
    const struct operand operand = carried->operand;
    const char *name = variable_read(attempt->writer, operand);
    struct iteration_term term = {KIND_SERIAL, name, {name, "1"}};
    if (is_counter(loop, operand, &term.progression.step)) {
      term.kind = KIND_LINEAR;
      term.name =
          FORMAT(attempt, "steps_%ux%u() * (u%u)%lluUL + %s", operand.size * 8, attempt->width,
                 operand.size * 8, (unsigned long long)term.progression.step, name);
    }
    carried->term = term_declare(attempt, operand.size, term);
    term_bind(attempt, operand, carried->term);
  }
}

static bool add_branch(struct vectorizing_attempt *attempt, struct path_op branch,
                       const char *way_out) {
  const struct iteration_term truth = term_apply(attempt, branch.op, 4);
  const char *leaves = FORMAT(attempt, "%s%s", branch.leaves_if_true ? "" : "~", truth.name);
  if (kind_is_vector(truth.kind))
    leaves = FORMAT(attempt, "mask_of_x%u(%s)", attempt->width, leaves);
  ADD(attempt, trying, "if (%s) %s;", leaves, branch.is_guard ? "break" : way_out);
  return branch.depth || branch.is_guard ? truth.kind == KIND_INVARIANT : truth.kind != KIND_SERIAL;
}

static bool add_op(struct vectorizing_attempt *attempt, uint32_t op) {
  const struct step *step = &attempt->writer->code->steps[op];
  const struct operand result = step->result.operand;
  if (step->kind == STEP_ARITHMETIC || step_is_map(step)) {
    const struct iteration_term term = term_apply(attempt, op, result.size);
    term_bind(attempt, result, term_declare(attempt, result.size, term));
    attempt->serial_count += term.kind == KIND_SERIAL;
    attempt->vector_count += (term.kind == KIND_VECTOR) * (step_is_map(step) ? MAP_COST : 1);
    return term.kind != KIND_SERIAL || !attempt->depth;
  }
  if (step->kind == STEP_MOVE)
    term_bind(attempt, result, term_of(attempt, step->operands[0]));
  if (step_is_access(step))
    return iteration_add_access(attempt, op);
  return step->kind == STEP_MOVE || step->kind == STEP_JUMP || step->kind == STEP_SHAPE;
}

static uint64_t widening_key(uint32_t latch, struct operand operand) {
  return (uint64_t)latch << 40 | term_key(operand);
}

// A copy of what a carried register has now, as a value of the given kind.
static struct iteration_term copy_carried(struct vectorizing_attempt *attempt,
                                          struct operand operand, enum term_kind kind) {
  return term_declare(attempt, operand.size,
                      (struct iteration_term){kind, term_use(attempt, operand, kind),
                                              term_of(attempt, operand).progression});
}

// Each carried register gets a variable that the inner loop assigns to.
static bool enter_inner_loop(struct vectorized_loop *loop, const carried_list *list,
                             uint32_t latch) {
  struct vectorizing_attempt *attempt = &loop->attempt;
  VECTOR_FOR_EACH (carried, list) {
    const enum term_kind kind = term_of(attempt, carried->operand).kind;
    if (kind == KIND_SERIAL)
      return false;
    const bool is_widened = map_get(&loop->widened, widening_key(latch, carried->operand));
    carried->term = copy_carried(attempt, carried->operand, is_widened ? KIND_VECTOR : kind);
    term_bind(attempt, carried->operand, carried->term);
  }
  return true;
}

static bool go_round_inner_loop(struct vectorized_loop *loop, const carried_list *list,
                                uint32_t latch) {
  struct vectorizing_attempt *attempt = &loop->attempt;
  VECTOR_FOR_EACH (carried, list) {
    const struct iteration_term before = carried->term, next = term_of(attempt, carried->operand);
    if (next.kind == KIND_SERIAL)
      return false;
    if (before.kind != KIND_VECTOR &&
        (next.kind != before.kind || next.progression.step != before.progression.step)) {
      *map_slot(attempt->writer->arena, &loop->widened, widening_key(latch, carried->operand)) = 1;
      loop->is_stale = true;
    }
    // One may be moved into another, so all are read before any is assigned.
    term_bind(attempt, carried->operand,
              copy_carried(attempt, carried->operand, loop->is_stale ? next.kind : before.kind));
  }
  VECTOR_FOR_EACH (carried, list) {
    const struct iteration_term before = carried->term, next = term_of(attempt, carried->operand);
    ADD(attempt, trying, "%s = %s;", before.name, next.name);
    if (before.kind == KIND_LINEAR)
      ADD(attempt, trying, "%s = %s, %s = %s;", before.progression.first, next.progression.first,
          before.progression.holds, next.progression.holds);
  }
  return !loop->is_stale;
}

static bool add_ops(struct vectorized_loop *loop, size_t first, size_t end, const char *way_out,
                    struct map *terms_on_leaving);

// The loop is labels and jumps, so that what it declares is in scope after it.
static bool add_inner_loop(struct vectorized_loop *loop, size_t first, size_t end) {
  struct vectorizing_attempt *attempt = &loop->attempt;
  const uint32_t latch = loop->path.items[end].op;
  const carried_list carried = find_carried(loop, first, end, latch);
  const char *label = FORMAT(attempt, "try_%u_%u_%u", attempt->width, loop->latch, latch);
  struct map terms_on_leaving = {0};
  if (!enter_inner_loop(loop, &carried, latch))
    return false;
  ADD(attempt, trying, "%s:;", label);
  if (!add_ops(loop, first, end, FORMAT(attempt, "goto after_%s", label), &terms_on_leaving) ||
      !go_round_inner_loop(loop, &carried, latch))
    return false;
  ADD(attempt, trying, "if (LIKELY(fuel_left >= %u)) { fuel_left -= %u; goto %s; }", attempt->width,
      attempt->width, label);
  ADD(attempt, trying, "break;\nafter_%s:;", label);
  attempt->terms = terms_on_leaving;
  return true;
}

static struct map copy_terms(const struct vectorizing_attempt *attempt) {
  struct map copy = attempt->terms;
  if (copy.entries)
    copy.entries =
        arena_copy(attempt->writer->arena, copy.entries, copy.capacity * sizeof *copy.entries);
  return copy;
}

static bool add_ops(struct vectorized_loop *loop, size_t first, size_t end, const char *way_out,
                    struct map *terms_on_leaving) {
  struct vectorizing_attempt *attempt = &loop->attempt;
  bool is_fit = true;
  for (size_t position = first; is_fit && position < end; position++) {
    const struct path_op at = loop->path.items[position];
    const enum step_kind kind = loop->code->steps[at.op].kind;
    attempt->depth = at.depth;
    if (kind == STEP_LOOP_ENTER) {
      is_fit = add_inner_loop(loop, position + 1, at.end);
      position = at.end;
    } else if (kind == STEP_BRANCH) {
      is_fit = add_branch(attempt, at, way_out);
      if (terms_on_leaving && !at.is_guard)
        *terms_on_leaving = copy_terms(attempt);
    } else {
      is_fit = add_op(attempt, at.op);
    }
  }
  return is_fit;
}

// Serial work has to take its operands out of vectors, which pays only if there is little of it.
static bool is_worthwhile(const struct vectorizing_attempt *attempt) {
  size_t gain = attempt->vector_count;
  VECTOR_FOR_EACH (span, &attempt->spans)
    gain += span->line_bytes ? 2 : 0;
  return gain > attempt->serial_count;
}

static void write_lines(struct c_writer *writer, const char *const *lines, size_t count) {
  for (size_t index = 0; index < count; index++)
    WRITE(writer, "%s\n", lines[index]);
}

static void write_loop(struct vectorized_loop *loop) {
  struct vectorizing_attempt *attempt = &loop->attempt;
  struct c_writer *writer = attempt->writer;
  const uint32_t width = attempt->width;
  const struct op *latch = &loop->code->prologue[loop->latch];
  const bool is_inner = loop->latch != writer->region->end,
             has_fuel = writer->region->has_inner_loops;
  const char *count = is_inner ? FORMAT(attempt, "count_%u", latch->a) : "count";
  writer->needs->widths[width_number(width)] = true;
  WRITE(writer, "while (%s", has_fuel ? FORMAT(attempt, "fuel >= %u", width) : "1");
  if (!is_inner)
    WRITE(writer, " && count + %u <= allowed", width);
  else if (watch_first_check(latch->loop) != UINT32_MAX)
    WRITE(writer, " && %s + %u < %u", count, width, watch_first_check(latch->loop));
  WRITE(writer, ") {\nu64 fuel_left = fuel - %u;\n", has_fuel ? width : 0);
  write_lines(writer, attempt->trying.items, attempt->trying.count);
  write_lines(writer, attempt->writing.items, attempt->writing.count);
  WRITE(writer, "UNROLLED for (int turn = 0; turn < %u; turn++) {\n", width);
  write_lines(writer, attempt->in_turn.items, attempt->in_turn.count);
  VECTOR_FOR_EACH (carried, &loop->carried) {
    const char *name = variable_read(writer, carried->operand);
    if (carried->term.kind == KIND_LINEAR)
      WRITE(writer, "%s += %lluUL;\n", name, (unsigned long long)carried->term.progression.step);
    else
      WRITE(writer, "%s = %s;\n", name, term_use(attempt, carried->operand, KIND_SERIAL));
  }
  WRITE(writer, "}\n%s += %u, fuel = fuel_left;\n}\n", count, width);
}

// Drafts the try. False if the loop does not suit one.
static bool draft_try(struct vectorized_loop *loop, uint32_t width) {
  for (int draft = 0; draft < DRAFT_LIMIT; draft++) {
    loop->attempt = (struct vectorizing_attempt){loop->attempt.writer, width};
    loop->is_stale = false;
    begin_try(loop);
    if (add_ops(loop, 0, loop->path.count, "break", NULL))
      return is_worthwhile(&loop->attempt);
    if (!loop->is_stale)
      break;
  }
  return false;
}

// The checks of a try outweigh a short loop's work, so that first tries the widest vectors.
void iterations_write(struct c_writer *writer, uint32_t latch) {
  const uint32_t width = writer->target->variant.isa == ISA_AVX512 ? 16 : 8;
  struct vectorized_loop loop = {{writer}, writer->code, .latch = latch};
  uint32_t way_out = 0;
  if (writer->region->width != 1 || !find_path(&loop, latch, 0, &way_out) ||
      !draft_try(&loop, width))
    return;
  const struct vectorizing_attempt *narrow = &loop.attempt;
  if (narrow->vector_count + narrow->spans.count <= SHORT_LOOP_OPS && narrow->serial_count <= 1) {
    struct vectorized_loop wide = loop;
    if (draft_try(&wide, CHUNK_LANES))
      write_loop(&wide);
  }
  write_loop(&loop);
}
