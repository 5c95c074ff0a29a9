// differ: argument 0 (out), element 0: the original has 4294967295, and the SPIR-V has 0; work-item 0 writes it
// lockstep diff llc-saturate.cl --translator lockstep-llc --llvm 22 --kernel k --global 1 u32:1 u32=4294967295
// tool: llc-22, Debian LLVM version 22.1.8
// run: clang-22 -c -emit-llvm -target spir64 -cl-std=CL3.0 -ffp-contract=off -O0 -Xclang -disable-O0-optnone llc-saturate.cl -o input.bc && llc-22 -mtriple=spirv64-unknown-unknown -filetype=obj -O0 input.bc -o output.spv && cc llc-saturate.c -lOpenCL -o host && ./host output.spv
// expected: 4294967295 in element 0 of argument 0; got: 0
kernel void k(global uint *out, uint x) {
  *out = convert_uint_sat(x);
}
