; The bits after a vector's last lane, in the same byte, are no part of it. Lane 0 is the lowest.
; RUN: lockstep run %s --engine native --global 1 u8:9=0x25,0,0,0,0,0,0,0,0xf7 u8:1=0x80 u32:3 \
; RUN:   --print 2 | FileCheck %s
; CHECK: {{^}}5 7 20{{$}}

target triple = "spir64-unknown-unknown"

define spir_kernel void @k(<17 x i4> addrspace(1)* %nibbles, <1 x i1> addrspace(1)* %bit, <3 x i32> addrspace(1)* %out) {
  %all = load <17 x i4>, <17 x i4> addrspace(1)* %nibbles, align 1
  %ends = shufflevector <17 x i4> %all, <17 x i4> poison, <3 x i32> <i32 0, i32 16, i32 0>
  %wide = zext <3 x i4> %ends to <3 x i32>
  %flag = load <1 x i1>, <1 x i1> addrspace(1)* %bit, align 1
  %flags = shufflevector <1 x i1> %flag, <1 x i1> poison, <3 x i32> zeroinitializer
  %chosen = select <3 x i1> %flags, <3 x i32> <i32 10, i32 10, i32 10>, <3 x i32> <i32 20, i32 20, i32 20>
  %result = shufflevector <3 x i32> %wide, <3 x i32> %chosen, <3 x i32> <i32 0, i32 1, i32 3>
  store <3 x i32> %result, <3 x i32> addrspace(1)* %out, align 4
  ret void
}
