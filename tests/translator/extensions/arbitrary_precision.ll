; Formats travel as literals, wide integers through memory, and the result translates again.
; RUN: lockstep-spirv --spirv-ext=+all %s -o %t.spv
; RUN: lockstep-spirv -to-text %t.spv -o - | FileCheck %s --check-prefix=SPIRV
; RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s --check-prefix=LLVM
; RUN: lockstep-spirv -r %t.spv -o - | lockstep-spirv --spirv-ext=+all -spirv-text - -o - | FileCheck %s --check-prefix=SPIRV
; RUN: %exits 2 lockstep-spirv --spirv-ext=+SPV_INTEL_arbitrary_precision_integers %s -o %t.spv 2>&1 | grep SPV_INTEL_arbitrary_precision_fixed_point
target triple = "spir64-unknown-unknown"

; SPIRV: FixedSqrtINTEL [[#]] [[#]] [[#]] 1 2 3 0 0
; SPIRV: ArbitraryFloatAddINTEL [[#]] [[#]] [[#]] 7 [[#]] 8 9 0 2 1
; SPIRV: ArbitraryFloatSinINTEL [[#]] [[#]] [[#]] 50 40 0 2 1
; LLVM: call i5 @intel_arbitrary_fixed_sqrt.i5.i13(i13 %a, i1 true, i32 2, i32 3, i32 0, i32 0)
; LLVM: call i14 @intel_arbitrary_float_add.i14.i13.i5(i13 %a, i32 7, i5 %root, i32 8, i32 9, i32 0, i32 2, i32 1)
; LLVM: call void @intel_arbitrary_float_sin.i66.i70({{.*}} sret(i66) {{.*}}, i70 {{.*}}, i32 50, i32 40,
define spir_func i14 @f(i13 %a, ptr %wide, ptr %result) {
  %root = call spir_func i5 @_Z22__spirv_FixedSqrtINTEL(i13 %a, i1 true, i32 2, i32 3, i32 0, i32 0)
  %sum = call spir_func i14 @_Z30__spirv_ArbitraryFloatAddINTEL(i13 %a, i32 7, i5 %root, i32 8, i32 9, i32 0, i32 2, i32 1)
  call spir_func void @_Z30__spirv_ArbitraryFloatSinINTEL(ptr sret(i66) %result, ptr byval(i70) %wide, i32 50, i32 40, i32 0, i32 2, i32 1)
  ret i14 %sum
}

declare spir_func i5 @_Z22__spirv_FixedSqrtINTEL(i13, i1, i32, i32, i32, i32)
declare spir_func i14 @_Z30__spirv_ArbitraryFloatAddINTEL(i13, i32, i5, i32, i32, i32, i32, i32)
declare spir_func void @_Z30__spirv_ArbitraryFloatSinINTEL(ptr sret(i66), ptr byval(i70), i32, i32, i32, i32, i32)
