#include "interp/families.h"

#include "interp/builtins/builtins.h"
#include "interp/lower/tables.h"
#include "interp/pipes/pipes.h"

// The first that takes an instruction lowers it.
lower_family *const instruction_families[] = {
    lower_small_floats,
    lower_wide_integers,
    lower_matrices,
    lower_float_controls,
    lower_memory,
    lower_arithmetic,
    lower_variables,
    lower_constants,
    lower_pointers,
    lower_composites,
    lower_calls,
    lower_copies,
    lower_pipes,
    lower_synchronization,
    lower_stack,
    lower_gathers,
    lower_no_meaning,
    lower_builtins,
    NULL,
};
