; differ: in work-item 0, the original has an atomic load (acquire, all-devices scope, global memory) that the SPIR-V lacks
; lockstep diff llc-atomic-load.ll --translator lockstep-llc --llvm 22 --kernel k --global 1 i32:1 i32:1
; tool: llc-22, Debian LLVM version 22.1.8
; run: llvm-as-22 llc-atomic-load.ll -o input.bc && llc-22 -mtriple=spirv64-unknown-unknown -filetype=obj -O0 input.bc -o output.spv && spirv-dis output.spv
; expected: what the original does; got: the difference on line 1
target triple = "spir64-unknown-unknown"
define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %flag) {
  %value = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  store i32 %value, ptr addrspace(1) %out
  ret void
}
