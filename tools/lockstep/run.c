// lockstep run: loads a program, runs a job on it, and shows the findings and the results.
#include "tools/lockstep/run.h"

#include "interp/interp.h"
#include "oracle/isolate.h"
#include "oracle/native.h"
#include "runtime/print.h"
#include "runtime/profile.h"
#include "spirv/module.h"
#include "tools/lockstep/meter.h"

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

static bool is_native(const struct run *run) {
  return run->engine && strcmp(run->engine, "native") == 0;
}

static bool wants_profile(const struct cli *cli) {
  return cli->profile || cli->profile_page || cli->instruction_counts;
}

static bool parse(struct run *run) {
  struct cli *cli = run->cli;
  const struct cli_option options[] = {
      {"print", "N|NAME", "put only this argument's numbers on stdout", .list = &run->print_keys},
      {"save", "N|NAME=FILE.npy", "save an argument for NumPy", .list = &run->save_settings},
      {"trace", "X[,Y[,Z]]", "follow this work-item, with its values", .string = &run->traced},
      {"engine", "interp|native", "native runs machine code, unchecked", .string = &run->engine},
  };
  const struct cli_syntax syntax = {
      usage, examples, CLI_LAUNCH | CLI_BUILD | CLI_TRANSLATOR | CLI_SCHEDULE | CLI_CHECKS, options,
      COUNT_OF(options)};
  if (!cli_parse(cli, &syntax))
    return false;
  if (!cli->words.count)
    return error_set(&cli->error, "run needs a file; see `lockstep run --help`");
  if (run->engine && !is_native(run) && strcmp(run->engine, "interp") != 0)
    return error_set(&cli->error, "--engine takes interp or native, not '%s'", run->engine);
  if (is_native(run) &&
      (cli->settings.checks || cli->settings.weak || run->traced || wants_profile(cli)))
    return error_set(&cli->error,
                     "only the interpreter has --check, --weak, --trace and --profile");
  return !run->traced || cli_parse_sizes(cli, "--trace", run->traced, run->trace.global_id);
}

static bool load_interpreted(struct run *run) {
  struct error *error = &run->cli->error;
  run->program = interp_program_create(run->module, run->source.name, error);
  for (size_t i = 0; run->program && i < run->job->launches.count; i++) {
    run->kernels[i] = interp_kernel(run->program, run->job->launches.items[i].kernel_index, error);
    if (!run->kernels[i])
      return false;
  }
  return run->program;
}

static bool compile_native(struct run *run) {
  struct cli *cli = run->cli;
  struct source source = run->source;
  struct text bitcode = {0};
  if (source_is_spirv(&source)) // as specialized
    source = (struct source){FORMAT_SPIRV_BINARY, source.name, run->module->words,
                             run->module->word_count * sizeof(uint32_t)};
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

static bool load_native(struct run *run, const struct signature *signatures) {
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

static bool load(struct run *run) {
  struct cli *cli = run->cli;
  struct job *job = run->job =
      cli_job(cli, cli->words.items[0], cli->words.items + 1, cli->words.count - 1);
  run->module = job ? cli_load(cli, job, &run->contents, &run->source) : NULL;
  if (!run->module)
    return false;
  if (!job->launches.count)
    return error_set(&cli->error,
                     "run needs a launch, such as --global 64; `lockstep inspect %s` "
                     "shows the kernels and their arguments",
                     job->program);
  struct signature *signatures = NULL;
  size_t count = 0;
  if (!signatures_from_module(cli->arena, run->module, &signatures, &count, &cli->error) ||
      !job_bind(job, signatures, count, &cli->error))
    return false;
  fputs(text_string(&job->warnings), stderr);
  run->kernels = ARENA_ARRAY(cli->arena, struct kernel *, job->launches.count);
  if (!run->kernels)
    return error_out_of_memory(&cli->error);
  return is_native(run) ? load_native(run, signatures) : load_interpreted(run);
}

static void write_trace(void *context, const char *text) {
  fputs(text, context);
}

static bool make_model(struct run *run) {
  struct cli *cli = run->cli;
  run->sources = sources_create();
  run->trace.sources = run->sources;
  run->trace.write = write_trace;
  run->trace.context = stderr;
  run->model = (struct launch){
      .settings = cli->settings,
      .findings = findings_create(),
      .prints = print_buffer_create(),
      .profile = wants_profile(cli) ? profile_create() : NULL,
      .trace = run->traced ? &run->trace : NULL,
  };
  return (run->sources && run->model.findings && run->model.prints &&
          (run->model.profile || !wants_profile(cli)) &&
          (run->source.format != FORMAT_OPENCL_C ||
           sources_add(run->sources, run->source.name, run->source.bytes, run->source.size))) ||
         error_out_of_memory(&cli->error);
}

// The device's threads are gone before any file is written, so that no signal finds one of them.
static bool execute(struct run *run) {
  struct cli *cli = run->cli;
  struct device *device = device_create();
  if (!device)
    return error_out_of_memory(&cli->error);
  struct meter meter = {0};
  run->model.groups_done = &meter.groups_done;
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
  return outcome != LAUNCH_FAILED;
}

static void release(struct run *run) {
  text_free(&run->printed);
  profile_destroy(run->model.profile);
  print_buffer_destroy(run->model.prints);
  if (run->model.findings)
    findings_destroy(run->model.findings);
  sources_destroy(run->sources);
  if (run->native)
    run->native->destroy(run->native_program);
  if (run->program)
    interp_program_destroy(run->program);
  spirv_module_destroy(run->module);
  text_free(&run->contents);
  job_destroy(run->job);
}

static enum status run_job(struct run *run) {
  const bool complete =
      load(run) && run_plan_output(run) && make_model(run) && execute(run) && run_write_output(run);
  const enum status status = !complete                             ? STATUS_BAD_INPUT
                             : findings_count(run->model.findings) ? STATUS_FINDINGS
                                                                   : STATUS_CLEAN;
  release(run);
  return status;
}

struct isolated_run {
  struct run *run;
  struct error *error; // shared with the child
};

static int run_in_child(void *context) {
  const struct isolated_run *isolated = context;
  const enum status status = run_job(isolated->run);
  *isolated->error = isolated->run->cli->error;
  return (int)status;
}

static enum status report_crash(struct cli *cli, int signal_number) {
  const char *message = arena_format(
      cli->arena, "the kernel crashed in the native engine (%s); the interpreter can say where",
      strsignal(signal_number));
  fprintf(stderr, "%s: error: invalid-access: %s\n", cli->words.items[0], message);
  const bool printed =
      !cli->json ||
      cli_print_json(cli, json_pack("{sssbs[{ssss}]}", "status", "findings", "finished", false,
                                    "findings", "kind", "invalid-access", "message", message));
  return printed ? STATUS_FINDINGS : STATUS_BAD_INPUT;
}

// Machine code may crash, so it runs in a child.
static enum status run_isolated(struct run *run) {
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
  struct run run = {cli};
  if (!parse(&run))
    return STATUS_BAD_INPUT;
  return is_native(&run) ? run_isolated(&run) : run_job(&run);
}
