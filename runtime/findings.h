// What went wrong in a kernel. Repeats from one place are folded into a count. A collection owns
// copies of everything added to it, and any thread may add.
#pragma once

#include "base/text.h"
#include "runtime/place.h"

#include <stdint.h>

enum finding_kind {
  FINDING_OUT_OF_BOUNDS,
  FINDING_MISALIGNED,
  FINDING_INVALID_ACCESS,
  FINDING_BARRIER_DIVERGENCE,
  FINDING_PIPE_MISUSE,
  FINDING_NON_TERMINATION,
  FINDING_DATA_RACE,
  FINDING_UNINITIALIZED,
  FINDING_UNDEFINED_RESULT,
  FINDING_NON_FINITE,
  FINDING_INVALID_ARGUMENT,
  FINDING_TRAP,
  FINDING_HOST_MISUSE,
  FINDING_KIND_COUNT,
};

// One side of a finding: the access itself, the other access of a race, the origin of a value.
struct finding_site {
  struct place place;
  const char *message;
  bool has_work_item;
  uint64_t global_id[3], local_id[3], group_id[3];
};

enum { FINDING_MAX_SITES = 3 };

// The launch that a finding first happened in; see launch_summary.h.
struct finding_launch {
  uint64_t number;     // as in struct launch
  unsigned dimensions; // 0 if no launch is known
  size_t global[3], local[3], offset[3];
  const char *arguments; // "in = float[64], n = 3"
  const char *replay;    // a command that runs it again, or NULL
};

struct finding {
  enum finding_kind kind;
  const char *kernel; // NULL if only commands of the host are involved
  const char *object; // the argument or variable involved, or NULL
  const char *advice; // what is missing, or NULL
  struct finding_site sites[FINDING_MAX_SITES];
  size_t site_count; // the first is the error, the rest are notes
  uint64_t count;    // how often it happened; 0 counts as 1
  int64_t offset;    // of an access that is out of bounds, from the object's start; 0 if not known

  // Other than 0, it stands for the one mistake that several findings of a kind in a kernel come
  // from, such as a barrier that lacks a flag. They are shown as one report.
  uint64_t cause;
  struct finding_launch launch;
};

// Replaces `key` with the bytes that a finding and its repeats have in common.
void finding_write_key(struct text *key, const struct finding *finding);

struct findings;

struct findings *findings_create(void);
void findings_destroy(struct findings *findings);

// Folds by kind, kernel, object and the places of the sites. Of the repeats it keeps, from the
// first launch, the one with the lowest work-item, so that a report does not depend on the threads.
void findings_add(struct findings *findings, const struct finding *finding);

// The second copies `launch` to those of the kernel that have none. The first accepts NULL.
bool findings_lack_launch(struct findings *findings);
void findings_set_launch(struct findings *findings, const char *kernel,
                         const struct finding_launch *launch);

// Drops those that `is_unwanted` picks, and says how many that was.
size_t findings_remove(struct findings *findings,
                       bool (*is_unwanted)(const void *context, const struct finding *finding),
                       const void *context);

// From now on findings_add hands each finding that is no repeat to the listener, on its own thread.
typedef void finding_listener(void *context, const struct finding *finding);
void findings_listen(struct findings *findings, finding_listener *listener, void *context);

// Tells the listener now of a finding that is added only later, when it hears of it again.
void findings_announce(struct findings *findings, const struct finding *finding);

// False if memory ran out and one was lost. Both accept NULL, which keeps nothing.
bool findings_are_complete(const struct findings *findings);

// In the order of their places. Read them only while no launch is adding.
size_t findings_count(const struct findings *findings);
const struct finding *findings_get(struct findings *findings, size_t index);
void findings_clear(struct findings *findings);

// A notice says what a run had to assume or could not check, what a host program has left undone,
// or what has been captured. It is no finding: findings_count leaves it out, and it does not change
// an exit status.
enum notice_kind { NOTICE_ASSUMED, NOTICE_NOT_CHECKED, NOTICE_LEFT_OVER, NOTICE_CAPTURE };

struct notice {
  enum notice_kind kind;
  const char *message; // for the first two kinds, what follows "assumed " or "not checked: "
};

// Keeps each message once, and says whether this one is new. Accepts NULL, which keeps nothing.
bool findings_add_notice(struct findings *findings, enum notice_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// By kind, then by message. Read them only while no launch is adding.
size_t findings_notice_count(const struct findings *findings);
const struct notice *findings_get_notice(struct findings *findings, size_t index);

const char *notice_kind_name(enum notice_kind kind);   // "not-checked"
const char *finding_kind_name(enum finding_kind kind); // "out-of-bounds"
