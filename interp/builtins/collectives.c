#include "interp/builtins/collectives.h"

#include "runtime/bits.h"

static uint32_t member_id(const struct meeting *meeting, uint32_t index) {
  const struct member member = meeting->members[index];
  return member.batch->first_item + member.lane - meeting->first_item;
}

// Whether the members are neighbouring lanes of one batch, as they nearly always are.
static bool is_one_row(const struct meeting *meeting) {
  const struct member *members = meeting->members;
  const struct batch *batch = members[0].batch;
  const uint32_t last = meeting->member_count - 1;
  bool same = members[last].lane - members[0].lane == last;
  for (uint32_t i = 1; i <= last; i++)
    same &= members[i].batch == batch;
  return same;
}

// An operand of each member.
static void gather(const struct meeting *meeting, bool in_row, size_t index,
                   uint64_t *restrict values) {
  const struct operand operand = meeting->operands[index];
  const struct member *members = meeting->members;
  const size_t count = meeting->member_count;
  if (in_row && !operand.is_uniform && operand.size == sizeof(uint32_t)) {
    const uint32_t *row = (const uint32_t *)operand_lanes(members->batch, operand) + members->lane;
    for (size_t i = 0; i < count; i++)
      values[i] = row[i];
    return;
  }
  for (size_t i = 0; i < count; i++)
    values[i] = operand_get(members[i].batch, operand, members[i].lane);
}

static void scatter(const struct meeting *meeting, bool in_row, const uint64_t *restrict values) {
  const struct operand result = meeting->result;
  const struct member *members = meeting->members;
  const size_t count = meeting->member_count;
  if (in_row && !result.is_uniform && result.size == sizeof(uint32_t)) {
    uint32_t *row = (uint32_t *)operand_lanes(members->batch, result) + members->lane;
    for (size_t i = 0; i < count; i++)
      row[i] = (uint32_t)values[i];
    return;
  }
  for (size_t i = 0; i < count; i++)
    operand_set(members[i].batch, result, members[i].lane, values[i]);
}

// Replaces each value with the fold of all up to it. There is one for each row of operations.h,
// though only the associative ones are used.
typedef void scanner(uint64_t *values, size_t count);

#define DEFINE_SCANNER(op, Result, Operand, expression)                                            \
  static void scan_##op##_##Operand(uint64_t *values, size_t count) {                              \
    Operand a, b;                                                                                  \
    memcpy(&a, values, sizeof a);                                                                  \
    for (size_t i = 1; i < count; i++) {                                                           \
      memcpy(&b, &values[i], sizeof b);                                                            \
      a = (Operand)(expression);                                                                   \
      memcpy(&values[i], &a, sizeof a);                                                            \
    }                                                                                              \
  }
BINARY_OPERATIONS(DEFINE_SCANNER)

#define SCANNER_ROW(op, Result, Operand, expression)                                               \
  [IR_##op][sizeof(Operand) == 8] = scan_##op##_##Operand,
static scanner *const scanners[IR_OP_COUNT][2] = {BINARY_OPERATIONS(SCANNER_ROW)};

static void fold_values(const struct meeting *meeting, uint64_t *values, size_t count) {
  const struct fold *fold = meeting->data;
  scanner *scan = scanners[fold->op][meeting->result.size == sizeof(uint64_t)];
  if (!fold->in_half)
    scan(values, count);
  for (size_t i = 1; fold->in_half && i < count; i++) {
    scan(&values[i - 1], 2);
    values[i] =
        bits_of_float(half_to_float(half_from_float(bits_as_float(values[i]), ROUND_TO_EVEN)));
  }

  if (fold->operation == SpvGroupOperationExclusiveScan) {
    memmove(values + 1, values, (count - 1) * sizeof *values);
    values[0] = fold->identity;
  } else if (fold->operation != SpvGroupOperationInclusiveScan) {
    const uint64_t total = values[count - 1];
    for (size_t i = 0; i < count; i++)
      values[i] = total;
  }
}

static void run_fold(const struct meeting *meeting) {
  const uint32_t size = ((const struct fold *)meeting->data)->cluster_size;
  const bool in_row = is_one_row(meeting);
  uint64_t values[LAUNCH_MAX_GROUP_SIZE];
  gather(meeting, in_row, 0, values);
  uint32_t first = 0;
  for (uint32_t i = 1; size && i < meeting->member_count; i++)
    if (member_id(meeting, i) / size != member_id(meeting, first) / size) {
      fold_values(meeting, values + first, i - first);
      first = i;
    }
  fold_values(meeting, values + first, meeting->member_count - first);
  scatter(meeting, in_row, values);
}

static void run_pick(const struct meeting *meeting) {
  const bool in_row = is_one_row(meeting);
  const uint32_t count = meeting->member_count, item_count = meeting->item_count;
  uint64_t by_id[LAUNCH_MAX_GROUP_SIZE], values[LAUNCH_MAX_GROUP_SIZE];
  gather(meeting, in_row, 0, count == item_count ? by_id : values);
  if (count != item_count) {
    memset(by_id, 0, item_count * sizeof *by_id);
    for (uint32_t i = 0; i < count; i++)
      by_id[member_id(meeting, i)] = values[i];
  }
  gather(meeting, in_row, 1, values);
  for (uint32_t i = 0; i < count; i++)
    values[i] = values[i] < item_count ? by_id[values[i]] : 0;
  scatter(meeting, in_row, values);
}

static struct ir_value *meet(const struct expansion *expansion, struct party party,
                             struct ir_collective collective, struct ir_value *const *operands,
                             size_t count) {
  collective.name = spirv_opcode_name(expansion->lowering->instruction.opcode);
  collective.scope = party.scope;
  collective.active_only = party.active_only;
  return ir_meet(expansion->function, expansion_keep(expansion, &collective, sizeof collective),
                 operands[0]->type, operands, count);
}

struct ir_value *collective_fold(const struct expansion *expansion, struct party party,
                                 struct fold fold, struct ir_value *value) {
  const struct ir_collective collective = {
      .run = run_fold, .flow = IR_FLOW_FOLD, .data = expansion_keep(expansion, &fold, sizeof fold)};
  return meet(expansion, party, collective, &value, 1);
}

struct ir_value *collective_pick(const struct expansion *expansion, struct party party,
                                 struct ir_value *value, struct ir_value *source) {
  return meet(expansion, party, (struct ir_collective){.run = run_pick, .flow = IR_FLOW_ONE},
              (struct ir_value *[]){value, source}, 2);
}
