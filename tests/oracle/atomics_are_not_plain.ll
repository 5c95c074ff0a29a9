; An atomic's own access is no plain one. Here only the first atomic may write in the original, and
; only the second in the other file, yet no write has moved.
; REQUIRES: llvm-22+
; RUN: sed 's/cmpxchg ptr .*/load atomic i32, ptr addrspace(1) %%cell seq_cst, align 4/' %s \
; RUN:   | sed 's/%%second = .*/%%second = atomicrmw or ptr addrspace(1) %%cell, i32 0 seq_cst/' > %t.ll
; RUN: lockstep diff %s %t.ll --global 1 i32:1=5
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %cell) {
  %first = cmpxchg ptr addrspace(1) %cell, i32 1, i32 2 seq_cst seq_cst
  %second = load atomic i32, ptr addrspace(1) %cell seq_cst, align 4
  ret void
}
