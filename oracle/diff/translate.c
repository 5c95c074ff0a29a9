#include "oracle/diff/translate.h"

#include "oracle/diff/result.h"
#include "oracle/diff/rewrite.h"
#include "runtime/assumptions.h"
#include "spirv/byte_offsets.h"
#include "spirv/read.h"
#include "spirv/support.h"
#include "spirv/validate.h"
#include "spirv/write.h"

#include <string.h>

static const struct leg legs_of_llvm[] = {
    {"the original", "original", .is_native = true, .is_given = true, .is_compared = true},
    {"the SPIR-V", "spirv", .is_compared = true, .blame = BLAME_FORWARD},
    {"the round trip", "round-trip", .is_native = true, .is_compared = true,
     .blame = BLAME_REVERSE},
};

static const struct leg legs_of_spirv[] = {
    {"the original", "original", .is_given = true, .is_compared = true},
    {"the LLVM IR", "llvm", .is_native = true, .is_compared = true, .blame = BLAME_REVERSE},
    {"the round trip", "round-trip", .is_compared = true, .blame = BLAME_FORWARD},
};

static bool is_spirv(const struct source *source) {
  return source->format >= FORMAT_SPIRV_BINARY;
}

// It counts as one of the legs once it has been made.
static struct leg *begin_leg(struct legs *legs, struct leg model) {
  model.position = legs->count;
  legs->items[legs->count] = model;
  return &legs->items[legs->count];
}

static void point_at_storage(struct leg *leg, const char *name) {
  leg->source = (struct source){leg->is_native ? FORMAT_LLVM_BITCODE : FORMAT_SPIRV_BINARY, name,
                                text_string(&leg->storage), leg->storage.size};
}

// Sets the constants of a leg's module, if there is a job, so that the next leg is made from that.
static bool specialize(struct leg *leg, const struct job *job, struct error *error) {
  if (job)
    leg->executable.module = specialize_module(leg->executable.module, job->specializations.items,
                                               job->specializations.count, error);
  text_clear(&leg->storage);
  if (!leg->executable.module ||
      !spirv_write(leg->executable.module, SPIRV_FORM_BINARY, &leg->storage, error))
    return false;
  point_at_storage(leg, leg->source.name);
  return true;
}

static bool read_signatures(struct legs *legs, struct leg *leg, struct error *error) {
  if (!executable_adopt(&leg->executable, leg->executable.module, error))
    return false;
  leg->signatures = leg->executable.signatures;
  leg->signature_count = leg->executable.kernel_count;
  for (size_t i = 0; i < leg->signature_count; i++) {
    const char *name = leg->signatures[i].name;
    uint64_t *number = bytes_map_try_slot(legs->arena, &leg->signature_numbers, name, strlen(name));
    if (!number)
      return error_out_of_memory(error);
    *number = i + 1;
  }
  return true;
}

static void borrow_signatures(struct leg *native, const struct leg *lender) {
  if (native->signatures)
    return;
  native->signatures = lender->signatures;
  native->signature_count = lender->signature_count;
  native->signature_numbers = lender->signature_numbers;
}

static bool add_given(struct legs *legs, struct leg model, const struct diff_request *request,
                      const struct source *source, struct error *error) {
  struct leg *leg = begin_leg(legs, model);
  legs->count++;
  leg->source = *source;
  if (source->format == FORMAT_OPENCL_C) {
    // Whoever compiled the other file was free to contract. The reference may go either way.
    struct frontend_options options = request->frontend;
    options.contracts =
        leg->position == LEG_FIRST && request->other && request->other->format != FORMAT_OPENCL_C;
    const bool compiled = frontend_compile(source, &options, &leg->storage, error);
    point_at_storage(leg, source->name);
    return compiled;
  }
  if (leg->is_native)
    return true;
  leg->executable.module = frontend_load(source, &request->frontend, error);
  return specialize(leg, request->job, error) && read_signatures(legs, leg, error);
}

// A module that did not load is not at fault if it is only newer than this build.
static enum spirv_validity verdict_for_job(const struct leg *leg, struct error *error) {
  if (leg->executable.module)
    return spirv_judge(leg->executable.module, error);
  struct error reason;
  return spirv_is_newer_than_grammar(leg->source.bytes, leg->source.size, &reason) ? SPIRV_UNJUDGED
                                                                                   : SPIRV_INVALID;
}

enum translation_attempt { MADE, NOT_MADE, BAD_INPUT };

// A driver or an optimiser gets an extension only where the module cannot do without it.
static bool make_module(struct leg *leg, const struct leg *before,
                        const struct diff_request *request, enum frontend_failure *failure,
                        struct error *error) {
  const struct subject *subject = &request->subject;
  if (leg->is_native == before->is_native)
    return rewrite_with_optimizer(request, &before->source, &leg->storage, failure, error);
  if (leg->position == LEG_SECOND && !leg->is_native && !request->frontend.translator &&
      (subject->driver || subject->optimizer_reads_spirv)) {
    leg->may_change_hints = true;
    if (rewrite_to_portable_spirv(request, &before->source, &leg->storage, failure, error))
      return true;
  }
  return frontend_translate(&before->source, &request->frontend, &leg->storage, failure, error);
}

static enum diff_verdict verdict_for_failure(const struct leg *leg, enum frontend_failure failure) {
  const bool is_translator = leg->blame != BLAME_OPTIMIZER;
  if (failure == FRONTEND_CRASHED)
    return is_translator ? DIFF_TRANSLATOR_CRASH : DIFF_CRASH;
  if (failure == FRONTEND_HUNG)
    return is_translator ? DIFF_TRANSLATOR_HANG : DIFF_HANG;
  return DIFF_REFUSED;
}

// For NOT_MADE, `verdict` says how the translator failed. `error` is filled unless it is MADE.
static enum translation_attempt add_translation(struct legs *legs, struct leg model,
                                                struct leg *before,
                                                const struct diff_request *request,
                                                enum diff_verdict *verdict, struct error *error) {
  struct leg *leg = begin_leg(legs, model);
  enum frontend_failure failure;
  if (!make_module(leg, before, request, &failure, error)) {
    *verdict = verdict_for_failure(leg, failure);
    return failure == FRONTEND_OK ? BAD_INPUT : NOT_MADE;
  }
  point_at_storage(leg, before->source.name);
  if (leg->is_native) {
    borrow_signatures(leg, before);
    legs->count++;
    return MADE;
  }
  leg->executable.module =
      spirv_read(SPIRV_FORM_BINARY, leg->source.name, leg->source.bytes, leg->source.size, error);
  const enum spirv_validity validity = verdict_for_job(leg, error);
  *verdict = validity == SPIRV_UNJUDGED ? DIFF_UNSUPPORTED : DIFF_INVALID_MODULE;
  if (validity != SPIRV_VALID)
    return NOT_MADE;
  if (before->is_given && before->is_native && !specialize(leg, request->job, error))
    return BAD_INPUT;
  *verdict = DIFF_UNSUPPORTED;
  if (!read_signatures(legs, leg, error))
    return NOT_MADE;
  borrow_signatures(before, leg);
  legs->count++;
  return MADE;
}

static bool add_own_translation(struct legs *legs, struct leg model, struct leg *before,
                                const struct diff_request *request, struct error *error) {
  struct diff_request own = *request;
  enum diff_verdict ignored;
  own.frontend.translator = NULL;
  return add_translation(legs, model, before, &own, &ignored, error) == MADE;
}

// What follows is mostly a stack dump.
static void keep_first_lines(char *message) {
  enum { LINES = 2 };
  static const char plea[] = "\nPLEASE";
  for (int lines = 0; *message; message++) {
    if (*message != '\n')
      continue;
    lines++;
    if (lines == LINES || strncmp(message, plea, strlen(plea)) == 0)
      break;
  }
  *message = '\0';
}

// If it is NOT_MADE, `failure` has the verdict.
static enum translation_attempt add_under_test(struct legs *legs, struct leg model,
                                               struct leg *before,
                                               const struct diff_request *request,
                                               struct diff_result *failure, struct error *error) {
  enum diff_verdict verdict = DIFF_AGREE;
  const enum translation_attempt attempt =
      add_translation(legs, model, before, request, &verdict, error);
  if (attempt != NOT_MADE)
    return attempt;
  if (verdict == DIFF_TRANSLATOR_CRASH || verdict == DIFF_CRASH)
    keep_first_lines(error->message);
  result_give(failure, verdict, &model, "translation", "%s", error->message);
  return attempt;
}

// The optimiser takes whichever of the first two legs is in its language. It may fold a call of a
// math function with a library of its own.
static bool add_optimized(struct legs *legs, const struct diff_request *request,
                          struct diff_result *failure, struct error *error) {
  const bool is_native = !request->subject.optimizer_reads_spirv;
  struct leg *input = &legs->items[legs->items->is_native == is_native ? LEG_FIRST : LEG_SECOND];
  struct leg model = {"the optimised module",
                      "optimized",
                      is_native,
                      .is_compared = true,
                      .may_change_hints = true,
                      .may_speculate = true,
                      .blame = BLAME_OPTIMIZER,
                      .leeway = {LEEWAY_OF_LIBRARY, .least_ulps = request->subject.ulps}};
  const enum translation_attempt attempt =
      add_under_test(legs, model, input, request, failure, error);
  model.is_native = !is_native;
  model.is_compared = false;
  if (attempt == MADE) // diff does without the other engine's checks if this cannot be made
    add_own_translation(legs, model, &legs->items[LEG_THIRD], request, error);
  return attempt != BAD_INPUT;
}

// SPIR-V gives such a chain no meaning. The interpreter counts its index in bytes, and translators
// take it for a dimension, so neither can be blamed. The leg's own module has been mended.
static bool check_builtin_offsets(const struct leg *leg, struct diff_result *failure) {
  struct error ignored; // it has been read once already
  struct spirv_module *module = spirv_read(SPIRV_FORM_BINARY, leg->source.name, leg->source.bytes,
                                           leg->source.size, &ignored);
  const bool is_undefined = module && spirv_offsets_builtin_by_bytes(module);
  spirv_module_destroy(module);
  if (is_undefined)
    result_give(failure, DIFF_UNDEFINED, leg, "builtin",
                "a constant access chain into a builtin variable gives a pointer to bytes, which "
                "is not the type that it selects");
  return is_undefined;
}

static bool make_round_trip(struct legs *legs, const struct diff_request *request,
                            struct diff_result *failure, struct error *error) {
  const struct leg *models = is_spirv(request->source) ? legs_of_spirv : legs_of_llvm;
  if (!add_given(legs, models[LEG_FIRST], request, request->source, error))
    return false;
  if (is_spirv(request->source) && check_builtin_offsets(legs->items, failure))
    return true;
  for (size_t i = LEG_SECOND; i <= LEG_THIRD; i++) {
    if (i == LEG_THIRD && request->subject.optimizer)
      return add_optimized(legs, request, failure, error);
    if (i == LEG_THIRD && request->subject.driver && !request->frontend.translator)
      return true;
    struct leg model = models[i];
    model.is_optimized =
        legs->items[i - 1].is_optimized || (model.is_native && request->frontend.optimizes_reverse);
    const enum translation_attempt attempt =
        add_under_test(legs, model, &legs->items[i - 1], request, failure, error);
    if (attempt != MADE)
      return attempt == NOT_MADE;
  }
  const struct leg control = {"the control", "control", models[LEG_SECOND].is_native,
                              .is_control = true};
  // Only the interpreter sees a barrier that the optimiser has copied into both arms of a branch.
  const struct leg optimized = {"the round trip", "round-trip", .blame = BLAME_REVERSE};
  if (request->frontend.optimizes_reverse && !is_spirv(request->source))
    add_own_translation(legs, optimized, &legs->items[LEG_THIRD], request, error);
  else if (request->frontend.translator) // diff does without a control that cannot be made
    add_own_translation(legs, control, legs->items, request, error);
  return true;
}

// The file, and Lockstep's own translation of it.
static bool add_file(struct legs *legs, const struct diff_request *request,
                     const struct source *source, const char *label, struct error *error) {
  const struct leg file = {source->name, label, !is_spirv(source), .is_given = true,
                           .is_compared = true};
  const struct leg translation = {source->name, label, is_spirv(source)};
  return add_given(legs, file, request, source, error) &&
         add_own_translation(legs, translation, &legs->items[legs->count - 1], request, error);
}

// llvm-spirv gives atomic_add work-group scope. Whoever made a translation, its scopes are checked
// against the original's, and not by the race check.
static void allow_narrow_atomics(struct legs *legs, const struct diff_request *request) {
  FOR_EACH_LEG(leg, legs) {
    const bool speaks_for_original = leg->position == LEG_FIRST ||
                                     (leg->position == LEG_SECOND && !request->frontend.translator);
    if (leg->executable.module && leg->is_compared && !speaks_for_original)
      leg->assumptions = ASSUME_LEGACY_ATOMICS;
  }
}

bool legs_translate(struct legs *legs, const struct diff_request *request,
                    struct diff_result *failure, struct error *error) {
  legs->arena = arena_create();
  if (!legs->arena)
    return error_out_of_memory(error);
  const bool made = request->other ? add_file(legs, request, request->source, "first", error) &&
                                         add_file(legs, request, request->other, "second", error)
                                   : make_round_trip(legs, request, failure, error);
  allow_narrow_atomics(legs, request);
  return made;
}

void legs_free(struct legs *legs) {
  for (size_t i = 0; i < MAX_LEGS; i++) {
    executable_free(&legs->items[i].executable);
    text_free(&legs->items[i].storage);
  }
  arena_destroy(legs->arena);
}
