; Atomics of 8 and 16 bits come back as calls that OpenCL C itself does not have.
; RUN: lockstep diff %s
; RUN: lockstep diff %s --translator %S/Inputs/spirv-friendly-translator
target triple = "spir64-unknown-unknown"

define spir_kernel void @bytes(ptr addrspace(1) %cell, ptr addrspace(1) %out, i8 %x) {
  %a = atomicrmw add ptr addrspace(1) %cell, i8 %x monotonic
  %b = atomicrmw umax ptr addrspace(1) %cell, i8 %x acquire
  %c = atomicrmw min ptr addrspace(1) %cell, i8 %a seq_cst
  %pair = cmpxchg ptr addrspace(1) %cell, i8 %b, i8 %c acq_rel acquire
  %d = extractvalue {i8, i1} %pair, 0
  store atomic i8 %d, ptr addrspace(1) %out release, align 1
  ret void
}

define spir_kernel void @shorts(ptr addrspace(1) %cell, ptr addrspace(1) %out, i16 %x) {
  %a = atomicrmw xor ptr addrspace(1) %cell, i16 %x monotonic
  %b = atomicrmw umin ptr addrspace(1) %cell, i16 %x release
  %c = atomicrmw xchg ptr addrspace(1) %cell, i16 %a seq_cst
  %pair = cmpxchg ptr addrspace(1) %cell, i16 %b, i16 %c seq_cst seq_cst
  %d = load atomic i16, ptr addrspace(1) %cell acquire, align 2
  store i16 %d, ptr addrspace(1) %out, align 2
  ret void
}
