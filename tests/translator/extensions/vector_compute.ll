; The VC attributes of variables, functions and parameters survive.
; RUN: lockstep-spirv --spirv-ext=+SPV_INTEL_vector_compute,+SPV_INTEL_float_controls2 %s -o %t.spv
; RUN: lockstep-spirv -to-text %t.spv -o - | FileCheck %s --check-prefix=SPIRV
; RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s --check-prefix=LLVM
target triple = "spir64-unknown-unknown"

; 145 is the alternate mode (1), rounding up (16), and subnormal floats kept (128).
; SPIRV-DAG: ExecutionMode [[#]] 5618 256
; SPIRV-DAG: ExecutionMode [[#]] 5620 64
; SPIRV-DAG: ExecutionMode [[#]] 4459 32
; SPIRV-DAG: ExecutionMode [[#]] 4460 64
; SPIRV-DAG: Decorate [[#]] FunctionRoundingModeINTEL 16 1
; SPIRV-DAG: Decorate [[#]] GlobalVariableOffsetINTEL 12
; LLVM: @state = {{.*}}<32 x i8> {{.*}}#[[#STATE:]]
; LLVM: define spir_kernel void @k(i32 "VCArgumentIOKind"="1" %a) #[[#KERNEL:]]
; LLVM: define spir_func "VCSingleElementVector"="0" i32 @f() #[[#FUNCTION:]]
; LLVM-DAG: attributes #[[#STATE]] = { "VCByteOffset"="12" "VCGlobalVariable" }
; LLVM-DAG: attributes #[[#KERNEL]] = { nounwind "VCFloatControl"="145" "VCFunction" "VCSLMSize"="256" }
; LLVM-DAG: attributes #[[#FUNCTION]] = { nounwind "VCFloatControl"="48" "VCFunction" "VCStackCall" }
@state = internal global <32 x i8> undef #0

define spir_kernel void @k(i32 "VCArgumentIOKind"="1" %a) #1 {
  ret void
}

define spir_func "VCSingleElementVector"="0" i32 @f() #2 {
  ret i32 0
}

attributes #0 = { "VCGlobalVariable" "VCByteOffset"="12" }
attributes #1 = { "VCFunction" "VCSLMSize"="256" "VCFloatControl"="145" }
attributes #2 = { "VCFunction" "VCStackCall" "VCFloatControl"="48" }
