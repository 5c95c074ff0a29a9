; Optimised code that runs one index over all rows, and keeps one parameter in a variable.
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %out, i64 %index) noinline {
  %tile = alloca [4 x [4 x i32]]
  %copy = alloca i64
  store volatile i64 %index, ptr %copy
  %element = getelementptr [4 x [4 x i32]], ptr %tile, i64 0, i64 0, i64 %index
  store i32 1, ptr %element
  %value = load i32, ptr %element
  store i32 %value, ptr addrspace(1) %out
  ret void
}
