// differ: argument 0 (out), element 0: the original has -1, and the SPIR-V has 255; work-item 0 writes it
// lockstep diff llc-convert-char.cl --translator lockstep-llc --llvm 22 --kernel k --global 1 i32:1 i8=-1
// tool: llc-22, Debian LLVM version 22.1.8
// run: clang-22 -c -emit-llvm -target spir64 -cl-std=CL3.0 -ffp-contract=off -O0 -Xclang -disable-O0-optnone llc-convert-char.cl -o input.bc && llc-22 -mtriple=spirv64-unknown-unknown -filetype=obj -O0 input.bc -o output.spv && cc llc-convert-char.c -lOpenCL -o host && ./host output.spv
// expected: -1 in element 0 of argument 0; got: 255
kernel void k(global int *out, char x) {
  *out = convert_int(x);
}
