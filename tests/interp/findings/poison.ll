; Optimised code computes results that it then discards, so only those that are used are reported.
; The expected verdicts are those of the LLVM Language Reference on poison.
; RUN: lockstep-spirv %s -o %t.spv
; DEFINE: %{run} = lockstep run %t.spv --global 1 --check arithmetic i32:1 --kernel
; RUN: %{run} shift i32=31
; RUN: %exits 1 %{run} shift i32=32 2>&1 | FileCheck %s --check-prefix=SHIFT
; RUN: %{run} guarded_shift i32=32
; RUN: %{run} narrow_sum i32=27
; RUN: %exits 1 %{run} narrow_sum i32=28 2>&1 | FileCheck %s --check-prefix=SIGNED
; RUN: %{run} unsigned_difference i32=5
; RUN: %exits 1 %{run} unsigned_difference i32=4 2>&1 | FileCheck %s --check-prefix=UNSIGNED
; RUN: %{run} frozen i32=2147483647
; SHIFT: error: undefined-result: the result of an oversized shift is written
; SIGNED: error: undefined-result: the result of a signed overflow
; UNSIGNED: error: undefined-result: the result of an unsigned overflow
target triple = "spir64"

define spir_kernel void @shift(ptr addrspace(1) %out, i32 %n) {
  %value = shl i32 1, %n
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @guarded_shift(ptr addrspace(1) %out, i32 %n) {
  %shifted = shl i32 1, %n
  %fits = icmp ult i32 %n, 32
  %value = select i1 %fits, i32 %shifted, i32 0
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @narrow_sum(ptr addrspace(1) %out, i32 %n) {
  %byte = trunc i32 %n to i8
  %value = add nsw i8 %byte, 100
  store i8 %value, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @unsigned_difference(ptr addrspace(1) %out, i32 %n) {
  %value = sub nuw i32 %n, 5
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @frozen(ptr addrspace(1) %out, i32 %n) {
  %sum = add nsw i32 %n, 1
  %value = freeze i32 %sum
  store i32 %value, ptr addrspace(1) %out
  ret void
}
