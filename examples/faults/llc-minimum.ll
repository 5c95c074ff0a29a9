; differ: argument 0 (out), element 0: the original has nan, and the SPIR-V has 1; work-item 0 writes it
; lockstep diff llc-minimum.ll --translator lockstep-llc --llvm 22 --kernel k --global 1 f32:1 f32=nan f32=1
; tool: llc-22, Debian LLVM version 22.1.8
; run: llvm-as-22 llc-minimum.ll -o input.bc && llc-22 -mtriple=spirv64-unknown-unknown -filetype=obj -O0 input.bc -o output.spv && cc llc-minimum.c -lOpenCL -o host && ./host output.spv
; expected: nan in element 0 of argument 0; got: 1
target triple = "spir64-unknown-unknown"
define spir_kernel void @k(ptr addrspace(1) %out, float %x, float %y) {
  %least = call float @llvm.minimum.f32(float %x, float %y)
  store float %least, ptr addrspace(1) %out
  ret void
}
declare float @llvm.minimum.f32(float, float)
