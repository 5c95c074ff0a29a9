// Takes values of any type apart into numbers, and builds them from numbers.
#include "oracle/harness/common.h"

#include "base/map.h"
#include "base/random.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum { WORD_BITS = 32, WIDEST_BITS = 64, MAX_INTEGER_BITS = 4096 };
enum { NUMBERS_IN_A_LINE = 4, LONGEST_NAME = 40 }; // so that a message can show the whole line

static bool has_members(struct type_facts facts) {
  return facts.kind == TYPE_VECTOR || facts.kind == TYPE_AGGREGATE;
}

static bool is_number(struct type_facts facts) {
  return (facts.kind == TYPE_INTEGER && facts.size <= MAX_INTEGER_BITS) ||
         facts.kind == TYPE_FLOAT || facts.kind == TYPE_SMALL_FLOAT;
}

static struct type_facts facts_of(struct builder *builder, harness_value value) {
  return builder->describe(builder, builder->type_of(builder, value));
}

static harness_type integer_type(struct builder *builder, unsigned bits) {
  return builder->number_type(builder, false, bits);
}

static harness_value compute_with(struct builder *builder, enum harness_operation operation,
                                  harness_value value, uint32_t number) {
  const harness_value operand =
      builder->constant(builder, builder->type_of(builder, value), number);
  return builder->compute(builder, operation, value, operand);
}

struct leaf_count {
  size_t numbers, others;
};

// It stops counting past the limit.
static void count_leaves(struct builder *builder, harness_type type, struct leaf_count *count) {
  const struct type_facts facts = builder->describe(builder, type);
  if (!has_members(facts)) {
    count->numbers += is_number(facts);
    count->others += !is_number(facts);
    return;
  }
  if (facts.size > HARNESS_MAX_LEAVES)
    count->others += facts.size;
  for (unsigned i = 0; i < facts.size && count->numbers + count->others <= HARNESS_MAX_LEAVES; i++)
    count_leaves(builder, builder->member_type(builder, type, i), count);
}

bool harness_can_print(struct builder *builder, harness_type type) {
  struct leaf_count count = {0};
  count_leaves(builder, type, &count);
  return count.numbers && count.numbers + count.others <= HARNESS_MAX_LEAVES;
}

bool harness_prints_all(struct builder *builder, harness_type type) {
  struct leaf_count count = {0};
  count_leaves(builder, type, &count);
  return !count.others && count.numbers <= HARNESS_MAX_LEAVES;
}

// Each becomes what printf takes: a double, or an integer of 32 or 64 bits.
static void list_numbers(struct builder *builder, harness_value value, harness_list *numbers) {
  const harness_type type = builder->type_of(builder, value);
  const struct type_facts facts = builder->describe(builder, type);
  if (!harness_can_print(builder, type))
    return;
  if (has_members(facts)) {
    for (unsigned i = 0; i < facts.size; i++)
      list_numbers(builder, builder->extract(builder, value, i), numbers);
  } else if (facts.kind == TYPE_SMALL_FLOAT) {
    list_numbers(builder, builder->convert(builder, value, integer_type(builder, facts.size)),
                 numbers);
  } else if (facts.kind == TYPE_FLOAT) {
    VECTOR_PUSH(builder->arena, numbers,
                builder->convert(builder, value, builder->number_type(builder, true, WIDEST_BITS)));
  } else {
    const harness_type word =
        integer_type(builder, facts.size > WORD_BITS ? WIDEST_BITS : WORD_BITS);
    for (unsigned low = 0; low < facts.size; low += WIDEST_BITS) {
      const harness_value part =
          low ? compute_with(builder, HARNESS_SHIFT_RIGHT, value, low) : value;
      VECTOR_PUSH(builder->arena, numbers, builder->convert(builder, part, word));
    }
  }
}

// Without what printf or a reader of lines would take for something else.
static const char *as_format(struct arena *arena, const char *label) {
  char *format = arena_string(arena, label);
  for (char *at = format; *at; at++)
    if (*at == '%' || *at == '\\' || !isprint((unsigned char)*at))
      *at = '?';
  return format;
}

static void print_numbers(struct builder *builder, const char *label, const harness_list *numbers) {
  size_t first = 0;
  do {
    const size_t count = MIN(numbers->count - first, NUMBERS_IN_A_LINE);
    const char *format = as_format(builder->arena, label);
    if (first)
      format = arena_format(builder->arena, "%s (from %zu)", format, first);
    for (size_t i = 0; i < count; i++) {
      const struct type_facts facts = facts_of(builder, numbers->items[first + i]);
      const char *specifier = facts.size == WORD_BITS ? "%d" : "%ld";
      format = arena_format(builder->arena, "%s %s", format,
                            facts.kind == TYPE_FLOAT ? "%.17g" : specifier);
    }
    builder->print(builder, arena_format(builder->arena, "%s\n", format),
                   count ? numbers->items + first : NULL, count);
    first += count;
  } while (first < numbers->count);
}

void harness_print(struct builder *builder, const char *label, const harness_value *values,
                   size_t count) {
  harness_list numbers = {0};
  for (size_t i = 0; i < count; i++)
    list_numbers(builder, values[i], &numbers);
  print_numbers(builder, label, &numbers);
}

void harness_print_discarded(struct builder *builder, const char *function, const char *what,
                             harness_value value) {
  harness_print(
      builder,
      arena_format(builder->arena, "%.*s in %.*s:", LONGEST_NAME, what, LONGEST_NAME / 2, function),
      &value, 1);
}

void harness_print_block(struct builder *builder, const char *function, unsigned block) {
  harness_print(builder,
                arena_format(builder->arena, "block %u of %.*s", block, LONGEST_NAME, function),
                NULL, 0);
}

static harness_value mix(struct builder *builder, harness_value seed, harness_value number) {
  const uint32_t golden_ratio = 0x9e3779b1;
  return compute_with(builder, HARNESS_MULTIPLY,
                      builder->compute(builder, HARNESS_ADD, seed, number), golden_ratio);
}

// Numbers are from 1 to 8, so that they serve as indexes and divisors.
static harness_value make_value(struct builder *builder, harness_type type, harness_value *seed) {
  enum { KEPT_BITS = 3 };
  const struct type_facts facts = builder->describe(builder, type);
  harness_value value = builder->constant(builder, type, 0);
  if (!harness_can_print(builder, type) || facts.kind == TYPE_SMALL_FLOAT)
    return value;
  if (has_members(facts)) {
    for (unsigned i = 0; i < facts.size; i++) {
      const harness_type member = builder->member_type(builder, type, i);
      if (harness_can_print(builder, member))
        value = builder->insert(builder, value, make_value(builder, member, seed), i);
    }
    return value;
  }
  *seed = mix(builder, *seed, builder->constant(builder, integer_type(builder, WORD_BITS), 1));
  value = compute_with(builder, HARNESS_SHIFT_RIGHT, *seed, WORD_BITS - KEPT_BITS);
  return builder->convert(builder, compute_with(builder, HARNESS_ADD, value, 1), type);
}

harness_value harness_make_result(struct builder *builder, harness_type type,
                                  struct harness_call call) {
  return builder->numbers == HARNESS_SMALL ? make_value(builder, type, &call.seed)
                                           : harness_first_value(builder, type, call.name_hash);
}

// It is `whole`, plus any fraction that `noise` gives it.
static uint64_t float_bits(unsigned size, unsigned whole, uint64_t noise) {
  const unsigned fraction_bits = size == 16 ? 10 : size == 32 ? 23 : 52;
  const uint64_t bias = ((uint64_t)1 << (size - fraction_bits - 2)) - 1;
  const unsigned exponent = WORD_BITS - 1 - (unsigned)__builtin_clz(whole);
  const uint64_t one = (uint64_t)1 << (fraction_bits - exponent);
  return (bias + exponent) << fraction_bits | ((whole - (1U << exponent)) * one + noise % one);
}

static uint64_t number_bits(enum harness_numbers numbers, struct type_facts facts,
                            struct random *random) {
  enum { GREATEST_SMALL = 8, GREATEST_WIDE_FLOAT = 1000 };
  const unsigned small = 1 + (unsigned)random_below(random, GREATEST_SMALL);
  const uint64_t noise = random_next(random);
  const bool is_float = facts.kind == TYPE_FLOAT;
  switch (numbers) {
  case HARNESS_SMALL: return is_float ? float_bits(facts.size, small, 0) : small;
  case HARNESS_NEGATIVE:
    return is_float ? (uint64_t)1 << (facts.size - 1) | float_bits(facts.size, small, noise)
                    : -(uint64_t)small;
  case HARNESS_WIDE:
    return is_float ? float_bits(facts.size, 1 + random_below(random, GREATEST_WIDE_FLOAT), noise)
                    : noise;
  default: return 0;
  }
}

static harness_value make_constant(struct builder *builder, harness_type type,
                                   struct random *random) {
  const struct type_facts facts = builder->describe(builder, type);
  if (!harness_can_print(builder, type) || facts.kind == TYPE_SMALL_FLOAT)
    return builder->constant(builder, type, 0);
  if (!has_members(facts)) {
    const uint64_t mask = facts.size < WIDEST_BITS ? ((uint64_t)1 << facts.size) - 1 : UINT64_MAX;
    return builder->from_bits(builder, type, number_bits(builder->numbers, facts, random) & mask);
  }
  harness_value *members = ARENA_ARRAY(builder->arena, harness_value, facts.size);
  for (unsigned i = 0; i < facts.size; i++)
    members[i] = make_constant(builder, builder->member_type(builder, type, i), random);
  return builder->compose(builder, type, members, facts.size);
}

harness_value harness_first_value(struct builder *builder, harness_type type, uint32_t ordinal) {
  return make_constant(builder, type, &(struct random){ordinal});
}

bool harness_is_made_of_floats(struct builder *builder, harness_type type) {
  if (builder->describe(builder, type).kind == TYPE_VECTOR)
    type = builder->member_type(builder, type, 0);
  return builder->describe(builder, type).kind == TYPE_FLOAT;
}

// Floats do not go into the seed, since the bits of a NaN may differ from leg to leg.
struct harness_call harness_answer_call(struct builder *builder, const char *name,
                                        const harness_value *arguments, size_t count) {
  const harness_type word = integer_type(builder, WORD_BITS);
  harness_list numbers = {0};
  for (size_t i = 0; i < count; i++)
    list_numbers(builder, arguments[i], &numbers);
  print_numbers(builder, arena_format(builder->arena, "call of %s:", name), &numbers);
  const uint32_t name_hash = (uint32_t)hash_bytes(0, name, strlen(name));
  harness_value seed = builder->constant(builder, word, name_hash);
  VECTOR_FOR_EACH (number, &numbers) {
    if (facts_of(builder, *number).kind == TYPE_INTEGER)
      seed = mix(builder, seed, builder->convert(builder, *number, word));
  }
  return (struct harness_call){name_hash, seed};
}

static unsigned standard_bits(uint64_t bits) {
  unsigned standard = 8;
  while (standard < bits && standard < WIDEST_BITS)
    standard *= 2;
  return standard;
}

// Whether a kernel's parameter can have the type.
static bool is_input(struct builder *builder, harness_type type) {
  const struct type_facts facts = builder->describe(builder, type);
  switch (facts.kind) {
  case TYPE_INTEGER: return facts.size == standard_bits(facts.size);
  case TYPE_VECTOR: {
    const harness_type component = builder->member_type(builder, type, 0);
    const bool is_usual =
        (facts.size >= 2 && facts.size <= 4) || facts.size == 8 || facts.size == 16;
    return is_usual && is_number(builder->describe(builder, component)) &&
           is_input(builder, component);
  }
  default:
    return facts.kind == TYPE_FLOAT || facts.kind == TYPE_KERNEL_POINTER ||
           facts.kind == TYPE_HANDLE;
  }
}

bool harness_list_inputs(struct builder *builder, harness_type type, harness_list *types) {
  const struct type_facts facts = builder->describe(builder, type);
  if (is_input(builder, type)) {
    VECTOR_PUSH(builder->arena, types, type);
  } else if (has_members(facts) && facts.size <= HARNESS_MAX_LEAVES) {
    for (unsigned i = 0; i < facts.size; i++)
      if (!harness_list_inputs(builder, builder->member_type(builder, type, i), types))
        return false;
  } else if (is_number(facts)) {
    for (unsigned low = 0; low < facts.size; low += WIDEST_BITS)
      VECTOR_PUSH(builder->arena, types, integer_type(builder, standard_bits(facts.size)));
  } else if (facts.kind != TYPE_POINTER) { // which is null
    return false;
  }
  return types->count <= HARNESS_MAX_LEAVES;
}

harness_value harness_receive(struct builder *builder, harness_type type,
                              const harness_value **cursor) {
  const struct type_facts facts = builder->describe(builder, type);
  if (is_input(builder, type))
    return *(*cursor)++;
  if (!is_number(facts)) {
    harness_value whole = builder->constant(builder, type, 0);
    for (unsigned i = 0; has_members(facts) && i < facts.size; i++) {
      const harness_type member = builder->member_type(builder, type, i);
      whole = builder->insert(builder, whole, harness_receive(builder, member, cursor), i);
    }
    return whole;
  }
  harness_value number = builder->convert(builder, *(*cursor)++, type);
  for (unsigned low = WIDEST_BITS; low < facts.size; low += WIDEST_BITS) {
    const harness_value part = builder->convert(builder, *(*cursor)++, type);
    number = builder->compute(builder, HARNESS_ADD, number,
                              compute_with(builder, HARNESS_SHIFT_LEFT, part, low));
  }
  return number;
}

uint32_t harness_array_length(uint64_t element_bytes) {
  enum { ARRAY_BYTES = 256 };
  return howmany(ARRAY_BYTES, MAX(element_bytes, 1));
}
