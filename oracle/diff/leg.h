// A leg: one form of the module, on the engine that runs that form.
//
// The first leg is the reference. The second is the same program on the other engine, whose checks
// see what the first's cannot. With two files, the third and fourth are the other file's. With
// another translator, the fourth is a control: the second as Lockstep's own translator makes it.
#pragma once

#include "oracle/diff.h"
#include "oracle/diff/trace.h"
#include "oracle/native.h"
#include "spirv/module.h"

enum { MAX_LEGS = 4 };

struct leg {
  const char *name;  // in messages: "the round trip"
  const char *label; // in results: "round-trip"
  bool is_native;
  bool is_compared;      // otherwise it is there only for its checks
  bool is_control;       // it runs only to tell whose fault a finding is
  enum diff_blame blame; // if it is the first to differ

  struct source source; // LLVM IR for a native leg, otherwise binary SPIR-V
  struct text storage;
  struct spirv_module *module;        // of a leg on the interpreter
  const struct signature *signatures; // a native leg borrows those of a neighbour
  size_t signature_count;

  // These exist only in the child process.
  const struct native_module *native;
  struct native_program *native_program;
  struct interp_program *interp_program;
  struct kernel **kernels; // one for each launch of the job; NULL while the leg cannot run
};

struct legs {
  struct arena *arena;
  struct leg items[MAX_LEGS];
  size_t count;
};

// translate.c. If a translation fails, `failure` says how, and the legs after it are left out.
bool legs_translate(struct legs *legs, const struct diff_request *request,
                    struct diff_result *failure, struct error *error);
void legs_free(struct legs *legs);

// With `only_kernel`, a native leg compiles no other.
bool leg_load(struct leg *leg, const char *only_kernel, struct error *error);
void leg_unload(struct leg *leg);

// By name, except that a lone kernel matches another lone kernel. NULL if the leg lacks it.
const struct signature *leg_signature(const struct leg *leg, const char *name, bool is_lone);
struct kernel *leg_kernel(struct leg *leg, const struct signature *signature, struct error *error);

// All that one run showed. All zeros is empty.
struct observation {
  enum launch_outcome outcome;
  struct error error; // of LAUNCH_FAILED
  struct job *job;    // as the run left it
  struct text printed;
  struct findings *findings;
  struct sync_trace *trace;
  struct native_probe probe;
};

// Such launches have no one order, so their events are not recorded.
bool has_concurrent_launches(const struct job *job);

// Runs a copy of the job, from the first values of the program's variables. Only a run in the
// canonical order is checked and traced.
void leg_run(struct leg *leg, struct device *device, const struct job *job,
             const struct settings *settings, struct observation *observation);
void observation_free(struct observation *observation);

// The finding that says most, or NULL. Arithmetic that was not defined is no finding.
const struct finding *observation_finding(const struct observation *observation);
bool observation_is_clean(const struct observation *observation);
