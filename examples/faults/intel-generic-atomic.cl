// refused: the driver from SPIR-V says: JIT session error: Symbols not found: [ _Z10atomic_addPU3AS4Vii ] Failed to materialize symbols: { (main, { k }) }
// lockstep diff intel-generic-atomic.cl --driver intel.icd --driver-from spirv
// tool: Intel(R) OpenCL 2026.22.10.0.01_160000, on AMD EPYC
// run: spirv-as --target-env spv1.1 intel-generic-atomic.spvasm -o input.spv && cc intel-generic-atomic.c -lOpenCL -o host && OCL_ICD_VENDORS=./intel.icd ./host input.spv
// expected: that it takes this valid program; got: the refusal on line 1
kernel void k(global atomic_uint *counter) {
  atomic_fetch_add(counter, 1);
}
