// Decides what needs a harness, and has one made.
#include "oracle/diff/harnessed.h"

#include "base/file.h"
#include "oracle/diff/result.h"
#include "oracle/isolate.h"
#include "runtime/demangle.h"
#include "spirv/read.h"

#include <string.h>
#include <unistd.h>

enum { PRINTING_STEP_LIMIT = 1 << 14 }; // an iteration that prints costs a hundred others

// These are no functions of the user's, but builtins or intrinsics that a translator did not know.
static bool is_reserved(const char *name) {
  return strstr(name, "__spirv_") || strchr(name, '\n') || text_skip(&name, "llvm.") ||
         text_skip(&name, "spirv.");
}

// What is still imported once the builtins have been supplied. The second of two files may have
// dropped or merged the calls of a pure function, so those cannot be compared.
static void list_imports(const struct spirv_module *module, bool keeps_pure, struct text *names) {
  const uint32_t purity = SpvFunctionControlPureMask | SpvFunctionControlConstMask;
  SPIRV_FOR_EACH (instruction, module, module->all) {
    SpvLinkageType linkage = SpvLinkageTypeExport;
    const char *name = spirv_linkage(module, instruction.result, &linkage);
    const struct spirv_function *function = spirv_function(module, instruction.result);
    if (!name || linkage != SpvLinkageTypeImport || is_reserved(name))
      continue;
    const bool is_wanted =
        function ? !function->block_count && (keeps_pure || !(function->control & purity))
                 : !spirv_decoration(module, instruction.result, SpvDecorationBuiltIn) &&
                       instruction.operands[0] != SpvStorageClassWorkgroup;
    if (is_wanted)
      text_format(names, "%s\n", name);
  }
}

struct llvm_task {
  const struct source *source;
  const struct harness_options *options;
  int files[2]; // for the module and the entries; or, after a failure, the first for its message
};

static int add_in_child(void *context) {
  const struct llvm_task *task = context;
  struct harness harness = {0};
  struct error error;
  const struct native_module *native = native_load(&error);
  if (!native || !native->add_harness(task->source, task->options, &harness, &error)) {
    file_write_descriptor(task->files[0], error.message, strlen(error.message));
    return 1;
  }
  return harness.module.failed || harness.entries.failed ||
         !file_write_descriptor(task->files[0], harness.module.data, harness.module.size) ||
         !file_write_descriptor(task->files[1], harness.entries.data, harness.entries.size);
}

static bool harness_for_llvm(const struct source *source, const struct harness_options *options,
                             double timeout_seconds, struct harness *harness, struct error *error) {
  const struct llvm_task task = {
      source, options, {process_memory_file("", 0, error), process_memory_file("", 0, error)}};
  const atomic_uint heartbeat = 0;
  const struct isolate_request request = {add_in_child, (void *)&task, &heartbeat, timeout_seconds};
  struct isolate_result ending;
  bool is_made = task.files[0] >= 0 && task.files[1] >= 0 && isolate_run(&request, &ending, error);
  if (is_made && !(isolate_read_output(task.files[0], &harness->module) &&
                   isolate_read_output(task.files[1], &harness->entries)))
    is_made = error_out_of_memory(error);
  if (is_made && ending.ending != PROCESS_EXITED)
    is_made = error_set(error, "LLVM crashed or ran out of time");
  else if (is_made && ending.code)
    is_made = error_set(error, "%s", text_string(&harness->module));
  for (size_t i = 0; i < COUNT_OF(task.files); i++)
    if (task.files[i] >= 0)
      close(task.files[i]);
  return is_made;
}

// The leg's own module has had builtins supplied, and is for running only.
static bool make_harness(const struct leg *leg, const struct harness_options *options,
                         double timeout_seconds, struct harness *harness, struct error *error) {
  const struct source *source = &leg->source;
  if (leg->is_native)
    return harness_for_llvm(source, options, timeout_seconds, harness, error);
  struct spirv_module *module =
      spirv_read(SPIRV_FORM_BINARY, source->name, source->bytes, source->size, error);
  const bool is_made = module && harness_for_spirv(module, options, harness, error);
  spirv_module_destroy(module);
  return is_made;
}

// Ordinary OpenCL C discards many values, and has helpers that it never calls. It gets a harness
// only where there is no verdict without one.
static bool looks_further(const struct diff_session *first) {
  return first->request->source->format != FORMAT_OPENCL_C;
}

static bool make_harnesses(struct harnessed *harnessed, const struct diff_session *first,
                           struct error *error) {
  const struct diff_request *request = first->request;
  const size_t file_count = request->other ? 2 : 1;
  struct text declared = {0};
  for (size_t i = 0; i < 2 * file_count; i++)
    if (first->legs.items[i].executable.module)
      list_imports(first->legs.items[i].executable.module, !request->other, &declared);
  const struct harness_options options = {
      .numbers = harnessed->numbers,
      .wraps_reached = request->kernel && !first->kernel_count,
      .is_one_of_two = request->other != NULL,
      .wraps_callees = !request->other && !request->kernel && looks_further(first),
      .declared = text_string(&declared),
  };
  bool is_made = true;
  for (size_t i = 0; is_made && i < file_count; i++) {
    const struct leg *leg = &first->legs.items[i ? LEG_THIRD : LEG_FIRST];
    const struct text *module = &harnessed->harnesses[i].module;
    is_made = make_harness(leg, &options, request->frontend.timeout_seconds,
                           &harnessed->harnesses[i], error);
    const enum source_format format = leg->is_native ? FORMAT_LLVM_BITCODE : FORMAT_SPIRV_BINARY;
    harnessed->sources[i] = leg->source;
    if (module->size)
      harnessed->sources[i] = (struct source){format, leg->source.name, module->data, module->size};
  }
  text_free(&declared);
  return is_made;
}

static bool may_gain(const struct diff_session *first, enum diff_verdict verdict,
                     unsigned changes) {
  if (verdict == DIFF_UNSUPPORTED)
    return changes &
           (HARNESS_DEFINES_FUNCTION | HARNESS_DEFINES_VARIABLE | HARNESS_REPLACES_KERNEL);
  return verdict == DIFF_NOTHING_OBSERVABLE || (verdict == DIFF_AGREE && looks_further(first));
}

// A driver prints in an order of its own, and LLVM cannot write bitcode for an older translator.
static bool wants_harness(const struct diff_session *first) {
  const struct diff_request *request = first->request;
  const struct frontend_options own = {0};
  if (first->job || request->skips_harness || first->shared->module.verdict != DIFF_AGREE ||
      request->subject.driver ||
      (first->legs.items->is_native &&
       frontend_llvm_version(&request->frontend) < frontend_llvm_version(&own)))
    return false;
  bool is_wanted = !first->kernel_count || looks_further(first);
  for (size_t i = 0; i < first->kernel_count; i++)
    is_wanted |= may_gain(first, first->shared->kernels[i].verdict, ~0U);
  return is_wanted;
}

static bool is_chosen(const struct diff_session *first, const struct harness_entry *entry) {
  const char *function = entry->kernel, *asked = first->request->kernel;
  if (entry->changes & HARNESS_WRAPS) {
    text_skip(&function, HARNESS_KERNEL_PREFIX);
    return asked ? !first->kernel_count && demangle_is_name_of(asked, function)
                 : !first->kernel_count || looks_further(first);
  }
  const struct diff_result *result = session_result(first, entry->kernel);
  return result && may_gain(first, result->verdict, entry->changes);
}

// Otherwise the module as it stands has been checked on all that the first harness would show.
static bool shows_more(const struct harness_entry *entry) {
  return entry->changes & ~(HARNESS_SETS_UNDEFINED | HARNESS_VARIES_CONSTANTS);
}

bool harnessed_prepare(struct harnessed *harnessed, struct diff_session *first,
                       struct error *error) {
  const struct diff_request *request = first->request;
  struct error obstacle;
  if (!harnessed->worth_varying && !wants_harness(first))
    return true;
  if (!make_harnesses(harnessed, first, &obstacle)) {
    for (size_t i = 0; i < first->kernel_count; i++)
      result_note(&first->shared->kernels[i], "what needs a harness: %s", obstacle.message);
    if (!first->kernel_count)
      result_give(&first->shared->module, DIFF_UNSUPPORTED, NULL, "harness",
                  "there are no kernels, and no harness can be made: %s", obstacle.message);
    return true;
  }
  const unsigned prints_within =
      HARNESS_PRINTS_DISCARDED | HARNESS_PRINTS_PATH | HARNESS_DEFINES_FUNCTION;
  bool may_print_in_loops = false;
  struct harness_entry entry;
  for (size_t offset = 0; harness_next_entry(harnessed->harnesses, &offset, &entry);) {
    uint64_t *slot = bytes_map_try_slot(first->legs.arena, &harnessed->chosen, entry.kernel,
                                        strlen(entry.kernel));
    if (!slot)
      return error_out_of_memory(error);
    *slot = harnessed->worth_varying
                ? bytes_map_get(harnessed->worth_varying, entry.kernel, strlen(entry.kernel))
                : shows_more(&entry) && is_chosen(first, &entry);
    harnessed->has_chosen |= *slot;
    may_print_in_loops |= *slot && entry.changes & prints_within;
  }
  harnessed->request = *request;
  harnessed->request.source = &harnessed->sources[0];
  harnessed->request.other = request->other ? &harnessed->sources[1] : NULL;
  harnessed->request.kernel = NULL;
  if (may_print_in_loops && !request->settings.step_limit)
    harnessed->request.settings.step_limit = PRINTING_STEP_LIMIT;
  return true;
}

bool harnessed_save(const struct harnessed *harnessed, struct error *error) {
  const char *path = harnessed->request.harness_file;
  return !path || file_write(path, harnessed->sources->bytes, harnessed->sources->size, error);
}

static bool is_worth_varying(const struct diff_session *first, const struct diff_session *second,
                             const struct harness_entry *entry) {
  const struct diff_result *result = second ? session_result(second, entry->kernel) : NULL;
  if (!shows_more(entry) && looks_further(first))
    result = session_result(first, entry->kernel);
  return entry->changes & HARNESS_MAKES_NUMBERS && result &&
         result->verdict <= DIFF_NOTHING_OBSERVABLE;
}

bool harnessed_list_worth_varying(const struct harnessed *harnessed,
                                  const struct diff_session *first,
                                  const struct diff_session *second, struct bytes_map *kernels,
                                  bool *has_any, struct error *error) {
  struct harness_entry entry;
  for (size_t offset = 0; harness_next_entry(harnessed->harnesses, &offset, &entry);) {
    if (!is_worth_varying(first, second, &entry))
      continue;
    uint64_t *slot =
        bytes_map_try_slot(first->legs.arena, kernels, entry.kernel, strlen(entry.kernel));
    if (!slot)
      return error_out_of_memory(error);
    *slot = *has_any = true;
  }
  return true;
}

void harnessed_free(struct harnessed *harnessed) {
  for (size_t i = 0; i < COUNT_OF(harnessed->harnesses); i++) {
    text_free(&harnessed->harnesses[i].module);
    text_free(&harnessed->harnesses[i].entries);
  }
}
