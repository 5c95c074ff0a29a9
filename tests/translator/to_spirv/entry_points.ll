; A kernel that is called, and a constructor, each get an entry point of their own.
; RUN: lockstep-spirv %s -o %t.spv
; RUN: spirv-val %t.spv
; RUN: spirv-dis %t.spv | FileCheck %s
target triple = "spir64"

; CHECK: OpEntryPoint Kernel [[INNER:%[0-9]+]] "inner"
; CHECK: OpEntryPoint Kernel %outer "outer"
; CHECK: OpEntryPoint Kernel [[SETUP:%[0-9]+]] "setup"
; CHECK: OpExecutionMode [[SETUP]] Initializer
; CHECK: [[INNER]] = OpFunction
; CHECK: OpFunctionCall %void %inner
; CHECK: [[SETUP]] = OpFunction
; CHECK: OpFunctionCall %void %setup

@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @setup, ptr null}]

define spir_kernel void @inner() {
  ret void
}

define spir_kernel void @outer() {
  call spir_kernel void @inner()
  ret void
}

define internal spir_func void @setup() {
  ret void
}
