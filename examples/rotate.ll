; A plain function, with no kernel to call it.
target triple = "spir64-unknown-unknown"

define spir_func i32 @rotate(i32 %value, i32 %count) {
  %rotated = call i32 @llvm.fshl.i32(i32 %value, i32 %value, i32 %count)
  ret i32 %rotated
}

declare i32 @llvm.fshl.i32(i32, i32, i32)
