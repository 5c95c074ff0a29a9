; A vector of odd-width integers passes through a call unchanged.
; RUN: lockstep run %s --engine native --global 1 u16:6 --print 0 | FileCheck %s
; CHECK: {{^}}1 2 3 4 5 6{{$}}

target triple = "spir64-unknown-unknown"

define spir_func <6 x i12> @same(<6 x i12> %value) {
  ret <6 x i12> %value
}

define spir_kernel void @k(<6 x i16> addrspace(1)* %out) {
  %narrow = call spir_func <6 x i12> @same(<6 x i12> <i12 1, i12 2, i12 3, i12 4, i12 5, i12 6>)
  %wide = zext <6 x i12> %narrow to <6 x i16>
  store <6 x i16> %wide, <6 x i16> addrspace(1)* %out, align 2
  ret void
}
