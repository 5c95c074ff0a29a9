; A value that `range`, `nofpclass` or `nonnull` rules out is poison, so an optimiser may fold each of
; these tests. A fault on the values that they allow still shows.
; REQUIRES: llvm-19+
; RUN: lockstep diff %s --optimizer 'opt -O2' --trials 8
; RUN: sed 's/icmp ult i32 %%x, 100/icmp ult i32 %%x, 99/' %s > %t.ll
; RUN: %exits 1 lockstep diff %s %t.ll --kernel parameter | FileCheck %s
; RUN: sed 's/fcmp ole/fcmp oge/' %s > %t.ll
; RUN: %exits 1 lockstep diff %s %t.ll --kernel positive | FileCheck %s --check-prefix=CLUE
; CHECK: parameter: differ
; CLUE: clue: only {{.*}} has fcmp ole; only {{.*}} has fcmp oge{{$}}
target triple = "spir64-unknown-unknown"

@declared = external addrspace(1) global i32
declare spir_func range(i32 -2, 100) i32 @small()
declare spir_func i32 @any()
declare spir_func nonnull ptr @object()

define spir_func i1 @parameter(i32 range(i32 0, 100) %x) {
  %fits = icmp ult i32 %x, 100
  ret i1 %fits
}

define spir_func <2 x i1> @lanes(<2 x i8> range(i8 0, -128) %x) {
  %fits = icmp sge <2 x i8> %x, zeroinitializer
  ret <2 x i1> %fits
}

define spir_func i1 @result() {
  %x = call spir_func i32 @small()
  %shifted = add i32 %x, 2
  %fits = icmp ult i32 %shifted, 102
  ret i1 %fits
}

define spir_func i1 @call() {
  %x = call spir_func i32 @any(), !range !{i32 0, i32 4, i32 5, i32 100}
  %fits = icmp ult i32 %x, 100
  ret i1 %fits
}

define spir_func i1 @load() {
  %x = load i32, ptr addrspace(1) @declared, !range !{i32 0, i32 100}
  %fits = icmp ult i32 %x, 100
  ret i1 %fits
}

define spir_kernel void @pointer(ptr addrspace(1) %out, i32 %asks) {
  %is_asked = icmp eq i32 %asks, 3
  br i1 %is_asked, label %ask, label %end
ask:
  %object = call spir_func ptr @object()
  %is_null = icmp eq ptr %object, null
  br label %end
end:
  %answer = phi i1 [ %is_null, %ask ], [ true, %0 ]
  %number = zext i1 %answer to i32
  store i32 %number, ptr addrspace(1) %out
  ret void
}

define spir_func i1 @positive(float nofpclass(zero nnorm nsub ninf) %x) {
  %is_not = fcmp ole float %x, 0.0
  ret i1 %is_not
}
