// invalid-module: invalid SPIR-V: Interface variable id <61> is used by entry point 'k' id <77>, but is not listed as an interface   %61 = OpVariable %_ptr_UniformConstant__arr_uchar_ulong_16 UniformConstant %59
// lockstep diff llvm-spirv-interface.cl --translator llvm-spirv-15 --llvm 15
// tool: llvm-spirv-15, Debian LLVM version 15.0.6
// run: clang-15 -c -emit-llvm -target spir64 -cl-std=CL3.0 -ffp-contract=off -O0 -Xclang -disable-O0-optnone -Xclang -no-opaque-pointers llvm-spirv-interface.cl -o input.bc && llvm-spirv-15 --spirv-ext=+SPV_INTEL_fpga_buffer_location,+SPV_INTEL_fpga_loop_controls,+SPV_INTEL_unstructured_loop_controls,+SPV_INTEL_function_pointers input.bc -o output.spv && spirv-val output.spv
// expected: a valid module; got: the error on line 1
kernel void k(global const ulong *in, global ulong *out, global uint *cells) {
  size_t id = get_global_id(0);
  global ulong *row = out + 256 * id;
  struct { short f0[4]; uchar f1[3]; uchar f2[5]; } r0 = {0}, r1 = {{1}, {2}, {3}};
  *(global uchar *)(row) = r1.f2[(uint)1 % 5];
}
