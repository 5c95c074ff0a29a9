; An optimiser may rely on `returned`, and may read all that `dereferenceable` promises.
; RUN: lockstep diff %s --optimizer 'opt -O2' --trials 4 --kernel returned | FileCheck %s
; CHECK: returned: agree
; DEFINE: %{early} = lockstep diff %s --optimizer 'opt -O2' --kernel early --global 1
; RUN: %exits 3 %{early} i32:8 i32:1 i32=0
; RUN: %{early} i32:1000 i32:1 i32=0
; RUN: opt -O2 -S %s -o %t.ll
; RUN: %exits 3 lockstep diff %s %t.ll --kernel early --global 1 i32:8 i32:1 i32=0
; RUN: sed 's/\[7,/[8,/' %s > %t.ll
; RUN: %exits 1 lockstep diff %s %t.ll --kernel early --global 1 i32:1000 i32:1 i32=0
target triple = "spir64-unknown-unknown"

declare spir_func i32 @same(i32 returned)

define spir_func i32 @returned(i32 %x) {
  %y = call spir_func i32 @same(i32 %x)
  %sum = add i32 %y, 1
  ret i32 %sum
}

define spir_kernel void @early(ptr addrspace(1) dereferenceable(4000) align 4 %in,
                               ptr addrspace(1) %out, i32 %choice) {
entry:
  %reads = icmp eq i32 %choice, 123457
  br i1 %reads, label %read, label %write
read:
  %last = getelementptr inbounds i32, ptr addrspace(1) %in, i64 999
  %loaded = load i32, ptr addrspace(1) %last, align 4
  br label %write
write:
  %result = phi i32 [%loaded, %read], [7, %entry]
  store i32 %result, ptr addrspace(1) %out
  ret void
}
