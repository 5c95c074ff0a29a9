// Turns a difference, a weakening or an unclean run into a verdict with a message and a place.
#include "oracle/diff/explain.h"

#include "oracle/diff/result.h"
#include "oracle/driver/host_program.h"

#include <inttypes.h>
#include <string.h>

enum { SHOWN_TEXT = 80 };

static const char *reference_name(const struct executor *executor) {
  return executor->legs->items[LEG_FIRST].name;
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
static bool find_writer(struct executor *executor, const struct job *job, struct leg *leg,
                        const struct difference *difference, struct diff_result *result) {
  if (!leg->is_native || !leg->kernels || job->launches.count != 1)
    return false;
  struct native_probe *probe = leg_probe(leg);
  struct observation observation = {0};
  probe->watching = true;
  probe->watched_argument = position_of(job, difference->object);
  probe->watched_offset = difference->offset;
  executor_run(executor, leg, job, (struct run_mode){0}, &observation);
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

static void explain_text(const struct executor *executor, const struct leg *leg,
                         const struct observation *expected, const struct observation *found,
                         size_t offset, struct diff_result *result) {
  struct text a = {0}, b = {0};
  size_t line = 0;
  for (size_t i = 0; i < offset; i++)
    line += expected->printed.data[i] == '\n';
  format_line_at(&a, &expected->printed, line);
  format_line_at(&b, &found->printed, line);
  result_give(result, DIFF_DIFFER, leg, "printf", "line %zu of the output: %s prints %s, and %s %s",
              line + 1, reference_name(executor), text_string(&a), leg->name, text_string(&b));
  text_free(&a);
  text_free(&b);
}

// Its number among those that a user sees, which leave out the padding of a vector of three.
static size_t element_of(const struct difference *difference) {
  const struct job_object *object = difference->expected;
  const size_t stored = difference->offset / scalar_size(job_object_scalar(object));
  return object->element.count == 3 ? stored - stored / 4 : stored;
}

// Gives the verdict. `subject` names the object.
static void explain_object(const struct executor *executor, const struct leg *leg,
                           const char *subject, const struct difference *difference,
                           struct diff_result *result) {
  const struct job_object *expected = difference->expected, *found = difference->found;
  const enum scalar_type type = job_object_scalar(expected);
  const size_t offset = difference->offset - difference->offset % scalar_size(type);
  struct text part = {0}, a = {0}, b = {0};
  if (offset < expected->size && offset < found->size) {
    text_format(&part, ", %s %zu", expected->element.scalar ? "element" : "byte",
                element_of(difference));
    scalar_format(&a, type, expected->data + offset);
    scalar_format(&b, type, found->data + offset);
  } else {
    text_format(&a, "%zu packets", expected->size / element_size(expected->element));
    text_format(&b, "%zu", found->size / element_size(expected->element));
  }
  if (strcmp(text_string(&a), text_string(&b)) == 0) { // integers that look like NaNs
    text_format(&a, ":%" PRIx64, scalar_load(type, expected->data + offset));
    text_format(&b, ":%" PRIx64, scalar_load(type, found->data + offset));
  }
  result_give(result, DIFF_DIFFER, leg, expected->kind == PARAMETER_PIPE ? "pipe" : "memory",
              "%s%s: %s has %s, and %s has %s", subject, text_string(&part),
              reference_name(executor), text_string(&a), leg->name, text_string(&b));
  result->element = (int64_t)element_of(difference);
  RESULT_SET(result, expected, "%s", text_string(&a));
  RESULT_SET(result, found, "%s", text_string(&b));
  text_free(&part);
  text_free(&a);
  text_free(&b);
}

static void explain_argument(struct executor *executor, const struct job *job,
                             const struct leg *leg, const struct difference *difference,
                             struct diff_result *result) {
  const struct job_object *object = difference->expected;
  const size_t position = position_of(job, difference->object);
  struct text subject = {0};
  text_format(&subject, "argument %zu", position);
  if (object->name && strcmp(object->name, text_string(&subject)) != 0)
    text_format(&subject, " (%s)", object->name);
  explain_object(executor, leg, text_string(&subject), difference, result);
  text_free(&subject);
  RESULT_SET(result, argument, "%s", object->name ? object->name : "");
  result->position = (int64_t)position;
  if (object->kind == PARAMETER_PIPE)
    return;
  FOR_EACH_LEG(watched, executor->legs) {
    if (find_writer(executor, job, watched, difference, result))
      break;
  }
}

void explain_with_host_program(const struct executor *executor, const struct job *job,
                               const struct difference *difference, struct diff_result *result) {
  struct host_program program = {executor->host_build_options ? executor->host_build_options : "",
                                 job, executor->legs->items[LEG_FIRST].kernels};
  struct error error;
  if (!executor->host_program || (job && !driver_can_take(job, &error)))
    return;
  if (difference) {
    program.expected = difference->expected;
    program.object = difference->object;
    program.offset = difference->offset;
  }
  if (!host_program_write(&program, executor->host_program, &error))
    result_give(result, DIFF_ENGINE_FAILED, NULL, "host-program", "%s", error.message);
}

void explain_open_value(const struct leg *leg, struct diff_result *result) {
  static const char causes[] =
      "frozen poison, a broken attribute, an address, a zero's sign, or a NaN, an "
      "infinity or an extreme number";
  result_give(result, DIFF_UNDEFINED, leg, "open-value", "the result may depend on %s", causes);
  result->depends_on_open_value = true;
  result_note(result, "launches whose results differ but may depend on %s", causes);
}

void explain_difference(struct executor *executor, const struct job *job, const struct leg *leg,
                        const struct observation *expected, const struct observation *found,
                        const struct difference *difference, struct diff_result *result) {
  if (!difference->expected) {
    explain_text(executor, leg, expected, found, difference->offset, result);
  } else if (difference->expected->is_shared && difference->expected->name) {
    explain_object(executor, leg, difference->expected->name, difference, result);
    RESULT_SET(result, argument, "%s", difference->expected->name);
  } else if (difference->object < job->objects.count) {
    explain_argument(executor, job, leg, difference, result);
  } else {
    char subject[DIFF_NAME_SIZE];
    snprintf(subject, sizeof subject, "the variable %s", difference->expected->name);
    explain_object(executor, leg, subject, difference, result);
  }
  explain_with_host_program(executor, job, difference, result);
}

static const char *sync_kind_name(enum sync_kind kind) {
  return kind == SYNC_BARRIER ? "barrier" : kind == SYNC_FENCE ? "fence" : "atomic";
}

static void sync_event_format(struct text *text, const struct sync_event *event) {
  static const char *const scopes[] = {"work-item", "sub-group", "work-group", "device",
                                       "all-devices"};
  static const char *const orders[] = {"relaxed", "acquire", "release", "acquire-release",
                                       [ORDER_SEQUENTIAL] = "sequentially consistent"};
  static const char *const atomics[] = {"load", "store", "update"};
  static const char *const memories[] = {
      "no",    "local",           "global",           "local and global",
      "image", "local and image", "global and image", "local, global and image"};
  if (event->kind == SYNC_BARRIER)
    text_format(text, "a %s barrier", scopes[event->execution_scope]);
  else if (event->kind == SYNC_FENCE)
    text_append_string(text, "a fence");
  else
    text_format(text, "an atomic %s", atomics[event->kind - SYNC_ATOMIC_LOAD]);
  text_format(text, " (%s, %s scope, %s memory)", orders[event->order], scopes[event->memory_scope],
              memories[event->memory % COUNT_OF(memories)]);
}

void explain_weakening(const struct executor *executor, const struct leg *leg,
                       const struct sync_trace *original, const struct weakening *weakening,
                       struct diff_result *result) {
  const struct reordering *reordering = &weakening->reordering;
  struct text text = {0};
  text_format(&text, "in work-item %" PRIu64 ", %s ", weakening->work_item,
              reference_name(executor));
  if (reordering->event) {
    const struct word_access *access = &reordering->access;
    text_format(&text, "%s byte %" PRIu64 " of %s %s ", access->writes ? "writes" : "reads",
                access->word * TRACE_WORD_BYTES + __builtin_ctz(access->bytes),
                sync_trace_object_name(original, access),
                reordering->is_later ? "before" : "after");
    sync_event_format(&text, reordering->event);
    text_format(&text, ", and %s does so %s it", leg->name,
                reordering->is_later ? "after" : "before");
  } else {
    text_append_string(&text, "has ");
    sync_event_format(&text, weakening->original);
    text_format(&text, weakening->replacement ? " where %s has " : " that %s lacks", leg->name);
    if (weakening->replacement)
      sync_event_format(&text, weakening->replacement);
  }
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

static enum diff_verdict verdict_on_original(enum finding_kind kind) {
  switch (kind) {
  case FINDING_DATA_RACE: return DIFF_RACE;
  case FINDING_NON_TERMINATION: return DIFF_STEP_LIMIT;
  default: return DIFF_UNDEFINED;
  }
}

void explain_unclean_run(const struct executor *executor, const struct leg *leg,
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
  const enum diff_verdict verdict = is_fault ? DIFF_DIFFER : verdict_on_original(kind);
  const char *aspect = finding ? finding_kind_name(kind) : "arithmetic";
  const char *what = "it was stopped";
  if (finding)
    what = finding->sites[0].message;
  else if (undefined)
    what = undefined;
  if (is_fault)
    result_give(result, verdict, leg, aspect, "%s runs clean, and %s does not: %s: %s",
                reference_name(executor), leg->name, aspect, what);
  else
    result_give(result, verdict, NULL, aspect, "%s: %s", aspect, what);
  const struct leg *spirv = &executor->legs->items[LEG_SECOND];
  if (undefined && result->blame == BLAME_REVERSE && spirv->blame == BLAME_FORWARD &&
      spirv_may_be_undefined(spirv->executable.module, observation->probe.undefined_kind))
    result->blame = BLAME_FORWARD;
  result_set_place(result, finding ? &finding->sites[0].place : observation->probe.undefined_place);
  result->finding_kind = kind;
  result->finding_offset = finding ? finding->offset : 0;
  if (finding && finding->object)
    RESULT_SET(result, argument, "%s", finding->object);
}
