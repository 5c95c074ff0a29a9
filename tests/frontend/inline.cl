// An inline function can be called however it is declared, optimised or not.
//
// RUN: lockstep run %s --global 1 i32:1 --print 0 --build-options '-Wall -Werror' | FileCheck %s
// RUN: lockstep run %s --global 1 i32:1 --print 0 --optimize | FileCheck %s
// CHECK: {{^}}31{{$}}

inline int plain(void) { return 1; }
extern inline int external(void) { return 2; }
static inline int internal(void) { return 4; }
extern __inline__ int underscores(void) { return 8; }
inline int declared_again(void) { return 16; }
extern int declared_again(void);
static inline int never_called(void) { return 32; }

kernel void k(global int *out) {
  *out = plain() + external() + internal() + underscores() + declared_again();
}
