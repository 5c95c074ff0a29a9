#include "oracle/diff/specializations.h"

#include "oracle/diff/result.h"
#include "spirv/legalize.h"

#include <string.h>

static const struct spirv_decoration *id_of(const struct spirv_module *module,
                                            struct spirv_instruction constant) {
  const bool has_default =
      constant.opcode >= SpvOpSpecConstantTrue && constant.opcode <= SpvOpSpecConstant;
  return has_default ? spirv_decoration(module, constant.result, SpvDecorationSpecId) : NULL;
}

// One text has to suit every constant with the id, on both engines.
static bool can_vary(const struct spirv_module *module, struct spirv_instruction constant) {
  SPIRV_FOR_EACH (other, module, module->globals) {
    const struct spirv_decoration *id = id_of(module, other);
    if (id && other.type != constant.type && *id->operands == *id_of(module, constant)->operands)
      return false;
  }
  const uint32_t bits = spirv_scalar_bits(module, constant.type);
  return constant.opcode != SpvOpSpecConstant ||
         ((bits == 8 || bits == 16 || bits == 32 || bits == 64) &&
          !spirv_has_small_floats(module, constant.type));
}

static bool is_set(const struct job *job, uint32_t id) {
  VECTOR_FOR_EACH (given, &job->specializations) {
    if (given->id == id)
      return true;
  }
  return false;
}

// The first round flips every bool and has small numbers, which suit a length. The second flips
// every other bool, and has negative numbers.
static const char *value_for(struct job *job, const struct spirv_module *module,
                             struct spirv_instruction constant, unsigned round) {
  enum { LEAST = 2, SMALL_NUMBERS = 6 };
  const size_t position = job->specializations.count;
  if (constant.opcode != SpvOpSpecConstant) {
    const bool is_flipped = !round || position % 2;
    return (constant.opcode == SpvOpSpecConstantTrue) != is_flipped ? "true" : "false";
  }
  unsigned number = LEAST + position % SMALL_NUMBERS;
  number += number == constant.operands[0];
  const bool is_float = spirv_opcode_of(module, constant.type) == SpvOpTypeFloat;
  return arena_try_format(job->arena, "%s%u%s", round ? "-" : "", number, is_float ? ".375" : "");
}

struct job *specializations_vary(const struct diff_session *session, unsigned round) {
  const struct leg *first = session->legs.items;
  const struct spirv_module *module = first[first->is_native].executable.module;
  const struct job *given = session->request->job;
  struct error ignored; // the verdicts on the defaults stand
  struct job *job = given ? job_copy(given, &ignored) : job_create(NULL, &ignored);
  bool is_varied = false;
  if (!job)
    return NULL;
  SPIRV_FOR_EACH (constant, module, module->globals) {
    const struct spirv_decoration *id = id_of(module, constant);
    if (!id || is_set(job, *id->operands) || !can_vary(module, constant))
      continue;
    const struct specialization varied = {*id->operands, value_for(job, module, constant, round)};
    is_varied |= varied.value && VECTOR_TRY_PUSH(job->arena, &job->specializations, varied);
  }
  if (is_varied)
    return job;
  job_destroy(job);
  return NULL;
}

// A value may be one that the module is not meant for, such as a negative length, and engines need
// not fail alike on that.
static bool has_other_results(const struct diff_result *result) {
  return result->verdict == DIFF_DIFFER && result->finding_kind == FINDING_KIND_COUNT;
}

static void state_values(const struct job *job, struct diff_result *result) {
  struct text options = {0};
  VECTOR_FOR_EACH (given, &job->specializations)
    text_format(&options, " --spec %u=%s", given->id, given->value);
  result_assume(result, "these specialization constants:%s", text_string(&options));
  const size_t length = strlen(result->launch), room = sizeof result->launch - length;
  if (length && options.size < room)
    snprintf(result->launch + length, room, "%s", text_string(&options));
  else
    *result->launch = '\0'; // a replay varies them again
  text_free(&options);
}

void specializations_merge(const struct job *job, const struct diff_report *varied,
                           struct diff_report *report) {
  for (size_t i = 0; i < varied->count; i++) {
    const struct diff_result *found = &varied->results[i];
    for (size_t k = 0; has_other_results(found) && k < report->count; k++) {
      struct diff_result *result = &report->results[k];
      if (strcmp(result->kernel, found->kernel) != 0)
        continue;
      *result = *found;
      state_values(job, result);
      report->verdict = DIFF_DIFFER;
    }
  }
}
