; SPIR-V has no comparison of handles, no conversion to the same width, and from 1.4, which
; OpPtrEqual needs, no weak exchange.
; RUN: lockstep-spirv %s -o %t.spv
; RUN: spirv-val %t.spv
; RUN: spirv-dis %t.spv | FileCheck %s
target triple = "spir64"

; CHECK: [[QUEUE:%[A-Za-z0-9]+]] = OpTypeQueue
; CHECK: [[NULL:%[0-9]+]] = OpConstantNull [[QUEUE]]
; CHECK: OpStore {{%[0-9]+}} %queue
; CHECK: [[LEFT:%[0-9]+]] = OpLoad %ulong
; CHECK: OpStore {{%[0-9]+}} [[NULL]]
; CHECK: [[RIGHT:%[0-9]+]] = OpLoad %ulong
; CHECK: OpIEqual %bool [[LEFT]] [[RIGHT]]
define spir_func i1 @has_no_queue() {
  %queue = call spir_func ptr @_Z17get_default_queuev()
  %is_null = icmp eq ptr %queue, null
  ret i1 %is_null
}

; CHECK: OpAtomicCompareExchange %uint
; CHECK: OpPtrEqual
define spir_func i1 @exchange(ptr addrspace(1) %first, ptr addrspace(1) %second) {
  %old = call spir_func i32 @_Z33__spirv_AtomicCompareExchangeWeakPU3AS1iiiiii(ptr addrspace(1) %first, i32 1, i32 0, i32 0, i32 2, i32 3)
  %same = icmp eq ptr addrspace(1) %first, %second
  ret i1 %same
}

; A failed exchange releases nothing: AcquireRelease (8) becomes Acquire (2), on global memory (512).
; CHECK: OpAtomicCompareExchange %uint {{%.*}} %uint_1 %uint_520 %uint_514
define spir_func i1 @fail_without_release(ptr addrspace(1) %object, ptr %expected) {
  %done = call spir_func i1 @_Z39atomic_compare_exchange_strong_explicitPU3AS1VU7_AtomiciPii12memory_orderS4_(ptr addrspace(1) %object, ptr %expected, i32 1, i32 4, i32 4)
  ret i1 %done
}

; CHECK: OpReturnValue %kept
define spir_func i32 @convert(i32 %kept) {
  %converted = call spir_func i32 @_Z21__spirv_SConvert_Rinti(i32 %kept)
  ret i32 %converted
}

declare spir_func i32 @_Z21__spirv_SConvert_Rinti(i32)
declare spir_func ptr @_Z17get_default_queuev()
declare spir_func i32 @_Z33__spirv_AtomicCompareExchangeWeakPU3AS1iiiiii(ptr addrspace(1), i32, i32, i32, i32, i32)
declare spir_func i1 @_Z39atomic_compare_exchange_strong_explicitPU3AS1VU7_AtomiciPii12memory_orderS4_(ptr addrspace(1), ptr, i32, i32, i32)
