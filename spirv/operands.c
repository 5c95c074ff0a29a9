#include "spirv/operands.h"

#include <spirv/unified1/OpenCLDebugInfo100.h>
#include <string.h>

struct cursor {
  struct spirv_instruction instruction;
  const struct spirv_walk *walk;
  uint32_t next;
  enum spirv_kind surplus; // the kind of any words after those that the grammar lists
  bool allows_surplus, allows_shortage;
  const char *problem;
};

static void take_rules(struct cursor *cursor, const struct spirv_entry *entry);

static uint32_t words_left(const struct cursor *cursor) {
  return cursor->problem ? 0 : cursor->instruction.operand_count - cursor->next;
}

// Returns the operand's first word, or 0 if it is missing.
static uint32_t take_words(struct cursor *cursor, enum spirv_kind kind, uint32_t count) {
  if (count > words_left(cursor)) {
    if (!cursor->problem && (words_left(cursor) || !cursor->allows_shortage))
      cursor->problem = "it has too few operands";
    return 0;
  }
  const struct spirv_operand operand = {kind, cursor->next, count};
  const uint32_t first = cursor->instruction.operands[operand.index];
  cursor->next += count;
  cursor->walk->visit(cursor->walk->context, cursor->instruction, operand);
  return first;
}

static void allow_surplus(struct cursor *cursor, enum spirv_kind kind) {
  cursor->allows_surplus = true;
  cursor->surplus = kind;
}

static void take_string(struct cursor *cursor) {
  const size_t room = words_left(cursor) * sizeof(uint32_t);
  const size_t length = strnlen(spirv_string_at(cursor->instruction.operands + cursor->next), room);
  if (room && length == room)
    cursor->problem = "a string has no end";
  take_words(cursor, SPIRV_KIND_LITERAL_STRING, length / sizeof(uint32_t) + 1);
}

// SPV_INTEL_fpga_loop_controls has two controls whose parameters the grammar cannot express.
static bool take_loop_parameters(struct cursor *cursor, uint32_t bit) {
  enum { LOOP_COUNT_WORDS = 6 }; // three counts of 64 bits
  if (bit == SpvLoopControlDependencyArrayINTELMask) {
    uint32_t pairs = take_words(cursor, SPIRV_KIND_LITERAL_INTEGER, 1);
    for (; pairs && words_left(cursor); pairs--) {
      take_words(cursor, SPIRV_KIND_ID_REF, 1);
      take_words(cursor, SPIRV_KIND_LITERAL_INTEGER, 1);
    }
    return true;
  }
  if (bit == SpvLoopControlLoopCountINTELMask) {
    for (unsigned word = 0; word < LOOP_COUNT_WORDS; word++)
      take_words(cursor, SPIRV_KIND_LITERAL_INTEGER, 1);
    return true;
  }
  return false;
}

static void take_parameters(struct cursor *cursor, enum spirv_kind kind, uint32_t value) {
  const struct spirv_entry *entry = spirv_enumerant(kind, value);
  if (!entry)
    allow_surplus(cursor, SPIRV_KIND_LITERAL_INTEGER);
  else if (kind != SPIRV_KIND_LOOP_CONTROL || !take_loop_parameters(cursor, value))
    take_rules(cursor, entry);
}

static void take_enumerant(struct cursor *cursor, enum spirv_kind kind) {
  const bool is_present = words_left(cursor);
  const uint32_t value = take_words(cursor, kind, 1);
  if (!is_present)
    return;
  // Vendors give these more literals than the grammar says.
  if (kind == SPIRV_KIND_DECORATION || kind == SPIRV_KIND_EXECUTION_MODE ||
      kind == SPIRV_KIND_LOOP_CONTROL)
    allow_surplus(cursor, SPIRV_KIND_LITERAL_INTEGER);
  if (spirv_kind_tables[kind].category == SPIRV_CATEGORY_VALUE_ENUM)
    take_parameters(cursor, kind, value);
  else
    for (uint32_t bits = value; bits; bits &= bits - 1)
      take_parameters(cursor, kind, bits & -bits);
}

static void take_operand(struct cursor *cursor, enum spirv_kind kind) {
  const struct spirv_kind_table *table = &spirv_kind_tables[kind];
  if (table->category == SPIRV_CATEGORY_ID) {
    take_words(cursor, kind, 1);
  } else if (kind == SPIRV_KIND_LITERAL_STRING) {
    take_string(cursor);
  } else if (kind == SPIRV_KIND_LITERAL_CONTEXT_DEPENDENT_NUMBER) {
    take_words(cursor, kind, words_left(cursor) ? words_left(cursor) : 1);
  } else if (kind == SPIRV_KIND_PAIR_LITERAL_INTEGER_ID_REF) {
    take_words(cursor, SPIRV_KIND_LITERAL_CONTEXT_DEPENDENT_NUMBER,
               spirv_words_for_bits(cursor->walk->selector_bits));
    take_words(cursor, SPIRV_KIND_ID_REF, 1);
  } else if (table->category == SPIRV_CATEGORY_PAIR) {
    take_words(cursor, table->halves[0], 1);
    take_words(cursor, table->halves[1], 1);
  } else if (table->category == SPIRV_CATEGORY_LITERAL) {
    take_words(cursor, kind, 1);
  } else {
    take_enumerant(cursor, kind);
  }
}

static void take_rules(struct cursor *cursor, const struct spirv_entry *entry) {
  for (unsigned index = 0; index < entry->operand_count; index++) {
    const struct spirv_operand_rule rule = entry->operands[index];
    if (rule.quantity == SPIRV_ONE || words_left(cursor))
      take_operand(cursor, rule.kind);
    while (rule.quantity == SPIRV_MANY && words_left(cursor))
      take_operand(cursor, rule.kind);
  }
}

static void take_extended(struct cursor *cursor) {
  const enum spirv_set set = cursor->walk->set;
  take_words(cursor, SPIRV_KIND_ID_REF, 1);
  const uint32_t number = take_words(cursor, SPIRV_KIND_LITERAL_EXT_INST_INTEGER, 1);
  const struct spirv_entry *entry = spirv_extended_entry(set, number);
  if (spirv_set_is_non_semantic(set)) {
    allow_surplus(cursor, SPIRV_KIND_ID_REF);
  } else if (set == SPIRV_SET_OPENCL && !entry) {
    cursor->problem = "OpenCL.std has no instruction of this number";
  } else if (set == SPIRV_SET_OPENCL) {
    take_rules(cursor, entry);
  } else {
    // Producers of debug information differ in the operands that they leave out or add.
    cursor->allows_shortage = true;
    allow_surplus(cursor, SPIRV_KIND_LITERAL_INTEGER);
    // llvm-spirv puts an unused word in the middle of this one.
    const bool is_shifted = number == OpenCLDebugInfo100DebugImportedEntity && entry &&
                            words_left(cursor) > entry->operand_count;
    if (entry && !is_shifted)
      take_rules(cursor, entry);
  }
}

static void take_constant_operation(struct cursor *cursor) {
  const uint32_t opcode = take_words(cursor, SPIRV_KIND_LITERAL_SPEC_CONSTANT_OP_INTEGER, 1);
  const struct spirv_entry *entry = spirv_opcode_entry(opcode);
  if (entry && entry->has_type && entry->instruction_class == SPIRV_CLASS_OTHER &&
      opcode != SpvOpExtInst)
    take_rules(cursor, entry);
  else
    cursor->problem = "its operation is not one that gives a value";
}

const char *spirv_walk_operands(struct spirv_instruction instruction,
                                const struct spirv_walk *walk) {
  struct cursor cursor = {.instruction = instruction, .walk = walk};
  if (instruction.opcode == SpvOpExtInst)
    take_extended(&cursor);
  else if (instruction.opcode == SpvOpSpecConstantOp)
    take_constant_operation(&cursor);
  else
    take_rules(&cursor, spirv_opcode_entry(instruction.opcode));
  if (words_left(&cursor) && !cursor.allows_surplus)
    return "it has too many operands";
  while (words_left(&cursor))
    take_words(&cursor, cursor.surplus, 1);
  return cursor.problem;
}

const char *spirv_walk_in_module(const struct spirv_module *module,
                                 struct spirv_instruction instruction, spirv_operand_visitor *visit,
                                 void *context) {
  struct spirv_walk walk = {.visit = visit, .context = context};
  if (instruction.opcode == SpvOpExtInst)
    walk.set = spirv_set_of(module, instruction.operands[0]);
  if (instruction.opcode == SpvOpSwitch) {
    const struct spirv_instruction type =
        spirv_definition(module, spirv_type_of(module, instruction.operands[0]));
    if (type.opcode != SpvOpTypeInt && type.opcode != SpvOpTypeBool)
      return "its selector is not an integer";
    walk.selector_bits = type.opcode == SpvOpTypeInt ? type.operands[0] : 1;
  }
  return spirv_walk_operands(instruction, &walk);
}

void spirv_visit_operands(const struct spirv_module *module, struct spirv_instruction instruction,
                          spirv_operand_visitor *visit, void *context) {
  spirv_walk_in_module(module, instruction, visit, context);
}

struct spirv_instruction spirv_absent_instruction(void) {
  static const uint32_t zeros[SPIRV_SAFE_OPERANDS];
  return (struct spirv_instruction){.operands = zeros};
}
