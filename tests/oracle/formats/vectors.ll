; diff covers gathers and scatters, vectors and integers of odd sizes, and bitwise functions, both
; where the translator uses their extensions and where it does without.
; REQUIRES: current-spirv, llvm-22+
; RUN: lockstep diff %s
; RUN: lockstep diff %s --translator "lockstep-spirv --spirv-ext=+all,+SPV_KHR_fma,+SPV_INTEL_masked_gather_scatter,+SPV_EXT_long_vector,+SPV_KHR_float_controls2,+SPV_KHR_poison_freeze"
; RUN: lockstep diff %s --translator "lockstep-spirv --spirv-ext=+all,+SPV_KHR_untyped_pointers"
target triple = "spir64-unknown-unknown"

declare spir_func i64 @_Z13get_global_idj(i32)
declare <4 x i32> @llvm.masked.gather.v4i32.v4p1(<4 x ptr addrspace(1)>, <4 x i1>, <4 x i32>)
declare void @llvm.masked.scatter.v4i32.v4p1(<4 x i32>, <4 x ptr addrspace(1)>, <4 x i1>)
declare <5 x float> @llvm.fma.v5f32(<5 x float>, <5 x float>, <5 x float>)
declare spir_func i32 @_Z28__spirv_BitwiseFunctionINTELiiii(i32, i32, i32, i32)

define spir_kernel void @masked(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr <4 x i32>, ptr addrspace(1) %in, i64 %id
  %to = getelementptr <4 x i32>, ptr addrspace(1) %out, i64 %id
  %x = load <4 x i32>, ptr addrspace(1) %from
  %indexes = and <4 x i32> %x, splat (i32 3)
  %mask = icmp sgt <4 x i32> %x, splat (i32 1)
  %sources = getelementptr i32, ptr addrspace(1) %from, <4 x i32> %indexes
  %targets = getelementptr i32, ptr addrspace(1) %to, <4 x i32> %indexes
  %y = call <4 x i32> @llvm.masked.gather.v4i32.v4p1(<4 x ptr addrspace(1)> align 4 %sources, <4 x i1> %mask, <4 x i32> splat (i32 7))
  %sum = add <4 x i32> %x, %y
  call void @llvm.masked.scatter.v4i32.v4p1(<4 x i32> %sum, <4 x ptr addrspace(1)> align 4 %targets, <4 x i1> %mask)
  ret void
}

define spir_kernel void @lengths(ptr addrspace(1) %fives, ptr addrspace(1) %many, ptr addrspace(1) %ones) {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %p5 = getelementptr <5 x float>, ptr addrspace(1) %fives, i64 %id
  %p32 = getelementptr <32 x i8>, ptr addrspace(1) %many, i64 %id
  %p1 = getelementptr <1 x i32>, ptr addrspace(1) %ones, i64 %id
  %a = load <5 x float>, ptr addrspace(1) %p5
  %fused = call <5 x float> @llvm.fma.v5f32(<5 x float> %a, <5 x float> %a, <5 x float> %a)
  store <5 x float> %fused, ptr addrspace(1) %p5
  %b = load <32 x i8>, ptr addrspace(1) %p32
  %squares = mul <32 x i8> %b, %b
  store <32 x i8> %squares, ptr addrspace(1) %p32
  %c = load <1 x i32>, ptr addrspace(1) %p1
  %frozen = freeze <1 x i32> %c
  %twice = add <1 x i32> %frozen, %c
  store <1 x i32> %twice, ptr addrspace(1) %p1
  ret void
}

define spir_kernel void @widths(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr i64, ptr addrspace(1) %in, i64 %id
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
  %x = load i64, ptr addrspace(1) %from
  %wide = sext i64 %x to i128
  %square = mul i128 %wide, %wide
  %quotient = udiv i128 %square, 1000003
  %high = lshr i128 %quotient, 50
  %odd = trunc i128 %high to i33
  %shifted = ashr i33 %odd, 1
  %a = trunc i33 %shifted to i32
  %b = trunc i64 %x to i32
  %nibble = trunc i64 %x to i4
  %c = sext i4 %nibble to i32
  %mixed = call spir_func i32 @_Z28__spirv_BitwiseFunctionINTELiiii(i32 %a, i32 %b, i32 %c, i32 150)
  store i32 %mixed, ptr addrspace(1) %to
  ret void
}
