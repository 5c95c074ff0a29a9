// The operations that generated kernels are made of: one table for each language.
//
// `operands` has a letter for each operand, which gives its type from the result's:
//
//   T the same          E its element           V a vector of it        U it, unsigned
//   I an integer of its length                  F a float of its length
//   N a narrower number of its kind and length  W a wider one           X as many bits, any shape
//   C a number of its length and width          L any length of its element
//   B a truth of its length                     b one truth             i a 32-bit integer
//   S the same as the operand before
//
// `text` is one or more lines. In LLVM IR the last defines $r; in OpenCL C it is the expression.
//
//   $0 to $2 operands   $a to $e temporaries    $o the name             $(x|y) x or y
//   $T the type         $A operand 0's type     $E $B $U as above       $P what C promotes $U to
//   $M $N  $T and $A in an intrinsic's name     $n $l their lengths, or nothing for a scalar
//   $k a lane           $m a shuffle's mask     $s a place in `out`     $g the work-group size
//   ${7} ${bits} a constant of $T               ${:7} one of $A         ${:limit} one that fits $T
//   $[i32,1] a pointer to i32 in address space 1                        $'x' the argument x
//
// A function that LLVM IR calls, unless it is among the definitions, is declared from the call, by
// leaving its arguments out.
#pragma once

#include "oracle/fuzz/program.h"

enum rule_flag {
  // What the result may be.
  RULE_UNSIGNED = 1 << 0,
  RULE_SIGNED = 1 << 1,
  RULE_INTEGER = RULE_UNSIGNED | RULE_SIGNED,
  RULE_FLOAT = 1 << 2,
  RULE_TRUTH = 1 << 3, // i1
  RULE_BITS = RULE_INTEGER | RULE_TRUTH,
  RULE_ANY = RULE_BITS | RULE_FLOAT,
  RULE_SCALAR = 1 << 4,
  RULE_VECTOR = 1 << 5,
  RULE_EVEN_BYTES = 1 << 6, // as bswap needs
  RULE_32_BITS = 1 << 7,
  RULE_64_BITS = 1 << 8,
  RULE_NOT_3 = 1 << 9, // a vector of three has padding

  RULE_IN_KERNEL = 1 << 10, // it uses the kernel's arguments
  RULE_UNIFORM = 1 << 11,   // the whole work-group must reach it
  RULE_NO_RESULT = 1 << 12, // the type is only that of its operands
  RULE_COMPARES = 1 << 13,  // it makes a condition that may go either way

  RULE_WORD = RULE_UNSIGNED | RULE_SCALAR | RULE_32_BITS | RULE_IN_KERNEL,
  RULE_LONG = RULE_UNSIGNED | RULE_SCALAR | RULE_64_BITS | RULE_IN_KERNEL,
};

struct fuzz_rule {
  const char *names; // separated by spaces; NULL ends a table
  unsigned flags;    // enum rule_flag
  unsigned feature;  // enum fuzz_feature, or 0
  const char *operands;
  const char *text;
};

extern const struct fuzz_rule rules_opencl[], rules_llvm[];

// A variable or a function that a module has if it mentions `name`. Its text is like a rule's, and
// may mention only the definitions before it. An empty one ends a table.
struct definition {
  const char *name, *text;
};

extern const struct definition definitions_opencl[], definitions_llvm[];
