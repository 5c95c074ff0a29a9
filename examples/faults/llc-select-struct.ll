; translator-crash: the translator was ended by SIGABRT Select values must have same type as select instruction!
; lockstep diff llc-select-struct.ll --translator lockstep-llc --llvm 22
; tool: llc-22, Debian LLVM version 22.1.8
; run: llvm-as-22 llc-select-struct.ll -o input.bc && llc-22 -mtriple=spirv64-unknown-unknown -filetype=obj -O0 input.bc -o output.spv && spirv-val output.spv
; expected: that it takes this valid program; got: the failure on line 1
target triple = "spir64-unknown-unknown"
define spir_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %pair = insertvalue {i32, i16} zeroinitializer, i32 %x, 0
  %is_large = icmp ugt i32 %x, 9
  %chosen = select i1 %is_large, {i32, i16} %pair, {i32, i16} zeroinitializer
  %first = extractvalue {i32, i16} %chosen, 0
  store i32 %first, ptr addrspace(1) %out
  ret void
}
