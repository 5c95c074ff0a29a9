#include "oracle/diff/specializations.h"

#include "base/map.h"
#include "oracle/diff/result.h"
#include "spirv/legalize.h"
#include "spirv/read.h"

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

static const struct spirv_module *module_of(const struct leg *file) {
  const struct leg *translation = file + 1;
  return file->is_native ? translation->executable.module : file->executable.module;
}

// A second file may have dropped a constant that nothing uses, or have been made for one value.
static bool is_in_other_file(const struct diff_session *session, uint32_t id) {
  return !session->request->other ||
         spirv_specialization_constant(module_of(&session->legs.items[LEG_THIRD]), id);
}

struct size_search {
  struct arena *arena;
  const struct spirv_module *module;
  struct map sizes; // the ids that a type or an execution mode depends on
  VECTOR(spirv_id) pending;
};

static void note_size(void *context, struct spirv_instruction user, struct spirv_operand operand) {
  struct size_search *search = context;
  if (spirv_kind_category(operand.kind) != SPIRV_CATEGORY_ID)
    return;
  const spirv_id id = user.operands[operand.index];
  if (!(*map_slot(search->arena, &search->sizes, id))++)
    VECTOR_PUSH(search->arena, &search->pending, id);
}

static void find_sizes(void *context) {
  struct size_search *search = context;
  const struct spirv_module *module = search->module;
  SPIRV_FOR_EACH (global, module, module->globals) {
    const bool is_type = global.result && !global.type;
    if (is_type || global.opcode == SpvOpExecutionModeId)
      spirv_visit_operands(module, global, note_size, search);
  }
  while (search->pending.count) {
    const spirv_id id = search->pending.items[--search->pending.count];
    spirv_visit_operands(module, spirv_definition(module, id), note_size, search);
  }
}

static bool is_set(const struct job *job, uint32_t id) {
  VECTOR_FOR_EACH (given, &job->specializations) {
    if (given->id == id)
      return true;
  }
  return false;
}

// The first round flips every bool and has small numbers, which suit a length. The second flips
// every other bool, and has negative numbers. A size stays small, or else it would be vast.
static const char *value_for(struct job *job, const struct size_search *search,
                             struct spirv_instruction constant, unsigned round) {
  enum { LEAST = 2, SMALL_NUMBERS = 6 };
  const size_t position = job->specializations.count;
  if (constant.opcode != SpvOpSpecConstant) {
    const bool is_flipped = !round || position % 2;
    return (constant.opcode == SpvOpSpecConstantTrue) != is_flipped ? "true" : "false";
  }
  unsigned number = LEAST + position % SMALL_NUMBERS;
  number += number == constant.operands[0];
  const bool is_float = spirv_opcode_of(search->module, constant.type) == SpvOpTypeFloat;
  const bool is_negative = round && !map_get(&search->sizes, constant.result);
  return arena_try_format(job->arena, "%s%u%s", is_negative ? "-" : "", number,
                          is_float ? ".375" : "");
}

struct job *specializations_vary(const struct diff_session *session, unsigned round) {
  const struct spirv_module *module = module_of(&session->legs.items[LEG_FIRST]);
  const struct job *given = session->request->job;
  struct error ignored; // the verdicts on the defaults stand
  struct job *job = given ? job_copy(given, &ignored) : job_create(NULL, &ignored);
  bool is_varied = false;
  if (!job)
    return NULL;
  struct size_search search = {job->arena, module};
  const bool knows_sizes = arena_guard(job->arena, find_sizes, &search, &ignored);
  SPIRV_FOR_EACH (constant, module, module->globals) {
    const struct spirv_decoration *id = id_of(module, constant);
    if (!id || !knows_sizes || is_set(job, *id->operands) || !can_vary(module, constant) ||
        !is_in_other_file(session, *id->operands))
      continue;
    const struct specialization varied = {*id->operands, value_for(job, &search, constant, round)};
    is_varied |= varied.value && VECTOR_TRY_PUSH(job->arena, &job->specializations, varied);
  }
  if (is_varied)
    return job;
  job_destroy(job);
  return NULL;
}

// A value may be one that the module is not meant for, such as a negative index, and engines need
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
