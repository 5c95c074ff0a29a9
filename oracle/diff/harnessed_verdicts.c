// Brings the verdicts of the check with a harness into those of the module as it stands.
#include "oracle/diff/harnessed.h"

#include "oracle/diff/result.h"

#include <string.h>

static void state_assumptions(struct diff_result *result, const struct harness_entry *entry) {
  if (entry->changes & HARNESS_PRINTS_VARIABLES)
    result_assume(result, "that the variables which no code uses matter, so they were printed");
  else if (entry->changes & HARNESS_WRAPS)
    result_assume(result, "a kernel that calls this function and prints its result");
  if (entry->changes & HARNESS_REPLACES_KERNEL)
    result_assume(result, "that a parameter which points to private memory has a copy of a buffer");
  if (entry->changes & HARNESS_EXPORTS_VARIABLE)
    result_assume(result, "that what it leaves in a static variable matters, so that was compared");
  if (entry->changes & HARNESS_PRINTS_PATH)
    result_assume(result, "that the path through code with no effect matters, so it was printed");
  if (entry->changes & HARNESS_PRINTS_DISCARDED)
    result_assume(result, "that the values which it discards matter, so they were printed");
  if (entry->changes & HARNESS_SETS_UNDEFINED)
    result_assume(result,
                  "a value for each undefined operand, and each variable that is never set");
  if (entry->changes & HARNESS_DEFINES_FUNCTION)
    result_assume(result,
                  "that a function with no body, such as %.80s, prints the numbers that it is "
                  "given and returns one made from them",
                  entry->declared);
  if (entry->changes & HARNESS_DEFINES_VARIABLE)
    result_assume(result, "that a variable which is only declared starts with a fixed value");
  if (entry->changes & HARNESS_HIDES_RESULT)
    result_note(result, "where a pointer in the result leads, or a result of over 256 numbers");
}

// A module that only fails with a harness is not the user's, so that is nobody's fault. Nor is it a
// difference if the functions of two files take their arguments in different ways.
static void read_verdict(const struct diff_session *second, const char *obstacle,
                         const struct harness_entry *entry, struct diff_result *result) {
  const struct diff_result *found = second ? session_result(second, entry->kernel) : NULL;
  if (!obstacle && second && second->shared->module.verdict != DIFF_AGREE)
    obstacle = second->shared->module.message;
  else if (found && strcmp(found->aspect, "signature") == 0)
    obstacle = found->message;
  if (entry->changes & HARNESS_CANNOT_WRAP) {
    result_give(result, DIFF_UNSUPPORTED, NULL, "harness", "no kernel can take its parameters");
  } else if (obstacle || !found) {
    result_give(result, DIFF_UNSUPPORTED, NULL, "harness", "it fails with a harness: %s",
                obstacle ? obstacle : "the kernel is lost");
  } else {
    *result = *found;
    *result->launch = '\0'; // a launch that is given gets no harness, so a replay derives it again
    state_assumptions(result, entry);
  }
}

// As opposed to one that may only say that the harness does not suit the code.
static bool is_telling(enum diff_verdict verdict) {
  return verdict == DIFF_AGREE || verdict >= DIFF_ENGINE_FAILED;
}

static void merge_kernel(struct diff_result *plain, const struct diff_result *harnessed) {
  const char *verdict = diff_verdict_name(harnessed->verdict);
  if (is_telling(harnessed->verdict) ||
      (plain->verdict == DIFF_UNSUPPORTED && harnessed->launches)) {
    *plain = *harnessed;
  } else if (plain->verdict == DIFF_AGREE) {
    result_note(plain, "the values that it discards, since printing them gives %s", verdict);
  } else if (harnessed->verdict != plain->verdict || strcmp(harnessed->aspect, "harness") == 0) {
    const size_t length = strlen(plain->message);
    snprintf(plain->message + length, sizeof plain->message - length, "; a harness gives %s: %s",
             verdict, harnessed->message);
  }
}

// Kernels are what a user runs, so beside them a function with no verdict is only mentioned. So is
// one that shows nothing, beside other functions.
static bool is_left_out(const struct diff_session *first, const struct diff_result *function) {
  return first->kernel_count ? !is_telling(function->verdict)
                             : function->verdict == DIFF_NOTHING_OBSERVABLE;
}

static void fold_functions(struct diff_session *first) {
  struct diff_result *functions = first->functions.items;
  struct diff_result *noted = first->kernel_count ? first->shared->kernels : NULL;
  const size_t count = first->functions.count;
  for (size_t i = 0; !noted && i < count; i++)
    if (functions[i].verdict == DIFF_AGREE)
      noted = &functions[i];
  if (!noted)
    return;
  for (size_t i = 0; i < count; i++)
    if (is_left_out(first, &functions[i]))
      result_note(noted, "the function %.80s, which gives %s", functions[i].kernel,
                  diff_verdict_name(functions[i].verdict));
  first->functions.count = 0;
  for (size_t i = 0; i < count; i++)
    if (!is_left_out(first, &functions[i]))
      functions[first->functions.count++] = functions[i];
}

// As a script does that hands diff a translation made earlier, of the module as it stands.
static bool ignores_input(const struct diff_session *first, const struct diff_session *second) {
  for (size_t i = LEG_SECOND; first->request->frontend.translator && i <= LEG_THIRD; i++) {
    const struct source *before = &first->legs.items[i].source,
                        *after = &second->legs.items[i].source;
    if (after->size && before->size == after->size &&
        memcmp(before->bytes, after->bytes, after->size) == 0)
      return true;
  }
  return false;
}

static struct diff_result *result_of_function(struct diff_session *first, const char *name) {
  VECTOR_FOR_EACH (function, &first->functions) {
    if (strcmp(function->kernel, name) == 0)
      return function;
  }
  const bool is_added =
      VECTOR_TRY_PUSH(first->legs.arena, &first->functions, (struct diff_result){0});
  return is_added ? &first->functions.items[first->functions.count - 1] : NULL;
}

bool harnessed_merge_differences(const struct harnessed *harnessed, struct diff_session *first,
                                 const struct diff_session *second, bool *has_any,
                                 struct error *error) {
  static const char *const names[HARNESS_NUMBERS_COUNT] = {
      [HARNESS_NEGATIVE] = "negative", [HARNESS_WIDE] = "large", [HARNESS_ZERO] = "zero"};
  if (ignores_input(first, second))
    return true;
  struct harness_entry entry;
  for (size_t offset = 0; harness_next_entry(harnessed->harnesses, &offset, &entry);) {
    struct diff_result result = {0};
    read_verdict(second, NULL, &entry, &result);
    if (result.verdict != DIFF_DIFFER)
      continue;
    if (entry.changes & HARNESS_VARIES_CONSTANTS)
      result_assume(&result, "other data for each builtin that gets only constants");
    result_assume(&result, "that the numbers which the harness makes up are %s",
                  names[harnessed->numbers]);
    const bool wraps = entry.changes & HARNESS_WRAPS;
    if (wraps)
      RESULT_SET(&result, kernel, "%s", entry.kernel + strlen(HARNESS_KERNEL_PREFIX));
    struct diff_result *earlier =
        wraps ? result_of_function(first, result.kernel) : session_result(first, entry.kernel);
    if (!earlier)
      return error_out_of_memory(error);
    *earlier = result;
    *has_any = true;
  }
  return true;
}

bool harnessed_merge(const struct harnessed *harnessed, struct diff_session *first,
                     const struct diff_session *second, const char *obstacle, struct error *error) {
  if (second && ignores_input(first, second))
    obstacle = "the translator writes the same with it as without";
  struct harness_entry entry;
  for (size_t offset = 0; harness_next_entry(harnessed->harnesses, &offset, &entry);) {
    if (!bytes_map_get(&harnessed->chosen, entry.kernel, strlen(entry.kernel)))
      continue;
    struct diff_result result = {0};
    read_verdict(second, obstacle, &entry, &result);
    if (!(entry.changes & HARNESS_WRAPS)) {
      merge_kernel(session_result(first, entry.kernel), &result);
      continue;
    }
    if (entry.changes & HARNESS_WRAPS_CALLEE && result.verdict != DIFF_DIFFER)
      continue;
    RESULT_SET(&result, kernel, "%s", entry.kernel + strlen(HARNESS_KERNEL_PREFIX));
    if (!VECTOR_TRY_PUSH(first->legs.arena, &first->functions, result))
      return error_out_of_memory(error);
  }
  fold_functions(first);
  return true;
}
