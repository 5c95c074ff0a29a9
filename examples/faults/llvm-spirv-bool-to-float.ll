; differ: argument 0 (out), element 0: the original has -1, and the SPIR-V has 1; work-item 0 writes it
; lockstep diff llvm-spirv-bool-to-float.ll --translator llvm-spirv-15 --llvm 15 --kernel k --global 1 f32:1 i32=1
; tool: llvm-spirv-15, Debian LLVM version 15.0.6
; run: llvm-as-15 llvm-spirv-bool-to-float.ll -o input.bc && llvm-spirv-15 --spirv-ext=+SPV_INTEL_fpga_buffer_location,+SPV_INTEL_fpga_loop_controls,+SPV_INTEL_unstructured_loop_controls,+SPV_INTEL_function_pointers input.bc -o output.spv && cc llvm-spirv-bool-to-float.c -lOpenCL -o host && ./host output.spv
; expected: -1 in element 0 of argument 0; got: 1
target triple = "spir64-unknown-unknown"
define spir_kernel void @k(float addrspace(1)* %out, i32 %x) {
  %truth = icmp ne i32 %x, 0
  %number = sitofp i1 %truth to float
  store float %number, float addrspace(1)* %out
  ret void
}
