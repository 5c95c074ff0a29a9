; invalid-module: invalid SPIR-V: Expected scalar or vector type as Result Type: Select   %t2 = OpSelect %_struct_21 %true %t1 %24
; lockstep diff llvm-spirv-select.ll --translator llvm-spirv-15 --llvm 15
; tool: llvm-spirv-15, Debian LLVM version 15.0.6
; run: llvm-as-15 llvm-spirv-select.ll -o input.bc && llvm-spirv-15 --spirv-ext=+SPV_INTEL_fpga_buffer_location,+SPV_INTEL_fpga_loop_controls,+SPV_INTEL_unstructured_loop_controls,+SPV_INTEL_function_pointers input.bc -o output.spv && spirv-val output.spv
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
  %t1 = insertvalue {<3 x i32>, i16} zeroinitializer, <3 x i32> <i32 1, i32 1, i32 1>, 0
  %t2 = select i1 true, {<3 x i32>, i16} %t1, {<3 x i32>, i16} zeroinitializer
  %t3 = extractvalue {<3 x i32>, i16} %t2, 0
  %t4 = bitcast i64 addrspace(1)* %row to <3 x i32> addrspace(1)*
  store <3 x i32> %t3, <3 x i32> addrspace(1)* %t4, align 8
  ret void
}
declare spir_func i64 @_Z13get_global_idj(i32)
