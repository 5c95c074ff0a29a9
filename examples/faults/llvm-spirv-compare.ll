; invalid-module: invalid SPIR-V: Expected operands to be scalar or vector int: UGreaterThan   %23 = OpUGreaterThan %bool %true %true
; lockstep diff llvm-spirv-compare.ll --translator llvm-spirv-15 --llvm 15
; tool: llvm-spirv-15, Debian LLVM version 15.0.6
; run: llvm-as-15 llvm-spirv-compare.ll -o input.bc && llvm-spirv-15 --spirv-ext=+SPV_INTEL_fpga_buffer_location,+SPV_INTEL_fpga_loop_controls,+SPV_INTEL_unstructured_loop_controls,+SPV_INTEL_function_pointers input.bc -o output.spv && spirv-val output.spv
; expected: a valid module; got: the error on line 1
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"
!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
define spir_kernel void @k(i64 addrspace(1)* %in, i64 addrspace(1)* %out, i32 addrspace(1)* %cells) {
entry:
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %start = mul i64 %id, 256
  %row = getelementptr i64, i64 addrspace(1)* %out, i64 %start
  %t1 = icmp ugt i1 true, true
  %t2 = zext i1 %t1 to i8
  %t3 = bitcast i64 addrspace(1)* %row to i8 addrspace(1)*
  store i8 %t2, i8 addrspace(1)* %t3, align 8
  ret void
}
declare spir_func i64 @_Z13get_global_idj(i32)
