// Every instrument, in the order in which its hooks are called; see interp/machine/instrument.h.
//
// The row X(RACE, race) declares `race_instrument` and the bit INSTRUMENT_RACE. In state.h it adds
// a member `race` to each kind of state, which points to a struct race_plan, race_run or
// race_worker. An instrument defines only those of the three that it needs.
#pragma once

#include "interp/machine/instrument.h"

// Races come before the checkers that compute on values, whose code would look like uses of a load.
// Synchronization comes last, since it makes each atomic anew.
#define INSTRUMENT_TABLE(X)                                                                        \
  X(PAUSES, pauses)                                                                                \
  X(EXPLORE, explore)                                                                              \
  X(OBSERVER, observer)                                                                            \
  X(OPTIMIZATION, optimization)                                                                    \
  X(HAPPENS_BEFORE, happens_before)                                                                \
  X(WEAK_LOADS, weak_loads)                                                                        \
  X(RACE, race)                                                                                    \
  X(UNDEFINED, undefined)                                                                          \
  X(SUBSCRIPTS, subscripts)                                                                        \
  X(PROFILE, profile)                                                                              \
  X(TRACE, trace)                                                                                  \
  X(ARITHMETIC, arithmetic)                                                                        \
  X(NON_FINITE, non_finite)                                                                        \
  X(USAGE, usage)                                                                                  \
  X(PROBES, probes)                                                                                \
  X(SYNCHRONIZATION, synchronization)

#define INSTRUMENT_ROW(NAME, name) INSTRUMENT_ROW_##NAME,
#define INSTRUMENT_BIT(NAME, name) INSTRUMENT_##NAME = 1 << INSTRUMENT_ROW_##NAME,
#define INSTRUMENT_DECLARATION(NAME, name) extern const struct instrument name##_instrument;

enum { INSTRUMENT_TABLE(INSTRUMENT_ROW) INSTRUMENT_COUNT };
enum { INSTRUMENT_TABLE(INSTRUMENT_BIT) }; // for variant.instruments
INSTRUMENT_TABLE(INSTRUMENT_DECLARATION)
