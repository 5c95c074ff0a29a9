; differ: argument 0 (out), element 0: the original has 65537, and the optimised module has 1; work-item 0 writes it
; lockstep diff opt-bitcast.ll --optimizer 'opt-22 -O3' --optimizer-reads llvm --kernel k --global 1 u32:2
; tool: opt-22, Debian LLVM version 22.1.8
; run: llvm-as-22 opt-bitcast.ll -o input.bc && opt-22 -O3 input.bc -o output.bc && opt-22 -passes=verify -S output.bc
; expected: 65537 in element 0 of argument 0; got: 1
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"
define spir_kernel void @k(ptr addrspace(1) %out) {
  %lanes = bitcast <3 x i16> splat (i16 1) to <2 x i24>
  %wide = zext <2 x i24> %lanes to <2 x i32>
  store <2 x i32> %wide, ptr addrspace(1) %out, align 8
  ret void
}
