// invalid-module: invalid SPIR-V: OpPhi's number of incoming blocks (3) does not match block's predecessor count (3).   %cond_off0 = OpPhi %ushort %trunc %cond_false %ushort_3 %entry %ushort_3 %entry
// lockstep diff llvm-spirv-phi.cl --optimize --translator llvm-spirv-15 --llvm 15
// tool: llvm-spirv-15, Debian LLVM version 15.0.6
// run: clang-15 -c -emit-llvm -target spir64 -cl-std=CL3.0 -ffp-contract=off -O2 -Xclang -no-opaque-pointers llvm-spirv-phi.cl -o input.bc && llvm-spirv-15 --spirv-ext=+SPV_INTEL_fpga_buffer_location,+SPV_INTEL_fpga_loop_controls,+SPV_INTEL_unstructured_loop_controls,+SPV_INTEL_function_pointers input.bc -o output.spv && spirv-val output.spv
// expected: a valid module; got: the error on line 1
kernel void k(global const ulong *in, global ulong *out, global uint *cells) {
  size_t id = get_global_id(0);
  global ulong *row = out + 256 * id;
  ushort t1 = (ushort)in[id + 13];
  *(global ushort *)(row) = (ushort)((ushort)-1 / (t1 == (ushort)0 || t1 == (ushort)-1 ? (ushort)3 : t1));
}
