#include "interp/builtins/collectives.h"

#include "runtime/bits.h"

static uint32_t member_id(const struct meeting *meeting, uint32_t index) {
  const struct member member = meeting->members[index];
  return member.batch->first_item + member.lane - meeting->first_item;
}

static uint64_t member_get(const struct meeting *meeting, uint32_t index, size_t operand) {
  return operand_get(meeting->members[index].batch, meeting->operands[operand],
                     meeting->members[index].lane);
}

static void member_set(const struct meeting *meeting, uint32_t index, uint64_t value) {
  operand_set(meeting->members[index].batch, meeting->result, meeting->members[index].lane, value);
}

static uint64_t combine(const struct fold *fold, enum ir_type type, uint64_t a, uint64_t b) {
  const uint64_t result = ir_evaluate(fold->op, type, type, (const uint64_t[3]){a, b});
  if (!fold->in_half)
    return result;
  return bits_of_float(half_to_float(half_from_float(bits_as_float(result), ROUND_TO_EVEN)));
}

// Serves the members from `first` to just before `end`.
static void fold_members(const struct meeting *meeting, uint32_t first, uint32_t end) {
  const struct fold *fold = meeting->data;
  const enum ir_type type = ir_type_for(8 * meeting->result.size);
  const bool is_inclusive = fold->operation == SpvGroupOperationInclusiveScan;
  const bool is_scan = is_inclusive || fold->operation == SpvGroupOperationExclusiveScan;
  uint64_t total = fold->identity;
  for (uint32_t i = first; i < end; i++) {
    const uint64_t before = total, value = member_get(meeting, i, 0);
    total = i == first ? value : combine(fold, type, total, value);
    if (is_scan)
      member_set(meeting, i, is_inclusive ? total : before);
  }
  for (uint32_t i = first; !is_scan && i < end; i++)
    member_set(meeting, i, total);
}

static void run_fold(const struct meeting *meeting) {
  const uint32_t size = ((const struct fold *)meeting->data)->cluster_size;
  uint32_t first = 0;
  for (uint32_t i = 1; size && i < meeting->member_count; i++)
    if (member_id(meeting, i) / size != member_id(meeting, first) / size) {
      fold_members(meeting, first, i);
      first = i;
    }
  fold_members(meeting, first, meeting->member_count);
}

static void run_pick(const struct meeting *meeting) {
  uint64_t values[LAUNCH_MAX_GROUP_SIZE];
  memset(values, 0, meeting->item_count * sizeof *values);
  for (uint32_t i = 0; i < meeting->member_count; i++)
    values[member_id(meeting, i)] = member_get(meeting, i, 0);
  for (uint32_t i = 0; i < meeting->member_count; i++) {
    const uint64_t source = member_get(meeting, i, 1);
    member_set(meeting, i, source < meeting->item_count ? values[source] : 0);
  }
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
  const enum ir_flow flow = fold.operation == SpvGroupOperationInclusiveScan   ? IR_FLOW_UP_TO_OWN
                            : fold.operation == SpvGroupOperationExclusiveScan ? IR_FLOW_EARLIER
                                                                               : IR_FLOW_ALL;
  const struct ir_collective collective = {
      .run = run_fold, .flow = flow, .data = expansion_keep(expansion, &fold, sizeof fold)};
  return meet(expansion, party, collective, &value, 1);
}

struct ir_value *collective_pick(const struct expansion *expansion, struct party party,
                                 struct ir_value *value, struct ir_value *source) {
  return meet(expansion, party, (struct ir_collective){.run = run_pick, .flow = IR_FLOW_ONE},
              (struct ir_value *[]){value, source}, 2);
}
