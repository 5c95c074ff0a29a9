; The native engine runs the manglings of SPIR 1.2 and 2.0, and 32-bit structs that hold pointers.
; RUN: lockstep diff %s
; RUN: lockstep run %s --engine native --global 1 u32:4=1,2,3,4 pipe:u32:2 --print 0 | FileCheck %s
; CHECK: 4 4 2 0
target datalayout = "e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir-unknown-unknown"

%opencl.pipe_t = type opaque
%holder = type { i32 addrspace(1)*, i32 }

define spir_kernel void @k(i32 addrspace(1)* %data, %opencl.pipe_t addrspace(1)* %pipe) {
  %holders = alloca [2 x %holder], align 4
  %id = call spir_func i32 @_Z13get_global_idj(i32 0)
  %row = mul i32 %id, 4
  %first = getelementptr i32, i32 addrspace(1)* %data, i32 %row
  %which = and i32 %id, 1
  %slot = getelementptr [2 x %holder], [2 x %holder]* %holders, i32 0, i32 %which, i32 0
  store i32 addrspace(1)* %first, i32 addrspace(1)** %slot, align 4
  %p = load i32 addrspace(1)*, i32 addrspace(1)** %slot, align 4
  %pair = call spir_func <2 x i32> @_Z6vload2jPKU3AS1j(i32 1, i32 addrspace(1)* %p)
  %three = extractelement <2 x i32> %pair, i32 0
  %four = extractelement <2 x i32> %pair, i32 1
  %old = call spir_func i32 @_Z10atomic_addPVU3AS1jj(i32 addrspace(1)* %p, i32 %three)

  %bytes = bitcast i32 addrspace(1)* %p to i8 addrspace(1)*
  %packet = addrspacecast i8 addrspace(1)* %bytes to i8 addrspace(4)*
  %status = call i32 @_Z10write_pipePU3AS18ocl_pipePU3AS4vjj(%opencl.pipe_t addrspace(1)* %pipe, i8 addrspace(4)* %packet, i32 4, i32 4)
  %second = getelementptr i32, i32 addrspace(1)* %p, i32 1
  store i32 %four, i32 addrspace(1)* %second, align 4
  %with_status = insertelement <2 x i32> <i32 2, i32 0>, i32 %status, i32 1
  call spir_func void @_Z7vstore2Dv2_jjPU3AS1j(<2 x i32> %with_status, i32 1, i32 addrspace(1)* %p)
  ret void
}

declare spir_func i32 @_Z13get_global_idj(i32)
declare spir_func <2 x i32> @_Z6vload2jPKU3AS1j(i32, i32 addrspace(1)*)
declare spir_func void @_Z7vstore2Dv2_jjPU3AS1j(<2 x i32>, i32, i32 addrspace(1)*)
declare spir_func i32 @_Z10atomic_addPVU3AS1jj(i32 addrspace(1)*, i32)
declare i32 @_Z10write_pipePU3AS18ocl_pipePU3AS4vjj(%opencl.pipe_t addrspace(1)*, i8 addrspace(4)*, i32, i32)

!opencl.kernels = !{!0}
!0 = !{void (i32 addrspace(1)*, %opencl.pipe_t addrspace(1)*)* @k, !1, !2, !3, !4, !5}
!1 = !{!"kernel_arg_addr_space", i32 1, i32 1}
!2 = !{!"kernel_arg_access_qual", !"none", !"write_only"}
!3 = !{!"kernel_arg_type", !"uint*", !"uint"}
!4 = !{!"kernel_arg_base_type", !"uint*", !"uint"}
!5 = !{!"kernel_arg_type_qual", !"", !"pipe"}
