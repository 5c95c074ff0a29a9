; differ: argument 0 (out), element 0: the original has 0, and the SPIR-V has 1; work-item 0 writes it
; lockstep diff llvm-spirv-overflow.ll --translator llvm-spirv-15 --llvm 15 --kernel k --global 1 i32:1=7 i32=8 i32=4
; tool: llvm-spirv-15, Debian LLVM version 15.0.6
; run: llvm-as-15 llvm-spirv-overflow.ll -o input.bc && llvm-spirv-15 --spirv-ext=+SPV_INTEL_fpga_buffer_location,+SPV_INTEL_fpga_loop_controls,+SPV_INTEL_unstructured_loop_controls,+SPV_INTEL_function_pointers input.bc -o output.spv && cc llvm-spirv-overflow.c -lOpenCL -o host && ./host output.spv
; expected: 0 in element 0 of argument 0; got: 1
target triple = "spir64-unknown-unknown"
define spir_kernel void @k(i32 addrspace(1)* %out, i32 %x, i32 %y) {
  %product = call {i32, i1} @llvm.umul.with.overflow.i32(i32 %x, i32 %y)
  %overflows = extractvalue {i32, i1} %product, 1
  %number = zext i1 %overflows to i32
  store i32 %number, i32 addrspace(1)* %out
  ret void
}
declare {i32, i1} @llvm.umul.with.overflow.i32(i32, i32)
