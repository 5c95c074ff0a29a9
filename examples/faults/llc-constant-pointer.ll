; invalid-module: invalid SPIR-V: OpConstantComposite must not have spec constant operands: <id> '25[%25]'   %26 = OpConstantComposite %_arr__ptr_UniformConstant_uchar_uint_1 %25
; lockstep diff llc-constant-pointer.ll --translator lockstep-llc --llvm 22
; tool: llc-22, Debian LLVM version 22.1.8
; run: llvm-as-22 llc-constant-pointer.ll -o input.bc && llc-22 -mtriple=spirv64-unknown-unknown -filetype=obj -O0 input.bc -o output.spv && spirv-val output.spv
; expected: a valid module; got: the error on line 1
target triple = "spir64-unknown-unknown"
@table = internal addrspace(2) constant [2 x i32] [i32 5, i32 7]
@entries = internal addrspace(2) constant [1 x ptr addrspace(2)] [
  ptr addrspace(2) getelementptr ([2 x i32], ptr addrspace(2) @table, i32 0, i32 1)]
define spir_kernel void @k(ptr addrspace(1) %out) {
  %entry = load ptr addrspace(2), ptr addrspace(2) @entries
  %value = load i32, ptr addrspace(2) %entry
  store i32 %value, ptr addrspace(1) %out
  ret void
}
