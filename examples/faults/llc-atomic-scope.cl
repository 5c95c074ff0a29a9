// differ: in work-item 0, the original has an atomic load (acquire, device scope, global memory) where the SPIR-V has an atomic load (sequentially consistent, work-group scope, global memory)
// lockstep diff llc-atomic-scope.cl --translator lockstep-llc --llvm 22 --kernel k --global 1 i32:1 i32:1
// tool: llc-22, Debian LLVM version 22.1.8
// run: clang-22 -c -emit-llvm -target spir64 -cl-std=CL3.0 -ffp-contract=off -O0 -Xclang -disable-O0-optnone llc-atomic-scope.cl -o input.bc && llc-22 -mtriple=spirv64-unknown-unknown -filetype=obj -O0 input.bc -o output.spv && spirv-dis output.spv
// expected: what the original does; got: the difference on line 1
kernel void k(global int *out, global atomic_int *flag) {
  *out = atomic_load_explicit(flag, memory_order_acquire);
}
