; A work-item that traps goes no further, whatever follows in its block.
; RUN: lockstep-spirv %s -o %t.spv && spirv-val %t.spv
; RUN: lockstep run %t.spv --global 1 i32:1 i32=0 --print 0 | FileCheck %s --check-prefix=CLEAN
; RUN: %exits 1 lockstep run %t.spv --global 1 i32:1 i32=1 2>&1 | FileCheck %s
; RUN: %exits 1 lockstep run %t.spv --global 1 i32:1 i32=2 2>&1 | FileCheck %s
; RUN: %exits 1 lockstep run %s --engine native --global 1 i32:1 i32=1 2>&1 | FileCheck %s
; RUN: lockstep diff %s --global 1 i32:1 i32=0
; CLEAN: {{^}}7{{$}}
; CHECK: error: trap
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %out, i32 %way) {
entry:
  switch i32 %way, label %done [i32 1, label %ends
                                i32 2, label %goes_on]
ends:
  call void @llvm.trap()
  unreachable
goes_on:
  call void @llvm.ubsantrap(i8 3)
  br label %done
done:
  %value = phi i32 [7, %entry], [8, %goes_on]
  store i32 %value, ptr addrspace(1) %out
  ret void
}

declare void @llvm.trap()
declare void @llvm.ubsantrap(i8)
