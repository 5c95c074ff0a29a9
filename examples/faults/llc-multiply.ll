; invalid-module: generated.ll: invalid SPIR-V: Expected int scalar or vector type as Result Type: IMul   %30 = OpIMul %bool %29 %true
; lockstep diff llc-multiply.ll --translator lockstep-llc --llvm 22 --global 24 --local 12 u64:64=0,1,0x9e3779b97f4a7c15,0xffffffffffffffff,5,0x80,0xbf58476d1ce4e5b9,0x7fffffff,2,0x8000,0xfffffffffffffff9,0x80000000,31,0x94d049bb133111eb,0x7fffffffffffffff,0xff,0x800000,1000,0x8000000000000000,0xffffffffffff7fff,0x12345678,64,0xd1b54a32d192ed03 u64:6144=random u32:32=iota
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"
!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(1) %cells) {
entry:
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %start = mul i64 %id, 256
  %row = getelementptr i64, ptr addrspace(1) %out, i64 %start
  %t1 = load i64, ptr addrspace(1) %in, align 8
  %t2 = trunc i64 %t1 to i1
  %t3 = mul i1 %t2, true
  %t4 = zext i1 %t3 to i8
  store i8 %t4, ptr addrspace(1) %row, align 8
  ret void
}
declare spir_func i64 @_Z13get_global_idj(i32)
