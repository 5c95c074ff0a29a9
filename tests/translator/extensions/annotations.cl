// Annotations become decorations where an extension has one, and UserSemantic otherwise.
// RUN: clang -target spir64 -O0 -c -emit-llvm %s -o %t.bc
// RUN: lockstep-spirv --spirv-ext=+SPV_INTEL_fpga_memory_attributes,+SPV_INTEL_fpga_memory_accesses,+SPV_INTEL_fpga_reg %t.bc -o %t.spv
// RUN: lockstep-spirv -to-text %t.spv -o - | FileCheck %s --check-prefix=SPIRV
// RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s --check-prefix=LLVM
// RUN: lockstep-spirv -spirv-text %t.bc -o - | FileCheck %s --check-prefix=PLAIN

// SPIRV-DAG: Decorate [[#BANKED:]] NumbanksINTEL 4
// SPIRV-DAG: Decorate [[#BANKED]] MergeINTEL "key" "depth"
// SPIRV-DAG: Decorate [[#BANKED]] BankBitsINTEL 3 2
// SPIRV-DAG: Decorate [[#BANKED]] UserSemantic "{mine}"
// SPIRV-DAG: Decorate [[#]] CacheSizeINTEL 64
// SPIRV-DAG: Decorate [[#]] UserSemantic "entry: 1, -2"
// SPIRV-DAG: {{^}}4 FPGARegINTEL
// LLVM-DAG: c"{numbanks:4}{merge:key:depth}{bank_bits:3,2}\00"
// LLVM-DAG: c"{params:3}{cache-size:64}\00"
// LLVM-DAG: c"__builtin_intel_fpga_reg\00"
// LLVM-DAG: @llvm.global.annotations = {{.*}} @k
// PLAIN: UserSemantic "{numbanks:4}{mine}
struct cached {
  int value __attribute__((annotate("{params:3}{cache-size:64}")));
};

__attribute__((annotate("entry", 1, -2))) kernel void k(global struct cached *p) {
  int banked __attribute__((annotate("{numbanks:4}{mine}{5834:key,\"depth\"}{bank_bits:3,2}")));
  banked = p->value;
  p[1].value = __builtin_annotation(banked, "__builtin_intel_fpga_reg");
}
