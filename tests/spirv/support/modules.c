#include "tests/spirv/support/modules.h"

#include "base/vector.h"
#include "tests/support/unit.h"

#include <spirv/unified1/OpenCL.std.h>
#include <string.h>

struct spirv_module *assembled(const char *assembly) {
  struct error error;
  struct spirv_module *module =
      spirv_read(SPIRV_FORM_ASSEMBLY, "test", assembly, strlen(assembly), &error);
  if (!module)
    fail_msg("%s", error.message);
  return module;
}

void assert_refused(enum spirv_form form, const char *source, const char *cause) {
  struct error error;
  assert_null(spirv_read(form, "test", source, strlen(source), &error));
  if (!strstr(error.message, cause))
    fail_msg("expected '%s' in '%s'", cause, error.message);
}

struct job {
  struct arena *arena;
  const struct spirv_target *target;
  void (*build)(struct spirv_builder *, void *);
  void *context;
  struct text binary;
};

static void run_job(void *context) {
  struct job *job = context;
  struct spirv_builder *builder = spirv_builder_create(job->arena, job->target);
  spirv_emit(builder, SpvOpMemoryModel, 0,
             SPIRV_WORDS(SpvAddressingModelPhysical64, SpvMemoryModelOpenCL));
  spirv_require_capability(builder, SpvCapabilityLinkage);
  job->build(builder, job->context);
  spirv_builder_finish(builder, &job->binary);
}

struct spirv_module *built(const struct spirv_target *target,
                           void (*build)(struct spirv_builder *, void *), void *context,
                           struct error *error) {
  struct job job = {arena_create(), target, build, context};
  const bool is_built = arena_guard(job.arena, run_job, &job, error);
  arena_destroy(job.arena);
  return is_built ? spirv_adopt("test", &job.binary, error) : NULL;
}

static void name_randomly(struct spirv_builder *builder, struct random *random, spirv_id id) {
  static const char *const pieces[] = {"a", "\"", "\\", "\n", " ", ";", "\xc3\xa9", "\r\n", "7"};
  struct text name = {0};
  for (uint64_t count = random_below(random, 8); count; count--)
    text_append_string(&name, pieces[random_below(random, COUNT_OF(pieces))]);
  spirv_add_name(builder, id, text_string(&name), name.size);
  text_free(&name);
}

static void add_switch(struct spirv_builder *builder, struct random *random, spirv_id selector,
                       uint32_t bits) {
  const spirv_id next = spirv_new_id(builder);
  const size_t mark = spirv_mark(builder);
  spirv_push_words(builder, SPIRV_WORDS(selector, next));
  for (uint32_t value = random_below(random, 4); value; value--) {
    spirv_push(builder, value);
    if (bits == 64)
      spirv_push(builder, (uint32_t)random_next(random));
    spirv_push(builder, next);
  }
  spirv_put_pushed(builder, SpvOpSwitch, 0, 0, mark);
  spirv_put(builder, SpvOpLabel, 0, next, SPIRV_NO_WORDS);
}

static void add_step(struct spirv_builder *builder, struct random *random) {
  const uint32_t bits = 8U << random_below(random, 4);
  const spirv_id type = spirv_type_int(builder, bits);
  const spirv_id constant = spirv_constant(builder, type, random_next(random));
  const spirv_id variable =
      spirv_emit(builder, SpvOpVariable, spirv_type_pointer(builder, SpvStorageClassFunction, type),
                 SPIRV_WORDS(SpvStorageClassFunction));
  spirv_decorate(builder, variable, SPIRV_WORDS(SpvDecorationAlignment, bits / 8));
  spirv_emit(builder, SpvOpStore, 0,
             SPIRV_WORDS(variable, constant, SpvMemoryAccessAlignedMask, bits / 8));
  const spirv_id loaded = spirv_emit(builder, SpvOpLoad, type, SPIRV_WORDS(variable));
  const spirv_id set = spirv_import(builder, SPIRV_SET_OPENCL);
  const spirv_id larger =
      spirv_emit(builder, SpvOpExtInst, type, SPIRV_WORDS(set, OpenCLstd_UMax, loaded, constant));
  name_randomly(builder, random, larger);
  if (random_below(random, 2))
    add_switch(builder, random, larger, bits);
}

static void add_function(struct spirv_builder *builder, struct random *random, char letter) {
  const spirv_id nothing = spirv_type_void(builder);
  const spirv_id type = spirv_intern(builder, SpvOpTypeFunction, 0, SPIRV_WORDS(nothing));
  const spirv_id function = spirv_emit(builder, SpvOpFunction, nothing, SPIRV_WORDS(0, type));
  const bool has_body = random_below(random, 4);
  spirv_decorate(builder, function,
                 SPIRV_WORDS(SpvDecorationLinkageAttributes, letter,
                             has_body ? SpvLinkageTypeExport : SpvLinkageTypeImport));
  if (has_body) {
    spirv_emit(builder, SpvOpLabel, 0, SPIRV_NO_WORDS);
    for (uint64_t steps = random_below(random, 6); steps; steps--)
      add_step(builder, random);
    spirv_emit(builder, SpvOpReturn, 0, SPIRV_NO_WORDS);
  }
  spirv_emit(builder, SpvOpFunctionEnd, 0, SPIRV_NO_WORDS);
}

static void build_randomly(struct spirv_builder *builder, void *context) {
  struct random *random = context;
  spirv_require_version(builder, SPIRV_VERSION(1, random_below(random, 7)));
  spirv_id type = spirv_type_vector(builder, spirv_type_float(builder, 64), 3);
  for (uint64_t depth = random_below(random, 4); depth; depth--) {
    const spirv_id length = spirv_constant_u32(builder, 1 + random_below(random, 9));
    const spirv_id array = spirv_intern(builder, SpvOpTypeArray, 0, SPIRV_WORDS(type, length));
    type = spirv_emit(builder, SpvOpTypeStruct, 0, SPIRV_WORDS(array, type));
  }
  for (uint64_t index = random_below(random, 5); index; index--)
    add_function(builder, random, (char)('a' + index));
}

struct spirv_module *random_module(struct random *random) {
  struct error error;
  struct spirv_module *module =
      built(&(struct spirv_target){SPIRV_VERSION_LATEST}, build_randomly, random, &error);
  if (!module)
    fail_msg("%s", error.message);
  return module;
}
