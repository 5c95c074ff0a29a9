#include "runtime/history.h"

#include "base/clock.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
  CHAIN_LIMIT = 1 << 30,
  MESSAGE_CAPACITY = 320,
  MOST_UNORDERED_PEERS = 16, // that one access passes in search of others that it stands for
};

enum access_class { PLAIN_READ, ATOMIC_READ, ATOMIC_WRITE, PLAIN_WRITE, CLASS_COUNT };

struct command {
  size_t references; // its footprint, and its accesses in the history
  struct chain_end end;
  struct clock *past;  // as it began
  struct clock *known; // with its own first time, and what it has acquired
  bool is_skipped;
};

struct page_history {
  struct page_access *lists[CLASS_COUNT]; // newest first
};

struct history {
  struct arena *arena;
  pthread_mutex_t lock;
  struct clock_pool clocks;
  uint32_t chain_count;
  struct clock *host;
  struct map channels; // to clocks
  struct map pages;    // by page number
  struct bytes_map strings;
  struct chain_end skipped; // the last command that was
  const char *skipped_description;
  bool has_failed;
};

struct history *history_create(void) {
  struct history *history = ARENA_CREATE_OWNER(struct history);
  if (history) {
    pthread_mutex_init(&history->lock, NULL);
    history->clocks = clock_pool_create(history->arena, CHAIN_LIMIT - 1);
  }
  return history;
}

static void release_command(struct history *history, struct command *command) {
  if (--command->references > 0)
    return;
  clock_clear(&history->clocks, &command->past);
  clock_clear(&history->clocks, &command->known);
  free(command);
}

static void unlink_access(struct history *history, struct page_access **link) {
  struct page_access *access = *link;
  *link = access->next;
  release_command(history, access->command);
  free(access);
}

void history_destroy(struct history *history) {
  if (!history)
    return;
  for (size_t i = 0; i < history->pages.capacity; i++) {
    const struct map_entry entry = history->pages.entries[i];
    struct page_history *page = entry.key ? (struct page_history *)(uintptr_t)entry.value : NULL;
    for (size_t class = 0; page && class < CLASS_COUNT; class++)
      while (page->lists[class])
        unlink_access(history, &page->lists[class]);
  }
  pthread_mutex_destroy(&history->lock);
  arena_destroy(history->arena);
}

// `other` is read only under the lock.
static void join_clocks(struct history *history, struct clock **clock, struct clock *const *other) {
  pthread_mutex_lock(&history->lock);
  clock_join(&history->clocks, clock, *other);
  pthread_mutex_unlock(&history->lock);
}

void history_join(struct history *history, struct command_set *set,
                  const struct command_set *other) {
  if (history)
    join_clocks(history, &set->clock, &other->clock);
}

void history_join_host(struct history *history, struct command_set *set) {
  if (history)
    join_clocks(history, &set->clock, &history->host);
}

void history_tell_host(struct history *history, const struct command_set *set) {
  if (history)
    join_clocks(history, &history->host, &set->clock);
}

void history_clear_set(struct history *history, struct command_set *set) {
  if (!history)
    return;
  pthread_mutex_lock(&history->lock);
  clock_clear(&history->clocks, &set->clock);
  pthread_mutex_unlock(&history->lock);
}

static void forget_in_page(struct history *history, struct page_history *page, unsigned begin,
                           unsigned end) {
  struct page_access freed = {0};
  page_access_add(&freed, begin, end);
  for (size_t class = 0; class < CLASS_COUNT; class++)
    for (struct page_access **link = &page->lists[class]; *link;)
      if (page_access_remove(*link, &freed))
        link = &(*link)->next;
      else
        unlink_access(history, link);
}

void history_forget(struct history *history, const uint8_t *start, size_t size) {
  if (!history)
    return;
  pthread_mutex_lock(&history->lock);
  for (uintptr_t address = (uintptr_t)start; size > 0;) {
    const unsigned offset = address % FOOTPRINT_PAGE_BYTES;
    const unsigned count = (unsigned)MIN(size, FOOTPRINT_PAGE_BYTES - offset);
    const uint64_t page = map_get(&history->pages, address / FOOTPRINT_PAGE_BYTES);
    if (page)
      forget_in_page(history, (struct page_history *)(uintptr_t)page, offset, offset + count);
    address += count;
    size -= count;
  }
  pthread_mutex_unlock(&history->lock);
}

static bool covers(const struct history *history, const struct clock *clock, struct chain_end end) {
  return clock_get(&history->clocks, clock, end.chain) >= end.time;
}

static struct chain_end extend_chain(struct history *history, struct chain_end last,
                                     const struct clock *past) {
  if (last.time > 0 && last.time < UINT32_MAX - 2 && covers(history, past, last))
    return (struct chain_end){last.chain, last.time + 2};
  history->has_failed |= history->chain_count >= CHAIN_LIMIT;
  return (struct chain_end){history->chain_count++ % CHAIN_LIMIT, 2};
}

struct footprint *history_begin(struct history *history, struct chain_end *queue,
                                const struct command_set *past) {
  struct footprint *footprint = footprint_create();
  struct command *command = footprint ? malloc(sizeof *command) : NULL;
  if (!command) {
    footprint_destroy(footprint);
    return NULL;
  }
  footprint->history = history;
  footprint->command = command;
  pthread_mutex_lock(&history->lock);
  *queue = extend_chain(history, *queue, past->clock);
  *command = (struct command){.references = 1, .end = *queue};
  clock_join(&history->clocks, &command->past, past->clock);
  clock_join(&history->clocks, &command->known, past->clock);
  clock_raise(&history->clocks, &command->known, queue->chain, queue->time - 1);
  pthread_mutex_unlock(&history->lock);
  return footprint;
}

void history_skip(const struct footprint *footprint, const char *description) {
  struct history *history = footprint->history;
  pthread_mutex_lock(&history->lock);
  footprint->command->is_skipped = true;
  history->skipped = footprint->command->end;
  history->skipped_description = description;
  pthread_mutex_unlock(&history->lock);
}

void history_release(const struct footprint *footprint, const void *channel) {
  struct history *history = footprint->history;
  if (!channel) {
    join_clocks(history, &history->host, &footprint->command->known);
    return;
  }
  pthread_mutex_lock(&history->lock);
  uint64_t *slot = map_try_slot(history->arena, &history->channels, (uintptr_t)channel);
  if (slot) {
    struct clock *clock = (struct clock *)(uintptr_t)*slot;
    clock_join(&history->clocks, &clock, footprint->command->known);
    *slot = (uintptr_t)clock;
  }
  history->has_failed |= !slot;
  pthread_mutex_unlock(&history->lock);
}

void history_acquire(const struct footprint *footprint, const void *channel) {
  struct history *history = footprint->history;
  pthread_mutex_lock(&history->lock);
  struct clock *released =
      channel ? (struct clock *)(uintptr_t)map_get(&history->channels, (uintptr_t)channel)
              : history->host;
  clock_join(&history->clocks, &footprint->command->known, released);
  pthread_mutex_unlock(&history->lock);
}

// From here to history_end, functions run under the lock.

static enum access_class class_of(const struct touch *touch) {
  if (touch->is_atomic)
    return touch->writes ? ATOMIC_WRITE : ATOMIC_READ;
  return touch->writes ? PLAIN_WRITE : PLAIN_READ;
}

static bool classes_conflict(enum access_class left, enum access_class right) {
  return left == PLAIN_WRITE || right == PLAIN_WRITE ||
         (left == ATOMIC_WRITE && right == PLAIN_READ) ||
         (left == PLAIN_READ && right == ATOMIC_WRITE);
}

// Whether all that conflicts with the earlier class also conflicts with the later.
static bool stands_for(enum access_class later, enum access_class earlier) {
  return later == earlier || later == PLAIN_WRITE || earlier == ATOMIC_READ;
}

static bool precedes(const struct history *history, const struct page_access *first,
                     const struct page_access *second) {
  struct chain_end end = first->command->end;
  end.time -= first->touch.precedes_release;
  return covers(
      history, second->touch.follows_acquire ? second->command->known : second->command->past, end);
}

static const char *access_name(const struct touch *touch) {
  if (touch->is_atomic)
    return touch->writes ? "atomic write" : "atomic read";
  return touch->writes ? "write" : "read";
}

static void report_race(const struct touch *ours, const struct touch *theirs, uintptr_t byte,
                        struct findings *findings) {
  char message[MESSAGE_CAPACITY], note[MESSAGE_CAPACITY], object[MESSAGE_CAPACITY / 2];
  if (ours->object)
    (void)snprintf(object, sizeof object, "'%s'", ours->object);
  else
    (void)snprintf(object, sizeof object, "%s", ours->is_on_host ? "host memory" : "a buffer");
  (void)snprintf(message, sizeof message,
                 "%s of %s at byte %" PRIuPTR " races with another command", access_name(ours),
                 object, byte - (uintptr_t)ours->object_start);
  if (theirs->kernel)
    (void)snprintf(note, sizeof note, "the other access is this %s, in a launch of '%s'",
                   access_name(theirs), theirs->kernel);
  else
    (void)snprintf(note, sizeof note, "the other access is this command's %s", access_name(theirs));
  const struct finding finding = {
      .kind = FINDING_DATA_RACE,
      .kernel = ours->kernel,
      .object = ours->object,
      .advice = "nothing orders the two commands: make one wait for the other",
      .sites = {{ours->place, message}, {theirs->place, note}},
      .site_count = 2,
  };
  findings_add(findings, &finding);
}

// A channel does not tell which of the two kernels' releases and acquires made a pair.
static void note_handoff(const struct history *history, const struct page_access *first,
                         const struct page_access *second, struct findings *findings) {
  if (second->touch.follows_acquire && !covers(history, second->command->past, first->command->end))
    findings_add_notice(findings, NOTICE_ASSUMED,
                        "that the atomics or pipes through which '%s' hears from another command "
                        "order all its later accesses to '%s'",
                        second->touch.kernel,
                        second->touch.object ? second->touch.object : "an image");
}

static void judge(const struct history *history, const struct page_access *access,
                  const struct page_access *other, uint64_t page_number,
                  struct findings *findings) {
  const unsigned common = page_access_first_common(access, other);
  const uintptr_t byte = page_number * FOOTPRINT_PAGE_BYTES + common;
  if (common == FOOTPRINT_PAGE_BYTES)
    return;
  if (precedes(history, other, access))
    note_handoff(history, other, access, findings);
  else if (precedes(history, access, other))
    note_handoff(history, access, other, findings);
  else if (access->touch.kernel || !other->touch.kernel) // a kernel has a line to show
    report_race(&access->touch, &other->touch, byte, findings);
  else
    report_race(&other->touch, &access->touch, byte, findings);
}

static void note_assumed_scope(const struct touch *touch, struct findings *findings) {
  findings_add_notice(findings, NOTICE_ASSUMED,
                      "that the relaxed atomics with work-group scope in kernel '%s' are %satomic "
                      "for other commands; --assume %s overrides this",
                      touch->kernel, touch->is_atomic ? "" : "not ",
                      touch->is_atomic ? "scopes-as-written" : "legacy-atomics");
}

static bool may_be_atomic(const struct touch *touch) {
  return touch->is_atomic || touch->has_assumed_scope;
}

// Tells of the assumed scopes of atomics that meet in a way that races unless both have device
// scope.
static void note_assumed_scopes(const struct history *history, const struct page_history *page,
                                const struct page_access *access, struct findings *findings) {
  for (enum access_class class = PLAIN_READ; class < CLASS_COUNT; class++)
    for (const struct page_access *other = page->lists[class]; other; other = other->next)
      if ((access->touch.has_assumed_scope || other->touch.has_assumed_scope) &&
          may_be_atomic(&other->touch) && (access->touch.writes || other->touch.writes) &&
          page_access_first_common(access, other) < FOOTPRINT_PAGE_BYTES &&
          !precedes(history, other, access) && !precedes(history, access, other))
        note_assumed_scope(access->touch.has_assumed_scope ? &access->touch : &other->touch,
                           findings);
}

// A plain write also replaces what it raced with, since that has been reported.
static void replace_earlier(struct history *history, struct page_access **link,
                            const struct page_access *access) {
  const bool is_plain_write = class_of(&access->touch) == PLAIN_WRITE;
  for (unsigned peers = 0; *link && peers < MOST_UNORDERED_PEERS;) {
    struct page_access *other = *link;
    const bool overlaps = page_access_first_common(access, other) < FOOTPRINT_PAGE_BYTES;
    const bool is_replaced =
        overlaps && other->command != access->command &&
        (is_plain_write ? !precedes(history, access, other) : precedes(history, other, access));
    peers += overlaps && !is_replaced && other->command != access->command;
    if (is_replaced && !page_access_remove(other, access))
      unlink_access(history, link);
    else
      link = &other->next;
  }
}

static void keep_string(struct history *history, const char **string) {
  if (!*string)
    return;
  uint64_t *slot =
      bytes_map_try_slot(history->arena, &history->strings, *string, strlen(*string) + 1);
  if (slot && !*slot)
    *slot = (uintptr_t)arena_try_string(history->arena, *string);
  const bool is_kept = slot && *slot;
  history->has_failed |= !is_kept;
  *string = is_kept ? (const char *)(uintptr_t)*slot : "?";
}

static void enter(struct history *history, struct page_history *page, struct page_access *access) {
  const enum access_class class = class_of(&access->touch);
  for (enum access_class earlier = PLAIN_READ; earlier < CLASS_COUNT; earlier++)
    if (stands_for(class, earlier))
      replace_earlier(history, &page->lists[earlier], access);
  keep_string(history, &access->touch.kernel);
  keep_string(history, &access->touch.object);
  keep_string(history, &access->touch.place.file);
  keep_string(history, &access->touch.place.function);
  access->command->references++;
  access->next = page->lists[class];
  page->lists[class] = access;
}

// Takes the accesses out of the footprint's entry.
static void add_page(struct history *history, struct command *command, struct map_entry *entry,
                     struct findings *findings) {
  uint64_t *slot = map_try_slot(history->arena, &history->pages, entry->key);
  if (slot && !*slot)
    *slot = (uintptr_t)ARENA_TRY_NEW(history->arena, struct page_history);
  if (!slot || !*slot) {
    history->has_failed = true;
    return;
  }
  struct page_history *page = (struct page_history *)(uintptr_t)*slot;
  struct page_access *first = (struct page_access *)(uintptr_t)entry->value;
  entry->value = 0;
  for (struct page_access *access = first; access; access = access->next) {
    access->command = command;
    if (may_be_atomic(&access->touch))
      note_assumed_scopes(history, page, access, findings);
    for (enum access_class class = PLAIN_READ; class < CLASS_COUNT; class++)
      if (classes_conflict(class, class_of(&access->touch)))
        for (const struct page_access *other = page->lists[class]; other; other = other->next)
          judge(history, access, other, entry->key, findings);
  }
  for (struct page_access *access = first, *next; access; access = next) {
    next = access->next;
    enter(history, page, access);
  }
}

// The other command of such a pair may have ended first, on any other chain.
static bool may_race_unseen(const struct history *history, const struct footprint *footprint) {
  const struct command *command = footprint->command;
  if (command->is_skipped)
    return history->chain_count > 1;
  return footprint->pages.count > 0 && !covers(history, command->past, history->skipped);
}

bool history_end(struct footprint *footprint, struct command_set *past, struct findings *findings) {
  struct history *history = footprint->history;
  struct command *command = footprint->command;
  pthread_mutex_lock(&history->lock);
  for (size_t i = 0; i < footprint->pages.capacity; i++)
    if (footprint->pages.entries[i].key)
      add_page(history, command, &footprint->pages.entries[i], findings);
  if (may_race_unseen(history, footprint))
    findings_add_notice(findings, NOTICE_NOT_CHECKED, "races between commands that involve %s",
                        history->skipped_description);
  clock_join(&history->clocks, &past->clock, command->known);
  clock_raise(&history->clocks, &past->clock, command->end.chain, command->end.time);
  release_command(history, command);
  const bool is_complete =
      !footprint->has_failed && !history->has_failed && !history->clocks.failed;
  pthread_mutex_unlock(&history->lock);
  footprint_destroy(footprint);
  return is_complete && findings_are_complete(findings);
}
