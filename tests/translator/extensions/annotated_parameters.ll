; A parameter keeps its annotation, and a list of numbers may be quoted as a whole.
; REQUIRES: llvm-16+
; RUN: lockstep-spirv %s --spirv-ext=+SPV_INTEL_fpga_memory_attributes -o %t.spv
; RUN: lockstep-spirv -to-text %t.spv -o - | FileCheck %s --check-prefix=SPIRV
; RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s

; SPIRV: Decorate [[#]] BankBitsINTEL 4 5
; CHECK: @[[STRING:[0-9]+]] = {{.*}} c"{bank_bits:4,5}\00"
; CHECK: %[[SEEN:[0-9]+]] = call ptr @llvm.ptr.annotation{{.*}}(ptr %p, ptr @[[STRING]],
; CHECK: store i8 1, ptr %[[SEEN]]
target triple = "spir64"

@string = private constant [13 x i8] c"{5835:\224,5\22}\00", section "llvm.metadata"

define spir_func void @f(ptr %p) {
  %seen = call ptr @llvm.ptr.annotation.p0.p0(ptr %p, ptr @string, ptr null, i32 0, ptr null)
  store i8 1, ptr %seen
  ret void
}

declare ptr @llvm.ptr.annotation.p0.p0(ptr, ptr, ptr, i32, ptr)
