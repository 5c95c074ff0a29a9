// invalid-module: invalid SPIR-V: Vector access is out of bounds, vector size is 3, but access index is 3   %16 = OpCompositeExtract %ulong %15 3
// lockstep diff llvm-spirv-dimension.cl --translator llvm-spirv-15 --llvm 15
// tool: llvm-spirv-15, Debian LLVM version 15.0.6
// run: clang-15 -c -emit-llvm -target spir64 -cl-std=CL3.0 -ffp-contract=off -O0 -Xclang -disable-O0-optnone -Xclang -no-opaque-pointers llvm-spirv-dimension.cl -o input.bc && llvm-spirv-15 --spirv-ext=+SPV_INTEL_fpga_buffer_location,+SPV_INTEL_fpga_loop_controls,+SPV_INTEL_unstructured_loop_controls,+SPV_INTEL_function_pointers input.bc -o output.spv && spirv-val output.spv
// expected: a valid module; got: the error on line 1
kernel void k(global ulong *out) {
  *out = get_global_size(3);
}
