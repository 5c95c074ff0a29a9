// Uninitialised values, exact to the bit.
//
// Each value of the IR that could be uninitialised gets two companions, computed by ordinary IR:
//
//   bits     as wide as the value, with a bit set for each of its bits that is uninitialised
//   origin   where those came from; it means nothing while `bits` is 0
//
//              31           15 14       0
//             +---------------+----------+
//             |     source    |  object  |    the object is 0 unless the source is a load
//             +---------------+----------+
//
// Local and private memory have a byte of `bits` for each byte and an origin for each four, 0 until
// something uninitialised is stored. A buffer has only `bits`, which its maker owns. The plan is in
// the IR function's arena, and a worker owns the rest.
#pragma once

#include "interp/check/state.h"

enum { ORIGIN_SOURCE_SHIFT = 15, ORIGIN_SOURCE_LIMIT = 1 << (32 - ORIGIN_SOURCE_SHIFT) };

// A load, a variable that was kept in registers, or else padding or an OpUndef.
struct undefined_source {
  const struct place *place;
  const struct ir_variable *variable;
  bool is_load;
  bool is_gap; // padding that the layout leaves, not an array of bytes
};

struct undefined_plan {
  VECTOR(struct undefined_source) sources; // the first stands for any load
  struct map unpadded;                     // variables, by identity, whose own bytes are all data
  struct map padded;      // those whose layout leaves a gap, other than an array of bytes
  struct ir_variable gap; // what the undefined values in such gaps name as their variable
};

struct shadow {
  struct ir_value *bits, *origin;
};

// padding.c
struct undefined_plan *undefined_plan_of(struct ir_function *function);
void undefined_mark_padding(struct lowering *lowering);

// instrument.c
void undefined_instrument(struct ir_function *function);

// propagate.c: the shadow of a pure value, built at the cursor from those of its operands.
struct shadow undefined_propagate(struct ir_function *function, const struct ir_value *value,
                                  const struct shadow *operands);

// All ones if any of the operands' bits is set.
struct shadow undefined_taint(struct ir_function *function, enum ir_type type,
                              const struct shadow *operands, size_t count);

// memory.c
struct undefined_worker *undefined_begin_worker(const struct worker *worker);
void undefined_end_worker(struct undefined_worker *undefined);
void undefined_begin_group(const struct worker *worker);

// The calls that instrument.c makes. A load's and an atomic's extra result is the origin.
struct shadow_access {
  uint32_t skipped; // bytes from the pointer
  uint32_t origin;  // of a load, without the object
  uint8_t size, count;
  bool is_copy, is_move; // the second: it stores what was just loaded
  bool has_one_object;
  enum ir_atomic atomic;
};

void undefined_load(const struct call *call);   // pointer
void undefined_store(const struct call *call);  // pointer, then bits and origin of each component
void undefined_atomic(const struct call *call); // pointer, bits, origin, operand
void undefined_forget(const struct call *call); // pointer

// Accesses that the interpreter makes for a call; `item` is a local linear id.
void undefined_read(const struct worker *worker, uint32_t item, const struct place *place,
                    uint64_t pointer, size_t size);
void undefined_define(const struct worker *worker, uint32_t item, uint64_t pointer, size_t size);
void undefined_copy(const struct worker *worker, uint32_t item, const struct place *place,
                    uint64_t to, uint64_t from, size_t size);

// report.c
struct undefined_use {
  const struct place *place;
  const char *what;          // "decides this branch"
  const struct object *into; // or NULL
  uint32_t item, origin;
  uint64_t count;
};

void undefined_report(const struct worker *worker, const struct undefined_use *use);
void undefined_require(const struct call *call); // bits, origin; the data says `what`
bool undefined_row_is_clear(const struct batch *batch, struct operand operand); // in any lane

// Whether bits of this origin may be padding, which is silent when copied.
bool undefined_may_be_padding(const struct worker *worker, uint32_t origin);

// The same for a lone byte, which is more often data: only a variable's layout can excuse it.
bool undefined_may_be_gap(const struct worker *worker, uint32_t origin);
