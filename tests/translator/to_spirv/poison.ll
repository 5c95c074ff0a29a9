; LLVM's poison does no harm until it is used, and a freeze ends it. SPIR-V has no freeze, and an
; overflow under NoSignedWrap or a lane past the end is undefined behaviour at once.
; REQUIRES: llvm-18+
; RUN: lockstep-spirv --spirv-max-version=1.4 %s -o %t.spv
; RUN: spirv-val %t.spv
; RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s
; RUN: lockstep-spirv -s %s -o %t.bc && llvm-dis %t.bc -o - | FileCheck %s --check-prefix=REGULAR
target triple = "spir64-unknown-unknown"

; CHECK-LABEL: @used(
; CHECK: %sum = add nsw i32
define spir_func i32 @used(i32 %x, i1 %c) {
entry:
  %sum = add nsw i32 %x, 1
  br i1 %c, label %side, label %end
side:
  br label %end
end:
  ret i32 %sum
}

; CHECK-LABEL: @chosen(
; CHECK: %sum = add i32
define spir_func i32 @chosen(i32 %x, i1 %c) {
  %sum = add nsw i32 %x, 1
  %r = select i1 %c, i32 %sum, i32 0
  ret i32 %r
}

; CHECK-LABEL: @hoisted(
; CHECK: %sum = add i32
define spir_func i32 @hoisted(i32 %x, i1 %c) {
entry:
  %sum = add nuw i32 %x, 1
  br i1 %c, label %side, label %end
side:
  ret i32 %sum
end:
  ret i32 0
}

; CHECK-LABEL: @callee(
; CHECK: %product = mul i32
define internal spir_func i32 @callee(i32 %x) {
  %product = mul nsw i32 %x, %x
  ret i32 %product
}

; CHECK-LABEL: @frozen_far_away(
; CHECK: %argument = sub i32
; CHECK: %after = add nsw i32
define spir_func i32 @frozen_far_away(i32 %x, ptr addrspace(3) %p) {
  %argument = sub nsw i32 %x, 5
  %result = call spir_func i32 @callee(i32 %argument)
  store i32 %result, ptr addrspace(3) %p
  %loaded = load i32, ptr addrspace(3) %p
  %frozen = freeze i32 %loaded
  %after = add nsw i32 %frozen, 1
  ret i32 %after
}

; CHECK-LABEL: @frozen_shift(
; CHECK: [[FITS:%.*]] = icmp ult i32 %by, 32
; CHECK: [[BY:%.*]] = select i1 [[FITS]], i32 %by, i32 0
; CHECK: shl i32 %x, [[BY]]
define spir_func i32 @frozen_shift(i32 %x, i32 %by) {
  %shifted = shl i32 %x, %by
  %frozen = freeze i32 %shifted
  ret i32 %frozen
}

; CHECK-LABEL: @frozen_float(
; CHECK: fdiv nsz float
; CHECK: convert_int_sat
define spir_func i32 @frozen_float(float %x, float %y) {
  %quotient = fdiv nnan ninf nsz float %x, %y
  %integer = fptosi float %quotient to i32
  %frozen = freeze i32 %integer
  ret i32 %frozen
}

; CHECK-LABEL: @frozen_choice(
; CHECK: select i1 %c, i32 %x, i32 0
define spir_func i32 @frozen_choice(i32 %x, i1 %c) {
  %r = select i1 %c, i32 %x, i32 undef
  %frozen = freeze i32 %r
  ret i32 %frozen
}

; CHECK-LABEL: @frozen_variable(
; CHECK: llvm.memcpy
; CHECK: load i32
define spir_func i32 @frozen_variable() {
  %variable = alloca i32
  %unset = load i32, ptr %variable
  %frozen = freeze i32 %unset
  ret i32 %frozen
}

; The IR that -s writes has no freeze either, so it may not keep the flags.
; REGULAR-LABEL: @frozen_flags(
; REGULAR: %sum = add i32
; REGULAR: %half = udiv i32
define spir_func i32 @frozen_flags(i32 %x) {
  %sum = add nsw i32 %x, 1
  %half = udiv exact i32 %sum, 2
  %frozen = freeze i32 %half
  ret i32 %frozen
}
