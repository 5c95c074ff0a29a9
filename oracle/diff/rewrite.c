#include "oracle/diff/rewrite.h"

#include "base/file.h"
#include "frontend/origin.h"

struct diff_rewriting {
  const struct diff_request *request;
  struct tool tool;
  struct text *output;
  struct build build;
};

static void translate(void *context) {
  struct diff_rewriting *rewriting = context;
  const struct build *build = &rewriting->build;
  struct tool *tool = &rewriting->tool;
  struct error error;
  if (!file_own_path("bin/lockstep-spirv", build->scratch, &error))
    arena_fail(build->arena, "%s", error.message);
  tool->role = "the translator";
  tool->cacheable = true;
  WORDS_ADD(build->arena, &tool->command, arena_string(build->arena, build->scratch->data), "-",
            "-o", "-", "--spirv-ext=-all", "--spirv-max-version=1.2",
            "--preserve-ocl-kernel-arg-type-metadata-through-string");
  const struct source output =
      origin_pass_on(build, &tool->input, tool_run(build, tool, FORMAT_SPIRV_BINARY));
  text_append(rewriting->output, output.bytes, output.size);
}

static void optimize(void *context) {
  struct diff_rewriting *rewriting = context;
  struct tool *tool = &rewriting->tool;
  const bool is_spirv = source_is_spirv(&tool->input);
  const char *llvm_input = tool->input.format == FORMAT_LLVM_TEXT ? "input.ll" : "input.bc";
  tool->role = "the optimiser";
  tool->input_file = is_spirv ? "input.spv" : llvm_input;
  tool->output_file = is_spirv ? "output.spv" : "output.bc";
  words_add_all(rewriting->build.arena, &tool->command, rewriting->request->subject.optimizer);
  const struct source output = tool_run(&rewriting->build, tool, tool->input.format);
  text_append(rewriting->output, output.bytes, output.size);
}

static bool rewrite(void (*work)(void *), struct diff_rewriting rewriting, struct error *error) {
  struct text scratch = {0};
  struct source *input = &rewriting.tool.input;
  const size_t mark = text_byte_order_mark(input->bytes, input->size);
  input->bytes = (const char *)input->bytes + mark;
  input->size -= mark;
  *rewriting.tool.failure = FRONTEND_OK;
  rewriting.build = (struct build){arena_create(), &rewriting.request->frontend, &scratch};
  if (!rewriting.build.arena)
    return error_out_of_memory(error);
  const bool is_done = arena_guard(rewriting.build.arena, work, &rewriting, error);
  arena_destroy(rewriting.build.arena);
  text_free(&scratch);
  return is_done && (!rewriting.output->failed || error_out_of_memory(error));
}

bool rewrite_to_portable_spirv(const struct diff_request *request, const struct source *input,
                               struct text *output, enum frontend_failure *failure,
                               struct error *error) {
  return rewrite(translate,
                 (struct diff_rewriting){request, {.input = *input, .failure = failure}, output},
                 error);
}

bool rewrite_with_optimizer(const struct diff_request *request, const struct source *input,
                            struct text *output, enum frontend_failure *failure,
                            struct error *error) {
  return rewrite(optimize,
                 (struct diff_rewriting){request, {.input = *input, .failure = failure}, output},
                 error);
}
