#include "interp/compiler/compiler.h"

#include "interp/compiler/execute.h"
#include "runtime/scheduler/device.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
  MILLISECOND = 1000000,
  // How long a kernel's launches run in all before the cache is asked, and before clang is.
  WORTH_A_LOOK = 2 * MILLISECOND,
  WORTH_COMPILING = 20 * MILLISECOND,
  // clang takes a core from the launch, so a first result waits for it only if it is far off
  // anyway.
  WORTH_COMPILING_AT_FIRST = 250 * MILLISECOND,
  TASKS_BETWEEN_LOOKS = 64, // at the clock
  NARROW_LANES = 4,
};

enum stage { STAGE_COLD, STAGE_NOT_CACHED, STAGE_SETTLED };

// One kernel's code, for one kind of launch.
struct compiled_entry {
  struct tier_compiler *compiler;
  struct region_target target;
  struct compiled_entry *next;
  _Atomic(struct compiled *) compiled; // NULL until it is ready
  _Atomic(enum stage) stage;
  atomic_int_fast64_t time_spent; // by launches that have ended
};

struct tier_compiler {
  _Atomic(struct compiled_entry *) entries; // a list that only grows, and needs no lock
  pid_t process;
  atomic_bool is_cancelled;
  atomic_bool is_busy; // whoever sets it owns the rest, until the thread clears it
  atomic_bool has_thread;
  pthread_t thread;
};

struct tier_compilation {
  struct compiled_entry *entry;
  int64_t started_at;
};

static int64_t nanoseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000 * MILLISECOND + now.tv_nsec;
}

struct tier_compiler *compiler_create(void) {
  struct tier_compiler *compiler = calloc(1, sizeof *compiler);
  if (compiler)
    compiler->process = getpid();
  return compiler;
}

void compiler_destroy(struct tier_compiler *compiler) {
  if (!compiler)
    return;
  compiler->is_cancelled = true;
  if (compiler->has_thread && compiler->process == getpid())
    pthread_join(compiler->thread, NULL);
  for (struct compiled_entry *entry = compiler->entries, *next; entry; entry = next) {
    next = entry->next;
    compiled_destroy(entry->compiled);
    free(entry);
  }
  free(compiler);
}

// Accepts NULL. Of two that are built at once, the first stays.
static void publish(struct compiled_entry *entry, struct compiled *compiled) {
  struct compiled *none = NULL;
  if (!atomic_compare_exchange_strong(&entry->compiled, &none, compiled))
    compiled_destroy(compiled);
}

// A failure only leaves the kernel to the interpreter.
static void *build_in_background(void *context) {
  struct compiled_entry *entry = context;
  struct tier_compiler *compiler = entry->compiler;
  const enum build_mode mode = entry->stage == STAGE_COLD ? BUILD_FROM_CACHE : BUILD_IN_BACKGROUND;
  struct error ignored;
  publish(entry, compiled_build(&entry->target, mode, &compiler->is_cancelled, &ignored));
  entry->stage = mode == BUILD_FROM_CACHE && !entry->compiled ? STAGE_NOT_CACHED : STAGE_SETTLED;
  while (!compiler->has_thread)
    sched_yield(); // until its creator has stored its id
  compiler->is_busy = false;
  return NULL;
}

// Signals are the host's to take.
static void start_thread(struct compiled_entry *entry) {
  struct tier_compiler *compiler = entry->compiler;
  if (compiler->has_thread)
    pthread_join(compiler->thread, NULL);
  compiler->has_thread = false;
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  if (entry->stage != STAGE_SETTLED &&
      pthread_create(&compiler->thread, NULL, build_in_background, entry) == 0) {
    compiler->has_thread = true;
  } else {
    entry->stage = STAGE_SETTLED;
    compiler->is_busy = false;
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool leaves_core_idle(const struct run *run) {
  const uint64_t tasks = range_group_count(&run->launch->range) / run->groups_per_task;
  const unsigned threads = run->launch->settings.threads;
  return (threads && threads < tasks ? threads : tasks) < device_core_count();
}

static void consider(struct compiled_entry *entry, const struct run *run, int64_t time_running) {
  struct tier_compiler *compiler = entry->compiler;
  const enum stage stage = entry->stage;
  const int64_t earlier = entry->time_spent;
  if (stage == STAGE_SETTLED || compiler->is_busy ||
      earlier + time_running < (stage == STAGE_COLD ? WORTH_A_LOOK : WORTH_COMPILING))
    return;
  const bool delays_first_result = stage == STAGE_NOT_CACHED && !earlier &&
                                   time_running < WORTH_COMPILING_AT_FIRST &&
                                   !leaves_core_idle(run);
  if (delays_first_result || compiler->process != getpid() ||
      atomic_exchange(&compiler->is_busy, true))
    return;
  if (entry->stage == stage)
    start_thread(entry);
  else
    compiler->is_busy = false;
}

static uint8_t power_of_two_in(size_t width) {
  return (uint8_t)(1U << __builtin_ctzll(width | CHUNK_LANES));
}

static struct specialization_key key_of(const struct run *run) {
  const size_t width = run->launch->range.local[0];
  if (run->lanes <= NARROW_LANES)
    return (struct specialization_key){.is_lone = run->lanes == 1, .is_narrow = true};
  return (struct specialization_key){.group_width = power_of_two_in(width),
                                     .task_width = power_of_two_in(width * run->groups_per_task)};
}

// Two launches may add the same entry at once, which only wastes one. NULL if memory runs out.
static struct compiled_entry *entry_for(struct tier_compiler *compiler, const struct run *run) {
  const struct region_target target = {run->code, run->variant, key_of(run)};
  for (struct compiled_entry *entry = compiler->entries; entry; entry = entry->next)
    if (entry->target.code == target.code &&
        memcmp(&entry->target.key, &target.key, sizeof target.key) == 0)
      return entry;
  struct compiled_entry *entry = calloc(1, sizeof *entry);
  if (!entry)
    return NULL;
  entry->compiler = compiler;
  entry->target = target;
  while (!atomic_compare_exchange_weak(&compiler->entries, &entry->next, entry))
    continue;
  return entry;
}

// Where something watches the kernel, or the order of its work-items is the point, it is
// interpreted.
static bool is_for_interpreter(const struct run *run) {
  const struct launch *launch = run->launch;
  const struct settings *settings = &launch->settings;
  return settings->interpret || run->variant.instruments || settings->canonical || settings->seed ||
         settings->weak || launch->chooser || launch->pauses;
}

static bool build_now(struct compiled_entry *entry, const struct run *run, struct error *error) {
  if (!entry->compiled)
    publish(entry, compiled_build(&entry->target, BUILD_AT_ONCE, run->launch->cancelled, error));
  if (!entry->compiled)
    return error_prefix(error, "cannot compile kernel %s", run->signature->name);
  entry->stage = STAGE_SETTLED;
  return true;
}

bool compiler_begin_run(struct tier_compiler *compiler, struct run *run, struct error *error) {
  const bool is_forced = run->launch->settings.compile;
  if (is_for_interpreter(run))
    return true;
  if (run->variant.isa == ISA_BASELINE)
    return !is_forced ||
           error_set(error, "cannot compile kernel %s: that needs AVX2", run->signature->name);
  struct compiled_entry *entry = entry_for(compiler, run);
  struct tier_compilation *compilation = ARENA_TRY_NEW(run->arena, struct tier_compilation);
  if (!entry || !compilation)
    return !is_forced || error_out_of_memory(error);
  if (is_forced && !build_now(entry, run, error))
    return false;
  compilation->entry = entry;
  if (entry->stage != STAGE_SETTLED) {
    compilation->started_at = nanoseconds_now();
    consider(entry, run, 0);
  }
  run->compilation = compilation;
  return true;
}

void compiler_end_run(const struct run *run) {
  const struct tier_compilation *compilation = run->compilation;
  if (compilation && compilation->started_at)
    compilation->entry->time_spent += nanoseconds_now() - compilation->started_at;
}

void compiler_resume_task(struct task *task) {
  struct tier_compilation *compilation = task->worker.run->compilation;
  if (!compilation)
    return;
  struct compiled_entry *entry = compilation->entry;
  const struct compiled *compiled = entry->compiled;
  if (compiled) {
    execute_switch(task, compiled);
    return;
  }
  // A task that has had a slice already is a long one.
  const bool is_due = task->steps || task->worker.group.linear_id % TASKS_BETWEEN_LOOKS <
                                         task->worker.run->groups_per_task;
  if (is_due && entry->stage != STAGE_SETTLED)
    consider(entry, task->worker.run, nanoseconds_now() - compilation->started_at);
}
