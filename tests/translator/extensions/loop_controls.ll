; Loop hints survive, with the arrays that they name, also in a loop that never ends.
; RUN: lockstep-spirv --spirv-ext=+SPV_INTEL_fpga_loop_controls,+SPV_INTEL_unstructured_loop_controls %s -o %t.spv
; RUN: lockstep-spirv -to-text %t.spv -o - | FileCheck %s --check-prefix=SPIRV
; RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s --check-prefix=LLVM
; RUN: lockstep-spirv -spirv-text %s -o - | not grep INTEL
target triple = "spir64-unknown-unknown"

; InitiationInterval, DependencyArray, NoFusion and LoopCount make the mask 0x1850000.
; SPIRV: FunctionParameter [[#]] [[#ARRAY:]]
; SPIRV: LoopMerge [[#]] [[#]] 25493504 2 1 [[#ARRAY]] 5 4294967295 4294967295 0 1 4294967295 4294967295
; SPIRV: LoopControlINTEL 131072 3

; LLVM: getelementptr {{.*}} !llvm.index.group ![[#GROUP:]]
; LLVM: br i1 {{.*}} !llvm.loop ![[#COUNTED:]]
; LLVM: br label %forever, !llvm.loop ![[#ENDLESS:]]
; LLVM-DAG: ![[#COUNTED]] = distinct !{![[#COUNTED]], ![[#INTERVAL:]], ![[#ACCESSES:]], ![[#FUSION:]], ![[#TRIPS:]]}
; LLVM-DAG: ![[#INTERVAL]] = !{!"llvm.loop.ii.count", i32 2}
; LLVM-DAG: ![[#ACCESSES]] = !{!"llvm.loop.parallel_access_indices", ![[#GROUP]], i32 5}
; LLVM-DAG: ![[#FUSION]] = !{!"llvm.loop.fusion.disable"}
; LLVM-DAG: ![[#TRIPS]] = !{!"llvm.loop.intel.loopcount_max", i64 4294967296}
; LLVM-DAG: ![[#ENDLESS]] = distinct !{![[#ENDLESS]], ![[#CONCURRENCY:]]}
; LLVM-DAG: ![[#CONCURRENCY]] = !{!"llvm.loop.max_concurrency.count", i32 3}
define spir_kernel void @k(ptr addrspace(1) %array, i64 %n) {
entry:
  br label %counted
counted:
  %i = phi i64 [ 0, %entry ], [ %next, %counted ]
  %element = getelementptr i32, ptr addrspace(1) %array, i64 %i, !llvm.index.group !1
  store i32 0, ptr addrspace(1) %element
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %counted, label %forever, !llvm.loop !0
forever:
  br label %forever, !llvm.loop !6
}

!0 = distinct !{!0, !2, !3, !4, !5}
!1 = distinct !{}
!2 = !{!"llvm.loop.fusion.disable"}
!3 = !{!"llvm.loop.parallel_access_indices", !1, i32 5}
!4 = !{!"llvm.loop.intel.loopcount_max", i64 4294967296}
!5 = !{!"llvm.loop.ii.count", i32 2}
!6 = distinct !{!6, !7}
!7 = !{!"llvm.loop.max_concurrency.count", i32 3}
