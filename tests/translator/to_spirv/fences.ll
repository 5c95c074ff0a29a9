; mem_fence is acquire-release, but for a complete SPIR 1.2 module, which keeps its old encoding.
; LLVM's own fence orders local and global memory.
; RUN: lockstep-spirv %s -o - | spirv-dis | FileCheck %s --check-prefixes=CHECK,PLAIN
; RUN: sed 's/^;LEGACY //' %s | lockstep-spirv | spirv-dis | FileCheck %s --check-prefixes=CHECK,LEGACY
target triple = "spir64"

define spir_kernel void @k() {
; PLAIN: OpMemoryBarrier %uint_2 %uint_520
; LEGACY: OpMemoryBarrier %uint_2 %uint_512
  call spir_func void @_Z9mem_fencej(i32 2)
; CHECK: OpMemoryBarrier %uint_2 %uint_258
  call spir_func void @_Z14read_mem_fencej(i32 1)
; CHECK: OpMemoryBarrier %uint_1 %uint_2052
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 4, i32 3, i32 2)
; CHECK: OpControlBarrier %uint_2 %uint_2 %uint_784
  call spir_func void @_Z7barrierj(i32 3)
; CHECK: OpControlBarrier %uint_3 %uint_3 %uint_0
  call spir_func void @_Z17sub_group_barrierj(i32 0)
; CHECK: OpMemoryBarrier %uint_2 %uint_770
  fence syncscope("workgroup") acquire
  ret void
}

declare spir_func void @_Z9mem_fencej(i32)
declare spir_func void @_Z14read_mem_fencej(i32)
declare spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32, i32, i32)
declare spir_func void @_Z7barrierj(i32)
declare spir_func void @_Z17sub_group_barrierj(i32)

!opencl.spir.version = !{!0}
!opencl.ocl.version = !{!0}
;LEGACY !opencl.used.extensions = !{}
!0 = !{i32 1, i32 2}
