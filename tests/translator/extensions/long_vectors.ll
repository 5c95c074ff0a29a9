; Vectors of other lengths and of pointers are kept, and so are gathers and scatters.
; REQUIRES: current-spirv, llvm-22+
; RUN: lockstep-spirv --spirv-ext=+SPV_EXT_long_vector,+SPV_INTEL_masked_gather_scatter %s -o %t.spv
; RUN: lockstep-spirv -to-text %t.spv -o - | FileCheck %s --check-prefix=SPIRV
; RUN: lockstep-spirv -r -S %t.spv -o %t.ll
; RUN: FileCheck %s --check-prefix=LLVM < %t.ll
; RUN: lockstep-spirv --spirv-ext=+SPV_EXT_long_vector,+SPV_INTEL_masked_gather_scatter %t.ll -o %t.again.spv
target triple = "spir64-unknown-unknown"

; SPIRV: Capability LongVectorEXT
; SPIRV-NOT: VectorAnyINTEL
; SPIRV: TypeVector [[#]] [[#]] 5
; SPIRV: MaskedGatherINTEL [[#]] [[#GATHERED:]] [[#]] 4
; SPIRV: MaskedScatterINTEL [[#GATHERED]] [[#]] 2
; LLVM: @llvm.masked.gather.v5i32.v5p1(<5 x ptr addrspace(1)> align 4 %{{.*}}, <5 x i1> %mask, <5 x i32> %index)
; LLVM: @llvm.masked.scatter.v5i32.v5p1(<5 x i32> %values, <5 x ptr addrspace(1)> align 2 %{{.*}}, <5 x i1> %mask)
define spir_func void @f(ptr addrspace(1) %data, <5 x i32> %index, <5 x i1> %mask) {
  %places = getelementptr i32, ptr addrspace(1) %data, <5 x i32> %index
  %values = call <5 x i32> @llvm.masked.gather.v5i32.v5p1(<5 x ptr addrspace(1)> align 4 %places, <5 x i1> %mask, <5 x i32> %index)
  call void @llvm.masked.scatter.v5i32.v5p1(<5 x i32> %values, <5 x ptr addrspace(1)> align 2 %places, <5 x i1> %mask)
  ret void
}
