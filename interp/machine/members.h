// The operands and the result of a meeting, for all its members at once. An index names an operand.
#pragma once

#include "interp/machine/batch.h"

#define MEETING_FOR_EACH_RUN(run, meeting)                                                         \
  for (const struct member_run *run = (meeting)->runs;                                             \
       run < (meeting)->runs + (meeting)->run_count; run++)

#define RUN_FOR_EACH_LANE(lane_, run)                                                              \
  for (uint32_t lane_ = (run)->lane; lane_ < (run)->lane + (run)->count; lane_++)

// The value that the first member gives.
static inline uint64_t members_first_operand(const struct meeting *meeting, size_t index) {
  return operand_get(meeting->runs->batch, meeting->operands[index], meeting->runs->lane);
}

// Whether it is plain, without a look at any value, that all members give the same.
static inline bool members_share_operand(const struct meeting *meeting, size_t index) {
  return meeting->run_count == 1 && meeting->operands[index].is_uniform;
}

// The first member that gives another value than the first of all. Its batch is NULL if none does.
struct meeting_member members_find_different(const struct meeting *meeting, size_t index);

// Between registers and an array with one value for each member.
void members_gather(const struct meeting *meeting, size_t index, uint64_t *restrict values);
void members_scatter(const struct meeting *meeting, const uint64_t *restrict results);

// Gives every member the same result.
void members_broadcast(const struct meeting *meeting, uint64_t value);
