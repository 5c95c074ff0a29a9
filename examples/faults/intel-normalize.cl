// differ: argument 0 (out), element 0: the original has 1, and the driver from source has nan; work-item 0 writes it
// lockstep diff intel-normalize.cl --driver intel.icd --driver-from source --kernel k --global 1 f32x2:1 f32=inf
// tool: Intel(R) OpenCL 2026.22.10.0.01_160000, on AMD EPYC
// run: cc intel-normalize.c -lOpenCL -o host && OCL_ICD_VENDORS=./intel.icd ./host intel-normalize.cl
// expected: 1 in element 0 of argument 0; got: nan
kernel void k(global float2 *out, float x) {
  *out = normalize((float2)(x, 2));
}
