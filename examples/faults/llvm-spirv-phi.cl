// invalid-module: generated.cl: invalid SPIR-V: OpPhi's number of incoming blocks (3) does not match block's predecessor count (3).   %cond_off0 = OpPhi %ushort %trunc %cond_false %ushort_3 %entry %ushort_3 %entry
// lockstep diff llvm-spirv-phi.cl --optimize --translator llvm-spirv-15 --llvm 15 --global 24 --local 12 u64:64=0,1,0x9e3779b97f4a7c15,0xffffffffffffffff,5,0x80,0xbf58476d1ce4e5b9,0x7fffffff,2,0x8000,0xfffffffffffffff9,0x80000000,31,0x94d049bb133111eb,0x7fffffffffffffff,0xff,0x800000,1000,0x8000000000000000,0xffffffffffff7fff,0x12345678,64,0xd1b54a32d192ed03 u64:6144=random u32:32=iota
kernel void k(global const ulong *in, global ulong *out, global uint *cells) {
  size_t id = get_global_id(0);
  global ulong *row = out + 256 * id;
  ushort t1 = (ushort)in[id + 13];
  *(global ushort *)(row) = (ushort)((ushort)-1 / (t1 == (ushort)0 || t1 == (ushort)-1 ? (ushort)3 : t1));
}
