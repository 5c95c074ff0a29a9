; differ: argument 0 (out), element 0: the original has 2, and the SPIR-V has 3; work-item 0 writes it
; lockstep diff llc-funnel-shift.ll --translator lockstep-llc --llvm 22 --kernel k --global 1 u64:1 u64=2 u64=0
; tool: llc-22, Debian LLVM version 22.1.8
; run: llvm-as-22 llc-funnel-shift.ll -o input.bc && llc-22 -mtriple=spirv64-unknown-unknown -filetype=obj -O0 input.bc -o output.spv && cc llc-funnel-shift.c -lOpenCL -o host && ./host output.spv
; expected: 2 in element 0 of argument 0; got: 3
target triple = "spir64-unknown-unknown"
define spir_kernel void @k(ptr addrspace(1) %out, i64 %low, i64 %count) {
  %shifted = call i64 @llvm.fshr.i64(i64 1, i64 %low, i64 %count)
  store i64 %shifted, ptr addrspace(1) %out
  ret void
}
declare i64 @llvm.fshr.i64(i64, i64, i64)
