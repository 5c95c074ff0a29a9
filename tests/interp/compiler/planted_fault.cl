// The comparisons of the tiers see a fault in compiled code.
// DEFINE: %{faulty} = env LOCKSTEP_CACHE=0 LOCKSTEP_COMPILER=%S/Inputs/faulty_compiler
// DEFINE: %{fuzz} = lockstep fuzz --compile --without loops,gotos --reduce-time 0 --count 1 --out %t.fuzz
kernel void mix(global uint *out, global const uint *a, global const uint *b) {
  out[get_global_id(0)] = a[get_global_id(0)] ^ b[get_global_id(0)];
}
// CHECK: compiled code does not match the interpreter
// FUZZ: 0 agree, 1 failed, 0 without a verdict{{$}}

// diff tries both forms.
// RUN: %exits 3 %{faulty} FAULTY_FORM=0 lockstep diff %s --compile 2>&1 | FileCheck %s
// RUN: %exits 3 %{faulty} FAULTY_FORM=1 lockstep diff %s --compile 2>&1 | FileCheck %s

// fuzz tries whole batches on even programs, and one work-item at a time on odd ones.
// RUN: %exits 1 %{faulty} FAULTY_FORM=0 %{fuzz} --first 0 | FileCheck %s --check-prefixes=CHECK,FUZZ
// RUN: %exits 1 %{faulty} FAULTY_FORM=1 %{fuzz} --first 1 | FileCheck %s --check-prefixes=CHECK,FUZZ
