; Lanes that straddle each other are cast rightly where the operand is known only after inlining.
; RUN: lockstep run %s --engine native --global 1 u32:6 --print 0 | FileCheck %s
; CHECK: {{^}}5 20480 0 5 20480 0{{$}}

target triple = "spir64-unknown-unknown"

define spir_func <6 x i24> @cast(<4 x i36> %value) {
  %cast = bitcast <4 x i36> %value to <6 x i24>
  ret <6 x i24> %cast
}

define spir_kernel void @k(<6 x i32> addrspace(1)* %out) {
  %narrow = call spir_func <6 x i24> @cast(<4 x i36> <i36 5, i36 5, i36 5, i36 5>)
  %wide = zext <6 x i24> %narrow to <6 x i32>
  store <6 x i32> %wide, <6 x i32> addrspace(1)* %out, align 4
  ret void
}
