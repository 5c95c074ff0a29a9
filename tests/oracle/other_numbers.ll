; Where a module leaves a value open, diff tries several. Each fault here hides behind small numbers,
; or behind the defaults of specialization constants.
; RUN: lockstep diff %s --trials 1
; RUN: lockstep-spirv %s -o %t.spv
; RUN: lockstep diff %t.spv --trials 1

; DEFINE: %{faulty} = env EDIT='s/= ashr/= lshr/; s/icmp ugt i32 \(.*\), 0/icmp uge i32 \1, 0/; \
; DEFINE:   s/21work_group_reduce_max/21work_group_reduce_add/; /store ptr .*%kept/d; s/fcmp uno/fcmp false/; \
; DEFINE:   s/15vstore_half_rtp/15vstore_half_rtz/; s/i32 77/i32 78/; s/icmp eq i64 \(.*\), 0/icmp eq i64 \1, 1/' \
; DEFINE:   %exits 1 lockstep diff --translator %S/Inputs/editing-translator
; RUN: %{faulty} %s --kernel declared | FileCheck %s --check-prefix=NEGATIVE
; RUN: %{faulty} %t.spv --kernel undefined | FileCheck %s --check-prefix=NEGATIVE
; RUN: %{faulty} %t.spv --kernel never_zero | FileCheck %s --check-prefix=ZERO
; RUN: %{faulty} %s --kernel rounds_zero | FileCheck %s --check-prefix=FLOATS
; RUN: %{faulty} %t.spv --kernel rounds_zero | FileCheck %s --check-prefix=FLOATS
; RUN: %{faulty} %s --kernel switched_off | FileCheck %s --check-prefix=FLIPPED
; RUN: %{faulty} %t.spv --kernel specialized | FileCheck %s --check-prefix=SPECIALIZED
; RUN: %{faulty} %s --kernel first_only | FileCheck %s --check-prefix=FIRST
; RUN: %{faulty} %t.spv --kernel overwrites_halves | FileCheck %s --check-prefix=HALVES
; RUN: %{faulty} %s --kernel reduces_zero | FileCheck %s --check-prefix=GROUP
; RUN: %{faulty} %s --kernel keeps_pointer | FileCheck %s --check-prefix=POINTER
; RUN: %{faulty} %s --kernel sign_of_nan | FileCheck %s --check-prefix=SIGN

; A constant that the user has set stays as it is.
; RUN: env EDIT='s/i32 77/i32 78/' lockstep diff %s --translator %S/Inputs/editing-translator \
; RUN:   --kernel switched_off --spec 1=false --trials 1

target triple = "spir64-unknown-unknown"

declare spir_func i32 @answer()
declare spir_func i1 @_Z20__spirv_SpecConstantib(i32, i1)
declare spir_func i32 @_Z20__spirv_SpecConstantii(i32, i32)
declare spir_func void @_Z15vstore_half_rtpfmPU3AS1Dh(float, i64, ptr addrspace(1))
declare spir_func void @_Z15vstore_half_rtefmPU3AS1Dh(float, i64, ptr addrspace(1))
declare spir_func i32 @_Z21work_group_reduce_maxi(i32)
declare spir_func i32 @_Z7signbitf(float)
declare spir_func i64 @_Z13get_global_idj(i32)

; NEGATIVE: differ
; NEGATIVE: assumed that the numbers which the harness makes up are negative
define spir_kernel void @declared(ptr addrspace(1) %out) {
  %x = call spir_func i32 @answer()
  %half = ashr i32 %x, 1
  store i32 %half, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @undefined(i32 %count) {
  %shifted = ashr i32 undef, %count
  ret void
}

; ZERO: never_zero: differ
; ZERO: makes up are zero
define spir_kernel void @never_zero(ptr addrspace(1) %out) {
  %x = call spir_func i32 @answer()
  %is_set = icmp ugt i32 %x, 0
  %result = zext i1 %is_set to i32
  store i32 %result, ptr addrspace(1) %out
  ret void
}

; FLOATS: rounds_zero: differ
; FLOATS: assumed other data for each builtin
define spir_kernel void @rounds_zero(ptr addrspace(1) %out) {
  call spir_func void @_Z15vstore_half_rtpfmPU3AS1Dh(float 0.0, i64 0, ptr addrspace(1) %out)
  ret void
}

; FLIPPED: switched_off: differ: {{.*}} has 77, and the round trip has 78
; FLIPPED: replay: {{.*}} --spec 1=true
define spir_kernel void @switched_off(ptr addrspace(1) %out) {
  %is_on = call spir_func i1 @_Z20__spirv_SpecConstantib(i32 1, i1 false)
  %result = select i1 %is_on, i32 77, i32 55
  store i32 %result, ptr addrspace(1) %out
  ret void
}

; SPECIALIZED: specialized: differ
; SPECIALIZED: assumed these specialization constants: {{.*}}--spec 2=-
define spir_kernel void @specialized(ptr addrspace(1) %out, i32 %count) {
  %x = call spir_func i32 @_Z20__spirv_SpecConstantii(i32 2, i32 64)
  %shifted = ashr i32 %x, %count
  store i32 %shifted, ptr addrspace(1) %out
  ret void
}

; FIRST: first_only: differ
define spir_kernel void @first_only(ptr addrspace(1) %out) {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %is_first = icmp eq i64 %id, 0
  br i1 %is_first, label %then, label %end
then:
  store i32 1, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

; HALVES: overwrites_halves: differ
define spir_kernel void @overwrites_halves(ptr addrspace(1) %out, float %x) {
  call spir_func void @_Z15vstore_half_rtpfmPU3AS1Dh(float %x, i64 0, ptr addrspace(1) %out)
  call spir_func void @_Z15vstore_half_rtefmPU3AS1Dh(float %x, i64 0, ptr addrspace(1) %out)
  ret void
}

; GROUP: reduces_zero: differ
define spir_kernel void @reduces_zero() {
  %greatest = call spir_func i32 @_Z21work_group_reduce_maxi(i32 0)
  ret void
}

; POINTER: keeps_pointer: differ
define spir_kernel void @keeps_pointer(ptr addrspace(1) %in) {
  %kept = alloca ptr addrspace(1)
  store ptr addrspace(1) %in, ptr %kept
  ret void
}

; A NaN that comes straight from the launch has a known sign, so it excuses nothing.
; SIGN: sign_of_nan: differ
define spir_func i32 @sign_of_nan(float %x) {
  %sign = call spir_func i32 @_Z7signbitf(float %x)
  %is_nan = fcmp uno float %x, %x
  %result = select i1 %is_nan, i32 9, i32 %sign
  ret i32 %result
}
