// Turns a race into a finding that shows both accesses and says what is missing between them.
#include "interp/instruments/race/races.h"

#include <inttypes.h>
#include <string.h>

struct explanation {
  struct arena *arena;
  const struct race_access *access;
  const struct group_order *group;
  enum domain domain;
  stamp earlier;
  struct finding *finding;
};

static const char *const fence_flags[] = {"CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE",
                                          "CLK_IMAGE_MEM_FENCE"};

// By enum sync_memory.
static const char *const memory_names[] = {"no memory",
                                           "local memory only",
                                           "global memory only",
                                           "local and global memory only",
                                           "images only",
                                           "local memory and images only",
                                           "global memory and images only",
                                           "all memory"};

static const struct {
  const char *name, *constant;
} scopes[] = {
    [SCOPE_WORK_ITEM] = {"work-item", "memory_scope_work_item"},
    [SCOPE_SUB_GROUP] = {"sub-group", "memory_scope_sub_group"},
    [SCOPE_WORK_GROUP] = {"work-group", "memory_scope_work_group"},
    [SCOPE_DEVICE] = {"device", "memory_scope_device"},
};

static const char *access_name(stamp access) {
  static const char *const names[][2] = {
      [KIND_PLAIN] = {"read", "write"},
      [KIND_ASYNC_COPY] = {"async copy's read", "async copy's write"},
      [KIND_ATOMIC] = {"atomic read", "atomic write"},
  };
  return names[stamp_is_atomic(access) ? KIND_ATOMIC : stamp_kind(access)]
              [(access & STAMP_WRITE) != 0];
}

static struct finding_site site_of(const struct race_run *races, uint64_t group_id, stamp access,
                                   const char *message) {
  const struct range *range = &races->run->launch->range;
  const struct group group = range_group(range, group_id);
  return range_site(range, range_work_item(range, &group, stamp_item(access)),
                    races->sites.items[stamp_site(access)], message);
}

// Version 1 has barrier, mem_fence and relaxed atomics, but no scopes or orders to advise.
static bool is_version_1(const struct explanation *explanation) {
  const struct spirv_module *module = explanation->access->worker->run->run->program->module;
  return module->source_language == SpvSourceLanguageOpenCL_C && module->source_version < 200000;
}

// SYCL names a kernel by the symbol of a type's name.
static bool is_sycl(const struct explanation *explanation) {
  return strncmp(explanation->finding->kernel, "_ZTS", strlen("_ZTS")) == 0;
}

static const char *barrier_call(const struct explanation *explanation) {
  return is_sycl(explanation) ? "sycl::group_barrier"
                              : arena_try_format(explanation->arena, "barrier(%s)",
                                                 fence_flags[explanation->domain]);
}

static bool is_in_retry_loop(const struct explanation *explanation, const struct place *place) {
  return race_is_in_retry_loop(explanation->access->worker->run, place);
}

static const char between_groups_in_version_1[] =
    "they are in different work-groups, which nothing orders in OpenCL C 1.x: make every access to "
    "it an atomic, or use two launches";

// Races that would all go if this advice were followed at this place have one cause.
static void set_cause(struct finding *finding, const struct place *place) {
  if (finding->advice)
    finding->cause = place_hash(hash_bytes(0, finding->advice, strlen(finding->advice)), place);
}

// The same for advice that is about the whole object.
static void set_cause_in_object(struct finding *finding, const struct place *place) {
  set_cause(finding, place ? place : &(struct place){""});
  if (finding->object)
    finding->cause = hash_bytes(finding->cause, finding->object, strlen(finding->object));
}

// Each of the following returns whether it found the cause.

static bool conclude(const struct explanation *explanation, const struct sync_point *point,
                     const char *note, const char *advice) {
  struct finding *finding = explanation->finding;
  if (point && note)
    finding->sites[finding->site_count++] = (struct finding_site){*point->place, note};
  finding->advice = advice;
  if (point && note)
    set_cause(finding, point->place);
  return true;
}

static bool blame_copy(const struct explanation *explanation, enum sync_scope distance) {
  return distance != SCOPE_DEVICE && stamp_kind(explanation->earlier) == KIND_ASYNC_COPY &&
         conclude(explanation, NULL, NULL,
                  "the copy may still be under way: call wait_group_events on its event first");
}

static bool blame_atomic_scopes(const struct explanation *explanation, enum sync_scope distance) {
  const stamp ours = explanation->access->stamp, theirs = explanation->earlier;
  if (!stamp_is_atomic(ours) || !stamp_is_atomic(theirs))
    return false;
  const enum sync_scope scope =
      stamp_scope(ours) < stamp_scope(theirs) ? stamp_scope(ours) : stamp_scope(theirs);
  return conclude(
      explanation, NULL, NULL,
      arena_try_format(explanation->arena,
                       "an atomic with %s scope is not atomic for another %s: give both %s",
                       scopes[scope].name, scopes[scope].name, scopes[distance].constant));
}

static bool blame_barrier(const struct explanation *explanation, const struct team_order *team) {
  const struct sync_point *barrier = &team->last_barrier;
  struct arena *arena = explanation->arena;
  if (!barrier->place || team->last_barrier_time <= stamp_time(explanation->earlier))
    return false;
  if (!(barrier->memory >> explanation->domain & 1))
    return conclude(
        explanation, barrier,
        arena_try_format(arena, "this barrier orders %s", memory_names[barrier->memory]),
        arena_try_format(arena, "add %s to its flags", fence_flags[explanation->domain]));
  if (team != &explanation->group->whole)
    return conclude(explanation, barrier, "this barrier holds one sub-group only",
                    is_version_1(explanation)
                        ? "the two are in different sub-groups: use barrier"
                        : "the two are in different sub-groups: use work_group_barrier");
  return conclude(explanation, barrier,
                  arena_try_format(arena, "this barrier has %s scope", scopes[barrier->scope].name),
                  "give it memory_scope_work_group");
}

static bool blame_half(const struct explanation *explanation, const struct sync_point *half,
                       const char *name, enum sync_scope distance) {
  struct arena *arena = explanation->arena;
  if (!(half->memory >> explanation->domain & 1))
    return conclude(explanation, half,
                    arena_try_format(arena, "this %s orders %s", name, memory_names[half->memory]),
                    arena_try_format(arena, "add %s to the flags of both the arrival and the wait",
                                     fence_flags[explanation->domain]));
  return half->scope < distance &&
         conclude(explanation, half,
                  arena_try_format(arena, "this %s has %s scope", name, scopes[half->scope].name),
                  "give both the arrival and the wait memory_scope_work_group");
}

static bool blame_split_barrier(const struct explanation *explanation, enum sync_scope distance) {
  const struct group_order *group = explanation->group;
  const struct item_order *other = &group->items[stamp_item(explanation->earlier)];
  if (other->split_phase == 0 || distance == SCOPE_WORK_ITEM)
    return false;
  if (stamp_time(explanation->earlier) <= other->arrival_time && group->last_wait.place &&
      (blame_half(explanation, &group->last_arrival, "arrival", distance) ||
       blame_half(explanation, &group->last_wait, "wait", distance)))
    return true;
  return conclude(explanation, &group->last_arrival, "the work-group last arrived here",
                  "a split barrier orders only what precedes the arrival before what follows the "
                  "wait");
}

// Between two seq_cst operations that is both local and global memory.
static unsigned memory_ordered(const struct sync_point *point, const struct sync_side *partner) {
  const bool are_sequential =
      point->order == ORDER_SEQUENTIAL &&
      (partner->atomic.order == ORDER_SEQUENTIAL || partner->fence.order == ORDER_SEQUENTIAL);
  return are_sequential ? point->memory | SYNC_LOCAL | SYNC_GLOBAL : point->memory;
}

// One side of a handoff: `half` is ORDER_RELEASE or ORDER_ACQUIRE.
static bool blame_side(const struct explanation *explanation, const struct handoff *handoff,
                       enum sync_order half, enum sync_scope distance) {
  struct arena *arena = explanation->arena;
  const struct sync_side *side = half == ORDER_RELEASE ? &handoff->write : &handoff->read;
  const char *name = half == ORDER_RELEASE ? "release" : "acquire";
  const char *flag = fence_flags[explanation->domain];
  const unsigned needed = 1U << explanation->domain | 1U << handoff->domain;
  const struct sync_side *partner = half == ORDER_RELEASE ? &handoff->read : &handoff->write;
  const bool by_atomic =
      (side->atomic.order & half) && (memory_ordered(&side->atomic, partner) & needed) == needed;
  const bool by_fence = side->fence.place && (side->fence.memory >> handoff->domain & 1) &&
                        (memory_ordered(&side->fence, partner) & needed) == needed;
  if ((by_atomic && side->atomic.scope >= distance) || (by_fence && side->fence.scope >= distance))
    return false;
  if (is_version_1(explanation) && distance == SCOPE_DEVICE) {
    conclude(explanation, by_fence ? &side->fence : NULL,
             "this fence orders memory within its work-group only", between_groups_in_version_1);
    if (!by_fence)
      set_cause_in_object(explanation->finding, NULL);
    return true;
  }
  if (by_atomic || by_fence) {
    const struct sync_point *point = by_atomic ? &side->atomic : &side->fence;
    return conclude(explanation, point,
                    arena_try_format(arena, "this %s has %s scope only", by_atomic ? name : "fence",
                                     scopes[point->scope].name),
                    arena_try_format(arena, "the two are in different %ss: give %s %s",
                                     scopes[point->scope].name,
                                     by_atomic ? "it" : "atomic_work_item_fence",
                                     scopes[distance].constant));
  }
  if (side->fence.place)
    return conclude(
        explanation, &side->fence,
        arena_try_format(arena, "this fence orders %s", memory_names[side->fence.memory]),
        handoff->domain == explanation->domain
            ? arena_try_format(arena, "add %s to its flags", flag)
            : "it needs the flags of both the data's memory and the atomic's");
  if (side->atomic.order & half)
    return conclude(
        explanation, &side->atomic,
        arena_try_format(arena, "this %s orders %s, as that is where its atomic is", name,
                         memory_names[side->atomic.memory]),
        "keep the atomic in the same memory as the data, make both sides memory_order_seq_cst, or "
        "use fences with both flags");
  const char *where = half == ORDER_RELEASE ? "before" : "after";
  return conclude(explanation, &side->atomic,
                  half == ORDER_RELEASE ? "this atomic passes a value on, but does not release"
                                        : "this atomic takes a value over, but does not acquire",
                  is_version_1(explanation)
                      ? arena_try_format(arena, "put mem_fence(%s) %s it", flag, where)
                      : arena_try_format(arena,
                                         "give it memory_order_%s, or put a fence with %s %s it",
                                         name, flag, where));
}

// One work-item acquired on behalf of its group, but no barrier has passed that on.
static bool blame_receiver(const struct explanation *explanation) {
  const struct group_order *group = explanation->group;
  const struct sync_point *atomic = &group->items[group->last_receiver].handoff.read.atomic;
  if (!atomic->place ||
      !order_precedes(group, group->last_receiver, explanation->domain, explanation->earlier))
    return false;
  return conclude(
      explanation, atomic, "another work-item of this group acquires here, for itself",
      arena_try_format(explanation->arena, "pass it on with a barrier that has %s after %s",
                       fence_flags[explanation->domain],
                       is_in_retry_loop(explanation, atomic->place) ? "its loop" : "it"));
}

// One work-item released on behalf of its group, but no barrier had gathered the others' accesses.
static bool blame_sender(const struct explanation *explanation, const struct handoff *handoff,
                         uint64_t earlier_group) {
  if (earlier_group == explanation->group->id || handoff->writer_group != earlier_group ||
      handoff->writer_item == stamp_item(explanation->earlier))
    return false;
  return conclude(
      explanation, &handoff->write.atomic,
      "another work-item of that group releases here, for itself",
      arena_try_format(
          explanation->arena, "to cover its group, put a barrier that has %s before %s",
          fence_flags[explanation->domain],
          is_in_retry_loop(explanation, handoff->write.atomic.place) ? "its loop" : "it"));
}

static bool blame_handoff(const struct explanation *explanation, uint64_t earlier_group) {
  const struct group_order *group = explanation->group;
  uint32_t reader = explanation->access->item;
  if (reader == WHOLE_GROUP || !group->items[reader].handoff.read.atomic.place)
    reader = group->last_receiver;
  const struct handoff *handoff = &group->items[reader].handoff;
  const bool is_within_group = handoff->writer_group == group->id;
  if (!handoff->read.atomic.place || stamp_is_atomic(explanation->earlier) ||
      (earlier_group == group->id && (!is_within_group || reader != explanation->access->item)))
    return false;
  enum sync_scope distance = SCOPE_DEVICE;
  if (earlier_group == group->id)
    distance = order_sub_group(group, handoff->writer_item) == order_sub_group(group, reader)
                   ? SCOPE_SUB_GROUP
                   : SCOPE_WORK_GROUP;
  return blame_side(explanation, handoff, ORDER_RELEASE, distance) ||
         blame_side(explanation, handoff, ORDER_ACQUIRE, distance) ||
         blame_sender(explanation, handoff, earlier_group);
}

// Such as `*sum += x`, or one store of different values. No barrier fits between the two.
static bool is_one_operation(const struct explanation *explanation) {
  const stamp ours = explanation->access->stamp, theirs = explanation->earlier;
  return stamp_site(ours) == stamp_site(theirs) && stamp_kind(ours) == KIND_PLAIN &&
         stamp_kind(theirs) == KIND_PLAIN && explanation->domain != DOMAIN_IMAGE;
}

// Whether a read is in a retry loop, or gives one its first value.
static bool feeds_retry_loop(const struct explanation *explanation, const struct place *read,
                             const struct place *atomic) {
  return is_in_retry_loop(explanation, read) ||
         (is_in_retry_loop(explanation, atomic) && read->caller == atomic->caller &&
          place_compare(read, atomic) < 0);
}

// As in `do old = *sum; while (atomic_cmpxchg(sum, old, old + x) != old);`, or a spin on a flag.
static bool blame_plain_poll(const struct explanation *explanation) {
  const stamp ours = explanation->access->stamp, theirs = explanation->earlier;
  const stamp plain = stamp_is_atomic(ours) ? theirs : ours;
  const struct finding_site *sites = explanation->finding->sites;
  const struct place *read = &sites[stamp_is_atomic(ours) ? 1 : 0].place;
  const struct place *atomic = &sites[stamp_is_atomic(ours) ? 0 : 1].place;
  if (stamp_is_atomic(ours) == stamp_is_atomic(theirs) || stamp_kind(plain) != KIND_PLAIN ||
      (plain & STAMP_WRITE) || !feeds_retry_loop(explanation, read, atomic))
    return false;
  explanation->finding->advice =
      is_sycl(explanation) ? "this is a retry loop: read through an atomic_ref too"
      : is_version_1(explanation)
          ? "this is a retry loop: read with an atomic too, such as atomic_or(p, 0)"
          : "this is a retry loop: read with an atomic too, such as atomic_or(p, 0), or "
            "atomic_load(p) for an atomic type";
  set_cause(explanation->finding, read);
  return true;
}

// All the races on one object since the last barrier lack the same one.
static void blame_missing_barrier(const struct explanation *explanation) {
  struct finding *finding = explanation->finding;
  const struct place *last = explanation->group->whole.last_barrier.place;
  const bool meets_retry_loop = is_in_retry_loop(explanation, &finding->sites[0].place) ||
                                is_in_retry_loop(explanation, &finding->sites[1].place);
  finding->advice = arena_try_format(
      explanation->arena,
      meets_retry_loop ? "nothing orders them: outside the retry loop, add %s between them"
                       : "nothing orders them: put %s between them",
      barrier_call(explanation));
  set_cause_in_object(finding, last);
}

// NULL if a barrier between the two is the repair.
static const char *general_advice(const struct explanation *explanation, enum sync_scope distance) {
  if (is_one_operation(explanation))
    return "several work-items do this to one location: give each its own, take turns, or use an "
           "atomic";
  if (distance == SCOPE_DEVICE && is_version_1(explanation))
    return between_groups_in_version_1;
  if (distance == SCOPE_DEVICE)
    return "they are in different work-groups, which no barrier orders: use atomics with release "
           "and acquire, or two launches";
  if (stamp_kind(explanation->access->stamp) == KIND_ASYNC_COPY)
    return arena_try_format(
        explanation->arena,
        "an async copy does not wait for other accesses: put barrier(%s) before it",
        fence_flags[explanation->domain]);
  if (distance == SCOPE_WORK_ITEM && is_version_1(explanation))
    return "in OpenCL C 1.x a write to an image is seen only by later launches";
  if (distance == SCOPE_WORK_ITEM)
    return "a work-item sees its own write to an image only after "
           "atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, ...)";
  const struct finding_site *sites = explanation->finding->sites;
  if (is_in_retry_loop(explanation, &sites[0].place) &&
      is_in_retry_loop(explanation, &sites[1].place))
    return "work-items go round this loop different numbers of times, so only atomics can order "
           "them here: make both accesses atomic";
  return NULL;
}

static void explain(const struct explanation *explanation, uint64_t earlier_group) {
  const struct group_order *group = explanation->group;
  const uint32_t item = stamp_item(explanation->access->stamp);
  const enum sync_scope distance = order_distance(group, item, explanation->earlier);
  if (blame_copy(explanation, distance) || blame_atomic_scopes(explanation, distance) ||
      (distance != SCOPE_DEVICE &&
       (blame_barrier(explanation, &group->whole) ||
        blame_barrier(explanation, &group->sub_groups[order_sub_group(group, item)]) ||
        blame_split_barrier(explanation, distance))) ||
      blame_plain_poll(explanation) || (distance == SCOPE_DEVICE && blame_receiver(explanation)) ||
      blame_handoff(explanation, earlier_group))
    return;
  explanation->finding->advice = general_advice(explanation, distance);
  if (!explanation->finding->advice)
    blame_missing_barrier(explanation);
  else if (distance == SCOPE_DEVICE && !is_one_operation(explanation))
    set_cause_in_object(explanation->finding, NULL); // two launches would order them all
}

static struct finding *describe(const struct race_access *access, stamp earlier, uint64_t offset) {
  const struct race_run *races = access->worker->run;
  const struct group_order *group = access->worker->group;
  const struct watched *object = access->object;
  struct arena *arena = races->arena;
  struct finding *finding = ARENA_TRY_NEW(arena, struct finding);
  if (!finding)
    return NULL;
  const uint64_t earlier_group = order_group_at(group->order, stamp_time(earlier));
  const char *other = access_name(earlier);
  const char *message = arena_try_format(
      arena, "%s of '%s' at byte %" PRIu64 " races with %s %s", access_name(access->stamp),
      object->name ? object->name : "?", offset - object->start, *other == 'a' ? "an" : "a", other);
  *finding = (struct finding){
      .kind = FINDING_DATA_RACE,
      .kernel = races->run->signature->name,
      .object = object->name,
      .sites = {site_of(races, group->id, access->stamp, message),
                site_of(races, earlier_group, earlier,
                        arena_try_format(arena, "the other access is this %s", other))},
      .site_count = 2,
  };
  explain(&(struct explanation){arena, access, group, object->domain, earlier, finding},
          earlier_group);
  return finding;
}

static uint64_t position_of(const struct race_run *races, stamp access) {
  const uint64_t first = map_get(&races->first_sites, stamp_site(access));
  return first ? first : stamp_site(access);
}

// A pair of places is one finding, whichever of the two came first and whatever called them.
void race_report(const struct race_access *access, stamp earlier, uint64_t offset) {
  struct race_run *races = access->worker->run;
  const uint64_t ours = position_of(races, access->stamp), theirs = position_of(races, earlier);
  const uint64_t pair = ours < theirs ? ours << 32 | theirs : theirs << 32 | ours;
  uint64_t *slot = map_try_slot(races->arena, &races->races_by_key,
                                random_mix(pair) ^ (uintptr_t)access->object->name);
  if (slot && !*slot) {
    struct finding *finding = describe(access, earlier, offset);
    if (finding && VECTOR_TRY_PUSH(races->arena, &races->races, finding))
      *slot = (uintptr_t)finding;
    if (finding)
      findings_announce(races->run->launch->findings, finding);
  }
  if (slot && *slot)
    ((struct finding *)(uintptr_t)*slot)->count++;
  else
    access->worker->group->order->failure = "out of memory";
}
