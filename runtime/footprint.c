#include "runtime/footprint.h"

#include "base/vector.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_CAPACITY = 320 };

struct run_of_bytes {
  uintptr_t start, end;
  const struct touch *touch;
};

struct footprint {
  struct arena *arena;
  VECTOR(struct run_of_bytes) runs;
  bool is_unsorted, has_failed;
};

struct footprint *footprint_create(void) {
  return ARENA_CREATE_OWNER(struct footprint);
}

void footprint_destroy(struct footprint *footprint) {
  if (footprint)
    arena_destroy(footprint->arena);
}

static void keep_string(struct footprint *footprint, const char **string) {
  if (!*string)
    return;
  *string = arena_string(footprint->arena, *string);
  footprint->has_failed |= !*string;
}

const struct touch *footprint_keep(struct footprint *footprint, const struct touch *touch) {
  struct touch copy = *touch;
  keep_string(footprint, &copy.kernel);
  keep_string(footprint, &copy.object);
  keep_string(footprint, &copy.place.file);
  keep_string(footprint, &copy.place.function);
  const struct touch *kept = arena_copy(footprint->arena, &copy, sizeof copy);
  footprint->has_failed |= !kept;
  return footprint->has_failed ? NULL : kept;
}

void footprint_add(struct footprint *footprint, const struct touch *touch, const uint8_t *start,
                   size_t size) {
  const struct run_of_bytes run = {(uintptr_t)start, (uintptr_t)start + size, touch};
  const size_t count = footprint->runs.count;
  struct run_of_bytes *last = count ? &footprint->runs.items[count - 1] : NULL;
  if (last && last->touch == touch && last->end == run.start) {
    last->end = run.end;
  } else if (touch && size > 0 && count < FOOTPRINT_MAX_RUNS) {
    footprint->is_unsorted |= last && last->start > run.start;
    footprint->has_failed |= !VECTOR_PUSH(footprint->arena, &footprint->runs, run);
  }
}

bool footprint_is_complete(const struct footprint *footprint) {
  return !footprint->has_failed;
}

void footprint_forget(struct footprint *footprint, const uint8_t *start, size_t size) {
  size_t kept = 0;
  VECTOR_FOR_EACH (run, &footprint->runs)
    if (run->end <= (uintptr_t)start || run->start >= (uintptr_t)start + size)
      footprint->runs.items[kept++] = *run;
  footprint->runs.count = kept;
}

static int compare_starts(const void *left_run, const void *right_run) {
  const struct run_of_bytes *left = left_run, *right = right_run;
  return (left->start > right->start) - (left->start < right->start);
}

static void sort_runs(struct footprint *footprint) {
  if (footprint->is_unsorted)
    qsort(footprint->runs.items, footprint->runs.count, sizeof(struct run_of_bytes),
          compare_starts);
  footprint->is_unsorted = false;
}

static bool conflict(const struct touch *left, const struct touch *right) {
  return (left->writes || right->writes) && !(left->is_atomic && right->is_atomic) &&
         !(left->may_synchronize && right->may_synchronize);
}

static const char *access_name(const struct touch *touch) {
  if (touch->is_atomic)
    return touch->writes ? "atomic write" : "atomic read";
  return touch->writes ? "write" : "read";
}

static void report(const struct touch *ours, const struct touch *theirs, uintptr_t byte,
                   struct findings *findings) {
  char message[MESSAGE_CAPACITY], note[MESSAGE_CAPACITY], object[MESSAGE_CAPACITY / 2] = "a buffer";
  if (ours->object)
    (void)snprintf(object, sizeof object, "'%s'", ours->object);
  (void)snprintf(message, sizeof message,
                 "%s of %s at byte %" PRIuPTR " races with another command", access_name(ours),
                 object, byte - (uintptr_t)ours->object_start);
  if (theirs->kernel)
    (void)snprintf(note, sizeof note, "the other access is this %s, in a launch of '%s'",
                   access_name(theirs), theirs->kernel);
  else
    (void)snprintf(note, sizeof note, "the other access is this command's %s", access_name(theirs));
  const struct finding finding = {
      .kind = FINDING_DATA_RACE,
      .kernel = ours->kernel,
      .object = ours->object,
      .advice = "nothing orders the two commands: make one wait for the other",
      .sites = {{ours->place, message}, {theirs->place, note}},
      .site_count = 2,
  };
  findings_add(findings, &finding);
}

void footprint_compare(struct footprint *earlier, struct footprint *later,
                       struct findings *findings) {
  sort_runs(earlier);
  sort_runs(later);
  for (size_t i = 0, j = 0; i < earlier->runs.count && j < later->runs.count;) {
    const struct run_of_bytes first = earlier->runs.items[i], second = later->runs.items[j];
    const uintptr_t start = first.start > second.start ? first.start : second.start;
    if (start < first.end && start < second.end && conflict(first.touch, second.touch)) {
      if (second.touch->kernel) // a kernel has a line to show
        report(second.touch, first.touch, start, findings);
      else
        report(first.touch, second.touch, start, findings);
    }
    if (first.end <= second.end)
      i++;
    else
      j++;
  }
}
