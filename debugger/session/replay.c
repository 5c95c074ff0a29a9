#include "debugger/session/replay.h"

#include "debugger/session/fast_forward.h"
#include "interp/machine/code.h"
#include "interp/program.h"
#include "report/suppressions.h"
#include "runtime/library/print.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <time.h>

enum {
  WORK_ITEMS_WORTH_SKIPPING = 1 << 14, // fewer all have probes
  POLL_NANOSECONDS = 50000000,
  NANOSECONDS_PER_SECOND = 1000000000,
};

struct known_finding {
  struct moment first;
  uint64_t last_run; // that has stopped at it
};

struct replay {
  struct arena *arena;
  const struct debuggee *debuggee;
  struct job *original;
  struct kernel **kernels;
  struct fast_kernel *fast_kernels;
  struct fast_forward fast_forward;
  bool program_has_state;
  bool has_skipped_probes, needs_all_probes;
  struct map known_findings; // by hash
  uint64_t run_count;
  struct text key;

  // One run.
  struct probes probes;
  struct launch model;
  pthread_t thread;
  bool has_thread;
  sem_t may_run, has_stopped;
  atomic_bool is_abandoned;
  const struct observer *observer;
  VECTOR(struct probed_group *) groups; // in progress
  struct probed_group *latest;          // NULL while a group without probes runs
  uint64_t launch;
  struct range plain_range; // of the latest launch that has had such a group
  struct replay_event event;
  enum launch_outcome outcome;
  struct error failure;
};

bool moment_equals(const struct moment *left, const struct moment *right) {
  return left->kind == right->kind && left->time == right->time && left->launch == right->launch &&
         left->group == right->group;
}

uint32_t group_find_item(const struct group *group, const size_t global_id[3]) {
  size_t item = 0;
  for (int d = 2; d >= 0; d--) {
    const size_t local_id = global_id[d] - group->first_item[d];
    if (local_id >= group->size[d])
      return PROBE_NO_ITEM;
    item = item * group->size[d] + local_id;
  }
  return (uint32_t)item;
}

void group_global_id(const struct group *group, uint32_t item, size_t global_id[3]) {
  for (int d = 0; d < 3; d++) {
    global_id[d] = group->first_item[d] + item % group->size[d];
    item /= (uint32_t)group->size[d];
  }
}

struct probed_group *replay_find_group(const struct replay *replay, uint64_t launch,
                                       const size_t global_id[3]) {
  VECTOR_FOR_EACH (group, &replay->groups)
    if ((!launch || debuggee_launch_number(probe_launch(*group)) == launch) &&
        group_find_item(probe_group(*group), global_id) != PROBE_NO_ITEM)
      return *group;
  return NULL;
}

// On the job's thread.

static void wait_for(sem_t *semaphore) {
  while (sem_wait(semaphore) != 0 && errno == EINTR)
    continue;
}

static void offer(struct replay *replay, const struct replay_event *event) {
  if (!replay->is_abandoned && replay->observer->stops_at(replay->observer->context, event)) {
    replay->event = *event;
    sem_post(&replay->has_stopped);
    wait_for(&replay->may_run);
  }
  if (replay->is_abandoned && event->group)
    probe_abandon(event->group);
}

static struct replay_event event_in(struct replay *replay, struct probed_group *group,
                                    enum event_kind kind) {
  replay->latest = group;
  replay->launch = debuggee_launch_number(probe_launch(group));
  return (struct replay_event){
      {kind, replay->launch, probe_group(group)->linear_id, probe_time(group)}, group};
}

static void reach_site(void *replay, struct probed_group *group, const struct probe_site *site) {
  struct replay_event event = event_in(replay, group, EVENT_SITE);
  event.site = site;
  offer(replay, &event);
}

static void write_memory(void *replay, struct probed_group *group,
                         const struct probe_write *write) {
  struct replay_event event = event_in(replay, group, EVENT_WRITE);
  event.write = write;
  offer(replay, &event);
}

static void end_group(void *replay, struct probed_group *group) {
  const struct replay_event event = event_in(replay, group, EVENT_GROUP_END);
  offer(replay, &event);
}

static void begin_group(void *context, struct probed_group *group) {
  struct replay *replay = context;
  if (!VECTOR_TRY_PUSH(replay->arena, &replay->groups, group)) {
    error_out_of_memory(&replay->failure);
    probe_abandon(group);
  }
}

static void drop_group(void *context, struct probed_group *group) {
  struct replay *replay = context;
  for (size_t index = 0; index < replay->groups.count; index++)
    if (replay->groups.items[index] == group)
      replay->groups.items[index] = replay->groups.items[--replay->groups.count];
  if (replay->latest == group)
    replay->latest = NULL;
}

static bool wants_probes(void *context, const struct launch *launch, const struct group *group) {
  const struct replay *replay = context;
  return replay->observer->wants_probes(replay->observer->context, launch, group);
}

static void begin_plain(void *context, const struct launch *launch) {
  struct replay *replay = context;
  replay->latest = NULL;
  replay->launch = debuggee_launch_number(launch);
  replay->plain_range = launch->range;
  replay->has_skipped_probes = true;
}

static struct replay_event locate_finding(struct replay *replay, const struct finding *finding) {
  const struct finding_site *site = &finding->sites[0];
  struct replay_event event = {{EVENT_FINDING, replay->launch}, .finding = finding};
  const struct job *job = replay->debuggee->job;
  if (!site->has_work_item || !replay->launch || replay->launch > job->launches.count)
    return event;
  const size_t id[] = {site->global_id[0], site->global_id[1], site->global_id[2]};
  VECTOR_FOR_EACH (group, &replay->groups)
    if (group_find_item(probe_group(*group), id) != PROBE_NO_ITEM && finding->kernel &&
        strcmp(probe_signature(*group)->name, finding->kernel) == 0 &&
        (!event.group || *group == replay->latest))
      event.group = *group;
  if (event.group) {
    event.moment.launch = debuggee_launch_number(probe_launch(event.group));
    event.moment.group = probe_group(event.group)->linear_id;
    return event;
  }
  for (int d = 2; replay->plain_range.dimensions && d >= 0; d--)
    event.moment.group =
        event.moment.group * range_groups_in(&replay->plain_range, (unsigned)d) + site->group_id[d];
  return event;
}

static bool is_suppressed(const struct replay *replay, const struct finding *finding) {
  struct findings *kept = findings_create(), *suppressed = findings_create();
  findings_add(kept, finding);
  if (kept && suppressed)
    suppressions_apply(replay->debuggee->suppressions, kept, suppressed, false);
  const bool is_found = suppressed && findings_count(suppressed) > 0;
  findings_destroy(kept);
  findings_destroy(suppressed);
  return is_found;
}

// A run that leaves groups out takes a repeat for new, so the first moment of each is kept.
static bool is_first_time(struct replay *replay, const struct moment *moment) {
  uint64_t *slot = map_try_slot(replay->arena, &replay->known_findings, moment->time);
  if (slot && !*slot)
    *slot = (uintptr_t)arena_try_copy(replay->arena, &(struct known_finding){*moment},
                                      sizeof(struct known_finding));
  struct known_finding *known = slot ? (struct known_finding *)(uintptr_t)*slot : NULL;
  if (!known)
    return true;
  if (known->last_run == replay->run_count ||
      (replay->fast_forward.first_launch && !moment_equals(&known->first, moment)))
    return false;
  *known = (struct known_finding){*moment, replay->run_count};
  return true;
}

static void hear_finding(void *context, const struct finding *finding) {
  struct replay *replay = context;
  if (replay->is_abandoned || is_suppressed(replay, finding))
    return;
  struct replay_event event = locate_finding(replay, finding);
  finding_write_key(&replay->key, finding);
  event.moment.time = hash_bytes(0, replay->key.data, replay->key.size);
  if (is_first_time(replay, &event.moment))
    offer(replay, &event);
}

static void *run_job(void *context) {
  struct replay *replay = context;
  struct device *device = device_create();
  struct error error;
  error_out_of_memory(&error);
  replay->outcome =
      device ? job_run(replay->debuggee->job, device, replay->kernels, &replay->model, &error)
             : LAUNCH_FAILED;
  device_destroy(device);
  if (replay->outcome == LAUNCH_FAILED)
    replay->failure = error;
  replay->event = (struct replay_event){{EVENT_END}};
  sem_post(&replay->has_stopped);
  return NULL;
}

// On the caller's thread.

// Whether it has no atomic, fence or pipe operation, and keeps no address in memory.
static bool has_independent_groups(const struct kernel *kernel) {
  const struct interp_kernel *own = (const struct interp_kernel *)kernel;
  return !own->plain->communicates && !own->program->state.may_keep_addresses;
}

static bool can_fast_forward(const struct replay *replay, size_t index,
                             const struct kernel *kernel) {
  const struct job *job = replay->debuggee->job;
  const struct settings *settings = &replay->debuggee->settings;
  const struct job_launch *launch = &job->launches.items[index];
  const size_t *global = launch->range.global;
  const bool is_alone =
      !launch->with_previous && (index + 1 == job->launches.count || !launch[1].with_previous);
  VECTOR_FOR_EACH (object, &job->objects)
    if (object->is_shared)
      return false;
  return is_alone && global[0] * global[1] * global[2] >= WORK_ITEMS_WORTH_SKIPPING &&
         !settings->checks && !settings->schedule && !settings->seed && !settings->weak &&
         !replay->program_has_state && !replay->needs_all_probes && has_independent_groups(kernel);
}

static bool load_kernels(struct replay *replay, struct error *error) {
  const struct debuggee *debuggee = replay->debuggee;
  if (replay->program_has_state && replay->run_count &&
      !executable_restart(debuggee->executable, error))
    return false;
  for (size_t index = 0; index < debuggee->job->launches.count; index++) {
    struct kernel *kernel = executable_kernel(
        debuggee->executable, debuggee->job->launches.items[index].kernel_index, error);
    if (!kernel)
      return false;
    replay->fast_kernels[index] = fast_forward_wrap(&replay->fast_forward, kernel);
    replay->kernels[index] =
        can_fast_forward(replay, index, kernel) ? &replay->fast_kernels[index].kernel : kernel;
  }
  return true;
}

static void forget_run(struct replay *replay) {
  findings_destroy(replay->model.findings);
  print_buffer_destroy(replay->model.prints);
  replay->model = (struct launch){0};
}

static bool start_run(struct replay *replay, struct error *error) {
  forget_run(replay);
  replay->model = (struct launch){.settings = replay->debuggee->settings,
                                  .findings = findings_create(),
                                  .prints = print_buffer_create(),
                                  .probes = &replay->probes,
                                  .cancelled = &replay->is_abandoned};
  replay->model.settings.threads = 1;
  replay->model.settings.interpret = true;
  replay->is_abandoned = false;
  replay->fast_forward.has_diverged = false;
  replay->failure.message[0] = 0;
  replay->launch = 0;
  if (!replay->model.findings || !replay->model.prints)
    return error_out_of_memory(error);
  findings_listen(replay->model.findings, hear_finding, replay);
  if (!load_kernels(replay, error))
    return false;
  replay->run_count++;
  sigset_t interruption, before; // which is for the caller's thread
  sigemptyset(&interruption);
  sigaddset(&interruption, SIGINT);
  pthread_sigmask(SIG_BLOCK, &interruption, &before);
  const int cause = pthread_create(&replay->thread, NULL, run_job, replay);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  replay->has_thread = cause == 0;
  return replay->has_thread || error_set(error, "cannot start a thread: %s", strerror(cause));
}

static bool stops_soon(struct replay *replay) {
  struct timespec limit;
  clock_gettime(CLOCK_REALTIME, &limit);
  limit.tv_nsec += POLL_NANOSECONDS;
  limit.tv_sec += limit.tv_nsec / NANOSECONDS_PER_SECOND;
  limit.tv_nsec %= NANOSECONDS_PER_SECOND;
  return sem_timedwait(&replay->has_stopped, &limit) == 0;
}

const struct replay_event *replay_resume(struct replay *replay, const struct observer *observer,
                                         void (*poll)(void *context), void *context,
                                         struct error *error) {
  replay->observer = observer;
  replay->probes.watched_spaces = observer->watched_spaces;
  if (replay->has_thread)
    sem_post(&replay->may_run);
  else if (!start_run(replay, error))
    return NULL;
  while (!stops_soon(replay))
    if (poll)
      poll(context);
  if (replay->event.moment.kind != EVENT_END)
    return &replay->event;
  pthread_join(replay->thread, NULL);
  replay->has_thread = false;
  if (!replay->failure.message[0])
    return &replay->event;
  *error = replay->failure;
  if (replay_has_diverged(replay)) {
    replay->needs_all_probes = true;
    error_set(
        error,
        "the run did not repeat itself, so it is back before its start. The kernel may have a "
        "data race or read unset memory; `--check all` would say. A new `run` is slower, but "
        "repeats exactly");
  }
  return NULL;
}

bool replay_has_skipped_probes(const struct replay *replay) {
  return replay->has_skipped_probes;
}

bool replay_has_diverged(const struct replay *replay) {
  return replay->fast_forward.has_diverged;
}

void replay_forget(struct replay *replay) {
  fast_forward_forget(&replay->fast_forward);
  replay->has_skipped_probes = false;
}

static void abandon_run(struct replay *replay) {
  if (!replay->has_thread)
    return;
  replay->is_abandoned = true;
  sem_post(&replay->may_run);
  wait_for(&replay->has_stopped);
  pthread_join(replay->thread, NULL);
  replay->has_thread = false;
}

// Objects stay where they are, so that an address in one means the same in each run.
void replay_rewind(struct replay *replay, const struct moment *first) {
  abandon_run(replay);
  replay->fast_forward.first_launch = first ? first->launch : 0;
  replay->fast_forward.first_group = first ? first->group : 0;
  for (size_t index = 0; replay->run_count && index < replay->original->objects.count; index++) {
    const struct job_object *original = &replay->original->objects.items[index];
    struct job_object *object = &replay->debuggee->job->objects.items[index];
    object->size = original->size;
    if (original->data && !original->parent)
      memcpy(object->data, original->data, original->size);
  }
}

static bool has_state(const struct executable *executable) {
  return executable_variable_bytes(executable) || executable_lifetime(executable) ||
         spirv_has_capability(executable->module, SpvCapabilityPipeStorage);
}

struct replay *replay_create(const struct debuggee *debuggee, struct error *error) {
  struct replay *replay = ARENA_CREATE_OWNER(struct replay);
  if (!replay) {
    error_out_of_memory(error);
    return NULL;
  }
  const size_t count = debuggee->job->launches.count;
  replay->debuggee = debuggee;
  replay->program_has_state = has_state(debuggee->executable);
  replay->fast_forward = (struct fast_forward){replay, wants_probes, begin_plain};
  replay->probes =
      (struct probes){replay, begin_group, end_group, drop_group, reach_site, write_memory};
  sem_init(&replay->may_run, false, 0);
  sem_init(&replay->has_stopped, false, 0);
  replay->kernels = ARENA_TRY_ARRAY(replay->arena, struct kernel *, count);
  replay->fast_kernels = ARENA_TRY_ARRAY(replay->arena, struct fast_kernel, count);
  if (replay->kernels && replay->fast_kernels)
    replay->original = job_copy(debuggee->job, error);
  else
    error_out_of_memory(error);
  if (replay->original)
    return replay;
  replay_destroy(replay);
  return NULL;
}

void replay_destroy(struct replay *replay) {
  if (!replay)
    return;
  abandon_run(replay);
  forget_run(replay);
  fast_forward_forget(&replay->fast_forward);
  job_destroy(replay->original);
  text_free(&replay->key);
  sem_destroy(&replay->may_run);
  sem_destroy(&replay->has_stopped);
  arena_destroy(replay->arena);
}

void replay_take_prints(struct replay *replay, struct text *text) {
  if (replay->model.prints)
    print_buffer_take(replay->model.prints, text);
}

bool replay_has_finished(const struct replay *replay) {
  return replay->outcome == LAUNCH_FINISHED;
}

bool replay_has_found_any(const struct replay *replay) {
  return replay->known_findings.count > 0;
}

struct findings *replay_findings(const struct replay *replay) {
  return replay->model.findings;
}
