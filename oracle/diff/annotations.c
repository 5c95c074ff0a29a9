#include "oracle/diff/annotations.h"

#include "oracle/diff/loops.h"
#include "oracle/diff/result.h"
#include "oracle/diff/spirv_outline.h"

#include <inttypes.h>
#include <string.h>

#define VECTORIZED "llvm.loop.isvectorized" // a record of what LLVM has done, and no request

// The kernel of one launch, in one leg.
struct side {
  const struct leg *leg;
  const struct outline *outline;
  const int32_t *argument_locations; // one for each parameter; -1 for none
  struct inventory inventory;
};

struct annotation_check {
  const struct executor *executor;
  struct arena *arena;
  struct diff_result *result;
  const struct signature *signature;
  struct side original, other;
  bool differs;
};

// A control that one side has on a loop, and the other lacks there. All zeros if there is none.
struct mismatch {
  const struct loop *loop;
  const struct annotation *control;
  bool is_invented;
};

static enum hint_language language_of(const struct leg *leg) {
  return leg->is_native ? IN_LLVM : IN_SPIRV;
}

static struct side read_side(struct arena *arena, const struct leg *leg, size_t launch) {
  if (leg->is_native)
    return (struct side){leg, leg_facts(leg, launch)->outline,
                         leg_facts(leg, launch)->buffer_locations};
  const struct signature *signature =
      leg_signature(leg, leg->kernels[launch]->signature->name, false);
  int32_t *locations = ARENA_ARRAY(arena, int32_t, signature->parameter_count + 1);
  for (size_t i = 0; i < signature->parameter_count; i++)
    locations[i] = signature->parameters[i].buffer_location;
  const spirv_id function =
      leg->executable.module->entry_points[signature - leg->signatures].function;
  return (struct side){leg, spirv_outline(arena, leg->executable.module, function), locations};
}

// Private arrays are known by their order, which says nothing once some have come, gone or moved.
static bool arrays_line_up(const struct annotation_check *check) {
  const struct inventory *before = &check->original.inventory, *after = &check->other.inventory;
  if (before->array_counts.count != after->array_counts.count)
    return false;
  for (size_t i = 0; i < before->array_counts.count; i++)
    if (before->array_counts.items[i] != after->array_counts.items[i])
      return false;
  return true;
}

static void forget_arrays(struct annotations *annotations) {
  VECTOR_FOR_EACH (annotation, &annotations->list) {
    if (annotation->origin <= ORIGIN_FIRST_ARRAY)
      annotation->origin = ORIGIN_UNKNOWN;
  }
}

static void take_inventories(struct annotation_check *check, enum block_order_kind order) {
  struct side *sides[] = {&check->original, &check->other};
  for (size_t i = 0; i < COUNT_OF(sides); i++)
    sides[i]->inventory =
        inventory_take(check->arena, sides[i]->outline, language_of(sides[i]->leg), order);
  if (arrays_line_up(check))
    return;
  for (size_t i = 0; i < COUNT_OF(sides); i++) {
    forget_arrays(&sides[i]->inventory.locations);
    VECTOR_FOR_EACH (loop, &sides[i]->inventory.loops)
      forget_arrays(&loop->controls);
  }
}

static const char *describe(const struct annotation_check *check,
                            const struct annotation *annotation) {
  const char *text = annotation->name;
  if (annotation->has_value)
    text = arena_format(check->arena, "%s %" PRId64, text, annotation->value);
  if (annotation->origin <= ORIGIN_FIRST_ARRAY)
    text = arena_format(check->arena, "%s for private array %d", text,
                        ORIGIN_FIRST_ARRAY - annotation->origin + 1);
  else if (annotation->origin != ORIGIN_UNKNOWN)
    text = arena_format(check->arena, "%s for argument %d", text, annotation->origin);
  return text;
}

static bool is_same(const struct annotation *a, const struct annotation *b) {
  return strcmp(a->name, b->name) == 0 && a->value == b->value &&
         (a->origin == b->origin || a->origin == ORIGIN_UNKNOWN || b->origin == ORIGIN_UNKNOWN);
}

static size_t count_same(const struct annotations *annotations, const struct annotation *wanted) {
  size_t count = 0;
  VECTOR_FOR_EACH (annotation, &annotations->list)
    count += is_same(annotation, wanted);
  return count;
}

// Buffer locations.

static const char *location_name(const struct annotation_check *check, int32_t location) {
  return location < 0 ? "none" : arena_format(check->arena, "%d", location);
}

// A location on a pointer that is the argument itself comes back as the argument's.
static bool is_given_in_code(const struct side *side, size_t argument, int32_t location) {
  return count_same(&side->inventory.locations,
                    &(struct annotation){BUFFER_LOCATION_NAME, location, true, (int32_t)argument});
}

static bool arguments_differ(struct annotation_check *check) {
  const struct side *original = &check->original, *other = &check->other;
  for (size_t i = 0; i < check->signature->parameter_count; i++) {
    const int32_t expected = original->argument_locations[i], found = other->argument_locations[i];
    if (expected == found ||
        (expected < 0 && (other->leg->is_given || is_given_in_code(original, i, found))))
      continue;
    result_give(check->result, DIFF_DIFFER, other->leg, "buffer-location",
                "argument %zu has buffer location %s in %s, and %s in %s", i,
                location_name(check, expected), original->leg->name, location_name(check, found),
                other->leg->name);
    RESULT_SET(check->result, argument, "%s", check->signature->parameters[i].name);
    check->result->position = (int64_t)i;
    return true;
  }
  return false;
}

static bool argument_has(const struct annotation_check *check, const struct side *side,
                         const struct annotation *location) {
  for (size_t i = 0; i < check->signature->parameter_count; i++)
    if (side->argument_locations[i] == location->value &&
        (location->origin == (int32_t)i || location->origin == ORIGIN_UNKNOWN))
      return true;
  return false;
}

// Rewritten code may have merged two pointers, so there one may stand for several.
static bool lacks_location(struct annotation_check *check, const struct side *having,
                           const struct side *lacking, bool counts) {
  const struct annotations *locations = &having->inventory.locations;
  VECTOR_FOR_EACH (location, &locations->list) {
    const size_t needed = counts ? count_same(locations, location) : 1;
    if (count_same(&lacking->inventory.locations, location) >= needed ||
        argument_has(check, lacking, location))
      continue;
    result_give(check->result, DIFF_DIFFER, check->other.leg, "buffer-location",
                "%s has a pointer with %s that %s lacks", having->leg->name,
                describe(check, location), lacking->leg->name);
    check->result->position = location->origin < 0 ? -1 : location->origin;
    return true;
  }
  return false;
}

static bool locations_differ(struct annotation_check *check) {
  const struct side *original = &check->original, *other = &check->other;
  const bool counts = original->inventory.operation_count == other->inventory.operation_count;
  return arguments_differ(check) || lacks_location(check, original, other, counts) ||
         (!other->leg->is_given && lacks_location(check, other, original, false));
}

// Loop controls.

static bool has(const struct loop *loop, const char *name) {
  return annotations_find(&loop->controls, name);
}

static bool asks_for_unrolling(const struct loop *loop) {
  return has(loop, UNROLL_ENABLE) || has(loop, UNROLL_FULL) || has(loop, UNROLL_COUNT);
}

static bool may_be_optimized(const struct annotation_check *check) {
  return check->other.leg->is_given || check->other.leg->is_optimized;
}

// A translator may spell an operation in several, but does not double a loop's work.
static bool is_rewritten(const struct annotation_check *check, const struct loop *before,
                         const struct loop *after) {
  if (!may_be_optimized(check))
    return after->activity.operations >= 2 * before->activity.operations &&
           before->activity.operations;
  return before->activity.operations != after->activity.operations ||
         before->block_count != after->block_count;
}

// The languages that the other leg has been through.
static enum hint_language languages_passed(const struct annotation_check *check) {
  const struct leg *other = check->other.leg;
  return other->is_given ? language_of(check->original.leg) | language_of(other) : IN_BOTH;
}

static bool can_be_kept(const struct annotation_check *check, const struct annotation *control) {
  return !(languages_passed(check) & ~loop_control_languages(control->name));
}

static bool is_kept(const struct annotation_check *check, const struct annotation *control,
                    const struct loop *before, const struct loop *after) {
  if (!can_be_kept(check, control) || count_same(&after->controls, control))
    return true;
  // Before version 1.4, SPIR-V has one way to ask for any unrolling.
  const bool is_full = strcmp(control->name, UNROLL_FULL) == 0;
  if (is_full && languages_passed(check) & IN_SPIRV && has(after, UNROLL_ENABLE))
    return true;
  // LLVM replaces a hint that it has followed, so as not to follow it twice.
  if (is_full || strcmp(control->name, UNROLL_ENABLE) == 0 ||
      strcmp(control->name, UNROLL_COUNT) == 0)
    return has(after, UNROLL_DISABLE) && is_rewritten(check, before, after);
  return loop_control_languages(control->name) == IN_LLVM &&
         (is_rewritten(check, before, after) || has(after, VECTORIZED));
}

static struct mismatch find_lost(const struct annotation_check *check, const struct loop *before,
                                 const struct loop *after) {
  VECTOR_FOR_EACH (control, &before->controls.list) {
    if (!is_kept(check, control, before, after))
      return (struct mismatch){before, control};
  }
  return (struct mismatch){0};
}

// A second file may add what it likes. A translator may only forbid unrolling.
static struct mismatch find_invented(const struct annotation_check *check,
                                     const struct loop *before, const struct loop *after) {
  VECTOR_FOR_EACH (control, &after->controls.list) {
    const bool is_harmless =
        strcmp(control->name, UNROLL_DISABLE) == 0 ||
        (strcmp(control->name, UNROLL_ENABLE) == 0 && has(before, UNROLL_FULL));
    if (!check->other.leg->is_given && !is_harmless && can_be_kept(check, control) &&
        !count_same(&before->controls, control))
      return (struct mismatch){after, control, true};
  }
  return (struct mismatch){0};
}

// Whether each loop of one side is the loop at the same place in the other's list.
static bool loops_line_up(const struct annotation_check *check) {
  const struct inventory *before = &check->original.inventory, *after = &check->other.inventory;
  if (before->loops.count != after->loops.count)
    return false;
  for (size_t i = 0; i < before->loops.count; i++) {
    const struct loop *a = &before->loops.items[i], *b = &after->loops.items[i];
    if (a->depth != b->depth || (asks_for_unrolling(a) && is_rewritten(check, a, b)))
      return false;
  }
  return true;
}

static struct mismatch compare_in_pairs(const struct annotation_check *check) {
  const struct inventory *before = &check->original.inventory, *after = &check->other.inventory;
  struct mismatch mismatch = {0};
  for (size_t i = 0; i < before->loops.count && !mismatch.loop; i++)
    mismatch = find_lost(check, &before->loops.items[i], &after->loops.items[i]);
  for (size_t i = 0; i < before->loops.count && !mismatch.loop; i++)
    mismatch = find_invented(check, &before->loops.items[i], &after->loops.items[i]);
  return mismatch;
}

// Unrolling takes a loop away, unless it leaves copies of inner loops or LLVM's mark on what
// remains.
static bool may_be_unrolled(const struct annotation_check *check, size_t index) {
  const struct inventory *before = &check->original.inventory, *after = &check->other.inventory;
  const struct loop *loop = &before->loops.items[index];
  if (!asks_for_unrolling(loop))
    return false;
  bool shows = after->loops.count < before->loops.count;
  if (!may_be_optimized(check))
    return shows;
  VECTOR_FOR_EACH (other, &after->loops)
    shows |= has(other, UNROLL_DISABLE);
  return shows || (index + 1 < before->loops.count && loop[1].depth > loop->depth);
}

// The loops that lack a control of `hinted`, and those among them that have as many effects as it.
struct candidates {
  size_t count, with_same_effects;
};

static struct candidates count_candidates(const struct annotation_check *check,
                                          const struct loop *hinted,
                                          const struct inventory *inventory) {
  struct candidates candidates = {0};
  VECTOR_FOR_EACH (loop, &inventory->loops) {
    if (loop == hinted || !find_lost(check, hinted, loop).loop)
      continue;
    candidates.count++;
    candidates.with_same_effects += loop->activity.effects == hinted->activity.effects;
  }
  return candidates;
}

// Whatever its controls, an optimiser may replace a loop by a formula, a memset or its last trip,
// and straighten one of up to two trips. More copies of its body are an unrolling, and a new loop
// without its controls may be the loop itself.
static bool may_be_removed(const struct annotation_check *check, const struct loop *loop) {
  const struct inventory *before = &check->original.inventory, *after = &check->other.inventory;
  if (!may_be_optimized(check) || after->loops.count >= before->loops.count)
    return false;
  const uint32_t effects = loop->activity.effects;
  if (effects && after->effect_count > before->effect_count + effects)
    return false;
  const struct candidates old = count_candidates(check, loop, before);
  const struct candidates now = count_candidates(check, loop, after);
  return now.with_same_effects <= old.with_same_effects && (!effects || now.count <= old.count);
}

// Where loops have come or gone, those with controls must still be there in the same order.
static struct mismatch compare_in_order(const struct annotation_check *check) {
  const struct inventory *before = &check->original.inventory, *after = &check->other.inventory;
  size_t next = 0;
  for (size_t i = 0; i < before->loops.count; i++) {
    const struct loop *loop = &before->loops.items[i];
    const struct mismatch if_gone = find_lost(check, loop, &(struct loop){0});
    if (!if_gone.loop || loop->is_repeat || may_be_unrolled(check, i) ||
        may_be_removed(check, loop))
      continue;
    struct mismatch mismatch = if_gone;
    while (mismatch.loop && next < after->loops.count) {
      const struct mismatch here = find_lost(check, loop, &after->loops.items[next]);
      next++;
      if (!here.loop || here.control > mismatch.control) // the nearest miss is the one to report
        mismatch = here;
    }
    if (mismatch.loop)
      return mismatch;
  }
  return (struct mismatch){0};
}

static struct mismatch compare_loops(const struct annotation_check *check) {
  return loops_line_up(check) ? compare_in_pairs(check) : compare_in_order(check);
}

static void note_untraced_pointers(const struct annotation_check *check,
                                   const struct annotations *annotations) {
  VECTOR_FOR_EACH (annotation, &annotations->list) {
    const bool has_pointer = strcmp(annotation->name, PARALLEL_ACCESSES_NAME) == 0 ||
                             strcmp(annotation->name, BUFFER_LOCATION_NAME) == 0;
    if (has_pointer && annotation->origin == ORIGIN_UNKNOWN)
      result_note(check->result, "which object a dependency array or a buffer location is about, "
                                 "where it is not known to be an argument or a private array");
  }
}

static void note_unchecked_controls(const struct annotation_check *check) {
  const struct inventory *inventories[] = {&check->original.inventory, &check->other.inventory};
  for (size_t i = 0; i < COUNT_OF(inventories); i++) {
    note_untraced_pointers(check, &inventories[i]->locations);
    VECTOR_FOR_EACH (loop, &inventories[i]->loops)
      note_untraced_pointers(check, &loop->controls);
  }
  const bool line_up = loops_line_up(check);
  if (check->original.inventory.calls_through_pointers)
    result_note(check->result,
                "loop controls and buffer locations in functions called through pointers");
  VECTOR_FOR_EACH (loop, &check->original.inventory.loops) {
    VECTOR_FOR_EACH (control, &loop->controls.list) {
      if (strcmp(control->name, VECTORIZED) == 0)
        continue;
      if (!can_be_kept(check, control))
        result_note(check->result, "the loop control %s, which %s cannot express", control->name,
                    check->original.leg->is_native ? "SPIR-V" : "LLVM IR");
      else if (!line_up)
        result_note(check->result, "which loop has each control, beyond their order, since loops "
                                   "have been added, removed or unrolled");
    }
  }
}

static bool loops_differ(struct annotation_check *check) {
  const struct mismatch mismatch = compare_loops(check);
  if (mismatch.loop)
    take_inventories(check, ORDER_OF_BRANCHES);
  if (!mismatch.loop || !compare_loops(check).loop) {
    note_unchecked_controls(check);
    return false;
  }
  const char *original = check->original.leg->name, *other = check->other.leg->name;
  result_give(check->result, DIFF_DIFFER, check->other.leg, "loop-control",
              "%s has the loop control %s on loop %u of %s, and %s does not",
              mismatch.is_invented ? other : original, describe(check, mismatch.control),
              mismatch.loop->number, mismatch.loop->function,
              mismatch.is_invented ? original : other);
  return true;
}

static void check_launch(struct annotation_check *check, size_t launch) {
  const struct legs *legs = check->executor->legs;
  check->signature = legs->items[LEG_FIRST].kernels[launch]->signature;
  check->original = read_side(check->arena, &legs->items[LEG_FIRST], launch);
  for (size_t i = LEG_SECOND; i < legs->count && !check->differs; i++) {
    if (!legs->items[i].kernels || !legs->items[i].is_compared || legs->items[i].may_change_hints)
      continue;
    check->other = read_side(check->arena, &legs->items[i], launch);
    take_inventories(check, ORDER_OF_CODE);
    check->differs = locations_differ(check) || loops_differ(check);
  }
}

static void check_launches(void *context) {
  struct annotation_check *check = context;
  struct bytes_map checked = {0};
  for (size_t launch = 0; launch < check->executor->launch_count && !check->differs; launch++) {
    const char *name = check->executor->legs->items[LEG_FIRST].kernels[launch]->signature->name;
    uint64_t *is_checked = bytes_map_slot(check->arena, &checked, name, strlen(name));
    if (!*is_checked)
      check_launch(check, launch);
    *is_checked = true;
  }
}

bool annotations_differ(const struct executor *executor, struct diff_result *result) {
  struct annotation_check check = {executor, arena_create(), result};
  struct error error;
  if (!check.arena)
    result_give(result, DIFF_ENGINE_FAILED, NULL, "engine", "out of memory");
  else if (!arena_guard(check.arena, check_launches, &check, &error))
    result_give(result, DIFF_ENGINE_FAILED, NULL, "engine", "%s", error.message);
  arena_destroy(check.arena);
  return check.differs;
}
