; These extensions take the place of standard forms only when they are named.
; REQUIRES: current-spirv, llvm-22+
; RUN: lockstep-spirv --spirv-ext=+SPV_KHR_fma,+SPV_KHR_float_controls2,+SPV_KHR_poison_freeze,+SPV_EXT_arithmetic_fence,+SPV_EXT_replicated_composites %s -o %t.spv
; RUN: lockstep-spirv -to-text %t.spv -o - | FileCheck %s --check-prefix=SPIRV
; RUN: lockstep-spirv -r -S %t.spv -o %t.ll
; RUN: FileCheck %s --check-prefix=LLVM < %t.ll
; RUN: lockstep-spirv --spirv-ext=+SPV_KHR_fma,+SPV_KHR_float_controls2,+SPV_KHR_poison_freeze,+SPV_EXT_arithmetic_fence,+SPV_EXT_replicated_composites %t.ll -o %t.again.spv
; spirv-val takes OpPoisonKHR only in a block.
; RUN: sed 's/> poison$/> %%x/' %s | lockstep-spirv --spirv-ext=+SPV_KHR_fma,+SPV_KHR_float_controls2,+SPV_KHR_poison_freeze,+SPV_EXT_arithmetic_fence,+SPV_EXT_replicated_composites - -o - | spirv-val -
; RUN: lockstep-spirv --spirv-ext=+all -spirv-text %s -o - | FileCheck %s --check-prefix=ALL
target triple = "spir64-unknown-unknown"

; ALL-NOT: Extension
; SPIRV-NOT: ExecutionMode [[#]] 31
; SPIRV: ExecutionModeId [[#]] 6028 [[#FLOAT:]] [[#NONE:]]
; SPIRV: ExecutionMode [[#]] 5157
; Every flag but Fast: 0x7000f.
; SPIRV: Decorate [[#]] FPFastMathMode 458767
; SPIRV: Constant [[#]] [[#NONE]] 0
; SPIRV: TypeFloat [[#FLOAT]] 32
; SPIRV-DAG: PoisonKHR [[#]] [[#POISON:]]
; SPIRV-DAG: ConstantCompositeReplicateEXT
; SPIRV: FmaKHR
; SPIRV: ArithmeticFenceEXT
; SPIRV: FreezeKHR [[#]] [[#]] [[#POISON]]
; LLVM: call <2 x float> @llvm.fma.v2f32({{.*}}, <2 x float> splat (float 2.000000e+00))
; LLVM: fmul reassoc nnan ninf nsz arcp contract
; LLVM: @llvm.arithmetic.fence.v2f32
; LLVM: freeze <2 x float> poison
; LLVM: !{ptr @k, i32 6028, float poison, i32 0}
define spir_kernel void @k(ptr addrspace(1) %out, <2 x float> %x) {
  %fused = call <2 x float> @llvm.fma.v2f32(<2 x float> %x, <2 x float> %x, <2 x float> <float 2.0, float 2.0>)
  %fast = fmul fast <2 x float> %fused, %x
  %fenced = call <2 x float> @llvm.arithmetic.fence.v2f32(<2 x float> %fast)
  %any = freeze <2 x float> poison
  %sum = fadd <2 x float> %fenced, %any
  store <2 x float> %sum, ptr addrspace(1) %out
  ret void
}
