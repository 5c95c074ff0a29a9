// A leg: one form of the module, on the engine that runs that form. `struct legs` owns them.
//
// The first leg is the reference. The second is the same program on the other engine, whose checks
// see what the first's cannot. With two files, the third and fourth are the other file's. With
// another translator, the fourth is a control: the second as Lockstep's own translator makes it.
// With an optimiser, the third and fourth are its output on both engines. A driver's are in
// drivers.h.
#pragma once

#include "base/map.h"
#include "oracle/diff.h"
#include "oracle/native.h"
#include "runner/executable.h"
#include "spirv/module.h"

enum leg_position { LEG_FIRST, LEG_SECOND, LEG_THIRD, LEG_FOURTH, MAX_LEGS };

// A program-scope variable of the interpreter's.
struct leg_variable {
  uint8_t *bytes;
  const void *initial;
  size_t size;
};

struct leg {
  const char *name;  // in messages: "the round trip"
  const char *label; // in results: "round-trip"
  bool is_native;
  bool is_given;               // it is one of the user's files, and no translation
  bool is_optimized;           // it is a translation that has been through the optimiser
  bool is_compared;            // otherwise it is there only for its checks
  bool is_control;             // it runs only to tell whose fault a finding is
  bool may_change_hints;       // such as loop controls
  bool may_speculate;          // it may load what it then does not use, so that races prove nothing
  struct native_leeway leeway; // how far its floats may stray
  enum diff_blame blame;       // if it is the first to differ
  enum leg_position position;
  unsigned assumptions; // enum assumption, for its checks

  struct source source; // LLVM IR for a native leg, otherwise binary SPIR-V
  struct text storage;
  struct executable executable;       // of a leg on the interpreter
  const struct signature *signatures; // a native leg borrows those of a neighbour
  size_t signature_count;
  struct bytes_map signature_numbers; // by name: an index plus one

  // These exist only in the child process.
  const struct native_module *native;
  struct native_options options; // that the native program was made with
  struct native_program *native_program;
  bool is_started; // its executable is, and `variables` is filled
  VECTOR(struct leg_variable) variables;
  struct bytes_map export_numbers; // by name: an index of `variables` plus one
  struct kernel **kernels;         // one for each launch of the job; NULL while the leg cannot run
};

struct legs {
  struct arena *arena;
  struct leg items[MAX_LEGS];
  size_t count;
};

#define FOR_EACH_LEG(each, all)                                                                    \
  for (struct leg *each = (all)->items; each < (all)->items + (all)->count; each++)

// A native leg takes the options, and may be loaded again with others.
bool leg_load(struct arena *arena, struct leg *leg, struct native_options options,
              struct error *error);
bool leg_is_loaded(const struct leg *leg);

// By name, except that with `is_lone` a leg's only kernel matches any. NULL if the leg lacks it.
const struct signature *leg_signature(const struct leg *leg, const char *name, bool is_lone);
struct kernel *leg_kernel(struct leg *leg, const struct signature *signature, struct error *error);

// Of a native leg that can run: the facts of the kernel of one launch.
const struct native_facts *leg_facts(const struct leg *leg, size_t launch);
struct native_probe *leg_probe(const struct leg *leg);

// Gives the program's variables their first values.
void leg_reset(struct leg *leg, size_t launch_count);

// NULL if the leg has no variable of that name and size.
const uint8_t *leg_export_bytes(const struct leg *leg, struct native_export wanted);
