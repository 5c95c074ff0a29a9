; Conversions to and from the 8-bit floats, 4-bit integers, Intel's bfloat16 and TF32.
; REQUIRES: current-spirv
; DEFINE: %{eight} = --kernel eight_bits --global 6 f16:6=1,17,-464,480,60000,65504 u8:24 f16:6 --print 1 --print 2
; DEFINE: %{four} = --kernel four_bits --global 1 u16:1=0x8f71 u8:4 u16:1 --print 1 --print 2
; DEFINE: %{intel} = --kernel intel --global 2 u32:2=0x3f818000,0x3f803000 u32:6 --print 1
; RUN: lockstep run %s %{eight} | FileCheck %s --check-prefix EIGHT
; RUN: lockstep run %s %{eight} --engine native | FileCheck %s --check-prefix EIGHT
; RUN: lockstep run %s %{four} | FileCheck %s --check-prefix FOUR
; RUN: lockstep run %s %{four} --engine native | FileCheck %s --check-prefix FOUR
; RUN: lockstep run %s %{intel} | FileCheck %s --check-prefix INTEL
; RUN: lockstep run %s %{intel} --engine native | FileCheck %s --check-prefix INTEL
; RUN: lockstep diff %s
; RUN: lockstep diff %s --kernel eight_bits --global 65536 u16:65536=iota u8:262144 u16:65536

; Each value as E4M3, saturated E4M3, E5M2 and saturated E5M2. 17 and -464 are ties in E4M3, which
; ends at 448 (0x7e), and 480 is one in E5M2, which ends at 57344 (0x7b).
; EIGHT: 56 56 60 60 88 88 76 76 254 254 223 223 127 126 96 96 127 126 123 123 127 126 124 123
; EIGHT-NEXT: 1 16 -448 448 448 448

; The nibbles are 1, 7, -1 and -8, from the lowest.
; FOUR: 56 78 184 208
; FOUR-NEXT: 36721

; 0x3f818000 is a tie in bfloat16, which goes up to 0x3f82, and 0x3f803000 is one in TF32.
; INTEL: 16258 1065484288 1065451520 16256 1065353216 1065369600
target triple = "spir64-unknown-unknown"

declare spir_func i64 @_Z13get_global_idj(i32)
declare spir_func i8 @_Z36__builtin_spirv_ConvertFP16ToE4M3EXTDh(half)
declare spir_func i8 @_Z36__builtin_spirv_ConvertFP16ToE5M2EXTDh(half)
declare spir_func i8 @_Z43__builtin_spirv_ClampConvertFP16ToE4M3INTELDh(half)
declare spir_func i8 @_Z43__builtin_spirv_ClampConvertFP16ToE5M2INTELDh(half)
declare spir_func half @_Z36__builtin_spirv_ConvertE4M3ToFP16EXTc(i8)
declare spir_func <4 x half> @_Z36__builtin_spirv_ConvertE4M3ToFP16EXTDv4_c(<4 x i8>)
declare spir_func <4 x i8> @_Z38__builtin_spirv_ConvertInt4ToE4M3INTELs(i16)
declare spir_func i16 @_Z38__builtin_spirv_ConvertFP16ToInt4INTELDv4_Dh(<4 x half>)
declare spir_func i16 @_Z27__spirv_ConvertFToBF16INTELf(float)
declare spir_func float @_Z27__spirv_ConvertBF16ToFINTELs(i16)
declare spir_func float @_Z25__spirv_RoundFToTF32INTELf(float)

define spir_kernel void @eight_bits(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(1) %back) {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %ip = getelementptr half, ptr addrspace(1) %in, i64 %id
  %op = getelementptr <4 x i8>, ptr addrspace(1) %out, i64 %id
  %bp = getelementptr half, ptr addrspace(1) %back, i64 %id
  %x = load half, ptr addrspace(1) %ip
  %a = call spir_func i8 @_Z36__builtin_spirv_ConvertFP16ToE4M3EXTDh(half %x)
  %b = call spir_func i8 @_Z43__builtin_spirv_ClampConvertFP16ToE4M3INTELDh(half %x)
  %c = call spir_func i8 @_Z36__builtin_spirv_ConvertFP16ToE5M2EXTDh(half %x)
  %d = call spir_func i8 @_Z43__builtin_spirv_ClampConvertFP16ToE5M2INTELDh(half %x)
  %v0 = insertelement <4 x i8> zeroinitializer, i8 %a, i32 0
  %v1 = insertelement <4 x i8> %v0, i8 %b, i32 1
  %v2 = insertelement <4 x i8> %v1, i8 %c, i32 2
  %v3 = insertelement <4 x i8> %v2, i8 %d, i32 3
  store <4 x i8> %v3, ptr addrspace(1) %op
  %y = call spir_func half @_Z36__builtin_spirv_ConvertE4M3ToFP16EXTc(i8 %b)
  store half %y, ptr addrspace(1) %bp
  ret void
}

define spir_kernel void @four_bits(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(1) %back) {
  %x = load i16, ptr addrspace(1) %in
  %bytes = call spir_func <4 x i8> @_Z38__builtin_spirv_ConvertInt4ToE4M3INTELs(i16 %x)
  store <4 x i8> %bytes, ptr addrspace(1) %out
  %halves = call spir_func <4 x half> @_Z36__builtin_spirv_ConvertE4M3ToFP16EXTDv4_c(<4 x i8> %bytes)
  %y = call spir_func i16 @_Z38__builtin_spirv_ConvertFP16ToInt4INTELDv4_Dh(<4 x half> %halves)
  store i16 %y, ptr addrspace(1) %back
  ret void
}

define spir_kernel void @intel(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %ip = getelementptr float, ptr addrspace(1) %in, i64 %id
  %p0 = getelementptr [3 x i32], ptr addrspace(1) %out, i64 %id, i32 0
  %p1 = getelementptr [3 x i32], ptr addrspace(1) %out, i64 %id, i32 1
  %p2 = getelementptr [3 x i32], ptr addrspace(1) %out, i64 %id, i32 2
  %x = load float, ptr addrspace(1) %ip
  %short = call spir_func i16 @_Z27__spirv_ConvertFToBF16INTELf(float %x)
  %bits = zext i16 %short to i32
  %wide = call spir_func float @_Z27__spirv_ConvertBF16ToFINTELs(i16 %short)
  %tensor = call spir_func float @_Z25__spirv_RoundFToTF32INTELf(float %x)
  store i32 %bits, ptr addrspace(1) %p0
  store float %wide, ptr addrspace(1) %p1
  store float %tensor, ptr addrspace(1) %p2
  ret void
}
