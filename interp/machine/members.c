#include "interp/machine/members.h"

static void *row_of(const struct member_run *run, struct operand operand) {
  return (uint8_t *)operand_lanes(run->batch, operand) + (size_t)run->lane * operand.size;
}

static bool is_alike(const struct member_run *run, struct operand operand) {
  const uint8_t *row = row_of(run, operand);
  return operand.is_uniform ||
         memcmp(row, row + operand.size, (size_t)(run->count - 1) * operand.size) == 0;
}

struct meeting_member members_find_different(const struct meeting *meeting, size_t index) {
  const struct operand operand = meeting->operands[index];
  const uint64_t first = members_first_operand(meeting, index);
  MEETING_FOR_EACH_RUN (run, meeting) {
    if (operand_get(run->batch, operand, run->lane) == first && is_alike(run, operand))
      continue;
    RUN_FOR_EACH_LANE (lane, run)
      if (operand_get(run->batch, operand, lane) != first)
        return (struct meeting_member){run->batch, lane};
  }
  return (struct meeting_member){0};
}

void members_gather(const struct meeting *meeting, size_t index, uint64_t *restrict values) {
  const struct operand operand = meeting->operands[index];
  MEETING_FOR_EACH_RUN (run, meeting) {
    const size_t count = run->count;
    if (operand.is_uniform) {
      const uint64_t value = operand_get(run->batch, operand, 0);
      for (size_t i = 0; i < count; i++)
        values[i] = value;
    } else if (operand.size == sizeof(uint64_t)) {
      memcpy(values, row_of(run, operand), count * sizeof *values);
    } else {
      const uint32_t *row = row_of(run, operand);
      for (size_t i = 0; i < count; i++)
        values[i] = row[i];
    }
    values += count;
  }
}

void members_scatter(const struct meeting *meeting, const uint64_t *restrict results) {
  const struct operand result = meeting->result;
  MEETING_FOR_EACH_RUN (run, meeting) {
    const size_t count = run->count;
    if (result.is_uniform) {
      operand_set(run->batch, result, 0, *results);
    } else if (result.size == sizeof(uint64_t)) {
      memcpy(row_of(run, result), results, count * sizeof *results);
    } else if (result.size) {
      uint32_t *row = row_of(run, result);
      for (size_t i = 0; i < count; i++)
        row[i] = (uint32_t)results[i];
    }
    results += count;
  }
}

void members_broadcast(const struct meeting *meeting, uint64_t value) {
  const struct operand result = meeting->result;
  MEETING_FOR_EACH_RUN (run, meeting)
    for (uint32_t i = 0; i < (result.is_uniform ? 1 : run->count); i++)
      operand_set(run->batch, result, run->lane + i, value);
}
