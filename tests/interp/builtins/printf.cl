// RUN: lockstep run %s --kernel ordered --global 600 --local 50 | FileCheck %s
// RUN: %exits 1 lockstep run %s --kernel mismatched --global 1 2>&1 | FileCheck %s --check-prefix=BAD

// CHECK:      item 0: 0.00,0.50 ff,00 even
// CHECK-NEXT: again 0
// CHECK-NEXT: item 299: 299.00,0.50 ff,2b odd
// CHECK-NEXT: again 0
// CHECK-NEXT: item 598: 598.00,0.50 ff,56 even
// CHECK-NEXT: again 0
kernel void ordered() {
  size_t i = get_global_id(0);
  if (i % 299 == 0)
    printf("again %d\n", printf("item %lu: %.2v2hlf %02v2hhx %s\n", i, (float2)(i, 0.5f),
                                (uchar2)(255, i), i % 2 ? "odd" : "even"));
}

kernel void mismatched() {
  // BAD: printf.cl:[[@LINE+1]]:{{.*}} invalid-access: the format of printf
  printf("%d and %d\n", 1);
}
