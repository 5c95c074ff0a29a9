; An indirect call keeps its arguments' attributes.
; RUN: lockstep-spirv --spirv-ext=+SPV_INTEL_function_pointers %s -o %t.spv
; RUN: lockstep-spirv -to-text %t.spv -o - | FileCheck %s --check-prefix=SPIRV
; RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s --check-prefix=LLVM
; RUN: %exits 2 lockstep-spirv %s -o %t.spv 2>&1 | grep SPV_INTEL_function_pointers
target triple = "spir64-unknown-unknown"

; SPIRV-DAG: Decorate [[#]] ReferencedIndirectlyINTEL
; SPIRV-DAG: ConstantFunctionPointerINTEL
; SPIRV-DAG: FunctionPointerCallINTEL
; LLVM: %target = select i1 %c
; LLVM: %result = call spir_func i32 %{{.*}}({{.*}} byval(i64) {{.*}}, i8 signext 1)
; LLVM: "referenced-indirectly"
declare spir_func i32 @first(ptr byval(i64), i8 signext)
declare spir_func i32 @second(ptr byval(i64), i8 signext) "referenced-indirectly"

define spir_func i32 @f(i1 %c, ptr %p) {
  %target = select i1 %c, ptr @first, ptr @second
  %result = call spir_func i32 %target(ptr byval(i64) %p, i8 signext 1)
  ret i32 %result
}
