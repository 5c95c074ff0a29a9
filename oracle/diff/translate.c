#include "oracle/diff/translate.h"

#include "oracle/diff/result.h"
#include "spirv/read.h"
#include "spirv/validate.h"

#include <string.h>

#define LLVM_SPIRV_GENERATOR (6U << 16) // from the SPIR-V registry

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
    leg->module = job_specialize(job, leg->module, error);
  if (leg->module)
    leg->source = (struct source){FORMAT_SPIRV_BINARY, leg->source.name, leg->module->words,
                                  leg->module->word_count * sizeof(uint32_t)};
  return leg->module != NULL;
}

static bool read_signatures(struct legs *legs, struct leg *leg, struct error *error) {
  struct signature *signatures = NULL;
  if (!signatures_from_module(legs->arena, leg->module, &signatures, &leg->signature_count, error))
    return false;
  leg->signatures = signatures;
  for (size_t i = 0; i < leg->signature_count; i++) {
    const char *name = signatures[i].name;
    uint64_t *number = bytes_map_slot(legs->arena, &leg->signature_numbers, name, strlen(name));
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
  leg->module = frontend_load(source, &request->frontend, error);
  return specialize(leg, request->job, error) && read_signatures(legs, leg, error);
}

enum attempt { MADE, NOT_MADE, BAD_INPUT };

// For NOT_MADE, `verdict` says how the translator failed. `error` is filled unless it is MADE.
static enum attempt add_translation(struct legs *legs, struct leg model, struct leg *before,
                                    const struct diff_request *request, enum diff_verdict *verdict,
                                    struct error *error) {
  static const enum diff_verdict verdicts[] = {[FRONTEND_REFUSED] = DIFF_REFUSED,
                                               [FRONTEND_CRASHED] = DIFF_TRANSLATOR_CRASH,
                                               [FRONTEND_HUNG] = DIFF_TRANSLATOR_HANG};
  struct leg *leg = begin_leg(legs, model);
  enum frontend_failure failure;
  if (!frontend_translate(&before->source, &request->frontend, &leg->storage, &failure, error)) {
    *verdict = verdicts[failure];
    return failure == FRONTEND_OK ? BAD_INPUT : NOT_MADE;
  }
  point_at_storage(leg, before->source.name);
  if (leg->is_native) {
    borrow_signatures(leg, before);
    legs->count++;
    return MADE;
  }
  leg->module =
      spirv_read(SPIRV_FORM_BINARY, leg->source.name, leg->source.bytes, leg->source.size, error);
  *verdict = DIFF_INVALID_MODULE;
  if (!leg->module || !spirv_validate(leg->module, error))
    return NOT_MADE;
  if (before->is_given && !specialize(leg, request->job, error))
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
  for (int lines = 0; *message; message++)
    if (*message == '\n' && (++lines == LINES || strncmp(message, plea, strlen(plea)) == 0))
      break;
  *message = '\0';
}

static bool make_round_trip(struct legs *legs, const struct diff_request *request,
                            struct diff_result *failure, struct error *error) {
  const struct leg *models = is_spirv(request->source) ? legs_of_spirv : legs_of_llvm;
  if (!add_given(legs, models[LEG_FIRST], request, request->source, error))
    return false;
  for (size_t i = LEG_SECOND; i <= LEG_THIRD; i++) {
    enum diff_verdict verdict = DIFF_AGREE;
    const enum attempt attempt =
        add_translation(legs, models[i], &legs->items[i - 1], request, &verdict, error);
    if (attempt == BAD_INPUT)
      return false;
    if (attempt == MADE)
      continue;
    if (verdict == DIFF_TRANSLATOR_CRASH)
      keep_first_lines(error->message);
    result_give(failure, verdict, &models[i], "translation", "%s", error->message);
    return true;
  }
  const struct leg control = {"the control", "control", models[LEG_SECOND].is_native,
                              .is_control = true};
  if (request->frontend.translator) // diff does without a control that cannot be made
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

// llvm-spirv gives atomic_add work-group scope, and the race check forgives that in its modules
// alone. Whoever made a translation, its scopes are judged against the original's and not there.
static void forgive_narrow_atomics(struct legs *legs, const struct diff_request *request) {
  FOR_EACH_LEG(leg, legs) {
    const bool speaks_for_original = leg->position == LEG_FIRST ||
                                     (leg->position == LEG_SECOND && !request->frontend.translator);
    if (leg->module && leg->is_compared && !speaks_for_original)
      leg->module->generator = LLVM_SPIRV_GENERATOR;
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
  forgive_narrow_atomics(legs, request);
  return made;
}

void legs_free(struct legs *legs) {
  for (size_t i = 0; i < MAX_LEGS; i++) {
    spirv_module_destroy(legs->items[i].module);
    text_free(&legs->items[i].storage);
  }
  arena_destroy(legs->arena);
}
