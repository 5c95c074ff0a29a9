; "+all" gives standard types and no aliasing hints, which spirv-val would reject, unless an extension
; is also named or the module needs its types to link.
; RUN: lockstep-spirv --spirv-ext=+all %s -o %t.spv && spirv-val %t.spv
; RUN: lockstep-spirv --spirv-ext=+all,+SPV_INTEL_vector_compute %s -spirv-text -o - | FileCheck %s --check-prefix=VECTOR
; RUN: sed 's/internal//' %s | lockstep-spirv --spirv-ext=+all -spirv-text | FileCheck %s --check-prefixes=INTEGER,VECTOR
; INTEGER: Capability ArbitraryPrecisionIntegersINTEL
; VECTOR: TypeVector {{[0-9]+ [0-9]+}} 5
target triple = "spir64"

define internal spir_func i24 @first(<5 x float> %vector, ptr %pointer) {
  %value = load i24, ptr %pointer, !alias.scope !0
  %byte = load i8, ptr %pointer, !alias.scope !0
  ret i24 %value
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
