// The assumptions that the race detector makes. Each is told only where it can decide a verdict.
#include "interp/instruments/race/races.h"
#include "runtime/assumptions.h"

// From the SPIR-V registry, but for Lockstep, which has no number there.
enum { GENERATOR_LOCKSTEP = 0, GENERATOR_LLVM_SPIRV = 6, GENERATOR_LLVM_BACK_END = 43 };

// OpenCL C makes atomic_add and its kin atomic for the whole device, and Lockstep's translator says
// so. Two others write them as relaxed atomics with work-group scope, just like a real one.
unsigned race_legacy_atomic_kind(const struct race_run *races) {
  const uint32_t generator = races->run->program->module->generator >> 16;
  const unsigned assumptions = races->run->launch->settings.assumptions;
  if (assumptions & ASSUME_LEGACY_ATOMICS)
    return KIND_ATOMIC + SCOPE_DEVICE;
  if (generator == GENERATOR_LOCKSTEP || (assumptions & ASSUME_SCOPES_AS_WRITTEN))
    return KIND_ATOMIC + SCOPE_WORK_GROUP;
  if (generator != GENERATOR_LLVM_SPIRV && generator != GENERATOR_LLVM_BACK_END)
    return KIND_ASSUMED_WORK_GROUP;
  return races->has_noted_scopes ? KIND_ATOMIC + SCOPE_DEVICE : KIND_ASSUMED_DEVICE;
}

void race_note_scopes(struct race_run *races, bool are_widened) {
  const struct run *run = races->run;
  if (races->has_noted_scopes)
    return;
  races->has_noted_scopes = true;
  if (are_widened)
    findings_add_notice(run->launch->findings, NOTICE_ASSUMED,
                        "that the relaxed atomics with work-group scope in kernel '%s' stand for "
                        "atomic_add and its kin, and so have device scope. With --assume "
                        "scopes-as-written they race",
                        run->signature->name);
  else
    findings_add_notice(run->launch->findings, NOTICE_ASSUMED,
                        "that the relaxed atomics with work-group scope in kernel '%s' are meant "
                        "as written. If they stand for atomic_add and its kin, pass --assume "
                        "legacy-atomics",
                        run->signature->name);
}

void race_note_generic_atomic(struct race_worker *worker, enum domain own,
                              const struct place *place) {
  struct race_run *races = worker->run;
  for (uint32_t i = 0; i < races->run->object_count && !races->has_noted_generic_atomic; i++) {
    if (!worker->objects[i].region || worker->objects[i].domain == own)
      continue;
    races->has_noted_generic_atomic = true;
    findings_add_notice(races->run->launch->findings, NOTICE_ASSUMED,
                        "that the atomic through a generic pointer in kernel '%s' (%s:%u) orders "
                        "both local and global memory. In OpenCL C it orders only the memory that "
                        "it is in, so check the source too",
                        races->run->signature->name, place->file, (unsigned)place->line);
  }
}

void race_note_equal_writes(const struct race_access *access) {
  struct race_run *races = access->worker->run;
  if (!races->equal_writes.object)
    races->equal_writes = (struct equal_writes){access->object->name ? access->object->name : "?",
                                                access->worker->group->id};
}

void race_tell_equal_writes(const struct race_run *races) {
  if (!races->equal_writes.object)
    return;
  findings_add_notice(races->run->launch->findings, NOTICE_ASSUMED,
                      "that unordered writes of the same value are harmless, such as those to '%s' "
                      "in kernel '%s'. --uniform-writes reports them as races",
                      races->equal_writes.object, races->run->signature->name);
}
