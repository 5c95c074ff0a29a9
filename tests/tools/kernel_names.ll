; --kernel takes a part of a name, if no kernel or function has that name and one kernel has the part.
; RUN: lockstep run %s --kernel Scale --global 1 i32:1 --print 0 | FileCheck %s --check-prefix=TWO
; RUN: lockstep run %s --kernel 'Fill<int' --global 1 i32:1 --print 0 | FileCheck %s --check-prefix=THREE
; RUN: lockstep inspect %s --kernel Scale | FileCheck %s --check-prefix=SCALE
; RUN: lockstep diff %s --kernel Scale --trials 1 | FileCheck %s --check-prefix=SCALE
; RUN: lockstep diff %s --kernel Scale --global 1 i32:1 | FileCheck %s --check-prefix=SCALE
; RUN: %exits 2 lockstep run %s --kernel Fill --global 1 i32:1 2>&1 | FileCheck %s --check-prefix=SEVERAL
; RUN: %exits 2 lockstep diff %s --kernel Fill 2>&1 | FileCheck %s --check-prefix=SEVERAL

; A whole name comes first, and for diff it may be a function's.
; RUN: lockstep run %s --kernel ale --global 1 i32:1 --print 0 | FileCheck %s --check-prefix=FIVE
; RUN: lockstep diff %s --kernel Sca --trials 1 | FileCheck %s --check-prefix=FUNCTION

; TWO: {{^}}2{{$}}
; THREE: {{^}}3{{$}}
; FIVE: {{^}}5{{$}}
; SCALE-NOT: Fill
; SCALE: Scale
; SCALE-NOT: Fill
; SEVERAL: has 2 kernels with 'Fill' in their names
; SEVERAL-NEXT: Fill<int>
; SEVERAL-NEXT: Fill<float>
; FUNCTION: {{^}}Sca: agree
target triple = "spir64-unknown-unknown"

define spir_kernel void @_ZTSZ4mainE5Scale(ptr addrspace(1) %out) {
  store i32 2, ptr addrspace(1) %out, align 4
  ret void
}

define spir_kernel void @_ZTS4FillIiE(ptr addrspace(1) %out) {
  store i32 3, ptr addrspace(1) %out, align 4
  ret void
}

define spir_kernel void @_ZTS4FillIfE(ptr addrspace(1) %out) {
  store i32 4, ptr addrspace(1) %out, align 4
  ret void
}

define spir_kernel void @ale(ptr addrspace(1) %out) {
  store i32 5, ptr addrspace(1) %out, align 4
  ret void
}

define spir_func i32 @Sca() {
  ret i32 6
}
