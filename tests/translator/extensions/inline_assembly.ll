; Assembly keeps its text, its constraints and its side effects.
; RUN: lockstep-spirv --spirv-ext=+SPV_INTEL_inline_assembly %s -o %t.spv
; RUN: lockstep-spirv -to-text %t.spv -o - | FileCheck %s --check-prefix=SPIRV
; RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s --check-prefix=LLVM
; RUN: %exits 2 lockstep-spirv %s -o %t.spv 2>&1 | grep SPV_INTEL_inline_assembly
target triple = "spir64-unknown-unknown"

; SPIRV: Decorate [[#FIRST:]] SideEffectsINTEL
; SPIRV: AsmTargetINTEL [[#TARGET:]] "spir64-unknown-unknown"
; SPIRV: AsmINTEL [[#]] [[#FIRST]] [[#]] [[#TARGET]]
; SPIRV: AsmCallINTEL [[#]] [[#]] [[#FIRST]]
; LLVM: call i32 asm sideeffect "add $0, $1\0A\22x\22", "=r,r,~{memory}"(i32 %x)
; LLVM: call void asm "store $0", "=*m"({{.*}} elementtype(i32) %{{.*}})
define spir_func i32 @f(i32 %x, ptr %p) {
  %y = call i32 asm sideeffect "add $0, $1\0A\22x\22", "=r,r,~{memory}"(i32 %x)
  call void asm "store $0", "=*m"(ptr elementtype(i32) %p)
  ret i32 %y
}
