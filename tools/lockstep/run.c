// lockstep run: loads a program, runs a job on it, and shows the findings and the results.
#include "tools/lockstep/run.h"

#include "base/printable.h"
#include "debugger/trace.h"
#include "oracle/isolate.h"
#include "oracle/native.h"
#include "report/profile.h"
#include "report/suppressions.h"
#include "runtime/library/print.h"
#include "spirv/module.h"
#include "tools/lockstep/interrupt.h"
#include "tools/lockstep/meter.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

static const char usage[] =
    "usage: lockstep run FILE [--kernel NAME] --global X[,Y[,Z]] [OPTION...] ARG...\n"
    "       lockstep run LAUNCH.json|LAUNCH.sim [OPTION...]\n"
    "\n"
    "Runs a kernel from a .cl, .ll, .bc, .spv, .spvasm or .spt file, reports what it does\n"
    "wrong, and shows what it wrote. Give one ARG for each of its parameters:\n"
    "\n"
    "  i32=5  f32x4=1,2,3,4       a value: i8..i64, u8..u64, f16, f32, f64, or a vector\n"
    "  u32:64                     a buffer of 64 zeros; add =iota, =random, =7, =1,2,3,\n"
    "                             =undefined or =data.npy for other contents\n"
    "  data.npy                   a buffer from NumPy, never written back\n"
    "  local:1024                 1024 bytes of local memory\n"
    "  pipe:u32:16                an empty pipe of 16 packets; =iota and the like fill it\n"
    "  image:rgba:f32:16x8        an image, with contents as for a buffer\n"
    "  sampler:linear,clamp       a sampler\n"
    "  struct:i32=1/f32=2.5       a struct, member by member\n"
    "  null  same:0               a null pointer; argument 0 again\n";

static const char examples[] =
    "examples:\n"
    "  lockstep run scale.cl --global 8 f32:8=iota f32=2\n"
    "  lockstep run sum.cl --global 1024 --local 256 in.npy u32:4 local:1024 --save 1=out.npy\n"
    "  lockstep run blur.spv --kernel blur --global 64,64 f32:4096=random f32:4096 --check all\n"
    "  lockstep run pipeline.json --print result\n"
    "\n"
    "exit status: 0 clean, 1 findings, 2 bad usage or input\n";

static bool is_native(const struct run_command *run) {
  return run->engine && strcmp(run->engine, "native") == 0;
}

static bool parse_trace(struct run_command *run) {
  struct cli *cli = run->cli;
  struct trace *trace = &run->trace;
  if (!run->traced && (run->traced_lines || run->traces_instructions))
    return error_set(&cli->error, "--trace-lines and --trace-instructions need --trace");
  if (!run->traced)
    return true;
  cli->frontend.describes_variables |= !run->traces_instructions;
  if (run->traced_lines) {
    char *last = arena_try_string(cli->arena, run->traced_lines);
    const char *first = strsep(&last, "-");
    if (!first || !scalar_parse(SCALAR_U32, first, &trace->first_line, &cli->error) ||
        !scalar_parse(SCALAR_U32, last ? last : first, &trace->last_line, &cli->error) ||
        !trace->first_line || trace->first_line > trace->last_line)
      return error_set(&cli->error,
                       "--trace-lines takes a line or a range, such as 12-20, not '%s'",
                       run->traced_lines);
  }
  return cli_parse_sizes(cli, "--trace", run->traced, trace->global_id);
}

static bool parse(struct run_command *run) {
  struct cli *cli = run->cli;
  const struct cli_option options[] = {
      {"print", "N|NAME", "put only this argument's numbers on stdout", .list = &run->print_keys},
      {"save", "N|NAME=FILE.npy", "save an argument for NumPy", .list = &run->save_settings},
      {"trace", "X[,Y[,Z]]", "follow this work-item, with what it writes", .string = &run->traced},
      {"trace-lines", "FIRST[-LAST]", "only on these source lines", .string = &run->traced_lines},
      {"trace-instructions", NULL, "show each SPIR-V instruction, and not variables",
       .flag = &run->traces_instructions},
      {"interactive", NULL, "start in the debugger, at the first line",
       .flag = &run->is_interactive, .letter = 'i'},
      {"engine", "interp|native", "native runs LLVM IR, and takes no --check",
       .string = &run->engine},
  };
  const struct cli_syntax syntax = {
      usage,   examples,          CLI_LAUNCH | CLI_BUILD | CLI_TRANSLATOR,
      options, COUNT_OF(options), FOR_RUN};
  if (!cli_parse(cli, &syntax))
    return false;
  if (!cli->words.count)
    return error_set(&cli->error, "run needs a file; see `lockstep run --help`");
  if (run->engine && !is_native(run) && strcmp(run->engine, "interp") != 0)
    return error_set(&cli->error, "--engine takes interp or native, not '%s'", run->engine);
  if (is_native(run) &&
      (cli->options.settings.checks || cli->options.settings.weak || run->traced ||
       run->is_interactive || run_options_want_profile(&cli->options)))
    return error_set(&cli->error,
                     "only the interpreter has --check, --weak, --trace, -i and --profile");
  return parse_trace(run) && (!run->is_interactive || run_suits_debugger(run));
}

bool run_find_kernels(struct run_command *run) {
  struct error *error = &run->cli->error;
  for (size_t i = 0; i < run->job->launches.count; i++) {
    const size_t index = run->job->launches.items[i].kernel_index;
    run->kernels[i] = executable_kernel(&run->executable, index, error);
    if (!run->kernels[i])
      return false;
  }
  return true;
}

static bool compile_native(struct run_command *run) {
  struct cli *cli = run->cli;
  struct source source = run->source;
  struct text bitcode = {0};
  if (source_is_spirv(&source)) // as specialized
    source = (struct source){FORMAT_SPIRV_BINARY, source.name, run->executable.module->words,
                             run->executable.module->word_count * sizeof(uint32_t)};
  run->native = frontend_link(&source, 1, &cli->frontend, &bitcode, &cli->error)
                    ? native_load(&cli->error)
                    : NULL;
  source = (struct source){FORMAT_LLVM_BITCODE, source.name, bitcode.data, bitcode.size};
  if (run->native)
    run->native_program =
        run->native->create(&source, (struct native_options){.job = run->job}, &cli->error);
  text_free(&bitcode);
  return run->native_program;
}

static bool load_native(struct run_command *run, const struct signature *signatures) {
  if (!compile_native(run))
    return false;
  for (size_t i = 0; i < run->job->launches.count; i++) {
    const struct signature *signature = &signatures[run->job->launches.items[i].kernel_index];
    run->kernels[i] = run->native->kernel(run->native_program, signature, &run->cli->error);
    if (!run->kernels[i])
      return false;
  }
  return true;
}

static bool load(struct run_command *run) {
  struct cli *cli = run->cli;
  struct job *job = run->job =
      cli_job(cli, cli->words.items[0], cli->words.items + 1, cli->words.count - 1);
  if (!job || !cli_load(cli, job, &run->contents, &run->source, &run->executable))
    return false;
  if (!job->launches.count)
    return error_set(&cli->error,
                     "%s needs a launch, such as --global 64; `lockstep inspect %s` "
                     "shows the kernels and their arguments",
                     cli->argv[0], job->program);
  const struct signature *signatures = run->executable.signatures;
  if (!job_bind(job, signatures, run->executable.kernel_count, &cli->error))
    return false;
  printable_report("%s", text_string(&job->warnings));
  run->kernels = ARENA_TRY_ARRAY(cli->arena, struct kernel *, job->launches.count);
  if (!run->kernels)
    return error_out_of_memory(&cli->error);
  if (is_native(run))
    return load_native(run, signatures);
  return executable_start(&run->executable, &cli->error) && run_find_kernels(run);
}

static void write_trace(void *context, const char *text) {
  fputs(text, context);
}

static bool make_model(struct run_command *run) {
  struct cli *cli = run->cli;
  run->sources = sources_create();
  run->suppressed = findings_create();
  run->trace.sources = run->sources;
  run->trace.write = write_trace;
  run->trace.context = stderr;
  run->model = (struct launch){
      .settings = cli->options.settings,
      .findings = findings_create(),
      .positions = findings_create(),
      .prints = print_buffer_create(),
      .profile = run_options_want_profile(&cli->options) ? profile_create() : NULL,
      .trace = run->traced ? &run->trace : NULL,
  };
  if (run->sources && !job_load_sources(run->job, run->sources, &cli->error))
    return false;
  return (run->sources && run->suppressed && run->model.findings && run->model.positions &&
          run->model.prints && (run->model.profile || !run_options_want_profile(&cli->options)) &&
          (run->source.format != FORMAT_OPENCL_C ||
           sources_add(run->sources, run->source.name, run->source.bytes, run->source.size))) ||
         error_out_of_memory(&cli->error);
}

// A module without source variables has only its instructions to show.
static bool trace_source(struct run_command *run) {
  if (!run->traced || run->traces_instructions)
    return true;
  const struct debuggee debuggee = run_debuggee(run);
  run->source_trace = source_trace_create(&debuggee, &run->trace, &run->cli->error);
  if (!run->source_trace)
    return false;
  run->model.probes = source_trace_probes(run->source_trace);
  return true;
}

bool run_load(struct run_command *run) {
  return load(run) && run_plan_output(run) && make_model(run) && trace_source(run);
}

static void end_if_interrupted(struct run_command *run) {
  if (*run->model.cancelled)
    run_write_interruption(run);
  interrupt_release();
  if (*run->model.cancelled)
    raise(SIGINT);
}

// The device's threads are gone before any file is written, so that no signal finds one of them.
static bool execute(struct run_command *run) {
  struct cli *cli = run->cli;
  struct device *device = device_create();
  if (!device)
    return error_out_of_memory(&cli->error);
  struct meter meter = {0};
  run->model.groups_done = &meter.groups_done;
  if (!is_native(run)) // machine code may never look at the flag
    run->model.cancelled = interrupt_catch();
  meter_start(&meter, run->job, run->kernels);
  const enum launch_outcome outcome =
      job_run(run->job, device, run->kernels, &run->model, &cli->error);
  meter_stop(&meter);
  run->model.groups_done = NULL;
  device_destroy(device);
  run->finished = outcome == LAUNCH_FINISHED;
  if (!print_buffer_take(run->model.prints, &run->printed))
    fprintf(stderr, "warning: printf wrote more than %d bytes, and the rest is lost\n",
            PRINT_BUFFER_LIMIT);
  suppressions_apply(run->suppressions, run->model.findings, run->suppressed, !run->finished);
  if (run->model.cancelled)
    end_if_interrupted(run);
  return outcome != LAUNCH_FAILED;
}

void run_release(struct run_command *run) {
  source_trace_destroy(run->source_trace);
  text_free(&run->printed);
  profile_destroy(run->model.profile);
  print_buffer_destroy(run->model.prints);
  if (run->model.findings)
    findings_destroy(run->model.findings);
  findings_destroy(run->model.positions);
  findings_destroy(run->suppressed);
  suppressions_destroy(run->suppressions);
  sources_destroy(run->sources);
  if (run->native)
    run->native->destroy(run->native_program);
  executable_free(&run->executable);
  text_free(&run->contents);
  job_destroy(run->job);
}

static enum status run_job(struct run_command *run) {
  const bool complete = run_load(run) &&
                        (run->is_interactive ? run_interactively(run) : execute(run)) &&
                        run_write_output(run);
  run->has_found_any |= complete && findings_count(run->model.findings);
  const enum status status = !complete            ? STATUS_BAD_INPUT
                             : run->has_found_any ? STATUS_FINDINGS
                                                  : STATUS_CLEAN;
  run_release(run);
  return status;
}

struct isolated_run {
  struct run_command *run;
  struct error *error; // shared with the child
};

static int run_in_child(void *context) {
  const struct isolated_run *isolated = context;
  const enum status status = run_job(isolated->run);
  *isolated->error = isolated->run->cli->error;
  return (int)status;
}

static enum status report_crash(struct cli *cli, int signal_number) {
  char message[ERROR_MESSAGE_CAPACITY];
  snprintf(message, sizeof message,
           "the kernel crashed in the native engine (%s); the interpreter can say where",
           strsignal(signal_number));
  printable_report("%s: error: invalid-access: %s\n", cli->words.items[0], message);
  const bool printed =
      !cli->json ||
      cli_print_json(cli, json_pack("{sssbs[{ssss}]}", "status", "findings", "finished", false,
                                    "findings", "kind", "invalid-access", "message", message));
  return printed ? STATUS_FINDINGS : STATUS_BAD_INPUT;
}

// Machine code may crash, so it runs in a child.
static enum status run_isolated(struct run_command *run) {
  struct cli *cli = run->cli;
  struct isolated_run isolated = {run, isolate_share(sizeof(struct error))};
  struct isolate_result result = {PROCESS_EXITED, STATUS_BAD_INPUT};
  if (!isolated.error) {
    error_out_of_memory(&cli->error);
    return STATUS_BAD_INPUT;
  }
  if (isolate_run(&(struct isolate_request){run_in_child, &isolated}, &result, &cli->error))
    cli->error = *isolated.error;
  isolate_unshare(isolated.error, sizeof(struct error));
  return result.ending == PROCESS_EXITED ? (enum status)result.code
                                         : report_crash(cli, result.code);
}

enum status run_command(struct cli *cli) {
  struct run_command run = {cli};
  if (!parse(&run))
    return STATUS_BAD_INPUT;
  return is_native(&run) ? run_isolated(&run) : run_job(&run);
}
