; differ: argument 0 (out), element 0: the original has 47, and the driver from SPIR-V has 0; work-item 0 writes it
; lockstep diff intel-own-function.ll --driver intel.icd --driver-from spirv --kernel k --global 1 i32:1 i32=1
; tool: Intel(R) OpenCL 2026.22.10.0.01_160000, on AMD EPYC
; run: spirv-as --target-env spv1.0 intel-own-function.spvasm -o input.spv && cc intel-own-function.c -lOpenCL -o host && OCL_ICD_VENDORS=./intel.icd ./host input.spv
; expected: 47 in element 0 of argument 0; got: 0
target triple = "spir64-unknown-unknown"
define spir_func i32 @_Z3clzi(i32 %x) {
  %sum = add i32 %x, 77
  ret i32 %sum
}
define spir_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %own = call spir_func i32 @_Z3clzi(i32 %x)
  %zeros = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  %difference = sub i32 %own, %zeros
  store i32 %difference, ptr addrspace(1) %out
  ret void
}
declare i32 @llvm.ctlz.i32(i32, i1)
