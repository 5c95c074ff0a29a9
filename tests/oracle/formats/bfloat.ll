; LLVM's bfloat, which has 8 significant bits and rounds to the nearest even.
; REQUIRES: current-spirv
; DEFINE: %{launch} = --kernel known --global 1 u32:1=257 u16:10 --print 1
; RUN: lockstep run %s %{launch} | FileCheck %s
; RUN: lockstep run %s %{launch} --engine native | FileCheck %s
; RUN: lockstep diff %s

; 257 and 259 are ties, which go to 256 (0x4380) and 260 (0x4382). 256 + 1 is 256 again, 256 / 3
; is 85.5 (0x42ab), -256 is 0xc380, and sqrt(260) is 16.125 (0x4181). 260 is more than 256, and its
; integer is 260. 256 * 3 + 260 = 1028 is a tie, which goes to 1024 (0x4480).
; CHECK: 17280 17282 17280 17067 50048 16769 1 260 17536 17280
target triple = "spir64-unknown-unknown"

declare spir_func i64 @_Z13get_global_idj(i32)
declare bfloat @llvm.sqrt.bf16(bfloat)
declare bfloat @llvm.fabs.bf16(bfloat)
declare bfloat @llvm.fma.bf16(bfloat, bfloat, bfloat)
declare spir_func bfloat @_Z11__spirv_DotDv4_DF16bS_(<4 x bfloat>, <4 x bfloat>)

define spir_func void @put(ptr addrspace(1) %out, i32 %index, bfloat %value) {
  %p = getelementptr bfloat, ptr addrspace(1) %out, i32 %index
  store bfloat %value, ptr addrspace(1) %p
  ret void
}

define spir_kernel void @known(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %n = load i32, ptr addrspace(1) %in
  %a = sitofp i32 %n to bfloat
  %f = uitofp i32 %n to float
  %g = fadd float %f, 2.0
  %b = fptrunc float %g to bfloat
  %sum = fadd bfloat %a, 0xR3F80
  %third = fdiv bfloat %a, 0xR4040
  %negative = fneg bfloat %a
  %root = call bfloat @llvm.sqrt.bf16(bfloat %b)
  %more = fcmp ogt bfloat %b, %a
  %more.short = zext i1 %more to i16
  %more.bits = bitcast i16 %more.short to bfloat
  %whole = fptoui bfloat %b to i16
  %whole.bits = bitcast i16 %whole to bfloat
  %fused = call bfloat @llvm.fma.bf16(bfloat %a, bfloat 0xR4040, bfloat %b)
  %size = call bfloat @llvm.fabs.bf16(bfloat %negative)
  call spir_func void @put(ptr addrspace(1) %out, i32 0, bfloat %a)
  call spir_func void @put(ptr addrspace(1) %out, i32 1, bfloat %b)
  call spir_func void @put(ptr addrspace(1) %out, i32 2, bfloat %sum)
  call spir_func void @put(ptr addrspace(1) %out, i32 3, bfloat %third)
  call spir_func void @put(ptr addrspace(1) %out, i32 4, bfloat %negative)
  call spir_func void @put(ptr addrspace(1) %out, i32 5, bfloat %root)
  call spir_func void @put(ptr addrspace(1) %out, i32 6, bfloat %more.bits)
  call spir_func void @put(ptr addrspace(1) %out, i32 7, bfloat %whole.bits)
  call spir_func void @put(ptr addrspace(1) %out, i32 8, bfloat %fused)
  call spir_func void @put(ptr addrspace(1) %out, i32 9, bfloat %size)
  ret void
}

define spir_kernel void @vectors(ptr addrspace(1) %x, ptr addrspace(1) %y, ptr addrspace(1) %dots) {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %xp = getelementptr <4 x bfloat>, ptr addrspace(1) %x, i64 %id
  %yp = getelementptr <4 x bfloat>, ptr addrspace(1) %y, i64 %id
  %dp = getelementptr bfloat, ptr addrspace(1) %dots, i64 %id
  %a = load <4 x bfloat>, ptr addrspace(1) %xp
  %b = load <4 x bfloat>, ptr addrspace(1) %yp
  %product = fmul <4 x bfloat> %a, %b
  %difference = fsub <4 x bfloat> %a, %b
  %less = fcmp olt <4 x bfloat> %a, %b
  %chosen = select <4 x i1> %less, <4 x bfloat> %product, <4 x bfloat> %difference
  %dot = call spir_func bfloat @_Z11__spirv_DotDv4_DF16bS_(<4 x bfloat> %a, <4 x bfloat> %b)
  store <4 x bfloat> %chosen, ptr addrspace(1) %xp
  store bfloat %dot, ptr addrspace(1) %dp
  ret void
}
