; A bad pointer is undefined behaviour whatever uses it, and a lane that is masked off uses none.
; REQUIRES: llvm-22+
; RUN: %exits 3 lockstep diff %s --kernel scatter --global 1 u32:4 u64=4096 | FileCheck %s --check-prefix=WRITE
; RUN: %exits 3 lockstep diff %s --kernel compress --global 1 u32:4 u64=4096 | FileCheck %s --check-prefix=WRITE
; RUN: %exits 3 lockstep diff %s --kernel pattern --global 1 u32:4 u64=4096 | FileCheck %s --check-prefix=WRITE
; WRITE: undefined: invalid-access: write of {{4|8}} bytes through a pointer into no object
; RUN: %exits 3 lockstep diff %s --kernel call --global 1 u32:4 u64=4096 | FileCheck %s --check-prefix=CALL
; CALL: undefined: invalid-access: call through a pointer to no function of this type
; RUN: lockstep diff %s --kernel load --global 1 u32:2=5,6 u64=2
; RUN: %exits 3 lockstep diff %s --kernel load --global 1 u32:2=5,6 u64=3 | FileCheck %s --check-prefix=LOAD
; LOAD: undefined: out-of-bounds: read of 4 bytes at offset 8

target triple = "spir64-unknown-unknown"

define spir_kernel void @scatter(ptr addrspace(1) %out, i64 %address) {
  %wild = inttoptr i64 %address to ptr addrspace(1)
  %one = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %out, i32 0
  %both = insertelement <2 x ptr addrspace(1)> %one, ptr addrspace(1) %wild, i32 1
  call void @llvm.masked.scatter.v2i32.v2p1(<2 x i32> <i32 1, i32 2>, <2 x ptr addrspace(1)> align 4 %both, <2 x i1> <i1 true, i1 true>)
  ret void
}

define spir_kernel void @compress(ptr addrspace(1) %out, i64 %address) {
  %wild = inttoptr i64 %address to ptr
  call void @llvm.masked.compressstore.v2i32(<2 x i32> <i32 1, i32 2>, ptr align 4 %wild, <2 x i1> <i1 false, i1 true>)
  ret void
}

define spir_kernel void @pattern(ptr addrspace(1) %out, i64 %address) {
  %wild = inttoptr i64 %address to ptr addrspace(1)
  call void @llvm.experimental.memset.pattern.p1.i32.i64(ptr addrspace(1) align 4 %wild, i32 9, i64 2, i1 false)
  ret void
}

define spir_kernel void @call(ptr addrspace(1) %out, i64 %address) {
  %wild = inttoptr i64 %address to ptr
  call spir_func void %wild()
  ret void
}

define spir_kernel void @load(ptr addrspace(1) %p, i64 %count) {
  %one = insertelement <4 x i64> poison, i64 %count, i32 0
  %counts = shufflevector <4 x i64> %one, <4 x i64> poison, <4 x i32> zeroinitializer
  %mask = icmp ult <4 x i64> <i64 0, i64 1, i64 2, i64 3>, %counts
  %lanes = call <4 x i32> @llvm.masked.load.v4i32.p1(ptr addrspace(1) align 4 %p, <4 x i1> %mask, <4 x i32> zeroinitializer)
  %second = extractelement <4 x i32> %lanes, i32 1
  store i32 %second, ptr addrspace(1) %p
  ret void
}
