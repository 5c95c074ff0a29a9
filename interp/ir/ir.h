// The scalar IR: one kernel, with every call inlined, in SSA form, as one work-item sees it.
//
// A value is 32 or 64 bits and has no other type. A narrower integer or a half is extended with
// zeros, a bool is 0 or all ones, and a pointer is 64 bits (operations.h draws it). Vectors and
// structs are lists of values. The function's arenas own everything, and all of this runs under
// arena_guard. There are no use lists: ir_replace leaves a forward, and ir_operand follows it.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "runtime/launch.h"

enum ir_type { IR_VOID, IR_32, IR_64 };

enum ir_flag {
  IR_PURE = 1,        // depends on its operands alone: it may be merged, moved or dropped
  IR_COMMUTATIVE = 2, //
  IR_EFFECT = 4,      // stays even if nothing uses it
};

// clang-format off
#define IR_OPS(X)                                                                                  \
  /* Leaves. */                                                                                    \
  X(CONSTANT, IR_PURE)  /* `constant` */                                                           \
  X(INPUT, IR_PURE)     /* enum ir_input in `constant` */                                          \
  X(LANE, IR_PURE)      /* the work-item's position in its task */                                 \
  X(OBJECT, IR_PURE)    /* a pointer to `variable` */                                              \
  X(UNDEFINED, 0)       /* zero, standing for what `variable` (or NULL) held before any store */   \
                        /* in the part that `constant` gives, or in all if that is 0 */            \
  /* operations.h gives the meaning of these. */                                                   \
  X(ADD, IR_PURE | IR_COMMUTATIVE)    X(SUB, IR_PURE)      X(MUL, IR_PURE | IR_COMMUTATIVE)        \
  X(UDIV, IR_PURE)                    X(SDIV, IR_PURE)                                             \
  X(MUL_ADD, IR_PURE)                 X(ADD_ADD, IR_PURE)  X(SHL_OR, IR_PURE)                      \
  X(LSHR_AND, IR_PURE)                X(LSHR_XOR, IR_PURE)                                         \
  X(UMULH, IR_PURE | IR_COMMUTATIVE)  X(SMULH, IR_PURE | IR_COMMUTATIVE)                           \
  X(AND, IR_PURE | IR_COMMUTATIVE)    X(OR, IR_PURE | IR_COMMUTATIVE)                              \
  X(XOR, IR_PURE | IR_COMMUTATIVE)    X(ROTATE, IR_PURE)                                           \
  X(SHL, IR_PURE)                     X(LSHR, IR_PURE)     X(ASHR, IR_PURE)                        \
  X(UMIN, IR_PURE | IR_COMMUTATIVE)   X(UMAX, IR_PURE | IR_COMMUTATIVE)                            \
  X(SMIN, IR_PURE | IR_COMMUTATIVE)   X(SMAX, IR_PURE | IR_COMMUTATIVE)                            \
  X(CLZ, IR_PURE)                     X(CTZ, IR_PURE)      X(POPCOUNT, IR_PURE)                    \
  X(EQ, IR_PURE | IR_COMMUTATIVE)     X(NE, IR_PURE | IR_COMMUTATIVE)                              \
  X(ULT, IR_PURE)   X(ULE, IR_PURE)   X(SLT, IR_PURE)      X(SLE, IR_PURE)                         \
  X(FADD, IR_PURE)  X(FSUB, IR_PURE)  X(FMUL, IR_PURE)     X(FDIV, IR_PURE)    X(FMA, IR_PURE)     \
  X(FMIN, IR_PURE)  X(FMAX, IR_PURE)  X(SQRT, IR_PURE)                                             \
  X(FLOOR, IR_PURE) X(CEIL, IR_PURE)  X(FTRUNC, IR_PURE)   X(RINT, IR_PURE)                        \
  X(FEQ, IR_PURE | IR_COMMUTATIVE)    X(FLT, IR_PURE)      X(FLE, IR_PURE)                         \
  X(FUNO, IR_PURE | IR_COMMUTATIVE)   X(SELECT, IR_PURE)   X(OFFSET, IR_PURE)                      \
  X(ZEXT, IR_PURE)  X(SEXT, IR_PURE)  X(NARROW, IR_PURE)   X(FCONVERT, IR_PURE)                    \
  X(SIGNED_TO_FLOAT, IR_PURE)         X(UNSIGNED_TO_FLOAT, IR_PURE)                                \
  X(FLOAT_TO_SIGNED, IR_PURE)         X(FLOAT_TO_UNSIGNED, IR_PURE)                                \
  X(HALF_TO_FLOAT, IR_PURE)           X(FLOAT_TO_HALF, IR_PURE)                                    \
  X(MAP, IR_PURE)       /* `map` of the operands */                                                \
  /* Its first operand, which a checker takes for undefined where the second is true. */           \
  X(POISON, IR_PURE)    /* `poison`; the checker takes it out again */                             \
  /* Memory. The first operand is a pointer, and `access` says the rest. */                        \
  X(LOAD, 0)            /* component number `constant` of the access */                            \
  X(STORE, IR_EFFECT)   /* one more operand for each component */                                  \
  X(ATOMIC, IR_EFFECT)  /* then the operand and the comparator; gives the old value */             \
  X(FENCE, IR_EFFECT)   /* no pointer */                                                           \
  X(FORGET, IR_EFFECT)  /* no pointer: private `variable` starts a new life, */                    \
                        /* or with a `constant` of IR_LIFE_ENDS, its function has returned */      \
  /* Calls out to C. */                                                                            \
  X(CALL, IR_EFFECT)    /* `call` */                                                               \
  X(RESULT, IR_EFFECT)  /* extra result number `constant` of the CALL just before */               \
  X(MEET, IR_EFFECT)    /* `collective` */                                                         \
  /* Until ssa_build, values may also pass through numbered slots. */                              \
  X(GET, 0)  X(SET, IR_EFFECT)                                                                     \
  X(PHI, 0)             /* one operand for each predecessor */                                     \
  X(JUMP, IR_EFFECT)  X(BRANCH, IR_EFFECT)  X(RETURN, IR_EFFECT)                                   \
  /* Only after the checkers have seen the code. */                                                \
  X(KEEP, 0)            /* its operand, as each lane had it on leaving a divergent loop */         \
  X(SPREAD, IR_PURE)    /* a uniform value, copied to every lane */                                \
  X(SHAPE, IR_PURE)     /* how an index varies over the lanes; see ir_shape_constant */            \
  X(READ, 0)  X(WRITE, IR_EFFECT)  X(UPDATE, IR_EFFECT) /* with enum ir_address for a pointer */
// clang-format on

enum ir_op {
#define X(name, flags) IR_##name,
  IR_OPS(X)
#undef X
      IR_OP_COUNT
};

// The `constant` of an UNDEFINED is its offset in the variable times this, plus its width in bits.
enum { IR_UNDEFINED_OFFSET_UNIT = 128 };

// What a launch provides. The ids and sizes take three slots each, one for each dimension.
enum ir_input {
  IR_INPUT_GROUP_ID = 0,   // of the task's first group; only this and the next change in a launch
  IR_INPUT_FIRST_ITEM = 3, // its lowest global id
  IR_INPUT_LOCAL_SIZE = 6,
  IR_INPUT_ENQUEUED_LOCAL_SIZE = 9,
  IR_INPUT_GLOBAL_SIZE = 12,
  IR_INPUT_GLOBAL_OFFSET = 15,
  IR_INPUT_GROUP_COUNT = 18,
  IR_INPUT_DIMENSIONS = 21,
  IR_INPUT_SUB_GROUP_SIZE,
  IR_INPUT_TASK_WIDTH, // work-items in the packed dimension, over all the groups of a task
  IR_INPUT_ARGUMENTS,  // then the scalars of each argument
};

// What a private variable is a whole copy of: bytes of a constant, of another such variable or of
// an argument. Once passes/share.c has put the variable in constant memory, it is those bytes.
struct ir_fill {
  const struct ir_variable *source; // NULL for an argument
  uint64_t offset;                  // in the source
  uint32_t argument;
  bool starts_life; // the copy comes first in each life of the variable
  bool may_change;  // something else writes the variable, or could
};

// Memory that the module declares.
struct ir_variable {
  const char *name; // never NULL
  enum memory_space space;
  uint64_t size;
  const struct place *place; // where it is first used, or NULL
  uint32_t object;           // its number in pointers; private ones get theirs after promotion
  const void *identity;      // a key, the same for all the copies that inlining makes
  struct ir_fill *fill;      // or NULL
};

enum ir_atomic {
  IR_ATOMIC_NONE,
  IR_ATOMIC_LOAD,
  IR_ATOMIC_STORE,
  IR_ATOMIC_EXCHANGE,
  IR_ATOMIC_COMPARE_EXCHANGE,
  IR_ATOMIC_ADD,
  IR_ATOMIC_SUB,
  IR_ATOMIC_AND,
  IR_ATOMIC_OR,
  IR_ATOMIC_XOR,
  IR_ATOMIC_SMIN,
  IR_ATOMIC_SMAX,
  IR_ATOMIC_UMIN,
  IR_ATOMIC_UMAX,
  IR_ATOMIC_FADD,
  IR_ATOMIC_FMIN,
  IR_ATOMIC_FMAX,
  // Only passes/retries.c makes these, so no instrument sees them.
  IR_ATOMIC_FADD_SWAPPED, // operand + old, which is another NaN if both are one
  IR_ATOMIC_FORMULA,
};

// `count` components of `size` bytes, side by side. The LOADs of one vector share one of these.
// A lane that is out of bounds gets a finding, reads zeros and writes nothing.
struct ir_access {
  enum memory_space space; // as the pointer's type says
  uint8_t size, count;
  uint16_t alignment; // that the pointer must have
  bool is_volatile;
  bool is_pointer; // the value is a pointer, held in memory as an address
  bool is_copy;    // part of a copy of raw memory or of a whole struct, which may move padding
  bool fills;      // a store of the copy that its variable's `fill` describes
  enum ir_atomic atomic;
  bool is_check; // a checker or the compiler made it, and the source did not ask for it
  const struct ir_formula *formula; // of an IR_ATOMIC_FORMULA
};

// An ATOMIC or FENCE ends with these operands, a barrier has them, and all are SPIR-V's numbers,
// nearly always constants: memory scope, semantics, and for an ATOMIC the semantics on failure.
enum {
  IR_ATOMIC_POINTER,
  IR_ATOMIC_OPERAND,
  IR_ATOMIC_COMPARATOR,
  IR_ATOMIC_SCOPE,
  IR_ATOMIC_SEMANTICS,
  IR_ATOMIC_FAILURE_SEMANTICS,
  IR_ATOMIC_OPERAND_COUNT,
};

// The operands that stand for the pointer of a READ, WRITE or UPDATE:
//
//   address = root + offset + extend(bias + index) * scale
//
// Only the index varies, so one bounds check on its SHAPE serves all lanes. Without one, both are
// constants. Where the root itself varies it is the index, of kind IR_INDEX_POINTER.
enum ir_address { IR_ROOT, IR_OFFSET_BYTES, IR_BIAS, IR_INDEX, IR_INDEX_SHAPE, IR_ADDRESS_COUNT };
enum ir_index { IR_INDEX_SIGNED_32, IR_INDEX_UNSIGNED_32, IR_INDEX_64, IR_INDEX_POINTER };

static inline uint64_t ir_shape_constant(enum ir_index kind, uint32_t scale) {
  return (uint64_t)kind << 32 | scale;
}

struct call;
struct meeting;
struct poison;
struct worker;

enum { IR_LIFE_ENDS = 1 };
enum { IR_MAP_MAX_OPERANDS = 3, IR_CALL_MAX_EXTRA_RESULTS = 4 };

// A pure function on packed arrays of 32- or 64-bit values, which never overlap the result. It
// also sees lanes that are masked off. Values with the same `map` pointer and operands are merged.
struct ir_map {
  const char *name;
  void (*run)(const void *data, const struct worker *worker, void *result,
              const void *const *operands, size_t count);
  const void *data;
};

// Runs once for the active lanes of a batch; see machine/batch.h.
struct ir_call {
  const char *name;
  void (*run)(const struct call *call);
  const void *data;
  bool polls;    // a loop around it may be waiting for another work-item, as with a pipe
  bool observes; // it changes no memory that the kernel can read
  bool is_check; // a checker made it, not the kernel
  bool pauses;   // it may change the batch's state, and then the batch leaves off after it
  bool is_mark;  // it goes before the code runs, so its pointer keeps no variable in memory
};

// Whose first operands make up a member's result, for following uninitialised values.
enum ir_flow { IR_FLOW_NONE, IR_FLOW_ONE, IR_FLOW_FOLD }; // a fold's data is a struct fold

// The operands of a barrier, of each half of a split one, and of a fence.
enum { BARRIER_SCOPE, BARRIER_SEMANTICS, BARRIER_OPERAND_COUNT };

// An arrival lets its work-items go straight on, so it is no `is_barrier`. A wait is.
enum barrier_half { BARRIER_UNSPLIT, BARRIER_ARRIVE, BARRIER_WAIT };

// Runs once for each work-group or sub-group, when all its work-items have arrived.
struct ir_collective {
  const char *name;
  void (*run)(const struct meeting *meeting); // NULL for a plain barrier
  const void *data;
  enum sync_scope scope;
  bool active_only; // a non-uniform sub-group operation: it takes those that are here, at once
  bool is_barrier;  // its operands start with a memory scope and semantics
  enum ir_flow flow;
  enum barrier_half half;
  bool has_one_result; // which all members get
};

struct ir_value {
  enum ir_op op;
  enum ir_type type;
  uint32_t id; // below function->value_count, for side tables
  uint32_t operand_count;
  struct ir_value **operands; // read them with ir_operand
  uint64_t constant;
  union {
    const void *detail;
    struct ir_variable *variable;
    const struct ir_access *access;
    const struct ir_map *map;
    const struct poison *poison;
    const struct ir_call *call;
    const struct ir_collective *collective;
  };
  const struct place *place; // never NULL
  struct ir_block *block;    // NULL once removed, and for a CONSTANT or an OBJECT
  struct ir_value *previous, *next;
  struct ir_value *replacement;
  bool is_varying; // set by divergence_analyze
};

struct ir_loop {
  struct ir_block *header, *last; // its blocks are those with an order from one to the other
  struct ir_loop *parent;
  uint32_t depth, index;
  bool is_divergent; // lanes may leave it in different iterations
};

typedef VECTOR(struct ir_block *) ir_block_list;

struct ir_block {
  struct ir_value *first, *last;  // phis first, and one terminator last
  struct ir_block *successors[2]; // a BRANCH takes the first if its operand is true
  uint32_t successor_count;
  ir_block_list predecessors;
  uint32_t edge_indexes[2]; // where cfg_predecessor_index last found it in each successor's list

  uint32_t order; // its position in function->blocks

  // Set by cfg_analyze, which also sorts the blocks so that only back edges lead backwards.
  struct ir_block *dominator;
  uint32_t enter, leave; // of a walk of the dominator tree
  struct ir_loop *loop;  // the innermost, or NULL

  bool is_join;         // lanes that took different paths meet here
  bool is_merged_latch; // it stands for several back edges, so it counts no iterations
  bool stays_in_loop;   // it is an edge out of a loop, laid out inside the loop
};

struct ir_slot {
  enum ir_type type;
  struct ir_variable *variable; // or NULL
};

struct ir_function {
  struct arena *arena;   // lasts as long as the lane code: places, variables and descriptions
  struct arena *values;  // lasts as long as the IR
  struct arena *scratch; // lasts for one pass
  struct map constants[2], objects;
  ir_block_list blocks;           // the first is the entry
  VECTOR(struct ir_loop *) loops; // outer before inner
  VECTOR(struct ir_slot) slots;
  uint32_t value_count;
  bool locals_vary; // a batch holds several work-groups, each with its own local memory
  struct instrumentation *instrumentation; // or NULL; in `arena`

  // New values go before `cursor`, or at the end of `block` if that is NULL, and get `place`.
  struct ir_block *block;
  struct ir_value *cursor;
  const struct place *place;
};

// Safe while the current value is removed or values are added before it. Those added just after
// it are not visited.
#define IR_FOR_EACH_VALUE(value, block)                                                            \
  for (struct ir_value *value = (block)->first, *value##_next_;                                    \
       value && (value##_next_ = value->next, true); value = value##_next_)

// Blocks added meanwhile are visited too.
#define IR_FOR_EACH_BLOCK(block, function)                                                         \
  for (struct ir_block *block = (function)->blocks.items[0]; block;                                \
       block = ir_next_block(function, block))

static inline struct ir_block *ir_next_block(const struct ir_function *function,
                                             const struct ir_block *block) {
  return block->order + 1 < function->blocks.count ? function->blocks.items[block->order + 1]
                                                   : NULL;
}

static inline struct ir_value *ir_resolve(struct ir_value *value) {
  while (value->replacement)
    value = value->replacement;
  return value;
}

static inline struct ir_value *ir_operand(const struct ir_value *value, size_t index) {
  return value->operands[index] = ir_resolve(value->operands[index]);
}

static inline bool ir_is_constant(const struct ir_value *value, uint64_t bits) {
  return value->op == IR_CONSTANT && value->constant == bits;
}

// Whether it is a further component of the vector that the READ before it reads.
static inline bool ir_continues_read(const struct ir_value *value) {
  return value->previous && value->previous->op == IR_READ &&
         value->previous->detail == value->detail;
}

static inline unsigned ir_bits(enum ir_type type) {
  return type == IR_64 ? 64 : 32;
}

static inline enum ir_type ir_type_for(unsigned bits) {
  return bits > 32 ? IR_64 : IR_32;
}

static inline uint64_t ir_ones(unsigned bits) {
  return UINT64_MAX >> (64 - bits);
}

const char *ir_op_name(enum ir_op op);
const char *ir_space_name(enum memory_space space);
bool ir_has_flag(enum ir_op op, enum ir_flag flag);

// Building.

void ir_insert_before(struct ir_function *function, struct ir_value *value); // takes its place too
void ir_insert_after(struct ir_function *function, struct ir_value *value);  // and after any phis
void ir_insert_at_end(struct ir_function *function, struct ir_block *block);

// Adds a value just as it is. `operands` is copied; NULL leaves them to be filled in.
struct ir_value *ir_add(struct ir_function *function, enum ir_op op, enum ir_type type,
                        struct ir_value *const *operands, size_t count);

// These fold constants and simplify, so the result may be an older value or another operation.
// The result of ir_binary is as wide as `a`, or a bool; both operands have one width.
struct ir_value *ir_constant(struct ir_function *function, enum ir_type type, uint64_t bits);
struct ir_value *ir_float(struct ir_function *function, enum ir_type type, double number);
struct ir_value *ir_unary(struct ir_function *function, enum ir_op op, enum ir_type result,
                          struct ir_value *a);
struct ir_value *ir_binary(struct ir_function *function, enum ir_op op, struct ir_value *a,
                           struct ir_value *b);
struct ir_value *ir_with(struct ir_function *function, enum ir_op op, struct ir_value *a,
                         uint64_t constant);
struct ir_value *ir_ternary(struct ir_function *function, enum ir_op op, struct ir_value *a,
                            struct ir_value *b, struct ir_value *c);
struct ir_value *ir_not(struct ir_function *function, struct ir_value *a);
struct ir_value *ir_object(struct ir_function *function, struct ir_variable *variable);
struct ir_value *ir_input(struct ir_function *function, enum ir_type type, uint32_t input);

// Between integer widths from 1 to 64 bits, both held with zeros above.
struct ir_value *ir_resize(struct ir_function *function, struct ir_value *a, unsigned from,
                           unsigned to, bool is_signed);

// The descriptions must last as long as the arena. A call's type may be IR_VOID.
struct ir_value *ir_map(struct ir_function *function, const struct ir_map *map, enum ir_type type,
                        struct ir_value *const *operands, size_t count);
struct ir_value *ir_call(struct ir_function *function, const struct ir_call *call,
                         enum ir_type type, struct ir_value *const *operands, size_t count);
struct ir_value *ir_result(struct ir_function *function, enum ir_type type, unsigned index);
struct ir_value *ir_meet(struct ir_function *function, const struct ir_collective *collective,
                         enum ir_type type, struct ir_value *const *operands, size_t count);

// `access` is copied, and `values` has access.count entries.
void ir_load(struct ir_function *function, struct ir_access access, struct ir_value *pointer,
             struct ir_value **values);
void ir_store(struct ir_function *function, struct ir_access access, struct ir_value *pointer,
              struct ir_value *const *values);

uint32_t ir_slot(struct ir_function *function, enum ir_type type, struct ir_variable *variable);
struct ir_value *ir_get(struct ir_function *function, uint32_t slot);
void ir_set(struct ir_function *function, uint32_t slot, struct ir_value *value);

// A phi at the start of the block. The caller fills in an operand for each predecessor.
struct ir_value *ir_phi(struct ir_function *function, struct ir_block *block, enum ir_type type);

struct ir_block *ir_block(struct ir_function *function);
void ir_jump(struct ir_function *function, struct ir_block *target);
void ir_branch(struct ir_function *function, struct ir_value *condition, struct ir_block *if_true,
               struct ir_block *if_false);

// Changing.

void ir_remove(struct ir_value *value);
void ir_replace(struct ir_value *value, struct ir_value *replacement); // and removes it
void ir_move(struct ir_function *function, struct ir_value *value);    // to the cursor

// The variable that a pointer surely points into, or NULL.
struct ir_variable *ir_pointer_variable(struct ir_value *pointer);

// A pure operation on constants, and on anything: the second gives NULL if it knows no simpler way.
uint64_t ir_evaluate(enum ir_op op, enum ir_type result, enum ir_type operand,
                     const uint64_t *bits);
struct ir_value *ir_simplify(struct ir_function *function, enum ir_op op, enum ir_type type,
                             struct ir_value *const *operands);

static inline bool ir_is_arithmetic(enum ir_op op) {
  return op > IR_UNDEFINED && op < IR_MAP;
}

static inline bool ir_is_comparison(enum ir_op op) {
  return (op >= IR_EQ && op <= IR_SLE) || (op >= IR_FEQ && op <= IR_FUNO);
}

// A zeroed table for one pass, indexed by the ids of the values that exist now or by block order.
#define IR_VALUE_TABLE(function, type)                                                             \
  ARENA_ARRAY((function)->scratch, type, (function)->value_count)
#define IR_BLOCK_TABLE(function, type)                                                             \
  ARENA_ARRAY((function)->scratch, type, (function)->blocks.count)

void ir_print(const struct ir_function *function, struct text *text);
