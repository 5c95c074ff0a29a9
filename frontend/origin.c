#include "frontend/origin.h"

#include "spirv/origin.h"

#include <string.h>

void origin_add_clang_flags(struct arena *arena, bool optimizes, struct words *command) {
  WORDS_ADD(arena, command, "-record-command-line",
            spirv_origin_mark(optimizes ? SPIRV_ORIGIN_OPTIMIZED : SPIRV_ORIGIN_UNOPTIMIZED));
}

// Bitcode keeps the strings of its metadata as plain bytes, so finding one needs no LLVM.
static bool has_mark(const struct source *llvm, enum spirv_origin origin) {
  const char *mark = spirv_origin_mark(origin);
  return llvm->size && memmem(llvm->bytes, llvm->size, mark, strlen(mark));
}

static enum spirv_origin origin_of(const struct source *llvm) {
  const bool is_optimized = has_mark(llvm, SPIRV_ORIGIN_OPTIMIZED);
  if (is_optimized == has_mark(llvm, SPIRV_ORIGIN_UNOPTIMIZED) ||
      has_mark(llvm, SPIRV_ORIGIN_FOREIGN))
    return SPIRV_ORIGIN_FOREIGN;
  return is_optimized ? SPIRV_ORIGIN_OPTIMIZED : SPIRV_ORIGIN_UNOPTIMIZED;
}

struct source origin_mark_for_link(struct arena *arena, const struct source *modules,
                                   size_t count) {
  size_t foreign = 0;
  for (size_t i = 0; i < count; i++)
    foreign += origin_of(&modules[i]) == SPIRV_ORIGIN_FOREIGN;
  if (foreign == 0 || foreign == count)
    return (struct source){0};
  const char *text = arena_format(arena, "!llvm.commandline = !{!0}\n!0 = !{!\"%s\"}\n",
                                  spirv_origin_mark(SPIRV_ORIGIN_FOREIGN));
  return (struct source){FORMAT_LLVM_TEXT, "origin.ll", text, strlen(text)};
}

struct source origin_pass_on(const struct build *build, const struct source *llvm,
                             struct source spirv) {
  const enum spirv_origin origin = origin_of(llvm);
  if (origin == SPIRV_ORIGIN_FOREIGN)
    return spirv;
  text_clear(build->scratch);
  spirv_origin_record(spirv.bytes, spirv.size, origin, build->scratch);
  if (build->scratch->failed)
    arena_fail(build->arena, "out of memory");
  spirv.size = build->scratch->size;
  spirv.bytes = arena_copy(build->arena, build->scratch->data, spirv.size);
  return spirv;
}
