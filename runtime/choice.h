// Every free decision of an execution goes through `choose`: who runs next, which value a load
// sees, and where a store goes in the order of stores. A chooser's policy makes the decision.
//
//   policy     made by            picks
//   default    all zeros          the option that the caller calls usual
//   seeded     chooser_seeded     at random
//   replay     chooser_replaying  as a record says, and the usual option once that has run out
//   explore    oracle/explore/    as a replay does, from one record after another
//
// A launch on one thread depends on nothing but its inputs and these decisions, so a record of
// them repeats it exactly. A chooser belongs to one thread at a time.
#pragma once

#include "base/random.h"
#include "base/text.h"
#include "base/vector.h"

enum choice_kind {
  CHOICE_TASK,       // which work-groups start or go on
  CHOICE_WORK_ITEM,  // which work-items of a group go on
  CHOICE_TURN,       // how many loop iterations they get
  CHOICE_PRIORITY,   // of a work-item; the highest runs
  CHOICE_PREEMPTION, // whether it loses its priority here
  CHOICE_VALUE,      // what a load sees, or how a pipe operation ends
  CHOICE_POSITION,   // of a store in its location's modification order
};

struct choice {
  enum choice_kind kind;
  uint64_t count;    // the options are numbered from 0
  uint64_t usual;    // what the default policy picks
  bool is_urged;     // a seeded policy picks the usual option too
  bool last_is_lazy; // an explorer may leave the last option out, until chooser_demand asks for it
};

struct decision {
  uint64_t picked, count;
  bool last_is_lazy;
};

// The decisions that had more than one option, in order. Its maker owns the arena.
struct choice_record {
  struct arena *arena;
  VECTOR(struct decision) decisions;
  bool is_incomplete; // memory ran out
};

struct chooser {
  bool is_seeded;
  struct random random;
  struct choice_record *record; // or NULL. Its decisions are replayed, and then new ones are added
  size_t position;              // of the next decision in the record
  bool has_diverged;            // the record picked an option that there is not
};

static inline struct chooser chooser_seeded(uint64_t seed) {
  return (struct chooser){.is_seeded = true, .random = {seed}};
}

static inline struct chooser chooser_replaying(struct choice_record *record) {
  return (struct chooser){.record = record};
}

uint64_t choose(struct chooser *chooser, struct choice choice);

// It has turned out that the lazy option of the decision at this position leads somewhere new.
void chooser_demand(struct chooser *chooser, size_t position);

// A record as text, for --schedule: the picks in decimal with dots between them, such as "1.0.2".
// Zeros at the end are left out, so it suits decisions whose usual option is the first.
void choice_record_format(struct text *text, const struct choice_record *record);
bool choice_record_parse(struct choice_record *record, const char *text, struct error *error);
