; Each %spirv.ConstantPipeStorage variable is a pipe of its own, used directly or through a struct.
; RUN: lockstep-spirv %s -o %t.spv
; RUN: lockstep-spirv %s --spirv-tools-dis -o - | FileCheck %s
; RUN: lockstep run %t.spv --global 1 u32:2 --print 0 | FileCheck %s --check-prefix=CAPACITIES
; CAPACITIES: {{^}}8 5{{$}}
target triple = "spir64"

%spirv.ConstantPipeStorage = type { i32, i32, i32 }
%holder = type { ptr addrspace(1) }

; CHECK-DAG: %direct = OpConstantPipeStorage [[STORAGE:%[A-Za-z0-9]+]] 4 4 8
; CHECK-DAG: %twin = OpConstantPipeStorage [[STORAGE]] 4 4 8
; CHECK-DAG: %held = OpConstantPipeStorage [[STORAGE]] 4 4 5
; CHECK-DAG: %holder = OpTypeStruct [[STORAGE]]
@direct = internal addrspace(1) global %spirv.ConstantPipeStorage { i32 4, i32 4, i32 8 }
@twin = internal addrspace(1) global %spirv.ConstantPipeStorage { i32 4, i32 4, i32 8 }
@held = internal addrspace(1) global %spirv.ConstantPipeStorage { i32 4, i32 4, i32 5 }
@wrapped = internal addrspace(1) global %holder { ptr addrspace(1) @held }

define internal spir_func void @capacity(ptr addrspace(1) %storage, ptr addrspace(1) %out) {
  %pipe = call spir_func ptr addrspace(1) @_Z38__spirv_CreatePipeFromPipeStorage_readPU3AS119__spirv_PipeStorage(ptr addrspace(1) %storage)
  %count = call spir_func i32 @__get_pipe_max_packets_ro(ptr addrspace(1) %pipe, i32 4, i32 4)
  store i32 %count, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  call spir_func void @capacity(ptr addrspace(1) @direct, ptr addrspace(1) %out)
  %storage = load ptr addrspace(1), ptr addrspace(1) @wrapped
  %next = getelementptr i32, ptr addrspace(1) %out, i32 1
  call spir_func void @capacity(ptr addrspace(1) %storage, ptr addrspace(1) %next)
  ret void
}

declare spir_func ptr addrspace(1) @_Z38__spirv_CreatePipeFromPipeStorage_readPU3AS119__spirv_PipeStorage(ptr addrspace(1))
declare spir_func i32 @__get_pipe_max_packets_ro(ptr addrspace(1), i32, i32)
