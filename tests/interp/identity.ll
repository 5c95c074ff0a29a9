; Each object has an address of its own, for as long as LLVM's language reference says it lives.
; RUN: lockstep run %s --kernel constants --global 2 i32:2 --print 0 --check all | FileCheck %s --check-prefix=CONSTANTS
; RUN: lockstep run %s --kernel cells --global 3 i32:3 --print 0 --check all | FileCheck %s --check-prefix=CELLS
; RUN: lockstep run %s --kernel cells --global 3 i32:3 2>&1 | FileCheck %s --check-prefix=NEIGHBOURS
; NEIGHBOURS: not checked{{.*}} from one into another of the objects that a loop in 'cells' allocates
; RUN: lockstep run %s --kernel cells --global 1 i32:1 2>&1 | not grep 'not checked'
; RUN: lockstep run %s --kernel released --global 1 i32:1=20000 --print 0 --check all | FileCheck %s --check-prefix=RELEASED
; RUN: lockstep run %s --kernel functions --global 1 i32:1=1 --print 0 | FileCheck %s --check-prefix=FUNCTIONS
; RUN: %exits 2 lockstep run %s --kernel cells --global 1 --offset 20000 i32:20001 2>&1 | FileCheck %s --check-prefix=LIMIT
; RUN: lockstep diff %s --kernel constants --global 2 i32:2
; RUN: lockstep diff %s --kernel cells --global 3 i32:3
; RUN: not lockstep-spirv --spirv-ext=+SPV_INTEL_function_pointers %s -o %t.spv 2>&1 | FileCheck %s --check-prefix=NEEDS
; NEEDS: requires SPV_INTEL_variable_length_array
target triple = "spir64"

declare spir_func i64 @_Z13get_global_idj(i32)
declare ptr @llvm.stacksave()
declare void @llvm.stackrestore(ptr)

@low = private constant [2 x i32] [i32 3, i32 4]
@high = private constant [2 x i32] [i32 50, i32 60]
@rows = private constant [2 x ptr] [ptr @low, ptr @high]

define spir_func ptr @row(i64 %i) {
  %slot = getelementptr [2 x ptr], ptr @rows, i64 0, i64 %i
  %row = load ptr, ptr %slot
  ret ptr %row
}

; The second number of a row, plus 100 if that row is @high.
; CONSTANTS: 4 160
define spir_kernel void @constants(ptr addrspace(1) %out) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %row = call spir_func ptr @row(i64 %i)
  %second = getelementptr i32, ptr %row, i64 1
  %number = load i32, ptr %second
  %is_high = icmp eq ptr @high, %row
  %bonus = select i1 %is_high, i32 100, i32 0
  %sum = add i32 %number, %bonus
  %result = getelementptr i32, ptr addrspace(1) %out, i64 %i
  store i32 %sum, ptr addrspace(1) %result
  ret void
}

; Links cells that hold 1 to id + 1, and adds them up.
; CELLS: 1 3 6
; LIMIT: variable-length arrays of a function pass the limit
define spir_kernel void @cells(ptr addrspace(1) %out) {
entry:
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %last = trunc i64 %i to i32
  br label %link
link:
  %n = phi i32 [0, %entry], [%next, %link]
  %older = phi ptr [null, %entry], [%cell, %link]
  %cell = alloca {i32, ptr}
  %next = add i32 %n, 1
  store i32 %next, ptr %cell
  %field = getelementptr {i32, ptr}, ptr %cell, i32 0, i32 1
  store ptr %older, ptr %field
  %more = icmp ult i32 %n, %last
  br i1 %more, label %link, label %walk
walk:
  %at = phi ptr [%cell, %link], [%following, %walk]
  %before = phi i32 [0, %link], [%sum, %walk]
  %number = load i32, ptr %at
  %sum = add i32 %before, %number
  %pointer = getelementptr {i32, ptr}, ptr %at, i32 0, i32 1
  %following = load ptr, ptr %pointer
  %ends = icmp eq ptr %following, null
  br i1 %ends, label %done, label %walk
done:
  %result = getelementptr i32, ptr addrspace(1) %out, i64 %i
  store i32 %sum, ptr addrspace(1) %result
  ret void
}

; An array that each turn gives back takes no more room than one.
; RELEASED: {{^}}19999
define spir_kernel void @released(ptr addrspace(1) %out) {
entry:
  %count = load i32, ptr addrspace(1) %out
  br label %turn
turn:
  %n = phi i32 [0, %entry], [%next, %turn]
  %mark = call ptr @llvm.stacksave()
  %length = or i32 %n, 1
  %short = and i32 %length, 15
  %array = alloca i32, i32 %short
  store i32 %n, ptr %array
  %kept = load i32, ptr %array
  call void @llvm.stackrestore(ptr %mark)
  %next = add i32 %n, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %turn, label %done
done:
  store i32 %kept, ptr addrspace(1) %out
  ret void
}

define spir_func void @first() align 16 {
  ret void
}

define spir_func void @second() align 16 {
  ret void
}

; FUNCTIONS: {{^}}0
define spir_kernel void @functions(ptr addrspace(1) %out) {
  %both = or i32 ptrtoint (ptr @first to i32), ptrtoint (ptr @second to i32)
  %misalignment = and i32 %both, 15
  store i32 %misalignment, ptr addrspace(1) %out
  ret void
}
