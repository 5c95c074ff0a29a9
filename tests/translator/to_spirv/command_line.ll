; llvm-spirv's file names and streams.
; RUN: rm -rf %t && mkdir -p "%t/a b" && cd "%t/a b"
; RUN: llvm-as %s -o k.bc && lockstep-spirv k.bc && spirv-val k.spv
; RUN: lockstep-spirv -to-text k.spv && lockstep-spirv --to-binary k.spt -o again.spv && cmp k.spv again.spv
; RUN: lockstep-spirv < k.bc | cmp k.spv -
; RUN: lockstep-spirv -spirv-text k.bc -o=- | cmp k.spt -
; RUN: lockstep-spirv -r again.spv && llvm-dis again.bc -o - | FileCheck %s --check-prefix=DEFAULT
; RUN: lockstep-spirv -s k.bc && llvm-dis k.regularized.bc -o - | FileCheck %s --check-prefix=REGULAR
; DEFAULT: store i32 5,
; REGULAR-NOT: = freeze

; Text with a byte-order mark and CRLF gives the same module.
; RUN: (printf '\357\273\277'; sed 's/$/\r/' %s) | lockstep-spirv | cmp k.spv -

; A write that fails leaves the old output as it was, and nothing beside it.
; RUN: mkdir full && echo old > full/k.spv
; RUN: (trap '' XFSZ; ulimit -f 0; %exits 2 lockstep-spirv k.bc -o full/k.spv 2> /dev/null)
; RUN: test "$(cat full/*)" = old && test "$(ls -A full)" = k.spv

; RUN: lockstep-spirv -spec-const-info k.spv | FileCheck %s --check-prefix=INFO
; RUN: lockstep-spirv -r -S --spec-const "3:i32:-7 4:f32:0.5" k.spv -o - | FileCheck %s --check-prefix=SET
; RUN: %exits 2 lockstep-spirv -r --spec-const 3:i8:1 k.spv 2>&1 | FileCheck %s --check-prefix=WIDTH
; RUN: %exits 2 lockstep-spirv -r --spec-const 3:i32:4294967296 k.spv
; INFO: Spec const id = 3, size in bytes = 4
; SET: store i32 -7,
; SET: store float 5.000000e-01,
; WIDTH: does not have the constant's type, i32

; A version is used only if something needs it and it is allowed.
; RUN: lockstep-spirv --spirv-print-report k.spv | FileCheck %s --check-prefix=NEEDED
; RUN: lockstep-spirv --spirv-max-version=1.1 k.bc -o - | lockstep-spirv --spirv-print-report | FileCheck %s --check-prefix=LIMITED
; RUN: %exits 2 lockstep-spirv -r --spirv-max-version=1.1 k.spv
; NEEDED: Version: 1.4
; LIMITED: Version: 1.0

; RUN: lockstep-spirv --time-passes k.bc 2>&1 | FileCheck %s --check-prefix=TIMES
; TIMES: ms regularize
; TIMES: ms write functions

; RUN: %exits 2 lockstep-spirv --spirv-ext=+nonsense k.bc 2>&1 | FileCheck %s --check-prefix=EXTENSION
; RUN: %exits 2 lockstep-spirv k.spv 2>&1 | FileCheck %s --check-prefix=DIRECTION
; RUN: %exits 2 lockstep-spirv %S/kernels.cl 2>&1 | FileCheck %s --check-prefix=SOURCE
; RUN: %exits 2 lockstep-spirv -r -to-text k.spv
; RUN: %exits 2 lockstep-spirv --frobnicate k.bc
; EXTENSION: Unknown extension 'nonsense'
; DIRECTION: translate it with -r
; SOURCE: compile it first
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %integer = call i32 @_Z20__spirv_SpecConstantii(i32 3, i32 5)
  store i32 %integer, ptr addrspace(1) %out
  %real = call float @_Z20__spirv_SpecConstantif(i32 4, float 1.0)
  store float %real, ptr addrspace(1) %out
  %fixed = freeze i32 %x
  %sum = add nsw i32 %fixed, 1
  ret void
}

declare i32 @_Z20__spirv_SpecConstantii(i32, i32)
declare float @_Z20__spirv_SpecConstantif(i32, float)
