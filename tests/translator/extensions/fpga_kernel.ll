; What is said of a kernel and of its arguments survives, or is left out when it is not allowed.
; RUN: lockstep-spirv --spirv-ext=+all %s -o %t.spv
; RUN: lockstep-spirv -to-text %t.spv -o - | FileCheck %s --check-prefix=SPIRV
; RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s --check-prefix=LLVM
; RUN: lockstep-spirv -spirv-text %s -o - | not grep INTEL
target triple = "spir64-unknown-unknown"

; SPIRV-DAG: Decorate [[#]] BufferLocationINTEL 7
; SPIRV-DAG: Decorate [[#]] RuntimeAlignedINTEL 1
; SPIRV-DAG: Decorate [[#]] FuseLoopsInFunctionINTEL 3 1
; SPIRV-DAG: Decorate [[#]] StallEnableINTEL
; SPIRV-DAG: Decorate [[#]] MathOpDSPModeINTEL 1 1
; SPIRV-DAG: Decorate [[#]] IOPipeStorageINTEL 1
; SPIRV-DAG: ExecutionMode [[#]] 5893 8 1 1
; SPIRV-DAG: ExecutionMode [[#]] 6154 1
; SPIRV-DAG: Capability OptNoneINTEL

; LLVM: @port = {{.*}} !io_pipe_id ![[#ONE:]]
; LLVM: define spir_kernel void @k(
; LLVM-SAME: !kernel_arg_buffer_location ![[#LOCATIONS:]] !kernel_arg_runtime_aligned ![[#ALIGNED:]]
; LLVM-SAME: !stall_enable ![[#ONE]] !loop_fuse ![[#FUSE:]]
; LLVM-SAME: !prefer_dsp ![[#ONE]] !propagate_dsp_preference ![[#ONE]]
; LLVM-SAME: !max_work_group_size ![[#SIZE:]] !ip_interface ![[#INTERFACE:]]
; LLVM: attributes #0 = { noinline nounwind optnone }
; LLVM-DAG: ![[#LOCATIONS]] = !{i32 7, i32 -1}
; LLVM-DAG: ![[#ALIGNED]] = !{i1 false, i1 true}
; LLVM-DAG: ![[#FUSE]] = !{i32 3, i32 1}
; LLVM-DAG: ![[#SIZE]] = !{i32 8, i32 1, i32 1}
; LLVM-DAG: ![[#INTERFACE]] = !{!"streaming", !"stall_free_return"}
@port = addrspace(1) global i32 0, !io_pipe_id !2

define spir_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %b) noinline optnone
    !kernel_arg_buffer_location !0 !kernel_arg_runtime_aligned !1 !stall_enable !2 !loop_fuse !3
    !prefer_dsp !2 !propagate_dsp_preference !2 !max_work_group_size !4 !ip_interface !5 {
  ret void
}

!0 = !{i32 7, i32 -1}
!1 = !{i1 false, i1 true}
!2 = !{i32 1}
!3 = !{i32 3, i32 1}
!4 = !{i32 8}
!5 = !{!"streaming", !"stall_free_return"}
