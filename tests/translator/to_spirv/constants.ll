; Constants that SPIR-V cannot hold as they are still give their bytes.
; RUN: %python -c "print('@long = addrspace(2) constant [70000 x i32] [' + ', '.join(f'i32 {i}' for i in range(70000)) + ']')" | cat %s - > %t.ll
; RUN: lockstep-spirv %t.ll -o %t.spv
; RUN: spirv-val %t.spv
; RUN: lockstep run %t.spv --global 1 u32:7 --print 0 | FileCheck %s
; CHECK: 69999 13 7 2 30 3 1
target triple = "spir64"

@bits = addrspace(1) global {i8, <5 x i1>, [0 x i16], i16} {i8 1, <5 x i1> <i1 1, i1 0, i1 1, i1 1, i1 0>, [0 x i16] zeroinitializer, i16 7}
@table = internal constant [3 x i32] [i32 10, i32 20, i32 30]
@__spirv_BuiltInWorkgroupSize = external addrspace(1) constant <3 x i64>

define internal spir_func void @put(ptr addrspace(1) %out, i32 %index, i32 %value) {
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %value, ptr addrspace(1) %place
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %last = load i32, ptr addrspace(2) getelementptr (i32, ptr addrspace(2) @long, i32 69999)
  call spir_func void @put(ptr addrspace(1) %out, i32 0, i32 %last)
  %packed = load i8, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @bits, i32 1)
  %packed.wide = zext i8 %packed to i32
  call spir_func void @put(ptr addrspace(1) %out, i32 1, i32 %packed.wide)
  %after = load i16, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @bits, i32 2)
  %after.wide = zext i16 %after to i32
  call spir_func void @put(ptr addrspace(1) %out, i32 2, i32 %after.wide)
  %byte = extractelement <4 x i8> bitcast (<1 x i32> <i32 513> to <4 x i8>), i32 1
  %byte.wide = zext i8 %byte to i32
  call spir_func void @put(ptr addrspace(1) %out, i32 3, i32 %byte.wide)
  %private = load i32, ptr getelementptr (i32, ptr @table, i32 2)
  call spir_func void @put(ptr addrspace(1) %out, i32 4, i32 %private)
  br label %next

next:
  %bools = phi i3 [bitcast (<3 x i1> <i1 1, i1 1, i1 0> to i3), %entry]
  %bools.wide = zext i3 %bools to i32
  call spir_func void @put(ptr addrspace(1) %out, i32 5, i32 %bools.wide)
  %depth = load i32, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @__spirv_BuiltInWorkgroupSize, i32 16)
  call spir_func void @put(ptr addrspace(1) %out, i32 6, i32 %depth)
  ret void
}
