#include "oracle/diff/loop_controls.h"

#include "spirv/module.h"

#include <string.h>

#define COALESCE_COUNT "llvm.loop.coalesce.count"
#define COALESCE_ENABLE "llvm.loop.coalesce.enable"

const struct loop_control loop_controls[] = {
    {SpvLoopControlUnrollMask, 0, UNROLL_ENABLE},
    {SpvLoopControlDontUnrollMask, 0, UNROLL_DISABLE},
    {SpvLoopControlDependencyInfiniteMask, 0, "llvm.loop.ivdep.enable"},
    {SpvLoopControlDependencyLengthMask, 1, "llvm.loop.ivdep.safelen"},
    {SpvLoopControlMinIterationsMask, 1, "MinIterations"},
    {SpvLoopControlMaxIterationsMask, 1, "MaxIterations"},
    {SpvLoopControlIterationMultipleMask, 1, "IterationMultiple"},
    {SpvLoopControlPeelCountMask, 1, "PeelCount"},
    {SpvLoopControlPartialCountMask, 1, UNROLL_COUNT},
    {SpvLoopControlInitiationIntervalINTELMask, 1, "llvm.loop.ii.count"},
    {SpvLoopControlMaxConcurrencyINTELMask, 1, "llvm.loop.max_concurrency.count"},
    {SpvLoopControlDependencyArrayINTELMask, 1, PARALLEL_ACCESSES_NAME},
    {SpvLoopControlPipelineEnableINTELMask, 1, "llvm.loop.intel.pipelining.enable"},
    {SpvLoopControlLoopCoalesceINTELMask, 1, COALESCE_COUNT},
    {SpvLoopControlMaxInterleavingINTELMask, 1, "llvm.loop.max_interleaving.count"},
    {SpvLoopControlSpeculatedIterationsINTELMask, 1, "llvm.loop.intel.speculated.iterations.count"},
    {SpvLoopControlNoFusionINTELMask, 0, "llvm.loop.fusion.disable"},
    {SpvLoopControlLoopCountINTELMask, 2, "llvm.loop.intel.loopcount_min"},
    {SpvLoopControlLoopCountINTELMask, 2, "llvm.loop.intel.loopcount_max"},
    {SpvLoopControlLoopCountINTELMask, 2, "llvm.loop.intel.loopcount_avg"},
    {SpvLoopControlMaxReinvocationDelayINTELMask, 1,
     "llvm.loop.intel.max_reinvocation_delay.count"},
    {0},
};

static const struct loop_control *find_row(const char *name) {
  for (const struct loop_control *control = loop_controls; control->name; control++)
    if (strcmp(control->name, name) == 0)
      return control;
  return NULL;
}

enum hint_language loop_control_languages(const char *name) {
  if (strcmp(name, UNROLL_FULL) == 0 || strcmp(name, COALESCE_ENABLE) == 0)
    return IN_BOTH;
  if (!find_row(name))
    return IN_LLVM;
  return strncmp(name, "llvm.", strlen("llvm.")) == 0 ? IN_BOTH : IN_SPIRV;
}

const struct annotation *annotations_find(const struct annotations *annotations, const char *name) {
  VECTOR_FOR_EACH (annotation, &annotations->list) {
    if (strcmp(annotation->name, name) == 0)
      return annotation;
  }
  return NULL;
}

static bool is_named(const struct annotation *control, const char *name) {
  return strcmp(control->name, name) == 0;
}

static void rename_bare(struct annotation *control, const char *name) {
  *control = (struct annotation){name, .origin = ORIGIN_UNKNOWN};
}

// In SPIR-V, Unroll with a count of 1 stands for a full unrolling.
static void respell(struct annotation *control, bool one_means_full) {
  const struct loop_control *row = find_row(control->name);
  if (row && !row->words)
    rename_bare(control, row->name);
  else if (row && row->words == 1)
    control->value = (uint32_t)control->value;
  if (is_named(control, UNROLL_COUNT) && control->value == 1)
    rename_bare(control, one_means_full ? UNROLL_FULL : UNROLL_DISABLE);
  else if (is_named(control, COALESCE_COUNT) && control->value == 0)
    rename_bare(control, COALESCE_ENABLE);
  else if (is_named(control, PARALLEL_ACCESSES_NAME))
    control->has_value = control->value != 0;
}

// Of the ways to ask for unrolling, the first that a loop has overrides the others.
static const char *const unrollings[] = {UNROLL_DISABLE, UNROLL_FULL, UNROLL_COUNT, UNROLL_ENABLE};

static const char *unrolling_in_force(const struct annotations *controls) {
  for (size_t i = 0; i < COUNT_OF(unrollings); i++)
    if (annotations_find(controls, unrollings[i]))
      return unrollings[i];
  return "";
}

static bool asks_for_nothing(const struct annotation *control, const char *unrolling) {
  for (size_t i = 0; i < COUNT_OF(unrollings); i++)
    if (is_named(control, unrollings[i]) && !is_named(control, unrolling))
      return true;
  const struct loop_control *row = find_row(control->name);
  const bool is_unknown_trip_count = row && row->words == 2 && control->value == -1;
  return is_unknown_trip_count || is_named(control, "llvm.loop.mustprogress") ||
         is_named(control, "llvm.loop.peeled.count") ||
         (is_named(control, UNROLL_COUNT) && control->value == 0);
}

void loop_controls_normalize(struct annotations *controls, enum hint_language language) {
  const bool one_means_full = language == IN_SPIRV && annotations_find(controls, UNROLL_ENABLE);
  VECTOR_FOR_EACH (control, &controls->list)
    respell(control, one_means_full);
  const char *unrolling = unrolling_in_force(controls);
  size_t kept = 0;
  VECTOR_FOR_EACH (control, &controls->list) {
    if (!asks_for_nothing(control, unrolling))
      controls->list.items[kept++] = *control;
  }
  controls->list.count = kept;
}
