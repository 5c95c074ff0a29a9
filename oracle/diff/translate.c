// Makes the legs, by running clang and the translator.
#include "oracle/diff/result.h"
#include "spirv/read.h"
#include "spirv/validate.h"

#include <string.h>

static const struct leg legs_of_llvm[] = {
    {"the original", "original", .is_native = true, true},
    {"the SPIR-V", "spirv", .is_native = false, true, .blame = BLAME_FORWARD},
    {"the round trip", "round-trip", .is_native = true, true, .blame = BLAME_REVERSE},
};

static const struct leg legs_of_spirv[] = {
    {"the original", "original", .is_native = false, true},
    {"the LLVM IR", "llvm", .is_native = true, true, .blame = BLAME_REVERSE},
    {"the round trip", "round-trip", .is_native = false, true, .blame = BLAME_FORWARD},
};

static bool is_spirv(const struct source *source) {
  return source->format >= FORMAT_SPIRV_BINARY;
}

static void point_at_storage(struct leg *leg, const char *name) {
  leg->source = (struct source){leg->is_native ? FORMAT_LLVM_BITCODE : FORMAT_SPIRV_BINARY, name,
                                text_string(&leg->storage), leg->storage.size};
}

static bool read_signatures(struct legs *legs, struct leg *leg, struct error *error) {
  struct signature *signatures = NULL;
  const bool read =
      signatures_from_module(legs->arena, leg->module, &signatures, &leg->signature_count, error);
  leg->signatures = signatures;
  return read;
}

static bool read_original(struct legs *legs, struct leg *leg, const struct diff_request *request,
                          const struct source *source, struct error *error) {
  leg->source = *source;
  if (!is_spirv(source) && request->job && request->job->specializations.count)
    return error_set(error, "%s: diff can specialize only SPIR-V", source->name);
  if (source->format == FORMAT_OPENCL_C) {
    const bool compiled = frontend_compile(source, &request->frontend, &leg->storage, error);
    point_at_storage(leg, source->name);
    return compiled;
  }
  if (leg->is_native)
    return true;
  leg->module = frontend_load(source, &request->frontend, error);
  if (request->job)
    leg->module = job_specialize(request->job, leg->module, error);
  if (!leg->module)
    return false;
  leg->source = (struct source){FORMAT_SPIRV_BINARY, source->name, leg->module->words,
                                leg->module->word_count * sizeof(uint32_t)};
  return read_signatures(legs, leg, error);
}

// DIFF_AGREE if it worked, or if the translator was not what failed; then `error` is filled.
static enum diff_verdict translate(struct legs *legs, struct leg *before, struct leg *leg,
                                   const struct frontend_options *options, struct error *error) {
  static const enum diff_verdict verdicts[] = {[FRONTEND_REFUSED] = DIFF_REFUSED,
                                               [FRONTEND_CRASHED] = DIFF_TRANSLATOR_CRASH,
                                               [FRONTEND_HUNG] = DIFF_TRANSLATOR_HANG};
  enum frontend_failure failure;
  if (!frontend_translate(&before->source, options, &leg->storage, &failure, error))
    return verdicts[failure];
  point_at_storage(leg, before->source.name);
  if (!leg->is_native) {
    leg->module =
        spirv_read(SPIRV_FORM_BINARY, leg->source.name, leg->source.bytes, leg->source.size, error);
    if (!leg->module || !spirv_validate(leg->module, error))
      return DIFF_INVALID_MODULE;
    if (!read_signatures(legs, leg, error))
      return DIFF_UNSUPPORTED;
  }
  struct leg *borrower = leg->is_native ? leg : before, *lender = leg->is_native ? before : leg;
  if (!borrower->signatures) {
    borrower->signatures = lender->signatures;
    borrower->signature_count = lender->signature_count;
  }
  legs->count++;
  return DIFF_AGREE;
}

// What follows is mostly a stack dump.
static void keep_first_lines(char *message) {
  enum { LINES = 2 };
  for (int lines = 0; *message; message++)
    if (*message == '\n' && (++lines == LINES || strncmp(message + 1, "PLEASE", 6) == 0))
      break;
  *message = '\0';
}

// diff does without it if it cannot be made.
static void add_control(struct legs *legs, struct frontend_options options) {
  struct leg *leg = &legs->items[legs->count];
  struct error ignored;
  *leg = (struct leg){"the control", "control", legs->items[1].is_native, .is_control = true};
  options.translator = NULL;
  translate(legs, legs->items, leg, &options, &ignored);
}

static bool make_round_trip(struct legs *legs, const struct diff_request *request,
                            struct diff_result *failure, struct error *error) {
  const struct leg *models = is_spirv(request->source) ? legs_of_spirv : legs_of_llvm;
  legs->items[legs->count++] = models[0];
  if (!read_original(legs, legs->items, request, request->source, error))
    return false;
  for (size_t i = 1; i < COUNT_OF(legs_of_llvm); i++) {
    struct leg *leg = &legs->items[i];
    *leg = models[i];
    const enum diff_verdict verdict = translate(legs, leg - 1, leg, &request->frontend, error);
    if (verdict == DIFF_TRANSLATOR_CRASH)
      keep_first_lines(error->message);
    if (verdict != DIFF_AGREE)
      result_give(failure, verdict, leg, "translation", "%s", error->message);
    if (legs->count == i)
      return verdict != DIFF_AGREE;
  }
  if (request->frontend.translator)
    add_control(legs, request->frontend);
  return true;
}

// The file, and Lockstep's own translation of it.
static bool add_file(struct legs *legs, const struct diff_request *request,
                     const struct source *source, const char *label, struct error *error) {
  struct leg *leg = &legs->items[legs->count++];
  struct frontend_options options = request->frontend;
  options.translator = NULL;
  leg[0] = (struct leg){source->name, label, .is_native = !is_spirv(source), .is_compared = true};
  leg[1] = (struct leg){source->name, label, .is_native = is_spirv(source)};
  const size_t count = legs->count;
  if (read_original(legs, leg, request, source, error))
    translate(legs, leg, leg + 1, &options, error);
  return legs->count > count;
}

bool legs_translate(struct legs *legs, const struct diff_request *request,
                    struct diff_result *failure, struct error *error) {
  legs->arena = arena_create();
  if (!legs->arena)
    return error_out_of_memory(error);
  if (!request->other)
    return make_round_trip(legs, request, failure, error);
  return add_file(legs, request, request->source, "first", error) &&
         add_file(legs, request, request->other, "second", error);
}

void legs_free(struct legs *legs) {
  for (size_t i = 0; i < MAX_LEGS; i++) {
    spirv_module_destroy(legs->items[i].module);
    text_free(&legs->items[i].storage);
  }
  arena_destroy(legs->arena);
}
