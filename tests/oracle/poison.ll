; Poison counts only where it matters, and an endless loop ends at the step limit.
; RUN: %exits 3 lockstep diff %s --max-steps 1000 | FileCheck %s
target triple = "spir64-unknown-unknown"

; CHECK: not_chosen: agree
define spir_kernel void @not_chosen(ptr addrspace(1) %out, <2 x i32> %x) {
  %shifted = shl <2 x i32> %x, <i32 1, i32 32>
  %chosen = select <2 x i1> <i1 true, i1 false>, <2 x i32> %shifted, <2 x i32> %x
  store <2 x i32> %chosen, ptr addrspace(1) %out, align 8
  ret void
}

; CHECK: through_a_loop: undefined: arithmetic: a shift by the operand's width or more
define spir_kernel void @through_a_loop(ptr addrspace(1) %out, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 30, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %shifted = lshr i32 %x, %i
  %more = xor i32 %sum, %shifted
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 34
  br i1 %again, label %loop, label %end
end:
  store i32 %sum, ptr addrspace(1) %out, align 4
  ret void
}

; CHECK: not_exact: undefined: arithmetic: an operand that the instruction rules out
define spir_kernel void @not_exact(ptr addrspace(1) %out, i32 %x) {
  %odd = or i32 %x, 1
  %half = ashr exact i32 %odd, 1
  store i32 %half, ptr addrspace(1) %out, align 4
  ret void
}

; CHECK: endless: step-limit: non-termination
define spir_kernel void @endless(ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  store i32 1, ptr addrspace(1) %out, align 4
  br label %loop
}
