// differ: argument 0 (out), element 0: the original has 4294967295, and the driver from source has 2; work-item 0 writes it
// lockstep diff intel-saturate.cl --driver intel.icd --driver-from source --kernel k --global 1 u32x3:1 u32=4294967295
// tool: Intel(R) OpenCL 2026.22.10.0.01_160000, on AMD EPYC
// run: cc intel-saturate.c -lOpenCL -o host && OCL_ICD_VENDORS=./intel.icd ./host intel-saturate.cl
// expected: 4294967295 in element 0 of argument 0; got: 2
kernel void k(global uint3 *out, uint x) {
  *out = mad_sat((uint3)(x), (uint3)(x), (uint3)(1));
}
