// differ: argument 0 (out), element 0: the original has -1073741824, and the driver from source has 1073741824; work-item 0 writes it
// lockstep diff pocl-abs.cl --driver pocl.icd --driver-from source --kernel k --global 1 i32:1 i32=-2147483648
// tool: Portable Computing Language 7.1, on cpu-skylake-avx512-AMD EPYC
// run: cc pocl-abs.c -lOpenCL -o host && OCL_ICD_VENDORS=./pocl.icd ./host pocl-abs.cl
// expected: -1073741824 in element 0 of argument 0; got: 1073741824
kernel void k(global int *out, int x) {
  *out = as_int(abs(x)) >> 1;
}
