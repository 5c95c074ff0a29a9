// Where work-items run one at a time, a simple loop runs several iterations as one vector.
//
// The vector is a try: it reads and computes into variables of its own, and writes last. If one of
// its iterations would leave the loop, or an access is not a line within bounds, or a write touches
// what another iteration uses, nothing has happened yet and the scalar loop takes over.
#include "interp/compiler/plan.h"
#include "interp/compiler/writer.h"

enum { PATH_LIMIT = 256, ACCESS_LIMIT = 12, MAP_COST = 20 };

// In rising order: an operation's result is of the highest kind among its operands.
enum kind {
  KIND_INVARIANT, // a scalar that no iteration changes
  KIND_LINEAR,    // a vector that likely grows by a constant
  KIND_VECTOR,
  KIND_SERIAL, // a scalar that needs the iteration before, as a sum does
};

struct iteration_term {
  enum kind kind;
  const char *name;
  bool is_constant;
};

struct carried {
  struct operand operand;
  const char *step; // of a counter, or NULL
};

struct iteration_span {
  uint32_t op, bytes;
  bool is_write, is_line;
};

struct vectorizing_attempt {
  struct c_writer *writer;
  uint32_t header, latch, width;
  VECTOR(uint32_t) path; // the ops of an iteration that goes round again
  VECTOR(struct carried) carried;
  struct map terms; // by register
  VECTOR(struct iteration_span) spans;
  size_t vector_count, serial_count; // of operations
  // In the order in which they run.
  VECTOR(const char *) trying, writing, in_turn;
};

#define FORMAT(attempt, ...) arena_format((attempt)->writer->arena, __VA_ARGS__)
#define ADD(attempt, list, ...)                                                                    \
  VECTOR_PUSH((attempt)->writer->arena, &(attempt)->list, FORMAT(attempt, __VA_ARGS__))

static uint64_t key_of(struct operand operand) {
  return (uint64_t)operand.offset << 8 | operand.size;
}

static bool leads_out(const struct vectorizing_attempt *attempt, uint32_t op) {
  const struct code *code = attempt->writer->code;
  while (op < attempt->latch && code->steps[op].kind == STEP_MOVE)
    op++;
  return op > attempt->latch ||
         (code->steps[op].kind == STEP_JUMP && op + code->prologue[op].b > attempt->latch);
}

// False unless there is only one way round.
static bool find_path(struct vectorizing_attempt *attempt) {
  const struct code *code = attempt->writer->code;
  for (uint32_t op = attempt->header; op != attempt->latch;) {
    const enum step_kind kind = code->steps[op].kind;
    if (op > attempt->latch || kind == STEP_LOOP_ENTER || attempt->path.count == PATH_LIMIT)
      return false;
    VECTOR_PUSH(attempt->writer->arena, &attempt->path, op);
    uint32_t next[2];
    const size_t count = regions_successors(code, op, next);
    if (count == 2 && leads_out(attempt, next[0]) == leads_out(attempt, next[1]))
      return false;
    op = count ? next[count == 2 && leads_out(attempt, next[0])] : op + 1;
  }
  return true;
}

static size_t results_of(const struct code *code, uint32_t op, const struct step_result **results) {
  const struct step *step = &code->steps[op];
  *results = step->kind == STEP_READ ? step->components : &step->result;
  return step->kind == STEP_READ ? code->prologue[op].memory->count : step->kind != STEP_SHAPE;
}

// The last op before position `before` of the path that writes the register, or NULL.
static const uint32_t *last_write(const struct vectorizing_attempt *attempt, struct operand operand,
                                  const uint32_t *before) {
  for (const uint32_t *op = before; op-- > attempt->path.items;) {
    const struct step_result *results;
    for (size_t left = results_of(attempt->writer->code, *op, &results); left--;)
      if (key_of(results[left].operand) == key_of(operand))
        return op;
  }
  return NULL;
}

// The constant that each iteration adds to the register, or NULL.
static const char *step_of(const struct vectorizing_attempt *attempt, struct operand operand) {
  const struct step *steps = attempt->writer->code->steps;
  const uint32_t *write = last_write(attempt, operand, attempt->path.items + attempt->path.count);
  if (steps[*write].kind == STEP_MOVE)
    write = last_write(attempt, steps[*write].operands[0], write);
  if (!write || steps[*write].kind != STEP_ARITHMETIC || steps[*write].operation != IR_ADD)
    return NULL;
  const struct operand *addends = steps[*write].operands;
  const bool counts = key_of(addends[0]) == key_of(operand) &&
                      !last_write(attempt, operand, write) &&
                      plan_is_constant(attempt->writer->code, addends[1].offset);
  return counts ? variable_read(attempt->writer, addends[1]) : NULL;
}

static const char *type_of(const struct vectorizing_attempt *attempt, uint32_t size,
                           bool is_vector) {
  return is_vector ? FORMAT(attempt, "u%ux%u", size * 8, attempt->width)
                   : FORMAT(attempt, "u%u", size * 8);
}

static bool is_vector(enum kind kind) {
  return kind == KIND_LINEAR || kind == KIND_VECTOR;
}

static void bind(struct vectorizing_attempt *attempt, struct operand operand,
                 struct iteration_term term) {
  struct arena *arena = attempt->writer->arena;
  *map_slot(arena, &attempt->terms, key_of(operand)) =
      (uintptr_t)arena_copy(arena, &term, sizeof term);
}

static void define(struct vectorizing_attempt *attempt, struct operand operand, enum kind kind,
                   const char *value) {
  const char *name = FORMAT(attempt, "t%zu", attempt->trying.count + attempt->in_turn.count);
  const char *line = FORMAT(attempt, "const %s %s = %s;",
                            type_of(attempt, operand.size, is_vector(kind)), name, value);
  if (kind == KIND_SERIAL)
    ADD(attempt, in_turn, "%s", line);
  else
    ADD(attempt, trying, "%s", line);
  bind(attempt, operand, (struct iteration_term){kind, name});
}

static struct iteration_term term_of(const struct vectorizing_attempt *attempt,
                                     struct operand operand) {
  const struct iteration_term *term = (void *)(uintptr_t)map_get(&attempt->terms, key_of(operand));
  return term ? *term
              : (struct iteration_term){KIND_INVARIANT, variable_read(attempt->writer, operand),
                                        plan_is_constant(attempt->writer->code, operand.offset)};
}

// The operand as an operation of the given kind takes it.
static const char *use(const struct vectorizing_attempt *attempt, struct operand operand,
                       enum kind kind) {
  const struct iteration_term term = term_of(attempt, operand);
  if (is_vector(term.kind) == is_vector(kind))
    return term.name;
  return is_vector(kind)
             ? FORMAT(attempt, "(%s)%s", type_of(attempt, operand.size, true), term.name)
             : FORMAT(attempt, "%s[turn]", term.name);
}

static void find_carried(struct vectorizing_attempt *attempt) {
  const struct code *code = attempt->writer->code;
  const uint32_t position = code->steps[attempt->latch].position;
  VECTOR_FOR_EACH (op, &attempt->path) {
    const struct step_result *results;
    for (size_t left = results_of(code, *op, &results); left--;) {
      const struct operand operand = results[left].operand;
      if (!operand.size || results[left].live.until < position ||
          map_get(&attempt->terms, key_of(operand)))
        continue;
      const char *step = step_of(attempt, operand), *name = variable_read(attempt->writer, operand);
      VECTOR_PUSH(attempt->writer->arena, &attempt->carried, (struct carried){operand, step});
      define(attempt, operand, step ? KIND_LINEAR : KIND_SERIAL,
             step ? FORMAT(attempt, "steps_%ux%u() * %s + %s", operand.size * 8, attempt->width,
                           step, name)
                  : name);
    }
  }
}

static bool stays_linear(const struct vectorizing_attempt *attempt, const struct step *step) {
  switch (step->operation) {
  case IR_ADD:
  case IR_SUB:
  case IR_ADD_ADD:
  case IR_ZEXT:
  case IR_SEXT:
  case IR_NARROW: return true;
  case IR_AND:
  case IR_SHL: return term_of(attempt, step->operands[1]).is_constant;
  case IR_MUL:
  case IR_MUL_ADD:
    return term_of(attempt, step->operands[1]).is_constant ||
           (!term_of(attempt, step->operands[0]).kind && !term_of(attempt, step->operands[1]).kind);
  default: return false;
  }
}

static const char *apply(struct vectorizing_attempt *attempt, uint32_t op, uint32_t size,
                         enum kind *kind) {
  const struct step *step = &attempt->writer->code->steps[op];
  *kind = KIND_INVARIANT;
  for (size_t index = 0; index < COUNT_OF(step->operands) && step->operands[index].size; index++) {
    const enum kind own = term_of(attempt, step->operands[index]).kind;
    *kind = own > *kind ? own : *kind;
  }
  if (*kind == KIND_LINEAR && !stays_linear(attempt, step))
    *kind = KIND_VECTOR;
  const char *arguments[3] = {"0", "0", "0"};
  for (size_t index = 0; index < COUNT_OF(arguments) && step->operands[index].size; index++)
    arguments[index] = use(attempt, step->operands[index], *kind);
  return rows_compute(attempt->writer, op, size, is_vector(*kind) ? attempt->width : 1, arguments);
}

static bool add_branch(struct vectorizing_attempt *attempt, uint32_t op) {
  const struct code *code = attempt->writer->code;
  enum kind kind;
  const char *truth = apply(attempt, op, 4, &kind);
  const char *leaves =
      FORMAT(attempt, "%s%s", leads_out(attempt, op + code->prologue[op].b) ? "" : "~", truth);
  if (is_vector(kind))
    ADD(attempt, trying, "if (mask_of_x%u(%s)) break;", attempt->width, leaves);
  else
    ADD(attempt, trying, "if (%s) break;", leaves);
  return kind != KIND_SERIAL;
}

// From the root; see enum ir_address.
static const char *distance_of(const struct vectorizing_attempt *attempt,
                               const struct memory_op *memory, enum kind kind) {
  const char *offset = use(attempt, (struct operand){memory->offset, 8, true}, kind);
  if (!memory->index.size)
    return offset;
  const char *index = use(attempt, memory->index, kind);
  if (memory->kind == IR_INDEX_64)
    return FORMAT(attempt, "%s + %s * %uUL", offset, index, memory->scale);
  const char *sum = FORMAT(attempt, "%s + %s", index,
                           use(attempt, (struct operand){memory->bias, 4, true}, kind));
  const char *wide =
      rows_call(attempt->writer, memory->kind == IR_INDEX_SIGNED_32 ? IR_SEXT : IR_ZEXT, 8, 4,
                is_vector(kind) ? attempt->width : 1, (const char *[]){sum, "0", "0"});
  return FORMAT(attempt, "%s + %s * %uUL", offset, wide, memory->scale);
}

static enum kind kind_of_address(const struct vectorizing_attempt *attempt,
                                 const struct memory_op *memory) {
  const struct operand parts[] = {
      {memory->offset, 8, true}, {memory->bias, 4, true}, memory->index};
  enum kind kind = KIND_INVARIANT;
  for (size_t index = 0; index < COUNT_OF(parts) && parts[index].size; index++)
    if (term_of(attempt, parts[index]).kind > kind)
      kind = term_of(attempt, parts[index]).kind;
  return kind;
}

// A write may share its line only with the same iteration's earlier reads, and with other writes.
static void add_span(struct vectorizing_attempt *attempt, struct iteration_span span) {
  VECTOR_FOR_EACH (earlier, &attempt->spans) {
    const bool may_coincide = span.is_write && earlier->is_line && earlier->bytes == span.bytes;
    if (span.is_write || earlier->is_write)
      ADD(attempt, trying, "if (overlap(place_%u, %u, place_%u, %u, %d)) break;", earlier->op,
          earlier->bytes, span.op, span.bytes, may_coincide);
  }
  VECTOR_PUSH(attempt->writer->arena, &attempt->spans, span);
}

static bool locate(struct vectorizing_attempt *attempt, uint32_t op, enum kind kind) {
  struct c_writer *writer = attempt->writer;
  const struct memory_op *memory = writer->code->prologue[op].memory;
  const bool is_write = writer->code->steps[op].kind == STEP_WRITE, is_line = kind == KIND_LINEAR;
  const bool suits_line =
      !(memory->count & (memory->count - 1)) && !(memory->size & memory->alignment_mask);
  if ((is_line ? !suits_line : kind != KIND_INVARIANT || is_write) ||
      attempt->spans.count == ACCESS_LIMIT ||
      (memory->index.size && memory->kind == IR_INDEX_POINTER) ||
      map_get(&attempt->terms, key_of((struct operand){memory->root, 8, true})) ||
      plan_access(writer->target, op, 1).layout != LAYOUT_FLAT)
    return false;
  const uint32_t bytes = memory->size * (is_line ? attempt->width : 1);
  ADD(attempt, trying, "const struct view object_%u = %s;", op, accesses_view(writer, op));
  ADD(attempt, trying, "const %s distance_%u = %s;", type_of(attempt, 8, is_line), op,
      distance_of(attempt, memory, kind));
  if (is_line)
    ADD(attempt, trying, "if (!has_stride_64x%u(distance_%u, %u)) break;", attempt->width, op,
        memory->size);
  ADD(attempt, trying, "const u64 at_%u = object_%u.start + distance_%u%s;", op, op, op,
      is_line ? "[0]" : "");
  ADD(attempt, trying, "if (!is_within(at_%u, limit_of(object_%u, %u), %u)) break;", op, op, bytes,
      memory->alignment_mask);
  ADD(attempt, trying, "u8 *const place_%u = object_%u.data + at_%u;", op, op, op);
  add_span(attempt, (struct iteration_span){op, bytes, is_write, is_line});
  return true;
}

static bool add_access(struct vectorizing_attempt *attempt, uint32_t op) {
  const struct step *step = &attempt->writer->code->steps[op];
  const struct memory_op *memory = attempt->writer->code->prologue[op].memory;
  const uint32_t size = memory->access->size, count = memory->count, width = attempt->width;
  const enum kind kind = kind_of_address(attempt, memory);
  if (!locate(attempt, op, kind))
    return false;
  if (kind == KIND_LINEAR) {
    attempt->writer->needs->accesses[width_number(width)][__builtin_ctz(size)] = true;
    ADD(attempt, trying, "%s values_%u[%u];", type_of(attempt, size == 8 ? 8 : 4, true), op, count);
  }
  if (step->kind == STEP_WRITE)
    ADD(attempt, writing, "write_line_u%ux%u(frame, values_%u, %u, place_%u, -1, 0);", size * 8,
        width, op, count, op);
  else if (kind == KIND_LINEAR)
    ADD(attempt, trying, "read_line_u%ux%u(values_%u, %u, place_%u, %u, 0);", size * 8, width, op,
        count, op, count);
  for (uint32_t component = 0; component < count; component++) {
    const struct operand value = memory->values[component];
    if (step->kind == STEP_WRITE && term_of(attempt, value).kind == KIND_SERIAL)
      return false;
    if (step->kind == STEP_WRITE)
      ADD(attempt, trying, "values_%u[%u] = %s;", op, component, use(attempt, value, KIND_VECTOR));
    else if (value.size && kind == KIND_LINEAR)
      define(attempt, value, KIND_VECTOR, FORMAT(attempt, "values_%u[%u]", op, component));
    else if (value.size)
      define(attempt, value, KIND_INVARIANT,
             FORMAT(attempt, "AT(u%u, place_%u + %u)", size * 8, op, component * size));
  }
  return true;
}

static bool add_op(struct vectorizing_attempt *attempt, uint32_t op) {
  const struct step *step = &attempt->writer->code->steps[op];
  switch (step->kind) {
  case STEP_OTHER: // a map
  case STEP_ARITHMETIC: {
    enum kind kind;
    const char *value = apply(attempt, op, step->result.operand.size, &kind);
    define(attempt, step->result.operand, kind, value);
    attempt->serial_count += kind == KIND_SERIAL;
    attempt->vector_count += (kind == KIND_VECTOR) * (step_is_map(step) ? MAP_COST : 1);
    return true;
  }
  case STEP_MOVE:
    bind(attempt, step->result.operand, term_of(attempt, step->operands[0]));
    return true;
  case STEP_BRANCH: return add_branch(attempt, op);
  case STEP_READ:
  case STEP_WRITE: return add_access(attempt, op);
  default: return step->kind == STEP_JUMP || step->kind == STEP_SHAPE;
  }
}

// Serial work has to take its operands out of vectors, which pays only if there is little of it.
static bool is_worthwhile(const struct vectorizing_attempt *attempt) {
  size_t gain = attempt->vector_count;
  VECTOR_FOR_EACH (span, &attempt->spans)
    gain += span->is_line ? 2 : 0;
  return gain > attempt->serial_count;
}

static void write_lines(struct c_writer *writer, const char *const *lines, size_t count) {
  for (size_t index = 0; index < count; index++)
    WRITE(writer, "%s\n", lines[index]);
}

static void write_loop(struct vectorizing_attempt *attempt) {
  struct c_writer *writer = attempt->writer;
  const uint32_t width = attempt->width;
  const bool is_inner = attempt->latch != writer->region->end,
             has_fuel = writer->region->has_inner_loops;
  const char *count =
      is_inner ? FORMAT(attempt, "count_%u", writer->code->prologue[attempt->latch].a) : "count";
  writer->needs->widths[width_number(width)] = true;
  WRITE(writer, "while ((%d || count + %u <= allowed) && (%d || fuel >= %u)) {\n", is_inner, width,
        !has_fuel, width);
  write_lines(writer, attempt->trying.items, attempt->trying.count);
  write_lines(writer, attempt->writing.items, attempt->writing.count);
  WRITE(writer, "UNROLLED for (int turn = 0; turn < %u; turn++) {\n", width);
  write_lines(writer, attempt->in_turn.items, attempt->in_turn.count);
  VECTOR_FOR_EACH (carried, &attempt->carried) {
    const char *name = variable_read(writer, carried->operand);
    if (carried->step)
      WRITE(writer, "%s += %s;\n", name, carried->step);
    else
      WRITE(writer, "%s = %s;\n", name, use(attempt, carried->operand, KIND_SERIAL));
  }
  WRITE(writer, "}\n%s += %u, fuel -= %u;\n}\n", count, width, has_fuel ? width : 0);
}

void iterations_write(struct c_writer *writer, uint32_t header, uint32_t latch) {
  struct vectorizing_attempt attempt = {writer, header, latch,
                                        writer->target->variant.isa == ISA_AVX512 ? 16 : 8};
  if (writer->region->width != 1 || !find_path(&attempt))
    return;
  find_carried(&attempt);
  VECTOR_FOR_EACH (op, &attempt.path)
    if (!add_op(&attempt, *op))
      return;
  if (is_worthwhile(&attempt))
    write_loop(&attempt);
}
