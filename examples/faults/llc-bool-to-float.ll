; differ: argument 0 (out), element 0: the original has -1, and the SPIR-V has 1; work-item 0 writes it
; lockstep diff llc-bool-to-float.ll --translator lockstep-llc --llvm 22 --kernel k --global 1 f32:1 i32=1
; tool: llc-22, Debian LLVM version 22.1.8
; run: llvm-as-22 llc-bool-to-float.ll -o input.bc && llc-22 -mtriple=spirv64-unknown-unknown -filetype=obj -O0 input.bc -o output.spv && cc llc-bool-to-float.c -lOpenCL -o host && ./host output.spv
; expected: -1 in element 0 of argument 0; got: 1
target triple = "spir64-unknown-unknown"
define spir_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %truth = icmp ne i32 %x, 0
  %number = sitofp i1 %truth to float
  store float %number, ptr addrspace(1) %out
  ret void
}
