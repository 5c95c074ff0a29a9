; invalid-module: invalid SPIR-V: Expected operands to have the same bit width as Result Type: BitwiseAnd operand index 2   %24 = OpBitwiseAnd %uchar %23 %uchar_1
; lockstep diff llc-truth.ll --translator lockstep-llc --llvm 22
; tool: llc-22, Debian LLVM version 22.1.8
; run: llvm-as-22 llc-truth.ll -o input.bc && llc-22 -mtriple=spirv64-unknown-unknown -filetype=obj -O0 input.bc -o output.spv && spirv-val output.spv
; expected: a valid module; got: the error on line 1
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"
!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(1) %cells) {
entry:
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %inputs = getelementptr i64, ptr addrspace(1) %in, i64 %id
  %start = mul i64 %id, 256
  %row = getelementptr i64, ptr addrspace(1) %out, i64 %start
  %t1 = load i64, ptr addrspace(1) %inputs, align 8
  %t2 = trunc i64 %t1 to i1
  %t3 = zext i1 %t2 to i8
  store i8 %t3, ptr addrspace(1) %row, align 8
  ret void
}
declare spir_func i64 @_Z13get_global_idj(i32)
