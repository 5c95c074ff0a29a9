; Hints survive the round trip, and Altera's name allows what Intel's does.
; REQUIRES: current-spirv, llvm-22+
; RUN: lockstep-spirv --spirv-ext=+SPV_INTEL_cache_controls,+SPV_INTEL_fp_max_error,+SPV_INTEL_maximum_registers,+SPV_ALTERA_fpga_argument_interfaces,+SPV_EXT_image_raw10_raw12 %s -o %t.spv
; RUN: spirv-val %t.spv
; RUN: lockstep-spirv -to-text %t.spv -o - | FileCheck %s --check-prefix=SPIRV
; RUN: lockstep-spirv -r -S %t.spv -o %t.ll
; RUN: FileCheck %s --check-prefix=LLVM < %t.ll
; RUN: lockstep-spirv --spirv-ext=+SPV_INTEL_cache_controls,+SPV_INTEL_fp_max_error,+SPV_INTEL_maximum_registers,+SPV_ALTERA_fpga_argument_interfaces,+SPV_EXT_image_raw10_raw12 %t.ll -o %t.again.spv
; RUN: lockstep-spirv -spirv-text %s -o - | FileCheck %s --check-prefix=NONE
; RUN: %exits 2 lockstep-spirv --spirv-ext=+SPV_KHR_ray_query %s -o %t.none 2>&1 | FileCheck %s --check-prefix=UNKNOWN
target triple = "spir64-unknown-unknown"

; NONE-NOT: INTEL
; UNKNOWN: Unknown extension 'SPV_KHR_ray_query'
; SPIRV: Extension "SPV_EXT_image_raw10_raw12"
; SPIRV: ExecutionMode [[#]] 6463 0
; SPIRV: Decorate [[#]] StableKernelArgumentINTEL
; SPIRV: Decorate [[#CACHED:]] CacheControlLoadINTEL 1 2
; 2.5 as a float.
; SPIRV: Decorate [[#]] FPMaxErrorDecorationINTEL 1075838976
; SPIRV: Load [[#]] [[#]] [[#CACHED]]
; LLVM: define {{.*}} !spirv.ParameterDecorations
; LLVM: %[[#CACHED:]] = getelementptr float, ptr addrspace(1) %data, i32 0, !spirv.Decorations
; LLVM: load float, ptr addrspace(1) %[[#CACHED]]
; LLVM: fdiv float %x, 3.000000e+00, !fpbuiltin-max-error
; LLVM: store float %third, ptr addrspace(1) %data
; LLVM-DAG: !{ptr @k, i32 6463, !"AutoINTEL"}
; LLVM-DAG: !{i32 6183}
; LLVM-DAG: !{i32 6442, i32 1, i32 2}
; LLVM-DAG: !{!"2.500000"}
define spir_kernel void @k(ptr addrspace(1) %data, target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image) !RegisterAllocMode !{!"AutoINTEL"} !spirv.ParameterDecorations !{!{!{i32 6183}}, !{}} {
  %x = load float, ptr addrspace(1) %data, !spirv.DecorationCacheControlINTEL !{!{i32 6442, i32 1, i32 2, i32 0}}
  %third = fdiv float %x, 3.0, !fpmath !{float 2.5}
  store float %third, ptr addrspace(1) %data
  %format = call spir_func i32 @_Z27get_image_channel_data_type14ocl_image2d_ro(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image)
  %is_raw10 = icmp eq i32 %format, u0x10E3
  ret void
}

declare spir_func i32 @_Z27get_image_channel_data_type14ocl_image2d_ro(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0))
