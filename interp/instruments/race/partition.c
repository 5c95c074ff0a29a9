#include "interp/instruments/race/partition.h"

#include <stdlib.h>
#include <sys/param.h>

enum { TERM_LIMIT = 512, DEPTH_LIMIT = 32, ACCESS_LIMIT = 64 };

// Keeps every sum and product here far from overflow, and every offset from being clamped.
static const int64_t LARGEST = (int64_t)1 << 38;

// One more than the number of the value's term, or 0 if it can have none.
static uint32_t add_term(struct ir_function *function, struct partition_plan *plan,
                         struct map *numbers, const struct ir_value *value, int depth) {
  while (value->op == IR_POISON)
    value = ir_operand(value, 0);
  const uint64_t known = map_get(numbers, (uintptr_t)value);
  const bool is_leaf = value->op == IR_CONSTANT || value->op == IR_INPUT || value->op == IR_LANE;
  if (known || !depth || !(is_leaf || ir_is_arithmetic(value->op)))
    return (uint32_t)known;
  struct address_term term = {value->op, value->type, value->operand_count,
                              .constant = value->constant};
  for (size_t index = 0; index < value->operand_count; index++) {
    const uint32_t operand = add_term(function, plan, numbers, ir_operand(value, index), depth - 1);
    if (!operand)
      return 0;
    term.operands[index] = operand - 1;
  }
  if (plan->terms.count == TERM_LIMIT)
    return 0;
  VECTOR_PUSH(function->arena, &plan->terms, term);
  *map_slot(function->scratch, numbers, (uintptr_t)value) = plan->terms.count;
  return (uint32_t)plan->terms.count;
}

bool partition_add_access(struct ir_function *function, struct partition_plan *plan,
                          struct map *term_numbers, const struct ir_value *access) {
  const struct ir_value *pointer = ir_operand(access, 0);
  const struct ir_value *root = pointer->op == IR_OFFSET ? ir_operand(pointer, 0) : pointer;
  if (root->op != IR_INPUT && root->op != IR_OBJECT)
    return false;
  const struct ir_value *offset =
      root == pointer ? ir_constant(function, IR_64, 0) : ir_operand(pointer, 1);
  const uint32_t term = add_term(function, plan, term_numbers, offset, DEPTH_LIMIT);
  if (!term)
    return false;
  struct predicted_access predicted = {
      .offset = term - 1, .size = (uint32_t)access->access->size * access->access->count};
  if (root->op == IR_OBJECT)
    predicted.root.variable = root->variable;
  else
    predicted.root.input = (uint32_t)root->constant;
  VECTOR_PUSH(function->arena, &plan->accesses, predicted);
  return true;
}

// An integer that equals a term's value modulo 2^32 or 2^64, as its type is.
struct partition_form {
  enum { FORM_NEW, FORM_KNOWN, FORM_UNKNOWN } state;
  int64_t *of_item;
  bool is_level; // `of_item` has one entry, for all work-items
  int64_t step[3];
  int64_t lowest, highest; // in the whole launch
};

struct partition_evaluation {
  const struct run *run;
  const struct partition_plan *plan;
  struct arena *arena;
  struct partition_form *forms; // by term
  int64_t last_group[3];
};

static size_t entry_count(const struct partition_evaluation *self,
                          const struct partition_form *form) {
  return form->is_level ? 1 : self->run->group_size;
}

static int64_t entry(const struct partition_form *form, size_t item) {
  return form->of_item[form->is_level ? 0 : item];
}

static bool has_steps(const struct partition_form *form) {
  return form->step[0] || form->step[1] || form->step[2];
}

static bool is_moderate(int64_t number) {
  return number >= -LARGEST && number <= LARGEST;
}

static int64_t as_signed(uint64_t bits, enum ir_type type) {
  return type == IR_64 ? (int64_t)bits : (int32_t)bits;
}

static bool multiply(int64_t left, int64_t right, int64_t *product) {
  return !__builtin_mul_overflow(left, right, product) && is_moderate(*product);
}

static bool find_bounds(const struct partition_evaluation *self, struct partition_form *form) {
  form->lowest = form->highest = form->of_item[0];
  for (size_t item = 1; item < entry_count(self, form); item++) {
    form->lowest = MIN(form->lowest, form->of_item[item]);
    form->highest = MAX(form->highest, form->of_item[item]);
  }
  if (!is_moderate(form->lowest) || !is_moderate(form->highest))
    return false;
  for (size_t dimension = 0; dimension < 3; dimension++) {
    int64_t reach;
    if (!multiply(form->step[dimension], self->last_group[dimension], &reach))
      return false;
    *(reach < 0 ? &form->lowest : &form->highest) += reach;
  }
  return true;
}

static void evaluate_input(const struct partition_evaluation *self, const struct address_term *term,
                           struct partition_form *form) {
  const struct range *range = &self->run->launch->range;
  const uint64_t input = term->constant, dimension = input % 3;
  uint64_t bits = 0;
  if (input < IR_INPUT_FIRST_ITEM) {
    form->step[dimension] = self->last_group[dimension] > 0;
  } else if (input < IR_INPUT_LOCAL_SIZE) {
    form->step[dimension] = self->last_group[dimension] ? (int64_t)range->local[dimension] : 0;
    bits = range->offset[dimension];
  } else if (input < IR_INPUT_ENQUEUED_LOCAL_SIZE) {
    bits = range->local[dimension];
  } else {
    bits = input == IR_INPUT_TASK_WIDTH ? range->local[0] : self->run->inputs[input];
  }
  form->of_item[0] = as_signed(bits, term->type);
}

// No operand depends on the work-group, so any operation will do.
static void evaluate_exactly(const struct partition_evaluation *self,
                             const struct address_term *term,
                             const struct partition_form *const *operands,
                             struct partition_form *form) {
  const struct address_term *terms = self->plan->terms.items;
  for (size_t item = 0; item < entry_count(self, form); item++) {
    uint64_t bits[3] = {0};
    for (size_t index = 0; index < term->operand_count; index++)
      bits[index] = (uint64_t)entry(operands[index], item) &
                    ir_ones(ir_bits(terms[term->operands[index]].type));
    form->of_item[item] = as_signed(
        ir_evaluate(term->op, term->type, terms[term->operands[0]].type, bits), term->type);
  }
}

// Adds a multiple of another form.
static bool add_form(const struct partition_evaluation *self, struct partition_form *form,
                     const struct partition_form *other, int64_t factor) {
  int64_t product;
  for (size_t item = 0; item < entry_count(self, form); item++) {
    if (!multiply(entry(other, item), factor, &product))
      return false;
    form->of_item[item] += product;
  }
  for (size_t dimension = 0; dimension < 3; dimension++) {
    if (!multiply(other->step[dimension], factor, &product))
      return false;
    form->step[dimension] += product;
  }
  return true;
}

static bool is_number(const struct partition_form *form) {
  return form->lowest == form->highest;
}

static bool evaluate_linearly(const struct partition_evaluation *self,
                              const struct address_term *term,
                              const struct partition_form *const *operands,
                              struct partition_form *form) {
  const struct partition_form *left = operands[0], *right = operands[term->operand_count - 1];
  switch (term->op) {
  case IR_ADD:
  case IR_SUB:
    return add_form(self, form, left, 1) &&
           add_form(self, form, right, term->op == IR_ADD ? 1 : -1);
  case IR_MUL:
    return is_number(left) ? add_form(self, form, right, left->lowest)
                           : is_number(right) && add_form(self, form, left, right->lowest);
  case IR_SHL:
    return is_number(right) && right->lowest >= 0 && right->lowest < 32 &&
           add_form(self, form, left, (int64_t)1 << right->lowest);
  case IR_NARROW: return add_form(self, form, left, 1);
  case IR_SEXT:
    return left->lowest >= INT32_MIN && left->highest <= INT32_MAX && add_form(self, form, left, 1);
  case IR_ZEXT:
    return left->lowest >= 0 && left->highest <= UINT32_MAX && add_form(self, form, left, 1);
  default: return false;
  }
}

// NULL if the term has no such form in this launch, or memory runs out.
static const struct partition_form *evaluate(const struct partition_evaluation *self,
                                             uint32_t number) {
  const struct address_term *term = &self->plan->terms.items[number];
  struct partition_form *form = &self->forms[number];
  if (form->state != FORM_NEW)
    return form->state == FORM_KNOWN ? form : NULL;
  *form = (struct partition_form){FORM_UNKNOWN, .is_level = term->op != IR_LANE};
  const struct partition_form *operands[3] = {0};
  bool depends_on_group = false;
  for (size_t index = 0; index < term->operand_count; index++) {
    operands[index] = evaluate(self, term->operands[index]);
    if (!operands[index])
      return NULL;
    form->is_level &= operands[index]->is_level;
    depends_on_group |= has_steps(operands[index]);
  }
  form->of_item = ARENA_TRY_ARRAY(self->arena, int64_t, entry_count(self, form));
  if (!form->of_item || (depends_on_group && !evaluate_linearly(self, term, operands, form)))
    return NULL;
  if (term->op == IR_CONSTANT)
    form->of_item[0] = as_signed(term->constant, term->type);
  else if (term->op == IR_INPUT)
    evaluate_input(self, term, form);
  else if (term->op == IR_LANE)
    for (size_t item = 0; item < entry_count(self, form); item++)
      form->of_item[item] = (int64_t)item;
  else if (!depends_on_group)
    evaluate_exactly(self, term, operands, form);
  if (!find_bounds(self, form))
    return NULL;
  form->state = FORM_KNOWN;
  return form;
}

struct byte_span {
  int64_t start, end;
  uint32_t item;
};

static int compare_spans(const void *left_span, const void *right_span) {
  const struct byte_span *left = left_span, *right = right_span;
  return (left->start > right->start) - (left->start < right->start);
}

// Joins the spans that overlap, and says whether those were always of one work-item.
static bool join_overlaps(struct byte_span *spans, size_t *count) {
  bool are_private = true;
  struct byte_span *last = spans;
  qsort(spans, *count, sizeof *spans, compare_spans);
  for (const struct byte_span *span = spans + 1; span < spans + *count; span++) {
    if (span->start >= last->end) {
      *++last = *span;
      continue;
    }
    are_private &= span->item == last->item;
    last->end = MAX(last->end, span->end);
  }
  *count = (size_t)(last - spans) + 1;
  return are_private;
}

// Spans that fit in one step together cannot meet their own copies. Each such cluster is stretched
// over all its copies, and then no two may meet.
static bool repeat_spans(struct byte_span *spans, size_t *count, int64_t step, int64_t last_group) {
  size_t clusters = 0;
  for (size_t next = 0; next < *count;) {
    struct byte_span cluster = spans[next++];
    for (; next < *count && spans[next].end - cluster.start <= step; next++)
      cluster.end = spans[next].end;
    if (cluster.end - cluster.start > step || (clusters && spans[clusters - 1].end > cluster.start))
      return false;
    cluster.end += step * last_group;
    spans[clusters++] = cluster;
  }
  *count = clusters;
  return true;
}

// Takes the dimensions from the shortest step to the longest. A step backwards makes the same
// copies, in another order.
static bool groups_are_apart(const struct partition_evaluation *self, const int64_t *steps,
                             struct byte_span *spans, size_t count) {
  for (unsigned left = (1 << 3) - 1; left;) {
    unsigned shortest = (unsigned)__builtin_ctz(left);
    for (unsigned dimension = shortest + 1; dimension < 3; dimension++)
      if (left >> dimension & 1 && llabs(steps[dimension]) < llabs(steps[shortest]))
        shortest = dimension;
    left &= ~(1U << shortest);
    if (self->last_group[shortest] &&
        !repeat_spans(spans, &count, llabs(steps[shortest]), self->last_group[shortest]))
      return false;
  }
  return true;
}

static enum partition judge(const struct partition_evaluation *self,
                            const struct placed_access *accesses, size_t count) {
  const uint32_t items = self->run->group_size;
  struct byte_span *spans = ARENA_TRY_ARRAY(self->arena, struct byte_span, count * items);
  const struct partition_form *first = evaluate(self, accesses->access->offset);
  size_t span_count = 0;
  for (const struct placed_access *placed = accesses; placed < accesses + count; placed++) {
    const struct partition_form *form = evaluate(self, placed->access->offset);
    if (!spans || !first || !form || !is_moderate(placed->start) ||
        memcmp(form->step, first->step, sizeof form->step) != 0)
      return PARTITION_NONE;
    for (uint32_t item = 0; item < items; item++) {
      const int64_t start = placed->start + entry(form, item);
      spans[span_count++] = (struct byte_span){start, start + placed->access->size, item};
    }
  }
  const bool are_private = join_overlaps(spans, &span_count);
  if (!groups_are_apart(self, first->step, spans, span_count))
    return PARTITION_NONE;
  return are_private ? PARTITION_BY_ITEM : PARTITION_BY_GROUP;
}

enum partition partition_judge(const struct run *run, const struct partition_plan *plan,
                               const struct placed_access *accesses, size_t count) {
  const struct range *range = &run->launch->range;
  struct partition_evaluation self = {run, plan};
  for (unsigned dimension = 0; dimension < 3; dimension++) {
    if (range->global[dimension] % range->local[dimension]) // a short group has other ids
      return PARTITION_NONE;
    self.last_group[dimension] = (int64_t)range_groups_in(range, dimension) - 1;
  }
  if (count == 0 || count > ACCESS_LIMIT)
    return count ? PARTITION_NONE : PARTITION_BY_ITEM;
  self.arena = arena_create();
  self.forms =
      self.arena ? ARENA_TRY_ARRAY(self.arena, struct partition_form, plan->terms.count) : NULL;
  const enum partition partition = self.forms ? judge(&self, accesses, count) : PARTITION_NONE;
  arena_destroy(self.arena);
  return partition;
}
