#include "interp/builtins/collectives.h"

#include "interp/machine/members.h"
#include "runtime/bits.h"

// In the work-group or sub-group.
static uint32_t member_id(const struct meeting *meeting, const struct member_run *run,
                          uint32_t lane) {
  return run->batch->first_item + lane - meeting->first_item;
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

static void fold_clusters(const struct meeting *meeting, uint32_t size, uint64_t *values) {
  uint32_t cluster = member_id(meeting, meeting->runs, meeting->runs->lane) / size, count = 0;
  MEETING_FOR_EACH_RUN (run, meeting)
    RUN_FOR_EACH_LANE (lane, run) {
      if (member_id(meeting, run, lane) / size != cluster) {
        fold_values(meeting, values, count);
        values += count;
        count = 0;
        cluster = member_id(meeting, run, lane) / size;
      }
      count++;
    }
  fold_values(meeting, values, count);
}

static void run_fold(const struct meeting *meeting) {
  const uint32_t cluster_size = ((const struct fold *)meeting->data)->cluster_size;
  uint64_t values[LAUNCH_MAX_GROUP_SIZE];
  members_gather(meeting, 0, values);
  if (cluster_size)
    fold_clusters(meeting, cluster_size, values);
  else
    fold_values(meeting, values, meeting->member_count);
  members_scatter(meeting, values);
}

static void run_pick(const struct meeting *meeting) {
  const uint32_t count = meeting->member_count, item_count = meeting->item_count;
  uint64_t by_id[LAUNCH_MAX_GROUP_SIZE], values[LAUNCH_MAX_GROUP_SIZE];
  members_gather(meeting, 0, count == item_count ? by_id : values);
  if (count != item_count) {
    memset(by_id, 0, item_count * sizeof *by_id);
    const uint64_t *next = values;
    MEETING_FOR_EACH_RUN (run, meeting) {
      memcpy(by_id + member_id(meeting, run, run->lane), next, run->count * sizeof *next);
      next += run->count;
    }
  }
  members_gather(meeting, 1, values);
  for (uint32_t i = 0; i < count; i++)
    values[i] = values[i] < item_count ? by_id[values[i]] : 0;
  members_scatter(meeting, values);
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
