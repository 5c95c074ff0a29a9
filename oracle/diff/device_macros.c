#include "oracle/diff/device_macros.h"

#define CL_TARGET_OPENCL_VERSION 300

#include "frontend/macros.h"
#include "oracle/diff/drivers.h"
#include "oracle/diff/result.h"

#include <CL/cl.h>
#include <ctype.h>
#include <string.h>

enum { ANSWER_BYTES = 1 << 16 };

#define PROBE_KERNEL "lockstep_macros"

// The probe answers with a line for each name: its expansion in parentheses, or nothing. It is
// built with the user's options, so none of its names may be one that a -D could define.
static const char probe_start[] = "#define LOCKSTEP_QUOTE(x) #x\n"
                                  "#define LOCKSTEP_EXPAND(x) LOCKSTEP_QUOTE((x))\n"
                                  "__constant char lockstep_answers[] = \"\"\n";
static const char probe_end[] =
    ";\n__kernel void " PROBE_KERNEL "(__global char *lockstep_out) {\n"
    "  for (int lockstep_i = 0; lockstep_i < %d; lockstep_i++)\n"
    "    if (!(lockstep_out[lockstep_i] = lockstep_answers[lockstep_i]))\n"
    "      break;\n"
    "}\n";

struct macro_inquiry {
  struct arena *arena;
  const struct diff_request *request;
  struct device_macros *macros;
  struct connection connection;
  struct words names;
  struct text options, probe, answers, bitcode;
};

static bool is_fault_from_source(const struct diff_result *result) {
  return diff_verdict_is_fault(result->verdict) && strcmp(result->leg, DIFF_DRIVER_SOURCE_LEG) == 0;
}

bool device_macros_are_suspect(const struct diff_report *report) {
  for (size_t i = 0; i < report->count; i++)
    if (is_fault_from_source(&report->results[i]))
      return true;
  return false;
}

static void write_probe(struct macro_inquiry *inquiry) {
  struct text *probe = &inquiry->probe;
  text_append(probe, text_string(&inquiry->options), inquiry->options.size + 1);
  text_append_string(probe, probe_start);
  VECTOR_FOR_EACH (name, &inquiry->names) {
    if (macros_kind_of(*name) == MACRO_QUERY)
      arena_fail(inquiry->arena, "the source asks the compiler about itself, with %s", *name);
    text_format(probe, "#ifdef %s\nLOCKSTEP_EXPAND(%s)\n#endif\n\"\\n\"\n", *name, *name);
  }
  text_format(probe, probe_end, ANSWER_BYTES - 1);
  if (probe->failed)
    arena_fail(inquiry->arena, "out of memory");
}

// False if the driver crashes or hangs even on the probe, which no macro excuses.
static bool run_probe(struct macro_inquiry *inquiry) {
  static const struct {
    size_t object;
    char kernel[sizeof PROBE_KERNEL];
  } launch = {0, PROBE_KERNEL};
  const struct {
    struct driver_request request;
    const void *bytes;
  } steps[] = {
      {{DRIVER_BUILD, DRIVER_FROM_SOURCE, .size = inquiry->probe.size}, inquiry->probe.data},
      {{DRIVER_ADD, .object = {DRIVER_BUFFER, ANSWER_BYTES, CL_MEM_READ_WRITE},
        .size = ANSWER_BYTES},
       arena_allocate(inquiry->arena, ANSWER_BYTES, 1)},
      {{DRIVER_LAUNCH, DRIVER_FROM_SOURCE, .argument_count = 1, .dimensions = 1, .global = {1},
        .local = {1}, .size = sizeof launch.object + strlen(launch.kernel)},
       &launch},
      {{DRIVER_READ}},
  };
  struct error error;
  enum driver_status status = DRIVER_DONE;
  for (size_t i = 0; status == DRIVER_DONE && i < COUNT_OF(steps); i++)
    status = connection_ask(&inquiry->connection, steps[i].request, steps[i].bytes,
                            &inquiry->answers, &error);
  if (status == DRIVER_UNABLE || status == DRIVER_REFUSED)
    arena_fail(inquiry->arena, "asked for its macros, the driver %s", error.message);
  return status == DRIVER_DONE;
}

// `value` is NULL if the driver does not define the name. Lockstep keeps its own value of a
// MACRO_FIXED, since that may be a builtin's name in the driver's library, or a flag's encoding.
static void add_definition(struct macro_inquiry *inquiry, const char *name, const char *value) {
  struct text *prelude = &inquiry->macros->prelude;
  const enum macro_kind kind = macros_kind_of(name);
  const bool is_name = value && (isalpha((unsigned char)*value) || *value == '_');
  if (kind == MACRO_OF_BUILD)
    return;
  if (!value)
    text_format(prelude, "#undef %s\n", name);
  else if (kind == MACRO_OF_LIBRARY)
    text_format(prelude, "#if %s != (%s)\n#error the driver has another %s\n#endif\n", name, value,
                name);
  else if (kind == MACRO_OF_DEVICE && strcmp(name, value) != 0) // not a function-like macro
    text_format(prelude, "#undef %s\n#define %s %s\n", name, name, value);
  else
    text_format(prelude, "#ifndef %s\n#define %s %s\n#endif\n", name, name, is_name ? name : value);
}

static void write_prelude(struct macro_inquiry *inquiry) {
  const char *line = text_string(&inquiry->answers);
  VECTOR_FOR_EACH (name, &inquiry->names) {
    const size_t length = strcspn(line, "\n"), parentheses = strlen("()");
    if (!line[length])
      arena_fail(inquiry->arena, "the driver does not tell its value of %s", *name);
    add_definition(
        inquiry, *name,
        length < parentheses ? NULL : arena_copy(inquiry->arena, line + 1, length - parentheses));
    line += length + 1;
  }
}

static struct source compile_with(struct macro_inquiry *inquiry, const char *prelude) {
  struct frontend_options options = inquiry->request->frontend;
  struct error error;
  options.prelude = prelude;
  text_clear(&inquiry->bitcode);
  if (!frontend_compile(inquiry->request->source, &options, &inquiry->bitcode, &error))
    arena_fail(inquiry->arena, "the source does not compile with the driver's macros: %s",
               error.message);
  const size_t size = inquiry->bitcode.size;
  return (struct source){.bytes = arena_copy(inquiry->arena, inquiry->bitcode.data, size),
                         .size = size};
}

static bool is_same_program(struct source a, struct source b) {
  return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

// A __FILE__ is often only in a macro that is never used.
static void check_macros_of_build(struct macro_inquiry *inquiry, struct source program) {
  const char *prelude = text_string(&inquiry->macros->prelude);
  VECTOR_FOR_EACH (name, &inquiry->names) {
    if (macros_kind_of(*name) != MACRO_OF_BUILD)
      continue;
    const char *changed =
        arena_format(inquiry->arena, "%s#undef %s\n#define %s \"\"\n", prelude, *name, *name);
    if (!is_same_program(program, compile_with(inquiry, changed)))
      arena_fail(inquiry->arena, "the source reads %s, which may change with each build", *name);
  }
}

static void inquire(void *context) {
  struct macro_inquiry *inquiry = context;
  const struct diff_request *request = inquiry->request;
  struct text *prelude = &inquiry->macros->prelude;
  const char *options = request->frontend.build_options;
  struct error error;
  if (!macros_list_open(inquiry->arena, request->source, options, &inquiry->names))
    arena_fail(inquiry->arena, "a header cannot be searched for the driver's macros");
  if (!inquiry->names.count)
    return;
  if (!connection_open(&inquiry->connection, &error))
    arena_fail(inquiry->arena, "%s", error.message);
  drivers_format_options(&inquiry->options, request, &inquiry->connection.description);
  write_probe(inquiry);
  if (!run_probe(inquiry))
    return;
  write_prelude(inquiry);
  const struct source program = compile_with(inquiry, text_string(prelude));
  check_macros_of_build(inquiry, program);
  if (is_same_program(program, compile_with(inquiry, NULL)))
    text_clear(prelude);
}

void device_macros_ask(const struct diff_request *request, struct device_macros *macros) {
  struct macro_inquiry inquiry = {arena_create(),
                                  request,
                                  macros,
                                  {request->subject.driver, request->frontend.timeout_seconds}};
  if (!inquiry.arena)
    error_out_of_memory(&macros->unmatched);
  else if (!arena_guard(inquiry.arena, inquire, &inquiry, &macros->unmatched))
    text_clear(&macros->prelude);
  connection_close(&inquiry.connection);
  text_free(&inquiry.options);
  text_free(&inquiry.probe);
  text_free(&inquiry.answers);
  text_free(&inquiry.bitcode);
  arena_destroy(inquiry.arena);
}

void device_macros_annotate(const struct device_macros *macros, struct diff_report *report) {
  const char *obstacle = macros->unmatched.message;
  report->verdict = DIFF_AGREE;
  for (struct diff_result *result = report->results; result < report->results + report->count;
       result++) {
    if (!*obstacle && macros->prelude.size)
      result_assume(result, "the driver's macros in every leg, since they change the program");
    if (*obstacle && is_fault_from_source(result)) {
      const struct diff_result fault = *result;
      result_give(result, DIFF_UNDEFINED, NULL, "device-choice",
                  "%s; but the driver may have compiled another program, since %s", fault.message,
                  obstacle);
      RESULT_SET(result, leg, "%s", fault.leg);
    }
    if (result->verdict > report->verdict)
      report->verdict = result->verdict;
  }
}
