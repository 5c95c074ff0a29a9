// invalid-module: invalid SPIR-V: Expected operand to be vector bool: All   %26 = OpAll %bool %25
// lockstep diff llc-all.cl --translator lockstep-llc --llvm 22
// tool: llc-22, Debian LLVM version 22.1.8
// run: clang-22 -c -emit-llvm -target spir64 -cl-std=CL3.0 -ffp-contract=off -O0 -Xclang -disable-O0-optnone llc-all.cl -o input.bc && llc-22 -mtriple=spirv64-unknown-unknown -filetype=obj -O0 input.bc -o output.spv && spirv-val output.spv
// expected: a valid module; got: the error on line 1
kernel void k(global int *out, int x) {
  *out = all(x);
}
