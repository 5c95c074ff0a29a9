// differ: argument 0 (out), element 0: the original has 11, and the driver from source has 21; work-item 0 writes it
// lockstep diff pocl-reload.cl --driver pocl.icd --driver-from source --kernel k --global 4 --local 4 i32:8=5,8,3,6
// tool: Portable Computing Language 7.1, on cpu-skylake-avx512-AMD EPYC
// run: cc pocl-reload.c -lOpenCL -o host && OCL_ICD_VENDORS=./pocl.icd ./host pocl-reload.cl
// expected: 11 in element 0 of argument 0; got: 21
kernel void k(global int *out) {
  local int shared[4];
  int id = get_local_id(0), other = out[id] % 4;
  shared[id] = 10 + id;
  barrier(CLK_LOCAL_MEM_FENCE);
  int first = shared[other];
  barrier(CLK_LOCAL_MEM_FENCE);
  shared[id] = 20 + id;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[4 + id] = shared[other];
  out[id] = first;
}
