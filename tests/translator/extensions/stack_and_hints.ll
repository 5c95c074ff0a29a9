; A variable-length array, and what the optimiser may assume.
; RUN: lockstep-spirv --spirv-ext=+SPV_INTEL_variable_length_array,+SPV_KHR_expect_assume %s -o %t.spv
; RUN: lockstep-spirv -to-text %t.spv -o - | FileCheck %s --check-prefix=SPIRV
; RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s --check-prefix=LLVM
; RUN: %exits 2 lockstep-spirv %s -o %t.spv 2>&1 | grep SPV_INTEL_variable_length_array
target triple = "spir64-unknown-unknown"

; SPIRV: AssumeTrueKHR
; SPIRV: ExpectKHR [[#]] [[#LENGTH:]]
; SPIRV: SaveMemoryINTEL [[#]] [[#SAVED:]]
; SPIRV: VariableLengthArrayINTEL [[#]] [[#]] [[#LENGTH]]
; SPIRV: RestoreMemoryINTEL [[#SAVED]]
; LLVM: call void @llvm.assume(i1 %c)
; LLVM: %length = call i64 @llvm.expect.i64(i64 %n, i64 4)
; LLVM: %saved = call {{.*}} @llvm.stacksave
; LLVM: %array = alloca i32, i64 %length, align 64
; LLVM: call void @llvm.stackrestore{{.*}} %saved)
define spir_func void @f(i1 %c, i64 %n) {
  call void @llvm.assume(i1 %c)
  %length = call i64 @llvm.expect.i64(i64 %n, i64 4)
  %saved = call ptr @llvm.stacksave()
  %array = alloca i32, i64 %length, align 64
  store i32 1, ptr %array
  call void @llvm.stackrestore(ptr %saved)
  ret void
}

declare void @llvm.assume(i1)
declare i64 @llvm.expect.i64(i64, i64)
declare ptr @llvm.stacksave()
declare void @llvm.stackrestore(ptr)
