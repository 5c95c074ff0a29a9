// The header of a .npy file, which is a Python literal:
//
//     {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
//
// A structured array's 'descr' is a list of fields: [('id', '<u4'), ('at', '<f4', (3,))].
#pragma once

#include "base/arena.h"
#include "runtime/scalar.h"

enum { NPY_MAX_RANK = 64 }; // as in NumPy

struct npy_shape {
  size_t extents[NPY_MAX_RANK];
  unsigned rank;
  size_t count; // their product
};

struct npy_header {
  struct element_type element; // a pair for a complex number, and SCALAR_NONE for a struct
  size_t item_size;            // of one number, pair or struct
  bool big_endian, fortran_order;
  struct npy_shape shape;
};

// Use it under arena_guard. No array of more than `size_limit` bytes passes.
struct npy_header npy_parse_header(struct arena *arena, const char *text, size_t size_limit);

// NumPy's letter for the type's kind: 'f', 'i' or 'u'.
char npy_kind_of(enum scalar_type type);
