// The parts of a harness that are the same in LLVM IR and in SPIR-V. They run under the guard of
// the builder's arena.
#pragma once

#include "oracle/harness/harness.h"

#include <stdint.h>

// An LLVM reference or a SPIR-V id.
typedef uintptr_t harness_type, harness_value;

enum type_kind {
  TYPE_OTHER,
  TYPE_INTEGER, // a bool has one bit
  TYPE_FLOAT,
  TYPE_SMALL_FLOAT, // such as bfloat16, of which only the bits are used
  TYPE_VECTOR,
  TYPE_AGGREGATE,
  TYPE_POINTER,        // that a kernel's parameter cannot be
  TYPE_KERNEL_POINTER, // to global, constant or local memory
  TYPE_HANDLE,         // an image, a sampler or a pipe
};

struct type_facts {
  enum type_kind kind;
  uint64_t size; // the bits of a number, or the members of a vector or an aggregate
};

enum harness_operation { HARNESS_ADD, HARNESS_MULTIPLY, HARNESS_SHIFT_LEFT, HARNESS_SHIFT_RIGHT };

// Adds instructions at the point where a language's writer stands. It is that writer's first
// member.
struct builder {
  struct arena *arena;
  struct type_facts (*describe)(struct builder *self, harness_type type);
  harness_type (*member_type)(struct builder *self, harness_type type, unsigned index);
  harness_type (*number_type)(struct builder *self, bool is_float, unsigned bits);
  harness_type (*type_of)(struct builder *self, harness_value value);
  harness_value (*constant)(struct builder *self, harness_type type, uint32_t number); // 0 is null
  harness_value (*extract)(struct builder *self, harness_value whole, unsigned index);
  harness_value (*insert)(struct builder *self, harness_value whole, harness_value member,
                          unsigned index);
  // Between numbers. Integers are unsigned.
  harness_value (*convert)(struct builder *self, harness_value value, harness_type type);
  harness_value (*compute)(struct builder *self, enum harness_operation operation,
                           harness_value left, harness_value right);
  void (*print)(struct builder *self, const char *format, const harness_value *values,
                unsigned count);
  // Constants: a number from its low 64 bits, and a vector or an aggregate from its members.
  harness_value (*from_bits)(struct builder *self, harness_type type, uint64_t bits);
  harness_value (*compose)(struct builder *self, harness_type type, const harness_value *members,
                           unsigned count);
  enum harness_numbers numbers;
};

// How a private variable is used, through any pointer that is computed from it.
enum variable_use { USE_READ = 1, USE_WRITTEN = 2, USE_GIVEN_TO_BUILTIN = 4, USE_ESCAPES = 8 };

// values.c

enum { HARNESS_MAX_LEAVES = 256 }; // the numbers and pointers in one value

typedef VECTOR(uintptr_t) harness_list; // of types or values

// Whether the type holds numbers, and whether printing a value shows all of it.
bool harness_can_print(struct builder *builder, harness_type type);
bool harness_prints_all(struct builder *builder, harness_type type);

// Prints the label, then the numbers in the values.
void harness_print(struct builder *builder, const char *label, const harness_value *values,
                   size_t count);
void harness_print_discarded(struct builder *builder, const char *function, const char *what,
                             harness_value value);

void harness_print_block(struct builder *builder, const char *function, unsigned block);

// A constant with the builder's numbers, which follow from `ordinal`. Its pointers are null.
harness_value harness_first_value(struct builder *builder, harness_type type, uint32_t ordinal);

bool harness_is_made_of_floats(struct builder *builder, harness_type type); // one, or a vector

// Begins the body of a declared function: prints the call, and gives what its results follow from.
struct harness_call {
  uint32_t name_hash;
  harness_value seed; // of 32 bits, from the name and the integer arguments
};
struct harness_call harness_answer_call(struct builder *builder, const char *name,
                                        const harness_value *arguments, size_t count);
harness_value harness_make_result(struct builder *builder, harness_type type,
                                  struct harness_call call);

// Adds the types of the kernel parameters that carry a value of this type. False if none can.
bool harness_list_inputs(struct builder *builder, harness_type type, harness_list *types);
// Builds that value from those parameters, and moves the cursor past them.
harness_value harness_receive(struct builder *builder, harness_type type,
                              const harness_value **cursor);

// How many elements the private array has that a pointer parameter gets.
uint32_t harness_array_length(uint64_t element_bytes);

// functions.c

struct harness_function {
  const char *name;
  bool is_kernel, is_exported, is_used, is_empty;
  bool has_private_pointer; // among a kernel's parameters, which no host can give
  bool is_worth_a_call;     // from a kernel of its own, even if it has callers
  bool is_reached;          // from a kernel
  unsigned changes;         // to itself
  VECTOR(struct harness_function *) callees;
};

struct harness_functions {
  VECTOR(struct harness_function *) all;
};

bool harness_is_declared(const struct harness_options *options, const char *name);
void harness_mark_reached(struct arena *arena, const struct harness_functions *functions);
bool harness_wants_wrapper(const struct harness_function *function,
                           const struct harness_options *options);

// Lists a kernel that calls `function`, or that prints the variables if that is NULL.
struct harness_function *harness_add_wrapper(struct arena *arena,
                                             struct harness_functions *functions,
                                             struct harness_function *function,
                                             const struct harness_options *options);

// Takes the changes that writing it gave.
void harness_finish_wrapper(struct harness_function *wrapper, unsigned changes);

// Lists the kernels that are worth running again.
void harness_list_entries(struct arena *arena, const struct harness_functions *functions,
                          struct text *entries);
