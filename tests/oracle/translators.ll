; Each way in which a translator can fail is a verdict of its own, and a legal choice is none.
; RUN: rm -rf %t && mkdir %t && lockstep-spirv %s -o %t/true.spv && spirv-dis %t/true.spv > %t/true.spvasm
; RUN: lockstep diff %s --translator lockstep-spirv

; RUN: %exits 1 lockstep diff %s --translator "sh -c 'kill -SEGV \$\$'" | FileCheck %s --check-prefix=CRASH
; CRASH: translator-crash: {{.*}}SIGSEGV
; CRASH: blame: the forward translation

; RUN: %exits 1 lockstep diff %s --translator "sh -c 'sleep 60'" --timeout 2 | FileCheck %s --check-prefix=HANG
; HANG: translator-hang:

; RUN: %exits 1 lockstep diff %s --translator "sh -c 'echo no thanks >&2; exit 1'" | FileCheck %s --check-prefix=REFUSED
; REFUSED: refused: {{.*}}no thanks

; RUN: sed 's/OpStore \(%[^ ]*\) [^ ]*/OpStore \1 \1/' %t/true.spvasm | spirv-as - -o %t/invalid.spv
; RUN: env FORWARD=%t/invalid.spv %exits 1 lockstep diff %s --translator %S/Inputs/canned-translator | FileCheck %s --check-prefix=INVALID
; INVALID: invalid-module: {{.*}}OpStore
; INVALID: blame: the forward translation

; RUN: env REVERSE=%t/true.spv %exits 1 lockstep diff %s --translator %S/Inputs/canned-translator | FileCheck %s --check-prefix=NO-IR
; NO-IR: invalid-module:
; NO-IR: blame: the reverse translation

; RUN: sed 's/"k"/"renamed"/' %t/true.spvasm | spirv-as - -o %t/renamed.spv
; RUN: env FORWARD=%t/renamed.spv %exits 1 lockstep diff %s --translator %S/Inputs/canned-translator | FileCheck %s --check-prefix=LOST
; LOST: differ: the SPIR-V has no kernel k

; RUN: sed '/BufferLocationINTEL [0-9]/d' %t/true.spvasm | spirv-as - -o %t/plain.spv
; RUN: lockstep-spirv %s --spirv-ext=+SPV_INTEL_fpga_buffer_location -o %t/located.spv
; RUN: env FORWARD=%t/plain.spv %exits 1 lockstep diff %s --translator %S/Inputs/canned-translator | FileCheck %s --check-prefix=LOCATION
; LOCATION: argument 0 has buffer location 3 in the original, and none in the SPIR-V

; RUN: spirv-dis %t/located.spv \
; RUN:   | sed -E 's/(%\w+) = OpExtInst (%\w+) %\w+ (mad|fma) (%\w+) (%\w+) (%\w+)/\1x = OpFMul \2 \4 \5\n\1 = OpFAdd \2 \1x \6/' > %t/unfused.spvasm
; RUN: grep -q OpFAdd %t/unfused.spvasm && spirv-as %t/unfused.spvasm -o %t/unfused.spv
; RUN: env FORWARD=%t/unfused.spv lockstep diff %s --translator %S/Inputs/canned-translator

; Bad input is not the translator's fault.
; RUN: sed 's/ret void/ret/' %s > %t/bad.ll && %exits 2 lockstep diff %t/bad.ll
; RUN: %exits 2 lockstep diff %t/bad.ll --translator false
; RUN: %exits 2 lockstep diff %s --translator %t/absent
; RUN: %exits 2 lockstep diff %s --kernel absent
; RUN: %exits 2 lockstep diff %s --global 1 f32:1

target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %out, float %a, float %b, float %c) !kernel_arg_buffer_location !0 {
  %result = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
  store float %result, ptr addrspace(1) %out, align 4
  ret void
}

declare float @llvm.fmuladd.f32(float, float, float)

!0 = !{i32 3, i32 -1, i32 -1, i32 -1}
