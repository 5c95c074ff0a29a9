; Cooperative matrices give the same product in a sub-group of any size.
; REQUIRES: current-spirv, llvm-19+
; DEFINE: %{floats} = --kernel floats f16:6=1,2,3,4,5,6 f32:4 u16:4 --print 1 --print 2
; DEFINE: %{integers} = --kernel integers i8:6=1,-2,3,100,100,100 i16:12 --print 1
; RUN: lockstep run %s %{floats} --global 1 --engine native | FileCheck %s --check-prefix FLOATS
; RUN: lockstep run %s %{floats} --global 3 --local 3 | FileCheck %s --check-prefix FLOATS
; RUN: lockstep run %s %{floats} --global 3 --local 3 --engine native | FileCheck %s --check-prefix FLOATS
; RUN: lockstep run %s %{floats} --global 32 --local 32 --engine native | FileCheck %s --check-prefix FLOATS
; RUN: lockstep run %s %{integers} --global 2 --local 2 | FileCheck %s --check-prefix INTEGERS
; RUN: lockstep run %s %{integers} --global 2 --local 2 --engine native | FileCheck %s --check-prefix INTEGERS
; RUN: lockstep diff %s

; A is [1 2 3; 4 5 6], and B is the same memory by columns, so A B + 0.5 is [14.5 32.5; 32.5 77.5].
; A loop adds 1 to each element, and then comes 3 C - C.
; FLOATS: 31 67 67 157
; FLOATS-NEXT: 16888 17030 17030 17181

; A is [1 -2 3; 100 100 100], so A B is [14 200; 200 30000], and C is 10000. The sum wraps, or
; saturates. Without signs -2 is 254, and A B is [64526 25800; 25800 30000].
; INTEGERS: 10014 10200 10200 -25536 10014 10200 10200 32767 -1 -29736 -29736 -25536
target triple = "spir64-unknown-unknown"

%A = type target("spirv.CooperativeMatrixKHR", half, 3, 2, 3, 0)
%B = type target("spirv.CooperativeMatrixKHR", half, 3, 3, 2, 1)
%C = type target("spirv.CooperativeMatrixKHR", float, 3, 2, 2, 2)
%D = type target("spirv.CooperativeMatrixKHR", bfloat, 3, 2, 2, 2)
%IA = type target("spirv.CooperativeMatrixKHR", i8, 3, 2, 3, 0)
%IB = type target("spirv.CooperativeMatrixKHR", i8, 3, 3, 2, 1)
%IC = type target("spirv.CooperativeMatrixKHR", i16, 3, 2, 2, 2)

declare spir_func %A @_Z84__spirv_CooperativeMatrixLoadKHR_RPU3AS142__spirv_CooperativeMatrixKHR__half_3_2_3_0PU3AS1Dhii(ptr addrspace(1), i32, i32)
declare spir_func %B @_Z84__spirv_CooperativeMatrixLoadKHR_RPU3AS142__spirv_CooperativeMatrixKHR__half_3_3_2_1PU3AS1Dhii(ptr addrspace(1), i32, i32)
declare spir_func %IA @_Z84__spirv_CooperativeMatrixLoadKHR_RPU3AS142__spirv_CooperativeMatrixKHR__char_3_2_3_0PU3AS1cii(ptr addrspace(1), i32, i32)
declare spir_func %IB @_Z84__spirv_CooperativeMatrixLoadKHR_RPU3AS142__spirv_CooperativeMatrixKHR__char_3_3_2_1PU3AS1cii(ptr addrspace(1), i32, i32)
declare spir_func void @_Z33__spirv_CooperativeMatrixStoreKHRPU3AS1fPU3AS143__spirv_CooperativeMatrixKHR__float_3_2_2_2ii(ptr addrspace(1), %C, i32, i32)
declare spir_func void @_Z33__spirv_CooperativeMatrixStoreKHRPU3AS1DF16bPU3AS144__spirv_CooperativeMatrixKHR__bfloat_3_2_2_2ii(ptr addrspace(1), %D, i32, i32)
declare spir_func void @_Z33__spirv_CooperativeMatrixStoreKHRPU3AS1sPU3AS143__spirv_CooperativeMatrixKHR__short_3_2_2_2ii(ptr addrspace(1), %IC, i32, i32)
declare spir_func %C @_Z34__spirv_CooperativeMatrixMulAddKHRPU3AS142__spirv_CooperativeMatrixKHR__half_3_2_3_0PU3AS142__spirv_CooperativeMatrixKHR__half_3_3_2_1PU3AS143__spirv_CooperativeMatrixKHR__float_3_2_2_2(%A, %B, %C)
declare spir_func %IC @_Z34__spirv_CooperativeMatrixMulAddKHRPU3AS142__spirv_CooperativeMatrixKHR__char_3_2_3_0PU3AS142__spirv_CooperativeMatrixKHR__char_3_3_2_1PU3AS143__spirv_CooperativeMatrixKHR__short_3_2_2_2i(%IA, %IB, %IC, i32)
declare spir_func %C @_Z26__spirv_CompositeConstructf(float)
declare spir_func %IC @_Z26__spirv_CompositeConstructs(i16)
declare spir_func i32 @_Z34__spirv_CooperativeMatrixLengthKHRPU3AS143__spirv_CooperativeMatrixKHR__float_3_2_2_2(%C)
declare spir_func ptr @_Z19__spirv_AccessChainPPU3AS143__spirv_CooperativeMatrixKHR__float_3_2_2_2i(ptr, i32)
declare spir_func %C @_Z25__spirv_MatrixTimesScalarPU3AS143__spirv_CooperativeMatrixKHR__float_3_2_2_2f(%C, float)
declare spir_func %C @_Z12__spirv_FSubPU3AS143__spirv_CooperativeMatrixKHR__float_3_2_2_2S1_(%C, %C)
declare spir_func %D @_Z70__spirv_FConvert_RPU3AS144__spirv_CooperativeMatrixKHR__bfloat_3_2_2_2PU3AS143__spirv_CooperativeMatrixKHR__float_3_2_2_2(%C)

define spir_kernel void @floats(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(1) %narrow) {
entry:
  %variable = alloca %C
  %a = call spir_func %A @_Z84__spirv_CooperativeMatrixLoadKHR_RPU3AS142__spirv_CooperativeMatrixKHR__half_3_2_3_0PU3AS1Dhii(ptr addrspace(1) %in, i32 0, i32 3)
  %b = call spir_func %B @_Z84__spirv_CooperativeMatrixLoadKHR_RPU3AS142__spirv_CooperativeMatrixKHR__half_3_3_2_1PU3AS1Dhii(ptr addrspace(1) %in, i32 1, i32 3)
  %c = call spir_func %C @_Z26__spirv_CompositeConstructf(float 0.5)
  %product = call spir_func %C @_Z34__spirv_CooperativeMatrixMulAddKHRPU3AS142__spirv_CooperativeMatrixKHR__half_3_2_3_0PU3AS142__spirv_CooperativeMatrixKHR__half_3_3_2_1PU3AS143__spirv_CooperativeMatrixKHR__float_3_2_2_2(%A %a, %B %b, %C %c)
  store %C %product, ptr %variable
  %length = call spir_func i32 @_Z34__spirv_CooperativeMatrixLengthKHRPU3AS143__spirv_CooperativeMatrixKHR__float_3_2_2_2(%C %product)
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %more = icmp ult i32 %i, %length
  br i1 %more, label %body, label %done
body:
  %element = call spir_func ptr @_Z19__spirv_AccessChainPPU3AS143__spirv_CooperativeMatrixKHR__float_3_2_2_2i(ptr %variable, i32 %i)
  %old = load float, ptr %element
  %new = fadd float %old, 1.0
  store float %new, ptr %element
  %next = add i32 %i, 1
  br label %test
done:
  %once = load %C, ptr %variable
  %thrice = call spir_func %C @_Z25__spirv_MatrixTimesScalarPU3AS143__spirv_CooperativeMatrixKHR__float_3_2_2_2f(%C %once, float 3.0)
  %twice = call spir_func %C @_Z12__spirv_FSubPU3AS143__spirv_CooperativeMatrixKHR__float_3_2_2_2S1_(%C %thrice, %C %once)
  call spir_func void @_Z33__spirv_CooperativeMatrixStoreKHRPU3AS1fPU3AS143__spirv_CooperativeMatrixKHR__float_3_2_2_2ii(ptr addrspace(1) %out, %C %twice, i32 0, i32 2)
  %rounded = call spir_func %D @_Z70__spirv_FConvert_RPU3AS144__spirv_CooperativeMatrixKHR__bfloat_3_2_2_2PU3AS143__spirv_CooperativeMatrixKHR__float_3_2_2_2(%C %twice)
  call spir_func void @_Z33__spirv_CooperativeMatrixStoreKHRPU3AS1DF16bPU3AS144__spirv_CooperativeMatrixKHR__bfloat_3_2_2_2ii(ptr addrspace(1) %narrow, %D %rounded, i32 1, i32 2)
  ret void
}

define spir_kernel void @integers(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %a = call spir_func %IA @_Z84__spirv_CooperativeMatrixLoadKHR_RPU3AS142__spirv_CooperativeMatrixKHR__char_3_2_3_0PU3AS1cii(ptr addrspace(1) %in, i32 0, i32 3)
  %b = call spir_func %IB @_Z84__spirv_CooperativeMatrixLoadKHR_RPU3AS142__spirv_CooperativeMatrixKHR__char_3_3_2_1PU3AS1cii(ptr addrspace(1) %in, i32 1, i32 3)
  %c = call spir_func %IC @_Z26__spirv_CompositeConstructs(i16 10000)
  %wrapped = call spir_func %IC @_Z34__spirv_CooperativeMatrixMulAddKHRPU3AS142__spirv_CooperativeMatrixKHR__char_3_2_3_0PU3AS142__spirv_CooperativeMatrixKHR__char_3_3_2_1PU3AS143__spirv_CooperativeMatrixKHR__short_3_2_2_2i(%IA %a, %IB %b, %IC %c, i32 15)
  %signed = call spir_func %IC @_Z34__spirv_CooperativeMatrixMulAddKHRPU3AS142__spirv_CooperativeMatrixKHR__char_3_2_3_0PU3AS142__spirv_CooperativeMatrixKHR__char_3_3_2_1PU3AS143__spirv_CooperativeMatrixKHR__short_3_2_2_2i(%IA %a, %IB %b, %IC %c, i32 31)
  %unsigned = call spir_func %IC @_Z34__spirv_CooperativeMatrixMulAddKHRPU3AS142__spirv_CooperativeMatrixKHR__char_3_2_3_0PU3AS142__spirv_CooperativeMatrixKHR__char_3_3_2_1PU3AS143__spirv_CooperativeMatrixKHR__short_3_2_2_2i(%IA %a, %IB %b, %IC %c, i32 16)
  %second = getelementptr i16, ptr addrspace(1) %out, i32 4
  %third = getelementptr i16, ptr addrspace(1) %out, i32 8
  call spir_func void @_Z33__spirv_CooperativeMatrixStoreKHRPU3AS1sPU3AS143__spirv_CooperativeMatrixKHR__short_3_2_2_2ii(ptr addrspace(1) %out, %IC %wrapped, i32 0, i32 2)
  call spir_func void @_Z33__spirv_CooperativeMatrixStoreKHRPU3AS1sPU3AS143__spirv_CooperativeMatrixKHR__short_3_2_2_2ii(ptr addrspace(1) %second, %IC %signed, i32 0, i32 2)
  call spir_func void @_Z33__spirv_CooperativeMatrixStoreKHRPU3AS1sPU3AS143__spirv_CooperativeMatrixKHR__short_3_2_2_2ii(ptr addrspace(1) %third, %IC %unsigned, i32 0, i32 2)
  ret void
}
