// invalid-module: invalid SPIR-V: Expected input to have different bit width from Result Type: UConvert   %23 = OpUConvert %ulong %22
// lockstep diff llc-convert-same.cl --translator lockstep-llc --llvm 22
// tool: llc-22, Debian LLVM version 22.1.8
// run: clang-22 -c -emit-llvm -target spir64 -cl-std=CL3.0 -ffp-contract=off -O0 -Xclang -disable-O0-optnone llc-convert-same.cl -o input.bc && llc-22 -mtriple=spirv64-unknown-unknown -filetype=obj -O0 input.bc -o output.spv && spirv-val output.spv
// expected: a valid module; got: the error on line 1
kernel void k(global long *out, ulong x) {
  *out = convert_long(x);
}
