#include "oracle/diff/annotations.h"

#include "oracle/diff/result.h"

#include <string.h>

enum { IRREGULAR = -1 };

// In the order of their bits, which is that of their operands. Those with no name are not compared.
static const struct loop_control {
  unsigned bit;
  int operands;
  const char *name; // in LLVM
} loop_controls[] = {
    {SpvLoopControlUnrollShift, 0, "llvm.loop.unroll.enable"},
    {SpvLoopControlDontUnrollShift, 0, "llvm.loop.unroll.disable"},
    {SpvLoopControlDependencyInfiniteShift, 0, "llvm.loop.ivdep.enable"},
    {SpvLoopControlDependencyLengthShift, 1, "llvm.loop.ivdep.safelen"},
    {SpvLoopControlMinIterationsShift, 1},
    {SpvLoopControlMaxIterationsShift, 1},
    {SpvLoopControlIterationMultipleShift, 1},
    {SpvLoopControlPeelCountShift, 1},
    {SpvLoopControlPartialCountShift, 1, "llvm.loop.unroll.count"},
    {SpvLoopControlInitiationIntervalINTELShift, 1, "llvm.loop.ii.count"},
    {SpvLoopControlMaxConcurrencyINTELShift, 1, "llvm.loop.max_concurrency.count"},
    {SpvLoopControlDependencyArrayINTELShift, IRREGULAR},
    {SpvLoopControlPipelineEnableINTELShift, 1, "llvm.loop.intel.pipelining.enable"},
    {SpvLoopControlLoopCoalesceINTELShift, 1, "llvm.loop.coalesce.count"},
    {SpvLoopControlMaxInterleavingINTELShift, 1, "llvm.loop.max_interleaving.count"},
    {SpvLoopControlSpeculatedIterationsINTELShift, 1,
     "llvm.loop.intel.speculated.iterations.count"},
    {SpvLoopControlNoFusionINTELShift, 0, "llvm.loop.fusion.disable"},
};

struct controls {
  struct arena *arena;
  const struct leg *leg;
  struct map visited; // functions
  VECTOR(const char *) list;
};

static void add_control(struct controls *controls, const char *control) {
  if (strcmp(control, "llvm.loop.unroll.count 1") == 0) // another way to say it
    control = "llvm.loop.unroll.disable";
  for (size_t i = 0; i < COUNT_OF(loop_controls); i++) {
    const char *name = loop_controls[i].name;
    if (name && strcspn(control, " ") == strlen(name) &&
        strncmp(control, name, strlen(name)) == 0 &&
        strcmp(control, "llvm.loop.coalesce.count 0") != 0) // it has no count
      VECTOR_PUSH(controls->arena, &controls->list, loop_controls[i].operands ? control : name);
  }
}

static void read_mask(struct controls *controls, struct spirv_instruction instruction, size_t at) {
  uint32_t mask = instruction.operands[at++];
  if (mask & SpvLoopControlPartialCountMask) // LLVM's count says both
    mask &= ~SpvLoopControlUnrollMask;
  for (size_t i = 0; i < COUNT_OF(loop_controls); i++) {
    const struct loop_control *control = &loop_controls[i];
    if (!(mask >> control->bit & 1))
      continue;
    const uint32_t value = spirv_operand_or(instruction, at, 0);
    at += control->operands == IRREGULAR ? 1 + 2 * (size_t)value : (size_t)control->operands;
    if (control->name)
      add_control(controls, control->operands
                                ? arena_format(controls->arena, "%s %d", control->name, (int)value)
                                : control->name);
  }
}

static void read_function(struct controls *controls, spirv_id id) {
  const struct spirv_module *module = controls->leg->module;
  const struct spirv_function *function = spirv_function(module, id);
  if (!function || (*map_slot(controls->arena, &controls->visited, id))++)
    return;
  SPIRV_FOR_EACH (instruction, module, function->range) {
    if (instruction.opcode == SpvOpLoopMerge)
      read_mask(controls, instruction, 2);
    else if (instruction.opcode == SpvOpLoopControlINTEL && instruction.operand_count)
      read_mask(controls, instruction, 0);
    else if (instruction.opcode == SpvOpFunctionCall)
      read_function(controls, instruction.operands[0]);
  }
}

static struct controls read_controls(struct arena *arena, const struct leg *leg) {
  struct controls controls = {arena, leg};
  if (leg->is_native) {
    const struct native_facts *facts = leg_facts(leg, 0);
    for (size_t i = 0; i < facts->loop_control_count; i++)
      add_control(&controls, facts->loop_controls[i]);
    return controls;
  }
  const struct signature *signature = leg_signature(leg, leg->kernels[0]->signature->name, false);
  read_function(&controls, leg->module->entry_points[signature - leg->signatures].function);
  return controls;
}

static bool has_control(const struct controls *controls, const char *wanted) {
  VECTOR_FOR_EACH (control, &controls->list) {
    if (strcmp(*control, wanted) == 0)
      return true;
  }
  return false;
}

static int32_t buffer_location(const struct leg *leg, size_t index) {
  return leg->is_native ? leg_facts(leg, 0)->buffer_locations[index]
                        : leg->kernels[0]->signature->parameters[index].buffer_location;
}

struct audit {
  const struct legs *legs;
  struct diff_result *result;
  bool differs;
};

static void check_locations(struct audit *audit, const struct leg *leg) {
  const struct leg *reference = audit->legs->items;
  const struct signature *signature = reference->kernels[0]->signature;
  for (size_t i = 0; !audit->differs && i < signature->parameter_count; i++) {
    const int32_t expected = buffer_location(reference, i), found = buffer_location(leg, i);
    if (expected < 0 || expected == found)
      continue;
    audit->differs = true;
    result_give(audit->result, DIFF_DIFFER, leg, "buffer-location",
                "argument %zu has buffer location %d in %s, and %s in %s", i, expected,
                reference->name, found < 0 ? "none" : arena_format(audit->legs->arena, "%d", found),
                leg->name);
    RESULT_SET(audit->result, argument, "%s", signature->parameters[i].name);
    audit->result->position = (int64_t)i;
  }
}

static void check_legs(void *context) {
  struct audit *audit = context;
  const struct leg *reference = audit->legs->items;
  const struct controls expected = read_controls(audit->legs->arena, reference);
  for (const struct leg *leg = reference + 1; leg < reference + audit->legs->count; leg++) {
    if (!leg->kernels || !leg->is_compared)
      continue;
    check_locations(audit, leg);
    const struct controls found = read_controls(audit->legs->arena, leg);
    VECTOR_FOR_EACH (control, &expected.list) {
      if (audit->differs || has_control(&found, *control))
        continue;
      audit->differs = true;
      result_give(audit->result, DIFF_DIFFER, leg, "loop-control",
                  "%s has the loop control %s, and %s does not", reference->name, *control,
                  leg->name);
    }
  }
}

bool annotations_differ(const struct legs *legs, struct diff_result *result) {
  struct audit audit = {legs, result};
  struct error error;
  if (!arena_guard(legs->arena, check_legs, &audit, &error))
    result_give(result, DIFF_ENGINE_FAILED, NULL, "engine", "%s", error.message);
  return audit.differs;
}
