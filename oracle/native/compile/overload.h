// Names as the Itanium ABI mangles them. Results point into the symbol that they came from.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct mangled {
  const char *name; // not terminated
  size_t length;
  const char *parameters; // "" if the name is not mangled
};

struct mangled mangled_split(const char *symbol);
bool mangled_is(struct mangled mangled, const char *name);

// The spelling of one parameter, in `name` and `length`.
struct mangled mangled_parameter(struct mangled function, unsigned index);

// How unlike two spellings of a builtin's parameters are: 0 if alike, -1 if they mean other things.
// A substitution, such as S_, is like anything.
int overload_distance(const char *parameters, const char *candidate, bool is_32_bit);
