; differ: argument 0 (out), element 0: the original has 0, and the SPIR-V has 1; work-item 0 writes it
; lockstep diff llc-overflow.ll --translator lockstep-llc --llvm 22 --kernel k --global 1 i32:1=7 i32=-1 i32=1
; tool: llc-22, Debian LLVM version 22.1.8
; run: llvm-as-22 llc-overflow.ll -o input.bc && llc-22 -mtriple=spirv64-unknown-unknown -filetype=obj -O0 input.bc -o output.spv && cc llc-overflow.c -lOpenCL -o host && ./host output.spv
; expected: 0 in element 0 of argument 0; got: 1
target triple = "spir64-unknown-unknown"
define spir_kernel void @k(ptr addrspace(1) %out, i32 %x, i32 %y) {
  %product = call {i32, i1} @llvm.smul.with.overflow.i32(i32 %x, i32 %y)
  %overflows = extractvalue {i32, i1} %product, 1
  %number = zext i1 %overflows to i32
  store i32 %number, ptr addrspace(1) %out
  ret void
}
declare {i32, i1} @llvm.smul.with.overflow.i32(i32, i32)
