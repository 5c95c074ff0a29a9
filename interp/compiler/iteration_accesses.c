// The reads and writes of several iterations: one line each, or one place that all of them read.
#include "interp/compiler/iterations.h"
#include "interp/compiler/plan.h"

enum { ACCESS_LIMIT = 12 };

static enum term_kind kind_of_address(const struct vectorizing_attempt *attempt,
                                      const struct memory_op *memory) {
  const struct operand parts[] = {
      {memory->offset, 8, true}, {memory->bias, 4, true}, memory->index};
  enum term_kind kind = KIND_INVARIANT;
  for (size_t index = 0; index < COUNT_OF(parts) && parts[index].size; index++)
    if (term_of(attempt, parts[index]).kind > kind)
      kind = term_of(attempt, parts[index]).kind;
  return kind;
}

// A write may share its line only with the same iteration's earlier reads, and with other writes.
static void add_span(struct vectorizing_attempt *attempt, struct iteration_span span) {
  VECTOR_FOR_EACH (earlier, &attempt->spans) {
    const bool may_coincide = span.is_write && earlier->line_bytes == span.line_bytes;
    if (span.is_write || earlier->is_write)
      ADD(attempt, trying, "if (overlap(%s, %s, %s, %s, %d)) break;", earlier->start, earlier->size,
          span.start, span.size, may_coincide);
  }
  VECTOR_PUSH(attempt->writer->arena, &attempt->spans, span);
}

static bool suits_try(const struct vectorizing_attempt *attempt, uint32_t op, enum term_kind kind) {
  const struct c_writer *writer = attempt->writer;
  const struct memory_op *memory = writer->code->prologue[op].memory;
  const bool is_write = writer->code->steps[op].kind == STEP_WRITE;
  if (kind > KIND_LINEAR || (is_write && (kind != KIND_LINEAR || attempt->depth)) ||
      attempt->spans.count == ACCESS_LIMIT ||
      (memory->index.size && memory->kind == IR_INDEX_POINTER) ||
      map_get(&attempt->terms, term_key((struct operand){memory->root, 8, true})) ||
      plan_access(writer->target, op, 1).layout != LAYOUT_FLAT)
    return false;
  return kind == KIND_INVARIANT ||
         (!(memory->count & (memory->count - 1)) && !(memory->size & memory->alignment_mask) &&
          term_distance(attempt, memory).step == memory->size);
}

static void locate(struct vectorizing_attempt *attempt, uint32_t op, bool is_line) {
  struct c_writer *writer = attempt->writer;
  const struct memory_op *memory = writer->code->prologue[op].memory;
  const uint32_t bytes = memory->size * (is_line ? attempt->width : 1);
  const struct linear_value distance = term_distance(attempt, memory);
  const char *view = accesses_view(writer, op);
  ADD(attempt, trying, "const u64 at_%u = %s.start + %s;", op, view, distance.first);
  ADD(attempt, trying, "if (!LIKELY((%s) && is_within(at_%u, limit_of(%s, %u), %u))) break;",
      distance.holds, op, view, bytes, memory->alignment_mask);
  ADD(attempt, trying, "u8 *const place_%u = %s.data + at_%u;", op, view, op);
  if (attempt->depth) // an inner loop may read any of the object
    add_span(attempt, (struct iteration_span){FORMAT(attempt, "%s.data", view),
                                              FORMAT(attempt, "%s.size", view)});
  else
    add_span(attempt, (struct iteration_span){FORMAT(attempt, "place_%u", op),
                                              FORMAT(attempt, "%u", bytes), is_line ? bytes : 0,
                                              writer->code->steps[op].kind == STEP_WRITE});
}

static bool add_write(struct vectorizing_attempt *attempt, uint32_t op) {
  const struct memory_op *memory = attempt->writer->code->prologue[op].memory;
  ADD(attempt, writing, "write_line_u%ux%u(frame, values_%u, %u, place_%u, -1, 0);",
      memory->access->size * 8, attempt->width, op, memory->count, op);
  for (uint32_t component = 0; component < memory->count; component++) {
    if (term_of(attempt, memory->values[component]).kind == KIND_SERIAL)
      return false;
    ADD(attempt, trying, "values_%u[%u] = %s;", op, component,
        term_use(attempt, memory->values[component], KIND_VECTOR));
  }
  return true;
}

static void add_read(struct vectorizing_attempt *attempt, uint32_t op, bool is_line) {
  const struct memory_op *memory = attempt->writer->code->prologue[op].memory;
  const uint32_t size = memory->access->size;
  if (is_line)
    ADD(attempt, trying, "read_line_u%ux%u(values_%u, %u, place_%u, %u, 0);", size * 8,
        attempt->width, op, memory->count, op, memory->count);
  for (uint32_t component = 0; component < memory->count; component++) {
    const struct operand value = memory->values[component];
    const struct iteration_term term = {
        is_line ? KIND_VECTOR : KIND_INVARIANT,
        is_line ? FORMAT(attempt, "values_%u[%u]", op, component)
                : FORMAT(attempt, "AT(u%u, place_%u + %u)", size * 8, op, component * size)};
    if (value.size)
      term_bind(attempt, value, term_declare(attempt, value.size, term));
  }
}

bool iteration_add_access(struct vectorizing_attempt *attempt, uint32_t op) {
  const struct memory_op *memory = attempt->writer->code->prologue[op].memory;
  const uint32_t size = memory->access->size;
  const enum term_kind kind = kind_of_address(attempt, memory);
  if (!suits_try(attempt, op, kind))
    return false;
  locate(attempt, op, kind == KIND_LINEAR);
  if (kind == KIND_LINEAR) {
    attempt->writer->needs->accesses[width_number(attempt->width)][__builtin_ctz(size)] = true;
    ADD(attempt, trying, "%s values_%u[%u];", term_type(attempt, size == 8 ? 8 : 4, true), op,
        memory->count);
  }
  if (attempt->writer->code->steps[op].kind == STEP_WRITE)
    return add_write(attempt, op);
  add_read(attempt, op, kind == KIND_LINEAR);
  return true;
}
