; Each work-item has its own copy of a thread-local variable, which starts as its initializer.
; REQUIRES: llvm-16+
; RUN: lockstep-spirv %s -o %t.spv && spirv-val %t.spv
; RUN: lockstep run %t.spv --global 4 i64:4 --print 0 | FileCheck %s
; CHECK: {{^}}10 11 12 13{{$}}

; RUN: sed 's/spir_kernel/spir_func/' %s | %exits 2 lockstep-spirv 2>&1 | FileCheck %s --check-prefix=OUTSIDE
; OUTSIDE: the thread-local variable @count must
target triple = "spir64"

@count = internal thread_local global i64 10

define spir_kernel void @k(ptr addrspace(1) %out) {
  %item = call i64 @_Z13get_global_idj(i32 0)
  %first = call ptr @llvm.threadlocal.address.p0(ptr @count)
  %old = atomicrmw add ptr %first, i64 %item monotonic
  %second = call ptr @llvm.threadlocal.address.p0(ptr @count)
  %new = load i64, ptr %second
  %place = getelementptr i64, ptr addrspace(1) %out, i64 %item
  store i64 %new, ptr addrspace(1) %place
  ret void
}

declare i64 @_Z13get_global_idj(i32)
declare ptr @llvm.threadlocal.address.p0(ptr)
