// Uninitialised values, exact to the bit. The results that poison.h describes are followed alike.
//
// Each value of the IR that could be uninitialised gets two companions, computed by ordinary IR:
//
//   bits     as wide as the value, with a bit set for each of its bits that is uninitialised
//   origin   where those came from; it means nothing while `bits` is 0, and is otherwise not 0
//
//              31  30 29      15 14       0
//             +------+----------+----------+
//             | role |  source  |  object  |    the object is 0 unless the source is a load
//             +------+----------+----------+
//
// Each kind of poison is one source, and in place of an object it has an index into `poisons`.
//
// shadow.h says how memory holds them. The plan is in the IR function's arena.
#pragma once

#include "interp/instruments/optimization.h"
#include "interp/instruments/state.h"
#include "interp/instruments/undefined/layout.h"
#include "interp/instruments/undefined/poison.h"

enum {
  ORIGIN_SOURCE_SHIFT = 15,
  ORIGIN_ROLE_SHIFT = 30,
  ORIGIN_SOURCE_LIMIT = 1 << (ORIGIN_ROLE_SHIFT - ORIGIN_SOURCE_SHIFT),
  ORIGIN_OBJECT_LIMIT = 1 << ORIGIN_SOURCE_SHIFT,
  FIRST_POISON_SOURCE = 1,
};

static inline enum byte_role origin_role(uint32_t origin) {
  return origin >> ORIGIN_ROLE_SHIFT;
}

static inline uint32_t origin_with_role(uint32_t origin, enum byte_role role) {
  return origin % (1U << ORIGIN_ROLE_SHIFT) | (uint32_t)role << ORIGIN_ROLE_SHIFT;
}

enum undefined_source_kind {
  SOURCE_LOAD,
  SOURCE_VARIABLE, // one that was kept in registers
  SOURCE_PIXEL,
  SOURCE_COMPILER, // an OpUndef
  SOURCE_ABSENT_ITEM,
  SOURCE_POISON,
};

struct undefined_source {
  enum undefined_source_kind kind;
  const struct place *place;
  const char *variable;
  const struct poison *poison;
  const struct type_layout *layout; // of the variable, or NULL if `offset` in it is not known
  uint64_t offset;
};

struct undefined_plan {
  VECTOR(struct undefined_source) sources; // the first stands for any load
  VECTOR(struct undefined_source) poisons; // the first of each kind stands for any of that kind
  struct layouts layouts;
  const struct type_layout **argument_layouts;
  struct map variable_layouts; // by identity
  struct map roles;            // by the variable that an undefined value names; else BYTE_SPARE
  struct map enclosures;       // by the access of a store
};

struct shadow {
  struct ir_value *bits, *origin;
};

// padding.c
void undefined_begin_kernel(struct lowering *lowering);
void undefined_note_types(struct lowering *lowering); // after each instruction

// instrument.c
void undefined_add_checks(struct ir_function *function, const struct variant *variant);

// propagate.c: the shadow of a pure value, built at the cursor from those of its operands.
struct shadow undefined_propagate(struct ir_function *function, const struct ir_value *value,
                                  const struct shadow *operands);

// All ones if any of the operands' bits is set.
struct shadow undefined_taint(struct ir_function *function, enum ir_type type,
                              const struct shadow *operands, size_t count);

// shadow.c
struct undefined_worker *undefined_begin_worker(const struct worker *worker);
void undefined_end_worker(struct undefined_worker *undefined);
void undefined_begin_group(struct worker *worker);

// memory.c: the calls that instrument.c makes. A load's and an atomic's extra result is the origin.
struct shadow_access {
  uint32_t skipped; // bytes from the pointer
  uint32_t origin;  // of a load, without the object and the role
  uint8_t size, count;
  bool is_copy, is_move; // the second: it stores what was just loaded
  bool has_one_object;
  enum ir_atomic atomic;
  const struct enclosure *enclosure; // of a store, or NULL
};

enum { SHADOW_POINTER, SHADOW_BITS, SHADOW_ORIGIN, SHADOW_ATOMIC_OPERAND };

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

// images.c. The first has the operands and the data of the read, and gives the bits of its texel.
void undefined_read_image(const struct call *call);
void undefined_write_image(const struct call *call); // bits, origin, image; the data is a component

// report.c
struct undefined_use {
  const struct place *place;
  const char *what;          // "decides this branch"
  const struct object *into; // or NULL
  uint32_t item, origin;
  uint64_t count;
};

const struct undefined_source *undefined_source_of(const struct worker *worker, uint32_t origin);
void undefined_report(const struct worker *worker, const struct undefined_use *use);

// The first operands of the calls below. The data of undefined_require says `what`.
enum { USE_BITS, USE_ORIGIN, USE_IMAGE };

void undefined_report_lanes(const struct call *call, const union lane_mask *lanes,
                            const char *what);
void undefined_require(const struct call *call);
