; A bfloat is widened for arithmetic. 8-bit floats and packed 4-bit integers travel in integers.
; REQUIRES: current-spirv, llvm-22+
; RUN: lockstep-spirv --spirv-ext=+SPV_KHR_bfloat16,+SPV_EXT_float8,+SPV_INTEL_int4,+SPV_INTEL_bfloat16_conversion %s -o %t.spv
; RUN: spirv-val %t.spv
; RUN: lockstep-spirv -to-text %t.spv -o - | FileCheck %s --check-prefix=SPIRV
; RUN: lockstep-spirv -r -S %t.spv -o %t.ll
; RUN: FileCheck %s --check-prefix=LLVM < %t.ll
; RUN: lockstep-spirv --spirv-ext=+SPV_KHR_bfloat16,+SPV_EXT_float8,+SPV_INTEL_int4,+SPV_INTEL_bfloat16_conversion %t.ll -o %t.again.spv
; RUN: %exits 2 lockstep-spirv %s -o %t.none 2>&1 | FileCheck %s --check-prefix=REFUSED
target triple = "spir64-unknown-unknown"

; REFUSED: RequiresExtension
; REFUSED-NEXT: SPV_KHR_bfloat16
; SPIRV-DAG: TypeFloat [[#BFLOAT:]] 16 0
; SPIRV-DAG: TypeFloat [[#FLOAT:]] 32
; SPIRV-DAG: TypeFloat [[#E4M3:]] 8 4214
; SPIRV-DAG: TypeInt [[#INT4:]] 4 0
; SPIRV-DAG: TypeVector [[#NIBBLES:]] [[#INT4]] 2
; SPIRV-DAG: Decorate [[#CLAMPED:]] SaturatedToLargestFloat8NormalConversionEXT
; SPIRV: FAdd [[#FLOAT]] [[#SUM:]]
; SPIRV-NEXT: FConvert [[#BFLOAT]] [[#NARROW:]] [[#SUM]]
; SPIRV-NEXT: FConvert [[#E4M3]] [[#CLAMPED]] [[#NARROW]]
; SPIRV: Bitcast [[#NIBBLES]] [[#PAIR:]]
; SPIRV-NEXT: ConvertSToF [[#]] [[#]] [[#PAIR]]
; SPIRV: ConvertBF16ToFINTEL [[#FLOAT]]
; LLVM: fptrunc float %{{.*}} to bfloat
; LLVM: call spir_func i8 @_Z43__builtin_spirv_ClampConvertBF16ToE4M3INTELDF16b(bfloat
; LLVM: call spir_func <2 x half> @_Z38__builtin_spirv_ConvertInt4ToFP16INTELDv2_i(<2 x i4>
; LLVM: @_Z31intel_convert_as_bfloat16_floatt(i16 %bits)
define spir_func float @f(bfloat %x, i16 %bits) {
  %sum = fadd bfloat %x, 1.0
  %byte = call spir_func i8 @_Z43__builtin_spirv_ClampConvertBF16ToE4M3INTELDF16b(bfloat %sum)
  %pair = call spir_func <2 x half> @_Z38__builtin_spirv_ConvertInt4ToFP16INTELc(i8 %byte)
  %wide = call spir_func float @_Z31intel_convert_as_bfloat16_floatt(i16 %bits)
  ret float %wide
}

declare spir_func i8 @_Z43__builtin_spirv_ClampConvertBF16ToE4M3INTELDF16b(bfloat)
declare spir_func <2 x half> @_Z38__builtin_spirv_ConvertInt4ToFP16INTELc(i8)
declare spir_func float @_Z31intel_convert_as_bfloat16_floatt(i16)
