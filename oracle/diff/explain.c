// Says what differs, and where in the source that comes from.
#include "oracle/diff/compare.h"
#include "oracle/diff/judge.h"
#include "oracle/diff/result.h"

#include <inttypes.h>
#include <string.h>

enum { LISTED_OPERATIONS = 4, SHOWN_TEXT = 80 };

static const char *reference_name(const struct bench *bench) {
  return bench->legs->items[0].name;
}

// The position of an object among the arguments of the last launch that has it.
static size_t position_of(const struct job *job, size_t object) {
  for (size_t i = job->launches.count; i-- > 0;)
    for (size_t position = 0; position < job->launches.items[i].arguments.count; position++)
      if (job->launches.items[i].arguments.items[position] == object)
        return position;
  return object;
}

// Runs a native leg once more, to see who writes the byte.
static bool find_writer(struct bench *bench, const struct job *job, struct leg *leg,
                        const struct difference *difference, struct diff_result *result) {
  if (!leg->is_native || !leg->kernels || job->launches.count != 1)
    return false;
  struct native_probe *probe = leg->native->probe(leg->native_program);
  struct observation observation = {0};
  probe->watching = true;
  probe->watched_argument = position_of(job, difference->object);
  probe->watched_offset = difference->offset;
  bench_turn_to(bench, leg);
  leg_run(leg, bench->device, job, &bench->settings, &observation);
  observation_free(&observation);
  probe->watching = false;
  if (!probe->writer)
    return false;
  result_set_place(result, probe->writer);
  const size_t length = strlen(result->message);
  snprintf(result->message + length, sizeof result->message - length,
           "; work-item %" PRIu64 " writes it", probe->writer_work_item);
  return true;
}

static void format_line_at(struct text *text, const struct text *printed, size_t line) {
  const char *start = text_string(printed);
  for (; line && strchr(start, '\n'); line--)
    start = strchr(start, '\n') + 1;
  const size_t length = line ? 0 : strcspn(start, "\n");
  text_format(text, "\"%.*s\"", length < SHOWN_TEXT ? (int)length : SHOWN_TEXT, start);
}

static void explain_text(const struct bench *bench, const struct leg *leg,
                         const struct observation *expected, const struct observation *found,
                         size_t offset, struct diff_result *result) {
  struct text a = {0}, b = {0};
  size_t line = 0;
  for (size_t i = 0; i < offset; i++)
    line += expected->printed.data[i] == '\n';
  format_line_at(&a, &expected->printed, line);
  format_line_at(&b, &found->printed, line);
  result_give(result, DIFF_DIFFER, leg, "printf", "line %zu of the output: %s prints %s, and %s %s",
              line + 1, reference_name(bench), text_string(&a), leg->name, text_string(&b));
  text_free(&a);
  text_free(&b);
}

void explain_difference(struct bench *bench, const struct job *job, const struct leg *leg,
                        const struct observation *expected, const struct observation *found,
                        const struct difference *difference, struct diff_result *result) {
  const struct job_object *object = difference->expected;
  if (!object) {
    explain_text(bench, leg, expected, found, difference->offset, result);
    return;
  }
  const enum scalar_type type = job_object_scalar(object);
  const size_t stored = difference->offset / scalar_size(type), offset = stored * scalar_size(type);
  const size_t element = object->element.count == 3 ? stored - stored / 4 : stored;
  const size_t position = position_of(job, difference->object);
  const bool is_pipe = object->kind == PARAMETER_PIPE;
  struct text name = {0}, a = {0}, b = {0};
  text_format(&name, "argument %zu", position);
  if (object->name && strcmp(object->name, text_string(&name)) != 0)
    text_format(&name, " (%s)", object->name);
  if (offset < object->size && offset < difference->found->size) {
    scalar_format(&a, type, object->data + offset);
    scalar_format(&b, type, difference->found->data + offset);
    text_format(&name, ", %s %zu", object->element.scalar ? "element" : "byte", element);
  } else {
    text_format(&a, "%zu packets", object->size / element_size(object->element));
    text_format(&b, "%zu", difference->found->size / element_size(object->element));
  }
  result_give(result, DIFF_DIFFER, leg, is_pipe ? "pipe" : "memory", "%s: %s has %s, and %s has %s",
              text_string(&name), reference_name(bench), text_string(&a), leg->name,
              text_string(&b));
  RESULT_SET(result, argument, "%s", object->name ? object->name : "");
  result->position = (int64_t)position;
  result->element = (int64_t)element;
  text_free(&name);
  text_free(&a);
  text_free(&b);
  for (size_t i = 0; !is_pipe && i < bench->legs->count; i++)
    if (find_writer(bench, job, &bench->legs->items[i], difference, result))
      break;
}

void explain_weakening(const struct bench *bench, const struct leg *leg,
                       const struct weakening *weakening, struct diff_result *result) {
  struct text text = {0};
  text_format(&text, "in work-item %" PRIu64 ", %s has ", weakening->work_item,
              reference_name(bench));
  sync_event_format(&text, weakening->original);
  text_format(&text, weakening->replacement ? " where %s has " : " that %s lacks", leg->name);
  if (weakening->replacement)
    sync_event_format(&text, weakening->replacement);
  result_give(result, DIFF_DIFFER, leg, sync_kind_name(weakening->original->kind), "%s",
              text_string(&text));
  result_set_place(result, weakening->original->place);
  text_free(&text);
}

// The interpreter gives undefined arithmetic some value, so it shows only in the round trip. Since
// these instructions come back one for one, it was then in the SPIR-V already.
static bool spirv_may_be_undefined(const struct spirv_module *module, enum native_undefined kind) {
  static const struct {
    enum native_undefined kind;
    SpvOp first, last;
  } risks[] = {
      {UNDEFINED_DIVISION, SpvOpUDiv, SpvOpSDiv},
      {UNDEFINED_DIVISION, SpvOpUMod, SpvOpSMod},
      {UNDEFINED_SHIFT, SpvOpShiftRightLogical, SpvOpShiftLeftLogical},
      {UNDEFINED_CONVERSION, SpvOpConvertFToU, SpvOpConvertFToS},
      {UNDEFINED_INDEX, SpvOpVectorExtractDynamic, SpvOpVectorInsertDynamic},
      {UNDEFINED_BIT_FIELD, SpvOpBitFieldInsert, SpvOpBitFieldUExtract},
  };
  SPIRV_FOR_EACH (instruction, module, module->all) {
    for (size_t i = 0; i < COUNT_OF(risks); i++)
      if (risks[i].kind == kind && instruction.opcode >= risks[i].first &&
          instruction.opcode <= risks[i].last &&
          !spirv_decoration(module, instruction.result, SpvDecorationSaturatedConversion))
        return true;
  }
  return false;
}

void explain_trouble(const struct bench *bench, const struct leg *leg,
                     const struct observation *observation, bool is_fault,
                     struct diff_result *result) {
  if (observation->outcome == LAUNCH_FAILED) {
    result_give(result, DIFF_UNSUPPORTED, leg, "engine", "%s", observation->error.message);
    return;
  }
  // Arithmetic that is not defined does not stop a run, so it came before any finding.
  const char *undefined = observation->probe.undefined;
  const struct finding *finding = undefined ? NULL : observation_finding(observation);
  const enum finding_kind kind = finding ? finding->kind : FINDING_KIND_COUNT;
  const enum diff_verdict verdict = is_fault                          ? DIFF_DIFFER
                                    : kind == FINDING_DATA_RACE       ? DIFF_RACE
                                    : kind == FINDING_NON_TERMINATION ? DIFF_STEP_LIMIT
                                                                      : DIFF_UNDEFINED;
  const char *aspect = finding ? finding_kind_name(kind) : "arithmetic";
  const char *what = finding ? finding->sites[0].message : undefined ? undefined : "it was stopped";
  if (is_fault)
    result_give(result, verdict, leg, aspect, "%s runs clean, and %s does not: %s: %s",
                reference_name(bench), leg->name, aspect, what);
  else
    result_give(result, verdict, NULL, aspect, "%s: %s", aspect, what);
  if (undefined && result->blame == BLAME_REVERSE && leg[-1].blame == BLAME_FORWARD &&
      spirv_may_be_undefined(leg[-1].module, observation->probe.undefined_kind))
    result->blame = BLAME_FORWARD;
  result_set_place(result, finding ? &finding->sites[0].place : observation->probe.undefined_place);
  if (finding && finding->object)
    RESULT_SET(result, argument, "%s", finding->object);
}

static size_t count_operation(const struct native_facts *facts, const char *name) {
  size_t count = 0;
  for (size_t i = 0; i < facts->operation_count; i++)
    count += strcmp(facts->operations[i].name, name) == 0;
  return count;
}

static bool has_at_place(const struct native_facts *facts, const struct native_operation *wanted) {
  for (size_t i = 0; i < facts->operation_count; i++) {
    const struct native_operation *operation = &facts->operations[i];
    if (operation->place->line == wanted->place->line &&
        operation->place->column == wanted->place->column &&
        strcmp(operation->name, wanted->name) == 0)
      return true;
  }
  return false;
}

// Appends the operations that `facts` has more of, each with a place where `other` lacks it.
static void format_surplus(struct text *text, const char *name, const struct native_facts *facts,
                           const struct native_facts *other) {
  const char *listed[LISTED_OPERATIONS];
  size_t count = 0;
  for (size_t i = 0; i < facts->operation_count && count < LISTED_OPERATIONS; i++) {
    const struct native_operation *operation = &facts->operations[i];
    bool is_listed = false;
    for (size_t j = 0; j < count; j++)
      is_listed |= strcmp(listed[j], operation->name) == 0;
    if (is_listed || (operation->place->line && has_at_place(other, operation)) ||
        count_operation(facts, operation->name) <= count_operation(other, operation->name))
      continue;
    if (!count)
      text_format(text, "%sonly %s has", text->size ? "; " : "", name);
    text_format(text, "%s %s", count ? "," : "", operation->name);
    if (operation->place->line)
      text_format(text, " at %u:%u", operation->place->line, operation->place->column);
    listed[count++] = operation->name;
  }
}

void explain_operations(const struct bench *bench, struct diff_result *result) {
  enum { MAX_OPERATIONS = 5000 }; // the search is quadratic
  const struct leg *natives[2];
  const struct native_facts *facts[2];
  size_t count = 0;
  for (size_t i = 0; i < bench->legs->count && count < 2; i++) {
    const struct leg *leg = natives[count] = &bench->legs->items[i];
    if (leg->is_native && leg->kernels) {
      facts[count] = leg->native->facts(leg->kernels[0]);
      count += facts[count]->operation_count <= MAX_OPERATIONS;
    }
  }
  if (count < 2)
    return;
  struct text text = {0};
  format_surplus(&text, natives[0]->name, facts[0], facts[1]);
  format_surplus(&text, natives[1]->name, facts[1], facts[0]);
  RESULT_SET(result, clue, "%s", text_string(&text));
  text_free(&text);
}
