// invalid-module: generated.cl: invalid SPIR-V: Interface variable id <61> is used by entry point 'k' id <77>, but is not listed as an interface   %61 = OpVariable %_ptr_UniformConstant__arr_uchar_ulong_16 UniformConstant %59
// lockstep diff llvm-spirv-interface.cl --translator llvm-spirv-15 --llvm 15 --global 24 --local 12 u64:64=0,1,0x9e3779b97f4a7c15,0xffffffffffffffff,5,0x80,0xbf58476d1ce4e5b9,0x7fffffff,2,0x8000,0xfffffffffffffff9,0x80000000,31,0x94d049bb133111eb,0x7fffffffffffffff,0xff,0x800000,1000,0x8000000000000000,0xffffffffffff7fff,0x12345678,64,0xd1b54a32d192ed03 u64:6144=random u32:32=iota
kernel void k(global const ulong *in, global ulong *out, global uint *cells) {
  size_t id = get_global_id(0);
  global ulong *row = out + 256 * id;
  struct { short f0[4]; uchar f1[3]; uchar f2[5]; } r0 = {0}, r1 = {{1}, {2}, {3}};
  *(global uchar *)(row) = r1.f2[(uint)1 % 5];
}
