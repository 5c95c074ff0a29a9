; Calls through a chosen pointer, and through a table, run and survive the round trip.
; RUN: lockstep run %s --kernel chosen --global 1 i32:1 i32=5 --print 0 | grep -x 6
; RUN: lockstep run %s --kernel chosen --global 1 i32:1 i32=4 --print 0 | grep -x 12
; RUN: lockstep run %s --kernel from_table --global 1 i32:1 i32=5 --print 0 | grep -x 15
; RUN: lockstep diff %s
target triple = "spir64-unknown-unknown"

@table = internal addrspace(2) constant [2 x ptr] [ptr @next, ptr @triple], align 8

define spir_func i32 @next(i32 %x) {
  %result = add i32 %x, 1
  ret i32 %result
}

define spir_func i32 @triple(i32 %x) {
  %result = mul i32 %x, 3
  ret i32 %result
}

define spir_kernel void @chosen(ptr addrspace(1) %out, i32 %x) {
  %is_large = icmp sgt i32 %x, 4
  %target = select i1 %is_large, ptr @next, ptr @triple
  %result = call spir_func i32 %target(i32 %x)
  store i32 %result, ptr addrspace(1) %out, align 4
  ret void
}

define spir_kernel void @from_table(ptr addrspace(1) %out, i32 %x) {
  %index = and i32 %x, 1
  %entry = getelementptr [2 x ptr], ptr addrspace(2) @table, i32 0, i32 %index
  %target = load ptr, ptr addrspace(2) %entry, align 8
  %result = call spir_func i32 %target(i32 %x)
  store i32 %result, ptr addrspace(1) %out, align 4
  ret void
}
