; Every work-group finds the initializer in its local variable, whatever an earlier group left there.
; RUN: lockstep run %s --global 64 --local 1 i32:64 --print 0 | FileCheck %s
; RUN: lockstep run %s --global 64 --local 1 i32:64 --print 0 --check all | FileCheck %s
; RUN: lockstep run %s --global 64 --local 1 i32:64 --print 0 --engine native | FileCheck %s
; RUN: lockstep diff %s --global 4 --local 1 i32:4
; CHECK: {{^(9 ){63}9$}}
target triple = "spir64"

@zero = internal addrspace(3) global i32 0
@pair = internal addrspace(3) global [2 x i32] [i32 5, i32 8]
declare spir_func i64 @_Z13get_global_idj(i32)

define spir_kernel void @k(ptr addrspace(1) %out) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %second = getelementptr i32, ptr addrspace(3) @pair, i32 1
  %a = load i32, ptr addrspace(3) @zero
  %b = load i32, ptr addrspace(3) %second
  %both = add i32 %a, %b
  %sum = add i32 %both, 1
  store i32 %sum, ptr addrspace(3) @zero
  store i32 %sum, ptr addrspace(3) %second
  %result = getelementptr i32, ptr addrspace(1) %out, i64 %i
  store i32 %sum, ptr addrspace(1) %result
  ret void
}
