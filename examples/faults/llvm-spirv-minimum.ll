; differ: argument 0 (out), element 0: the original has nan, and the SPIR-V has 1; work-item 0 writes it
; lockstep diff llvm-spirv-minimum.ll --translator llvm-spirv-15 --llvm 15 --kernel k --global 1 f32:1 f32=nan f32=1
; tool: llvm-spirv-15, Debian LLVM version 15.0.6
; run: llvm-as-15 llvm-spirv-minimum.ll -o input.bc && llvm-spirv-15 --spirv-ext=+SPV_INTEL_fpga_buffer_location,+SPV_INTEL_fpga_loop_controls,+SPV_INTEL_unstructured_loop_controls,+SPV_INTEL_function_pointers input.bc -o output.spv && cc llvm-spirv-minimum.c -lOpenCL -o host && ./host output.spv
; expected: nan in element 0 of argument 0; got: 1
target triple = "spir64-unknown-unknown"
define spir_kernel void @k(float addrspace(1)* %out, float %x, float %y) {
  %least = call float @llvm.minimum.f32(float %x, float %y)
  store float %least, float addrspace(1)* %out
  ret void
}
declare float @llvm.minimum.f32(float, float)
