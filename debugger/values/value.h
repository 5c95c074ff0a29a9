// Typed values, as one work-item sees them at one site. Reading one changes nothing in the run.
//
// All of this runs under view_guard, and a failure leaves by view_fail. A value in memory is good
// only until the run goes on.
#pragma once

#include "debugger/values/symbols.h"
#include "interp/instruments/probes/probes.h"
#include "runner/job/job.h"

struct debug_view {
  struct symbols *symbols;
  const struct job *job; // its objects can be named from anywhere, and before and after the run
  const struct signature *signatures; // that it is bound to

  // Without a range there is no work-item, and without `probed` it has ids but no variables.
  const struct range *range;
  const struct group *group;
  uint32_t item; // the local linear id
  const struct probed_group *probed;
  const struct probe_site *site; // whose scope names are looked up in, or NULL
};

// The same program, as a work-item sees it at its position. `probed` may be NULL.
struct debug_view view_of_item(const struct debug_view *view, const struct probed_group *probed,
                               uint32_t item);

bool view_guard(const struct debug_view *view, void (*work)(void *), void *context,
                struct error *error);
#define view_fail(view, ...) arena_fail((view)->symbols->arena, __VA_ARGS__)

// As probe_object_at, for the job's objects too.
struct probe_object view_object_at(const struct debug_view *view, uint64_t pointer);
uint64_t view_job_pointer(size_t object);

enum { VALUE_MAX_BYTES = 128 }; // outside memory

enum value_form {
  VALUE_SCALAR, // `bits`, extended by the sign. A pointer is a pointer here, and not an address
  VALUE_MEMORY, // at the pointer `bits`
  VALUE_BYTES, // as memory would hold it; `known` has a bit for each byte that is not optimised out
};

struct value {
  const struct source_type *type;
  enum value_form form;
  uint64_t bits;
  uint8_t bit_shift, bit_width; // of a bit field
  bool is_fixed;                // a whole variable that has this pointer in every work-item
  uint64_t known[VALUE_MAX_BYTES / 64];
  uint8_t bytes[VALUE_MAX_BYTES];
};

struct value value_integer(const struct source_type *type, uint64_t bits); // wraps it to fit
struct value value_real(const struct source_type *type, double number);    // rounds it
struct value value_in_memory(const struct source_type *type, uint64_t pointer);
struct value value_of_bytes(const struct source_type *type, const void *bytes, size_t size);

bool value_is_integer(const struct value *value); // or a bool
bool value_is_known(const struct value *value);

// The bits of a number, a pointer or a handle. An array gives a pointer to its start.
uint64_t value_bits(const struct debug_view *view, const struct value *value);
double value_to_double(const struct debug_view *view, const struct value *value);
void value_read(const struct debug_view *view, const struct value *value,
                void *bytes); // all of its size

// Whether all of a value in memory lies within its object.
bool value_is_in_bounds(const struct debug_view *view, const struct value *value);

struct value value_part(const struct value *whole, const struct source_type *type, uint64_t offset);
struct value value_member_at(const struct value *record, const struct source_member *member);

// Looks into base classes and anonymous members too.
bool value_find_member(const struct value *record, const char *name, struct value *member);

// Of an array, a vector, or what a pointer points to.
struct value value_element(const struct debug_view *view, const struct value *value, int64_t index);

// What a reference refers to. Any other value stays as it is.
struct value value_referent(const struct debug_view *view, struct value value);

// format.c

// `style` is 0, or a letter of gdb's: x, d, u, t or c.
void value_format(struct text *text, const struct debug_view *view, const struct value *value,
                  char style);

// scope.c

struct source_variable {
  const char *name; // it lasts as long as the symbols
  bool is_parameter;
  struct value value;
};

// Visits the variables that are in scope in the view's frame, from the innermost scope outwards,
// until `visit` gives true. Says whether it did.
typedef bool scope_visitor(void *context, const struct source_variable *variable);
bool scope_visit(const struct debug_view *view, scope_visitor *visit, void *context);

// The same for the program's variables, and for the job's objects.
bool scope_visit_globals(const struct debug_view *view, scope_visitor *visit, void *context);
bool scope_visit_arguments(const struct debug_view *view, scope_visitor *visit, void *context);

// The same for all of the work-item's frames outside libraries, and then the program's variables.
bool scope_visit_frames(const struct debug_view *view, scope_visitor *visit, void *context);

// A kernel's parameter as the module names it, or else as its debug information does, or "".
const char *scope_parameter_name(const struct debug_view *view, const struct signature *signature,
                                 size_t position);

// The variable among those that a pointer points into.
bool scope_find_holder(const struct debug_view *view, uint64_t pointer,
                       struct source_variable *holder);

struct value scope_find(const struct debug_view *view, const char *name);
bool scope_find_result(const struct debug_view *view, struct value *result); // of the view's frame
struct value scope_value_of(const struct debug_view *view, const struct probe_variable *variable);
